//! A bad link, made on purpose.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng as _, SeedableRng};

use crate::socket::{Datagram, Socket};

/// As a router's queue would, a link loses what comes beyond this many packets on their way.
const MAX_HELD: usize = 1 << 14;

/// What a link does to each packet, in either direction. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[doc(alias("latency", "lag", "network conditions"))]
pub struct Faults {
    delay: Duration,
    jitter: Duration,
    loss: f64,
    seed: u64,
}

impl Faults {
    /// Holds each packet back for this long, each way.
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Holds each packet back for up to this much longer, which also reorders them.
    pub fn with_jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Loses this share of the packets, from 0 to 1.
    pub fn with_loss(self, loss: f64) -> Self {
        Self { loss, ..self }
    }

    /// Sets the seed that decides which packets suffer.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn apply(self, socket: Box<dyn Socket>) -> Box<dyn Socket> {
        if self == Self::default().with_seed(self.seed) {
            return socket;
        }
        Box::new(FaultySocket { socket, outgoing: Lane::new(self, 0), incoming: Lane::new(self, 1) })
    }
}

struct FaultySocket {
    socket: Box<dyn Socket>,
    outgoing: Lane,
    incoming: Lane,
}

impl Socket for FaultySocket {
    fn now(&self) -> Instant {
        self.socket.now()
    }

    fn send(&mut self, datagram: Datagram) {
        self.outgoing.push(datagram, self.now());
    }

    /// It also sends what is due, since it is called in every poll.
    fn receive(&mut self) -> Option<Datagram> {
        let now = self.now();
        while let Some(datagram) = self.outgoing.pop_due(now) {
            self.socket.send(datagram);
        }
        while let Some(datagram) = self.socket.receive() {
            self.incoming.push(datagram, now);
        }
        self.incoming.pop_due(now)
    }
}

/// One direction of a link.
struct Lane {
    faults: Faults,
    random: Pcg32,
    /// By when each is due, and then by its number.
    held: BTreeMap<(Instant, u64), Datagram>,
    count: u64,
}

impl Lane {
    fn new(faults: Faults, direction: u64) -> Self {
        let random = Pcg32::seed_from_u64(faults.seed.wrapping_mul(2).wrapping_add(direction));
        Self { faults, random, held: BTreeMap::new(), count: 0 }
    }

    fn fraction(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }

    fn push(&mut self, datagram: Datagram, now: Instant) {
        if self.fraction() < self.faults.loss || self.held.len() == MAX_HELD {
            return;
        }
        let due = now + self.faults.delay + self.faults.jitter.mul_f64(self.fraction());
        self.count += 1;
        self.held.insert((due, self.count), datagram);
    }

    fn pop_due(&mut self, now: Instant) -> Option<Datagram> {
        let first = self.held.first_entry()?;
        if first.key().0 <= now { Some(first.remove()) } else { None }
    }
}
