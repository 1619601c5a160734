use std::{mem, sync::Arc};

use hecs::Entity;
use tickstone_data::{Diagnostic, Severity, ValuePath};
use tickstone_sim::{Attachment, Handler, Row, Sim, Transform};

use super::{layer_of, read, target};
use crate::{
    Character, Collider, RigidBody, limits,
    shapes::{Blueprint, Geometry, Kind, Notice, Plan},
    state::{Body, Motion, PhysicsState},
};

const TYPES: [&str; 3] = ["COLLIDER", "RIGIDBODY", "CHARACTER"];

/// Makes one body of all an entity's COLLIDER, RIGIDBODY and CHARACTER rows. Their handle is the entity, by which the
/// body is found.
pub(crate) struct BodyRows;

impl Handler for BodyRows {
    fn types(&self) -> Vec<&str> {
        TYPES.to_vec()
    }

    /// A body depends on its descendants' meshes and its ancestors' layers, which are all there only in `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let blueprint = Blueprint::new(plan(sim, entity, rows));
        let Some(first_new) = rows.iter().position(|row| !row.is_rejected() && row.is_new()).or_else(|| {
            // With no new rows, one has been removed. If all the new ones were refused, nothing has changed.
            rows.iter().all(|row| !row.is_new()).then_some(0)
        }) else {
            return;
        };
        let seen = sim.world_transform(entity);
        let scale = if blueprint.ignores_scale() { Ok(()) } else { limits::scale("scale", seen.scale) };
        let pose = match scale.and(limits::pose(&seen)) {
            Ok(pose) => pose,
            Err(invalid) => {
                let problem = Diagnostic::from(invalid).note("this is the entity's transform, with its parents'");
                rows[first_new].report(sim, "", problem);
                return rows.iter_mut().filter(|row| row.is_new()).for_each(Row::reject);
            }
        };
        rows.iter_mut().for_each(|row| row.set_handle(entity));

        if !sim.world.satisfies::<&Transform>(entity) {
            let _ = sim.world.insert_one(entity, Transform::IDENTITY);
        }
        let layer = layer_of(sim, entity);
        let state = sim.resource_mut::<PhysicsState>();
        let motion = match state.bodies.get(&entity).filter(|old| old.kind == blueprint.kind) {
            Some(old) => old.legacy(&state.solver),
            None => {
                let asleep = blueprint.kind == Kind::Dynamic && blueprint.settings().start_asleep;
                Motion { asleep, ..Motion::default() }
            }
        };
        state.build(entity, Body::new(Arc::new(blueprint), seen, layer), motion.at(pose));
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        let is_alive = sim.is_alive(entity);
        if is_alive && sim.attachments(entity).rows().iter().any(|row| TYPES.contains(&&*row.kind)) {
            return;
        }
        let tag = sim.tag(entity);
        let state = sim.resource_mut::<PhysicsState>();
        if !is_alive && state.bodies.contains_key(&entity) {
            state.farewells.push((entity, tag));
        }
        state.remove(entity);
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

/// Reads the rows, rejecting those that cannot be used.
fn plan(sim: &Sim, entity: Entity, rows: &mut [Row]) -> Plan {
    let mut plan = Plan::default();
    let mut colliders = Vec::new();
    for (index, row) in rows.iter_mut().enumerate() {
        match row.kind() {
            "COLLIDER" => colliders.extend(read(sim, row, Collider::validate).map(|collider| (index, collider))),
            "RIGIDBODY" if plan.rigid_body.is_none() => plan.rigid_body = read(sim, row, RigidBody::validate),
            "CHARACTER" if plan.character.is_none() => plan.character = read(sim, row, Character::validate),
            kind => {
                let problem = Diagnostic::warning(format!("only an entity's first {kind} counts"));
                row.fail(sim, "", problem.help("remove this one, or the first"));
            }
        }
    }
    let rigid_body_row = rows.iter().position(|row| row.kind() == "RIGIDBODY" && !row.is_rejected());
    let is_alone = plan.character.is_none() && rows.iter().all(|row| row.kind() != "COLLIDER");
    let wants_middle = plan.rigid_body.as_ref().is_some_and(|body| body.center_of_mass_auto_fit == Some(true));

    let wants_meshes = is_alone || wants_middle || colliders.iter().any(|(_, collider)| collider.needs_meshes());
    let wants_triangles = colliders.iter().any(|(_, collider)| collider.needs_triangles());
    let geometry = if wants_meshes { Geometry::of(sim, entity, wants_triangles) } else { Ok(None) };
    let no_geometry = |help: &str| match &geometry {
        Err(problem) => problem.clone(),
        Ok(_) => Diagnostic::warning("the entity has no mesh to fit a shape to").help(help),
    };
    plan.geometry = geometry.clone().ok().flatten();

    plan.colliders.reserve_exact(colliders.len());
    for (index, mut collider) in colliders {
        let row = &mut rows[index];
        if collider.needs_meshes() && plan.geometry.is_none() {
            let by_numbers = "give it a MODEL, or use a BOX, SPHERE, CAPSULE or CYLINDER with \"autoFit\": false";
            row.fail(sim, "", no_geometry(by_numbers));
            continue;
        }
        if let Err(invalid) = collider.check_unused() {
            let field = invalid.field;
            let problem = Diagnostic::from(invalid).note("this shape does not use it");
            row.report(sim, field, problem.with_severity(Severity::Warning));
        }
        plan.notices.extend(notices(sim, row, &mut collider));
        plan.colliders.push(collider);
    }
    if let Some(row) = rigid_body_row.map(|index| &rows[index]) {
        if is_alone && plan.geometry.is_none() {
            row.report(sim, "", no_geometry("give it a COLLIDER or a MODEL"));
        } else if plan.character.is_some() {
            let problem = Diagnostic::warning("a CHARACTER moves itself, and takes only the surface of a RIGIDBODY");
            row.report(sim, "", problem.help("remove one of the two rows"));
        }
    }
    plan
}

/// Takes a collider's event messages, and finds their targets.
fn notices(sim: &Sim, row: &Row, collider: &mut Collider) -> Vec<Notice> {
    let messages = mem::take(&mut collider.event_messages).into_iter().enumerate();
    let found = messages.filter_map(|(index, message)| {
        let field = ValuePath::from("eventMessages").then(index).then("target");
        let target = target(sim, row, field, &message.target)?;
        Some(Notice { when: message.when, target, message: message.message, filter_tag: message.filter_tag })
    });
    found.collect()
}
