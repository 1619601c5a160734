//! Lantern Isle with several players.

use std::net::UdpSocket;

use serde_json::json;
use tickstone::script::Val;
use tickstone::ui::{Activation, ControlId};

use super::*;
use crate::support::{RunningCommand, entities};

/// A game as a dedicated server starts it, which these players have then joined.
fn served(players: &[u8]) -> Session {
    let mut session = Session::start(&isle::game(), &Launch::default().with_no_players()).unwrap();
    session.run(2).unwrap();
    for &player in players {
        session.queue(Command::player_joined(player, "Fox"));
    }
    session.run(3).unwrap();
    session
}

/// The players' foxes, oldest first.
fn foxes(session: &Session) -> Vec<Entity> {
    session.sim().find_tagged("Player")
}

fn place_of(session: &Session, id: &str) -> Vec3 {
    session.sim().world_position(session.sim().find(id).unwrap())
}

fn put(session: &mut Session, fox: Entity, position: Vec3) {
    session.sim_mut().set_world_pose(fox, position, Quat::IDENTITY);
}

fn script_field(session: &Session, entity: Entity, script: &str, field: &str) -> Val {
    session.sim().script_fields(entity, script).unwrap().get(field).unwrap().clone()
}

#[test]
fn advice_and_checkpoints_are_each_players_own_and_a_checkpoint_outlasts_leaving() {
    let mut session = served(&[0, 1]);
    let [mine, theirs] = foxes(&session)[..] else { panic!("two players have two foxes") };
    let start = session.sim().world_position(mine);
    let hint = place_of(&session, "hint-4");
    put(&mut session, theirs, hint);
    session.run(5).unwrap();
    assert!(shown(&mut session, "Advice").text.contains("opens the menu"));

    for player in [0, 1] {
        session.queue(Command::player_left(player));
    }
    session.run(2).unwrap();
    assert_eq!(foxes(&session), []);
    for player in [0, 1] {
        session.queue(Command::player_joined(player, "Fox"));
    }
    session.run(5).unwrap();
    for (player, (fox, expected)) in (0..).zip(foxes(&session).into_iter().zip([start, hint])) {
        assert!(session.sim().world_position(fox).distance(expected) < 0.2);
        let camera = session.sim().active_camera(player).unwrap();
        assert!(session.sim().world_position(camera).distance(expected) < 9.0);
    }

    let mine = foxes(&session)[0];
    put(&mut session, mine, hint);
    session.run(5).unwrap();
    assert_eq!(shown(&mut session, "Advice").text, "Lean on a crate to push it.");
    assert_eq!(session.take_output(), []);
}

#[test]
fn every_seat_has_firm_ground_and_a_player_may_come_and_go_in_one_tick() {
    let seats: Vec<u8> = (0..32).collect();
    let mut session = served(&seats);
    session.queue(Command::player_left(0));
    session.run(1).unwrap();
    session.queue(Command::player_joined(0, "Fox"));
    session.queue(Command::player_left(0));
    session.run(20).unwrap();
    assert_eq!(foxes(&session).len(), 31);
    assert!(foxes(&session).into_iter().all(|fox| session.sim().is_grounded(fox)));
    assert_eq!(session.take_output(), []);
}

#[test]
fn the_ferry_carries_two_and_the_counter_shows_only_ones_own_blocks() {
    let mut session = served(&[0, 1]);
    for fox in foxes(&session) {
        put(&mut session, fox, vec3(2.0, 5.25, 28.0));
    }
    session.queue(Command::input("Move", [0.0, -0.2]));
    session.run(30).unwrap();
    session.queue(Command::input("Move", [0.0, 0.0]));
    tap(&mut session, "Dig");
    assert_eq!(shown(&mut session, "Blocks").text, "Blocks 1");

    // It waits for two seconds, and then takes four to cross 8.9 metres.
    let deck = place_of(&session, "ferry") + Vec3::Y * 0.75;
    for fox in foxes(&session) {
        put(&mut session, fox, deck);
    }
    session.run(340).unwrap();
    for fox in foxes(&session) {
        assert!(session.sim().world_position(fox).distance(deck + Vec3::X * 8.9) < 0.3);
    }
}

#[test]
fn foxes_cannot_hide_in_each_other_and_one_may_leave_while_an_owl_watches_it() {
    let mut session = served(&[1, 2]);
    let start = session.sim().world_position(foxes(&session)[1]);
    let guard = session.sim().world_transform(session.sim().find("guard").unwrap());
    // Each one's middle is inside the other.
    for (fox, aside) in foxes(&session).into_iter().zip([0.1, -0.1]) {
        put(&mut session, fox, guard.position + guard.forward() * 2.0 + guard.rotation * Vec3::X * aside);
    }
    session.run(30).unwrap();
    let guard = session.sim().find("guard").unwrap();
    // It takes 0.8 seconds to be sure.
    assert!(matches!(script_field(&session, guard, "guard", "suspicion"), Val::Float(0.5..)));

    session.queue(Command::player_left(1));
    session.run(40).unwrap();
    assert!(session.sim().world_position(foxes(&session)[0]).distance(start) < 0.2);
    assert_eq!(session.take_output(), []);
}

#[test]
fn players_win_together_with_seat_0_empty_and_play_again() {
    let mut session = served(&[1, 5]);
    for (index, ember) in session.sim().find_tagged("Ember").into_iter().enumerate() {
        let (fox, position) = (foxes(&session)[index % 2], session.sim().world_position(ember));
        put(&mut session, fox, position);
        session.run(4).unwrap();
    }
    assert_eq!(shown(&mut session, "Embers").text, "Embers 6 / 6");
    let (fox, altar) = (foxes(&session)[0], place_of(&session, "altar"));
    put(&mut session, fox, altar);
    session.run(5).unwrap();

    session.queue(Command::player_joined(2, "Late"));
    session.run(190).unwrap();
    let cheering = |session: &Session| -> Vec<bool> {
        foxes(session)
            .into_iter()
            .map(|fox| matches!(script_field(session, fox, "hero", "cheering"), Val::Bool(true)))
            .collect()
    };
    assert_eq!(cheering(&session), [true; 3]);
    assert!(session.sim().control("Victory").unwrap().visible);

    let again = ControlId::find(session.sim(), None, "Again").unwrap();
    session.queue(Activation::Click(again).by_player(5));
    session.run(8).unwrap();
    assert_eq!(cheering(&session), [false; 3]);
    assert_eq!(session.sim().find_tagged("Ember").len(), 6);
    assert_eq!(session.take_output(), []);
}

/// A player's machine, with an input list that opens the menu, types a name, and presses the button that comes
/// `tabs` after that field.
fn machine(port: u16, name: &str, tabs: usize) -> Project {
    let mut list = Vec::new();
    for step in format!("escape {} name {} enter", "tab ".repeat(14), "tab ".repeat(tabs)).split_whitespace() {
        let tick = 2 * list.len() + 3;
        if step == "name" {
            list.push(json!({"tick": tick, "text": name}));
        } else {
            list.push(json!({"tick": tick, "key": step, "value": 1}));
            list.push(json!({"tick": tick + 1, "key": step, "value": 0}));
        }
    }
    let settings = json!({"port": port}).to_string();
    Project::new().with("menu.json", json!(list).to_string()).with("data/tickstone/settings.json", settings)
}

fn start(machine: &Project, arguments: &str) -> RunningCommand {
    RunningCommand::start(machine.command(arguments).env("TICKSTONE_DATA", machine.path("data")))
}

#[test]
fn two_players_who_begin_together_have_no_error() {
    let result = Project::new().run("together --headless --address 127.0.0.1:0 --ticks 20").succeeds();
    assert!(!result.stderr.contains("error"), "{}", result.stderr);
}

#[test]
fn one_program_hosts_from_its_menu_and_others_join_walk_and_dig() {
    let port = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let play = "run --headless --input menu.json --ticks 999999";
    let (ann, bo) = (machine(port, "Ann", 3), machine(port, "Bo", 5));
    let host = start(&ann, play);
    host.wait_for("you are player 0");
    let guest = start(&bo, play);
    guest.wait_for("you are player 1");
    host.wait_for("player 1 (Bo) has joined");

    // There is turf behind the paving.
    let walk = r#"[{"tick": 5, "action": "Move", "value": [0, -1]}, {"tick": 50, "action": "Move", "value": [0, 0]},
        {"tick": 70, "action": "Dig", "value": 1}]"#;
    let cy = Project::new().with("walk.json", walk);
    let join = format!("join 127.0.0.1:{port} --name Cy --headless --input walk.json --ticks 100 --dump end.json");
    let result = start(&cy, &join).finish().succeeds();
    assert!(!result.stderr.contains("warning"), "{}", result.stderr);

    let end = cy.json("end.json");
    let mut deeds = Vec::new();
    for fox in entities(&end).iter().filter(|entity| entity["tag"] == "Player") {
        let has_walked = fox["position"][2].as_f64().unwrap() > 28.0;
        deeds.push((has_walked, fox["scripts"]["digger"]["carried"].as_array().unwrap().len()));
    }
    assert_eq!(deeds, [(false, 0), (false, 0), (true, 1)]);
    assert_eq!(end["local"]["quest"]["names"]["markers"].as_array().unwrap().len(), 2);
}
