//! The core of Tickstone: the whole game as one value, [`Sim`], that can be stepped, copied, hashed and saved.
//!
//! A [`Registry`] says what a game is made of; a `Sim` holds one state of it; [`Command`]s are the only way in.

mod attach;
mod attachments;
mod builtin;
mod column;
mod command;
mod compare;
mod debug_lines;
mod derived;
mod diff;
mod event_queue;
mod events;
mod footprint;
mod handler;
mod hash;
mod hasher;
mod hierarchy;
mod identity;
mod input;
mod lifetime;
mod local_rows;
mod lookup;
mod maths;
mod message;
mod output;
mod parallel;
mod player;
mod player_command;
mod random;
mod reach;
mod reflect;
mod registry;
mod report;
mod resources;
mod row;
mod save;
mod scene_status;
mod schedule;
mod script_paths;
mod shared;
mod sim;
mod snapshot;
mod state;
mod step;
mod tag;
mod tick_events;
mod time;
mod transform;
mod work;

pub use attachments::{Attachment, Attachments};
pub use command::Command;
pub use debug_lines::Pen;
pub use derived::Derived;
pub use diff::{Difference, Differences};
pub use handler::Handler;
pub use hasher::StateHasher;
pub use hierarchy::{Children, Parent};
pub use identity::Identity;
pub use input::{
    Action, ActionEvent, ActionKind, ActionMap, ActionPhase, ActionSample, ActionValue, AxisHalf, Binding, Composite,
    Control, ControlType, Device, Input, InputChange, InputMapper, MAX_ACTION_VALUE, MAX_PLAYERS, PlayerInput,
};
pub use local_rows::{HasLocalRows, Twin};
pub use message::Message;
pub use output::Output;
pub use parallel::ParallelQuery;
pub use player::Player;
pub use player_command::{CommandQuota, PlayerCommand};
pub use random::Rng;
pub use reach::Reach;
pub use registry::Registry;
pub use resources::Resources;
pub use row::Row;
pub use scene_status::SceneStatus;
pub use schedule::{Probe, Span, Stage};
pub use script_paths::PathGate;
pub use shared::Shared;
pub use sim::{Sealed, Sim};
pub use snapshot::Snapshot;
pub use state::State;
pub use tag::{TAG, Tag, TagRows};
pub use tick_events::TickEvents;
pub use time::Time;
pub use transform::Transform;
pub use work::{Meter, Work};
