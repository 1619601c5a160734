//! Tickstone's renderer: OpenGL 3.3 through glium, in a window or with no display at all.

pub use tickstone_render::*;
