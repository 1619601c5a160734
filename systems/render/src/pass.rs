//! Drawing within one pass.

use std::fmt;

use glam::UVec2;
use glium::draw_parameters::PolygonOffset;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{IndicesSource, NoIndices, PrimitiveType};
use glium::uniforms::Uniforms;
use glium::vertex::{EmptyVertexAttributes, MultiVerticesSource, PerInstance, VerticesSource};
use glium::{
    BackfaceCullingMode, Blend, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Rect,
};

use crate::draw_surface::DrawSurface;
use crate::gpu::{Defines, DynUniforms};
use crate::lights::LightBudget;
use crate::view_items::{DrawEntry, ViewItems};
use crate::{Frame, Name, Phase, Result, Shader, Uniform, UniformSet, Viewpoint};

const OVER: BlendingFunction = BlendingFunction::Addition {
    source: LinearBlendingFactor::One,
    destination: LinearBlendingFactor::OneMinusSourceAlpha,
};

/// Blending for colour that is already multiplied by its alpha. With an alpha of 0 it adds.
pub const PREMULTIPLIED: Blend = Blend { color: OVER, alpha: OVER, constant_value: (0.0, 0.0, 0.0, 0.0) };

/// The features, by index, as a pass needs them to draw their items. It is a trait so that passes do not depend on
/// the features that use them.
pub(crate) trait ItemOwners {
    fn name(&self, feature: usize) -> &str;
    fn draw(&self, feature: usize, pass: &mut Pass, ids: &[u32]) -> Result;
}

/// What the earlier passes of a view have left for the later ones.
#[derive(Clone, Default)]
pub(crate) struct Published {
    pub uniforms: UniformSet,
    pub defines: Defines,
    /// Indices into the frame's local lights, in the order of their shadow maps.
    pub shadowed_lights: Vec<usize>,
    /// Set when each item must choose its own lights.
    pub light_budget: Option<LightBudget>,
}

/// A pass that is running, for one eye of one view.
///
/// Each draw gets the uniforms of `<view>`, the targets that the pass reads, and whatever earlier passes published.
pub struct Pass<'a> {
    /// The frame being drawn.
    pub frame: &'a Frame<'a>,
    pub(crate) name: &'a str,
    pub(crate) features: &'a dyn ItemOwners,
    pub(crate) view: &'a ViewItems,
    pub(crate) published: &'a mut Published,
    /// The overrides from [`PassBuilder::tune`](crate::PassBuilder::tune).
    pub(crate) tuning: &'a UniformSet,
    pub(crate) surface: DrawSurface<'a>,
    pub(crate) viewport: Rect,
    pub(crate) eye: Viewpoint,
    pub(crate) phase: Phase,
    pub(crate) uniforms: UniformSet,
    pub(crate) defines: Defines,
    /// Whether the view is a reflection probe's.
    pub(crate) is_capture: bool,
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass")
            .field("name", &self.name)
            .field("phase", &self.phase)
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}

impl<'a> Pass<'a> {
    /// The name under which the pass was declared.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// What items are being drawn for.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The camera, the eye of a stereo pair, or the light.
    pub fn eye(&self) -> &Viewpoint {
        &self.eye
    }

    /// Pixels being drawn. A pass with no target has those of the scene.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.viewport.width, self.viewport.height)
    }

    /// Sets a uniform for the rest of this pass's draws.
    pub fn set(&mut self, name: impl Into<Name>, value: impl Into<Uniform>) {
        self.uniforms.set(name, value);
    }

    /// Sets a `#define` for the rest of this pass's draws.
    pub fn define(&mut self, name: &'static str, value: i32) {
        self.defines.set(name, value);
    }

    /// Sets a uniform for every later draw of this view.
    pub fn publish(&mut self, name: impl Into<Name>, value: impl Into<Uniform>) {
        self.published.uniforms.set(name, value);
    }

    /// Sets a `#define` for every later draw of this view.
    pub fn publish_define(&mut self, name: &'static str, value: i32) {
        self.published.defines.set(name, value);
        self.defines.set(name, value);
    }

    /// The same pass, drawing into part of a framebuffer of the caller's own.
    pub fn onto<'b>(&'b mut self, target: SimpleFrameBuffer<'b>, viewport: Rect) -> Pass<'b> {
        let mut pass = Pass {
            surface: DrawSurface::Texture(target),
            viewport,
            published: &mut *self.published,
            uniforms: self.uniforms.clone(),
            defines: self.defines.clone(),
            ..*self
        };
        pass.look_from(pass.eye);
        pass
    }

    /// Draws from another viewpoint from now on.
    pub(crate) fn look_from(&mut self, eye: Viewpoint) {
        self.eye = eye;
        self.set("u_view", eye.view);
        self.set("u_projection", eye.projection);
        self.set("u_view_projection", eye.view_projection);
        self.set("u_inverse_view", eye.pose);
        self.set("u_inverse_projection", eye.projection.inverse());
        self.set("u_camera_position", eye.position());
        self.set("u_eye", if eye.is_orthographic() { eye.pose.z_axis } else { eye.pose.w_axis });
        self.set("u_resolution", self.size().as_vec2());
        self.set("u_time", self.frame.seconds as f32);
    }

    /// Fills the colour target, the depth target or both.
    pub fn clear(&mut self, color: Option<[f32; 4]>, depth: Option<f32>) {
        self.surface.clear(self.viewport, color, depth);
    }

    /// The depth test, blending and culling that suit this phase, for anticlockwise front faces.
    pub fn parameters(&self) -> DrawParameters<'static> {
        let write = self.phase != Phase::Transparent;
        let solid = DrawParameters {
            depth: Depth { test: DepthTest::IfLessOrEqual, write, ..Depth::default() },
            backface_culling: BackfaceCullingMode::CullClockwise,
            ..DrawParameters::default()
        };
        match self.phase {
            Phase::Opaque => solid,
            Phase::Transparent => DrawParameters { blend: PREMULTIPLIED, ..solid },
            Phase::Shadow => DrawParameters {
                backface_culling: match self.defines.get("BACK_FACES_ONLY") {
                    Some(_) => BackfaceCullingMode::CullCounterClockwise,
                    // Either side of a sheet blocks the light.
                    None => BackfaceCullingMode::CullingDisabled,
                },
                // Casters are pushed away from the light, steep ones most, so that they do not shadow themselves.
                polygon_offset: PolygonOffset { factor: 1.0, units: 2.0, point: false, line: false, fill: true },
                ..solid
            },
        }
    }

    /// Draws, as glium's `Surface::draw` does. The viewport is the pass's own.
    pub fn draw<'v, 'i>(
        &mut self,
        shader: &Shader,
        vertices: impl MultiVerticesSource<'v>,
        indices: impl Into<IndicesSource<'i>>,
        uniforms: &impl Uniforms,
        parameters: &DrawParameters,
    ) -> Result {
        let vertices: Vec<_> = vertices.iter().collect();
        self.draw_layered(shader, &vertices, indices.into(), &[uniforms], parameters)
    }

    /// [`draw`](Self::draw) without generics. Where two layers of `uniforms` set the same name, the later one wins.
    pub(crate) fn draw_layered(
        &mut self,
        shader: &Shader,
        vertices: &[VerticesSource],
        indices: IndicesSource,
        uniforms: &[&dyn DynUniforms],
        parameters: &DrawParameters,
    ) -> Result {
        let gpu = self.frame.gpu;
        let program = gpu.program(shader, &self.defines)?;
        // The caller overrides what the pass was given, and a hook's tuning overrides the caller.
        let layers: [&[&dyn DynUniforms]; 3] = [&[&self.published.uniforms, &self.uniforms], uniforms, &[self.tuning]];
        let parameters = DrawParameters { viewport: Some(self.viewport), ..parameters.clone() };
        self.surface.draw(vertices, indices, &program, &layers, &parameters)?;
        gpu.statistics().draw_calls += 1;
        Ok(())
    }

    /// Draws a strip of four vertices for each instance. The shader places the corners by `gl_VertexID`.
    pub(crate) fn draw_quads(
        &mut self,
        shader: &Shader,
        instances: PerInstance,
        uniforms: &[&dyn DynUniforms],
        parameters: &DrawParameters,
    ) -> Result {
        let vertices = [EmptyVertexAttributes { len: 4 }.into(), instances.into()];
        self.draw_layered(shader, &vertices, NoIndices(PrimitiveType::TriangleStrip).into(), uniforms, parameters)
    }

    /// Runs a [`Shader::fullscreen`] over every pixel, replacing what was there.
    pub fn fullscreen(&mut self, shader: &Shader, uniforms: &impl Uniforms) -> Result {
        self.fullscreen_with(shader, uniforms, &DrawParameters::default())
    }

    /// [`fullscreen`](Self::fullscreen) with blending or a depth test. It lies on the far plane.
    pub fn fullscreen_with(
        &mut self,
        shader: &Shader,
        uniforms: &impl Uniforms,
        parameters: &DrawParameters,
    ) -> Result {
        let vertices = [EmptyVertexAttributes { len: 3 }.into()];
        self.draw_layered(shader, &vertices, NoIndices(PrimitiveType::TrianglesList).into(), &[uniforms], parameters)
    }

    /// Has each feature draw the items that this view sees in one rendering group and phase.
    pub fn draw_items(&mut self, group: u8, phase: Phase) {
        self.draw_entries(phase, self.view.list(group, phase));
    }

    /// Has each feature draw those of its casters that this pass's eye, a light, can see.
    pub(crate) fn draw_casters(&mut self) {
        let frame = self.frame;
        let frustum = self.eye.frustum();
        let mut casters = Vec::new();
        for entry in &self.view.casters {
            if !frame.settings.culling || frustum.touches(frame.items[entry.item].bounds) {
                casters.push(*entry);
            }
        }
        frame.gpu.statistics().shadow_maps += 1;
        frame.gpu.statistics().shadow_casters += casters.len() as u32;

        self.define("SHADOW_PASS", 1);
        self.draw_entries(Phase::Shadow, &casters);
    }

    /// Splits `entries` into runs that share a feature and their lighting, and has the feature draw each run.
    fn draw_entries(&mut self, phase: Phase, entries: &[DrawEntry]) {
        let Self { frame, features, .. } = *self;
        self.phase = phase;
        let budget = if phase == Phase::Shadow { None } else { self.published.light_budget.clone() };
        // Under a light budget each item has its own list of lights, and so is a run by itself.
        let same_run = |a: &DrawEntry, b: &DrawEntry| {
            budget.is_none() && a.probe == b.probe && frame.items[a.item].feature == frame.items[b.item].feature
        };

        let pass_defines = self.defines.clone();
        let mut ids = Vec::new();
        for run in entries.chunk_by(same_run) {
            let first = &frame.items[run[0].item];
            if let Some(budget) = &budget {
                budget.choose(first.bounds, &mut self.uniforms);
            }
            if let Some(probe) = run[0].probe {
                self.uniforms.merge(&frame.probes[probe].uniforms);
                self.define("REFLECTION_PROBE", 1);
            }

            ids.clear();
            ids.extend(run.iter().map(|entry| frame.items[entry.item].id));
            let result = features.draw(first.feature, self, &ids);
            frame.gpu.report_failure("feature", features.name(first.feature), result);

            // What was defined for one run must not reach the next.
            self.defines.clone_from(&pass_defines);
        }
    }
}
