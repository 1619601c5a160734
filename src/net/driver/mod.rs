//! One peer's update: read the others' messages, run what ggrs asks for, and send them the hashes.

mod ending;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ggrs::GgrsRequest;
use tickstone_data::Diagnostic;
use tickstone_sim::ActionSample;

use super::desync::DesyncDetector;
use super::files::FileList;
use super::history::SnapshotHistory;
use super::input_frame::{InputSampler, MAX_ACTIONS};
use super::link::Link;
use super::lobby::ConnectedSession;
use super::packet::{FilePage, Message};
use super::peer::PeerId;
use super::rollback::{RollbackRequests, RollbackSession};
use crate::runtime::input_list::InputList;
use crate::runtime::play::{TickDriver, TickStatus};
use crate::runtime::session::Session;

/// The most confirmed ticks that may wait for a peer's hashes. It bounds the snapshot history, and keeps a spectator
/// within the 60 inputs that ggrs holds for it.
const MAX_UNCHECKED_TICKS: u64 = 48;
const UPDATES_BETWEEN_FILE_PAGES: u64 = 30;

pub(crate) struct NetSettings {
    /// Played in place of the devices, unless it is empty.
    pub(crate) input: InputList,
    /// The game ends after this many ticks.
    pub(crate) ticks: Option<u64>,
    pub(crate) input_delay: u8,
    /// How long a peer may be silent.
    pub(crate) timeout: Duration,
    /// Where the state goes on a desync.
    pub(crate) desync_folder: PathBuf,
}

enum ConnectionState {
    Connected,
    /// The game has ended here with `result`. This peer still answers the others, so that they can end too.
    Leaving {
        since: Instant,
        result: Result<(), Diagnostic>,
    },
    /// A player is gone. The others could disagree on its last input, so each goes on by itself.
    Offline,
}

/// Drives one peer's session in a network game.
pub(crate) struct NetDriver {
    pub(crate) session: Session,
    settings: NetSettings,
    state: ConnectionState,
    link: Link,
    rollback: RollbackSession,
    history: SnapshotHistory,
    detector: DesyncDetector,
    sampler: InputSampler,
    files: FileList,
    updates: u64,
    /// The tick before which the player's side last had its turn.
    last_turn: Option<u64>,
}

impl NetDriver {
    pub(crate) fn new(connected: ConnectedSession, mut settings: NetSettings) -> Result<Self, Diagnostic> {
        let ConnectedSession { mut session, link } = connected;
        session.lock_reason = Some("during network play");
        if link.own_id() != 0 {
            session.keep_slots_as_guest();
        }

        let is_player = link.own_id() < session.setup.players;
        session.side.set_player(is_player.then_some(link.own_id()));

        let sim = session.sim();
        let actions = sim.input.actions().count();
        if actions > MAX_ACTIONS {
            let problem = Diagnostic::error(format!("the game has {actions} input actions"));
            return Err(problem.help(format!("network play carries up to {MAX_ACTIONS}")));
        }

        let players = sim.input.players;
        let rollback =
            RollbackSession::new(&link, players, sim.time.rate(), settings.input_delay).map_err(network_error)?;
        Ok(Self {
            history: SnapshotHistory::new(sim)?,
            detector: DesyncDetector::new(&link.peers(players)),
            sampler: InputSampler::new(link.own_id(), std::mem::take(&mut settings.input), settings.input_delay),
            session,
            settings,
            state: ConnectionState::Connected,
            link,
            rollback,
            files: FileList::default(),
            updates: 0,
            last_turn: None,
        })
    }

    /// How messages name this peer.
    pub(crate) fn own_name(&self) -> String {
        self.name_of(self.link.own_id())
    }

    fn name_of(&self, peer: PeerId) -> String {
        if self.is_player(peer) {
            format!("player {peer}")
        } else {
            format!("spectator {}", peer - self.session.setup.players)
        }
    }

    fn is_player(&self, peer: PeerId) -> bool {
        peer < self.session.setup.players
    }

    fn is_spectating(&self) -> bool {
        !self.is_player(self.link.own_id())
    }

    fn ticks_done(&self) -> u64 {
        self.session.sim().time.tick
    }

    /// The number of ticks after which the game ends.
    fn tick_limit(&self) -> u64 {
        self.settings.ticks.unwrap_or(u64::MAX)
    }

    /// Takes what the player's side has for the next frame of input. An update that only waits runs no local frame.
    fn gather_input(&mut self, devices: Option<&[ActionSample]>) {
        let tick = self.ticks_done();
        let is_new_tick = self.last_turn.replace(tick) != Some(tick);
        let mut commands = Vec::new();
        if is_new_tick {
            commands = self.sampler.list().commands_of(self.link.own_id(), tick);
            self.session.play_list(self.sampler.list(), devices.is_some());
        }
        if is_new_tick || devices.is_some() {
            let actions = self.session.next_actions(self.sampler.list(), devices);
            self.sampler.read_devices(&actions);
        }

        commands.extend(self.session.side.take_sent());
        for command in commands {
            if !self.is_spectating()
                && let Err(refusal) = self.sampler.send(&command)
            {
                self.session.sim().report_once(refusal);
            }
        }
    }

    fn update_connected(&mut self) -> Result<TickStatus, Diagnostic> {
        // Receiving also hands ggrs its messages, so it comes first. The rest are read once this peer has new hashes.
        let messages = self.link.receive();
        let ticks_before = self.ticks_done();
        self.run_requests()?;

        for (peer, message) in messages {
            match message {
                Message::Files(files) => self.compare_files(peer, &files)?,
                Message::Hashes(report) => {
                    if let Some(tick) = self.detector.find_desync(peer, &report) {
                        self.handle_desync(peer, tick)?;
                    }
                    // A spectator first plays all the input that it was sent.
                    let is_catching_up = self.is_spectating() && self.ticks_done() != ticks_before;
                    if report.is_leaving && !is_catching_up {
                        self.disconnect(peer, "has left");
                    }
                }
                Message::Rollback(_) => {}
            }
        }

        for peer in self.detector.peers() {
            if self.link.silence(peer) > self.settings.timeout {
                self.disconnect(peer, "no longer answers");
            }
        }

        // A state is kept until every peer agrees on it, since a desync has to write it out.
        self.history.forget_before(self.detector.agreed_ticks());
        if self.detector.agreed_ticks() >= self.tick_limit() {
            self.begin_leaving(Ok(()));
        }
        if self.ticks_done() > ticks_before { Ok(TickStatus::Ran) } else { Ok(TickStatus::Waiting) }
    }

    /// Rolls back and runs ticks as ggrs asks.
    fn run_requests(&mut self) -> Result<(), Diagnostic> {
        let Some(RollbackRequests { requests, confirmed_ticks }) = self.next_requests()? else { return Ok(()) };

        // ggrs corrects the past only as it goes forwards. So it runs on beyond the limit, and the game stays there.
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } => {
                    if (frame as u64) < self.tick_limit() {
                        self.history.roll_back(&mut self.session, frame as u64);
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if self.ticks_done() < self.tick_limit() {
                        let inputs = inputs.into_iter().map(|(input, _)| input).collect();
                        self.history.step(&mut self.session, inputs)?;
                    }
                }
            }
        }
        self.confirm(confirmed_ticks);
        Ok(())
    }

    fn next_requests(&mut self) -> Result<Option<RollbackRequests>, Diagnostic> {
        let unchecked_ticks = self.detector.confirmed_ticks() - self.detector.agreed_ticks();

        // ggrs asserts on what a peer sends, which must not end the process.
        let caught = catch_unwind(AssertUnwindSafe(|| {
            self.rollback.poll();
            if unchecked_ticks >= MAX_UNCHECKED_TICKS {
                return Ok(None);
            }
            self.rollback.advance(|tick| self.sampler.frame_for(tick, self.session.sim()))
        }));
        match caught {
            Ok(requests) => requests.map_err(network_error),
            Err(_) => Err(network_error("a peer broke the protocol")),
        }
    }

    /// Lets the first `ticks` ticks have their effects outside the game: printing, saving and quitting.
    fn confirm(&mut self, ticks: u64) {
        while self.detector.confirmed_ticks() < ticks.min(self.tick_limit()) {
            let ticks_done = self.detector.confirmed_ticks() + 1;
            let entry = self.history.after(ticks_done);
            self.detector.add_confirmed_tick(entry.hash);
            self.session.confirm(std::mem::take(&mut entry.effects));

            // Every peer must end in the same state, so undo the ticks that were predicted beyond the request.
            if self.session.wants_to_quit() {
                self.settings.ticks = Some(ticks_done);
                self.history.roll_back(&mut self.session, ticks_done);
                self.session.drop_recorded_future();
            }
        }
    }

    fn compare_files(&self, peer: PeerId, files: &FilePage) -> Result<(), Diagnostic> {
        if self.is_player(peer)
            && let Some(path) = self.files.first_difference(files)
        {
            return Err(Diagnostic::error(format!("{} has another game: {path} differs", self.name_of(peer)))
                .help("give every peer the same program, level and files"));
        }
        Ok(())
    }

    /// Sends every peer the hashes that it lacks, and from time to time a page of this peer's files.
    fn send_reports(&mut self) {
        let is_leaving = matches!(self.state, ConnectionState::Leaving { .. });
        let mut page = None;
        if is_leaving || self.updates.is_multiple_of(UPDATES_BETWEEN_FILE_PAGES) {
            if self.files.is_all_sent() && !is_leaving {
                self.files.refresh(self.session.sim());
            }
            page = Some(self.files.next_page());
        }

        for peer in self.detector.peers() {
            if let Some(page) = &page {
                self.link.send(peer, Message::Files(page.clone()));
            }
            self.send_hashes(peer, is_leaving);
        }
        self.updates += 1;
    }

    fn send_hashes(&self, peer: PeerId, is_leaving: bool) {
        self.link.send(peer, Message::Hashes(self.detector.report_for(peer, is_leaving)));
    }
}

fn network_error(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("network play failed: {reason}")).help("check that every peer runs the same program")
}

impl TickDriver for NetDriver {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn advance(&mut self, devices: Option<&[ActionSample]>) -> Result<TickStatus, Diagnostic> {
        self.gather_input(devices);
        let status = match self.state {
            ConnectionState::Offline => return self.update_offline(),
            ConnectionState::Leaving { .. } => self.update_leaving(),
            ConnectionState::Connected => match self.update_connected() {
                Ok(status) => Ok(status),
                // The error is returned once the peers have had time to find it too.
                Err(problem) => {
                    self.begin_leaving(Err(problem));
                    Ok(TickStatus::Waiting)
                }
            },
        };
        if !matches!(self.state, ConnectionState::Offline) {
            self.send_reports();
        }
        status
    }

    fn takes_commands(&self) -> bool {
        false
    }

    fn player(&self) -> u8 {
        if self.is_spectating() { 0 } else { self.link.own_id() }
    }
}
