//! Holds each item to the light budget when lamps cannot be clustered.

use std::rc::Rc;

use tickstone_assets::Bounds;

use super::Lamp;
use crate::UniformSet;

/// The lamps that items choose from.
#[derive(Clone)]
pub(crate) struct LampBudget {
    /// Each with its index in the shader's table.
    pub lamps: Rc<[(usize, Lamp)]>,
    /// How many an item may have.
    pub limit: usize,
}

impl LampBudget {
    /// The longest list that a shader takes.
    pub const MAX: usize = 64;

    /// Sets the list of the lamps that light `bounds` most strongly.
    pub fn choose(&self, bounds: Bounds, uniforms: &mut UniformSet) {
        let strength = |(index, lamp): &(usize, Lamp)| {
            let gap = lamp.position.distance(lamp.position.clamp(bounds.min, bounds.max));
            (gap < lamp.range).then_some((*index, lamp.color.max_element() / (gap * gap + 0.01)))
        };
        let mut reaching: Vec<_> = self.lamps.iter().filter_map(strength).collect();
        reaching.sort_by(|a, b| b.1.total_cmp(&a.1));
        reaching.truncate(self.limit);
        uniforms.set("u_chosen_count", reaching.len() as i32);
        for (place, (index, _)) in reaching.into_iter().enumerate() {
            uniforms.set(format!("u_chosen_lamps[{place}]"), index as i32);
        }
    }
}
