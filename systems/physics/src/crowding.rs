//! Refuses heaps of shapes that all lie inside each other.
//!
//! The solver's work and memory grow with the number of pairs whose boxes overlap. That is a few for each shape in any
//! pile or crowd, but ten thousand shapes in one place make fifty million pairs, which would end the process.

use hecs::Entity;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, RigidBodyType};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::{solver::Solver, state::PhysicsState};

/// Any shape may overlap this many others. A box in a tight stack has 26 neighbours.
const FREE_OVERLAPS: usize = 64;
/// The cost of a further overlap between shapes that can collide. One between two that cannot, such as two static
/// ones, costs 1, since only the broad phase sees it.
const CONTACT_COST: usize = 256;
/// The most for one shape.
const MAX_SHAPE_COST: usize = 448 * CONTACT_COST;
/// The most for all the shapes that are checked in a tick: 400 in one place are just within it.
const MAX_TOTAL_COST: usize = 140_000 * CONTACT_COST;
/// A game with fewer shapes than this cannot reach either limit.
const MIN_SHAPES: usize = 400;

/// Takes the bodies away from those of `moved` that overlap too many others, and reports it. Call it before a step.
pub(crate) fn remove_crowded_bodies(sim: &mut Sim, moved: impl Iterator<Item = Entity>) {
    let state = sim.resource::<PhysicsState>();
    if state.solver.colliders.len() < MIN_SHAPES {
        return;
    }
    // Bodies can also crowd together by their own motion, which shows in the pairs of the last step.
    let crowded = if state.solver.pair_count() > FREE_OVERLAPS * state.solver.colliders.len() {
        find_crowded(state, &mut state.bodies.keys().copied())
    } else {
        find_crowded(state, &mut { moved })
    };
    let Some(&first) = crowded.first() else { return };

    for &entity in &crowded {
        sim.resource_mut::<PhysicsState>().remove(entity);
    }
    let problem = Diagnostic::error(format!("too many shapes overlap each other around entity {}", sim.label(first)))
        .note(format!("{} of the entities there have lost their bodies", crowded.len()))
        .help("spread them out, or put them on a collision layer that does not collide with itself");
    sim.report(problem);
}

fn find_crowded(state: &PhysicsState, entities: &mut dyn Iterator<Item = Entity>) -> Vec<Entity> {
    let mut total = 0;
    let mut over_free = Vec::new();
    let mut over_own_limit = Vec::new();
    for entity in entities {
        let Some(body) = state.bodies.get(&entity) else { continue };
        let mut highest = 0;
        for &handle in state.solver.bodies[body.handle].colliders() {
            // Once the total is too high, all that matters is whether a shape costs anything.
            let enough = if total > MAX_TOTAL_COST { 0 } else { MAX_SHAPE_COST };
            let cost = overlap_cost(&state.solver, handle, enough);
            total += cost;
            highest = highest.max(cost);
        }
        if highest > 0 {
            over_free.push(entity);
        }
        if highest > MAX_SHAPE_COST {
            over_own_limit.push(entity);
        }
    }
    if total > MAX_TOTAL_COST { over_free } else { over_own_limit }
}

/// The cost of a shape's overlaps. Counting ends as soon as it is above `enough`.
fn overlap_cost(solver: &Solver, handle: ColliderHandle, enough: usize) -> usize {
    let shape = &solver.colliders[handle];
    let bounds = shape.compute_aabb();
    let size = bounds.extents().element_sum();

    let mut overlaps = 0;
    let mut cost = 0;
    for (_, other) in solver.queries(QueryFilter::new()).intersect_aabb_conservative(bounds) {
        // A pair counts against the smaller shape, so that a floor is not blamed for all that stands on it. The boxes
        // of blocks have no body, and have a limit of their own.
        if other.parent().is_none()
            || other.parent() == shape.parent()
            || other.compute_aabb().extents().element_sum() < 0.5 * size
        {
            continue;
        }
        overlaps += 1;
        if overlaps > FREE_OVERLAPS {
            cost += if can_collide(solver, shape, other) { CONTACT_COST } else { 1 };
            if cost > enough {
                break;
            }
        }
    }
    cost
}

/// Whether Rapier's broad phase would pass the pair on.
fn can_collide(solver: &Solver, a: &Collider, b: &Collider) -> bool {
    let kind = |shape: &Collider| shape.parent().map_or(RigidBodyType::Fixed, |body| solver.bodies[body].body_type());
    (a.active_collision_types() | b.active_collision_types()).test(kind(a), kind(b))
        && a.collision_groups().test(b.collision_groups())
}
