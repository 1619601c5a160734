//! Copies one image and its mipmaps to the GPU in small steps.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use tickstone_assets::{Image, Pixels};
use tickstone_gl::AllocatedTexture;

use super::color_space::ColorSpace;
use super::context::Gpu;
use super::images::GpuImage;
use super::mipmaps::halve;
use super::upload_step::{LARGE_BYTES, SLICE_BYTES, UploadStep};
use crate::Result;

pub(super) struct ImageUpload {
    image: Arc<Image>,
    space: ColorSpace,
    /// Delivers the texture, if another thread is allocating it.
    allocation: Option<Receiver<AllocatedTexture>>,
    /// Set once there is a texture.
    filling: Option<Filling>,
}

/// A texture that is being filled, level by level.
struct Filling {
    texture: GpuImage,
    /// Delivers each further level, and closes after the last.
    next_levels: Receiver<Arc<Image>>,
    /// The pixels of `level`.
    pixels: Arc<Image>,
    level: u32,
    rows_copied: u32,
}

impl ImageUpload {
    pub fn new(image: Arc<Image>, space: ColorSpace) -> Self {
        Self { image, space, allocation: None, filling: None }
    }

    pub fn is_for(&self, image: &Arc<Image>, space: ColorSpace) -> bool {
        Arc::ptr_eq(&self.image, image) && self.space == space
    }

    /// About the sum of the bytes that its steps will report. Mipmaps add a third.
    pub fn total_bytes(&self) -> usize {
        image_bytes(&self.image) * 4 / 3
    }

    pub fn step(&mut self, gpu: &Gpu) -> Result<UploadStep> {
        let Some(filling) = &mut self.filling else { return self.start(gpu) };
        if filling.rows_copied == filling.pixels.height {
            match filling.next_levels.try_recv() {
                Ok(pixels) => {
                    filling.pixels = pixels;
                    filling.level += 1;
                    filling.rows_copied = 0;
                }
                Err(TryRecvError::Empty) => return Ok(UploadStep::Waiting),
                Err(TryRecvError::Disconnected) => {
                    if let Some(filled) = self.filling.take() {
                        gpu.images.insert(&self.image, self.space, Rc::new(filled.texture));
                    }
                    return Ok(UploadStep::Done);
                }
            }
        }

        let row_bytes = row_bytes(&filling.pixels);
        let count = (SLICE_BYTES / row_bytes).max(1) as u32;
        let rows = filling.rows_copied..(filling.rows_copied + count).min(filling.pixels.height);
        filling.rows_copied = rows.end;
        filling.texture.write(filling.level, &filling.pixels, rows.clone());
        Ok(UploadStep::Copied(rows.len() * row_bytes))
    }

    fn start(&mut self, gpu: &Gpu) -> Result<UploadStep> {
        // A small image is not worth a thread, and an oversized one must be shrunk, which `Gpu::image` does.
        let is_small = image_bytes(&self.image) <= SLICE_BYTES / 8;
        let is_oversized = self.image.width.max(self.image.height) > gpu.limits().texture_size;
        if is_small || is_oversized || gpu.images.get(&self.image, self.space).is_some() {
            return self.upload_at_once(gpu);
        }

        let Some(texture) = self.allocate(gpu)? else { return Ok(UploadStep::Waiting) };
        let Ok(next_levels) = spawn_mipmap_worker(self.image.clone(), self.space) else {
            return self.upload_at_once(gpu);
        };
        self.filling = Some(Filling { texture, next_levels, pixels: self.image.clone(), level: 0, rows_copied: 0 });
        Ok(UploadStep::Copied(0))
    }

    fn upload_at_once(&self, gpu: &Gpu) -> Result<UploadStep> {
        gpu.image(&self.image, self.space)?;
        Ok(UploadStep::Done)
    }

    /// An empty texture for the image, or `None` while the allocator's thread is still making it.
    fn allocate(&mut self, gpu: &Gpu) -> Result<Option<GpuImage>> {
        let image = &self.image;
        if self.allocation.is_none()
            && image_bytes(image) > LARGE_BYTES
            && let Some(allocator) = &*gpu.allocator.borrow()
        {
            let format = GpuImage::sized_format(image, self.space);
            self.allocation = Some(allocator.make(format, [image.width, image.height]));
        }

        if let Some(allocation) = &self.allocation {
            match allocation.try_recv() {
                Ok(texture) => {
                    if let Some(id) = texture.take() {
                        // SAFETY: this GPU's allocator made it for this image, and has given it up.
                        return Ok(Some(unsafe { GpuImage::adopt(gpu.context(), id, image, self.space) }));
                    }
                }
                Err(TryRecvError::Empty) => return Ok(None),
                // The allocator failed, so the texture is made here after all.
                Err(TryRecvError::Disconnected) => {}
            }
        }
        Ok(Some(GpuImage::empty(gpu.context(), gpu.limits(), image, self.space)?))
    }
}

/// Makes each mipmap level on a new thread, because GL would make them all in one long call.
fn spawn_mipmap_worker(mut level: Arc<Image>, space: ColorSpace) -> std::io::Result<Receiver<Arc<Image>>> {
    let (sender, receiver) = channel();
    // It does not use Rayon's pool, where physics would have to wait for it.
    tickstone_platform::thread::spawn("tickstone-mipmaps", move || {
        tickstone_assets::lower_thread_priority();
        while level.width > 1 || level.height > 1 {
            level = Arc::new(halve(&level, space));
            if sender.send(level.clone()).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

fn row_bytes(image: &Image) -> usize {
    let pixel_bytes = if matches!(image.pixels, Pixels::Rgba8(_)) { 4 } else { 16 };
    image.width as usize * pixel_bytes
}

fn image_bytes(image: &Image) -> usize {
    row_bytes(image) * image.height as usize
}
