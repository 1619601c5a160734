//! The players' actions as they stand in this tick.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, suggestion};

use super::{Action, ActionMap, ControlType};
use crate::StateHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ActionState {
    pub(super) value: Vec2,
    pub(super) pressed: bool,
    pub(super) just_pressed: bool,
    pub(super) just_released: bool,
    pub(super) performed: bool,
}

/// The action, or the part of its composite, that waits for a control.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PendingRebind {
    pub(super) action: Arc<str>,
    pub(super) part: Option<Arc<str>>,
}

/// The maps, and which of them are on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Layout {
    pub(super) maps: Vec<ActionMap>,
    default_map: Arc<str>,
    disabled: BTreeSet<Arc<str>>,
    /// Maps seldom change, so they are hashed when they do, and not in each tick.
    #[serde(skip)]
    digest: OnceLock<u64>,
}

/// Every player's actions. The methods that read one are player 0's; see [`player`](Self::player) for the others.
///
/// An action is named `"Jump"` or `"Player/Jump"`, in any case. An unknown name reads as at rest, and warns once.
#[derive(Debug, Serialize, Deserialize)]
pub struct Input {
    layout: Arc<Layout>,
    /// By player, then in the order of [`actions`](Self::actions). What is missing is at rest.
    states: Vec<Vec<ActionState>>,
    /// One more than the highest number of any player so far: 1, unless the game is played over a network.
    /// [`Sim::players`](crate::Sim::players) lists those who are present.
    pub players: u8,
    /// Asks the window to hide the pointer and keep it inside, for mouse look.
    pub cursor_captured: bool,
    #[serde(default)]
    pub(super) listening: Option<PendingRebind>,
    /// The unknown names that were asked for in this tick, to warn of at its end. Not state.
    #[serde(skip)]
    pub(super) unknown: RefCell<BTreeSet<String>>,
}

impl Clone for Input {
    fn clone(&self) -> Self {
        Self {
            layout: self.layout.clone(),
            states: self.states.clone(),
            listening: self.listening.clone(),
            unknown: RefCell::default(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.layout = source.layout.clone();
        self.states.clone_from(&source.states);
        self.listening.clone_from(&source.listening);
        self.players = source.players;
        self.cursor_captured = source.cursor_captured;
    }
}

impl Default for Input {
    fn default() -> Self {
        let layout = Arc::new(Layout {
            maps: vec![ActionMap::player()],
            default_map: "Player".into(),
            disabled: BTreeSet::new(),
            digest: Default::default(),
        });
        Self {
            layout,
            states: Vec::new(),
            players: 1,
            cursor_captured: false,
            listening: None,
            unknown: RefCell::default(),
        }
    }
}

/// One player's actions.
#[derive(Clone, Copy, Debug)]
pub struct PlayerInput<'a> {
    input: &'a Input,
    player: u8,
    map: Option<&'a str>,
}

impl<'a> PlayerInput<'a> {
    /// The same player, with bare action names looked up in this map first.
    pub fn in_map(self, map: &'a str) -> Self {
        Self { map: Some(map), ..self }
    }

    /// The action as a stick: right and up. A button or an axis gives `(value, 0)`.
    pub fn vector(&self, action: &str) -> Vec2 {
        self.state(action).value
    }

    /// The action as one number. A stick gives its length.
    pub fn value(&self, action: &str) -> f32 {
        let Some((index, found)) = self.find(action) else { return 0.0 };
        let value = self.input.state(self.player, index).value;
        let is_stick = found.control_type == Some(ControlType::Vector2) || value.y != 0.0;
        if is_stick { value.length() } else { value.x }
    }

    /// Whether the action is held.
    pub fn pressed(&self, action: &str) -> bool {
        self.state(action).pressed
    }

    /// Whether the action was pressed in this tick, even if it has been let go again.
    pub fn just_pressed(&self, action: &str) -> bool {
        self.state(action).just_pressed
    }

    /// Whether the action was let go in this tick.
    pub fn just_released(&self, action: &str) -> bool {
        self.state(action).just_released
    }

    /// Whether the action was performed in this tick; see [`ActionKind`](crate::ActionKind).
    pub fn performed(&self, action: &str) -> bool {
        self.state(action).performed
    }

    fn state(&self, name: &str) -> ActionState {
        match self.find(name) {
            Some((index, _)) => self.input.state(self.player, index),
            None => ActionState::default(),
        }
    }

    fn find(&self, name: &str) -> Option<(usize, &Action)> {
        let Some((index, _, action)) = self.input.find(self.map, name) else {
            self.input.note_unknown(name);
            return None;
        };
        Some((index, action))
    }
}

impl Input {
    /// The actions of one player, from 0.
    pub fn player(&self, player: u8) -> PlayerInput<'_> {
        PlayerInput { input: self, player, map: None }
    }

    /// The action as a stick: right and up. A button or an axis gives `(value, 0)`.
    pub fn vector(&self, action: &str) -> Vec2 {
        self.player(0).vector(action)
    }

    /// The action as one number. A stick gives its length.
    pub fn value(&self, action: &str) -> f32 {
        self.player(0).value(action)
    }

    /// Whether the action is held.
    pub fn pressed(&self, action: &str) -> bool {
        self.player(0).pressed(action)
    }

    /// Whether the action was pressed in this tick, even if it has been let go again.
    pub fn just_pressed(&self, action: &str) -> bool {
        self.player(0).just_pressed(action)
    }

    /// Whether the action was let go in this tick.
    pub fn just_released(&self, action: &str) -> bool {
        self.player(0).just_released(action)
    }

    /// Whether the action was performed in this tick; see [`ActionKind`](crate::ActionKind).
    pub fn performed(&self, action: &str) -> bool {
        self.player(0).performed(action)
    }

    /// The action maps.
    pub fn maps(&self) -> &[ActionMap] {
        &self.layout.maps
    }

    /// The map in which a bare action name is looked up first.
    pub fn default_map(&self) -> &str {
        &self.layout.default_map
    }

    /// Every action with its map, map by map.
    pub fn actions(&self) -> impl Iterator<Item = (&ActionMap, &Action)> {
        self.maps().iter().flat_map(|map| map.actions.iter().map(move |action| (map, action)))
    }

    /// Whether there is an action of this name.
    pub fn has_action(&self, name: &str) -> bool {
        self.find(None, name).is_some()
    }

    /// The place in [`actions`](Self::actions) of the action of this name.
    #[doc(hidden)]
    pub fn action_index(&self, name: &str) -> Option<usize> {
        self.find(None, name).map(|(index, ..)| index)
    }

    /// A warning that there is no action of this name, with those that there are.
    #[doc(hidden)]
    pub fn unknown_action(&self, name: &str) -> Diagnostic {
        let bare = name.rsplit('/').next().unwrap_or(name);
        let help = suggestion(bare, "actions", self.actions().map(|(_, action)| &action.name));
        Diagnostic::warning(format!("unknown input action \"{name}\"")).help(help)
    }

    /// Replaces every map, and switches them all on. An action that was there before keeps its value.
    pub fn set_maps(&mut self, maps: Vec<ActionMap>, default_map: &str) {
        self.change_layout(|layout| {
            layout.maps = maps;
            layout.default_map = default_map.into();
            layout.disabled.clear();
        });
    }

    /// Whether the two still share one set of maps, which any change to either ends.
    #[doc(hidden)]
    pub fn has_maps_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layout, &other.layout)
    }

    /// Shares the other's maps, with their switches. An action that was there before keeps its value.
    #[doc(hidden)]
    pub fn copy_maps_from(&mut self, other: &Self) {
        let before = self.clone();
        self.layout = other.layout.clone();
        self.carry_states_over(&before);
    }

    /// Adds a map, or replaces the one of the same name.
    pub fn add_map(&mut self, map: ActionMap) {
        let place = self.maps().iter().position(|known| known.name.eq_ignore_ascii_case(&map.name));
        self.change_layout(|layout| match place {
            Some(place) => layout.maps[place].actions = map.actions,
            None => layout.maps.push(map),
        });
    }

    /// Switches a map on or off. The actions of one that is off are at rest.
    pub fn set_map_enabled(&mut self, map: &str, enabled: bool) -> Result<(), Diagnostic> {
        let Some(found) = self.maps().iter().find(|known| known.name.eq_ignore_ascii_case(map)) else {
            let help = suggestion(map, "maps", self.maps().iter().map(|known| &known.name));
            return Err(Diagnostic::error(format!("unknown input map \"{map}\"")).help(help));
        };
        let name = found.name.clone();
        self.change_layout(|layout| {
            if enabled {
                layout.disabled.remove(&name);
            } else {
                layout.disabled.insert(name);
            }
        });
        Ok(())
    }

    /// Whether a map is on.
    pub fn is_map_enabled(&self, map: &str) -> bool {
        !self.layout.disabled.iter().any(|name| name.eq_ignore_ascii_case(map))
    }

    pub(super) fn state(&self, player: u8, index: usize) -> ActionState {
        self.states.get(usize::from(player)).and_then(|states| states.get(index)).copied().unwrap_or_default()
    }

    pub(super) fn set_state(&mut self, player: u8, index: usize, state: ActionState) {
        let player = usize::from(player);
        if self.states.len() <= player {
            self.states.resize(player + 1, Vec::new());
        }
        let action_count = self.actions().count();
        self.states[player].resize(action_count, ActionState::default());
        self.states[player][index] = state;
    }

    /// A bare name prefers `preferred`, then a map that is on, then the default map.
    pub(super) fn find(&self, preferred: Option<&str>, name: &str) -> Option<(usize, &ActionMap, &Action)> {
        let (wanted_map, wanted_action) = match name.split_once('/') {
            Some((map, action)) => (Some(map), action),
            None => (None, name),
        };
        let mut best = None;
        for (index, (map, action)) in self.actions().enumerate() {
            let is_map = |name: &str| map.name.eq_ignore_ascii_case(name);
            if !action.name.eq_ignore_ascii_case(wanted_action) || !wanted_map.is_none_or(is_map) {
                continue;
            }
            let priority = (preferred.is_some_and(is_map), self.is_map_enabled(&map.name), is_map(self.default_map()));
            if best.is_none_or(|(best_priority, _)| priority > best_priority) {
                best = Some((priority, (index, map, action)));
            }
        }
        best.map(|(_, found)| found)
    }

    pub(super) fn change_layout(&mut self, change: impl FnOnce(&mut Layout)) {
        let before = self.clone();
        let layout = Arc::make_mut(&mut self.layout);
        layout.digest.take();
        change(layout);
        self.carry_states_over(&before);
    }

    /// States go by index, which a change of maps moves. So each action takes that of the old one with its name.
    fn carry_states_over(&mut self, before: &Self) {
        let mut states = vec![Vec::new(); self.states.len()];
        for (map, action) in self.actions() {
            let old_index =
                before.actions().position(|(old_map, old)| old_map.name == map.name && old.name == action.name);
            for (player, states) in states.iter_mut().enumerate() {
                states.push(match old_index {
                    Some(index) if self.is_map_enabled(&map.name) => before.state(player as u8, index),
                    _ => ActionState::default(),
                });
            }
        }
        self.states = states;
    }

    pub(super) fn note_unknown(&self, name: &str) {
        /// A script can make up names in a loop, and each would cost a warning.
        const MAX_IN_A_TICK: usize = 32;
        let mut unknown = self.unknown.borrow_mut();
        if unknown.len() < MAX_IN_A_TICK && !unknown.contains(name) {
            unknown.insert(name[..name.floor_char_boundary(256)].to_owned());
        }
    }

    pub(crate) fn begin_tick(&mut self) {
        for state in self.states.iter_mut().flatten() {
            *state = ActionState { value: state.value, pressed: state.pressed, ..Default::default() };
        }
    }

    pub(crate) fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(*self.layout.digest.get_or_init(|| StateHasher::digest(&self.layout)));
        hasher.value(&(&self.states, self.players, self.cursor_captured, &self.listening));
    }
}
