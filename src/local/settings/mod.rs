//! Values that one player keeps between launches, outside any save. `options` applies those that are the engine's.

mod file;
mod json;
mod store;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Work;

use super::handle::Local;

/// A service of the player's own `Sim`.
pub(super) type Settings = RefCell<store::Store>;

impl Local<'_> {
    /// The player's value for `key`, or `fallback` if there is none. A value of another type warns, and counts as none.
    ///
    /// ```
    /// # use tickstone::prelude::*;
    /// fn count_jumps(_: &Sim, local: &mut Local) {
    ///     if local.just_pressed("Jump") {
    ///         let jumps: u32 = local.setting("jumps", 0);
    ///         local.set_setting("jumps", jumps + 1);
    ///     }
    /// }
    /// ```
    #[doc(alias("option", "preference", "config"))]
    pub fn setting<T: DeserializeOwned>(&self, key: &str, fallback: T) -> T {
        let Some(value) = self.setting_value(key) else { return fallback };
        value.to().unwrap_or_else(|error| {
            self.warn_of_setting(key, &error.to_string());
            fallback
        })
    }

    /// Changes a setting. It reaches the disk within a second, and when the game ends.
    ///
    /// A value that passes a limit changes nothing, and is reported as an error at the caller's line.
    #[track_caller]
    pub fn set_setting(&mut self, key: &str, value: impl Serialize) {
        let result = Value::of(&value).map_err(Diagnostic::from).and_then(|value| self.try_set_setting(key, value));
        self.report_at_caller(result);
    }

    /// Whether the player has a value for `key`.
    pub fn has_setting(&self, key: &str) -> bool {
        self.settings().borrow().get(key).is_some()
    }

    /// Returns a setting to its default.
    pub fn remove_setting(&mut self, key: &str) {
        if self.settings().borrow_mut().remove(key) {
            self.apply_option(key);
            self.apply_window_setting(key);
        }
    }

    /// Removes each setting whose key starts with `prefix`, such as `"volume."`, `"bindings."` or `""`.
    pub fn reset_settings(&mut self, prefix: &str) {
        let settings = self.settings();
        let removed = settings.borrow().with_prefix(prefix);
        for (key, _) in &removed {
            settings.borrow_mut().remove(key);
            self.apply_window_setting(key);
        }
        self.own.charge(Work::Test, removed.len());
        if !removed.is_empty() {
            self.apply_options();
        }
    }

    /// A number that goes up whenever any setting changes, so that work which depends on some can wait for that.
    pub fn settings_revision(&self) -> u64 {
        self.settings().borrow().revision()
    }

    pub(crate) fn setting_value(&self, key: &str) -> Option<Value> {
        self.settings().borrow().get(key).cloned()
    }

    pub(crate) fn try_set_setting(&mut self, key: &str, value: Value) -> Result<(), Diagnostic> {
        if self.settings().borrow_mut().set(key, value)? {
            self.apply_option(key);
        }
        self.apply_window_setting(key);
        Ok(())
    }

    /// Warns, once, that a setting's value cannot be used.
    pub(crate) fn warn_of_setting(&self, key: &str, reason: &str) {
        let mut warning = Diagnostic::warning(format!("the setting \"{key}\" is not used: {reason}"))
            .help("correct it or remove it; until then the default is used");
        if let Some(path) = self.settings().borrow().path() {
            warning = warning.in_file(path.display());
        }
        self.own.report_once(warning);
    }

    /// Reads the settings in a game's folder, and applies those that are the engine's.
    pub(crate) fn open_settings(&mut self, folder: &Path, is_writable: bool) {
        if let Err(warning) = self.settings().borrow_mut().open(folder, is_writable) {
            self.report(warning);
        }
        self.apply_options();
        self.apply_window_settings();
    }

    /// Writes the settings that have changed: at once, or after a frame of `dt` seconds, if it is time to.
    pub(crate) fn write_settings(&self, dt: Option<f32>) {
        let settings = self.settings();
        let written = match dt {
            Some(dt) => settings.borrow_mut().write_if_due(dt),
            None => settings.borrow_mut().write(),
        };
        if let Err(warning) = written {
            self.own.report_once(warning);
        }
    }

    pub(super) fn settings(&self) -> Rc<Settings> {
        self.own.service()
    }
}
