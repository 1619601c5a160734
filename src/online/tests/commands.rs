//! Both ways between the players' sides and the game, on links that lose packets and so cause rollbacks.

use tickstone_sim::{Command, Message};
use tickstone_ui::{Activation, Control, ControlId, ControlKind, ControlUsed, Gui, Guis};

use super::*;
use crate::Recording;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    number: u32,
    to: Vec3,
    note: String,
}

/// Each order that the game has got, with its sender.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Orders(Vec<(u8, Order)>);

/// Its coordinates are far finer and far larger than an action's, and every tenth is too long for an unreliable copy.
fn order(player: u8, number: u32) -> Order {
    let note = if number.is_multiple_of(10) { format!("Å{number}").repeat(200) } else { String::new() };
    Order { number, to: Vec3::new(1e-40 * number as f32, f32::from(player) - 0.1, 1e30), note }
}

/// A game in which each player sends `count` orders, two on every third tick.
fn ordering(count: u32) -> Game {
    let send = move |sim: &Sim, local: &mut Local| {
        for _ in 0..2 {
            let number = *local.resource::<u32>();
            if sim.time.tick.is_multiple_of(3) && number < count {
                local.send(order(local.player(), number));
                *local.resource_mut::<u32>() += 1;
            }
        }
    };
    let keep = |sim: &mut Sim| {
        let orders = sim.commands::<Order>();
        sim.resource_mut::<Orders>().0.extend(orders);
    };
    let game = Game::new().player_command::<Order>("Order").resource::<Orders>("Orders");
    game.local_resource::<u32>("Sent").local_system(send).system(keep)
}

fn orders_of(sim: &Sim, player: u8) -> Vec<Order> {
    let all = &sim.resource::<Orders>().0;
    all.iter().filter(|(sender, _)| *sender == player).map(|(_, order)| order.clone()).collect()
}

#[test]
fn commands_arrive_exactly_once_in_order_and_from_their_sender_and_a_guests_recording_replays() {
    let game = ordering(100);
    let mut game_on = Match::new(&game, &Launch::default(), ServerOptions::default(), true);
    game_on.play(20);
    for options in [JoinOptions::default(), JoinOptions::default().spectating(), JoinOptions::default()] {
        game_on.add(&game, options, link(150, 0.2));
    }
    let file = game_on.folder.path().join("match.replay");
    game_on.peers[0].session.record(&file).unwrap();
    game_on.play_until(|game_on| game_on.served.sim().resource::<Orders>().0.len() >= 300);
    game_on.play(200);
    game_on.finish();

    let sim = game_on.served.sim();
    assert_eq!(sim.resource::<Orders>().0.len(), 300, "what the spectator sends is dropped");
    for player in 0..3 {
        assert!(orders_of(sim, player).into_iter().eq((0..100).map(|number| order(player, number))));
    }
    for peer in &mut game_on.peers {
        assert_eq!(output_of(&mut peer.session).1, [""; 0]);
    }
    game_on.peers[0].session.finish_recording().unwrap();
    let replayed = Recording::open(&file).unwrap().replay(&ordering(0)).unwrap();
    assert_eq!(replayed.sim().hash(), sim.hash());
}

#[test]
fn what_a_player_has_sent_before_leaving_is_still_applied() {
    let game = ordering(1000);
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default().with_input_delay(10), link(50, 0.0));
    game_on.play(60);
    let peer = &mut game_on.peers[0];
    let sent = *peer.session.local().resource::<u32>();
    // As a window's frame does, between two updates.
    peer.session.local().send(order(0, sent));
    peer.session.local().leave_game();
    game_on.play(60);
    assert!(sent >= 30 && game_on.served.sim().players().is_empty());
    assert!(orders_of(game_on.served.sim(), 0).into_iter().eq((0..=sent).map(|number| order(0, number))));
}

#[test]
fn a_listed_command_comes_at_its_tick_and_one_that_does_not_fit_is_dropped_everywhere_alike() {
    let list = r#"[{"tick": 20, "command": "Order", "value": {"number": 7, "to": [1, 0, 2], "note": ""}, "player": 1},
        {"tick": 25, "command": "Order", "value": {"number": -1, "to": [1, 0, 2], "note": ""}, "player": 0},
        {"tick": 30, "command": "Order", "value": {"number": 8, "to": [0, 0, 0], "note": ""}}]"#;
    let list = InputList::parse("input.json", list.as_bytes()).unwrap();
    let game = ordering(0).system(|sim| {
        for (player, order) in sim.commands::<Order>() {
            sim.print(format!("{} from {player} at {}", order.number, sim.time.tick));
        }
    });
    let mut game_on = Match::new(&game, &Launch::default().with_players(2), ServerOptions::default(), true);
    game_on.server.wait_for(Lobby::new(1, 0, Duration::from_secs(300)));
    game_on.server.set_host_input(list.clone(), 0, 0);
    game_on.add(&game, JoinOptions::default(), link(150, 0.1));
    game_on.peers[0].client.play_list(list);
    game_on.play_until(|game_on| game_on.served.sim().time.tick == 40);
    game_on.finish();

    for session in [&mut game_on.served, &mut game_on.peers[0].session] {
        let (lines, problems) = output_of(session);
        assert_eq!(lines, ["7 from 1 at 20", "8 from 0 at 30", "8 from 1 at 30"]);
        assert!(problems.len() == 1 && problems[0].contains("from player 0, and is dropped"), "{problems:?}");
    }
}

#[test]
fn a_click_on_a_shared_gui_says_whose_it_was() {
    let game = Game::new()
        .on_start(|sim| {
            sim.spawn("shop", (Guis::from(Gui::new("shop", [Control::new(ControlKind::Button, "Buy")])),));
        })
        .system(|sim| {
            for (used, message) in sim.events::<ControlUsed>().iter().zip(sim.events::<Message>()) {
                sim.print(format!("{} {} {}", used.name, used.player, message.player));
            }
        });
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    for _ in 0..3 {
        game_on.join(&game, JoinOptions::default(), link(100, 0.1));
    }
    for index in [2, 0, 1] {
        let session = &mut game_on.peers[index].session;
        let click = Activation::Click(ControlId::find(session.sim(), None, "Buy").unwrap());
        // Whoever it claims to be from.
        session.queue(click.into());
        game_on.play(100);
    }
    for peer in &mut game_on.peers {
        assert_eq!(output_of(&mut peer.session).0, ["Buy 2 2", "Buy 0 0", "Buy 1 1"]);
    }
}

#[test]
fn events_and_messages_reach_local_code_exactly_once_however_often_their_tick_is_run() {
    /// What a tick saw of both players, which a wrong prediction gets wrong.
    #[derive(Clone, Serialize, Deserialize)]
    struct Stirred(String);

    let game = Game::new()
        .event::<Stirred>("Stirred")
        .system(|sim| {
            let sticks = [0, 1].map(|player| sim.input.player(player).vector("Move"));
            let text = format!("{} {sticks:?}", sim.time.tick);
            sim.emit(Stirred(text.clone()));
            sim.emit(Message::to_game(&text));
        })
        .local_system(|sim, local| {
            local.set_action("Move", Vec2::X * (sim.time.tick / 7 % 4) as f32);
            let messages = local.events::<Message>();
            let events = local.events::<Stirred>();
            assert_eq!(events.len(), messages.len());
            for (event, message) in events.iter().zip(messages) {
                assert_eq!(event.0, *message.name);
                local.print(&event.0);
            }
        });

    let mut game_on = Match::new(&game, &Launch::default().with_players(2), ServerOptions::default(), true);
    game_on.server.wait_for(Lobby::new(1, 0, Duration::from_secs(300)));
    game_on.join(&game, JoinOptions::default(), link(150, 0.2));
    game_on.play(500);

    let on_host = output_of(&mut game_on.served).0;
    let on_guest = output_of(&mut game_on.peers[0].session).0;
    assert!(on_guest.len() > 400 && game_on.peers[0].session.sim().restore_count() > 20);
    assert_eq!(on_guest, on_host[..on_guest.len()]);
}

#[test]
fn a_driven_action_reaches_the_server_and_one_that_is_clamped_warns_its_sender_once() {
    let game = Game::new().local_system(|_, local| {
        let reach = if local.player() == 1 { 500.0 } else { 0.25 };
        local.set_action("Look", glam::vec2(reach, -1.0));
    });
    let mut game_on = Match::new(&game, &Launch::default(), ServerOptions::default(), true);
    game_on.join(&game, JoinOptions::default(), link(50, 0.1));
    game_on.play(60);

    let input = &game_on.served.sim().input;
    assert_eq!(input.player(0).vector("Look"), glam::vec2(0.25, -1.0));
    assert_eq!(input.player(1).vector("Look"), glam::vec2(128.0 - 1.0 / 256.0, -1.0));
    assert_eq!(output_of(&mut game_on.served).1, [""; 0]);
    let warnings = output_of(&mut game_on.peers[0].session).1;
    assert!(warnings.len() == 1 && warnings[0].contains("\"Look\"") && warnings[0].contains("clamps"), "{warnings:?}");
}

#[test]
fn a_silent_players_controls_are_let_go_after_a_second_and_held_again_when_they_are_back() {
    let game = Game::new().local_system(|_, local| local.set_action("Move", Vec2::Y));
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default(), link(20, 0.0));
    game_on.play(30);
    game_on.peers[0].paused_until = game_on.updates + 120;
    for (updates, expected) in [(50, Vec2::Y), (20, Vec2::ZERO), (80, Vec2::Y)] {
        game_on.play(updates);
        assert_eq!(game_on.served.sim().input.vector("Move"), expected);
    }
}

#[test]
fn rewinding_loading_and_editing_are_refused_until_the_network_game_is_over() {
    let mut game_on = Match::new(&runners(), &Launch::default(), ServerOptions::default(), true);
    game_on.join(&runners(), JoinOptions::default(), link(20, 0.0));
    for session in [&mut game_on.served, &mut game_on.peers[0].session] {
        session.queue(Command::edit_resource("Caption", Default::default()));
        for refusal in [session.seek(0).unwrap_err(), session.load("any.save").unwrap_err()] {
            assert!(refusal.to_string().contains("during network play"), "{refusal}");
        }
    }
    game_on.play(10);
    game_on.finish();
    for session in [&mut game_on.served, &mut game_on.peers[0].session] {
        assert_one_says(&output_of(session).1, "cannot be edited during network play");
        session.seek(0).unwrap();
    }
}

#[test]
fn an_error_is_shown_once_and_only_if_its_tick_really_happens() {
    // A guest predicts that the host goes on walking, which the host stops doing at tick 100.
    let game = Game::new().local_system(|sim, local| local.set_action("Move", sim.time.tick < 100)).system(|sim| {
        let is_walking = sim.input.player(0).value("Move") > 0.0;
        if sim.time.tick == 102 {
            sim.report(Diagnostic::error(if is_walking { "only predicted" } else { "planted" }));
        }
    });
    let mut game_on = Match::new(&game, &Launch::default(), ServerOptions::default(), true);
    game_on.join(&game, JoinOptions::default(), link(100, 0.0));
    assert!(game_on.served.sim().time.tick < 85);
    game_on.play(100);
    assert_eq!(output_of(&mut game_on.peers[0].session).1, ["error: planted"]);
}

#[test]
fn when_the_game_quits_everyone_ends_at_that_tick() {
    let game = runners().system(|sim| {
        if sim.time.tick == 150 {
            sim.output(Output::Quit);
        }
    });
    let mut game_on = Match::dedicated(&game, ServerOptions::default());
    game_on.join(&game, JoinOptions::default(), link(100, 0.05));
    game_on.play_until(|game_on| game_on.peers[0].result.is_some());
    assert_eq!(game_on.peers[0].result, Some(Ok(())));
    assert_eq!([game_on.served.sim().time.tick, game_on.peers[0].session.sim().time.tick], [151; 2]);
}
