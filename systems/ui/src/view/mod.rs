//! The presentation side: what is where on the screen, and what the player is pointing at.

mod drawables;
mod event;
mod focus;
mod gui_layout;
mod input;
mod loading;
mod media;
mod paint;
mod pick;
mod presenter;
mod ray;
mod service;
mod side;
mod target;
mod viewport;

pub use drawables::{Facing, MeshScreen, Sheet, Solid, WorldUi};
pub use event::{Response, UiEvent, UiKey};
pub use service::Ui;
pub use viewport::View;
