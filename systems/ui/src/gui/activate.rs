//! The one way by which the player's use of a control enters the simulation.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_appearance::is_visible;
use tickstone_level::Scene;
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Command, Message, Sim};

use super::{ControlId, ControlKind};
use crate::Button3d;

pub(crate) const COMMAND: &str = "ui";
/// The key presses that take a slider with no `step` from end to end.
const NUDGES: f32 = 20.0;

/// A use of a control. It names the control and not a place, so it replays at any window size, and with none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activation {
    /// Presses a button or flips a toggle.
    Click(ControlId),
    /// Drags a slider to a value.
    Slide(ControlId, f32),
    /// Moves a slider by a number of steps.
    Nudge(ControlId, i32),
    /// Presses an entity's [`Button3d`].
    Click3d(Entity),
}

impl Activation {
    pub(crate) fn entity(&self) -> Entity {
        match self {
            Self::Click(id) | Self::Slide(id, _) | Self::Nudge(id, _) => id.entity,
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
pub struct ControlUsed {
    /// The entity that has the GUI or the 3D button.
    pub entity: Entity,
    /// The name of the control or the 3D button.
    pub name: Arc<str>,
    /// A toggle's or slider's new value.
    pub value: f32,
}

/// Whether the controls of an entity respond at all.
pub(crate) fn can_be_used(sim: &Sim, entity: Entity) -> bool {
    sim.is_alive(entity) && is_visible(&sim.world, entity) && !sim.resource::<Scene>().is_loading()
}

/// A control may have gone since the frame in which it was clicked. That is no error: the click is dropped.
pub(crate) fn activate(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    let activation = data.to().map_err(|error| error.to_diagnostic())?;
    let id = match &activation {
        Activation::Click3d(entity) => {
            click_3d(sim, *entity);
            return Ok(());
        }
        Activation::Click(id) | Activation::Slide(id, _) | Activation::Nudge(id, _) => id,
    };
    let root = id.root(sim).filter(|_| can_be_used(sim, id.entity));
    let Some(control) = root.as_ref().and_then(|root| root.find_usable(&id.name)) else { return Ok(()) };
    let value = match (control.kind, &activation) {
        (ControlKind::Button, Activation::Click(_)) => control.value,
        (ControlKind::Toggle, Activation::Click(_)) => f32::from(!control.is_on()),
        (ControlKind::Slider, &Activation::Slide(_, value)) => control.snapped(value),
        (ControlKind::Slider, &Activation::Nudge(_, steps)) => {
            let step = if control.step > 0.0 { control.step } else { (control.max - control.min) / NUDGES };
            control.snapped(control.value + step * steps as f32)
        }
        _ => return Ok(()),
    };
    if control.kind == ControlKind::Slider && value == control.value {
        return Ok(());
    }
    id.edit(sim, |control| control.value = value)?;
    sim.emit(ControlUsed { entity: id.entity, name: id.name.clone(), value });

    let target = control.target.as_ref().map_or(Ok(id.entity), |target| sim.resolve(id.entity, target));
    let target = target.map_err(|error| {
        error.to_diagnostic().with_severity(Severity::Warning).note(format!("the target of \"{}\"", id.name))
    })?;
    let payload = match control.kind {
        ControlKind::Toggle => Value::Bool(value != 0.0),
        ControlKind::Slider => value.into(),
        _ => Value::Null,
    };
    let message = Message::new(target, control.message.as_ref().unwrap_or(&control.name));
    sim.emit(message.with_source(id.entity).with_payload(payload));
    Ok(())
}

fn click_3d(sim: &mut Sim, entity: Entity) {
    let Some(button) = sim.get::<Button3d>(entity).filter(|button| button.enabled && can_be_used(sim, entity)) else {
        return;
    };
    sim.emit(ControlUsed { entity, name: button.name, value: 0.0 });
    for event in button.events {
        sim.emit(Message::new(event.target, &event.message).with_source(entity));
    }
}
