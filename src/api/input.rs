//! Named actions, and the controls that are bound to them. The manual's *Input* page has the built-in map.
//!
//! A system reads [`Input`], which is `sim.input`. [`Game::input_map`](crate::Game::input_map) adds an [`ActionMap`].

pub use tickstone_sim::{
    Action, ActionEvent, ActionKind, ActionMap, ActionPhase, ActionValue, AxisHalf, Binding, Composite, ControlType,
    Device, Input, InputChange, MAX_PLAYERS, PlayerInput, PlayerJoined, PlayerLeft,
};
