//! A value for every type, field and variant on the wire. Append to these lists; change nothing.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::time::Duration;

use pterm_proto::frame::{self, Hello, ToClient, ToDaemon};
use pterm_proto::intent::{Edit, Location, Respawn, Spawn};
use pterm_proto::layout::*;
use pterm_proto::log::*;
use pterm_proto::overview::{Attach, Order, Subscribe, Survey, Switch, Tell};
use pterm_proto::peer::*;
use pterm_proto::reply::*;
use pterm_proto::request::*;
use pterm_proto::tmux::{TmuxAnswer, TmuxChange, TmuxQuery};
use pterm_proto::view::*;
use pterm_proto::{Error, ErrorCode, Line, SessionId, Size, Timestamp};

use crate::golden::Entries;
use crate::workspaces;

/// A record with these fields set.
macro_rules! with {
    ($name:ident $(, $field:ident $value:expr)*) => { $name::default()$(.$field($value))* };
}
pub(crate) use with;

pub const ID: SessionId = SessionId(12);
pub const SIZE: Size = Size { cols: 200, rows: 50 };
pub const AT: Timestamp = Timestamp(1_800_000_000_000);

pub fn text(text: &str) -> String {
    text.into()
}

pub fn os(text: &str) -> OsString {
    text.into()
}

fn time(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn all() -> Entries {
    let mut entries = Entries::default();
    for part in [connection, requests, short_requests, replies, words, views, cells, logs, inbox] {
        part(&mut entries);
    }
    for part in [workspaces::tree, workspaces::intents, workspaces::overviews] {
        part(&mut entries);
    }
    crate::tmux::samples(&mut entries);
    entries
}

fn connection(all: &mut Entries) {
    let mut hello = Hello::current();
    (hello.revision, hello.version) = (1, text("0.1.0"));
    all.bytes("frame.hello", &frame::encode(&hello).unwrap());
    all.bytes(
        "frame.list",
        &frame::encode(&(1u64, ToDaemon::Request(Box::new(with!(List).into())))).unwrap(),
    );
    all.frozen([hello]);
    all.frozen([ID]);
    all.frozen([Line(300)]);
    all.frozen([SIZE]);
    all.frozen([AT]);
    all.variants([
        ToDaemon::Identity(with!(Identity)),
        ToDaemon::Caller(with!(Caller)),
        ToDaemon::Request(Box::new(with!(Status).into())),
        ToDaemon::Feed(Feed::Took),
        ToDaemon::Delivered,
        ToDaemon::Cancel,
    ]);
    all.variants([
        ToClient::Part { reply: Some(Reply::Ready), resume: Some(vec![1, 2]) },
        ToClient::Answer { reply: Reply::Done, confirm: true },
        ToClient::Failure(with!(Error)),
    ]);
    all.record([with!(Error, code ErrorCode::Busy, message "why")]);
    all.record([with!(Identity, kind Kind::Agent, read_only true, scope text("a*"))]);
    all.record([
        with!(Caller, cwd "/d", env [(os("K"), os("V"))], umask 0o22u32, limits [(Some(256), None)]),
    ]);
}

fn requests(all: &mut Entries) {
    all.variants::<Request>([
        with!(List).into(),
        with!(Inspect).into(),
        with!(New).into(),
        with!(Run).into(),
        with!(Write).into(),
        with!(Wait).into(),
        with!(Read).into(),
        with!(Look).into(),
        with!(Kill).into(),
        with!(Remove).into(),
        with!(Restart).into(),
        with!(Clear).into(),
        with!(Rename).into(),
        with!(Resize).into(),
        with!(Split).into(),
        with!(Detach).into(),
        with!(Events).into(),
        with!(Status).into(),
        with!(StopDaemon).into(),
        with!(RestartDaemon).into(),
        with!(Resume).into(),
        with!(Open).into(),
        with!(Arrange).into(),
        with!(View).into(),
        with!(Lines).into(),
        with!(Find).into(),
        with!(Clipboard).into(),
        with!(Layouts).into(),
        with!(Survey).into(),
        with!(Subscribe).into(),
        with!(Attach).into(),
        with!(Switch).into(),
        with!(Tell).into(),
        with!(Spawn).into(),
        with!(Respawn).into(),
        with!(Edit).into(),
        with!(Log).into(),
        with!(Grep).into(),
        with!(Recap).into(),
        with!(TmuxQuery).into(),
        with!(TmuxChange).into(),
        with!(Inbox).into(),
        with!(Set).into(),
        with!(Restore).into(),
    ]);
    all.variants([Program::Shell, Program::Script(os("ls")), Program::Argv(vec![os("a"), os("b")])]);
    let (start, until) = (with!(Start, sudo true), with!(Until, exit true));
    all.record([
        with!(Start, program Program::Script(os("ls")), cwd os("/d"), env [(os("K"), os("V"))], size SIZE,
        description text("for"), kill_after time(1500), sudo true, pipe true),
        with!(Start, tmux true),
    ]);
    all.record([
        with!(Until, pattern text("re"), quiet time(1), exit true, timeout time(2), since Line(300),
        max_tokens 301, stream true, settle time(3), pause time(4)),
    ]);
    all.record([
        with!(New, name text("s"), start start.clone(), if_missing true, resume os("go"), wait until.clone()),
        with!(New, workspace text("w")),
    ]);
    all.record([
        with!(Run, session text("s"), start start, wait until.clone(), stdin true),
        with!(Run, nested true),
    ]);
    all.record([
        with!(Write, session "s", text text("é"), bytes [0, 255], keys [text("C-c")], enter true, eof true,
        wait until.clone(), stdin true),
        with!(Write, run 300, need AT),
    ]);
    all.record([with!(Wait, session "s", wait until), with!(Wait, others[text("t")])]);
    all.record([
        with!(Read, session "s", unread true, since 300, head 301, tail 302, grep text("re"), context 303u32,
        numbers true, max_tokens 304, color true, raw true, stream true, follow true),
        with!(Read, command - 1),
    ]);
}

fn short_requests(all: &mut Entries) {
    all.record([with!(List, finished true)]);
    all.record([with!(Inspect, session "s", env true)]);
    all.record([with!(Look, session "s", color true)]);
    all.record([with!(Kill, session "s", force true, signal text("INT")), with!(Kill, run 300)]);
    all.record([with!(Remove, session "s", force true), with!(Remove, run 300)]);
    all.record([with!(Restart, session "s"), with!(Restart, run 300)]);
    all.record([with!(Clear, session "s")]);
    all.record([with!(Rename, session "s", name "t")]);
    all.record([with!(Resize, session "s", size SIZE)]);
    all.record([with!(Split, session "s", below true, program Program::Script(os("ls")))]);
    all.record([with!(Detach, session "s")]);
    all.record([with!(Events, session text("s"))]);
    all.record([with!(Status)]);
    all.record([with!(StopDaemon, kill true)]);
    all.record([with!(RestartDaemon)]);
    all.record([with!(Resume, token [1, 2])]);
}

fn replies(all: &mut Entries) {
    let (session, screen) = (with!(Session, id ID), with!(Screen, title "t"));
    all.variants([
        Reply::Done,
        Reply::Session(Box::default()),
        Reply::Sessions(vec![session.clone()]),
        Reply::Info(Box::default()),
        Reply::Output(Box::default()),
        Reply::Screen(screen.clone()),
        Reply::Daemon(Box::default()),
        Reply::Text(text("a\n")),
        Reply::Stdout(vec![255]),
        Reply::Stderr(vec![254]),
        Reply::Ready,
        Reply::Event(Box::default()),
        Reply::Opened(Box::default()),
        Reply::Frame(Box::default()),
        Reply::Notice(Notice::Bell),
        Reply::Page(with!(Page)),
        Reply::Found(Some(Line(300))),
        Reply::Layouts(vec![Layout::single(ID)]),
        Reply::Overview(Box::default()),
        Reply::Update(Box::default()),
        Reply::Order(Order::Redraw),
        Reply::Location(with!(Location)),
        Reply::Commands(vec![with!(LoggedCommand)]),
        Reply::Matches(with!(Matches)),
        Reply::Recap(vec![with!(SessionRecap)]),
        Reply::Tmux(Box::new(TmuxAnswer::Done)),
        Reply::Restored(vec![with!(Restored)]),
        Reply::LoanEnded(LoanEnd::Torn),
    ]);
    all.record([
        with!(Session, id ID, name "s", state State::Killed, attention true, pid 300, command "ls", cwd "/d",
        description text("for"), cols 301u16, rows 302u16, attached 303u32, exit_code 137, signal 9,
        ended_by EndedBy::Idle, created_at AT, last_active_at AT + time(1), password true, program text("vi"),
        shell true, personal true, failed true, title "t"),
        with!(Session, workspace text("w"), window 300),
with!(Session, status with!(ProgramStatus), need with!(Need), muted true, ending Ending::Failure, run 300u64, restorable true)]);
    all.record([with!(Info, session session, last_command with!(Command), processes [with!(Process)],
        cpu_ms 300u64, memory_bytes 301u64, uptime_ms 302u64, ended_at AT, bytes_in 303u64,
        bytes_out 304u64, commands 305u64, restarts 306u64, first_line Line(307),
        next_line Line(308), read_mark Line(309), history_bytes 310u64, notes [text("n")],
        env BTreeMap::from([(text("K"), text("V"))]))]);
    all.record([
        with!(Command, text text("ls"), exit_code 2, started_at AT, duration_ms 300u64, from Line(301),
        next Line(302)),
    ]);
    all.record([with!(Process, pid 300u32, parent 301u32, command "ls", cpu_ms 302u64,
        memory_bytes 303u64, foreground true)]);
    all.record([
        with!(Output, session "s", state State::Idle, reason Reason::Quiet, exit_code 137,
        signal 9, password true, duration_ms 300u64, output "a\n", from 301u64, next 302u64,
        truncated true, tokens 303u64, id ID, program text("vi"), ended_by EndedBy::Deadline,
        shell_replaced true, notes [text("n")], screen screen),
        with!(Output, status with!(ProgramStatus)),
    ]);
    let cursor = with!(Cursor, row 302u16, col 303u16);
    all.record([cursor]);
    all.record([
        with!(Screen, lines [text("a")], cols 300u16, rows 301u16, cursor cursor, alternate true, title "t"),
    ]);
    all.record([
        with!(Event, event EventKind::Ended, at AT, session "s", id ID, state State::Killed,
        command "ls", cwd "/d", exit_code 137, signal 9, ended_by EndedBy::Kill, duration_ms 300,
        password true, message text("m")),
        with!(Event, status with!(ProgramStatus), need with!(Need)),
    ]);
    all.record([with!(Daemon, pid 300u32, pids [300, 301], version "0.1.0", sessions 302u64,
        limits [(text("l"), 303)], started_at AT, socket "/s", state_dir "/d", sandbox [text("b")],
        notes [text("n")])]);
}

fn logs(all: &mut Entries) {
    all.record([
        with!(Log, sessions [text("s")], failed true, within time(1), grep text("re"), tail 300, stream true),
    ]);
    all.record([with!(LoggedCommand, session "s", number 300u64, command text("ls"), cwd text("/d"),
        exit_code 2, started_at AT, duration_ms 301u64, from Line(302), next Line(303), id ID,
        ended_by EndedBy::Deadline, failed true)]);
    all.record([with!(Grep, pattern "re", sessions [text("s")], within time(1), ignore_case true,
        context 300u32, tail 301, stream true, as_text true)]);
    all.record([with!(Matches, lines [with!(MatchedLine)], truncated true, notes [text("n")])]);
    all.record([with!(MatchedLine, session "s", line Line(300), text "a", context true, id ID)]);
    all.record([with!(Recap)]);
    all.record([with!(SessionRecap, id ID, command with!(LoggedCommand), unread_lines 300u64)]);
}

fn inbox(all: &mut Entries) {
    use {Ending as E, NeedKind as N, ProgramState as P, RestoreAction as R};
    all.variants([P::Idle, P::Working, P::Blocked, P::Done, P::Error]);
    all.variants([BlockKind::Permission, BlockKind::Question, BlockKind::Auth]);
    all.variants([N::Permission, N::Question, N::Password, N::Failed, N::Done, N::Notice]);
    all.variants([E::Unknown, E::Success, E::Failure, E::Interrupted, E::Killed, E::Deadline]);
    all.variants([R::Shell, R::Resumed, R::Typed, R::Failed]);
    all.record([with!(ProgramStatus, app text("a"), state P::Blocked, kind BlockKind::Auth,
        message text("m"), progress 40)]);
    all.record([with!(Need, kind N::Done, message "m", since AT)]);
    all.record([with!(Inbox)]);
    all.record([with!(Set, session "s", mute false, seen true, description text("for"), resume os("go"))]);
    all.record([with!(Restore, workspace text("w"))]);
    all.record([with!(Restored, session "s", id ID, action R::Typed, command text("ls"), cwd "/d",
        notes [text("n")])]);
}

fn words(all: &mut Entries) {
    all.variants([
        ErrorCode::Failed,
        ErrorCode::NotFound,
        ErrorCode::Exists,
        ErrorCode::Busy,
        ErrorCode::Finished,
        ErrorCode::Invalid,
        ErrorCode::Limit,
        ErrorCode::Denied,
        ErrorCode::Interrupted,
        ErrorCode::Unavailable,
        ErrorCode::Unsupported,
    ]);
    all.variants([Kind::Script, Kind::Person, Kind::Agent, Kind::Web]);
    all.variants([
        State::Starting,
        State::Idle,
        State::Running,
        State::Waiting,
        State::Exited,
        State::Killed,
        State::Lost,
    ]);
    all.variants([Reason::Done, Reason::Input, Reason::Matched, Reason::Quiet, Reason::Timeout]);
    all.variants([EndedBy::Kill, EndedBy::Deadline, EndedBy::Idle]);
    all.variants([
        EventKind::Started,
        EventKind::State,
        EventKind::CommandDone,
        EventKind::Attention,
        EventKind::Ended,
        EventKind::Renamed,
        EventKind::Removed,
        EventKind::Attached,
        EventKind::Detached,
        EventKind::Status,
        EventKind::Need,
    ]);
}

fn views(all: &mut Entries) {
    let (layout, row) = (Layout::single(ID), Row(vec![Span::default()]));
    all.frozen([layout.clone()]);
    all.variants([Node::Pane(ID), Node::Split { below: true, share: 5000 }]);
    all.record([with!(Open, session text("s"), create true, detach_others true, size SIZE, sibling true)]);
    all.record([with!(Opened, session with!(Session, id ID), layout layout.clone(), switched true)]);
    all.record([with!(Arrange, layout layout.clone())]);
    all.record([with!(Layouts)]);
    all.record([
        with!(View, session "s", size SIZE, preview true, keep_size true),
        with!(View, whole_window true),
        with!(View, unfocused true),
    ]);
    all.record([
        with!(Frame, size SIZE, whole true, rows [(300, row.clone())], cursor with!(Cursor, row 1u16),
        modes with!(Modes, focus true), title "t", finished true),
        with!(Frame, wraps [(300, Wrap::Full)], hints with!(WindowHints, cursor_color [1, 2, 3])),
        with!(Frame, typing with!(Typing, received 1u64)),
    ]);
    all.record([with!(Lines, session "s", from Line(300), count 301u32)]);
    all.record([with!(WindowHints, directory text("d"), cursor_color [1, 2, 3], progress (1, 50))]);
    all.variants([Wrap::No, Wrap::Full, Wrap::Early]);
    all.record([
        with!(Page, from Line(300), lines [row], first Line(301), next Line(302), top Line(303)),
        with!(Page, folded[(Line(300), Line(301))]),
    ]);
    all.record([with!(Find, session "s", pattern text("re"), from Line(300), backward true)]);
    all.record([with!(Clipboard, copy text("c"))]);
    all.record([
        with!(Palette, foreground [1, 2, 3], background [4, 5, 6], indexed [(7, [8, 9, 255])]),
        with!(Palette, cursor [1, 2, 3], cell_pixels (9, 300)),
    ]);
    all.variants([
        Feed::Took,
        Feed::Input(vec![3]),
        Feed::Report(vec![27]),
        Feed::Size(SIZE),
        Feed::Palette(with!(Palette)),
        Feed::Focus(true),
        Feed::Lend(with!(Loan)),
        Feed::Recall,
    ]);
    all.record([with!(Loan, path "p", identity [1, 2, 3, 300], origin (1, 300), size SIZE, true_color true, reserved [2])]);
    all.record([with!(Typing, received 300u64, echo EchoSource::Shell, echoed_row 301u16)]);
    all.variants([EchoSource::Kernel, EchoSource::Program, EchoSource::Shell]);
    all.variants([LoanEnd::Recalled, LoanEnd::Input(vec![2]), LoanEnd::Refused, LoanEnd::Torn]);
    all.variants([
        Notice::Bell,
        Notice::Notification { title: text("t"), body: text("b") },
        Notice::Copy(text("c")),
        Notice::Layout(layout),
        Notice::Switch(ID),
        Notice::Detach(text("d")),
        Notice::Refused(text("r")),
        Notice::Company(vec![text("web")]),
        Notice::Primary(text("p")),
    ]);
}

fn cells(all: &mut Entries) {
    let style = Style {
        foreground: Color::Indexed(200),
        background: Color::Rgb(1, 2, 3),
        flags: Style::BOLD | Style::OVERLINE,
        underline: Underline::Curly,
        underline_color: Color::Default,
        link: Some("l".into()),
    };
    let span = Span { text: text("é"), style: style.clone() };
    all.frozen([style]);
    all.frozen([Row(vec![span.clone()])]);
    all.frozen([span]);
    all.frozen([CursorShape(6)]);
    all.variants([Color::Default, Color::Indexed(200), Color::Rgb(1, 2, 255)]);
    all.variants([
        Underline::None,
        Underline::Single,
        Underline::Double,
        Underline::Curly,
        Underline::Dotted,
        Underline::Dashed,
    ]);
    all.variants([Mouse::Off, Mouse::Press, Mouse::Click, Mouse::Drag, Mouse::Motion]);
    all.variants([MouseEncoding::Bytes, MouseEncoding::Utf8, MouseEncoding::Sgr]);
    all.record([
        with!(Modes, cursor_hidden true, cursor_shape CursorShape(6), cursor_keys true, keypad true,
        bracketed_paste true, focus true, mouse Mouse::Drag, mouse_encoding MouseEncoding::Sgr, kitty_keys 31,
        modify_other_keys 2, alternate true),
    ]);
}
