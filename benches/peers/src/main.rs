//! Tickstone beside other libraries, on the same work, with the results checked equal.
//!
//! `cargo run --release` runs every group; name `meshing`, `entities` or `bevy` to run only those.

#![allow(clippy::disallowed_methods, reason = "no hash depends on the shape of its caves")]

mod crowd;
mod entities;
#[path = "../../../tests/it/heap.rs"]
mod heap;
#[path = "../../measure/mod.rs"]
mod measure;
mod meshing;
mod transforms;

fn main() {
    measure::run_groups(&[("meshing", meshing::run), ("entities", entities::run), ("bevy", transforms::run)]);
}
