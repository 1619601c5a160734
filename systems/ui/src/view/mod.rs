//! The presentation side: what is where on the screen, and what the player is pointing at.

mod drag;
mod drawables;
mod dropdown;
mod edited_field;
mod event;
mod focus;
mod following;
mod gesture;
mod gui_layout;
mod input;
mod keys;
mod loading;
mod media;
mod navigation;
mod paint;
mod paint_world;
mod pick;
mod pointer;
mod presenter;
mod scrolling;
mod service;
mod side;
mod target;
mod tooltip;
mod typing;
mod viewport;

pub use drawables::{Facing, MeshScreen, Sheet, Solid, WorldUi};
pub use event::{Response, TextEvent, UiEvent, UiKey};
pub use service::Ui;
pub use viewport::View;
