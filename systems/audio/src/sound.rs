//! The description of a sound: its file and its settings.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

pub(crate) const VOLUME_RANGE: RangeInclusive<f32> = 0.0..=2.0;
pub(crate) const RATE_RANGE: RangeInclusive<f32> = 0.1..=4.0;
const DISTANCE_RANGE: RangeInclusive<f32> = 0.01..=1e6;

/// A file, and how to play it.
#[doc(alias = "audio source")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Sound {
    /// A WAV or Ogg Vorbis file, relative to the game's root. If it is streamed, it may be a URL.
    pub file: Arc<str>,
    /// From 0 to 2; 1 is as recorded.
    pub volume: f32,
    /// Whether it starts again at its end.
    pub looping: bool,
    /// Whether it comes from its entity's position, and not from everywhere.
    pub spatial: bool,
    /// The distance in metres at which a spatial sound has faded to nothing.
    pub max_distance: f32,
    /// Speed and pitch, from 0.1 to 4.
    pub playback_rate: f32,
    /// The volume group that scales it.
    pub group: Arc<str>,
    /// Whether it is decoded as it plays, which suits long files.
    pub stream: bool,
}

impl Sound {
    /// An effect: played once, as recorded, and audible for 50 metres.
    pub fn new(file: impl Into<Arc<str>>) -> Self {
        Self {
            file: file.into(),
            volume: 1.0,
            looping: false,
            spatial: true,
            max_distance: 50.0,
            playback_rate: 1.0,
            group: "effects".into(),
            stream: false,
        }
    }

    /// A track: streamed, looping, from everywhere, and in the group `music`.
    pub fn music(file: impl Into<Arc<str>>) -> Self {
        Self { looping: true, spatial: false, group: "music".into(), stream: true, ..Self::new(file) }
    }

    /// Sets [`volume`](Self::volume).
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets [`playback_rate`](Self::playback_rate).
    pub fn with_playback_rate(self, playback_rate: f32) -> Self {
        Self { playback_rate, ..self }
    }

    /// Sets [`max_distance`](Self::max_distance).
    pub fn with_max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// Sets [`group`](Self::group).
    pub fn with_group(self, group: impl Into<Arc<str>>) -> Self {
        Self { group: group.into(), ..self }
    }

    /// Whether only the mixer ever reads the file, so that the simulation does not wait for the network.
    pub(crate) fn is_remote(&self) -> bool {
        self.stream && path::is_url(&self.file)
    }

    /// Loads the file and returns its length in seconds, if that is known.
    pub(crate) fn duration(&self, sim: &Sim) -> Result<Option<f64>, Diagnostic> {
        let assets = sim.service::<Assets>();
        if self.is_remote() {
            return Ok(None);
        }
        if self.stream {
            let music = assets.music(&self.file)?;
            return Ok(music.frames.map(|frames| frames as f64 / f64::from(music.rate)));
        }
        Ok(Some(assets.sound(&self.file)?.seconds()))
    }

    /// Clamps each setting to its range. For each that was outside, returns its name in a manifest and a warning.
    pub(crate) fn clamp_settings(&mut self) -> Vec<(&'static str, Diagnostic)> {
        let settings = [
            ("volume", &mut self.volume, VOLUME_RANGE),
            ("playbackRate", &mut self.playback_rate, RATE_RANGE),
            ("maxDistance", &mut self.max_distance, DISTANCE_RANGE),
        ];
        let mut warnings = Vec::new();
        for (field, value, range) in settings {
            if let Some(warning) = clamp_setting(field, value, range) {
                warnings.push((field, warning));
            }
        }
        warnings
    }
}

/// Clamps `value` to `range`, with a warning if it was outside. NaN becomes the lowest value.
pub(crate) fn clamp_setting(name: &str, value: &mut f32, range: RangeInclusive<f32>) -> Option<Diagnostic> {
    if range.contains(value) {
        return None;
    }
    let given = *value;
    let (low, high) = range.into_inner();
    *value = if given > high { high } else { low };
    let warning = Diagnostic::warning(format!("a sound's {name} cannot be {given}, so it is {value}"));
    Some(warning.help(format!("choose from {low} to {high}")))
}
