//! A level is refused with its file named, or plays.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickstone_fuzz::{LEVELS, exercise, game, isolate, mutate_json, project_file, seed};

fuzz_target!(init: { isolate(); seed("manifest", LEVELS.map(project_file)) }, |bytes: &[u8]| {
    match game(bytes.to_vec()).start() {
        Ok(mut session) => exercise(session.sim_mut()),
        Err(error) => assert!(error.file().is_some(), "{error}"),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_json(data, size, max_size, seed) });
