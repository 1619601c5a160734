//! Rays, picking and places on the screen, for local scripts.

use glam::{Vec2, Vec3};
use tickstone_appearance::Ray;
use tickstone_script::{Api, IntoVal, Text, Val};
use tickstone_sim::Sim;

use crate::bindings::physics::describe_hit;
use crate::local::Local;

/// About the nanoseconds that it takes to find a view and its camera.
const VIEW_COST: u32 = 600;

pub(super) fn bind(api: &mut Api) {
    api.section("Pointing at the world");
    let doc = "The ray from the camera through the pointer, as a map of `origin` and a unit `direction`, or `()`.";
    let ray = |game: &Sim, local: &mut Local| local.pointer_ray(game).map(describe_ray);
    api.function("pointer_ray()", doc, Local::native(ray)).cost(VIEW_COST);
    let doc = "The same through any point of the screen, counted as `pointer()` counts.";
    let ray = |game: &Sim, local: &mut Local, point: Vec2| local.screen_ray(game, point).map(describe_ray);
    api.function("screen_ray(point)", doc, Local::native(ray)).cost(VIEW_COST);

    let doc = "Where a point of the world is, as `pointer()` counts, or `()` behind the camera.";
    let project = |game: &Sim, local: &mut Local, point: Vec3| local.to_screen(game, point);
    api.function("to_screen(point)", doc, Local::native(project)).cost(VIEW_COST);
    let doc = "The same through one view of a split screen, in place of the one under the pointer.";
    let project = |game: &Sim, local: &mut Local, point: Vec3, view: Text| local.to_screen_in(game, &view, point);
    api.function("to_screen(point, view)", doc, Local::native(project)).cost(VIEW_COST);

    let doc = "Whether a click now would be one on the interface, and not on the world.";
    let is_over = |game: &Sim, local: &mut Local| local.is_pointer_over_control(game);
    api.function("is_pointer_over_control()", doc, Local::native(is_over)).cost(4 * VIEW_COST);

    let doc = "What is under the pointer, as a map of `entity`, `point`, `normal` and `distance`; `()` over a control.";
    let pick = |game: &Sim, local: &mut Local| local.pick(game).map(describe_hit);
    api.function("pick()", doc, Local::native(pick)).cost(6 * VIEW_COST);
    let doc = "The same at any point of the screen, whatever control is there.";
    let pick = |game: &Sim, local: &mut Local, point: Vec2| local.pick_at(game, point).map(describe_hit);
    api.function("pick_at(point)", doc, Local::native(pick)).cost(2 * VIEW_COST);

    let doc = "The point under the pointer on the plane y = 0; `()` over a control or the sky.";
    let ground = |game: &Sim, local: &mut Local| local.pick_ground(game, 0.0);
    api.function("pick_ground()", doc, Local::native(ground)).cost(5 * VIEW_COST);
    let ground = |game: &Sim, local: &mut Local, height: f32| local.pick_ground(game, height);
    api.function("pick_ground(height)", "The same at another height.", Local::native(ground)).cost(5 * VIEW_COST);

    let doc = "The visible entities with a mesh or a collider whose positions lie between two corners on the screen.";
    let select = |game: &Sim, local: &mut Local, start: Vec2, end: Vec2| local.pick_rect(game, start, end);
    api.function("pick_rect(start, end)", doc, Local::native(select)).cost(VIEW_COST);
}

fn describe_ray(ray: Ray) -> Val {
    Val::map([("origin", ray.origin.into_val()), ("direction", ray.direction.into_val())])
}
