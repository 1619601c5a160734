//! Where the entities that controls follow are in the picture.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use hecs::Entity;
use tickstone_appearance::is_visible;
use tickstone_sim::Sim;

use super::viewport::View;
use crate::gui::Control;

/// A control is left out once its point is this many pictures beyond an edge.
const OFF_SCREEN_MARGIN: f32 = 0.25;

/// Where the renderer last drew the followed entities, which is between two ticks.
#[derive(Default)]
pub(super) struct DrawnPositions {
    /// Once the game has moved on from this tick, its own positions are the better ones.
    pub tick: u64,
    pub positions: BTreeMap<Entity, Vec3>,
}

/// What it takes to find an entity in the picture.
#[derive(Clone, Copy)]
pub(super) struct Locator<'a> {
    pub game: &'a Sim,
    pub view: &'a View,
    pub drawn: &'a DrawnPositions,
}

impl Locator<'_> {
    /// The point that a control follows, as fractions of the picture. `owner` has the control's GUI.
    pub fn locate(self, control: &Control, owner: Option<Entity>) -> Option<Vec2> {
        let entity = control.follow.as_ref()?.resolve(self.game, owner)?;
        if !is_visible(&self.game.world, entity) {
            return None;
        }
        let position = match self.drawn.positions.get(&entity) {
            Some(&drawn) if self.drawn.tick == self.game.time.tick => drawn,
            _ => self.game.world_position(entity),
        };
        let point = self.view.project(position + control.follow_offset.unwrap_or_default())?;
        self.view.area.grown(OFF_SCREEN_MARGIN).contains(point).then_some(point)
    }
}
