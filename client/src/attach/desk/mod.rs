//! All that an attached client knows and shows, and which panes are on its screen.

mod actions;
mod draw;
mod keyboard;
mod mouse;
mod news;
mod scrolling;

use std::collections::VecDeque;
use std::time::Duration;

use draw::Drawn;
use keyboard::Keyboard;
use mouse::Pointer;
use pterm_daemon::config::Config;
use pterm_proto::layout::{Layout, Opened};
use pterm_proto::request::{Ask, Status};
use pterm_proto::view::{Palette, View};
use pterm_proto::{Error, SessionId, Size};
use tokio::time::Instant;

use super::calls::{Calls, Task};
use super::field::Field;
use super::geometry::{Rect, Tiling};
use super::overlay::Chooser;
use super::pane::{Life, Pane};
use super::roster::Roster;
use super::terminal::{Depth, Effect};
use super::theme::Theme;

const MESSAGE_TIME: Duration = Duration::from_secs(4);
const MOST_VISITED: usize = 256;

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
    pointer: Pointer,
    overlay: Option<Overlay>,
    /// With when it goes.
    message: Option<(String, Instant)>,
    palette: Palette,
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
            pointer: Pointer::default(),
            overlay: None,
            message: None,
            palette: Palette::default(),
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

    pub fn set_colors(&mut self, palette: Palette, depth: Depth) {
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

    fn show_opened(&mut self, Opened { session, layout, .. }: Opened) {
        let (id, is_live) = (session.id, !session.state.is_finished());
        self.roster.update(session);
        self.show(if layout.contains(id) { layout } else { Layout::single(id) }, id);
        if is_live && self.focused().life == Life::Unknown {
            // It may end before its first frame.
            self.panes[0].life = Life::Live;
        }
    }

    /// Puts `layout` on the screen. Where it lacks `focus`, the pane that was used last gets it.
    fn show(&mut self, layout: Layout, focus: SessionId) {
        if !layout.is_valid() {
            return;
        }
        if !layout.panes().eq(self.layout.panes()) {
            self.zoomed = false;
        }
        let last_used = self.panes.iter().map(|pane| pane.session).find(|id| layout.contains(*id));
        let focus = if layout.contains(focus) { Some(focus) } else { last_used.or(layout.panes().next()) };
        let was_focus = self.panes.first().map(|pane| pane.session);

        let gone: Vec<Pane> = self.panes.extract_if(.., |pane| !layout.contains(pane.session)).collect();
        for mut pane in gone.into_iter().rev() {
            self.visited.retain(|id| *id != pane.session);
            self.visited.push(pane.session);
            if was_focus == Some(pane.session) {
                pane.tell_focus(false);
            }
            if let Some(viewer) = pane.disconnect() {
                tokio::spawn(viewer.close());
            }
        }
        self.visited.drain(..self.visited.len().saturating_sub(MOST_VISITED));
        for session in layout.panes() {
            if self.pane_mut(session).is_none() {
                let room = (!self.read_only).then(|| self.area().size());
                self.panes.push(Pane::new(session, View::default().size(room)));
            }
        }
        self.pointer.let_go_of_divider();
        self.roster.showing(&layout);
        self.layout = layout;
        self.move_focus(was_focus, focus.unwrap_or_default());
        self.arrange();
    }

    fn set_focus(&mut self, session: SessionId) {
        if session != self.focus() {
            self.move_focus(Some(self.focus()), session);
            self.arrange();
        }
    }

    fn move_focus(&mut self, from: Option<SessionId>, to: SessionId) {
        let Some(index) = self.panes.iter().position(|pane| pane.session == to) else { return };
        self.panes[..=index].rotate_right(1);
        if from != Some(to) {
            self.zoomed = false;
            from.and_then(|from| self.pane_mut(from)).into_iter().for_each(|pane| pane.tell_focus(false));
            self.panes[0].tell_focus(true);
        }
    }

    /// Works out where the panes lie, and tells their sessions.
    fn arrange(&mut self) {
        let zoomed = Layout::single(self.focus());
        let unzoomed = Tiling::new(&self.layout, self.area());
        self.tiling = Tiling::new(if self.zoomed { &zoomed } else { &self.layout }, self.area());
        for pane in &mut self.panes {
            if let Some(rect) = self.tiling.rect(pane.session).or(unzoomed.rect(pane.session)) {
                pane.set_room(rect);
            }
            if self.online {
                pane.connect(&self.calls, &self.palette);
            }
        }
        self.damage = Damage::All;
    }
}
