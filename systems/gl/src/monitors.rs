//! How large a window may be.

use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

/// Shrinks a size in logical pixels to that of the largest monitor.
pub fn fit_to_monitors(event_loop: &ActiveEventLoop, size: [u32; 2]) -> [u32; 2] {
    // Wayland rounds a monitor's scale up, so that one of 125% would seem half its size.
    let display = event_loop.display_handle().map(|handle| handle.as_raw());
    let knows_scale = !matches!(display, Ok(RawDisplayHandle::Wayland(_)));

    let mut largest = [0, 0];
    for monitor in event_loop.available_monitors() {
        let room = monitor.size().to_logical::<u32>(if knows_scale { monitor.scale_factor() } else { 1.0 });
        largest = [largest[0].max(room.width), largest[1].max(room.height)];
    }
    if largest.contains(&0) { size } else { [size[0].min(largest[0]), size[1].min(largest[1])] }
}
