//! Translating the window's events for the player's side.

use glam::{Vec2, vec2};
use tickstone_sim::Control;
use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::local::DeviceEvent;

const PIXELS_PER_NOTCH: f32 = 40.0;
/// In the order in which a browser numbers them.
const MOUSE_BUTTONS: [MouseButton; 5] =
    [MouseButton::Left, MouseButton::Middle, MouseButton::Right, MouseButton::Back, MouseButton::Forward];
/// The first character after Unicode's blocks of Latin letters.
const END_OF_LATIN: char = '\u{250}';

/// What the player did, in a window of `size` pixels.
pub(super) fn translate(event: &WindowEvent, size: Vec2) -> Vec<DeviceEvent> {
    let translated = match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => return translate_key(event),
        WindowEvent::MouseInput { state, button, .. } => {
            let Some(index) = MOUSE_BUTTONS.iter().position(|known| known == button) else { return Vec::new() };
            DeviceEvent::Control(Control::MouseButton(index as u8), f32::from(state.is_pressed()))
        }
        WindowEvent::CursorMoved { position, .. } => {
            DeviceEvent::Pointer(Some(vec2(position.x as f32, position.y as f32) / size.max(Vec2::ONE)))
        }
        WindowEvent::CursorLeft { .. } => DeviceEvent::Pointer(None),
        WindowEvent::MouseWheel { delta, .. } => DeviceEvent::Wheel(match *delta {
            MouseScrollDelta::LineDelta(x, y) => vec2(-x, y),
            MouseScrollDelta::PixelDelta(pixels) => vec2(-pixels.x as f32, pixels.y as f32) / PIXELS_PER_NOTCH,
        }),
        WindowEvent::Ime(Ime::Preedit(text, selection)) => {
            let (start, end) = selection.unwrap_or((text.len(), text.len()));
            DeviceEvent::Composing(text.clone(), start..end)
        }
        WindowEvent::Ime(Ime::Disabled) => DeviceEvent::Composing(String::new(), 0..0),
        WindowEvent::Ime(Ime::Commit(text)) => DeviceEvent::Committed(text.clone()),
        WindowEvent::Focused(false) => DeviceEvent::FocusLost,
        _ => return Vec::new(),
    };
    vec![translated]
}

/// The key itself, and then any text that it types.
fn translate_key(event: &KeyEvent) -> Vec<DeviceEvent> {
    let name = key_name(event);
    let mut events = Vec::new();
    if event.repeat {
        events.push(DeviceEvent::KeyRepeat(name));
    } else {
        events.push(DeviceEvent::Control(Control::key(&name), f32::from(event.state.is_pressed())));
    }
    if event.state.is_pressed()
        && let Some(text) = &event.text
        && !text.chars().any(char::is_control)
    {
        events.push(DeviceEvent::Text(text.to_string()));
    }
    events
}

/// The key's browser name in lower case. On a layout without Latin letters, that of its place on a US keyboard.
fn key_name(event: &KeyEvent) -> String {
    let name = match (event.key_without_modifiers(), event.physical_key) {
        (Key::Named(NamedKey::Space), _) => " ".to_owned(),
        (Key::Named(name), _) => format!("{name:?}"),
        (Key::Character(text), _) if text.chars().all(|letter| letter < END_OF_LATIN) => text.to_string(),
        (_, PhysicalKey::Code(code)) => {
            format!("{code:?}").trim_start_matches("Key").trim_start_matches("Digit").to_owned()
        }
        (_, PhysicalKey::Unidentified(_)) => String::new(),
    };
    name.to_lowercase()
}
