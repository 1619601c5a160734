//! A button in the world, as the simulation holds it.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// The box of a button that is not a mesh, in metres, before the entity's scale.
pub(crate) const BUTTON_SIZE: Vec3 = Vec3::new(1.0, 1.0, 0.08);

/// The kinds of [`Button3d`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ButtonKind {
    /// A solid slab.
    #[default]
    Plain,
    /// A translucent plate with a glowing rim and a tooltip.
    Holographic,
    /// A holographic button that acts as soon as it is pressed, and not on release.
    Touch,
    /// The entity's own meshes.
    Mesh,
}

/// A button in the world. Unless it is a mesh, it is a metre square and faces its entity's +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Button3d {
    /// What it looks like.
    pub kind: ButtonKind,
    /// Its row's `name`, or else its entity's.
    pub name: Arc<str>,
    /// The words on it.
    pub text: Arc<str>,
    /// The path of its picture, from the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub image: Option<Arc<str>>,
    /// The words below it while it is pointed at.
    pub tooltip: Arc<str>,
    /// A disabled button is dimmed, and ignores the player.
    pub enabled: bool,
    /// What a click sends. The source is the button's entity.
    pub events: Vec<ClickMessage>,
    /// The room that it takes in a panel, before its entity's scale.
    pub size: Vec2,
}

impl Default for Button3d {
    fn default() -> Self {
        Self {
            kind: ButtonKind::Plain,
            name: Arc::default(),
            text: Arc::default(),
            image: None,
            tooltip: Arc::default(),
            enabled: true,
            events: Vec::new(),
            size: BUTTON_SIZE.truncate(),
        }
    }
}

/// One message of a [`Button3d`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClickMessage {
    /// Who gets it.
    pub target: Entity,
    /// What it says.
    pub message: Arc<str>,
}

impl ClickMessage {
    /// Sends `message` to the scripts of `target`.
    pub fn new(target: Entity, message: &str) -> Self {
        Self { target, message: message.into() }
    }
}
