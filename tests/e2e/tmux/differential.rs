//! The same commands through tmux 3.6a and through pterm give the same status, output and errors.

use super::Tmux;

/// Both servers, with the commands that they have had.
pub struct Pair {
    both: [Tmux; 2],
    history: Vec<String>,
}

impl Pair {
    /// Panes run `cat`, which prints nothing and starts at once.
    pub fn new() -> Self {
        let both = [Tmux::real(), Tmux::new()];
        both.iter()
            .for_each(|tmux| drop(tmux.pterm.write(".tmux.conf", "set -g default-command 'exec cat'\n")));
        Self { both, history: Vec::new() }
    }

    /// Runs a line on both, and returns its output.
    #[track_caller]
    pub fn compare(&mut self, line: &str) -> String {
        let [real, own] = self.both.each_ref().map(|tmux| (tmux, tmux.spawn(line))).map(|(tmux, running)| {
            let (ran, home) = (running.finish(), tmux.pterm.home.to_str().unwrap());
            (ran.code, ran.stdout.replace(home, "~"), ran.stderr.replace(home, "~"))
        });
        if !line.starts_with("list-panes -a") {
            self.history.push(line.into());
        }
        assert!(real == own, "{}\n\ntmux:  {real:?}\npterm: {own:?}", self.history.join("\n"));
        own.1
    }

    /// Compares each line. One that starts with `until TEXT:` is first repeated until each prints TEXT.
    #[track_caller]
    fn script(&mut self, script: &str) {
        for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (text, line) =
                line.strip_prefix("until ").and_then(|rest| rest.split_once(": ")).unwrap_or(("", line));
            self.both.iter().filter(|_| !text.is_empty()).for_each(|tmux| drop(tmux.wait_for(line, text)));
            self.compare(line);
        }
    }
}

#[test]
fn command_lines_parse_alike() {
    Pair::new().script(
        r#"-V
        new -ds main -nfirst
        nonsense
        kill
        ls -z
        ls extra
        ls --long
        rename-window
        send -t
        list-w -F '#I #W' ; display-m -p a ; display -p 'b;' display -p 'c\;'
        display -pt=main: -F '#S'
        display -p -t nowhere -t main '#S'
        display -p -- -x
        display -p a ; has -t nowhere ; display -p b
        display -p a ; nonsense
        display -p -F a b
        set -s command-alias[100] 'say=display -p'
        say hello
        splitp -dP"#,
    );
}

#[test]
fn targets_resolve_alike() {
    let mut pair = Pair::new();
    pair.script(
        "new -d -s work -n edit ; neww -n build ; neww -t 7 -n builder ; splitw -h ; splitw ; selectw -t 1
        new -d -s worker -n one ; new -d -s play -n 3 ; neww -n work",
    );
    let targets = "%0 %4 %99 @1 @99 $0 $1: $9 $0:7 $0:99 $0:@2 $1:@2 work wor =work =wor pl p*y work: work:1 work:bui \
        work:builde work:=build work:e* work:7.1 work:7.9 work:7.%3 work:1.%3 work:7.+ work:7.- work:7.! work:! \
        work:^ work:$ work:+ work:-2 work:{last} work:{end} work:7.{top-left} work:7.{bottom} work:7.right \
        work:7.{up-of} work:7.{left-of} work:.0 : :0 :3 . .0 3 0 1 nowhere nowhere:1 {marked} = @2.1";
    for target in targets.split_whitespace() {
        pair.compare(&format!("has -t '{target}'"));
        pair.compare(&format!("lsp -t '{target}' -F '#S:#I.#P'"));
        pair.compare(&format!("send -t '{target}' ; display -pt '{target}' '#S:#I.#P #D'"));
    }
}

#[test]
fn formats_expand_alike() {
    Pair::new().script(
        r#"new -d -s a -n one -x 100 -y 30 ; splitw -h ; selectp -T title ; neww -n two ; selectw -t 0 ; resizep -Z
        set @text 'a b/c$d' ; set @format '#I!' ; setenv NAME value
        display -p '#S #I #W #P #F #D #T ## #, #} #Z #{nothing} #[fg=red] ##[x] #'
        display -p '#{?pane_active,a#,b,c} #{?nothing,a,#{?window_zoomed_flag,b,c}} #{?0,a,1,b,c}|#{?nothing,a}'
        display -p '#{==:#S,a} #{!=:1,1} #{<:a,b} #{>=:b,b} #{&&:1,0} #{||:0,1} #{!:0} #{!!:x}'
        display -p '#{m:*b/?*,#{@text}} #{m/r:^a.b,#{@text}} #{m/i:A*,#{@text}} #{m:[xa]*,#{@text}}'
        display -p '#{b:@text} #{d:@text} #{q:@text} #{n:@text} #{=3:@text} #{=/-2/..:@text} #{p9:@text}|#{p-9:@text}'
        display -p '#{s/ /_/:@text} #{s/(a) (b)/\2\1/:@text} #{l:#{a}} #{E:@format} #{a:97} #{R:ab,3}'
        display -p '#{e|+|:1,2} #{e|*|f|1:1.5,3} #{e|/|:7,2} #{e|<|:9,10} #{W:#I ,[#I] }#{P:#D }#{S:#S} #{N:two}'
        display -p '#{mouse} #{base-index} #{status-position} #{NAME} #{command-alias[1]}'
        display -p '#{window_layout} #{window_visible_layout} #{session_windows} #{session_id} #{window_id}'
        lsp -a -F '#{pane_left} #{pane_top} #{pane_right} #{pane_bottom} #{pane_width} #{pane_height} #{pane_last}'
        lsp -a -F '#{pane_at_left}#{pane_at_right}#{pane_at_top}#{pane_at_bottom} #{pane_dead} #{pane_in_mode}'
        lsp -s -F '#{cursor_x} #{cursor_y} #{alternate_on} #{wrap_flag} #{scroll_region_lower} #{history_size}'
        lsp -a -f '#{pane_active}' -F '#D #{pane_current_path} #{session_path} #{session_attached}'
        lsw
        lsw -a
        lsc"#,
    );
}

#[test]
fn options_are_set_and_shown_alike() {
    Pair::new().script(
        r#"new -d -s a ; splitw
        set nonsense 1
        set status-l 1
        set -q nonsense 1
        set -g status x
        set -g mouse x
        set -g base-index x
        set -g base-index -1
        set -g base-index
        set -g prefix xx
        set -g status-style xx
        set -g default-shell /nowhere
        set 'mouse[1]' on
        set -go mouse on
        set -t nowhere mouse on
        set -p -t nowhere @a 1
        show @unset
        show -qv @unset
        show mouse ; show -A mouse ; show -gv mouse ; set -g mouse ; show -g mouse ; set -gu mouse ; show -g mouse
        set -g prefix ^a ; set -g status-bg '#AABBCC' ; show -g prefix ; show -g status-bg ; show -s escape-time
        set @a 'x y' ; set @b 'a"b' ; set @c '$HOME' ; set @d '~' ; set @e '' ; set @f 'a\b' ; set -a @a z ; show
        set -g @level global ; set -w @level window ; set -pt %0 @level pane ; lsp -F '#{@level}'
        show -p -t %0 ; show -w ; show -pAv -t %1 @level ; set -wU @level ; lsp -F '#{@level}'
        set -F @id '#D' ; show -v @id ; set status-left-style bold ; set -a status-left-style fg=red ; show
        setw remain-on-exit failed ; showw ; set -p remain-on-exit ; show -p ; setw -g mode-keys vi ; showw -gv mode-keys
        set -sa terminal-overrides ',a:b,c:d' ; set -s 'terminal-overrides[9]' e ; show -s terminal-overrides
        set -su 'terminal-overrides[1]' ; show -sv terminal-overrides ; show -s user-keys
        set-hook after-new-window 'set -g @made #{x}' ; set-hook -a after-new-window "set -F @id '#D'" ; show-hooks
        neww -d ; show -v @id ; set-hook -u after-new-window ; show-hooks ; show-hooks -g session-closed
        renamew x ; show -w automatic-rename ; setw synchronize-panes ; display -p '#{pane_synchronized}'
        setenv A 'x $y' ; setenv -r B ; showenv A ; showenv -s A ; showenv B ; setenv -u A ; showenv A
        setenv -g G 1 ; showenv -g G ; setenv -gh H 2 ; showenv -gh H ; display -p '#{G}#{H}' ; setenv A"#,
    );
}

#[test]
fn buffers_bindings_and_shell_commands_act_alike() {
    Pair::new().script(
        r#"new -d -s a
        showb
        pasteb ; setb one ; setb -b named 'a	b' ; setb -ab named c ; setb two ; lsb
        showb
        showb -b named
        deleteb ; setb -b named -n other ; lsb -F '#{buffer_name} #{buffer_size}'
        setb -b other -n ''
        showb -b other
        showb
        showb -b nothing
        deleteb -b nothing
        pasteb -b nothing
        saveb -b other file ; saveb -a file ; loadb -b back file ; saveb -b back -
        loadb /nowhere
        bind -r -N note F5 split-window -h -c '#{x}' -d '\;' display 'a b' ; lsk -T prefix F5 ; lsk -N F5
        bind -N later F5 ; lsk -T prefix F5 ; bind -r F5 ; lsk -N F5
        bind -n 'C-\' 'if -F 1 { ls ; lsw }' ; lsk -T root 'C-\' ; unbind -n 'C-\' ; lsk -T root 'C-\'
        bind nonsense ls
        bind x nonsense
        unbind -T nothing x
        run 'echo #S; exit 3'
        run 'kill $$'
        run -C 'display -p #S' ; if true 'display -p yes' 'display -p no' ; if -F '#{?pane_dead,1,0}' ls 'display -p no'
        wait -S done ; wait done ; wait -L lock ; wait -U lock ; wait -U lock
        source /nowhere
        source -q /nowhere
        switchc -t a
        detach
        attach
        popup
        send -X cancel
        display nobody"#,
    );
}

#[test]
fn panes_are_typed_in_and_captured_alike() {
    Pair::new().script(
        r#"new -d -s a -x 20 -y 5 "seq 8; echo 'a long line that wraps past the edge'; printf '日本語%.0s' 1 2 3 4; echo; echo end; cat"
        until end: capturep -p
        capturep -pJ
        capturep -pS -
        capturep -pJS -3 -E 1
        capturep -p -S 3 -E -2
        capturep -p -S 99
        capturep -a
        capturep -b shot -S -1 ; showb -b shot
        clearhist ; capturep -pS - ; display -p '#{history_size}'
        neww "printf '\033[1;31mred\033[0m \033[4;38;5;200mpink\033[24m \033[48;2;1;2;3mrgb\033[0m.\n'; cat"
        until rgb: capturep -pe
        capturep -peC
        neww "printf 'all:\n\tcc\ta.c\nx\t\ty\n'; cat"
        until y: capturep -p
        capturep -pJ
        new -d -s b "stty raw -echo; printf 'ready '; exec cat -vT"
        until ready: capturep -p
        send a Space 'b c' Enter Tab C-c M-x Up F1 BSpace Escape Return ; send -l Enter ; send -N 2 z ; send -H 41 ; send .
        setb "$(x)y" ; pasteb -p ; send-prefix ; send done
        until done: capturep -p
        setw -g remain-on-exit on ; neww -n dead 'exit 3'
        until 1 3: display -p '#{pane_dead} #{pane_dead_status}'
        respawnp cat ; display -p '#D #{pane_dead}' ; respawnp
        set -p remain-on-exit off ; send C-d
        until 1: display -pt b '#{==:#{session_windows},1}'"#,
    );
}

#[test]
fn windows_are_renumbered_after_the_same_moves() {
    Pair::new().script(
        "new -d -s a ; neww -t a:4 ; neww -t a:7 ; new -d -s b ; neww -t b:5 ; set -g renumber-windows on
        swapw -s a:4 -t b:5 ; lsw -a -F '#S:#I #{window_id}'
        movew -s a:4 -t b:9 ; lsw -a -F '#S:#I #{window_id}'
        breakp -s b:5 -t a:3 ; lsw -a -F '#S:#I #{window_id}'
        selectw -t b:0 ; movew -t a:9 ; lsw -a -F '#S:#I #{window_id}'
        joinp -s a:3 -t b ; lsw -a -F '#S:#I #{window_id}'",
    );
}

#[test]
fn an_agent_team_gets_the_same_layout() {
    let mut pair = Pair::new();
    pair.compare("new -d -s lead -x 200 -y 50");
    for (mate, beside) in [(1, "-t %0 -h -l 70%"), (2, "-t %1 -v"), (3, "-t %1 -h")] {
        pair.script(&format!(
            "show -gv focus-events
            display-message -p -t %0 '#{{session_name}}:#{{window_id}}.#{{pane_id}}'
            split-window -d {beside} -P -F '#{{pane_id}}' -- cat
            set-option -p -t %{mate} window-style bg=default,fg=blue
            select-pane -t %{mate} -T mate{mate}
            set-option -w -t @0 pane-border-status top
            set-option -p -t %{mate} remain-on-exit failed
            respawn-pane -k -t %{mate} -- 'cd / && env K=V cat'
            select-layout -t @0 main-vertical ; resize-pane -t %0 -x 30%
            list-panes -t @0 -F '#D #{{pane_left}},#{{pane_top}} #{{pane_width}}x#{{pane_height}} #{{pane_at_top}}'"
        ));
    }
    pair.script("kill-pane -t %2 ; lsw -F '#{window_layout}'");
}
