//! Network play, as local code asks for it and sees it. `net` carries the requests out, and reports here.

use std::cell::{RefCell, RefMut};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tickstone_net::{DEFAULT_PORT, PublicKey, Transport};

use super::handle::Local;
use super::online_options::{JoinOptions, ServerOptions};

/// This machine's part in a network game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetStatus {
    /// It has none.
    #[default]
    Offline,
    /// It has asked to host or join, and the game stands still meanwhile.
    Connecting,
    /// It is the server.
    Hosting,
    /// It plays or watches another's game.
    Joined,
}

/// A player or a spectator of a network game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RosterEntry {
    /// The seat; `None` for a spectator.
    pub player: Option<u8>,
    /// As they gave it. It may be empty, and two may be the same.
    pub name: String,
    /// The time to the server and back.
    pub ping: Duration,
}

/// A game on the local network, in its server's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoundGame {
    /// What to give [`Local::join_game`].
    pub address: SocketAddr,
    /// The server's name, or its host's.
    pub name: String,
    /// How many seats are taken.
    pub players: u8,
    /// How many there are.
    pub seats: u8,
    /// Whether joining takes a password.
    pub has_password: bool,
}

pub(crate) enum NetRequest {
    Host(ServerOptions),
    Join(JoinOptions),
}

/// How a request reaches the other machines.
pub(crate) enum Route {
    Address(String),
    Transport(Box<dyn Transport>),
}

/// What passes between local code and `net`. The player's own `Sim` has it as a service, in a `RefCell`.
#[derive(Default)]
pub(crate) struct Online {
    /// Whether anything carries requests out. Nothing does in a replay, or in a test that steps its session itself.
    pub(crate) takes_requests: bool,
    pub(crate) request: Option<(NetRequest, Route)>,
    pub(crate) wants_to_leave: bool,
    /// Where local code has asked to look for games, since `net` last took note.
    pub(crate) search_target: Option<SocketAddr>,

    pub(crate) status: NetStatus,
    pub(crate) error: Option<String>,
    pub(crate) address: Option<String>,
    pub(crate) key: Option<PublicKey>,
    pub(crate) roster: Vec<RosterEntry>,
    pub(crate) found: Vec<FoundGame>,
}

impl Local<'_> {
    /// Lets others join the game as it is now, once the frame is over. This machine is player 0.
    ///
    /// `"0.0.0.0"` is open to every network that the machine is on, and `"127.0.0.1"` to this machine alone.
    pub fn host_game(&mut self, address: &str, options: ServerOptions) {
        self.request(NetRequest::Host(options), Route::Address(address.to_owned()));
    }

    /// Like [`host_game`](Self::host_game), on a transport of the game's own.
    pub fn host_game_on(&mut self, transport: impl Transport + 'static, options: ServerOptions) {
        self.request(NetRequest::Host(options), Route::Transport(Box::new(transport)));
    }

    /// Puts the game aside for that of a server, once the frame is over. It comes back when this player leaves.
    pub fn join_game(&mut self, address: &str, options: JoinOptions) {
        self.request(NetRequest::Join(options), Route::Address(address.to_owned()));
    }

    /// Like [`join_game`](Self::join_game), on a transport of the game's own.
    pub fn join_game_on(&mut self, transport: impl Transport + 'static, options: JoinOptions) {
        self.request(NetRequest::Join(options), Route::Transport(Box::new(transport)));
    }

    fn request(&mut self, request: NetRequest, route: Route) {
        self.change_online(|mut online| {
            if online.status != NetStatus::Offline {
                online.error = Some("this machine is in a network game already; leave it first".to_owned());
            } else if !online.takes_requests {
                online.error = Some("only a game that is being played can go online".to_owned());
            } else {
                online.error = None;
                online.wants_to_leave = false;
                online.status = NetStatus::Connecting;
                online.request = Some((request, route));
            }
        });
    }

    /// Stops hosting, playing or connecting. A program that was started by `host` or `join` then ends.
    pub fn leave_game(&mut self) {
        self.change_online(|mut online| online.wants_to_leave = online.status != NetStatus::Offline);
    }

    /// This machine's part in a network game.
    pub fn net_status(&self) -> NetStatus {
        self.change_online(|online| online.status)
    }

    /// Why the last attempt was refused, or the last game ended without this player's leaving. The next attempt clears it.
    pub fn net_error(&self) -> Option<String> {
        self.change_online(|online| online.error.clone())
    }

    /// Where the server of this network game listens.
    pub fn net_address(&self) -> Option<String> {
        self.change_online(|online| online.address.clone())
    }

    /// That server's key, for a host to pass on, or for a guest to keep and [pin](JoinOptions::with_pin) next time.
    pub fn net_key(&self) -> Option<PublicKey> {
        self.change_online(|online| online.key)
    }

    /// The players in the order of their seats, and then the spectators. It is empty offline.
    #[doc(alias("ping", "lobby", "scoreboard"))]
    pub fn roster(&self) -> Vec<RosterEntry> {
        self.change_online(|online| online.roster.clone())
    }

    /// The servers of this game that answer at port 7777, on this machine and on the local network.
    ///
    /// The search goes on for as long as this is called at least once a second, so the first call finds nothing.
    #[doc(alias("LAN", "discovery", "server browser"))]
    pub fn find_games(&mut self) -> Vec<FoundGame> {
        self.find_games_at((Ipv4Addr::BROADCAST, DEFAULT_PORT).into())
    }

    /// Like [`find_games`](Self::find_games), with another port, another broadcast address, or one machine's.
    pub fn find_games_at(&mut self, target: SocketAddr) -> Vec<FoundGame> {
        self.change_online(|mut online| {
            online.search_target = Some(target);
            online.found.clone()
        })
    }

    pub(crate) fn change_online<R>(&self, change: impl FnOnce(RefMut<Online>) -> R) -> R {
        change(self.own.service::<RefCell<Online>>().borrow_mut())
    }
}
