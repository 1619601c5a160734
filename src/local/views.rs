//! The views on this player's screen, as geometry. It needs no renderer, and agrees with one if there is one.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Mat3, Mat4, Vec2, Vec3, vec2};
use hecs::Entity;
use tickstone_appearance::{
    Camera, CameraFinder, MAIN_VIEW, PoseHistory, Projection, Ray, View, ViewCamera, ViewTarget, eye_pose,
    screen_pixels,
};
use tickstone_sim::Sim;
use tickstone_ui::Rect;

use super::frame::Frame;

/// A service of the player's own `Sim`: what is known of the picture beyond its size.
pub(super) struct Screen {
    /// By name, in the order of drawing.
    pub(super) views: RefCell<Vec<(String, View)>>,
    /// The renderer's, if there is one. Without it, everything is drawn where it is.
    pub(super) poses: RefCell<Option<Rc<RefCell<PoseHistory>>>>,
    /// A captured pointer aims through whatever control is in the middle, such as a crosshair.
    pub(super) is_pointer_captured: Cell<bool>,
    /// The share of a tick of the player's own `Sim` that has passed since its last.
    pub(super) tick_fraction: Cell<f32>,
    /// The generation of the game's scene in the last frame.
    pub(super) scene: Cell<Option<u64>>,
}

impl Default for Screen {
    fn default() -> Self {
        let main = View::on_screen(ViewCamera::Local, [0.0, 0.0, 1.0, 1.0]);
        Self {
            views: RefCell::new(vec![(MAIN_VIEW.to_owned(), main)]),
            poses: RefCell::default(),
            is_pointer_captured: Cell::default(),
            tick_fraction: Cell::new(1.0),
            scene: Cell::default(),
        }
    }
}

/// The game as this frame's picture shows it.
pub(super) struct Picture<'a> {
    pub(super) game: &'a Sim,
    own: &'a Sim,
    frame: Rc<Frame>,
    screen: Rc<Screen>,
    /// The poses to blend with, and how far; `None` if everything is drawn where the last tick left it.
    between_ticks: Option<(Rc<RefCell<PoseHistory>>, f32)>,
}

impl<'a> Picture<'a> {
    pub(super) fn new(game: &'a Sim, own: &'a Sim) -> Self {
        let frame = own.service::<Frame>();
        let screen = own.service::<Screen>();
        let between_ticks = screen.poses.borrow().clone().and_then(|poses| {
            let blend = poses.borrow().usable_blend(game, frame.time.get().blend);
            let lags = blend < 1.0 || poses.borrow().is_easing();
            lags.then_some((poses, blend))
        });
        Self { game, own, frame, screen, between_ticks }
    }

    pub(super) fn is_between_ticks(&self) -> bool {
        self.between_ticks.is_some()
    }

    /// The world transform with which an entity of the game is drawn.
    pub(super) fn pose(&self, entity: Entity) -> Mat4 {
        match &self.between_ticks {
            Some((poses, blend)) => poses.borrow().get(self.game, entity, *blend),
            None => self.game.world_matrix(entity).into(),
        }
    }

    /// The lens and the world transform of a view's camera, or `None` if a named one does not exist.
    pub(super) fn camera(&self, choice: &ViewCamera) -> Option<(Camera, Mat4)> {
        let finder = CameraFinder {
            game: self.game,
            local_player: self.frame.player.get().unwrap_or(0).into(),
            player_view: Some(self.own.resource()),
            pose_of: &|entity| self.pose(entity),
        };
        let (lens, pose) = finder.find(choice)?;
        // The renderer warns of a camera that can see nothing, and draws through this one.
        Some(if lens.can_see_from(pose) { (lens, eye_pose(pose)) } else { (Camera::default(), Mat4::IDENTITY) })
    }

    /// The views on the screen, later ones on top.
    pub(super) fn views(&self) -> Vec<ScreenView> {
        self.screen.views.borrow().iter().filter_map(|(_, view)| self.resolve(view)).collect()
    }

    /// The topmost view that covers a point of the screen.
    pub(super) fn view_at(&self, point: Vec2) -> Option<ScreenView> {
        let covers = |view: &ScreenView| point.cmpge(view.area.min).all() && point.cmple(view.area.max).all();
        self.screen.views.borrow().iter().rev().filter_map(|(_, view)| self.resolve(view)).find(covers)
    }

    pub(super) fn view_named(&self, name: &str) -> Option<ScreenView> {
        self.resolve(&self.screen.views.borrow().iter().find(|(known, _)| known == name)?.1)
    }

    /// `None` for a view that is not drawn on the screen.
    fn resolve(&self, view: &View) -> Option<ScreenView> {
        let ViewTarget::Screen { corner, size } = view.target else { return None };
        let screen = self.frame.size.get();
        let (start, pixels) = screen_pixels(corner, size, screen.as_uvec2());
        if pixels.min_element() == 0 {
            return None;
        }
        let (lens, pose) = self.camera(&view.camera)?;
        let area = Rect::new(start.as_vec2() / screen, pixels.as_vec2() / screen);
        Some(ScreenView { area, lens, pose, projection: lens.projection_matrix(pixels.x as f32 / pixels.y as f32) })
    }
}

/// A camera, and the part of the screen that it fills.
#[derive(Clone, Copy)]
pub(super) struct ScreenView {
    /// From (0, 0) at the top left of the screen to (1, 1).
    pub(super) area: Rect,
    pub(super) lens: Camera,
    /// It has no scale.
    pub(super) pose: Mat4,
    pub(super) projection: Mat4,
}

impl ScreenView {
    /// The ray through a point of the screen. It starts at the camera, or in its plane if it is orthographic.
    pub(super) fn ray(&self, point: Vec2) -> Ray {
        let offset = (point - self.area.center()) / self.area.size() * vec2(2.0, -2.0) / self.zoom();
        let (origin, direction) = match self.lens.projection {
            Projection::Perspective => (Vec3::ZERO, offset.extend(-1.0).normalize()),
            _ => (offset.extend(-self.least_depth()), Vec3::NEG_Z),
        };
        Ray { origin: self.pose.transform_point3(origin), direction: self.pose.transform_vector3(direction) }
    }

    /// The distances along one of its rays to the near and the far plane.
    pub(super) fn visible_range(&self, ray: Ray) -> (f32, f32) {
        let depth_per_metre = -self.pose.z_axis.truncate().dot(ray.direction);
        let distance_to = |depth: f32| (depth - self.least_depth()) / depth_per_metre;
        (distance_to(self.lens.clip_start), distance_to(self.lens.clip_end))
    }

    /// Where a point of the world is on the screen, which may be outside the view, unless it is behind the camera.
    pub(super) fn project(&self, point: Vec3) -> Option<Vec2> {
        // Subtracting first keeps the precision far from the world's origin.
        let seen = Mat3::from_mat4(self.pose).transpose() * (point - self.pose.w_axis.truncate());
        let depth = -seen.z;
        let divisor = if self.lens.projection == Projection::Perspective { depth } else { 1.0 };
        let place = self.area.center() + seen.truncate() * self.zoom() / divisor * vec2(0.5, -0.5) * self.area.size();
        (depth >= self.least_depth() && place.is_finite()).then_some(place)
    }

    /// Half-pictures for each metre sideways, at a depth of one metre.
    fn zoom(&self) -> Vec2 {
        vec2(self.projection.x_axis.x, self.projection.y_axis.y)
    }

    /// Only an orthographic camera can have its near plane behind it.
    fn least_depth(&self) -> f32 {
        if self.lens.projection == Projection::Perspective { 0.0 } else { self.lens.clip_start.min(0.0) }
    }
}
