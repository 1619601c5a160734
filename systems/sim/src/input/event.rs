//! A change to an action, and the events that it causes.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Players are numbered from 0 up to, but not including, this.
pub const MAX_PLAYERS: u8 = 32;

/// The largest value of an action, in either direction, that network play carries.
pub const MAX_ACTION_VALUE: f32 = 128.0;

/// What an action can be set to: a `bool`, an `f32` or a `Vec2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActionValue(pub Vec2);

impl From<bool> for ActionValue {
    fn from(is_pressed: bool) -> Self {
        f32::from(is_pressed).into()
    }
}

impl From<f32> for ActionValue {
    fn from(amount: f32) -> Self {
        Self(Vec2::new(amount, 0.0))
    }
}

impl From<Vec2> for ActionValue {
    fn from(stick: Vec2) -> Self {
        Self(stick)
    }
}

/// A new value for one player's action, which holds until the next change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputChange {
    /// Whose action it is.
    pub player: u8,
    /// `"Jump"` or `"Player/Jump"`.
    pub action: Arc<str>,
    /// A button or an axis uses only `x`.
    pub value: Vec2,
}

/// The event for each step in the life of an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActionEvent {
    /// Whose action it is.
    pub player: u8,
    /// The map's name.
    pub map: Arc<str>,
    /// The action's name.
    pub action: Arc<str>,
    /// What happened.
    pub phase: ActionPhase,
    /// The new value.
    pub value: Vec2,
}

/// A step in the life of an action; see [`ActionKind`](crate::ActionKind).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActionPhase {
    /// It left its rest.
    Started,
    /// It was pressed, or changed.
    Performed,
    /// It came back to rest.
    Canceled,
}
