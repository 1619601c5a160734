//! Which cameras are drawn, and where.

use std::fmt;
use std::rc::Rc;

use glam::{Mat4, UVec2, Vec2};
use glium::{Rect, Texture2d};
use tickstone_appearance::{Camera, CameraFinder, MAIN_VIEW, View, ViewCamera, ViewTarget, screen_pixels};
use tickstone_assets::OwnedMeshes;
use tickstone_data::Diagnostic;

use crate::frame::{MeshTexture, ScreenEye};
use crate::gpu::{full_rect, picture_texture};
use crate::local_scene::LocalScene;
use crate::view_job::{Destination, EyeJob, ViewJob};
use crate::{Error, Frame, PoseSource, Result, SMOOTH, Uniform, Viewpoint};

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

    /// Every view, by name, for the pointer to aim through. A stereo view is listed as its two halves.
    #[doc(hidden)]
    pub fn list(&self) -> Vec<(String, View)> {
        let mut views = Vec::new();
        for NamedView { name, view, .. } in &self.slots {
            match view.target {
                ViewTarget::Screen { corner, size } if self.is_stereo() && name == MAIN_VIEW => {
                    for left in [corner.x, corner.x + size.x / 2.0] {
                        let half = View::on_screen(view.camera.clone(), [left, corner.y, size.x / 2.0, size.y]);
                        views.push((name.clone(), half));
                    }
                }
                _ => views.push((name.clone(), view.clone())),
            }
        }
        views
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

            let viewpoint = Viewpoint::through(&camera, pose, UVec2::new(area.width, area.height));
            let eye = EyeJob { viewpoint, destination, area };
            let eyes = match &mut self.stereo {
                Some(source) if slot.name == MAIN_VIEW && area.width > 1 => stereo_pair(&mut **source, &camera, &eye),
                _ => vec![eye],
            };
            for eye in eyes.iter().filter(|eye| matches!(eye.destination, Destination::Screen)) {
                frame.screen_eyes.push(ScreenEye {
                    viewpoint: eye.viewpoint,
                    area: eye.area,
                    layer_mask: camera.layer_mask,
                });
            }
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
            _ => return Err(Error::new("this renderer cannot draw to its target")),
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
    let (start, pixels) = screen_pixels(corner, size, screen);
    Rect { left: start.x, bottom: screen.y - start.y - pixels.y, width: pixels.x, height: pixels.y }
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
    let player_view = frame.local.map(LocalScene::view);
    let finder = CameraFinder { game: frame.sim, local_player, player_view, pose_of: &|entity| frame.pose(entity) };
    let (camera, pose) = finder.find(choice)?;
    if camera.can_see_from(pose) {
        return Some((camera, pose));
    }
    let help = "its transform must be finite, its fov between 0 and pi, and clipStart less than clipEnd";
    frame.gpu.warn(Diagnostic::warning("a camera can see nothing").help(help));
    Some((Camera::default(), Mat4::IDENTITY))
}
