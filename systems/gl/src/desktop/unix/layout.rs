//! The keyboard's layout, from the X server. A Wayland desktop has one too, with the same layout.

use std::error::Error;

use winit::keyboard::{KeyCode, PhysicalKey};
use winit::platform::scancode::PhysicalKeyExtScancode;
use x11rb::protocol::xkb::{self, ID, KeySymMap, MapPart};
use xkeysym::Keysym;

/// What X adds to the kernel's number for a key.
const KEYCODE_OFFSET: u32 = 8;

/// The character that each key types in the present layout, with no modifier held. It is empty if that is not known.
pub fn keyboard_layout() -> Vec<(KeyCode, char)> {
    read_layout().unwrap_or_default()
}

fn read_layout() -> Result<Vec<(KeyCode, char)>, Box<dyn Error>> {
    let (server, _) = x11rb::connect(None)?;
    xkb::use_extension(&server, 1, 0)?.reply()?;
    let keyboard = ID::USE_CORE_KBD.into();
    let group = u8::from(xkb::get_state(&server, keyboard)?.reply()?.group);

    // One part in full. The zeros are the ranges of the parts that could be asked for in part.
    let (full, partial, modifiers) = (MapPart::KEY_SYMS, MapPart::default(), xkb::VMod::default());
    let map = xkb::get_map(&server, keyboard, full, partial, 0, 0, 0, 0, 0, 0, 0, 0, modifiers, 0, 0, 0, 0, 0, 0)?;
    let map = map.reply()?;

    let mut layout = Vec::new();
    for (keycode, symbols) in (u32::from(map.first_key_sym)..).zip(map.map.syms_rtrn.unwrap_or_default()) {
        if let PhysicalKey::Code(key) = PhysicalKey::from_scancode(keycode.saturating_sub(KEYCODE_OFFSET))
            && let Some(character) = plain_character(&symbols, group)
        {
            layout.push((key, character));
        }
    }
    Ok(layout)
}

/// A *group* is one of the layouts that the user switches between. A key has `width` symbols for each.
fn plain_character(symbols: &KeySymMap, group: u8) -> Option<char> {
    let groups = symbols.group_info & 0x0f;
    let first = usize::from(group.checked_rem(groups)?) * usize::from(symbols.width);
    match Keysym::new(*symbols.syms.get(first)?) {
        Keysym::dead_acute => Some('´'),
        Keysym::dead_circumflex => Some('^'),
        Keysym::dead_diaeresis => Some('¨'),
        Keysym::dead_grave => Some('`'),
        Keysym::dead_tilde => Some('~'),
        symbol => symbol.key_char(),
    }
}
