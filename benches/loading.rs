//! Loads 200 MB of models and 4096² textures to the GPU: blocking, and a frame at a time within each loader's budget.
//!
//! `cargo bench --bench loading -- [--check]`

mod measure;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};
use measure::report::{Limit, Report, Target};
use measure::{now, run_groups};
use serde_json::json;
use tickstone::assets::{Assets, Loader};
use tickstone::render::{Headless, Preset, Renderer, Upload};
use tickstone_assets::content_hash;

const MODELS: u32 = 6;
/// Vertices along a side of each model's grid.
const GRID_SIDE: u32 = 480;
const TEXTURE_SIDE: u32 = 4096;
const FRAME: Duration = Duration::from_micros(16_667);
/// How far a frame may go over its loader's budget and still count as within it.
const ALLOWED_OVERRUN: Duration = Duration::from_millis(4);
const ROUNDS: usize = 5;

fn main() -> ExitCode {
    run_groups(&[("loading", loading)])
}

#[derive(Clone, Copy, PartialEq)]
enum LoadMode {
    /// Waits for the whole load, with the same worker threads as the others.
    Blocking,
    /// The scene loader, with frames at 60 Hz.
    Scene,
    /// The background loader, with frames at 60 Hz.
    Background,
}

/// The times of all the rounds of one [`LoadMode`].
#[derive(Default)]
struct Timings {
    whole_loads: Vec<Duration>,
    /// The main thread's time in the loader, frame by frame.
    frames: Vec<Duration>,
}

fn loading(report: &mut Report) {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let mut files = Vec::new();
    for index in 0..MODELS {
        files.push(write_model(folder.path(), index));
    }
    let bytes: u64 = folder.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    let work = format!("{MODELS} models, each with a {TEXTURE_SIDE}² texture");
    report.note(&work, &format!("{} MB of files", bytes / 1_000_000));

    let context = Headless::new().expect("there is an OpenGL context");
    let mut blocking = Timings::default();
    let mut scene = Timings::default();
    let mut background = Timings::default();
    // The three take turns, so that a busy moment on the machine favours none.
    for _ in 0..ROUNDS {
        load(&context, folder.path(), &files, LoadMode::Blocking, &mut blocking);
        load(&context, folder.path(), &files, LoadMode::Scene, &mut scene);
        load(&context, folder.path(), &files, LoadMode::Background, &mut background);
    }

    let blocking_time = quantile(&blocking.whole_loads, 0.5);
    report_loader(report, "Scene", Loader::SCENE_BUDGET, &scene, blocking_time);
    report_loader(report, "Background", Loader::BACKGROUND_BUDGET, &background, blocking_time);
}

fn report_loader(report: &mut Report, name: &str, budget: Duration, timings: &Timings, blocking_time: Duration) {
    let loader = format!("{name} loader, {budget:.0?}");
    let median = quantile(&timings.whole_loads, 0.5);
    report.compare(&format!("{loader}: the whole load"), median, "a blocking load", blocking_time, Target::AtMost(1.3));

    let frames = &timings.frames;
    let within_budget = frames.iter().filter(|&&spent| spent <= budget + ALLOWED_OVERRUN).count();
    let percent = 100.0 * within_budget as f64 / frames.len() as f64;
    let work = format!("{loader}: of {} frames, those within its budget plus {ALLOWED_OVERRUN:?}", frames.len());
    report.amount(&work, percent, "%", Limit::AtLeast(99.0));

    let slowest = format!("99th percentile {:.1?}, longest {:.1?}", quantile(frames, 0.99), quantile(frames, 1.0));
    report.note(&format!("{loader}: slow frames"), &slowest);
}

/// Loads every file to the GPU once, and adds the times to `timings`.
fn load(context: &Headless, folder: &Path, files: &[String], mode: LoadMode, timings: &mut Timings) {
    let renderer = Renderer::new(context, Preset::Low).expect("the renderer starts");
    let loader = match mode {
        LoadMode::Blocking | LoadMode::Scene => Loader::new(Assets::folder(folder)),
        LoadMode::Background => Loader::background(Assets::folder(folder)),
    };
    context.share_with(renderer.gpu());
    Upload::attach(renderer.gpu(), &loader);

    let load_start = now();
    for file in files {
        loader.preload(file);
    }
    if mode != LoadMode::Blocking {
        while loader.is_loading() {
            let frame_start = now();
            loader.run_frame();
            timings.frames.push(frame_start.elapsed());
            std::thread::sleep(FRAME.saturating_sub(frame_start.elapsed()));
        }
    }
    assert_eq!(loader.finish(), []);
    renderer.gpu().context().finish();
    timings.whole_loads.push(load_start.elapsed());

    for file in files {
        let model = loader.assets().model(file).unwrap();
        assert_eq!(model.triangle_count(), 2 * u64::from(GRID_SIDE - 1).pow(2));
        assert_eq!(model.images[0].width, TEXTURE_SIDE);
    }
}

/// The time that `share` of the times do not exceed: 0.5 gives the median, and 1 the longest.
fn quantile(times: &[Duration], share: f64) -> Duration {
    let mut sorted = times.to_vec();
    sorted.sort();
    let index = ((sorted.len() - 1) as f64 * share).ceil() as usize;
    sorted[index]
}

/// Random bytes for one pixel or vertex, which are the same in every run.
fn noise(model: u32, x: u32, y: u32) -> [u8; 8] {
    content_hash(bytemuck::bytes_of(&[model, x, y])).to_le_bytes()
}

/// A gradient with some grain, so that it compresses about as badly as a photograph.
fn grainy_png(model: u32) -> Vec<u8> {
    let picture = RgbImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
        let grain = noise(model, x, y);
        Rgb([(x / 20) as u8 + grain[0] % 4, (y / 20) as u8 + grain[1] % 4, 128 + grain[2] % 4])
    });
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Sub)).unwrap();
    png
}

/// The vertices and triangle indices of a rough grid. A vertex is a position, a normal and a texture coordinate.
fn rough_grid(model: u32) -> (Vec<[f32; 8]>, Vec<u32>) {
    let mut vertices = Vec::new();
    for z in 0..GRID_SIDE {
        for x in 0..GRID_SIDE {
            let u = x as f32 / GRID_SIDE as f32;
            let v = z as f32 / GRID_SIDE as f32;
            let height = f32::from(noise(model, x, z)[0]) / 1e5;
            vertices.push([u, height, v, 0.0, 1.0, 0.0, u, v]);
        }
    }

    let mut indices = Vec::new();
    for z in 0..GRID_SIDE - 1 {
        for x in 0..GRID_SIDE - 1 {
            let corner = z * GRID_SIDE + x;
            let next_row = corner + GRID_SIDE;
            indices.extend([corner, next_row, corner + 1, corner + 1, next_row, next_row + 1]);
        }
    }
    (vertices, indices)
}

/// Writes a glTF model with its buffer and its texture, and returns the model's file name.
fn write_model(folder: &Path, index: u32) -> String {
    let png = grainy_png(index);
    let (vertices, indices) = rough_grid(index);
    let buffer: [&[u8]; 2] = [bytemuck::cast_slice(&vertices), bytemuck::cast_slice(&indices)];

    // In glTF, component type 5126 is f32 and 5125 is u32.
    let attribute = |offset: u32, shape: &str| {
        json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126,
               "type": shape, "count": vertices.len()})
    };
    let gltf = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": format!("{index}.png")}],
        "buffers": [{"uri": format!("{index}.bin"), "byteLength": buffer[0].len() + buffer[1].len()}],
        "bufferViews": [{"buffer": 0, "byteLength": buffer[0].len(), "byteStride": 32},
                        {"buffer": 0, "byteOffset": buffer[0].len(), "byteLength": buffer[1].len()}],
        "accessors": [attribute(0, "VEC3"), attribute(12, "VEC3"), attribute(24, "VEC2"),
                      {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.len()}],
    });
    for (extension, content) in [("png", png), ("bin", buffer.concat()), ("gltf", gltf.to_string().into_bytes())] {
        std::fs::write(folder.join(format!("{index}.{extension}")), content).unwrap();
    }
    format!("{index}.gltf")
}
