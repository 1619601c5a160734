//! The rule for which tick a player's input goes into. The server decides by it, and the player predicts by it.

use std::collections::VecDeque;
use std::sync::Arc;

use tickstone_sim::{ActionSample, Command, CommandQuota, Input};

use super::input::{InputKind, PlayerInput, Steps, TickInput};
use crate::local::COMMAND_BYTES_PER_TICK;

/// The most actions that a player can hold at once.
const MAX_HELD: usize = 256;

/// Input is applied in order within a lane.
#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// From the devices and from local code, as it happens.
    Live,
    /// From an input list. It is sent seconds ahead, so that each change meets its exact tick on any link.
    Listed,
}

/// One player's input that has not been applied yet, and the actions that they hold.
#[derive(Default)]
pub(super) struct InputQueue {
    lanes: [VecDeque<PlayerInput>; 2],
    waiting_bytes: usize,
    /// Oldest change first. A game that resets its input, as at a change of scene, gets these again.
    held: Vec<(Arc<str>, Steps)>,
    /// How far the player's requests are ahead of the average that is allowed.
    request_debt: usize,
}

/// What has gone into the tick so far.
struct Taken {
    samples: Vec<Option<ActionSample>>,
    requests: usize,
}

impl InputQueue {
    pub(super) fn push(&mut self, lane: Lane, input: PlayerInput) {
        self.waiting_bytes += input.size();
        self.lanes[lane as usize].push_back(input);
    }

    pub(super) fn len(&self, lane: Lane) -> usize {
        self.lanes[lane as usize].len()
    }

    pub(super) fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    /// Adds to `out` what is due in the player's `tick`. With `is_idle`, every held action counts as let go.
    ///
    /// A tick has room for one press of each action, and for the player's share of requests. The rest waits.
    pub(super) fn take(&mut self, player: u8, tick: u64, is_idle: bool, input: &Input, out: &mut TickInput) {
        self.request_debt = self.request_debt.saturating_sub(COMMAND_BYTES_PER_TICK);
        if self.held.is_empty() && self.waiting_bytes == 0 {
            return;
        }

        let mut taken = Taken { samples: vec![None; input.actions().count()], requests: 0 };
        for lane in [Lane::Listed, Lane::Live] {
            while let Some(next) = self.lanes[lane as usize].pop_front() {
                if next.tick > tick || !self.try_take(player, &next.kind, input, &mut taken, out) {
                    self.lanes[lane as usize].push_front(next);
                    break;
                }
                self.waiting_bytes -= next.size();
            }
        }

        for (name, value) in &self.held {
            if let Some(index) = input.action_index(name) {
                let value = if is_idle { Steps::default() } else { *value };
                taken.samples[index].get_or_insert_default().value = value.value();
            }
        }
        self.held.retain(|(_, value)| *value != Steps::default());

        // The game would ignore these, and so be sent them again in every tick.
        for ((map, _), sample) in input.actions().zip(&mut taken.samples) {
            if !input.is_map_enabled(&map.name) {
                *sample = None;
            }
        }
        for command in input.commands_for_some(player, &taken.samples) {
            if let Command::Input(change) = command
                && let Some(index) = input.action_index(&change.action)
            {
                out.add_action(player, index, Steps::nearest(change.value));
            }
        }
    }

    /// Says whether the tick had room for it.
    fn try_take(
        &mut self,
        player: u8,
        kind: &InputKind,
        input: &Input,
        taken: &mut Taken,
        out: &mut TickInput,
    ) -> bool {
        match kind {
            InputKind::Action { name, value, is_press } => {
                if *is_press && let Some(index) = input.action_index(name) {
                    let sample = taken.samples[index].get_or_insert_default();
                    if std::mem::replace(&mut sample.pressed_anew, true) {
                        return false;
                    }
                }
                self.held.retain(|(held, _)| held != name);
                if self.held.len() == MAX_HELD {
                    self.held.remove(0);
                }
                self.held.push((name.clone(), *value));
            }
            InputKind::Request(request) => {
                let debt = self.request_debt + request.size();
                if debt > CommandQuota::MAX_BYTES || taken.requests == CommandQuota::MAX_COUNT {
                    return false;
                }
                self.request_debt = debt;
                taken.requests += 1;
                out.requests.push((player, request.clone()));
            }
        }
        true
    }
}
