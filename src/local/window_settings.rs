//! The window's options that are kept as settings.

use tickstone_data::did_you_mean;

use super::handle::Local;
use super::window::WindowOptions;

const PREFIX: &str = "window.";
const FULLSCREEN: &str = "window.fullscreen";
const SIZE: &str = "window.size";
const VSYNC: &str = "window.vsync";
const QUALITY: &str = "window.quality";

impl Local<'_> {
    /// What F11 does. The next launch starts as this leaves it.
    #[cfg(feature = "window")]
    pub(crate) fn toggle_fullscreen(&mut self) {
        self.set_setting(FULLSCREEN, !self.is_fullscreen());
    }

    /// Applies those that the player has.
    pub(super) fn apply_window_settings(&mut self) {
        let entries = self.settings().borrow().with_prefix(PREFIX);
        for (key, _) in entries {
            self.apply_window_setting(&key);
        }
    }

    /// Call it when any setting is removed or set, even to the value that it had: a flag may have overruled that.
    pub(super) fn apply_window_setting(&mut self, key: &str) {
        let default = WindowOptions::default();
        match key {
            FULLSCREEN => self.set_fullscreen(self.setting(key, default.is_fullscreen)),
            VSYNC => self.set_vsync(self.setting(key, default.has_vsync)),
            QUALITY => self.set_quality(self.setting(key, default.quality)),
            SIZE => {
                // `screen_size` gives floats.
                if let Some([width, height]) = self.setting::<Option<[f32; 2]>>(key, None)
                    && let Err(problem) = self.set_window_size(width as u32, height as u32)
                {
                    self.warn_of_setting(key, problem.message());
                }
            }
            _ => self.warn_if_misspelt(key),
        }
    }

    /// A game may have keys of its own with the same prefix, so only a near miss warns.
    fn warn_if_misspelt(&self, key: &str) {
        let names = [FULLSCREEN, SIZE, VSYNC, QUALITY].map(|known| &known[PREFIX.len()..]);
        if let Some(name) = key.strip_prefix(PREFIX)
            && let Some(meant) = did_you_mean(name, names)
            && self.has_setting(key)
        {
            self.warn_of_setting(key, &format!("did you mean \"{PREFIX}{meant}\"?"));
        }
    }
}
