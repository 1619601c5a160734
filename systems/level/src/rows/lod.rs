//! The LOD row.

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, ValuePath};
use tickstone_sim::{Handler, Row, Sim};
use tickstone_appearance::{Drawing, Lod, LodLevel};

use crate::load::owned_meshes;

#[derive(Default, Deserialize)]
#[serde(default)]
struct LodRow {
    levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    distance: f32,
    target: Option<String>,
    auto_lod: bool,
    #[serde(rename = "quality")]
    _quality: f32,
    #[serde(rename = "optimizeMesh")]
    _optimize_mesh: bool,
}

pub(super) struct LodRows;

impl Handler for LodRows {
    fn types(&self) -> Vec<&str> {
        vec!["LOD"]
    }

    /// The meshes of a level's target are all there only in `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let own = owned_meshes(sim, entity);
        let mut levels: Vec<LodLevel> = rows.iter_mut().flat_map(|row| read_levels(sim, row)).collect();
        levels.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        for &stand_in in levels.iter().flat_map(|level| &level.meshes).filter(|mesh| !own.contains(mesh)) {
            Drawing::edit(&mut sim.world, stand_in, |drawing| drawing.drawn = false);
        }
        // The first mesh is swapped for the stand-ins, and the others vanish at the same distances.
        for mesh in own {
            let _ = sim.world.insert_one(mesh, Lod { levels: levels.clone() });
            levels.iter_mut().for_each(|level| level.meshes.clear());
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn read_levels(sim: &Sim, row: &mut Row) -> Vec<LodLevel> {
    let mut levels = Vec::new();
    for (index, level) in row.parse::<LodRow>(sim).unwrap_or_default().levels.into_iter().enumerate() {
        let field = |name: &str| ValuePath::from("levels").then(index).then(name);
        if level.distance < 0.0 || level.distance.is_nan() {
            let problem = Diagnostic::error(format!("a distance cannot be {}", level.distance));
            row.fail(sim, field("distance"), problem.help("give the metres from the camera"));
        } else if level.auto_lod {
            let problem = Diagnostic::warning("autoLod has no effect: meshes are not simplified as they load");
            sim.report_once(problem.help("make a simpler mesh, and name its entity as the level's \"target\""));
        } else {
            let meshes = super::meshes_named(sim, row, field("target"), level.target.as_deref());
            levels.push(LodLevel { distance: level.distance, meshes });
        }
    }
    levels
}
