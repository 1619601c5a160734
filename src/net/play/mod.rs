//! One peer's turn: hear the others, run what ggrs asks for, and tell them the hashes.

mod parting;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ggrs::GgrsRequest;
use tickstone_data::Diagnostic;
use tickstone_sim::{ActionSample, Command};

use super::audit::Audit;
use super::files::FileList;
use super::frame::{MAX_ACTIONS, Sampler};
use super::link::Link;
use super::packet::{Message, Page};
use super::prediction::{Orders, Past, Rollback};
use super::{Party, Seat};
use crate::play::{Play, Turn};
use crate::{InputList, Session};

/// The most confirmed ticks that wait for a peer's hashes. It bounds the past, and keeps a spectator within the 60
/// inputs that ggrs holds for it.
const MAX_UNCHECKED: u64 = 48;
const TURNS_BETWEEN_FILE_LISTS: u64 = 30;

pub(crate) struct NetSettings {
    /// Played in place of the devices, unless it is empty.
    pub(crate) input: InputList,
    pub(crate) ticks: Option<u64>,
    pub(crate) input_delay: u8,
    /// How long a peer may be silent.
    pub(crate) timeout: Duration,
    /// Where the state goes on a desync.
    pub(crate) desync_folder: PathBuf,
}

enum Phase {
    Together,
    Leaving {
        since: Instant,
        outcome: Result<(), Diagnostic>,
    },
    /// A player is gone. The others could disagree on its last input, so each goes on by itself.
    Alone,
}

pub(crate) struct NetPlay {
    pub(crate) session: Session,
    settings: NetSettings,
    phase: Phase,
    link: Link,
    rollback: Rollback,
    past: Past,
    audit: Audit,
    sampler: Sampler,
    files: FileList,
    turns: u64,
}

impl NetPlay {
    pub(crate) fn new(Party { mut session, link }: Party, mut settings: NetSettings) -> Result<Self, Diagnostic> {
        session.locked = Some("during network play");
        let sim = session.sim();
        if sim.input.actions().count() > MAX_ACTIONS {
            let problem = Diagnostic::error(format!("the game has {} input actions", sim.input.actions().count()));
            return Err(problem.help(format!("network play carries up to {MAX_ACTIONS}")));
        }
        let rollback =
            Rollback::new(&link, sim.input.players, sim.time.rate(), settings.input_delay).map_err(failed)?;
        Ok(Self {
            past: Past::new(&session)?,
            audit: Audit::new(&link.peers(sim.input.players)),
            sampler: Sampler::new(link.seat(), std::mem::take(&mut settings.input)),
            session,
            settings,
            phase: Phase::Together,
            link,
            rollback,
            files: FileList::default(),
            turns: 0,
        })
    }

    /// How messages name this peer.
    pub(crate) fn own_name(&self) -> String {
        self.name(self.link.seat())
    }

    fn name(&self, seat: Seat) -> String {
        if self.is_player(seat) {
            format!("player {seat}")
        } else {
            format!("spectator {}", seat - self.session.setup.players)
        }
    }

    fn is_player(&self, seat: Seat) -> bool {
        seat < self.session.setup.players
    }

    fn end(&self) -> u64 {
        self.settings.ticks.unwrap_or(u64::MAX)
    }

    fn play_together(&mut self, messages: Vec<(Seat, Message)>) -> Result<Turn, Diagnostic> {
        let before = self.session.sim().time.tick;
        self.advance()?;
        for (seat, message) in messages {
            match message {
                Message::Files(files) => self.compare_files(seat, &files)?,
                Message::Check(check) => {
                    self.audit.compare(seat, &check).or_else(|tick| self.desync(seat, tick))?;
                    // A spectator first plays all that it was sent.
                    if check.is_leaving && (self.is_player(self.link.seat()) || self.session.sim().time.tick == before)
                    {
                        self.part_from(seat, "has left");
                    }
                }
                Message::Rollback(_) => {}
            }
        }
        for seat in self.audit.peers() {
            if self.link.silence(seat) > self.settings.timeout {
                self.part_from(seat, "no longer answers");
            }
        }
        self.past.forget_before(self.audit.agreed());
        if self.audit.agreed() >= self.end() {
            self.begin_leaving(Ok(()));
        }
        Ok(if self.session.sim().time.tick > before { Turn::Ran } else { Turn::Waiting })
    }

    fn advance(&mut self) -> Result<(), Diagnostic> {
        let Self { rollback, audit, sampler, session, .. } = self;
        let input = |tick| sampler.frame_for(tick, session.sim());
        let may_advance = audit.confirmed() - audit.agreed() < MAX_UNCHECKED;
        // ggrs asserts on what a peer sends, which must not end the process.
        let orders = catch_unwind(AssertUnwindSafe(|| {
            rollback.poll();
            if may_advance { rollback.advance(input) } else { Ok(None) }
        }));
        let Some(Orders { requests, confirmed }) =
            orders.map_err(|_| failed("a peer broke the protocol"))?.map_err(failed)?
        else {
            return Ok(());
        };
        // ggrs only corrects the past as it goes forwards, so it runs on beyond the end, and the game stays there.
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } if (frame as u64) < self.end() => {
                    self.past.go_back(&mut self.session, frame as u64)
                }
                GgrsRequest::AdvanceFrame { inputs } if self.session.sim().time.tick < self.end() => {
                    self.past.step(&mut self.session, inputs.into_iter().map(|(frame, _)| frame).collect())?;
                }
                _ => {}
            }
        }
        self.confirm(confirmed);
        Ok(())
    }

    /// Lets the first `ticks` ticks have their effects outside the game.
    fn confirm(&mut self, ticks: u64) {
        while self.audit.confirmed() < ticks.min(self.end()) {
            let done = self.audit.confirmed() + 1;
            let moment = self.past.after(done);
            self.audit.confirm(moment.hash);
            moment.output.drain(..).for_each(|output| self.session.act_on(output));
            if self.session.wants_to_quit() {
                self.settings.ticks = Some(done);
                self.past.go_back(&mut self.session, done);
                self.session.drop_recorded_future();
            }
        }
    }

    fn compare_files(&self, seat: Seat, files: &Page) -> Result<(), Diagnostic> {
        match self.files.first_difference(files) {
            Some(path) if self.is_player(seat) => {
                Err(Diagnostic::error(format!("{} has another game: {path} differs", self.name(seat)))
                    .help("give every peer the same program, level and files"))
            }
            _ => Ok(()),
        }
    }

    fn tell_peers(&mut self) {
        let is_leaving = matches!(self.phase, Phase::Leaving { .. });
        let files = (is_leaving || self.turns.is_multiple_of(TURNS_BETWEEN_FILE_LISTS)).then(|| {
            if self.files.is_all_sent() && !is_leaving {
                self.files.refresh(self.session.sim());
            }
            self.files.next_page()
        });
        for seat in self.audit.peers() {
            files.iter().for_each(|files| self.link.send(seat, Message::Files(files.clone())));
            self.link.send(seat, Message::Check(self.audit.check_for(seat, is_leaving)));
        }
        self.turns += 1;
    }
}

fn failed(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("network play failed: {reason}")).help("check that every peer runs the same program")
}

impl Play for NetPlay {
    fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    fn turn(&mut self, devices: Option<&[ActionSample]>) -> Result<Turn, Diagnostic> {
        if let Some(devices) = devices {
            self.sampler.take_devices(devices);
        }
        let turn = match self.phase {
            Phase::Alone => return self.play_alone(),
            Phase::Leaving { .. } => self.leave(self.link.receive()),
            Phase::Together => self.play_together(self.link.receive()).or_else(|problem| {
                self.begin_leaving(Err(problem));
                Ok(Turn::Waiting)
            }),
        };
        if !matches!(self.phase, Phase::Alone) {
            self.tell_peers();
        }
        turn
    }

    fn takes_commands(&self) -> bool {
        false
    }

    fn use_menu(&mut self, command: Command) {
        if self.is_player(self.link.seat()) {
            self.sampler.take_command(&command).unwrap_or_else(|refusal| self.session.sim().report_once(refusal));
        }
    }

    fn player(&self) -> u8 {
        Some(self.link.seat()).filter(|&seat| self.is_player(seat)).unwrap_or(0)
    }
}
