//! What each block type looks like, and whether it can be walked through.

mod atlas;
mod block_type;

use std::collections::BTreeMap;

pub use atlas::{Atlas, TileGrid};
pub(crate) use block_type::linear_from_srgb;
pub use block_type::{BlockType, Opacity};
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value, suggestion};

use crate::{Block, storage::hash_words};

/// The block types of a world.
///
/// Every type can be used without being described. It is then opaque and solid, and shows the atlas tile of its own
/// number or, with no atlas, a colour of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Palette {
    types: BTreeMap<u16, BlockType>,
    atlas: Option<Atlas>,
    /// Opacity and solidity by type, up to the highest that is described, for the mesher's and physics' inner loops.
    traits: Vec<(Opacity, bool)>,
    /// The sum of [`type_hash`] over `types`.
    types_hash: u64,
}

impl Default for Palette {
    fn default() -> Self {
        Self::new()
    }
}

impl Palette {
    /// A palette with no descriptions and no atlas.
    pub const fn new() -> Self {
        Self { types: BTreeMap::new(), atlas: None, traits: Vec::new(), types_hash: 0 }
    }

    /// Describes the type of `block`.
    pub fn set(&mut self, block: Block, description: BlockType) {
        let kind = block.kind();
        self.traits.resize(self.traits.len().max(usize::from(kind) + 1), (Opacity::Opaque, true));
        self.traits[usize::from(kind)] = (description.opacity, description.solid);
        self.types_hash = self.types_hash.wrapping_add(type_hash(kind, &description));
        if let Some(old) = self.types.insert(kind, description) {
            self.types_hash = self.types_hash.wrapping_sub(type_hash(kind, &old));
        }
    }

    /// The description of a block's type: the one given, or else the default.
    pub fn get(&self, block: Block) -> BlockType {
        self.described(block).cloned().unwrap_or_else(|| match self.atlas {
            Some(_) => BlockType::tiled(block.kind()),
            None => BlockType::stand_in(block),
        })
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
        let has_name =
            |description: &BlockType| description.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let described = self.descriptions().find(|(_, description)| has_name(description)).map(|(block, _)| block);
        described.or_else(|| name.eq_ignore_ascii_case("air").then_some(Block::AIR))
    }

    /// The block that a level or a script means by a type's number or name.
    #[doc(hidden)]
    pub fn resolve(&self, kind: &Value) -> Result<Block, Diagnostic> {
        let block = kind.as_str().map_or_else(|| kind.as_i64().and_then(Block::checked), |name| self.named(name));
        block.ok_or_else(|| {
            let names = self.descriptions().filter_map(|(_, description)| description.name.as_deref());
            let help = match kind.as_str() {
                Some(name) => suggestion(name, "named block types", names.chain(["air"])),
                None => "give a number from 0 to 4095, or a name from the palette".into(),
            };
            Diagnostic::error(format!("there is no block type {kind}")).help(help)
        })
    }

    /// How much of what is behind a block shows through it; `None` for air.
    #[inline]
    #[doc(hidden)]
    pub fn opacity(&self, block: Block) -> Option<Opacity> {
        (!block.is_air()).then(|| self.traits.get(usize::from(block.kind())).map_or(Opacity::Opaque, |traits| traits.0))
    }

    /// Whether a block stops bodies and characters.
    #[inline]
    pub fn is_solid(&self, block: Block) -> bool {
        !block.is_air() && self.traits.get(usize::from(block.kind())).is_none_or(|traits| traits.1)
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
        hash_words(self.types_hash, self.atlas.iter().flat_map(Atlas::words))
    }
}

impl PartialEq for Palette {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

fn type_hash(kind: u16, description: &BlockType) -> u64 {
    hash_words(kind.into(), description.words())
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    types: Vec<(u16, BlockType)>,
    atlas: Option<Atlas>,
}

impl From<Palette> for Saved {
    fn from(palette: Palette) -> Self {
        Self { types: palette.types.into_iter().collect(), atlas: palette.atlas }
    }
}

impl From<Saved> for Palette {
    fn from(saved: Saved) -> Self {
        let mut palette = Self { atlas: saved.atlas, ..Self::new() };
        for (kind, description) in saved.types {
            if let Some(block) = Block::checked(kind.into()) {
                palette.set(block, description);
            }
        }
        palette
    }
}
