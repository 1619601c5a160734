//! The component that moves a camera, and the system that steps it.

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Transform};
use tickstone_appearance::{Camera, Projection, active_camera};

use crate::controls::{Controls, Steering, hand_over};
use crate::motion::{Motion, Step};

/// Moves this entity so that its `lens`, which is itself or below it, has the pose that `motion` wants.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rig {
    pub lens: Entity,
    pub target: Option<Entity>,
    pub controls: Controls,
    pub motion: Motion,
}

/// Moves every camera that has a rig. A player's input steers only the camera that they are looking through.
pub fn move_cameras(sim: &mut Sim) {
    if sim.world.query_mut::<&Rig>().into_iter().next().is_none() {
        return;
    }
    bind_controls(sim);
    let sim = &*sim;
    for (entity, rig) in sim.world.query::<(Entity, &mut Rig)>().iter() {
        let player = sim.get::<Camera>(rig.lens).and_then(|lens| lens.player).unwrap_or(0);
        let is_steered = rig.controls.attached && active_camera(sim, player.into()) == Some(rig.lens);
        rig.step(sim, entity, if is_steered { Steering::read(sim, player) } else { Steering::default() });
    }
}

/// Gives the rigs' input map the keys of the first player's camera.
pub(super) fn bind_controls(sim: &mut Sim) {
    let active = active_camera(sim, 0);
    let mut rigs = sim.world.query_mut::<(Entity, &Rig)>().into_iter();
    let steered = rigs.find(|(_, rig)| Some(rig.lens) == active && rig.controls.attached);
    if let Some((entity, controls)) = steered.map(|(entity, rig)| (entity, rig.controls.clone())) {
        hand_over(sim, entity, &controls);
    }
}

impl Rig {
    /// Gives `entity` the rig, and the pose that the rig starts with.
    pub fn install(mut self, sim: &mut Sim, entity: Entity) {
        self.step(sim, entity, Steering::default());
        let _ = sim.world.insert_one(entity, self);
    }

    fn step(&mut self, sim: &Sim, entity: Entity, steering: Steering) {
        let Ok(mut lens) = sim.world.get::<&mut Camera>(self.lens) else { return };
        let target = self.target.filter(|&target| sim.is_alive(target)).map(|target| sim.world_transform(target));
        let (target, clearance) = (target.filter(Transform::is_finite), 2.0 * lens.clip_start.max(1e-4));
        let before = sim.world_transform(self.lens);
        let mut view = before;
        let zoom = self.motion.step(&mut view, &Step { steering, target, clearance, dt: sim.time.dt });
        if view == before || !view.is_finite() {
            return;
        }
        if lens.projection == Projection::Orthographic && steering.zoom != 0.0 {
            lens.ortho_scale *= zoom;
        }
        place_lens(sim, entity, self.lens, view);
    }
}

/// Moves `entity` so that `lens` comes to `view`.
pub(super) fn place_lens(sim: &Sim, entity: Entity, lens: Entity, view: Transform) {
    let mut pose = view;
    if lens != entity {
        let (own, inner) = (sim.world_transform(entity), sim.world_transform(lens));
        let change = view.rotation * inner.rotation.conjugate();
        pose.rotation = (change * own.rotation).normalize();
        pose.position = view.position - change * (inner.position - own.position);
    }
    if let Some(parent) = sim.parent(entity) {
        pose = sim.world_transform(parent).localize(&pose);
    }
    if let Ok(mut transform) = sim.world.get::<&mut Transform>(entity) {
        (transform.position, transform.rotation) = (pose.position, pose.rotation);
    }
}

pub fn camera_target(sim: &Sim, camera: Entity) -> Option<Entity> {
    sim.world.get::<&Rig>(camera).ok()?.target.filter(|&target| sim.is_alive(target))
}

pub fn set_camera_target(sim: &mut Sim, camera: Entity, target: Option<Entity>) -> Result<(), Diagnostic> {
    target.map_or(Ok(()), |target| check_target(sim, camera, target))?;
    let position = target.filter(|&target| sim.is_alive(target)).map(|target| sim.world_position(target));
    let position = position.filter(|position| position.is_finite());
    edit(sim, camera, |rig| {
        rig.target = target;
        if let (Motion::Arc { pivot, .. }, Some(position)) = (&mut rig.motion, position) {
            *pivot = position;
        }
    })
}

/// Such a camera would run away by its offset in every tick.
pub(super) fn check_target(sim: &Sim, camera: Entity, target: Entity) -> Result<(), Diagnostic> {
    if target == camera || sim.ancestors(target).any(|above| above == camera) {
        let problem = Diagnostic::error("a camera cannot follow itself, or what it carries");
        return Err(problem.help("name an entity that is not under the camera"));
    }
    Ok(())
}

pub fn set_camera_controlled(sim: &mut Sim, camera: Entity, controlled: bool) -> Result<(), Diagnostic> {
    edit(sim, camera, |rig| rig.controls.attached = controlled)
}

fn edit(sim: &Sim, camera: Entity, change: impl FnOnce(&mut Rig)) -> Result<(), Diagnostic> {
    let mut rig = sim.world.get::<&mut Rig>(camera).map_err(|_| {
        Diagnostic::error(format!("entity {} has no camera rig", sim.label(camera)))
            .help("give it a CAMERA component in the level")
    })?;
    change(&mut rig);
    Ok(())
}
