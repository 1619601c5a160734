//! The renderer, and the order of a frame.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use glam::{Mat4, UVec2};
use glium::backend::{Context, Facade};
use glium::texture::RawImage2d;
use glium::{Surface, Texture2d};
use image::RgbaImage;
use tickstone_appearance::{Camera, PoseHistory, SceneSettings};
use tickstone_assets::Assets;
use tickstone_data::Diagnostic;
use tickstone_platform::Instant;
use tickstone_sim::Sim;

use crate::dynamic_resolution::DynamicResolution;
use crate::executor::{Executor, Screen};
use crate::gpu::{TargetPool, picture_texture};
use crate::graph::Plan;
use crate::item::exclude_outlier;
use crate::lights::{Lights, gather_lights};
use crate::local_scene::LocalScene;
use crate::view_job::ViewJob;
use crate::{
    COLOR, DEPTH, Error, Features, Frame, Gpu, Graph, Item, Preset, Result, Settings, Shader, ShadowSummary, Stage,
    Statistics, Target, Viewpoint, Views, features,
};

/// Closures that run at fixed points of each frame.
#[derive(Default)]
struct Hooks {
    steer: Vec<SteerHook>,
    before_frame: Vec<BeforeFrameHook>,
    graph: Vec<GraphHook>,
    after_frame: Vec<AfterFrameHook>,
}

type SteerHook = Box<dyn FnMut(&mut Renderer, &Sim)>;
type BeforeFrameHook = Box<dyn FnMut(&mut Frame)>;
type GraphHook = Box<dyn FnMut(&Frame, &mut Graph)>;
type AfterFrameHook = Box<dyn FnMut(&Frame, &Statistics)>;

/// The compiled graph, which is kept for as long as the same passes are declared.
#[derive(Default)]
struct PlanCache {
    plan: Option<Plan>,
    times_compiled: u32,
}

impl PlanCache {
    /// The plan for the passes of `graph` up to and including the stage `last`.
    fn get(&mut self, graph: &Graph, last: Stage) -> Result<&Plan> {
        let plan = match self.plan.take() {
            Some(plan) if graph.specs(last).eq(&plan.passes) => plan,
            _ => {
                self.times_compiled += 1;
                Plan::new(graph.specs(last).cloned().collect())?
            }
        };
        Ok(self.plan.insert(plan))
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
    /// Shared with the player's side, so that the pointer finds things where they are drawn.
    poses: Rc<RefCell<PoseHistory>>,
    resolution: DynamicResolution,
    last_frame: Instant,
    hooks: Hooks,
    plan: PlanCache,
    /// The graph of a reflection probe, which ends before post-processing.
    capture_plan: PlanCache,
    pool: TargetPool,
    copy_shader: Shader,
    /// The texture that [`draw_image`](Self::draw_image) draws into.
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
        Self::with_context(facade.get_context(), preset)
    }

    fn with_context(context: &Rc<Context>, preset: Preset) -> Result<Self> {
        let gpu = Rc::new(Gpu::new(context.clone())?);
        let mut features = Features::new(gpu.clone());
        features::add_built_in(&mut features)?;
        Ok(Self {
            settings: preset.into(),
            features,
            views: Views::default(),
            time_passes: false,
            gpu,
            poses: Rc::default(),
            resolution: DynamicResolution::default(),
            last_frame: Instant::now(),
            hooks: Hooks::default(),
            plan: PlanCache::default(),
            capture_plan: PlanCache::default(),
            pool: TargetPool::default(),
            copy_shader: Shader::fullscreen("show", include_str!("shaders/copy.frag")),
            picture: None,
            statistics: Statistics::default(),
        })
    }

    /// Notes where everything is. Call it after each tick, so that frames can be drawn between ticks.
    #[doc(hidden)]
    pub fn record_tick(&mut self, sim: &Sim) {
        self.poses.borrow_mut().record(sim);
    }

    /// What [`record_tick`](Self::record_tick) has noted.
    #[doc(hidden)]
    pub fn poses(&self) -> Rc<RefCell<PoseHistory>> {
        self.poses.clone()
    }

    /// Draws into a window's frame, `blend` of the way from the tick before (0) to the state of `sim` (1).
    #[doc(hidden)]
    pub fn draw(&mut self, sim: &Sim, blend: f32, window: &mut glium::Frame) -> Result {
        self.draw_with(sim, None, blend, window)
    }

    /// Like [`draw`](Self::draw), with what the player has of their own.
    #[doc(hidden)]
    pub fn draw_with(&mut self, sim: &Sim, local: Option<LocalScene>, blend: f32, window: &mut glium::Frame) -> Result {
        let size = UVec2::from(window.get_dimensions());
        // A minimised window has no pixels.
        if size.min_element() == 0 {
            return Ok(());
        }
        self.draw_frame(sim, local, blend, size, Screen::Window(window))
    }

    /// Draws sRGB into a texture of the same context, waiting for anything that is still being prepared.
    #[doc(hidden)]
    pub fn draw_to_texture(&mut self, sim: &Sim, blend: f32, texture: &Texture2d) -> Result {
        self.draw_frame(sim, None, blend, texture.dimensions().into(), Screen::Texture(texture))
    }

    /// Draws a picture, waiting for anything that is still being prepared.
    #[doc(hidden)]
    pub fn draw_image(&mut self, sim: &Sim, blend: f32, width: u32, height: u32) -> Result<RgbaImage> {
        self.draw_image_with(sim, None, blend, UVec2::new(width, height))
    }

    /// Like [`draw_image`](Self::draw_image), with what the player has of their own.
    #[doc(hidden)]
    pub fn draw_image_with(
        &mut self,
        sim: &Sim,
        local: Option<LocalScene>,
        blend: f32,
        size: UVec2,
    ) -> Result<RgbaImage> {
        let UVec2 { x: width, y: height } = size;
        let texture = picture_texture(&self.gpu, &mut self.picture, size)?;
        self.draw_frame(sim, local, blend, size, Screen::Texture(&texture))?;

        // OpenGL stores the bottom row first.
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
        self.plan.plan.as_ref().map(Plan::graphviz)
    }

    /// The GPU, with its caches.
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    /// Runs `hook` first in each frame, to change views, features or settings as the game goes.
    #[doc(alias = "on_frame_start")]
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

    fn draw_frame(
        &mut self,
        sim: &Sim,
        local: Option<LocalScene>,
        blend: f32,
        size: UVec2,
        mut screen: Screen,
    ) -> Result {
        self.run_steer_hooks(sim);
        let still = matches!(screen, Screen::Texture(_));
        let pixel_share = self.pixel_share(still);

        let assets = sim.service::<Assets>();
        let poses = self.poses.borrow();
        let blend = poses.usable_blend(sim, blend);
        let mut frame = Frame {
            gpu: &self.gpu,
            sim,
            assets: &assets,
            scene: sim.resource::<SceneSettings>(),
            settings: &self.settings,
            scene_generation: sim.scene_status().generation,
            blend,
            seconds: (sim.time.tick as f64 - 1.0 + f64::from(blend)) * f64::from(sim.time.dt),
            size,
            camera: Viewpoint::through(&Camera::default(), Mat4::IDENTITY, size),
            still,
            pixel_share,
            screen_eyes: Vec::new(),
            local,
            lights: Lights::default(),
            poses: &poses,
            items: Vec::new(),
            current_feature: 0,
            incomplete: false,
            mesh_textures: HashMap::new(),
            lines: Vec::new(),
            probes: Vec::new(),
            captures: Vec::new(),
        };

        // Cameras and lights come first, because features read both while they submit.
        let views = self.views.jobs(&mut frame);
        if let Some(first) = views.iter().find(|view| view.is_on_screen()) {
            frame.camera = first.eyes[0].viewpoint;
        }
        frame.lights = gather_lights(&frame);

        let outlier = submit_items(&self.features, &mut frame);
        for hook in &mut self.hooks.before_frame {
            hook(&mut frame);
        }
        update_features(&self.features, &mut frame);

        let mut graph = declare_passes(&self.features, &frame);
        for hook in &mut self.hooks.graph {
            hook(&frame, &mut graph);
        }

        screen.clear();
        let executor = Executor {
            frame: &frame,
            features: &self.features,
            graph: &mut graph,
            pool: &mut self.pool,
            screen: screen.reborrow(),
            copy_shader: &self.copy_shader,
            time_passes: self.time_passes,
        };
        // A frame that fails must still be ended below, to free its objects and reset its counts.
        let result = draw_views(executor, &views, &mut self.capture_plan, &mut self.plan);

        self.pool.trim();
        self.statistics = self.gpu.end_frame();
        self.statistics.lighting = frame.lights.mode;
        self.statistics.lights = (frame.lights.suns.len() + frame.lights.local.len()) as u32;
        self.statistics.gpu_objects += self.pool.len() as u32;
        self.statistics.graphs_compiled = self.plan.times_compiled + self.capture_plan.times_compiled;
        if frame.scene.debug {
            self.statistics.shadows = Some(ShadowSummary::new(sim, &frame.lights, &frame.items, outlier.as_ref()));
        }
        for hook in &mut self.hooks.after_frame {
            hook(&frame, &self.statistics);
        }
        result
    }

    fn run_steer_hooks(&mut self, sim: &Sim) {
        // The hooks borrow the whole renderer, so they are moved out of it while they run.
        let mut hooks = std::mem::take(&mut self.hooks.steer);
        for hook in &mut hooks {
            hook(self, sim);
        }
        // Keep any that they added, after themselves.
        hooks.append(&mut self.hooks.steer);
        self.hooks.steer = hooks;
    }

    /// The share of the scene's pixels that the frame budget allows. A still picture gets them all.
    fn pixel_share(&mut self, still: bool) -> f32 {
        let interval = self.last_frame.elapsed();
        self.last_frame = Instant::now();
        match self.settings.frame_budget {
            Some(budget) if !still => self.resolution.update(interval, budget),
            _ => 1.0,
        }
    }
}

/// Has each feature submit its items. Returns the one that is too large to cast a shadow, if any.
fn submit_items(features: &Features, frame: &mut Frame) -> Option<Item> {
    for (index, entry) in features.enabled() {
        frame.current_feature = index;
        let result = entry.feature.borrow_mut().submit(frame);
        frame.gpu.report_failure("feature", &entry.name, result);
    }
    exclude_outlier(&mut frame.items).cloned()
}

fn update_features(features: &Features, frame: &mut Frame) {
    for (index, entry) in features.enabled() {
        frame.current_feature = index;
        let result = entry.feature.borrow_mut().update(frame);
        frame.gpu.report_failure("feature", &entry.name, result);
    }
}

fn declare_passes(features: &Features, frame: &Frame) -> Graph {
    let mut graph = Graph::default();
    for (index, entry) in features.enabled() {
        graph.author = Some(index);
        entry.feature.borrow_mut().declare(frame, &mut graph);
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
    graph
}

/// Draws the reflection probes, then the views that reflect them, and then the overlays.
fn draw_views(mut executor: Executor, views: &[ViewJob], capture_plan: &mut PlanCache, plan: &mut PlanCache) -> Result {
    let frame = executor.frame;
    for capture in &frame.captures {
        let plan = capture_plan.get(executor.graph, Stage::Transparent)?;
        executor.draw_view(plan, capture)?;
    }

    let plan = plan.get(executor.graph, Stage::Overlay)?;
    for view in views {
        executor.draw_view(plan, view)?;
    }
    executor.draw_overlays(plan);
    Ok(())
}
