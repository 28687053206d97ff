//! The rows of the chooser: the tree of workspaces, windows and sessions, or what matches a query.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use pterm_proto::SessionId;
use pterm_proto::compact::Sort;
use pterm_proto::intent::Target;
use pterm_proto::overview::Overview;
use pterm_proto::reply::Session;
use pterm_proto::workspace::Window;

use crate::attach::describe::{about, count, state};
use crate::display::from_home;

#[derive(Clone)]
pub struct TreeRow {
    pub target: Target,
    /// The session that the preview shows: its own, or the one that has the focus in it.
    pub session: SessionId,
    /// The lines and the number before the name, in the tree.
    pub branch: String,
    /// Where it is, such as `work:1 `, for a list that is no tree.
    pub path: String,
    pub name: String,
    pub state: String,
    pub about: String,
}

impl TreeRow {
    pub fn is_session(&self) -> bool {
        matches!(self.target, Target::Session(_))
    }

    fn of(session: &Session, branch: String, path: String) -> Self {
        let (name, state, about) = (session.name.clone(), state(session), about(session));
        Self { target: session.id.into(), session: session.id, branch, path, name, state, about }
    }
}

/// The workspaces by name, then the sessions in no window: the live ones, and the latest finished first.
pub fn tree(overview: &Overview) -> Vec<TreeRow> {
    let mut workspaces: Vec<_> = overview.workspaces.iter().collect();
    workspaces.order_by_key(|workspace| (&workspace.set, &workspace.name));
    let active = |window: &Window| window.active_pane().map(|pane| pane.session).unwrap_or_default();
    let mut rows = Vec::new();
    for workspace in workspaces {
        let windows = overview.windows_of(workspace.id);
        let set =
            if workspace.set.is_empty() { String::new() } else { format!("  (tmux -L {})", workspace.set) };
        // The one workspace that stands for a 0.1.0 daemon's sessions has no name and no row.
        rows.extend(overview.window(workspace.current).filter(|_| !workspace.name.is_empty()).map(
            |current| TreeRow {
                target: Target::Workspace(workspace.id),
                session: active(current),
                branch: String::new(),
                path: String::new(),
                name: workspace.name.clone(),
                state: count(windows.len(), "window"),
                about: from_home(&workspace.cwd) + &set,
            },
        ));
        for (at, window) in windows.iter().enumerate() {
            let (fork, trunk) = if at + 1 == windows.len() { ("└", " ") } else { ("├", "│") };
            let (branch, path) =
                (format!("{fork} {} ", window.index), format!("{}:{} ", workspace.name, window.index));
            let sessions: Vec<_> =
                window.panes.iter().filter_map(|pane| overview.session(pane.session)).collect();
            let name = overview.window_name(window);
            if let [session] = sessions[..] {
                // A window of one pane takes one row, which has the window's name too if that differs.
                let own = if session.name == name { String::new() } else { format!("{name} ") };
                rows.push(TreeRow::of(session, branch + &own, path + &own));
                continue;
            }
            let (target, state) = (Target::Window(window.id), count(sessions.len(), "pane"));
            rows.push(TreeRow {
                target,
                session: active(window),
                branch,
                path: path.clone(),
                name: name.into(),
                state,
                about: String::new(),
            });
            for (at, session) in sessions.iter().enumerate() {
                let fork = if at + 1 == sessions.len() { "└" } else { "├" };
                rows.push(TreeRow::of(session, format!("{trunk}   {fork} "), path.clone()));
            }
        }
    }
    let placed: std::collections::HashSet<_> = overview.panes().map(|(_, pane)| pane.session).collect();
    let mut loose: Vec<_> =
        overview.sessions.iter().filter(|session| !placed.contains(&session.id)).collect();
    loose.order_by_key(|session| session.state.is_finished().then_some(Reverse(session.last_active_at)));
    rows.extend(loose.into_iter().map(|session| TreeRow::of(session, String::new(), String::new())));
    rows
}

/// The rows that match `query` as in fzf, the best first. A match in the name beats any other.
pub fn matching(rows: Vec<TreeRow>, query: &str, matcher: &mut Matcher) -> Vec<TreeRow> {
    let (pattern, mut buffer) =
        (Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart), Vec::new());
    let mut score = |text: &str| pattern.score(Utf32Str::new(text, &mut buffer), matcher);
    let rank = |row: TreeRow| {
        let anywhere = score(&format!("{}{} {} {}", row.path, row.name, row.state, row.about));
        let in_name = score(&row.name);
        let is_exact = row.name.eq_ignore_ascii_case(query.trim());
        Some((Reverse((is_exact, in_name, in_name.or(anywhere)?)), row))
    };
    let mut ranked: Vec<_> = rows.into_iter().filter_map(rank).collect();
    ranked.order_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, row)| TreeRow { branch: row.path.clone(), ..row }).collect()
}
