//! Input as the simulation sees it: named actions, which change only through the journal.

mod apply;
mod event;
mod mapper;
mod maps;
mod rebind;
mod state;
#[cfg(test)]
mod tests;
mod validate;

pub use event::{ActionEvent, ActionPhase, ActionValue, InputChange, MAX_ACTION_VALUE, MAX_PLAYERS};
pub use mapper::{ActionSample, Control, InputMapper};
pub use maps::{Action, ActionKind, ActionMap, AxisHalf, Binding, Composite, ControlType, Device};
pub(crate) use rebind::register;
pub use state::{Input, PlayerInput};
