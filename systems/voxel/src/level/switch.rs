//! Changing to another world during play.

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim, Transform};

use crate::Voxels;

/// The fields of a row that say how a game shows any world, unlike those that describe one.
const KEPT: [&str; 8] = ["palette", "atlas", "sky", "objects", "solid", "layout", "thickness", "floor"];

/// Replaces the world by the one that `file` names: a path from the game's root, a stem or a number.
///
/// The `VOXELS` row stays on its entity and keeps every field but `fills`, `landscape` and `region`. A game with no such row gets
/// an entity named "World". After an error the world is as it was.
pub fn load_world(sim: &mut Sim, file: &str) -> Result<(), Diagnostic> {
    let owner = sim.resource::<Voxels>().entity.filter(|&owner| sim.is_alive(owner));
    let entity = owner.unwrap_or_else(|| sim.spawn("World", (Transform::IDENTITY,)));
    let attachments = sim.attachments(entity);
    let old = attachments.of_type("VOXELS").next();
    let folder = old.map_or("", |old| &old.folder);
    let kept = KEPT.into_iter().filter_map(|field| Some((field, old?.data.get(field)?.clone())));
    let fields = Value::map(kept.chain([("file", seen_from(folder, file).into())]));
    let loaded = sim.attach_row(entity, Row::new("VOXELS", fields).in_folder(folder));
    if loaded.is_err() && owner.is_none() {
        sim.destroy(entity);
    }
    loaded
}

/// The way from `folder` to `file`, which both start at the game's root.
fn seen_from(folder: &str, file: &str) -> String {
    if tickstone_assets::path::is_url(file) || tickstone_assets::path::is_absolute(file) {
        return file.to_owned();
    }
    let steps = || folder.split('/').filter(|_| !folder.is_empty());
    let shared = steps().zip(tickstone_assets::path::folder(file).split('/')).take_while(|(a, b)| a == b).count();
    steps().skip(shared).map(|_| "..").chain(file.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::seen_from;

    #[test]
    fn the_way_to_a_file_climbs_only_out_of_the_folders_that_it_does_not_share() {
        assert_eq!(seen_from("", "maps/cave"), "maps/cave");
        assert_eq!(seen_from("levels", "levels/11"), "11");
        assert_eq!(seen_from("levels/a", "levels/b/a"), "../b/a");
        assert_eq!(seen_from("cave", "cave"), "../cave");
    }
}
