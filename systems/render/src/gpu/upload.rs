//! Copies assets to the GPU a little at a time, so that a loader can keep to its budget.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use tickstone_assets::{AnyAsset, Image, Loader, Mesh, Model, Pixels, Step};

use super::allocator::Name;
use super::images::{GpuImage, halve};
use super::{ColorSpace, Geometry, Gpu};
use crate::Result;
use crate::features::texture_slots;

/// Bytes copied in one step: well under a millisecond.
const SLICE_BYTES: usize = 512 << 10;
/// A vertex with every attribute, and what each morph target adds.
const VERTEX_BYTES: usize = 96;
const MORPH_BYTES: usize = 128;

/// Making room for more than this takes longer than a slice, so it waits for a new frame or goes to another thread.
const LARGE_BYTES: usize = 2 << 20;

/// What one step achieved.
enum Outcome {
    /// This many bytes were copied, which may be none, and there are more.
    Copied(usize),
    /// A worker thread has not finished.
    Waiting,
    /// The next step is a long one, which should open a frame.
    Pausing,
    Done,
}

enum Job {
    Mesh(MeshJob),
    Image(ImageJob),
}

/// An upload in progress. Whatever is not uploaded this way is uploaded whole, when it is first drawn.
pub struct Upload {
    gpu: Rc<Gpu>,
    jobs: VecDeque<Job>,
    copied: usize,
    total: usize,
    /// Jobs in a row that could only wait.
    waited: usize,
}

impl Upload {
    /// An upload with nothing to do yet.
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, jobs: VecDeque::new(), copied: 0, total: 0, waited: 0 }
    }

    /// Makes `loader` copy each model and image that it loads to this GPU, within its budget, for as long as the GPU lasts.
    pub fn attach(gpu: &Rc<Gpu>, loader: &Loader) {
        let gpu = Rc::downgrade(gpu);
        loader.upload_with(move |asset| {
            let mut upload = Self::new(gpu.upgrade()?);
            match asset {
                AnyAsset::Model(model) => upload.add_model(model),
                AnyAsset::Image(image) => upload.add_image(image, ColorSpace::Srgb),
                _ => return None,
            }
            Some(Box::new(move || {
                // A failure is left for the first drawing to meet and report.
                Ok(match upload.step() {
                    Ok(true) if !upload.is_done() => Step::Progress(upload.progress()),
                    Ok(false) => Step::Yield(upload.progress()),
                    Ok(true) | Err(_) => Step::Done,
                })
            }))
        });
    }

    /// Adds a model's meshes, and the images that its materials use.
    pub fn add_model(&mut self, model: &Model) {
        for mesh in &model.meshes {
            let bytes = mesh.primitives.iter().map(|part| part.positions.len() * VERTEX_BYTES + part.indices.len() * 4);
            self.total += bytes.sum::<usize>();
            self.jobs.push_back(Job::Mesh(MeshJob {
                mesh: mesh.clone(),
                parts: Vec::new(),
                vertices: 0,
                indices: 0,
                has_paused: false,
            }));
        }
        for (texture, slot) in model.materials.iter().flat_map(texture_slots) {
            self.add_image(&model.images[texture.image], slot.space);
        }
    }

    /// Adds an image.
    pub(crate) fn add_image(&mut self, image: &Arc<Image>, space: ColorSpace) {
        let queued = |job: &Job| matches!(job, Job::Image(job) if Arc::ptr_eq(&job.image, image) && job.space == space);
        if !self.jobs.iter().any(queued) {
            self.total += row_bytes(image) * image.height as usize * 4 / 3;
            self.jobs.push_back(Job::Image(ImageJob { image: image.clone(), space, room: None, started: None }));
        }
    }

    /// Copies one slice. Returns `false` if the rest should wait for the next frame.
    pub fn step(&mut self) -> Result<bool> {
        let Some(mut job) = self.jobs.pop_front() else { return Ok(true) };
        let outcome = match &mut job {
            Job::Mesh(job) => job.step(&self.gpu)?,
            Job::Image(job) => job.step(&self.gpu)?,
        };
        match outcome {
            Outcome::Done => {}
            Outcome::Copied(bytes) => {
                self.copied += bytes;
                self.jobs.push_front(job);
            }
            Outcome::Pausing => {
                self.jobs.push_front(job);
                return Ok(false);
            }
            Outcome::Waiting => {
                self.jobs.push_back(job);
                self.waited += 1;
                return Ok(!self.waited.is_multiple_of(self.jobs.len()));
            }
        }
        self.waited = 0;
        Ok(true)
    }

    /// Whether everything is on the GPU.
    pub fn is_done(&self) -> bool {
        self.jobs.is_empty()
    }

    /// The share of the work that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        if self.is_done() { 1.0 } else { (self.copied as f32 / self.total.max(1) as f32).min(0.999) }
    }
}

struct MeshJob {
    mesh: Arc<Mesh>,
    /// The last is being filled.
    parts: Vec<Geometry>,
    vertices: usize,
    indices: usize,
    has_paused: bool,
}

impl MeshJob {
    /// Says, every other time, to wait before making a buffer that may be this large.
    fn pauses(has_paused: &mut bool, bytes: usize) -> bool {
        *has_paused = bytes > LARGE_BYTES && !*has_paused;
        *has_paused
    }

    fn step(&mut self, gpu: &Gpu) -> Result<Outcome> {
        if gpu.meshes.get(&self.mesh, ()).is_some() {
            return Ok(Outcome::Done);
        }
        let started = self.parts.len();
        if let Some(geometry) = self.parts.last_mut() {
            let primitive = &self.mesh.primitives[started - 1];
            if self.vertices == 0 {
                if Self::pauses(&mut self.has_paused, size_of_val(&primitive.positions[..])) {
                    return Ok(Outcome::Pausing);
                }
                if geometry.add_stream(gpu, primitive)? {
                    return Ok(Outcome::Copied(0));
                }
            }
            let count = (SLICE_BYTES / (VERTEX_BYTES + MORPH_BYTES * primitive.targets.len())).max(1);
            let vertices = self.vertices..(self.vertices + count).min(primitive.positions.len());
            if !vertices.is_empty() {
                self.vertices = vertices.end;
                geometry.write_vertices(primitive, vertices.clone());
                return Ok(Outcome::Copied(vertices.len() * VERTEX_BYTES));
            }
            let indices = self.indices..(self.indices + SLICE_BYTES / 4).min(primitive.indices.len());
            if !indices.is_empty() {
                self.indices = indices.end;
                geometry.write_indices(primitive, indices.clone());
                return Ok(Outcome::Copied(indices.len() * 4));
            }
        }
        let Some(next) = self.mesh.primitives.get(started) else {
            gpu.meshes.insert(&self.mesh, (), self.parts.drain(..).map(Rc::new).collect());
            return Ok(Outcome::Done);
        };
        if Self::pauses(&mut self.has_paused, size_of_val(&next.indices[..])) {
            return Ok(Outcome::Pausing);
        }
        self.parts.push(Geometry::empty(gpu, next)?);
        (self.vertices, self.indices) = (0, 0);
        Ok(Outcome::Copied(0))
    }
}

fn row_bytes(image: &Image) -> usize {
    image.width as usize * if matches!(image.pixels, Pixels::Rgba8(_)) { 4 } else { 16 }
}

struct ImageJob {
    image: Arc<Image>,
    space: ColorSpace,
    /// The texture, while another thread makes it.
    room: Option<Receiver<Name>>,
    started: Option<Levels>,
}

/// A texture being filled, level by level. GL would make the mipmaps in one long call, so a worker makes them.
struct Levels {
    texture: GpuImage,
    smaller: Receiver<Arc<Image>>,
    current: Arc<Image>,
    level: u32,
    rows: u32,
}

impl ImageJob {
    fn step(&mut self, gpu: &Gpu) -> Result<Outcome> {
        let Self { image, space, room, started } = self;
        let Some(levels) = started else {
            let small = row_bytes(image) * image.height as usize <= SLICE_BYTES / 8;
            let oversized = image.width.max(image.height) > gpu.limits().texture_size;
            if small || oversized || gpu.images.get(image, *space).is_some() {
                return gpu.image(image, *space).map(|_| Outcome::Done);
            }
            if room.is_none() && row_bytes(image) * image.height as usize > LARGE_BYTES {
                let (format, size) = (GpuImage::sized_format(image, *space), [image.width, image.height]);
                *room = gpu.allocator.borrow().as_ref().map(|allocator| allocator.make(format, size));
            }
            let texture = match room.as_ref().map(|room| room.try_recv().map(Name::take)) {
                Some(Err(TryRecvError::Empty)) => return Ok(Outcome::Waiting),
                // SAFETY: this GPU's allocator made it for this image, and has given it up.
                Some(Ok(Some(id))) => unsafe { GpuImage::adopt(gpu, id, image, *space) },
                _ => GpuImage::empty(gpu, image, *space)?,
            };
            let (sender, smaller) = channel();
            let (mut level, space) = (image.clone(), *space);
            // Not on Rayon's pool, where physics would have to wait for it.
            let started_worker = std::thread::Builder::new().name("tickstone-mipmaps".into()).spawn(move || {
                tickstone_assets::give_way_to_frames();
                while level.width > 1 || level.height > 1 {
                    level = Arc::new(halve(&level, space));
                    if sender.send(level.clone()).is_err() {
                        break;
                    }
                }
            });
            if started_worker.is_err() {
                return gpu.image(image, space).map(|_| Outcome::Done);
            }
            *started = Some(Levels { texture, smaller, current: image.clone(), level: 0, rows: 0 });
            return Ok(Outcome::Copied(0));
        };
        if levels.rows == levels.current.height {
            match levels.smaller.try_recv() {
                Ok(next) => (levels.current, levels.level, levels.rows) = (next, levels.level + 1, 0),
                Err(TryRecvError::Empty) => return Ok(Outcome::Waiting),
                Err(TryRecvError::Disconnected) => {
                    started.take().map(|levels| gpu.images.insert(image, *space, Rc::new(levels.texture)));
                    return Ok(Outcome::Done);
                }
            }
        }
        let row_bytes = row_bytes(&levels.current);
        let rows = levels.rows..(levels.rows + (SLICE_BYTES / row_bytes).max(1) as u32).min(levels.current.height);
        levels.rows = rows.end;
        levels.texture.write(levels.level, &levels.current, rows.clone());
        Ok(Outcome::Copied(rows.len() * row_bytes))
    }
}
