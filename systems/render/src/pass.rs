//! Drawing within one pass.

use std::fmt;

use glam::UVec2;
use glium::draw_parameters::PolygonOffset;
use glium::framebuffer::SimpleFrameBuffer;
use glium::index::{IndicesSource, NoIndices, PrimitiveType};
use glium::uniforms::Uniforms;
use glium::vertex::{EmptyVertexAttributes, MultiVerticesSource};
use glium::{
    BackfaceCullingMode, Blend, BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Rect, Surface,
};

use crate::gpu::{Both, Defines};
use crate::item::{Listed, ViewItems};
use crate::lights::LampBudget;
use crate::{Error, Features, Frame, Name, Phase, Result, Shader, Uniform, UniformSet, Viewpoint};

const OVER: BlendingFunction = BlendingFunction::Addition {
    source: LinearBlendingFactor::One,
    destination: LinearBlendingFactor::OneMinusSourceAlpha,
};

/// Blending for colour that is already multiplied by its alpha. With an alpha of 0 it adds.
pub const PREMULTIPLIED: Blend = Blend { color: OVER, alpha: OVER, constant_value: (0.0, 0.0, 0.0, 0.0) };

/// What a pass draws on. glium's `Surface` cannot be a trait object.
pub(crate) enum Canvas<'a> {
    None,
    Window(&'a mut glium::Frame),
    Texture(SimpleFrameBuffer<'a>),
}

/// What the earlier passes of a view have left for the later ones.
#[derive(Clone, Default)]
pub(crate) struct Published {
    pub uniforms: UniformSet,
    pub defines: Defines,
    /// Indices into the frame's lamps, in the order of their shadow maps.
    pub shadowed_lamps: Vec<usize>,
    pub lamp_budget: Option<LampBudget>,
}

/// A pass that is running, for one eye of one view.
///
/// Each draw gets the uniforms of `<view>`, the targets that the pass reads, and whatever earlier passes published.
pub struct Pass<'a> {
    /// The frame being drawn.
    pub frame: &'a Frame<'a>,
    pub(crate) name: &'a str,
    pub(crate) features: &'a Features,
    pub(crate) view: &'a ViewItems,
    pub(crate) published: &'a mut Published,
    pub(crate) tuning: &'a UniformSet,
    pub(crate) canvas: Canvas<'a>,
    pub(crate) viewport: Rect,
    pub(crate) eye: Viewpoint,
    pub(crate) phase: Phase,
    pub(crate) uniforms: UniformSet,
    pub(crate) defines: Defines,
    /// The view is a reflection probe's.
    pub(crate) capturing: bool,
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

    /// Gives a uniform to the rest of this pass's draws.
    pub fn set(&mut self, name: impl Into<Name>, value: impl Into<Uniform>) {
        self.uniforms.set(name, value);
    }

    /// Gives a `#define` to the rest of this pass's draws.
    pub fn define(&mut self, name: &'static str, value: i32) {
        self.defines.set(name, value);
    }

    /// Gives a uniform to every later draw of this view.
    pub fn publish(&mut self, name: impl Into<Name>, value: impl Into<Uniform>) {
        self.published.uniforms.set(name, value);
    }

    /// Gives a `#define` to every later draw of this view.
    pub fn publish_define(&mut self, name: &'static str, value: i32) {
        self.published.defines.set(name, value);
        self.defines.set(name, value);
    }

    /// The same pass, drawing into part of a framebuffer of the caller's own.
    pub fn onto<'b>(&'b mut self, target: SimpleFrameBuffer<'b>, viewport: Rect) -> Pass<'b> {
        let mut pass = Pass {
            canvas: Canvas::Texture(target),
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
        fn clear(surface: &mut impl Surface, area: Rect, color: Option<[f32; 4]>, depth: Option<f32>) {
            let partial = surface.get_dimensions() != (area.width, area.height);
            surface.clear(partial.then_some(&area), color.map(Into::into), true, depth, None);
        }
        match &mut self.canvas {
            Canvas::None => {}
            Canvas::Window(window) => clear(*window, self.viewport, color, depth),
            Canvas::Texture(texture) => clear(texture, self.viewport, color, depth),
        }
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
        let gpu = self.frame.gpu;
        let program = gpu.program(shader, &self.defines)?;
        let (given, own) = (Both(&self.published.uniforms, &self.uniforms), Both(uniforms, self.tuning));
        let uniforms = Both(&given, &own);
        let parameters = DrawParameters { viewport: Some(self.viewport), ..parameters.clone() };
        match &mut self.canvas {
            Canvas::None => return Err(Error::new("it draws, but neither creates nor draws on a target")),
            Canvas::Window(window) => window.draw(vertices, indices, &program, &uniforms, &parameters)?,
            Canvas::Texture(texture) => texture.draw(vertices, indices, &program, &uniforms, &parameters)?,
        }
        gpu.count(|statistics| statistics.draw_calls += 1);
        Ok(())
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
        let corners = EmptyVertexAttributes { len: 3 };
        self.draw(shader, corners, NoIndices(PrimitiveType::TrianglesList), uniforms, parameters)
    }

    /// Has each feature draw the items that this view sees in one rendering group and phase.
    pub fn draw_items(&mut self, group: u8, phase: Phase) {
        self.draw_listed(phase, self.view.list(group, phase));
    }

    /// Has each feature draw those of its casters that this pass's eye, a light, can see.
    pub(crate) fn draw_casters(&mut self) {
        let (frustum, items) = (self.eye.frustum(), &self.frame.items);
        let reached = |listed: &&Listed| !self.frame.settings.culling || frustum.touches(items[listed.item].bounds);
        let casters: Vec<_> = self.view.casters.iter().filter(reached).copied().collect();
        self.frame.gpu.count(|statistics| {
            statistics.shadow_maps += 1;
            statistics.shadow_casters += casters.len() as u32;
        });
        self.define("SHADOW_PASS", 1);
        self.draw_listed(Phase::Shadow, &casters);
    }

    /// Calls each feature with the longest runs of its items that are lit alike.
    fn draw_listed(&mut self, phase: Phase, list: &[Listed]) {
        let (frame, features) = (self.frame, self.features);
        let budget = self.published.lamp_budget.clone().filter(|_| phase != Phase::Shadow);
        let alike = |a: &Listed, b: &Listed| {
            budget.is_none() && a.probe == b.probe && frame.items[a.item].feature == frame.items[b.item].feature
        };
        self.phase = phase;
        let defines = self.defines.clone();
        let mut ids = Vec::new();
        for run in list.chunk_by(alike) {
            let first = &frame.items[run[0].item];
            if let Some(budget) = &budget {
                budget.choose(first.bounds, &mut self.uniforms);
            }
            if let Some(probe) = run[0].probe {
                self.uniforms.merge(&frame.probes[probe].uniforms);
                self.define("REFLECTION_PROBE", 1);
            }
            ids.clear();
            ids.extend(run.iter().map(|listed| frame.items[listed.item].id));
            let entry = &features.entries[first.feature];
            let drawn = match entry.feature.try_borrow_mut() {
                Ok(mut feature) => feature.draw(self, &ids),
                Err(_) => Err(Error::new("its own pass asked for its items; give that pass a closure with `run`")),
            };
            frame.gpu.report_failure("feature", &entry.name, drawn);
            self.defines.clone_from(&defines);
        }
    }
}
