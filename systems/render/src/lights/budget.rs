//! Chooses each item's strongest lights, for a level that is over its light budget and cannot cluster.

use std::rc::Rc;

use tickstone_assets::Bounds;

use super::list::LocalLight;
use crate::UniformSet;

/// The lights that items choose from.
#[derive(Clone)]
pub(crate) struct LightBudget {
    /// Each with its index in the shader's table.
    pub lights: Rc<[(usize, LocalLight)]>,
    /// How many an item may have.
    pub limit: usize,
}

impl LightBudget {
    /// The longest list that a shader takes.
    pub const MAX: usize = 64;

    /// Sets the uniforms that list the lights which are strongest at `bounds`.
    pub fn choose(&self, bounds: Bounds, uniforms: &mut UniformSet) {
        let mut in_range = Vec::new();
        for (index, light) in self.lights.iter() {
            let nearest_point = light.position.clamp(bounds.min, bounds.max);
            let distance = light.position.distance(nearest_point);
            if distance < light.range {
                // The small term keeps the strength finite for a light inside the bounds.
                let strength = light.color.max_element() / (distance * distance + 0.01);
                in_range.push((*index, strength));
            }
        }
        in_range.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        in_range.truncate(self.limit);

        uniforms.set("u_chosen_count", in_range.len() as i32);
        for (place, (index, _)) in in_range.into_iter().enumerate() {
            uniforms.set(format!("u_chosen_lamps[{place}]"), index as i32);
        }
    }
}
