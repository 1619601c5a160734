//! Allocates large textures on another thread.
//!
//! A software renderer clears a new texture inside the one call that makes it, which for 4096² pixels takes several
//! frames. That call cannot be split, so a second context makes the texture and hands over its id.

use std::ffi::{CStr, c_void};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use glutin::display::GetGlDisplay;
use glutin::prelude::*;

use super::{Sharing, context};

const TEXTURE_2D: u32 = 0x0DE1;

enum Request {
    Make { format: u32, size: [u32; 2], reply: Sender<AllocatedTexture> },
    Delete(u32),
    Stop,
}

/// A texture with room for every mipmap level. It is deleted unless it is [taken](Self::take).
pub struct AllocatedTexture {
    id: Option<u32>,
    requests: Sender<Request>,
}

impl AllocatedTexture {
    /// Its OpenGL name. The caller then deletes it.
    pub fn take(mut self) -> Option<u32> {
        self.id.take()
    }
}

impl Drop for AllocatedTexture {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            // If the thread has stopped, the texture is freed with the GPU's context.
            let _ = self.requests.send(Request::Delete(id));
        }
    }
}

/// The thread that makes textures.
pub struct Allocator {
    requests: Sender<Request>,
    thread: Option<JoinHandle<()>>,
}

impl Allocator {
    /// Starts the thread, or returns `None` if the system refuses one. The thread calls `lower_priority` first.
    ///
    /// # Safety
    /// The context of `sharing` must outlive the allocator.
    pub unsafe fn start(sharing: Sharing, lower_priority: fn()) -> Option<Self> {
        let (requests, queue) = channel();
        let delete_requests = requests.clone();
        let work = move || {
            // Most games never ask, and so never pay for the context.
            let Ok(first @ Request::Make { .. }) = queue.recv() else { return };
            lower_priority();
            // SAFETY: `Drop` joins this thread, so the caller's context is alive throughout.
            unsafe { serve(&sharing, first, &queue, &delete_requests) };
        };
        let thread = std::thread::Builder::new().name("tickstone-textures".into()).spawn(work).ok()?;
        Some(Self { requests, thread: Some(thread) })
    }

    /// `format` is OpenGL's sized one. The channel closes with no answer if the texture cannot be made this way.
    pub fn make(&self, format: u32, size: [u32; 2]) -> Receiver<AllocatedTexture> {
        let (reply, answer) = channel();
        let _ = self.requests.send(Request::Make { format, size, reply });
        answer
    }
}

impl Drop for Allocator {
    fn drop(&mut self) {
        let _ = self.requests.send(Request::Stop);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// Makes the second context, and answers `first` and then the requests in `queue` until it is told to stop.
///
/// Returns `None` if the driver cannot do this. Uploads then allocate their textures themselves.
///
/// # Safety
/// The context of `sharing` must be alive until this returns.
unsafe fn serve(
    sharing: &Sharing,
    first: Request,
    queue: &Receiver<Request>,
    delete_requests: &Sender<Request>,
) -> Option<()> {
    let display = sharing.config.display();
    let attributes = context::attributes().with_sharing(sharing).build(None);
    // SAFETY: the attributes name no window, and the context that they share with is alive.
    let context = make_current(unsafe { display.create_context(&sharing.config, &attributes) }.ok()?)?;

    // glium is tied to the first context and its thread, so the few functions needed here are loaded by hand.
    let find = |name: &CStr| {
        let address = display.get_proc_address(name);
        if address.is_null() { None } else { Some(address) }
    };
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

    let mut request = first;
    loop {
        match request {
            Request::Make { format, size: [width, height], reply } => {
                let mut id = 0;
                // SAFETY: the context is current on this thread, and the one pointer is to one name.
                let is_made = unsafe {
                    generate(1, &raw mut id);
                    bind(TEXTURE_2D, id);
                    let levels = width.max(height).ilog2() as i32 + 1;
                    store(TEXTURE_2D, levels, format, width as i32, height as i32);
                    bind(TEXTURE_2D, 0);
                    // The other context may use the texture only once this one has finished with it.
                    finish();
                    error() == 0
                };
                // If it failed, or nobody is waiting any more, dropping this deletes the texture.
                let texture = AllocatedTexture { id: Some(id), requests: delete_requests.clone() };
                if is_made {
                    let _ = reply.send(texture);
                }
            }
            // SAFETY: as above.
            Request::Delete(id) => unsafe { delete(1, &raw const id) },
            Request::Stop => break,
        }
        request = queue.recv().unwrap_or(Request::Stop);
    }
    context.make_not_current().ok()?;
    Some(())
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
