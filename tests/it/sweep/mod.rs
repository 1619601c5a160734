//! No script hangs or aborts the game.
//!
//! The cases are generated from the registrations, so a new call, row, component or resource is swept without being
//! named here. Each is tried with extreme values, once and in an endless loop, in both modes.
//!
//! By default the script limits, the values and the bounds are all scaled down, and each subject gets its ordinary cases
//! and a sample of the rest. `TICKSTONE_SWEEP=wide` runs every case. `TICKSTONE_SWEEP=full` also loops every case, at full
//! size against 2 s and 512 MiB, which takes hours in a release build: `TICKSTONE_SWEEP_ONLY=ray` keeps the subjects
//! whose names contain that.

mod calls;
mod caps;
mod fields;
mod runaways;
mod runner;
mod values;
mod world;

use runner::sweep;
use tickstone_script::Side;
use world::World;

#[test]
fn rhais_standard_library_takes_any_arguments() {
    sweep(World::Empty, calls::standard_library());
}

#[test]
fn the_engines_pure_functions_take_any_arguments() {
    sweep(World::Empty, calls::engine(|listing| !listing.uses_game));
}

#[test]
fn the_engines_calls_on_the_game_take_any_arguments() {
    sweep(World::Furnished, calls::engine(|listing| listing.uses_game && listing.only_side != Some(Side::Player)));
}

#[test]
fn the_calls_of_local_scripts_take_any_arguments_and_leave_the_game_alone() {
    sweep(World::Local, calls::engine(|listing| listing.uses_game && listing.only_side != Some(Side::Game)));
}

#[test]
fn every_field_of_every_row_takes_any_value() {
    sweep(World::Furnished, fields::rows());
}

#[test]
fn every_field_of_every_component_and_resource_takes_any_value() {
    sweep(World::Furnished, fields::components_and_resources());
}
