//! The values of a format's variables.

use std::rc::Rc;

use pterm_proto::overview::Attached;
use pterm_proto::reply::State;
use pterm_proto::tmux::{Owner, PaneFacts};
use pterm_proto::view::{Mouse, MouseEncoding};
use pterm_proto::workspace::{LayoutCell, TitleSide, Window};
use pterm_proto::{Line, Timestamp};

use crate::format::Variables;
use crate::state::{Spot, TmuxState, client_name, is_control};
use crate::syntax::quote;

/// What a format is about.
#[derive(Clone)]
pub struct FormatScope {
    pub state: Rc<TmuxState>,
    pub spot: Option<Spot>,
    pub client: Option<Attached>,
    /// Variables that only this command has, or that stand for the whole set.
    pub extra: Vec<(&'static str, String)>,
}

impl FormatScope {
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.extra.push((name, value.to_string()));
        self
    }

    #[must_use]
    pub fn at(&self, spot: Spot) -> Self {
        Self { spot: Some(spot), ..self.clone() }
    }

    /// The names of all variables that may have a value.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let tables =
            [names(SERVER), names(WORKSPACE), names(WINDOW), names(PANE), names(FACTS), names(CLIENT)];
        tables.into_iter().flatten().chain(self.extra.iter().map(|(name, _)| *name))
    }
}

impl Variables for FormatScope {
    fn get(&self, name: &str) -> Option<String> {
        if let Some((_, value)) = self.extra.iter().rfind(|(known, _)| *known == name) {
            return Some(value.clone());
        }
        let spot = self.spot.as_ref();
        if let Some(read) = [WORKSPACE, WINDOW, PANE].into_iter().find_map(|table| find(table, name)) {
            read(spot?)
        } else if let Some(read) = find(FACTS, name) {
            read(&*spot?.facts()?)
        } else if let Some(read) = find(CLIENT, name) {
            read(self.client.as_ref()?)
        } else if let Some(read) = find(SERVER, name) {
            read(self)
        } else {
            let own = || spot?.workspace().env.iter().find(|(known, _)| known == name);
            let variable = || own().map_or_else(|| self.state.variable(name), |(_, value)| value.clone());
            self.state.option_for_format(spot, name).or_else(variable)
        }
    }

    fn for_each(&self, kind: char, visit: &mut dyn FnMut(&dyn Variables, bool)) {
        let own = self.spot.as_ref();
        let spots = match kind {
            'S' => self.state.workspaces(),
            'W' => own.map(Spot::windows).unwrap_or_default(),
            'P' => own.map(Spot::panes).unwrap_or_default(),
            _ => {
                for client in &self.state.overview().clients {
                    visit(&Self { client: Some(client.clone()), ..self.clone() }, false);
                }
                return;
            }
        };
        for (index, spot) in spots.iter().enumerate() {
            let is_current = match kind {
                'S' => own.is_some_and(|own| own.workspace().id == spot.workspace().id),
                'W' => spot.is_current_window(),
                _ => spot.is_active_pane(),
            };
            visit(
                &self.at(spot.clone()).with("loop_last_flag", u8::from(index + 1 == spots.len())),
                is_current,
            );
        }
    }
}

type VariableTable<T> = &'static [(&'static str, fn(&T) -> Option<String>)];

fn find<T>(table: VariableTable<T>, name: &str) -> Option<fn(&T) -> Option<String>> {
    table.iter().find(|(known, _)| *known == name).map(|(_, read)| *read)
}

fn names<T>(table: VariableTable<T>) -> Vec<&'static str> {
    table.iter().map(|(name, _)| *name).collect()
}

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn flag(value: bool) -> Option<String> {
    text(u8::from(value))
}

fn seconds(time: Timestamp) -> Option<String> {
    text(time.0 / 1000)
}

fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

const SERVER: VariableTable<FormatScope> = &[
    ("client_last_session", |s| {
        text(&s.state.overview().workspace(s.client.as_ref()?.last_workspace?)?.name)
    }),
    ("client_session", |s| text(&s.state.overview().workspace(s.client.as_ref()?.workspace?)?.name)),
    ("config_files", |s| text(s.state.note(Owner::Set, "config-files")?)),
    ("host", |_| Some(host())),
    ("host_short", |_| text(host().split('.').next()?)),
    ("pid", |s| text(s.state.daemon_pid)),
    ("server_sessions", |s| text(s.state.overview().workspaces.len())),
    ("start_time", |s| seconds(s.state.started_at?)),
    ("uid", |_| text(nix::unistd::getuid())),
    ("user", |_| text(nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??.name)),
    ("version", |_| text(crate::VERSION)),
];

const CLIENT: VariableTable<Attached> = &[
    ("client_control_mode", |c| flag(is_control(c))),
    ("client_created", |c| seconds(c.attached_at)),
    ("client_flags", |c| {
        let flags = [
            (true, "attached"),
            (is_control(c), "control-mode"),
            (c.read_only, "read-only"),
            (true, "UTF-8"),
        ];
        Some(flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<Vec<_>>().join(","))
    }),
    ("client_height", |c| text(c.size.rows)),
    ("client_name", |c| Some(client_name(c))),
    ("client_pid", |c| text(c.pid)),
    ("client_readonly", |c| flag(c.read_only)),
    ("client_termname", |c| text(&c.term)),
    ("client_termtype", |_| text(concat!("pterm ", env!("CARGO_PKG_VERSION")))),
    ("client_tty", |c| text(&c.tty)),
    ("client_utf8", |_| flag(true)),
    ("client_width", |c| text(c.size.cols)),
];

const WORKSPACE: VariableTable<Spot> = &[
    ("active_window_index", |s| text(s.state.workspace(s.workspace().id)?.window().index)),
    ("last_window_index", |s| text(s.windows().last()?.window().index)),
    ("session_activity", |s| seconds(s.state.activity(s.workspace().id).unwrap_or(s.workspace().created_at))),
    ("session_attached", |s| text(s.clients().count())),
    ("session_attached_list", |s| Some(s.clients().map(client_name).collect::<Vec<_>>().join(","))),
    ("session_created", |s| seconds(s.workspace().created_at)),
    ("session_grouped", |_| flag(false)),
    ("session_id", |s| Some(format!("${}", s.workspace().serial))),
    ("session_last_attached", |s| seconds(s.workspace().attached_at.unwrap_or_default())),
    ("session_many_attached", |s| flag(s.clients().count() > 1)),
    ("session_marked", |s| flag(s.state.marked().is_some_and(|m| m.workspace().id == s.workspace().id))),
    ("session_name", |s| text(&s.workspace().name)),
    ("session_path", |s| text(&s.workspace().cwd)),
    ("session_windows", |s| text(s.windows().len())),
];

const WINDOW: VariableTable<Spot> = &[
    ("window_active", |s| flag(s.is_current_window())),
    ("window_active_clients", |s| text(s.clients().filter(|c| c.window == Some(s.window().id)).count())),
    ("window_activity", |s| seconds(window_facts(s).iter().map(|f| f.session.last_active_at).max()?)),
    ("window_bell_flag", |s| flag(window_facts(s).iter().any(|f| f.session.attention))),
    ("window_end_flag", |s| flag(s.windows().last()?.window().id == s.window().id)),
    ("window_flags", |s| Some(window_flags(s))),
    ("window_height", |s| text(s.window().size.rows)),
    ("window_id", |s| Some(format!("@{}", s.window().serial))),
    ("window_index", |s| text(s.window().index)),
    ("window_last_flag", |s| flag(s.workspace().last == Some(s.window().id))),
    ("window_layout", |s| Some(s.window().layout_string())),
    ("window_linked", |_| flag(false)),
    ("window_marked_flag", |s| flag(window_flags(s).contains('M'))),
    ("window_name", |s| Some(s.window_name())),
    ("window_panes", |s| text(s.window().panes.len())),
    ("window_raw_flags", |s| Some(window_flags(s))),
    ("window_start_flag", |s| flag(s.windows().first()?.window().id == s.window().id)),
    ("window_visible_layout", |s| visible_layout(s.window())),
    ("window_width", |s| text(s.window().size.cols)),
    ("window_zoomed_flag", |s| flag(s.window().zoomed)),
];

const PANE: VariableTable<Spot> = &[
    ("history_limit", |s| Some(s.state.text_option(Some(s), "history-limit"))),
    ("history_size", |s| {
        let facts = s.facts()?;
        text(facts.top - first_visible_line(s, facts.first, facts.top))
    }),
    ("pane_active", |s| flag(s.is_active_pane())),
    ("pane_at_bottom", |s| {
        flag(s.pane().rect.bottom() + title_rows(s, TitleSide::Bottom) == s.window().size.rows)
    }),
    ("pane_at_left", |s| flag(s.pane().rect.left == 0)),
    ("pane_at_right", |s| flag(s.pane().rect.right() == s.window().size.cols)),
    ("pane_at_top", |s| flag(s.pane().rect.top == title_rows(s, TitleSide::Top))),
    ("pane_bottom", |s| text(s.pane().rect.bottom().saturating_sub(1))),
    ("pane_current_command", Spot::command_name),
    ("pane_height", |s| text(s.pane().rect.rows)),
    ("pane_id", |s| Some(format!("%{}", s.pane().serial))),
    // Scrolling belongs to a client, and never keeps keys from a pane.
    ("pane_in_mode", |_| flag(false)),
    ("pane_index", |s| text(s.pane_index())),
    ("pane_input_off", |_| flag(false)),
    ("pane_last", |s| flag(s.window().last == Some(s.pane().id))),
    ("pane_left", |s| text(s.pane().rect.left)),
    ("pane_marked", |s| flag(s.state.marked().is_some_and(|marked| marked.pane().id == s.pane().id))),
    ("pane_marked_set", |s| flag(s.state.marked().is_some())),
    ("pane_pipe", |s| flag(is_piped(s))),
    ("pane_right", |s| text(s.pane().rect.right().saturating_sub(1))),
    ("pane_synchronized", |s| flag(s.window().synchronized)),
    ("pane_title", |s| {
        let own = || Some(s.facts()?.session.title.clone()).filter(|title| !title.is_empty());
        Some(s.pane().title.clone().or_else(own).unwrap_or_else(host))
    }),
    ("pane_top", |s| text(s.pane().rect.top)),
    ("pane_width", |s| text(s.pane().rect.cols)),
];

const FACTS: VariableTable<PaneFacts> = &[
    ("alternate_on", |f| flag(f.modes.alternate)),
    ("cursor_flag", |f| flag(!f.modes.cursor_hidden)),
    ("cursor_x", |f| text(f.cursor.col)),
    ("cursor_y", |f| text(f.cursor.row)),
    ("history_bytes", |f| text(f.history_bytes)),
    ("insert_flag", |f| flag(f.insert_mode)),
    ("keypad_cursor_flag", |f| flag(f.modes.cursor_keys)),
    ("keypad_flag", |f| flag(f.modes.keypad)),
    ("mouse_all_flag", |f| flag(f.modes.mouse == Mouse::Motion)),
    ("mouse_any_flag", |f| flag(f.modes.mouse != Mouse::Off)),
    ("mouse_button_flag", |f| flag(f.modes.mouse == Mouse::Drag)),
    ("mouse_sgr_flag", |f| flag(f.modes.mouse_encoding == MouseEncoding::Sgr)),
    ("mouse_standard_flag", |f| flag(f.modes.mouse == Mouse::Click)),
    ("mouse_utf8_flag", |f| flag(f.modes.mouse_encoding == MouseEncoding::Utf8)),
    ("origin_flag", |f| flag(f.origin_mode)),
    ("pane_current_path", |f| text(&f.session.cwd)),
    ("pane_dead", |f| flag(f.session.state.is_finished())),
    ("pane_dead_signal", |f| text(f.session.signal?)),
    ("pane_dead_status", |f| text(f.session.exit_code.filter(|_| f.session.signal.is_none())?)),
    ("pane_dead_time", |f| seconds(f.ended_at.filter(|_| f.session.state != State::Lost)?)),
    ("pane_pid", |f| text(f.session.pid?)),
    ("pane_start_command", |f| Some(if f.session.shell { String::new() } else { quote(&f.session.command) })),
    ("pane_tty", |f| text(&f.tty)),
    ("scroll_region_lower", |f| text(f.scroll_region.1)),
    ("scroll_region_upper", |f| text(f.scroll_region.0)),
    ("wrap_flag", |f| flag(f.autowrap)),
];

fn window_facts(spot: &Spot) -> Vec<Rc<PaneFacts>> {
    spot.panes().iter().filter_map(Spot::facts).collect()
}

pub fn window_flags(spot: &Spot) -> String {
    let id = spot.window().id;
    let flags = [
        (spot.is_current_window(), '*'),
        (spot.workspace().last == Some(id), '-'),
        (spot.state.marked().is_some_and(|marked| marked.window().id == id), 'M'),
        (spot.window().zoomed, 'Z'),
    ];
    flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect()
}

/// The layout with zoom applied.
pub fn visible_layout(window: &Window) -> Option<String> {
    let (LayoutCell::Pane(whole, _) | LayoutCell::Row(whole, _) | LayoutCell::Column(whole, _)) =
        *window.cells.first()?;
    let zoomed = || window.clone().cells([LayoutCell::Pane(whole, window.active)]).layout_string();
    Some(if window.zoomed { zoomed() } else { window.layout_string() })
}

fn title_rows(spot: &Spot, side: TitleSide) -> u16 {
    (spot.window().titles == Some(side)).into()
}

pub fn is_piped(spot: &Spot) -> bool {
    let role = spot.state.note(Owner::Pane(spot.pane().id), "pipe");
    spot.state.roles.iter().any(|taken| Some(&**taken) == role)
}

/// The oldest line that `clear-history` and `history-limit` leave in view. pterm itself keeps the rest.
pub fn first_visible_line(spot: &Spot, first: Line, top: Line) -> Line {
    let cleared = spot.state.note(Owner::Pane(spot.pane().id), "cleared").and_then(|line| line.parse().ok());
    let limit = spot.state.number_option(Some(spot), "history-limit");
    Line(first.0.max(cleared.unwrap_or(0)).max(top.0.saturating_sub(limit.into())).min(top.0))
}
