//! Resolves a target such as `%3`, `=work:2.1` or `{last}` to a pane, by the rules in tmux's manual.

use std::rc::Rc;

use pterm_proto::intent::Direction;
use pterm_proto::workspace::Area;

use crate::error::Result;
use crate::format::glob_matches;
use crate::state::{Spot, TmuxState, client_name};

/// What a command expects its target to be, which decides how a bare word is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    Workspace,
    Window,
    /// A number for a window, which need not be in use.
    Slot,
    Pane,
}

pub struct Found {
    pub spot: Spot,
    /// For [`Expect::Slot`], the number that was named. The spot is then that window, or the current one.
    pub index: Option<u32>,
}

/// Words in braces that stand for the short forms.
const TOKENS: [(&str, &str); 6] = [
    ("{start}", "^"),
    ("{last}", "!"),
    ("{end}", "$"),
    ("{next}", "+"),
    ("{previous}", "-"),
    ("{marked}", "~"),
];

pub struct Resolver<'a> {
    pub state: &'a Rc<TmuxState>,
    /// What an empty target means.
    pub current: Option<Spot>,
    pub expect: Expect,
}

impl Resolver<'_> {
    pub fn resolve(&self, target: &str) -> Result<Found> {
        match short_form(target) {
            "~" => return self.state.marked().map(Found::from).ok_or_else(|| error!("no marked target")),
            "=" | "{mouse}" => bail!("no mouse target"),
            _ => {}
        }
        let (workspace, window, pane) = self.split(target);
        if pane.is_some() && self.expect == Expect::Slot {
            bail!("can't specify pane here");
        }
        let missing =
            |kind: &str, name: &str| error!("can't find {kind}: {}", name.strip_prefix('=').unwrap_or(name));
        // A word with no separator may also name something wider than the command expects.
        let may_widen = !target.contains(':');
        let start = match workspace {
            Some(name) => self.workspace(name).ok_or_else(|| missing("session", name))?,
            None => {
                let current = self.current.clone().ok_or_else(|| error!("no current target"))?;
                if window.is_none() {
                    current
                } else {
                    current.state.workspace(current.workspace().id).unwrap_or(current)
                }
            }
        };
        let find_window = |name: &str, may_widen: bool| {
            let by_id = serial(name, '@').map(|serial| self.window_by_serial(serial));
            let within = |spot: &Spot| workspace.is_none() || spot.workspace().id == start.workspace().id;
            let wider = || self.workspace(name).filter(|_| may_widen).map(Found::from);
            match by_id {
                Some(spot) => spot.filter(within).map(|spot| self.at_own_index(spot)),
                None => self.window_in(&start, name).or_else(wider),
            }
        };
        let found = match window {
            Some(name) => find_window(name, may_widen).ok_or_else(|| missing("window", name))?,
            None => start.clone().into(),
        };
        let Some(name) = pane else { return Ok(found) };
        let spot = match serial(name, '%') {
            Some(serial) => self
                .pane_by_serial(serial)
                .filter(|spot| window.is_none() || spot.window().id == found.spot.window().id),
            None => pane_in(&found.spot, name).or_else(|| {
                (name == target && !name.starts_with('='))
                    .then(|| find_window(name, true))
                    .flatten()
                    .map(|found| found.spot)
            }),
        };
        spot.map(Found::from).ok_or_else(|| error!("can't find pane: {name}"))
    }

    /// The parts for the workspace, the window and the pane.
    fn split<'t>(&self, target: &'t str) -> (Option<&'t str>, Option<&'t str>, Option<&'t str>) {
        let (workspace, rest) = target.split_once(':').unwrap_or(("", target));
        let (workspace, window, pane) = match (rest.split_once('.'), target.chars().next(), self.expect) {
            (Some((window, pane)), ..) => (workspace, window, pane),
            _ if rest != target => (workspace, rest, ""),
            (_, Some('$'), _) => (target, "", ""),
            (_, Some('@'), _) => ("", target, ""),
            (_, Some('%'), _) | (_, _, Expect::Pane) => ("", "", target),
            (_, _, Expect::Workspace) => (target, "", ""),
            (_, _, Expect::Window | Expect::Slot) => ("", target, ""),
        };
        let given = |part: &'t str| Some(part).filter(|part| !part.is_empty());
        (given(workspace).filter(|part| *part != "="), given(window).filter(|part| *part != "="), given(pane))
    }

    fn workspace(&self, name: &str) -> Option<Spot> {
        let all = self.state.workspaces();
        if name.starts_with('$') {
            return all.into_iter().find(|spot| Some(spot.workspace().serial) == serial(name, '$'));
        }
        let of_client = || {
            let client =
                self.state.overview().clients.iter().find(|client| is_client(&client_name(client), name))?;
            self.state.workspace(client.workspace?)
        };
        by_name(all, name, |spot| spot.workspace().name.clone()).or_else(of_client)
    }

    /// `start` is at its workspace's current window.
    fn window_in(&self, start: &Spot, name: &str) -> Option<Found> {
        let (windows, slot) = (start.windows(), self.expect == Expect::Slot);
        let at = |index: u32| {
            let spot = windows.iter().find(|spot| spot.window().index == index).or(slot.then_some(start))?;
            Some(Found { spot: spot.clone(), index: Some(index) })
        };
        let spot = match (short_form(name), offset(short_form(name))) {
            (_, Some(offset)) if slot => {
                return at((i64::from(start.window().index) + offset).try_into().ok()?);
            }
            (_, Some(offset)) => Some(start.window_by(offset)),
            ("!", _) => self.state.window(start.workspace().last?),
            ("^", _) => windows.first().cloned(),
            ("$", _) => windows.last().cloned(),
            _ => match name.trim_start_matches('=').parse().ok().and_then(at) {
                Some(found) => return Some(found),
                None => by_name(windows, name, Spot::window_name),
            },
        };
        spot.map(|spot| self.at_own_index(spot))
    }

    fn at_own_index(&self, spot: Spot) -> Found {
        Found { index: Some(spot.window().index), spot }
    }

    fn window_by_serial(&self, serial: u32) -> Option<Spot> {
        self.state.window(self.state.overview().windows.iter().find(|window| window.serial == serial)?.id)
    }

    fn pane_by_serial(&self, serial: u32) -> Option<Spot> {
        self.state.pane(self.state.overview().panes().find(|(_, pane)| pane.serial == serial)?.1.id)
    }
}

impl From<Spot> for Found {
    fn from(spot: Spot) -> Self {
        Self { spot, index: None }
    }
}

/// Whether `wanted` names the client. It may leave out `/dev/`, and may end in a colon.
pub fn is_client(client_name: &str, wanted: &str) -> bool {
    let wanted = wanted.strip_suffix(':').unwrap_or(wanted);
    client_name == wanted || client_name.strip_prefix("/dev/") == Some(wanted)
}

fn short_form(word: &str) -> &str {
    TOKENS.iter().find(|(long, _)| *long == word).map_or(word, |(_, short)| short)
}

fn serial(word: &str, sigil: char) -> Option<u32> {
    word.strip_prefix(sigil)?.parse().ok()
}

/// Reads `+`, `-`, `+2` and `-2`.
fn offset(word: &str) -> Option<i64> {
    match word {
        "+" => Some(1),
        "-" => Some(-1),
        _ => word.parse::<i32>().ok().filter(|_| word.starts_with(['+', '-'])).map(Into::into),
    }
}

/// The only item with this name, else the only one that starts with it, else the only one that it matches
/// as a pattern. After `=`, only the first counts.
fn by_name(items: Vec<Spot>, wanted: &str, name_of: impl Fn(&Spot) -> String) -> Option<Spot> {
    let (wanted, tries) = wanted.strip_prefix('=').map_or((wanted, 3), |wanted| (wanted, 1));
    let tests: [fn(&str, &str) -> bool; 3] =
        [|wanted, name| name == wanted, |wanted, name| name.starts_with(wanted), glob_matches];
    let names: Vec<_> = items.iter().map(name_of).collect();
    let matches = tests[..tries].iter().find_map(|test| {
        let matches: Vec<_> = (0..items.len()).filter(|at| test(wanted, &names[*at])).collect();
        Some(matches).filter(|matches| !matches.is_empty())
    })?;
    if let [only] = matches[..] { items.into_iter().nth(only) } else { None }
}

fn pane_in(window: &Spot, name: &str) -> Option<Spot> {
    let active = window.state.window(window.window().id)?;
    if let Some(offset) = offset(short_form(name)) {
        return Some(active.pane_by(offset));
    }
    match short_form(name) {
        "!" => window.state.pane(window.window().last?),
        "{left-of}" => neighbour(&active, Direction::Left),
        "{right-of}" => neighbour(&active, Direction::Right),
        "{up-of}" => neighbour(&active, Direction::Up),
        "{down-of}" => neighbour(&active, Direction::Down),
        _ => match name.parse::<usize>() {
            Ok(index) => window.panes().into_iter().find(|pane| pane.pane_index() == index),
            Err(_) => at_edge(
                window,
                name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name),
            ),
        },
    }
}

/// The pane at a place such as `top` or `bottom-left`.
fn at_edge(window: &Spot, place: &str) -> Option<Spot> {
    let size = window.window().size;
    let (mut col, mut row) = (size.cols / 2, size.rows / 2);
    match place.to_ascii_lowercase().split('-').collect::<Vec<_>>()[..] {
        ["left"] => col = 0,
        ["right"] => col = size.cols - 1,
        [vertical @ ("top" | "bottom"), ref side @ ..] => {
            row = if vertical == "top" { 0 } else { size.rows - 1 };
            col = match side {
                [] => col,
                ["left"] => 0,
                ["right"] => size.cols - 1,
                _ => return None,
            };
        }
        _ => return None,
    }
    // A border belongs to the pane before it, and the row of a title at the top to the pane below.
    let reaches = |rect: Area| {
        (rect.left..=rect.right()).contains(&col)
            && (rect.top..=rect.bottom()).contains(&row.max(rect.top.min(1)))
    };
    let visible = window.window().visible_panes().find(|pane| reaches(pane.rect))?;
    window.state.pane(visible.id)
}

/// A pane that touches `from` on one side. Past an edge of the window lies the opposite edge.
fn neighbour(from: &Spot, direction: Direction) -> Option<Spot> {
    let horizontal = matches!(direction, Direction::Left | Direction::Right);
    // The start and end along the direction, and then across it.
    let spans = |spot: &Spot| {
        let rect = spot.pane().rect;
        let (cols, rows) = ((rect.left, rect.right()), (rect.top, rect.bottom()));
        if horizontal { (cols, rows) } else { (rows, cols) }
    };
    let ((start, end), across) = spans(from);
    let beside = from.panes().into_iter().filter(|other| {
        other.pane().id != from.pane().id && spans(other).1.0 <= across.1 && across.0 <= spans(other).1.1
    });
    beside.min_by_key(|other| {
        let distance = match direction {
            Direction::Left | Direction::Up => start.wrapping_sub(spans(other).0.1),
            Direction::Right | Direction::Down => spans(other).0.0.wrapping_sub(end),
        };
        (distance, Some(other.pane().id) != from.window().last)
    })
}
