//! Hands suns and lamps to `lighting.glsl`.

use glam::Vec3;
use glium::texture::buffer_texture::BufferTextureType;
use tickstone_data::Diagnostic;

use crate::gpu::Table;
use crate::lights::{Clusters, LampBudget};
use crate::{Feature, Frame, Graph, Lamp, LightingMode, Pass, Result, Stage};

const TEXELS_A_LAMP: usize = 3;
/// Cluster lists hold 16-bit indices.
const MAX_LAMPS: usize = 1 << 16;
/// Entries in the lists of all cells together: 8 MiB.
const MAX_LIST_ENTRIES: usize = 1 << 22;

pub(super) struct Lights {
    clusters: Clusters,
    /// Indices into the frame's lamps, in the order of the shader's table.
    order: Vec<usize>,
    texels: Vec<[f32; 4]>,
    lamps: Table<[f32; 4]>,
    cells: Table<[u32; 2]>,
    lists: Table<u16>,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            clusters: Clusters::default(),
            order: Vec::new(),
            texels: Vec::new(),
            lamps: Table::new(BufferTextureType::Float),
            cells: Table::new(BufferTextureType::Unsigned),
            lists: Table::new(BufferTextureType::Unsigned),
        }
    }
}

impl Feature for Lights {
    fn name(&self) -> &str {
        "lights"
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        graph.add("lights", Stage::Lights).reads_if_written("shadow-maps").writes("lights");
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Frame { lights, scene, settings, .. } = pass.frame;
        pass.publish("u_ambient", scene.ambient_color);
        if settings.simple_shading {
            pass.publish_define("SIMPLE_SHADING", 1);
        }
        if !lights.suns.is_empty() {
            pass.publish_define("SUN_COUNT", lights.suns.len() as i32);
        }
        for (index, sun) in lights.suns.iter().enumerate() {
            pass.publish(format!("u_suns[{index}].direction"), -sun.direction);
            pass.publish(format!("u_suns[{index}].color"), sun.color);
        }
        if lights.needs.lamps { self.publish_lamps(pass) } else { Ok(()) }
    }
}

impl Lights {
    fn publish_lamps(&mut self, pass: &mut Pass) -> Result {
        let Frame { gpu, lights, scene, .. } = pass.frame;
        let shadowed = pass.published.shadowed_lamps.len();
        let unclustered = self.choose_lamps(pass);
        self.texels.clear();
        self.texels.extend(self.order.iter().flat_map(|&lamp| texels(&lights.lamps[lamp])));
        pass.publish("u_lamps", self.lamps.fill(gpu, &self.texels)?);
        pass.publish("u_shadowed_lamps", shadowed as i32);
        pass.publish("u_unclustered_lamps", unclustered as i32);
        pass.publish_define("LAMP_LIGHTS", 1);
        if lights.needs.spots {
            pass.publish_define("SPOT_LAMPS", 1);
        }
        if lights.mode != LightingMode::Clustered || lights.needs.unclusterable {
            pass.publish_define("FORWARD_LAMPS", 1);
        }
        match lights.mode {
            LightingMode::Forward | LightingMode::All => Ok(()),
            LightingMode::Clustered => self.publish_clusters(pass, unclustered),
            LightingMode::ForwardExpanded => {
                let budget = (scene.light_budget as usize).clamp(1, LampBudget::MAX);
                let lamps = self.order.iter().map(|&lamp| lights.lamps[lamp]).enumerate().skip(shadowed).collect();
                let limit = budget.saturating_sub(lights.suns.len() + shadowed);
                pass.published.lamp_budget = Some(LampBudget { lamps, limit });
                pass.publish_define("BUDGETED_LAMPS", budget as i32);
                Ok(())
            }
        }
    }

    /// Orders the lamps that this eye needs. Returns how many come before the clustered ones.
    fn choose_lamps(&mut self, pass: &Pass) -> usize {
        let Frame { gpu, lights, .. } = pass.frame;
        let (shadowed, frustum) = (&pass.published.shadowed_lamps, pass.eye().frustum());
        let needed = |lamp: &usize| {
            let reach = lights.lamps[*lamp].reach();
            let seen = lights.mode == LightingMode::All || frustum.touches_sphere(reach.center, reach.radius);
            seen && !shadowed.contains(lamp)
        };
        self.order.clone_from(shadowed);
        self.order.extend((0..lights.lamps.len()).filter(needed));

        let limit = MAX_LAMPS.min(gpu.limits().table_texels / TEXELS_A_LAMP);
        if self.order.len() > limit {
            let distance = |lamp: &usize| lights.lamps[*lamp].position.distance(pass.eye().position());
            self.order[shadowed.len()..].sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            self.order.truncate(limit);
            gpu.warn(Diagnostic::warning(format!("more than {limit} lamps are in view; the farthest are left out")));
        }
        // Every mode adds lamps up in this order, and so rounds alike.
        let rest = &mut self.order[shadowed.len()..];
        rest.sort_by_key(|&lamp| lights.lamps[lamp].light.cluster);
        if lights.mode != LightingMode::Clustered {
            return self.order.len();
        }
        shadowed.len() + rest.partition_point(|&lamp| !lights.lamps[lamp].light.cluster)
    }

    fn publish_clusters(&mut self, pass: &mut Pass, unclustered: usize) -> Result {
        let Frame { gpu, lights, settings, .. } = pass.frame;
        let spheres = self.order[unclustered..].iter().map(|&lamp| lights.lamps[lamp].reach());
        self.clusters.assign(pass.eye(), pass.size(), spheres, MAX_LIST_ENTRIES.min(gpu.limits().table_texels));
        gpu.count(|statistics| statistics.overflowed_clusters += self.clusters.overflowed_cells);
        pass.publish("u_cluster_cells", self.cells.fill(gpu, &self.clusters.cells)?);
        pass.publish("u_cluster_lists", self.lists.fill(gpu, &self.clusters.lists)?);
        pass.publish("u_cluster_size", self.clusters.size.as_vec3());
        pass.publish("u_cluster_slicing", self.clusters.slicing);
        pass.publish_define("CLUSTERED_LAMPS", 1);
        if settings.cluster_heat_map {
            pass.publish_define("CLUSTER_HEAT_MAP", 1);
        }
        Ok(())
    }
}

/// A lamp as `u_lamps` holds it.
fn texels(lamp: &Lamp) -> [[f32; 4]; TEXELS_A_LAMP] {
    let (axis, offset) = lamp.cone().map_or((Vec3::ZERO, 1.0), |(inner, outer)| {
        let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
        (lamp.direction * scale, -outer.cos() * scale)
    });
    [lamp.position.extend(lamp.range.powi(-2)), lamp.color.extend(offset), axis.extend(0.0)].map(Into::into)
}
