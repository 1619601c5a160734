//! `schema`: the JSON Schema of a game's levels.

use tickstone_assets::Assets;
use tickstone_sim::Sim;

use crate::game::Game;

/// The JSON Schema of the game's levels, as text.
pub(super) fn level_schema(game: &Game) -> String {
    let sim = Sim::new(game.build_registry(Assets::memory::<&str, &str>([]), None), 0);
    format!("{:#}", tickstone_level::level_schema(&sim))
}
