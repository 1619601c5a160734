//! The hash of a whole game. What goes into it, and in which order, is frozen for a simulation revision.

use hecs::Entity;

use crate::Sim;

impl Sim {
    /// A hash of all the state: the same for the same game on every machine.
    #[doc(alias = "checksum")]
    pub fn hash(&self) -> u64 {
        let hasher = &mut *self.hasher.borrow_mut();
        hasher.clear();
        hasher.value(&(&self.time, &self.rng));
        self.input.hash(hasher);
        for slot in &self.resources.slots {
            slot.hash(hasher);
            hasher.settle();
        }

        // Archetypes and their rows are hashed in order, because query order decides the future.
        for archetype in self.world.archetypes().filter(|archetype| !archetype.is_empty()) {
            hasher.bytes(bytemuck::cast_slice(archetype.ids()));
            for component in self.registry.components_of(archetype) {
                hasher.bytes(component.key.as_bytes());
                component.column.hash(archetype, hasher);
                hasher.settle();
            }
        }

        // The ids above lack their generations. Order is covered already, so a cheap sum of the handles will do.
        let handles = self.world.query::<Entity>().iter().map(scramble).fold(0, u64::wrapping_add);
        hasher.u64(handles);
        // The freelist decides the handles of future entities.
        for entity in self.world.freelist() {
            hasher.u64(entity.to_bits().get());
            hasher.settle();
        }
        hasher.finish()
    }
}

/// Spreads a handle's bits, so that two changes are unlikely to cancel in a sum.
#[inline]
fn scramble(entity: Entity) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let spread = entity.to_bits().get().wrapping_mul(GOLDEN_RATIO);
    (spread ^ (spread >> 32)).wrapping_mul(GOLDEN_RATIO)
}
