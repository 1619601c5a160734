//! The handlers of RENDERING_GROUP and LAYER_MASK rows.

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_sim::{Handler, Row, Sim};

use crate::load::{LayerMaskRow, RenderingGroupRow};
use crate::row_types::{LAYER_MASK, RENDERING_GROUP};

const LAST_GROUP: i64 = 3;

/// The handler of one of the two types of layer row. It only checks them: the values are inherited, so the load
/// applies them once all its entities have their rows.
pub enum LayerRows {
    /// Checks [`RENDERING_GROUP`] rows.
    RenderingGroup,
    /// Checks [`LAYER_MASK`] rows.
    LayerMask,
}

impl Handler for LayerRows {
    fn types(&self) -> Vec<&str> {
        match self {
            Self::RenderingGroup => vec![RENDERING_GROUP],
            Self::LayerMask => vec![LAYER_MASK],
        }
    }

    fn apply(&self, sim: &mut Sim, _: Entity, rows: &mut [Row]) {
        for row in rows {
            match self {
                Self::RenderingGroup => check_rendering_group(sim, row),
                Self::LayerMask => {
                    // Any mask is valid, and parsing reports every other mistake.
                    row.parse::<LayerMaskRow>(sim);
                }
            }
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn check_rendering_group(sim: &Sim, row: &mut Row) {
    let Some(fields) = row.parse::<RenderingGroupRow>(sim) else { return };
    let group = fields.rendering_group_id;
    if !(0..=LAST_GROUP).contains(&group) {
        let problem = Diagnostic::error(format!("there is no rendering group {group}"));
        row.fail(sim, "renderingGroupId", problem.help(format!("choose from 0 to {LAST_GROUP}")));
    }
}
