//! Raising enter and exit events, and sending the messages of colliders.
//!
//! The solver's events are about colliders, which come and go as bodies are rebuilt and blocks are edited. So they only
//! mark a pair of entities as pending. An event is raised when the pair itself turns out to have changed.

use std::{mem, sync::Arc};

use hecs::Entity;
use tickstone_sim::{Message, Sim};

use crate::{
    CollisionEnter, CollisionExit, Contact, TriggerEnter, TriggerExit, When, solver::EntityPair, state::PhysicsState,
};

pub(crate) fn raise_events(sim: &mut Sim) {
    let state = sim.resource_mut::<PhysicsState>();
    if state.solver.pending_contacts.is_empty() {
        state.despawned_tags.clear();
        return;
    }

    // Sorting makes the order of events independent of the solver's threads, and brings each pair's entries together.
    let mut pending = mem::take(&mut state.solver.pending_contacts);
    pending.sort_unstable();
    for entries in pending.chunk_by(|a, b| a.pair == b.pair) {
        let began = entries.iter().any(|entry| entry.began);
        update_pair(sim, entries[0].pair, began);
    }

    // The list goes back empty, to keep its memory.
    pending.clear();
    let state = sim.resource_mut::<PhysicsState>();
    state.solver.pending_contacts = pending;
    state.despawned_tags.clear();
}

/// Raises a pair's events if it has changed. `began` says whether any of its colliders started touching in this tick.
fn update_pair(sim: &mut Sim, pair: EntityPair, began: bool) {
    let state = sim.resource_mut::<PhysicsState>();
    let was_touching = state.touches.contains(&pair);
    let is_touching = state.is_touching(pair);
    // A fast body can cross a thin trigger within one tick, and then gets both events.
    let passed_through = pair.trigger && !was_touching && !is_touching && began;

    if (is_touching && !was_touching) || passed_through {
        state.touches.insert(pair);
        emit_for_both(sim, pair, if pair.trigger { When::TriggerEnter } else { When::CollisionEnter });
    }
    if (was_touching && !is_touching) || passed_through {
        sim.resource_mut::<PhysicsState>().touches.remove(&pair);
        emit_for_both(sim, pair, if pair.trigger { When::TriggerExit } else { When::CollisionExit });
    }
}

fn emit_for_both(sim: &mut Sim, pair: EntityPair, when: When) {
    let [first, second] = pair.entities;
    let contact = match when {
        When::CollisionEnter => sim.resource::<PhysicsState>().contact(first, second).unwrap_or_default(),
        _ => Contact::default(),
    };
    emit(sim, first, second, when, contact);
    emit(sim, second, first, when, contact.reversed());
}

fn emit(sim: &mut Sim, entity: Entity, other: Entity, when: When, contact: Contact) {
    if !sim.world.contains(entity) {
        return;
    }
    match when {
        When::TriggerEnter => sim.emit(TriggerEnter { entity, other }),
        When::TriggerExit => sim.emit(TriggerExit { entity, other }),
        When::CollisionEnter => sim.emit(CollisionEnter { entity, other, contact }),
        When::CollisionExit => sim.emit(CollisionExit { entity, other }),
    }
    send_messages(sim, entity, other, when);
}

fn send_messages(sim: &mut Sim, owner: Entity, other: Entity, when: When) {
    let state = sim.resource::<PhysicsState>();
    let Some(body) = state.bodies.get(&owner) else { return };
    if body.template.desc.messages.is_empty() {
        return;
    }

    let template = Arc::clone(&body.template);
    let other_tag = match state.despawned_tags.iter().find(|(entity, _)| *entity == other) {
        Some((_, tag)) => Arc::clone(tag),
        None => sim.tag(other),
    };
    for message in &template.desc.messages {
        if message.when == when && (message.filter_tag.is_empty() || message.filter_tag == *other_tag) {
            sim.emit(Message::new(message.target, &message.message).with_source(other));
        }
    }
}
