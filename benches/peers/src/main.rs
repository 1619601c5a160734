//! Times Tickstone beside other libraries, on the same work, with the results checked equal.
//!
//! `cargo run --release -- [meshing] [entities] [bevy] [--check]`

mod crowd;
mod entities;
#[path = "../../../tests/it/heap.rs"]
mod heap;
#[path = "../../measure/mod.rs"]
mod measure;
mod meshing;
mod transforms;

use std::process::ExitCode;

fn main() -> ExitCode {
    measure::run_groups(&[("meshing", meshing::run), ("entities", entities::run), ("bevy", transforms::run)])
}
