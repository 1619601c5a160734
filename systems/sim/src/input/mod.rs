//! Input as the simulation sees it: named actions, which change only through the journal.

mod mapper;
mod maps;
mod rebind;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

use crate::{Command, Sim, StateHasher};

pub use mapper::{ActionSample, Control, InputMapper};
pub use maps::{Action, ActionKind, ActionMap, AxisHalf, Binding, Composite, ControlType, Device};
pub(crate) use rebind::register;

/// Players are numbered from 0 up to, but not including, this.
pub const MAX_PLAYERS: u8 = 8;

/// A new value for one player's action, which holds until the next change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputChange {
    /// Whose action it is.
    pub player: u8,
    /// `"Jump"` or `"Player/Jump"`.
    pub action: Arc<str>,
    /// A button or an axis uses only `x`.
    pub value: Vec2,
}

/// The event for each step in the life of an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActionEvent {
    /// Whose action it is.
    pub player: u8,
    /// The map's name.
    pub map: Arc<str>,
    /// The action's name.
    pub action: Arc<str>,
    /// What happened.
    pub phase: ActionPhase,
    /// The new value.
    pub value: Vec2,
}

/// A step in the life of an action; see [`ActionKind`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActionPhase {
    /// It left its rest.
    Started,
    /// It was pressed, or changed.
    Performed,
    /// It came back to rest.
    Canceled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct ActionState {
    value: Vec2,
    pressed: bool,
    just_pressed: bool,
    just_released: bool,
    performed: bool,
}

/// The maps, and which of them are on.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Layout {
    maps: Vec<ActionMap>,
    default_map: Arc<str>,
    disabled: BTreeSet<Arc<str>>,
    #[serde(skip)]
    digest: std::sync::OnceLock<u64>,
}

/// Every player's actions. The methods that read one are player 0's; see [`player`](Self::player) for the others.
///
/// An action is named `"Jump"` or `"Player/Jump"`, in any case. An unknown name reads as at rest, and warns once.
#[derive(Debug, Serialize, Deserialize)]
pub struct Input {
    layout: Arc<Layout>,
    /// By player, then in the order of [`actions`](Self::actions). What is missing is at rest.
    states: Vec<Vec<ActionState>>,
    /// How many players there are: 1, unless the game is played over a network.
    pub players: u8,
    /// Asks the window to hide the pointer and keep it inside, for mouse look.
    pub cursor_captured: bool,
    #[serde(default)]
    listening: Option<rebind::Listening>,
    #[serde(skip)]
    unknown: RefCell<BTreeSet<String>>,
}

impl Clone for Input {
    fn clone(&self) -> Self {
        let (layout, states, listening) = (self.layout.clone(), self.states.clone(), self.listening.clone());
        Self { layout, states, listening, unknown: RefCell::default(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.layout = source.layout.clone();
        self.states.clone_from(&source.states);
        self.listening.clone_from(&source.listening);
        (self.players, self.cursor_captured) = (source.players, source.cursor_captured);
    }
}

impl Default for Input {
    fn default() -> Self {
        let (maps, default_map) = (vec![ActionMap::player()], "Player".into());
        let layout = Arc::new(Layout { maps, default_map, disabled: BTreeSet::new(), digest: Default::default() });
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

macro_rules! readers {
    ($($(#[$doc:meta])* fn $name:ident($state:ident) -> $type:ty { $body:expr })*) => {
        impl PlayerInput<'_> {$(
            $(#[$doc])*
            pub fn $name(&self, action: &str) -> $type {
                let $state = self.state(action);
                $body
            }
        )*}

        impl Input {$(
            $(#[$doc])*
            pub fn $name(&self, action: &str) -> $type {
                self.player(0).$name(action)
            }
        )*}
    };
}

readers! {
    /// The action as a stick: right and up. A button or an axis gives `(value, 0)`.
    fn vector(state) -> Vec2 { state.1.value }
    /// The action as one number. A stick gives its length.
    fn value(state) -> f32 { if state.0 || state.1.value.y != 0.0 { state.1.value.length() } else { state.1.value.x } }
    /// Whether the action is held.
    fn pressed(state) -> bool { state.1.pressed }
    /// Whether the action was pressed in this tick, even if it has been let go again.
    fn just_pressed(state) -> bool { state.1.just_pressed }
    /// Whether the action was let go in this tick.
    fn just_released(state) -> bool { state.1.just_released }
    /// Whether the action was performed in this tick; see [`ActionKind`].
    fn performed(state) -> bool { state.1.performed }
}

impl<'a> PlayerInput<'a> {
    /// The same player, with bare action names looked up in this map first.
    pub fn in_map(self, map: &'a str) -> Self {
        Self { map: Some(map), ..self }
    }

    /// Whether the action is a stick, and its state.
    fn state(&self, name: &str) -> (bool, ActionState) {
        let Some((index, _, action)) = self.input.find(self.map, name) else {
            self.input.note_unknown(name);
            return Default::default();
        };
        (action.control_type == Some(ControlType::Vector2), self.input.state(self.player, index))
    }
}

impl Input {
    /// The actions of one player, from 0.
    pub fn player(&self, player: u8) -> PlayerInput<'_> {
        PlayerInput { input: self, player, map: None }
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
        let help = tickstone_data::suggestion(bare, "actions", self.actions().map(|(_, action)| &action.name));
        Diagnostic::warning(format!("unknown input action \"{name}\"")).help(help)
    }

    /// Replaces every map, and switches them all on. An action that was there before keeps its value.
    pub fn set_maps(&mut self, maps: Vec<ActionMap>, default_map: &str) {
        self.change_layout(|layout| {
            (layout.maps, layout.default_map) = (maps, default_map.into());
            layout.disabled.clear();
        });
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
        let name = self.maps().iter().map(|known| &known.name).find(|name| name.eq_ignore_ascii_case(map)).cloned();
        let name = name.ok_or_else(|| {
            let help = tickstone_data::suggestion(map, "maps", self.maps().iter().map(|known| &known.name));
            Diagnostic::error(format!("unknown input map \"{map}\"")).help(help)
        })?;
        self.change_layout(|layout| {
            _ = if enabled { layout.disabled.remove(&name) } else { layout.disabled.insert(name) }
        });
        Ok(())
    }

    /// Whether a map is on.
    pub fn is_map_enabled(&self, map: &str) -> bool {
        !self.layout.disabled.iter().any(|name| name.eq_ignore_ascii_case(map))
    }

    /// The commands that bring `player` to `samples`, which are in the order of [`actions`](Self::actions).
    #[doc(hidden)]
    pub fn commands_for(&self, player: u8, samples: &[ActionSample]) -> Vec<Command> {
        let mut commands = Vec::new();
        for (index, ((map, action), sample)) in self.actions().zip(samples).enumerate() {
            let state = self.state(player, index);
            let mut held = state.value;
            let mut change = |value: Vec2| {
                if std::mem::replace(&mut held, value) != value {
                    let action = format!("{}/{}", map.name, action.name).into();
                    commands.push(Command::Input(InputChange { player, action, value }));
                }
            };
            if sample.pressed_anew && state.pressed {
                change(Vec2::ZERO);
            }
            if sample.pressed_anew && !action.is_pressed_at(sample.value) {
                change(Vec2::X);
            }
            change(sample.value);
        }
        commands
    }

    fn state(&self, player: u8, index: usize) -> ActionState {
        self.states.get(usize::from(player)).and_then(|states| states.get(index)).copied().unwrap_or_default()
    }

    /// A bare name prefers `preferred`, then a map that is on, then the default map.
    fn find(&self, preferred: Option<&str>, name: &str) -> Option<(usize, &ActionMap, &Action)> {
        let (wanted_map, bare) = name.split_once('/').map_or((None, name), |(map, action)| (Some(map), action));
        let is_named = |map: &ActionMap, name: &str| map.name.eq_ignore_ascii_case(name);
        let all = self.actions().enumerate().map(|(index, (map, action))| (index, map, action));
        all.filter(|(_, map, action)| {
            action.name.eq_ignore_ascii_case(bare) && wanted_map.is_none_or(|name| is_named(map, name))
        })
        .min_by_key(|(_, map, _)| {
            let is_preferred = preferred.is_some_and(|name| is_named(map, name));
            (!is_preferred, !self.is_map_enabled(&map.name), !is_named(map, self.default_map()))
        })
    }

    fn change_layout(&mut self, change: impl FnOnce(&mut Layout)) {
        let before = self.clone();
        let layout = Arc::make_mut(&mut self.layout);
        layout.digest.take();
        change(layout);
        let carried = |player: usize, (map, action): (&ActionMap, &Action)| {
            let index = before.actions().position(|old| old.0.name == map.name && old.1.name == action.name);
            index
                .filter(|_| self.is_map_enabled(&map.name))
                .map_or_else(Default::default, |index| before.state(player as u8, index))
        };
        self.states =
            (0..self.states.len()).map(|player| self.actions().map(|new| carried(player, new)).collect()).collect();
    }

    fn note_unknown(&self, name: &str) {
        if !self.unknown.borrow().contains(name) {
            self.unknown.borrow_mut().insert(name.to_owned());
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

impl Sim {
    pub(crate) fn apply_input(&mut self, change: &InputChange) {
        let &InputChange { player, value, .. } = change;
        let Some((index, map, action)) = self.input.find(None, &change.action) else {
            return self.input.note_unknown(&change.action);
        };
        let before = self.input.state(player, index);
        if player >= MAX_PLAYERS || !value.is_finite() || value == before.value || !self.input.is_map_enabled(&map.name)
        {
            return;
        }
        let pressed = action.is_pressed_at(value);
        let (started, canceled) = (pressed && !before.pressed, before.pressed && !pressed);
        let (has_edges, performed) = match action.kind {
            ActionKind::Button => (true, started),
            ActionKind::Value => (true, pressed),
            ActionKind::PassThrough => (false, true),
        };
        let event = ActionEvent {
            player,
            map: map.name.clone(),
            action: action.name.clone(),
            phase: ActionPhase::Started,
            value,
        };
        let count = self.input.actions().count();
        let states = &mut self.input.states;
        states.resize(states.len().max(usize::from(player) + 1), Vec::new());
        states[usize::from(player)].resize(count, ActionState::default());
        states[usize::from(player)][index] = ActionState {
            value,
            pressed,
            just_pressed: before.just_pressed || started,
            just_released: before.just_released || canceled,
            performed: before.performed || performed,
        };
        let phases = [
            (ActionPhase::Started, has_edges && started),
            (ActionPhase::Performed, performed),
            (ActionPhase::Canceled, has_edges && canceled),
        ];
        for (phase, _) in phases.into_iter().filter(|(_, happened)| *happened) {
            self.emit(ActionEvent { phase, ..event.clone() });
        }
    }

    pub(crate) fn report_unknown_actions(&mut self) {
        for name in self.input.unknown.take() {
            self.report_once(self.input.unknown_action(&name));
        }
    }
}
