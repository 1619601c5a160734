//! Draws every shadow map of a view into one atlas, and hands it to `shadows.glsl`.

use std::ops::Range;
use std::rc::Rc;

use glam::{UVec2, vec3, vec4};
use glium::Rect;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{DepthFormat, DepthTexture2d, MipmapsOption::NoMipmap};
use glium::uniforms::{DepthTextureComparison, SamplerBehavior};
use hecs::Entity;
use tickstone_appearance::{ShadowFilter, ShadowSettings};

use crate::gpu::whole;
use crate::lights::{Block, LampMaps, SunMaps, pack};
use crate::{Feature, Frame, Graph, Lamp, NEAREST, Pass, Result, SMOOTH, Stage, Sun, Uniform, UniformSet, Viewpoint};

const MAX_SUNS: usize = 4;
const MAX_LAMPS: usize = 16;
const MAX_CASCADES: u32 = 4;
const COMPARED: SamplerBehavior =
    SamplerBehavior { depth_texture_comparison: Some(DepthTextureComparison::LessOrEqual), ..SMOOTH };

/// Which lights cast, and in which scene. Frozen maps are kept for as long as this stays the same.
#[derive(PartialEq)]
struct Casting {
    scene: u64,
    suns: Vec<Entity>,
    lamps: Vec<Entity>,
}

#[derive(Default)]
pub(super) struct Shadows {
    atlas: Option<Rc<DepthTexture2d>>,
    /// What shaders need in order to read the atlas as it now is.
    uniforms: UniformSet,
    frozen: Option<Casting>,
}

impl Feature for Shadows {
    fn name(&self) -> &str {
        "shadows"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if casting_suns(frame).is_empty() && lamp_slots(frame) == 0 {
            *self = Self::default();
        } else {
            graph.add("shadows", Stage::Prepare).writes("shadow-maps");
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let frame = pass.frame;
        let (suns, lamps) = (casting_suns(frame), casting_lamps(pass));
        let casting = Casting {
            scene: frame.scene_generation,
            suns: suns.iter().map(|sun| sun.entity).collect(),
            lamps: lamps.iter().map(|&lamp| frame.lights.lamps[lamp].entity).collect(),
        };
        if !frame.scene.freeze_shadows || self.frozen.as_ref() != Some(&casting) {
            self.draw_maps(pass, suns, &lamps)?;
            self.frozen = (frame.scene.freeze_shadows && !frame.incomplete && !pass.capturing).then_some(casting);
        }

        pass.published.uniforms.merge(&self.uniforms);
        pass.published.shadowed_lamps = lamps;
        if !suns.is_empty() {
            let filters = suns.iter().map(|sun| filter(frame, &sun.light.shadow));
            pass.publish_define("SUN_SHADOWS", suns.len() as i32);
            pass.publish_define("SUN_FILTERS", filters.clone().rev().fold(0, |digits, (code, _)| digits * 8 + code));
            if filters.clone().any(|(code, _)| code == PCSS) {
                pass.publish_define("SOFT_SHADOWS", 1);
            }
        }
        if lamp_slots(frame) > 0 {
            pass.publish_define("LAMP_SHADOWS", lamp_slots(frame) as i32);
        }
        Ok(())
    }
}

impl Shadows {
    fn draw_maps(&mut self, pass: &mut Pass, suns: &[Sun], lamps: &[usize]) -> Result {
        let &Frame { gpu, settings, scene, ref lights, .. } = pass.frame;
        let lamps: Vec<_> = lamps.iter().map(|&lamp| &lights.lamps[lamp]).collect();
        let cascades = if scene.freeze_shadows { 1 } else { settings.shadow_cascades.clamp(1, MAX_CASCADES) };
        let sun_tiles = UVec2::new(cascades.min(2), cascades.div_ceil(2));
        let mut blocks: Vec<_> = suns.iter().map(|sun| Block::new(sun_tiles, sun.light.shadow.resolution())).collect();
        blocks.extend(lamps.iter().map(|lamp| Block::new(LampMaps::new(lamp).tiles(), lamp.light.shadow.resolution())));
        let span = pack(&mut blocks, settings.shadow_atlas_size.clamp(512, gpu.limits().texture_size)).max(UVec2::ONE);

        // It may be up to twice too large each way, so that it is not made anew as lamps come and go.
        let size = |atlas: &DepthTexture2d| UVec2::from(atlas.dimensions());
        let atlas = match self.atlas.take() {
            Some(atlas) if size(&atlas).cmpge(span).all() && size(&atlas).cmple(span * 2).all() => atlas,
            unfit => {
                gpu.retire(unfit);
                Rc::new(DepthTexture2d::empty_with_format(gpu, DepthFormat::I24, NoMipmap, span.x, span.y)?)
            }
        };
        self.atlas = Some(atlas.clone());
        pass.onto(SimpleFrameBuffer::depth_only(gpu, &*atlas)?, whole(size(&atlas))).clear(None, Some(1.0));

        self.uniforms = UniformSet::new()
            .with("u_shadow_atlas", Uniform::Texture(atlas.clone(), COMPARED))
            .with("u_shadow_depths", Uniform::Texture(atlas.clone(), NEAREST))
            .with("u_shadow_texel", size(&atlas).as_vec2().recip());
        let mut maps = Maps { pass, atlas: &atlas, uniforms: &mut self.uniforms };
        for (slot, (sun, block)) in suns.iter().zip(&blocks).enumerate() {
            maps.sun(slot, sun, block, cascades)?;
        }
        for (slot, (lamp, block)) in lamps.iter().zip(&blocks[suns.len()..]).enumerate() {
            maps.lamp(slot, lamp, block)?;
        }
        Ok(())
    }
}

/// Fills the atlas.
struct Maps<'a, 'p> {
    pass: &'a mut Pass<'p>,
    atlas: &'a DepthTexture2d,
    uniforms: &'a mut UniformSet,
}

impl Maps<'_, '_> {
    fn sun(&mut self, slot: usize, sun: &Sun, block: &Block, cascades: u32) -> Result {
        let (frame, view, shadow) = (self.pass.frame, self.pass.view, &sun.light.shadow);
        let casters = view.casters.iter().map(|listed| frame.items[listed.item].bounds);
        let mut maps = SunMaps::around(sun.direction, casters, block.side);
        if !frame.scene.freeze_shadows {
            maps.cascade(&view.eyes, shadowed_distances(self.pass, shadow), cascades, block.side);
        }
        for place in 0..MAX_CASCADES as usize {
            // Places beyond the last cascade repeat it.
            let index = place.min(maps.cascades.len() - 1);
            let (cascade, tile) = (maps.cascades[index], UVec2::new(index as u32 % 2, index as u32 / 2));
            if index == place {
                self.draw(block, tile, maps.viewpoint(cascade), shadow)?;
            }
            let entry = slot * MAX_CASCADES as usize + place;
            self.uniforms.set(format!("u_cascade[{entry}]"), cascade.center.extend(cascade.radius.recip()));
            self.uniforms.set(format!("u_cascade_tile[{entry}]"), self.coordinates(block.tile_corner(tile)));
        }
        let fade = shadow.frustum_edge_falloff.max(if maps.complete { 0.01 } else { 0.1 });
        let sun_radius = (sun.light.shadow_softness() * std::f32::consts::FRAC_PI_8).tan();
        self.uniforms.set(format!("u_sun_maps[{slot}].space"), maps.space());
        self.uniforms
            .set(format!("u_sun_maps[{slot}].bias"), vec4(shadow.bias, shadow.normal_bias, darkness(shadow), fade));
        self.uniforms.set(format!("u_sun_maps[{slot}].softness"), vec3(maps.depth(), sun_radius, block.side as f32));
        Ok(())
    }

    fn lamp(&mut self, slot: usize, lamp: &Lamp, block: &Block) -> Result {
        let (frame, maps, shadow) = (self.pass.frame, LampMaps::new(lamp), &lamp.light.shadow);
        if frame.scene.freeze_shadows || is_seen(self.pass, lamp) {
            for tile in (0..block.tiles.y).flat_map(|y| (0..block.tiles.x).map(move |x| UVec2::new(x, y))) {
                self.draw(block, tile, maps.viewpoint(tile, block.side), shadow)?;
            }
        }
        let tile = self.coordinates(block.corner).extend(block.side as f32).extend(f32::from(block.tiles.x > 1));
        let scale = maps.far / (maps.far - maps.near);
        let lens = vec4(maps.spread(block.side), scale, -scale * maps.near, filter(frame, shadow).1);
        let bias = vec3(shadow.bias * maps.far, shadow.normal_bias, darkness(shadow));
        self.uniforms.set(format!("u_lamp_maps[{slot}].tile"), tile);
        self.uniforms.set(format!("u_lamp_maps[{slot}].lens"), lens);
        self.uniforms.set(format!("u_lamp_maps[{slot}].bias"), bias);
        Ok(())
    }

    fn draw(&mut self, block: &Block, tile: UVec2, light: Viewpoint, shadow: &ShadowSettings) -> Result {
        let corner = block.tile_corner(tile);
        let area = Rect { left: corner.x, bottom: corner.y, width: block.side, height: block.side };
        let target = SimpleFrameBuffer::depth_only(self.pass.frame.gpu, self.atlas)?;
        let mut map = self.pass.onto(target, area);
        map.look_from(light);
        if shadow.force_back_faces {
            map.define("BACK_FACES_ONLY", 1);
        }
        map.draw_casters();
        Ok(())
    }

    fn coordinates(&self, texel: UVec2) -> glam::Vec2 {
        texel.as_vec2() / UVec2::from(self.atlas.dimensions()).as_vec2()
    }
}

fn casting_suns<'a>(frame: &'a Frame) -> &'a [Sun] {
    let count = frame.lights.suns.iter().take_while(|sun| sun.light.cast_shadows).count();
    &frame.lights.suns[..count.min(MAX_SUNS).min(frame.settings.shadowed_suns as usize)]
}

fn lamp_slots(frame: &Frame) -> usize {
    if frame.lights.needs.lamp_shadows { MAX_LAMPS.min(frame.settings.shadowed_lamps as usize) } else { 0 }
}

fn is_seen(pass: &Pass, lamp: &Lamp) -> bool {
    let reach = lamp.reach();
    pass.view.frustums.iter().any(|frustum| frustum.touches_sphere(reach.center, reach.radius))
}

/// The lamps that get maps: those in view, nearest first. Frozen maps must not depend on the view.
fn casting_lamps(pass: &Pass) -> Vec<usize> {
    let lamps = &pass.frame.lights.lamps;
    let mut casting: Vec<_> = (0..lamps.len()).filter(|&lamp| lamps[lamp].light.cast_shadows).collect();
    if !pass.frame.scene.freeze_shadows {
        let distance = |lamp: &Lamp| lamp.position.distance(pass.eye().position()).to_bits();
        casting.sort_by_cached_key(|&lamp| (!is_seen(pass, &lamps[lamp]), distance(&lamps[lamp])));
    }
    casting.truncate(lamp_slots(pass.frame));
    casting
}

/// How far ahead of the eye a sun's shadows lie. It goes by where the eye is and not by where it looks.
fn shadowed_distances(pass: &Pass, shadow: &ShadowSettings) -> Range<f32> {
    let (eye, world) = (pass.eye(), pass.view.bounds.unwrap_or_default());
    let position = eye.position();
    let nearest = position.distance(position.clamp(world.min, world.max));
    let farthest = (world.min - position).abs().max((world.max - position).abs()).length();
    // Something at the edge of the picture is less far ahead than it is away.
    let start = if shadow.min_z > 0.0 { shadow.min_z } else { eye.near.max(nearest * 0.7) };
    let fitted = farthest.min(nearest + pass.frame.settings.shadow_distance.max(nearest * 2.0));
    let end = if shadow.max_z > 0.0 { shadow.max_z } else { fitted };
    start..end.min(eye.far).max(start * 1.01 + 1e-3)
}

fn darkness(shadow: &ShadowSettings) -> f32 {
    shadow.darkness.clamp(0.0, 1.0)
}

const PCSS: i32 = 4;

/// A filter's code for a sun, and its spread in texels for a lamp.
fn filter(frame: &Frame, shadow: &ShadowSettings) -> (i32, f32) {
    match shadow.filter {
        ShadowFilter::None => (0, 0.0),
        _ if frame.settings.simple_shading => (0, 0.0),
        ShadowFilter::Poisson => (2, 0.8),
        ShadowFilter::BlurEsm => (3, 1.0),
        ShadowFilter::Pcss => (PCSS, 1.0),
        _ => (1, 0.5),
    }
}
