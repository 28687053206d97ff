//! Single behaviours of the model.

use pterm_proto::intent::{Index, Slot};
use pterm_proto::layout::Layout;

use super::*;
use crate::workspace::migrate;

fn in_slot(index: Index) -> Place {
    Place::Window(Slot::default().workspace(Target::WorkspaceName("w".into())).index(index))
}

#[test]
fn a_share_survives_clients_of_other_sizes_and_a_window_that_is_too_small() {
    let mut scene = Scene::new(120, 40, false);
    let side = scene.split(0, false, Some(Extent::Percent(30)));
    scene.split(side, true, None);
    let arranged = scene.window(0);
    scene.fit(0, 200, 50);
    assert_eq!(scene.rect(side).cols, 60);
    scene.fit(0, 2, 2);
    assert_eq!((scene.window(0).size, scene.window(0).panes.len()), (Size { cols: 3, rows: 3 }, 3));
    scene.fit(0, 120, 40);
    assert_eq!(scene.window(0), arranged);
}

#[test]
fn windows_keep_their_numbers_and_an_insertion_moves_them_only_up_to_a_gap() {
    let mut scene = Scene::new(80, 24, false);
    for index in [Index::Free, Index::At(5), Index::Insert(0), Index::Free] {
        scene.spawn(in_slot(index), false).unwrap();
    }
    assert_eq!([0, 1, 2, 3, 4].map(|number| scene.window(number).index), [1, 2, 5, 0, 3]);
    assert_eq!(scene.spawn(in_slot(Index::At(5)), false).unwrap_err().code, ErrorCode::Exists);

    scene.apply(1, Operation::KillPane).unwrap();
    assert_eq!(scene.window(4).index, 3);
    (scene.renumbers, scene.base_index) = (true, 1);
    scene.apply(3, Operation::KillWindow).unwrap();
    assert_eq!([0, 4, 2].map(|number| scene.window(number).index), [1, 2, 3]);
}

#[test]
fn a_workspace_outlives_its_first_pane_and_ends_with_its_last() {
    let mut scene = Scene::new(80, 24, false);
    let second = scene.spawn(in_slot(Index::Free), false).unwrap();
    scene.apply(0, Operation::KillPane).unwrap();
    assert_eq!(scene.resolve(&Target::WorkspaceName("w".into())), Ok(SessionId(second)));
    scene.apply(second, Operation::KillPane).unwrap();
    assert_eq!(scene.model.named("w").unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn a_pane_keeps_its_id_and_serial_when_it_moves_and_each_set_counts_for_itself() {
    let mut scene = Scene::new(80, 24, true);
    let moved = scene.split(0, false, None);
    let pane = scene.window(moved).panes[1].clone();
    scene.apply(moved, Operation::MovePane(in_slot(Index::Free))).unwrap();
    let after = &scene.window(moved).panes[0];
    assert_eq!((after.id, after.serial), (pane.id, 1));

    let apart = NewWorkspace::default().set("other").name("w".to_owned());
    let first = scene.spawn(Place::Workspace(apart), false).unwrap();
    assert_eq!((scene.window(first).serial, scene.window(first).panes[0].serial), (0, 0));
}

#[test]
fn a_session_in_no_window_gets_a_workspace_of_its_name_when_it_is_split() {
    let mut scene = Scene { sessions: 8, ..Scene::default() };
    let new = scene.split(7, false, None);
    assert_eq!(scene.window(new).workspace, scene.model.named("7").unwrap());
}

#[test]
fn a_layout_string_reads_back_and_a_bad_one_is_refused_with_its_fault() {
    let mut scene = Scene::new(80, 24, true);
    let right = scene.split(0, false, Some(Extent::Cells(20)));
    let two = scene.window(0).layout_string();
    scene.split(right, true, None);
    let three = scene.window(0);
    scene.apply(0, Operation::NextPreset { backward: false }).unwrap();
    scene.apply(0, Operation::Custom(three.layout_string())).unwrap();
    assert_eq!(scene.window(0), three);

    let summed = |text: &str| format!("{:04x},{text}", pterm_proto::workspace::layout_checksum(text));
    for (text, fault) in [
        (two, "have 3 panes but need 2"),
        ("0000,80x24,0,0,1".into(), "checksum"),
        (summed("80x24,0,0{40x24,0,0,1,39x23,41,0,2}"), "do not add up"),
        (summed(&"1x1,0,0{".repeat(100_000)), "malformed"),
    ] {
        assert!(scene.apply(0, Operation::Custom(text)).unwrap_err().message.contains(fault), "{fault}");
    }
}

#[test]
fn old_layouts_become_windows_in_their_order() {
    let mut scene = Scene { size: Size { cols: 40, rows: 20 }, base_index: 1, ..Scene::default() };
    let mut split = Layout::single(SessionId(3));
    split.split(SessionId(3), SessionId(1), false);
    let layouts = [Layout::single(SessionId(2)), split.clone()];
    scene.change(|editor| migrate(editor, &layouts, Some(SessionId(1)))).unwrap();
    assert_eq!([2, 3, 1].map(|number| scene.window(number).index), [1, 2, 2]);
    assert_eq!(scene.rect(1), Area { left: 41, top: 0, cols: 40, rows: 20 });
    assert_eq!(scene.resolve(&Target::WorkspaceName("main".into())), Ok(SessionId(1)));
    assert_eq!(scene.model.all_shares(), [split]);
}
