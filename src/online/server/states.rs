//! Sending the whole game to those who join, and to those who have diverged.

use std::rc::Rc;
use std::time::Duration;

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};

use super::Server;
use super::guest::StateNeed;
use crate::online::message::{FileHashes, ServerMessage, send_in_parts};
use crate::online::state::{Extras, Packed, Packing, PackingProgress, desync_file};
use crate::runtime::session::Session;

/// Saving the state is the one part of a join that costs the ticks any time, so all who come within this time share a copy.
const TIME_BETWEEN_STATES: Duration = Duration::from_millis(250);
/// A guest can claim a desync, so there is a limit to what they make the server write.
const MAX_DESYNC_FILES: u32 = 16;

impl Server {
    pub(super) fn send_packed_state(&mut self, session: &mut Session) {
        let Some(packing) = self.packing.take() else { return };
        let Packed { message, evidence } = match packing.advance(session.sim()) {
            Ok(PackingProgress::Done(packed)) => packed,
            Ok(PackingProgress::Going(packing)) => {
                self.packing = Some(packing);
                return;
            }
            Err(problem) => return self.give_up_state(&problem, session),
        };
        if let Err(problem) = evidence {
            session.report(problem.with_severity(Severity::Warning));
        }
        for (&peer, guest) in &mut self.guests {
            if guest.state_need == StateNeed::Packing {
                guest.state_need = StateNeed::None;
                guest.state_bytes = message.len();
                send_in_parts(&mut *self.transport, peer, &message);
            }
        }
    }

    pub(super) fn pack_state_if_needed(&mut self, session: &mut Session) {
        let needy = self.guests_where(|guest| matches!(guest.state_need, StateNeed::Joining | StateNeed::Diverged));
        if needy.is_empty() || self.packing.is_some() || self.now < self.next_state {
            return;
        }
        self.next_state = self.now + TIME_BETWEEN_STATES;

        let tick = session.sim().time.tick;
        let files: Rc<FileHashes> = Rc::new(session.sim().service::<Assets>().hashes().into_iter().collect());
        let mut is_healing = false;
        for peer in needy {
            let Some(guest) = self.guests.get_mut(&peer) else { continue };
            is_healing |= guest.state_need == StateNeed::Diverged;
            guest.state_need = StateNeed::Packing;
            guest.gets_ticks = true;
            let begins = ServerMessage::StateBegins { tick, player: guest.player, files: files.clone() };
            self.send(peer, &begins);
        }

        // Each diverged guest keeps its own state of this same tick.
        let mut evidence = None;
        if is_healing && self.desync_files < MAX_DESYNC_FILES {
            self.desync_files += 1;
            let folder = self.options.desync_folder.clone().unwrap_or_else(|| session.desync_folder());
            evidence = Some((desync_file(&folder, tick, "server"), session.setup.origin.clone()));
        }
        match Packing::begin(session.sim(), Extras { with_program: is_healing, evidence }) {
            Ok(packing) => self.packing = Some(packing),
            Err(problem) => self.give_up_state(&problem, session),
        }
    }

    fn give_up_state(&mut self, problem: &Diagnostic, session: &mut Session) {
        for peer in self.guests_where(|guest| guest.state_need == StateNeed::Packing) {
            self.drop_guest(peer, format!("cannot be sent the game: {}", problem.message()), session);
        }
    }
}
