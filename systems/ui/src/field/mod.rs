//! The editing of a text field, which is presentation. Only each change to the text enters the simulation.

mod clipboard;
mod editor;
mod keys;
mod line_editor;

pub use clipboard::Clipboard;
pub(crate) use editor::{Splice, is_allowed};
pub(crate) use keys::EditKey;
pub use keys::Modifiers;
pub(crate) use line_editor::{LineEditor, masked};
