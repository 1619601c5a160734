//! Taking the server's state: on joining, and again after a desync.

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::Sim;

use super::confirmed::{ComingState, ConfirmedGame};
use super::{Client, Stage};
use crate::online::message::{ClientMessage, shortened};
use crate::online::participant::Participant;
use crate::online::program::Program;
use crate::online::state::{desync_file, file_difference, unpack};
use crate::runtime::differences::with_differences;
use crate::runtime::save::SaveFile;
use crate::runtime::session::Session;

/// A server can claim any hash, so there is a limit to what it makes a player write.
const MAX_DESYNCS_KEPT: u32 = 8;

impl Client {
    pub(super) fn expect_state(
        &mut self,
        coming: ComingState,
        player: Option<u8>,
        session: &Session,
    ) -> Result<(), Diagnostic> {
        let tick = coming.tick;
        let is_in_turn = match &self.confirmed {
            None => self.stage == Stage::AwaitingState && player.is_none() == self.options.is_spectator,
            Some(confirmed) => self.diverged_at.is_some() && tick == confirmed.received(),
        };
        if !is_in_turn || self.coming_state.is_some() || tick > u64::MAX / 2 {
            return Err(self.link.broken_protocol());
        }
        self.coming_state = Some(coming);
        if self.confirmed.is_none() {
            self.prediction.player = player;
            let scripts = self.welcome.as_ref().map(|welcome| welcome.scripts);
            let registry = self.game.build_registry(Assets::clone(&session.sim().service()), scripts);
            self.confirmed = Some(ConfirmedGame::new(Sim::new(registry, 0), tick));
        }
        Ok(())
    }

    /// Takes the state that has come, once the confirmed game has reached its tick.
    pub(super) fn take_state_if_ready(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let is_first = !self.has_game();
        let Some(confirmed) = &mut self.confirmed else { return Ok(()) };
        let is_ready =
            |coming: &mut ComingState| coming.game.is_some() && (is_first || coming.tick == confirmed.tick());
        let Some(ComingState { tick, files, game: Some(game) }) = self.coming_state.take_if(is_ready) else {
            return Ok(());
        };

        let assets = session.sim().service::<Assets>();
        assets.distrust_state(session.setup.origin.level());
        if let Some(difference) = file_difference(&files, &assets) {
            return Err(self.link.another_game(difference));
        }
        let mut servers = Sim::new(confirmed.sim.registry().clone(), 0);
        unpack(&game, &mut servers)?;
        if servers.time.tick != tick {
            return Err(self.link.broken_protocol());
        }
        let servers_snapshot = servers.snapshot()?;
        // A guest who was there before the first tick has loaded the very same game, so its recording needs no state.
        let is_new_course = !is_first || servers.hash() != session.sim().hash();

        if let Some(diverged_at) = self.diverged_at.take() {
            self.report_desync(diverged_at, &servers, game.program.as_ref(), session);
        }
        let confirmed = self.confirmed.as_mut().expect("it was there above");
        confirmed.sim.restore(&servers_snapshot);
        if is_new_course {
            session.with_game(&mut confirmed.sim, Session::begin_new_course)?;
        }
        self.prediction.distrust();

        if is_first {
            self.stage = Stage::CatchingUp;
            if self.is_from_menu {
                self.own_game = Some(session.sim().snapshot()?);
            }
            session.keep_slots_as_guest();
            session.side.set_player(self.prediction.player);
            session.sim_mut().restore(&servers_snapshot);
            session.are_frames_held = false;
            // What a menu sent meanwhile was meant for the game that has been put aside.
            session.take_unsent();
        }
        Ok(())
    }

    /// Compares the two games at the same tick, keeps both, and tells the player and the server.
    fn report_desync(&mut self, diverged_at: u64, servers: &Sim, program: Option<&Program>, session: &mut Session) {
        let Some(ConfirmedGame { sim: own, .. }) = &self.confirmed else { return };
        let differences = own.diff(servers);
        let finding = match differences.first() {
            Some(first) => format!("at tick {diverged_at}; {first}"),
            None => format!("at tick {diverged_at}; nothing differs any more"),
        };

        let mut report = Diagnostic::warning(format!(
            "the game diverged from the server's at tick {diverged_at}, and has its state again after {} ticks",
            servers.time.tick
        ));
        report = with_differences(report, &differences);
        if differences.is_empty() {
            report =
                report.note("nothing differs any more; `verify` finds a system or script that does not repeat itself");
        }
        if let Some(program) = program {
            report = report.note(Program::compare(("the server", program), ("this player", Program::this())));
        }

        self.desyncs += 1;
        if self.desyncs <= MAX_DESYNCS_KEPT {
            let folder = self.options.desync_folder.clone().unwrap_or_else(|| session.desync_folder());
            let owner = self.prediction.player.map_or("spectator".to_owned(), |player| format!("player{player}"));
            let files = [&owner, "server"].map(|owner| desync_file(&folder, servers.time.tick, owner));
            let origin = &session.setup.origin;
            report = match SaveFile::write(own, origin, &files[0]).and(SaveFile::write(servers, origin, &files[1])) {
                Ok(()) => report.help(format!("`diff {} {}` lists all", files[0].display(), files[1].display())),
                Err(problem) => report.and(problem.with_severity(Severity::Warning)),
            };
        }
        session.report(report);
        self.link.send(&ClientMessage::Healed { report: shortened(&finding) });
    }

    /// Brings back the game that was put aside, or else leaves the confirmed one in the session.
    pub(super) fn give_back_session(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let Some(confirmed) = self.confirmed.as_ref().filter(|_| self.has_game()) else { return Ok(()) };
        let Some(own_game) = self.own_game.take() else {
            session.sim_mut().restore(&confirmed.sim.snapshot()?);
            return Ok(());
        };
        session.sim_mut().restore(&own_game);
        session.sim().service::<Assets>().trust_state();
        session.keep_own_slots();
        session.side.set_player(Some(0));
        session.take_unsent();
        session.begin_new_course()
    }
}
