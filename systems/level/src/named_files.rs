//! What this crate tells the gate for files: which names a script may repeat, and what a material file names.

use tickstone_assets::{Assets, gate, path};
use tickstone_sim::{Registry, Sim};

use crate::plan::{LevelSources, Plan};
use crate::scene::{Scene, files_in_use};

/// Every string in one manifest, as a path from the game's root, sorted.
struct ManifestNames(Vec<String>);

pub(crate) fn register(registry: &mut Registry) {
    gate::add_name_source(registry, is_named_by_scene);
    // Whatever the game holds came from a level or from Rust, or has passed the gate.
    gate::add_name_source(registry, |sim, file| files_in_use(sim).contains(file));
    gate::add_format(registry, open_material_textures);
}

/// Whether the running level, or an assembly in it, has `file` in any field, such as a script's `vars`.
fn is_named_by_scene(sim: &Sim, file: &str) -> bool {
    let assets = sim.service::<Assets>();
    let sources = LevelSources::of(sim.registry());
    for source in &sim.resource::<Scene>().sources {
        // Whether a download can be read now depends on what this process has fetched, so it does not count.
        if path::is_url(source) || path::extension(source) != "json" {
            continue;
        }
        let names = assets.cached(source, |assets| Ok(names_in(&*Plan::open(assets, &sources, source)?)));
        if names.is_ok_and(|names| names.0.binary_search_by(|name| name.as_str().cmp(file)).is_ok()) {
            return true;
        }
    }
    false
}

fn names_in(plan: &Plan) -> ManifestNames {
    let mut names = Vec::new();
    for row in plan.materials.iter().chain([&plan.scene]) {
        gate::add_names(row.folder(), row.data(), &mut names);
    }
    for entity in &plan.entities {
        for row in entity.rows.to_vec() {
            gate::add_names(row.folder(), row.data(), &mut names);
        }
    }
    names.sort();
    names.dedup();
    ManifestNames(names)
}

/// Looks for the images of a material file. Its parser is in the renderer, which a server lacks, and the gate must
/// answer alike in every build. GLSL has no strings, so a quotation after `=` can only be such an image.
fn open_material_textures(assets: &Assets, file: &str) {
    let Ok(text) = assets.text(file) else { return };
    if !text.contains("texture") || text.trim_start().starts_with('{') {
        return;
    }
    for line in text.lines() {
        if let Some((declaration, rest)) = line.split_once('"')
            && declaration.contains('=')
            && let Some((image, _)) = rest.split_once('"')
        {
            assets.exists(&path::join(file, image));
        }
    }
}
