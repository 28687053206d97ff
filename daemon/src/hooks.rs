//! Hooks: the user's commands that hear of an exit, a failure, a wait for input or a need.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use nix::unistd::{User, geteuid};
use pterm_config::Config;
use pterm_proto::compact;
use pterm_proto::exit;
use pterm_proto::home::Home;
use pterm_proto::peer::Caller;
use pterm_proto::reply::{Event, EventKind, State};
use pterm_proto::text::printable;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

use crate::ending;

/// Holds the hook's name in its environment. What a caller with this variable starts fires no hook.
const MARKER: &str = "PTERM_HOOK";

const HOOK_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_RUNNING: usize = 4;
const MAX_QUEUED: usize = 256;
/// How much of a failed hook's standard error goes into the log.
const MAX_STDERR: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trigger {
    Exit,
    Failure,
    Waiting,
    Need,
}

impl Trigger {
    fn name(self) -> &'static str {
        match self {
            Self::Exit => "on_exit",
            Self::Failure => "on_failure",
            Self::Waiting => "on_waiting",
            Self::Need => "on_need",
        }
    }

    fn matches(self, event: &Event) -> bool {
        match self {
            Self::Exit => event.event == EventKind::Ended,
            Self::Failure => {
                let ending = ending::decide(exit::status(event.exit_code, event.signal), event.ended_by);
                matches!(event.event, EventKind::Ended | EventKind::CommandDone) && ending.went_wrong()
            }
            Self::Waiting => event.event == EventKind::State && event.state == State::Waiting,
            Self::Need => event.event == EventKind::Need && event.need.is_some(),
        }
    }
}

/// Whether `caller` is a hook, or was started by one.
pub fn is_hook(caller: &Caller) -> bool {
    caller.var(MARKER).is_some()
}

pub struct Hooks {
    commands: Vec<(Trigger, String)>,
    environment: Vec<(&'static str, OsString)>,
    /// A permit for each hook that runs or is queued.
    queue_slots: Arc<Semaphore>,
    /// A permit for each hook that runs.
    run_slots: Arc<Semaphore>,
}

impl Hooks {
    pub fn new(home: &Home, config: &Config) -> Self {
        let commands: Vec<_> = [
            (Trigger::Exit, &config.on_exit),
            (Trigger::Failure, &config.on_failure),
            (Trigger::Waiting, &config.on_waiting),
            (Trigger::Need, &config.on_need),
        ]
        .into_iter()
        .filter_map(|(trigger, command)| Some((trigger, command.clone()?)))
        .collect();
        Self {
            environment: if commands.is_empty() { Vec::new() } else { environment(home) },
            commands,
            queue_slots: Arc::new(Semaphore::new(MAX_RUNNING + MAX_QUEUED)),
            run_slots: Arc::new(Semaphore::new(MAX_RUNNING)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Whether any hook has yet to start.
    pub fn has_queue(&self) -> bool {
        let (taken, running) = (
            MAX_RUNNING + MAX_QUEUED - self.queue_slots.available_permits(),
            MAX_RUNNING - self.run_slots.available_permits(),
        );
        taken > running
    }

    /// Whether sessions must be probed for input waits even when no client looks.
    pub fn watches_waiting(&self) -> bool {
        self.commands.iter().any(|(trigger, _)| *trigger == Trigger::Waiting)
    }

    /// Whether [`fire`](Self::fire) would run anything, so that the tail is worth reading.
    pub fn wants(&self, event: &Event) -> bool {
        self.commands.iter().any(|(trigger, _)| trigger.matches(event))
    }

    /// Queues the hooks for `event`. `tail` is the end of the output.
    pub fn fire(&self, event: &Event, tail: String) {
        let mut input = serde_json::json!(event);
        input["tail"] = tail.into();
        for (trigger, script) in self.commands.iter().filter(|(trigger, _)| trigger.matches(event)) {
            let (hook, session) = (trigger.name(), event.session.clone());
            let Ok(slot) = self.queue_slots.clone().try_acquire_owned() else {
                tracing::warn!("{hook} for {session} is skipped: {MAX_QUEUED} hooks are queued already");
                continue;
            };
            let (command, input) =
                (self.command(hook, script), pterm_proto::text::escape_json(format!("{input}\n")));
            let run_slots = self.run_slots.clone();
            compact::spawn(async move {
                let _permits = (slot, run_slots.acquire().await);
                if let Err(error) = run(command, &input, HOOK_TIMEOUT).await {
                    tracing::warn!("{hook} for {session} failed: {error}");
                }
            });
        }
    }

    fn command(&self, hook: &str, script: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(script).current_dir("/").process_group(0);
        command.env_clear().envs(self.environment.iter().cloned()).env(MARKER, hook);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }
}

/// A hook's environment. It does not depend on who started the daemon, and lets `pterm` find the daemon.
fn environment(home: &Home) -> Vec<(&'static str, OsString)> {
    let user = User::from_uid(geteuid()).ok().flatten();
    let home_dir = std::env::home_dir();
    let own_dir = std::env::current_exe().ok().and_then(|binary| Some(binary.parent()?.to_owned()));
    let path = (own_dir.into_iter())
        .chain(home_dir.iter().flat_map(|dir| [dir.join(".local/bin"), dir.join(".cargo/bin")]))
        .chain(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from));
    [
        ("PATH", std::env::join_paths(path).ok()),
        ("HOME", home_dir.map(Into::into)),
        ("USER", user.map(|user| user.name.into())),
        ("LANG", Some("C.UTF-8".into())),
        ("PTERM_HOME", home.custom.then(|| home.runtime.clone().into())),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some((name, value?)))
    .collect()
}

async fn run(mut command: Command, input: &str, time_limit: Duration) -> io::Result<()> {
    let mut child = command.spawn()?;
    let (stdin, stderr) = (child.stdin.take(), child.stderr.take());
    let mut stderr_start = Vec::new();
    // A hook need not read its input, and its children may hold its pipes, so only its exit counts.
    let talk = async {
        let feed = async { stdin?.write_all(input.as_bytes()).await.ok() };
        let listen = async {
            let mut stderr = stderr?.take(MAX_STDERR);
            stderr.read_to_end(&mut stderr_start).await.ok()?;
            tokio::io::copy(&mut stderr.into_inner(), &mut tokio::io::sink()).await.ok()
        };
        tokio::join!(feed, listen);
        std::future::pending().await
    };
    let ended = tokio::select! {
        biased;
        never = talk => never,
        ended = tokio::time::timeout(time_limit, child.wait()) => ended,
    };
    let outcome = match ended {
        Ok(Ok(status)) if status.success() => return Ok(()),
        Ok(status) => status?.to_string(),
        Err(_) => {
            kill_group(&mut child).await?;
            format!("killed after {time_limit:?} (start longer work with `pterm new`)")
        }
    };
    let stderr_start = String::from_utf8_lossy(&stderr_start);
    Err(io::Error::other(format!("{outcome}; stderr: \"{}\"", printable(stderr_start.trim()))))
}

async fn kill_group(leader: &mut Child) -> io::Result<()> {
    if let Some(group) = leader.id().and_then(|pid| Pid::from_raw(pid.cast_signed())) {
        kill_process_group(group, Signal::KILL)?;
    }
    leader.wait().await.map(drop)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use pterm_proto::reply::EndedBy;

    use super::*;

    fn ended() -> Event {
        Event::default().event(EventKind::Ended).state(State::Exited)
    }

    fn on_exit(dir: &tempfile::TempDir, script: &str) -> Hooks {
        let config = Config { on_exit: Some(script.into()), ..Config::default() };
        Hooks::new(&Home::at(dir.path()), &config)
    }

    async fn all_done(hooks: &Hooks) {
        drop(hooks.queue_slots.acquire_many((MAX_RUNNING + MAX_QUEUED) as u32).await);
    }

    #[test]
    fn only_what_failed_by_itself_or_met_its_deadline_is_a_failure() {
        let done = || Event::default().event(EventKind::CommandDone);
        for (event, is_failure) in [
            (ended().exit_code(0), false),
            (ended().exit_code(3), true),
            (ended().signal(11), true),
            (ended().signal(2), false),
            (ended().signal(1).ended_by(EndedBy::Kill), false),
            (ended().signal(1).ended_by(EndedBy::Idle), false),
            (ended().exit_code(0).ended_by(EndedBy::Deadline), true),
            (ended().state(State::Lost), false),
            (done().exit_code(1), true),
            (done().exit_code(130), false),
            (done().exit_code(148), false),
            (done().event(EventKind::Removed).exit_code(1), false),
        ] {
            assert_eq!(Trigger::Failure.matches(&event), is_failure, "{event:?}");
        }
    }

    #[tokio::test]
    async fn a_hook_past_its_time_limit_dies_with_its_children() {
        let dir = tempfile::tempdir().unwrap();
        let mut command = on_exit(&dir, "").command("on_exit", "sleep 600 & sleep 600");
        let (mut output, held_by_all) = io::pipe().unwrap();
        command.stdout(held_by_all);
        let error = run(command, &"unread".repeat(100_000), Duration::from_millis(200)).await.unwrap_err();
        assert!(error.to_string().starts_with("killed after 200ms"), "{error}");
        assert_eq!(io::copy(&mut output, &mut io::sink()).unwrap(), 0);
    }

    #[tokio::test]
    async fn a_failure_is_told_with_the_start_of_what_the_hook_said() {
        let dir = tempfile::tempdir().unwrap();
        let command = on_exit(&dir, "").command("on_exit", "echo no luck >&2; seq 99999 >&2; exit 3");
        let error = run(command, "", HOOK_TIMEOUT).await.unwrap_err().to_string();
        assert!(
            error.starts_with(r#"exit status: 3; stderr: "no luck\n1\n"#) && error.len() < 2000,
            "{error}"
        );
    }

    #[tokio::test]
    async fn hooks_beyond_the_queue_are_skipped() {
        let dir = tempfile::tempdir().unwrap();
        let hooks = on_exit(&dir, r#"echo ran >>"$PTERM_HOME/log""#);
        for _ in 0..MAX_RUNNING + MAX_QUEUED + 10 {
            hooks.fire(&ended(), String::new());
        }
        all_done(&hooks).await;
        let runs = fs::read_to_string(dir.path().join("log")).unwrap().lines().count();
        assert_eq!(runs, MAX_RUNNING + MAX_QUEUED);
    }
}
