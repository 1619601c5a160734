//! Waking the game while its window is moved or resized, or has its menu open.
//!
//! Windows then runs a message loop of its own, so winit's never comes to `about_to_wait`. But that loop still calls
//! timers, and passes on the message that winit posts for a user event.

use std::cell::RefCell;

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::WindowsAndMessaging::{KillTimer, SetTimer, USER_TIMER_MINIMUM};
use winit::event_loop::{EventLoop, EventLoopProxy};

thread_local! {
    /// A timer's function takes no data of ours.
    static PROXY: RefCell<Option<EventLoopProxy<()>>> = const { RefCell::new(None) };
}

/// Sends the event loop a user event every 10 to 16 ms, until it is dropped.
///
/// A timer fires only when its thread has no other message, so these neither pile up nor hold back input.
pub(crate) struct KeepRunning {
    timer: usize,
}

impl KeepRunning {
    pub(crate) fn start(event_loop: &EventLoop<()>) -> Self {
        PROXY.set(Some(event_loop.create_proxy()));
        // SAFETY: the timer has no window, and its function lasts as long as the program.
        Self { timer: unsafe { SetTimer(0, 0, USER_TIMER_MINIMUM, Some(wake)) } }
    }
}

impl Drop for KeepRunning {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer, and the timer is this value's own.
        unsafe { KillTimer(0, self.timer) };
        PROXY.set(None);
    }
}

extern "system" fn wake(_: HWND, _: u32, _: usize, _: u32) {
    PROXY.with_borrow(|proxy| {
        if let Some(proxy) = proxy {
            let _ = proxy.send_event(());
        }
    });
}
