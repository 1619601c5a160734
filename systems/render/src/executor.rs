//! Runs a compiled graph for each view.

use std::rc::Rc;

use glam::UVec2;
use glium::framebuffer::SimpleFrameBuffer;
use glium::uniforms::EmptyUniforms;
use glium::{Rect, Surface, Texture2d};
use tickstone_data::Diagnostic;
use tickstone_platform::Instant;

use crate::draw_surface::DrawSurface;
use crate::gpu::{PooledTarget, TargetDesc, TargetPool, fit_in_memory, framebuffer, full_rect};
use crate::graph::{Action, Plan, PlannedPass, TargetSlot};
use crate::pass::Published;
use crate::probe_volume::probe_for;
use crate::view_items::ViewItems;
use crate::view_job::{Destination, EyeJob, ViewJob};
use crate::{Features, Format, Frame, Graph, Name, Pass, Phase, Result, Shader, Size, Stage, Target, UniformSet};

/// What a whole frame is drawn on.
pub(crate) enum Screen<'a> {
    Window(&'a mut glium::Frame),
    Texture(&'a Texture2d),
}

impl Screen<'_> {
    /// Makes the screen black, for the parts that no view will cover.
    pub fn clear(&mut self) {
        match self {
            Self::Window(window) => window.clear_color(0.0, 0.0, 0.0, 1.0),
            Self::Texture(texture) => texture.as_surface().clear_color(0.0, 0.0, 0.0, 1.0),
        }
    }

    pub fn reborrow(&mut self) -> Screen<'_> {
        match self {
            Self::Window(window) => Screen::Window(window),
            Self::Texture(texture) => Screen::Texture(texture),
        }
    }

    /// The surface on which an eye's finished picture is drawn.
    fn surface<'a>(&'a mut self, frame: &Frame, destination: &'a Destination) -> Result<DrawSurface<'a>> {
        Ok(match (destination, self) {
            (Destination::Screen, Self::Window(window)) => DrawSurface::Window(window),
            (Destination::Screen, Self::Texture(texture)) => DrawSurface::Texture(texture.as_surface()),
            (Destination::Texture(texture), _) => DrawSurface::Texture(texture.as_surface()),
            (Destination::CubeFace(cube, face), _) => {
                DrawSurface::Texture(SimpleFrameBuffer::new(frame.gpu, cube.main_level().image(*face))?)
            }
        })
    }
}

/// Everything needed to run this frame's passes.
pub(crate) struct Executor<'a> {
    pub frame: &'a Frame<'a>,
    pub features: &'a Features,
    pub graph: &'a mut Graph,
    pub pool: &'a mut TargetPool,
    pub screen: Screen<'a>,
    /// Copies the last picture to the output, when no pass drew it there directly.
    pub copy_shader: &'a Shader,
    /// Whether to wait for the GPU after each pass.
    pub time_passes: bool,
}

/// What the passes of one eye share.
struct EyeContext<'a> {
    frame: &'a Frame<'a>,
    features: &'a Features,
    view: &'a ViewItems,
    job: &'a EyeJob,
    scene_size: UVec2,
    /// One for each entry of [`Plan::pool`].
    targets: &'a [Rc<PooledTarget>],
}

impl Executor<'_> {
    /// Culls once, runs the [`Stage::Prepare`] passes once, and then the others for each eye.
    pub fn draw_view(&mut self, plan: &Plan, job: &ViewJob) -> Result {
        let Self { frame, features, .. } = *self;
        let view = self.cull(job);

        let area = job.eyes[0].area;
        let output_size = UVec2::new(area.width, area.height);
        let scene_size = (output_size.as_vec2() * frame.scene_scale()).round().as_uvec2().max(UVec2::ONE);

        // The plan may draw its last picture straight to the output. One that is smaller than the view cannot go
        // there, so it is drawn into an extra target and enlarged from that.
        let mut wanted = plan.pool.clone();
        let mut extra_target = None;
        if plan.picture.is_none() && !plan.enlarges && scene_size != output_size {
            extra_target = Some(wanted.len());
            wanted.push(Target::DISPLAY);
        }
        let targets = self.lease_targets(&wanted, scene_size, output_size, job.is_capture())?;

        let mut published = Published::default();
        for (index, job) in job.eyes.iter().enumerate() {
            let eye = EyeContext { frame, features, view: &view, job, scene_size, targets: &targets };
            for step in &plan.steps {
                let stage = plan.passes[step.pass].stage;
                if stage == Stage::Overlay || (stage == Stage::Prepare && index > 0) {
                    continue;
                }
                let color = match (step.color, extra_target) {
                    (Some(TargetSlot::Output), Some(entry)) => Some(TargetSlot::Pooled(entry)),
                    _ => step.color,
                };
                self.run_pass(step, color, &eye, &mut published);
            }
            if let Some(picture) = plan.picture.or(extra_target) {
                let started = Instant::now();
                self.copy_to_output(&targets[picture], &eye)?;
                self.record_time(&"show".into(), started);
            }
        }
        Ok(())
    }

    /// Runs the [`Stage::Overlay`] passes over the whole screen.
    pub fn draw_overlays(&mut self, plan: &Plan) {
        let Self { frame, features, .. } = *self;
        let view = ViewItems::new(&[], vec![frame.camera], false, &|_| false, &|_| None);
        let job = EyeJob { viewpoint: frame.camera, destination: Destination::Screen, area: full_rect(frame.size) };
        let eye = EyeContext { frame, features, view: &view, job: &job, scene_size: frame.size, targets: &[] };
        for step in &plan.steps {
            if plan.passes[step.pass].stage == Stage::Overlay {
                self.run_pass(step, Some(TargetSlot::Output), &eye, &mut Published::default());
            }
        }
    }

    fn cull(&self, job: &ViewJob) -> ViewItems {
        let Frame { gpu, settings, items, probes, .. } = self.frame;
        let eyes = job.eyes.iter().map(|eye| eye.viewpoint).collect();
        // A probe's picture shows no probes, as it would otherwise read the cube map that it is drawing into.
        let probes = if job.is_capture() { &[] } else { probes.as_slice() };
        let view = ViewItems::new(items, eyes, settings.culling, &*job.filter, &|item| probe_for(probes, item));
        if !job.is_capture() {
            let mut statistics = gpu.statistics();
            statistics.culled += view.culled;
            statistics.visible += view.visible.len() as u32;
        }
        view
    }

    /// Takes a texture from the pool for each of `wanted`, with fewer samples if they would not fit in memory.
    fn lease_targets(
        &mut self,
        wanted: &[Target],
        scene_size: UVec2,
        output_size: UVec2,
        is_capture: bool,
    ) -> Result<Vec<Rc<PooledTarget>>> {
        let gpu = self.frame.gpu;
        let mut descs = Vec::new();
        for target in wanted {
            let size = match target.size {
                Size::Scene(divisor) => (scene_size / divisor.max(1)).max(UVec2::ONE),
                Size::View => output_size,
                Size::Fixed(size) => size,
            };
            gpu.limits().check_size(size)?;
            // A reflection is blurred and shrunk, so it needs no multisampling.
            let samples = if is_capture { 1 } else { gpu.limits().supported_samples(target.samples) };
            descs.push(TargetDesc { format: target.format, size, samples });
        }
        if fit_in_memory(&mut descs)? {
            gpu.warn(Diagnostic::warning("this picture is so large that it gets less MSAA than the level asks for"));
        }

        let mut targets = Vec::new();
        for desc in descs {
            targets.push(self.pool.lease(gpu, desc)?);
        }
        Ok(targets)
    }

    /// Runs and times one pass. A failure becomes a warning, and the frame goes on.
    fn run_pass(&mut self, step: &PlannedPass, color: Option<TargetSlot>, eye: &EyeContext, published: &mut Published) {
        let started = Instant::now();
        let result = self.try_pass(step, color, eye, published);
        let name = &self.graph.passes[step.pass].spec.name;
        self.frame.gpu.report_failure("pass", name, result);
        self.record_time(name, started);
    }

    fn try_pass(
        &mut self,
        step: &PlannedPass,
        color: Option<TargetSlot>,
        eye: &EyeContext,
        published: &mut Published,
    ) -> Result {
        let gpu = self.frame.gpu;
        let mut inputs = UniformSet::new();
        for (uniform, entry) in &step.inputs {
            inputs.set(uniform.clone(), eye.targets[*entry].sampled(gpu)?);
        }

        let mut attachments = Vec::new();
        for slot in [color, step.depth] {
            if let Some(TargetSlot::Pooled(entry)) = slot {
                attachments.push(&*eye.targets[entry]);
            }
        }
        let (surface, viewport) = if let Some(first) = attachments.first() {
            (DrawSurface::Texture(framebuffer(gpu, &attachments)?), full_rect(first.desc.size))
        } else if color.is_some() {
            (self.screen.surface(self.frame, &eye.job.destination)?, eye.job.area)
        } else {
            (DrawSurface::None, full_rect(eye.scene_size))
        };

        let declared = &mut self.graph.passes[step.pass];
        let mut pass = eye.begin_pass(&declared.spec.name, &declared.tuning, published, surface, viewport);
        pass.uniforms.merge(&inputs);
        match &mut declared.action {
            Action::Nothing => Ok(()),
            Action::Feature(index) => self.features.entries[*index].feature.borrow_mut().execute(&mut pass),
            Action::Closure(closure) => closure(&mut pass),
        }
    }

    fn copy_to_output(&mut self, picture: &PooledTarget, eye: &EyeContext) -> Result {
        let source = picture.sampled(self.frame.gpu)?;
        let surface = self.screen.surface(self.frame, &eye.job.destination)?;
        let tuning = UniformSet::new();
        let mut published = Published::default();
        let mut pass = eye.begin_pass("show", &tuning, &mut published, surface, eye.job.area);
        pass.set("u_color", source);
        // With tone mapping switched off, the picture is still linear. Only a probe wants it that way.
        if picture.desc.format == Format::Hdr && !pass.is_capture {
            pass.define("ENCODE_SRGB", 1);
        }
        pass.fullscreen(self.copy_shader, &EmptyUniforms)
    }

    /// Adds to a pass's time in this frame, which is summed over all views and eyes.
    fn record_time(&self, name: &Name, started: Instant) {
        if self.time_passes {
            self.frame.gpu.context().finish();
        }
        let mut statistics = self.frame.gpu.statistics();
        match statistics.passes.iter_mut().find(|(existing, _)| existing == name) {
            Some((_, time)) => *time += started.elapsed(),
            None => statistics.passes.push((name.clone(), started.elapsed())),
        }
    }
}

impl EyeContext<'_> {
    fn begin_pass<'a>(
        &'a self,
        name: &'a str,
        tuning: &'a UniformSet,
        published: &'a mut Published,
        surface: DrawSurface<'a>,
        viewport: Rect,
    ) -> Pass<'a> {
        let mut pass = Pass {
            defines: published.defines.clone(),
            uniforms: UniformSet::new(),
            phase: Phase::Opaque,
            is_capture: self.job.destination.is_capture(),
            view: self.view,
            eye: self.job.viewpoint,
            frame: self.frame,
            features: self.features,
            name,
            tuning,
            published,
            surface,
            viewport,
        };
        pass.look_from(self.job.viewpoint);
        pass
    }
}
