//! Measures pterm beside tmux and a bare terminal. docs/performance.md has the method and the figures.
//!
//! Run it with `cargo bench --bench mux`. Words after `--` choose measures by the start of their names.
//! Where `BASELINE` is the path of another pterm, that takes turns too.

mod agents;
mod corpus;
mod drain;
mod latency;
mod logs;
mod scale;
mod stalls;
mod subject;
mod terminal;
mod tmux;
mod typing;
mod windows;

use std::time::Instant;

use subject::{Kind, Subject};

/// Named figures, lower being better.
type Sample = Vec<(&'static str, f64)>;
type Measure = fn(&Subject) -> Sample;

const REPEATS: usize = 5;
/// For measures whose samples differ from each other by more than the subjects do.
const MANY_REPEATS: usize = 15;
const ALL: &[Kind] = &[Kind::Bare, Kind::Tmux, Kind::Pterm];
const MULTIPLEXERS: &[Kind] = &[Kind::Tmux, Kind::Pterm];
const PTERM: &[Kind] = &[Kind::Pterm];

/// Each measure, who takes part, and how often it is taken.
const MEASURES: &[(&str, &[Kind], usize, Measure)] = &[
    ("drain plain", ALL, MANY_REPEATS, |s| drain::drain(s, &corpus::plain(), false)),
    ("drain short", ALL, REPEATS, |s| drain::drain(s, &corpus::short(), false)),
    ("drain colour", ALL, REPEATS, |s| drain::drain(s, &corpus::colour(), false)),
    ("drain unicode", ALL, REPEATS, |s| drain::drain(s, &corpus::unicode(), false)),
    ("drain attached", ALL, MANY_REPEATS, |s| drain::drain(s, &corpus::plain(), true)),
    ("redraw vim", ALL, MANY_REPEATS, |s| drain::drain(s, &corpus::recording("vim"), false)),
    ("redraw htop", ALL, MANY_REPEATS, |s| drain::drain(s, &corpus::recording("htop"), false)),
    ("echo alone", ALL, MANY_REPEATS, |s| latency::echo(s, false)),
    ("echo after a rest", ALL, 3, typing::after_rest),
    ("echo over a slow link", PTERM, 1, typing::over_link),
    ("echo beside a flood", MULTIPLEXERS, 3, |s| latency::echo(s, true)),
    ("ctrl-c in a flood", MULTIPLEXERS, MANY_REPEATS, latency::interrupt),
    ("commands", MULTIPLEXERS, MANY_REPEATS, latency::commands),
    ("tmux calls", MULTIPLEXERS, 3, tmux::calls),
    ("windows", MULTIPLEXERS, 3, windows::windows),
    ("memory with history", MULTIPLEXERS, 1, scale::history_memory),
    ("memory when idle", MULTIPLEXERS, 1, scale::idle),
    ("mcp", PTERM, REPEATS, agents::mcp),
    ("read", PTERM, 1, agents::read),
    ("grep", PTERM, 1, agents::grep),
    ("grep all plain", PTERM, 1, logs::plain),
    ("grep all colour", PTERM, 1, logs::colour),
    ("log", PTERM, 1, logs::log),
    ("recovery", PTERM, 1, scale::recovery),
    ("sessions", PTERM, 3, scale::sessions),
    ("slowest answer beside", PTERM, 1, stalls::bystander),
    ("crowd", PTERM, 1, stalls::crowd),
    ("ls", MULTIPLEXERS, 1, stalls::listing),
    ("wait", PTERM, 1, stalls::threads),
    ("written", PTERM, 1, stalls::trickle),
    ("disk", PTERM, 1, stalls::disk),
];

fn main() {
    if std::env::args().nth(1).as_deref() == Some(typing::SLOW_LINK) {
        return typing::run_slow_link();
    }
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let baseline = std::env::var("BASELINE").ok();
    let headings = ["bare", "tmux", "pterm", "/ bare", "/ tmux", "baseline", "/ base"];
    let width = if baseline.is_some() { 7 } else { 5 };
    println!("{:44}{}", "", headings.map(|heading| format!("{heading:>10}"))[..width].concat());
    for (name, kinds, repeats, measure) in MEASURES {
        if !chosen.is_empty() && !chosen.iter().any(|word| name.starts_with(word)) {
            continue;
        }
        // Subjects take turns, each time with a fresh server, so that drift hits all alike. The order
        // turns round, since the end of one server can slow the next.
        let mut turns = Vec::from_iter(kinds.iter().map(|kind| (*kind, None)));
        turns.extend(baseline.as_deref().map(|path| (Kind::Pterm, Some(path))));
        let (mut samples, mut of_baseline) = (Vec::new(), Sample::new());
        for _ in 0..*repeats {
            for (kind, other_build) in &turns {
                let sample =
                    measure(&Subject::new(*kind, other_build.unwrap_or(env!("CARGO_BIN_EXE_pterm"))));
                if other_build.is_some() { of_baseline.extend(sample) } else { samples.push((*kind, sample)) }
            }
            turns.reverse();
        }
        for (unit, _) in &samples.iter().find(|(kind, _)| *kind == Kind::Pterm).expect("a sample").1 {
            let [bare, tmux, pterm] = [Kind::Bare, Kind::Tmux, Kind::Pterm].map(|kind| {
                median(
                    unit,
                    samples.iter().filter(|(whose, _)| *whose == kind).flat_map(|(_, sample)| sample),
                )
            });
            let base = median(unit, &of_baseline);
            let cells = [bare, tmux, pterm, pterm / bare, pterm / tmux, base, pterm / base].map(|value| {
                if value.is_finite() { format!("{value:10.3}") } else { format!("{:>10}", "-") }
            });
            println!("{:44}{}", format!("{name}: {unit}"), cells[..width].concat());
        }
    }
}

/// The median of those figures that have this `unit`.
fn median<'a>(unit: &str, figures: impl IntoIterator<Item = &'a (&'static str, f64)>) -> f64 {
    quantile(figures.into_iter().filter(|(what, _)| *what == unit).map(|(_, value)| *value).collect(), 0.5)
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get((values.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}

/// How many milliseconds `action` takes.
fn time<T>(action: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    action();
    began.elapsed().as_secs_f64() * 1000.0
}

/// The median time of each action, over rounds in which they take turns.
fn race<const N: usize>(rounds: usize, mut actions: [&mut dyn FnMut(); N]) -> [f64; N] {
    let times: Vec<[f64; N]> = (0..rounds).map(|_| actions.each_mut().map(time)).collect();
    std::array::from_fn(|index| quantile(times.iter().map(|round| round[index]).collect(), 0.5))
}
