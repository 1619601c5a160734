//! What a text field needs of the window system: the clipboard, and an input method.

use tickstone_ui::{Clipboard, Rect};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::window::Window;

use crate::local::DeviceEvent;

/// The system's clipboard. Where that cannot be reached, text is still copied and pasted within the game.
#[derive(Default)]
pub(super) struct SystemClipboard {
    /// Opened on first use, since on X11 it takes a connection and a thread.
    system: Option<arboard::Clipboard>,
    copied: Option<String>,
}

impl SystemClipboard {
    fn system(&mut self) -> Option<&mut arboard::Clipboard> {
        if self.system.is_none() {
            self.system = arboard::Clipboard::new().ok();
        }
        self.system.as_mut()
    }
}

impl Clipboard for SystemClipboard {
    fn text(&mut self) -> Option<String> {
        self.copied.clone().or_else(|| self.system()?.get_text().ok())
    }

    fn set_text(&mut self, text: &str) {
        let is_copied = self.system().is_some_and(|system| system.set_text(text).is_ok());
        self.copied = if is_copied { None } else { Some(text.into()) };
    }
}

/// Lets the player's input method run only while a text field has the focus. It would take the game's keys otherwise.
#[derive(Default)]
pub(super) struct InputMethod {
    caret: Option<Rect>,
}

impl InputMethod {
    /// There are none: winit delivers them with the window's events.
    pub(super) fn take_events(&mut self) -> Vec<DeviceEvent> {
        Vec::new()
    }

    /// `caret` is in pixels. The list of candidates opens beside it.
    pub(super) fn follow(&mut self, window: &Window, caret: Option<Rect>) {
        let last = std::mem::replace(&mut self.caret, caret);
        if caret.is_some() != last.is_some() {
            window.set_ime_allowed(caret.is_some());
        }
        if let Some(mut caret) = caret.filter(|_| caret != last) {
            // X11 ignores the size, and would open the list over the line.
            if cfg!(target_os = "linux") {
                caret.min.y = caret.max.y - 1.0;
            }
            let size = caret.size();
            window.set_ime_cursor_area(
                PhysicalPosition::new(caret.min.x, caret.min.y),
                PhysicalSize::new(size.x, size.y),
            );
        }
    }
}
