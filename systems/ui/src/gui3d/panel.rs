//! A panel that arranges buttons in the world, as the simulation holds it.

use serde::{Deserialize, Serialize};
use tickstone_data::ValueError;
use tickstone_data::range::{MAX_LENGTH, within};

/// The ways in which a [`Panel3d`] arranges its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PanelKind {
    /// In one row or column.
    #[default]
    Stack,
    /// In a grid.
    Plane,
    /// In a grid on the inside of a sphere.
    Sphere,
    /// In a grid on the inside of an upright cylinder.
    Cylinder,
    /// Irregularly, without overlaps.
    Scatter,
}

/// Sets the positions and rotations of its members: the child entities that are 3D buttons or panels.
/// It does so again whenever it, its members or their sizes change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Panel3d {
    /// How it arranges them.
    pub kind: PanelKind,
    /// Metres between members.
    pub margin: f32,
    /// Whether a stack runs downwards, and not to the right.
    pub vertical: bool,
    /// The columns of a grid; 0 derives them.
    pub columns: u32,
    /// The rows of a grid. Unless 0, it wins over `columns`.
    pub rows: u32,
    /// The radius of a sphere or cylinder.
    pub radius: f32,
    /// The most rounds in which a scatter pushes its members apart.
    pub iterations: u32,
}

impl Default for Panel3d {
    fn default() -> Self {
        Self {
            kind: PanelKind::Stack,
            margin: 0.02,
            vertical: false,
            columns: 10,
            rows: 0,
            radius: 5.0,
            iterations: 100,
        }
    }
}

impl Panel3d {
    pub fn check(&self) -> Result<(), ValueError> {
        within("margin", self.margin, -MAX_LENGTH..=MAX_LENGTH)?;
        within("radius", self.radius, 0.001..=MAX_LENGTH)
    }
}
