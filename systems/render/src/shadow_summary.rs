//! Which lights and items take part in shadows, for finding out why one is missing or coarse.

use std::fmt;

use serde::Serialize;
use tickstone_sim::{Identity, Sim};

use crate::Item;
use crate::lights::Lights;

/// The shadow casters of one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShadowSummary {
    /// Lights of any kind that ask for shadows.
    pub lights: u32,
    /// Items that cast.
    pub casters: u32,
    /// Items that only receive, the outlier among them.
    pub receivers: u32,
    /// The name and the length in metres of the longest caster. The longer it is, the coarser a frozen map.
    pub longest: Option<(String, f32)>,
    /// The name and the length in metres of the item that casts nothing because it dwarfs the rest.
    pub outlier: Option<(String, f32)>,
}

impl ShadowSummary {
    pub(crate) fn new(sim: &Sim, lights: &Lights, items: &[Item], outlier: Option<&Item>) -> Self {
        let suns = lights.suns.iter().filter(|sun| sun.component.cast_shadows).count();
        let local_lights = lights.local.iter().filter(|light| light.component.cast_shadows).count();
        let casters = items.iter().filter(|item| item.drawing.cast_shadows);
        let caster_count = casters.clone().count();
        let longest = casters.max_by(|a, b| a.extent().total_cmp(&b.extent()));
        Self {
            lights: (suns + local_lights) as u32,
            casters: caster_count as u32,
            receivers: (items.len() - caster_count) as u32,
            longest: longest.map(|item| name_and_length(sim, item)),
            outlier: outlier.map(|item| name_and_length(sim, item)),
        }
    }
}

fn name_and_length(sim: &Sim, item: &Item) -> (String, f32) {
    let mut name = String::new();
    if let Some(entity) = item.entity
        && let Ok(identity) = sim.world.get::<&Identity>(entity)
    {
        name = identity.name().to_string();
    }
    (name, item.extent())
}

impl fmt::Display for ShadowSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shadowing lights: {}, casters: {}, receive only: {}", self.lights, self.casters, self.receivers)?;
        if let Some((name, metres)) = &self.longest {
            write!(f, "\nlongest caster: \"{name}\", {metres:.1} m")?;
        }
        if let Some((name, metres)) = &self.outlier {
            write!(f, "\ntoo large to cast: \"{name}\", {metres:.1} m")?;
        }
        Ok(())
    }
}
