//! Who touches whom.
//!
//! The solver's events are about colliders, which come and go as bodies are rebuilt and blocks are edited. They only
//! cast doubt on a pair of entities; an event is raised when the pair itself turns out to have changed.

use std::{mem, sync::Arc};

use hecs::Entity;
use rapier3d::geometry::{Collider, ColliderHandle, ContactManifold, NEW_CONTACT_BIT};
use serde::{Deserialize, Serialize};
use tickstone_sim::{Message, Sim};

use crate::{
    CollisionEnter, CollisionExit, Contact, TriggerEnter, TriggerExit, When, shapes::Kind, solver::Owner,
    state::PhysicsState,
};

/// Two entities that touch, or overlap by a trigger. The lower comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Pair {
    pub entities: [Entity; 2],
    pub trigger: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Doubt {
    pub pair: Pair,
    /// Whether two of their colliders met, however briefly.
    pub began: bool,
}

impl Pair {
    pub fn new(a: Entity, b: Entity, trigger: bool) -> Self {
        Self { entities: [a.min(b), a.max(b)], trigger }
    }

    pub fn of(a: &Collider, b: &Collider) -> Self {
        Self::new(Owner::of(a).entity, Owner::of(b).entity, a.is_sensor() || b.is_sensor())
    }
}

pub(crate) fn raise_events(sim: &mut Sim) {
    let state = sim.resource_mut::<PhysicsState>();
    if state.solver.doubts.is_empty() {
        state.farewells.clear();
        return;
    }
    let mut doubts = mem::take(&mut state.solver.doubts);
    doubts.sort_unstable();
    for about_one in doubts.chunk_by(|a, b| a.pair == b.pair) {
        let pair = about_one[0].pair;
        let state = sim.resource_mut::<PhysicsState>();
        let (was, is) = (state.touches.contains(&pair), state.is_touching(pair));
        // A fast body can cross a thin trigger within one tick.
        let crossed = pair.trigger && !was && !is && about_one.iter().any(|doubt| doubt.began);
        if is && !was || crossed {
            state.touches.insert(pair);
            announce(sim, pair, if pair.trigger { When::TriggerEnter } else { When::CollisionEnter });
        }
        if was && !is || crossed {
            sim.resource_mut::<PhysicsState>().touches.remove(&pair);
            announce(sim, pair, if pair.trigger { When::TriggerExit } else { When::CollisionExit });
        }
    }
    doubts.clear();
    let state = sim.resource_mut::<PhysicsState>();
    state.solver.doubts = doubts;
    state.farewells.clear();
}

fn announce(sim: &mut Sim, Pair { entities: [a, b], .. }: Pair, when: When) {
    let contact = (when == When::CollisionEnter).then(|| sim.resource::<PhysicsState>().contact(a, b));
    let contact = contact.flatten().unwrap_or_default();
    for (entity, other, contact) in [(a, b, contact), (b, a, contact.reversed())] {
        if !sim.world.contains(entity) {
            continue;
        }
        match when {
            When::TriggerEnter => sim.emit(TriggerEnter { entity, other }),
            When::TriggerExit => sim.emit(TriggerExit { entity, other }),
            When::CollisionEnter => sim.emit(CollisionEnter { entity, other, contact }),
            When::CollisionExit => sim.emit(CollisionExit { entity, other }),
        }
        send_messages(sim, entity, other, when);
    }
}

fn send_messages(sim: &mut Sim, owner: Entity, other: Entity, when: When) {
    let state = sim.resource::<PhysicsState>();
    let Some(body) = state.bodies.get(&owner).filter(|body| !body.blueprint.plan.notices.is_empty()) else { return };
    let blueprint = Arc::clone(&body.blueprint);
    let farewell = state.farewells.iter().find(|(gone, _)| *gone == other);
    let tag = farewell.map_or_else(|| sim.tag(other), |(_, tag)| Arc::clone(tag));
    for notice in &blueprint.plan.notices {
        if notice.when == when && (notice.filter_tag.is_empty() || notice.filter_tag == *tag) {
            sim.emit(Message::new(notice.target, &notice.message).with_source(other));
        }
    }
}

impl PhysicsState {
    /// The colliders of whichever of the two is likely to touch fewer things.
    fn colliders_of_either(&self, pair: Pair) -> &[ColliderHandle] {
        let bodies = pair.entities.iter().filter_map(|entity| self.bodies.get(entity));
        let liveliest = bodies.max_by_key(|body| (body.kind.moves_itself(), body.kind != Kind::Static));
        liveliest.map_or(&[], |body| self.solver.bodies[body.handle].colliders())
    }

    fn is_touching(&self, pair: Pair) -> bool {
        self.colliders_of_either(pair).iter().any(|&handle| self.solver.pairs_of(handle).any(|found| found == pair))
    }

    /// The contact between two entities that bore the most in the last step, with the impulse of them all.
    pub fn contact(&self, entity: Entity, other: Entity) -> Option<Contact> {
        let (pair, solver) = (Pair::new(entity, other, false), &self.solver);
        let all = self.colliders_of_either(pair).iter().flat_map(|&own| solver.narrow_phase.contact_pairs_with(own));
        let between_them = all.filter_map(|found| {
            let (first, second) = (solver.colliders.get(found.collider1)?, solver.colliders.get(found.collider2)?);
            (Pair::of(first, second) == pair).then_some((found, Owner::of(first).entity == entity))
        });
        let contacts = between_them.flat_map(|(found, is_first)| {
            let contacts = found.solver_manifolds().iter().filter_map(|manifold| self.summarise(manifold));
            contacts.map(move |contact| if is_first { contact.reversed() } else { contact })
        });
        let (main, impulse) = contacts.fold((None, 0.0), |(main, sum): (Option<Contact>, f32), contact| {
            let is_main = |main: &Contact| (main.impulse, -main.distance) >= (contact.impulse, -contact.distance);
            (main.filter(is_main).or(Some(contact)), sum + contact.impulse)
        });
        Some(Contact { impulse, ..main? })
    }

    /// A manifold as its second collider feels it.
    fn summarise(&self, manifold: &ContactManifold) -> Option<Contact> {
        let data = &manifold.data;
        let distance = data.solver_contacts.iter().map(|contact| contact.dist).reduce(f32::min)?;
        let mut summary = Contact { normal: data.normal, distance, ..Contact::default() };
        for contact in &data.solver_contacts {
            let (first, second) = data.solver_contact_world_points(contact, &self.solver.bodies);
            // A body that bounced has already left, so the point is taken from the side that cannot move.
            let point = first.lerp(second, 0.5 - f32::from(data.relative_dominance.signum()) / 2.0);
            summary.point += point / data.solver_contacts.len() as f32;
            let tracked = manifold.points.get((contact.contact_id[0] & !NEW_CONTACT_BIT) as usize);
            summary.impulse += tracked.map_or(0.0, |tracked| tracked.data.impulse);
        }
        Some(summary)
    }
}
