//! Files as people write them, right and wrong.

use super::*;

/// Parses with a command table that has only `popup`.
fn parse(text: &str) -> (Config, BTreeMap<usize, String>) {
    file::parse(
        text,
        Some(|line| if line.starts_with("popup") { Ok(()) } else { Err(format!("no command {line}")) }),
    )
}

fn good(text: &str) -> Config {
    let (config, problems) = parse(text);
    assert!(problems.is_empty(), "{text:?}: {problems:?}");
    config
}

fn key(name: &str) -> Key {
    name.parse().unwrap()
}

fn action_of(config: &Config, name: &str) -> Option<Action> {
    let binding = config.bindings().into_iter().find(|binding| binding.key == key(name) && !binding.root)?;
    if let KeyCommand::Action(action) = binding.run { Some(action) } else { None }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = "prefix = \"C-a\"\nhistory_limit = 10485760\nmouse = false\nidle_timeout = 5400\n";
    let expected = good(plain);
    assert_eq!((expected.prefix, expected.history_limit), (key("C-a"), 10 << 20));
    assert_eq!((expected.mouse, expected.idle_timeout), (false, Some(Duration::from_secs(5400))));
    let spelled = "\u{feff}prefix = \"Ctrl+A\"\r\nhistory_limit = '10 MiB'\r\nmouse = \"off\"\r\nidle_timeout = \"1h 30m\"";
    let utf16: Vec<u8> = spelled.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("pterm.toml");
    for bytes in [spelled.as_bytes(), &utf16] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(file::read(&path, None), (expected.clone(), Vec::new()));
    }
    assert_eq!(good("history_total = \"10MB\"").history_total, 10_000_000);
}

#[test]
fn a_bad_line_is_named_and_costs_only_itself() {
    let rows = [
        ("histroy_limit = 1", "did you mean \"history_limit\""),
        ("history-limit = 1", "did you mean \"history_limit\""),
        ("history_limit = \"lots\"", "invalid size \"lots\""),
        ("history_limit = \"\"", "invalid size"),
        ("keep_finished = -1", "invalid duration"),
        ("max_sessions = 0", "from 1 up"),
        ("audit = \"ture\"", "did you mean \"true\""),
        ("prefix = \"C-Spcae\"", "did you mean \"Space\""),
        ("shell = [\"zsh\"]", "not a list"),
        ("shell = \"zsh", "expected `\"`"),
        ("history_limit = 10MiB # plenty", "write history_limit = '10MiB'"),
        ("prefix = “C-a”", "write prefix = \"C-a\""),
        ("set -g mouse on", "expected"),
        ("status_position = \"left\"", "give \"top\" or \"bottom\""),
        ("status_right = \"{hots}\"", "unknown field {hots}: there are {host}"),
        ("base_index = -1", "such as 0 or 1"),
        ("colors = \"red\"", "write a [colors] table"),
    ];
    for (line, expected) in rows {
        let (config, problems) = parse(&format!("mouse = false\n{line}\nstatus = false\n"));
        assert_eq!(config, Config { mouse: false, status: false, ..Config::default() }, "{line}");
        assert_eq!(problems.keys().collect::<Vec<_>>(), [&2], "{line}: {problems:?}");
        assert!(problems[&2].contains(expected), "{line}: {problems:?}");
    }
}

#[test]
fn a_broken_allow_list_allows_nothing() {
    let broken = [
        "alow = [\"git\"]",
        "allowed_programs = [\"git\"]",
        "Allow = [\"git\"]",
        "allow = [\"git\"",
        "allow = [git, ls]",
        "allow = true",
        "allow = \"\"",
        "allow: [\"git\"]",
        "allow = [\"git\"]\nallow = [\"ls\"]",
        "[keys]\nallow = [\"git\"]",
        "[mcp]\nallow = [\"git\"]",
    ];
    for text in broken {
        let (config, problems) = parse(text);
        assert_eq!(config.allow, Some(Vec::new()), "{text}");
        assert!(problems.values().any(|problem| problem.contains("may start no program")), "{text}");
    }
    assert_eq!(parse("mose = 1\nallow = [\"git\"]").0.allow, Some(vec!["git".into()]));
    assert_eq!(parse("mose = 1\n# allow = [\"git\"]").0.allow, None);
    let unreadable = tempfile::tempdir().unwrap();
    assert_eq!(file::read(unreadable.path(), None).0.allow, Some(Vec::new()));
}

#[test]
fn keys_bind_in_either_direction() {
    let config =
        good("[keys]\n'%' = 'zoom'\nsplit-right = '|'\n'-' = 'split_below'\nx = 'none'\nhelp = ['h', 'F1']");
    let expected = [
        ("%", Some(Action::Zoom)),
        ("|", Some(Action::SplitRight)),
        ("-", Some(Action::SplitBelow)),
        ("\"", Some(Action::SplitBelow)),
        ("x", None),
        ("?", None),
        ("F1", Some(Action::Help)),
        ("d", Some(Action::Detach)),
    ];
    for (name, action) in expected {
        assert_eq!(action_of(&config, name), action, "{name}");
    }
    let (_, problems) = parse("[keys]\ndetatch = 'q'\nq = 'zom'\nmouse = false");
    assert!(problems[&2].contains("\"detach\"") && problems[&3].contains("\"zoom\""), "{problems:?}");
    assert!(problems[&4].contains("move it above"), "{problems:?}");
}

#[test]
fn a_key_runs_a_command_or_a_script_with_or_without_the_prefix() {
    let config = good(
        "[keys]\ng = 'popup -- lazygit'\nF = 'exec my-script -x'\nv = 'paste'\n\
         [keys.root]\nfocus-right = 'M-Right'\nC-h = { run = 'focus-left', unless = ['nvim', 'fzf'] }",
    );
    let added: Vec<_> = config.bindings().into_iter().rev().take(5).rev().collect();
    let expected = [
        KeyBinding::new(key("g"), false, KeyCommand::Command("popup -- lazygit".into())),
        KeyBinding::new(key("F"), false, KeyCommand::Exec("my-script -x".into())),
        KeyBinding::new(key("v"), false, KeyCommand::Action(Action::Paste)),
        KeyBinding::new(key("M-Right"), true, KeyCommand::Action(Action::FocusRight)),
        KeyBinding {
            unless: vec!["nvim".into(), "fzf".into()],
            ..KeyBinding::new(key("C-h"), true, KeyCommand::Action(Action::FocusLeft))
        },
    ];
    assert_eq!(added, expected);
    assert_eq!(action_of(&config, "Right"), Some(Action::FocusRight));
}

#[test]
fn a_bad_line_in_a_table_is_named_and_costs_only_itself() {
    let rows = [
        ("keys", "g = 'lazygit'", "no command lazygit"),
        ("keys", "g = 'exec'", "needs a script"),
        ("keys", "C-Spcae = 'popup'", "did you mean \"Space\""),
        ("keys.root", "C-h = { unless = 'vim' }", "has no run"),
        ("keys.root", "C-h = { run = 'zoom', unles = 'vim' }", "did you mean \"unless\""),
        ("colors", "acent = 'red'", "did you mean \"accent\""),
        ("colors", "accent = 'gren'", "did you mean \"green\""),
        ("colors", "accent = 256", "from 0 to 255"),
        ("colors", "accent = #7aa2f7", "write accent = '#7aa2f7'"),
        ("colors", "pane_titles = true", "move it above"),
    ];
    for (table, line, expected) in rows {
        let (config, problems) = parse(&format!("[{table}]\n{line}\n"));
        assert_eq!(config, Config::default(), "{line}");
        assert!(problems.len() == 1 && problems[&2].contains(expected), "{line}: {problems:?}");
    }
}

#[test]
fn colours_are_read_as_css_and_tmux_spell_them() {
    use pterm_proto::view::Color::{Indexed, Rgb};
    let rows = [("'#7AA2f7'", Rgb(0x7a, 0xa2, 0xf7)), ("'#f80'", Rgb(255, 0x88, 0)), ("'Blue'", Indexed(4))];
    for (text, color) in rows.into_iter().chain([
        ("'bright red'", Indexed(9)),
        ("'colour208'", Indexed(208)),
        ("208", Indexed(208)),
    ]) {
        assert_eq!(good(&format!("[colors]\naccent = {text}")).colors.accent, Some(color), "{text}");
    }
}

#[test]
fn every_action_has_a_key_of_its_own() {
    for info in ACTIONS.iter().filter(|info| info.action != Action::Reload) {
        let first = info.default_keys().next().unwrap();
        assert_eq!(action_of(&Config::default(), &first.to_string()), Some(info.action));
    }
}

#[test]
fn variables_override_the_file_unless_they_are_bad() {
    let mut config = good("prefix = 'C-a'\nmax_sessions = 5\nmouse = false");
    let problems = config.apply_overrides(|name| match name {
        "PTERM_PREFIX" => Some("^T".into()),
        "PTERM_MAX_SESSIONS" => Some("many".into()),
        "PTERM_MOUSE" => Some("".into()),
        "PTERM_ALLOW" => Some("git, cargo".into()),
        _ => None,
    });
    assert_eq!((config.prefix, config.max_sessions, config.mouse), (key("C-t"), 5, false));
    assert_eq!(config.allow, Some(vec!["git".into(), "cargo".into()]));
    assert_eq!(problems, ["PTERM_MAX_SESSIONS: give a whole number from 1 up, not \"many\""]);
}

#[test]
fn durations_take_units_or_mean_seconds() {
    for (text, millis) in [("500ms", 500), ("30", 30_000), ("0.25", 250), ("1.5s", 1500), ("2 H", 7_200_000)]
    {
        assert_eq!(parse_duration(text).unwrap().as_millis(), millis, "{text}");
    }
    for text in ["", "soon", "-1", "nan", "inf"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
}
