//! What a player does with each message. Nothing in one is trusted.

use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_net::Delivery;
use tickstone_sim::MAX_PLAYERS;

use super::confirmed::ComingState;
use super::{Client, Stage};
use crate::local::{MAX_SPECTATORS, NetStatus, RosterEntry, check_name};
use crate::online::message::{ServerMessage, Ticks};
use crate::runtime::session::Session;

impl Client {
    pub(super) fn receive(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        while !self.is_game_over
            && let Some((message, delivery, bytes)) = self.link.receive(&self.options)?
        {
            match message {
                ServerMessage::Ticks(ticks) => self.take_ticks(ticks, delivery, bytes)?,
                _ if delivery == Delivery::Unreliable => return Err(self.link.broken_protocol()),
                message if self.welcome.is_none() => self.take_welcome(message)?,
                ServerMessage::StateBegins { tick, player, files }
                    if player.is_none_or(|player| player < MAX_PLAYERS) =>
                {
                    self.expect_state(ComingState { tick, files, game: None }, player, session)?;
                }
                ServerMessage::State(game) => match &mut self.coming_state {
                    Some(coming) => coming.game = Some(game),
                    None => return Err(self.link.broken_protocol()),
                },
                ServerMessage::Seated { tick } => self.take_seat(tick, session)?,
                ServerMessage::Roster(lines) => take_roster(lines, session),
                ServerMessage::End => self.is_game_over = true,
                _ => return Err(self.link.broken_protocol()),
            }
        }
        Ok(())
    }

    fn take_ticks(&mut self, ticks: Ticks, delivery: Delivery, bytes: usize) -> Result<(), Diagnostic> {
        if ticks.done > u64::MAX / 2 {
            return Err(self.link.broken_protocol());
        }
        self.clock.hear(ticks.done, ticks.lag);
        // A copy could overtake the message that says at which tick to stop.
        let awaits_a_tick_number = self.prediction.first_tick.is_none() || self.diverged_at.is_some();
        let usable_end = match (awaits_a_tick_number, delivery) {
            (false, _) => u64::MAX,
            (true, Delivery::Reliable) => ticks.done,
            (true, Delivery::Unreliable) => 0,
        };
        match &mut self.confirmed {
            Some(confirmed) => confirmed.receive(ticks, bytes, usable_end),
            None => Ok(()),
        }
    }

    fn take_seat(&mut self, tick: u64, session: &mut Session) -> Result<(), Diagnostic> {
        let is_next_tick = self.confirmed.as_ref().is_some_and(|confirmed| confirmed.received() == tick);
        if !is_next_tick || self.stage != Stage::CaughtUp || self.prediction.first_tick.replace(tick).is_some() {
            return Err(self.link.broken_protocol());
        }
        session.change_online(|mut online| {
            online.status = NetStatus::Joined;
            online.key = self.link.transport.server_key();
            online.address = Some(self.link.address.clone());
        });
        session.log(match self.prediction.player {
            Some(player) => format!("you are player {player}"),
            None => "you are a spectator".to_owned(),
        });
        Ok(())
    }
}

fn take_roster(lines: Vec<(Option<u8>, String, u32)>, session: &mut Session) {
    let mut roster = Vec::new();
    for (player, name, ping) in lines.into_iter().take((MAX_PLAYERS + MAX_SPECTATORS).into()) {
        if check_name(&name).is_ok() {
            roster.push(RosterEntry { player, name, ping: Duration::from_millis(ping.into()) });
        }
    }
    session.change_online(|mut online| online.roster = roster);
}
