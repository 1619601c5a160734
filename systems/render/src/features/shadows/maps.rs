//! Draws each light's shadow maps into its block of the atlas, and sets the uniforms that say where they are.

use std::ops::Range;

use glam::{UVec2, Vec2, vec3, vec4};
use glium::Rect;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::DepthTexture2d;
use tickstone_appearance::ShadowSettings;

use super::filter::Filter;
use crate::lights::{AtlasBlock, LocalLight, LocalLightMaps, Sun, SunMaps};
use crate::{Pass, Result, UniformSet, Viewpoint};

pub(super) const MAX_CASCADES: u32 = 4;

pub(super) struct MapDrawer<'a, 'p> {
    pub pass: &'a mut Pass<'p>,
    pub atlas: &'a DepthTexture2d,
    pub uniforms: &'a mut UniformSet,
}

impl MapDrawer<'_, '_> {
    /// `slot` is the sun's index among those that cast.
    pub fn draw_sun(&mut self, slot: usize, sun: &Sun, block: &AtlasBlock, cascades: u32) -> Result {
        let Pass { frame, view, .. } = *self.pass;
        let shadow = &sun.component.shadow;
        let casters = view.casters.iter().map(|entry| frame.items[entry.item].bounds);
        let mut maps = SunMaps::around(sun.direction, casters, block.side);
        if !frame.scene.freeze_shadows {
            maps.split(&view.eyes, shadowed_distances(self.pass, shadow), cascades, block.side);
        }

        for place in 0..MAX_CASCADES as usize {
            // The shader always reads four cascades, so the places beyond the last repeat it.
            let index = place.min(maps.cascades.len() - 1);
            let cascade = maps.cascades[index];
            let tile = UVec2::new(index as u32 % 2, index as u32 / 2);
            if index == place {
                self.draw_map(block, tile, maps.viewpoint(cascade), shadow)?;
            }
            let entry = slot * MAX_CASCADES as usize + place;
            self.uniforms.set(format!("u_cascade[{entry}]"), cascade.center.extend(cascade.radius.recip()));
            self.uniforms.set(format!("u_cascade_tile[{entry}]"), self.atlas_uv(block.tile_corner(tile)));
        }

        // Where casters go on beyond the last map, shadows must fade out, or they would end in a visible line.
        let fade = shadow.frustum_edge_falloff.max(if maps.complete { 0.01 } else { 0.1 });
        let bias = vec4(shadow.bias, shadow.normal_bias, darkness(shadow), fade);
        let sun_radius = (sun.component.shadow_softness() * std::f32::consts::FRAC_PI_8).tan();
        self.uniforms.set(format!("u_sun_maps[{slot}].space"), maps.space());
        self.uniforms.set(format!("u_sun_maps[{slot}].bias"), bias);
        self.uniforms.set(format!("u_sun_maps[{slot}].softness"), vec3(maps.depth(), sun_radius, block.side as f32));
        Ok(())
    }

    /// `slot` is the light's index among the point and spot lights that cast.
    pub fn draw_local_light(&mut self, slot: usize, light: &LocalLight, block: &AtlasBlock) -> Result {
        let frame = self.pass.frame;
        let maps = LocalLightMaps::new(light);
        let shadow = &light.component.shadow;
        // A frozen map is needed later, even if its light is out of view now.
        if frame.scene.freeze_shadows || is_seen(self.pass, light) {
            for y in 0..block.tiles.y {
                for x in 0..block.tiles.x {
                    let tile = UVec2::new(x, y);
                    self.draw_map(block, tile, maps.viewpoint(tile, block.side), shadow)?;
                }
            }
        }

        let is_cube = block.tiles.x > 1;
        let tile = self.atlas_uv(block.corner).extend(block.side as f32).extend(f32::from(is_cube));
        // A perspective map stores the depth `scale - scale * near / distance`.
        let scale = maps.far / (maps.far - maps.near);
        let lens = vec4(maps.spread(block.side), scale, -scale * maps.near, Filter::of(frame, shadow).spread());
        let bias = vec3(shadow.bias * maps.far, shadow.normal_bias, darkness(shadow));
        self.uniforms.set(format!("u_lamp_maps[{slot}].tile"), tile);
        self.uniforms.set(format!("u_lamp_maps[{slot}].lens"), lens);
        self.uniforms.set(format!("u_lamp_maps[{slot}].bias"), bias);
        Ok(())
    }

    fn draw_map(&mut self, block: &AtlasBlock, tile: UVec2, light: Viewpoint, shadow: &ShadowSettings) -> Result {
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

    fn atlas_uv(&self, texel: UVec2) -> Vec2 {
        texel.as_vec2() / UVec2::from(self.atlas.dimensions()).as_vec2()
    }
}

/// Whether the light reaches anything that an eye of the view sees.
pub(super) fn is_seen(pass: &Pass, light: &LocalLight) -> bool {
    let sphere = light.bounding_sphere();
    pass.view.frustums.iter().any(|frustum| frustum.touches_sphere(sphere.center, sphere.radius))
}

/// How far ahead of the eye a sun's shadows lie. It depends on where the eye is, and not on where it looks, so that
/// turning does not resize the cascades.
fn shadowed_distances(pass: &Pass, shadow: &ShadowSettings) -> Range<f32> {
    let eye = pass.eye();
    let world = pass.view.bounds.unwrap_or_default();
    let position = eye.position();
    let nearest = position.distance(position.clamp(world.min, world.max));
    let farthest = (world.min - position).abs().max((world.max - position).abs()).length();

    // Something at the edge of the picture is less far ahead than it is away, so shadows start before `nearest`.
    let start = if shadow.min_z > 0.0 { shadow.min_z } else { eye.near.max(nearest * 0.7) };
    // From far outside the world, the shadowed depth grows with the distance, so that a zoomed-out view has shadows.
    let fitted = farthest.min(nearest + pass.frame.settings.shadow_distance.max(nearest * 2.0));
    let end = if shadow.max_z > 0.0 { shadow.max_z } else { fitted };
    start..end.min(eye.far).max(start * 1.01 + 1e-3)
}

fn darkness(shadow: &ShadowSettings) -> f32 {
    shadow.darkness.clamp(0.0, 1.0)
}
