//! Lantern Isle, the bundled game. It is part of the `tickstone` program, and uses the library as any game would.

mod hover;
mod sight;

use tickstone::prelude::*;

/// Pairs each path, from the project's root, with the file's content.
macro_rules! files {
    ($($folder:literal: [$($name:literal),+ $(,)?]),+ $(,)?) => {
        [$($((concat!($folder, $name), include_bytes!(concat!("../../../../", $folder, $name)).as_slice())),+),+]
    };
}

/// The game's Rust, without its files.
pub fn rules() -> Game {
    Game::new()
        .component::<hover::Hover>("Hover")
        .component::<sight::Sight>("Sight")
        .system(hover::hover)
        .system(sight::look)
}

pub fn game() -> Game {
    rules().level("assets/lantern-isle/isle.scene.json").rewind_key("r").embed(files! {
        "assets/lantern-isle/": [
            "isle.scene.json", "isle.glb", "isle.vwr", "hero.glb", "guard.glb", "sky.png", "tiles.png",
            "fox.scene.json", "fox.glb", "advice.gui.json", "counters.gui.json", "hud.gui.json", "menu.gui.json",
        ],
        "assets/lantern-isle/materials/": ["reflection.glsl", "sea.glsl"],
        "assets/lantern-isle/particles/": [
            "beacon.json", "burst.json", "dust.json", "ember.json", "fireflies.json",
        ],
        "assets/lantern-isle/sounds/": [
            "caught.wav", "crickets.wav", "dig.wav", "ember.wav", "gate.wav", "hoot.wav", "jump.wav", "music.wav",
            "place.wav", "sea.wav", "shimmer.wav", "splash.wav", "step.wav", "win.wav",
        ],
        "scripts/": [
            "advice.rhai", "camera.rhai", "counters.rhai", "crate.rhai", "digger.rhai", "ember.rhai", "ferry.rhai",
            "gate.rhai", "guard.rhai", "hero.rhai", "hint.rhai", "menu.rhai", "names.rhai", "party.rhai",
            "pause.rhai", "quest.rhai", "together.rhai",
        ],
    })
}
