//! What the renderer is given to draw among the scene's own geometry.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3, vec3};
use hecs::Entity;
use tickstone_appearance::Color;
use tickstone_assets::Mesh;

use crate::canvas::Canvas;

/// The parts of the UI that are in the world. Their entities are all visible.
#[derive(Default)]
#[non_exhaustive]
pub struct WorldUi {
    /// Labels and the faces of buttons.
    pub sheets: Vec<Sheet>,
    /// The bodies of buttons, and the highlights of mesh buttons.
    pub solids: Vec<Solid>,
    /// GUIs on meshes.
    pub screens: Vec<MeshScreen>,
}

/// A flat canvas in the world.
pub struct Sheet {
    /// The entity that places it.
    pub entity: Entity,
    /// What is on it.
    pub canvas: Rc<Canvas>,
    /// From the canvas's units to the entity's space.
    pub local: Mat4,
    /// How it turns.
    pub facing: Facing,
    /// Whether it shows through what is in front of it.
    pub ignore_depth: bool,
}

/// How a [`Sheet`] turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// With its entity.
    Entity,
    /// To the camera.
    Camera,
    /// To the camera, with a metre of it always a twentieth of the picture's height.
    Screen,
}

/// A mesh in one unlit colour.
pub struct Solid {
    /// The entity that places it.
    pub entity: Entity,
    /// Its shape.
    pub mesh: Arc<Mesh>,
    /// From the mesh's space to the entity's.
    pub local: Mat4,
    /// Its colour, which may be translucent.
    pub color: Color,
}

/// A canvas that replaces the surface of some meshes.
pub struct MeshScreen {
    /// The entities that show it.
    pub entities: Vec<Entity>,
    /// What is on it.
    pub canvas: Rc<Canvas>,
    /// The size of the texture to draw it into.
    pub texels: UVec2,
}

impl Sheet {
    /// From the canvas's units to the world, for an entity at `pose` and a camera at `eye` with this `projection`.
    pub fn matrix(&self, pose: Mat4, eye: Mat4, projection: Mat4) -> Mat4 {
        // A billboard keeps its entity's position and scale, and takes the camera's rotation.
        let scale = vec3(pose.x_axis.truncate().length(), pose.y_axis.truncate().length(), 1.0);
        let billboard = Mat4 { w_axis: pose.w_axis, ..eye } * Mat4::from_scale(scale);
        match self.facing {
            Facing::Entity => pose * self.local,
            Facing::Camera => billboard * self.local,
            Facing::Screen => {
                // The metres from the top of the picture to its bottom, at the entity's distance.
                let clip_position = projection * eye.inverse() * pose.w_axis;
                let picture_height = 2.0 * clip_position.w / projection.y_axis.y;
                billboard * Mat4::from_scale(Vec3::splat(picture_height / 20.0)) * self.local
            }
        }
    }
}
