//! `glEnable` and `glDisable`.

use super::state::State;

const DEPTH_CLAMP: u32 = 0x864F;
const FRAMEBUFFER_SRGB: u32 = 0x8DB9;
const LINE_SMOOTH: u32 = 0x0B20;
const MULTISAMPLE: u32 = 0x809D;
const POLYGON_OFFSET_LINE: u32 = 0x2A02;
const POLYGON_OFFSET_POINT: u32 = 0x2A01;
const POLYGON_SMOOTH: u32 = 0x0B41;
const PRIMITIVE_RESTART_FIXED_INDEX: u32 = 0x8D69;
const PROGRAM_POINT_SIZE: u32 = 0x8642;

impl State {
    pub fn switch(&self, flag: u32, is_on: bool) {
        match flag {
            // WebGL always has these on.
            FRAMEBUFFER_SRGB | PRIMITIVE_RESTART_FIXED_INDEX | PROGRAM_POINT_SIZE => {}
            // These matter only in the polygon modes that WebGL lacks.
            POLYGON_OFFSET_LINE | POLYGON_OFFSET_POINT => {}
            MULTISAMPLE => self.unsupported("glDisable(GL_MULTISAMPLE)"),
            LINE_SMOOTH => self.unsupported("GL_LINE_SMOOTH"),
            POLYGON_SMOOTH => self.unsupported("GL_POLYGON_SMOOTH"),
            DEPTH_CLAMP if !self.capabilities.has_depth_clamp => self.unsupported("GL_DEPTH_CLAMP"),
            _ if is_on => self.gl.enable(flag),
            _ => self.gl.disable(flag),
        }
    }
}
