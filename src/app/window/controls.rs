//! Passing the window's events to the menus, and turning the rest into input actions.

use glam::{Vec2, vec2};
use tickstone_sim::{ActionSample, Command, Control, InputMapper, Sim};
use tickstone_ui::{Ui, UiEvent, UiKey};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::gamepad::Gamepads;
use crate::runtime::play::is_idle;

const PIXELS_PER_NOTCH: f32 = 40.0;
/// In the order in which a browser numbers them.
const MOUSE_BUTTONS: [MouseButton; 5] =
    [MouseButton::Left, MouseButton::Middle, MouseButton::Right, MouseButton::Back, MouseButton::Forward];
/// The first character after Unicode's blocks of Latin letters.
const END_OF_LATIN: char = '\u{250}';

#[derive(Default)]
pub(super) struct Controls {
    mapper: InputMapper,
    gamepads: Gamepads,
    rewind_key: Option<Control>,
    pub(super) is_rewinding: bool,
    /// Whether the pointer is hidden and held, so that all of its movement is the game's.
    is_cursor_captured: bool,
    /// Where the pointer was last seen, in pixels.
    pointer: Vec2,
    /// The mouse buttons that are down, as bits. Moving a free pointer counts only while it drags.
    buttons_down: u8,
    is_shift_down: bool,
    /// What the menus have asked for.
    pub(super) menu_commands: Vec<Command>,
}

impl Controls {
    pub(super) fn new(rewind_key: Option<&str>) -> Self {
        Self { rewind_key: rewind_key.map(Control::key), ..Self::default() }
    }

    pub(super) fn handle(&mut self, sim: &Sim, event: &WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(sim, event),
            WindowEvent::ModifiersChanged(modifiers) => self.is_shift_down = modifiers.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => self.mouse_button(sim, *button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = vec2(position.x as f32, position.y as f32);
                if !self.is_cursor_captured {
                    self.offer_to_menus(sim, UiEvent::PointerMoved(self.pointer));
                }
            }
            WindowEvent::CursorLeft { .. } => {
                self.offer_to_menus(sim, UiEvent::PointerLeft);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match *delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                };
                self.mapper.turn_wheel(notches);
            }
            WindowEvent::Focused(false) => self.release_all(),
            _ => {}
        }
    }

    pub(super) fn move_mouse(&mut self, pixels: Vec2) {
        if self.is_cursor_captured || self.buttons_down != 0 {
            self.mapper.move_mouse(pixels);
        }
    }

    /// Every program gets a pad's events, so they count only while this window has the focus.
    pub(super) fn read_gamepads(&mut self, sim: &Sim, has_focus: bool) {
        // They are read in any case, so that they do not pile up.
        let changes = self.gamepads.changes();
        if !has_focus {
            return;
        }
        for (control, value) in changes {
            let is_taken = match control {
                Control::PadAxis(index) => self.offer_to_menus(sim, UiEvent::PadAxis(index, value)),
                Control::PadButton(index) if value > 0.5 => {
                    self.offer_to_rebinding(sim, &control) || self.offer_to_menus(sim, UiEvent::PadButton(index))
                }
                _ => false,
            };
            if !is_taken {
                self.mapper.set(&sim.input, control, value);
            }
        }
    }

    /// A captured pointer aims at the middle of the picture, so that a first-person game can use buttons in the world.
    pub(super) fn capture_cursor(&mut self, sim: &Sim, capture: bool, picture_size: Vec2) {
        let was_captured = std::mem::replace(&mut self.is_cursor_captured, capture);
        if capture {
            self.offer_to_menus(sim, UiEvent::PointerMoved(picture_size / 2.0));
        } else if was_captured {
            self.offer_to_menus(sim, UiEvent::PointerMoved(self.pointer));
        }
    }

    fn release_all(&mut self) {
        self.mapper.release_all();
        self.is_rewinding = false;
        self.buttons_down = 0;
    }

    pub(super) fn sample(&mut self, sim: &Sim) -> Vec<ActionSample> {
        self.mapper.sample(&sim.input)
    }

    /// Says whether a menu took the event.
    fn offer_to_menus(&mut self, sim: &Sim, event: UiEvent) -> bool {
        let response = sim.service::<Ui>().handle(sim, event);
        if let Some(command) = response.command {
            self.menu_commands.push(command);
        }
        response.consumed
    }

    /// Says whether an action that waits for a new control took this press.
    fn offer_to_rebinding(&mut self, sim: &Sim, pressed: &Control) -> bool {
        let Some(command) = sim.input.answer_rebinding(pressed) else { return false };
        self.menu_commands.push(command);
        true
    }

    /// A key goes to the first of these that wants it: a rebinding, the rewind key, a menu, and the game's actions.
    fn key(&mut self, sim: &Sim, event: &KeyEvent) {
        let name = key_name(event);
        let control = Control::key(&name);
        let is_down = event.state.is_pressed();

        if is_down && !event.repeat && self.offer_to_rebinding(sim, &control) {
            return;
        }
        if self.rewind_key.as_ref() == Some(&control) && !is_bound(sim, &control) {
            self.is_rewinding = is_down;
            return;
        }
        // Menus get a held key's repeats too, and actions do not.
        if is_down
            && let Some(menu_key) = UiKey::from_key_name(&name, self.is_shift_down)
            && self.offer_to_menus(sim, UiEvent::Key(menu_key))
        {
            return;
        }
        if !event.repeat {
            self.mapper.set(&sim.input, control, f32::from(is_down));
        }
    }

    fn mouse_button(&mut self, sim: &Sim, button: MouseButton, is_down: bool) {
        let Some(index) = MOUSE_BUTTONS.iter().position(|known| *known == button) else { return };
        let control = Control::MouseButton(index as u8);
        if is_down && self.offer_to_rebinding(sim, &control) {
            return;
        }

        if button == MouseButton::Left {
            let is_taken = self.offer_to_menus(sim, if is_down { UiEvent::PointerDown } else { UiEvent::PointerUp });
            // The game sees every release, so that a drag which ends over a menu does not stick.
            if is_taken && is_down {
                return;
            }
        }

        if is_down {
            self.buttons_down |= 1 << index;
        } else {
            self.buttons_down &= !(1 << index);
        }
        self.mapper.set(&sim.input, control, f32::from(is_down));
    }
}

/// Whether any action uses the control. This presses it on a spare mapper, and looks for an effect.
fn is_bound(sim: &Sim, control: &Control) -> bool {
    let mut mapper = InputMapper::default();
    mapper.set(&sim.input, control.clone(), 1.0);
    !is_idle(&mapper.sample(&sim.input))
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
