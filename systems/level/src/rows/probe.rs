//! The handler of REFLECTION_PROBE rows.

use glam::Vec3;
use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::{InfluenceShape, Quality, ReflectionProbe};
use tickstone_data::{Diagnostic, ValuePath};
use tickstone_sim::{Handler, Row, Sim};

use crate::load::{owned_meshes, referenced_meshes};
use crate::row_types::REFLECTION_PROBE;

const CUBE_SIZES: std::ops::RangeInclusive<u32> = 16..=2048;

/// A field that is left out has its value in a default [`ReflectionProbe`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProbeRow {
    cube_size: Option<u32>,
    refresh_rate: u32,
    generate_mip_maps: Option<bool>,
    render_all: Option<bool>,
    render_list: Vec<Option<String>>,
    render_excludes: Vec<Option<String>>,
    influence_shape: InfluenceShape,
    influence_size: Option<Vec3>,
    influence_offset: Vec3,
    priority: i32,
    real_time_filtering: Option<bool>,
    real_time_filtering_quality: Quality,
}

/// The handler of [`REFLECTION_PROBE`] rows.
pub struct ProbeRows;

impl Handler for ProbeRows {
    fn types(&self) -> Vec<&str> {
        vec![REFLECTION_PROBE]
    }

    /// The work is done in `link`, because the entities that a probe lists may not have their meshes before then.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows {
            let Some(probe) = read_probe(sim, entity, row) else {
                row.reject();
                continue;
            };
            if sim.world.satisfies::<&ReflectionProbe>(entity) {
                let problem = Diagnostic::warning("only an entity's first REFLECTION_PROBE counts");
                row.fail(sim, "", problem.help("give this one an entity of its own"));
                continue;
            }
            let _ = sim.world.insert_one(entity, probe);
            row.set_handle(entity);
        }
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

/// The probe that the row describes. If the row is faulty, that is reported, and it gives `None`.
fn read_probe(sim: &Sim, entity: Entity, row: &mut Row) -> Option<ReflectionProbe> {
    let fields = row.parse::<ProbeRow>(sim)?;
    let default = ReflectionProbe::default();
    let mut probe = ReflectionProbe {
        cube_size: fields.cube_size.unwrap_or(default.cube_size),
        refresh_rate: fields.refresh_rate,
        generate_mip_maps: fields.generate_mip_maps.unwrap_or(default.generate_mip_maps),
        render_all: fields.render_all.unwrap_or(default.render_all),
        meshes: Vec::new(),
        influence_shape: fields.influence_shape,
        influence_size: fields.influence_size.unwrap_or(default.influence_size),
        influence_offset: fields.influence_offset,
        priority: fields.priority,
        real_time_filtering: fields.real_time_filtering.unwrap_or(default.real_time_filtering),
        real_time_filtering_quality: fields.real_time_filtering_quality,
    };

    if !CUBE_SIZES.contains(&probe.cube_size) {
        let problem = Diagnostic::error(format!("a probe's cubeSize cannot be {}", probe.cube_size));
        row.report(sim, "cubeSize", problem.help("choose 256, 512 or 1024"));
        return None;
    }

    // A sphere uses only `x`, as its diameter.
    let size = probe.influence_size;
    let least = if probe.influence_shape == InfluenceShape::Sphere { size.x } else { size.min_element() };
    if least <= 0.0 || !size.is_finite() {
        let problem = Diagnostic::error(format!("a probe's influenceSize cannot be {size}"));
        row.report(sim, "influenceSize", problem.help("give full extents above 0"));
        return None;
    }

    let (field, ids) =
        if probe.render_all { ("renderExcludes", fields.render_excludes) } else { ("renderList", fields.render_list) };
    for (index, id) in ids.iter().enumerate() {
        probe.meshes.extend(referenced_meshes(sim, row, ValuePath::from(field).then(index), id.as_deref()));
    }
    // With `render_all`, the list says what is left out, and the probe's own meshes would block its view.
    if probe.render_all {
        probe.meshes.extend(owned_meshes(sim, entity));
    }
    Some(probe)
}
