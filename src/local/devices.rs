//! Where each event of the keyboard, pointer and pads goes: to a rebinding, a text field, a menu, or the input actions.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec2;
use tickstone_sim::{ActionSample, Command, Control, Input, InputMapper, Sim};
use tickstone_ui::{Modifiers, Response, TextEvent, Ui, UiEvent, UiKey};

use super::frame::Frame;
use super::labels::{KeyLabels, is_place};

/// Something that the player did. A window and an input list both speak in these.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DeviceEvent {
    /// The pointer is here, from (0, 0) at the top left to (1, 1), or has left the window.
    Pointer(Option<Vec2>),
    /// The mouse has moved this many pixels, whether or not the pointer could follow.
    MouseMotion(Vec2),
    /// Notches, to the right and away from the player.
    Wheel(Vec2),
    /// A key, button or axis has a new value.
    Control(Control, f32),
    /// A key of a real keyboard went down or up. Actions go by its `place`, and menus and shortcuts by its `meaning`.
    Key { place: String, meaning: String, is_down: bool },
    /// The key at this place types this character.
    KeyLabel(String, char),
    /// A held key, named by its meaning, repeats. Menus get this, and actions do not.
    KeyRepeat(String),
    /// Characters were typed.
    Text(String),
    /// An input method's unfinished text, and the bytes of it that are selected.
    Composing(String, Range<usize>),
    /// An input method has finished this text.
    Committed(String),
    /// The window has lost the focus, so every control counts as released.
    FocusLost,
}

impl DeviceEvent {
    /// The control that this presses, as a binding would name it.
    pub(super) fn pressed_control(&self) -> Option<Control> {
        match self {
            Self::Control(control, value) if *value > 0.5 => Some(control.clone()),
            Self::Key { place, is_down: true, .. } => Some(Control::key(place)),
            _ => None,
        }
    }
}

/// Whether the player's hands are off the controls.
pub(crate) fn is_idle(samples: &[ActionSample]) -> bool {
    samples.iter().all(|sample| *sample == ActionSample::default())
}

/// Turns controls into actions for one reader: the game, which samples once a tick, or local code, once a frame.
#[derive(Default)]
pub(super) struct Sampler {
    mapper: InputMapper,
    last: Vec<ActionSample>,
}

impl Sampler {
    /// Every action, in the order of `Input::actions`.
    pub(super) fn sample(&mut self, input: &Input) -> Vec<ActionSample> {
        self.mapper.sample(input)
    }

    /// `samples`, without the actions that were at rest last time and still are. An input list may be holding those.
    pub(super) fn touched(&mut self, samples: &[ActionSample]) -> Vec<Option<ActionSample>> {
        let at_rest = ActionSample::default();
        let mut touched = Vec::new();
        for (index, &sample) in samples.iter().enumerate() {
            let is_touched = sample != at_rest || self.last.get(index).is_some_and(|last| *last != at_rest);
            touched.push(is_touched.then_some(sample));
        }
        samples.clone_into(&mut self.last);
        touched
    }
}

/// The state of the player's devices.
pub(super) struct Devices {
    frame: Rc<Frame>,
    labels: Rc<KeyLabels>,
    pub(super) for_ticks: Sampler,
    pub(super) for_frames: Sampler,
    /// What the menus have asked of the player's own `Sim`.
    pub(super) own_commands: Vec<Command>,
    /// False until the first event, so that a run with no devices does not pay for sampling them.
    pub(super) are_in_use: bool,
    pub(super) rewind_key: Option<Control>,
    pub(super) is_rewinding: bool,
    /// Whether the pointer is hidden and held, so that all of its movement is the game's.
    is_captured: bool,
    /// Where the pointer was last seen, which is where it returns after a capture.
    free_pointer: Option<Vec2>,
    /// The mouse buttons that are down, as bits. Moving a free pointer counts only while it drags.
    buttons_down: u8,
    modifiers: Modifiers,
}

impl Devices {
    pub(super) fn new(own: &Sim) -> Self {
        Self {
            frame: own.service(),
            labels: own.service(),
            for_ticks: Sampler::default(),
            for_frames: Sampler::default(),
            own_commands: Vec::new(),
            are_in_use: false,
            rewind_key: None,
            is_rewinding: false,
            is_captured: false,
            free_pointer: None,
            buttons_down: 0,
            modifiers: Modifiers::default(),
        }
    }

    /// `input` has this player's bindings.
    pub(super) fn handle(&mut self, game: &Sim, input: &Input, event: DeviceEvent) {
        self.are_in_use = true;
        match event {
            DeviceEvent::Pointer(place) => {
                self.free_pointer = place;
                self.place_pointer(game);
            }
            DeviceEvent::MouseMotion(pixels) => {
                if self.is_captured || self.buttons_down != 0 {
                    for mapper in self.mappers() {
                        mapper.move_mouse(pixels);
                    }
                }
            }
            DeviceEvent::Wheel(notches) => {
                if !self.offer_to_menus(game, UiEvent::Wheel(notches)) {
                    for mapper in self.mappers() {
                        mapper.turn_wheel(notches.y);
                    }
                }
            }
            DeviceEvent::Control(control, value) => self.change(game, input, &control, &control, value),
            DeviceEvent::Key { place, meaning, is_down } => {
                self.change(game, input, &Control::key(&place), &Control::key(&meaning), f32::from(is_down));
            }
            DeviceEvent::KeyLabel(place, character) => self.labels.learn(place, character),
            DeviceEvent::KeyRepeat(name) => {
                if !self.offer_to_field(game, TextEvent::Key { name: &name, is_repeat: true }) {
                    self.offer_key_to_menus(game, &name);
                }
            }
            DeviceEvent::Text(text) => {
                if !self.offer_to_field(game, TextEvent::Typed(&text)) {
                    self.frame.text.borrow_mut().push_str(&text);
                }
            }
            DeviceEvent::Composing(text, selection) => {
                self.offer_to_field(game, TextEvent::Composing { text: &text, selection });
            }
            DeviceEvent::Committed(text) => _ = self.offer_to_field(game, TextEvent::Committed(&text)),
            DeviceEvent::FocusLost => {
                for mapper in self.mappers() {
                    mapper.release_all();
                }
                self.is_rewinding = false;
                self.modifiers = Modifiers::default();
                game.service::<Ui>().set_modifiers(self.modifiers);
                self.buttons_down = 0;
            }
        }
    }

    /// `meaning` is `control` itself, except for a key that types something else than on a US keyboard.
    fn change(&mut self, game: &Sim, input: &Input, control: &Control, meaning: &Control, value: f32) {
        if value.abs() > 0.5 {
            self.labels.prefers_gamepad.set(matches!(control, Control::PadButton(_) | Control::PadAxis(_)));
        }
        if self.is_taken(game, input, control, meaning, value) {
            return;
        }
        self.set(input, control, value);
        // A binding to a character that names no place, such as "é", is to the key that types it.
        if meaning != control && matches!(meaning, Control::Key(name) if !is_place(name)) {
            self.set(input, meaning, value);
        }
    }

    /// Holds an action at `value`, and says whether there is such an action.
    pub(super) fn drive(&mut self, input: &Input, action: &str, value: Vec2) -> bool {
        self.are_in_use = true;
        self.mappers().into_iter().all(|mapper| mapper.drive(input, action, value))
    }

    pub(super) fn capture_pointer(&mut self, game: &Sim, capture: bool) {
        let was_captured = std::mem::replace(&mut self.is_captured, capture);
        if capture || was_captured {
            self.place_pointer(game);
        }
    }

    /// A captured pointer aims at the middle of the picture, so that a first-person game can use buttons in the world.
    fn place_pointer(&mut self, game: &Sim) {
        let place = if self.is_captured { Some(Vec2::splat(0.5)) } else { self.free_pointer };
        self.frame.pointer.set(place);
        let event = match place {
            Some(place) => UiEvent::PointerMoved(place * self.frame.size.get()),
            None => UiEvent::PointerLeft,
        };
        self.offer_to_menus(game, event);
    }

    /// Offers a change to each of these in turn, and says whether one took it: a rebinding, a text field, the rewind
    /// key, the menus.
    ///
    /// Menus never take a release, so that a drag which ends over one does not stick.
    fn is_taken(&mut self, game: &Sim, input: &Input, control: &Control, meaning: &Control, value: f32) -> bool {
        let is_down = value > 0.5;
        if let Control::Key(name) = meaning {
            self.note_modifier(game, name, is_down);
        }
        if is_down && let Some(command) = game.input.answer_rebinding(control) {
            self.frame.sent.borrow_mut().push(command);
            return true;
        }
        if is_down
            && let Control::Key(name) = meaning
            && self.offer_to_field(game, TextEvent::Key { name, is_repeat: false })
        {
            return true;
        }
        if self.rewind_key.as_ref() == Some(control) && !is_bound(input, control) {
            self.is_rewinding = is_down;
            return true;
        }
        match *meaning {
            Control::Key(ref name) if is_down => self.offer_key_to_menus(game, name),
            Control::MouseButton(0) if is_down => self.offer_to_menus(game, UiEvent::PointerDown),
            Control::MouseButton(0) => {
                self.offer_to_menus(game, UiEvent::PointerUp);
                false
            }
            Control::PadButton(index) if is_down => self.offer_to_menus(game, UiEvent::PadButton(index)),
            Control::PadAxis(index) => self.offer_to_menus(game, UiEvent::PadAxis(index, value)),
            _ => false,
        }
    }

    fn note_modifier(&mut self, game: &Sim, key: &str, is_down: bool) {
        match key {
            "shift" => self.modifiers.shift = is_down,
            "control" => self.modifiers.control = is_down,
            "alt" => self.modifiers.alt = is_down,
            "meta" | "super" => self.modifiers.meta = is_down,
            _ => return,
        }
        game.service::<Ui>().set_modifiers(self.modifiers);
    }

    fn set(&mut self, input: &Input, control: &Control, value: f32) {
        if let Control::MouseButton(index @ 0..8) = *control {
            self.buttons_down &= !(1 << index);
            self.buttons_down |= u8::from(value > 0.5) << index;
        }
        for mapper in self.mappers() {
            mapper.set(input, control.clone(), value);
        }
    }

    fn mappers(&mut self) -> [&mut InputMapper; 2] {
        [&mut self.for_ticks.mapper, &mut self.for_frames.mapper]
    }

    fn offer_key_to_menus(&mut self, game: &Sim, name: &str) -> bool {
        match UiKey::from_key_name(name, self.modifiers.shift) {
            Some(key) => self.offer_to_menus(game, UiEvent::Key(key)),
            None => false,
        }
    }

    /// Says whether a menu took the event.
    fn offer_to_menus(&mut self, game: &Sim, event: UiEvent) -> bool {
        self.pass_on(game.service::<Ui>().handle(game, event))
    }

    /// Says whether a text field has the focus, and took the event.
    fn offer_to_field(&mut self, game: &Sim, event: TextEvent) -> bool {
        self.pass_on(game.service::<Ui>().handle_text(game, event))
    }

    fn pass_on(&mut self, response: Response) -> bool {
        self.frame.sent.borrow_mut().extend(response.command);
        self.own_commands.extend(response.local_command);
        response.consumed
    }
}

/// Whether any action uses the control. This presses it on a spare mapper, and looks for an effect.
fn is_bound(input: &Input, control: &Control) -> bool {
    let mut mapper = InputMapper::default();
    mapper.set(input, control.clone(), 1.0);
    !is_idle(&mapper.sample(input))
}
