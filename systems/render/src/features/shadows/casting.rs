//! Chooses the lights that cast shadows in a view, keeps the atlas of their maps, and hands it to `shadows.glsl`.

use std::rc::Rc;

use glam::UVec2;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption::NoMipmap};
use glium::uniforms::{DepthTextureComparison, SamplerBehavior};
use hecs::Entity;

use super::filter::Filter;
use super::maps::{MAX_CASCADES, MapDrawer, is_seen};
use crate::gpu::full_rect;
use crate::lights::{AtlasBlock, LocalLightMaps, Sun, pack};
use crate::{Feature, Frame, Gpu, Graph, NEAREST, Pass, Result, SMOOTH, Stage, Uniform, UniformSet};

const MAX_SUNS: usize = 4;
const MAX_LOCAL_LIGHTS: usize = 16;
const COMPARED: SamplerBehavior =
    SamplerBehavior { depth_texture_comparison: Some(DepthTextureComparison::LessOrEqual), ..SMOOTH };

/// Which lights cast, and in which scene. Frozen maps are kept for as long as this stays the same.
#[derive(PartialEq)]
struct CastingLights {
    scene_generation: u64,
    suns: Vec<Entity>,
    local: Vec<Entity>,
}

#[derive(Default)]
pub(crate) struct Shadows {
    atlas: Option<Rc<DepthTexture2d>>,
    /// What shaders need in order to read the atlas as it now is.
    uniforms: UniformSet,
    frozen: Option<CastingLights>,
}

impl Feature for Shadows {
    fn name(&self) -> &str {
        "shadows"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if casting_suns(frame).is_empty() && local_light_slots(frame) == 0 {
            // Free the atlas.
            *self = Self::default();
        } else {
            graph.add("shadows", Stage::Prepare).writes("shadow-maps");
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let frame = pass.frame;
        let suns = casting_suns(frame);
        let local = casting_local_lights(pass);
        let casting = CastingLights {
            scene_generation: frame.scene_generation,
            suns: suns.iter().map(|sun| sun.entity).collect(),
            local: local.iter().map(|&index| frame.lights.local[index].entity).collect(),
        };
        if !frame.scene.freeze_shadows || self.frozen.as_ref() != Some(&casting) {
            self.draw_maps(pass, suns, &local)?;
            // Maps are not kept if casters may be missing from them: still loading, or left out of a probe's view.
            let can_freeze = frame.scene.freeze_shadows && !frame.incomplete && !pass.is_capture;
            self.frozen = if can_freeze { Some(casting) } else { None };
        }

        pass.published.uniforms.merge(&self.uniforms);
        pass.published.shadowed_lights = local;
        if !suns.is_empty() {
            publish_sun_filters(pass, suns);
        }
        if local_light_slots(frame) > 0 {
            pass.publish_define("LAMP_SHADOWS", local_light_slots(frame) as i32);
        }
        Ok(())
    }
}

impl Shadows {
    /// `local` holds indices into the frame's local lights.
    fn draw_maps(&mut self, pass: &mut Pass, suns: &[Sun], local: &[usize]) -> Result {
        let Frame { gpu, settings, scene, lights, .. } = pass.frame;
        let cascades = if scene.freeze_shadows { 1 } else { settings.shadow_cascades.clamp(1, MAX_CASCADES) };

        let mut blocks = Vec::new();
        let sun_tiles = UVec2::new(cascades.min(2), cascades.div_ceil(2));
        for sun in suns {
            blocks.push(AtlasBlock::new(sun_tiles, sun.component.shadow.resolution()));
        }
        for &index in local {
            let light = &lights.local[index];
            blocks.push(AtlasBlock::new(LocalLightMaps::new(light).tiles(), light.component.shadow.resolution()));
        }
        let span = pack(&mut blocks, settings.shadow_atlas_size.clamp(512, gpu.limits().texture_size)).max(UVec2::ONE);

        let atlas = self.atlas_for(gpu, span)?;
        let size = UVec2::from(atlas.dimensions());
        pass.onto(SimpleFrameBuffer::depth_only(*gpu, &*atlas)?, full_rect(size)).clear(None, Some(1.0));
        self.uniforms = UniformSet::new()
            .with("u_shadow_atlas", Uniform::Texture(atlas.clone(), COMPARED))
            .with("u_shadow_depths", Uniform::Texture(atlas.clone(), NEAREST))
            .with("u_shadow_texel", size.as_vec2().recip());

        let (sun_blocks, local_blocks) = blocks.split_at(suns.len());
        let mut drawer = MapDrawer { pass, atlas: &atlas, uniforms: &mut self.uniforms };
        for (slot, sun) in suns.iter().enumerate() {
            drawer.draw_sun(slot, sun, &sun_blocks[slot], cascades)?;
        }
        for (slot, &index) in local.iter().enumerate() {
            drawer.draw_local_light(slot, &lights.local[index], &local_blocks[slot])?;
        }
        Ok(())
    }

    /// An atlas of at least `span` texels.
    fn atlas_for(&mut self, gpu: &Gpu, span: UVec2) -> Result<Rc<DepthTexture2d>> {
        if let Some(atlas) = &self.atlas {
            // It may be up to twice too large each way, so that it is not made anew as lights come and go.
            let size = UVec2::from(atlas.dimensions());
            if size.cmpge(span).all() && size.cmple(span * 2).all() {
                return Ok(atlas.clone());
            }
        }
        gpu.retire(self.atlas.take());
        let atlas = DepthTexture2d::empty_with_format(gpu, DepthFormat::I24, NoMipmap, span.x, span.y)?;
        Ok(self.atlas.insert(Rc::new(atlas)).clone())
    }
}

fn publish_sun_filters(pass: &mut Pass, suns: &[Sun]) {
    // Each sun has three bits of one definition, so the shader's compiler can drop the filters that it does not use.
    let mut filters = 0;
    for (index, sun) in suns.iter().enumerate() {
        let filter = Filter::of(pass.frame, &sun.component.shadow);
        filters |= (filter as i32) << (3 * index);
        if filter == Filter::Pcss {
            pass.publish_define("SOFT_SHADOWS", 1);
        }
    }
    pass.publish_define("SUN_SHADOWS", suns.len() as i32);
    pass.publish_define("SUN_FILTERS", filters);
}

fn casting_suns<'a>(frame: &'a Frame) -> &'a [Sun] {
    let count = frame.lights.suns.iter().take_while(|sun| sun.component.cast_shadows).count();
    &frame.lights.suns[..count.min(MAX_SUNS).min(frame.settings.shadowed_suns as usize)]
}

/// How many point and spot lights may cast at once.
fn local_light_slots(frame: &Frame) -> usize {
    if frame.lights.needs.local_shadows { MAX_LOCAL_LIGHTS.min(frame.settings.shadowed_lamps as usize) } else { 0 }
}

/// The indices of the point and spot lights that get maps: those in view, nearest first.
fn casting_local_lights(pass: &Pass) -> Vec<usize> {
    let lights = &pass.frame.lights.local;
    let mut casting: Vec<_> = (0..lights.len()).filter(|&index| lights[index].component.cast_shadows).collect();
    // Frozen maps must not depend on the view.
    if !pass.frame.scene.freeze_shadows {
        casting.sort_by_cached_key(|&index| {
            let light = &lights[index];
            // The bits of a float that is not negative sort as the float does.
            let distance = light.position.distance(pass.eye().position()).to_bits();
            (!is_seen(pass, light), distance)
        });
    }
    casting.truncate(local_light_slots(pass.frame));
    casting
}
