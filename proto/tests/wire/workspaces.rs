//! The samples for workspaces, intents and overviews. Append to these lists; change nothing.

use pterm_proto::intent::*;
use pterm_proto::overview::*;
use pterm_proto::peer::Kind;
use pterm_proto::reply::Session;
use pterm_proto::request::Start;
use pterm_proto::workspace::*;

use crate::golden::Entries;
use crate::samples::{AT, ID, SIZE, os, text, with};

const WORKSPACE: WorkspaceId = WorkspaceId(300);
const WINDOW: WindowId = WindowId(301);
const PANE: PaneId = PaneId(302);
const CLIENT: ClientId = ClientId(303);
const RECT: Area = Area { left: 1, top: 2, cols: 300, rows: 4 };
const THAT: Target = Target::Pane(PANE);

pub fn tree(all: &mut Entries) {
    all.frozen([WORKSPACE]);
    all.frozen([WINDOW]);
    all.frozen([PANE]);
    all.frozen([RECT]);
    all.variants([LayoutCell::Pane(RECT, PANE), LayoutCell::Row(RECT, 2), LayoutCell::Column(RECT, 3)]);
    all.variants([TitleSide::Top, TitleSide::Bottom]);
    all.record([with!(Workspace, id WORKSPACE, set "l", serial 1u32, name "w", cwd "/d",
        env [(text("K"), Some(text("V")))], current WINDOW, last WindowId(2), tmux true, created_at AT,
        attached_at AT)]);
    all.record([with!(Window, id WINDOW, serial 1u32, workspace WORKSPACE, index 2u32, name text("n"),
        size SIZE, fixed_size true, panes [with!(Pane)], active PANE, last PaneId(3), zoomed true,
        synchronized true, titles TitleSide::Top, cells [LayoutCell::Pane(RECT, PANE)])]);
    all.record([with!(Pane, id PANE, serial 1u32, session ID, rect RECT, title text("t"))]);
}

pub fn intents(all: &mut Entries) {
    let (start, window) = (with!(Start, sudo true), Place::Window(with!(Slot)));
    all.variants([
        Target::Here,
        Target::Session(text("s")),
        THAT,
        Target::Window(WINDOW),
        Target::Workspace(WORKSPACE),
        Target::WorkspaceName(text("w")),
    ]);
    all.variants([Place::Beside(with!(Beside)), window.clone(), Place::Workspace(with!(NewWorkspace))]);
    all.variants([Index::Free, Index::At(300), Index::Insert(301)]);
    all.variants([Direction::Left, Direction::Right, Direction::Up, Direction::Down]);
    all.variants([Extent::Cells(300), Extent::Percent(30)]);
    all.variants(Preset::ALL.map(|(preset, _)| preset));
    all.record([with!(Beside, pane THAT, below true, before true, full true, size Extent::Cells(3))]);
    all.record([with!(Slot, workspace THAT, index Index::At(3), replace true, name text("n"))]);
    all.record([with!(NewWorkspace, set "l", name text("w"), env [(text("K"), None)], tmux true,
        window_name text("n"))]);
    all.record([with!(Spawn, place window.clone(), name text("s"), start start.clone(), resume os("go"),
        if_missing true, focus true, keep_zoom true)]);
    all.record([with!(Respawn, pane THAT, start start, kill true)]);
    all.record([
        with!(Edit, target THAT, operation Operation::Spread, focus true, keep_zoom true, wait true),
    ]);
    all.record([
        with!(Location, session ID, name "s", pane PANE, window WINDOW, workspace WORKSPACE, version 304u64),
    ]);
    all.variants([
        Operation::SelectPane,
        Operation::SelectToward(Direction::Up),
        Operation::SelectPaneBy(-1),
        Operation::SelectLastPane,
        Operation::Zoom(Some(true)),
        Operation::ResizeBy(Direction::Down, 300),
        Operation::ResizeTo { width: Some(Extent::Percent(30)), height: None },
        Operation::MoveBorder { below: true, to: 300 },
        Operation::SwapPane(THAT),
        Operation::SwapPaneBy(1),
        Operation::MovePane(window),
        Operation::SetPaneTitle(Some(text("t"))),
        Operation::KillPane,
        Operation::SelectWindow,
        Operation::Preset { preset: Preset::Tiled, main: Some(Extent::Cells(3)) },
        Operation::NextPreset { backward: true },
        Operation::Spread,
        Operation::Custom(text("c")),
        Operation::Rotate { backward: true },
        Operation::RenameWindow(Some(text("n"))),
        Operation::MoveWindow(with!(Slot)),
        Operation::SwapWindow(THAT),
        Operation::ResizeWindow(Some(SIZE)),
        Operation::Synchronize(Some(true)),
        Operation::KillWindow,
        Operation::RenameWorkspace(text("w")),
        Operation::Renumber,
        Operation::SetVariable(text("K"), Some(text("V"))),
        Operation::UnsetVariable(text("K")),
        Operation::KillWorkspace,
    ]);
}

pub fn overviews(all: &mut Entries) {
    all.frozen([CLIENT]);
    all.record([with!(Survey, set text("l"), sessions true, foreground true)]);
    all.record([with!(Subscribe)]);
    all.record([with!(Attach, to Destination::Back, size SIZE, detach_others true, reconnect true,
        pane_titles true, tty "/t", term "x")]);
    all.record([with!(Switch, client CLIENT, to Destination::Back)]);
    all.record([with!(Tell, client CLIENT, order Order::Message(text("m")))]);
    all.record([with!(Popup, session ID, width Extent::Cells(3), height Extent::Percent(4), left 5, top 6,
        borderless true, title text("t"), stay_on_success true, stay_on_failure true)]);
    all.record([
        with!(Attached, id CLIENT, kind Kind::Person, read_only true, pid 304u32, tty "/t", term "x",
        size SIZE, session ID, window WINDOW, workspace WORKSPACE, last_window WindowId(2),
        last_workspace WorkspaceId(3), attached_at AT),
    ]);
    all.record([with!(Overview, version 304u64, sessions [with!(Session)], workspaces [with!(Workspace)],
        windows [with!(Window)], clients [with!(Attached)], you CLIENT)]);
    all.record([with!(Update, whole true, changed with!(Overview, version 1u64), removed_sessions [ID],
        removed_workspaces [WORKSPACE], removed_windows [WINDOW], removed_clients [CLIENT],
        screens [(ID, pterm_proto::view::Frame::default().whole(true))])]);
    all.variants([
        Destination::LastUsed,
        Destination::Name { name: text("s"), create: true },
        Destination::Workspace { name: text("w"), create: true },
        Destination::Target(THAT),
        Destination::WindowIndex(300),
        Destination::WindowBy(-1),
        Destination::LastWindow,
        Destination::WorkspaceBy(1),
        Destination::LastWorkspace,
        Destination::Back,
    ]);
    all.variants([
        Order::Redraw,
        Order::Detach(text("d")),
        Order::Message(text("m")),
        Order::Popup(with!(Popup)),
        Order::Command(text("c")),
        Order::Copy(text("c")),
        Order::Settings(Default::default()),
        Order::Prompt(Default::default()),
    ]);
}
