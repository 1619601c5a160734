//! What stands in for the inspector in a build without it: one that never opens.

use tickstone_gl::Surface;
use tickstone_render::Renderer;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

use super::console::Console;
use crate::runtime::play::TickDriver;

pub(crate) struct Inspector;

impl Inspector {
    pub(crate) const IS_AVAILABLE: bool = false;

    pub(crate) fn new(_: &ActiveEventLoop, _: &Surface) -> Self {
        Self
    }

    pub(crate) fn is_open(&self) -> bool {
        false
    }

    pub(crate) fn is_paused(&self) -> bool {
        false
    }

    pub(crate) fn take_steps(&mut self) -> u32 {
        0
    }

    pub(crate) fn pause(&mut self) {}

    pub(crate) fn handle(&mut self, _: &Surface, _: &WindowEvent) -> bool {
        false
    }

    pub(crate) fn update(&mut self, _: &Surface, _: &mut dyn TickDriver, _: &mut Renderer, _: &mut Console) {}

    pub(crate) fn paint(&mut self, _: &Surface, _: &mut glium::Frame) {}
}
