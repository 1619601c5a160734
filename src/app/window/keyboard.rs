//! Naming the keys of a real keyboard, by their place and by their meaning.

use std::collections::BTreeMap;

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use crate::local::DeviceEvent;

/// The first character after Unicode's blocks of Latin letters.
const END_OF_LATIN: char = '\u{250}';

/// Both are browser names in lower case.
#[derive(Clone)]
struct KeyNames {
    place: String,
    meaning: String,
}

/// The keys that are down, as they were named then. The layout may have changed by their release.
#[derive(Default)]
pub(super) struct Keyboard(BTreeMap<PhysicalKey, KeyNames>);

impl Keyboard {
    /// The key itself, and then any text that it types.
    pub(super) fn translate(&mut self, event: &KeyEvent) -> Vec<DeviceEvent> {
        if !event.state.is_pressed() {
            return Vec::from_iter(self.release(event.physical_key));
        }
        let mut events = Vec::new();
        let plain_key = tickstone_gl::plain_key(event);
        let names = names_of(event.physical_key, &plain_key);
        if event.repeat {
            events.push(DeviceEvent::KeyRepeat(names.meaning));
        } else {
            // A browser does not say what a key would type without Shift.
            let is_shifted = self.0.values().any(|held| held.meaning == "shift");
            if !is_shifted
                && let Some(place) = place_of(event.physical_key)
                && let Some(character) = plain_key.to_text().and_then(|text| text.parse().ok())
            {
                events.push(DeviceEvent::KeyLabel(place, character));
            }
            self.0.insert(event.physical_key, names.clone());
            events.push(DeviceEvent::Key { place: names.place, meaning: names.meaning, is_down: true });
        }
        if let Some(text) = &event.text
            && !text.chars().any(char::is_control)
        {
            events.push(DeviceEvent::Text(text.to_string()));
        }
        events
    }

    /// Two keys may have one name, as the Shift keys do. That is down until both are up.
    fn release(&mut self, key: PhysicalKey) -> Option<DeviceEvent> {
        let KeyNames { place, meaning } = self.0.remove(&key)?;
        let is_still_held = self.0.values().any(|other| other.place == place);
        (!is_still_held).then_some(DeviceEvent::Key { place, meaning, is_down: false })
    }
}

/// The label of every key that types, where the system tells them. Elsewhere each is learnt when it is pressed.
pub(super) fn read_layout() -> Vec<DeviceEvent> {
    let mut events = Vec::new();
    for (key, character) in tickstone_gl::keyboard_layout() {
        if let Some(place) = place_of(key.into()) {
            events.push(DeviceEvent::KeyLabel(place, character));
        }
    }
    events
}

fn names_of(physical: PhysicalKey, plain_key: &Key) -> KeyNames {
    let place = place_of(physical);
    let meaning = match (plain_key, &place, physical) {
        (Key::Named(NamedKey::Space), ..) => " ".to_owned(),
        (Key::Named(name), ..) => format!("{name:?}"),
        (Key::Character(text), ..) if text.chars().all(|letter| letter < END_OF_LATIN) => text.to_string(),
        // On a layout without Latin letters, Ctrl+C is where a US keyboard has it.
        (_, Some(place), _) => place.clone(),
        (_, None, PhysicalKey::Code(code)) => format!("{code:?}"),
        (_, None, PhysicalKey::Unidentified(_)) => String::new(),
    };
    let meaning = meaning.to_lowercase();
    // The other keys keep their meaning, so that a Caps Lock which its owner has made an Escape is one.
    KeyNames { place: place.unwrap_or_else(|| meaning.clone()), meaning }
}

/// For a key that layouts differ in: what a US keyboard types there.
fn place_of(key: PhysicalKey) -> Option<String> {
    let PhysicalKey::Code(code) = key else { return None };
    let code_name = format!("{code:?}");
    let place = match code {
        KeyCode::Backquote => "`",
        KeyCode::Minus => "-",
        KeyCode::Equal => "=",
        KeyCode::BracketLeft => "[",
        KeyCode::BracketRight => "]",
        KeyCode::Backslash => "\\",
        KeyCode::Semicolon => ";",
        KeyCode::Quote => "'",
        KeyCode::Comma => ",",
        KeyCode::Period => ".",
        KeyCode::Slash => "/",
        // A US keyboard lacks these.
        KeyCode::IntlBackslash | KeyCode::IntlRo | KeyCode::IntlYen => &code_name,
        _ => code_name.strip_prefix("Key").or(code_name.strip_prefix("Digit"))?,
    };
    Some(place.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_the_place_that_a_us_keyboard_gives_it_and_the_meaning_that_its_layout_does() {
        let typing = |text: &str| Key::Character(text.into());
        for (code, key, place, meaning) in [
            (KeyCode::KeyW, typing("z"), "w", "z"),
            (KeyCode::KeyW, typing(","), "w", ","),
            (KeyCode::Digit2, typing("é"), "2", "é"),
            (KeyCode::KeyC, typing("с"), "c", "c"),
            (KeyCode::BracketLeft, Key::Dead(None), "[", "["),
            (KeyCode::CapsLock, NamedKey::Escape.into(), "escape", "escape"),
            (KeyCode::NumpadEnter, NamedKey::Enter.into(), "enter", "enter"),
        ] {
            let names = names_of(code.into(), &key);
            assert_eq!((&*names.place, &*names.meaning), (place, meaning));
        }
    }
}
