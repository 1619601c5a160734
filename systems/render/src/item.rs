//! What features offer for drawing, and how a view picks and orders it.

use std::ops::Range;

use glam::Vec3;
use hecs::Entity;
use rayon::prelude::*;
use tickstone_assets::Bounds;
use tickstone_appearance::Drawing;

use crate::{Frustum, Viewpoint};

/// Metres. A caster longer than this, and than three times the next longest, is taken for ground or sky.
const OUTLIER_EXTENT: f32 = 500.0;
/// Fewer items than this are culled on the calling thread.
const ITEMS_A_TASK: usize = 4096;
pub(crate) const LAST_GROUP: u8 = 3;

/// What items are being drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// Solid things, like ones together and near ones first.
    Opaque,
    /// Blended things, far ones first. Shaders write colour already multiplied by alpha.
    Transparent,
    /// Depth alone, seen from a light.
    Shadow,
}

/// One thing that a feature can draw. The renderer culls and sorts items, and hands back the ids of those to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The feature's own number for it, good for this frame.
    pub id: u32,
    /// Around all of it, in the world.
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
    pub(crate) feature: usize,
}

impl Item {
    /// An opaque item, drawn at any distance.
    pub fn new(id: u32, bounds: Bounds, drawing: Drawing) -> Self {
        let (origin, distances) = (bounds.center(), 0.0..f32::INFINITY);
        Self { id, bounds, transparent: false, batch: 0, drawing, entity: None, origin, distances, feature: 0 }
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

    pub(crate) fn extent(&self) -> f32 {
        self.bounds.size().max_element()
    }
}

/// Stops the longest caster from casting if it dwarfs the rest. Returns it.
pub(crate) fn exclude_outlier(items: &mut [Item]) -> Option<&Item> {
    let (mut longest, mut second) = (None::<&mut Item>, None::<f32>);
    for item in items.iter_mut().filter(|item| item.drawing.cast_shadows) {
        let shorter = match &longest {
            Some(longest) if item.extent() <= longest.extent() => Some(item),
            _ => longest.replace(item),
        };
        second = shorter.map(|item| item.extent().max(second.unwrap_or(0.0))).or(second);
    }
    let outlier = longest.filter(|item| item.extent() > OUTLIER_EXTENT.max(3.0 * second.unwrap_or(0.0)))?;
    outlier.drawing.cast_shadows = false;
    Some(outlier)
}

/// An item in a view's list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listed {
    /// Index into the frame's items.
    pub item: usize,
    pub group: u8,
    pub phase: Phase,
    /// Index into the frame's reflection probes.
    pub probe: Option<usize>,
    /// Feature and batch; zero for transparent items, whose order goes by depth alone.
    state: (usize, u64),
    depth: f32,
}

/// The items of one view, culled once against all of its eyes.
#[derive(Default)]
pub(crate) struct ViewItems {
    pub eyes: Vec<Viewpoint>,
    pub frustums: Vec<Frustum>,
    /// By group, then phase, then drawing order.
    pub visible: Vec<Listed>,
    /// By feature and batch. The eyes do not cull these: each shadow map does.
    pub casters: Vec<Listed>,
    /// Around everything in the view's layers, seen or not.
    pub bounds: Option<Bounds>,
    pub culled: u32,
}

impl ViewItems {
    /// Lists the `items` that `wanted` accepts. `eyes` is not empty.
    pub fn new(
        items: &[Item],
        eyes: Vec<Viewpoint>,
        cull: bool,
        wanted: impl Fn(&Item) -> bool + Sync,
        probe_for: impl Fn(&Item) -> Option<usize>,
    ) -> Self {
        let (position, forward, flat) = (eyes[0].position(), eyes[0].forward(), eyes[0].is_orthographic());
        let frustums: Vec<_> = eyes.iter().map(Viewpoint::frustum).collect();
        let list = |(chunk, items): (usize, &[Item])| {
            let mut part = Self::default();
            for (index, item) in (chunk * ITEMS_A_TASK..).zip(items) {
                let distance = item.origin.distance(position);
                if !item.distances.contains(&distance) || !wanted(item) {
                    continue;
                }
                part.bounds = Some(part.bounds.map_or(item.bounds, |bounds| bounds.union(item.bounds)));
                let depth = if flat { (item.origin - position).dot(forward) } else { distance };
                let (group, state) = (item.drawing.group.min(LAST_GROUP), (item.feature, item.batch));
                let listed = Listed { item: index, group, phase: Phase::Opaque, probe: None, state, depth };
                if item.drawing.cast_shadows {
                    part.casters.push(listed);
                }
                if cull && !frustums.iter().any(|frustum| frustum.touches(item.bounds)) {
                    part.culled += 1;
                    continue;
                }
                let blended = Listed { phase: Phase::Transparent, state: (0, 0), depth: -depth, ..listed };
                part.visible.push(if item.transparent { blended } else { listed });
            }
            part
        };
        let parts: Vec<_> = items.par_chunks(ITEMS_A_TASK).enumerate().map(list).collect();
        let mut view = Self { eyes, frustums, ..Self::default() };
        for part in parts {
            view.visible
                .extend(part.visible.iter().map(|&listed| Listed { probe: probe_for(&items[listed.item]), ..listed }));
            view.casters.extend(part.casters);
            view.bounds = view.bounds.into_iter().chain(part.bounds).reduce(Bounds::union);
            view.culled += part.culled;
        }
        let key = |listed: &Listed| {
            (listed.group, listed.phase, listed.state, listed.probe.filter(|_| listed.phase == Phase::Opaque))
        };
        view.visible.par_sort_by(|a, b| key(a).cmp(&key(b)).then(a.depth.total_cmp(&b.depth)));
        view.casters.sort_by_key(|listed| listed.state);
        view
    }

    pub fn list(&self, group: u8, phase: Phase) -> &[Listed] {
        let start = self.visible.partition_point(|listed| (listed.group, listed.phase) < (group, phase));
        let end = self.visible.partition_point(|listed| (listed.group, listed.phase) <= (group, phase));
        &self.visible[start..end]
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, UVec2, vec3};
    use tickstone_appearance::Camera;

    use super::*;

    fn cube(z: f32, extent: f32) -> Item {
        let center = vec3(0.0, 0.0, z);
        Item::new(0, Bounds { min: center - extent / 2.0, max: center + extent / 2.0 }, Drawing::default())
    }

    fn view(items: &[Item], cull: bool) -> ViewItems {
        let eye = Viewpoint::through(&Camera::default(), Mat4::IDENTITY, UVec2::ONE);
        ViewItems::new(items, vec![eye], cull, |_| true, |_| None)
    }

    #[test]
    fn opaque_items_go_by_batch_then_near_first_and_transparent_ones_far_first() {
        let opaque = [cube(-9.0, 1.0).with_batch(1), cube(-2.0, 1.0).with_batch(2), cube(-5.0, 1.0).with_batch(1)];
        let blended = opaque.clone().map(|item| item.with_transparency(true));
        let view = view(&[opaque, blended].concat(), true);
        let order = |phase| view.list(0, phase).iter().map(|listed| listed.item).collect::<Vec<_>>();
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
            (0..3 * ITEMS_A_TASK).map(|index| cube(if index % 3 == 1 { -5.0 } else { 5.0 }, 1.0)).collect();
        let view = view(&items, true);
        assert!(view.visible.iter().map(|listed| listed.item).eq((1..items.len()).step_by(3)));
        assert_eq!((view.culled as usize, view.casters.len()), (2 * ITEMS_A_TASK, items.len()));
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
