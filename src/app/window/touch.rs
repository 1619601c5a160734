//! A finger as the pointer and its left button.

use glam::{Vec2, vec2};
use tickstone_sim::Control;
use winit::event::{Touch, TouchPhase};

use crate::local::DeviceEvent;

/// The finger that came down first. Others are ignored until it has lifted.
#[derive(Default)]
pub(super) struct Finger(Option<u64>);

impl Finger {
    /// `size` is the window's, in pixels. The pointer stays where the finger lifted, so that a tap can be read there.
    pub(super) fn translate(&mut self, touch: &Touch, size: Vec2) -> Vec<DeviceEvent> {
        if touch.phase == TouchPhase::Started && self.0.is_none() {
            self.0 = Some(touch.id);
        }
        if self.0 != Some(touch.id) {
            return Vec::new();
        }
        let place = vec2(touch.location.x as f32, touch.location.y as f32) / size.max(Vec2::ONE);
        let pointer = DeviceEvent::Pointer(Some(place));
        let button = |value| DeviceEvent::Control(Control::MouseButton(0), value);
        match touch.phase {
            TouchPhase::Started => vec![pointer, button(1.0)],
            TouchPhase::Moved => vec![pointer],
            TouchPhase::Ended => {
                self.0 = None;
                vec![pointer, button(0.0)]
            }
            // The system has taken the gesture, which must not count as a click.
            TouchPhase::Cancelled => {
                self.0 = None;
                vec![DeviceEvent::Pointer(None), button(0.0)]
            }
        }
    }
}
