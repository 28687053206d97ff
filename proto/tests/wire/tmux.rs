//! The samples for what the tmux front end keeps. Append to these lists; change nothing.

use pterm_proto::Line;
use pterm_proto::overview::Overview;
use pterm_proto::overview::{ClientBinding, ClientSettings, Prompt};
use pterm_proto::reply::{Cursor, Session};
use pterm_proto::tmux::*;
use pterm_proto::view::{Modes, Row};
use pterm_proto::workspace::{PaneId, WindowId, WorkspaceId};

use crate::golden::Entries;
use crate::samples::{AT, ID, text, with};

pub fn samples(all: &mut Entries) {
    let key = EntryKey::new(Owner::Set, Table::Options, "o");
    all.frozen([key.clone()]);
    all.record([with!(TmuxQuery, set "l", question Question::Buffers)]);
    all.record([with!(TmuxChange, set "l", change Change::StopIfEmpty)]);
    all.record([with!(SetState, started_at AT, pid 300u32, overview with!(Overview, version 1u64),
        entries [(key.clone(), Value::Removed)], roles [text("r")], activity [(WorkspaceId(1), AT)])]);
    all.record([with!(PaneFacts, session with!(Session, id ID), tty "/t", cursor with!(Cursor, row 1u16),
        modes with!(Modes, keypad true), first Line(9), top Line(2), history_bytes 3u64, ended_at AT,
        bytes_out 4u64, scroll_region (5u16, 6u16), insert_mode true, origin_mode true, autowrap true)]);
    all.record([with!(CapturedScreen, rows [Row::default()], wrapped [1u16], cols 2u16, alternate true,
        first Line(3), top Line(4))]);
    all.record([with!(Buffer, name "b", automatic true, created_at AT, size 1u64, data [2u8])]);
    all.record([with!(Binding, commands "c", line "l", repeat true, note text("n"))]);
    all.record([with!(ClientSettings, prefix text("a"), prefix2 text("b"), mouse true, status false,
        status_top true, bindings [with!(ClientBinding)])]);
    all.record([with!(ClientBinding, root true, key "k", command text("c"), repeat true)]);
    all.record([with!(Prompt, label "l", initial "i", single_key true, command "c")]);
    all.variants([
        Owner::Set,
        Owner::AllWorkspaces,
        Owner::AllWindows,
        Owner::Workspace(WorkspaceId(1)),
        Owner::Window(WindowId(2)),
        Owner::Pane(PaneId(3)),
    ]);
    all.variants([
        Table::Options,
        Table::Variables,
        Table::HiddenVariables,
        Table::Notes,
        Table::Keys(text("t")),
    ]);
    all.variants([
        Value::Text(text("v")),
        Value::Array(vec![(1, text("v"))]),
        Value::Binding(with!(Binding)),
        Value::Removed,
    ]);
    all.variants([
        Question::State,
        Question::Bindings,
        Question::Facts(vec![ID]),
        Question::Screen(ID),
        Question::Buffers,
        Question::Buffer(Some(text("b"))),
        Question::Wait(text("c")),
        Question::Lock(text("c")),
        Question::Serve(text("r")),
    ]);
    all.variants([
        Change::Start,
        Change::StopIfEmpty,
        Change::Put(vec![(key.clone(), None)]),
        Change::SetBuffer { name: Some(text("b")), data: vec![1] },
        Change::DeleteBuffer(text("b")),
        Change::Signal(text("c")),
        Change::Unlock(text("c")),
        Change::ResetScreen(ID),
    ]);
    all.variants([
        TmuxAnswer::Done,
        TmuxAnswer::State(Box::default()),
        TmuxAnswer::Bindings(vec![(key, Value::Removed)]),
        TmuxAnswer::Facts(vec![with!(PaneFacts)]),
        TmuxAnswer::Screen(with!(CapturedScreen)),
        TmuxAnswer::Buffers(vec![with!(Buffer)]),
    ]);
}
