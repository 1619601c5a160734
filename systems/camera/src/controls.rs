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
/// Radians a second for a stick held right over.
pub(super) const STICK_TURN: f32 = 1.5;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Scheme {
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
pub(super) struct Keys {
    pub scheme: Scheme,
    up: Arc<str>,
    down: Arc<str>,
    left: Arc<str>,
    right: Arc<str>,
}

impl Keys {
    pub fn of(scheme: Scheme) -> Self {
        Self { scheme, up: "w".into(), down: "s".into(), left: "a".into(), right: "d".into() }
    }

    fn bindings(&self) -> Vec<Binding> {
        let arrows = Binding::key_vector("arrowup", "arrowdown", "arrowleft", "arrowright");
        let wasd = Binding::key_vector("w", "s", "a", "d");
        match self.scheme {
            Scheme::Arrows => vec![arrows],
            Scheme::Wasd => vec![wasd],
            Scheme::Both => vec![arrows, wasd],
            Scheme::Custom => vec![Binding::key_vector(&self.up, &self.down, &self.left, &self.right)],
            Scheme::None => Vec::new(),
        }
    }
}

impl Default for Keys {
    fn default() -> Self {
        Self::of(Scheme::default())
    }
}

/// The controls that one rig listens to.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Controls {
    pub attached: bool,
    pub keys: Arc<Keys>,
    /// Whether the left stick does what the keys do.
    pub left_stick: bool,
}

/// The rig whose keys the map holds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Steered(Option<Entity>);

/// Binds the map to the controls of `rig`, unless it is already: a player's own rebinding then stays.
pub(super) fn hand_over(sim: &mut Sim, rig: Entity, controls: &Controls) {
    if sim.resource::<Steered>().0 == Some(rig) && has_map(sim) {
        return;
    }
    sim.resource_mut::<Steered>().0 = Some(rig);
    let mut travel = controls.keys.bindings();
    travel.extend(controls.left_stick.then(|| Binding::gamepad("stick", 0)));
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
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Steering {
    /// The keys, as a stick.
    pub travel: Vec2,
    /// Radians by which to turn the view.
    pub turn: Vec2,
    /// A drag with the other buttons, as radians of view.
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
        let pointer = input.vector(POINTER) * POINTER_TURN;
        let pans = input.pressed(PAN);
        let turns = !pans && (sim.input.cursor_captured || input.pressed(DRAG));
        Self {
            travel: input.vector(MOVE),
            turn: input.vector(LOOK) * STICK_TURN * sim.time.dt + if turns { pointer } else { Vec2::ZERO },
            pan: if pans { pointer } else { Vec2::ZERO },
            zoom: input.vector(ZOOM).x,
        }
    }
}
