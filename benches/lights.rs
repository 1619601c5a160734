//! Times whole frames, drawn with no window.
//!
//! `cargo bench --bench lights -- [lights] [growth] [meshes] [isle] [--check]`

mod measure;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use measure::report::{Report, Target};
use measure::{race, run_groups, time};
use tickstone::level::{Camera, PostProcessing, SceneSettings};
use tickstone::prelude::*;
use tickstone::render::glium::backend::Facade;
use tickstone::render::glium::texture::{MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use tickstone::render::{Headless, Lighting, Preset, Renderer};

fn main() -> ExitCode {
    run_groups(&[("lights", lights), ("growth", growth), ("meshes", meshes), ("isle", isle)])
}

/// A game, and a renderer that has drawn it once, so that every shader is compiled.
struct FrameTimer {
    session: Session,
    renderer: Renderer,
    target: Texture2d,
}

impl FrameTimer {
    fn new(gl: &Headless, session: Session, preset: Preset, lighting: Lighting, [width, height]: [u32; 2]) -> Self {
        let mut renderer = Renderer::new(gl, preset).unwrap();
        renderer.settings.lighting = lighting;
        let format = UncompressedFloatFormat::U8U8U8U8;
        let target = Texture2d::empty_with_format(gl, format, MipmapsOption::NoMipmap, width, height).unwrap();

        let mut timer = Self { session, renderer, target };
        timer.frame();
        timer
    }

    fn frame(&mut self) -> Duration {
        time(|| {
            self.renderer.draw_to_texture(self.session.sim(), 1.0, &self.target).unwrap();
            // OpenGL only queues the work, so wait until it is done.
            self.renderer.gpu().get_context().finish();
        })
    }

    fn pixels(&self) -> Vec<u8> {
        self.target.read::<RawImage2d<u8>>().data.into_owned()
    }

    /// The best time of each pass in five frames, by the pass's name.
    fn pass_times(&mut self) -> BTreeMap<String, Duration> {
        self.renderer.time_passes = true;
        let mut times = BTreeMap::new();
        for _ in 0..5 {
            self.frame();
            for (name, took) in &self.renderer.statistics().passes {
                let best = times.entry(name.to_string()).or_insert(Duration::MAX);
                *best = Duration::min(*best, *took);
            }
        }
        self.renderer.time_passes = false;
        times
    }
}

/// A floor 64 metres across that fills the picture, with boxes on it and lights of a 2.5 m range over it.
fn field(light_count: usize, box_count: usize) -> Session {
    let mut session = Game::new().start().unwrap();
    let sim = session.sim_mut();
    sim.resource_mut::<SceneSettings>().post_processing = Some(PostProcessing::default().with_fxaa(false));
    sim.world.spawn((Transform::at(vec3(0.0, 22.0, 28.0)).looking_at(vec3(0.0, 0.0, 6.0)), Camera::default()));
    sim.world.spawn((Transform { scale: Vec3::splat(64.0), ..Transform::default() }, MeshRef::shape(Shape::Plane)));

    for _ in 0..box_count {
        // However many boxes there are, they cover the same share of the floor.
        let scale = Vec3::splat(14.0 / (box_count as f32).sqrt());
        let transform = Transform { scale, ..Transform::at(random_position(sim, 0.0)) };
        sim.world.spawn((transform, MeshRef::shape(Shape::Box)));
    }
    for index in 0..light_count {
        let transform = Transform::at(random_position(sim, 0.8));
        let color = Vec3::AXES[index % 3] + 0.2;
        sim.world.spawn((transform, Light::point(color, 8.0).with_range(2.5)));
    }
    session
}

fn random_position(sim: &mut Sim, height: f32) -> Vec3 {
    vec3(sim.rng.range(-32.0..32.0), height, sim.rng.range(-32.0..32.0))
}

fn lights(report: &mut Report) {
    let gl = Headless::new().unwrap();
    let mut clustered = FrameTimer::new(&gl, field(1024, 200), Preset::Full, Lighting::Auto, [640, 360]);
    let mut all = FrameTimer::new(&gl, field(1024, 200), Preset::Full, Lighting::All, [640, 360]);
    assert!(clustered.pixels().into_iter().zip(all.pixels()).all(|(a, b)| a.abs_diff(b) <= 2));

    let [ours, theirs] = race(3, [&mut || clustered.frame(), &mut || all.frame()]);
    report.compare("A frame with 1,024 small lights, 640x360", ours, "`--lighting all`", theirs, Target::Faster(8.0));
}

fn growth(report: &mut Report) {
    let gl = Headless::new().unwrap();
    let mut few = FrameTimer::new(&gl, field(1024, 200), Preset::Full, Lighting::Auto, [640, 360]);
    let mut many = FrameTimer::new(&gl, field(10_240, 200), Preset::Full, Lighting::Auto, [640, 360]);

    let [many_time, few_time] = race(10, [&mut || many.frame(), &mut || few.frame()]);
    report.compare("A frame with 10,240 lights on the same floor", many_time, "1,024", few_time, Target::AtMost(13.0));

    let few_time = few.pass_times()["lights"];
    let many_time = many.pass_times()["lights"];
    report.compare("Assigning 10,240 lights to clusters", many_time, "1,024", few_time, Target::AtMost(13.0));
}

/// Gathers, culls and sorts the boxes, but does not draw them.
fn culling_timer(gl: &Headless, box_count: usize) -> FrameTimer {
    let mut timer = FrameTimer::new(gl, field(0, box_count), Preset::Full, Lighting::Auto, [64, 36]);
    timer.renderer.features.set_enabled("scene", false).unwrap();
    timer
}

fn meshes(report: &mut Report) {
    let gl = Headless::new().unwrap();
    let mut few = culling_timer(&gl, 10_000);
    let mut many = culling_timer(&gl, 100_000);

    let [many_time, few_time] = race(10, [&mut || many.frame(), &mut || few.frame()]);
    let work = "Gathering, culling and sorting 100,000 meshes";
    report.compare(work, many_time, "10,000", few_time, Target::AtMost(13.0));
}

fn isle(report: &mut Report) {
    let gl = Headless::new().unwrap();
    for (title, preset, pixels, rounds) in [
        ("Low preset", Preset::Low, 640 * 360, 20),
        ("Low preset at its fewest pixels", Preset::Low, 416 * 234, 20),
        ("Full preset", Preset::Full, u32::MAX, 3),
    ] {
        let session = Game::new().level("assets/lantern-isle/isle.scene.json").start().unwrap();
        let mut timer = FrameTimer::new(&gl, session, preset, Lighting::Auto, [1280, 720]);
        timer.renderer.settings.max_scene_pixels = pixels;
        let [best] = race(rounds, [&mut || timer.frame()]);
        report.note(&format!("A frame of Lantern Isle, 1280x720, {title}"), &format!("{best:.1?}"));

        let mut passes: Vec<(String, Duration)> = timer.pass_times().into_iter().collect();
        passes.sort_by_key(|&(_, took)| Reverse(took));
        let slowest: Vec<String> = passes.iter().take(8).map(|(name, took)| format!("{name} {took:.1?}")).collect();
        report.note("Its slowest passes", &slowest.join(", "));
    }
}
