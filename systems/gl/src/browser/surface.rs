//! The page's canvas and its context.

use std::cell::RefCell;
use std::error::Error;
use std::ops::Deref;
use std::rc::Rc;

use glium::Frame;
use glium::backend::{Context, Facade};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::HtmlCanvasElement;
use winit::event_loop::ActiveEventLoop;
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::{Fullscreen, Window};

use super::Sharing;
use crate::{SurfaceOptions, webgl};

#[wasm_bindgen(js_namespace = tickstone)]
extern "C" {
    /// The canvas that fills the page.
    fn canvas() -> HtmlCanvasElement;

    #[wasm_bindgen(js_name = detachedCanvas)]
    fn detached_canvas() -> HtmlCanvasElement;

    /// A browser locks the pointer only just after a click or a key, so the page keeps trying.
    #[wasm_bindgen(js_name = capturePointer)]
    fn capture_pointer(is_wanted: bool);

    #[wasm_bindgen(js_name = isPointerLocked)]
    fn is_pointer_locked() -> bool;
}

/// What glium draws to.
pub struct Display {
    context: Rc<Context>,
    canvas: HtmlCanvasElement,
}

impl Display {
    /// Begins a picture, which the browser shows once it is finished.
    pub fn draw(&self) -> Frame {
        Frame::new(self.context.clone(), (self.canvas.width(), self.canvas.height()))
    }

    /// Gives the canvas this many pixels.
    pub fn resize(&self, (width, height): (u32, u32)) {
        self.canvas.set_width(width);
        self.canvas.set_height(height);
    }
}

impl Facade for Display {
    fn get_context(&self) -> &Rc<Context> {
        &self.context
    }
}

impl Deref for Display {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

/// The canvas, with a WebGL2 context.
pub struct Surface {
    /// What glium draws to.
    pub display: Display,
    /// The source of the canvas's events.
    pub window: Window,
    /// It holds nothing.
    pub sharing: Sharing,
    wants_cursor: bool,
}

impl Surface {
    /// The page decides the canvas's size and has the title, and only a click or a key may lead to the full screen.
    pub fn open(event_loop: &ActiveEventLoop, _: &SurfaceOptions) -> Result<Self, Box<dyn Error>> {
        let canvas = canvas();
        let display = Display { context: webgl::open(&canvas)?, canvas: canvas.clone() };
        // The page decides which keys the browser still gets, such as those that paste and reload.
        let attributes = Window::default_attributes().with_canvas(Some(canvas)).with_prevent_default(false);
        let window = event_loop.create_window(attributes)?;
        Ok(Self { display, window, sharing: Sharing, wants_cursor: false })
    }

    /// The pixels of the canvas. winit learns them only after the first frame.
    pub fn size(&self) -> [u32; 2] {
        [self.display.canvas.width(), self.display.canvas.height()]
    }

    /// Keeps the pointer on the canvas from the next click on, or lets it go.
    pub fn capture_cursor(&mut self, capture: bool) {
        if self.wants_cursor != capture {
            self.wants_cursor = capture;
            capture_pointer(capture);
        }
    }

    /// Whether the pointer is being kept on the canvas.
    pub fn is_cursor_captured(&self) -> bool {
        self.wants_cursor && is_pointer_locked()
    }

    /// A browser reports each movement once.
    pub fn is_echo(&mut self, _: (f64, f64)) -> bool {
        false
    }

    /// Covers the monitor, or returns to the page.
    pub fn set_fullscreen(&self, is_on: bool) {
        self.window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None)));
    }

    /// Does nothing: the canvas fills the page.
    pub fn request_size(&self, _: [u32; 2]) {}

    /// Does nothing: a browser always waits for the monitor.
    pub fn set_vsync(&self, _: bool) {}
}

/// A context on a canvas that is not shown. WebGL has no messages for the list.
pub fn open_surfaceless(_: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing), Box<dyn Error>> {
    Ok((webgl::open(&detached_canvas())?, Sharing))
}
