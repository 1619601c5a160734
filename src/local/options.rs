//! The settings that apply by themselves: volumes and bindings. They lie over the game's own, on this machine only.

use std::cell::RefCell;
use std::collections::BTreeSet;

use tickstone_audio::SimAudio;
use tickstone_data::{Diagnostic, Reader, Value};
use tickstone_sim::{Binding, Command, Control, Input, Sim, Work};

use super::handle::Local;

/// The rest of such a key is a sound group.
const VOLUME: &str = "volume.";
/// The rest of such a key is an action, as `Map/Action` or `Action`.
const BINDINGS: &str = "bindings.";

const MAX_VOLUME: f32 = 2.0;

/// The most controls that one action may be given. Each is read in every frame.
pub(crate) const MAX_BINDINGS: usize = 64;

/// A service of the player's own `Sim`.
#[derive(Default)]
pub(super) struct Options {
    /// The game's maps, when they were last looked at.
    game_input: RefCell<Input>,
    /// The groups that a setting has been applied to.
    changed_groups: RefCell<BTreeSet<String>>,
}

impl Local<'_> {
    /// The player's volume for a group, such as `"master"`, `"music"` or `"effects"`. It is 1 until it is set.
    pub fn volume(&self, group: &str) -> f32 {
        self.own.group_volume(group)
    }

    /// Sets the setting `volume.GROUP`, from 0 to 2. It multiplies the volume that the game gives the group.
    #[track_caller]
    pub fn set_volume(&mut self, group: &str, volume: f32) {
        let result = self.try_set_volume(group, volume);
        self.report_at_caller(result);
    }

    /// The controls that an action has on this machine: the player's, or else the game's.
    pub fn bindings(&self, action: &str) -> Result<&[Binding], Diagnostic> {
        self.own.input.bindings(action)
    }

    /// Gives an action these controls on this machine, in the setting `bindings.MAP/ACTION`.
    pub fn rebind(&mut self, action: &str, bindings: Vec<Binding>) -> Result<(), Diagnostic> {
        let key = self.binding_key(action)?;
        let written = Value::List(bindings.iter().map(write_binding).collect::<Result<_, _>>()?);
        read_bindings(&written)?;
        self.try_set_setting(&key, written)
    }

    /// Like [`rebind`](Self::rebind), with the next key or button that the player presses, for the action or for a
    /// `part` of it such as `"up"`. It replaces the first control for the same kind of device. Escape cancels.
    pub fn rebind_next(&mut self, action: &str, part: Option<&str>) -> Result<(), Diagnostic> {
        self.own.input.rebind_next(action, part)
    }

    /// The action that [waits for a control](Self::rebind_next).
    pub fn rebinding(&self) -> Option<&str> {
        self.own.input.rebinding()
    }

    /// Gives an action the game's controls again. `reset_settings("bindings.")` does that for all.
    pub fn reset_bindings(&mut self, action: &str) -> Result<(), Diagnostic> {
        self.bindings(action)?;
        let index = self.own.input.action_index(action);
        let entries = self.settings().borrow().with_prefix(BINDINGS);
        self.own.charge(Work::Test, entries.len());
        for (key, _) in entries {
            if self.own.input.action_index(&key[BINDINGS.len()..]) == index {
                self.remove_setting(&key);
            }
        }
        Ok(())
    }

    pub(crate) fn try_set_volume(&mut self, group: &str, volume: f32) -> Result<(), Diagnostic> {
        let key = format!("{VOLUME}{group}");
        if volume.is_finite() && !(0.0..=MAX_VOLUME).contains(&volume) {
            let warning = Diagnostic::warning(format!("\"{key}\" is held between 0 and {MAX_VOLUME}"));
            self.own.report_once(warning.help("1 is the volume that the game gives"));
        }
        self.try_set_setting(&key, volume.clamp(0.0, MAX_VOLUME).into())
    }

    /// Gives local code and the devices the game's actions, if those have changed.
    pub(super) fn follow_input_maps(&mut self, game: &Sim) {
        let options = self.own.service::<Options>();
        if !options.game_input.borrow().has_maps_of(&game.input) {
            options.game_input.borrow_mut().copy_maps_from(&game.input);
            self.apply_bindings();
        }
    }

    /// Offers a press to [`rebind_next`](Self::rebind_next), and says whether that took it.
    pub(super) fn offer_to_rebinding(&mut self, pressed: &Control) -> bool {
        let Some(Command::Custom { data, .. }) = self.own.input.answer_rebinding(pressed) else { return false };
        if let Err(problem) = self.finish_rebinding(&data) {
            self.report(problem);
        }
        true
    }

    fn finish_rebinding(&mut self, answer: &Value) -> Result<(), Diagnostic> {
        let action = self.rebinding().unwrap_or_default().to_owned();
        // A new level may have taken the action away since.
        let before = self.bindings(&action).map(<[_]>::to_vec);
        self.own.input.finish_rebinding(answer)?;
        let after = self.bindings(&action)?.to_vec();
        if after == before? { Ok(()) } else { self.rebind(&action, after) }
    }

    /// Call it when the setting `key` has changed.
    pub(super) fn apply_option(&mut self, key: &str) {
        if let Some(group) = key.strip_prefix(VOLUME) {
            self.apply_volume(group);
        } else if key.starts_with(BINDINGS) {
            self.apply_bindings();
        }
    }

    /// Call it when any number of settings may have changed.
    pub(super) fn apply_options(&mut self) {
        let mut groups = self.own.service::<Options>().changed_groups.take();
        for (key, _) in self.settings().borrow().with_prefix(VOLUME) {
            groups.insert(key[VOLUME.len()..].to_owned());
        }
        self.own.charge(Work::Test, groups.len());
        for group in groups {
            self.apply_volume(&group);
        }
        self.apply_bindings();
    }

    fn apply_volume(&mut self, group: &str) {
        let key = format!("{VOLUME}{group}");
        let mut volume = self.setting(&key, 1.0);
        if !(0.0..=MAX_VOLUME).contains(&volume) {
            self.warn_of_setting(&key, &format!("a volume is from 0 to {MAX_VOLUME}"));
            volume = 1.0;
        }
        self.own.set_group_volume(group, volume);

        let options = self.own.service::<Options>();
        if self.has_setting(&key) {
            options.changed_groups.borrow_mut().insert(group.to_owned());
        } else {
            options.changed_groups.borrow_mut().remove(group);
        }
    }

    fn apply_bindings(&mut self) {
        let options = self.own.service::<Options>();
        self.own.input.copy_maps_from(&options.game_input.borrow());

        // `rebind` writes keys that name the map, so those go last and win.
        let mut entries = self.settings().borrow().with_prefix(BINDINGS);
        entries.sort_by_key(|(key, _)| key.contains('/'));
        self.own.charge(Work::Build, 4 + 2 * entries.len());
        for (key, written) in entries {
            // An action that this level lacks may be another level's.
            let action = &key[BINDINGS.len()..];
            if self.own.input.has_action(action)
                && let Err(problem) = read_bindings(&written).and_then(|it| self.own.input.rebind(action, it))
            {
                self.warn_of_setting(&key, problem.message());
            }
        }
    }

    fn binding_key(&self, action: &str) -> Result<String, Diagnostic> {
        let input = &self.own.input;
        input.bindings(action)?;
        let found = input.action_index(action).and_then(|index| input.actions().nth(index));
        let (map, action) = found.expect("it has bindings");
        Ok(format!("{BINDINGS}{}/{}", map.name, action.name))
    }
}

/// Reads a key's name, a binding as a level writes it, or a list of either.
pub(crate) fn read_bindings(written: &Value) -> Result<Vec<Binding>, Diagnostic> {
    let controls = written.as_list().unwrap_or(std::slice::from_ref(written));
    if controls.len() > MAX_BINDINGS {
        return Err(Diagnostic::error(format!("an action can have {MAX_BINDINGS} controls, not {}", controls.len())));
    }
    let mut bindings = Vec::new();
    for control in controls {
        let binding = read_binding(control)?;
        binding.check()?;
        bindings.push(binding);
    }
    Ok(bindings)
}

fn read_binding(written: &Value) -> Result<Binding, Diagnostic> {
    if let Some(key) = written.as_str() {
        return Ok(Binding::key(key));
    }
    let reader = Reader::new();
    let binding = reader.read(written)?;
    // A misspelt field is only a warning in a level, but here it is an error.
    match reader.into_warnings().into_iter().next() {
        Some(unknown_field) => Err(unknown_field.into()),
        None => Ok(binding),
    }
}

/// The shortest form that [`read_binding`] takes, since a person may edit it.
fn write_binding(binding: &Binding) -> Result<Value, Diagnostic> {
    if *binding == Binding::key(&binding.control) {
        return Ok(binding.control.clone().into());
    }
    let mut written = Value::of(binding)?;
    remove_defaults(&mut written, &Value::of(&Binding::default())?);
    Ok(written)
}

fn remove_defaults(binding: &mut Value, defaults: &Value) {
    let Value::Map(fields) = binding else { return };
    fields.retain(|name, value| defaults.get(name) != Some(value));
    if let Some(Value::Map(parts)) = fields.get_mut("parts") {
        for part in parts.values_mut() {
            remove_defaults(part, defaults);
        }
    }
}
