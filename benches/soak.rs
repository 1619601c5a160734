//! Plays Lantern Isle with random input, rollbacks, saves and scene changes, and fails if a hash differs, an error is
//! reported or memory grows: `cargo bench --bench soak -- [TICKS]`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "a benchmark prints only its own figures")]

#[path = "../tests/it/heap.rs"]
mod heap;
#[path = "../src/bin/tickstone/lantern_isle/mod.rs"]
mod lantern_isle;
#[path = "../tests/it/lantern_isle/monkey.rs"]
mod monkey;

use tickstone::prelude::*;

const PERIODS: u64 = 20;
/// The heap's peak in this many periods at the start is compared with its peak in as many at the end.
const COMPARED_PERIODS: usize = 5;
/// In bytes.
const ALLOWED_GROWTH: isize = 1 << 20;

fn main() -> Result<(), Diagnostic> {
    let ticks: u64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(200_000);
    let mut monkey = monkey::Monkey::new(lantern_isle::game().start()?);
    let ticks_per_period = ticks / PERIODS;

    let mut heap_sizes = Vec::new();
    for period in 1..=PERIODS {
        monkey.play(ticks_per_period)?;
        let heap_size = heap::in_process();
        heap_sizes.push(heap_size);
        println!("{:>7} ticks  {:>6} KiB  {:?}", period * ticks_per_period, heap_size >> 10, monkey.counts);
    }

    let early_peak = heap_sizes.iter().take(COMPARED_PERIODS).max().unwrap();
    let late_peak = heap_sizes.iter().rev().take(COMPARED_PERIODS).max().unwrap();
    let growth = late_peak - early_peak;
    println!("the heap grew by {} KiB", growth >> 10);
    if growth > ALLOWED_GROWTH {
        return Err(Diagnostic::error("the heap keeps growing"));
    }
    Ok(())
}
