//! What every benchmark shares: its command line, its timing, and its [`Report`].
//!
//! A benchmark takes the names of the groups to run, and `--check`, with which a missed target gives exit status 1.

#![allow(dead_code, reason = "each benchmark uses only a part of this module")]
#![allow(clippy::print_stdout, clippy::print_stderr, reason = "a benchmark prints only its own figures")]

pub mod report;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use report::Report;

/// A part of a benchmark that can be run alone, and its name on the command line.
pub type Group = (&'static str, fn(&mut Report));

/// Runs the groups that the command line names, or all of them if it names none.
pub fn run_groups(groups: &[Group]) -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // Cargo adds `--bench`, so flags that we do not know are let through.
    let chosen: Vec<&str> = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
    let known: Vec<&str> = groups.iter().map(|&(name, _)| name).collect();
    for name in &chosen {
        if !known.contains(name) {
            eprintln!("there is no group `{name}`; the groups are: {}", known.join(", "));
            return ExitCode::from(2);
        }
    }

    let mut report = Report::start(&arguments);
    for (name, run) in groups {
        if chosen.is_empty() || chosen.contains(name) {
            run(&mut report);
        }
    }
    report.finish()
}

#[allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
pub fn now() -> Instant {
    Instant::now()
}

/// How long `work` takes. Its result is kept from the optimiser, which could otherwise remove the work.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = now();
    std::hint::black_box(work());
    start.elapsed()
}

/// Runs the contenders in turn, `rounds` times, and returns each one's best time.
///
/// A contender returns its own time, so that it can leave its set-up out.
pub fn race<const N: usize>(rounds: usize, contenders: [&mut dyn FnMut() -> Duration; N]) -> [Duration; N] {
    let mut best = [Duration::MAX; N];
    for round in 0..rounds {
        for turn in 0..N {
            // They take turns to go first, so that none always finds the caches as the same rival left them.
            let index = (round + turn) % N;
            best[index] = best[index].min(contenders[index]());
        }
    }
    best
}
