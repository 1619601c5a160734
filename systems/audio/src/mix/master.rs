//! The end of the signal chain, and the controls that feed it from the game's thread.

use std::sync::Arc;

use oddio::{MixerControl, SpatialScene, SpatialSceneControl};

/// Frames a second of the mix.
pub(crate) const SAMPLE_RATE: u32 = 48_000;
/// The most frames mixed at once. Spatial voices size their delay lines by it.
pub(super) const BLOCK_FRAMES: usize = 512;
/// The mix is untouched up to this level, and bends towards 1 above it.
const KNEE: f32 = 0.8;

/// Starts voices.
pub(super) struct Buses {
    pub flat: MixerControl<[f32; 2]>,
    pub spatial: SpatialSceneControl,
    _alive: Arc<()>,
}

/// The sum of all voices. Whoever holds it sets the pace.
pub(crate) struct Master {
    signal: oddio::Mixer<[f32; 2]>,
    #[cfg_attr(not(feature = "device"), expect(dead_code))]
    buses: std::sync::Weak<()>,
}

pub(super) fn connect() -> (Buses, Master) {
    let (mut flat, signal) = oddio::Mixer::new();
    let (spatial, scene) = SpatialScene::new();
    flat.play(scene);
    let alive = Arc::new(());
    let master = Master { signal, buses: Arc::downgrade(&alive) };
    (Buses { flat, spatial, _alive: alive }, master)
}

impl Master {
    /// Mixes the next frames, each within -1 to 1.
    pub fn fill(&mut self, rate: u32, frames: &mut [[f32; 2]]) {
        for block in frames.chunks_mut(BLOCK_FRAMES) {
            oddio::run(&mut self.signal, rate, block);
        }
        for sample in frames.as_flattened_mut() {
            *sample = limit(*sample);
        }
    }

    /// Whether the mixer has been dropped.
    #[cfg(feature = "device")]
    pub fn is_abandoned(&self) -> bool {
        self.buses.strong_count() == 0
    }
}

fn limit(sample: f32) -> f32 {
    let excess = sample.abs() - KNEE;
    if !sample.is_finite() {
        0.0
    } else if excess <= 0.0 {
        sample
    } else {
        let room = 1.0 - KNEE;
        (KNEE + room * excess / (excess + room)).copysign(sample)
    }
}
