//! Which tick a player should be at: just far enough ahead that their input reaches the server in time.

use std::collections::VecDeque;

/// The server's tick is judged from the earliest news in this many updates, so that one late packet changes nothing.
const NEWS_UPDATES: usize = 30;
const LAG_SAMPLES: usize = 120;
/// The share of input that should be on time, in percent. The rest is applied a tick or two late.
const ON_TIME_PERCENT: usize = 80;
/// A third of the lag is hidden by delaying the player's own input, up to this many ticks, and the rest by predicting.
const MAX_CHOSEN_DELAY: i64 = 8;
/// More lag than this is delay as well, since each predicted tick is run again in every rollback.
const MAX_USUAL_PREDICTION: i64 = 20;
const MAX_STEPS: i64 = 8;

#[derive(Default)]
pub(super) struct Clock {
    /// The most ticks that the server has said it has run.
    heard: Option<u64>,
    /// What `heard` was in each recent update, newest first.
    news: VecDeque<u64>,
    /// Ticks from the estimate in a pulse to the server's tick when that came.
    lags: VecDeque<i8>,
    new_lag: Option<i8>,
    lag: i64,
    delay: i64,
    has_just_waited: bool,
}

impl Clock {
    pub(super) fn hear(&mut self, ticks_done: u64, lag: Option<i8>) {
        if self.heard.is_none_or(|heard| ticks_done > heard) {
            self.heard = Some(ticks_done);
            self.new_lag = lag;
        }
    }

    /// Call it once in each update. `round_trip`, in ticks, stands in for the lag until that has been measured.
    pub(super) fn update(&mut self, round_trip: i64, chosen_delay: Option<u8>) {
        if let Some(heard) = self.heard {
            self.news.push_front(heard);
            self.news.truncate(NEWS_UPDATES);
        }
        if let Some(lag) = self.new_lag.take() {
            self.lags.push_front(lag);
            self.lags.truncate(LAG_SAMPLES);
        }
        let mut sorted: Vec<i8> = self.lags.iter().copied().collect();
        sorted.sort_unstable();
        self.lag = sorted.get(sorted.len() * ON_TIME_PERCENT / 100).map_or(round_trip.min(127), |&lag| lag.into());

        let least = chosen_delay.map_or((self.lag / 3).clamp(0, MAX_CHOSEN_DELAY), i64::from);
        let wanted = least.max(self.lag - MAX_USUAL_PREDICTION);
        // A player feels each change, so a difference of one tick is left alone.
        if (wanted - self.delay).abs() > 1 || chosen_delay.is_some() {
            self.delay = wanted;
        }
    }

    /// How many ticks the server had run when it sent what could be arriving now.
    pub(super) fn server_tick(&self) -> Option<u64> {
        self.news.iter().zip(0..).map(|(heard, age)| heard + age).max()
    }

    /// Ticks before the player's own input takes effect.
    pub(super) fn input_delay(&self) -> u64 {
        self.delay as u64
    }

    /// How many ticks a player who has run `shown` should run in this update. It is 1 unless they have drifted.
    pub(super) fn steps_due(&mut self, shown: u64) -> u64 {
        let Some(server_tick) = self.server_tick() else { return 0 };
        let lead = (self.lag + 1 - self.delay).max(1);
        let behind = (server_tick.wrapping_sub(shown) as i64).saturating_add(lead);
        let steps = match behind {
            ..=-8 => 0,
            // Half speed is less noticeable than stopping.
            -7..=-2 => i64::from(self.has_just_waited),
            -1..=1 => 1,
            2.. => (2 + behind / 4).min(MAX_STEPS),
        };
        self.has_just_waited = steps == 0;
        steps as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The input delay, and how far the player is ahead of what they have heard, after five seconds of this lag.
    fn settled(lag: i8) -> (u64, u64) {
        let mut clock = Clock::default();
        let mut shown = 0;
        for tick in 1..=300 {
            clock.hear(tick, Some(lag));
            clock.update(0, None);
            shown += clock.steps_due(shown);
        }
        (clock.input_delay(), shown - 1 - 300)
    }

    #[test]
    fn input_is_on_time_on_any_link_with_little_delay_and_bounded_prediction() {
        for (lag, expected_delay) in [(1, 0), (12, 4), (24, 8), (48, 28)] {
            let (delay, lead) = settled(lag);
            assert_eq!(delay, expected_delay);
            assert!((0..=2).contains(&(delay + lead - lag as u64)), "{lag}: {delay} + {lead}");
        }
    }
}
