//! Rhai scripts, as Rust sees them. The manual's *Scripting* page is about writing them.
//!
//! [`SimScript`] attaches scripts, reads their [`Fields`] and calls their hooks.
//! [`Game::script_api`](crate::Game::script_api) gives them functions of your own through an [`Api`], and
//! [`Game::script_settings`](crate::Game::script_settings) sets their [`Limits`] and other [`Settings`].

pub use tickstone_script::{
    ActionName, Api, Color, ComponentName, EntityName, ErasedFn, Fault, Fields, FilePath, FromVal, FunctionName,
    Handle, HandleType, InputMapName, IntoVal, LayerName, Limits, Mode, NameKind, NativeFn, Operation, Outcome, Phase,
    Progress, Registered, Returns, ScriptName, Scripts, Settings, Sharing, SimScript, Text, Transition, Type, Val,
    charge, charge_memory,
};

pub use crate::local::LocalFn;
