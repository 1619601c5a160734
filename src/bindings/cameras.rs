//! Cameras, for scripts.

use hecs::Entity;
use tickstone_appearance::{Camera, require_lens};
use tickstone_level::SimLevel;
use tickstone_script::{Api, Fault, Outcome, caller};
use tickstone_sim::Sim;

use crate::local::Local;

pub(super) fn bind(api: &mut Api) {
    api.section("Cameras");
    let doc = "The camera that the script's player looks through, or `()`.";
    api.function("active_camera()", doc, |sim: &Sim| {
        let player = caller(sim).map_or(0, |entity| sim.player_of(entity));
        sim.active_camera(player)
    })
    .in_local_scripts(Local::native(|game: &Sim, local: &mut Local| game.active_camera(local.player())));
    api.method("activate_camera()", "Makes its camera the active one.", |sim: &mut Sim, entity: Entity| {
        sim.activate_camera(entity)
    });
    let doc = "Its camera's vertical field of view, in radians.";
    api.property("fov", doc, fov).set(set_fov);
    let doc = "The entity that its ARC or FOLLOW camera keeps to, or `()`.";
    api.property("camera_target", doc, |sim: &Sim, entity: Entity| sim.camera_target(entity))
        .set(|sim: &mut Sim, entity: Entity, target: Option<Entity>| sim.set_camera_target(entity, target));
    let doc = "Lets the player steer its CAMERA, or stops them.";
    api.method("control_camera(on)", doc, |sim: &mut Sim, entity: Entity, on: bool| {
        sim.set_camera_controlled(entity, on)
    });
}

fn fov(sim: &Sim, entity: Entity) -> Outcome<f32> {
    let lens = require_lens(sim, entity)?;
    Ok(sim.get::<Camera>(lens).expect("a lens has a camera").fov)
}

fn set_fov(sim: &mut Sim, entity: Entity, fov: f32) -> Outcome<()> {
    if fov <= 0.0 || fov >= std::f32::consts::PI {
        return Err(Fault::new(format!("a camera's fov cannot be {fov}")).help("give radians, between 0 and 3.14"));
    }
    camera_mut(sim, entity)?.fov = fov;
    Ok(())
}

/// The camera at or under `entity`.
fn camera_mut(sim: &mut Sim, entity: Entity) -> Outcome<&mut Camera> {
    let lens = require_lens(sim, entity)?;
    Ok(sim.world.query_one_mut::<&mut Camera>(lens).expect("a lens has a camera"))
}
