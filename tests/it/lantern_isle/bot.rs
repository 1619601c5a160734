//! A bot that wins Lantern Isle by following `route.txt`.
//!
//! It steers by where the hero is, so a small change to the physics does not stop it. When a leg of the route fails, it
//! rewinds, waits a little and tries again.

use tickstone::prelude::*;

/// An error says why a step of the route failed.
type StepResult = Result<(), String>;

const MAX_TICKS_PER_STEP: usize = 900;
const MAX_TRIES_PER_LEG: usize = 12;
const EMBERS: usize = 6;

struct Bot<'a> {
    session: &'a mut Session,
    hero: Entity,
}

/// Plays from the start to the winning screen.
pub fn win(session: &mut Session) {
    let hero = session.sim().find("hero").unwrap();
    let mut bot = Bot { session, hero };

    let route = include_str!("route.txt").replace('\r', "");
    for leg in route.split("\n\n") {
        let mut steps = Vec::new();
        for line in leg.lines() {
            if !line.starts_with('#') {
                steps.extend(line.split(','));
            }
        }
        bot.finish_leg(&steps);
    }
}

fn number(word: &str) -> f32 {
    word.parse().unwrap()
}

impl Bot<'_> {
    fn finish_leg(&mut self, steps: &[&str]) {
        let start = self.session.sim().snapshot().unwrap();
        let mut failures = Vec::new();
        // Each try waits longer, so that the owls and the ferry are somewhere else.
        while let Err(failure) = self.try_leg(steps, 45 * failures.len()) {
            failures.push(failure);
            assert!(failures.len() < MAX_TRIES_PER_LEG, "the bot gave up: {failures:#?}");
            self.session.restore(&start);
        }
    }

    fn try_leg(&mut self, steps: &[&str], delay_ticks: usize) -> StepResult {
        self.wait(delay_ticks)?;
        for step in steps {
            self.take_step(step)?;
        }
        Ok(())
    }

    fn take_step(&mut self, step: &str) -> StepResult {
        let words: Vec<&str> = step.split_whitespace().collect();
        match words[..] {
            ["go", x, z] => self.go_to(number(x), number(z)),
            ["hop", x, z] => {
                self.tick(Vec3::ZERO, Some("Jump"))?;
                self.go_to(number(x), number(z))
            }
            ["tap", button] => {
                self.tick(Vec3::ZERO, Some(button))?;
                self.wait(8)
            }
            ["wait", ticks] => self.wait(number(ticks) as usize),
            ["ferry", x] => self.run_until(Vec3::ZERO, |sim| {
                let ferry = sim.find("ferry").unwrap();
                (sim.world_position(ferry).x - number(x)).abs() < 0.1
            }),
            ["victory"] => self.run_until(Vec3::NEG_Z, |sim| sim.control("Victory").unwrap().visible),
            ["embers", gathered] => self.expect_embers(number(gathered) as usize),
            _ => panic!("the route has an unknown step: {step}"),
        }
    }

    /// Runs to a place, and stands there.
    fn go_to(&mut self, x: f32, z: f32) -> StepResult {
        for _ in 0..MAX_TICKS_PER_STEP {
            let to_goal = vec3(x, 0.0, z) - self.position().with_y(0.0);
            if to_goal.length() < 0.15 && self.session.sim().is_grounded(self.hero) {
                return Ok(());
            }
            // Ease off the stick near the goal, so as not to overshoot it.
            self.tick((to_goal * 1.5).clamp_length_max(1.0), None)?;
        }
        Err(format!("stuck at {} on the way to ({x}, {z})", self.position()))
    }

    fn wait(&mut self, ticks: usize) -> StepResult {
        for _ in 0..ticks {
            self.tick(Vec3::ZERO, None)?;
        }
        Ok(())
    }

    fn run_until(&mut self, heading: Vec3, is_done: impl Fn(&Sim) -> bool) -> StepResult {
        for _ in 0..MAX_TICKS_PER_STEP {
            if is_done(self.session.sim()) {
                return Ok(());
            }
            self.tick(heading, None)?;
        }
        Err(format!("timed out at {}", self.position()))
    }

    fn expect_embers(&self, gathered: usize) -> StepResult {
        let left = self.session.sim().find_tagged("Ember").len();
        if left + gathered != EMBERS {
            return Err(format!("{left} embers are left, at {}", self.position()));
        }
        Ok(())
    }

    /// Plays one tick, moving along `heading` with at most one button down.
    fn tick(&mut self, heading: Vec3, button: Option<&str>) -> StepResult {
        // The camera never turns, so up on the stick is always -Z. A rounded stick changes less often, which keeps the
        // recording small.
        let stick = (vec2(heading.x, -heading.z) * 32.0).round() / 32.0;
        self.set_action("Move", stick);
        self.set_action("Sprint", Vec2::X);
        for action in ["Jump", "Dig", "Place"] {
            let value = if button == Some(action) { Vec2::X } else { Vec2::ZERO };
            self.set_action(action, value);
        }

        let before = self.position();
        self.session.run(1).unwrap();
        // The hero only moves a metre in one tick by being sent back to a checkpoint.
        if self.position().distance(before) >= 1.0 {
            return Err(format!("caught or drowned at {before}"));
        }
        Ok(())
    }

    /// Queues a command only if the value changes, as a real input device does.
    fn set_action(&mut self, action: &str, value: Vec2) {
        if self.session.sim().input.vector(action) != value {
            self.session.queue(Command::input(action, value));
        }
    }

    fn position(&self) -> Vec3 {
        self.session.sim().world_position(self.hero)
    }
}
