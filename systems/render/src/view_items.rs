//! Culls and sorts a frame's items for one view.

use std::cmp::Ordering;

use rayon::prelude::*;
use tickstone_assets::Bounds;

use crate::item::LAST_GROUP;
use crate::viewpoint::Frustum;
use crate::{Item, Phase, Viewpoint};

/// Items are culled in chunks of this many, so a scene with fewer stays on the calling thread.
const ITEMS_PER_TASK: usize = 4096;

/// An item in one of a view's draw lists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DrawEntry {
    /// Index into the frame's items.
    pub item: usize,
    pub group: u8,
    pub phase: Phase,
    /// Index into the frame's reflection probes.
    pub probe: Option<usize>,
    /// The feature and the batch. Both are zero for transparent items, which are ordered by depth alone.
    batch: (usize, u64),
    /// Metres from the eye, negated for transparent items so that the farthest sorts first.
    depth: f32,
}

impl DrawEntry {
    fn draw_order(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key()).then(self.depth.total_cmp(&other.depth))
    }

    fn sort_key(&self) -> (u8, Phase, (usize, u64), Option<usize>) {
        // A change of probe ends a batch, so opaque items with one probe go together. Transparent ones may not move.
        let probe = if self.phase == Phase::Opaque { self.probe } else { None };
        (self.group, self.phase, self.batch, probe)
    }
}

/// The items of one view, culled once against all of its eyes.
#[derive(Default)]
pub(crate) struct ViewItems {
    pub eyes: Vec<Viewpoint>,
    pub frustums: Vec<Frustum>,
    /// Sorted by group, then phase, then drawing order.
    pub visible: Vec<DrawEntry>,
    /// Sorted by feature and batch. The eyes do not cull these: each shadow map does.
    pub casters: Vec<DrawEntry>,
    /// The bounds of everything in the view's layers, whether it is visible or not.
    pub bounds: Option<Bounds>,
    pub culled: u32,
}

impl ViewItems {
    /// Lists the `items` that `filter` accepts. `eyes` must not be empty.
    pub fn new(
        items: &[Item],
        eyes: Vec<Viewpoint>,
        cull: bool,
        filter: &(dyn Fn(&Item) -> bool + Sync),
        probe_for: &dyn Fn(&Item) -> Option<usize>,
    ) -> Self {
        let frustums = eyes.iter().map(Viewpoint::frustum).collect();
        let mut view = Self { eyes, frustums, ..Self::default() };

        let parts: Vec<Self> = items
            .par_chunks(ITEMS_PER_TASK)
            .enumerate()
            .map(|(index, chunk)| view.cull_chunk(chunk, index * ITEMS_PER_TASK, cull, filter))
            .collect();

        // The parts are joined in order, so the result does not depend on the threads.
        for part in parts {
            for entry in part.visible {
                view.visible.push(DrawEntry { probe: probe_for(&items[entry.item]), ..entry });
            }
            view.casters.extend(part.casters);
            if let Some(bounds) = part.bounds {
                view.grow_bounds(bounds);
            }
            view.culled += part.culled;
        }

        view.visible.par_sort_by(DrawEntry::draw_order);
        view.casters.sort_by_key(|entry| entry.batch);
        view
    }

    /// The visible items of one rendering group and phase, in drawing order.
    pub fn list(&self, group: u8, phase: Phase) -> &[DrawEntry] {
        let start = self.visible.partition_point(|entry| (entry.group, entry.phase) < (group, phase));
        let end = self.visible.partition_point(|entry| (entry.group, entry.phase) <= (group, phase));
        &self.visible[start..end]
    }

    /// The unsorted lists for a chunk of items, of which the first has index `first`.
    fn cull_chunk(&self, chunk: &[Item], first: usize, cull: bool, filter: &(dyn Fn(&Item) -> bool + Sync)) -> Self {
        // Distances are all from the first eye, so that both eyes of a pair get the same level of detail and order.
        let eye = &self.eyes[0];
        let mut part = Self::default();
        for (offset, item) in chunk.iter().enumerate() {
            let distance = item.origin.distance(eye.position());
            if !item.distances.contains(&distance) || !filter(item) {
                continue;
            }
            part.grow_bounds(item.bounds);

            let depth =
                if eye.is_orthographic() { (item.origin - eye.position()).dot(eye.forward()) } else { distance };
            let entry = DrawEntry {
                item: first + offset,
                group: item.drawing.group.min(LAST_GROUP),
                phase: Phase::Opaque,
                probe: None,
                batch: (item.feature, item.batch),
                depth,
            };
            // An item outside the view can still cast a shadow into it.
            if item.drawing.cast_shadows {
                part.casters.push(entry);
            }

            if cull && !self.frustums.iter().any(|frustum| frustum.touches(item.bounds)) {
                part.culled += 1;
            } else if item.transparent {
                part.visible.push(DrawEntry { phase: Phase::Transparent, batch: (0, 0), depth: -depth, ..entry });
            } else {
                part.visible.push(entry);
            }
        }
        part
    }

    fn grow_bounds(&mut self, added: Bounds) {
        self.bounds = Some(self.bounds.map_or(added, |bounds| bounds.union(added)));
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, UVec2, vec3};
    use tickstone_appearance::{Camera, Drawing};

    use super::*;

    fn cube(z: f32, extent: f32) -> Item {
        let center = vec3(0.0, 0.0, z);
        Item::new(0, Bounds { min: center - extent / 2.0, max: center + extent / 2.0 }, Drawing::default())
    }

    fn view(items: &[Item], cull: bool) -> ViewItems {
        let eye = Viewpoint::through(&Camera::default(), Mat4::IDENTITY, UVec2::ONE);
        ViewItems::new(items, vec![eye], cull, &|_| true, &|_| None)
    }

    #[test]
    fn opaque_items_go_by_batch_then_near_first_and_transparent_ones_far_first() {
        let opaque = [cube(-9.0, 1.0).with_batch(1), cube(-2.0, 1.0).with_batch(2), cube(-5.0, 1.0).with_batch(1)];
        let blended = opaque.clone().map(|item| item.with_transparency(true));
        let view = view(&[opaque, blended].concat(), true);
        let order = |phase| view.list(0, phase).iter().map(|entry| entry.item).collect::<Vec<_>>();
        assert_eq!((order(Phase::Opaque), order(Phase::Transparent)), (vec![2, 0, 1], vec![3, 5, 4]));
    }

    #[test]
    fn an_item_behind_the_eye_is_culled_and_still_casts() {
        let items = [cube(-5.0, 1.0), cube(5.0, 1.0)];
        let (culled, unculled) = (view(&items, true), view(&items, false));
        assert_eq!((culled.visible.len(), culled.culled, culled.casters.len()), (1, 1, 2));
        assert_eq!((unculled.visible.len(), unculled.culled), (2, 0));
    }

    #[test]
    fn culling_on_several_threads_keeps_each_item_and_its_index() {
        let items: Vec<_> =
            (0..3 * ITEMS_PER_TASK).map(|index| cube(if index % 3 == 1 { -5.0 } else { 5.0 }, 1.0)).collect();
        let view = view(&items, true);
        assert!(view.visible.iter().map(|entry| entry.item).eq((1..items.len()).step_by(3)));
        assert_eq!((view.culled as usize, view.casters.len()), (2 * ITEMS_PER_TASK, items.len()));
    }
}
