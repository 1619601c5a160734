//! The GUIs of the game and of the player's own side, as one list.

use hecs::Entity;
use tickstone_appearance::is_visible;
use tickstone_sim::{Sim, Twin};

use crate::caption::Caption;
use crate::gui::{Gui, GuiMode, living_guis};

/// Which `Sim` a GUI is in. The two number their entities apart, so a handle alone does not say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Shared,
    Local,
}

/// A GUI, and whose it is.
#[derive(Clone)]
pub(super) struct GuiSource {
    pub side: Side,
    /// The entity that has it, in the `Sim` of its side.
    pub entity: Entity,
    /// The game's entity that it belongs to. A local GUI that was made in code has none.
    pub owner: Option<Entity>,
    pub gui: Gui,
}

impl GuiSource {
    /// Whether the two are one GUI, at different times.
    pub fn is_same_gui(&self, other: &Self) -> bool {
        // A row's number is used again once it has been removed.
        (self.side, self.entity, self.gui.row) == (other.side, other.entity, other.gui.row)
            && self.gui.name == other.gui.name
    }
}

/// What the player's own `Sim` last had to show.
#[derive(Default)]
pub(super) struct LocalUi {
    guis: Vec<GuiSource>,
    pub caption: Caption,
    /// Its clock, which goes on while the game waits or is rewound.
    pub seconds: Option<f64>,
}

impl LocalUi {
    pub fn of(own: &Sim) -> Self {
        let mut guis = Vec::new();
        for (entity, gui) in living_guis(own, None) {
            if is_visible(&own.world, entity) {
                let owner = own.get::<Twin>(entity).map(|twin| twin.of);
                guis.push(GuiSource { side: Side::Local, entity, owner, gui });
            }
        }
        Self { guis, caption: own.resource::<Caption>().clone(), seconds: Some(seconds_of(own)) }
    }

    /// The visible GUIs of both sides: those on meshes, and then the full-screen ones from back to front.
    pub fn with_shared_guis(&self, game: &Sim) -> Vec<GuiSource> {
        let mut sources = Vec::new();
        for (entity, gui) in living_guis(game, None) {
            sources.push(GuiSource { side: Side::Shared, entity, owner: Some(entity), gui });
        }
        sources.extend_from_slice(&self.guis);
        sources
            .retain(|source| source.owner.is_none_or(|owner| game.is_alive(owner) && is_visible(&game.world, owner)));

        // The sort is stable, so within a layer local GUIs stay over shared ones, and newer ones over older.
        sources.sort_by_key(|source| (source.gui.mode == GuiMode::Fullscreen, source.gui.foreground));
        sources
    }
}

pub(super) fn seconds_of(sim: &Sim) -> f64 {
    sim.time.tick as f64 * f64::from(sim.time.dt)
}
