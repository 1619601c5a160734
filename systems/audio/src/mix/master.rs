//! The end of the signal chain, and the controls that feed it from the game's thread.

use std::sync::Arc;

use oddio::{MixerControl, SpatialScene, SpatialSceneControl};

/// Frames a second of the mix.
pub(crate) const SAMPLE_RATE: u32 = 48_000;
/// The most frames mixed at once. Spatial voices size their delay lines by it.
pub(super) const BLOCK_FRAMES: usize = 512;
/// The mix is untouched up to this level, and is compressed towards 1 above it.
const KNEE: f32 = 0.8;

/// The game thread's end of the mix, on which voices are started.
pub(crate) struct Buses {
    /// For sounds that come from everywhere.
    pub flat: MixerControl<[f32; 2]>,
    pub spatial: SpatialSceneControl,
    /// Lets the [`Master`] tell when this has been dropped.
    _alive: Arc<()>,
}

/// The sum of all voices. The output that owns it pulls frames at its own pace.
pub(crate) struct Master {
    signal: oddio::Mixer<[f32; 2]>,
    #[cfg_attr(
        any(not(feature = "device"), target_family = "wasm"),
        expect(dead_code, reason = "only a device's thread asks")
    )]
    buses: std::sync::Weak<()>,
}

/// Makes the two ends of a mix.
pub(crate) fn connect() -> (Buses, Master) {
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
            *sample = soft_clip(*sample);
        }
    }

    /// Whether the mixer has been dropped.
    #[cfg(all(feature = "device", not(target_family = "wasm")))]
    pub fn is_abandoned(&self) -> bool {
        self.buses.strong_count() == 0
    }
}

/// Above the knee the curve starts with a slope of 1 and never reaches full scale, so loud peaks do not crackle.
fn soft_clip(sample: f32) -> f32 {
    let excess = sample.abs() - KNEE;
    if !sample.is_finite() {
        0.0
    } else if excess <= 0.0 {
        sample
    } else {
        let headroom = 1.0 - KNEE;
        (KNEE + headroom * excess / (excess + headroom)).copysign(sample)
    }
}
