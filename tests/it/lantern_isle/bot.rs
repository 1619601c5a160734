//! A player that wins Lantern Isle by steering along `route.txt`, so that a small change to the physics does not stop it.
//! When a leg of its route fails, it rewinds, waits a little and tries again.

use tickstone::prelude::*;

/// An error says why a step failed.
type Step = Result<(), String>;

/// Ticks that any one move may take.
const PATIENCE: usize = 900;
const TRIES: usize = 12;

struct Bot<'a> {
    session: &'a mut Session,
    hero: Entity,
}

/// Plays from the start to the winning screen.
pub fn win(session: &mut Session) {
    let mut bot = Bot { hero: session.sim().find("hero").unwrap(), session };
    let route = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/lantern_isle/route.txt"));
    let route = route.unwrap().replace('\r', "");
    for leg in route.split("\n\n") {
        let steps: Vec<_> =
            leg.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(',')).collect();
        bot.persist(&steps);
    }
}

impl Bot<'_> {
    fn persist(&mut self, steps: &[&str]) {
        let start = self.session.sim().snapshot().unwrap();
        let mut failures = Vec::new();
        while let Err(failure) =
            self.wait(45 * failures.len()).and_then(|()| steps.iter().try_for_each(|step| self.take(step)))
        {
            failures.push(failure);
            assert!(failures.len() < TRIES, "the bot gave up: {failures:#?}");
            self.session.restore(&start);
        }
    }

    fn take(&mut self, step: &str) -> Step {
        let number = |word: &str| word.parse::<f32>().unwrap();
        match step.split_whitespace().collect::<Vec<_>>()[..] {
            ["go", x, z] => self.go(number(x), number(z)),
            ["hop", x, z] => self.tick(Vec3::ZERO, "Jump").and_then(|()| self.go(number(x), number(z))),
            ["tap", button] => self.tick(Vec3::ZERO, button).and_then(|()| self.wait(8)),
            ["wait", ticks] => self.wait(number(ticks) as usize),
            ["ferry", x] => self.head_until(Vec3::ZERO, |sim| {
                (sim.world_position(sim.find("ferry").unwrap()).x - number(x)).abs() < 0.1
            }),
            ["victory"] => self.head_until(Vec3::NEG_Z, |sim| sim.control("Victory").unwrap().visible),
            ["embers", gathered] => self.expect_embers(number(gathered) as usize),
            _ => panic!("the route has an unknown step: {step}"),
        }
    }

    /// Runs to a place, and stands there.
    fn go(&mut self, x: f32, z: f32) -> Step {
        for _ in 0..PATIENCE {
            let way = vec3(x, 0.0, z) - self.position().with_y(0.0);
            if way.length() < 0.15 && self.session.sim().is_grounded(self.hero) {
                return Ok(());
            }
            self.tick((way * 1.5).clamp_length_max(1.0), "")?;
        }
        Err(format!("stuck at {} on the way to ({x}, {z})", self.position()))
    }

    fn wait(&mut self, ticks: usize) -> Step {
        (0..ticks).try_for_each(|_| self.tick(Vec3::ZERO, ""))
    }

    fn head_until(&mut self, heading: Vec3, is_done: impl Fn(&Sim) -> bool) -> Step {
        for _ in 0..PATIENCE {
            if is_done(self.session.sim()) {
                return Ok(());
            }
            self.tick(heading, "")?;
        }
        Err(format!("waited in vain at {}", self.position()))
    }

    fn expect_embers(&self, gathered: usize) -> Step {
        let left = self.session.sim().find_tagged("Ember").len();
        if left + gathered == 6 { Ok(()) } else { Err(format!("{left} embers are left, at {}", self.position())) }
    }

    /// Heads along `heading`, in the world, with one button down. The camera never turns, so up is north.
    fn tick(&mut self, heading: Vec3, button: &str) -> Step {
        let stick = (vec2(heading.x, -heading.z) * 32.0).round() / 32.0;
        let buttons = ["Jump", "Dig", "Place"].map(|action| (action, Vec2::X * f32::from(action == button)));
        let input = &self.session.sim().input;
        let commands: Vec<_> = [("Move", stick), ("Sprint", Vec2::X)]
            .into_iter()
            .chain(buttons)
            .filter(|(action, value)| input.vector(action) != *value)
            .map(|(action, value)| Command::input(action, value))
            .collect();

        let before = self.position();
        commands.into_iter().for_each(|command| self.session.queue(command));
        self.session.run(1).unwrap();
        if self.position().distance(before) < 1.0 { Ok(()) } else { Err(format!("caught or drowned at {before}")) }
    }

    fn position(&self) -> Vec3 {
        self.session.sim().world_position(self.hero)
    }
}
