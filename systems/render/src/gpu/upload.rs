//! Copies assets to the GPU a little at a time, so that a loader can keep to its budget.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{AnyAsset, Image, Loader, Model, Step};

use super::color_space::ColorSpace;
use super::context::Gpu;
use super::image_upload::ImageUpload;
use super::material_textures::texture_slots;
use super::mesh_upload::MeshUpload;
use super::upload_step::UploadStep;
use crate::Result;

enum Job {
    Mesh(MeshUpload),
    Image(ImageUpload),
}

/// An upload in progress. Whatever is not uploaded this way is uploaded whole, when it is first drawn.
pub struct Upload {
    gpu: Rc<Gpu>,
    jobs: VecDeque<Job>,
    copied_bytes: usize,
    total_bytes: usize,
    /// How many steps in a row found their job waiting for a thread.
    waited: usize,
}

impl Upload {
    /// An upload with nothing to do yet.
    pub fn new(gpu: Rc<Gpu>) -> Self {
        Self { gpu, jobs: VecDeque::new(), copied_bytes: 0, total_bytes: 0, waited: 0 }
    }

    /// Makes `loader` copy each model and image that it loads to this GPU, within its budget, for as long as the GPU
    /// lasts.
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
            let job = MeshUpload::new(mesh.clone());
            self.total_bytes += job.total_bytes();
            self.jobs.push_back(Job::Mesh(job));
        }
        for material in &model.materials {
            for (texture, slot) in texture_slots(material) {
                self.add_image(&model.images[texture.image], slot.space);
            }
        }
    }

    /// Adds an image, unless it is already queued.
    pub(crate) fn add_image(&mut self, image: &Arc<Image>, space: ColorSpace) {
        if self.jobs.iter().any(|job| matches!(job, Job::Image(job) if job.is_for(image, space))) {
            return;
        }
        let job = ImageUpload::new(image.clone(), space);
        self.total_bytes += job.total_bytes();
        self.jobs.push_back(Job::Image(job));
    }

    /// Copies one slice. Returns `false` if the rest should wait for the next frame.
    pub fn step(&mut self) -> Result<bool> {
        let Some(mut job) = self.jobs.pop_front() else { return Ok(true) };
        let step = match &mut job {
            Job::Mesh(job) => job.step(&self.gpu)?,
            Job::Image(job) => job.step(&self.gpu)?,
        };
        match step {
            UploadStep::Done => {}
            UploadStep::Copied(bytes) => {
                self.copied_bytes += bytes;
                self.jobs.push_front(job);
            }
            UploadStep::Pausing => {
                self.jobs.push_front(job);
                return Ok(false);
            }
            UploadStep::Waiting => {
                // Try the other jobs, and give up the frame only when all of them are waiting.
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
        if self.is_done() {
            return 1.0;
        }
        // The total is an estimate, so the share is held below 1 until the work is really done.
        (self.copied_bytes as f32 / self.total_bytes.max(1) as f32).min(0.999)
    }
}
