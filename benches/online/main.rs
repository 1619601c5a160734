//! What network play costs: `cargo bench --bench online -- [traffic] [joining] [tick] [memory] [processes]`.

#[path = "../../tests/it/heap.rs"]
mod heap;
#[path = "../measure/mod.rs"]
mod measure;
mod processes;
#[path = "../scenes/mod.rs"]
mod scenes;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use measure::report::{Limit, Report, Target};
use tickstone::net::{Client, Faults, JoinOptions, NetStatus, Quic, Secret, Server, ServerOptions, SimulatedNetwork};
use tickstone::prelude::*;

const PLAYERS: usize = 16;
const TICK: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn main() -> ExitCode {
    measure::run_groups(&[
        ("traffic", traffic),
        ("joining", joining),
        ("tick", tick),
        ("memory", memory),
        ("processes", processes::run),
    ])
}

struct Bot {
    client: Client,
    session: Session,
    address: SocketAddr,
}

impl Bot {
    fn new(game: &Game, launch: &Launch, link: Quic, options: JoinOptions) -> Self {
        let session = Session::start(game, launch).unwrap();
        Self { address: link.address(), client: Client::new(game, link, options).unwrap(), session }
    }

    fn update(&mut self) {
        self.client.update(&mut self.session).unwrap();
        for output in self.session.take_output() {
            assert!(!matches!(output, Output::Diagnostic(_)), "{output:?}");
        }
    }

    fn has_joined(&mut self) -> bool {
        self.session.local().net_status() == NetStatus::Joined
    }
}

fn serve(game: &Game, launch: &Launch, transport: Quic) -> (Server, Session) {
    let mut session = Session::start(game, &launch.clone().with_no_players()).unwrap();
    (Server::dedicated(&mut session, transport, ServerOptions::default()).unwrap(), session)
}

fn listen_on_loopback() -> Quic {
    Quic::listen(([127, 0, 0, 1], 0).into(), &Secret::random(), Faults::default()).unwrap()
}

fn connect(server: SocketAddr) -> Quic {
    Quic::connect(server, None, Faults::default()).unwrap()
}

/// A game in which every player gives each of these actions a new value in every tick.
fn restless(actions: &'static [&'static str]) -> Game {
    Game::new().local_system(move |sim, local| {
        let angle = sim.time.tick as f32 * 0.05 + f32::from(local.player());
        for action in actions {
            local.set_action(action, Vec2::from_angle(angle));
        }
    })
}

fn traffic(report: &mut Report) {
    const SECONDS: u64 = 20;
    let cases: [(&str, &[&str]); 3] =
        [("nobody moves", &[]), ("all move a stick", &["Move"]), ("all move two sticks", &["Move", "Look"])];
    for (case, actions) in cases {
        let game = restless(actions);
        let network = SimulatedNetwork::default();
        let listener = network.listen(&Secret::random());
        let mut bots = Vec::new();
        for seed in 0..PLAYERS as u64 {
            let faults = Faults::default().with_delay(Duration::from_millis(100)).with_loss(0.05).with_seed(seed);
            let link = network.connect(listener.address(), None, faults);
            bots.push(Bot::new(&game, &Launch::default(), link, JoinOptions::default()));
        }
        let (mut server, mut served) = serve(&game, &Launch::default(), listener);

        // Returns the most that a player received, and how many of the players' updates ran no tick.
        let mut play = |seconds: u64| {
            let before: Vec<u64> = bots.iter().map(|bot| network.bytes_received(bot.address)).collect();
            let mut stalls = 0;
            for _ in 0..seconds * 60 {
                network.advance(TICK);
                server.update(&mut served).unwrap();
                for bot in &mut bots {
                    let tick = bot.session.sim().time.tick;
                    bot.update();
                    stalls += u32::from(bot.session.sim().time.tick <= tick);
                }
            }
            assert!(bots.iter_mut().all(Bot::has_joined));
            let received = bots.iter().zip(before).map(|(bot, before)| network.bytes_received(bot.address) - before);
            (received.max().unwrap(), stalls)
        };
        play(10);
        let (bytes, stalls) = play(SECONDS);
        report.amount(
            &format!("One of 16 players receives, when {case}"),
            (bytes / SECONDS) as f64 / 1e3,
            "KB/s",
            Limit::Under(20.0),
        );
        let share = f64::from(stalls) / (PLAYERS as u64 * SECONDS * 60) as f64;
        report.note("  and the picture stands still in", &format!("{:.2}% of ticks", share * 100.0));
    }
}

/// Calls `update` 60 times a second, until it returns false.
fn in_real_time(mut update: impl FnMut() -> bool) {
    let mut due = measure::now();
    while update() {
        due += TICK;
        std::thread::sleep(due.saturating_duration_since(measure::now()));
    }
}

fn joining(report: &mut Report) {
    const JOINS: usize = 5;
    let launch = Launch::level(scenes::level("arena"));
    let is_over = AtomicBool::new(false);
    let (send_address, address) = mpsc::channel();

    let (slowest_join, mut updates) = std::thread::scope(|scope| {
        let server = scope.spawn(|| {
            let listener = listen_on_loopback();
            let address = listener.address();
            let (mut server, mut session) = serve(&Game::new(), &launch, listener);
            // The pile is still falling at first, which makes those ticks the slowest.
            for _ in 0..300 {
                server.update(&mut session).unwrap();
            }
            send_address.send(address).unwrap();
            let mut times = Vec::new();
            in_real_time(|| {
                times.push(measure::time(|| server.update(&mut session).unwrap()));
                !is_over.load(Ordering::Relaxed)
            });
            times
        });

        let address = address.recv().unwrap();
        let mut slowest = Duration::ZERO;
        for _ in 0..JOINS {
            let start = measure::now();
            let mut bot = Bot::new(&Game::new(), &launch, connect(address), JoinOptions::default());
            in_real_time(|| {
                bot.update();
                !bot.has_joined()
            });
            slowest = slowest.max(start.elapsed());
            bot.client.leave(&mut bot.session);
            bot.update();
            std::thread::sleep(Duration::from_secs(1));
        }
        is_over.store(true, Ordering::Relaxed);
        (slowest, server.join().unwrap())
    });

    report.amount(
        "Loading and joining the arena, slowest of 5",
        slowest_join.as_secs_f64() * 1e3,
        "ms",
        Limit::Under(1000.0),
    );
    updates.sort();
    let delay = updates[updates.len() - 1] - updates[updates.len() / 2];
    report.amount(
        "The server's slowest tick meanwhile, over its median",
        delay.as_secs_f64() * 1e3,
        "ms",
        Limit::AtMost(16.7),
    );
}

fn tick(report: &mut Report) {
    let game = restless(&["Move"]);
    let launch = Launch::level(scenes::level("arena"));
    let listener = listen_on_loopback();
    let address = listener.address();
    let (mut server, mut served) = serve(&game, &launch, listener);
    let mut bots: Vec<Bot> =
        (0..PLAYERS).map(|_| Bot::new(&game, &launch, connect(address), JoinOptions::default())).collect();
    let mut alone = Session::start(&game, &launch).unwrap();

    // They take turns on one thread, so both find the caches as cold as sixteen other games leave them.
    let (mut on_server, mut on_one_machine) = (Duration::ZERO, Duration::ZERO);
    let mut ticks = 0;
    while ticks < 200 {
        let is_measured = bots.iter_mut().all(Bot::has_joined);
        let served_time = measure::time(|| server.update(&mut served).unwrap());
        let alone_time = measure::time(|| (alone.step().unwrap(), alone.sim().hash()));
        for bot in &mut bots {
            bot.update();
        }
        if is_measured {
            ticks += 1;
            on_server += served_time;
            on_one_machine += alone_time;
        }
    }
    let work = "A server's tick of the arena, with 16 players on UDP";
    report.compare(work, on_server / ticks, "a local tick and its hash", on_one_machine / ticks, Target::AtMost(1.3));
}

fn memory(report: &mut Report) {
    const TICKS: u64 = 100_000;
    let folder = tempfile::tempdir().unwrap();
    let game = restless(&["Move"]).user_folder(folder.path());
    let launch = Launch::level(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tag"));
    let network = SimulatedNetwork::default();
    let listener = network.listen(&Secret::random());
    let address = listener.address();
    let (mut server, mut served) = serve(&game, &launch, listener);
    served.record(folder.path().join("match.replay")).unwrap();

    // In each round four new players come. Two of them leave, and two vanish. The heap is read when all are gone.
    let mut sizes = Vec::new();
    let mut visitors = 0;
    while served.sim().time.tick < TICKS {
        let mut bots = Vec::new();
        for _ in 0..4 {
            visitors += 1;
            let options = JoinOptions::default().with_name(&format!("visitor {visitors}"));
            bots.push(Bot::new(&game, &launch, network.connect(address, None, Faults::default()), options));
        }
        let mut ticks_together = 0;
        while ticks_together < 1000 {
            network.advance(TICK);
            server.update(&mut served).unwrap();
            served.take_output();
            for bot in &mut bots {
                bot.update();
            }
            ticks_together += u32::from(ticks_together > 0 || served.sim().players().len() == 4);
            if ticks_together == 100 {
                bots.truncate(2);
                for bot in &mut bots {
                    bot.client.leave(&mut bot.session);
                }
            }
        }
        drop(bots);
        assert!(served.sim().players().is_empty());
        sizes.push(heap::in_process());
    }

    // By the end of the first fifth, every seat has been used.
    let fifth = sizes.len() / 5;
    let growth = sizes[sizes.len() - fifth..].iter().max().unwrap() - sizes[fifth..2 * fifth].iter().max().unwrap();
    let work = format!("A server's heap grows, in 100,000 ticks with {visitors} visitors, by");
    report.amount(&work, growth as f64 / 1024.0, "KiB", Limit::Under(64.0));
}
