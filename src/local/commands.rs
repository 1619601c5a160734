//! How local code reaches the game: by player commands, and by driving actions.

use std::panic::Location;

use glam::Vec2;
use tickstone_data::{Diagnostic, Value};
use tickstone_script::Val;
use tickstone_sim::{ActionValue, PlayerCommand, Sim, State};

use super::handle::Local;

impl Local<'_> {
    /// Sends a command to the game, whose systems get it from [`Sim::commands`] in the next tick.
    ///
    /// One that passes a limit of size or rate is not sent, and is reported as an error at the caller's line.
    ///
    /// # Panics
    /// If `T` was not registered with [`Game::player_command`](crate::Game::player_command).
    #[track_caller]
    pub fn send<T: State>(&mut self, command: T) {
        let result = self.try_send(command);
        self.report_at_caller(result);
    }

    /// Like [`send`](Self::send), but returns the error.
    #[track_caller]
    pub fn try_send<T: State>(&mut self, command: T) -> Result<(), Diagnostic> {
        let registry = self.own.registry().clone();
        self.send_value(registry.command_name::<T>(), command.save()?)
    }

    /// Like [`send`](Self::send), for a command with no Rust type, which scripts get in `on_command`.
    #[track_caller]
    pub fn send_command(&mut self, name: &str, payload: impl Into<Value>) {
        let result = self.send_value(name, payload.into());
        self.report_at_caller(result);
    }

    /// Holds one of this player's actions at a `bool`, an `f32` or a `Vec2`, until it is set again.
    ///
    /// It counts as one more binding, so the largest value wins, and 0 gives the action back to the devices.
    #[track_caller]
    #[doc(alias("bot", "aim"))]
    pub fn set_action(&mut self, action: &str, value: impl Into<ActionValue>) {
        let result = self.try_set_action(action, value.into().0);
        self.report_at_caller(result);
    }

    pub(crate) fn try_set_action(&mut self, action: &str, value: Vec2) -> Result<(), Diagnostic> {
        if !value.is_finite() {
            let problem = Diagnostic::error(format!("the action \"{action}\" cannot be set to NaN or infinity"));
            return Err(problem.help("look for a division by zero, or the direction of a zero vector"));
        }
        self.frame.outgoing.driven.borrow_mut().push((action.to_owned(), value));
        Ok(())
    }

    /// A script's `send_command`. If the command has a type in `game`, a payload that does not fit is refused here.
    pub(crate) fn send_script_command(&mut self, game: &Sim, name: &str, payload: &Val) -> Result<(), Diagnostic> {
        if payload.has_references() {
            let problem = Diagnostic::error(format!("the command \"{name}\" holds a function or a handle"));
            return Err(problem.help("send plain data, such as a name; entities are fine"));
        }
        let mut value = payload.to_exact_value();
        if game.fit_command(name, &value).is_err() {
            // Rust has no such types as a script's colour, and reads one as its four numbers.
            value = payload.to_value();
            game.fit_command(name, &value)?;
        }
        self.send_value(name, value)
    }

    fn send_value(&mut self, name: &str, payload: Value) -> Result<(), Diagnostic> {
        let command = PlayerCommand { player: self.player(), name: name.into(), payload };
        self.frame.outgoing.spend(command.measure()?)?;
        self.frame.sent.borrow_mut().push(command.into());
        Ok(())
    }

    #[track_caller]
    pub(super) fn report_at_caller(&self, result: Result<(), Diagnostic>) {
        if let Err(problem) = result {
            let caller = Location::caller();
            self.own.report_once(problem.in_file(caller.file()).at(caller.line() as usize, caller.column() as usize));
        }
    }
}
