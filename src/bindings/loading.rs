//! The background loader, for scripts.

use tickstone_level::SimLevel;
use tickstone_script::{Api, FilePath, Outcome};
use tickstone_sim::Sim;

pub(super) fn bind(api: &mut Api) {
    api.section("Loading");
    let doc = "Gets a model, image, sound or font ready in the background, so that its first use does not wait.";
    api.function("preload(path)", doc, preload);
}

fn preload(sim: &mut Sim, file: FilePath) -> Outcome<()> {
    let path = file.resolve(sim)?;
    // The asset stays in the cache, so the handle is not needed.
    drop(sim.background_loader().preload(&path));
    Ok(())
}
