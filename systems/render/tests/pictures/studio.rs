//! The tests' fixture: a simulation and a renderer, with helpers to build a scene and to measure its picture.

use std::cell::Cell;

use glam::{UVec2, Vec2, Vec3, vec3};
use hecs::Entity;
use image::RgbaImage;
use tickstone_appearance::{Camera, Light, PostProcessing, SceneSettings, Surface};
use tickstone_assets::{Assets, MemoryFiles, MeshRef, Shape};
use tickstone_data::Diagnostic;
use tickstone_render::{Headless, Preset, Renderer, Viewpoint};
use tickstone_sim::{Registry, Sim, Transform};

pub const RED: Vec3 = Vec3::X;
pub const GREEN: Vec3 = Vec3::Y;
pub const BLUE: Vec3 = Vec3::Z;
pub const WHITE: Vec3 = Vec3::ONE;

pub struct Studio {
    pub sim: Sim,
    pub renderer: Renderer,
    pub assets: Assets,
    pub camera: Entity,
    pub size: UVec2,
    files: MemoryFiles,
    gl: Headless,
}

pub fn at(position: Vec3) -> Transform {
    Transform { position, ..Transform::default() }
}

pub fn sized(position: Vec3, scale: Vec3) -> Transform {
    Transform { position, scale, ..Transform::default() }
}

impl Studio {
    /// A black, empty world with no tone curve, seen from `eye` towards the origin.
    pub fn new(eye: Vec3) -> Self {
        let files = MemoryFiles::default();
        let assets = Assets::new(files.clone());
        let mut registry = Registry::new();
        registry.service(assets.clone());
        tickstone_assets::register(&mut registry);
        tickstone_animation::register(&mut registry);
        tickstone_camera::register(&mut registry);
        tickstone_level::register(&mut registry);
        tickstone_appearance::register(&mut registry);
        tickstone_voxel::register(&mut registry);
        tickstone_ui::register(&mut registry);

        let mut sim = Sim::new(registry, 0);
        let camera = sim.spawn("Camera", (at(eye).looking_at(Vec3::ZERO), Camera::default()));

        let gl = Headless::new().unwrap();
        let renderer = Renderer::new(&gl, Preset::Full).unwrap();
        gl.share_with(renderer.gpu());

        let mut studio = Self { sim, renderer, assets, camera, size: UVec2::new(160, 120), files, gl };
        studio.scene().clear_color = glam::Vec4::W;
        studio.scene().post_processing = Some(PostProcessing::default().with_tone_mapping(false).with_fxaa(false));
        studio
    }

    /// Looking down -Z from five metres away.
    pub fn facing() -> Self {
        Self::new(vec3(0.0, 0.0, 5.0))
    }

    /// Looking down on a white floor, 40 metres across.
    pub fn over_floor() -> Self {
        let mut studio = Self::new(vec3(0.0, 9.0, 9.0));
        studio.matte(Shape::Plane, sized(Vec3::ZERO, Vec3::splat(40.0)), WHITE);
        studio
    }

    /// Adds a file, or changes one as an editor would.
    pub fn write(&self, path: &str, content: Vec<u8>) {
        self.files.insert(path, content);
        self.assets.invalidate(path);
    }

    pub fn scene(&mut self) -> &mut SceneSettings {
        self.sim.resource_mut()
    }

    pub fn effects(&mut self) -> &mut PostProcessing {
        self.scene().post_processing.get_or_insert_default()
    }

    pub fn shape(&mut self, shape: Shape, transform: Transform, surface: Surface) -> Entity {
        self.sim.spawn("Shape", (transform, MeshRef::shape(shape), surface))
    }

    pub fn matte(&mut self, shape: Shape, transform: Transform, color: Vec3) -> Entity {
        self.shape(shape, transform, Surface::default().with_color(color.extend(1.0)).with_roughness(1.0))
    }

    pub fn mirror_ball(&mut self, transform: Transform) -> Entity {
        let mirror = Surface::default().with_color(glam::Vec4::ONE).with_metallic(1.0).with_roughness(0.0);
        self.shape(Shape::Sphere, transform, mirror)
    }

    pub fn unlit_box(&mut self, transform: Transform, color: Vec3) -> Entity {
        self.shape(Shape::Box, transform, Surface::default().with_color(color.extend(1.0)).with_unlit(true))
    }

    /// A light at `position` that points at the origin.
    pub fn light(&mut self, position: Vec3, light: Light) -> Entity {
        self.sim.spawn("Light", (at(position).looking_at(Vec3::ZERO), light))
    }

    pub fn add(&mut self, entity: Entity, component: impl hecs::Component) {
        self.sim.world.insert_one(entity, component).unwrap();
    }

    pub fn edit<T: hecs::Component>(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        change(&mut self.sim.world.get::<&mut T>(entity).unwrap());
    }

    /// Draws a picture that must raise no warning.
    pub fn picture(&mut self) -> Picture {
        let (picture, warnings) = self.picture_at(1.0);
        assert!(warnings.is_empty(), "{}", warnings[0]);
        picture
    }

    /// Draws a picture, which must raise no GL error.
    pub fn picture_at(&mut self, blend: f32) -> (Picture, Vec<Diagnostic>) {
        let image = self.renderer.draw_image(&self.sim, blend, self.size.x, self.size.y).unwrap();
        assert_eq!(self.gl.take_errors(), [""; 0]);
        save_if_asked(&image);
        let camera: Camera = self.sim.get(self.camera).unwrap();
        let eye = Viewpoint::through(&camera, self.sim.world_matrix(self.camera).into(), self.size);
        (Picture { image, eye }, self.renderer.take_diagnostics())
    }
}

fn save_if_asked(image: &RgbaImage) {
    thread_local!(static TAKEN: Cell<u32> = const { Cell::new(0) });
    if let Ok(folder) = std::env::var("TICKSTONE_PICTURES") {
        let test = std::thread::current().name().unwrap_or("picture").replace("::", "-");
        let number = TAKEN.get();
        TAKEN.set(number + 1);
        image.save(format!("{folder}/{test}-{number}.png")).unwrap();
    }
}

pub struct Picture {
    pub image: RgbaImage,
    eye: Viewpoint,
}

impl Picture {
    /// The linear colour of a pixel.
    pub fn pixel(&self, x: u32, y: u32) -> Vec3 {
        let [red, green, blue, _] = self.image.get_pixel(x, y).0;
        vec3(decode_srgb(red), decode_srgb(green), decode_srgb(blue))
    }

    /// The linear colour where a point of the world appears.
    pub fn at(&self, x: f32, y: f32, z: f32) -> Vec3 {
        let place = self.eye.view_projection.project_point3(vec3(x, y, z)).truncate() * Vec2::new(0.5, -0.5) + 0.5;
        self.pixel((place.x * self.image.width() as f32) as u32, (place.y * self.image.height() as f32) as u32)
    }

    pub fn middle(&self) -> Vec3 {
        self.pixel(self.image.width() / 2, self.image.height() / 2)
    }

    /// The centres of the pixels whose colours `wanted` accepts.
    pub fn places(&self, wanted: impl Fn(Vec3) -> bool) -> Vec<Vec2> {
        let mut places = Vec::new();
        for (x, y, _) in self.image.enumerate_pixels() {
            if wanted(self.pixel(x, y)) {
                places.push(UVec2::new(x, y).as_vec2() + 0.5);
            }
        }
        places
    }

    /// The largest difference in any channel, out of 255.
    pub fn difference(&self, other: &Self) -> u8 {
        self.image.iter().zip(other.image.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
    }
}

fn decode_srgb(byte: u8) -> f32 {
    let value = f32::from(byte) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "found {found}, expected {expected} within {tolerance}");
}
