//! Which lights and items take part in shadows, for finding out why one is missing or coarse.

use std::fmt;

use hecs::Entity;
use serde::Serialize;
use tickstone_sim::Identity;

use crate::{Frame, Item};

/// The shadow casters of one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShadowSummary {
    /// Suns and lamps that ask for shadows.
    pub lights: u32,
    /// Items that cast.
    pub casters: u32,
    /// Items that only receive, the outlier among them.
    pub receivers: u32,
    /// The name and the metres of the longest caster. The longer it is, the coarser a frozen map.
    pub longest: Option<(String, f32)>,
    /// The name and the metres of the item that casts nothing because it dwarfs the rest.
    pub outlier: Option<(String, f32)>,
}

impl ShadowSummary {
    pub(crate) fn new(frame: &Frame, outlier: Option<&Item>) -> Self {
        let name = |entity: Entity| Some(frame.sim.world.get::<&Identity>(entity).ok()?.name().to_string());
        let measured = |item: &Item| (item.entity.and_then(name).unwrap_or_default(), item.extent());
        let (suns, lamps) = (frame.lights.suns.iter(), frame.lights.lamps.iter());
        let lights = suns.map(|sun| &sun.light).chain(lamps.map(|lamp| &lamp.light));
        let casting = frame.items.iter().filter(|item| item.drawing.cast_shadows);
        let casters = casting.clone().count() as u32;
        Self {
            lights: lights.filter(|light| light.cast_shadows).count() as u32,
            casters,
            receivers: frame.items.len() as u32 - casters,
            longest: casting.max_by(|a, b| a.extent().total_cmp(&b.extent())).map(measured),
            outlier: outlier.map(measured),
        }
    }
}

impl fmt::Display for ShadowSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shadowing lights: {}, casters: {}, receive only: {}", self.lights, self.casters, self.receivers)?;
        for (title, item) in [("longest caster", &self.longest), ("too large to cast", &self.outlier)] {
            item.iter().try_for_each(|(name, metres)| write!(f, "\n{title}: \"{name}\", {metres:.1} m"))?;
        }
        Ok(())
    }
}
