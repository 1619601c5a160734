use std::sync::Arc;

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachment, Handler, Row, Sim};

use super::{is_blank, read, target};
use crate::{
    Constraint,
    joints::{Joint, JointPlan},
    limits,
    state::PhysicsState,
};

/// Makes a joint of each CONSTRAINT row. Its handle is the joint's number among its owner's.
pub(crate) struct ConstraintRows;

impl Handler for ConstraintRows {
    fn types(&self) -> Vec<&str> {
        vec!["CONSTRAINT"]
    }

    /// A joint needs both bodies, which are there only in `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let mut number = rows.iter().filter_map(|row| row.handle().to::<u32>().ok()).max().unwrap_or(0);
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let Some(plan) = plan(sim, entity, row) else {
                row.reject();
                continue;
            };
            number += 1;
            row.set_handle(i64::from(number));
            sim.resource_mut::<PhysicsState>().joints.insert((entity, number), Joint::new(Arc::new(plan)));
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

fn plan(sim: &Sim, owner: Entity, row: &mut Row) -> Option<JointPlan> {
    let constraint = read(sim, row, Constraint::validate)?;
    let skip = |field: &str, problem: String, help: &str| {
        row.report(sim, field, Diagnostic::warning(problem).note("the constraint is skipped").help(help));
        None
    };
    if is_blank(&constraint.target) {
        return skip("target", "the constraint has no target".into(), "give the id of the entity to join");
    }
    let target = target(sim, row, "target", &constraint.target)?;
    if target == owner {
        return skip("target", "an entity cannot be joined to itself".into(), "give the id of another entity");
    }
    for (field, entity) in [("", owner), ("target", target)] {
        if !sim.resource::<PhysicsState>().bodies.contains_key(&entity) {
            let problem = format!("entity {} has no body to join", sim.label(entity));
            return skip(field, problem, "give it a COLLIDER or a RIGIDBODY");
        }
    }

    let (own, targets) = (sim.world_transform(owner), sim.world_transform(target));
    let poses = limits::scale("scale", own.scale).and_then(|()| Ok((limits::pose(&own)?, limits::pose(&targets)?)));
    let (pose, target_pose) = poses.map_err(|invalid| row.report(sim, "", invalid.into())).ok()?;
    Some(JointPlan::new(&constraint, pose, own.scale, target, target_pose))
}
