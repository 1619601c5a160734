//! Whole frames, drawn with no window: `cargo bench --bench lights [lights] [growth] [meshes] [isle]`.

#[allow(dead_code)]
mod measure;

use std::time::Duration;

use measure::{Target, figure, race, row, run_groups, time};
use tickstone::assets::{MeshRef, Shape};
use tickstone::level::{Camera, Light, PostProcessing, SceneSettings};
use tickstone::prelude::*;
use tickstone::render::glium::backend::Facade;
use tickstone::render::glium::texture::{MipmapsOption, Texture2d, UncompressedFloatFormat};
use tickstone::render::{Lighting, Preset, Renderer};
use tickstone_render::Headless;

fn main() {
    run_groups(&[("lights", lights), ("growth", growth), ("meshes", meshes), ("isle", isle)]);
}

/// A game and a renderer that has drawn it once, so that every shader is compiled.
struct Shot {
    session: Session,
    renderer: Renderer,
    target: Texture2d,
}

impl Shot {
    fn new(gl: &Headless, session: Session, preset: Preset, lighting: Lighting, [width, height]: [u32; 2]) -> Self {
        let mut renderer = Renderer::new(gl, preset).unwrap();
        renderer.settings.lighting = lighting;
        let format = UncompressedFloatFormat::U8U8U8U8;
        let target = Texture2d::empty_with_format(gl, format, MipmapsOption::NoMipmap, width, height).unwrap();
        let mut shot = Self { session, renderer, target };
        shot.frame();
        shot
    }

    fn frame(&mut self) -> Duration {
        time(|| {
            self.renderer.draw_to_texture(self.session.sim(), 1.0, &self.target).unwrap();
            self.renderer.gpu().get_context().finish();
        })
    }

    fn pixels(&self) -> Vec<u8> {
        self.target.read::<tickstone::render::glium::texture::RawImage2d<u8>>().data.into_owned()
    }

    /// The best time of each pass, slowest first.
    fn passes(&mut self) -> Vec<(String, Duration)> {
        self.renderer.time_passes = true;
        let mut best = std::collections::BTreeMap::new();
        for _ in 0..5 {
            self.frame();
            for (name, took) in &self.renderer.statistics().passes {
                best.entry(name.to_string()).and_modify(|best: &mut Duration| *best = *took.min(best)).or_insert(*took);
            }
        }
        self.renderer.time_passes = false;
        let mut best: Vec<_> = best.into_iter().collect();
        best.sort_by_key(|&(_, took)| std::cmp::Reverse(took));
        best
    }
}

/// A floor 64 metres across that fills the picture, with boxes on it and lamps of a 2.5 m range over it.
fn field(lamps: usize, boxes: usize) -> Session {
    let mut session = Game::new().start().unwrap();
    let sim = session.sim_mut();
    sim.resource_mut::<SceneSettings>().post_processing = Some(PostProcessing::default().with_fxaa(false));
    sim.world.spawn((Transform::at(vec3(0.0, 22.0, 28.0)).looking_at(vec3(0.0, 0.0, 6.0)), Camera::default()));
    sim.world.spawn((Transform { scale: Vec3::splat(64.0), ..Transform::default() }, MeshRef::shape(Shape::Plane)));
    let scattered = |sim: &mut Sim, height| vec3(sim.rng.range(-32.0..32.0), height, sim.rng.range(-32.0..32.0));
    for _ in 0..boxes {
        let transform =
            Transform { scale: Vec3::splat(14.0 / (boxes as f32).sqrt()), ..Transform::at(scattered(sim, 0.0)) };
        sim.world.spawn((transform, MeshRef::shape(Shape::Box)));
    }
    for index in 0..lamps {
        let transform = Transform::at(scattered(sim, 0.8));
        sim.world.spawn((transform, Light::point(Vec3::AXES[index % 3] + 0.2, 8.0).with_range(2.5)));
    }
    session
}

fn lights() {
    let gl = Headless::new().unwrap();
    let [mut clustered, mut all] = [Lighting::Auto, Lighting::All]
        .map(|lighting| Shot::new(&gl, field(1024, 200), Preset::Full, lighting, [640, 360]));
    assert!(clustered.pixels().into_iter().zip(all.pixels()).all(|(a, b)| a.abs_diff(b) <= 2));
    let [ours, theirs] = race(3, [&mut || clustered.frame(), &mut || all.frame()]);
    row("A frame with 1,024 small lights, 640x360", ours, "`--lighting all`", theirs, Target::Faster(8.0));
}

fn growth() {
    let gl = Headless::new().unwrap();
    let mut shots =
        [1024, 10_240].map(|lamps| Shot::new(&gl, field(lamps, 200), Preset::Full, Lighting::Auto, [640, 360]));
    let [few, many] = &mut shots;
    let [ours, theirs] = race(10, [&mut || many.frame(), &mut || few.frame()]);
    row("A frame with 10,240 lights on the same floor", ours, "1,024", theirs, Target::AtMost(13.0));
    let [few, many] = shots.map(|mut shot| shot.passes().into_iter().find(|(name, _)| name == "lights").unwrap().1);
    row("Assigning 10,240 lights to clusters", many, "1,024", few, Target::AtMost(13.0));
}

fn meshes() {
    let gl = Headless::new().unwrap();
    let [mut few, mut many] = [10_000, 100_000].map(|boxes| {
        let mut shot = Shot::new(&gl, field(0, boxes), Preset::Full, Lighting::Auto, [64, 36]);
        shot.renderer.features.set_enabled("scene", false).unwrap();
        shot
    });
    let [ours, theirs] = race(10, [&mut || many.frame(), &mut || few.frame()]);
    row("Gathering, culling and sorting 100,000 meshes", ours, "10,000", theirs, Target::AtMost(13.0));
}

fn isle() {
    let gl = Headless::new().unwrap();
    let lowest = "Low preset at its fewest pixels";
    for (title, preset, pixels, rounds) in [
        ("Low preset", Preset::Low, 640 * 360, 20),
        (lowest, Preset::Low, 416 * 234, 20),
        ("Full preset", Preset::Full, u32::MAX, 3),
    ] {
        let session = Game::new().level("assets/lantern-isle/isle.scene.json").start().unwrap();
        let mut shot = Shot::new(&gl, session, preset, Lighting::Auto, [1280, 720]);
        shot.renderer.settings.max_scene_pixels = pixels;
        let [best] = race(rounds, [&mut || shot.frame()]);
        figure(&format!("A frame of Lantern Isle, 1280x720, {title}"), format!("{best:.1?}"), "");
        let slowest: Vec<_> =
            shot.passes().into_iter().take(8).map(|(name, took)| format!("{name} {took:.1?}")).collect();
        figure("Its slowest passes", slowest.join(", "), "");
    }
}
