//! Which cameras are drawn, and where.

use std::fmt;
use std::rc::Rc;

use glam::{Mat4, UVec2, Vec2};
use glium::{Rect, Texture2d};
use hecs::Entity;
use tickstone_appearance::{Camera, active_camera, lens_of};
use tickstone_assets::OwnedMeshes;
use tickstone_data::Diagnostic;

use crate::frame::MeshTexture;
use crate::gpu::{full_rect, picture_texture};
use crate::view_job::{Destination, EyeJob, ViewJob};
use crate::{Frame, PoseSource, Result, SMOOTH, Uniform, Viewpoint};

/// The name of the view that a renderer starts with: the local player's camera, on the whole screen.
pub const MAIN_VIEW: &str = "main";

/// Whose eyes a view looks through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ViewCamera {
    /// The active camera of the player at this machine: player 0, except in network play.
    Local,
    /// This player's active camera.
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
    /// A texture of this many pixels; see [`Views::texture`].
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

struct NamedView {
    name: String,
    view: View,
    texture: Option<Rc<Texture2d>>,
}

/// A renderer's views. Those with textures are drawn first, then those on the screen, later ones on top.
pub struct Views {
    /// The player at this machine, whose camera [`ViewCamera::Local`] is.
    #[doc(hidden)]
    pub local_player: usize,
    slots: Vec<NamedView>,
    stereo: Option<Box<dyn PoseSource>>,
}

impl Default for Views {
    fn default() -> Self {
        let mut views = Self { local_player: 0, slots: Vec::new(), stereo: None };
        views.set(MAIN_VIEW, View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 1.0]));
        views
    }
}

impl fmt::Debug for Views {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.slots.iter().map(|slot| (&slot.name, &slot.view))).finish()
    }
}

impl Views {
    /// Adds a view, or replaces the one of that name.
    pub fn set(&mut self, name: &str, view: View) {
        match self.get_mut(name) {
            Some(existing) => *existing = view,
            None => self.slots.push(NamedView { name: name.to_owned(), view, texture: None }),
        }
    }

    /// The view of that name.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut View> {
        self.slots.iter_mut().find(|slot| slot.name == name).map(|slot| &mut slot.view)
    }

    /// Removes a view. Returns whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        let count = self.slots.len();
        self.slots.retain(|slot| slot.name != name);
        self.slots.len() < count
    }

    /// The last picture of a view that draws to a texture: sRGB, bottom row first.
    pub fn texture(&self, name: &str) -> Option<&Rc<Texture2d>> {
        self.slots.iter().find(|slot| slot.name == name)?.texture.as_ref()
    }

    /// Draws the main view once for each eye, side by side, with its camera as the rig.
    pub fn enter_stereo(&mut self, poses: impl PoseSource + 'static) {
        self.stereo = Some(Box::new(poses));
    }

    /// Goes back to one eye.
    pub fn exit_stereo(&mut self) {
        self.stereo = None;
    }

    /// Whether the main view is drawn in stereo.
    pub fn is_stereo(&self) -> bool {
        self.stereo.is_some()
    }

    /// This frame's views, in the order in which to draw them.
    pub(crate) fn jobs(&mut self, frame: &mut Frame) -> Vec<ViewJob> {
        let mut jobs = Vec::new();
        for slot in &mut self.slots {
            let Some((camera, pose)) = find_camera(&slot.view.camera, self.local_player, frame) else { continue };
            let (destination, area) = match slot.destination(frame) {
                Ok(found) => found,
                Err(error) => {
                    frame.gpu.report_failure("view", &slot.name, Err(error));
                    continue;
                }
            };
            if area.width == 0 || area.height == 0 {
                continue;
            }
            if matches!(destination, Destination::Screen) && frame.layer_mask.is_none() {
                frame.layer_mask = Some(camera.layer_mask);
            }

            let viewpoint = Viewpoint::through(&camera, pose, UVec2::new(area.width, area.height));
            let eye = EyeJob { viewpoint, destination, area };
            let eyes = match &mut self.stereo {
                Some(source) if slot.name == MAIN_VIEW && area.width > 1 => stereo_pair(&mut **source, &camera, &eye),
                _ => vec![eye],
            };
            jobs.push(ViewJob { eyes, filter: Box::new(move |item| item.drawing.layer_mask & camera.layer_mask != 0) });
        }
        // Textures come first, so that a mesh on the screen shows this frame's picture.
        jobs.sort_by_key(ViewJob::is_on_screen);
        jobs
    }
}

impl NamedView {
    fn destination(&mut self, frame: &mut Frame) -> Result<(Destination, Rect)> {
        let size = match self.view.target {
            ViewTarget::Screen { corner, size } => {
                self.texture = None;
                return Ok((Destination::Screen, screen_area(corner, size, frame.size)));
            }
            ViewTarget::Texture(size) | ViewTarget::Mesh(_, size) => size,
        };
        let texture = picture_texture(frame.gpu, &mut self.texture, size)?;

        let sim = frame.sim;
        if let ViewTarget::Mesh(name, _) = &self.view.target
            && let Some(entity) = sim.find(name)
        {
            let shown = MeshTexture { texture: Uniform::Texture(texture.clone(), SMOOTH), translucent: false };
            if let Ok(owned) = sim.world.get::<&OwnedMeshes>(entity) {
                for &mesh in owned.0.iter() {
                    frame.show_on_mesh(mesh, shown.clone());
                }
            }
            frame.show_on_mesh(entity, shown);
        }
        Ok((Destination::Texture(texture), full_rect(size)))
    }
}

/// Turns fractions of the screen, from its top left, into OpenGL's pixels, from its bottom left.
fn screen_area(corner: Vec2, size: Vec2, screen: UVec2) -> Rect {
    // Both edges are rounded, so that views which touch leave no gap.
    let to_pixel = |fraction: Vec2| (fraction * screen.as_vec2()).round().as_uvec2().min(screen);
    let start = to_pixel(corner);
    let end = to_pixel(corner + size);
    let pixels = end.saturating_sub(start);
    Rect { left: start.x, bottom: screen.y - end.y, width: pixels.x, height: pixels.y }
}

/// The left and the right eye, side by side in the area of `rig`.
fn stereo_pair(source: &mut dyn PoseSource, camera: &Camera, rig: &EyeJob) -> Vec<EyeJob> {
    let EyeJob { viewpoint, area, .. } = *rig;
    // Both halves must be the same size, so an odd width leaves a column free in the middle.
    let width = area.width / 2;
    let left_edges = [area.left, area.left + area.width - width];
    let poses = source.eyes(camera, UVec2::new(width, area.height));

    let mut eyes = Vec::new();
    for (eye, left) in poses.iter().zip(left_edges) {
        eyes.push(EyeJob {
            viewpoint: Viewpoint::new(viewpoint.pose * eye.pose, eye.projection, viewpoint.near, viewpoint.far),
            destination: rig.destination.clone(),
            area: Rect { left, width, ..area },
        });
    }
    eyes
}

/// The camera and its world transform, or `None` if a named one does not exist.
fn find_camera(choice: &ViewCamera, local_player: usize, frame: &Frame) -> Option<(Camera, Mat4)> {
    let sim = frame.sim;
    let (camera, pose) = match choice {
        ViewCamera::Local => player_camera(frame, local_player),
        ViewCamera::Player(player) => player_camera(frame, usize::from(*player)),
        ViewCamera::Named(name) => camera_on(frame, lens_of(sim, sim.find(name)?)?)?,
        ViewCamera::Fixed(camera, pose) => (*camera, *pose),
    };

    let projection = camera.projection_matrix(1.0);
    if pose.is_finite() && projection.is_finite() && projection.x_axis.x > 0.0 && camera.clip_start < camera.clip_end {
        return Some((camera, pose));
    }
    let help = "its transform must be finite, its fov between 0 and pi, and clipStart less than clipEnd";
    frame.gpu.warn(Diagnostic::warning("a camera can see nothing").help(help));
    Some((Camera::default(), Mat4::IDENTITY))
}

/// A player with no camera gets a default one, as there is still a background to draw.
fn player_camera(frame: &Frame, player: usize) -> (Camera, Mat4) {
    active_camera(frame.sim, player).and_then(|entity| camera_on(frame, entity)).unwrap_or_default()
}

fn camera_on(frame: &Frame, entity: Entity) -> Option<(Camera, Mat4)> {
    let camera = *frame.sim.world.get::<&Camera>(entity).ok()?;
    Some((camera, frame.pose(entity)))
}
