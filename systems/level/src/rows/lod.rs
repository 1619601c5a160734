//! The handler of LOD rows.

use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::{Drawing, Lod, LodLevel};
use tickstone_data::{Diagnostic, ValuePath};
use tickstone_sim::{Handler, Row, Sim};

use crate::load::{owned_meshes, referenced_meshes};
use crate::row_types::LOD;

#[derive(Default, Deserialize)]
#[serde(default)]
struct LodRow {
    levels: Vec<LodLevelFields>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LodLevelFields {
    distance: f32,
    target: Option<String>,
    auto_lod: bool,
    // The exporter writes these two for `autoLod`. Naming them avoids warnings about unknown fields.
    #[serde(rename = "quality")]
    _quality: f32,
    #[serde(rename = "optimizeMesh")]
    _optimize_mesh: bool,
}

/// The handler of [`LOD`] rows.
pub struct LodRows;

impl Handler for LodRows {
    fn types(&self) -> Vec<&str> {
        vec![LOD]
    }

    /// The work is done in `link`, because a target may not have its meshes before then.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let own_meshes = owned_meshes(sim, entity);
        let mut levels = Vec::new();
        for row in rows {
            levels.extend(read_levels(sim, row));
        }
        levels.sort_by(|a, b| a.distance.total_cmp(&b.distance));

        // A mesh that stands in for this entity is not also drawn in its own place.
        for level in &levels {
            for &mesh in &level.meshes {
                if !own_meshes.contains(&mesh) {
                    Drawing::edit(&mut sim.world, mesh, |drawing| drawing.drawn = false);
                }
            }
        }

        // The stand-ins must be drawn only once. So the first mesh is swapped for them, and the others just vanish
        // at the same distances.
        for mesh in own_meshes {
            let _ = sim.world.insert_one(mesh, Lod { levels: levels.clone() });
            for level in &mut levels {
                level.meshes.clear();
            }
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn read_levels(sim: &Sim, row: &mut Row) -> Vec<LodLevel> {
    let Some(fields) = row.parse::<LodRow>(sim) else { return Vec::new() };

    let mut levels = Vec::new();
    for (index, level) in fields.levels.into_iter().enumerate() {
        let path = ValuePath::from("levels").then(index);
        if level.distance < 0.0 || level.distance.is_nan() {
            let problem = Diagnostic::error(format!("a distance cannot be {}", level.distance));
            row.fail(sim, path.then("distance"), problem.help("give the metres from the camera"));
        } else if level.auto_lod {
            let problem = Diagnostic::warning("autoLod has no effect: meshes are not simplified as they load");
            sim.report_once(problem.help("make a simpler mesh, and name its entity as the level's \"target\""));
        } else {
            let meshes = referenced_meshes(sim, row, path.then("target"), level.target.as_deref());
            levels.push(LodLevel { distance: level.distance, meshes });
        }
    }
    levels
}
