//! The particle file: what an emitter emits.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Vec3;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tickstone_appearance::Color;
use tickstone_assets::Assets;
use tickstone_assets::json_file::{self, FileChecker, Parsed};
use tickstone_data::range::{MAX_LENGTH, all_within, field_error, numbers, within};
use tickstone_data::{Diagnostic, Value, ValueError};

/// The most particles that one emitter can hold.
pub(crate) const MAX_PARTICLES: u32 = 2_000_000;
const MAX_SECONDS: f32 = 3600.0;
/// The most entries in a list of bursts, sizes or colours.
const MAX_ENTRIES: usize = 256;
/// Top-level keys that only a Babylon.js particle file has.
const BABYLON_KEYS: &[&str] = &["customType", "particleEmitterType", "emitRate", "minLifeTime", "systems"];

/// What an emitter emits. Lengths are in metres, times in seconds and angles in degrees.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Effect {
    /// Particles a second.
    pub rate: f32,
    /// Particles emitted all at once.
    pub bursts: Vec<TimedBurst>,
    /// How long it emits after each start; 0 is without end.
    pub duration: f32,
    /// Whether it starts again after `duration`.
    #[serde(rename = "loop")]
    pub looping: bool,
    /// No more are born while this many live.
    pub capacity: u32,
    /// Where they are born, and which way they leave.
    pub shape: EmitterShape,
    /// How long each lives.
    pub lifetime: Span,
    /// Its speed at birth.
    pub speed: Span,
    /// Its acceleration.
    pub gravity: Vec3,
    /// Its velocity falls by a factor of e in `1 / drag` seconds.
    pub drag: f32,
    /// Its width.
    pub size: Span,
    /// Factors for its width, evenly spaced from birth to death.
    pub size_over_life: Vec<f32>,
    /// Its colours, evenly spaced from birth to death.
    pub color_over_life: Vec<Color>,
    /// Its rotation on the screen at birth.
    pub angle: Span,
    /// How fast it rotates, in degrees a second.
    pub spin: Span,
    /// The path of its picture. Without one it is a soft dot.
    pub texture: Option<Arc<str>>,
    /// How it mixes with what is behind it.
    pub blend: Blend,
    /// Whether it moves with the emitter after birth.
    pub space: Space,
}

impl Default for Effect {
    fn default() -> Self {
        Self {
            rate: 0.0,
            bursts: Vec::new(),
            duration: 0.0,
            looping: false,
            capacity: 10_000,
            shape: EmitterShape::default(),
            lifetime: Span::from(1.0),
            speed: Span::from(1.0),
            gravity: Vec3::ZERO,
            drag: 0.0,
            size: Span::from(0.1),
            size_over_life: vec![1.0],
            color_over_life: vec![Color::WHITE, Color::WHITE.faded(0.0)],
            angle: Span::from(0.0),
            spin: Span::from(0.0),
            texture: None,
            blend: Blend::default(),
            space: Space::default(),
        }
    }
}

impl Effect {
    /// Reads a particle file, or finds it in the cache.
    pub fn load(assets: &Assets, path: &str) -> Result<Arc<Self>, Diagnostic> {
        let parsed = Self::parse(assets, path)?;
        Ok(parsed.value.clone())
    }

    /// As [`load`](Self::load), with the file's warnings.
    pub(crate) fn parse(assets: &Assets, path: &str) -> Result<Arc<Parsed<Self>>, Diagnostic> {
        json_file::parse(assets, path, "particle", BABYLON_KEYS, Self::finish_loading)
    }

    /// As [`parse`](Self::parse), from what the file holds now. The cache is left as it is.
    pub(crate) fn parse_anew(assets: &Assets, path: &str) -> Result<Parsed<Self>, Diagnostic> {
        let text = json_file::read_text(assets, path, "particle")?;
        json_file::parse_text(assets, path, text, "particle", BABYLON_KEYS, Self::finish_loading)
    }

    /// How long it emits after a start, or `None` if it never ends.
    pub(crate) fn run_seconds(&self) -> Option<f64> {
        if self.duration > 0.0 && !self.looping { Some(self.duration.into()) } else { None }
    }

    /// The seconds from a start until its last particle has died, or `None` if it never stops emitting.
    pub fn total_seconds(&self) -> Option<f32> {
        let emitting = match self.run_seconds() {
            Some(seconds) => seconds as f32,
            None if self.rate > 0.0 || self.looping => return None,
            None => self.bursts.iter().map(|burst| burst.time).fold(0.0, f32::max),
        };
        Some(emitting + self.lifetime.min.max(self.lifetime.max))
    }

    fn finish_loading(&mut self, checker: &mut FileChecker) -> Result<(), ValueError> {
        self.check()?;
        self.texture = checker.resolve_image(&"texture".into(), self.texture.as_deref());
        Ok(())
    }

    fn check(&self) -> Result<(), ValueError> {
        within("rate", self.rate, 0.0..=1e7)?;
        within("duration", self.duration, 0.0..=MAX_SECONDS)?;
        if self.looping && !self.bursts.is_empty() && self.duration < 0.01 {
            let problem = "needs a \"duration\" of at least 0.01 seconds, after which the bursts repeat";
            return Err(field_error("loop", problem));
        }
        within("capacity", self.capacity as f32, 1.0..=MAX_PARTICLES as f32)?;
        within("drag", self.drag, 0.0..=1000.0)?;
        within("gravity", self.gravity.length(), 0.0..=MAX_LENGTH)?;

        self.lifetime.check("lifetime", 0.001..=MAX_SECONDS)?;
        self.size.check("size", 0.0..=MAX_LENGTH)?;
        self.speed.check("speed", -MAX_LENGTH..=MAX_LENGTH)?;
        self.angle.check("angle", -MAX_LENGTH..=MAX_LENGTH)?;
        self.spin.check("spin", -MAX_LENGTH..=MAX_LENGTH)?;

        check_entry_count("bursts", self.bursts.len(), 0)?;
        check_entry_count("sizeOverLife", self.size_over_life.len(), 1)?;
        check_entry_count("colorOverLife", self.color_over_life.len(), 1)?;
        all_within("sizeOverLife", &self.size_over_life, 0.0..=MAX_LENGTH)?;
        for color in &self.color_over_life {
            color.check("colorOverLife")?;
        }

        self.check_bursts()?;
        self.shape.check().map_err(|error| error.inside("shape"))
    }

    fn check_bursts(&self) -> Result<(), ValueError> {
        let latest = if self.duration > 0.0 { self.duration } else { MAX_SECONDS };
        for (index, burst) in self.bursts.iter().enumerate() {
            within("time", burst.time, 0.0..=latest).map_err(|error| error.inside(index).inside("bursts"))?;
        }

        let count: u64 = self.bursts.iter().map(|burst| u64::from(burst.count)).sum();
        if count > MAX_PARTICLES.into() {
            let help = format!("give counts that add up to {MAX_PARTICLES} at most");
            return Err(field_error("bursts", &format!("emits {count} particles")).help(help));
        }
        Ok(())
    }
}

fn check_entry_count(field: &str, count: usize, least: usize) -> Result<(), ValueError> {
    if (least..=MAX_ENTRIES).contains(&count) {
        return Ok(());
    }
    Err(field_error(field, &format!("has {count} entries, but must have from {least} to {MAX_ENTRIES}")))
}

/// Particles that an [`Effect`] emits all at once.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct TimedBurst {
    /// Seconds after the start.
    #[serde(default)]
    pub time: f32,
    /// How many.
    pub count: u32,
}

/// Where particles are born, in the emitter's space.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct EmitterShape {
    /// Which shape.
    #[serde(rename = "type")]
    pub kind: ShapeKind,
    /// The radius of a sphere, a disc, or a cone's base.
    pub radius: f32,
    /// A box's full extents.
    pub size: Vec3,
    /// The angle between a cone's axis and its side.
    pub angle: f32,
}

impl Default for EmitterShape {
    fn default() -> Self {
        Self { kind: ShapeKind::Point, radius: 0.1, size: Vec3::ONE, angle: 25.0 }
    }
}

impl EmitterShape {
    fn check(&self) -> Result<(), ValueError> {
        within("radius", self.radius, 0.0..=MAX_LENGTH)?;
        within("angle", self.angle, 0.0..=180.0)?;
        all_within("size", &self.size.to_array(), 0.0..=MAX_LENGTH)
    }
}

/// The kinds of [`EmitterShape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShapeKind {
    /// From the origin, in every direction.
    Point,
    /// From within a ball, outwards.
    Sphere,
    /// From within a box, along +Y.
    Box,
    /// From a horizontal disc, along +Y.
    Disc,
    /// From a horizontal disc, within an angle of +Y.
    Cone,
}

/// How particles mix with what is behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    /// They add light, like fire.
    #[default]
    Additive,
    /// They cover it, like smoke.
    Alpha,
}

/// The space in which particles move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// A moving emitter leaves a trail.
    #[default]
    World,
    /// They move and turn with the emitter, and so does their gravity.
    Local,
}

/// A range from which each particle draws a value. Files write one number or `[min, max]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The least value.
    pub min: f32,
    /// The greatest.
    pub max: f32,
}

impl Span {
    /// The value `fraction` of the way from `min` to `max`.
    pub(crate) fn at(self, fraction: f32) -> f32 {
        self.min + (self.max - self.min) * fraction
    }

    fn check(self, field: &str, range: RangeInclusive<f32>) -> Result<(), ValueError> {
        all_within(field, &[self.min, self.max], range)
    }
}

impl From<f32> for Span {
    fn from(value: f32) -> Self {
        Self { min: value, max: value }
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match numbers(&value).as_deref() {
            Some(&[only]) => Ok(only.into()),
            Some(&[a, b]) => Ok(Self { min: a.min(b), max: a.max(b) }),
            _ => Err(D::Error::custom("expected a number or [min, max]")),
        }
    }
}
