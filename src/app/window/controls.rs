//! Translating the window's events for the player's side.

use glam::{Vec2, vec2};
use tickstone_sim::Control;
use winit::event::{Ime, MouseButton, MouseScrollDelta, WindowEvent};

use super::keyboard::{Keyboard, read_layout};
use super::touch::Finger;
use crate::local::DeviceEvent;

const PIXELS_PER_NOTCH: f32 = 40.0;
/// In the order in which a browser numbers them.
const MOUSE_BUTTONS: [MouseButton; 5] =
    [MouseButton::Left, MouseButton::Middle, MouseButton::Right, MouseButton::Back, MouseButton::Forward];

/// What the player did, in a window of `size` pixels.
pub(super) fn translate(
    event: &WindowEvent,
    size: Vec2,
    keyboard: &mut Keyboard,
    finger: &mut Finger,
) -> Vec<DeviceEvent> {
    let translated = match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => return keyboard.translate(event),
        WindowEvent::Touch(touch) => return finger.translate(touch, size),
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
        // The layout may have been changed in another window.
        WindowEvent::Focused(true) => return read_layout(),
        WindowEvent::Focused(false) => {
            *keyboard = Keyboard::default();
            DeviceEvent::FocusLost
        }
        _ => return Vec::new(),
    };
    vec![translated]
}
