//! Takes a copy to each place where a person may paste from: the daemon, the terminal and the system.

use pterm_config::CopyCommand;
use pterm_proto::compact;
use pterm_proto::view::Clipboard;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::calls::{AppEvent, Backend};
use super::describe::count;
use super::navigator::Navigator;
use super::terminal::Passthrough;
use crate::clipboard;

pub struct Copier {
    /// The latest command and text. One runs at a time, so that the last copy is the one that stays.
    latest: watch::Sender<(String, String)>,
    worker: JoinHandle<()>,
}

impl Copier {
    pub fn new(calls: Backend) -> Self {
        let (latest, mut next) = watch::channel(<(String, String)>::default());
        let worker = compact::spawn(async move {
            while next.changed().await.is_ok() {
                let (command, text) = next.borrow_and_update().clone();
                if let Err(error) = clipboard::copy(&command, &text).await {
                    calls.emit(AppEvent::Warning(error.message)).await;
                }
            }
        });
        Self { latest, worker }
    }

    /// Copies what the person selected.
    pub fn copy_selection(&self, nav: &mut Navigator, setting: &CopyCommand, text: String) {
        let amount = match text.lines().count() {
            _ if text.trim().is_empty() => return,
            1 => count(text.trim_end_matches('\n').chars().count(), "character"),
            lines => count(lines, "line"),
        };
        nav.feedback.say(format!("copied {amount}"));
        if !nav.panes.is_read_only() && nav.calls().is_some() {
            nav.ask(Clipboard::default().copy(text.clone()), true, |_, _| {});
        }
        self.copy(nav, setting, text);
    }

    /// Passes on a copy that the daemon has already.
    pub fn copy(&self, nav: &mut Navigator, setting: &CopyCommand, text: String) {
        if let Some(command) = clipboard::command(setting) {
            self.latest.send_replace((command, text.clone()));
        }
        nav.feedback.pass_on(Passthrough::Copy(text));
    }

    /// Returns once the last copy is in the clipboard.
    pub async fn close(self) {
        drop(self.latest);
        let _ = self.worker.await;
    }
}
