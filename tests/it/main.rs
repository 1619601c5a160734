//! Tests of the whole engine, in one binary, since each further one would link all of it again.

mod animation;
mod bad_input;
mod check;
mod command_line;
mod compatibility;
mod determinism;
mod diagnosis;
#[cfg(feature = "window")]
mod display;
mod example_games;
mod heap;
mod inspect;
#[cfg(feature = "inspector")]
mod inspector;
mod lantern_isle;
mod levels;
#[cfg(feature = "window")]
mod loading;
mod network;
mod physics;
mod projects;
mod recordings;
#[cfg(feature = "window")]
mod render;
mod rollback;
mod saves;
mod scripts;
mod support;
mod ui;
mod voxels;
mod walker;
#[cfg(feature = "window")]
mod window;
