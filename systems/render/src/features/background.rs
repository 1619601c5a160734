//! Draws a sky behind the scene.

use glium::{Depth, DepthTest, DrawParameters};

use crate::{Pass, Result, Shader, UniformSet};

/// Runs a full-screen shader on just the pixels that nothing has been drawn on.
pub(super) fn draw_behind(pass: &mut Pass, shader: &Shader, uniforms: &UniformSet) -> Result {
    // The triangle lies on the far plane, so it passes this test only where the depth is still as it was cleared.
    let depth = Depth { test: DepthTest::IfLessOrEqual, ..Depth::default() };
    pass.fullscreen_with(shader, uniforms, &DrawParameters { depth, ..DrawParameters::default() })
}
