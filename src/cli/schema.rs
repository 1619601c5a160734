use tickstone_assets::Assets;
use tickstone_sim::Sim;

use super::Outcome;
use crate::Game;
use crate::report::Console;

pub(super) fn main(game: &Game, console: &mut Console) -> Outcome {
    console.print(level_schema(game));
    Ok(())
}

/// The JSON Schema of the game's levels, as text.
pub(super) fn level_schema(game: &Game) -> String {
    let sim = Sim::new(game.build_registry(Assets::memory::<&str, &str>([]), None), 0);
    format!("{:#}", tickstone_level::level_schema(&sim))
}
