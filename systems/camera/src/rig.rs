//! The component that moves a camera, and the system that steps it.

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::{Camera, Projection, active_camera};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Transform};

use crate::controls::{Controls, Steering, bind_input_map};
use crate::motion::{Motion, MotionInput};

/// Moves this entity so that its lens has the pose that `motion` wants.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rig {
    /// The entity that has the [`Camera`]: this one, or a descendant.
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
    bind_active_controls(sim);

    for (entity, rig) in &mut sim.world.query::<(Entity, &mut Rig)>() {
        let named_player = sim.get::<Camera>(rig.lens).and_then(|camera| camera.player);
        let player = named_player.unwrap_or_else(|| sim.player_of(rig.lens));
        let is_steered = rig.controls.attached && active_camera(sim, player.into()) == Some(rig.lens);
        let steering = if is_steered { Steering::read(sim, player) } else { Steering::default() };
        rig.step(sim, entity, steering);
    }
}

/// Binds the input map, which all rigs share, to the keys of the first player's active camera.
pub(crate) fn bind_active_controls(sim: &mut Sim) {
    let Some(active) = active_camera(sim, 0) else { return };
    let mut rigs = sim.world.query_mut::<(Entity, &Rig)>().into_iter();
    let Some((entity, rig)) = rigs.find(|(_, rig)| rig.lens == active && rig.controls.attached) else { return };

    let controls = rig.controls.clone();
    bind_input_map(sim, entity, &controls);
}

impl Rig {
    /// Gives `entity` the rig, and the pose that the rig starts with.
    pub fn install(mut self, sim: &mut Sim, entity: Entity) {
        self.step(sim, entity, Steering::default());
        let _ = sim.world.insert_one(entity, self);
    }

    fn step(&mut self, sim: &Sim, entity: Entity, steering: Steering) {
        let Ok(mut camera) = sim.world.get::<&mut Camera>(self.lens) else { return };
        let input = MotionInput {
            steering,
            target: self.target_pose(sim),
            clearance: 2.0 * camera.clip_start.max(1e-4),
            dt: sim.time.dt,
        };

        let old_view = sim.world_transform(self.lens);
        let mut view = old_view;
        let zoom = self.motion.step(&mut view, &input);

        // Converting an unchanged pose to the parent's space and back would make it drift.
        if view == old_view || !view.is_finite() {
            return;
        }
        // Distance does not change an orthographic picture, so zooming must scale it.
        if camera.projection == Projection::Orthographic && steering.zoom != 0.0 {
            camera.ortho_scale *= zoom;
        }
        place_lens(sim, entity, self.lens, view);
    }

    /// The target's world transform, if it is alive and its numbers are finite.
    fn target_pose(&self, sim: &Sim) -> Option<Transform> {
        let target = self.target.filter(|&target| sim.is_alive(target))?;
        let pose = sim.world_transform(target);
        if pose.is_finite() { Some(pose) } else { None }
    }
}

/// Moves `entity` so that `lens`, which is itself or a descendant, gets the world pose `view`.
pub(crate) fn place_lens(sim: &Sim, entity: Entity, lens: Entity, view: Transform) {
    let mut pose = view;
    if lens != entity {
        // Move the entity and its lens as one rigid body.
        let entity_pose = sim.world_transform(entity);
        let lens_pose = sim.world_transform(lens);
        let turn = view.rotation * lens_pose.rotation.conjugate();
        pose.rotation = (turn * entity_pose.rotation).normalize();
        pose.position = view.position - turn * (lens_pose.position - entity_pose.position);
    }
    if let Some(parent) = sim.parent(entity) {
        pose = sim.world_transform(parent).localize(&pose);
    }

    if let Ok(mut transform) = sim.world.get::<&mut Transform>(entity) {
        transform.position = pose.position;
        transform.rotation = pose.rotation;
    }
}

/// The living entity that the rig on `camera` follows or circles.
pub fn camera_target(sim: &Sim, camera: Entity) -> Option<Entity> {
    let rig = sim.world.get::<&Rig>(camera).ok()?;
    rig.target.filter(|&target| sim.is_alive(target))
}

/// Gives the rig on `camera` another target, or none. An arc camera's pivot jumps to the target.
pub fn set_camera_target(sim: &mut Sim, camera: Entity, target: Option<Entity>) -> Result<(), Diagnostic> {
    if let Some(target) = target {
        check_target(sim, camera, target)?;
    }
    let mut rig = rig_of(sim, camera)?;
    rig.target = target;

    if let Motion::Arc { pivot, .. } = &mut rig.motion
        && let Some(target) = target
        && sim.is_alive(target)
    {
        let position = sim.world_position(target);
        if position.is_finite() {
            *pivot = position;
        }
    }
    Ok(())
}

/// Refuses a target that moves with the camera, because the camera would run away by its offset in every tick.
pub(crate) fn check_target(sim: &Sim, camera: Entity, target: Entity) -> Result<(), Diagnostic> {
    if target == camera || sim.ancestors(target).any(|ancestor| ancestor == camera) {
        let problem = Diagnostic::error("a camera cannot follow itself, or what it carries");
        return Err(problem.help("name an entity that is not under the camera"));
    }
    Ok(())
}

/// Lets the player steer the rig on `camera`, or stops them.
pub fn set_camera_controlled(sim: &mut Sim, camera: Entity, controlled: bool) -> Result<(), Diagnostic> {
    rig_of(sim, camera)?.controls.attached = controlled;
    Ok(())
}

fn rig_of(sim: &Sim, camera: Entity) -> Result<hecs::RefMut<'_, Rig>, Diagnostic> {
    sim.world.get::<&mut Rig>(camera).map_err(|_| {
        Diagnostic::error(format!("entity {} has no camera rig", sim.label(camera)))
            .help("give it a CAMERA component in the level")
    })
}
