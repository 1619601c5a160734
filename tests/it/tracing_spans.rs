//! A game's own `tracing` subscriber hears of ticks, systems and loads.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex};

use tickstone::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Metadata, Subscriber};

use crate::support::Project;

/// Notes each new span as its name and its fields.
#[derive(Clone, Default)]
struct SpanLog(Arc<Mutex<Vec<String>>>);

impl Subscriber for SpanLog {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let mut line = span.metadata().name().to_owned();
        span.record(&mut |field: &Field, value: &dyn Debug| write!(line, " {field}={value:?}").unwrap());
        self.0.lock().unwrap().push(line);
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

fn wander(_: &mut Sim) {}

#[test]
fn loading_a_level_and_each_system_of_each_tick_have_a_span() {
    let project = Project::new().with("main.scene.json", r#"{"version": 5, "entities": []}"#);
    // With only one subscriber alive, `tracing` would let another test's thread, which has none, switch a span off for all.
    let _second_subscriber = Dispatch::new(SpanLog::default());
    let log = SpanLog::default();
    tracing::subscriber::with_default(log.clone(), || {
        let mut session = Session::start(&Game::new().system(wander), &Launch::level(project.root())).unwrap();
        session.run(2).unwrap();
    });

    let spans = log.0.lock().unwrap();
    let count = |wanted: &str| spans.iter().filter(|span| *span == wanted).count();
    assert_eq!(count(r#"commit level path="main.scene.json""#), 1, "{spans:#?}");
    assert_eq!((count("tick tick=0"), count("tick tick=1")), (1, 1));
    assert_eq!((count(r#"system name="wander""#), count(r#"system name="physics""#)), (2, 2));
}
