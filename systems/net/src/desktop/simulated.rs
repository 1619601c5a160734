//! A network inside one process, with a clock of its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::faulty_link::with_faults;
use super::quic::Quic;
use super::socket::{Datagram, Socket};
use crate::{DEFAULT_PORT, Faults, PublicKey, Secret};

/// What a socket holds for a process that does not read it. Linux holds about as many.
const MAX_WAITING: usize = 256;
/// IPv4's and UDP's.
const HEADER_BYTES: u64 = 28;

/// A network for tests, on which time passes only by [`advance`](Self::advance).
///
/// Its connections are real [`Quic`] ones, so a match of minutes runs in seconds, and meets what it would on a real link.
#[derive(Clone)]
#[doc(alias("in-memory transport", "mock"))]
pub struct SimulatedNetwork(Rc<RefCell<Wires>>);

struct Wires {
    now: Instant,
    /// By the address that each machine was first given.
    machines: BTreeMap<SocketAddr, Machine>,
    addresses_given: u32,
}

struct Machine {
    address: SocketAddr,
    inbox: VecDeque<Datagram>,
    bytes_received: u64,
}

impl Wires {
    fn new_address(&mut self) -> SocketAddr {
        self.addresses_given += 1;
        (Ipv4Addr::from_bits(Ipv4Addr::new(10, 0, 0, 0).to_bits() + self.addresses_given), DEFAULT_PORT).into()
    }
}

impl Default for SimulatedNetwork {
    #[allow(clippy::disallowed_methods, reason = "an `Instant` can come from nowhere else; only differences are used")]
    fn default() -> Self {
        Self(Rc::new(RefCell::new(Wires { now: Instant::now(), machines: BTreeMap::new(), addresses_given: 0 })))
    }
}

impl SimulatedNetwork {
    /// A server's transport, on a new machine. [`Quic::address`] is where it listens.
    pub fn listen(&self, key: &Secret) -> Quic {
        let (socket, address) = self.add_machine();
        Quic::listen_on(socket, address, key)
    }

    /// A player's transport, on a new machine whose link has these faults.
    pub fn connect(&self, server: SocketAddr, pin: Option<PublicKey>, faults: Faults) -> Quic {
        let (socket, address) = self.add_machine();
        Quic::connect_on(with_faults(socket, faults), address, server, pin)
    }

    /// Lets time pass.
    pub fn advance(&self, time: Duration) {
        self.0.borrow_mut().now += time;
    }

    /// Gives the machine of this [`Quic::address`] another, as a change of network or a router does.
    pub fn move_machine(&self, machine: SocketAddr) {
        let mut wires = self.0.borrow_mut();
        let address = wires.new_address();
        if let Some(machine) = wires.machines.get_mut(&machine) {
            machine.address = address;
        }
    }

    /// All that has been sent to the machine of this [`Quic::address`], with UDP's and IP's headers.
    pub fn bytes_received(&self, machine: SocketAddr) -> u64 {
        self.0.borrow().machines.get(&machine).map_or(0, |machine| machine.bytes_received)
    }

    pub(crate) fn add_machine(&self) -> (Box<dyn Socket>, SocketAddr) {
        let mut wires = self.0.borrow_mut();
        let address = wires.new_address();
        wires.machines.insert(address, Machine { address, inbox: VecDeque::new(), bytes_received: 0 });
        (Box::new(SimulatedSocket { wires: self.0.clone(), machine: address }), address)
    }
}

impl fmt::Debug for SimulatedNetwork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulatedNetwork").field("machines", &self.0.borrow().machines.len()).finish_non_exhaustive()
    }
}

struct SimulatedSocket {
    wires: Rc<RefCell<Wires>>,
    machine: SocketAddr,
}

impl Socket for SimulatedSocket {
    fn now(&self) -> Instant {
        self.wires.borrow().now
    }

    fn send(&mut self, datagram: Datagram) {
        let mut wires = self.wires.borrow_mut();
        let sender = wires.machines[&self.machine].address;
        let Some(receiver) = wires.machines.values_mut().find(|machine| machine.address == datagram.remote) else {
            return;
        };
        receiver.bytes_received += HEADER_BYTES + datagram.bytes.len() as u64;
        if receiver.inbox.len() < MAX_WAITING {
            receiver.inbox.push_back(Datagram { remote: sender, local: None, bytes: datagram.bytes });
        }
    }

    fn receive(&mut self) -> Option<Datagram> {
        self.wires.borrow_mut().machines.get_mut(&self.machine)?.inbox.pop_front()
    }
}

impl Drop for SimulatedSocket {
    fn drop(&mut self) {
        self.wires.borrow_mut().machines.remove(&self.machine);
    }
}
