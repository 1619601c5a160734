//! A player that presses keys at random, and now and then rolls back, saves, loads or starts the level again.

use tickstone::Rng;
use tickstone::prelude::*;

const BUTTONS: [&str; 4] = ["Jump", "Sprint", "Dig", "Place"];
/// Places by each puzzle, since a random walk would seldom leave the beach.
const HAUNTS: [&str; 7] = ["hint", "hint-2", "hint-3", "hint-4", "hint-5", "hint-6", "altar"];

#[derive(Debug, Default)]
pub struct Deeds {
    pub rollbacks: u32,
    pub loads: u32,
    pub scenes: u32,
}

pub struct Monkey {
    session: Session,
    dice: Rng,
    folder: tempfile::TempDir,
    bouts: u64,
    pub deeds: Deeds,
}

impl Monkey {
    pub fn new(session: Session) -> Self {
        Self { session, dice: Rng::new(1), folder: tempfile::tempdir().unwrap(), bouts: 0, deeds: Deeds::default() }
    }

    /// Moves the game on by at least `ticks`. Whatever is played twice must end with the same hash.
    pub fn play(&mut self, ticks: u64) -> Result<(), Diagnostic> {
        let end = self.session.sim().time.tick + ticks;
        while self.session.sim().time.tick < end {
            self.bouts += 1;
            self.meddle();
            let bout: Vec<_> = (0..self.dice.below(40) + 1).map(|_| self.commands()).collect();
            match self.bouts % 40 {
                20 => {
                    let save = self.folder.path().join("soak.save");
                    self.session.save(&save)?;
                    self.play_twice(&bout, |session| session.load(&save))?;
                    self.deeds.loads += 1;
                }
                turn if turn % 4 == 3 => {
                    let snapshot = self.session.sim().snapshot()?;
                    self.play_twice(&bout, |session| {
                        session.restore(&snapshot);
                        Ok(())
                    })?;
                    self.deeds.rollbacks += 1;
                }
                _ => _ = self.run(&bout)?,
            }
            self.session.take_output();
        }
        Ok(())
    }

    /// A scene change is asked for just before a rollback's snapshot, so that it is rolled back too.
    fn meddle(&mut self) {
        let sim = self.session.sim_mut();
        if self.bouts % 100 == 27 {
            self.deeds.scenes += 1;
            sim.change_scene("isle.scene.json", Value::Null);
        } else if self.bouts.is_multiple_of(12) && !sim.resource::<tickstone::level::Scene>().is_loading() {
            let place = sim.world_position(sim.find(self.dice.pick(&HAUNTS).unwrap()).unwrap());
            sim.set_world_pose(sim.find("hero").unwrap(), place, Quat::IDENTITY);
        }
    }

    fn commands(&mut self) -> Vec<Command> {
        let stick = vec2(self.dice.range(-1.0..1.0), self.dice.range(-1.0..1.0));
        let press = [self.dice.below(2) as f32, 0.0];
        let is_paused = self.session.sim().time.paused;
        match self.dice.below(40) {
            0 | 1 => vec![Command::input("Move", stick * 1.5)],
            2 => vec![Command::input("Look", stick)],
            3..12 => vec![Command::input(self.dice.pick(&BUTTONS).unwrap(), press)],
            12 if is_paused || self.dice.below(20) == 0 => [1.0, 0.0].map(|x| Command::input("Pause", [x, 0.0])).into(),
            _ => Vec::new(),
        }
    }

    fn play_twice(
        &mut self,
        bout: &[Vec<Command>],
        go_back: impl FnOnce(&mut Session) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let first = self.run(bout)?.hash();
        go_back(&mut self.session)?;
        let sim = self.run(bout)?;
        if sim.hash() == first { Ok(()) } else { Err(Diagnostic::error(format!("tick {} differs", sim.time.tick))) }
    }

    fn run(&mut self, bout: &[Vec<Command>]) -> Result<&Sim, Diagnostic> {
        for commands in bout {
            commands.iter().for_each(|command| self.session.queue(command.clone()));
            self.session.run(1)?;
        }
        Ok(self.session.sim())
    }
}
