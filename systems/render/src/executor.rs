//! Runs a compiled graph for each view.

use std::rc::Rc;
use std::time::Instant;

use glam::UVec2;
use glium::framebuffer::SimpleFrameBuffer;
use glium::uniforms::EmptyUniforms;
use glium::{Rect, Texture2d};
use tickstone_data::Diagnostic;

use crate::features::probe_for;
use crate::gpu::{Pool, Pooled, Shape, fit_in_memory, framebuffer, whole};
use crate::graph::{Action, Plan, Slot, Step};
use crate::item::ViewItems;
use crate::pass::{Canvas, Published};
use crate::views::{Destination, ViewJob};
use crate::{
    Features, Format, Frame, Graph, Name, Pass, Phase, Result, Shader, Size, Stage, Target, UniformSet, Viewpoint,
};

/// What a whole frame is drawn on.
pub(crate) enum Screen<'a> {
    Window(&'a mut glium::Frame),
    Texture(&'a Texture2d),
}

/// Everything needed to run this frame's passes.
pub(crate) struct Executor<'a> {
    pub frame: &'a Frame<'a>,
    pub features: &'a Features,
    pub graph: &'a mut Graph,
    pub pool: &'a mut Pool,
    pub screen: Screen<'a>,
    /// Shows a picture that no pass drew straight to the output.
    pub copy: &'a Shader,
    /// Waits for the GPU after each pass.
    pub timed: bool,
}

/// One eye's share of a view.
struct EyeRun<'a> {
    view: &'a ViewItems,
    eye: Viewpoint,
    destination: &'a Destination,
    area: Rect,
    scene_size: UVec2,
    targets: &'a [Rc<Pooled>],
}

impl Executor<'_> {
    /// Culls once, runs the [`Stage::Prepare`] passes once, and then the others for each eye.
    pub fn view(&mut self, plan: &Plan, job: &ViewJob) -> Result {
        let Frame { gpu, settings, items, probes, .. } = self.frame;
        let (_, destination, area) = &job.eyes[0];
        let capturing = matches!(destination, Destination::CubeFace(..));
        let eyes = job.eyes.iter().map(|(eye, ..)| *eye).collect();
        let probes = if capturing { &[] } else { probes.as_slice() };
        let view = ViewItems::new(items, eyes, settings.culling, &job.wanted, |item| probe_for(probes, item));
        if !capturing {
            gpu.count(|statistics| {
                statistics.culled += view.culled;
                statistics.visible += view.visible.len() as u32;
            });
        }

        let output_size = UVec2::new(area.width, area.height);
        let scene_size = (output_size.as_vec2() * self.frame.scene_scale()).round().as_uvec2().max(UVec2::ONE);
        let shape = |target: &Target| {
            let size = match target.size {
                Size::Scene(divisor) => (scene_size / divisor.max(1)).max(UVec2::ONE),
                Size::View => output_size,
                Size::Fixed(size) => size,
            };
            gpu.check_size(size)?;
            // A reflection is blurred and shrunk, so it needs no multisampling.
            let samples = if capturing { 1 } else { gpu.supported_samples(target.samples) };
            Ok(Shape { format: target.format, size, samples })
        };
        // A picture smaller than the view cannot be drawn straight to the output, and gets one more target.
        let stand_in =
            (plan.picture.is_none() && !plan.enlarges && scene_size != output_size).then_some(plan.pool.len());
        let shapes = plan.pool.iter().chain(stand_in.map(|_| &Target::DISPLAY)).map(shape);
        let mut shapes = shapes.collect::<Result<Vec<_>>>()?;
        if fit_in_memory(&mut shapes)? {
            gpu.warn(Diagnostic::warning("this picture is so large that it gets less MSAA than the level asks for"));
        }
        let targets = shapes.into_iter().map(|shape| self.pool.lease(gpu, shape)).collect::<Result<Vec<_>>>()?;

        let mut published = Published::default();
        for (index, (eye, destination, area)) in job.eyes.iter().enumerate() {
            let run = EyeRun { view: &view, eye: *eye, destination, area: *area, scene_size, targets: &targets };
            for step in &plan.steps {
                let stage = plan.passes[step.pass].stage;
                if stage != Stage::Overlay && (stage != Stage::Prepare || index == 0) {
                    let redirected = stand_in.filter(|_| step.color == Some(Slot::Output)).map(Slot::Pooled);
                    self.step(step, redirected.or(step.color), &run, &mut published);
                }
            }
            if let Some(picture) = plan.picture.or(stand_in) {
                let started = Instant::now();
                self.show(&targets[picture], &run)?;
                count_time(self.frame, self.timed, &"show".into(), started);
            }
        }
        Ok(())
    }

    /// Runs the [`Stage::Overlay`] passes over the whole screen.
    pub fn overlays(&mut self, plan: &Plan) {
        let (eye, size) = (self.frame.camera, self.frame.size);
        let view = ViewItems::new(&[], vec![eye], false, |_| false, |_| None);
        let destination = &Destination::Screen;
        let run = EyeRun { view: &view, eye, destination, area: whole(size), scene_size: size, targets: &[] };
        for step in plan.steps.iter().filter(|step| plan.passes[step.pass].stage == Stage::Overlay) {
            self.step(step, Some(Slot::Output), &run, &mut Published::default());
        }
    }

    fn step(&mut self, step: &Step, color: Option<Slot>, run: &EyeRun, published: &mut Published) {
        let started = Instant::now();
        let Self { frame, features, .. } = *self;
        let declared = &mut self.graph.passes[step.pass];
        let name = &declared.spec.name;
        let outcome = (|| {
            let mut inputs = UniformSet::new();
            for (uniform, entry) in &step.inputs {
                inputs.set(uniform.clone(), run.targets[*entry].sampled(frame.gpu)?);
            }
            let pooled = [color, step.depth].into_iter().filter_map(|slot| match slot? {
                Slot::Pooled(entry) => Some(&*run.targets[entry]),
                Slot::Output => None,
            });
            let (canvas, viewport) = match pooled.clone().next() {
                Some(first) => (Canvas::Texture(framebuffer(frame.gpu, pooled)?), whole(first.shape.size)),
                None if color.is_some() => (self.screen.canvas(frame, run.destination)?, run.area),
                None => (Canvas::None, whole(run.scene_size)),
            };
            let mut pass = run.begin(frame, features, name, &declared.tuning, published, (canvas, viewport));
            pass.uniforms.merge(&inputs);
            match &mut declared.action {
                Action::Nothing => Ok(()),
                Action::Feature(index) => features.entries[*index].feature.borrow_mut().execute(&mut pass),
                Action::Closure(closure) => closure(&mut pass),
            }
        })();
        frame.gpu.report_failure("pass", name, outcome);
        count_time(frame, self.timed, name, started);
    }

    fn show(&mut self, picture: &Pooled, run: &EyeRun) -> Result {
        let source = picture.sampled(self.frame.gpu)?;
        let target = (self.screen.canvas(self.frame, run.destination)?, run.area);
        let (tuning, mut published) = (UniformSet::new(), Published::default());
        let mut pass = run.begin(self.frame, self.features, "show", &tuning, &mut published, target);
        pass.set("u_color", source);
        if picture.shape.format == Format::Hdr && !pass.capturing {
            pass.define("ENCODE_SRGB", 1);
        }
        pass.fullscreen(self.copy, &EmptyUniforms)
    }
}

fn count_time(frame: &Frame, waits: bool, name: &Name, started: Instant) {
    if waits {
        frame.gpu.context().finish();
    }
    frame.gpu.count(|statistics| match statistics.passes.iter_mut().find(|(existing, _)| existing == name) {
        Some((_, time)) => *time += started.elapsed(),
        None => statistics.passes.push((name.clone(), started.elapsed())),
    });
}

impl EyeRun<'_> {
    fn begin<'a>(
        &'a self,
        frame: &'a Frame<'a>,
        features: &'a Features,
        name: &'a str,
        tuning: &'a UniformSet,
        published: &'a mut Published,
        (canvas, viewport): (Canvas<'a>, Rect),
    ) -> Pass<'a> {
        let mut pass = Pass {
            defines: published.defines.clone(),
            uniforms: UniformSet::new(),
            phase: Phase::Opaque,
            capturing: matches!(self.destination, Destination::CubeFace(..)),
            view: self.view,
            eye: self.eye,
            frame,
            features,
            name,
            tuning,
            published,
            canvas,
            viewport,
        };
        pass.look_from(self.eye);
        pass
    }
}

impl Screen<'_> {
    pub fn reborrow(&mut self) -> Screen<'_> {
        match self {
            Self::Window(window) => Screen::Window(window),
            Self::Texture(texture) => Screen::Texture(texture),
        }
    }

    fn canvas<'a>(&'a mut self, frame: &Frame, destination: &'a Destination) -> Result<Canvas<'a>> {
        Ok(match (destination, self) {
            (Destination::Screen, Self::Window(window)) => Canvas::Window(window),
            (Destination::Screen, Self::Texture(texture)) => Canvas::Texture(texture.as_surface()),
            (Destination::Texture(texture), _) => Canvas::Texture(texture.as_surface()),
            (Destination::CubeFace(cube, face), _) => {
                Canvas::Texture(SimpleFrameBuffer::new(frame.gpu, cube.main_level().image(*face))?)
            }
        })
    }

    /// Blacks out what no view will cover.
    pub fn clear(&mut self) {
        use glium::Surface;
        match self {
            Self::Window(window) => window.clear_color(0.0, 0.0, 0.0, 1.0),
            Self::Texture(texture) => texture.as_surface().clear_color(0.0, 0.0, 0.0, 1.0),
        }
    }
}
