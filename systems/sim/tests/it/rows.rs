//! Rows and their handlers.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Document, Value, ValuePath};
use tickstone_sim::{Attachment, Handler, Registry, Row, Sim};

use crate::{Health, Log, diagnostics, game, log};

/// `ID` makes each use a type of its own, so that it can be ordered.
struct Logging<const ID: u8>(&'static [&'static str]);

impl<const ID: u8> Handler for Logging<ID> {
    fn types(&self) -> Vec<&str> {
        self.0.to_vec()
    }

    fn apply(&self, sim: &mut Sim, _: Entity, rows: &mut [Row]) {
        let kinds: Vec<_> =
            rows.iter().map(|row| format!("{}{}", row.kind(), if row.is_new() { "" } else { " again" })).collect();
        log(sim, kinds.join(" + "));
        for row in rows {
            row.set_handle(7);
        }
    }

    fn remove(&self, sim: &mut Sim, _: Entity, row: &Attachment) {
        log(sim, format!("free {} {}", row.kind, row.handle));
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Aim {
    target: Option<Entity>,
}

fn load(rows: &str) -> (Sim, Entity) {
    let mut sim = game(|registry| {
        registry
            .component::<Aim>("Aim")
            .handler(Logging::<0>(&["SCRIPT"]))
            .handler(Logging::<1>(&["COLLIDER", "RIGIDBODY"]))
            .order_handler::<Logging<1>>()
            .order_handler::<Logging<0>>()
    });
    let document = Arc::new(Document::parse("keep.scene.json", rows.as_bytes()).unwrap());
    let count = document.value().as_list().unwrap().len();
    let gate = sim.spawn("Gate", ());
    sim.apply_rows([(
        gate,
        (0..count).map(|index| Row::in_document(&document, ValuePath::default().then(index))).collect(),
    )]);
    (sim, gate)
}

fn kinds(sim: &Sim, entity: Entity) -> Vec<String> {
    sim.attachments(entity).rows().iter().map(|row| row.kind.to_string()).collect()
}

#[test]
fn each_handler_runs_once_in_table_order_with_all_of_its_rows() {
    let (sim, gate) =
        load(r#"[{"type": "script"}, {"type": "Collider"}, {"type": "TAG", "tag": "Door"}, {"type": "RIGIDBODY"}]"#);
    assert_eq!(sim.resource::<Log>().0, ["COLLIDER + RIGIDBODY", "SCRIPT"]);
    assert_eq!(kinds(&sim, gate), ["TAG", "COLLIDER", "RIGIDBODY", "SCRIPT"]);
    assert_eq!(sim.find_tagged("Door"), [gate]);
}

#[test]
fn a_handler_that_takes_a_type_over_runs_where_the_old_one_did() {
    let sim = game(|registry| {
        registry.handler(Logging::<0>(&["FIRST"])).order_handler::<Logging<0>>();
        registry.handler(Logging::<1>(&["SECOND"])).order_handler::<Logging<1>>();
        registry.handler(Logging::<2>(&["OWN"])).handler(Logging::<2>(&["FIRST"]))
    });
    let in_capitals: Vec<_> = sim.registry().row_types().filter(|kind| *kind == kind.to_uppercase()).collect();
    assert_eq!(in_capitals, ["TAG", "FIRST", "SECOND", "OWN"]);
}

#[test]
fn handlers_of_one_prefix_share_a_place_with_those_that_come_later() {
    let sim = game(|registry| {
        registry.handler(Logging::<0>(&["LAST"])).handler(Logging::<1>(&["UI_BUTTON"]));
        registry.order_handlers_with_prefix("UI_").order_handler::<Logging<0>>().handler(Logging::<2>(&["UI_DIAL"]))
    });
    assert_eq!(sim.registry().row_types().take(4).collect::<Vec<_>>(), ["TAG", "UI_BUTTON", "UI_DIAL", "LAST"]);
}

#[test]
fn a_game_that_already_had_the_name_of_a_new_row_type_is_undisturbed() {
    let play = |mut registry: Registry| {
        registry.begin_game().resource::<Log>("Log").component::<Health>("DECAL");
        registry.handler(Logging::<0>(&["EARLY"])).handler(Logging::<0>(&["ROPE"]));
        let mut sim = Sim::new(registry, 0);
        let wall = sim.spawn("Wall", ());
        let decal = Row::new("decal", Value::map([("points", 3.into())]));
        sim.apply_rows([(wall, vec![Row::new("ROPE", Value::Null), Row::new("EARLY", Value::Null), decal])]);
        assert_eq!(kinds(&sim, wall), ["DECAL", "EARLY", "ROPE"]);
        sim.hash()
    };
    let mut newer = Registry::new();
    newer.added_handler(Logging::<1>(&["DECAL", "ROPE"])).order_handler::<Logging<1>>();
    assert_eq!(play(newer), play(Registry::new()));
}

#[test]
fn a_registered_component_loads_by_name_with_its_references() {
    let (sim, gate) =
        load(r#"[{"type": "Health", "name": "a label", "points": 3.0}, {"type": "aim", "target": "Gate"}]"#);
    assert_eq!(sim.get::<Health>(gate), Some(Health { points: 3 }));
    assert_eq!(sim.get::<Aim>(gate).unwrap().target, Some(gate));
    assert_eq!(diagnostics(&sim), "");
}

#[test]
fn an_unknown_type_warns_and_a_bad_field_is_an_error_and_neither_leaves_a_row() {
    let (sim, gate) = load("[{\"type\": \"COLIDER\"},\n {\"type\": \"Health\", \"points\": \"many\"}]");
    let said = diagnostics(&sim);
    assert!(
        said.contains("warning: unknown component type \"COLIDER\"") && said.contains("mean \"COLLIDER\""),
        "{said}"
    );
    assert!(said.contains("keep.scene.json:2:31 (entity \"Gate\", Health.points)"), "{said}");
    assert_eq!((sim.error_count(), kinds(&sim, gate).len()), (1, 0));
}

#[test]
fn rows_change_at_run_time_with_their_live_objects_and_shortcuts() {
    let (mut sim, gate) = load(r#"[{"type": "COLLIDER"}, {"type": "TAG", "tag": "Old"}]"#);
    sim.attach(gate, "rigidbody", Value::Null).unwrap();
    sim.attach(gate, "TAG", Value::map([("tag", "New".into())])).unwrap();
    assert_eq!(&*sim.tag(gate), "New");
    sim.detach(gate, 1).unwrap();
    assert_eq!(&*sim.tag(gate), "Old");
    assert!(sim.detach_first(gate, "COLLIDER").unwrap());
    sim.destroy(gate);
    sim.step(&[]);
    let expected = ["COLLIDER", "COLLIDER again + RIGIDBODY", "free COLLIDER 7", "RIGIDBODY again", "free RIGIDBODY 7"];
    assert_eq!(sim.resource::<Log>().0, expected);
}

#[test]
fn a_refused_row_gives_its_reason_to_the_caller_alone() {
    let (mut sim, gate) = load("[]");
    assert!(sim.attach(gate, "Health", Value::Null).unwrap_err().message().contains("\"points\" is missing"));
    assert_eq!((sim.error_count(), diagnostics(&sim).as_str()), (0, ""));
}
