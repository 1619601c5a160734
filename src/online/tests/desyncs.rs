//! Games that diverge, and heal.

use super::*;

/// All of these have the same systems by name, so the server lets them in.
fn cheating(jumps: u32, when: fn(u64) -> bool) -> Game {
    runners().system(move |sim| {
        if when(sim.time.tick)
            && let Some(runner) = sim.resource_mut::<Runners>().0.first_mut()
        {
            runner.jumps += jumps;
        }
    })
}

#[test]
fn a_planted_desync_heals_within_two_seconds_and_both_states_are_kept_and_the_field_is_named() {
    let honest = cheating(0, |_| false);
    let mut game_on = Match::dedicated(&honest, ServerOptions::default());
    let cheat = game_on.join(&cheating(100, |tick| tick == 400), JoinOptions::default(), link(100, 0.05));
    let other = game_on.join(&honest, JoinOptions::default(), link(100, 0.05));
    game_on.peers[cheat].is_checked = false;

    let jumps = |game_on: &Match| game_on.peers[cheat].session.sim().resource::<Runners>().0[0].jumps;
    game_on.play_until(|game_on| jumps(game_on) == 100);
    let updates = game_on.play_until(|game_on| jumps(game_on) == 0);
    assert!(updates < 120, "{updates}");
    game_on.peers[cheat].is_checked = true;
    game_on.play(100);
    game_on.finish();

    let reports = output_of(&mut game_on.peers[cheat].session).1;
    assert_eq!(reports.len(), 1);
    for words in ["diverged from the server's at tick 400", "Runners[0].jumps: 100 != 0", "run the same program"] {
        assert_one_says(&reports, words);
    }
    assert_one_says(&output_of(&mut game_on.served).1, "at tick 400; Runners[0].jumps: 100 != 0");
    assert_eq!(output_of(&mut game_on.peers[other].session).1, [""; 0]);

    let compared_at = reports[0].split_once("again after ").unwrap().1.split(' ').next().unwrap();
    let open = |machine: &str, owner: &str| {
        let name = format!("desync-{compared_at}-{owner}.save");
        let file = game_on.folder.path().join(machine).join("desyncs.saves").join(name);
        Session::start(&honest, &Launch::default().with_save(file)).unwrap()
    };
    let own = open("player", "player0");
    for machine in ["player", "server"] {
        let differences = own.sim().diff(open(machine, "server").sim());
        assert!(differences.len() == 1 && differences[0].to_string().ends_with("jumps: 100 != 0"), "{differences:?}");
    }
}

#[test]
fn a_player_who_keeps_diverging_is_dropped_alone() {
    let honest = cheating(0, |_| false);
    let mut game_on = Match::dedicated(&honest, ServerOptions::default());
    game_on.join(&honest, JoinOptions::default(), link(20, 0.0));
    let cheat = game_on.add(&cheating(1, |tick| tick > 100), JoinOptions::default(), link(20, 0.0));
    game_on.peers[cheat].is_checked = false;
    game_on.play_until(|game_on| game_on.peers[cheat].result.is_some());
    assert!(game_on.peers[cheat].error().contains("keeps diverging"));
    game_on.play(10);
    assert_eq!(game_on.served.sim().players(), [0]);
    game_on.finish();
}

#[test]
fn a_player_who_diverges_as_the_game_ends_does_not_end_well() {
    let mut game_on = Match::dedicated(&cheating(0, |_| false), ServerOptions::default());
    game_on.server.set_tick_limit(Some(100));
    game_on.join(&cheating(1, |tick| tick == 99), JoinOptions::default(), link(20, 0.0));
    game_on.peers[0].is_checked = false;
    game_on.play_until(|game_on| game_on.peers[0].result.is_some());
    assert!(game_on.peers[0].error().contains("diverged from the server's at tick 99"));
}
