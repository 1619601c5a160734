//! Hands the frame's lights to `lighting.glsl`, whose names call a point or spot light a lamp.

use glam::Vec3;
use glium::texture::buffer_texture::BufferTextureType;
use tickstone_data::Diagnostic;

use crate::gpu::TexelBuffer;
use crate::lights::{Clusters, LightBudget, LocalLight};
use crate::{Feature, Frame, Graph, LightingMode, Pass, Result, Stage};

const TEXELS_PER_LIGHT: usize = 3;
/// Cluster lists hold 16-bit indices.
const MAX_LOCAL_LIGHTS: usize = 1 << 16;
/// Entries in the lists of all cells together: 8 MiB.
const MAX_LIST_ENTRIES: usize = 1 << 22;

pub(super) struct Lights {
    clusters: Clusters,
    /// Indices into the frame's local lights, in the order of the shader's table.
    order: Vec<usize>,
    texels: Vec<[f32; 4]>,
    table: TexelBuffer<[f32; 4]>,
    cells: TexelBuffer<[u32; 2]>,
    lists: TexelBuffer<u16>,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            clusters: Clusters::default(),
            order: Vec::new(),
            texels: Vec::new(),
            table: TexelBuffer::new(BufferTextureType::Float),
            cells: TexelBuffer::new(BufferTextureType::Unsigned),
            lists: TexelBuffer::new(BufferTextureType::Unsigned),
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
        if lights.needs.local_lights {
            self.publish_local_lights(pass)?;
        }
        Ok(())
    }
}

impl Lights {
    fn publish_local_lights(&mut self, pass: &mut Pass) -> Result {
        let Frame { gpu, lights, scene, .. } = pass.frame;
        let shadowed = pass.published.shadowed_lights.len();
        let unclustered = self.order_lights(pass);
        self.texels.clear();
        for &index in &self.order {
            self.texels.extend(light_texels(&lights.local[index]));
        }

        pass.publish("u_lamps", self.table.fill(gpu, &self.texels)?);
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
                // Suns and shadowed lights reach every item, and use up part of its budget.
                let budget = (scene.light_budget as usize).clamp(1, LightBudget::MAX);
                let limit = budget.saturating_sub(lights.suns.len() + shadowed);
                let candidates = (shadowed..self.order.len()).map(|place| (place, lights.local[self.order[place]]));
                pass.published.light_budget = Some(LightBudget { lights: candidates.collect(), limit });
                pass.publish_define("BUDGETED_LAMPS", budget as i32);
                Ok(())
            }
        }
    }

    /// Lists the lights that this eye needs: shadowed ones, then unclustered ones, then the rest. Returns how many
    /// come before the clustered ones.
    fn order_lights(&mut self, pass: &Pass) -> usize {
        let Frame { gpu, lights, .. } = pass.frame;
        let shadowed = &pass.published.shadowed_lights;
        let frustum = pass.eye().frustum();
        self.order.clone_from(shadowed);
        for (index, light) in lights.local.iter().enumerate() {
            let sphere = light.bounding_sphere();
            let is_seen = lights.mode == LightingMode::All || frustum.touches_sphere(sphere.center, sphere.radius);
            if is_seen && !shadowed.contains(&index) {
                self.order.push(index);
            }
        }

        let limit = MAX_LOCAL_LIGHTS.min(gpu.limits().table_texels / TEXELS_PER_LIGHT);
        if self.order.len() > limit {
            let distance = |index: usize| lights.local[index].position.distance(pass.eye().position());
            self.order[shadowed.len()..].sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            self.order.truncate(limit);
            gpu.warn(Diagnostic::warning(format!("more than {limit} lights are in view; the farthest are left out")));
        }

        // This is sorted in every mode, so that all of them add lights up in one order and round the same way.
        let unshadowed = &mut self.order[shadowed.len()..];
        unshadowed.sort_by_key(|&index| lights.local[index].component.cluster);
        if lights.mode != LightingMode::Clustered {
            return self.order.len();
        }
        shadowed.len() + unshadowed.partition_point(|&index| !lights.local[index].component.cluster)
    }

    fn publish_clusters(&mut self, pass: &mut Pass, unclustered: usize) -> Result {
        let Frame { gpu, lights, settings, .. } = pass.frame;
        let spheres = self.order[unclustered..].iter().map(|&index| lights.local[index].bounding_sphere());
        self.clusters.assign(pass.eye(), pass.size(), spheres, MAX_LIST_ENTRIES.min(gpu.limits().table_texels));
        gpu.statistics().overflowed_clusters += self.clusters.overflowed_cells;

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

/// A light as `u_lamps` holds it.
fn light_texels(light: &LocalLight) -> [[f32; 4]; TEXELS_PER_LIGHT] {
    // The shader takes `dot(axis, from_light) + offset`, which falls from 1 at the inner cone to 0 at the outer one.
    // For a point light it is always 1.
    let (axis, offset) = match light.cone() {
        Some((inner, outer)) => {
            let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
            (light.direction * scale, -outer.cos() * scale)
        }
        None => (Vec3::ZERO, 1.0),
    };
    [
        light.position.extend(light.range.powi(-2)).to_array(),
        light.color.extend(offset).to_array(),
        axis.extend(0.0).to_array(),
    ]
}
