//! The system that moves each 3D panel's members into their slots.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Severity;
use tickstone_sim::{Children, Sim, StateHasher, Transform, Work};

use super::button::Button3d;
use super::panel::Panel3d;
use super::slots::{most_pair_checks, slots};

/// The most rounds of arranging in one call. Panels nested deeper than this settle over the following ticks.
const MAX_DEPTH: usize = 32;
/// Once a call's scatters may have checked this many pairs, the remaining panels wait for the next tick.
const MAX_PAIR_CHECKS_IN_A_TICK: usize = 64_000_000;

/// The component that records a panel's last arrangement.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Arranged {
    /// A hash of the panel's settings, its members and their sizes.
    inputs: u64,
    /// The room that its members took, which is its own size as a member of another panel.
    size: Vec2,
}

/// Arranges the panels whose members have changed. A change inside a panel reaches those around it in the same call.
pub(crate) fn arrange_panels(sim: &mut Sim) {
    let mut pair_checks = 0;
    // Arranging a panel may change its size, which puts the panel around it out of date for the next round.
    for _ in 0..MAX_DEPTH {
        let stale = stale_panels(sim);
        if stale.is_empty() {
            return;
        }
        for (entity, panel, inputs) in stale {
            if pair_checks > MAX_PAIR_CHECKS_IN_A_TICK {
                return;
            }
            let children = sim.world.get::<&Children>(entity).map_or(0, |children| children.entities().len());
            let most_checks = most_pair_checks(&panel, children);
            pair_checks += most_checks;
            // A script that adds a panel's row comes here too, so the cap above does not bound what it can ask for.
            sim.charge(Work::Scan, most_checks / 4);
            sim.charge(Work::Test, children);
            let size = place_members(sim, entity, &panel);
            let _ = sim.world.insert_one(entity, Arranged { inputs, size });
        }
    }
}

/// The panels that need arranging, each with its new [`Arranged::inputs`].
fn stale_panels(sim: &Sim) -> Vec<(Entity, Panel3d, u64)> {
    let mut stale = Vec::new();
    for (entity, panel, arranged) in &mut sim.world.query::<(Entity, &Panel3d, Option<&Arranged>)>() {
        let inputs = hash_inputs(sim, entity, panel);
        if arranged.is_some_and(|arranged| arranged.inputs == inputs) {
            continue;
        }
        // Its row was checked, but a script may have changed it since.
        match panel.check() {
            Ok(()) => stale.push((entity, *panel, inputs)),
            Err(error) => {
                let note = format!("the 3D panel of entity {} is left as it is", sim.label(entity));
                sim.report_once(error.to_diagnostic().with_severity(Severity::Warning).note(note));
            }
        }
    }
    stale
}

fn hash_inputs(sim: &Sim, entity: Entity, panel: &Panel3d) -> u64 {
    let mut hash = StateHasher::digest(panel);
    sim.charge(Work::Copy, 1);
    if let Ok(children) = sim.world.get::<&Children>(entity) {
        sim.charge(Work::Copy, children.entities().len());
        for &child in children.entities() {
            if let Some(size) = member_size(sim, child) {
                hash = StateHasher::digest(&(hash, child, size));
            }
        }
    }
    hash
}

/// Returns the room that the members take.
fn place_members(sim: &mut Sim, entity: Entity, panel: &Panel3d) -> Vec2 {
    let mut members = Vec::new();
    let mut sizes = Vec::new();
    if let Ok(children) = sim.world.get::<&Children>(entity) {
        for &child in children.entities() {
            if let Some(size) = member_size(sim, child) {
                members.push(child);
                sizes.push(size);
            }
        }
    }

    let mut half_size = Vec2::ZERO;
    for (index, slot) in slots(panel, &sizes).into_iter().enumerate() {
        let member = members[index];
        let transform = Transform { position: slot.position, rotation: slot.rotation, ..sim.transform(member) };
        let _ = sim.world.insert_one(member, transform);
        half_size = half_size.max(slot.position.truncate().abs() + sizes[index] / 2.0);
    }
    half_size * 2.0
}

/// The room that a panel's child takes in it, or `None` if the child is not a member.
fn member_size(sim: &Sim, child: Entity) -> Option<Vec2> {
    if !sim.is_alive(child) {
        return None;
    }
    let unscaled = match sim.get::<Arranged>(child) {
        Some(inner_panel) => inner_panel.size,
        None => sim.world.get::<&Button3d>(child).ok()?.size,
    };
    let size = (unscaled * sim.transform(child).scale.truncate()).abs();
    if size.is_finite() { Some(size) } else { None }
}
