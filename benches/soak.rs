//! Plays Lantern Isle with random input, rollbacks, saves and scene changes, and fails if a hash differs, an error is
//! reported or memory grows: `cargo bench --bench soak -- [TICKS]`.

#[path = "../tests/it/heap.rs"]
mod heap;
#[path = "../src/lantern_isle/mod.rs"]
mod lantern_isle;
#[path = "../tests/it/lantern_isle/monkey.rs"]
mod monkey;

use tickstone::prelude::*;

const PERIODS: u64 = 20;
/// How much more the last periods may hold than the early ones.
const ALLOWANCE: isize = 1 << 20;

fn main() -> Result<(), Diagnostic> {
    let ticks: u64 = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(200_000);
    let mut monkey = monkey::Monkey::new(lantern_isle::game().start()?);
    let mut held = Vec::new();
    for period in 1..=PERIODS {
        monkey.play(ticks / PERIODS)?;
        held.push(heap::in_process());
        println!("{:>7} ticks  {:>6} KiB  {:?}", period * (ticks / PERIODS), heap::in_process() >> 10, monkey.deeds);
    }
    let [early, .., late] = held.chunks(5).map(|part| *part.iter().max().unwrap()).collect::<Vec<_>>()[..] else {
        unreachable!("there are {PERIODS} periods");
    };
    println!("the heap grew by {} KiB", (late - early) >> 10);
    if late - early <= ALLOWANCE { Ok(()) } else { Err(Diagnostic::error("memory is not flat")) }
}
