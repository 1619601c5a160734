//! The window's options that are kept as settings.

use super::handle::Local;
use super::window::WindowOptions;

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
        for key in [FULLSCREEN, SIZE, VSYNC, QUALITY] {
            if self.has_setting(key) {
                self.apply_window_setting(key);
            }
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
            _ => {}
        }
    }
}
