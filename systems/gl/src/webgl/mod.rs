//! WebGL 2, presented to glium as OpenGL 3.3.
//!
//! glium loads each OpenGL function by name, and `functions` answers with one that calls the browser. Most calls pass
//! straight through. The other files supply what WebGL lacks: numbers for objects, buffer textures, multisampled
//! textures, mapped buffers, base vertices and conversions of pixels. A frame never waits for an answer from the GPU
//! unless it reads pixels or a buffer back.

mod buffer_textures;
mod buffers;
mod capabilities;
mod formats;
mod framebuffers;
mod functions;
mod glsl_es;
mod objects;
mod pixels;
mod pointers;
mod programs;
mod queries;
mod reflection;
mod state;
mod switches;
mod textures;
mod vertex_arrays;

use std::cell::RefCell;
use std::error::Error;
use std::ffi::c_void;
use std::rc::Rc;

use glium::SwapBuffersError;
use glium::backend::{Backend, Context};
use glium::debug::DebugCallbackBehavior;
use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext, WebGlContextAttributes, WebGlPowerPreference};

use state::State;

struct Canvas {
    element: HtmlCanvasElement,
    state: Rc<RefCell<State>>,
}

// SAFETY: the functions that it hands out have OpenGL's signatures, and work on whichever canvas is current.
unsafe impl Backend for Canvas {
    /// The browser shows the canvas by itself, once the frame's callback has returned.
    fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
        if self.state.borrow().gl.is_context_lost() { Err(SwapBuffersError::ContextLost) } else { Ok(()) }
    }

    unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
        functions::address(symbol)
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (self.element.width(), self.element.height())
    }

    fn resize(&self, (width, height): (u32, u32)) {
        self.element.set_width(width);
        self.element.set_height(height);
    }

    fn is_current(&self) -> bool {
        state::is_current(&self.state)
    }

    unsafe fn make_current(&self) {
        state::make_current(&self.state);
    }
}

/// Makes a context that draws on `canvas`, at its `width` and `height`. Errors in drawing go to the browser's console.
pub fn open(canvas: &HtmlCanvasElement) -> Result<Rc<Context>, Box<dyn Error>> {
    // The renderer has its own depth buffer and multisampling, as it does in a window.
    let attributes = WebGlContextAttributes::new();
    attributes.set_alpha(false);
    attributes.set_antialias(false);
    attributes.set_depth(false);
    attributes.set_power_preference(WebGlPowerPreference::HighPerformance);

    let Ok(Some(gl)) = canvas.get_context_with_context_options("webgl2", &attributes) else {
        return Err("this browser offers no WebGL 2; update it, or switch on its graphics acceleration".into());
    };
    let state = State::new(gl.unchecked_into::<WebGl2RenderingContext>())?;
    let backend = Canvas { element: canvas.clone(), state: Rc::new(RefCell::new(state)) };
    // SAFETY: the backend owns a valid context, and glium is told to check that it is current before each call.
    Ok(unsafe { Context::new(backend, true, DebugCallbackBehavior::Ignore) }?)
}
