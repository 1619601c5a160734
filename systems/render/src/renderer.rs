//! The renderer, and the order of a frame.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::time::Instant;

use glam::{Mat4, UVec2};
use glium::backend::Facade;
use glium::texture::RawImage2d;
use glium::{Surface, Texture2d};
use image::RgbaImage;
use tickstone_assets::Assets;
use tickstone_appearance::{Camera, SceneSettings};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::executor::{Executor, Screen};
use crate::gpu::Pool;
use crate::graph::Plan;
use crate::item::exclude_outlier;
use crate::pace::Pace;
use crate::poses::{Poses, scene_generation};
use crate::views::picture_texture;
use crate::{
    COLOR, DEPTH, Error, Features, Frame, Gpu, Graph, Lights, Preset, Result, Settings, Shader, ShadowSummary, Stage,
    Statistics, Target, Viewpoint, Views, features,
};

/// Closures that run at fixed points of each frame.
#[derive(Default)]
#[allow(clippy::type_complexity)]
struct Hooks {
    steer: Vec<Box<dyn FnMut(&mut Renderer, &Sim)>>,
    before_frame: Vec<Box<dyn FnMut(&mut Frame)>>,
    graph: Vec<Box<dyn FnMut(&Frame, &mut Graph)>>,
    after_frame: Vec<Box<dyn FnMut(&Frame, &Statistics)>>,
}

/// The compiled graph, which is kept for as long as the same passes are declared.
#[derive(Default)]
struct PlanCache(Option<Plan>);

impl PlanCache {
    fn get(&mut self, graph: &Graph, last: Stage, compiled: &mut u32) -> Result<&Plan> {
        let plan = match self.0.take() {
            Some(plan) if graph.specs(last).eq(&plan.passes) => plan,
            _ => {
                *compiled += 1;
                Plan::new(graph.specs(last).cloned().collect())?
            }
        };
        Ok(self.0.insert(plan))
    }
}

/// Draws a [`Sim`], and never changes it. The engine makes one for each window or screenshot.
pub struct Renderer {
    /// The quality of drawing.
    pub settings: Settings,
    /// What is drawn, and how.
    pub features: Features,
    /// Which cameras are drawn, and where.
    pub views: Views,
    /// Waits for the GPU after each pass, so that [`Statistics::passes`] has true times. It slows the frame.
    pub time_passes: bool,
    gpu: Rc<Gpu>,
    poses: Poses,
    pace: Pace,
    last_frame: Instant,
    hooks: Hooks,
    plan: PlanCache,
    /// The graph of a reflection probe, which ends before post-processing.
    capture_plan: PlanCache,
    graphs_compiled: u32,
    pool: Pool,
    copy: Shader,
    picture: Option<Rc<Texture2d>>,
    statistics: Statistics,
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer")
            .field("settings", &self.settings)
            .field("features", &self.features)
            .field("views", &self.views)
            .finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer with every built-in feature, for a window's display or a [`Headless`](crate::Headless) context.
    #[doc(hidden)]
    pub fn new(facade: &impl Facade, preset: Preset) -> Result<Self> {
        let gpu = Rc::new(Gpu::new(facade)?);
        let mut features = Features::new(gpu.clone());
        features::add_built_in(&mut features)?;
        Ok(Self {
            settings: preset.into(),
            features,
            views: Views::default(),
            time_passes: false,
            gpu,
            poses: Poses::default(),
            pace: Pace::default(),
            last_frame: Instant::now(),
            hooks: Hooks::default(),
            plan: PlanCache::default(),
            capture_plan: PlanCache::default(),
            graphs_compiled: 0,
            pool: Pool::default(),
            copy: Shader::fullscreen("show", include_str!("shaders/copy.frag")),
            picture: None,
            statistics: Statistics::default(),
        })
    }

    /// Notes where everything is. Call it after each tick, so that frames can be drawn between ticks.
    #[doc(hidden)]
    pub fn record_tick(&mut self, sim: &Sim) {
        self.poses.record(sim);
    }

    /// Draws into a window's frame, `blend` of the way from the tick before (0) to the state of `sim` (1).
    #[doc(hidden)]
    pub fn draw(&mut self, sim: &Sim, blend: f32, window: &mut glium::Frame) -> Result {
        let size = UVec2::from(window.get_dimensions());
        // A minimised window has no pixels.
        if size.min_element() == 0 { Ok(()) } else { self.frame(sim, blend, size, Screen::Window(window)) }
    }

    /// Draws sRGB into a texture of the same context, waiting for anything that is still being prepared.
    #[doc(hidden)]
    pub fn draw_to_texture(&mut self, sim: &Sim, blend: f32, texture: &Texture2d) -> Result {
        self.frame(sim, blend, texture.dimensions().into(), Screen::Texture(texture))
    }

    /// Draws a picture, waiting for anything that is still being prepared.
    #[doc(hidden)]
    pub fn draw_image(&mut self, sim: &Sim, blend: f32, width: u32, height: u32) -> Result<RgbaImage> {
        let size = UVec2::new(width, height);
        let texture = picture_texture(&self.gpu, &mut self.picture, size)?;
        self.draw_to_texture(sim, blend, &texture)?;
        let upside_down: RawImage2d<u8> = texture.read();
        let rows: Vec<_> = upside_down.data.rchunks(width as usize * 4).collect();
        RgbaImage::from_raw(width, height, rows.concat()).ok_or_else(|| Error::new("the GPU returned a short picture"))
    }

    /// What the last frame did.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// What cast shadows in the last frame, if the level's `debug` flag allows it.
    pub fn shadow_summary(&self) -> Option<&ShadowSummary> {
        self.statistics.shadows.as_ref()
    }

    /// Takes the warnings raised since the last call. Each is raised once, however many frames it affects.
    #[doc(hidden)]
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.gpu.take_diagnostics()
    }

    /// The last frame's graph, in Graphviz's language.
    pub fn graphviz(&self) -> Option<String> {
        self.plan.0.as_ref().map(Plan::graphviz)
    }

    /// The GPU, with its caches.
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    /// Runs `hook` first in each frame, to change views, features or settings as the game goes.
    pub fn steer(&mut self, hook: impl FnMut(&mut Renderer, &Sim) + 'static) {
        self.hooks.steer.push(Box::new(hook));
    }

    /// Runs `hook` in each frame, after items are submitted and before features update.
    pub fn before_frame(&mut self, hook: impl FnMut(&mut Frame) + 'static) {
        self.hooks.before_frame.push(Box::new(hook));
    }

    /// Runs `hook` in each frame, after features have declared their passes, to add, tune or remove some.
    pub fn on_graph(&mut self, hook: impl FnMut(&Frame, &mut Graph) + 'static) {
        self.hooks.graph.push(Box::new(hook));
    }

    /// Runs `hook` at the end of each frame.
    pub fn after_frame(&mut self, hook: impl FnMut(&Frame, &Statistics) + 'static) {
        self.hooks.after_frame.push(Box::new(hook));
    }

    fn frame(&mut self, sim: &Sim, blend: f32, size: UVec2, mut screen: Screen) -> Result {
        let mut steer = std::mem::take(&mut self.hooks.steer);
        steer.iter_mut().for_each(|hook| hook(self, sim));
        self.hooks.steer.splice(..0, steer);

        let still = matches!(screen, Screen::Texture(_));
        let interval = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let budget = self.settings.frame_budget.filter(|_| !still);
        let pixel_share = budget.map_or(1.0, |budget| self.pace.share(interval, budget));

        let Self { gpu, features, hooks, poses, .. } = self;
        let assets = sim.service::<Assets>();
        let blend = if poses.can_blend(sim) && blend < 1.0 { blend.max(0.0) } else { 1.0 };
        let mut frame = Frame {
            gpu,
            sim,
            assets: &assets,
            scene: sim.resource::<SceneSettings>(),
            settings: &self.settings,
            scene_generation: scene_generation(sim),
            blend,
            seconds: (sim.time.tick as f64 - 1.0 + f64::from(blend)) * f64::from(sim.time.dt),
            size,
            camera: Viewpoint::through(&Camera::default(), Mat4::IDENTITY, size),
            still,
            pixel_share,
            layer_mask: None,
            lights: Lights::default(),
            poses,
            items: Vec::new(),
            author: 0,
            incomplete: false,
            paints: HashMap::new(),
            lines: Vec::new(),
            probes: Vec::new(),
            captures: Vec::new(),
        };

        let views = self.views.jobs(&mut frame);
        if let Some(first) = views.iter().find(|view| view.is_on_screen()) {
            frame.camera = first.eyes[0].0;
        }
        frame.lights = Lights::gather(&frame);
        for (index, entry) in features.enabled() {
            frame.author = index;
            gpu.report_failure("feature", &entry.name, entry.feature.borrow_mut().submit(&mut frame));
        }
        let outlier = exclude_outlier(&mut frame.items).cloned();

        hooks.before_frame.iter_mut().for_each(|hook| hook(&mut frame));
        for (index, entry) in features.enabled() {
            frame.author = index;
            gpu.report_failure("feature", &entry.name, entry.feature.borrow_mut().update(&mut frame));
        }

        let mut graph = Graph::default();
        for (index, entry) in features.enabled() {
            graph.author = Some(index);
            entry.feature.borrow_mut().declare(&frame, &mut graph);
        }
        graph.author = None;
        if !graph.names().any(|name| name == "opaque") {
            // With the `scene` feature off, other passes still have something to draw on.
            let blank = graph.add("blank", Stage::Lights).creates(COLOR, Target::HDR).creates(DEPTH, Target::DEPTH);
            blank.run(|pass| {
                pass.clear(Some([0.0, 0.0, 0.0, 1.0]), Some(1.0));
                Ok(())
            });
        }
        hooks.graph.iter_mut().for_each(|hook| hook(&frame, &mut graph));

        screen.clear();
        let (pool, copy, timed) = (&mut self.pool, &self.copy, self.time_passes);
        let mut executor =
            Executor { frame: &frame, features, graph: &mut graph, pool, screen: screen.reborrow(), copy, timed };
        let outcome = (|| {
            for capture in &frame.captures {
                let plan = self.capture_plan.get(executor.graph, Stage::Transparent, &mut self.graphs_compiled)?;
                executor.view(plan, capture)?;
            }
            let plan = self.plan.get(executor.graph, Stage::Overlay, &mut self.graphs_compiled)?;
            views.iter().try_for_each(|view| executor.view(plan, view))?;
            executor.overlays(plan);
            Ok(())
        })();

        self.pool.trim();
        self.statistics = gpu.end_frame();
        self.statistics.lighting = frame.lights.mode;
        self.statistics.lights = (frame.lights.suns.len() + frame.lights.lamps.len()) as u32;
        self.statistics.gpu_objects += self.pool.len() as u32;
        self.statistics.shadows = frame.scene.debug.then(|| ShadowSummary::new(&frame, outlier.as_ref()));
        self.statistics.graphs_compiled = self.graphs_compiled;
        hooks.after_frame.iter_mut().for_each(|hook| hook(&frame, &self.statistics));
        outcome
    }
}
