//! When a frame begins, and how many ticks it runs.

use std::time::Duration;

use tickstone_platform::Instant;

const SHORTEST_FRAME: Duration = Duration::from_micros(1_000_000 / 240);
/// How long a frame waits for its picture. A monitor asks for one sooner, but a hidden window may never be asked.
const UNSEEN_FRAME: Duration = Duration::from_millis(20);

/// In seconds. After a longer frame the game slows down, so that slow ticks cannot pile up for ever.
pub(super) const LONGEST_FRAME: f32 = 0.25;
const FASTEST_TIME_SCALE: f32 = 16.0;

/// Runs one frame for each picture, and goes on slowly while there are none.
pub(super) struct FrameTimer {
    began: Instant,
    length: Duration,
}

impl FrameTimer {
    pub(super) fn new(now: Instant) -> Self {
        Self { began: now, length: Duration::ZERO }
    }

    /// Begins a frame if one is due, and says whether it did.
    pub(super) fn begin_frame(&mut self, now: Instant) -> bool {
        let is_due = now >= self.next_frame();
        if is_due {
            *self = Self { began: now, length: UNSEEN_FRAME };
        }
        is_due
    }

    /// Call it when the frame gets its picture.
    pub(super) fn end_frame(&mut self) {
        self.length = SHORTEST_FRAME;
    }

    pub(super) fn next_frame(&self) -> Instant {
        self.began + self.length
    }
}

#[derive(Default)]
pub(super) struct Pacing {
    /// The part of a tick that has passed and not been run.
    owed: f32,
}

impl Pacing {
    /// The whole ticks of `dt` seconds that fit in `elapsed`. What is left over carries on to the next frame.
    pub(super) fn ticks_due(&mut self, elapsed: Duration, dt: f32, time_scale: f32) -> u32 {
        let scale = if time_scale.is_nan() { 1.0 } else { time_scale.clamp(0.0, FASTEST_TIME_SCALE) };
        let owed = self.owed + elapsed.as_secs_f32().min(LONGEST_FRAME) * scale / dt;
        self.owed = owed.fract();
        owed as u32
    }

    /// How far the picture should be from the last tick but one (0) to the last (1).
    pub(super) fn blend(&self) -> f32 {
        self.owed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_has_a_frame_for_each_picture_and_fifty_with_none() {
        for (milliseconds_per_picture, expected) in [(Some(10), 100), (Some(16), 63), (Some(1), 200), (None, 50)] {
            let start = Instant::now();
            let mut timer = FrameTimer::new(start);
            let mut frames = 0;
            for now in 0..1000 {
                if milliseconds_per_picture.is_some_and(|interval| now > 0 && now % interval == 0) {
                    timer.end_frame();
                }
                frames += u32::from(timer.begin_frame(start + Duration::from_millis(now)));
            }
            assert_eq!(frames, expected, "{milliseconds_per_picture:?}");
        }
    }

    #[test]
    fn ten_seconds_are_six_hundred_ticks_at_any_frame_rate_and_half_as_many_at_half_speed() {
        for (frames_per_second, scale, expected) in [(15, 1.0, 600), (144, 1.0, 600), (240, 0.5, 300)] {
            let mut pacing = Pacing::default();
            let frame = Duration::from_secs(1) / frames_per_second;
            let mut ticks = 0;
            for _ in 0..10 * frames_per_second {
                ticks += pacing.ticks_due(frame, 1.0 / 60.0, scale);
            }
            assert!(ticks.abs_diff(expected) <= 1, "{ticks} at {frames_per_second}");
        }
    }
}
