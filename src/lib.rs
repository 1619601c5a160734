//! Tickstone is a data-oriented 3D game framework in which the whole game, scripts and physics included, is one exact,
//! rewindable value: a [`Sim`].
//!
//! Start with [`Game`]. [`Session`] steps one by hand, [`Recording`] replays one, and [`Verification`] checks that it
//! is deterministic. `use tickstone::prelude::*` brings in what most games need.

// The dependencies between modules run one way:
// local <- bindings, gameplay <- schedule, migration <- game <- runtime <- online <- app <- cli.

#![cfg_attr(
    not(feature = "inspector"),
    allow(
        dead_code,
        reason = "some code serves only the window or the inspector; the full build checks for dead code"
    )
)]

mod api;
mod app;
mod bindings;
mod cli;
mod game;
mod gameplay;
mod local;
mod migration;
mod online;
mod runtime;
mod schedule;

#[cfg(feature = "window")]
pub use api::render;
pub use api::{assets, audio, input, level, net, physics, script, state, ui, voxel, window};
pub use game::Game;
pub use gameplay::Explorer;
pub use local::{Local, Marker, MarkerMut, SaveSlot, SlotAction, SlotResult};
pub use migration::Migration;
pub use runtime::input_list::InputList;
pub use runtime::launch::Launch;
pub use runtime::recording::Recording;
pub use runtime::session::Session;
pub use runtime::verify::Verification;
pub use tickstone_appearance::Ray;
pub use tickstone_data::{Diagnostic, Map, Severity, Value};
pub use tickstone_sim::{
    Attachment, Attachments, Children, Command, Difference, Handler, Identity, Message, Output, ParallelQuery, Parent,
    Pen, Player, Registry, Resources, Rng, Row, Sim, Snapshot, Stage, Tag, Time, Transform,
};
pub use {bytemuck, glam, hecs, libm, rhai, serde};

/// The names that most games use.
pub mod prelude {
    pub use std::f32::consts::{PI, TAU};
    pub use std::process::ExitCode;

    pub use glam::{IVec3, Quat, Vec2, Vec3, Vec4, ivec3, vec2, vec3, vec4};
    pub use hecs::Entity;
    pub use serde::{Deserialize, Serialize};

    pub use crate::assets::{MeshRef, Shape};
    pub use crate::audio::SimAudio;
    pub use crate::input::{Action, ActionMap, Binding};
    pub use crate::level::{Assembly, Light, Persistent, Scene, SimLevel, Surface};
    pub use crate::physics::{
        Character, Collider, CollisionEnter, CollisionExit, RigidBody, SimPhysics, TriggerEnter, TriggerExit,
    };
    pub use crate::script::SimScript;
    pub use crate::ui::SimUi;
    pub use crate::{
        Command, Diagnostic, Game, InputList, Launch, Local, Message, Output, ParallelQuery, Player, Recording,
        Session, Sim, Stage, Tag, Transform, Value, Verification,
    };
}

/// The manual's Rust code is compiled and run as documentation tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[cfg(feature = "window")]
    #[doc = include_str!("../docs/rendering.md")]
    mod rendering {}
    #[doc = include_str!("../docs/determinism.md")]
    mod determinism {}
    #[doc = include_str!("../docs/compatibility.md")]
    mod compatibility {}
    #[doc = include_str!("../docs/network.md")]
    mod network {}
    #[doc = include_str!("../docs/physics.md")]
    mod physics {}
    #[doc = include_str!("../docs/player-commands.md")]
    mod player_commands {}
    #[doc = include_str!("../docs/loading.md")]
    mod loading {}
    #[doc = include_str!("../docs/scripting.md")]
    mod scripting {}
    #[doc = include_str!("../docs/player-side.md")]
    mod player_side {}
    #[doc = include_str!("../docs/systems.md")]
    mod systems {}
    #[doc = include_str!("../docs/levels.md")]
    mod levels {}
    #[doc = include_str!("../docs/ui.md")]
    mod ui {}
    #[doc = include_str!("../docs/gui.md")]
    mod gui {}
    #[doc = include_str!("../docs/text.md")]
    mod text {}
    #[doc = include_str!("../docs/player-view.md")]
    mod player_view {}
    #[doc = include_str!("../docs/voxels.md")]
    mod voxels {}
    #[doc = include_str!("../docs/settings.md")]
    mod settings {}
    #[doc = include_str!("../docs/window.md")]
    mod window {}
    #[doc = include_str!("../docs/click-to-move.md")]
    mod click_to_move {}
}
