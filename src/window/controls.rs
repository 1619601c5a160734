//! From the window's events to the menus and to input actions.

use glam::{Vec2, vec2};
use tickstone_sim::{ActionSample, Command, Control, InputMapper, Sim};
use tickstone_ui::{Ui, UiEvent, UiKey};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::gamepad::Gamepads;
use crate::play::is_idle;

const PIXELS_PER_NOTCH: f32 = 40.0;

#[derive(Default)]
pub(super) struct Controls {
    mapper: InputMapper,
    gamepads: Gamepads,
    rewind_key: Option<Control>,
    pub(super) is_rewinding: bool,
    /// Whether the pointer is hidden and held, so that all of its movement is the game's.
    holds_cursor: bool,
    /// Where the pointer was last seen, in pixels.
    pointer: Vec2,
    /// The mouse buttons that are down, as bits. Moving a free pointer counts only while it drags.
    dragging: u8,
    shift: bool,
    /// What the menus have asked for.
    pub(super) commands: Vec<Command>,
}

impl Controls {
    pub(super) fn new(rewind_key: Option<&str>) -> Self {
        Self { rewind_key: rewind_key.map(Control::key), ..Self::default() }
    }

    pub(super) fn handle(&mut self, sim: &Sim, event: &WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(sim, event),
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => self.mouse_button(sim, *button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = vec2(position.x as f32, position.y as f32);
                if !self.holds_cursor {
                    self.offer(sim, UiEvent::PointerMoved(self.pointer));
                }
            }
            WindowEvent::CursorLeft { .. } => _ = self.offer(sim, UiEvent::PointerLeft),
            WindowEvent::MouseWheel { delta, .. } => self.mapper.turn_wheel(match *delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::Focused(false) => self.release_all(),
            _ => {}
        }
    }

    pub(super) fn move_mouse(&mut self, pixels: Vec2) {
        if self.holds_cursor || self.dragging != 0 {
            self.mapper.move_mouse(pixels);
        }
    }

    /// A pad speaks to every program, so it counts only while this window has the focus.
    pub(super) fn read_gamepads(&mut self, sim: &Sim, has_focus: bool) {
        for (control, value) in self.gamepads.changes().into_iter().filter(|_| has_focus) {
            let is_taken = match control {
                Control::PadAxis(index) => self.offer(sim, UiEvent::PadAxis(index, value)),
                Control::PadButton(index) if value > 0.5 => {
                    self.rebind(sim, &control) || self.offer(sim, UiEvent::PadButton(index))
                }
                _ => false,
            };
            if !is_taken {
                self.mapper.set(&sim.input, control, value);
            }
        }
    }

    /// A held pointer aims at the middle of the picture, so that a first-person game can use buttons in the world.
    pub(super) fn hold_cursor(&mut self, sim: &Sim, hold: bool, picture: Vec2) {
        if std::mem::replace(&mut self.holds_cursor, hold) || hold {
            self.offer(sim, UiEvent::PointerMoved(if hold { picture / 2.0 } else { self.pointer }));
        }
    }

    pub(super) fn release_all(&mut self) {
        self.mapper.release_all();
        (self.is_rewinding, self.dragging) = (false, 0);
    }

    pub(super) fn sample(&mut self, sim: &Sim) -> Vec<ActionSample> {
        self.mapper.sample(&sim.input)
    }

    /// Says whether a menu took the event.
    fn offer(&mut self, sim: &Sim, event: UiEvent) -> bool {
        let response = sim.service::<Ui>().handle(sim, event);
        self.commands.extend(response.command);
        response.consumed
    }

    /// Says whether an action that waits for a new control took this press.
    fn rebind(&mut self, sim: &Sim, pressed: &Control) -> bool {
        sim.input.answer_rebinding(pressed).map(|answer| self.commands.push(answer)).is_some()
    }

    fn key(&mut self, sim: &Sim, event: &KeyEvent) {
        let (name, is_down) = (key_name(event), event.state.is_pressed());
        let control = Control::key(&name);
        if is_down && !event.repeat && self.rebind(sim, &control) {
            return;
        }
        if self.rewind_key.as_ref() == Some(&control) && !is_bound(sim, &control) {
            self.is_rewinding = is_down;
            return;
        }
        let menu_key = UiKey::from_key_name(&name, self.shift).filter(|_| is_down);
        if !menu_key.is_some_and(|key| self.offer(sim, UiEvent::Key(key))) && !event.repeat {
            self.mapper.set(&sim.input, control, f32::from(is_down));
        }
    }

    fn mouse_button(&mut self, sim: &Sim, button: MouseButton, is_down: bool) {
        let order =
            [MouseButton::Left, MouseButton::Middle, MouseButton::Right, MouseButton::Back, MouseButton::Forward];
        let Some(index) = order.iter().position(|known| *known == button) else { return };
        if is_down && self.rebind(sim, &Control::MouseButton(index as u8)) {
            return;
        }
        let pointer = if is_down { UiEvent::PointerDown } else { UiEvent::PointerUp };
        if index == 0 && self.offer(sim, pointer) && is_down {
            return;
        }
        self.dragging = self.dragging & !(1 << index) | u8::from(is_down) << index;
        self.mapper.set(&sim.input, Control::MouseButton(index as u8), f32::from(is_down));
    }
}

fn is_bound(sim: &Sim, control: &Control) -> bool {
    let mut trial = InputMapper::default();
    trial.set(&sim.input, control.clone(), 1.0);
    !is_idle(&trial.sample(&sim.input))
}

/// The key's browser name in lower case. On a layout without Latin letters, that of its place on a US keyboard.
fn key_name(event: &KeyEvent) -> String {
    match (event.key_without_modifiers(), event.physical_key) {
        (Key::Named(winit::keyboard::NamedKey::Space), _) => " ".to_owned(),
        (Key::Named(name), _) => format!("{name:?}"),
        (Key::Character(text), _) if text.chars().all(|letter| letter < '\u{250}') => text.to_string(),
        (_, PhysicalKey::Code(code)) => {
            format!("{code:?}").trim_start_matches("Key").trim_start_matches("Digit").to_owned()
        }
        (_, PhysicalKey::Unidentified(_)) => String::new(),
    }
    .to_lowercase()
}
