//! Interleaved timing, and rows of a Markdown table.

#![allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::fmt;
use std::time::{Duration, Instant};

/// Runs the groups that the command line names, or all of them.
pub fn run_groups(groups: &[(&str, fn())]) {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let known: Vec<&str> = groups.iter().map(|&(name, _)| name).collect();
    assert!(named.iter().all(|name| known.contains(&&**name)), "the groups are {known:?}");
    println!("| Work | Tickstone | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|");
    groups
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|own| own == name))
        .for_each(|(_, run)| run());
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// Runs the contenders in turn, `rounds` times, and gives each one's best time. Each times itself.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut() -> Duration; N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for round in 0..rounds {
        // Taking turns to go first shares out whatever the one before leaves in the caches.
        for index in (0..N).map(|turn| (round + turn) % N) {
            best[index] = best[index].min(contenders[index]());
        }
    }
    best
}

/// What a ratio should come to.
#[derive(Clone, Copy)]
pub enum Target {
    /// Tickstone takes at most this many times as long.
    AtMost(f64),
    /// Tickstone is at least this many times as fast.
    Faster(f64),
    None,
}

pub fn row(work: impl fmt::Display, ours: Duration, beside: &str, theirs: Duration, target: Target) {
    let cost = ours.div_duration_f64(theirs);
    let verdict = |is_met: bool| if is_met { "met" } else { "MISSED" };
    let ratio = if cost < 0.9 { format!("{:.1}× faster", 1.0 / cost) } else { format!("{cost:.2}× the time") };
    let target = match target {
        Target::AtMost(most) => format!("at most {most}×: {}", verdict(cost <= most)),
        Target::Faster(least) => format!("{least}× faster: {}", verdict(1.0 / cost >= least)),
        Target::None => String::new(),
    };
    println!("| {work} | {ours:.2?} | {beside} | {theirs:.2?} | {ratio} | {target} |");
}

/// A row for a figure that is not a time.
pub fn figure(work: &str, value: impl fmt::Display, target: &str) {
    println!("| {work} | {value} | | | | {target} |");
}
