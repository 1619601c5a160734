//! The description of one entity that a load will spawn.

use std::sync::Arc;

use tickstone_sim::{Row, Transform};

use super::row_list::RowList;

#[derive(Clone, Default)]
pub(crate) struct PlannedEntity {
    /// Empty for plain geometry, except at the top of a model that has no manifest.
    pub id: Arc<str>,
    pub name: Arc<str>,
    /// Whether a manifest, a custom property or an override describes it. If none does, it is plain geometry, which
    /// belongs to its nearest authored ancestor.
    pub is_authored: bool,
    /// An index into the same list of entities.
    pub parent: Option<usize>,
    pub transform: Transform,
    /// An index into the nodes of the plan's model.
    pub node: Option<usize>,
    pub is_hidden: bool,
    pub is_shadowless: bool,
    // The three blocks are boxed because few entities have them, and a row is large.
    pub light: Option<Box<Row>>,
    pub camera: Option<Box<Row>>,
    pub animation: Option<Box<Row>>,
    pub rows: RowList,
}

impl PlannedEntity {
    /// Those of the `light`, `camera` and `animation` blocks that it has.
    pub fn blocks(&self) -> impl Iterator<Item = &Row> {
        [self.light.as_deref(), self.camera.as_deref(), self.animation.as_deref()].into_iter().flatten()
    }
}
