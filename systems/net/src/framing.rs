//! What both ends of a WebSocket put in its binary messages: one byte for the kind, and then the game's message.
//!
//! A page can neither send nor see the WebSocket's own pings, so the round trip is measured with two more kinds.

use std::collections::VecDeque;
use std::time::Duration;

use tickstone_platform::Instant;

use crate::{Delivery, MAX_MESSAGE_BYTES};

/// The subprotocol that a player asks for, and that a server must name in its answer.
pub(crate) const PROTOCOL: &str = "tickstone";
pub(crate) const MAX_FRAME_BYTES: usize = 1 + MAX_MESSAGE_BYTES;
pub(crate) const BROKEN_PROTOCOL: &str = "the other side broke the protocol";

const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;
const PING: u8 = 2;
const PONG: u8 = 3;

/// An unreliable message is of no use once it has waited, so it is dropped if this much is ahead of it.
const MAX_BYTES_BEFORE_UNRELIABLE: usize = 16 << 10;
const TIME_BETWEEN_PINGS: Duration = Duration::from_millis(250);
const ROUND_TRIP_SAMPLES: usize = 5;

/// The frame for a message, unless it is to be dropped. `backlog` is the bytes that wait to be sent.
pub(crate) fn frame_of(message: &[u8], delivery: Delivery, backlog: usize) -> Option<Vec<u8>> {
    let kind = match delivery {
        Delivery::Reliable => RELIABLE,
        Delivery::Unreliable if backlog > MAX_BYTES_BEFORE_UNRELIABLE => return None,
        Delivery::Unreliable => UNRELIABLE,
    };
    Some([&[kind], message].concat())
}

/// One end's pings.
#[derive(Default)]
pub(crate) struct Framing {
    last_ping: Option<Instant>,
    /// Only one ping is on its way at a time, so it needs no number.
    awaits_pong: bool,
    /// However many pings come between two polls, they get one answer.
    owes_pong: bool,
    /// Newest first.
    round_trips: VecDeque<Duration>,
}

impl Framing {
    /// The game's message in a frame, if it holds one.
    pub(crate) fn read(&mut self, frame: &[u8], now: Instant) -> Result<Option<(Vec<u8>, Delivery)>, &'static str> {
        match (frame, self.last_ping) {
            _ if frame.len() > MAX_FRAME_BYTES => return Err(BROKEN_PROTOCOL),
            ([RELIABLE, message @ ..], _) => return Ok(Some((message.to_vec(), Delivery::Reliable))),
            ([UNRELIABLE, message @ ..], _) => return Ok(Some((message.to_vec(), Delivery::Unreliable))),
            ([PING], _) => self.owes_pong = true,
            ([PONG], Some(sent)) if self.awaits_pong => {
                self.awaits_pong = false;
                self.round_trips.push_front(now - sent);
                self.round_trips.truncate(ROUND_TRIP_SAMPLES);
            }
            _ => return Err(BROKEN_PROTOCOL),
        }
        Ok(None)
    }

    /// The next ping or answer that is to be sent.
    pub(crate) fn next_due(&mut self, now: Instant) -> Option<Vec<u8>> {
        if std::mem::take(&mut self.owes_pong) {
            return Some(vec![PONG]);
        }
        if self.awaits_pong || self.last_ping.is_some_and(|sent| now - sent < TIME_BETWEEN_PINGS) {
            return None;
        }
        self.last_ping = Some(now);
        self.awaits_pong = true;
        Some(vec![PING])
    }

    /// The median, since one answer may have waited for a level to load. It is zero until the first has come.
    pub(crate) fn round_trip(&self) -> Duration {
        let mut sorted = Vec::from(self.round_trips.clone());
        sorted.sort_unstable();
        sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    #![allow(clippy::disallowed_methods, reason = "an `Instant` can come from nowhere else")]

    use super::*;

    #[test]
    fn one_late_answer_does_not_change_the_round_trip() {
        let mut framing = Framing::default();
        let mut now = Instant::now();
        for milliseconds in [40, 3000, 40] {
            assert_eq!([framing.next_due(now), framing.next_due(now)], [Some(vec![PING]), None]);
            now += Duration::from_millis(milliseconds);
            assert_eq!(framing.read(&[PONG], now), Ok(None));
            assert_eq!(framing.round_trip(), Duration::from_millis(40));
            now += TIME_BETWEEN_PINGS;
        }
    }

    #[test]
    fn a_frame_that_is_empty_unknown_unasked_or_too_long_is_an_error() {
        for frame in [vec![], vec![9], vec![PONG], vec![PING, 0], vec![RELIABLE; MAX_FRAME_BYTES + 1]] {
            assert_eq!(Framing::default().read(&frame, Instant::now()), Err(BROKEN_PROTOCOL));
        }
    }
}
