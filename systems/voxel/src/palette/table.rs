//! The table of a world's block types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value, suggestion};

use super::{Atlas, BlockType, Opacity};
use crate::{Block, storage::WordHasher};

/// The block types of a world.
///
/// Every type can be used without being described. It is then opaque and solid, and shows the atlas tile of its own
/// number or, with no atlas, a colour of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedPalette", into = "SavedPalette")]
pub struct Palette {
    types: BTreeMap<u16, BlockType>,
    atlas: Option<Atlas>,
    /// Opacity and solidity by type, up to the highest that is described, for the mesher's and physics' inner loops.
    flags: Vec<TypeFlags>,
    /// The sum of [`type_hash`] over `types`. A sum can be adjusted when one type changes, and ignores their order.
    types_hash: u64,
}

#[derive(Clone, Copy, Debug)]
struct TypeFlags {
    opacity: Opacity,
    solid: bool,
}

impl TypeFlags {
    const UNDESCRIBED: Self = Self { opacity: Opacity::Opaque, solid: true };
}

impl Default for Palette {
    fn default() -> Self {
        Self::new()
    }
}

impl Palette {
    /// A palette with no descriptions and no atlas.
    pub const fn new() -> Self {
        Self { types: BTreeMap::new(), atlas: None, flags: Vec::new(), types_hash: 0 }
    }

    /// Describes the type of `block`.
    pub fn set(&mut self, block: Block, description: BlockType) {
        let kind = block.kind();
        let index = usize::from(kind);
        if index >= self.flags.len() {
            self.flags.resize(index + 1, TypeFlags::UNDESCRIBED);
        }
        self.flags[index] = TypeFlags { opacity: description.opacity, solid: description.solid };

        self.types_hash = self.types_hash.wrapping_add(type_hash(kind, &description));
        if let Some(old) = self.types.insert(kind, description) {
            self.types_hash = self.types_hash.wrapping_sub(type_hash(kind, &old));
        }
    }

    /// The description of a block's type: the one given, or else the default.
    pub fn get(&self, block: Block) -> BlockType {
        match self.described(block) {
            Some(description) => description.clone(),
            None if self.atlas.is_some() => BlockType::tiled(block.kind()),
            None => BlockType::fallback(block),
        }
    }

    /// The description that was given for a block's type, if any.
    #[doc(hidden)]
    pub fn described(&self, block: Block) -> Option<&BlockType> {
        self.types.get(&block.kind())
    }

    /// Every description that was given, lowest type first.
    #[doc(hidden)]
    pub fn descriptions(&self) -> impl Iterator<Item = (Block, &BlockType)> {
        self.types.iter().map(|(&kind, description)| (Block::new(kind), description))
    }

    /// The block whose type has this name, in any letter case.
    pub fn named(&self, name: &str) -> Option<Block> {
        for (block, description) in self.descriptions() {
            if description.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name)) {
                return Some(block);
            }
        }
        if name.eq_ignore_ascii_case("air") { Some(Block::AIR) } else { None }
    }

    /// The block that a level or a script means by a type's number or name.
    #[doc(hidden)]
    pub fn resolve(&self, kind: &Value) -> Result<Block, Diagnostic> {
        let help = if let Some(name) = kind.as_str() {
            if let Some(block) = self.named(name) {
                return Ok(block);
            }
            let names = self.descriptions().filter_map(|(_, description)| description.name.as_deref());
            suggestion(name, "named block types", names.chain(["air"]))
        } else {
            if let Some(block) = kind.as_i64().and_then(Block::checked) {
                return Ok(block);
            }
            "give a number from 0 to 4095, or a name from the palette".into()
        };
        Err(Diagnostic::error(format!("there is no block type {kind}")).help(help))
    }

    /// How much of what is behind a block shows through it; `None` for air.
    #[inline]
    #[doc(hidden)]
    pub fn opacity(&self, block: Block) -> Option<Opacity> {
        if block.is_air() { None } else { Some(self.flags_of(block).opacity) }
    }

    /// Whether a block stops bodies and characters.
    #[inline]
    pub fn is_solid(&self, block: Block) -> bool {
        !block.is_air() && self.flags_of(block).solid
    }

    #[inline]
    fn flags_of(&self, block: Block) -> TypeFlags {
        self.flags.get(usize::from(block.kind())).copied().unwrap_or(TypeFlags::UNDESCRIBED)
    }

    /// Whether every type has the same opacity in both palettes, so that they give the same meshes.
    pub(crate) fn meshes_like(&self, other: &Self) -> bool {
        let mut described = self.descriptions().chain(other.descriptions());
        described.all(|(block, _)| self.opacity(block) == other.opacity(block))
    }

    /// The image that holds the tiles, if there is one.
    #[doc(hidden)]
    pub fn atlas(&self) -> Option<&Atlas> {
        self.atlas.as_ref()
    }

    /// Sets or removes the image that holds the tiles.
    #[doc(hidden)]
    pub fn set_atlas(&mut self, atlas: Option<Atlas>) {
        self.atlas = atlas;
    }

    /// A hash of the descriptions and the atlas, in constant time.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        let mut hasher = WordHasher::new(self.types_hash);
        if let Some(atlas) = &self.atlas {
            atlas.add_to_hash(&mut hasher);
        }
        hasher.finish()
    }
}

impl PartialEq for Palette {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

fn type_hash(kind: u16, description: &BlockType) -> u64 {
    let mut hasher = WordHasher::new(kind.into());
    description.add_to_hash(&mut hasher);
    hasher.finish()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedPalette {
    types: Vec<(u16, BlockType)>,
    atlas: Option<Atlas>,
}

impl From<Palette> for SavedPalette {
    fn from(palette: Palette) -> Self {
        Self { types: palette.types.into_iter().collect(), atlas: palette.atlas }
    }
}

impl From<SavedPalette> for Palette {
    fn from(saved: SavedPalette) -> Self {
        let mut palette = Self { atlas: saved.atlas, ..Self::new() };
        for (kind, description) in saved.types {
            if let Some(block) = Block::checked(kind.into()) {
                palette.set(block, description);
            }
        }
        palette
    }
}
