//! The background loader, for scripts.

use tickstone_level::SimLevel;
use tickstone_script::{Api, FilePath};
use tickstone_sim::Sim;

pub(super) fn bind(api: &mut Api) {
    api.section("Loading");
    let doc = "Gets a model, image, sound or font ready in the background, so that its first use does not wait.";
    api.function("preload(path)", doc, |sim: &mut Sim, file: FilePath| {
        file.resolve(sim).map(|path| drop(sim.background_loader().preload(&path)))
    });
}
