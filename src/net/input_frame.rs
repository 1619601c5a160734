//! One player's input for one tick, as it crosses the network.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{ActionSample, Command, Input, MAX_ACTION_VALUE, Sim};

use super::command_stream::{Chunk, StreamWriter};
use crate::runtime::input_list::InputList;

pub(super) const MAX_ACTIONS: usize = 32;
/// A value travels in steps of 1/256, up to 128 either way, which leaves room for a fast mouse.
const STEPS_PER_UNIT: f32 = 32768.0 / MAX_ACTION_VALUE;

/// Presses are running counts. ggrs predicts by repeating the last frame, and so predicts no new ones.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct InputFrame {
    /// In the order of [`Input::actions`].
    values: [[i16; 2]; MAX_ACTIONS],
    presses: [u8; MAX_ACTIONS],
    pub(super) chunk: Chunk,
}

impl InputFrame {
    /// The commands that take the actions of `player` from the `previous` frame to this one.
    pub(super) fn commands(&self, previous: &Self, player: u8, input: &Input) -> Vec<Command> {
        let samples: [_; MAX_ACTIONS] = std::array::from_fn(|index| {
            let [x, y] = self.values[index];
            ActionSample {
                value: Vec2::new(f32::from(x), f32::from(y)) / STEPS_PER_UNIT,
                pressed_anew: self.presses[index] != previous.presses[index],
            }
        });
        input.commands_for(player, &samples)
    }

    /// The same frame with every control released. The counts stay, since a change in them is a press.
    pub(super) fn released(self) -> Self {
        Self { values: Default::default(), ..self }
    }
}

/// Gathers what the local player does. A frame holds one press of each action and one chunk, so the rest wait.
#[derive(Default)]
pub(super) struct InputSampler {
    player: u8,
    list: InputList,
    frame: InputFrame,
    /// The tick that `frame` was made for.
    frame_tick: Option<u64>,
    values: [Vec2; MAX_ACTIONS],
    waiting_presses: [u32; MAX_ACTIONS],
    stream: StreamWriter,
    /// The frame that takes effect in `frame_tick`, and then the newer ones that the input delay still holds back.
    delayed: VecDeque<InputFrame>,
}

impl InputSampler {
    pub(super) fn new(player: u8, list: InputList, input_delay: u8) -> Self {
        let delayed = vec![InputFrame::default(); usize::from(input_delay) + 1].into();
        Self { player, list, delayed, ..Self::default() }
    }

    pub(super) fn list(&self) -> &InputList {
        &self.list
    }

    /// An action whose sample is `None` keeps its value.
    pub(super) fn read_devices(&mut self, devices: &[Option<ActionSample>]) {
        for (index, sample) in devices.iter().enumerate().take(MAX_ACTIONS) {
            let Some(sample) = sample else { continue };
            self.values[index] = sample.value;
            if sample.pressed_anew {
                self.waiting_presses[index] += 1;
            }
        }
    }

    fn read_list(&mut self, tick: u64, sim: &Sim) {
        for change in self.list.changes_of(self.player, tick) {
            if !self.list.check_action(&change.action, sim) {
                continue;
            }
            let Some(index) = sim.input.action_index(&change.action) else { continue };
            let Some((_, action)) = sim.input.actions().nth(index) else { continue };
            let Some(value) = self.values.get_mut(index) else { continue };

            if action.is_pressed_at(change.value) && !action.is_pressed_at(*value) {
                self.waiting_presses[index] += 1;
            }
            *value = change.value;
        }
    }

    /// Queues a player's command or a click for the peers.
    pub(super) fn send(&mut self, command: &Command) -> Result<(), Diagnostic> {
        self.stream.push(command)
    }

    /// The frame for `tick`. ggrs asks again while it waits for a peer, and gets the same frame.
    pub(super) fn frame_for(&mut self, tick: u64, sim: &Sim) -> InputFrame {
        if self.frame_tick != Some(tick) {
            self.frame_tick = Some(tick);
            self.read_list(tick, sim);
            self.advance_frame(sim);
            self.delayed.pop_front();
            self.delayed.push_back(self.frame);
        }
        self.frame
    }

    /// The frame that takes effect in `tick`, for a game that goes on without ggrs. No frame is skipped at the change.
    pub(super) fn delayed_frame_for(&mut self, tick: u64, sim: &Sim) -> InputFrame {
        self.frame_for(tick, sim);
        self.delayed[0]
    }

    fn advance_frame(&mut self, sim: &Sim) {
        for ((_, action), &value) in sim.input.actions().zip(&self.values) {
            sim.warn_if_network_clamps(&action.name, value);
        }

        let frame = &mut self.frame;
        for index in 0..MAX_ACTIONS {
            let steps = (self.values[index] * STEPS_PER_UNIT).round();
            frame.values[index] = [steps.x as i16, steps.y as i16];

            if self.waiting_presses[index] > 0 {
                self.waiting_presses[index] -= 1;
                frame.presses[index] = frame.presses[index].wrapping_add(1);
            }
        }
        self.stream.fill(&mut frame.chunk);
    }
}
