//! `pterm split`.

use std::ffi::OsString;

use pterm_proto::intent::{Beside, Extent, Place, Spawn, Target};
use pterm_proto::request::{Inspect, Split, Start};
use pterm_proto::{ErrorCode, Result};

use super::completions::any_session;
use crate::context::Context;
use crate::flags::{self, StartFlags};
use crate::print;

const EXAMPLES: &str = "\
Examples:
  pterm split work
  pterm split work --below --share 30% --name logs -- tail -f server.log";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session whose pane is split [default: the one that this runs in]
    #[arg(add = any_session())]
    name: Option<String>,
    /// The program and its arguments [default: your shell]
    #[arg(last = true, value_name = "PROGRAM")]
    argv: Vec<OsString>,
    #[command(flatten)]
    side: SideFlags,
    /// The new session's name [default: NAME.2, NAME.3 and so on]
    #[arg(long = "name", value_name = "NEW")]
    new: Option<String>,
    /// Succeed if a live session has the new name
    #[arg(long, requires = "new")]
    if_missing: bool,
    /// Make the new pane the active one
    #[arg(long)]
    focus: bool,
    /// What `pterm restart` runs in place of the first command
    #[arg(long, value_name = "CMD")]
    resume: Option<OsString>,
    #[command(flatten)]
    start: StartFlags,
}

// Where a pane goes beside another. A doc comment here would become the command's help.
#[derive(clap::Args)]
pub struct SideFlags {
    /// Put the pane below, not to the right
    #[arg(long)]
    below: bool,
    /// Put it first: to the left, or above
    #[arg(long)]
    before: bool,
    /// Its part, in cells or as a percentage [default: half]
    #[arg(long, value_name = "SIZE")]
    share: Option<Extent>,
}

impl SideFlags {
    pub fn of(&self, pane: Target) -> Place {
        Place::Beside(Beside::default().pane(pane).below(self.below).before(self.before).size(self.share))
    }
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<u8> {
        if self.start.size.is_some() {
            return Err(ErrorCode::Invalid.because("a pane has no --size of its own: give its --share"));
        }
        context.config();
        let client = context.client_for_new_session()?;
        let start = self.start.into_start(flags::program(None, self.argv));
        let spawn = Spawn::default().place(self.side.of(context.target(self.name.clone()))).start(start);
        let spawn = spawn.name(self.new).if_missing(self.if_missing).resume(self.resume);
        let spawn = spawn.focus(self.focus || context.is_attached());

        // A daemon of release 0.1.0 knows only the plain split.
        let plain = self.name.map(|name| {
            let (below, program) = (self.side.below, spawn.start.program.clone());
            let place = Place::Beside(Beside::default().pane(Target::Session(name.clone())).below(below));
            let as_spawn = Spawn::default().place(place).start(Start::default().program(program.clone()));
            (as_spawn == spawn).then(|| Split::default().session(name).below(below).program(program))
        });
        if let Some(split) = plain.flatten() {
            return context.show(&client.ask(split).await?, |session| format!("{}\n", session.name));
        }
        let pane = context.located(client.ask(spawn).await?);
        match context.json {
            true => print::json(&client.ask(Inspect::default().session(pane.session)).await?.session),
            false => print::out(format!("{}\n", pane.name)),
        }
        .map(|()| 0)
    }
}
