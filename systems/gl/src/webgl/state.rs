//! One WebGL context with its objects and bindings, and which context is current.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use web_sys::{
    WebGl2RenderingContext as Gl, WebGlFramebuffer, WebGlQuery, WebGlRenderbuffer, WebGlSampler, WebGlUniformLocation,
};

use super::capabilities::Capabilities;
use super::objects::{Buffer, Names, Program, Shader, Texture, VertexArray};

thread_local! {
    /// OpenGL's functions take no context, and a page may have several canvases.
    static CURRENT: RefCell<Weak<RefCell<State>>> = const { RefCell::new(Weak::new()) };
}

pub(super) fn make_current(state: &Rc<RefCell<State>>) {
    CURRENT.set(Rc::downgrade(state));
}

pub(super) fn is_current(state: &Rc<RefCell<State>>) -> bool {
    CURRENT.with_borrow(|current| current.as_ptr() == Rc::as_ptr(state))
}

pub(super) fn current() -> Rc<RefCell<State>> {
    CURRENT.with_borrow(Weak::upgrade).expect("glium makes its context current before it calls OpenGL")
}

/// Bindings are remembered here, because asking the browser for one may wait for the GPU.
pub(super) struct State {
    pub gl: Gl,
    pub capabilities: Capabilities,

    pub buffers: Names<Buffer>,
    pub framebuffers: Names<WebGlFramebuffer>,
    pub programs: Names<Program>,
    pub queries: Names<WebGlQuery>,
    pub renderbuffers: Names<WebGlRenderbuffer>,
    pub samplers: Names<WebGlSampler>,
    pub shaders: Names<Shader>,
    pub textures: Names<Texture>,
    pub vertex_arrays: Names<VertexArray>,

    /// By target.
    pub bound_buffers: BTreeMap<u32, u32>,
    /// By unit, the one that was bound last to any target. That is all that glium relies on.
    pub bound_textures: BTreeMap<u32, u32>,
    /// By unit, what glium has left on `TEXTURE_2D`.
    pub bound_2d_textures: BTreeMap<u32, u32>,
    /// The units on which a buffer texture has taken the place of that, until the next draw.
    pub borrowed_units: Vec<u32>,
    pub active_unit: u32,
    pub read_framebuffer: u32,
    pub vertex_array: u32,
    pub program: u32,
    /// Those of `program`.
    pub locations: Rc<[Option<WebGlUniformLocation>]>,

    reported: RefCell<BTreeSet<String>>,
}

impl State {
    pub fn new(gl: Gl) -> Result<Self, String> {
        // glium never pads the rows of an image.
        gl.pixel_storei(Gl::PACK_ALIGNMENT, 1);
        gl.pixel_storei(Gl::UNPACK_ALIGNMENT, 1);
        Ok(Self {
            capabilities: Capabilities::of(&gl)?,
            gl,
            buffers: Names::new(),
            framebuffers: Names::new(),
            programs: Names::new(),
            queries: Names::new(),
            renderbuffers: Names::new(),
            samplers: Names::new(),
            shaders: Names::new(),
            textures: Names::new(),
            vertex_arrays: Names::new(),
            bound_buffers: BTreeMap::new(),
            bound_textures: BTreeMap::new(),
            bound_2d_textures: BTreeMap::new(),
            borrowed_units: Vec::new(),
            active_unit: 0,
            read_framebuffer: 0,
            vertex_array: 0,
            program: 0,
            locations: Rc::new([]),
            reported: RefCell::default(),
        })
    }

    /// The name of the buffer that is bound to `target`, or 0.
    pub fn buffer_at(&self, target: u32) -> u32 {
        self.bound_buffers.get(&target).copied().unwrap_or(0)
    }

    /// The name of the active unit's texture, or 0.
    pub fn active_texture(&self) -> u32 {
        self.bound_textures.get(&self.active_unit).copied().unwrap_or(0)
    }

    /// Says that something was left undone. `what` names it, such as "glPolygonMode".
    pub fn unsupported(&self, what: &str) {
        self.report(format!("a browser cannot draw with {what}"));
    }

    /// Writes an error to the console, where the browser writes WebGL's own. Each is written once.
    pub fn report(&self, message: String) {
        let text = format!("WebGL error: {message}");
        if self.reported.borrow_mut().insert(message) {
            web_sys::console::error_1(&text.into());
        }
    }

    /// Reports the exception that a call threw, if it did.
    pub fn check(&self, call: &str, result: Result<(), wasm_bindgen::JsValue>) {
        if let Err(exception) = result {
            self.report(format!("{call} failed: {exception:?}"));
        }
    }
}
