//! Which cameras are drawn, and where.

use std::fmt;
use std::rc::Rc;

use glam::{Mat4, UVec2, Vec2};
use glium::texture::{CubeLayer, Cubemap, MipmapsOption, UncompressedFloatFormat};
use glium::{Rect, Texture2d};
use hecs::Entity;
use tickstone_assets::OwnedMeshes;
use tickstone_appearance::{Camera, active_camera, lens_of};
use tickstone_data::Diagnostic;

use crate::gpu::whole;
use crate::{Frame, Item, Paint, PoseSource, Result, SMOOTH, Uniform, Viewpoint};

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

/// What an eye's picture is drawn on.
#[derive(Clone)]
pub(crate) enum Destination {
    Screen,
    Texture(Rc<Texture2d>),
    /// Takes linear light, with no post-processing.
    CubeFace(Rc<Cubemap>, CubeLayer),
}

/// Eyes that share one culling and one set of shadow maps. Their areas are of one size.
pub(crate) struct ViewJob {
    pub eyes: Vec<(Viewpoint, Destination, Rect)>,
    pub wanted: Box<dyn Fn(&Item) -> bool + Sync>,
}

struct Slot {
    name: String,
    view: View,
    texture: Option<Rc<Texture2d>>,
}

/// A renderer's views. Those with textures are drawn first, then those on the screen, later ones on top.
pub struct Views {
    /// The player at this machine, whose camera [`ViewCamera::Local`] is.
    #[doc(hidden)]
    pub local_player: usize,
    slots: Vec<Slot>,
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
            None => self.slots.push(Slot { name: name.to_owned(), view, texture: None }),
        }
    }

    /// The view of that name.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut View> {
        self.slots.iter_mut().find(|slot| slot.name == name).map(|slot| &mut slot.view)
    }

    /// Removes a view. Returns whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        self.slots.extract_if(.., |slot| slot.name == name).count() > 0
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
                Ok((_, area)) if area.width == 0 || area.height == 0 => continue,
                Ok(found) => found,
                Err(error) => {
                    frame.gpu.report_failure("view", &slot.name, Err(error));
                    continue;
                }
            };
            if matches!(destination, Destination::Screen) {
                frame.layer_mask.get_or_insert(camera.layer_mask);
            }
            let rig = Viewpoint::through(&camera, pose, UVec2::new(area.width, area.height));
            let eyes = match &mut self.stereo {
                Some(source) if slot.name == MAIN_VIEW && area.width > 1 => {
                    let width = area.width / 2;
                    let poses = source.eyes(&camera, UVec2::new(width, area.height));
                    let eyes = poses.iter().zip([area.left, area.left + area.width - width]).map(|(eye, left)| {
                        let viewpoint = Viewpoint::new(rig.pose * eye.pose, eye.projection, rig.near, rig.far);
                        (viewpoint, destination.clone(), Rect { left, width, ..area })
                    });
                    eyes.collect()
                }
                _ => vec![(rig, destination, area)],
            };
            jobs.push(ViewJob { eyes, wanted: Box::new(move |item| item.drawing.layer_mask & camera.layer_mask != 0) });
        }
        jobs.sort_by_key(ViewJob::is_on_screen);
        jobs
    }
}

impl ViewJob {
    pub fn is_on_screen(&self) -> bool {
        matches!(self.eyes[0].1, Destination::Screen)
    }
}

impl Slot {
    fn destination(&mut self, frame: &mut Frame) -> Result<(Destination, Rect)> {
        let size = match self.view.target {
            ViewTarget::Screen { corner, size } => {
                self.texture = None;
                // Both edges are rounded, so that views which touch leave no gap.
                let pixel = |at: Vec2| (at * frame.size.as_vec2()).round().as_uvec2().min(frame.size);
                let (start, end) = (pixel(corner), pixel(corner + size));
                let UVec2 { x: width, y: height } = end.saturating_sub(start);
                return Ok((Destination::Screen, Rect { left: start.x, bottom: frame.size.y - end.y, width, height }));
            }
            ViewTarget::Texture(size) | ViewTarget::Mesh(_, size) => size,
        };
        let texture = picture_texture(frame.gpu, &mut self.texture, size)?;
        if let ViewTarget::Mesh(name, _) = &self.view.target
            && let Some(entity) = frame.sim.find(name)
        {
            let paint = Paint { texture: Uniform::Texture(texture.clone(), SMOOTH), translucent: false };
            let owned = frame.sim.world.get::<&OwnedMeshes>(entity).map(|owned| owned.0.clone()).unwrap_or_default();
            owned.iter().chain([&entity]).for_each(|&mesh| frame.paint(mesh, paint.clone()));
        }
        Ok((Destination::Texture(texture), whole(size)))
    }
}

/// The texture in `slot`, made anew and black if it is not of that size.
pub(crate) fn picture_texture(
    gpu: &crate::Gpu,
    slot: &mut Option<Rc<Texture2d>>,
    size: UVec2,
) -> Result<Rc<Texture2d>> {
    if let Some(texture) = slot.as_ref().filter(|texture| texture.dimensions() == size.into()) {
        return Ok(texture.clone());
    }
    gpu.check_size(size)?;
    let format = UncompressedFloatFormat::U8U8U8U8;
    let texture = Texture2d::empty_with_format(gpu, format, MipmapsOption::NoMipmap, size.x, size.y)?;
    glium::Surface::clear_color(&mut texture.as_surface(), 0.0, 0.0, 0.0, 1.0);
    Ok(slot.insert(Rc::new(texture)).clone())
}

fn find_camera(choice: &ViewCamera, local_player: usize, frame: &Frame) -> Option<(Camera, Mat4)> {
    let sim = frame.sim;
    let on = |entity: Entity| Some((*sim.world.get::<&Camera>(entity).ok()?, frame.pose(entity)));
    let (camera, pose) = match choice {
        // Without any camera there is still a background to draw.
        ViewCamera::Local => active_camera(sim, local_player).and_then(on).unwrap_or_default(),
        ViewCamera::Player(player) => active_camera(sim, usize::from(*player)).and_then(on).unwrap_or_default(),
        ViewCamera::Named(name) => on(lens_of(sim, sim.find(name)?)?)?,
        ViewCamera::Fixed(camera, pose) => (*camera, *pose),
    };
    let projection = camera.projection_matrix(1.0);
    if pose.is_finite() && projection.is_finite() && projection.x_axis.x > 0.0 && camera.clip_start < camera.clip_end {
        return Some((camera, pose));
    }
    let help = "its transform must be finite, its fov between 0 and pi, and clipStart less than clipEnd";
    frame.gpu.warn(Diagnostic::warning("a camera can see nothing").help(help));
    Some(Default::default())
}
