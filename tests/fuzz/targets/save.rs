//! A save is refused and changes nothing, or plays. The input is what goes inside the envelope.

#![no_main]

use std::cell::RefCell;
use std::fs;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickstone::prelude::*;
use tickstone_data::Envelope;
use tickstone_fuzz::{LEVELS, exercise, isolate, mutate_binary, played, scratch_file, seed};

const ENVELOPE: Envelope = Envelope { magic: *b"TICKSAVE", version: 1, noun: "save" };

thread_local! {
    /// Starting a game costs more than loading into one.
    static SESSION: RefCell<Session> = RefCell::new(played(LEVELS[0]));
}

fuzz_target!(init: { isolate(); seed("save", LEVELS.map(saved)) }, |bytes: &[u8]| {
    let Ok(value) = Value::from_bytes(bytes) else { return };
    let file = scratch_file("fuzzed.save");
    fs::write(&file, ENVELOPE.seal(&value).unwrap()).unwrap();
    SESSION.with_borrow_mut(|session| {
        let before = session.sim().hash();
        match session.load(&file) {
            Ok(()) => exercise(session.sim_mut()),
            Err(error) => assert_eq!(session.sim().hash(), before, "{error}"),
        }
    });
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_binary(data, size, max_size, seed) });

fn saved(level: &str) -> Vec<u8> {
    let file = scratch_file("seed.save");
    played(level).save(&file).unwrap();
    ENVELOPE.open(&fs::read(file).unwrap()).unwrap().to_bytes()
}
