//! The handle types that the language itself relies on: `game`, `this.input` and field declarations.

use std::collections::BTreeMap;

use crate::value::{HandleType, IntoVal, Text, Val};

/// The variable through which every function reaches the shared state.
pub(crate) const GAME: &str = "game";

/// The value of the variable [`GAME`].
pub(crate) struct Game;

impl HandleType for Game {
    const NAME: &'static str = "Game";
    type Data = ();

    fn pack(self) {}

    fn unpack((): ()) -> Self {
        Self
    }
}

/// Whose actions are read, and from which input map.
#[derive(Default)]
pub(crate) struct Input {
    /// `None` means the player who controls the running script's entity.
    pub player: Option<u8>,
    /// `None` means the level's default map.
    pub map: Option<Text>,
}

impl Input {
    /// An empty name means the default map.
    pub fn in_map(map: Option<Text>) -> Self {
        Self { player: None, map: map.filter(|name| !name.is_empty()) }
    }
}

impl HandleType for Input {
    const NAME: &'static str = "Input";
    type Data = (Option<u8>, Option<Text>);

    fn pack(self) -> Self::Data {
        (self.player, self.map)
    }

    fn unpack((player, map): Self::Data) -> Self {
        Self { player, map }
    }
}

/// What `entity_field()`, `choice(..)` and the like return: a map with a `kind`, which the schema reads.
pub(crate) struct Declaration(pub Val);

impl Declaration {
    pub fn new(kind: &str, details: &[(&str, Val)]) -> Self {
        let mut map = BTreeMap::new();
        map.insert(Text::from("kind"), kind.into_val());
        for (name, value) in details {
            map.insert(Text::from(*name), value.clone());
        }
        Self(map.into_val())
    }
}

impl HandleType for Declaration {
    const NAME: &'static str = "Field";
    type Data = Val;

    fn pack(self) -> Val {
        self.0
    }

    fn unpack(data: Val) -> Self {
        Self(data)
    }
}
