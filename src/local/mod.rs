//! The player's side: what runs on one machine, reads the game, and is never saved, hashed or rewound.
//!
//! Its GUIs, scripts, sounds and markers live in a second, private `Sim`, called `own` throughout, so the code that
//! serves the game serves them too. Nothing here can borrow the game mutably. All that goes back is commands.

mod camera;
mod commands;
mod devices;
mod effects;
mod frame;
mod handle;
mod labels;
mod markers;
mod natives;
mod new_markers;
mod online;
mod online_options;
mod options;
mod outgoing;
mod own_entity;
mod picking;
mod pointing;
mod presenting;
mod scripts;
mod settings;
mod side;
mod slot_folder;
mod slots;
mod twins;
mod views;
mod window;
mod window_settings;

use std::cell::RefCell;

use tickstone_appearance::PlayerView;
use tickstone_sim::{Registry, Twin};

pub(crate) use devices::DeviceEvent;
#[cfg(feature = "window")]
pub(crate) use devices::is_idle;
pub(crate) use frame::FrameTime;
pub use handle::Local;
pub use markers::{Marker, MarkerMut};
pub use natives::LocalFn;
pub use online::{FoundGame, NetStatus, RosterEntry};
pub(crate) use online::{NetRequest, Online, Route};
pub use online_options::{JoinOptions, ServerOptions};
pub(crate) use online_options::{MAX_SPECTATORS, check_name};
pub(crate) use options::{MAX_BINDINGS, read_bindings};
pub(crate) use outgoing::COMMAND_BYTES_PER_TICK;
pub(crate) use own_entity::OwnEntity;
#[cfg(any(test, feature = "window"))]
pub(crate) use presenting::follow_renderer;
pub(crate) use presenting::{drawn_poses, listener};
#[cfg(feature = "window")]
pub(crate) use presenting::{set_view, tick_fraction};
pub(crate) use side::{LocalSystem, PlayerSide};
pub use slot_folder::SaveSlot;
pub(crate) use slot_folder::{SlotFolder, is_safe_in_file_name};
pub use slots::{SlotAction, SlotResult};
#[cfg(feature = "window")]
pub(crate) use window::Cursor;
pub use window::{CursorShape, Quality};
pub(crate) use window::{WindowImage, WindowOptions};

/// Adds what only the player's own `Sim` has.
pub(crate) fn register(registry: &mut Registry) {
    registry
        .internal_component::<markers::MarkerState>("Marker")
        .internal_resource::<PlayerView>("PlayerView")
        .service(views::Screen::default());
    tickstone_level::keep_only_rows(registry, new_markers::is_for_looks);
    registry.service(labels::KeyLabels::default()).service(RefCell::new(window::WindowOptions::default()));
    registry.internal_component::<Twin>("Twin").service(frame::Frame::default());
    registry.service(settings::Settings::default()).service(options::Options::default());
    registry.service(slots::Slots::default()).service(RefCell::new(Online::default()));
}
