//! Seeded sequences of commands on sessions, windows and panes, through tmux 3.6a and through pterm.
//!
//! `PTERM_TMUX_SEEDS=100..200` tries other seeds.

use fastrand::Rng;

use super::differential::Pair;

const COMMANDS_PER_SEED: usize = 40;

const STATE: &str = "list-panes -a -F '#{session_id} #{window_id} #D #S:#I.#P #{?automatic-rename,,#W} #F \
    #{pane_active} #{pane_left},#{pane_top} #{pane_width}x#{pane_height} #{window_layout}'";

/// In a template, `PANE`, `WINDOW` and `SESSION` are targets, `NUMBER` and `SIZE` are numbers, and
/// `[a|b]` is a choice.
const TEMPLATES: &[&str] = &[
    "split-window -t PANE [|-h] [|-b] [|-d] [||-f] [|-l SIZE|-l SIZE%] -P",
    "split-window -t PANE [|-h]",
    "split-window -t PANE [|-h] -d",
    "new-window -t SESSION: [|-d] [|-n wNUMBER] -P",
    "new-window -t SESSION:NUMBER [|-d] [|-a|-b] -P",
    "new-session -d -s sNUMBER [|-x 120 -y 41] -P",
    "kill-pane -t PANE",
    "kill-window -t WINDOW",
    "select-pane -t PANE [||-L|-R|-U|-D|-l] [|-Z]",
    "select-window -t WINDOW",
    "[next|previous|last]-window -t SESSION",
    "resize-pane -t PANE [-L NUMBER|-R NUMBER|-U NUMBER|-D NUMBER|-x SIZE|-y SIZE|-x SIZE%|-Z]",
    "resize-window -t WINDOW -x 1SIZE -y 4NUMBER",
    "select-layout -t WINDOW [even-horizontal|even-vertical|main-horizontal|main-vertical|tiled|-n|-E]",
    "set-option -w -t WINDOW main-pane-[width|height] SIZE[|%]",
    "set-option -t SESSION [base-index NUMBER|renumber-windows on]",
    "set-option -w -t WINDOW pane-base-index 1",
    "swap-pane -s PANE -t PANE [|-d]",
    "swap-pane -t PANE [-U|-D] [|-d]",
    "rotate-window -t WINDOW [-U|-D]",
    "join-pane -s PANE -t PANE [|-h] [|-d]",
    "break-pane -s PANE -t SESSION: [|-d] -P",
    "move-window -s WINDOW -t SESSION:NUMBER [|-d]",
    "move-window -r -t SESSION",
    "swap-window -s WINDOW -t WINDOW [|-d]",
    "rename-window -t WINDOW wNUMBER",
    "rename-session -t SESSION sNUMBER",
];

/// A command whose targets are among the panes in `state`.
fn generate(random: &mut Rng, state: &str) -> String {
    let mut line = random.choice(TEMPLATES).unwrap().to_string();
    while let Some((start, end)) = line.find('[').zip(line.find(']')) {
        let choices: Vec<_> = line[start + 1..end].split('|').map(String::from).collect();
        line.replace_range(start..=end, &random.choice(choices).unwrap());
    }
    let panes: Vec<Vec<_>> = state.lines().map(|pane| pane.split(' ').collect()).collect();
    for (field, word) in ["SESSION", "WINDOW", "PANE", "NUMBER", "SIZE"].into_iter().enumerate() {
        while line.contains(word) {
            let value = match word {
                "NUMBER" => random.u8(1..6).to_string(),
                "SIZE" => random.u8(10..60).to_string(),
                _ => random.choice(&panes).unwrap()[field].into(),
            };
            line = line.replacen(word, &value, 1);
        }
    }
    line
}

#[test]
fn random_commands_leave_the_same_panes() {
    let seeds = std::env::var("PTERM_TMUX_SEEDS").unwrap_or("0..6".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse::<u64>().unwrap() {
        println!("seed {seed}");
        let (mut random, mut pair) = (Rng::with_seed(seed), Pair::new());
        let mut state = pair.compare(&format!("new-session -d -s main -x 160 -y 50 ; {STATE}"));
        for _ in 0..COMMANDS_PER_SEED {
            let line = generate(&mut random, &state);
            // A server ends with its last pane.
            let target = format!(" {} ", line.rsplit(' ').next().unwrap());
            if !line.starts_with("kill") || !state.lines().all(|pane| pane.contains(&target)) {
                pair.compare(&line);
                state = pair.compare(STATE);
            }
        }
    }
}
