//! Tickstone's Rhai behaviours. Everything that a script remembers is plain data in the [`Scripts`] resource, so it is
//! snapshotted, hashed, saved and rolled back with the rest of the game.
//!
//! [`Api`] is the table of what scripts can call. [`register`] adds it and the SCRIPT handler to a game, whose schedule
//! then runs [`run_pipeline`] at the start of a tick, [`update`] with the game's rules, [`update_paused`] and
//! [`deliver_messages`] after physics, and [`destroy_scripts`] last.

mod api;
mod call;
mod check;
mod handler;
mod interpreter;
mod library;
mod lower;
mod pipeline;
mod program;
mod reference;
mod reload;
mod runtime;
mod settings;
mod sim_script;
mod sources;
mod state;
mod systems;
mod timers;
mod value;

use tickstone_sim::Registry;

pub use api::{
    ActionName, Api, ComponentName, EntityName, Fault, FilePath, FunctionName, InputMapName, LayerName, NativeFn,
    Outcome, Registered, Returns, ScriptName,
};
pub use call::{any_has_hook, call_hook, call_last_hook, caller, has_hook};
pub use check::{Checker, NamedFile, declared_fields};
pub use handler::{attach, detach};
pub use lower::{NotLowered, not_lowered};
pub use pipeline::{Operation, Phase, Progress, Transition, run_pipeline};
pub use program::{Field, FieldKind};
pub use reload::{await_source, edit_field_command, prepare_replay, reload_command, source_command, take_missed};
pub use settings::{Limits, Mode, Settings, Sharing};
pub use sim_script::SimScript;
pub use state::Scripts;
pub use systems::{deliver_messages, destroy_scripts, update, update_paused};
pub use value::{Color, Fields, FromVal, Handle, HandleType, IntoVal, NameKind, Text, Type, Val};

/// Adds scripting to a game: its state, the SCRIPT handler and the reload commands, but no systems.
/// Scripts are read through the [`Assets`](tickstone_assets::Assets) service.
pub fn register(registry: &mut Registry, api: Api, settings: Settings) {
    registry
        .internal_resource::<Scripts>("Scripts")
        .handler(handler::ScriptRows::default())
        .service(runtime::Runtime::new(api, settings));
    reload::register(registry);
}
