//! The curves along which a tween moves.

use serde::{Deserialize, Serialize};

/// How a tween's speed changes on its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Easing {
    /// The same speed throughout.
    Linear,
    /// It starts slowly.
    In,
    /// It ends slowly.
    Out,
    /// It starts and ends slowly.
    #[default]
    InOut,
    /// It goes a tenth too far, and comes back.
    Back,
}

impl Easing {
    /// The share of the way that is done after this share of the time. Polynomials are the same on every machine.
    pub(super) fn progress(self, time: f32) -> f32 {
        /// Robert Penner's constant for an overshoot of a tenth.
        const OVERSHOOT: f32 = 1.70158;

        let left = 1.0 - time;
        match self {
            Self::Linear => time,
            Self::In => time * time,
            Self::Out => 1.0 - left * left,
            Self::InOut => time * time * (3.0 - 2.0 * time),
            Self::Back => 1.0 - left * left * ((OVERSHOOT + 1.0) * left - OVERSHOOT),
        }
    }
}
