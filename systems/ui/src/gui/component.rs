use std::sync::Arc;

use glam::{UVec2, Vec2, uvec2};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Row, Sim};
use tickstone_data::range::within;

use super::Control;
use super::file::GuiFile;
use crate::rows::{self, Attached, FromRow};

/// The screen that a GUI is designed for, unless it says otherwise.
pub(crate) const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const MAX_TEXTURE_SIDE: u32 = 8192;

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
pub struct Gui {
    /// Its row's `name`, or else its file's stem.
    pub name: Arc<str>,
    /// The file that it was read from. Paths inside `root` are from the game's root.
    pub file: Arc<str>,
    /// Where it is shown.
    pub mode: GuiMode,
    /// Whether a full-screen GUI is in front of the scene, or behind it.
    pub foreground: bool,
    /// The texels of a GUI on a mesh.
    pub resolution: UVec2,
    /// The units that always fit. Without it: 1280 by 720 on the screen, and one for each texel on a mesh.
    pub design_size: Option<Vec2>,
    /// The panel that fills it. Its name is empty.
    pub root: Arc<Control>,
    /// Tells it from its entity's other GUIs. Give each its own if you put several in one [`Guis`].
    pub row: u32,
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
        super::lookup::rename_repeats(&mut root, &mut Default::default());
        Self {
            name: name.into(),
            file: Arc::default(),
            mode: GuiMode::Fullscreen,
            foreground: true,
            resolution: UVec2::splat(1024),
            design_size: None,
            root: Arc::new(root),
            row: 0,
        }
    }

    /// Its size in its own units, in a picture of this many pixels.
    pub(crate) fn size(&self, picture: Vec2) -> Vec2 {
        match self.mode {
            GuiMode::Fullscreen => covering(picture, self.design_size.unwrap_or(DESIGN_SIZE)),
            GuiMode::Mesh => covering(self.texels().as_vec2(), self.design_size.unwrap_or(self.texels().as_vec2())),
        }
    }

    pub(crate) fn texels(&self) -> UVec2 {
        self.resolution.clamp(UVec2::ONE, UVec2::splat(MAX_TEXTURE_SIDE))
    }
}

/// The smallest size of the proportions of `pixels` that holds `design`.
pub(crate) fn covering(pixels: Vec2, design: Vec2) -> Vec2 {
    pixels * (design / pixels).max_element()
}

#[derive(Deserialize)]
struct GuiRow {
    file: Option<String>,
    #[serde(default)]
    mode: GuiMode,
    foreground: Option<bool>,
    width: Option<u32>,
    height: Option<u32>,
}

impl FromRow for Gui {
    const TYPE: &'static str = "GUI";

    fn from_row(sim: &Sim, entity: Entity, row: &mut Row, handle: u32) -> Option<Self> {
        let GuiRow { file, mode, foreground, width, height } = row.parse(sim)?;
        let resolution = uvec2(width.unwrap_or(1024), height.unwrap_or(1024));
        if mode == GuiMode::Mesh {
            let side = |field, texels: u32| within(field, texels as f32, 1.0..=MAX_TEXTURE_SIDE as f32);
            rows::checked(sim, row, side("width", resolution.x).and(side("height", resolution.y)))?;
            if crate::meshes::owned(sim, entity).is_empty() {
                let warning = Diagnostic::warning("this GUI has no mesh to be shown on");
                row.report(
                    sim,
                    "mode",
                    warning.help("give the entity a mesh with texture coordinates, such as a MODEL of shape PLANE"),
                );
            }
        }
        let (file, contents, name) = rows::load_file(sim, row, &file, GuiFile::parse)?;
        let root = Arc::new(contents.root());
        root.walk(&mut |control| {
            if let Some(target) = &control.target {
                row.reference(sim, "file", target);
            }
        });
        Some(Self {
            name,
            file,
            mode,
            foreground: foreground.unwrap_or(true),
            resolution,
            design_size: contents.design_size,
            root,
            row: handle,
        })
    }

    fn handle(&self) -> u32 {
        self.row
    }
}
