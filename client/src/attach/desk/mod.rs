//! All that an attached client knows and shows.

mod actions;
mod draw;
mod keyboard;
mod mouse;
mod news;
mod panes;
mod paste;
mod scrolling;

use std::collections::VecDeque;
use std::time::Duration;

use draw::Drawn;
use keyboard::Keyboard;
use mouse::Pointer;
use pterm_config::Config;
use pterm_proto::layout::{Layout, Opened};
use pterm_proto::request::{Ask, Status};
use pterm_proto::view::Palette;
use pterm_proto::{Error, SessionId, Size};
use tokio::time::Instant;

use super::calls::{Calls, Task};
use super::field::Field;
use super::geometry::Rect;
use super::overlay::Chooser;
use super::pane::Pane;
use super::roster::Roster;
use super::terminal::{Depth, Effect, Traits};
use super::theme::Theme;
use super::tiling::Tiling;

const MESSAGE_TIME: Duration = Duration::from_secs(4);

pub enum Exit {
    /// With what to tell the person.
    Left(String),
    HungUp,
    Failed(Error),
}

/// What takes the keys in place of the focused pane.
enum Overlay {
    Chooser(Box<Chooser>),
    /// With how far it is scrolled.
    Help(u16),
    Rename(SessionId, Field),
    /// Asks before it kills, and then goes back to the chooser that it came from.
    Kill(SessionId, Option<Box<Chooser>>),
}

/// How much must be drawn again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Damage {
    None,
    /// The rows that frames changed.
    Rows,
    All,
}

pub struct Desk {
    pub exit: Option<Exit>,
    pub effects: VecDeque<Effect>,
    config: Config,
    read_only: bool,

    calls: Calls,
    online: bool,
    tasks: Vec<Task>,
    /// How many answers later input must wait for.
    awaited: usize,
    roster: Roster,

    size: Size,
    layout: Layout,
    tiling: Tiling,
    /// One for each of the layout's, the focused one first.
    panes: Vec<Pane>,
    zoomed: bool,
    /// The sessions that were on the screen, the latest last.
    visited: Vec<SessionId>,

    keyboard: Keyboard,
    /// The pane that the present paste goes to, and whether its program wants the brackets.
    pasting: Option<(SessionId, bool)>,
    pointer: Pointer,
    overlay: Option<Overlay>,
    /// With when it goes.
    message: Option<(String, Instant)>,
    palette: Palette,
    /// Whether the terminal has answered, and not for the kitty keyboard protocol.
    lacks_kitty_keys: bool,
    theme: Theme,
    damage: Damage,
    drawn: Drawn,
}

/// The part of a terminal that the status line leaves.
pub fn pane_area(size: Size, config: &Config) -> Rect {
    let status = config.status && size.rows > Size::MIN.rows;
    Rect { x: 0, y: 0, width: size.cols, height: size.rows - u16::from(status) }
}

impl Desk {
    pub fn new(
        calls: Calls,
        config: Config,
        read_only: bool,
        opened: Opened,
        size: Size,
        depth: Depth,
    ) -> Self {
        let mut desk = Self {
            exit: None,
            effects: VecDeque::new(),
            keyboard: Keyboard::new(&config),
            config,
            read_only,
            online: true,
            tasks: vec![calls.watch()],
            calls,
            awaited: 0,
            roster: Roster::new(),
            size,
            layout: Layout::default(),
            tiling: Tiling::default(),
            panes: Vec::new(),
            zoomed: false,
            visited: Vec::new(),
            pasting: None,
            pointer: Pointer::default(),
            overlay: None,
            message: None,
            palette: Palette::default(),
            lacks_kitty_keys: false,
            theme: Theme::new(&Palette::default(), depth),
            damage: Damage::All,
            drawn: Drawn::default(),
        };
        desk.show_opened(opened);
        desk
    }

    /// Acts on the input that need wait no longer, and sends off what was typed.
    pub fn settle(&mut self) {
        self.resume_scrolls();
        self.take_queued();
        self.panes.iter_mut().for_each(Pane::flush);
        self.follow_choice();
    }

    /// When [`wake`](Self::wake) has something to do. An idle client has no alarm.
    pub fn alarm(&self) -> Option<Instant> {
        [self.message.as_ref().map(|(_, until)| *until), self.keyboard.alarm(), self.pointer.alarm()]
            .into_iter()
            .flatten()
            .min()
    }

    pub fn wake(&mut self) {
        let now = Instant::now();
        if self.message.take_if(|(_, until)| *until <= now).is_some() {
            self.damage = Damage::All;
        }
        if self.keyboard.alarm().is_some_and(|alarm| alarm <= now) {
            self.detach();
        }
        if self.pointer.alarm().is_some_and(|alarm| alarm <= now) {
            self.drag_on();
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.arrange();
    }

    pub fn learn(&mut self, Traits { palette, knows_kitty_keys }: Traits, depth: Depth) {
        self.lacks_kitty_keys = !knows_kitty_keys;
        self.panes.iter_mut().for_each(|pane| pane.tell_palette(&palette));
        (self.theme, self.palette, self.damage) = (Theme::new(&palette, depth), palette, Damage::All);
    }

    pub fn acknowledge(&mut self) {
        self.all_panes().for_each(Pane::acknowledge);
    }

    /// The first reason counts.
    pub fn leave(&mut self, exit: Exit) {
        self.exit.get_or_insert(exit);
    }

    /// Returns once the daemon has all that was typed.
    pub async fn close(mut self) {
        let typed_lately = self.keyboard.typed_lately();
        for viewer in self.panes.iter_mut().filter_map(Pane::disconnect) {
            viewer.close().await;
        }
        if self.online && typed_lately {
            let _ = self.calls.client.ask(Status::default()).await;
        }
    }

    fn focused(&self) -> &Pane {
        &self.panes[0]
    }

    fn focus(&self) -> SessionId {
        self.focused().session
    }

    fn pane_mut(&mut self, session: SessionId) -> Option<&mut Pane> {
        self.panes.iter_mut().find(|pane| pane.session == session)
    }

    /// The layout's panes and the chooser's preview.
    fn all_panes(&mut self) -> impl Iterator<Item = &mut Pane> {
        let preview = match &mut self.overlay {
            Some(Overlay::Chooser(chooser) | Overlay::Kill(_, Some(chooser))) => chooser.preview.as_mut(),
            _ => None,
        };
        self.panes.iter_mut().chain(preview)
    }

    fn area(&self) -> Rect {
        pane_area(self.size, &self.config)
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), Instant::now() + MESSAGE_TIME));
        self.damage = Damage::All;
    }

    /// Sends a request whose answer decides where later input goes, so that input waits for it.
    fn ask<R>(&mut self, request: R, then: impl FnOnce(&mut Self, R::Answer) + Send + 'static)
    where
        R: Ask<Answer: Send> + Send + 'static,
    {
        self.send(request, true, then);
    }

    /// A failure becomes a message.
    fn send<R>(&mut self, request: R, awaited: bool, then: impl FnOnce(&mut Self, R::Answer) + Send + 'static)
    where
        R: Ask<Answer: Send> + Send + 'static,
    {
        if !self.online {
            return self.say("that needs the daemon, which is not back yet");
        }
        self.awaited += usize::from(awaited);
        self.tasks.retain(Task::is_running);
        self.tasks.push(self.calls.ask(request, move |desk, answer| {
            desk.awaited -= usize::from(awaited);
            desk.damage = Damage::All;
            match answer {
                Ok(answer) => then(desk, answer),
                Err(error) => desk.say(error.message),
            }
        }));
    }
}
