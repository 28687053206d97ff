//! A person's `.tmux.conf`.

use super::Tmux;

const CONFIG: &str = r##"# Mine
set -g prefix C-a
set -g base-index 1
set -g status-style bg=blue
set -g nonsense on
bind | split-window -h \
    -c "#{pane_current_path}"
bind -T copy-mode-vi v send -X begin-selection
bind t clock-mode
set -g @open "never closed
greeting="héllo there"
%if #{==:#{base-index},1}
set -g @greeting $greeting
%else
set -g @greeting wrong
%endif
if true {
    set -s escape-time 0
}
"##;

#[test]
fn a_bad_line_is_named_and_the_rest_loads_however_the_file_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(CONFIG.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for saved in [CONFIG.into(), format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")).into_bytes(), utf16] {
        let tmux = Tmux::new();
        let path = tmux.pterm.write(".tmux.conf", saved);
        let ran = tmux.run("new -dP -F '#I #{prefix} #{@greeting} #{escape-time}' cat");
        assert_eq!((&*ran.stdout, &*ran.stderr), ("1 C-a héllo there 0\n", ""));
        let path = path.display();
        let problems =
            format!("{path}:5: invalid option: nonsense\n{path}:10: syntax error: missing closing \"\n");
        assert_eq!(tmux.ok("show-messages"), problems);
        assert_eq!(tmux.ok("lsk '|'"), "bind-key -T prefix | split-window -h -c \"#{pane_current_path}\"\n");
    }
}

#[test]
fn one_command_lists_the_lines_that_have_no_effect() {
    let tmux = Tmux::new();
    tmux.pterm.write("mine", CONFIG);
    assert_eq!(
        tmux.pterm.run(&["tmux", "check-config", "mine"]).exits(1),
        "mine:4: no effect: status-style: pterm.toml sets how pterm looks
mine:5: error: invalid option: nonsense
mine:8: no effect: v: pterm's scroll mode has its own keys
mine:9: no effect: pterm does not support clock-mode: it has no such mode
mine:10: error: syntax error: missing closing \"
mine:17: no effect: escape-time: Esc has no delay
"
    );
}

#[test]
fn what_a_condition_guards_is_listed_but_is_no_error() {
    let tmux = Tmux::new();
    let config = r#"if 'test -f local' 'source local'
if false 'set -g mode-mouse on' 'set -s escape-time 0'
if false "bind x if true 'send C-\\'"
"#;
    tmux.pterm.write("mine", config);
    assert_eq!(
        tmux.pterm.run(&["tmux", "check-config", "mine"]).exits(0),
        r"mine:1: no effect: a branch fails if it is taken: No such file or directory: local
mine:2: no effect: a branch fails if it is taken: invalid option: mode-mouse
mine:2: no effect: escape-time: Esc has no delay
mine:3: no effect: a branch fails if it is taken: syntax error: nothing follows the \
"
    );
}

#[test]
fn starting_a_server_to_read_an_option_leaves_none() {
    let tmux = Tmux::new();
    tmux.pterm.write(".tmux.conf", "set -g base-index 1\n");
    assert_eq!(tmux.ok("start-server ; show -g base-index"), "base-index 1\n");
    tmux.run("ls").fails(1, "no server running");
}
