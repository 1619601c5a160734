//! Lowers the scene's resolution while frames take too long, and raises it again when there is time.

use std::time::Duration;

/// Each step down keeps this share of the pixels.
const STEP: f32 = 0.75;
const MAX_STEPS: i32 = 3;
/// This many frames in a row must be slow, or fast, before the resolution changes. A single hitch changes nothing.
const FRAMES_BEFORE_CHANGE: i32 = 8;

#[derive(Default)]
pub(crate) struct DynamicResolution {
    /// Steps below full resolution.
    steps: i32,
    /// Consecutive slow frames if positive, and consecutive fast ones if negative.
    streak: i32,
}

impl DynamicResolution {
    /// Takes the time since the last frame, and returns the share of the scene's pixels to draw.
    pub fn update(&mut self, interval: Duration, budget: Duration) -> f32 {
        let load = interval.div_duration_f32(budget);
        if load >= 1.0 {
            self.streak = self.streak.max(0) + 1;
        } else if load < STEP * 0.9 {
            // A frame counts as fast only if a whole step up would still fit, or the resolution would oscillate.
            self.streak = self.streak.min(0) - 1;
        } else {
            self.streak = 0;
        }

        if self.streak.abs() >= FRAMES_BEFORE_CHANGE {
            self.steps = (self.steps + self.streak.signum()).clamp(0, MAX_STEPS);
            self.streak = 0;
        }
        STEP.powi(self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shares of 100 frames, each of which takes `millis` with all of its pixels.
    fn shares(resolution: &mut DynamicResolution, millis: u64) -> Vec<f32> {
        let mut share = STEP.powi(resolution.steps);
        let mut shares = Vec::new();
        for _ in 0..100 {
            share = resolution.update(Duration::from_millis(millis).mul_f32(share), Duration::from_millis(40));
            shares.push(share);
        }
        shares
    }

    #[test]
    fn pixels_settle_at_the_most_that_fit_the_budget_and_come_back_when_there_is_time() {
        let mut resolution = DynamicResolution::default();
        let slow = shares(&mut resolution, 60);
        assert!(slow[0] == 1.0 && slow[20..].iter().all(|&share| share == 0.75 * 0.75), "{slow:?}");
        assert_eq!(shares(&mut resolution, 900)[99], 0.75 * 0.75 * 0.75);
        assert_eq!(shares(&mut resolution, 10)[99], 1.0);
    }
}
