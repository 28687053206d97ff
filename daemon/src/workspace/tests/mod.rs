//! The model on its own, driven through the same intents that clients send.

mod like_tmux;
mod properties;
mod scenes;

use pterm_proto::intent::{Beside, Edit, Extent, NewWorkspace, Operation, Place, Target};
use pterm_proto::workspace::{Area, TitleSide, Window, WindowId, Workspace};
use pterm_proto::{ErrorCode, Result, SessionId, Size};

use super::{Editor, ModelContext, PaneSpec, SessionFacts, Workspaces};

/// A model with its context. Session N is named `N`, and a target names it so.
#[derive(Clone, Default)]
struct Scene {
    model: Workspaces,
    size: Size,
    sessions: u64,
    base_index: u32,
    renumbers: bool,
    titles: Option<TitleSide>,
}

impl ModelContext for Scene {
    fn resolve(&self, target: &Target) -> Result<SessionId> {
        let session = match target {
            Target::Session(name) => name.parse().ok().map(SessionId),
            Target::WorkspaceName(name) => {
                self.model.current_pane(self.model.named(name)?).map(|at| at.session)
            }
            _ => None,
        };
        session.ok_or_else(|| ErrorCode::NotFound.because("no such target"))
    }

    fn facts(&self, session: SessionId) -> SessionFacts {
        SessionFacts { name: session.0.to_string(), cwd: "/".into(), size: self.size, ended_run: 0 }
    }

    fn base_index(&self, _: &Workspace) -> u32 {
        self.base_index
    }

    fn renumbers(&self, _: &Workspace) -> bool {
        self.renumbers
    }

    fn titles(&self, _: &Workspace, _: WindowId) -> Option<TitleSide> {
        self.titles
    }
}

fn session(number: u64) -> Target {
    Target::Session(number.to_string())
}

impl Scene {
    /// One workspace `w`, whose only pane has session 0.
    fn new(cols: u16, rows: u16, tmux: bool) -> Self {
        let mut scene = Self { size: Size { cols, rows }, ..Self::default() };
        scene.spawn(Place::Workspace(NewWorkspace::default().name("w".to_owned()).tmux(tmux)), true).unwrap();
        scene
    }

    fn change<T>(&mut self, change: impl FnOnce(&mut Editor) -> Result<T>) -> Result<T> {
        let mut editor = Editor::new(&self.model, self);
        let outcome = change(&mut editor)?;
        self.model = editor.finish();
        Ok(outcome)
    }

    fn update(&mut self, change: impl FnOnce(&mut Editor)) {
        let mut editor = Editor::new(&self.model, self);
        change(&mut editor);
        self.model = editor.finish();
    }

    /// Returns the new session's number.
    fn spawn(&mut self, place: Place, focus: bool) -> Result<u64> {
        let session = SessionId(self.sessions);
        let arrival = PaneSpec { session, facts: self.facts(session), focus, ..PaneSpec::default() };
        self.change(|editor| super::place(editor, &arrival, &place))?;
        self.sessions += 1;
        Ok(session.0)
    }

    fn split(&mut self, number: u64, below: bool, size: Option<Extent>) -> u64 {
        self.spawn(Place::Beside(Beside::default().pane(session(number)).below(below).size(size)), true)
            .unwrap()
    }

    fn edit(&mut self, number: u64, edit: Edit) -> Result<()> {
        self.change(|editor| super::apply(editor, SessionId(number), &edit)).map(drop)
    }

    fn apply(&mut self, number: u64, operation: Operation) -> Result<()> {
        self.edit(number, Edit::default().operation(operation))
    }

    fn fit(&mut self, number: u64, cols: u16, rows: u16) {
        let window = self.window(number).id;
        self.update(|editor| editor.fit(window, Size { cols, rows }, false));
    }

    fn windows(&self) -> Vec<Window> {
        self.model.changes_since(&Workspaces::default()).windows
    }

    fn window(&self, number: u64) -> Window {
        let holds_it = |window: &Window| window.panes.iter().any(|pane| pane.session.0 == number);
        self.windows().into_iter().find(holds_it).unwrap()
    }

    fn rect(&self, number: u64) -> Area {
        self.window(number).panes.iter().find(|pane| pane.session.0 == number).unwrap().rect
    }
}
