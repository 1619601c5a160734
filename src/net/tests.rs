//! Whole games over a made-up network, on which a turn takes 1/60 s.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Output, Player, Rng, Sim, Transform};

use super::packet::{Packet, Terms, Transport};
use super::*;
use crate::play::{Play, Turn};
use crate::recording::SIMULATION_REVISION;
use crate::{Game, InputList, Launch, Session};

/// 150 ms.
const DELAY_TURNS: u64 = 9;
const JITTER_TURNS: u64 = 3;

struct Network {
    turn: Cell<u64>,
    random: RefCell<Rng>,
    loss: f32,
    /// The share of datagrams that also arrive damaged.
    damage: f32,
    in_flight: RefCell<Vec<Datagram>>,
}

/// When it is due, its receiver, its sender and its bytes.
type Datagram = (u64, SocketAddr, SocketAddr, Vec<u8>);

struct Port(Rc<Network>, SocketAddr);

impl Transport for Port {
    fn send_datagram(&self, to: SocketAddr, datagram: &[u8]) {
        let Self(network, from) = self;
        let (random, in_flight) = (&mut *network.random.borrow_mut(), &mut *network.in_flight.borrow_mut());
        let due = network.turn.get() + DELAY_TURNS + random.below(JITTER_TURNS);
        if random.chance(network.damage) {
            let mut damaged = datagram[..=random.below(datagram.len() as u64) as usize].to_vec();
            *damaged.last_mut().unwrap() ^= 1 << random.below(8);
            in_flight.push((due, to, *from, damaged));
        }
        if !random.chance(network.loss) {
            in_flight.push((due, to, *from, datagram.to_vec()));
        }
    }

    fn receive_datagram(&self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let in_flight = &mut *self.0.in_flight.borrow_mut();
        let place = in_flight.iter().position(|(due, to, ..)| *due <= self.0.turn.get() && *to == self.1)?;
        let (_, _, from, datagram) = in_flight.swap_remove(place);
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some((datagram.len(), from))
    }
}

impl Network {
    fn new(loss: f32, damage: f32) -> Rc<Self> {
        Rc::new(Self { turn: Cell::new(0), random: Rng::new(7).into(), loss, damage, in_flight: RefCell::default() })
    }

    fn port(self: &Rc<Self>, number: u16) -> Port {
        Port(self.clone(), ([127, 0, 0, 1], number).into())
    }

    /// Seats a peer for each game, and gives them in the order of their seats.
    fn gather(self: &Rc<Self>, games: &[Game], players: u8, ticks: u64, folder: &Path) -> Vec<NetPlay> {
        let session = Session::start(&games[0], &Launch { players, ..Launch::default() }).unwrap();
        let mut host = Some(Host::new(self.port(0), session, games.len() as u8 - players));
        let join = |(number, game)| {
            Guest::new(self.port(number), self.port(0).1, game, Launch::default(), number >= players.into())
        };
        let mut guests: Vec<_> = (1..).zip(&games[1..]).map(join).collect();
        let mut seated = Vec::new();
        while seated.len() < games.len() {
            self.turn.set(self.turn.get() + 1);
            let mut ready: Vec<_> =
                host.take_if(|host| host.poll(|refusal| panic!("{refusal}"))).map(Host::start).into_iter().collect();
            ready.extend(guests.extract_if(.., |guest| guest.poll().unwrap()).map(Guest::start));
            seated.extend(ready);
            seated.iter().for_each(|party| drop(party.link.receive()));
        }
        seated.sort_by_key(|party| party.link.seat());
        let settings = |seat| NetSettings {
            input: random_input(seat, ticks),
            ticks: Some(ticks),
            input_delay: 0,
            timeout: Duration::from_secs(60),
            desync_folder: folder.to_owned(),
        };
        (0..).zip(seated).map(|(seat, party)| NetPlay::new(party, settings(seat)).unwrap()).collect()
    }

    /// Gives each peer turns until its game is over, or `stop` says so.
    fn play(&self, peers: &mut [NetPlay], stop: impl Fn(&Sim) -> bool) -> Vec<Result<(), Diagnostic>> {
        let mut outcomes = vec![None; peers.len()];
        while outcomes.contains(&None) && !stop(peers[0].session.sim()) {
            self.turn.set(self.turn.get() + 1);
            for (peer, outcome) in peers.iter_mut().zip(&mut outcomes).filter(|(_, outcome)| outcome.is_none()) {
                *outcome = Some(peer.turn(None))
                    .filter(|turn| !matches!(turn, Ok(Turn::Ran | Turn::Waiting)))
                    .map(|turn| turn.map(drop));
            }
        }
        outcomes.into_iter().flatten().collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Runner {
    jumps: u32,
    luck: u32,
}

fn runners() -> Game {
    let spawn = |sim: &mut Sim| {
        for player in 0..sim.input.players {
            sim.spawn(
                &format!("runner{player}"),
                (Transform::default(), Player { index: player }, Runner { jumps: 0, luck: 0 }),
            );
        }
    };
    let run = |sim: &mut Sim| {
        for (transform, player, runner) in &mut sim.world.query::<(&mut Transform, &Player, &mut Runner)>() {
            let input = sim.input.player(player.index);
            transform.position += Vec3::from((input.vector("Move"), 0.0));
            if input.just_pressed("Jump") {
                (runner.jumps, runner.luck) = (runner.jumps + 1, sim.rng.bits());
                sim.print(format!("{} jumps at {}", player.index, sim.time.tick));
            }
        }
    };
    Game::new().component::<Runner>("Runner").on_start(spawn).system(run)
}

/// A tap of Jump on every 25th tick, and a new direction on every 7th.
fn random_input(player: u8, ticks: u64) -> InputList {
    let mut random = Rng::new(player.into());
    let taps = (0..ticks)
        .step_by(25)
        .fold(InputList::default(), |list, tick| list.with(tick, "Jump", [1.0, 0.0]).with(tick, "Jump", [0.0, 0.0]));
    (0..ticks).step_by(7).fold(taps, |list, tick| list.with(tick, "Move", [random.below(9) as f32 / 4.0 - 1.0, 1.0]))
}

/// The same game on one machine, with nothing predicted.
fn played_locally(players: u8, ticks: u64) -> Session {
    let mut session = Session::start(&runners(), &Launch { players, ..Launch::default() }).unwrap();
    let lists: Vec<_> = (0..players).map(|player| random_input(player, ticks)).collect();
    for tick in 0..ticks {
        for (player, list) in (0..).zip(&lists) {
            for change in list.changes_of(player, tick) {
                session.queue(Command::Input(tickstone_sim::InputChange { player, ..change.clone() }));
            }
        }
        session.step().unwrap();
    }
    session
}

fn assert_all_play_the_local_game(network: &Rc<Network>, players: u8, spectators: u8, ticks: u64) {
    let mut peers = network.gather(&vec![runners(); usize::from(players + spectators)], players, ticks, Path::new(""));
    assert_eq!(network.play(&mut peers, |_| false), vec![Ok(()); peers.len()]);
    let mut local = played_locally(players, ticks);
    let lines = local.take_output();
    assert_eq!(lines.len() as u64, u64::from(players) * ticks.div_ceil(25));
    for (seat, peer) in (0..).zip(&mut peers) {
        assert_eq!(peer.session.sim().diff(local.sim()), []);
        assert!(peer.session.take_output() == lines, "each press counts once, and each line prints once");
        assert_eq!(peer.session.sim().restore_count() > ticks / 20, seat < players, "only players roll back");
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
    let faulty = runners().system(|sim| {
        if sim.time.tick == 200 {
            sim.world.get::<&mut Runner>(sim.find("runner1").unwrap()).unwrap().jumps += 100;
        }
    });
    let (network, folder) = (Network::new(0.1, 0.0), tempfile::tempdir().unwrap());
    let mut peers = network.gather(&[runners(), faulty], 2, 600, folder.path());
    for outcome in network.play(&mut peers, |_| false) {
        let report = outcome.unwrap_err().to_string();
        assert!(report.contains("diverged") && report.contains("at tick 200"), "{report}");
    }
    let open = |name: &str| {
        Session::start(&runners(), &Launch { save: Some(folder.path().join(name)), ..Launch::default() }).unwrap()
    };
    let differences = open("desync-200-player0.save").sim().diff(open("desync-200-player1.save").sim());
    let [only] = &differences[..] else { panic!("{differences:?}") };
    assert!(only.to_string().contains("runner1") && only.to_string().ends_with("Runner.jumps: 9 != 109"), "{only}");
}

#[test]
fn when_a_player_leaves_the_other_plays_on_with_a_warning() {
    let network = Network::new(0.0, 0.0);
    let mut peers = network.gather(&[runners(), runners()], 2, 300, Path::new(""));
    network.play(&mut peers, |sim| sim.time.tick >= 110);
    peers.pop();
    assert_eq!(network.play(&mut peers, |_| false), [Ok(())]);

    let session = &mut peers[0].session;
    let jumps = |name| session.sim().get::<Runner>(session.sim().find(name).unwrap()).unwrap().jumps;
    assert_eq!((session.sim().time.tick, jumps("runner0"), jumps("runner1")), (300, 12, 5));
    let is_warning = |output: &Output| matches!(output, Output::Diagnostic(warning) if warning.to_string().contains("player 1 has left"));
    assert_eq!(session.take_output().iter().filter(|output| is_warning(output)).count(), 1);
}

#[test]
fn rewinding_loading_and_editing_are_refused() {
    let network = Network::new(0.0, 0.0);
    let mut peers = network.gather(&[runners(), runners()], 2, 10, Path::new(""));
    let host = &mut peers[0];
    host.use_menu(Command::edit_resource("Caption", Default::default()));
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
    let mut peers = network.gather(&[game.clone(), game], 2, 20, Path::new(""));
    network.play(&mut peers, |_| false);
    let output = peers[1].session.take_output();
    assert_eq!(output.iter().filter(|output| matches!(output, Output::Diagnostic(_))).count(), 1);
}

#[test]
fn a_guest_declines_another_simulation_revision_and_too_many_files_before_it_loads_anything() {
    let next = SIMULATION_REVISION + 1;
    for (revision, files, words) in [(next, 1, format!("revision {next}")), (next - 1, 65_537, "65537 files".into())] {
        let (network, game) = (Network::new(0.0, 0.0), Game::new());
        let (host, port) = (network.port(0), network.port(1));
        let terms = Terms { revision, seed: 0, players: 2, scripts: Default::default(), files, first_hash: 0 };
        host.send_datagram(port.1, &Packet::Terms(terms).encode());
        network.turn.set(DELAY_TURNS + JITTER_TURNS);
        let refusal = Guest::new(port, host.1, &game, Launch::level("absent.scene.json"), false).poll().unwrap_err();
        assert!(refusal.message().contains(&words), "{refusal}");
    }
}
