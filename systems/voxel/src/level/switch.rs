//! Changing to another world during play.

use tickstone_assets::{gate, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Reach, Row, Sim, Transform};

use super::row::VOXELS;
use crate::Voxels;

/// The fields that are a game's choices for all of its worlds. The others describe one particular world.
const KEPT_FIELDS: [&str; 8] = ["palette", "atlas", "sky", "objects", "solid", "layout", "thickness", "floor"];

/// Replaces the world by the one that `file` names: a path from the game's root, a stem or a number.
///
/// The `VOXELS` row stays on its entity and keeps every field but `fills`, `landscape` and `region`. A game with no
/// such row gets an entity named "World". After an error the world is as it was.
pub fn load_world(sim: &mut Sim, file: &str) -> Result<(), Diagnostic> {
    load_world_within(sim, file, None)
}

/// Like [`load_world`], with the reach of the script that asks for it, if one does.
pub fn load_world_within(sim: &mut Sim, file: &str, reach: Option<&Reach>) -> Result<(), Diagnostic> {
    let owner = sim.resource::<Voxels>().entity.filter(|&owner| sim.is_alive(owner));
    let entity = owner.unwrap_or_else(|| sim.spawn("World", (Transform::IDENTITY,)));

    let attachments = sim.attachments(entity);
    let mut fields = Vec::new();
    let mut folder = "";
    if let Some(old) = attachments.of_type(VOXELS).next() {
        // The kept fields may hold paths, so the new row must stay in the old one's folder.
        folder = &old.folder;
        for field in KEPT_FIELDS {
            if let Some(value) = old.data.get(field) {
                fields.push((field, value.clone()));
            }
        }
    }
    // The kept fields are not this script's doing.
    let kept = Row::new(VOXELS, Value::map(fields.clone())).in_folder(folder);
    let reach = reach.map(|reach| gate::reach_over(reach, &kept));
    fields.push(("file", relative_path(folder, file).into()));

    let row = Row::new(VOXELS, Value::map(fields)).in_folder(folder).within(reach);
    let loaded = gate::check_row(sim, &row).and_then(|()| sim.attach_row(entity, row));
    if loaded.is_err() && owner.is_none() {
        sim.destroy(entity);
    }
    loaded
}

/// The path of `file` relative to `folder`. Both start at the game's root.
fn relative_path(folder: &str, file: &str) -> String {
    if folder.is_empty() || path::is_url(file) || path::is_absolute(file) {
        return file.to_owned();
    }
    let shared = folder.split('/').zip(path::folder(file).split('/')).take_while(|(a, b)| a == b).count();
    let mut steps = vec![".."; folder.split('/').count() - shared];
    steps.extend(file.split('/').skip(shared));
    steps.join("/")
}

#[cfg(test)]
mod tests {
    use super::relative_path;

    #[test]
    fn the_way_to_a_file_climbs_only_out_of_the_folders_that_it_does_not_share() {
        assert_eq!(relative_path("", "maps/cave"), "maps/cave");
        assert_eq!(relative_path("levels", "levels/11"), "11");
        assert_eq!(relative_path("levels/a", "levels/b/a"), "../b/a");
        assert_eq!(relative_path("cave", "cave"), "../cave");
    }
}
