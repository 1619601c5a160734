//! Collision and trigger events, and the messages of colliders.

use glam::{Vec3, vec3};
use serde_json::{Value as Json, json};
use tickstone_physics::{Collider, CollisionEnter, CollisionExit, SimPhysics, TriggerEnter, TriggerExit};
use tickstone_sim::{Message, Sim};

use crate::support::*;

/// The events that one entity gets over some ticks, with `before` run ahead of each tick.
pub fn events_of(sim: &mut Sim, id: &str, ticks: u32, before: impl Fn(&mut Sim)) -> Vec<&'static str> {
    let listener = sim.entity(id);
    let mut events = Vec::new();
    for _ in 0..ticks {
        before(sim);
        sim.run(1);
        events.extend(sim.events::<CollisionEnter>().iter().map(|event| (event.entity, "hit")));
        events.extend(sim.events::<CollisionExit>().iter().map(|event| (event.entity, "part")));
        events.extend(sim.events::<TriggerEnter>().iter().map(|event| (event.entity, "enter")));
        events.extend(sim.events::<TriggerExit>().iter().map(|event| (event.entity, "exit")));
    }
    events.into_iter().filter(|&(entity, _)| entity == listener).map(|(_, name)| name).collect()
}

fn zone(at: [f32; 3], size: [f32; 3]) -> Json {
    with(slab("zone", at, size), "rows", json!([{"type": "COLLIDER", "isTrigger": true}]))
}

#[test]
fn a_default_character_walks_through_a_default_trigger_with_one_enter_and_one_exit() {
    for listener in ["zone", "hero"] {
        let mut sim = level(json!([floor(), zone([3.0, 0.5, 0.0], [1.0; 3]), hero([0.0; 3])]));
        sim.run(2);
        let walk = |sim: &mut Sim| sim.walk(sim.entity("hero"), Vec3::X * 4.0);
        assert_eq!(events_of(&mut sim, listener, 90, walk), ["enter", "exit"]);
        assert_near(sim.at("hero").x, 6.0, 1e-3);
    }
}

#[test]
fn a_crate_that_lands_and_sleeps_is_hit_once() {
    let mut sim = level(json!([floor(), body("it", "BOX", [0.0, 0.55, 0.0], json!({}))]));
    assert_eq!(events_of(&mut sim, "it", 240, |_| {}), ["hit"]);
    assert_eq!(sim.collisions().count(), 1);
    sim.set_velocity(sim.entity("it"), Vec3::Y * 5.0);
    assert_eq!(events_of(&mut sim, "floor", 10, |_| {}), ["part"]);
}

#[test]
fn a_contact_gives_each_side_the_point_its_own_normal_and_the_impulse() {
    for speed in [3.0, 30.0] {
        let mut sim = weightless(json!([
            floor(),
            body("it", "SPHERE", [1.0, 2.03, 2.0], json!({"mass": 2, "restitution": 0.5}))
        ]));
        let it = sim.entity("it");
        sim.set_velocity(it, Vec3::NEG_Y * speed);
        for _ in 0..60 {
            sim.run(1);
            if !sim.events::<CollisionEnter>().is_empty() {
                break;
            }
        }
        let events = sim.events::<CollisionEnter>();
        assert_eq!(events.len(), 2);
        for CollisionEnter { entity, contact, .. } in events {
            assert_close(contact.point, vec3(1.0, 0.0, 2.0), 0.02);
            assert_close(contact.normal, if entity == it { Vec3::Y } else { Vec3::NEG_Y }, 1e-3);
            assert_near(contact.impulse, 2.0 * speed * 1.5, speed * 0.3);
            assert_near(contact.distance, 0.0, 0.05);
        }
    }
}

#[test]
fn a_resting_contact_bears_the_weight() {
    let mut sim = level(json!([floor(), body("it", "BOX", [0.0, 0.5, 0.0], json!({"mass": 3}))]));
    sim.run(15);
    assert_near(sim.contact(sim.entity("it"), sim.entity("floor")).unwrap().impulse, 3.0 * G * DT, 0.02);
}

#[test]
fn a_fast_ball_is_noticed_by_a_thin_trigger() {
    let ball = with(body("it", "SPHERE", [0.0; 3], json!({})), "scale", json!([0.1, 0.1, 0.1]));
    let mut sim = weightless(json!([zone([10.5, 0.0, 0.0], [0.05, 9.0, 9.0]), ball]));
    sim.set_velocity(sim.entity("it"), Vec3::X * 120.0);
    assert_eq!(events_of(&mut sim, "zone", 20, |_| {}), ["enter", "exit"]);
}

#[test]
fn a_removed_crate_leaves_its_trigger() {
    let ways: [fn(&mut Sim); 3] = [
        |sim| sim.destroy(sim.entity("it")),
        |sim| sim.world.despawn(sim.entity("it")).unwrap(),
        |sim| sim.put("it", Vec3::X * 50.0),
    ];
    for remove in ways {
        let mut sim = level(json!([floor(), zone([0.0; 3], [4.0; 3]), body("it", "BOX", [0.0, 0.5, 0.0], json!({}))]));
        assert_eq!(events_of(&mut sim, "zone", 200, |_| {}), ["enter"]);
        remove(&mut sim);
        assert_eq!(events_of(&mut sim, "zone", 5, |_| {}), ["exit"]);
    }
}

#[test]
fn a_rebuilt_body_neither_leaves_nor_enters_again() {
    let mut sim = level(json!([floor(), zone([0.0; 3], [4.0; 3]), body("it", "BOX", [0.0, 0.5, 0.0], json!({}))]));
    sim.run(30);
    sim.add_collider(sim.entity("it"), Collider::sphere(0.2)).unwrap();
    assert_eq!(events_of(&mut sim, "it", 30, |_| {}), [""; 0]);
}

#[test]
fn whatever_is_moved_into_a_trigger_or_a_trigger_into_it_is_noticed() {
    let rows = [
        json!({"type": "RIGIDBODY", "bodyType": "ANIMATED"}),
        json!({"type": "RIGIDBODY", "startAsleep": true}),
        json!({"type": "TAG"}),
    ];
    for row in rows {
        for (mover, from) in [("it", 5.0), ("zone", 0.0)] {
            // Scenery that has never moved is not noticed, or every spinning coin would report the floor.
            let is_scenery = mover == "zone" && row["type"] == "TAG";
            let expected: &[&str] = if is_scenery { &[] } else { &["enter", "exit"] };
            let mut sim = weightless(json!([
                zone([0.0; 3], [1.0; 3]),
                with_row(slab("it", [5.0, 0.0, 0.0], [1.0; 3]), row.clone())
            ]));
            sim.run(100);
            let start = sim.time.tick;
            let slide =
                |sim: &mut Sim| sim.put(mover, Vec3::X * (from + (2.5 - from) * (sim.time.tick - start) as f32 / 10.0));
            assert_eq!(events_of(&mut sim, "zone", 40, slide), expected, "{mover} with {row}");
        }
    }
}

#[test]
fn a_trigger_that_stands_in_the_floor_does_not_report_it() {
    let mut sim = level(json!([floor(), zone([0.0; 3], [2.0; 3])]));
    assert_eq!(events_of(&mut sim, "zone", 5, |_| {}), [""; 0]);
}

#[test]
fn event_messages_are_pooled_filtered_by_tag_and_come_from_the_other_entity() {
    let message = |when, name, tag| json!({"when": when, "target": "judge", "message": name, "filterTag": tag});
    let hoop = json!({"type": "COLLIDER", "autoFit": false, "size": [9, 0.2, 9], "center": [0, 3, 0], "isTrigger": true,
        "eventMessages": [{"target": "judge", "message": "in"}, message("COLLISION_ENTER", "thud", "Ball"), {"target": null}]});
    let ground = json!({"type": "COLLIDER", "autoFit": false, "size": [9, 1, 9],
        "eventMessages": [message("TRIGGER_EXIT", "goal", "Ball"), message("collision_exit", "gone", "Ball")]});
    let ball = with_row(body("ball", "SPHERE", [0.0, 4.0, 0.0], json!({})), json!({"type": "TAG", "tag": "Ball"}));
    let mut sim = level(
        json!([{"id": "court", "rows": [hoop, ground]}, ball, body("crate", "BOX", [3.0, 5.0, 0.0], json!({})), {"id": "judge"}]),
    );

    let [judge, ball, stray] = ["judge", "ball", "crate"].map(|id| sim.entity(id));
    let collect = |sim: &mut Sim, ticks: u32| {
        let mut received = Vec::new();
        for _ in 0..ticks {
            sim.run(1);
            for message in sim.events::<Message>() {
                assert_eq!(message.target, Some(judge));
                received.push((message.name.to_string(), message.source.unwrap()));
            }
        }
        received
    };
    let expected = [("in", ball), ("in", stray), ("goal", ball), ("thud", ball)];
    assert_eq!(collect(&mut sim, 120)[..4], expected.map(|(name, source)| (name.to_owned(), source)));
    sim.destroy(ball);
    sim.remove_destroyed();
    assert_eq!(collect(&mut sim, 2), [("gone".to_owned(), ball)]);
}

#[test]
fn an_unknown_message_target_warns_and_keeps_the_collider() {
    let row = json!({"type": "COLLIDER", "eventMessages": [{"target": "nobody", "message": "hello"}]});
    let sim = load(json!({}), json!([{"id": "it", "mesh": "BOX", "rows": [row]}]));
    assert_mentions(&sim.problems(), &["warning", "nobody", "COLLIDER.eventMessages[0].target"]);
    assert!(sim.has_body(sim.entity("it")));
}
