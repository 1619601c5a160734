//! The core of Tickstone: the whole game as one value, [`Sim`], that can be stepped, copied, hashed and saved.
//!
//! A [`Registry`] says what a game is made of; a `Sim` holds one state of it; [`Command`]s are the only way in.

mod attachments;
mod column;
mod command;
mod debug_lines;
mod diff;
mod events;
mod handler;
mod hasher;
mod hierarchy;
mod identity;
mod input;
mod lifetime;
mod output;
mod parallel;
mod random;
mod reflect;
mod registry;
mod resources;
mod row;
mod save;
mod schedule;
mod sim;
mod snapshot;
mod state;
mod time;
mod transform;

pub use attachments::{Attachment, Attachments};
pub use command::Command;
pub use debug_lines::Pen;
pub use diff::{Difference, Differences};
pub use events::Message;
pub use handler::Handler;
pub use hasher::StateHasher;
pub use hierarchy::{Children, Parent};
pub use identity::{Identity, Player, Tag};
pub use input::{
    Action, ActionEvent, ActionKind, ActionMap, ActionPhase, ActionSample, AxisHalf, Binding, Composite, Control,
    ControlType, Device, Input, InputChange, InputMapper, MAX_PLAYERS, PlayerInput,
};
pub use output::Output;
pub use parallel::ParallelQuery;
pub use random::Rng;
pub use registry::Registry;
pub use resources::Resources;
pub use row::Row;
pub use schedule::{Probe, Span, Stage};
pub use sim::{Sealed, Sim};
pub use snapshot::Snapshot;
pub use state::State;
pub use time::Time;
pub use transform::Transform;
