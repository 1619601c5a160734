//! A light's shadow filter, in the terms of `shadows.glsl`.

use tickstone_appearance::{ShadowFilter, ShadowSettings};

use crate::Frame;

/// The values are those of the shader's `FILTER_` constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filter {
    None = 0,
    Pcf = 1,
    Poisson = 2,
    Blur = 3,
    Pcss = 4,
}

impl Filter {
    pub fn of(frame: &Frame, shadow: &ShadowSettings) -> Self {
        if frame.settings.simple_shading {
            return Self::None;
        }
        match shadow.filter {
            ShadowFilter::None => Self::None,
            ShadowFilter::Poisson => Self::Poisson,
            ShadowFilter::BlurEsm => Self::Blur,
            ShadowFilter::Pcss => Self::Pcss,
            _ => Self::Pcf,
        }
    }

    /// A point or spot light always takes four taps, and its filter only sets how many texels they are spread by.
    pub fn spread(self) -> f32 {
        match self {
            Self::None => 0.0,
            Self::Pcf => 0.5,
            Self::Poisson => 0.8,
            Self::Blur | Self::Pcss => 1.0,
        }
    }
}
