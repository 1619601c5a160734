//! The command by which a click on a control enters the simulation.

use std::ops::Range;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::is_visible;
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Command, Message, Sim};

use crate::gui::{Control, ControlId, ControlKind};
use crate::gui3d::Button3d;

/// The command's name in the journal.
pub(crate) const COMMAND: &str = "ui";
/// The same for any player but 0, whose number comes before the activation.
pub(crate) const COMMAND_WITH_PLAYER: &str = "ui of player";
/// The key presses that take a slider with no `step` from end to end.
const NUDGES_END_TO_END: f32 = 20.0;

/// A click on a control, a move of a slider, a choice from a list, a drop, or an edit of a text field.
///
/// It names the control and not a place, so it replays at any window size, and with no window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "click")]
pub enum Activation {
    /// Presses a button or flips a toggle.
    Click(ControlId),
    /// Drags a slider to a value.
    Slide(ControlId, f32),
    /// Moves a slider by a number of steps.
    Nudge(ControlId, i32),
    /// Presses an entity's [`Button3d`].
    Click3d(Entity),
    /// Picks the option with this index from a drop-down list.
    Choose(ControlId, u32),
    /// Drops the first control on the second.
    Drop(ControlId, ControlId),
    /// Replaces these characters of a text field's text, counted from 0. `0..u32::MAX` is all of it.
    Edit(ControlId, Range<u32>, String),
    /// Presses Enter in a text field.
    Submit(ControlId),
}

impl Activation {
    /// The command by which `player` does this. `Command::from` gives player 0's.
    pub fn by_player(self, player: u8) -> Command {
        if player == 0 {
            return self.into();
        }
        Command::custom(COMMAND_WITH_PLAYER, Value::of(&(player, self)).expect("derived serialisation does not fail"))
    }

    pub(crate) fn entity(&self) -> Entity {
        match self {
            Self::Click(id) | Self::Slide(id, _) | Self::Nudge(id, _) | Self::Choose(id, _) | Self::Drop(_, id) => {
                id.entity
            }
            Self::Edit(id, ..) | Self::Submit(id) => id.entity,
            Self::Click3d(entity) => *entity,
        }
    }
}

impl From<Activation> for Command {
    fn from(activation: Activation) -> Self {
        Self::custom(COMMAND, Value::of(&activation).expect("derived serialisation does not fail"))
    }
}

/// The event, for Rust systems, that the player used a control. Scripts get a [`Message`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("clicked", "on_click"))]
pub struct ControlUsed {
    /// The entity that has the GUI or the 3D button.
    pub entity: Entity,
    /// The name of the control or the 3D button.
    pub name: Arc<str>,
    /// The new value of a toggle, a slider or a drop-down list.
    pub value: f32,
    /// What was dropped on it, if that is what happened. The engine moves neither control.
    #[serde(default, serialize_with = "tickstone_data::added")]
    pub dropped: Option<ControlId>,
    /// Who did it.
    #[serde(default, serialize_with = "tickstone_data::added")]
    pub player: u8,
    /// The text of a text field in which Enter was pressed.
    #[serde(default, serialize_with = "tickstone_data::added")]
    pub text: Option<Arc<str>>,
}

/// Whether the controls of an entity respond at all.
pub(crate) fn can_be_used(sim: &Sim, entity: Entity) -> bool {
    sim.is_alive(entity) && is_visible(&sim.world, entity) && !sim.scene_status().is_loading
}

pub(crate) fn apply_command(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    apply(sim, 0, data.to()?)
}

pub(crate) fn apply_command_with_player(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    let (player, activation) = data.to()?;
    apply(sim, player, activation)
}

/// Applies a journalled [`Activation`].
///
/// A control may have gone since the frame in which it was clicked. That is no error: the click is dropped.
fn apply(sim: &mut Sim, player: u8, activation: Activation) -> Result<(), Diagnostic> {
    match &activation {
        Activation::Click(id) | Activation::Slide(id, _) | Activation::Nudge(id, _) | Activation::Choose(id, _) => {
            activate_control(sim, player, id, &activation)
        }
        Activation::Drop(dragged, onto) => drop_control(sim, player, dragged, onto),
        Activation::Edit(id, characters, typed) => edit_field(sim, id, characters, typed),
        Activation::Submit(id) => submit_field(sim, player, id),
        Activation::Click3d(entity) => {
            click_button_3d(sim, player, *entity);
            Ok(())
        }
    }
}

/// The control's fields, unless it or anything around it has gone, or is hidden or disabled.
fn usable_control(sim: &Sim, id: &ControlId) -> Option<Control> {
    let is_usable = id.inspect(sim, |lineage| lineage.iter().all(|control| control.visible && control.enabled))?;
    if is_usable && can_be_used(sim, id.entity) { id.fields(sim).ok() } else { None }
}

fn activate_control(sim: &mut Sim, player: u8, id: &ControlId, activation: &Activation) -> Result<(), Diagnostic> {
    let Some(control) = usable_control(sim, id) else { return Ok(()) };
    let Some(value) = value_after(&control, activation) else { return Ok(()) };

    // A drag sends a command for each move of the pointer, and most leave a stepped slider where it was.
    if matches!(control.kind, ControlKind::Slider | ControlKind::Dropdown) && value == control.value {
        return Ok(());
    }
    id.set_fields(sim, Control { value, ..control.clone() })?;
    sim.emit(ControlUsed { entity: id.entity, name: id.name.clone(), value, dropped: None, text: None, player });
    let payload = match control.kind {
        ControlKind::Toggle => Value::Bool(value != 0.0),
        ControlKind::Slider => value.into(),
        ControlKind::Dropdown => Value::Int(value as i64),
        _ => Value::Null,
    };
    send_message(sim, player, id, &control, payload)
}

fn drop_control(sim: &mut Sim, player: u8, dragged_id: &ControlId, id: &ControlId) -> Result<(), Diagnostic> {
    let (Some(dragged), Some(control)) = (usable_control(sim, dragged_id), usable_control(sim, id)) else {
        return Ok(());
    };
    if dragged_id == id || !dragged.is_draggable() || !control.accepts.contains(&dragged.drag) {
        return Ok(());
    }
    let dropped = Some(dragged_id.clone());
    sim.emit(ControlUsed {
        entity: id.entity,
        name: id.name.clone(),
        value: control.value,
        dropped,
        text: None,
        player,
    });
    send_message(sim, player, id, &control, dragged_id.name.clone().into())
}

fn edit_field(sim: &mut Sim, id: &ControlId, characters: &Range<u32>, typed: &str) -> Result<(), Diagnostic> {
    id.count_edit(sim);
    let Some(field) = usable_control(sim, id).filter(Control::is_text_field) else { return Ok(()) };
    id.set_fields(sim, Control { text: field.spliced_text(characters, typed), ..field })
}

fn submit_field(sim: &mut Sim, player: u8, id: &ControlId) -> Result<(), Diagnostic> {
    let Some(field) = usable_control(sim, id).filter(Control::is_text_field) else { return Ok(()) };
    let text = Some(field.text.as_str().into());
    sim.emit(ControlUsed { entity: id.entity, name: id.name.clone(), value: 0.0, dropped: None, text, player });
    send_message(sim, player, id, &field, field.text.as_str().into())
}

/// The control's new value, or `None` if it does not respond to this kind of activation.
fn value_after(control: &Control, activation: &Activation) -> Option<f32> {
    match (control.kind, activation) {
        (ControlKind::Button, Activation::Click(_)) => Some(control.value),
        (ControlKind::Toggle, Activation::Click(_)) => Some(f32::from(!control.is_on())),
        (ControlKind::Slider, &Activation::Slide(_, value)) => Some(control.snapped(value)),
        (ControlKind::Slider, &Activation::Nudge(_, steps)) => {
            let step = if control.step > 0.0 { control.step } else { (control.max - control.min) / NUDGES_END_TO_END };
            Some(control.snapped(control.value + step * steps as f32))
        }
        (ControlKind::Dropdown, &Activation::Choose(_, index)) if (index as usize) < control.options.len() => {
            Some(index as f32)
        }
        _ => None,
    }
}

/// Tells the scripts of the control's target, with this `payload`.
fn send_message(
    sim: &mut Sim,
    player: u8,
    id: &ControlId,
    control: &Control,
    payload: Value,
) -> Result<(), Diagnostic> {
    let target = match &control.target {
        Some(target) => sim.resolve(id.entity, target).map_err(|error| {
            error.to_diagnostic().with_severity(Severity::Warning).note(format!("the target of \"{}\"", id.name))
        })?,
        None => id.entity,
    };
    let name = control.message.as_ref().unwrap_or(&control.name);
    sim.emit(
        Message::new(target, name).with_source(sim.game_entity(id.entity)).with_payload(payload).with_player(player),
    );
    Ok(())
}

fn click_button_3d(sim: &mut Sim, player: u8, entity: Entity) {
    let Some(button) = sim.get::<Button3d>(entity) else { return };
    if !button.enabled || !can_be_used(sim, entity) {
        return;
    }
    sim.emit(ControlUsed { entity, name: button.name, value: 0.0, dropped: None, text: None, player });
    for event in button.events {
        sim.emit(Message::new(event.target, &event.message).with_source(entity).with_player(player));
    }
}
