//! The status line and the panes' titles: what they show, and what needs a person.

use alacritty_terminal::vte::ansi::{Color, Rgb};

use super::*;

fn need(pterm: &Pterm, name: &str) -> serde_json::Value {
    pterm.session(name)["need"]["kind"].clone()
}

#[test]
fn the_status_line_says_which_sessions_ask_ring_or_failed() {
    let pterm = Pterm::new();
    let terminal = pterm.terminal(&["attach", "work"], 120, 24);
    wait_for_focus(&terminal, "work");
    pterm.ok(&["new", "asks", "--", "sh", "-c", "printf 'Go on? '; read answer; sleep 600"]);
    start_and_stay(&pterm, "rings", r"printf '\a'");
    pterm.ok(&["new", "fails", "--", "false"]);
    wait_for_status(&terminal, "◆ question asks Go on?  ✗ failed fails  ● notice rings");
    pterm.ok(&["send", "asks", "yes"]);
    pterm.ok(&["set", "rings", "--seen"]);
    terminal.wait_until("only the failure", |terminal| !status(terminal).contains(['●', '◆']));

    let column = status(&terminal).chars().position(|c| c == '✗').unwrap();
    terminal.send(click(column, 23));
    wait_for_status(&terminal, "exited with status 1");
    terminal.send("n");
    wait_for_focus(&terminal, "work");
    pterm.ok(&["send", "work", "true"]);
    wait_for_status(&terminal, "with a script");
    assert!(!status(&terminal).contains("failed"));
}

#[test]
fn a_goes_to_the_oldest_need_and_a_failure_stays_seen_after_a_detach() {
    let pterm = Pterm::new();
    let mut terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["new", "fails", "--workspace", "work", "--", "false"]);
    wait_for_status(&terminal, "1 fails✗");
    pterm.ok(&["new", "asks", "--", "sh", "-c", "printf 'Go on? '; read answer; sleep 600"]);
    wait_for_status(&terminal, "◆");
    terminal.send("\x02a");
    wait_for_status(&terminal, "exited with status 1");
    terminal.send("\x02a");
    wait_for_focus(&terminal, "asks");
    terminal.send("y\r");
    wait_for_eq(|| need(&pterm, "asks").is_null(), true);
    terminal.send("\x02d");
    terminal.wait_for_exit();

    let terminal = attach(&pterm, "work");
    assert!(!status(&terminal).contains('✗'), "{}", status(&terminal));
    terminal.send("\x02a");
    wait_for_status(&terminal, "nothing needs you");
}

#[test]
fn a_bell_in_sight_is_no_need_but_one_in_an_unfocused_terminal_is() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x7f");
    wait_for_eq(|| terminal.bells(), 1);
    terminal.send("\x02c\x02$\x15other\r");
    wait_for_focus(&terminal, "other");
    assert!(need(&pterm, "work").is_null() && !status(&terminal).contains('●'));

    // The typed line shows that the report before it has arrived.
    terminal.send(format!("\x1b[Oecho re''ady; {}; printf '\\a'\r", crate::harness::gate("go")));
    wait_for_line(&terminal, "ready");
    pterm.write("go", "");
    wait_for_eq(|| need(&pterm, "other"), "notice");
    terminal.send("\x1b[I");
    wait_for_eq(|| need(&pterm, "other").is_null(), true);
}

#[test]
fn a_need_out_of_sight_is_one_notification_and_a_status_for_the_terminal() {
    let pterm = Pterm::new();
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("\x1b]7501;?\x1b\\");
    let report = r"printf '\e]7501;state=blocked:app=bot:kind=permission:msg=cm0gLXJmPw\a'";
    start_and_stay(&pterm, "bot", &format!("{report}; read; {report}; echo again; read"));
    let notification = "\x1b]777;notify;bot;permission: rm -rf?\x07";
    terminal.wait_until("the notification", |it| it.has_received(notification));
    terminal.wait_until("the status", |it| it.has_received("\x1b]7501;state=blocked"));
    pterm.ok(&["rename", "work", "renamed"]);
    pterm.ok(&["daemon", "restart"]);
    pterm.ok(&["send", "renamed", "echo af''ter"]);
    wait_for_line(&terminal, "after");
    assert_eq!(String::from_utf8_lossy(&terminal.raw()).matches(notification).count(), 1);
    pterm.ok(&["kill", "bot"]);
    terminal.wait_until("the end of the status", |it| it.has_received("\x1b]7501;state=clear"));
}

#[test]
fn a_status_from_before_the_attach_reaches_a_terminal_that_answers_late() {
    let pterm = Pterm::new();
    start_and_stay(&pterm, "bot", r"printf '\e]7501;state=blocked:kind=question\aready'");
    wait_for_eq(|| need(&pterm, "bot"), "question");
    let terminal = attach(&pterm, "bot");
    terminal.wait_for_text("ready");
    terminal.send("\x1b]7501;?\x1b\\");
    terminal.wait_until("the status", |it| it.has_received("\x1b]7501;state=blocked"));
}

#[test]
fn no_number_of_alerts_moves_or_shortens_a_tab() {
    for cols in [80, 180] {
        let pterm = Pterm::new();
        for name in ["editor", "server", "tests", "claude"] {
            pterm.ok(&["new", name, "--workspace", "blog"]);
        }
        let terminal = pterm.terminal(&["attach", "editor"], cols, 24);
        let tabs = " blog  0 editor  1 server  2 tests  3 claude ";
        wait_for_status(&terminal, tabs);
        for number in 0..6 {
            pterm.ok(&["new", &format!("a-failing-job-{number}"), "--", "false"]);
            start_and_stay(&pterm, &format!("a-ringing-job-{number}"), r"printf '\a'");
        }
        wait_for_eq(|| pterm.json(&["inbox"]).as_array().unwrap().len(), 12);
        wait_for_status(
            &terminal,
            if cols == 80 { "✗ 6 failed  ● 6 notice" } else { "+5  ● notice a-ringing-job-0 +5" },
        );
        assert!(status(&terminal).starts_with(tabs), "{}", status(&terminal));
    }
}

#[test]
fn names_stay_whole_where_there_is_room_and_tabs_lose_the_workspaces_name_first() {
    let pterm = Pterm::new();
    for name in ["storefront-edit", "storefront-agent", "storefront-tests", "storefront.2"] {
        pterm.ok(&["new", name, "--workspace", "storefront", "--", "sleep", "600"]);
    }
    let narrow = pterm.terminal(&["attach", "storefront-edit"], 80, 24);
    wait_for_status(&narrow, " storefront  0 edit  1 agent  2 tests  3 storefront.2 ");
    let wide = pterm.terminal(&["attach", "storefront-edit"], 200, 24);
    wait_for_status(&wide, " storefront  0 storefront-edit  1 storefront-agent  2 storefront-tests ");
    pterm.ok(&["new", "a-job-with-quite-a-long-name", "--", "false"]);
    wait_for_status(&wide, "✗ failed a-job-with-quite-a-long-name ");
}

#[test]
fn tabs_that_do_not_fit_are_paged_and_the_wheel_turns_them() {
    let pterm = Pterm::new();
    for number in 0..9 {
        pterm.ok(&["new", &format!("window-{number}"), "--workspace", "w", "--", "sleep", "600"]);
    }
    let terminal = attach(&pterm, "window-0");
    wait_for_status(&terminal, " w  0 window-0  1 window-1  2 window-2  3 window-3  5› ");
    terminal.send(mouse(64, 5, 23, 'M'));
    wait_for_status(&terminal, " w ‹8  8 window-8");
}

#[test]
fn the_right_side_and_the_colours_come_from_the_config() {
    let config = "status_right = '{workspace}/{session} {cwd} on {branch} {title} %Y %%'\n[colors]\naccent = '#7aa2f7'\nstatus_background = 'blue'";
    let pterm = Pterm::new().with_config(config).with_env("COLORTERM", "truecolor");
    pterm.write("repo/.git/HEAD", "ref: refs/heads/fix/typo\n");
    let terminal = attach_to_shell(&pterm, "work");
    terminal.send("mkdir repo/src; cd repo/src; printf '\\e]2;%%H{cwd}\\a'\r");
    let year = pterm.script("date +%Y").exits(0);
    wait_for_status(&terminal, &format!("work/work ~/repo/src on fix/typo %H{{cwd}} {} %", year.trim()));
    assert_eq!(terminal.cell(23, 1).fg, Color::Spec(Rgb { r: 0x7a, g: 0xa2, b: 0xf7 }));
    assert_eq!(terminal.cell(23, 20).bg, Color::Named(alacritty_terminal::vte::ansi::NamedColor::Blue));
}

#[test]
fn pane_titles_show_name_and_state_in_the_borders_of_a_split() {
    let pterm = Pterm::new().with_config("pane_titles = true");
    let terminal = attach_to_shell(&pterm, "work");
    pterm.ok(&["split", "work", "--name", "job", "--", "sh", "-c", "echo first line; exit 3"]);
    terminal.wait_until("the titles", |it| {
        it.lines()[0].starts_with("─ work ○ idle ──") && it.lines()[0].contains("─┬─ job ✗ exited 3 ──")
    });
    terminal.wait_until("the pane's first line", |it| it.lines()[1].ends_with("│first line"));
    pterm.configure("");
    terminal.send("\x02:reload\r");
    wait_for_size(&pterm, "work", "40x23");
}
