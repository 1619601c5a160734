//! A recording is refused, diverges or plays. The input is the list of its blocks, each of which is sealed here.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tickstone::prelude::*;
use tickstone_data::Envelope;
use tickstone_fuzz::{LEVEL, LEVELS, game, isolate, mutate_binary, played, project_file, scratch_file, seed};

const ENVELOPE: Envelope = Envelope { magic: *b"TICKPLAY", version: 1, noun: "recording" };
const LONGEST_PLAYED: u64 = 60;

static LEVEL_TEXT: LazyLock<Vec<u8>> = LazyLock::new(|| project_file(LEVELS[0]));

fuzz_target!(init: { isolate(); seed("recording", seeds()) }, |bytes: &[u8]| {
    let Ok(Value::List(blocks)) = Value::from_bytes(bytes) else { return };
    let mut file = ENVELOPE.magic.to_vec();
    for block in &blocks {
        // Each block comes after its length and that length's complement.
        let sealed = ENVELOPE.seal(block).unwrap();
        let length = sealed.len() as u32;
        file.extend(length.to_le_bytes());
        file.extend((!length).to_le_bytes());
        file.extend(sealed);
    }
    let Ok(recording) = Recording::parse("fuzzed.replay", &file) else { return };
    if is_of_embedded_level(&blocks) && recording.ticks() <= LONGEST_PLAYED {
        let _ = recording.replay(&game(LEVEL_TEXT.clone()));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate_binary(data, size, max_size, seed) });

/// Any other origin would have the game read the disk.
fn is_of_embedded_level(blocks: &[Value]) -> bool {
    let Some(header) = blocks[0].get("Header") else { return false };
    let Some(setup) = header.get("setup") else { return false };
    setup.get("origin") == Some(&Value::map([("Embedded", LEVEL.into())]))
}

/// One recording from the level's start, and one from a saved state.
fn seeds() -> [Vec<u8>; 2] {
    [record_seed(game(LEVEL_TEXT.clone()).start().unwrap()), record_seed(played(LEVELS[0]))]
}

/// Records a few ticks, and returns the recording's blocks in the form of an input.
fn record_seed(mut session: Session) -> Vec<u8> {
    let path = scratch_file("seed.replay");
    session.record(&path).unwrap();
    for action in ["Move", "Jump"] {
        session.queue(Command::input(action, [1.0, 0.0]));
        session.run(2).unwrap();
    }
    session.finish_recording().unwrap();

    let file = std::fs::read(path).unwrap();
    let mut rest = &file[ENVELOPE.magic.len()..];
    let mut blocks = Vec::new();
    while let Some(head) = rest.split_off(..8) {
        let length = u32::from_le_bytes(*head.first_chunk().unwrap());
        let sealed = rest.split_off(..length as usize).unwrap();
        blocks.push(ENVELOPE.open(sealed).unwrap());
    }
    assert!(is_of_embedded_level(&blocks));
    Value::List(blocks).to_bytes()
}
