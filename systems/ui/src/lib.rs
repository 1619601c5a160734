//! Tickstone's text, menus and particles, with no GL.
//!
//! What a game can observe is simulation state: [`Guis`], [`Labels`], [`Button3d`]s and emitters, changed through
//! [`SimUi`]. Layout, hover, focus and live particles are presentation, and belong to [`Ui`] and [`Particles`]. The one
//! way back from there is an [`Activation`], which enters the journal as a command.

mod canvas;
mod color;
mod files;
mod gui;
mod gui3d;
mod limits;
mod loading;
mod meshes;
mod particles;
mod rect;
mod rows;
mod sim_ui;
#[cfg(test)]
mod tests;
mod text;
mod view;

use std::marker::PhantomData;

use tickstone_sim::{Registry, Sim};

pub use canvas::{Batch, Canvas, Quad, QuadShape, Texture};
pub use color::Color;
pub use gui::{
    Activation, Align, Anchor, Control, ControlId, ControlKind, ControlUsed, Direction, Edges, Gui, GuiMode, Guis,
    Justify, Length,
};
pub use gui3d::{Button3d, ButtonKind, ClickMessage};
pub use loading::{LoadView, LoadingScreen, ProgressScreen};
pub use particles::{
    Blend, Effect, EmitterShape, Particle, ParticleSystem, Particles, ShapeKind, Space, Span, Sprite, TimedBurst,
};
pub use rect::Rect;
pub use rows::Attached;
pub use sim_ui::SimUi;
pub use text::{AtlasPage, Label, Labels, TextAlign};
pub use view::{Facing, MeshScreen, Response, Sheet, Solid, Ui, UiEvent, UiKey, View, WorldUi};

use canvas::Ink;
use gui3d::Panel3d;
use particles::{Emitter, Emitters};
use text::{Caption, Font, TextOptions};

/// Registers this crate's components, handlers, its command and the [`Ui`] service. It needs `tickstone-level`'s too.
pub fn register(registry: &mut Registry) {
    registry
        .component::<Button3d>("Button3d")
        .component::<Emitters>("Emitters")
        .component::<Guis>("Guis")
        .component::<Labels>("Labels")
        .component::<Panel3d>("Panel3d")
        .internal_component::<gui3d::Arranged>("Arranged")
        .resource::<Caption>("Caption")
        .internal_resource::<particles::ParticleClock>("ParticleClock")
        .internal_resource::<particles::Remnants>("EmitterRemnants")
        .event::<ControlUsed>("ControlUsed")
        .handler(rows::Rows::<Gui>(PhantomData))
        .handler(rows::Rows::<Emitter>(PhantomData))
        .handler(rows::Rows::<Label>(PhantomData))
        .handler(gui3d::ButtonRows)
        .handler(gui3d::PanelRows)
        .command(gui::COMMAND, gui::activate)
        .service(Ui::default());
}

/// This crate's one system. It belongs in a stage that runs while the game is paused.
pub fn update(sim: &mut Sim) {
    gui3d::arrange_panels(sim);
    particles::advance_clock(sim);
    Caption::expire(sim);
}
