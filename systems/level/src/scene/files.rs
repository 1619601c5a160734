//! Which files a scene uses, and freeing those that it no longer does.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickstone_appearance::SceneSettings;
use tickstone_assets::{Assets, Format, MeshRef, ModelSource, path};
use tickstone_sim::{Attachments, Registry, Row, Sim};

use super::state::Scene;
use crate::hooks::LevelHooks;
use crate::plan::{StagedLoad, path_from_root};

/// The files that a row needs, from the game's root.
pub(super) fn files_of_row(registry: &Registry, row: &Row) -> Vec<String> {
    let mut files = Vec::new();
    for file in registry.files_of(row) {
        if !file.trim().is_empty() {
            files.push(path_from_root(row.folder(), &file));
        }
    }
    files
}

/// The files whose contents become entities or voxels, in order. A change to one needs the scene to start again.
pub(super) fn source_files(registry: &Registry, staged: &StagedLoad) -> Vec<Arc<str>> {
    let mut files: BTreeSet<Arc<str>> = BTreeSet::new();
    for instance in &staged.instances {
        files.insert(instance.plan.path.clone());
        if let Some((model_path, _)) = &instance.plan.model {
            files.insert(model_path.clone());
        }
    }

    for row_type in &LevelHooks::of(registry).source_row_types {
        for row in staged.rows_of_type(row_type) {
            for file in files_of_row(registry, &row) {
                let is_asset = Format::from_extension(&path::extension(&file)).is_some();
                if !is_asset {
                    files.insert(file.into());
                }
            }
        }
    }
    files.into_iter().collect()
}

/// The files that the scene was made from, and those that its entities and settings name.
pub(crate) fn files_in_use(sim: &Sim) -> BTreeSet<String> {
    let mut files: BTreeSet<String> = sim.resource::<Scene>().sources.iter().map(ToString::to_string).collect();

    for mesh in &mut sim.world.query::<&MeshRef>() {
        // Many meshes share a file, so look before copying its path.
        if let ModelSource::File(file) = &mesh.source
            && !files.contains(&**file)
        {
            files.insert(file.to_string());
        }
    }

    for attachments in &mut sim.world.query::<&Attachments>() {
        for attachment in attachments.rows() {
            let row = Row::new(&attachment.kind, attachment.data.clone()).in_folder(attachment.folder.clone());
            files.extend(files_of_row(sim.registry(), &row));
        }
    }

    add_settings_files(sim.resource(), &mut files);
    files
}

fn add_settings_files(settings: &SceneSettings, files: &mut BTreeSet<String>) {
    let mut add = |file: &Option<String>| {
        if let Some(file) = file {
            files.insert(file.clone());
        }
    };

    if let Some(environment) = &settings.environment {
        add(&environment.file);
    }
    if let Some(post) = &settings.post_processing {
        add(&post.color_grading.file);
    }
    for material in &settings.materials {
        add(&material.file);
        for texture in &material.textures {
            add(&texture.file);
        }
    }
}

/// Unloads those of `files` that the game no longer uses.
pub(super) fn free_unused_files(sim: &Sim, files: &BTreeSet<String>) {
    // Listing the files in use visits every row, which the first load can skip.
    if files.is_empty() {
        return;
    }
    let assets = sim.service::<Assets>();
    for file in files.difference(&files_in_use(sim)) {
        assets.unload(file);
    }
}
