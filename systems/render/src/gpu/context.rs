//! The GL context with its caches, warnings and counts.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use glium::backend::{Context, Facade};
use glium::{Api, Program, Version};
use tickstone_assets::{Image, Mesh};
use tickstone_data::{Diagnostic, Severity};
use tickstone_gl::{Allocator, Sharing};

use super::asset_cache::AssetCache;
use super::color_space::ColorSpace;
use super::geometry::Geometry;
use super::images::GpuImage;
use super::limits::Limits;
use super::preprocessor::Defines;
use super::shader::{Programs, Shader};
use super::uniform::Texture;
use crate::{Error, Result, Statistics};

/// Distinct warnings remembered. Past this many, further ones are dropped.
const MAX_WARNINGS: usize = 256;

/// The GL context with its caches. It is a glium [`Facade`], so buffers and textures are made from it.
pub struct Gpu {
    /// Declared first, and so dropped before the context that it shares with.
    pub(super) allocator: RefCell<Option<Allocator>>,
    context: Rc<Context>,
    limits: Limits,
    programs: RefCell<Programs>,
    pub(super) images: AssetCache<Image, ColorSpace, Rc<GpuImage>>,
    pub(super) meshes: AssetCache<Mesh, (), Rc<[Rc<Geometry>]>>,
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
    pub(crate) fn new(context: Rc<Context>) -> Result<Self> {
        if !context.get_opengl_version().ge(&Version(Api::Gl, 3, 3)) {
            let found = context.get_opengl_version_string();
            return Err(Error::new(format!("drawing needs OpenGL 3.3, and this driver offers {found}")));
        }
        Ok(Self {
            limits: Limits::of(&context),
            allocator: RefCell::default(),
            context,
            programs: RefCell::default(),
            images: AssetCache::new(),
            meshes: AssetCache::new(),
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

    /// Whether the CPU does the drawing.
    pub(crate) fn is_software(&self) -> bool {
        let name = self.context.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "software", "swiftshader", "basic render"].iter().any(|known| name.contains(known))
    }

    /// On a software renderer, lets an [`Upload`](crate::Upload) allocate large textures on another thread.
    ///
    /// # Safety
    /// `sharing` must be of this GPU's own context.
    #[doc(hidden)]
    pub unsafe fn share(&self, sharing: Sharing) {
        if cfg!(target_os = "linux") && self.is_software() {
            // SAFETY: `self.context` keeps that context alive, and is dropped after the allocator.
            self.allocator.replace(unsafe { Allocator::start(sharing, tickstone_assets::lower_thread_priority) });
        }
    }

    /// The image as a mipmapped texture, top row first. It is uploaded once, and freed after the image is.
    pub fn image(&self, image: &Arc<Image>, space: ColorSpace) -> Result<Rc<dyn Texture>> {
        if let Some(copy) = self.images.get(image, space) {
            return Ok(copy);
        }
        let copy = GpuImage::new(&self.context, self.limits, image, space)?;
        Ok(self.images.insert(image, space, Rc::new(copy)))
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

    /// The GPU copy of each of the mesh's primitives. They are uploaded once, and freed after the mesh is.
    pub(crate) fn geometry(&self, mesh: &Arc<Mesh>) -> Result<Rc<[Rc<Geometry>]>> {
        if let Some(copy) = self.meshes.get(mesh, ()) {
            return Ok(copy);
        }
        let mut parts = Vec::new();
        for primitive in mesh.primitives.iter() {
            parts.push(Rc::new(Geometry::new(&self.context, primitive)?));
        }
        Ok(self.meshes.insert(mesh, (), parts.into()))
    }

    pub(crate) fn program(&self, shader: &Shader, defines: &Defines) -> Result<Rc<Program>> {
        self.programs.borrow_mut().get(&self.context, shader, defines)
    }

    pub(crate) fn forget(&self, shader: &Shader) {
        self.programs.borrow_mut().forget(shader);
    }

    /// The counts of the frame being drawn. Do not hold them across a draw call, which counts too.
    pub(crate) fn statistics(&self) -> RefMut<'_, Statistics> {
        self.statistics.borrow_mut()
    }

    /// The loaded asset, or `None` after raising its error as a warning.
    pub(crate) fn ok_or_warn<T>(&self, loaded: Result<T, Diagnostic>) -> Option<T> {
        match loaded {
            Ok(asset) => Some(asset),
            Err(diagnostic) => {
                self.warn(diagnostic);
                None
            }
        }
    }

    /// Warns if `result` is an error. `kind` and `name` say what failed, such as the pass "bloom".
    pub(crate) fn report_failure(&self, kind: &str, name: &str, result: Result) {
        if let Err(error) = result {
            let failure = Diagnostic::from(Error::new(format!("render {kind} \"{name}\" failed: {error}")));
            self.warn(failure.with_severity(Severity::Warning));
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
