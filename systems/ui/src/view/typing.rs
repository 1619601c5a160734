//! What keys, text and the pointer do to the text field that has the focus.
//!
//! The player sees each edit at once, in a copy of the text. The game gets it through the journal, which may take some
//! ticks. Once the game has every edit, its text counts again, so that a script can clear or correct the field.

use tickstone_sim::Sim;

use super::edited_field::{AwaitedEdits, EditedField, Press};
use super::event::{TextEvent, UiKey};
use super::input::Reaction;
use super::presenter::Presenter;
use super::target::{Slot, Target};
use crate::activation::Activation;
use crate::field::{EditKey, LineEditor, Splice};
use crate::rect::Rect;

/// After this many seconds, edits that the game has not taken count as lost, as a spectator's are.
const EDIT_TIMEOUT: f64 = 2.0;
/// A press within this many seconds and pixels of the last one makes a double click.
const DOUBLE_CLICK_SECONDS: f64 = 0.4;
const DOUBLE_CLICK_PIXELS: f32 = 5.0;

impl Presenter {
    /// Starts or ends the editing of a field as the focus moves, and takes in what the game has done to it.
    pub(super) fn update_edited_field(&mut self) {
        let focused = self.focused.as_ref().and_then(Target::as_control);
        self.edited.take_if(|field| Some(&field.key) != focused);
        // A field that is scrolled far out of view has no slot, and keeps its caret.
        let Some(slot) = self.focused_slot() else { return };
        let key = self.key_at(slot);
        let layout = &self.layouts[slot.layout];
        let placed = &layout.placed()[slot.index];
        if !placed.control.is_text_field() {
            self.edited = None;
            return;
        }

        let now = self.seconds;
        let field = self.edited.get_or_insert_with(|| EditedField::new(key, placed, now));
        field.awaited.take_if(|awaited| {
            layout.source.gui.edits >= awaited.count || !(0.0..EDIT_TIMEOUT).contains(&(now - awaited.since))
        });
        let text = if field.awaited.is_none() { Some(placed.control.text.as_str()) } else { None };
        field.editor.max_length = placed.control.length_limit();
        if field.editor.follow(text, &placed.style.font, placed.control.password) {
            field.revision += 1;
        }
        field.offset = placed.line_offset(&field.editor, field.offset);
    }

    pub(super) fn handle_text(&mut self, sim: &Sim, event: TextEvent) -> Reaction {
        let Some(field) = &self.edited else { return Reaction::IGNORED };
        match event {
            TextEvent::Typed(_) if self.modifiers.is_shortcut() => Reaction::CONSUMED,
            TextEvent::Typed(text) | TextEvent::Committed(text) => self.edit(sim, &mut |editor| editor.insert(text)),
            TextEvent::Composing { text, selection } => self.edit(sim, &mut |editor| {
                editor.compose(text, selection.clone());
                None
            }),
            // Until it commits, the keys are the input method's.
            TextEvent::Key { .. } if field.editor.is_composing() => Reaction::CONSUMED,
            TextEvent::Key { name, is_repeat } => self.press_field_key(sim, name, is_repeat),
        }
    }

    /// If a text field is under the pointer's press, gives it the focus and puts the caret there.
    pub(super) fn press_field(&mut self, sim: &Sim) -> bool {
        let Some(slot) = self.held_field() else { return false };
        let key = self.key_at(slot);
        self.edited.take_if(|field| field.key != key);
        // A field that takes the focus scrolls to its caret, but the player has aimed at what it showed before.
        let shown_offset = self.edited.as_ref().map_or(self[slot].resting_line_offset(), |field| field.offset);
        self.focused = Some(Target::Control(key));
        self.update_edited_field();
        if let Some(field) = &mut self.edited {
            field.offset = shown_offset;
        }

        let (Some(x), Some(pixel)) = (self.pointer_along_line(sim, slot), self.pointer) else { return true };
        let Some(field) = &mut self.edited else { return true };

        let last = field.last_press.take().filter(|last| {
            self.seconds - last.seconds < DOUBLE_CLICK_SECONDS && last.pixel.distance(pixel) < DOUBLE_CLICK_PIXELS
        });
        let clicks = last.map_or(1, |last| last.clicks % 3 + 1);
        field.editor.compose("", 0..0);
        let selected = match clicks {
            1 => None,
            2 => Some(field.editor.word_at(x)),
            _ => Some(0..field.editor.text().len()),
        };
        match &selected {
            Some(bytes) => field.editor.select_between(bytes, bytes),
            None => field.editor.point_at(x, self.modifiers.shift),
        }
        field.last_press = Some(Press { pixel, seconds: self.seconds, clicks, selected });
        field.touch(self.seconds);
        true
    }

    /// If a text field is held, selects up to the pointer: by words, after a double click.
    pub(super) fn drag_selection(&mut self, sim: &Sim) {
        let Some(x) = self.held_field().and_then(|slot| self.pointer_along_line(sim, slot)) else { return };
        let Some(field) = self.edited.as_mut().filter(|field| !field.editor.is_composing()) else { return };
        match field.last_press.as_ref().map(|press| (press.clicks, &press.selected)) {
            Some((2, Some(word))) => field.editor.select_between(word, &field.editor.word_at(x)),
            Some((1, _)) => field.editor.point_at(x, true),
            _ => return,
        }
        field.touch(self.seconds);
    }

    /// The pixels of the caret, if an input method should serve the focused field. None is shown a password.
    pub(super) fn caret_pixels(&self, sim: &Sim) -> Option<Rect> {
        let field = self.edited.as_ref()?;
        let slot = self.focused_slot().filter(|&slot| !self[slot].control.password)?;
        let layout = &self.layouts[slot.layout];
        if !layout.is_fullscreen() {
            return self.pixels_of(sim, slot);
        }
        Some(layout.to_pixels(self[slot].caret_rect(&field.editor, field.offset), self.view.size))
    }

    fn press_field_key(&mut self, sim: &Sim, name: &str, is_repeat: bool) -> Reaction {
        if let Some(key) = EditKey::from_key_name(name, self.modifiers) {
            let mut clipboard = std::mem::take(&mut self.clipboard);
            let reaction = self.edit(sim, &mut |editor| editor.press(key, &mut *clipboard));
            self.clipboard = clipboard;
            return reaction;
        }
        match UiKey::from_key_name(name, self.modifiers.shift) {
            // The Enter that opened a chat may still be down.
            Some(UiKey::Activate | UiKey::Grab) if name != "enter" || is_repeat => Reaction::CONSUMED,
            Some(UiKey::Cancel) => self.press_keyboard_key(sim, UiKey::Cancel),
            Some(key) => Reaction { consumed: true, ..self.press_keyboard_key(sim, key) },
            None => Reaction::CONSUMED,
        }
    }

    /// Changes the edited field, and sends the game any change to its text.
    fn edit(&mut self, sim: &Sim, change: &mut dyn FnMut(&mut LineEditor) -> Option<Splice>) -> Reaction {
        self.bring_focus_back(sim);
        let Some(field) = &mut self.edited else { return Reaction::IGNORED };
        field.touch(self.seconds);
        let Some(Splice { characters, text }) = change(&mut field.editor) else { return Reaction::CONSUMED };

        let gui = self.layouts.iter().find(|layout| layout.has(&field.key)).map(|layout| &layout.source.gui);
        let count = field.awaited.as_ref().map(|awaited| awaited.count).or(gui.map(|gui| gui.edits)).unwrap_or(0);
        field.awaited = Some(AwaitedEdits { count: count + 1, since: self.seconds });
        Reaction::activate(field.key.side, Activation::Edit(field.key.id.clone(), characters, text))
    }

    fn held_field(&self) -> Option<Slot> {
        self.slot_of(self.pressed.as_ref()?.as_control()?).filter(|&slot| self[slot].control.is_text_field())
    }

    /// The ems from the left end of the edited line to the pointer.
    fn pointer_along_line(&self, sim: &Sim, slot: Slot) -> Option<f32> {
        let pointer = self.pointer_in_gui(sim, &self.layouts[slot.layout])?;
        Some((pointer.x - self[slot].content.min.x) / self[slot].style.font_size - self.edited.as_ref()?.offset)
    }
}
