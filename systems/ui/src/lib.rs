//! Tickstone's text, menus and 3D buttons, with no GL.
//!
//! What a game can observe is simulation state: [`Guis`], [`Labels`] and [`Button3d`]s, changed through [`SimUi`].
//! Layout, hover and focus are presentation, and belong to [`Ui`]. The only way back from there into the simulation is
//! an [`Activation`], which enters the journal as a command.

mod activation;
mod canvas;
mod caption;
mod error_panel;
mod field;
mod gui;
mod gui3d;
mod label;
mod loading_screen;
mod meshes;
mod rect;
mod sim_ui;
#[cfg(test)]
mod tests;
mod text;
mod theme;
mod view;

use gui3d::{ButtonRows, PanelRows};
use tickstone_assets::gate;
use tickstone_sim::{Registry, Sim};

pub use activation::{Activation, ControlUsed};
pub use canvas::{Batch, Canvas, Quad, QuadShape, Texture};
pub use field::{Clipboard, Modifiers};
pub use gui::reload::{prepare_replay, reload_command, take_missed};
pub use gui::{
    Align, Anchor, Control, ControlId, ControlKind, Direction, Easing, Edges, Follow, Gui, GuiFiles, GuiMode, GuiRows,
    Guis, Justify, Length, Overflow,
};
pub use gui3d::{Button3d, ButtonKind, ClickMessage, GUI3D_PREFIX};
pub use label::{Label, LabelRows, Labels};
pub use loading_screen::{LoadView, LoadingScreen, ProgressScreen};
pub use rect::Rect;
pub use sim_ui::SimUi;
pub use text::{AtlasPage, Span, TextAlign};
pub use tickstone_assets::file_rows::Attached;
pub use view::{Facing, MeshScreen, Response, Sheet, Solid, TextEvent, Ui, UiEvent, UiKey, View, WorldUi};

use caption::Caption;
use gui::Tweens;
use gui3d::{Arranged, Panel3d};

/// Registers this crate's components, handlers and command, the [`Ui`] service, and all of `tickstone-particles`.
pub fn register(registry: &mut Registry) {
    // Rows that name a component are applied in the order in which the components are registered. That order is
    // released behaviour, and `Emitters` has its place in it between `Button3d` and `Guis`.
    registry.component::<Button3d>("Button3d");
    tickstone_particles::register(registry);
    registry
        .component_hashed_by::<Guis>("Guis", gui::hash_guis)
        .component::<Labels>("Labels")
        .component::<Panel3d>("Panel3d")
        .internal_component::<Arranged>("Arranged")
        .resource::<Caption>("Caption")
        .internal_resource::<Tweens>("Tweens")
        .event::<ControlUsed>("ControlUsed")
        .handler(GuiRows)
        .handler(LabelRows)
        .handler(ButtonRows)
        .handler(PanelRows)
        .command(activation::COMMAND, activation::apply_command)
        .command(activation::COMMAND_WITH_PLAYER, activation::apply_command_with_player)
        .service(Ui::default());
    gui::reload::register(registry);
    gate::add_format(registry, |assets, file| drop(gui::GuiFile::parse(assets, file)));
    gate::add_format(registry, |assets, file| drop(text::FontSource::load(assets, file, None)));
}

/// This crate's one system, which also advances the particle clock. It belongs in a stage that runs while the game is
/// paused.
pub fn update(sim: &mut Sim) {
    gui3d::arrange_panels(sim);
    tickstone_particles::advance_clock(sim);
    Caption::expire(sim);
    Tweens::advance(sim);
}
