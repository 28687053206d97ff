//! What a client can ask. A `session` field takes a name, or an id as `@12`.

use std::ffi::OsString;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use crate::inbox::{Inbox, Restore, Set};
use crate::intent::{Edit, Location, Respawn, Spawn};
use crate::layout::{Arrange, Layout, Layouts, Open, Opened};
use crate::log::{Grep, Log, LoggedCommand, Matches, Recap, SessionRecap};
use crate::overview::{Attach, Overview, Subscribe, Survey, Switch, Tell};
use crate::reply::{self, Reply};
pub use crate::start::{Program, Start};
use crate::tmux::{TmuxAnswer, TmuxChange, TmuxQuery};
use crate::view::{Clipboard, Find, Lines, Page, View};
use crate::{Line, Size, Timestamp};

/// A request whose last reply has a known type, for [`Client::ask`](crate::Client::ask).
pub trait Ask: Into<Request> {
    /// What the last reply holds.
    type Answer;

    #[doc(hidden)]
    fn answer(reply: Reply) -> Option<Self::Answer>;
}

/// Declares [`Request`] from rows of `Name: effect => Reply(Answer)`. New rows go last.
macro_rules! requests {
    (@answer $reply:ident, Done, $answer:ty) => { matches!($reply, Reply::Done).then_some(()) };
    (@answer $reply:ident, $variant:ident, $answer:ty) => {
        // Large answers are boxed and small ones are not. `Box::from` takes both.
        if let Reply::$variant(answer) = $reply { Some(*Box::<$answer>::from(answer)) } else { None }
    };
    ($($(#[$meta:meta])* $name:ident: $effect:ident => $variant:ident($answer:ty),)*) => {
        /// Any request.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Request {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $(#[$meta])* $name($name),)*
        }

        impl Request {
            #[doc(hidden)]
            pub fn effect(&self) -> Effect {
                match self { $(Self::$name(_) => Effect::$effect,)* }
            }
        }

        $(
            impl From<$name> for Request {
                fn from(request: $name) -> Self {
                    Self::$name(request)
                }
            }

            impl Ask for $name {
                type Answer = $answer;

                fn answer(reply: Reply) -> Option<$answer> {
                    requests!(@answer reply, $variant, $answer)
                }
            }
        )*
    };
}

/// What a request does, which says who may send it and whether it may be sent twice.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Any client may, and it is sent again when the connection breaks.
    Reads,
    /// Any client may, though a read-only one gets less. It is sent once.
    Attaches,
    /// A read-only client may not. It is sent once.
    Changes,
}

requests! {
    List: Reads => Sessions(Vec<reply::Session>),
    Inspect: Reads => Info(reply::Info),
    New: Changes => Output(reply::Output),
    Run: Changes => Output(reply::Output),
    Write: Changes => Output(reply::Output),
    Wait: Reads => Output(reply::Output),
    Read: Reads => Output(reply::Output),
    Look: Reads => Screen(reply::Screen),
    Kill: Changes => Session(reply::Session),
    Remove: Changes => Done(()),
    Restart: Changes => Session(reply::Session),
    Clear: Changes => Done(()),
    Rename: Changes => Done(()),
    Resize: Changes => Done(()),
    Split: Changes => Session(reply::Session),
    Detach: Changes => Done(()),
    Events: Reads => Done(()),
    Status: Reads => Daemon(reply::Daemon),
    StopDaemon: Changes => Done(()),
    RestartDaemon: Changes => Done(()),
    #[doc(hidden)] Resume: Reads => Done(()),
    #[doc(hidden)] Open: Attaches => Opened(Opened),
    #[doc(hidden)] Arrange: Changes => Done(()),
    #[doc(hidden)] View: Attaches => Done(()),
    #[doc(hidden)] Lines: Reads => Page(Page),
    #[doc(hidden)] Find: Reads => Found(Option<Line>),
    #[doc(hidden)] Clipboard: Attaches => Text(String),
    #[doc(hidden)] Layouts: Reads => Layouts(Vec<Layout>),
    #[doc(hidden)] Survey: Reads => Overview(Overview),
    #[doc(hidden)] Subscribe: Reads => Done(()),
    #[doc(hidden)] Attach: Attaches => Done(()),
    #[doc(hidden)] Switch: Attaches => Location(Location),
    #[doc(hidden)] Tell: Changes => Done(()),
    #[doc(hidden)] Spawn: Changes => Location(Location),
    #[doc(hidden)] Respawn: Changes => Location(Location),
    #[doc(hidden)] Edit: Changes => Location(Location),
    #[doc(hidden)] Log: Reads => Commands(Vec<LoggedCommand>),
    #[doc(hidden)] Grep: Reads => Matches(Matches),
    #[doc(hidden)] Recap: Reads => Recap(Vec<SessionRecap>),
    #[doc(hidden)] TmuxQuery: Reads => Tmux(TmuxAnswer),
    #[doc(hidden)] TmuxChange: Changes => Done(()),
    Inbox: Reads => Sessions(Vec<reply::Session>),
    Set: Changes => Session(reply::Session),
    Restore: Changes => Restored(Vec<reply::Restored>),
}

record! {
    /// When a wait ends and what it returns. By default it ends when the command does or asks for input.
    pub strict struct Until {
        /// End when this regular expression matches the output since the last input.
        pattern: Option<String>,
        /// End after this long with no output.
        quiet: Option<Duration>,
        /// Go on when the program asks for input.
        exit: bool,
        /// Give up after this long. The command goes on.
        timeout: Option<Duration>,
        /// Search and return from this line, and leave the read mark alone.
        since: Option<Line>,
        /// Cut the output to about this many tokens of 4 bytes.
        max_tokens: Option<u64>,
        /// Send lines as [`Reply::Text`] once they have settled; the last reply then holds the rest.
        stream: bool,
        /// With no other condition, also end after this long with no output.
        settle: Option<Duration>,
        /// With no other condition, also end when there is unread output and it has paused for this long.
        pause: Option<Duration>,
    }

    /// Lists the live sessions, oldest first.
    pub strict struct List {
        /// Whether to add the finished ones.
        finished: bool,
    }

    /// Asks for one session's details.
    pub strict struct Inspect {
        /// The session.
        session: String,
        /// Whether to add its program's environment.
        env: bool,
    }

    /// Starts a session. With a wait, [`Reply::Session`] comes first.
    pub strict struct New {
        /// Its name, else one is made up.
        name: Option<String>,
        /// Its program.
        start: Start,
        /// Whether a live session of that name will do.
        if_missing: bool,
        /// A script that a restart runs in place of the first program.
        resume: Option<OsString>,
        /// What to wait for, if anything.
        wait: Option<Until>,
        /// The workspace in which it gets a new window. One that is missing is created.
        workspace: Option<String>,
    }

    /// Runs a command and returns its own output. [`Reply::Session`] comes first, once it has begun.
    ///
    /// With `pipe` and `stream`, the output comes untouched as [`Reply::Stdout`] and [`Reply::Stderr`].
    pub strict struct Run {
        /// The shell to run it in, which is created if missing. Without one it gets a fresh session.
        session: Option<String>,
        /// The command.
        start: Start,
        /// When to return.
        wait: Until,
        /// Whether its standard input is a pipe, fed by [`Write`] with `stdin`.
        stdin: bool,
        /// Run it in the shell whose prompt the session shows, behind `ssh`, `su` or the like.
        nested: bool,
    }

    /// Sends input, in the order of these fields.
    pub strict struct Write {
        /// The session.
        session: String,
        /// Text to type. Several lines go as a paste where the program asked for that.
        text: Option<String>,
        /// Bytes to pass on as they are.
        bytes: Vec<u8>,
        /// Keys to press, by name, such as `Up` or `C-c`.
        keys: Vec<String>,
        /// Whether to press Enter.
        enter: bool,
        /// Whether to end the input.
        eof: bool,
        /// What to wait for, if anything.
        wait: Option<Until>,
        /// Whether `bytes` and `eof` go to the pipe of a [`Run`] with `stdin`. The reply waits for room.
        stdin: bool,
        /// Refuse unless the session is still in this [`run`](reply::Session::run).
        run: Option<u64>,
        /// Refuse unless the session still has the need that arose at this time.
        need: Option<Timestamp>,
    }

    /// Waits, and returns the output after the read mark.
    pub strict struct Wait {
        /// The session, or a glob with `*` and `?`.
        session: String,
        /// When to return.
        wait: Until,
        /// More sessions or globs. The answer is that of the first session whose wait ends.
        others: Vec<String>,
    }

    /// Reads history: all of it, unless narrowed.
    pub strict struct Read {
        /// The session.
        session: String,
        /// Start at the read mark, and move it.
        unread: bool,
        /// Start at this line; with `raw`, at this byte offset.
        since: Option<u64>,
        /// Only this many lines from the start.
        head: Option<u64>,
        /// Only this many lines from the end.
        tail: Option<u64>,
        /// Only lines that match this regular expression.
        grep: Option<String>,
        /// How many lines to show on each side of a match.
        context: u32,
        /// Whether each line starts with its number.
        numbers: bool,
        /// Cut the output to about this many tokens of 4 bytes.
        max_tokens: Option<u64>,
        /// Whether to keep styles, as escape sequences.
        color: bool,
        /// Send the latest bytes as the program wrote them, as [`Reply::Stdout`].
        raw: bool,
        /// Send output of any length as [`Reply::Text`]. Otherwise it is cut to fit one reply.
        stream: bool,
        /// Stream new output too, until the session finishes.
        follow: bool,
        /// Only the output of the command with this number in the session's log. -1 is the last.
        command: Option<i64>,
    }

    /// Asks for the cells on the screen.
    pub strict struct Look {
        /// The session.
        session: String,
        /// Whether to keep styles, as escape sequences.
        color: bool,
    }

    /// Ends a session's processes, and returns when they are gone.
    pub strict struct Kill {
        /// The session.
        session: String,
        /// Whether to skip the hang-up and its grace time.
        force: bool,
        /// Only send this signal (`INT`, `SIGINT` or `2`) to the foreground job.
        signal: Option<String>,
        /// Refuse unless the session is still in this [`run`](reply::Session::run).
        run: Option<u64>,
    }

    /// Deletes a finished session with its history.
    pub strict struct Remove {
        /// The session.
        session: String,
        /// Whether to kill it first if it is live.
        force: bool,
        /// Refuse unless the session is still in this [`run`](reply::Session::run).
        run: Option<u64>,
    }

    /// Starts a session's program again, in the same history. A live one is killed first.
    pub strict struct Restart {
        /// The session.
        session: String,
        /// Refuse unless the session is still in this [`run`](reply::Session::run).
        run: Option<u64>,
    }

    /// Drops a session's stored history and raw bytes.
    pub strict struct Clear {
        /// The session.
        session: String,
    }

    /// Gives a session another name.
    pub strict struct Rename {
        /// The session.
        session: String,
        /// Its new name.
        name: String,
    }

    /// Changes a session's size.
    pub strict struct Resize {
        /// The session.
        session: String,
        /// Its new size.
        size: Size,
    }

    /// Starts a session in a new pane, in the current directory of an existing one.
    pub strict struct Split {
        /// The session whose pane is halved.
        session: String,
        /// Whether the new pane goes below it, and not to its right.
        below: bool,
        /// What the new pane runs.
        program: Program,
    }

    /// Detaches everyone from a session.
    pub strict struct Detach {
        /// The session.
        session: String,
    }

    /// Sends [`Reply::Ready`], then a [`Reply::Event`] for all that happens, without end.
    ///
    /// `Ready` comes again wherever events may have been missed.
    pub strict struct Events {
        /// One session, else all.
        session: Option<String>,
    }

    /// Asks about the daemon.
    pub strict struct Status {}

    /// Stops the daemon, unless sessions are live.
    pub strict struct StopDaemon {
        /// Whether to kill live sessions first.
        kill: bool,
    }

    /// Loads the installed binary and the config, and ends nothing.
    pub strict struct RestartDaemon {}

    /// Takes up a call where a broken connection left it.
    #[doc(hidden)]
    pub strict struct Resume {
        /// The last token that the daemon sent in that call.
        token: Vec<u8>,
    }
}
