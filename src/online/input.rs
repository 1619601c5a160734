//! What players do, as it crosses the network. None of it says whose it is: the connection does.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, InputChange, MAX_ACTION_VALUE, MAX_PLAYERS, PlayerCommand, Sim};
use tickstone_ui::Activation;

use crate::local::check_name;

/// A value travels in steps of 1/256, up to 128 either way, which leaves room for a fast mouse.
const STEPS_PER_UNIT: f32 = 32768.0 / MAX_ACTION_VALUE;
const MAX_ACTION_NAME_BYTES: usize = 256;

/// An action's value, in steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Steps([i16; 2]);

impl Steps {
    pub(super) fn nearest(value: Vec2) -> Self {
        let steps = (value * STEPS_PER_UNIT).round();
        Self([steps.x as i16, steps.y as i16])
    }

    pub(super) fn value(self) -> Vec2 {
        Vec2::from(self.0.map(f32::from)) / STEPS_PER_UNIT
    }
}

/// One thing that a player does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PlayerInput {
    /// The tick that it is meant for, counted from the player's first. If it arrives late, it takes effect at once.
    pub(super) tick: u64,
    pub(super) kind: InputKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum InputKind {
    /// By name, since the game's list of actions may change before the tick comes.
    Action {
        name: Arc<str>,
        value: Steps,
        is_press: bool,
    },
    Request(Request),
}

impl PlayerInput {
    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        match &self.kind {
            InputKind::Action { name, .. } => 10 + name.len(),
            InputKind::Request(request) => 4 + request.size(),
        }
    }

    /// Whether our own client could have sent it.
    pub(super) fn is_well_formed(&self) -> bool {
        match &self.kind {
            InputKind::Action { name, .. } => name.len() <= MAX_ACTION_NAME_BYTES,
            InputKind::Request(request) => request.to_command(0).is_some(),
        }
    }
}

/// What a player asks of the game, beside actions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Request {
    Click(Activation),
    Command { name: Arc<str>, payload: Vec<u8> },
}

impl Request {
    /// It fails for any other kind of command, such as an edit.
    pub(super) fn from_command(command: &Command) -> Result<Self, Diagnostic> {
        let request = if let Some(command) = PlayerCommand::from_command(command) {
            command.measure()?;
            Self::Command { name: command.name, payload: command.payload.to_bytes() }
        } else if let Some(activation) = as_activation(command) {
            Self::Click(activation)
        } else {
            return Err(Diagnostic::warning("the game cannot be edited during network play"));
        };
        if request.size() > PlayerCommand::MAX_BYTES {
            let help =
                format!("a control's name and what is typed into it may have {} bytes", PlayerCommand::MAX_BYTES);
            return Err(Diagnostic::warning("what was done with a control is too long to send").help(help));
        }
        Ok(request)
    }

    /// What it counts against a player's limits. For a command, that is what [`PlayerCommand::measure`] gives.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Click(activation) => postcard::to_stdvec(activation).map_or(usize::MAX, |bytes| bytes.len()),
            Self::Command { name, payload } => 6 + name.len() + payload.len(),
        }
    }

    /// `None` if it is damaged or too large.
    fn to_command(&self, player: u8) -> Option<Command> {
        if self.size() > PlayerCommand::MAX_BYTES {
            return None;
        }
        match self {
            Self::Click(activation) => Some(activation.clone().by_player(player)),
            Self::Command { name, payload } => {
                let command = PlayerCommand { player, name: name.clone(), payload: Value::from_bytes(payload).ok()? };
                // A recording could not hold the deepest value that decodes.
                command.measure().ok()?;
                Some(command.into())
            }
        }
    }
}

fn as_activation(command: &Command) -> Option<Activation> {
    let Command::Custom { data, .. } = command else { return None };
    let activation: Activation = data.to().ok()?;
    // Another kind of command may have data of the same shape.
    if Command::from(activation.clone()) == *command { Some(activation) } else { None }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Presence {
    Joined { player: u8, name: String },
    Left { player: u8 },
}

/// All that goes into one tick. It can hold no other kind of command, so a server cannot edit or reload a player's game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TickInput {
    pub(super) presence: Vec<Presence>,
    /// Each has an action's index times [`MAX_PLAYERS`], plus the player. This is most of the traffic, so it is short.
    pub(super) actions: Vec<(u32, Steps)>,
    pub(super) requests: Vec<(u8, Request)>,
}

impl TickInput {
    pub(super) fn add_action(&mut self, player: u8, index: usize, value: Steps) {
        self.actions.push((index as u32 * u32::from(MAX_PLAYERS) + u32::from(player), value));
    }

    /// The commands for the tick that `sim` is about to run. What does not fit the game is left out.
    pub(super) fn commands(&self, sim: &Sim) -> Vec<Command> {
        let mut commands = Vec::new();
        for change in &self.presence {
            commands.push(match change {
                Presence::Joined { player, name } if check_name(name).is_ok() => Command::player_joined(*player, name),
                Presence::Joined { player, .. } => Command::player_joined(*player, ""),
                Presence::Left { player } => Command::player_left(*player),
            });
        }
        for &(slot, value) in &self.actions {
            let player = (slot % u32::from(MAX_PLAYERS)) as u8;
            if let Some((map, action)) = sim.input.actions().nth((slot / u32::from(MAX_PLAYERS)) as usize) {
                let action = format!("{}/{}", map.name, action.name).into();
                commands.push(Command::Input(InputChange { player, action, value: value.value() }));
            }
        }
        for (player, request) in &self.requests {
            commands.extend(request.to_command(*player));
        }
        commands
    }
}
