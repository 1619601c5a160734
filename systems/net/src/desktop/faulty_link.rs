//! What [`Faults`] do to datagrams, and to the messages of a stream.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng as _, SeedableRng};

use super::socket::{Datagram, Socket};
use crate::Faults;

/// As a router's queue would, a link loses what comes beyond this many packets on their way.
const MAX_HELD: usize = 1 << 14;
/// TCP notices a loss from the packets that follow it, which a game sends in every tick.
const TIME_TO_NOTICE_LOSS: Duration = Duration::from_millis(50);

pub(super) fn with_faults(socket: Box<dyn Socket>, faults: Faults) -> Box<dyn Socket> {
    if faults == Faults::default().with_seed(faults.seed) {
        return socket;
    }
    Box::new(FaultySocket { socket, outgoing: Lane::new(faults, 0), incoming: Lane::new(faults, 1) })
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

/// Decides the fate of each packet in one direction.
struct Dice {
    faults: Faults,
    random: Pcg32,
}

impl Dice {
    fn new(faults: Faults, direction: u64) -> Self {
        Self { faults, random: Pcg32::seed_from_u64(faults.seed.wrapping_mul(2).wrapping_add(direction)) }
    }

    fn fraction(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }

    fn is_lost(&mut self) -> bool {
        self.fraction() < self.faults.loss
    }

    fn delay(&mut self) -> Duration {
        self.faults.delay + self.faults.jitter.mul_f64(self.fraction())
    }
}

/// One direction of a link.
struct Lane {
    dice: Dice,
    /// By when each is due, and then by its number.
    held: BTreeMap<(Instant, u64), Datagram>,
    count: u64,
}

impl Lane {
    fn new(faults: Faults, direction: u64) -> Self {
        Self { dice: Dice::new(faults, direction), held: BTreeMap::new(), count: 0 }
    }

    fn push(&mut self, datagram: Datagram, now: Instant) {
        if self.dice.is_lost() || self.held.len() == MAX_HELD {
            return;
        }
        self.count += 1;
        self.held.insert((now + self.dice.delay(), self.count), datagram);
    }

    fn pop_due(&mut self, now: Instant) -> Option<Datagram> {
        let first = self.held.first_entry()?;
        if first.key().0 <= now { Some(first.remove()) } else { None }
    }
}

/// One direction of a stream. A lost message comes a round trip late, and all that follow it wait for it.
pub(super) struct OrderedLane {
    dice: Dice,
    held: VecDeque<(Instant, Vec<u8>)>,
    bytes: usize,
}

impl OrderedLane {
    pub(super) fn new(faults: Faults, direction: u64) -> Self {
        Self { dice: Dice::new(faults, direction), held: VecDeque::new(), bytes: 0 }
    }

    pub(super) fn push(&mut self, message: Vec<u8>, now: Instant) {
        let mut due = now + self.dice.delay();
        if self.dice.is_lost() {
            due += TIME_TO_NOTICE_LOSS + 2 * self.dice.faults.delay;
        }
        self.bytes += message.len();
        self.held.push_back((due, message));
    }

    pub(super) fn pop_due(&mut self, now: Instant) -> Option<Vec<u8>> {
        let (_, message) = self.held.pop_front_if(|(due, _)| *due <= now)?;
        self.bytes -= message.len();
        Some(message)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
