//! The REFLECTION_PROBE row.

use hecs::Entity;
use serde::Deserialize;
use tickstone_sim::{Diagnostic, Handler, Row, Sim, Value, ValuePath};

use crate::load::owned_meshes;
use crate::{InfluenceShape, ReflectionProbe};

const CUBE_SIZES: std::ops::RangeInclusive<u32> = 16..=2048;

/// The fields that name entities. The others are those of a [`ReflectionProbe`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProbeLists {
    render_list: Vec<Option<String>>,
    render_excludes: Vec<Option<String>>,
}

pub(super) struct ProbeRows;

impl Handler for ProbeRows {
    fn types(&self) -> Vec<&str> {
        vec!["REFLECTION_PROBE"]
    }

    /// The meshes of the entities that it lists are all there only in `link`.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows {
            match read(sim, entity, row) {
                Some(_) if sim.world.satisfies::<&ReflectionProbe>(entity) => {
                    let problem = Diagnostic::warning("only an entity's first REFLECTION_PROBE counts");
                    row.fail(sim, "", problem.help("give this one an entity of its own"));
                }
                Some(probe) => {
                    let _ = sim.world.insert_one(entity, probe);
                    row.set_handle(entity);
                }
                None => row.reject(),
            }
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn read(sim: &Sim, entity: Entity, row: &Row) -> Option<ReflectionProbe> {
    let half = |wants_lists: bool| {
        let is_list = |field: &str| ["renderlist", "renderexcludes"].contains(&&*field.to_lowercase().replace('_', ""));
        let fields = row.data().as_map().into_iter().flatten().filter(|(field, _)| is_list(field) == wants_lists);
        row.rewritten(row.kind(), Value::map(fields.map(|(field, value)| (field.clone(), value.clone()))))
    };
    let (lists, mut probe) = (half(true).parse::<ProbeLists>(sim)?, half(false).parse::<ReflectionProbe>(sim)?);
    if !CUBE_SIZES.contains(&probe.cube_size) {
        let problem = Diagnostic::error(format!("a probe's cubeSize cannot be {}", probe.cube_size));
        row.report(sim, "cubeSize", problem.help("choose 256, 512 or 1024"));
        return None;
    }
    let size = probe.influence_size;
    if (if probe.influence_shape == InfluenceShape::Sphere { size.x } else { size.min_element() }) <= 0.0 {
        let problem = Diagnostic::error(format!("a probe's influenceSize cannot be {size}"));
        row.report(sim, "influenceSize", problem.help("give full extents above 0"));
        return None;
    }
    let (field, ids) =
        if probe.render_all { ("renderExcludes", lists.render_excludes) } else { ("renderList", lists.render_list) };
    let named = |(index, id): (usize, &Option<String>)| {
        super::meshes_named(sim, row, ValuePath::from(field).then(index), id.as_deref())
    };
    probe.meshes = ids.iter().enumerate().flat_map(named).collect();
    if probe.render_all {
        probe.meshes.extend(owned_meshes(sim, entity));
    }
    Some(probe)
}
