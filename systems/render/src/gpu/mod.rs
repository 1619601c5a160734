//! The GL context, and what is kept on it.

mod allocator;
mod geometry;
mod headless;
mod images;
mod pool;
mod shader;
mod table;
mod uniform;
mod upload;

use std::any::Any;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glam::UVec2;
use glium::backend::{Context, Facade};
use glium::{Api, CapabilitiesSource, Program, Version};
use tickstone_assets::{Image, Mesh};
use tickstone_data::{Diagnostic, Severity};

use allocator::Allocator;
pub use allocator::Sharing;
pub(crate) use geometry::{Geometry, Instance};
pub use headless::Headless;
pub use images::ColorSpace;
use images::GpuImage;
pub(crate) use pool::{Pool, Pooled, Shape, fit_in_memory, framebuffer, whole};
pub(crate) use shader::Defines;
use shader::Programs;
pub use shader::Shader;
pub(crate) use table::Table;
pub(crate) use uniform::Both;
pub use uniform::{MIPMAPPED, NEAREST, SMOOTH, Texture, Uniform, UniformSet};
pub use upload::Upload;

use crate::{Error, Result, Statistics};

/// Distinct warnings remembered. Past this many, further ones are dropped.
const MAX_WARNINGS: usize = 256;

/// What this GPU can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// Pixels along a side of a texture.
    pub texture_size: u32,
    /// Texels in a buffer texture.
    pub table_texels: usize,
    /// Samples a pixel.
    pub samples: u32,
}

/// GPU copies of assets, by address. The `Weak` keeps an address from being reused, and tells when to free the copy.
struct Copies<A, V, C>(RefCell<ByAddress<A, V, C>>);

type ByAddress<A, V, C> = HashMap<(*const A, V), (Weak<A>, C)>;

impl<A, V: Eq + Hash, C: Clone> Copies<A, V, C> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, asset: &Arc<A>, variant: V) -> Option<C> {
        self.0.borrow().get(&(Arc::as_ptr(asset), variant)).map(|(_, copy)| copy.clone())
    }

    fn insert(&self, asset: &Arc<A>, variant: V, copy: C) -> C {
        let mut copies = self.0.borrow_mut();
        copies.entry((Arc::as_ptr(asset), variant)).or_insert((Arc::downgrade(asset), copy)).1.clone()
    }

    /// Frees the copies of assets that are gone, and counts the rest.
    fn sweep(&self) -> usize {
        let mut copies = self.0.borrow_mut();
        copies.retain(|_, (asset, _)| asset.strong_count() > 0);
        copies.len()
    }
}

/// The GL context with its caches. It is a glium [`Facade`], so buffers and textures are made from it.
pub struct Gpu {
    /// Declared first, and so dropped before the context that it shares with.
    allocator: RefCell<Option<Allocator>>,
    context: Rc<Context>,
    limits: Limits,
    programs: RefCell<Programs>,
    images: Copies<Image, ColorSpace, Rc<GpuImage>>,
    meshes: Copies<Mesh, (), Rc<[Rc<Geometry>]>>,
    retired: RefCell<Vec<Box<dyn Any>>>,
    statistics: RefCell<Statistics>,
    warned: RefCell<HashSet<String>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("renderer", &self.context.get_opengl_renderer_string())
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

impl Facade for Gpu {
    fn get_context(&self) -> &Rc<Context> {
        &self.context
    }
}

impl Gpu {
    pub(crate) fn new(facade: &impl Facade) -> Result<Self> {
        let context = facade.get_context().clone();
        if !context.get_opengl_version().ge(&Version(Api::Gl, 3, 3)) {
            let found = context.get_opengl_version_string();
            return Err(Error::new(format!("drawing needs OpenGL 3.3, and this driver offers {found}")));
        }
        let capabilities = context.get_capabilities();
        Ok(Self {
            // The fallbacks are what OpenGL 3.3 promises.
            limits: Limits {
                texture_size: capabilities.max_texture_size as u32,
                table_texels: capabilities.max_texture_buffer_size.unwrap_or(65_536) as usize,
                samples: capabilities.max_framebuffer_samples.unwrap_or(4) as u32,
            },
            allocator: RefCell::default(),
            context,
            programs: RefCell::default(),
            images: Copies::new(),
            meshes: Copies::new(),
            retired: RefCell::default(),
            statistics: RefCell::default(),
            warned: RefCell::default(),
            diagnostics: RefCell::default(),
        })
    }

    /// glium's context.
    #[doc(hidden)]
    pub fn context(&self) -> &Rc<Context> {
        &self.context
    }

    /// What this GPU can hold.
    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// Whether the processor does the drawing.
    pub(crate) fn is_software(&self) -> bool {
        let name = self.context.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "software", "swiftshader", "basic render"].iter().any(|known| name.contains(known))
    }

    /// On a software renderer, lets an [`Upload`] make room for large textures on another thread.
    ///
    /// # Safety
    /// `sharing` must be of this GPU's own context.
    #[doc(hidden)]
    pub unsafe fn share(&self, sharing: Sharing) {
        if cfg!(target_os = "linux") && self.is_software() {
            // SAFETY: `self.context` keeps that context alive, and is dropped after the allocator.
            self.allocator.replace(unsafe { Allocator::start(sharing) });
        }
    }

    /// The image as a mipmapped texture, top row first. It is uploaded once, and freed after the image is.
    pub fn image(&self, image: &Arc<Image>, space: ColorSpace) -> Result<Rc<dyn Texture>> {
        if let Some(copy) = self.images.get(image, space) {
            return Ok(copy);
        }
        Ok(self.images.insert(image, space, Rc::new(GpuImage::new(self, image, space)?)))
    }

    /// Keeps a GPU object alive until this frame has been submitted.
    pub fn retire(&self, object: impl Any) {
        self.retired.borrow_mut().push(Box::new(object));
    }

    /// Raises a diagnostic as a warning, unless the same one has been raised before.
    pub fn warn(&self, diagnostic: Diagnostic) {
        let diagnostic = diagnostic.with_severity(Severity::Warning);
        let mut warned = self.warned.borrow_mut();
        if warned.len() < MAX_WARNINGS && warned.insert(diagnostic.to_string()) {
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    /// One for each of the mesh's primitives.
    pub(crate) fn geometry(&self, mesh: &Arc<Mesh>) -> Result<Rc<[Rc<Geometry>]>> {
        if let Some(copy) = self.meshes.get(mesh, ()) {
            return Ok(copy);
        }
        let parts = mesh.primitives.iter().map(|primitive| Geometry::new(self, primitive).map(Rc::new));
        Ok(self.meshes.insert(mesh, (), parts.collect::<Result<_>>()?))
    }

    pub(crate) fn program(&self, shader: &Shader, defines: &Defines) -> Result<Rc<Program>> {
        self.programs.borrow_mut().get(&self.context, shader, defines)
    }

    pub(crate) fn forget(&self, shader: &Shader) {
        self.programs.borrow_mut().forget(shader);
    }

    pub(crate) fn check_size(&self, size: UVec2) -> Result {
        let limit = self.limits.texture_size;
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Error::new(format!(
                "cannot draw {}x{} pixels: each side must be 1 to {limit}",
                size.x, size.y
            )));
        }
        Ok(())
    }

    pub(crate) fn supported_samples(&self, wanted: u32) -> u32 {
        wanted.clamp(1, 64).next_power_of_two().min(self.limits.samples).max(1)
    }

    pub(crate) fn count(&self, update: impl FnOnce(&mut Statistics)) {
        update(&mut self.statistics.borrow_mut());
    }

    pub(crate) fn report_failure(&self, kind: &str, name: &str, outcome: Result) {
        if let Err(error) = outcome {
            self.warn(Diagnostic::warning(format!("render {kind} \"{name}\" failed: {error}")));
        }
    }

    pub(crate) fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics.take()
    }

    /// Frees what was retired or unloaded, and returns the frame's counts.
    pub(crate) fn end_frame(&self) -> Statistics {
        drop(self.retired.take());
        Statistics {
            gpu_objects: (self.images.sweep() + self.meshes.sweep()) as u32,
            shaders_compiled: self.programs.borrow().compiled,
            ..self.statistics.take()
        }
    }
}
