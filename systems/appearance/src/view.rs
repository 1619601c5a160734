//! Views: whose eyes a picture looks through, and where it goes. The renderer draws them, and the pointer aims
//! through them, with or without a renderer.

use glam::{Mat4, UVec2, Vec2, Vec3};
use hecs::Entity;
use tickstone_sim::Sim;

use crate::camera::{Camera, active_camera, lens_of};
use crate::player_view::PlayerView;

/// The name of the view that a renderer starts with: the local player's camera, on the whole screen.
pub const MAIN_VIEW: &str = "main";

/// Whose eyes a view looks through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewCamera {
    /// The camera of the player at this machine, who is player 0 except in network play: their own if local code has
    /// set one, and otherwise their active one.
    Local,
    /// This player's active camera. For the player at this machine it is the same as `Local`.
    Player(u8),
    /// The camera on or below the entity with this id or name. While there is none, the view is not drawn.
    Named(String),
    /// A camera that the simulation knows nothing of, at this world transform.
    Fixed(Camera, Mat4),
}

/// Where a view's picture goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewTarget {
    /// Part of the output, in fractions of it from the top left.
    Screen {
        /// The top left corner.
        corner: Vec2,
        /// Width and height.
        size: Vec2,
    },
    /// A texture of this many pixels; see `Views::texture`.
    Texture(UVec2),
    /// A texture of this many pixels, shown on the meshes of the entity with this id or name.
    Mesh(String, UVec2),
}

/// A picture of the simulation. Drawing one never steps the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Whose eyes it looks through.
    pub camera: ViewCamera,
    /// Where it goes.
    pub target: ViewTarget,
}

impl View {
    /// A view with any target.
    pub fn new(camera: ViewCamera, target: ViewTarget) -> Self {
        Self { camera, target }
    }

    /// A view on part of the screen, given as left, top, width and height, each from 0 to 1.
    pub fn on_screen(camera: ViewCamera, [left, top, width, height]: [f32; 4]) -> Self {
        Self { camera, target: ViewTarget::Screen { corner: Vec2::new(left, top), size: Vec2::new(width, height) } }
    }
}

/// What it takes to find a view's camera in one frame.
pub struct CameraFinder<'a> {
    /// The game.
    pub game: &'a Sim,
    /// The player at this machine.
    pub local_player: usize,
    /// What their local code has asked for.
    pub player_view: Option<&'a PlayerView>,
    /// Where an entity is drawn.
    pub pose_of: &'a dyn Fn(Entity) -> Mat4,
}

impl CameraFinder<'_> {
    /// The camera and its world transform, or `None` if a named one does not exist.
    pub fn find(&self, choice: &ViewCamera) -> Option<(Camera, Mat4)> {
        match choice {
            ViewCamera::Local => Some(self.of_player(self.local_player)),
            ViewCamera::Player(player) => Some(self.of_player(usize::from(*player))),
            ViewCamera::Named(name) => self.on(lens_of(self.game, self.game.find(name)?)?),
            ViewCamera::Fixed(camera, pose) => Some((*camera, *pose)),
        }
    }

    /// A player with no camera gets a default one, as there is still a background to draw.
    pub fn of_player(&self, player: usize) -> (Camera, Mat4) {
        let (lens, pose) = active_camera(self.game, player).and_then(|entity| self.on(entity)).unwrap_or_default();
        match self.player_view {
            Some(own) if player == self.local_player => {
                (own.lens.unwrap_or(lens), own.camera.map_or(pose, |camera| camera.matrix().into()))
            }
            _ => (lens, pose),
        }
    }

    fn on(&self, entity: Entity) -> Option<(Camera, Mat4)> {
        Some((self.game.get::<Camera>(entity)?, (self.pose_of)(entity)))
    }
}

/// The first pixel and the size of a part of the screen, which is given in fractions of it from the top left.
pub fn screen_pixels(corner: Vec2, size: Vec2, screen: UVec2) -> (UVec2, UVec2) {
    // Both edges are rounded, so that views which touch leave no gap.
    let to_pixel = |fraction: Vec2| (fraction * screen.as_vec2()).round().as_uvec2().min(screen);
    let start = to_pixel(corner);
    (start, to_pixel(corner + size).saturating_sub(start))
}

/// A camera's world transform without scale or shear. It keeps the direction of view exactly, and "up" as nearly as
/// it can.
pub fn eye_pose(pose: Mat4) -> Mat4 {
    let back = pose.z_axis.truncate().normalize_or(Vec3::Z);
    let right = pose.y_axis.truncate().cross(back).normalize_or(back.any_orthonormal_vector());
    Mat4::from_cols(right.extend(0.0), back.cross(right).extend(0.0), back.extend(0.0), pose.w_axis)
}
