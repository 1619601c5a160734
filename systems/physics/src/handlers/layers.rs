use std::sync::Arc;

use hecs::Entity;
use tickstone_data::{Diagnostic, Severity, suggestion};
use tickstone_sim::{Handler, Row, Sim};

use crate::{
    CollisionLayer, CollisionLayers, limits,
    state::{EARTH_GRAVITY, PhysicsState},
};

/// Reads the scene's `collisionLayers` and `gravity`, and gives each entity its first COLLISION_LAYER.
pub(crate) struct LayerRows;

impl Handler for LayerRows {
    fn types(&self) -> Vec<&str> {
        vec!["COLLISION_LAYER"]
    }

    fn configure(&self, sim: &mut Sim, scene: &Row) {
        let layers = scene.part("collisionLayers").and_then(|mut row| read_layers(sim, &mut row));
        sim.resource_mut::<PhysicsState>().set_layers(layers.unwrap_or_default());
        let gravity = scene.part("gravity").and_then(|mut row| {
            let gravity = row.parse(sim)?;
            limits::point("gravity", gravity)
                .map_err(|invalid| row.fail(sim, "", invalid.into()))
                .ok()
                .map(|()| gravity)
        });
        sim.resource_mut::<PhysicsState>().set_gravity(gravity.unwrap_or(EARTH_GRAVITY));
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let parsed: Vec<_> = rows.iter_mut().map(|row| row.parse::<CollisionLayer>(sim)).collect();
        let Some((row, layer)) = rows.iter().zip(parsed).find_map(|(row, layer)| Some((row, layer?))) else { return };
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

fn read_layers(sim: &Sim, row: &mut Row) -> Option<CollisionLayers> {
    let layers: CollisionLayers = row.parse(sim)?;
    let (count, matrix) = (layers.layers.len(), &layers.matrix);
    if let Err(problem) = layers.check_count() {
        row.report(sim, "layers", problem);
    } else if count > 0 && !matrix.is_empty() && (matrix.len() != count || matrix.iter().any(|row| row.len() != count))
    {
        let problem =
            Diagnostic::warning(format!("the matrix is not {count} by {count}; missing entries count as true"));
        row.report(sim, "matrix", problem.help("give each layer a row, with an entry for each layer"));
    }
    Some(layers)
}

/// Fails if the scene has layers, and this is not one of them.
pub(crate) fn check_layer(sim: &Sim, name: &str) -> Result<(), Diagnostic> {
    let layers = &sim.resource::<PhysicsState>().layers;
    if !layers.is_enabled() || layers.index(name).is_some() {
        return Ok(());
    }
    let problem = Diagnostic::error(format!("unknown collision layer \"{name}\""));
    Err(problem.help(suggestion(name, "layers", &layers.layers)))
}

/// The layer of an entity's shapes. The nearest COLLISION_LAYER at or above it decides, even if it decides on none.
pub(crate) fn layer_of(sim: &Sim, entity: Entity) -> Option<Arc<str>> {
    let mut line = [entity].into_iter().chain(sim.ancestors(entity));
    let (holder, row) = line.find_map(|link| Some((link, sim.world.get::<&CollisionLayer>(link).ok()?)))?;
    let applies = if holder == entity { row.apply_owned_colliders } else { row.apply_child_entities };
    applies.then(|| Arc::clone(&row.layer))
}
