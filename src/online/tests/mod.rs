//! Whole games over a simulated network, on which an update takes 1/60 s.

mod commands;
mod crowd;
mod desyncs;
mod joining;
mod misbehaviour;
mod one_stream;

use std::net::SocketAddr;
use std::time::Duration;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tickstone_data::Diagnostic;
use tickstone_net::{Faults, Quic, Secret, SimulatedNetwork, Transport};
use tickstone_sim::{Output, Rng, Sim};

use super::{Client, Lobby, Server};
use crate::local::{JoinOptions, NetStatus, ServerOptions};
use crate::{Game, InputList, Launch, Local, Session};

/// A server and those who have come to it.
struct Match {
    network: SimulatedNetwork,
    address: SocketAddr,
    key: Secret,
    server: Server,
    served: Session,
    /// The server's, by the number of ticks done.
    hashes: Vec<u64>,
    peers: Vec<Peer>,
    folder: TempDir,
    updates: u64,
}

struct Peer {
    client: Client,
    session: Session,
    address: SocketAddr,
    /// It is not updated before this many updates, as a stopped process is not.
    paused_until: u64,
    result: Option<Result<(), Diagnostic>>,
    /// Unless it is meant to diverge, its confirmed game is compared with the server's.
    is_checked: bool,
}

impl Peer {
    fn has_joined(&mut self) -> bool {
        self.session.local().net_status() == NetStatus::Joined
    }

    fn player(&mut self) -> u8 {
        self.session.local().player()
    }

    fn error(&self) -> String {
        self.result.clone().expect("it has ended").unwrap_err().to_string()
    }
}

impl Match {
    fn dedicated(game: &Game, options: ServerOptions) -> Self {
        Self::new(game, &Launch::default().with_no_players(), options, false)
    }

    fn new(game: &Game, launch: &Launch, options: ServerOptions, has_player: bool) -> Self {
        let network = SimulatedNetwork::default();
        let key = Secret::random();
        let transport = network.listen(&key);
        let address = transport.address();
        let folder = tempfile::tempdir().unwrap();
        let mut served = Session::start(&game.clone().user_folder(folder.path().join("server")), launch).unwrap();
        let server = Server::new(&mut served, Box::new(transport), options, has_player).unwrap();
        let hashes = vec![served.sim().hash(); served.sim().time.tick as usize + 1];
        Self { network, address, key, server, served, hashes, peers: Vec::new(), folder, updates: 0 }
    }

    fn link(&self, faults: Faults) -> Quic {
        self.network.connect(self.address, None, faults.with_seed(self.updates * 64 + self.peers.len() as u64))
    }

    /// Begins to join, and returns the peer's index. All peers have the same user's folder.
    fn add(&mut self, game: &Game, options: JoinOptions, faults: Faults) -> usize {
        let link = self.link(faults);
        let address = link.address();
        self.add_on(game, options, link, address)
    }

    fn add_on(
        &mut self,
        game: &Game,
        options: JoinOptions,
        link: impl Transport + 'static,
        address: SocketAddr,
    ) -> usize {
        let game = game.clone().user_folder(self.folder.path().join("player"));
        let client = Client::new(&game, link, options).unwrap();
        let session = game.start().unwrap();
        self.peers.push(Peer { client, session, address, paused_until: 0, result: None, is_checked: true });
        self.peers.len() - 1
    }

    /// Like [`add`](Self::add), and plays until the peer is in the game or has failed.
    fn join(&mut self, game: &Game, options: JoinOptions, faults: Faults) -> usize {
        let index = self.add(game, options, faults);
        self.play_until(|game| game.peers[index].result.is_some() || game.peers[index].has_joined());
        index
    }

    fn update(&mut self) {
        self.updates += 1;
        self.network.advance(self.served.tick_interval());
        self.server.update(&mut self.served).unwrap();
        // Simulated time must not run away from the one real thread.
        while self.server.is_packing() {
            std::thread::yield_now();
        }
        if self.hashes.len() as u64 == self.served.sim().time.tick {
            self.hashes.push(self.served.sim().hash());
        }

        for peer in &mut self.peers {
            if self.updates < peer.paused_until || peer.result == Some(Ok(())) {
                continue;
            }
            match peer.client.update(&mut peer.session) {
                Ok(true) => {}
                Ok(false) => _ = peer.result.get_or_insert(Ok(())),
                Err(problem) => peer.result = Some(Err(problem)),
            }
            if let Some(sim) = peer.client.confirmed().filter(|_| peer.is_checked && self.updates.is_multiple_of(16)) {
                assert_eq!(sim.hash(), self.hashes[sim.time.tick as usize], "after {} ticks", sim.time.tick);
            }
        }
    }

    fn play(&mut self, updates: u64) {
        for _ in 0..updates {
            self.update();
        }
    }

    /// Returns how many updates it took.
    #[track_caller]
    fn play_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) -> u64 {
        for updates in 0..20_000 {
            if is_done(self) {
                return updates;
            }
            self.update();
        }
        panic!("it never happened; the server says {:?}", self.served.take_output());
    }

    /// Stops the server, and checks that everyone who is still there ends well, with its game.
    fn finish(&mut self) {
        self.server.stop(&mut self.served);
        let present: Vec<_> = (0..self.peers.len()).filter(|&index| self.peers[index].result.is_none()).collect();
        self.play_until(|game| game.peers.iter().all(|peer| peer.result.is_some()));
        for index in present {
            assert_eq!(self.peers[index].result, Some(Ok(())));
            assert_eq!(self.peers[index].session.sim().diff(self.served.sim()), []);
        }
    }
}

fn link(milliseconds: u64, loss: f64) -> Faults {
    let delay = Duration::from_millis(milliseconds);
    Faults::default().with_delay(delay).with_jitter(delay / 5).with_loss(loss)
}

fn named(name: &str) -> JoinOptions {
    JoinOptions::default().with_name(name)
}

/// Takes the output, and returns the printed lines and the diagnostics.
fn output_of(session: &mut Session) -> (Vec<String>, Vec<String>) {
    let (mut lines, mut problems) = (Vec::new(), Vec::new());
    for output in session.take_output() {
        match output {
            Output::Print(line) => lines.push(line),
            Output::Diagnostic(problem) => problems.push(problem.to_string()),
            _ => {}
        }
    }
    (lines, problems)
}

#[track_caller]
fn assert_one_says(texts: &[String], words: &str) {
    assert_eq!(texts.iter().filter(|text| text.contains(words)).count(), 1, "{words:?} in {texts:#?}");
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Runner {
    position: Vec2,
    jumps: u32,
    luck: u32,
}

/// By player.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Runners(Vec<Runner>);

fn runners() -> Game {
    Game::new().resource::<Runners>("Runners").system(move_runners)
}

fn move_runners(sim: &mut Sim) {
    let mut runners = std::mem::take(sim.resource_mut::<Runners>());
    runners.0.resize(sim.input.players.into(), Runner::default());
    for (player, runner) in (0..).zip(&mut runners.0) {
        let input = sim.input.player(player);
        runner.position += input.vector("Move");
        if input.just_pressed("Jump") {
            runner.jumps += 1;
            runner.luck = sim.rng.bits();
            sim.print(format!("{player} jumps at {}", sim.time.tick));
        }
    }
    *sim.resource_mut() = runners;
}
