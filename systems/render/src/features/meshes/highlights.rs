//! Outlines around the entities that local code highlights.
//!
//! Their meshes are drawn again, instanced and in flat colours, into a mask, and one pass then draws the mask's edges.

use std::collections::HashMap;
use std::rc::Rc;

use glam::Vec4;
use glium::{BackfaceCullingMode, DrawParameters};
use hecs::Entity;

use super::batch::BatchDrawer;
use super::model_cache::Part;
use super::shaders::VERTEX;
use crate::gpu::Instance;
use crate::instancing::draw_instances;
use crate::{COLOR, Format, Frame, Graph, Item, PREMULTIPLIED, Pass, Result, Shader, Size, Stage, Target, UniformSet};

/// The name of the first pass, and of its picture.
pub(super) const MASK: &str = "highlights";
/// An outline is one pixel wide for each so many of the picture's height, and at least two.
const HEIGHT_PER_PIXEL: f32 = 360.0;

struct HighlightedPart {
    part: Rc<Part>,
    skinned: bool,
    /// It has the highlight's colour in place of its emission, which no vertex colour tints.
    instance: Instance,
}

pub(super) struct Highlights {
    mask_shader: Shader,
    outline_shader: Shader,
    /// The highlighted entities, and all below them.
    colors: HashMap<Entity, Vec4>,
    /// By the ids of their items.
    parts: HashMap<u32, HighlightedPart>,
    /// The index of the feature that has submitted those.
    feature: usize,
}

impl Default for Highlights {
    fn default() -> Self {
        Self {
            mask_shader: Shader::new("highlight-mask", VERTEX, include_str!("../../shaders/highlight_mask.frag")),
            outline_shader: Shader::fullscreen("highlight", include_str!("../../shaders/highlight.frag")),
            colors: HashMap::new(),
            parts: HashMap::new(),
            feature: 0,
        }
    }
}

impl Highlights {
    pub fn start_frame(&mut self, frame: &Frame) {
        self.feature = frame.current_feature;
        self.parts.clear();
        self.colors.clear();
        let Some(local) = frame.local else { return };

        let highlights = &local.view().highlights;
        for &(entity, color) in highlights {
            for below in frame.sim.descendants(entity) {
                self.colors.insert(below, color.into());
            }
        }
        // An entity's own highlight wins over an ancestor's.
        for &(entity, color) in highlights {
            self.colors.insert(entity, color.into());
        }
    }

    pub fn color_of(&self, entity: Entity) -> Option<Vec4> {
        self.colors.get(&entity).copied()
    }

    pub fn add(&mut self, item: &Item, part: &Rc<Part>, skinned: bool, instance: Instance, color: Vec4) {
        let instance = Instance { i_emissive: color.into(), ..instance };
        self.parts.insert(item.id, HighlightedPart { part: part.clone(), skinned, instance });
    }

    pub fn declare(&self, graph: &mut Graph) {
        if !self.parts.is_empty() {
            let mask = Target::new(Format::Rgba8, Size::Scene(1));
            graph.add(MASK, Stage::Display).creates(MASK, mask).creates("highlight-depth", Target::DEPTH);
            graph.add("highlight-edges", Stage::Display).reads(MASK).draws_on(COLOR);
        }
    }

    /// The scene's depth plays no part, so an outline shows through whatever hides its entity.
    pub fn draw_mask(&self, pass: &mut Pass, drawer: &BatchDrawer) -> Result {
        pass.clear(Some([0.0; 4]), Some(1.0));
        let parameters = DrawParameters { backface_culling: BackfaceCullingMode::CullingDisabled, ..pass.parameters() };

        // The view's list has been culled, has one level of detail of each mesh, and keeps copies together.
        let items = pass.view.visible.iter().map(|entry| &pass.frame.items[entry.item]);
        let items = items.filter(|item| item.feature == self.feature);
        let visible: Vec<_> = items.filter_map(|item| self.parts.get(&item.id)).collect();

        for batch in visible.chunk_by(|a, b| Rc::ptr_eq(&a.part, &b.part) && a.skinned == b.skinned) {
            let geometry = &batch[0].part.geometry;
            let shader = geometry.specialise(self.mask_shader.clone()).define_if("SKINNED", batch[0].skinned);
            let instances: Vec<_> = batch.iter().map(|highlighted| highlighted.instance).collect();
            draw_instances(pass, geometry, drawer.frame_number, &shader, &instances, &[&drawer.uniforms], &parameters)?;
        }
        Ok(())
    }

    pub fn draw_outlines(&self, pass: &mut Pass) -> Result {
        let width = (pass.size().y as f32 / HEIGHT_PER_PIXEL).max(2.0);
        let parameters = DrawParameters { blend: PREMULTIPLIED, ..DrawParameters::default() };
        pass.fullscreen_with(&self.outline_shader, &UniformSet::new().with("u_width", width), &parameters)
    }
}
