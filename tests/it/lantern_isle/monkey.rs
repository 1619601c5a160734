//! A monkey tester: it presses keys at random, and now and then rolls back, saves, loads or restarts the level.

use tickstone::Rng;
use tickstone::prelude::*;

const BUTTONS: [&str; 4] = ["Jump", "Sprint", "Dig", "Place"];
/// An entity beside each puzzle. The hero is teleported to these, since a random walk would seldom leave the beach.
const TELEPORT_TARGETS: [&str; 7] = ["hint", "hint-2", "hint-3", "hint-4", "hint-5", "hint-6", "altar"];

/// How often the monkey has done each of its rarer things.
#[derive(Debug, Default)]
pub struct Counts {
    pub rollbacks: u32,
    pub loads: u32,
    pub scene_changes: u32,
}

pub struct Monkey {
    session: Session,
    rng: Rng,
    save_folder: tempfile::TempDir,
    /// It plays in rounds of 1 to 40 ticks.
    round: u64,
    pub counts: Counts,
}

impl Monkey {
    pub fn new(session: Session) -> Self {
        let save_folder = tempfile::tempdir().unwrap();
        Self { session, rng: Rng::new(1), save_folder, round: 0, counts: Counts::default() }
    }

    /// Moves the game on by at least `ticks`. Whatever is played twice must end with the same hash.
    pub fn play(&mut self, ticks: u64) -> Result<(), Diagnostic> {
        let end = self.session.sim().time.tick + ticks;
        while self.session.sim().time.tick < end {
            self.play_round()?;
        }
        Ok(())
    }

    fn play_round(&mut self) -> Result<(), Diagnostic> {
        self.round += 1;
        self.change_scene_or_teleport();

        let tick_count = self.rng.below(40) + 1;
        let mut input = Vec::new();
        for _ in 0..tick_count {
            input.push(self.random_commands());
        }

        if self.round % 40 == 20 {
            let save = self.save_folder.path().join("soak.save");
            self.session.save(&save)?;
            self.run(&input)?;
            let hash = self.session.sim().hash();
            self.session.load(&save)?;
            self.run_again(&input, hash)?;
            self.counts.loads += 1;
        } else if self.round % 4 == 3 {
            let snapshot = self.session.sim().snapshot()?;
            self.run(&input)?;
            let hash = self.session.sim().hash();
            self.session.restore(&snapshot);
            self.run_again(&input, hash)?;
            self.counts.rollbacks += 1;
        } else {
            self.run(&input)?;
        }

        // Output that nobody takes would pile up, and look like a leak.
        self.session.take_output();
        Ok(())
    }

    fn change_scene_or_teleport(&mut self) {
        let sim = self.session.sim_mut();
        // These rounds also roll back, so the scene change is played twice.
        if self.round % 100 == 27 {
            self.counts.scene_changes += 1;
            sim.change_scene("isle.scene.json", Value::Null);
        } else if self.round.is_multiple_of(12) && !sim.resource::<Scene>().is_loading() {
            let target = sim.find(self.rng.pick(&TELEPORT_TARGETS).unwrap()).unwrap();
            let hero = sim.find("hero").unwrap();
            sim.set_world_pose(hero, sim.world_position(target), Quat::IDENTITY);
        }
    }

    /// The commands for one tick. Most ticks have none.
    fn random_commands(&mut self) -> Vec<Command> {
        let stick = vec2(self.rng.range(-1.0..1.0), self.rng.range(-1.0..1.0));
        let press = [self.rng.below(2) as f32, 0.0];
        let is_paused = self.session.sim().time.paused;
        match self.rng.below(40) {
            0 | 1 => vec![Command::input("Move", stick * 1.5)],
            2 => vec![Command::input("Look", stick)],
            3..12 => vec![Command::input(self.rng.pick(&BUTTONS).unwrap(), press)],
            // Pausing is twenty times rarer than resuming, so that the game is seldom paused.
            12 if is_paused || self.rng.below(20) == 0 => {
                vec![Command::player_command(0, "pause", Value::from(!is_paused))]
            }
            _ => Vec::new(),
        }
    }

    /// Plays a tick for each list of commands.
    fn run(&mut self, input: &[Vec<Command>]) -> Result<(), Diagnostic> {
        for commands in input {
            for command in commands {
                self.session.queue(command.clone());
            }
            self.session.run(1)?;
        }
        Ok(())
    }

    fn run_again(&mut self, input: &[Vec<Command>], expected_hash: u64) -> Result<(), Diagnostic> {
        self.run(input)?;
        let sim = self.session.sim();
        if sim.hash() != expected_hash {
            return Err(Diagnostic::error(format!("tick {} differs", sim.time.tick)));
        }
        Ok(())
    }
}
