//! Room for large textures, made on another thread.
//!
//! A software renderer clears a new texture inside the one call that makes it, which for 4096² pixels takes several
//! frames. No slicing can shorten that, so a second context makes the texture and hands over its name.

use std::ffi::{CStr, c_void};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use glutin::config::Config;
use glutin::context::{AsRawContext, ContextApi, ContextAttributesBuilder, GlProfile, RawContext, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;

const TEXTURE_2D: u32 = 0x0DE1;

/// What a second context needs to share a first one's textures; see [`Gpu::share`](crate::Gpu::share).
#[derive(Clone)]
pub struct Sharing {
    config: Config,
    context: RawContext,
}

// SAFETY: the context's handle is only given to the driver, which takes it on any thread.
unsafe impl Send for Sharing {}

impl Sharing {
    /// For a context that was made with `config`.
    pub fn new(config: Config, context: &impl AsRawContext) -> Self {
        Self { config, context: context.raw_context() }
    }
}

impl AsRawContext for Sharing {
    fn raw_context(&self) -> RawContext {
        self.context
    }
}

enum Request {
    Make { format: u32, size: [u32; 2], reply: Sender<Name> },
    Delete(u32),
    Stop,
}

/// A texture with room for every mipmap level. It is deleted unless it is [taken](Self::take).
pub(super) struct Name {
    id: Option<u32>,
    requests: Sender<Request>,
}

impl Name {
    pub fn take(mut self) -> Option<u32> {
        self.id.take()
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        self.id.into_iter().for_each(|id| drop(self.requests.send(Request::Delete(id))));
    }
}

pub(super) struct Allocator {
    requests: Sender<Request>,
    thread: Option<JoinHandle<()>>,
}

impl Allocator {
    /// # Safety
    /// The context of `sharing` must outlive the allocator.
    pub unsafe fn start(sharing: Sharing) -> Option<Self> {
        let (requests, queue) = channel();
        let own = requests.clone();
        let work = move || {
            // Most games never ask, and so never pay for the context.
            let Ok(first @ Request::Make { .. }) = queue.recv() else { return };
            tickstone_assets::give_way_to_frames();
            // SAFETY: `Drop` joins this thread, so the caller's context is alive throughout.
            unsafe { serve(&sharing, [first].into_iter().chain(queue), &own) };
        };
        let thread = std::thread::Builder::new().name("tickstone-textures".into()).spawn(work).ok()?;
        Some(Self { requests, thread: Some(thread) })
    }

    /// `format` is OpenGL's sized one. The channel closes with no answer if the texture cannot be made this way.
    pub fn make(&self, format: u32, size: [u32; 2]) -> Receiver<Name> {
        let (reply, answer) = channel();
        drop(self.requests.send(Request::Make { format, size, reply }));
        answer
    }
}

impl Drop for Allocator {
    fn drop(&mut self) {
        drop(self.requests.send(Request::Stop));
        self.thread.take().map(JoinHandle::join);
    }
}

/// # Safety
/// The context of `sharing` must be alive until this returns.
unsafe fn serve(sharing: &Sharing, requests: impl Iterator<Item = Request>, own: &Sender<Request>) -> Option<()> {
    let display = sharing.config.display();
    let attributes = ContextAttributesBuilder::new().with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))));
    let attributes = attributes.with_profile(GlProfile::Core).with_sharing(sharing).build(None);
    // SAFETY: the attributes name no window, and the context that they share with is alive.
    let context = make_current(unsafe { display.create_context(&sharing.config, &attributes) }.ok()?)?;
    let find = |name: &CStr| Some(display.get_proc_address(name)).filter(|address| !address.is_null());
    macro_rules! function {
        ($name:literal: $($signature:tt)*) => {
            // SAFETY: this is the function's signature in the OpenGL specification.
            unsafe { std::mem::transmute::<*const c_void, unsafe extern "system" fn $($signature)*>(find($name)?) }
        };
    }
    let generate = function!(c"glGenTextures": (i32, *mut u32));
    let delete = function!(c"glDeleteTextures": (i32, *const u32));
    let bind = function!(c"glBindTexture": (u32, u32));
    let store = function!(c"glTexStorage2D": (u32, i32, u32, i32, i32));
    let error = function!(c"glGetError": () -> u32);
    let finish = function!(c"glFinish": ());

    for request in requests {
        match request {
            Request::Make { format, size: [width, height], reply } => {
                let mut id = 0;
                // SAFETY: the context is current on this thread, and the one pointer is to one name.
                let is_made = unsafe {
                    generate(1, &raw mut id);
                    bind(TEXTURE_2D, id);
                    store(TEXTURE_2D, width.max(height).ilog2() as i32 + 1, format, width as i32, height as i32);
                    bind(TEXTURE_2D, 0);
                    finish();
                    error() == 0
                };
                let name = Name { id: Some(id), requests: own.clone() };
                drop(is_made.then(|| reply.send(name)));
            }
            // SAFETY: as above.
            Request::Delete(id) => unsafe { delete(1, &raw const id) },
            Request::Stop => break,
        }
    }
    context.make_not_current().ok().map(drop)
}

/// Only Mesa's renderers need this, so it is written for their two window systems.
fn make_current(context: glutin::context::NotCurrentContext) -> Option<glutin::context::PossiblyCurrentContext> {
    #[cfg(target_os = "linux")]
    {
        use glutin::context::{NotCurrentContext as Idle, PossiblyCurrentContext as Current};
        match context {
            Idle::Egl(context) => context.make_current_surfaceless().ok().map(Current::Egl),
            Idle::Glx(context) => context.make_current_surfaceless().ok().map(Current::Glx),
        }
    }
    #[cfg(not(target_os = "linux"))]
    {
        drop(context);
        None
    }
}
