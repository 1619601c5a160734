//! Whole games over a made-up network, on which a frame takes 1/60 s.

mod player_side;

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Command, InputChange, Output, Player, Rng, Sim, Transform};

use super::packet::{Packet, SessionConfig};
use super::transport::Transport;
use super::{ConnectedSession, Guest, Host, NetDriver, NetSettings};
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::play::{TickDriver, TickStatus};
use crate::{Game, InputList, Launch, Session};

/// 150 ms.
const DELAY_FRAMES: u64 = 9;
const JITTER_FRAMES: u64 = 3;

struct Network {
    frame: Cell<u64>,
    random: RefCell<Rng>,
    loss: f32,
    /// The share of datagrams that also arrive damaged.
    damage: f32,
    in_flight: RefCell<Vec<Datagram>>,
}

struct Datagram {
    due_frame: u64,
    to: SocketAddr,
    from: SocketAddr,
    bytes: Vec<u8>,
}

struct Port {
    network: Rc<Network>,
    address: SocketAddr,
}

impl Transport for Port {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]) {
        let network = &self.network;
        let mut random = network.random.borrow_mut();
        let mut in_flight = network.in_flight.borrow_mut();
        let due_frame = network.frame.get() + DELAY_FRAMES + random.below(JITTER_FRAMES);

        if random.chance(network.damage) {
            // Cut it short, and flip a bit.
            let mut bytes = datagram[..=random.below(datagram.len() as u64) as usize].to_vec();
            *bytes.last_mut().unwrap() ^= 1 << random.below(8);
            in_flight.push(Datagram { due_frame, to, from: self.address, bytes });
        }
        if !random.chance(network.loss) {
            in_flight.push(Datagram { due_frame, to, from: self.address, bytes: datagram.to_vec() });
        }
    }

    fn receive_datagram(&self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let mut in_flight = self.network.in_flight.borrow_mut();
        let now = self.network.frame.get();
        let index = in_flight.iter().position(|datagram| datagram.due_frame <= now && datagram.to == self.address)?;
        let Datagram { from, bytes, .. } = in_flight.swap_remove(index);
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Some((bytes.len(), from))
    }
}

impl Network {
    fn new(loss: f32, damage: f32) -> Rc<Self> {
        Rc::new(Self { frame: Cell::new(0), random: Rng::new(7).into(), loss, damage, in_flight: RefCell::default() })
    }

    fn port(self: &Rc<Self>, number: u16) -> Port {
        Port { network: self.clone(), address: ([127, 0, 0, 1], number).into() }
    }

    fn next_frame(&self) {
        self.frame.set(self.frame.get() + 1);
    }

    /// Takes a peer for each game through the lobby, and returns them in the order of their ids.
    fn connect(self: &Rc<Self>, games: &[Game], players: u8) -> Vec<ConnectedSession> {
        let session = Session::start(&games[0], &Launch::default().with_players(players)).unwrap();
        let host_address = self.port(0).address;
        let mut waiting_host = Some(Host::new(self.port(0), session, games.len() as u8 - players));
        let mut waiting_guests = Vec::new();
        for (number, game) in (1..).zip(&games[1..]) {
            let is_spectator = number >= u16::from(players);
            waiting_guests.push(Guest::new(self.port(number), host_address, game, Launch::default(), is_spectator));
        }

        let mut connected = Vec::new();
        while connected.len() < games.len() {
            self.next_frame();
            if let Some(host) = waiting_host.take_if(|host| host.poll(|refusal| panic!("{refusal}"))) {
                connected.push(host.start());
            }
            for guest in waiting_guests.extract_if(.., |guest| guest.poll().unwrap()) {
                connected.push(guest.start());
            }
            // The host tells the remaining guests their ids as it receives.
            for peer in &connected {
                peer.link.receive();
            }
        }
        connected.sort_by_key(|peer| peer.link.own_id());
        connected
    }

    /// Connects a peer for each game, and gives each its own input.
    fn start(self: &Rc<Self>, games: &[Game], players: u8, ticks: u64, folder: &Path) -> Vec<NetDriver> {
        let mut peers = Vec::new();
        for connected in self.connect(games, players) {
            let settings = NetSettings {
                input: random_input(peers.len() as u8, ticks),
                ticks: Some(ticks),
                input_delay: 0,
                timeout: Duration::from_secs(60),
                desync_folder: folder.to_owned(),
            };
            peers.push(NetDriver::new(connected, settings).unwrap());
        }
        peers
    }

    /// Updates each peer until its game is over, or `stop` says so. Returns the results of those that ended.
    fn play(&self, peers: &mut [NetDriver], stop: impl Fn(&Sim) -> bool) -> Vec<Result<(), Diagnostic>> {
        let mut results = vec![None; peers.len()];
        while results.contains(&None) && !stop(peers[0].session.sim()) {
            self.next_frame();
            for (peer, result) in peers.iter_mut().zip(&mut results) {
                if result.is_some() {
                    continue;
                }
                match peer.advance(None) {
                    Ok(TickStatus::Ran | TickStatus::Waiting) => {}
                    Ok(TickStatus::Finished) => *result = Some(Ok(())),
                    Err(problem) => *result = Some(Err(problem)),
                }
            }
        }
        results.into_iter().flatten().collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Runner {
    jumps: u32,
    luck: u32,
}

fn runners() -> Game {
    Game::new().component::<Runner>("Runner").on_start(spawn_runners).system(move_runners)
}

fn spawn_runners(sim: &mut Sim) {
    for index in 0..sim.input.players {
        sim.spawn(&format!("runner{index}"), (Transform::default(), Player { index }, Runner { jumps: 0, luck: 0 }));
    }
}

fn move_runners(sim: &mut Sim) {
    for (transform, player, runner) in &mut sim.world.query::<(&mut Transform, &Player, &mut Runner)>() {
        let input = sim.input.player(player.index);
        transform.position += Vec3::from((input.vector("Move"), 0.0));
        if input.just_pressed("Jump") {
            runner.jumps += 1;
            runner.luck = sim.rng.bits();
            sim.print(format!("{} jumps at {}", player.index, sim.time.tick));
        }
    }
}

/// A tap of Jump on every 25th tick, and a new direction on every 7th.
fn random_input(player: u8, ticks: u64) -> InputList {
    let mut random = Rng::new(player.into());
    let mut list = InputList::default();
    for tick in (0..ticks).step_by(25) {
        list = list.with(tick, "Jump", [1.0, 0.0]).with(tick, "Jump", [0.0, 0.0]);
    }
    for tick in (0..ticks).step_by(7) {
        list = list.with(tick, "Move", [random.below(9) as f32 / 4.0 - 1.0, 1.0]);
    }
    list
}

/// The same game on one machine, with nothing predicted.
fn played_locally(players: u8, ticks: u64) -> Session {
    let mut session = Session::start(&runners(), &Launch::default().with_players(players)).unwrap();
    let lists: Vec<_> = (0..players).map(|player| random_input(player, ticks)).collect();
    for tick in 0..ticks {
        for (player, list) in (0..).zip(&lists) {
            for change in list.changes_of(player, tick) {
                session.queue(Command::Input(InputChange { player, ..change.clone() }));
            }
        }
        session.step().unwrap();
    }
    session
}

fn assert_all_play_the_local_game(network: &Rc<Network>, players: u8, spectators: u8, ticks: u64) {
    let mut peers = network.start(&vec![runners(); usize::from(players + spectators)], players, ticks, Path::new(""));
    assert_eq!(network.play(&mut peers, |_| false), vec![Ok(()); peers.len()]);
    let mut local = played_locally(players, ticks);
    let lines = local.take_output();
    assert_eq!(lines.len() as u64, u64::from(players) * ticks.div_ceil(25));
    for (id, peer) in (0..).zip(&mut peers) {
        assert_eq!(peer.session.sim().diff(local.sim()), []);
        assert!(peer.session.take_output() == lines, "each press counts once, and each line prints once");
        assert_eq!(peer.session.sim().restore_count() > ticks / 20, id < players, "only players roll back");
    }
}

#[test]
fn ten_thousand_ticks_with_delay_loss_and_reordering_raise_no_alarm() {
    assert_all_play_the_local_game(&Network::new(0.1, 0.0), 2, 0, 10_000);
}

#[test]
fn four_players_and_two_spectators_agree_although_packets_are_damaged() {
    assert_all_play_the_local_game(&Network::new(0.05, 0.2), 4, 2, 400);
}

#[test]
fn a_field_altered_on_one_peer_is_named_with_its_tick_and_entity() {
    // Both have the same systems by name, so the lobby lets them in.
    let adding = |jumps: u32| {
        runners().system(move |sim| {
            if sim.time.tick == 200 {
                sim.world.get::<&mut Runner>(sim.find("runner1").unwrap()).unwrap().jumps += jumps;
            }
        })
    };
    let network = Network::new(0.1, 0.0);
    let folder = tempfile::tempdir().unwrap();
    let mut peers = network.start(&[adding(0), adding(100)], 2, 600, folder.path());
    for result in network.play(&mut peers, |_| false) {
        let report = result.unwrap_err().to_string();
        assert!(report.contains("diverged") && report.contains("at tick 200"), "{report}");
        assert!(report.contains("run the same program"), "{report}");
    }
    let open = |name: &str| Session::start(&runners(), &Launch::default().with_save(folder.path().join(name))).unwrap();
    let differences = open("desync-200-player0.save").sim().diff(open("desync-200-player1.save").sim());
    let [only] = &differences[..] else { panic!("{differences:?}") };
    assert!(only.to_string().contains("runner1") && only.to_string().ends_with("Runner.jumps: 9 != 109"), "{only}");
}

#[test]
fn a_guest_with_another_build_is_refused_and_both_sides_say_why() {
    let late_start = runners().on_start(|sim| _ = sim.rng.bits());
    for (game, reason) in [
        (runners().version("1.3"), "the host's game has no version, and the guest's version \"1.3\""),
        (runners().version("\u{1b}[2J\n"), r#"the guest's version "\u001b[2J\n""#),
        (runners().resource::<u32>("Score"), "only the guest has the resource \"Score\""),
        (runners().system(move_runners), "only the guest has the system `move_runners`"),
        (late_start, "the same files start another game; the host and the guest run the same program"),
    ] {
        let network = Network::new(0.1, 0.1);
        let session = Session::start(&runners(), &Launch::default().with_players(2)).unwrap();
        let mut host = Host::new(network.port(0), session, 0);
        let mut guest = Guest::new(network.port(1), network.port(0).address, &game, Launch::default(), false);
        let mut guests_refusal = None;
        let mut hosts_refusal = None;
        for _ in 0..2000 {
            network.next_frame();
            assert!(!host.poll(|refusal| hosts_refusal = Some(refusal)));
            if guests_refusal.is_none() {
                guests_refusal = guest.poll().err();
            }
        }
        for refusal in [guests_refusal, hosts_refusal] {
            assert!(refusal.as_ref().is_some_and(|refusal| refusal.to_string().contains(reason)), "{refusal:?}");
        }
    }
}

#[test]
fn when_a_player_leaves_the_other_plays_on_with_a_warning() {
    let network = Network::new(0.0, 0.0);
    let mut peers = network.start(&[runners(), runners()], 2, 300, Path::new(""));
    network.play(&mut peers, |sim| sim.time.tick >= 110);
    peers.pop();
    assert_eq!(network.play(&mut peers, |_| false), [Ok(())]);

    let session = &mut peers[0].session;
    let jumps = |name| session.sim().get::<Runner>(session.sim().find(name).unwrap()).unwrap().jumps;
    assert_eq!((session.sim().time.tick, jumps("runner0"), jumps("runner1")), (300, 12, 5));
    let mut warnings = 0;
    for output in session.take_output() {
        if let Output::Diagnostic(warning) = output
            && warning.to_string().contains("player 1 has left")
        {
            warnings += 1;
        }
    }
    assert_eq!(warnings, 1);
}

#[test]
fn rewinding_loading_and_editing_are_refused() {
    let network = Network::new(0.0, 0.0);
    let mut peers = network.start(&[runners(), runners()], 2, 10, Path::new(""));
    let host = &mut peers[0];
    host.session.side.send(Command::edit_resource("Caption", Default::default()));
    host.advance(None).unwrap();
    let refusals = [
        host.session.seek(0).unwrap_err(),
        host.session.load("any.save").unwrap_err(),
        host.session.sim().take_diagnostics().remove(0),
    ];
    assert!(refusals.iter().all(|refusal| refusal.to_string().contains("during network play")), "{refusals:?}");
}

#[test]
fn an_error_in_a_mispredicted_tick_is_shown_once() {
    let game = runners().system(|sim| sim.report_once(Diagnostic::error("planted")));
    let network = Network::new(0.0, 0.0);
    let mut peers = network.start(&[game.clone(), game], 2, 20, Path::new(""));
    network.play(&mut peers, |_| false);
    let output = peers[1].session.take_output();
    assert_eq!(output.iter().filter(|output| matches!(output, Output::Diagnostic(_))).count(), 1);
}

#[test]
fn a_guest_declines_another_simulation_revision_and_too_many_files_before_it_loads_anything() {
    let next = SIMULATION_REVISION + 1;
    for (revision, files, words) in [(next, 1, format!("revision {next}")), (next - 1, 65_537, "65537 files".into())] {
        let network = Network::new(0.0, 0.0);
        let host = network.port(0);
        let port = network.port(1);
        let config = SessionConfig { revision, seed: 0, players: 2, scripts: Default::default(), files, first_hash: 0 };
        host.send_datagram(port.address, &Packet::Config(config).encode());
        network.frame.set(DELAY_FRAMES + JITTER_FRAMES);

        let game = Game::new();
        let mut guest = Guest::new(port, host.address, &game, Launch::level("absent.scene.json"), false);
        let refusal = guest.poll().unwrap_err();
        assert!(refusal.message().contains(&words), "{refusal}");
    }
}
