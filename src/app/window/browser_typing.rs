//! Stands in for `typing.rs` in a browser. While a text field has the focus, so has a hidden element of the page, which
//! brings up a phone's keyboard and takes what is pasted or composed.

use tickstone_platform::page;
use tickstone_ui::{Clipboard, Rect};
use winit::window::Window;

use crate::local::DeviceEvent;

#[derive(Default)]
pub(super) struct SystemClipboard {}

impl Clipboard for SystemClipboard {
    /// A page may not read the clipboard. The browser pastes by itself, and the text arrives as if it were typed.
    fn text(&mut self) -> Option<String> {
        None
    }

    fn set_text(&mut self, text: &str) {
        page::copy_text(text);
    }
}

#[derive(Default)]
pub(super) struct InputMethod {
    caret: Option<Rect>,
    composing: String,
}

impl InputMethod {
    /// `caret` is in pixels. The list of candidates opens beside it.
    pub(super) fn follow(&mut self, _: &Window, caret: Option<Rect>) {
        if std::mem::replace(&mut self.caret, caret) == caret {
            return;
        }
        match caret {
            Some(caret) => page::start_typing(caret.min.x, caret.min.y),
            None => page::stop_typing(),
        }
    }

    /// What has come through the hidden element since the last call.
    pub(super) fn take_events(&mut self) -> Vec<DeviceEvent> {
        let mut events = Vec::new();
        if let Some(text) = page::take_typed_text() {
            events.push(DeviceEvent::Committed(text));
        }
        let composing = page::composing_text();
        if composing != self.composing {
            events.push(DeviceEvent::Composing(composing.clone(), composing.len()..composing.len()));
            self.composing = composing;
        }
        events
    }
}
