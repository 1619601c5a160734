//! Both ways between the players' sides and the game, on a network that loses packets and so causes rollbacks.

use tickstone_sim::Message;
use tickstone_ui::{Activation, Control, ControlId, ControlKind, ControlUsed, Gui, Guis};

use super::*;
use crate::{Local, Recording};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    number: u32,
    to: Vec3,
    note: String,
}

/// Each order that the game has got, with its sender.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Orders(Vec<(u8, Order)>);

/// Its coordinates are far finer and far larger than an action's, and every tenth needs several frames.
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

fn start(network: &Rc<Network>, games: &[Game], players: u8, ticks: u64, delay: u8, list: &str) -> Vec<NetDriver> {
    let mut peers = Vec::new();
    for connected in network.connect(games, players) {
        let settings = NetSettings {
            input: InputList::parse("input.json", list.as_bytes()).unwrap(),
            ticks: Some(ticks),
            input_delay: delay,
            timeout: Duration::from_secs(60),
            desync_folder: Default::default(),
        };
        peers.push(NetDriver::new(connected, settings).unwrap());
    }
    peers
}

fn play_to_the_end(network: &Network, peers: &mut [NetDriver]) {
    assert_eq!(network.play(peers, |_| false), vec![Ok(()); peers.len()]);
}

fn warnings(peer: &mut NetDriver) -> Vec<String> {
    let mut warnings = Vec::new();
    for output in peer.session.take_output() {
        if let Output::Diagnostic(warning) = output {
            warnings.push(warning.to_string());
        }
    }
    warnings
}

#[test]
fn commands_arrive_exactly_once_in_order_and_from_their_sender_and_the_recording_replays() {
    for delay in [0, 2] {
        let network = Network::new(0.2, 0.1);
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("match.replay");
        let mut peers = start(&network, &vec![ordering(100); 4], 3, 200, delay, "[]");
        peers[1].session.record(&file).unwrap();
        play_to_the_end(&network, &mut peers);

        for peer in &mut peers {
            let sim = peer.session.sim();
            assert_eq!(sim.resource::<Orders>().0.len(), 300, "what the spectator sends is dropped");
            for player in 0..3 {
                assert!(orders_of(sim, player).into_iter().eq((0..100).map(|number| order(player, number))));
            }
            assert_eq!(warnings(peer), [""; 0]);
        }
        assert!(peers[1].session.sim().restore_count() > 20);

        peers[1].session.finish_recording().unwrap();
        let replayed = Recording::open(&file).unwrap().replay(&ordering(0)).unwrap();
        assert_eq!(replayed.sim().hash(), peers[0].session.sim().hash());
    }
}

#[test]
fn when_a_player_leaves_none_of_the_others_own_commands_is_lost_in_the_input_delay() {
    let network = Network::new(0.0, 0.0);
    let mut peers = start(&network, &[ordering(100), ordering(100)], 2, 200, 4, "[]");
    network.play(&mut peers, |sim| sim.time.tick >= 60);
    peers.pop();
    play_to_the_end(&network, &mut peers);
    assert!(orders_of(peers[0].session.sim(), 0).into_iter().eq((0..100).map(|number| order(0, number))));
}

#[test]
fn a_spectator_far_behind_four_players_who_send_all_they_may_catches_up() {
    let flood = |sim: &Sim, local: &mut Local| {
        let mut random = Rng::new(sim.time.tick * 8 + u64::from(local.player()));
        let noise: Vec<u8> = (0..178).map(|_| random.bits() as u8).collect();
        local.send(tickstone_data::Value::Bytes(noise.into()));
    };
    let game = Game::new().player_command::<tickstone_data::Value>("noise").local_system(flood);
    let network = Network::new(0.0, 0.0);
    let mut peers = start(&network, &vec![game; 5], 4, 150, 2, "[]");
    network.play(&mut peers, |sim| sim.time.tick >= 10);
    for _ in 0..150 {
        network.next_frame();
        for player in &mut peers[..4] {
            player.advance(None).unwrap();
        }
    }
    // All that was sent to the spectator meanwhile is lost, so that it must come in one packet.
    network.in_flight.borrow_mut().retain(|datagram| datagram.to != network.port(4).address);
    let deadline = network.frame.get() + 2000;
    assert_eq!(network.play(&mut peers, |_| network.frame.get() > deadline), vec![Ok(()); 5]);
}

#[test]
fn a_listed_command_comes_at_its_tick_and_one_that_does_not_fit_is_dropped_everywhere_alike() {
    let list = r#"[{"tick": 20, "command": "Order", "value": {"number": 7, "to": [1, 0, 2], "note": ""}, "player": 1},
        {"tick": 25, "command": "Order", "value": {"number": -1, "to": [1, 0, 2], "note": ""}, "player": 0},
        {"tick": 30, "command": "Order", "value": {"number": 8, "to": [0, 0, 0], "note": ""}}]"#;
    let game = ordering(0).system(|sim| {
        for (player, order) in sim.commands::<Order>() {
            sim.print(format!("{} from {player} at {}", order.number, sim.time.tick));
        }
    });
    let network = Network::new(0.1, 0.0);
    let mut peers = start(&network, &[game.clone(), game], 2, 40, 0, list);
    play_to_the_end(&network, &mut peers);
    for peer in &mut peers {
        let (lines, problems): (Vec<_>, Vec<_>) =
            peer.session.take_output().into_iter().partition(|output| matches!(output, Output::Print(_)));
        assert_eq!(
            lines,
            ["7 from 1 at 20", "8 from 0 at 30", "8 from 1 at 30"].map(|line| Output::Print(line.into()))
        );
        let [Output::Diagnostic(warning)] = &problems[..] else { panic!("{problems:?}") };
        assert!(!warning.is_error() && warning.to_string().contains("from player 0, and is dropped"), "{warning}");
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
    let network = Network::new(0.1, 0.0);
    let mut peers = start(&network, &vec![game; 3], 3, 60, 0, "[]");
    for (tick, player) in [(10, 2), (30, 0), (50, 1)] {
        network.play(&mut peers, |sim| sim.time.tick >= tick - 5);
        let session = &mut peers[player].session;
        session.side.send(Activation::Click(ControlId::find(session.sim(), None, "Buy").unwrap()).into());
    }
    play_to_the_end(&network, &mut peers);
    for peer in &mut peers {
        assert_eq!(
            peer.session.take_output(),
            ["Buy 2 2", "Buy 0 0", "Buy 1 1"].map(|line| Output::Print(line.into()))
        );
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
        .local_system(|_, local| {
            let messages = local.events::<Message>();
            let events = local.events::<Stirred>();
            assert_eq!(events.len(), messages.len());
            for (event, message) in events.iter().zip(messages) {
                assert_eq!(event.0, *message.name);
                local.print(&event.0);
            }
        });

    let ticks = 400;
    let mut expected = Vec::new();
    let mut sticks = [glam::Vec2::ZERO; 2];
    let lists = [0, 1].map(|player| random_input(player, ticks));
    for tick in 0..ticks {
        for (stick, list) in sticks.iter_mut().zip(&lists) {
            if let Some(change) = list.changes_of(0, tick).find(|change| &*change.action == "Move") {
                *stick = change.value;
            }
        }
        expected.push(Output::Print(format!("{tick} {sticks:?}")));
    }

    let network = Network::new(0.2, 0.0);
    let mut peers = network.start(&vec![game; 3], 2, ticks, Path::new(""));
    play_to_the_end(&network, &mut peers);
    for (id, peer) in peers.iter_mut().enumerate() {
        assert_eq!(peer.session.sim().restore_count() > 20, id < 2);
        // The last ticks are confirmed after the last frame of the game.
        peer.session.run_frame(crate::local::FrameTime::one_tick(0.0));
        assert!(peer.session.take_output() == expected, "peer {id}");
    }
}

#[test]
fn a_driven_action_reaches_the_peers_and_one_that_is_clamped_warns_its_sender_once() {
    let game = Game::new().local_system(|_, local| {
        let reach = if local.player() == 1 { 500.0 } else { 0.25 };
        local.set_action("Look", glam::vec2(reach, -1.0));
    });
    let network = Network::new(0.1, 0.0);
    let mut peers = start(&network, &[game.clone(), game], 2, 30, 0, "[]");
    play_to_the_end(&network, &mut peers);

    let input = &peers[0].session.sim().input;
    assert_eq!(input.player(0).vector("Look"), glam::vec2(0.25, -1.0));
    assert_eq!(input.player(1).vector("Look"), glam::vec2(128.0 - 1.0 / 256.0, -1.0));
    assert_eq!(warnings(&mut peers[0]), [""; 0]);
    let [warning] = &warnings(&mut peers[1])[..] else { panic!() };
    assert!(warning.contains("\"Look\"") && warning.contains("clamps"), "{warning}");
}
