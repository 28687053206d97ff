//! What holds after any sequence of operations and resizes.

use std::collections::BTreeSet;

use fastrand::Rng;
use pterm_proto::intent::{Direction, Index, Preset, Slot};
use pterm_proto::overview::{Overview, Update};
use pterm_proto::workspace::LayoutCell;

use super::*;
use crate::workspace::arrange;
use crate::workspace::model::StoredModel;

fn extent(random: &mut Rng) -> Option<Extent> {
    let extents = [None, Some(Extent::Cells(random.u16(..60))), Some(Extent::Percent(random.u16(..120)))];
    random.choice(extents)?
}

fn target(random: &mut Rng, scene: &Scene) -> Target {
    match random.u8(..8) {
        0 => Target::WorkspaceName(random.choice(["w", "x", "y"]).unwrap().into()),
        _ => session(random.u64(..scene.sessions)),
    }
}

fn slot(random: &mut Rng, scene: &Scene) -> Slot {
    let number = random.u32(..5);
    let index = random.choice([Index::Free, Index::At(number), Index::Insert(number)]).unwrap();
    Slot::default().workspace(target(random, scene)).index(index).replace(random.u8(..4) == 0)
}

fn place(random: &mut Rng, scene: &Scene) -> Place {
    match random.u8(..12) {
        0 => Place::Workspace(
            NewWorkspace::default().set(random.choice(["", "other"]).unwrap()).tmux(random.bool()),
        ),
        1 | 2 => Place::Window(slot(random, scene)),
        _ => {
            let beside =
                Beside::default().pane(target(random, scene)).below(random.bool()).before(random.bool());
            Place::Beside(beside.full(random.u8(..4) == 0).size(extent(random)))
        }
    }
}

fn size(random: &mut Rng) -> Size {
    Size { cols: random.u16(2..100), rows: random.u16(2..40) }
}

fn operation(random: &mut Rng, scene: &Scene) -> Operation {
    use Operation::*;
    let direction =
        random.choice([Direction::Left, Direction::Right, Direction::Up, Direction::Down]).unwrap();
    match random.u8(..22) {
        0 => SelectPane,
        1 => SelectToward(direction),
        2 => SelectLastPane,
        3 => Zoom(None),
        4 => ResizeBy(direction, random.u16(..50)),
        5 => ResizeTo { width: extent(random), height: extent(random) },
        6 => MoveBorder { below: random.bool(), to: random.u16(..100) },
        7 => SwapPane(target(random, scene)),
        8 => SwapPaneBy(random.i32(-2..3)),
        9..=11 => MovePane(place(random, scene)),
        12 => KillPane,
        13 => Preset { preset: random.choice(self::Preset::ALL).unwrap().0, main: extent(random) },
        14 => Spread,
        15 => Custom(random.choice(scene.windows()).unwrap_or_default().layout_string()),
        16 => Rotate { backward: random.bool() },
        17 => MoveWindow(slot(random, scene)),
        18 => SwapWindow(target(random, scene)),
        19 => ResizeWindow(Some(size(random)).filter(|_| random.bool())),
        20 => SelectWindow,
        _ => random.choice([Renumber, Renumber, KillWindow, KillWorkspace]).unwrap(),
    }
}

fn step(random: &mut Rng, scene: &mut Scene) -> Result<()> {
    let number = random.u64(..scene.sessions);
    match random.u8(..12) {
        0..=2 => {
            let (session, place) = (SessionId(scene.sessions), place(random, scene));
            let arrival = PaneSpec {
                session,
                facts: scene.facts(session),
                squeeze: random.bool(),
                ..PaneSpec::default()
            };
            scene.change(|editor| crate::workspace::place(editor, &arrival, &place))?;
            scene.sessions += 1;
            Ok(())
        }
        3 => {
            let (window, size) = (random.choice(scene.windows()).unwrap_or_default().id, size(random));
            scene.update(|editor| editor.fit(window, size, random.bool()));
            Ok(())
        }
        4 => {
            let mut layout = scene.model.shares_of(SessionId(number));
            assert!(layout.is_valid(), "{layout:?}");
            let other = SessionId(random.u64(..scene.sessions));
            if layout.contains(other) {
                layout.remove(other)
            } else {
                layout.split(SessionId(number), other, true)
            }
            scene.change(|editor| arrange(editor, &layout))?;
            assert!(layout.panes().all(|session| scene.model.shares_of(session) == layout));
            Ok(())
        }
        _ => {
            let edit = Edit::default().operation(operation(random, scene));
            scene.edit(number, edit.focus(random.bool()).keep_zoom(random.bool()))
        }
    }
}

/// Each cell of the window, and of a border after its last row and column, belongs to exactly one pane.
fn assert_tiled(window: &Window) {
    let width = usize::from(window.size.cols) + 1;
    let mut covers = vec![0; width * (usize::from(window.size.rows) + 1)];
    for cell in &window.cells {
        let LayoutCell::Pane(rect, _) = cell else { continue };
        assert!(rect.cols > 0 && rect.rows > 0 && rect.right() <= window.size.cols, "{window:?}");
        for row in rect.top..=rect.bottom() {
            let start = usize::from(row) * width + usize::from(rect.left);
            covers[start..=start + usize::from(rect.cols)].iter_mut().for_each(|count| *count += 1);
        }
    }
    assert!(covers.iter().all(|count| *count == 1), "{window:?}");
}

#[test]
fn any_history_leaves_windows_tiled_sessions_in_one_pane_and_the_stored_state_equal() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let mut scene = Scene::new(random.u16(2..100), random.u16(2..40), random.bool());
        (scene.base_index, scene.renumbers) = (random.u32(..2), random.bool());
        scene.titles = random.choice([None, None, Some(TitleSide::Top), Some(TitleSide::Bottom)]).unwrap();
        let (mut mirror, mut mirrored) = (Overview::default(), Workspaces::default());
        for _ in 0..80 {
            let _ = step(&mut random, &mut scene);
            assert!(scene.model.is_sound(), "seed {seed}: {:?}", scene.model);

            let changes = scene.model.changes_since(&mirrored);
            changes.windows.iter().for_each(assert_tiled);
            let changed = Overview::default().workspaces(changes.workspaces).windows(changes.windows);
            let update = Update::default().changed(changed).removed_windows(changes.removed_windows);
            mirror.apply(update.removed_workspaces(changes.removed_workspaces));
            mirrored = scene.model.clone();

            let sessions = Vec::from_iter(mirror.panes().map(|(_, pane)| pane.session));
            assert_eq!(BTreeSet::from_iter(&sessions).len(), sessions.len(), "seed {seed}");
        }
        let whole = scene.model.changes_since(&Workspaces::default());
        assert_eq!((mirror.workspaces, mirror.windows), (whole.workspaces, whole.windows), "seed {seed}");

        let bytes = postcard::to_stdvec(&scene.model.to_stored()).unwrap();
        let loaded = Workspaces::from_stored(postcard::from_bytes::<StoredModel>(&bytes).unwrap());
        assert_eq!(loaded, Some(scene.model), "seed {seed}");
    }
}

#[test]
fn only_a_kill_or_a_replacement_takes_a_pane_away() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let mut scene = Scene::new(80, 24, random.bool());
        for _ in 0..8 {
            let _ = scene.spawn(place(&mut random, &scene), true);
        }
        for _ in 0..40 {
            let (before, operation) = (scene.model.clone(), operation(&mut random, &scene));
            let described = format!("{operation:?}");
            let _ = scene.apply(random.u64(..scene.sessions), operation);
            let evicted = scene.model.changes_since(&before).evicted;
            assert!(
                evicted.is_empty() || described.starts_with("Kill") || described.contains("replace: true"),
                "seed {seed}: {described} evicted {evicted:?}"
            );
        }
    }
}
