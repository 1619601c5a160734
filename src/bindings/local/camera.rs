//! The player's own camera, for local scripts.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_appearance::Projection;
use tickstone_script::{Api, Fault, Outcome};
use tickstone_sim::{Sim, Transform};

use crate::local::Local;

/// About the nanoseconds that it takes to find the camera in use, or an entity's drawn pose.
const POSE_COST: u32 = 400;

pub(super) fn bind(api: &mut Api) {
    api.section("The player's own camera");
    let doc = "Where it is drawn in this frame, between two ticks. A camera that follows this does not judder.";
    let position = |game: &Sim, local: &mut Local, entity: Entity| local.drawn_transform(game, entity).position;
    api.property("drawn_position", doc, Local::native(position)).cost(POSE_COST);
    let rotation = |game: &Sim, local: &mut Local, entity: Entity| local.drawn_transform(game, entity).rotation;
    api.property("drawn_rotation", "Its rotation in the world, likewise.", Local::native(rotation)).cost(POSE_COST);

    let doc = "Looks and listens from here, until `release_camera()` or the next scene.";
    let place = |_: &Sim, local: &mut Local, position: Vec3, rotation: Quat| {
        local.set_camera(Transform { rotation, ..Transform::at(position) });
    };
    api.function("set_camera(position, rotation)", doc, Local::native(place));
    let aim = |_: &Sim, local: &mut Local, position: Vec3, target: Vec3| {
        local.set_camera(Transform::at(position).looking_at(target));
    };
    api.function("set_camera(position, target)", "The same, looking at a point.", Local::native(aim));

    let doc = "Gives this player a perspective lens, with a vertical field of view in radians.";
    api.function("set_camera_fov(fov)", doc, Local::native(set_fov)).cost(POSE_COST);
    let doc = "Gives this player an orthographic lens, which sees so many metres across the picture's longer side.";
    api.function("set_camera_ortho(scale)", doc, Local::native(set_ortho)).cost(POSE_COST);
    let doc = "Sets the metres to this player's near and far planes.";
    api.function("set_camera_clip(start, end)", doc, Local::native(set_clip)).cost(POSE_COST);
    let release = |_: &Sim, local: &mut Local| local.release_camera();
    api.function("release_camera()", "Goes back to the game's camera and its lens.", Local::native(release));

    let doc = "Where this player looks from: their own camera, or else the game's.";
    let position = |game: &Sim, local: &mut Local| local.camera(game).position;
    api.function("camera_position()", doc, Local::native(position)).cost(POSE_COST);
    let rotation = |game: &Sim, local: &mut Local| local.camera(game).rotation;
    api.function("camera_rotation()", "That camera's rotation.", Local::native(rotation)).cost(POSE_COST);
    let fov = |game: &Sim, local: &mut Local| local.lens(game).fov;
    api.function("camera_fov()", "Its vertical field of view, in radians.", Local::native(fov)).cost(POSE_COST);
}

fn set_fov(game: &Sim, local: &mut Local, fov: f32) -> Outcome<()> {
    if fov <= 0.0 || fov >= PI {
        return Err(Fault::new(format!("a camera's fov cannot be {fov}")).help("give radians, between 0 and 3.14"));
    }
    local.set_lens(local.lens(game).with_projection(Projection::Perspective).with_fov(fov));
    Ok(())
}

fn set_ortho(game: &Sim, local: &mut Local, scale: f32) -> Outcome<()> {
    if scale <= 0.0 {
        return Err(Fault::new(format!("a camera cannot see {scale} metres across")).help("give more than 0"));
    }
    local.set_lens(local.lens(game).with_projection(Projection::Orthographic).with_ortho_scale(scale));
    Ok(())
}

fn set_clip(game: &Sim, local: &mut Local, start: f32, end: f32) -> Outcome<()> {
    let lens = local.lens(game);
    if end <= start || start <= 0.0 && lens.projection == Projection::Perspective {
        let problem = Fault::new(format!("a camera cannot see from {start} to {end} metres"));
        return Err(problem.help("give a start above 0, such as 0.1, and an end beyond it"));
    }
    local.set_lens(lens.with_clip_start(start).with_clip_end(end));
    Ok(())
}
