//! Who gets in, and what the game sees of it.

use tickstone_sim::{PlayerJoined, PlayerLeft};

use super::*;

fn greeter() -> Game {
    Game::new().system(|sim| {
        for left in sim.events::<PlayerLeft>() {
            sim.print(format!("{} {} left", left.player, sim.player_name(left.player)));
        }
        for joined in sim.events::<PlayerJoined>() {
            sim.print(format!("{} {} joined", joined.player, sim.player_name(joined.player)));
        }
    })
}

fn leave(game_on: &mut Match, index: usize) {
    let peer = &mut game_on.peers[index];
    peer.client.leave(&mut peer.session);
    game_on.play(20);
}

#[test]
fn a_seat_is_kept_for_its_player_and_the_game_sees_each_coming_and_going() {
    let game = greeter();
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    let ann = game_on.join(&game, named("Ann"), link(20, 0.0));
    leave(&mut game_on, ann);
    game_on.join(&game, named("Åke"), link(20, 0.0));

    // The same name from another machine is another player.
    let key = game_on.folder.path().join("player/player.key");
    let anns_key = std::fs::read(&key).unwrap();
    std::fs::remove_file(&key).unwrap();
    game_on.join(&game, named("Ann"), link(20, 0.0));
    std::fs::write(&key, anns_key).unwrap();
    game_on.join(&game, named("Ann"), link(20, 0.0));

    let expected = ["0 Ann joined", "0 Ann left", "1 Åke joined", "2 Ann joined", "0 Ann joined"];
    assert_eq!(output_of(&mut game_on.served), (expected.map(String::from).to_vec(), Vec::new()));
    game_on.finish();
}

#[test]
fn a_server_that_starts_from_a_save_has_nobody_until_they_return_to_their_seats() {
    let game = greeter();
    let mut first = Match::dedicated(&game, ServerOptions::default());
    for name in ["Ann", "Bo"] {
        first.join(&game, named(name), link(20, 0.0));
    }
    let save = first.folder.path().join("match.save");
    first.served.save(&save).unwrap();

    let mut second = Match::new(&game, &Launch::default().with_save(&save), ServerOptions::default(), false);
    for name in ["Cy", "Bo"] {
        second.join(&game, named(name), link(20, 0.0));
    }
    assert_eq!(output_of(&mut second.served).0, ["0 Ann left", "1 Bo left", "2 Cy joined", "1 Bo joined"]);
    second.finish();
}

#[test]
fn a_dead_guest_in_the_lobby_costs_the_others_nothing() {
    let launch = Launch::default().with_players(3);
    let mut game_on = Match::new(&greeter(), &launch, ServerOptions::default().with_seats(3), true);
    game_on.server.wait_for(Lobby::new(2, 0, Duration::from_secs(300)));
    game_on.add(&greeter(), JoinOptions::default(), link(20, 0.0));
    game_on.play(60);
    game_on.peers.clear();

    for _ in 0..2 {
        game_on.add(&greeter(), JoinOptions::default(), link(20, 0.0));
    }
    let updates = game_on.play_until(|game_on| game_on.served.sim().time.tick > 0);
    assert!(updates < 180, "{updates}");
    game_on.play(30);
    assert!(game_on.peers.iter_mut().all(Peer::has_joined));
    assert_eq!(output_of(&mut game_on.served).0, [""; 0], "the game began with exactly those who play it");
}

#[test]
fn a_password_and_a_pinned_key_keep_the_wrong_ones_apart() {
    let game = Game::new();
    let mut game_on = Match::dedicated(&game, ServerOptions::default().with_password("sésame"));
    let right = JoinOptions::default().with_password("sésame");
    for options in [JoinOptions::default(), JoinOptions::default().with_password("sesame")] {
        let index = game_on.join(&game, options, link(20, 0.1));
        assert!(game_on.peers[index].error().contains("did not give the right password"));
        assert!(game_on.peers[index].session.local().net_error().unwrap().contains("password"));
        assert!(game_on.peers[index].client.confirmed().is_none());
    }

    let another_key = Secret::random().public_key();
    let index = game_on.join(&game, right.clone().with_pin(another_key), link(20, 0.0));
    assert!(game_on.peers[index].error().contains("does not have the pinned key"));
    let pinned_link = game_on.network.connect(game_on.address, Some(another_key), Faults::default());
    let index = game_on.add_on(&game, right.clone(), pinned_link, game_on.address);
    game_on.play(20);
    let expected = format!("the server's key is {}, which is not the pinned one", game_on.key.public_key());
    assert!(game_on.peers[index].error().contains(&expected), "{}", game_on.peers[index].error());

    let index =
        game_on.join(&game, right.with_pin(game_on.key.public_key().to_string().parse().unwrap()), link(20, 0.0));
    assert!(game_on.peers[index].has_joined());
}

#[test]
fn a_guest_with_another_build_is_refused_and_both_sides_say_why() {
    for (game, reason) in [
        (runners().version("1.3"), "the host's game has no version, and the guest's version \"1.3\""),
        (runners().version("\u{1b}[2J\n"), r#"the guest's version "\u001b[2J\n""#),
        (runners().resource::<u32>("Score"), "only the guest has the resource \"Score\""),
        (runners().system(move_runners), "only the guest has the system `move_runners`"),
    ] {
        let mut game_on = Match::dedicated(&runners(), ServerOptions::default());
        game_on.join(&game, JoinOptions::default(), link(50, 0.1));
        game_on.play(100);
        assert!(game_on.peers[0].error().contains(reason), "{}", game_on.peers[0].error());
        assert_one_says(&output_of(&mut game_on.served).1, reason);
    }
}

#[test]
fn a_lost_server_is_an_error_and_leaves_the_last_confirmed_game() {
    let mut game_on = Match::dedicated(&runners(), ServerOptions::default());
    game_on.join(&runners(), JoinOptions::default().with_timeout(Duration::from_secs(2)), link(50, 0.0));
    game_on.play(30);
    let Peer { client, session, .. } = &mut game_on.peers[0];
    let mut updates = 0;
    let problem = loop {
        updates += 1;
        game_on.network.advance(session.tick_interval());
        if let Err(problem) = client.update(session) {
            break problem;
        }
    };
    assert!(problem.message().contains("no longer answers") && (120..130).contains(&updates), "{updates} {problem}");
    assert_eq!(Some(&session.sim().hash()), game_on.hashes.last());
}

#[test]
fn a_state_of_megabytes_reaches_a_player_on_a_lossy_link() {
    let game = Game::new().resource::<tickstone_data::Value>("Noise").on_start(|sim| {
        let noise: Vec<u8> = (0..2 << 20).map(|_| sim.rng.bits() as u8).collect();
        *sim.resource_mut() = tickstone_data::Value::Bytes(noise.into());
    });
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default(), link(100, 0.05));
    assert!(game_on.peers[0].has_joined() && game_on.updates < 20 * 60, "{}", game_on.updates);
    game_on.finish();
}

#[test]
fn a_player_with_no_window_runs_one_frame_for_each_own_tick_however_far_it_falls_behind() {
    let game = Game::new().local_system(|sim, local| local.print(sim.time.tick.to_string()));
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.add(&game, JoinOptions::default(), link(50, 0.1));
    game_on.peers[0].client.set_tick_limit(Some(300));
    game_on.play_until(|game_on| game_on.peers[0].has_joined());
    game_on.peers[0].paused_until = game_on.updates + 200;
    game_on.play_until(|game_on| game_on.peers[0].result.is_some());

    let end = game_on.peers[0].session.sim().time.tick;
    let expected: Vec<_> = (end - 300..end).map(|tick| tick.to_string()).collect();
    assert_eq!(output_of(&mut game_on.peers[0].session).0, expected);
}

#[test]
fn while_it_has_a_servers_state_a_player_opens_nothing_outside_the_game() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("game")).unwrap();
    std::fs::write(folder.path().join("game/main.scene.json"), r#"{"version": 5, "entities": []}"#).unwrap();
    std::fs::write(folder.path().join("diary.txt"), "private").unwrap();
    let game = Game::new().level(folder.path().join("game/main.scene.json").to_str().unwrap());

    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default(), link(0, 0.0));
    let peer = &game_on.peers[0];
    for sim in [peer.session.sim(), peer.client.confirmed().unwrap()] {
        let refusal = sim.service::<tickstone_assets::Assets>().read("../diary.txt").unwrap_err();
        assert!(refusal.message().contains("a server's game may not open it"), "{refusal}");
    }
    assert!(game_on.served.sim().service::<tickstone_assets::Assets>().read("../diary.txt").is_ok());
}

#[test]
fn a_guest_that_never_got_in_keeps_no_seat() {
    let mut game_on = Match::dedicated(&greeter(), ServerOptions::default());
    let ann = game_on.add(&greeter(), named("Ann"), link(20, 0.0));
    game_on.play_until(|game_on| game_on.server.has_given_a_seat());
    leave(&mut game_on, ann);
    game_on.join(&greeter(), named("Bo"), link(20, 0.0));
    assert_eq!(output_of(&mut game_on.served).0, ["0 Bo joined"]);
}

#[test]
fn a_players_list_ends_with_their_ticks() {
    let mut game_on = Match::dedicated(&runners(), ServerOptions::default());
    game_on.add(&runners(), JoinOptions::default(), link(200, 0.0));
    let taps = [(49, 1.0), (49, 0.0), (50, 1.0)];
    let list = taps.into_iter().fold(InputList::default(), |list, (tick, x)| list.with(tick, "Jump", [x, 0.0]));
    game_on.peers[0].client.play_list(list);
    game_on.peers[0].client.set_tick_limit(Some(50));
    game_on.play(400);
    assert_eq!(game_on.served.sim().resource::<Runners>().0[0].jumps, 1);
}

#[test]
fn a_far_player_on_a_lossy_link_gets_in_whichever_packets_are_lost() {
    let mut game_on = Match::dedicated(&Game::new(), ServerOptions::default());
    for _ in 0..24 {
        game_on.add(&Game::new(), JoinOptions::default(), link(400, 0.05));
    }
    game_on.play_until(|game_on| game_on.peers.iter_mut().all(|peer| peer.has_joined() || peer.result.is_some()));
    game_on.finish();
    for peer in &game_on.peers {
        assert_eq!(peer.result, Some(Ok(())));
    }
}
