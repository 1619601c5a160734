//! The handler of COLLIDER, RIGIDBODY and CHARACTER rows.

use std::{mem, sync::Arc};

use hecs::Entity;
use rapier3d::math::Pose;
use tickstone_data::{Diagnostic, Severity, ValuePath};
use tickstone_sim::{Attachment, Handler, Row, Sim, Transform, Work};

use super::fields::{parse_valid, resolve_target};
use crate::{
    Character, Collider, RigidBody,
    body::{Body, Motion},
    layer_lookup::layer_of,
    limits::{self, InvalidValue},
    rows::{CHARACTER, COLLIDER, RIGID_BODY},
    shapes::{BodyDesc, BodyKind, BodyTemplate, Geometry, ResolvedMessage},
    state::PhysicsState,
};

const TYPES: [&str; 3] = [COLLIDER, RIGID_BODY, CHARACTER];
/// The memory of a collider, with its share of a body and a few contacts.
const COLLIDER_BYTES: usize = 2048;

/// Makes one body from all of an entity's COLLIDER, RIGIDBODY and CHARACTER rows. Each row's handle is the entity, by
/// which the body is found.
pub struct BodyRows;

impl Handler for BodyRows {
    fn types(&self) -> Vec<&str> {
        TYPES.to_vec()
    }

    /// A body depends on its descendants' meshes and its ancestors' layers, so the work waits until `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let template = BodyTemplate::new(describe_body(sim, entity, rows));
        let row_to_blame = match rows.iter().position(|row| row.is_new() && !row.is_rejected()) {
            Some(first_new) => first_new,
            // Every new row was rejected, so the body stays as it is.
            None if rows.iter().any(Row::is_new) => return,
            // No row is new, so one has been removed, and the body is rebuilt from the rest.
            None => 0,
        };

        let transform = sim.world_transform(entity);
        let pose = match checked_pose(&template, &transform) {
            Ok(pose) => pose,
            Err(invalid) => {
                let problem = Diagnostic::from(invalid).note("this is the entity's transform, with its parents'");
                rows[row_to_blame].report(sim, "", problem);
                for row in rows.iter_mut().filter(|row| row.is_new()) {
                    row.reject();
                }
                return;
            }
        };
        for row in rows {
            row.set_handle(entity);
        }

        if !sim.world.satisfies::<&Transform>(entity) {
            let _ = sim.world.insert_one(entity, Transform::IDENTITY);
        }
        // The step that follows does as much again.
        let collider_count = template.desc.colliders().len().max(1);
        sim.charge(Work::Build, 1 + collider_count);
        sim.charge_memory(collider_count * COLLIDER_BYTES);

        let layer = layer_of(sim, entity);
        let state = sim.resource_mut::<PhysicsState>();
        let motion = match state.bodies.get(&entity) {
            Some(old) if old.kind == template.kind => old.motion_after_rebuild(&state.solver),
            _ => {
                let asleep = template.kind == BodyKind::Dynamic && template.settings().start_asleep;
                Motion { asleep, ..Motion::default() }
            }
        };
        state.build(entity, Body::new(Arc::new(template), transform, layer), motion.at(pose));
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        // If other rows remain, `link` runs next and rebuilds the body from them.
        let is_alive = sim.is_alive(entity);
        if is_alive && sim.attachments(entity).rows().iter().any(|row| TYPES.contains(&&*row.kind)) {
            return;
        }

        let tag = sim.tag(entity);
        let state = sim.resource_mut::<PhysicsState>();
        if !is_alive && state.bodies.contains_key(&entity) {
            state.despawned_tags.push((entity, tag));
        }
        state.remove(entity);
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

fn checked_pose(template: &BodyTemplate, transform: &Transform) -> Result<Pose, InvalidValue> {
    if !template.ignores_scale() {
        limits::scale("scale", transform.scale)?;
    }
    limits::pose(transform)
}

/// Reads an entity's rows, and rejects those that cannot be used.
fn describe_body(sim: &Sim, entity: Entity, rows: &mut [Row]) -> BodyDesc {
    let mut desc = BodyDesc::default();
    let mut colliders = Vec::new();
    for (index, row) in rows.iter_mut().enumerate() {
        match row.kind() {
            COLLIDER => {
                if let Some(collider) = parse_valid(sim, row, Collider::validate) {
                    colliders.push((index, collider));
                }
            }
            RIGID_BODY if desc.rigid_body.is_none() => desc.rigid_body = parse_valid(sim, row, RigidBody::validate),
            CHARACTER if desc.character.is_none() => desc.character = parse_valid(sim, row, Character::validate),
            kind => {
                let problem = Diagnostic::warning(format!("only an entity's first {kind} counts"));
                row.fail(sim, "", problem.help("remove this one, or the first"));
            }
        }
    }
    let rigid_body_row = rows.iter().position(|row| row.kind() == RIGID_BODY && !row.is_rejected());

    // Meshes are loaded and measured only if something depends on them.
    let needs_fitted_box = desc.character.is_none() && rows.iter().all(|row| row.kind() != COLLIDER);
    let fits_center_of_mass = desc.rigid_body.as_ref().is_some_and(|body| body.center_of_mass_auto_fit == Some(true));
    let mut geometry_error = None;
    if needs_fitted_box || fits_center_of_mass || colliders.iter().any(|(_, collider)| collider.needs_meshes()) {
        let needs_triangles = colliders.iter().any(|(_, collider)| collider.needs_triangles());
        match Geometry::of(sim, entity, needs_triangles) {
            Ok(geometry) => desc.geometry = geometry,
            Err(problem) => geometry_error = Some(problem),
        }
    }

    desc.colliders.reserve_exact(colliders.len());
    for (index, mut collider) in colliders {
        let row = &mut rows[index];
        if collider.needs_meshes() && desc.geometry.is_none() {
            let help = "give it a MODEL, or use a BOX, SPHERE, CAPSULE or CYLINDER with \"autoFit\": false";
            row.fail(sim, "", missing_geometry(geometry_error.as_ref(), help));
            continue;
        }
        if let Err(invalid) = collider.check_unused() {
            let field = invalid.field;
            let problem = Diagnostic::from(invalid).note("this shape does not use it");
            row.report(sim, field, problem.with_severity(Severity::Warning));
        }
        take_messages(sim, row, &mut collider, &mut desc.messages);
        desc.colliders.push(collider);
    }

    if let Some(index) = rigid_body_row {
        if needs_fitted_box && desc.geometry.is_none() {
            rows[index].report(sim, "", missing_geometry(geometry_error.as_ref(), "give it a COLLIDER or a MODEL"));
        } else if desc.character.is_some() {
            let problem = Diagnostic::warning("a CHARACTER moves itself, and takes only the surface of a RIGIDBODY");
            rows[index].report(sim, "", problem.help("remove one of the two rows"));
        }
    }
    desc
}

/// Says why an entity has no geometry: its meshes failed with `error`, or it has none.
fn missing_geometry(error: Option<&Diagnostic>, help: &str) -> Diagnostic {
    match error {
        Some(error) => error.clone(),
        None => Diagnostic::warning("the entity has no mesh to fit a shape to").help(help),
    }
}

/// Moves a collider's event messages to `resolved`, leaving out those whose target is not found.
fn take_messages(sim: &Sim, row: &Row, collider: &mut Collider, resolved: &mut Vec<ResolvedMessage>) {
    for (index, message) in mem::take(&mut collider.event_messages).into_iter().enumerate() {
        let field = ValuePath::from("eventMessages").then(index).then("target");
        if let Some(target) = resolve_target(sim, row, field, &message.target) {
            resolved.push(ResolvedMessage {
                when: message.when,
                target,
                message: message.message,
                filter_tag: message.filter_tag,
            });
        }
    }
}
