//! Reading the contacts between two entities from the solver's narrow phase.

use hecs::Entity;
use rapier3d::geometry::{ColliderHandle, ContactManifold, NEW_CONTACT_BIT};

use crate::{
    Contact,
    shapes::BodyKind,
    solver::{ColliderOwner, EntityPair},
    state::PhysicsState,
};

impl PhysicsState {
    pub fn is_touching(&self, pair: EntityPair) -> bool {
        self.colliders_to_search(pair).iter().any(|&handle| self.solver.pairs_of(handle).any(|found| found == pair))
    }

    /// The contact between two entities that had the greatest impulse in the last step, or among equals the deepest.
    /// Its `impulse` is the sum over all their contacts.
    pub fn contact(&self, entity: Entity, other: Entity) -> Option<Contact> {
        let pair = EntityPair::new(entity, other, false);
        let mut strongest: Option<Contact> = None;
        let mut total_impulse = 0.0;
        for &handle in self.colliders_to_search(pair) {
            for contact_pair in self.solver.narrow_phase.contact_pairs_with(handle) {
                let Some(first) = self.solver.colliders.get(contact_pair.collider1) else { continue };
                let Some(second) = self.solver.colliders.get(contact_pair.collider2) else { continue };
                if EntityPair::of(first, second) != pair {
                    continue;
                }

                for manifold in contact_pair.solver_manifolds() {
                    let Some(mut contact) = self.summarise(manifold) else { continue };
                    if ColliderOwner::of(first).entity == entity {
                        contact = contact.reversed();
                    }
                    total_impulse += contact.impulse;
                    let keeps_best = strongest
                        .is_some_and(|best| (best.impulse, -best.distance) >= (contact.impulse, -contact.distance));
                    if !keeps_best {
                        strongest = Some(contact);
                    }
                }
            }
        }
        Some(Contact { impulse: total_impulse, ..strongest? })
    }

    /// How many pairs of colliders [`contact`](Self::contact) looks at.
    pub fn contacts_to_search(&self, entity: Entity, other: Entity) -> usize {
        let colliders = self.colliders_to_search(EntityPair::new(entity, other, false));
        colliders.iter().map(|&handle| 1 + self.solver.narrow_phase.contact_pairs_with(handle).count()).sum()
    }

    /// The colliders of whichever of the two entities is likely to touch fewer things: a crate's, not the floor's.
    fn colliders_to_search(&self, pair: EntityPair) -> &[ColliderHandle] {
        let bodies = pair.entities.iter().filter_map(|entity| self.bodies.get(entity));
        match bodies.max_by_key(|body| (body.kind.moves_itself(), body.kind != BodyKind::Static)) {
            Some(most_mobile) => self.solver.bodies[most_mobile.handle].colliders(),
            None => &[],
        }
    }

    /// A manifold as one contact, from its second collider's point of view. It is `None` if it has no points.
    fn summarise(&self, manifold: &ContactManifold) -> Option<Contact> {
        let data = &manifold.data;
        let distance = data.solver_contacts.iter().map(|contact| contact.dist).reduce(f32::min)?;
        let mut summary = Contact { normal: data.normal, distance, ..Contact::default() };
        for contact in &data.solver_contacts {
            let (first, second) = data.solver_contact_world_points(contact, &self.solver.bodies);
            // A body that bounced has already left, so the point is taken from the side that cannot move. If both
            // can, it is halfway between them.
            let point = first.lerp(second, 0.5 - f32::from(data.relative_dominance.signum()) / 2.0);
            summary.point += point / data.solver_contacts.len() as f32;

            // The impulse is on the manifold's own point, whose index shares a word with a flag.
            let tracked = manifold.points.get((contact.contact_id[0] & !NEW_CONTACT_BIT) as usize);
            summary.impulse += tracked.map_or(0.0, |tracked| tracked.data.impulse);
        }
        Some(summary)
    }
}
