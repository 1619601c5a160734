//! Recordings replay exactly, say where they diverge, and are refused when damaged.

use tickstone::Rng;
use tickstone::prelude::*;

use crate::support::{HERO, INPUT, Project, RunningCommand, assert_says, recording_blocks, recording_of, seal, unseal};

const RECORD: &str = "run main.scene.json --input input.json --ticks 150 --seed 5 --record game.replay";

/// A game that adds `step` to a count in each tick. At one tick a second, its recording has a keyframe every 30 ticks.
fn counting(step: u32) -> Game {
    Game::new().tick_rate(1).resource::<u32>("Count").system(move |sim| *sim.resource_mut::<u32>() += step)
}

#[test]
fn a_recording_replays_in_a_new_process_after_its_folder_has_moved() {
    let project = Project::playable();
    let elsewhere = Project::new();
    let played = project.dump(RECORD);
    for file in ["main.scene.json", "hero.rhai", "game.replay"] {
        elsewhere.write(&format!("moved/{file}"), project.read(file));
    }
    drop(project);
    assert_eq!(elsewhere.dump("replay moved/game.replay"), played);
}

#[test]
fn a_replay_names_the_changed_script_the_tick_and_the_field() {
    let project = Project::playable();
    project.dump(RECORD);
    project.write("hero.rhai", HERO.replace("this.jumps += 1;", "this.jumps += if tick() < 90 { 1 } else { 5 };"));
    project.run("replay game.replay --headless").fails().says(&[
        "hero.rhai has changed",
        "tick 100",
        "Hero",
        "hero.jumps: 2 != 6",
    ]);
    project.run("replay game.replay --headless --unchecked").succeeds().says(&["jump 6 at 100", "no hash checked"]);
}

#[test]
fn a_changed_script_that_plays_the_same_only_warns() {
    let project = Project::playable();
    project.dump(RECORD);
    project.write("hero.rhai", format!("// The hero.\n{HERO}"));
    project.run("replay game.replay --headless").succeeds().says(&["warning:", "hero.rhai has changed"]);
}

#[test]
fn a_killed_game_leaves_a_recording_that_plays_to_its_last_second() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) { print(`tick ${tick()}`); }");
    let mut game = RunningCommand::start(
        &mut project.command("run main.scene.json --headless --ticks 100000000 --record game.replay"),
    );
    game.wait_for("tick 200");
    game.child.kill().unwrap();
    let ticks_run = game.finish().stdout.lines().count();

    let replay = project.run("replay game.replay --headless").succeeds().says(&["cut short"]);
    let ticks_replayed = replay.stdout.lines().count();
    assert!(ticks_replayed + 60 >= ticks_run, "{ticks_replayed} of {ticks_run}");
}

#[test]
fn a_panic_leaves_a_recording_of_every_tick_before_it() {
    let project = Project::new();
    let game = || Game::new().system(|sim| assert!(sim.time.tick != 77, "planted"));
    let crash = std::panic::catch_unwind(|| {
        let mut session = game().start().unwrap();
        session.record(project.path("crash.replay")).unwrap();
        session.run(100)
    });
    assert!(crash.is_err());

    let recording = Recording::open(project.path("crash.replay")).unwrap();
    assert_eq!(recording.replay(&game()).unwrap().sim().time.tick, 77);
}

#[test]
fn an_altered_recording_is_refused_and_a_truncated_one_is_shorter() {
    let project = Project::playable();
    project.dump(RECORD);
    let good = project.read("game.replay");
    let mut random = Rng::new(2);
    for _ in 0..300 {
        let place = random.below(good.len() as u64) as usize;
        // Ticks are written in blocks of 30, and a block is kept whole or not at all.
        if let Ok(truncated) = Recording::parse("cut", &good[..place]) {
            assert!(truncated.ticks().is_multiple_of(30));
        }

        let mut bytes = good.clone();
        bytes[place] ^= 1 << random.below(8);
        assert_says(Recording::parse("altered.replay", &bytes).err().unwrap(), &["altered.replay", "help:"]);
    }
}

/// Replaces a random part of `value`, at any depth, with an awkward value.
fn corrupt(value: &mut Value, random: &mut Rng) {
    let mut parts: Vec<&mut Value> = match value {
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    let chosen = random.below(parts.len().max(1) as u64) as usize;
    if !parts.is_empty() && random.chance(0.9) {
        corrupt(parts.swap_remove(chosen), random);
        return;
    }
    let awkward = [Value::Null, 0.into(), (-1).into(), u64::MAX.into(), f32::NAN.into(), "".into()];
    *value = awkward[random.below(awkward.len() as u64) as usize].clone();
}

#[test]
fn a_corrupt_recording_with_valid_checksums_never_panics() {
    let project = Project::new();
    let game = counting(1);
    let mut session = game.start().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run_with_input(40, &InputList::default().with(3, "Move", [1.0, 0.0])).unwrap();
    session.finish_recording().unwrap();
    let good = project.read("game.replay");

    let mut random = Rng::new(3);
    let mut refused = 0;
    let mut diverged = 0;
    let mut played = 0;
    for _ in 0..400 {
        let mut blocks: Vec<_> = recording_blocks(&good).into_iter().map(<[u8]>::to_vec).collect();
        let chosen = random.below(blocks.len() as u64) as usize;
        let mut value = unseal(&blocks[chosen]);
        corrupt(&mut value, &mut random);
        blocks[chosen] = seal(&blocks[chosen], &value);

        match Recording::parse("spoilt.replay", &recording_of(blocks)) {
            Err(_) => refused += 1,
            Ok(recording) if recording.replay(&game).is_err() => diverged += 1,
            Ok(_) => played += 1,
        }
    }
    assert!(refused > 0 && diverged > 0 && played > 0, "{refused} refused, {diverged} diverged, {played} played");
}

#[test]
fn diff_tells_apart_two_recordings_that_share_no_tick() {
    let project = Project::playable();
    project.dump("run main.scene.json --ticks 20 --record first.replay --save half.save");
    project.dump("run --load half.save --ticks 20 --record second.replay");
    project.run("diff first.replay second.replay").fails();
}

#[test]
fn diff_names_the_first_tick_and_the_fields_on_which_two_recordings_differ() {
    let project = Project::playable();
    project.dump(RECORD);
    project.write("input.json", INPUT.replace("100", "99"));
    project.dump(&RECORD.replace("game.replay", "other.replay"));
    project.run("diff game.replay game.replay").succeeds();
    project.run("diff game.replay other.replay").fails().says(&["at tick 99", "Jump", "hero.jumps: 1 != 2"]);
}

#[test]
fn seeking_anywhere_in_the_history_gives_the_state_that_was_there() {
    let project = Project::playable();
    let mut session = project.start_session();
    let input = InputList::open(project.path("input.json")).unwrap();
    session.keep_history().unwrap();
    let mut hashes = vec![session.sim().hash()];
    for _ in 0..200 {
        session.run_with_input(1, &input).unwrap();
        hashes.push(session.sim().hash());
    }
    for tick in [199, 0, 31, 30, 150, 101, 200] {
        session.seek(tick).unwrap();
        assert_eq!(session.sim().hash(), hashes[tick as usize], "at {tick}");
    }
}

/// Plays 50 ticks, with a stick position that differs from one call to the next.
fn walk_50_ticks(session: &mut Session) {
    session.queue(Command::input("Move", [1.0, session.sim().time.seconds()]));
    session.run(50).unwrap();
}

#[test]
fn a_recording_follows_the_game_through_a_rewind_and_a_load() {
    let project = Project::playable();
    let mut session = project.start_session();
    session.keep_history().unwrap();
    session.record(project.path("game.replay")).unwrap();

    walk_50_ticks(&mut session);
    session.seek(20).unwrap();
    walk_50_ticks(&mut session);
    session.save(project.path("s.save")).unwrap();
    walk_50_ticks(&mut session);
    session.load(project.path("s.save")).unwrap();
    walk_50_ticks(&mut session);
    session.finish_recording().unwrap();

    let replayed = project.dump("replay game.replay");
    assert_eq!(replayed["tick"], 20 + 50 + 50);
    assert_eq!(replayed["hash"], format!("{:016x}", session.sim().hash()));
}

#[test]
fn an_unchecked_replay_is_reset_to_the_recorded_state_at_each_keyframe() {
    let project = Project::new();
    let mut session = counting(1).start().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run(40).unwrap();
    drop(session);
    let replayed = Recording::open(project.path("game.replay")).unwrap().replay_unchecked(&counting(100)).unwrap();
    assert_eq!(*replayed.sim().resource::<u32>(), 30 + 10 * 100);
}

#[test]
fn a_recording_and_the_history_survive_a_restore_to_a_tick_outside_them() {
    let project = Project::new();
    let mut session = counting(1).start().unwrap();
    let start = session.sim().snapshot().unwrap();
    session.run(5).unwrap();
    session.keep_history().unwrap();
    session.run(15).unwrap();
    let later = session.sim().snapshot().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.seek(10).unwrap();
    session.run(2).unwrap();
    for (snapshot, history) in [(&start, 0..=2), (&later, 20..=22)] {
        session.sim_mut().restore(snapshot);
        session.run(2).unwrap();
        assert_eq!(session.history(), history);
    }
    session.finish_recording().unwrap();
    let recording = Recording::open(project.path("game.replay")).unwrap();
    assert_eq!(recording.ticks(), 6);
    assert_eq!(*recording.replay(&counting(1)).unwrap().sim().resource::<u32>(), 22);
}

#[test]
fn a_recording_that_is_too_large_in_any_way_is_refused() {
    let project = Project::playable();
    project.dump(RECORD);
    let file = project.read("game.replay");
    let blocks = recording_blocks(&file);
    // The error for a recording that starts as this one does, and then has `block` many times.
    let refusal = |block: Vec<u8>, times| {
        let mut huge = vec![blocks[0].to_vec(), blocks[1].to_vec()];
        huge.extend(vec![block; times]);
        Recording::parse("huge.replay", &recording_of(huge)).unwrap_err()
    };

    // Bytes 20 to 24 of a sealed block give its unpacked size.
    let mut claims_200_mib = blocks[2].to_vec();
    claims_200_mib[20..24].copy_from_slice(&(200_u32 << 20).to_le_bytes());
    assert_says(refusal(claims_200_mib, 41), &["huge.replay", "unpacks to more than 8192 MiB", "help:"]);

    let commands = Value::of(&[(0, [Command::custom("any", vec![Value::Null; 100_000])])]).unwrap();
    let ticks = Value::map([("first", 0.into()), ("hashes", Value::list([0])), ("commands", commands)]);
    assert_says(refusal(seal(blocks[0], &Value::map([("Ticks", ticks)])), 60), &["commands", "512 MiB"]);

    std::fs::File::create(project.path("huge.replay")).unwrap().set_len((1 << 30) + 1).unwrap();
    project.run("replay huge.replay").fails().says(&["huge.replay", "larger than 1024 MiB"]);
}

#[test]
fn a_steady_tick_with_input_allocates_nothing() {
    let mut session = counting(1).start().unwrap();
    let count_allocations = |session: &mut Session| {
        let commands: Vec<Command> = (0..50).map(|tick| Command::input("Move", [tick as f32, 0.0])).collect();
        let before = crate::heap::allocations();
        for command in commands {
            session.queue(command);
            session.run(2).unwrap();
        }
        crate::heap::allocations() - before
    };
    // The first pass grows the buffers.
    count_allocations(&mut session);
    assert_eq!(count_allocations(&mut session), 0);
}

#[test]
fn a_replay_spells_a_changed_file_as_the_recorded_run_did() {
    let project = Project::playable().with("tests/notes.txt", "");
    project.dump(&RECORD.replace("game.replay", "tests/game.replay"));
    project.write("hero.rhai", format!("// The hero.\n{}", project.read_text("hero.rhai")));
    project.run("replay tests/game.replay --headless").succeeds().says(&["warning: hero.rhai has changed"]);
}
