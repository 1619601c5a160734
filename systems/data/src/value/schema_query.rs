//! Finding out which type a `Deserialize` implementation expects at one place in a value.
//!
//! Serde types name their fields and choices only to a deserializer. So [`ask`] hands the code under test a marker
//! value, and the ordinary [`Reader`](super::Reader) notes here what was asked for when it meets the marker.

use std::cell::Cell;

use super::{Value, ValueError};

const MARKER: &[u8] = b"what belongs here?";

type Names = &'static [&'static str];

/// What a type asked the reader for.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Anything,
    /// A JSON Schema type, by name.
    Simple(&'static str),
    /// An entity reads as an integer, and is written as an id.
    IntegerOrId,
    Choice(Names),
    List(Option<usize>),
    Map,
    Struct(&'static str, Names),
}

#[derive(Clone, Copy)]
enum QueryState {
    Idle,
    Waiting { is_optional: bool },
    Answered { expected: Expected, is_optional: bool },
}

thread_local! {
    // The code under test makes its own readers, so there is nothing else to carry the answer out in.
    static STATE: Cell<QueryState> = const { Cell::new(QueryState::Idle) };
}

/// What `read` expects in place of the value that it is given, and whether null will do. `None` if it never looks.
pub(super) fn ask(read: &mut dyn FnMut(Value)) -> Option<(Expected, bool)> {
    STATE.set(QueryState::Waiting { is_optional: false });
    read(Value::Bytes(MARKER.into()));
    match STATE.replace(QueryState::Idle) {
        QueryState::Answered { expected, is_optional } => Some((expected, is_optional)),
        _ => None,
    }
}

/// Whether `value` is the marker of a query that has no answer yet.
pub(super) fn is_marker(value: &Value) -> bool {
    matches!(value, Value::Bytes(bytes) if **bytes == *MARKER && matches!(STATE.get(), QueryState::Waiting { .. }))
}

/// Notes that the marker stands where an `Option` is expected.
pub(super) fn note_optional() {
    STATE.set(QueryState::Waiting { is_optional: true });
}

/// Notes what is expected in the marker's place, and gives the error that ends the read.
pub(super) fn answer(expected: Expected) -> ValueError {
    let is_optional = matches!(STATE.get(), QueryState::Waiting { is_optional: true });
    STATE.set(QueryState::Answered { expected, is_optional });
    ValueError::new("this value only asks what belongs in its place")
}
