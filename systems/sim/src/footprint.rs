//! How much of what scripts can add to is in the game, so that growth over many ticks has a limit too.
//!
//! A running total would be state, and would change every hash. So the game is measured afresh, and seldom: about once
//! for every [`CENSUS_INTERVAL`] bytes that scripts add.

use crate::accounts::{Growth, value_bytes};
use crate::{Attachments, Identity, Sim};

const CENSUS_INTERVAL: u64 = 32 << 20;
/// A trickle of less than `CENSUS_INTERVAL` shifted by this, in a tick, never brings a census.
const MAX_SHIFT: u32 = 12;
/// What an entity counts as, besides its names and rows.
const ENTITY_BYTES: usize = 128;

impl Sim {
    pub(crate) fn note_growth(&self, bytes: u64) {
        if bytes == 0 {
            return;
        }
        let before = self.growth.get();
        let total = before.bytes.saturating_add(bytes);
        // Nothing is remembered between ticks. Instead, half as much is enough in every second tick, a quarter in every
        // fourth, and so on, which gives steady growth at any rate its census in time.
        let first_threshold = CENSUS_INTERVAL >> self.time.tick.trailing_zeros().min(MAX_SHIFT);
        let is_due = (before.bytes < first_threshold && first_threshold <= total)
            || before.bytes / CENSUS_INTERVAL != total / CENSUS_INTERVAL;
        self.growth.set(Growth {
            bytes: total,
            has_grown: true,
            is_census_due: before.is_census_due || is_due,
            ..before
        });
    }

    /// Whether a script has added something since this was last asked, and the game is known to be over `limit` bytes.
    /// `other_bytes` measures what this crate cannot see.
    #[doc(hidden)]
    #[inline]
    pub fn has_outgrown(&mut self, limit: u64, other_bytes: fn(&Sim) -> u64) -> bool {
        if !std::mem::take(&mut self.growth.get_mut().has_grown) {
            return false;
        }
        if std::mem::take(&mut self.growth.get_mut().is_census_due) {
            self.growth.get_mut().is_over_limit = self.footprint() + other_bytes(self) > limit;
        }
        self.growth.get_mut().is_over_limit
    }

    /// The nominal bytes of all names, rows and writable components. It visits every entity.
    fn footprint(&self) -> u64 {
        let mut bytes = 0;
        for identity in &mut self.world.query::<&Identity>() {
            bytes += (ENTITY_BYTES + identity.id().len() + identity.name().len()) as u64;
        }
        for attachments in &mut self.world.query::<&Attachments>() {
            for row in attachments.rows() {
                bytes += value_bytes(&row.data) as u64;
            }
        }
        for archetype in self.world.archetypes() {
            for component in self.registry.components_of(archetype).filter(|component| component.writable) {
                bytes += component.column.heap_bytes(archetype);
            }
        }
        bytes
    }
}
