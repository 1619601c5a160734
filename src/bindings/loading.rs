//! The background loader, for scripts.

use std::sync::Arc;

use tickstone_assets::gate;
use tickstone_level::SimLevel;
use tickstone_script::{Api, FilePath, Outcome, Scripts};
use tickstone_sim::{Sim, Work};

/// Preloading is only a hint, so it is ignored while this many files are waiting.
const MAX_WAITING: usize = 16_384;

pub(super) fn bind(api: &mut Api) {
    api.section("Loading");
    let doc = "Gets a model, image, sound or font ready in the background, so that its first use does not wait.";
    api.function("preload(path)", doc, |sim: &mut Sim, file: FilePath| preload(sim, sim, &file))
        .in_local_scripts(|game: &Sim, own: &mut Sim, file: FilePath| preload(game, own, &file));
}

/// `sim` is where the script runs. Only the game has a loader that a window runs.
fn preload(game: &Sim, sim: &Sim, file: &FilePath) -> Outcome<()> {
    let scripts = sim.resource::<Scripts>();
    let file = scripts.unchecked_path(file);
    let mut reach = scripts.reach_of_caller();
    gate::check_path(sim, &reach, &file)?;

    sim.charge(Work::Build, 4);
    sim.charge_memory(1024 + 4 * file.len());
    let loader = game.background_loader();
    if loader.task_count() >= MAX_WAITING {
        return Ok(());
    }

    // The worker cannot see the game, so it has to be told of a name that a level gave.
    if loader.assets().check_reach(&reach, &file).is_err() {
        reach.named.push(file.clone());
    }
    // The asset stays in the cache, so the handle is not needed.
    drop(gate::preload(&loader, sim.registry(), &Arc::new(reach), &file));
    Ok(())
}
