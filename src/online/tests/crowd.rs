//! Many players, bad links, and long games.

use tickstone_sim::{Command, InputChange};

use super::*;
use crate::Recording;

/// Turns, on average, once in two seconds.
fn wander(sim: &Sim, local: &mut Local) {
    let mut random = Rng::new(sim.time.tick * 32 + u64::from(local.player()));
    if random.chance(1.0 / 120.0) {
        local.set_action("Move", Vec2::new(random.range(-1.0..1.0), random.range(-1.0..1.0)));
    }
}

#[test]
fn sixteen_players_on_bad_links_come_and_go_for_ten_thousand_ticks() {
    let game = runners().local_system(wander);
    let bad = link(100, 0.05);
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    let recording = game_on.folder.path().join("match.replay");
    game_on.served.record(&recording).unwrap();
    let mut names: Vec<String> = (0..16).map(|number| format!("player {number}")).collect();
    for name in &names {
        game_on.add(&game, named(name), bad);
    }
    game_on.play(500);

    // In turn one leaves, is killed and comes straight back, is killed and stays away, is paused, or changes address.
    let mut random = Rng::new(1);
    for round in 0..10 {
        assert!(game_on.peers.iter_mut().all(Peer::has_joined), "round {round}");
        assert_eq!(game_on.served.sim().players(), Vec::from_iter(0..16));
        let round_end = game_on.updates + 950;
        let index = random.below(16) as usize;
        let seat = game_on.peers[index].player();
        match round % 5 {
            0 => {
                let peer = &mut game_on.peers[index];
                peer.client.leave(&mut peer.session);
                game_on.play(120);
            }
            3 => game_on.peers[index].paused_until = game_on.updates + 300,
            4 => game_on.network.move_machine(game_on.peers[index].address),
            _ => {}
        }
        if round % 5 < 3 {
            let mut gone = game_on.peers.remove(index);
            assert_eq!(output_of(&mut gone.session).1, [""; 0]);
            drop(gone);
            game_on.play(if round % 5 == 2 { 660 } else { 0 });
            assert_eq!(game_on.served.sim().players().contains(&seat), round % 5 == 1);

            let name = names.remove(index);
            let back = game_on.join(&game, named(&name), bad);
            names.push(name);
            assert_eq!(game_on.peers[back].player(), seat);
        }
        game_on.play_until(|game_on| game_on.updates >= round_end);
    }

    assert_eq!(game_on.served.sim().time.tick, 10_000, "the server waited for nobody");
    for peer in &mut game_on.peers {
        assert!(peer.client.confirmed().unwrap().time.tick > 9_960);
        assert_eq!(output_of(&mut peer.session).1, [""; 0]);
    }
    let warnings = output_of(&mut game_on.served).1;
    assert!(warnings.iter().all(|text| text.contains("connected again") || text.contains("no longer answers")));
    assert_eq!(warnings.len(), 4, "{warnings:#?}");
    game_on.finish();
    game_on.served.finish_recording().unwrap();
    let replayed = Recording::open(&recording).unwrap().replay(&runners()).unwrap();
    assert_eq!(replayed.sim().hash(), game_on.hashes[10_000]);
}

#[test]
fn a_player_at_400_milliseconds_slows_no_other() {
    let game = runners().local_system(wander);
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    let near = game_on.join(&game, JoinOptions::default(), link(10, 0.0));
    let far = game_on.join(&game, JoinOptions::default(), link(400, 0.05));
    game_on.play(300);

    let ticks = |game_on: &Match| [near, far].map(|index| game_on.peers[index].session.sim().time.tick);
    let first = ticks(&game_on);
    for update in 1..=1200 {
        game_on.update();
        assert_eq!(ticks(&game_on)[0], first[0] + update, "the near player runs one tick in every update");
        let confirmed = game_on.peers[near].client.confirmed().unwrap().time.tick;
        assert!(game_on.served.sim().time.tick - confirmed <= 2);
    }
    assert!((ticks(&game_on)[1] - first[1]).abs_diff(1200) < 20, "the far player keeps up too");
    assert!(game_on.peers[near].client.input_delay() <= 1);
    assert!((28..=44).contains(&game_on.peers[far].client.input_delay()));

    let pings: Vec<_> =
        game_on.peers[near].session.local().roster().iter().map(|entry| entry.ping.as_millis()).collect();
    assert!(pings[0] < 70 && (800..1000).contains(&pings[1]), "{pings:?}");
    game_on.finish();
}

#[test]
fn thirty_two_players_and_a_spectator_fit_and_one_more_player_does_not() {
    let mut game_on = Match::dedicated(&runners(), ServerOptions::default());
    for _ in 0..32 {
        game_on.add(&runners(), JoinOptions::default(), link(20, 0.0));
    }
    game_on.play_until(|game_on| game_on.peers.iter_mut().all(Peer::has_joined));
    let spectator = game_on.join(&runners(), JoinOptions::default().spectating(), link(20, 0.0));
    let extra = game_on.join(&runners(), JoinOptions::default(), link(20, 0.0));
    assert!(game_on.peers[extra].error().contains("no place for another player"));
    assert!(game_on.peers[spectator].session.local().is_spectator());
    assert_eq!(game_on.served.sim().players(), Vec::from_iter(0..32));
    assert_eq!(game_on.peers[0].session.local().roster().len(), 33);
    game_on.finish();
}

/// A tap of Jump on every 25th tick, and a new direction on every 7th.
fn random_list(player: u8, ticks: u64) -> InputList {
    let mut random = Rng::new(player.into());
    let mut list = InputList::default();
    for tick in (0..ticks).step_by(25) {
        list = list.with(tick, "Jump", [1.0, 0.0]).with(tick, "Jump", [0.0, 0.0]);
    }
    for tick in (0..ticks).step_by(7) {
        list = list.with(tick, "Move", [random.below(9) as f32 / 4.0 - 1.0, 1.0]);
    }
    list
}

#[test]
fn players_with_input_lists_play_exactly_the_game_that_one_machine_would() {
    const TICKS: u64 = 700;
    let launch = Launch::default().with_players(3);
    let mut alone = Session::start(&runners(), &launch).unwrap();
    let lists = [0, 1, 2].map(|player| random_list(player, TICKS));
    for tick in 0..TICKS {
        for (player, list) in (0..).zip(&lists) {
            for change in list.changes_of(player, tick) {
                alone.queue(Command::Input(InputChange { player, ..change.clone() }));
            }
        }
        alone.step().unwrap();
    }
    let expected = output_of(&mut alone);
    assert_eq!(expected.0.len(), 3 * 28);

    let mut game_on = Match::new(&runners(), &launch, ServerOptions::default(), true);
    game_on.server.wait_for(Lobby::new(2, 1, Duration::from_secs(300)));
    game_on.server.set_host_input(lists[0].clone(), 0, 0);
    game_on.server.set_tick_limit(Some(TICKS));
    for list in &lists[1..] {
        let index = game_on.add(&runners(), JoinOptions::default(), link(150, 0.1));
        game_on.peers[index].client.play_list(list.clone());
        game_on.play_until(|game_on| game_on.peers[index].client.confirmed().is_some());
    }
    game_on.add(&runners(), JoinOptions::default().spectating(), link(150, 0.1));
    game_on.play_until(|game_on| game_on.peers.iter().all(|peer| peer.result.is_some()));

    assert_eq!(game_on.hashes.last(), Some(&alone.sim().hash()));
    for peer in &mut game_on.peers {
        assert_eq!(peer.result, Some(Ok(())));
        assert_eq!(peer.session.sim().diff(alone.sim()), []);
        assert!(output_of(&mut peer.session) == expected, "each press counts once, and each line prints once");
        assert!(peer.session.sim().restore_count() > 50, "there were rollbacks");
    }
}

#[test]
fn a_players_own_input_is_predicted_rightly_and_shows_after_the_input_delay() {
    let game = runners().local_system(|sim, local| local.set_action("Move", Vec2::X * (sim.time.tick / 10 % 3) as f32));
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default(), Faults::default().with_delay(Duration::from_millis(100)));
    game_on.play(200);

    let rollbacks = game_on.peers[0].session.sim().restore_count();
    let delay = game_on.peers[0].client.input_delay();
    assert!((3..=5).contains(&delay), "{delay}");
    for _ in 0..300 {
        game_on.update();
        let shown = game_on.peers[0].session.sim();
        assert_eq!(shown.input.value("Move"), ((shown.time.tick - 1 - delay) / 10 % 3) as f32);
    }
    assert_eq!(game_on.peers[0].session.sim().restore_count(), rollbacks);
}
