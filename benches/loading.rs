//! Loads 200 MB of models and 4096² textures to the GPU: blocking, and a frame at a time within each loader's budget.
//!
//! `cargo bench --bench loading`. It fails if over 1% of frames pass their budget by 4 ms, or if the scene loader takes
//! over 1.3 times as long as the blocking load.
#![allow(clippy::disallowed_methods, reason = "it measures time")]

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgb, RgbImage};
use serde_json::json;
use tickstone::assets::{Assets, Loader};
use tickstone::render::{Headless, Preset, Renderer, Upload};
use tickstone_assets::content_hash;

const MODELS: u32 = 6;
/// Vertices along a side of each model's grid.
const GRID_SIDE: u32 = 480;
const TEXTURE_SIDE: u32 = 4096;
const FRAME: Duration = Duration::from_micros(16_667);
const ALLOWED_OVERRUN: Duration = Duration::from_millis(4);
const ALLOWED_RATIO: f64 = 1.3;
const ROUNDS: usize = 5;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let files: Vec<String> = (0..MODELS).map(|index| write_model(folder.path(), index)).collect();
    let bytes: u64 = folder.path().read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    println!("{MODELS} models, each with a {TEXTURE_SIDE}² texture: {} MB of files", bytes / 1_000_000);

    let context = Headless::new().expect("an OpenGL context");
    let load = |budget| load(&context, folder.path(), &files, budget);
    // The three take turns, so that a busy moment on the machine favours none.
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [None, Some(Loader::SCENE_BUDGET), Some(Loader::BACKGROUND_BUDGET)].map(load)).collect();
    let median = |way: usize| quantile(rounds.iter().map(|round| round[way].whole), 0.5);
    println!("blocking           {:.2} s", median(0).as_secs_f64());

    let mut holds = median(1).div_duration_f64(median(0)) <= ALLOWED_RATIO;
    for (way, name, budget) in [(1, "scene", Loader::SCENE_BUDGET), (2, "background", Loader::BACKGROUND_BUDGET)] {
        let frames = || rounds.iter().flat_map(|round| round[way].frames.iter().copied());
        let within =
            frames().filter(|&spent| spent <= budget + ALLOWED_OVERRUN).count() as f64 / frames().count() as f64;
        println!(
            "{name:<10} {:>4.0?}    {:.2} s, {:.2} times blocking; of {} frames, {:.1}% within budget + {ALLOWED_OVERRUN:?}, \
             99th percentile {:.1?}, longest {:.1?}",
            budget,
            median(way).as_secs_f64(),
            median(way).div_duration_f64(median(0)),
            frames().count(),
            100.0 * within,
            quantile(frames(), 0.99),
            quantile(frames(), 1.0),
        );
        holds &= within >= 0.99;
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Timing {
    whole: Duration,
    /// The main thread's time in the loader, frame by frame.
    frames: Vec<Duration>,
}

/// With no budget it blocks, with the same worker threads. Otherwise frames come at 60 Hz.
fn load(context: &Headless, folder: &Path, files: &[String], budget: Option<Duration>) -> Timing {
    let renderer = Renderer::new(context, Preset::Low).expect("a renderer");
    let new_loader = if budget == Some(Loader::BACKGROUND_BUDGET) { Loader::background } else { Loader::new };
    let loader = new_loader(Assets::folder(folder));
    context.share_with(renderer.gpu());
    Upload::attach(renderer.gpu(), &loader);
    let (began, mut frames) = (Instant::now(), Vec::new());
    files.iter().for_each(|file| drop(loader.preload(file)));
    if budget.is_some() {
        while loader.is_loading() {
            let frame = Instant::now();
            loader.run_frame();
            frames.push(frame.elapsed());
            std::thread::sleep(FRAME.saturating_sub(frame.elapsed()));
        }
    }
    assert_eq!(loader.finish(), []);
    renderer.gpu().context().finish();
    let whole = began.elapsed();
    for model in files.iter().map(|file| loader.assets().model(file).unwrap()) {
        assert_eq!(
            (model.triangle_count(), model.images[0].width),
            (2 * u64::from(GRID_SIDE - 1).pow(2), TEXTURE_SIDE)
        );
    }
    Timing { whole, frames }
}

fn quantile(times: impl Iterator<Item = Duration>, share: f64) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort();
    times[((times.len() - 1) as f64 * share).ceil() as usize]
}

/// Writes a rough grid with its buffer and its grainy texture, and gives the model's name.
fn write_model(folder: &Path, index: u32) -> String {
    let noise = |x: u32, y: u32| content_hash(bytemuck::bytes_of(&[index, x, y])).to_le_bytes();
    let picture = RgbImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
        let [r, g, b, ..] = noise(x, y).map(|grain| grain % 4);
        Rgb([(x / 20) as u8 + r, (y / 20) as u8 + g, 128 + b])
    });
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Sub)).unwrap();

    let cells = |side: u32| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let vertex = |(x, z): (u32, u32)| {
        let (u, v) = (x as f32 / GRID_SIDE as f32, z as f32 / GRID_SIDE as f32);
        [u, f32::from(noise(x, z)[0]) / 1e5, v, 0.0, 1.0, 0.0, u, v]
    };
    let quad = |(x, z): (u32, u32)| [0, GRID_SIDE, 1, 1, GRID_SIDE, GRID_SIDE + 1].map(|step| z * GRID_SIDE + x + step);
    let vertices: Vec<[f32; 8]> = cells(GRID_SIDE).map(vertex).collect();
    let indices: Vec<u32> = cells(GRID_SIDE - 1).flat_map(quad).collect();
    let buffer: [&[u8]; 2] = [bytemuck::cast_slice(&vertices), bytemuck::cast_slice(&indices)];
    let attribute = |offset: u32, shape: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": shape, "count": vertices.len()});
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
