//! The input map that steers rigs. Steering goes through actions, so it is recorded and can be rebound like any other.

use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::{Action, ActionMap, Binding, Sim};

const MAP: &str = "CameraRig";
const MOVE: &str = "CameraMove";
const LOOK: &str = "CameraLook";
const POINTER: &str = "CameraPointer";
const DRAG: &str = "CameraDrag";
const PAN: &str = "CameraPan";
const ZOOM: &str = "CameraZoom";

/// Radians of turn for one unit of pointer movement, which is 12 pixels.
const POINTER_TURN: f32 = 0.05;
/// Radians of turn a second for a fully tilted stick.
pub(crate) const STICK_TURN: f32 = 1.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum KeyScheme {
    #[default]
    Arrows,
    Wasd,
    Both,
    Custom,
    None,
}

/// A CAMERA row's `keys`. The four names count only in the custom scheme.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Keys {
    pub scheme: KeyScheme,
    up: Arc<str>,
    down: Arc<str>,
    left: Arc<str>,
    right: Arc<str>,
}

impl Keys {
    pub fn of(scheme: KeyScheme) -> Self {
        Self { scheme, up: "w".into(), down: "s".into(), left: "a".into(), right: "d".into() }
    }

    fn bindings(&self) -> Vec<Binding> {
        let arrows = Binding::key_vector("arrowup", "arrowdown", "arrowleft", "arrowright");
        let wasd = Binding::key_vector("w", "s", "a", "d");
        match self.scheme {
            KeyScheme::Arrows => vec![arrows],
            KeyScheme::Wasd => vec![wasd],
            KeyScheme::Both => vec![arrows, wasd],
            KeyScheme::Custom => vec![Binding::key_vector(&self.up, &self.down, &self.left, &self.right)],
            KeyScheme::None => Vec::new(),
        }
    }
}

impl Default for Keys {
    fn default() -> Self {
        Self::of(KeyScheme::default())
    }
}

/// The controls that one rig listens to.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Controls {
    /// Whether the player may steer the rig.
    pub attached: bool,
    pub keys: Arc<Keys>,
    /// Whether the left stick does what the keys do.
    pub left_stick: bool,
}

/// A resource: the rig to whose keys the input map is bound.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct SteeredRig(Option<Entity>);

/// Binds the input map to the controls of `rig`.
pub(crate) fn bind_input_map(sim: &mut Sim, rig: Entity, controls: &Controls) {
    // Binding it again for the same rig would undo the player's own rebinding.
    if sim.resource::<SteeredRig>().0 == Some(rig) && has_map(sim) {
        return;
    }
    sim.resource_mut::<SteeredRig>().0 = Some(rig);

    let mut travel = controls.keys.bindings();
    if controls.left_stick {
        travel.push(Binding::gamepad("stick", 0));
    }
    let actions = vec![
        Action::vector(MOVE, travel),
        Action::vector(LOOK, [Binding::gamepad("stick", 1)]),
        Action::vector(POINTER, [Binding::mouse("delta")]),
        Action::button(DRAG, [Binding::mouse("left")]),
        Action::button(PAN, [Binding::mouse("right"), Binding::mouse("middle")]),
        Action::axis(ZOOM, [Binding::mouse("wheel")]),
    ];
    sim.input.add_map(ActionMap::new(MAP, actions));
}

fn has_map(sim: &Sim) -> bool {
    sim.input.maps().iter().any(|map| &*map.name == MAP)
}

/// What a player asks of a rig in one tick. Right and up are positive.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steering {
    /// The movement keys, read as a stick.
    pub travel: Vec2,
    /// Radians by which to turn the view.
    pub turn: Vec2,
    /// A drag with the right or middle button, in the same units as `turn`.
    pub pan: Vec2,
    /// Notches of the wheel; positive is nearer.
    pub zoom: f32,
}

impl Steering {
    pub fn read(sim: &Sim, player: u8) -> Self {
        if sim.time.paused || !has_map(sim) {
            return Self::default();
        }
        let input = sim.input.player(player).in_map(MAP);

        // The pointer either pans or turns, and panning takes precedence.
        let pointer = input.vector(POINTER) * POINTER_TURN;
        let mut pan = Vec2::ZERO;
        let mut pointer_turn = Vec2::ZERO;
        if input.pressed(PAN) {
            pan = pointer;
        } else if sim.input.cursor_captured || input.pressed(DRAG) {
            pointer_turn = pointer;
        }

        // A stick gives a rate, whereas the pointer gives the distance that it moved in this tick.
        let stick_turn = input.vector(LOOK) * STICK_TURN * sim.time.dt;
        Self { travel: input.vector(MOVE), turn: stick_turn + pointer_turn, pan, zoom: input.vector(ZOOM).x }
    }
}
