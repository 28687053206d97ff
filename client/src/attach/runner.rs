//! Runs what a key or the prompt names beyond the client's own actions: pterm commands and scripts.

use std::pin::Pin;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use pterm_config::{CommandCheck, Config, KeyBinding};
use pterm_proto::reply::Info;
use pterm_proto::request::{Inspect, Program, Run, Start, Until};
use pterm_proto::{Client, ErrorCode, Result, SessionId};
use tokio::io::AsyncReadExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::navigator::{FollowUp, Navigator};

/// How long later input waits for a command, which may move the focus. One that takes longer goes on alone.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_RUNNING: usize = 32;
/// How much of a script's output is shown.
const MAX_OUTPUT: u64 = 64 << 10;

/// The command line's table. It comes from outside, since one of its commands is `attach` itself.
#[derive(Clone, Copy)]
pub struct CommandTable {
    /// The commands that a key or the prompt can run, for completion.
    pub commands: fn() -> clap::Command,
    /// Reads the config, with the command lines of its bindings checked.
    pub load_config: fn() -> (Config, Vec<String>),
    pub check: CommandCheck,
    pub run: fn(CommandCall) -> RunningCommand,
}

type RunningCommand = Pin<Box<dyn Future<Output = Result<CommandOutput>> + Send>>;

pub struct CommandCall {
    pub line: String,
    pub client: Client,
    /// The session that a command is about unless it names another.
    pub session: SessionId,
    pub host: Option<String>,
}

pub struct CommandOutput {
    pub text: String,
    /// The version of the overview that shows what the command changed.
    pub version: u64,
}

pub struct Runner {
    pub table: CommandTable,
    pub host: Option<String>,
    slots: Arc<Semaphore>,
    /// Dropping this lets input go on while the last command still runs.
    hold: Option<oneshot::Sender<()>>,
}

impl Runner {
    pub fn new(table: CommandTable, host: Option<String>) -> Self {
        Self { table, host, slots: Arc::new(Semaphore::new(MAX_RUNNING)), hold: None }
    }

    /// Lets input go on, since the last command has opened something that takes it.
    pub fn release_input(&mut self) {
        self.hold = None;
    }

    pub fn run_command(&mut self, nav: &mut Navigator, line: String) {
        let Some(slot) = self.take_slot(nav) else { return };
        let (session, host, title) = (nav.panes.active().session, self.host.clone(), line.clone());
        let ((hold, released), (done, finished)) = (oneshot::channel::<()>(), oneshot::channel::<()>());
        self.hold = Some(hold);
        let run = |client| (self.table.run)(CommandCall { line, client, session, host });
        nav.call(false, run, move |nav, outcome| {
            drop((done, slot));
            match outcome {
                Ok(CommandOutput { text, version }) => nav.at_version(
                    version,
                    Box::new(|nav| nav.follow_up(FollowUp::Output { line: title, text })),
                ),
                Err(error) => nav.feedback.say(error.message),
            }
        });
        let wait = async {
            tokio::select! {
                _ = finished => {}
                _ = released => {}
                () = tokio::time::sleep(COMMAND_TIMEOUT) => {}
            }
        };
        nav.call(true, |_| wait, |_, ()| {});
    }

    fn take_slot(&self, nav: &mut Navigator) -> Option<OwnedSemaphorePermit> {
        let slot = self.slots.clone().try_acquire_owned();
        slot.inspect_err(|_| nav.feedback.say(format!("{MAX_RUNNING} commands are still running"))).ok()
    }

    /// Runs a script where the active pane is, as if in that session, and shows what it prints.
    pub fn run_script(&self, nav: &mut Navigator, script: String) {
        let Some(slot) = self.take_slot(nav) else { return };
        let (session, is_remote, line) = (nav.panes.active().session, self.host.is_some(), script.clone());
        let run = move |client: Client| async move {
            let session = client.ask(Inspect::default().session(session)).await?.session;
            let name = shlex::try_quote(&session.name).unwrap_or_default();
            let script =
                format!("export PTERM_SESSION={name} PTERM_SESSION_ID={}; exec 2>&1\n{script}", session.id.0);
            let argv = ["/bin/sh", "-c", &script];
            if !is_remote {
                return run_here(argv, &session.cwd).await.map_err(|error| {
                    ErrorCode::Failed.because(format!("cannot run it in {}: {error}", session.cwd))
                });
            }
            let start = Start::default().program(Program::Argv(argv.map(Into::into).into())).pipe(true);
            let wait = Until::default().exit(true).max_tokens(MAX_OUTPUT / 4);
            let output = client
                .ask(Run::default().start(start.cwd(std::ffi::OsString::from(session.cwd))).wait(wait))
                .await?;
            Ok((output.exit_code, output.output))
        };
        nav.call(false, run, move |nav, outcome| {
            drop(slot);
            let text = match outcome {
                Ok((Some(0), text)) => text,
                Ok((status, text)) => {
                    let how =
                        status.map_or("was killed".into(), |status| format!("exited with status {status}"));
                    format!(
                        "{line} {how}{}{text}",
                        if text.trim().lines().count() == 1 { ": " } else { "\n" }
                    )
                }
                Err(error) => format!("{line}: {}", error.message),
            };
            nav.follow_up(FollowUp::Output { line, text });
        });
    }
}

/// Returns the exit status and the start of the output. The script goes on if the client leaves.
async fn run_here(
    [program, arguments @ ..]: [&str; 3],
    directory: &str,
) -> std::io::Result<(Option<i32>, String)> {
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).current_dir(directory).process_group(0);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut output = Vec::new();
    if let Some(mut pipe) = child.stdout.take() {
        (&mut pipe).take(MAX_OUTPUT).read_to_end(&mut output).await?;
        tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await?;
    }
    Ok((child.wait().await?.code(), String::from_utf8_lossy(&output).into()))
}

/// Runs a binding, unless a program that it steps aside for is in the foreground. That one gets `bytes`.
///
/// The daemon is asked at each press, since an editor may have started a moment ago.
pub fn run_unless(nav: &mut Navigator, binding: KeyBinding, bytes: Vec<u8>) {
    let session = nav.panes.focused().session;
    nav.ask(Inspect::default().session(session), true, move |nav, info| {
        match foreground(&info).any(|program| binding.unless.iter().any(|name| name == program)) {
            true => nav.type_in(session, &bytes),
            false => nav.follow_up(FollowUp::Run(binding.run)),
        }
    });
}

/// The names of all programs of the foreground job, such as the editor under `git commit`.
fn foreground(info: &Info) -> impl Iterator<Item = &str> {
    let commands = info.processes.iter().filter(|process| process.foreground).map(|process| &process.command);
    let names =
        commands.filter_map(|command| command.split(' ').next()?.trim_matches('\'').rsplit('/').next());
    names.chain(info.session.program.as_deref())
}
