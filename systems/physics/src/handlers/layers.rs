//! The handler of COLLISION_LAYER rows, and of a scene's physics settings.

use glam::Vec3;
use hecs::Entity;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Handler, Row, Sim};

use crate::{
    CollisionLayer, CollisionLayers,
    layer_lookup::check_layer,
    limits,
    rows::COLLISION_LAYER,
    state::{EARTH_GRAVITY, PhysicsState},
};

/// Reads the scene's `collisionLayers` and `gravity`, and gives each entity its first COLLISION_LAYER.
pub struct CollisionLayerRows;

impl Handler for CollisionLayerRows {
    fn types(&self) -> Vec<&str> {
        vec![COLLISION_LAYER]
    }

    fn configure(&self, sim: &mut Sim, scene: &Row) {
        let layers = read_layers(sim, scene).unwrap_or_default();
        sim.resource_mut::<PhysicsState>().set_layers(layers);

        let gravity = read_gravity(sim, scene).unwrap_or(EARTH_GRAVITY);
        sim.resource_mut::<PhysicsState>().set_gravity(gravity);
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        // Only the first valid row counts, but all are parsed so that their mistakes are reported.
        let mut first = None;
        for row in rows {
            if let Some(layer) = row.parse::<CollisionLayer>(sim)
                && first.is_none()
            {
                first = Some((row, layer));
            }
        }
        let Some((row, layer)) = first else { return };

        if let Err(unknown) = check_layer(sim, &layer.layer) {
            row.report(sim, "layer", unknown.with_severity(Severity::Warning));
        }
        let _ = sim.world.insert_one(entity, layer);
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn read_layers(sim: &Sim, scene: &Row) -> Option<CollisionLayers> {
    let mut row = scene.part("collisionLayers")?;
    let layers: CollisionLayers = row.parse(sim)?;
    let count = layers.layers.len();
    let is_square = layers.matrix.len() == count && layers.matrix.iter().all(|entries| entries.len() == count);

    if let Err(problem) = layers.check_count() {
        row.report(sim, "layers", problem);
    } else if count > 0 && !layers.matrix.is_empty() && !is_square {
        let problem =
            Diagnostic::warning(format!("the matrix is not {count} by {count}; missing entries count as true"));
        row.report(sim, "matrix", problem.help("give each layer a row, with an entry for each layer"));
    }
    Some(layers)
}

fn read_gravity(sim: &Sim, scene: &Row) -> Option<Vec3> {
    let mut row = scene.part("gravity")?;
    let gravity = row.parse(sim)?;
    if let Err(invalid) = limits::point("gravity", gravity) {
        row.fail(sim, "", invalid.into());
        return None;
    }
    Some(gravity)
}
