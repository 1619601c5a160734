//! Trades the scene's pixels for frames, while frames come too slowly.

use std::time::Duration;

/// A step draws with this share of the pixels of the one before.
const STEP: f32 = 0.75;
const MAX_STEPS: i32 = 3;
/// So many frames in a row must be slow, or quick, before anything changes. One hitch is not a trend.
const PATIENCE: i32 = 8;

#[derive(Default)]
pub(crate) struct Pace {
    steps: i32,
    /// Slow frames in a row, or minus the quick ones.
    streak: i32,
}

impl Pace {
    /// Takes in the time since the last frame, and gives the share of the scene's pixels to draw.
    pub fn share(&mut self, interval: Duration, budget: Duration) -> f32 {
        self.streak = match interval.div_duration_f32(budget) {
            1.0.. => self.streak.max(0) + 1,
            // Only with room for a whole step, or it would go back and forth.
            load if load < STEP * 0.9 => self.streak.min(0) - 1,
            _ => 0,
        };
        if self.streak.abs() >= PATIENCE {
            self.steps = (self.steps + std::mem::take(&mut self.streak).signum()).clamp(0, MAX_STEPS);
        }
        STEP.powi(self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shares of 100 frames, each of which takes `millis` with all of its pixels.
    fn shares(pace: &mut Pace, millis: u64) -> Vec<f32> {
        let mut share = STEP.powi(pace.steps);
        let frame = |_| {
            share = pace.share(Duration::from_millis(millis).mul_f32(share), Duration::from_millis(40));
            share
        };
        (0..100).map(frame).collect()
    }

    #[test]
    fn pixels_settle_at_the_most_that_fit_the_budget_and_come_back_when_there_is_time() {
        let mut pace = Pace::default();
        let slow = shares(&mut pace, 60);
        assert!(slow[0] == 1.0 && slow[20..].iter().all(|&share| share == 0.75 * 0.75), "{slow:?}");
        assert_eq!(shares(&mut pace, 900)[99], 0.75 * 0.75 * 0.75);
        assert_eq!(shares(&mut pace, 10)[99], 1.0);
    }
}
