//! One update of a player who has the game: run what is confirmed, mend the prediction, and go on with new input.

use tickstone_data::Diagnostic;
use tickstone_sim::ActionSample;

use super::Client;
use crate::online::input::PlayerInput;
use crate::online::input_queue::Lane;
use crate::online::input_source::add_requests;
use crate::online::message::ClientMessage;
use crate::online::program::Program;
use crate::runtime::session::Session;

/// So that a window stays alive while its game catches up.
const MAX_CONFIRMED_PER_UPDATE: usize = 16;
/// With no word from the server, the picture stops this many ticks after the last confirmed one.
const MAX_PREDICTION: u64 = 36;
/// How many ticks ahead an input list is sent.
const LIST_HORIZON: u64 = 300;
/// The most input in one reliable message, and in the copy that a pulse carries.
const BATCH_BYTES: usize = 32 << 10;
const PULSE_BYTES: usize = 240;

impl Client {
    /// The tick after which this player leaves. One who has diverged stays to be healed, so as to end with the right game.
    pub(super) fn last_tick(&self) -> u64 {
        match (self.prediction.first_tick, self.tick_limit, self.diverged_at) {
            (Some(first), Some(ticks), None) => first.saturating_add(ticks),
            _ => u64::MAX,
        }
    }

    /// With `runs_frames`, there is no window, and each of the player's ticks gets its frame however late that is.
    pub(super) fn run_confirmed_ticks(&mut self, session: &mut Session, runs_frames: bool) -> Result<(), Diagnostic> {
        for _ in 0..MAX_CONFIRMED_PER_UPDATE {
            let stop = self.coming_state.as_ref().map_or(self.last_tick(), |coming| coming.tick);
            let Some(confirmed) = &self.confirmed else { break };
            let number = confirmed.tick();
            if number >= stop || confirmed.ticks_waiting() == 0 || session.wants_to_quit() {
                break;
            }
            let is_own_tick = self.prediction.first_tick.is_some_and(|first| number >= first);
            if runs_frames && is_own_tick && session.sim().time.tick <= number {
                self.prediction.correct(session, &confirmed.sim, number)?;
                self.send_new_input(session, None);
                self.prediction.step(session);
            }

            let Some(confirmed) = &mut self.confirmed else { break };
            let Some(tick) = confirmed.run_next(session)? else { break };
            self.prediction.compare(&tick);
            if !tick.has_right_hash && self.diverged_at.is_none() {
                self.diverged_at = Some(number);
                self.link.send(&ClientMessage::Diverged);
                Program::prepare();
            }
        }
        Ok(())
    }

    /// Brings the shown game up to date.
    pub(super) fn predict(
        &mut self,
        session: &mut Session,
        devices: Option<&[ActionSample]>,
    ) -> Result<(), Diagnostic> {
        let Some(confirmed) = &self.confirmed else { return Ok(()) };
        let limit = self.last_tick().min(confirmed.tick() + MAX_PREDICTION);
        self.prediction.correct(session, &confirmed.sim, session.sim().time.tick.min(limit))?;

        let shown = session.sim().time.tick;
        if self.prediction.first_tick.is_none_or(|first| shown < first) {
            return Ok(());
        }
        // There is no point in guessing ticks that have come already.
        let is_behind = confirmed.ticks_waiting() > 0 && self.coming_state.is_none();
        let steps = if is_behind { 0 } else { self.clock.steps_due(shown).min(limit.saturating_sub(shown)) };

        // A window's devices are read once in each update. With no window, a frame comes before each tick.
        if devices.is_some() {
            self.send_new_input(session, devices);
        }
        for _ in 0..steps {
            if devices.is_none() {
                self.send_new_input(session, None);
            }
            self.prediction.step(session);
        }
        Ok(())
    }

    fn send_new_input(&mut self, session: &mut Session, devices: Option<&[ActionSample]>) {
        let own_tick = self.prediction.own_tick(session.sim());
        let new_inputs = self.source.gather(session, own_tick, self.clock.input_delay(), devices);
        self.send_inputs(new_inputs);
    }

    /// A window's frame may send a command and then leave, with no update between.
    pub(super) fn send_last_commands(&mut self, session: &mut Session) {
        if self.prediction.first_tick.is_some() && self.prediction.player.is_some() {
            let mut inputs = Vec::new();
            add_requests(&session.take_unsent(), 0, session.sim(), &mut inputs);
            self.send_inputs(inputs);
        }
    }

    fn send_inputs(&mut self, new_inputs: Vec<PlayerInput>) {
        for inputs in batches(new_inputs) {
            let first = self.prediction.applied + self.prediction.unapplied.len() as u64;
            for input in &inputs {
                self.prediction.add_input(Lane::Live, input.clone());
            }
            self.link.send(&ClientMessage::Inputs { first, inputs });
        }
    }

    pub(super) fn send_list_ahead(&mut self, session: &Session) {
        let Some(player) = self.prediction.player else { return };
        let own_tick = self.prediction.own_tick(session.sim());
        let delay = self.options.input_delay.unwrap_or(0).into();
        let end = (own_tick + LIST_HORIZON).min(self.tick_limit.unwrap_or(u64::MAX).saturating_sub(delay));
        let inputs = self.source.listed_until(end, delay, player, session.sim());
        for input in &inputs {
            self.prediction.add_input(Lane::Listed, input.clone());
        }
        for inputs in batches(inputs) {
            self.link.send(&ClientMessage::Listed(inputs));
        }
    }

    pub(super) fn send_pulse(&mut self) {
        let unapplied = &self.prediction.unapplied;
        let mut inputs = Vec::new();
        let mut bytes = 0;
        for input in unapplied.iter().rev() {
            bytes += input.size();
            if bytes > PULSE_BYTES {
                break;
            }
            inputs.insert(0, input.clone());
        }
        let first = self.prediction.applied + (unapplied.len() - inputs.len()) as u64;
        self.link.send(&ClientMessage::Pulse { server_tick: self.clock.server_tick(), first, inputs });
    }
}

fn batches(inputs: Vec<PlayerInput>) -> Vec<Vec<PlayerInput>> {
    let mut batches: Vec<Vec<PlayerInput>> = Vec::new();
    let mut bytes = 0;
    for input in inputs {
        bytes += input.size();
        match batches.last_mut() {
            Some(batch) if bytes <= BATCH_BYTES => batch.push(input),
            _ => {
                bytes = input.size();
                batches.push(vec![input]);
            }
        }
    }
    batches
}
