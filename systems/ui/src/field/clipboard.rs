//! Where text is copied to.

/// The system's clipboard, or something in its place.
pub trait Clipboard {
    /// What it holds, if that is text.
    fn text(&mut self) -> Option<String>;

    /// Replaces what it holds.
    fn set_text(&mut self, text: &str);
}

/// The clipboard of a game with no window.
#[derive(Default)]
struct MemoryClipboard(Option<String>);

impl Clipboard for MemoryClipboard {
    fn text(&mut self) -> Option<String> {
        self.0.clone()
    }

    fn set_text(&mut self, text: &str) {
        self.0 = Some(text.into());
    }
}

impl Default for Box<dyn Clipboard> {
    fn default() -> Self {
        Box::new(MemoryClipboard::default())
    }
}
