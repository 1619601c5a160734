//! One player's commands and clicks, as a stream of bytes that is cut into the frames of input.
//!
//! ggrs delivers every frame exactly once and in order, and rolls back to the first that it guessed wrong. So the stream
//! needs no acknowledgements of its own, and every peer finds a command complete in the same tick. Frames all have one
//! size, because ggrs divides a spectator's packet evenly among the players.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, PlayerCommand, Sim};
use tickstone_ui::Activation;

use crate::local::COMMAND_BYTES_PER_TICK;

/// In the stream, each is in postcard's form, after its length as two bytes. None says whose it is: the stream does.
#[derive(Serialize, Deserialize)]
enum Item {
    Click(Activation),
    Command { name: Arc<str>, payload: Vec<u8> },
}

/// The part of the stream that one frame carries.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Chunk {
    /// A running count of the chunks. ggrs predicts by repeating the last frame, and so predicts no new one.
    serial: u8,
    length: u8,
    /// It is nested because serde stops at arrays of 32.
    bytes: [[u8; 32]; COMMAND_BYTES_PER_TICK / 32],
}

/// The sender's end.
#[derive(Default)]
pub(super) struct StreamWriter {
    waiting: VecDeque<u8>,
}

impl StreamWriter {
    /// Queues a player's command or a click. No other command can be sent to the peers.
    pub(super) fn push(&mut self, command: &Command) -> Result<(), Diagnostic> {
        let item = if let Some(PlayerCommand { name, payload, .. }) = PlayerCommand::from_command(command) {
            Item::Command { name, payload: payload.to_bytes() }
        } else if let Some(activation) = as_activation(command) {
            Item::Click(activation)
        } else {
            return Err(Diagnostic::warning("the game cannot be edited during network play"));
        };

        let bytes = postcard::to_stdvec(&item).expect("derived serialisation does not fail");
        if bytes.len() > PlayerCommand::MAX_BYTES {
            let help =
                format!("a control's name and what is typed into it may have {} bytes", PlayerCommand::MAX_BYTES);
            return Err(Diagnostic::warning("what was done with a control is too long to send").help(help));
        }
        self.waiting.extend((bytes.len() as u16).to_le_bytes());
        self.waiting.extend(bytes);
        Ok(())
    }

    /// Turns the last frame's chunk into the next one's. What need not change stays, since ggrs sends differences.
    pub(super) fn fill(&mut self, chunk: &mut Chunk) {
        let length = self.waiting.len().min(COMMAND_BYTES_PER_TICK);
        if length == 0 {
            return;
        }
        chunk.serial = chunk.serial.wrapping_add(1);
        chunk.length = length as u8;
        for (slot, byte) in chunk.bytes.as_flattened_mut().iter_mut().zip(self.waiting.drain(..length)) {
            *slot = byte;
        }
    }
}

/// A receiver's end. It is rolled back with the game.
#[derive(Clone, Default)]
pub(super) struct StreamReader {
    serial: u8,
    /// The start of an item whose end is still to come.
    unfinished: Vec<u8>,
}

impl StreamReader {
    /// Takes the chunk of `player`'s next frame, and returns the commands that it completes.
    pub(super) fn read(&mut self, chunk: &Chunk, player: u8, sim: &Sim) -> Vec<Command> {
        let mut commands = Vec::new();
        if chunk.serial == self.serial {
            return commands;
        }
        self.serial = chunk.serial;
        self.unfinished.extend(chunk.bytes.as_flattened().iter().take(chunk.length.into()));

        let mut rest = self.unfinished.as_slice();
        while let Some((length, after_length)) = rest.split_first_chunk()
            && let Some((item, after_item)) = after_length.split_at_checked(u16::from_le_bytes(*length).into())
        {
            match decode(item, player) {
                Some(command) => commands.push(command),
                None => {
                    sim.report_once(Diagnostic::warning(format!("a damaged command of player {player} is dropped")))
                }
            }
            rest = after_item;
        }
        self.unfinished = rest.to_vec();
        commands
    }
}

fn decode(item: &[u8], player: u8) -> Option<Command> {
    if item.len() > PlayerCommand::MAX_BYTES {
        return None;
    }
    match postcard::from_bytes(item).ok()? {
        Item::Click(activation) => Some(activation.by_player(player)),
        Item::Command { name, payload } => {
            let command = PlayerCommand { player, name, payload: Value::from_bytes(&payload).ok()? };
            // A recording could not hold the deepest value that decodes.
            command.measure().ok()?;
            Some(command.into())
        }
    }
}

fn as_activation(command: &Command) -> Option<Activation> {
    let Command::Custom { data, .. } = command else { return None };
    let activation: Activation = data.to().ok()?;
    // Another kind of command may have data of the same shape.
    if Command::from(activation.clone()) == *command { Some(activation) } else { None }
}

#[cfg(test)]
mod tests {
    use tickstone_sim::Registry;

    use super::*;

    /// What player 2's reader makes of all that waits in `writer`, with each frame predicted twice more.
    fn carry(writer: &mut StreamWriter, sim: &Sim) -> Vec<Command> {
        let mut reader = StreamReader::default();
        let mut chunk = Chunk::default();
        let mut commands = Vec::new();
        while !writer.waiting.is_empty() {
            writer.fill(&mut chunk);
            for _ in 0..3 {
                commands.extend(reader.read(&chunk, 2, sim));
            }
        }
        commands
    }

    #[test]
    fn commands_of_every_length_arrive_once_as_the_streams_player_whoever_they_claim_to_be_from() {
        let command = |player, length| Command::player_command(player, "say", "x".repeat(length));
        let lengths = || (0..400).chain([PlayerCommand::MAX_BYTES - 12]);
        let mut writer = StreamWriter::default();
        for length in lengths() {
            writer.push(&command(0, length)).unwrap();
        }
        let expected: Vec<_> = lengths().map(|length| command(2, length)).collect();
        assert!(carry(&mut writer, &Sim::new(Registry::new(), 0)) == expected);
    }

    #[test]
    fn a_damaged_item_is_dropped_with_a_warning_and_the_next_arrives() {
        let sim = Sim::new(Registry::new(), 0);
        let mut writer = StreamWriter::default();
        writer.waiting.extend([3, 0, 9, 9, 9]);
        writer.push(&Command::player_command(0, "go", 1)).unwrap();
        assert_eq!(carry(&mut writer, &sim), [Command::player_command(2, "go", 1)]);
        assert!(sim.take_diagnostics()[0].message().contains("damaged command of player 2"));
    }
}
