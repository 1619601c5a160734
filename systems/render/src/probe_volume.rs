//! Where each reflection probe applies, and which one an item reflects.

use std::rc::Rc;

use glam::{Mat4, Vec3};
use tickstone_appearance::InfluenceShape;

use crate::{Item, UniformSet};

/// Where a probe's reflections are used.
pub(crate) struct ProbeVolume {
    pub uniforms: UniformSet,
    /// From the world to a space in which the volume reaches 1 from the origin.
    pub to_unit: Mat4,
    pub shape: InfluenceShape,
    pub center: Vec3,
    pub priority: i32,
}

impl ProbeVolume {
    fn contains(&self, point: Vec3) -> bool {
        let local = self.to_unit.transform_point3(point);
        if self.shape == InfluenceShape::Sphere { local.length() <= 1.0 } else { local.abs().cmple(Vec3::ONE).all() }
    }

    /// Whether it has a higher priority than `other`, or the same and is nearer to `point`.
    fn outranks(&self, other: &Self, point: Vec3) -> bool {
        if self.priority != other.priority {
            return self.priority > other.priority;
        }
        self.center.distance(point).total_cmp(&other.center.distance(point)).is_lt()
    }
}

/// The index of the probe whose volume holds the item's centre: the highest priority, and then the nearest.
pub(crate) fn probe_for(probes: &[Rc<ProbeVolume>], item: &Item) -> Option<usize> {
    let point = item.bounds.center();
    let mut best: Option<usize> = None;
    for (index, probe) in probes.iter().enumerate() {
        if probe.contains(point) && best.is_none_or(|best| probe.outranks(&probes[best], point)) {
            best = Some(index);
        }
    }
    best
}
