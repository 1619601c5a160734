//! One player's input for one tick, as it crosses the network.

use std::collections::VecDeque;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{ActionSample, Command, Input, Sim};
use tickstone_ui::Activation;

use super::Seat;
use crate::InputList;

pub(super) const MAX_ACTIONS: usize = 32;
/// A value travels in steps of 1/256, up to 128 either way, which leaves room for a fast mouse.
const STEPS_PER_UNIT: f32 = 256.0;

/// An [`Activation`] in postcard's form, padded with zeros.
type Click = [[u8; 32]; 3];

/// Presses and clicks are running counts. ggrs predicts by repeating the last frame, and so predicts no new ones.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct InputFrame {
    /// In the order of [`Input::actions`].
    values: [[i16; 2]; MAX_ACTIONS],
    presses: [u8; MAX_ACTIONS],
    clicks: u8,
    last_click: Click,
}

impl InputFrame {
    /// The commands that take `player` from the `previous` frame to this one.
    pub(super) fn commands(&self, previous: &Self, player: u8, input: &Input) -> Vec<Command> {
        let samples: [_; MAX_ACTIONS] = std::array::from_fn(|index| ActionSample {
            value: Vec2::from(self.values[index].map(f32::from)) / STEPS_PER_UNIT,
            pressed_anew: self.presses[index] != previous.presses[index],
        });
        let click = (self.clicks != previous.clicks)
            .then(|| postcard::from_bytes::<Activation>(self.last_click.as_flattened()));
        let mut commands = input.commands_for(player, &samples);
        commands.extend(click.and_then(Result::ok).map(Command::from));
        commands
    }

    /// The same player with its hands off the controls.
    pub(super) fn at_rest(self) -> Self {
        Self { values: Default::default(), ..self }
    }
}

/// Gathers what the local player does. A frame holds one press of each action and one click, so the rest wait.
#[derive(Default)]
pub(super) struct Sampler {
    seat: Seat,
    /// Played in place of the devices, unless it is empty.
    list: InputList,
    frame: InputFrame,
    /// The tick that `frame` was made for.
    tick: Option<u64>,
    held: [Vec2; MAX_ACTIONS],
    waiting_presses: [u32; MAX_ACTIONS],
    waiting_clicks: VecDeque<Click>,
}

impl Sampler {
    pub(super) fn new(seat: Seat, list: InputList) -> Self {
        Self { seat, list, ..Self::default() }
    }

    pub(super) fn take_devices(&mut self, devices: &[ActionSample]) {
        if self.list.ticks() > 0 {
            return;
        }
        for (index, sample) in devices.iter().enumerate().take(MAX_ACTIONS) {
            self.held[index] = sample.value;
            self.waiting_presses[index] += u32::from(sample.pressed_anew);
        }
    }

    fn take_list(&mut self, tick: u64, sim: &Sim) {
        for change in self.list.changes_of(self.seat, tick).filter(|change| self.list.check(&change.action, sim)) {
            let Some(index) = sim.input.action_index(&change.action) else { continue };
            if let Some((held, (_, action))) = self.held.get_mut(index).zip(sim.input.actions().nth(index)) {
                self.waiting_presses[index] +=
                    u32::from(action.is_pressed_at(change.value) && !action.is_pressed_at(*held));
                *held = change.value;
            }
        }
    }

    /// Only a use of a menu can be sent.
    pub(super) fn take_command(&mut self, command: &Command) -> Result<(), Diagnostic> {
        let activation = match command {
            Command::Custom { data, .. } => {
                data.to::<Activation>().ok().filter(|used| Command::from(used.clone()) == *command)
            }
            _ => None,
        };
        let activation =
            activation.ok_or_else(|| Diagnostic::warning("the game cannot be edited during network play"))?;
        let mut click = Click::default();
        postcard::to_slice(&activation, click.as_flattened_mut()).map_err(|_| {
            Diagnostic::warning("the control's name is too long to send").help("keep names under 64 bytes")
        })?;
        self.waiting_clicks.push_back(click);
        Ok(())
    }

    /// The frame for `tick`, which is made once however often ggrs has to wait on it.
    pub(super) fn frame_for(&mut self, tick: u64, sim: &Sim) -> InputFrame {
        if self.tick.replace(tick) != Some(tick) {
            self.take_list(tick, sim);
            self.advance_frame();
        }
        self.frame
    }

    fn advance_frame(&mut self) {
        let frame = &mut self.frame;
        frame.values = self.held.map(|value| (value * STEPS_PER_UNIT).round().to_array().map(|steps| steps as i16));
        for (count, waiting) in
            frame.presses.iter_mut().zip(&mut self.waiting_presses).filter(|(_, waiting)| **waiting > 0)
        {
            (*count, *waiting) = (count.wrapping_add(1), *waiting - 1);
        }
        if let Some(click) = self.waiting_clicks.pop_front() {
            (frame.clicks, frame.last_click) = (frame.clicks.wrapping_add(1), click);
        }
    }
}
