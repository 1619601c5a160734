//! What local code knows of the present frame, and what it has sent.

use std::cell::{Cell, RefCell};

use glam::Vec2;
use tickstone_sim::{Command, TickEvents};

use super::outgoing::Outgoing;

/// The size of the picture until a window or `--size` says otherwise.
const DEFAULT_SIZE: Vec2 = Vec2::new(1280.0, 720.0);

/// How time has passed since the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FrameTime {
    /// Real seconds.
    pub(crate) dt: f32,
    /// The ticks that the player's own `Sim` runs first. They follow the clock, whatever the game's pause or time scale.
    pub(crate) own_ticks: u32,
    /// How far the picture is from the game's last tick but one (0) to its last (1).
    pub(crate) blend: f32,
}

impl FrameTime {
    /// With no window, a frame lasts exactly one tick of `dt` seconds.
    pub(crate) fn one_tick(dt: f32) -> Self {
        Self { dt, own_ticks: 1, blend: 1.0 }
    }
}

/// A service of the player's own `Sim`, through which local systems and scripts alike see the frame.
pub(super) struct Frame {
    pub(super) time: Cell<FrameTime>,
    /// The player at this machine; `None` for a spectator.
    pub(super) player: Cell<Option<u8>>,
    /// In pixels.
    pub(super) size: Cell<Vec2>,
    /// The pixels to a logical pixel.
    pub(super) scale: Cell<f32>,
    /// From (0, 0) at the top left to (1, 1); `None` outside the window.
    pub(super) pointer: Cell<Option<Vec2>>,
    /// What was typed since the last frame, and no control took.
    pub(super) text: RefCell<String>,
    /// The game's ticks that were confirmed since the last frame.
    pub(super) game_events: RefCell<Vec<TickEvents>>,
    /// The ticks of the player's own `Sim` in this frame.
    pub(super) own_events: RefCell<Vec<TickEvents>>,
    /// On their way to the game's journal.
    pub(super) sent: RefCell<Vec<Command>>,
    pub(super) outgoing: Outgoing,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            time: Cell::default(),
            player: Cell::new(Some(0)),
            size: Cell::new(DEFAULT_SIZE),
            scale: Cell::new(1.0),
            pointer: Cell::default(),
            text: RefCell::default(),
            game_events: RefCell::default(),
            own_events: RefCell::default(),
            sent: RefCell::default(),
            outgoing: Outgoing::default(),
        }
    }
}

impl Frame {
    /// Forgets what is shown to one frame only.
    pub(super) fn end(&self) {
        self.text.borrow_mut().clear();
        self.game_events.borrow_mut().clear();
        self.own_events.borrow_mut().clear();
    }
}
