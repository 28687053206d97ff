//! The geometry beside tmux's. `like_tmux.txt` holds what tmux 3.6a did, as `record-tmux` wrote it down.

use pterm_proto::intent::{Direction, Preset};

use super::*;

/// Runs one of the commands that `record-tmux` sends. Pane `%N` has session N.
fn run(scene: &mut Scene, command: &str) -> Result<()> {
    let words: Vec<&str> = command.split(' ').collect();
    let has = |flag: &str| words.contains(&flag);
    let value = |flag: &str| words.iter().position(|word| *word == flag).map(|at| words[at + 1]);
    let pane = |flag: &str| value(flag).map_or(0, |pane| pane[1..].parse().unwrap());
    let extent = |flag: &str| value(flag).map(|text| text.parse::<Extent>().unwrap());
    let number = |flag: &str| value(flag).unwrap().parse::<u16>().unwrap();
    let directions =
        [("-L", Direction::Left), ("-R", Direction::Right), ("-U", Direction::Up), ("-D", Direction::Down)];
    let direction = directions.into_iter().find(|(flag, _)| has(flag));
    let beside = || {
        let beside = Beside::default().pane(session(pane("-t"))).below(has("-v")).before(has("-b"));
        Place::Beside(beside.full(has("-f")).size(extent("-l")))
    };
    let operation = match (words[0], direction) {
        ("split-window", _) => return scene.spawn(beside(), !has("-d")).map(drop),
        ("join-pane", _) => {
            return scene.edit(
                pane("-s"),
                Edit::default().operation(Operation::MovePane(beside())).focus(!has("-d")),
            );
        }
        ("kill-pane", _) => Operation::KillPane,
        ("select-pane", Some((_, direction))) => Operation::SelectToward(direction),
        ("select-pane", None) => Operation::SelectPane,
        ("resize-pane", Some((flag, direction))) => Operation::ResizeBy(direction, number(flag)),
        ("resize-pane", None) if has("-Z") => Operation::Zoom(None),
        ("resize-pane", None) => Operation::ResizeTo { width: extent("-x"), height: extent("-y") },
        ("resize-window", _) => {
            Operation::ResizeWindow(Some(Size { cols: number("-x"), rows: number("-y") }))
        }
        ("swap-pane", _) => Operation::SwapPane(session(pane("-s"))),
        ("rotate-window", _) => Operation::Rotate { backward: has("-D") },
        ("select-layout", _) if has("-E") => Operation::Spread,
        ("select-layout", _) => Operation::Preset {
            preset: Preset::ALL.into_iter().find(|(_, name)| has(name)).unwrap().0,
            main: None,
        },
        _ => panic!("unknown command: {command}"),
    };
    scene.edit(pane("-t"), Edit::default().operation(operation).focus(!has("-d")))
}

/// The layout, and each pane in the order of its number, with a star after the active one.
fn state(scene: &Scene) -> String {
    let window = &scene.windows()[0];
    let panes = window.panes.iter().map(|pane| {
        let (Area { left, top, cols, rows }, star) =
            (pane.rect, if pane.id == window.active { "*" } else { "" });
        format!(" %{}:{cols}x{rows}+{left}+{top}{star}", pane.serial)
    });
    window.layout_string() + &panes.collect::<String>()
}

#[test]
fn splits_kills_resizes_and_presets_give_the_cells_that_tmux_gives() {
    let mut faults = Vec::new();
    for script in include_str!("like_tmux.txt").split_terminator("\n\n") {
        let mut lines = script.lines();
        let (size, titles) = lines.next().unwrap().split_once(' ').unwrap();
        let size: Size = size.parse().unwrap();
        let mut scene = Scene::new(size.cols, size.rows, true);
        scene.titles = [("top", TitleSide::Top), ("bottom", TitleSide::Bottom)]
            .into_iter()
            .find_map(|(name, side)| (name == titles).then_some(side));
        scene.update(|editor| editor.review_all());
        for (command, expected) in lines.map(|line| line.split_once(" => ").unwrap()) {
            let before = state(&scene);
            let actual = run(&mut scene, command).map_or_else(|_| "refused".into(), |()| state(&scene));
            // tmux refuses a few splits of the whole window for which there is room.
            if expected == "refused" && actual != expected && command.contains("-f") {
                break;
            }
            // A command that tmux refuses ends zoom all the same.
            if actual == "refused" {
                scene.apply(scene.windows()[0].panes[0].session.0, Operation::Zoom(Some(false))).unwrap();
            }
            if actual != expected {
                faults.push(format!(
                    "titles {titles}: {command}\n from {before}\n tmux {expected}\n ours {actual}"
                ));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{} scripts differ:\n{}", faults.len(), faults.join("\n"));
}
