//! A canvas on a web page.

mod event_loop;
mod no_sharing;
mod surface;

pub use event_loop::{open_event_loop, run_event_loop};
pub use no_sharing::{AllocatedTexture, Allocator, Sharing};
pub use surface::{Surface, open_surfaceless};
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode};

/// What to do when there is no WebGL2.
pub const DRIVER_HELP: &str = "use a browser with WebGL2, and switch on its hardware acceleration";

/// It is empty: most browsers keep the layout to themselves.
pub fn keyboard_layout() -> Vec<(KeyCode, char)> {
    Vec::new()
}

/// What a key types with no modifier held. A browser tells only what it types now, so this is right for letters.
pub fn plain_key(event: &KeyEvent) -> Key {
    match &event.logical_key {
        Key::Character(text) => Key::Character(text.to_lowercase().into()),
        key => key.clone(),
    }
}
