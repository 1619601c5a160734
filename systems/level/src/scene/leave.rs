//! Removing a scene, and freeing its files.

use std::collections::BTreeSet;

use hecs::Entity;
use tickstone_assets::{Assets, MeshRef, ModelSource};
use tickstone_sim::{Attachments, Row, Sim, Transform};
use tickstone_appearance::SceneSettings;

use super::fetch::files_of;
use crate::{Persistent, Scene};

/// Whether the entity, or one above it, is [`Persistent`].
pub(crate) fn is_persistent(sim: &Sim, entity: Entity) -> bool {
    [entity].into_iter().chain(sim.ancestors(entity)).any(|holder| sim.world.satisfies::<&Persistent>(holder))
}

/// Destroys every entity that is not persistent. A persistent one whose parent goes moves to the top, and stays put.
pub(super) fn destroy_scene(sim: &mut Sim) {
    let mut everyone: Vec<Entity> = sim.world.iter().map(|entity| entity.entity()).collect();
    everyone.retain(|&entity| sim.is_alive(entity));
    let (staying, going): (Vec<Entity>, Vec<Entity>) =
        everyone.into_iter().partition(|&entity| is_persistent(sim, entity));
    for entity in staying {
        if sim.parent(entity).is_some_and(|parent| !is_persistent(sim, parent)) {
            let pose = sim.world_transform(entity);
            let _ = sim.set_parent(entity, None);
            sim.world.query_one_mut::<&mut Transform>(entity).into_iter().for_each(|transform| *transform = pose);
        }
    }
    // From the tops down and oldest first, which is the order in which `on_destroy` runs.
    let mut tops: Vec<Entity> = going.into_iter().filter(|&entity| sim.parent(entity).is_none()).collect();
    tops.sort_by_cached_key(|&top| sim.get::<tickstone_sim::Identity>(top).map_or(u64::MAX, |names| names.serial()));
    tops.into_iter().for_each(|top| sim.destroy(top));
}

/// Like [`destroy_scene`], and takes the entities out of the world at once.
pub(super) fn remove_scene(sim: &mut Sim) {
    destroy_scene(sim);
    sim.remove_destroyed();
}

/// The files that the scene was made from, and that its entities and settings name.
pub(super) fn files_in_use(sim: &Sim) -> BTreeSet<String> {
    let mut files: BTreeSet<String> = sim.resource::<Scene>().sources.iter().map(ToString::to_string).collect();
    for mesh in &mut sim.world.query::<&MeshRef>() {
        if let ModelSource::File(file) = &mesh.source
            && !files.contains(&**file)
        {
            files.insert(file.to_string());
        }
    }
    for row in sim.world.query::<&Attachments>().iter().flat_map(Attachments::rows) {
        files.extend(files_of(sim.registry(), &Row::new(&row.kind, row.data.clone()).in_folder(row.folder.clone())));
    }
    let settings = sim.resource::<SceneSettings>();
    let textures = settings.materials.iter().flat_map(|material| &material.textures).map(|texture| &texture.file);
    let materials = settings.materials.iter().map(|material| &material.file);
    let grading = settings.post_processing.iter().map(|post| &post.color_grading.file);
    let sky = settings.environment.iter().map(|environment| &environment.file);
    files.extend(sky.chain(grading).chain(materials).chain(textures).flatten().cloned());
    files
}

/// Unloads those of `files` that the game no longer uses.
pub(super) fn free_unused(sim: &Sim, files: &BTreeSet<String>) {
    if !files.is_empty() {
        let assets = sim.service::<Assets>();
        files.difference(&files_in_use(sim)).for_each(|file| _ = assets.unload(file));
    }
}
