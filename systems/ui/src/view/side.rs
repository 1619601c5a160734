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

/// What the player's own `Sim` last had to show.
#[derive(Default)]
pub(super) struct LocalUi {
    guis: Vec<GuiSource>,
    pub caption: Caption,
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
        Self { guis, caption: own.resource::<Caption>().clone() }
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
