//! A GUI as the simulation holds it.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};
use tickstone_assets::file_rows::Attached;

use super::control::Control;
use super::index::IndexCache;
use super::names::Namer;
use super::requests::Requests;

/// The screen that a GUI is designed for, unless it says otherwise.
pub(crate) const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
// The width and height of the texture of a GUI on a mesh.
pub(super) const DEFAULT_TEXTURE_SIDE: u32 = 1024;
pub(super) const MAX_TEXTURE_SIDE: u32 = 8192;

/// The component that holds an entity's GUI rows.
pub type Guis = Attached<Gui>;

/// Where a GUI is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum GuiMode {
    /// Over the whole picture.
    #[default]
    Fullscreen,
    /// On its entity's meshes, by their first texture coordinates.
    Mesh,
}

/// A tree of controls, and where it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias("menu", "HUD"))]
pub struct Gui {
    /// Its row's `name`, or else its file's stem.
    pub name: Arc<str>,
    /// The file that it was read from. Paths inside `root` are from the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Arc<str>,
    /// Where it is shown.
    pub mode: GuiMode,
    /// Whether a full-screen GUI is in front of the scene, or behind it.
    pub foreground: bool,
    /// The size of the texture of a GUI on a mesh.
    pub resolution: UVec2,
    /// The area, in its own units, that always fits. Without it: 1280 by 720 on the screen, and `resolution` on a mesh.
    pub design_size: Option<Vec2>,
    /// The panel that fills it. Its name is empty.
    pub root: Arc<Control>,
    /// The id that tells it from its entity's other GUIs. Give each its own if you put several in one [`Guis`].
    pub row: u32,
    /// Where the game last asked for the focus and the scrolling panels to go.
    #[serde(serialize_with = "tickstone_data::added")]
    pub(crate) requests: Arc<Requests>,
    /// How many edits of its text fields have arrived. By it the typist's machine knows when the game has caught up.
    #[serde(serialize_with = "tickstone_data::added")]
    pub(crate) edits: u64,
    #[serde(skip)]
    pub(crate) index: IndexCache,
}

impl Default for Gui {
    fn default() -> Self {
        Self::new("", [])
    }
}

impl Gui {
    /// A full-screen GUI, for a game that builds one in code and spawns it in [`Guis`].
    pub fn new(name: &str, controls: impl IntoIterator<Item = Control>) -> Self {
        let mut root = Control::default().with_children(controls);
        Namer::default().name_children(&mut root);
        Self {
            name: name.into(),
            file: Arc::default(),
            mode: GuiMode::Fullscreen,
            foreground: true,
            resolution: UVec2::splat(DEFAULT_TEXTURE_SIDE),
            design_size: None,
            root: Arc::new(root),
            row: 0,
            requests: Arc::default(),
            edits: 0,
            index: IndexCache::default(),
        }
    }

    /// As [`Control::path_to`] from the root, in a time that hardly depends on the number of controls.
    pub(crate) fn path_to(&self, name: &str) -> Option<Vec<usize>> {
        self.index.of(&self.root).path_to(&self.root, name)
    }

    /// About the number of names that [`path_to`](Self::path_to) compares. It depends only on the tree.
    pub(super) fn search_cost(&self) -> usize {
        let index = self.index.of(&self.root);
        if index.is_well_named { 1 } else { index.controls }
    }

    /// The root, and each control on the way from it to the one of this name, which comes last.
    pub(crate) fn lineage(&self, name: &str) -> Option<Vec<&Control>> {
        Some(self.root.along(&self.path_to(name)?))
    }

    /// Its size in its own units, in a picture of this many pixels.
    pub(crate) fn size(&self, picture: Vec2) -> Vec2 {
        match self.mode {
            GuiMode::Fullscreen => size_in_design_units(picture, self.design_size.unwrap_or(DESIGN_SIZE)),
            GuiMode::Mesh => {
                let texture = self.texture_size().as_vec2();
                size_in_design_units(texture, self.design_size.unwrap_or(texture))
            }
        }
    }

    /// `resolution`, which a game may have set to anything, kept within what a texture can be.
    pub(crate) fn texture_size(&self) -> UVec2 {
        self.resolution.clamp(UVec2::ONE, UVec2::splat(MAX_TEXTURE_SIDE))
    }
}

/// The size of a picture of `pixels`, in units that are scaled so that `design_size` just fits in it.
pub(crate) fn size_in_design_units(pixels: Vec2, design_size: Vec2) -> Vec2 {
    let units_per_pixel = (design_size / pixels).max_element();
    pixels * units_per_pixel
}
