//! From the screen to the world and back.

use glam::{Vec2, Vec3};
use hecs::Entity;
use tickstone_appearance::Ray;
use tickstone_physics::Hit;
use tickstone_sim::Sim;
use tickstone_ui::Ui;

use super::handle::Local;
use super::picking::{first_hit, inside_rectangle};
use super::views::{Picture, Screen};

/// Points of the screen count as [`pointer`](Self::pointer) does. All of this goes through the view that covers the
/// point, with the camera and the poses that this frame draws.
impl Local<'_> {
    /// The ray from the camera through the pointer, unless that is outside every view.
    pub fn pointer_ray(&self, sim: &Sim) -> Option<Ray> {
        self.screen_ray(sim, self.pointer()?)
    }

    /// The ray from the camera through a point of the screen, unless that is outside every view.
    #[doc(alias("unproject", "viewport_to_world"))]
    pub fn screen_ray(&self, sim: &Sim, point: Vec2) -> Option<Ray> {
        Some(Picture::new(sim, self.own).view_at(point)?.ray(point))
    }

    /// Where a point of the world is on the screen, or beyond its edges; `None` behind the camera.
    ///
    /// On a split screen it looks through the view under the pointer, or else the first.
    #[doc(alias("project", "world_to_viewport"))]
    pub fn to_screen(&self, sim: &Sim, point: Vec3) -> Option<Vec2> {
        let picture = Picture::new(sim, self.own);
        let pointed = self.pointer().and_then(|pointer| picture.view_at(pointer));
        pointed.or_else(|| picture.views().first().copied())?.project(point)
    }

    /// Like [`to_screen`](Self::to_screen), through the view of this name. It is `None` too if no such view is on the
    /// screen.
    pub fn to_screen_in(&self, sim: &Sim, view: &str, point: Vec3) -> Option<Vec2> {
        Picture::new(sim, self.own).view_named(view)?.project(point)
    }

    /// Whether a click now would be one on the interface, and not on the world.
    pub fn is_pointer_over_control(&self, sim: &Sim) -> bool {
        !self.own.service::<Screen>().is_pointer_captured.get() && sim.service::<Ui>().is_pointer_over_control(sim)
    }

    /// What is under the pointer, unless that is over a control: a solid collider, a block, or the mesh of an entity
    /// that has no solid collider. Hidden entities are passed over.
    #[doc(alias("hover", "mouse_raycast"))]
    pub fn pick(&self, sim: &Sim) -> Option<Hit> {
        self.pick_at(sim, self.pointer_in_world(sim)?)
    }

    /// Like [`pick`](Self::pick), at any point of the screen, whatever control is there.
    pub fn pick_at(&self, sim: &Sim, point: Vec2) -> Option<Hit> {
        let picture = Picture::new(sim, self.own);
        first_hit(&picture, &picture.view_at(point)?, point)
    }

    /// The point under the pointer on the level plane at this height, unless the pointer is over a control or the sky.
    pub fn pick_ground(&self, sim: &Sim, height: f32) -> Option<Vec3> {
        self.screen_ray(sim, self.pointer_in_world(sim)?)?.hit_plane(Vec3::Y * height, Vec3::Y)
    }

    /// The entities that [`pick`](Self::pick) could give whose positions lie between two corners on the screen, even
    /// behind others, in the order of their handles. It looks through the view at `start`.
    #[doc(alias("box_select", "marquee"))]
    pub fn pick_rect(&self, sim: &Sim, start: Vec2, end: Vec2) -> Vec<Entity> {
        let picture = Picture::new(sim, self.own);
        match picture.view_at(start) {
            Some(view) => inside_rectangle(&picture, &view, start, end),
            None => Vec::new(),
        }
    }

    fn pointer_in_world(&self, sim: &Sim) -> Option<Vec2> {
        self.pointer().filter(|_| !self.is_pointer_over_control(sim))
    }
}
