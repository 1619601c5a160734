//! Every play-through is a replay.

use tickstone::prelude::*;

use crate::support::{HERO, Project, Running, assert_says, eventually, recording_blocks, recording_of, seal, unseal};

const RECORD: &str = "run main.scene.json --input input.json --ticks 150 --seed 5 --record game.replay";

fn start(project: &Project) -> Session {
    Session::start(&Game::new(), &Launch::level(project.path("main.scene.json"))).unwrap()
}

#[test]
fn a_recording_replays_in_a_new_process_after_its_folder_has_moved() {
    let (project, elsewhere) = (Project::playable(), Project::new());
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
fn a_change_that_makes_no_difference_only_warns() {
    let project = Project::playable();
    project.dump(RECORD);
    project.write("hero.rhai", format!("// The hero.\n{HERO}"));
    project.run("replay game.replay --headless").succeeds().says(&["warning:", "hero.rhai has changed"]);
}

#[test]
fn a_killed_game_leaves_a_recording_that_plays_to_its_last_second() {
    let project = Project::playable().with("hero.rhai", "fn on_update(dt) { print(`tick ${tick()}`); }");
    let mut game =
        Running::start(&mut project.command("run main.scene.json --headless --ticks 100000000 --record game.replay"));
    game.wait_for("tick 200");
    game.child.kill().unwrap();
    eventually(|| game.child.try_wait().unwrap());
    let ticks_run = game.finish().stdout.lines().count();
    let ticks_replayed =
        project.run("replay game.replay --headless").succeeds().says(&["cut short"]).stdout.lines().count();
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
    assert_eq!(Recording::open(project.path("crash.replay")).unwrap().replay(&game()).unwrap().sim().time.tick, 77);
}

#[test]
fn an_altered_recording_is_refused_and_a_truncated_one_is_shorter() {
    let project = Project::playable();
    project.dump(RECORD);
    let (good, mut random) = (project.read("game.replay"), tickstone::Rng::new(2));
    for _ in 0..300 {
        let (mut bytes, place) = (good.clone(), random.below(good.len() as u64) as usize);
        assert!(Recording::parse("cut", &bytes[..place]).map_or(true, |cut| cut.ticks().is_multiple_of(30)));
        bytes[place] ^= 1 << random.below(8);
        assert_says(Recording::parse("altered.replay", &bytes).err().unwrap(), &["altered.replay", "help:"]);
    }
}

/// Replaces a part of `value`, at any depth.
fn spoil(value: &mut Value, random: &mut tickstone::Rng) {
    let parts: Vec<&mut Value> = match value {
        Value::List(items) => items.iter_mut().collect(),
        Value::Map(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    let chosen = random.below(parts.len().max(1) as u64) as usize;
    match parts.into_iter().nth(chosen).filter(|_| random.chance(0.9)) {
        Some(part) => spoil(part, random),
        None => {
            let oddities = [Value::Null, 0.into(), (-1).into(), u64::MAX.into(), f32::NAN.into(), "".into()];
            *value = oddities[random.below(oddities.len() as u64) as usize].clone();
        }
    }
}

#[test]
fn a_recording_that_is_spoilt_behind_its_checksums_is_refused_diverges_or_plays() {
    let (project, game) = (Project::new(), counting(1));
    let mut session = game.start().unwrap();
    session.record(project.path("game.replay")).unwrap();
    session.run_with_input(40, &InputList::default().with(3, "Move", [1.0, 0.0])).unwrap();
    session.finish_recording().unwrap();
    let (good, mut random, mut outcomes) = (project.read("game.replay"), tickstone::Rng::new(3), [0; 3]);
    for _ in 0..400 {
        let mut blocks: Vec<_> = recording_blocks(&good).into_iter().map(<[u8]>::to_vec).collect();
        let chosen = random.below(blocks.len() as u64) as usize;
        let mut value = unseal(&blocks[chosen]);
        spoil(&mut value, &mut random);
        blocks[chosen] = seal(&blocks[chosen], &value);
        let recording = Recording::parse("spoilt.replay", &recording_of(blocks));
        outcomes[recording.map_or(0, |recording| 1 + usize::from(recording.replay(&game).is_ok()))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}

#[test]
fn diff_tells_apart_two_recordings_that_share_no_tick() {
    let project = Project::playable();
    project.dump("run main.scene.json --ticks 20 --record first.replay --save half.save");
    project.dump("run --load half.save --ticks 20 --record second.replay");
    project.run("diff first.replay second.replay").fails();
}

#[test]
fn diff_names_the_first_tick_and_the_fields_on_which_two_recordings_part() {
    let project = Project::playable();
    project.dump(RECORD);
    project.write("input.json", crate::support::INPUT.replace("100", "99"));
    project.dump(&RECORD.replace("game.replay", "other.replay"));
    project.run("diff game.replay game.replay").succeeds();
    project.run("diff game.replay other.replay").fails().says(&["at tick 99", "Jump", "hero.jumps: 1 != 2"]);
}

#[test]
fn seeking_anywhere_in_the_history_gives_the_state_that_was_there() {
    let project = Project::playable();
    let (mut session, input) = (start(&project), InputList::open(project.path("input.json")).unwrap());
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

#[test]
fn a_recording_follows_the_game_through_a_rewind_and_a_load() {
    let project = Project::playable();
    let mut session = start(&project);
    session.keep_history().unwrap();
    session.record(project.path("game.replay")).unwrap();
    for action in ["rewind", "save", "load", "end"] {
        session.queue(Command::input("Move", [1.0, session.sim().time.seconds()]));
        session.run(50).unwrap();
        match action {
            "rewind" => session.seek(20).unwrap(),
            "save" => session.save(project.path("s.save")).unwrap(),
            "load" => session.load(project.path("s.save")).unwrap(),
            _ => session.finish_recording().unwrap(),
        }
    }
    let replayed = project.dump("replay game.replay");
    assert_eq!((&replayed["tick"], &replayed["hash"]), (&120.into(), &format!("{:016x}", session.sim().hash()).into()));
}

/// Adds `step` to a count in each tick, and has a keyframe after 30.
fn counting(step: u32) -> Game {
    Game::new().tick_rate(1).resource::<u32>("Count").system(move |sim| *sim.resource_mut::<u32>() += step)
}

#[test]
fn an_unchecked_replay_is_put_back_on_course_at_each_keyframe() {
    let (project, mut session) = (Project::new(), counting(1).start().unwrap());
    session.record(project.path("game.replay")).unwrap();
    session.run(40).unwrap();
    drop(session);
    let replayed = Recording::open(project.path("game.replay")).unwrap().replay_unchecked(&counting(100)).unwrap();
    assert_eq!(*replayed.sim().resource::<u32>(), 30 + 10 * 100);
}

#[test]
fn a_recording_and_the_history_follow_a_jump_to_where_they_do_not_reach() {
    let (project, mut session) = (Project::new(), counting(1).start().unwrap());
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
    assert_eq!((recording.ticks(), *recording.replay(&counting(1)).unwrap().sim().resource::<u32>()), (6, 22));
}

#[test]
fn a_recording_that_is_too_large_in_any_way_is_refused() {
    let project = Project::playable();
    project.dump(RECORD);
    let file = project.read("game.replay");
    let blocks = recording_blocks(&file);
    let refusal = |block: Vec<u8>, times| {
        let start = blocks[..2].iter().map(|block| block.to_vec());
        Recording::parse("huge.replay", &recording_of(start.chain(vec![block; times]))).unwrap_err()
    };
    let mut boastful = blocks[2].to_vec();
    boastful[20..24].copy_from_slice(&(200_u32 << 20).to_le_bytes());
    assert_says(refusal(boastful, 41), &["huge.replay", "unpacks to more than 8192 MiB", "help:"]);

    let commands = Value::of(&[(0, [Command::custom("any", vec![Value::Null; 100_000])])]).unwrap();
    let ticks = Value::map([("first", 0.into()), ("hashes", Value::list([0])), ("commands", commands)]);
    assert_says(refusal(seal(blocks[0], &Value::map([("Ticks", ticks)])), 60), &["commands", "512 MiB"]);

    std::fs::File::create(project.path("huge.replay")).unwrap().set_len((1 << 30) + 1).unwrap();
    project.run("replay huge.replay").fails().says(&["huge.replay", "larger than 1024 MiB"]);
}

#[test]
fn a_steady_tick_with_input_allocates_nothing() {
    let mut session = counting(1).start().unwrap();
    let play = |session: &mut Session| {
        let commands = Vec::from_iter((0..50).map(|tick| Command::input("Move", [tick as f32, 0.0])));
        let before = crate::heap::allocations();
        for command in commands {
            session.queue(command);
            session.run(2).unwrap();
        }
        crate::heap::allocations() - before
    };
    play(&mut session);
    assert_eq!(play(&mut session), 0);
}
