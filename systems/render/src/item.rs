//! The things that features submit for drawing.

use std::ops::Range;

use glam::Vec3;
use hecs::Entity;
use tickstone_appearance::Drawing;
use tickstone_assets::Bounds;

use crate::local_scene::Side;

/// Metres. A caster longer than this, and than three times the next longest, is taken for ground or sky.
const OUTLIER_EXTENT: f32 = 500.0;
/// The highest rendering group.
pub(crate) const LAST_GROUP: u8 = 3;

/// What items are being drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Solid things, sorted by batch and then from near to far.
    Opaque,
    /// Blended things, sorted from far to near. Shaders write colour already multiplied by alpha.
    Transparent,
    /// Depth alone, seen from a light.
    Shadow,
}

/// One thing that a feature can draw. The renderer culls and sorts items, and hands back the ids of those to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The feature's own number for it, which is valid for this frame.
    pub id: u32,
    /// Its bounding box, in world space.
    pub bounds: Bounds,
    /// Whether it is drawn in [`Phase::Transparent`] rather than [`Phase::Opaque`].
    pub transparent: bool,
    /// Opaque items and casters are sorted by this, so that equal ones can be drawn at once.
    pub batch: u64,
    /// Its rendering group and layers, and whether it casts shadows.
    pub drawing: Drawing,
    /// The entity that a reflection probe's list would name.
    pub entity: Option<Entity>,
    /// The point from which its distance is measured.
    pub origin: Vec3,
    /// It is drawn while the camera is this many metres from `origin`.
    pub distances: Range<f32>,
    /// The index of the feature that submitted it.
    pub(crate) feature: usize,
    pub(crate) side: Side,
}

impl Item {
    /// An opaque item, drawn at any distance.
    pub fn new(id: u32, bounds: Bounds, drawing: Drawing) -> Self {
        Self {
            id,
            bounds,
            transparent: false,
            batch: 0,
            drawing,
            entity: None,
            origin: bounds.center(),
            distances: 0.0..f32::INFINITY,
            feature: 0,
            side: Side::Game,
        }
    }

    /// Sets [`transparent`](Self::transparent).
    pub fn with_transparency(self, transparent: bool) -> Self {
        Self { transparent, ..self }
    }

    /// Sets [`batch`](Self::batch).
    pub fn with_batch(self, batch: u64) -> Self {
        Self { batch, ..self }
    }

    /// Sets [`entity`](Self::entity).
    pub fn with_entity(self, entity: Entity) -> Self {
        Self { entity: Some(entity), ..self }
    }

    /// Says whose it is. The player's own things stay out of shadow maps and probes, which may be kept for long.
    pub(crate) fn on_side(self, side: Side) -> Self {
        match side {
            Side::Game => self,
            Side::Local => Self { side, entity: None, drawing: self.drawing.with_cast_shadows(false), ..self },
        }
    }

    /// The longest side of its bounds, in metres.
    pub(crate) fn extent(&self) -> f32 {
        self.bounds.size().max_element()
    }
}

/// Stops the longest caster from casting if it dwarfs the rest, and returns it.
///
/// Shadow maps are fitted around their casters, so one huge floor or sky dome would make every shadow coarse.
pub(crate) fn exclude_outlier(items: &mut [Item]) -> Option<&Item> {
    let mut longest: Option<usize> = None;
    let mut second_extent = 0.0_f32;
    for (index, item) in items.iter().enumerate() {
        if !item.drawing.cast_shadows {
            continue;
        }
        let longest_extent = longest.map_or(f32::NEG_INFINITY, |longest| items[longest].extent());
        second_extent = second_extent.max(item.extent().min(longest_extent));
        if item.extent() > longest_extent {
            longest = Some(index);
        }
    }

    let longest = &mut items[longest?];
    if longest.extent() <= OUTLIER_EXTENT.max(3.0 * second_extent) {
        return None;
    }
    longest.drawing.cast_shadows = false;
    Some(longest)
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn cube(z: f32, extent: f32) -> Item {
        let center = vec3(0.0, 0.0, z);
        Item::new(0, Bounds { min: center - extent / 2.0, max: center + extent / 2.0 }, Drawing::default())
    }

    #[test]
    fn only_a_caster_past_500_metres_and_three_times_the_next_is_an_outlier() {
        let outlier = |extents: &[f32]| {
            let mut items: Vec<_> = extents.iter().map(|&extent| cube(0.0, extent)).collect();
            exclude_outlier(&mut items).map(Item::extent)
        };
        assert_eq!(outlier(&[2.0, 501.0, 3.0]), Some(501.0));
        assert_eq!(outlier(&[2.0, 499.0]), None);
        assert_eq!(outlier(&[400.0, 1100.0, 1.0]), None);
        assert_eq!(outlier(&[1300.0, 400.0]), Some(1300.0));
    }
}
