//! The person's own text on the right of the status line: `status_right`, with its values filled in.

use std::path::Path;
use std::time::Duration;

use jiff::Zoned;
use jiff::fmt::strtime;
use pterm_config::{StatusField, StatusPart};
use pterm_proto::Timestamp;
use pterm_proto::text::printable;
use tokio::time::Instant;

use crate::attach::calls::{AppEvent, Task};
use crate::attach::navigator::Navigator;
use crate::display::from_home;

#[derive(Default)]
pub struct RightText {
    text: String,
    /// When the clock in the text next changes. Without a clock, the client never wakes for it.
    next_tick: Option<Instant>,
    /// The directory whose branch was last asked for, with its session's activity then.
    asked: Option<((String, Timestamp), Task)>,
    /// A directory with its branch.
    branch: (String, Option<String>),
}

impl RightText {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.next_tick
    }

    /// Forgets a tick that has come. The next drawing sets another.
    pub fn expire(&mut self, now: Instant) {
        self.next_tick.take_if(|tick| *tick <= now);
    }

    pub fn set_branch(&mut self, directory: String, branch: Option<String>) {
        self.branch = (directory, branch);
    }

    /// Works the text out anew.
    pub fn update(&mut self, format: &[StatusPart], nav: &Navigator, host: Option<&str>) {
        self.next_tick = None;
        let parts = format.iter().map(|part| match part {
            StatusPart::Text(text) if text.contains('%') => self.with_time(text),
            StatusPart::Text(text) => text.clone(),
            StatusPart::Field(field) => self.value(*field, nav, host).unwrap_or_default(),
        });
        self.text = printable(parts.collect::<String>().trim()).into_owned();
    }

    fn with_time(&mut self, text: &str) -> String {
        let spell = |time: &Zoned| {
            let (config, mut out) = (strtime::Config::new().lenient(true), String::new());
            strtime::BrokenDownTime::from(time)
                .format_with_config(&config, text, &mut out)
                .map_or(text.into(), |()| out)
        };
        let now = Zoned::now();
        let same_minute = now.with().second((now.second() + 1) % 60).build();
        let seconds =
            if same_minute.is_ok_and(|other| spell(&other) != spell(&now)) { 1 } else { 60 - now.second() };
        let tick = Instant::now() + Duration::from_secs(seconds as u64)
            - Duration::from_nanos(now.subsec_nanosecond() as u64);
        self.next_tick = Some(self.next_tick.map_or(tick, |other| other.min(tick)));
        spell(&now)
    }

    fn value(&mut self, field: StatusField, nav: &Navigator, host: Option<&str>) -> Option<String> {
        let session = nav.session()?;
        Some(match field {
            StatusField::Host => {
                host.map_or_else(|| rustix::system::uname().nodename().to_string_lossy().into(), Into::into)
            }
            StatusField::Workspace => session.workspace.clone()?,
            StatusField::Session => session.name.clone(),
            StatusField::Title => nav.panes.active().screen.title.clone(),
            StatusField::Cwd => from_home(&session.cwd),
            // The directory is another machine's.
            StatusField::Branch if host.is_some() => return None,
            StatusField::Branch => {
                let now = (session.cwd.clone(), session.last_active_at);
                if self.asked.as_ref().is_none_or(|(asked, _)| *asked != now) {
                    let directory = session.cwd.clone();
                    // A directory may hang, so it is read on another thread.
                    let read =
                        tokio::task::spawn_blocking(move || (branch(Path::new(&directory)), directory));
                    let answer =
                        async { read.await.map(|(branch, directory)| AppEvent::Branch(directory, branch)) };
                    self.asked = Some((
                        now,
                        nav.calls()?
                            .spawn(async { answer.await.unwrap_or(AppEvent::Branch(String::new(), None)) }),
                    ));
                }
                self.branch.1.clone().filter(|_| self.branch.0 == session.cwd)?
            }
        })
    }
}

/// The branch that git has checked out in `directory`, or the start of the commit's hash.
fn branch(directory: &Path) -> Option<String> {
    let (root, mut git) =
        directory.ancestors().map(|root| (root, root.join(".git"))).find(|(_, git)| git.exists())?;
    if let Some(link) = first_line(&git) {
        // In a worktree or a submodule, `.git` is a file that names the directory.
        git = root.join(link.strip_prefix("gitdir: ")?);
    }
    let head = first_line(&git.join("HEAD"))?;
    Some(head.strip_prefix("ref: refs/heads/").or(head.get(..7))?.into())
}

fn first_line(path: &Path) -> Option<String> {
    let is_small_file = path.metadata().is_ok_and(|it| it.is_file() && it.len() < 4096);
    Some(is_small_file.then(|| std::fs::read_to_string(path))?.ok()?.lines().next()?.into())
}
