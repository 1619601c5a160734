//! Gathering what the player at this machine does.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use tickstone_sim::{ActionSample, Command, Sim};

use super::input::{InputKind, PlayerInput, Request, Steps};
use crate::runtime::input_list::InputList;
use crate::runtime::session::Session;

/// The player's devices, local code and input list. Its ticks are counted from the player's first.
#[derive(Default)]
pub(super) struct InputSource {
    list: InputList,
    /// The list's tick that is the player's first.
    list_start: u64,
    /// The ticks whose pointers, keys and text have been played.
    ticks_played: u64,
    /// The ticks whose actions and commands have been handed out.
    ticks_listed: u64,
    listed_values: BTreeMap<Arc<str>, Vec2>,
    /// What the server was last told, by map and action.
    live_values: BTreeMap<(Arc<str>, Arc<str>), Steps>,
}

impl InputSource {
    pub(super) fn new(list: InputList, list_start: u64) -> Self {
        Self { list, list_start, ..Self::default() }
    }

    /// The list's actions and commands for `player`, up to tick `end`, each `delay` ticks later than it says.
    pub(super) fn listed_until(&mut self, end: u64, delay: u64, player: u8, sim: &Sim) -> Vec<PlayerInput> {
        let mut inputs = Vec::new();
        for own_tick in self.ticks_listed..end {
            let tick = own_tick + delay;
            for change in self.list.changes_of(player, self.list_start + own_tick) {
                // An action that the game does not have yet may come with a later scene.
                let action = sim.input.action_index(&change.action).and_then(|index| sim.input.actions().nth(index));
                let is_pressed_at = |value| action.is_some_and(|(_, action)| action.is_pressed_at(value));
                let before = self.listed_values.insert(change.action.clone(), change.value).unwrap_or_default();
                let is_press = is_pressed_at(change.value) && !is_pressed_at(before);
                let value = Steps::nearest(change.value);
                sim.warn_if_network_clamps(&change.action, change.value);
                inputs.push(PlayerInput {
                    tick,
                    kind: InputKind::Action { name: change.action.clone(), value, is_press },
                });
            }
            let commands = self.list.commands_of(player, self.list_start + own_tick);
            add_requests(&commands, tick, sim, &mut inputs);
        }
        self.ticks_listed = self.ticks_listed.max(end);
        inputs.retain(PlayerInput::is_well_formed);
        inputs
    }

    /// What the player has done before their tick `own_tick`, meant for `delay` ticks later.
    ///
    /// With no `devices`, this runs the frame of that tick. A spectator's input is dropped.
    pub(super) fn gather(
        &mut self,
        session: &mut Session,
        own_tick: u64,
        delay: u64,
        devices: Option<&[ActionSample]>,
    ) -> Vec<PlayerInput> {
        let player = session.side.player();
        // A window that has fallen behind skips ticks, but must not skip a key's release.
        for list_tick in self.list_start + self.ticks_played..=self.list_start + own_tick {
            for change in self.list.changes_of(player.unwrap_or(0), list_tick) {
                self.list.check_action(&change.action, session.sim());
            }
            session.play_list(&self.list, list_tick, devices.is_some());
        }
        self.ticks_played = self.ticks_played.max(own_tick + 1);

        let samples = session.next_actions(&self.list, devices);
        let commands = session.take_unsent();
        let mut inputs = Vec::new();
        if player.is_some() {
            self.add_actions(&samples, own_tick + delay, session.sim(), &mut inputs);
            add_requests(&commands, own_tick + delay, session.sim(), &mut inputs);
        }
        inputs
    }

    fn add_actions(&mut self, samples: &[Option<ActionSample>], tick: u64, sim: &Sim, inputs: &mut Vec<PlayerInput>) {
        for ((map, action), sample) in sim.input.actions().zip(samples) {
            let Some(sample) = sample else { continue };
            sim.warn_if_network_clamps(&action.name, sample.value);
            let value = Steps::nearest(sample.value);
            // The first value is sent even if it is zero: the game may have been saved or hosted with a key down.
            let before = self.live_values.insert((map.name.clone(), action.name.clone()), value);
            if before != Some(value) || sample.pressed_anew {
                let name = format!("{}/{}", map.name, action.name).into();
                inputs
                    .push(PlayerInput { tick, kind: InputKind::Action { name, value, is_press: sample.pressed_anew } });
            }
        }
    }
}

pub(super) fn add_requests(commands: &[Command], tick: u64, sim: &Sim, inputs: &mut Vec<PlayerInput>) {
    for command in commands {
        match Request::from_command(command) {
            Ok(request) => inputs.push(PlayerInput { tick, kind: InputKind::Request(request) }),
            Err(refusal) => sim.report_once(refusal),
        }
    }
}
