//! The handler of CONSTRAINT rows.

use std::sync::Arc;

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachment, Handler, Row, Sim};

use super::fields::{is_blank, parse_valid, resolve_target};
use crate::{
    Constraint,
    joints::{Joint, JointDesc},
    limits::{self, InvalidValue},
    rows::CONSTRAINT,
    state::PhysicsState,
};

/// Makes a joint from each CONSTRAINT row. The row's handle is a number that is unique among its entity's joints.
pub struct ConstraintRows;

impl Handler for ConstraintRows {
    fn types(&self) -> Vec<&str> {
        vec![CONSTRAINT]
    }

    /// A joint needs both bodies, so the work waits until `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let mut number = rows.iter().filter_map(|row| row.handle().to::<u32>().ok()).max().unwrap_or(0);
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let Some(desc) = describe_joint(sim, entity, row) else {
                row.reject();
                continue;
            };
            number += 1;
            row.set_handle(i64::from(number));
            sim.resource_mut::<PhysicsState>().joints.insert((entity, number), Joint::new(Arc::new(desc)));
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        if let Ok(number) = row.handle.to() {
            sim.resource_mut::<PhysicsState>().remove_joint((entity, number));
        }
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}

/// Returns `None` once it has reported why the row makes no joint.
fn describe_joint(sim: &Sim, owner: Entity, row: &mut Row) -> Option<JointDesc> {
    let constraint = parse_valid(sim, row, Constraint::validate)?;
    if is_blank(&constraint.target) {
        warn_skipped(sim, row, "target", "the constraint has no target", "give the id of the entity to join");
        return None;
    }
    let target = resolve_target(sim, row, "target".into(), &constraint.target)?;
    if target == owner {
        warn_skipped(sim, row, "target", "an entity cannot be joined to itself", "give the id of another entity");
        return None;
    }
    for (field, entity) in [("", owner), ("target", target)] {
        if !sim.resource::<PhysicsState>().bodies.contains_key(&entity) {
            let problem = format!("entity {} has no body to join", sim.label(entity));
            warn_skipped(sim, row, field, &problem, "give it a COLLIDER or a RIGIDBODY");
            return None;
        }
    }

    match anchor_joint(sim, &constraint, owner, target) {
        Ok(desc) => Some(desc),
        Err(invalid) => {
            row.report(sim, "", invalid.into());
            None
        }
    }
}

/// Anchors the constraint where its two entities stand now.
fn anchor_joint(sim: &Sim, constraint: &Constraint, owner: Entity, target: Entity) -> Result<JointDesc, InvalidValue> {
    let owner_transform = sim.world_transform(owner);
    limits::scale("scale", owner_transform.scale)?;
    let owner_pose = limits::pose(&owner_transform)?;
    let target_pose = limits::pose(&sim.world_transform(target))?;
    Ok(JointDesc::new(constraint, owner_pose, owner_transform.scale, target, target_pose))
}

fn warn_skipped(sim: &Sim, row: &Row, field: &str, problem: &str, help: &str) {
    row.report(sim, field, Diagnostic::warning(problem).note("the constraint is skipped").help(help));
}
