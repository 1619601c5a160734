//! Tickstone's Rhai behaviours. Everything that a script remembers is plain data in the [`Scripts`] resource, so it is
//! snapshotted, hashed, saved and rolled back with the rest of the game.
//!
//! [`Api`] is the table of what scripts can call. [`register`] adds it and the SCRIPT handler to a game, whose schedule
//! then runs [`run_pipeline`] and [`deliver_commands`] at the start of a tick, [`update`] with the game's rules,
//! [`update_paused`] and [`deliver_messages`] after physics, and [`destroy_scripts`] last.

mod api;
mod attach;
mod call;
mod check;
mod compile;
mod constants;
mod data_cache;
mod data_files;
mod definitions;
mod edits;
mod fault;
mod game_size;
mod handles;
mod hook_mistakes;
mod interpreter;
mod library;
mod limits;
mod lower;
mod meter;
mod migrate;
mod names;
mod not_lowered;
mod pipeline;
mod players;
mod probes;
mod program;
mod progress;
mod reload;
mod rows;
mod runtime;
mod script;
mod settings;
mod sim_script;
mod sources;
mod stack;
mod state;
mod state_limit;
mod suggest;
mod systems;
mod value;
mod vars;

use tickstone_sim::Registry;

pub use api::{Api, ErasedFn, Listing, NativeFn, Registered, Returns, Side, lend_game, with_game};
pub use attach::{attach, detach};
pub use call::{any_has_hook, call_hook, call_last_hook, caller, has_hook};
pub use check::{Checker, NamedFile};
pub use data_files::read_val;
pub use fault::{Fault, Outcome};
pub use limits::Limits;
pub use meter::{charge, charge_memory};
pub use names::{ActionName, ComponentName, EntityName, FilePath, FunctionName, InputMapName, LayerName, ScriptName};
pub use not_lowered::{NotLowered, not_lowered};
pub use pipeline::{deliver_presence, run_opening_pass, run_pipeline};
pub use players::deliver_commands;
pub use program::{Field, FieldKind};
pub use progress::{Operation, Phase, Progress, Transition};
pub use reload::{await_source, edit_field_command, prepare_replay, reload_command, source_command, take_missed};
pub use rows::ScriptRows;
pub use settings::{Mode, Settings, Sharing};
pub use sim_script::SimScript;
pub use sources::{SCRIPT_EXTENSION, is_script_error};
pub use state::Scripts;
pub use systems::{
    deliver_messages, destroy_scripts, follow_level, update, update_frame, update_paused, update_timers,
};
pub use value::{Color, Fields, FromVal, Handle, HandleType, IntoVal, NameKind, Text, Type, Val};
pub use vars::declared_fields;

/// Adds scripting to a game: its state, the SCRIPT handler and the reload commands, but no systems.
/// Scripts are read through the [`Assets`](tickstone_assets::Assets) service.
pub fn register(registry: &mut Registry, mut api: Api, settings: Settings) {
    api.restrict_to(if registry.is_local() { Side::Player } else { Side::Game });
    registry
        .internal_resource::<Scripts>("Scripts")
        .handler(ScriptRows::default())
        .service(runtime::Runtime::new(api, settings));
    reload::register(registry);
    tickstone_assets::gate::add_row_check(registry, rows::check_script_row);
}
