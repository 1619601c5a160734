//! Tests of the whole engine. They are one binary, because each further binary would link the whole engine again.
//!
//! A test that reads the folder in `TICKSTONE_TEST_DATA` is ignored and has `test_data` in its name, so
//! `cargo test -- --ignored --skip test_data` runs all the other ignored tests.

mod added_names;
mod animation;
mod bad_input;
mod bench_targets;
mod check;
mod click_to_move;
mod command_line;
mod compatibility;
#[cfg(unix)]
mod cross_build;
mod data_files;
mod determinism;
mod diagnosis;
#[cfg(feature = "window")]
mod display;
mod example_games;
mod file_gate;
mod fresh_processes;
mod gui;
#[cfg(feature = "window")]
mod gui_pictures;
mod heap;
mod hidden_state;
mod inspect;
#[cfg(feature = "inspector")]
mod inspector;
mod lantern_isle;
mod levels;
mod live_reload;
#[cfg(feature = "window")]
mod loading;
mod local_scripts;
mod made_in_rust;
mod network;
mod pack;
mod patches;
mod physics;
mod player_commands;
#[cfg(feature = "window")]
mod player_pictures;
mod player_side;
mod player_view;
mod presence;
mod projects;
mod recordings;
mod release;
#[cfg(feature = "window")]
mod render;
mod revisions;
mod rollback;
mod saves;
mod scripts;
mod settings;
mod slots;
#[cfg(all(feature = "window", target_os = "linux"))]
mod speakers;
mod support;
mod sweep;
mod terminal;
mod text;
mod tracing_spans;
mod ui;
mod voxels;
mod walker;
#[cfg(feature = "window")]
mod window;
#[cfg(feature = "window")]
mod window_keys;
mod window_options;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window_systems;
