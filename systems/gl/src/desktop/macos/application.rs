//! Keeping macOS from slowing the game while it is hidden, and from ending it before its files are written.

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, Imp, NSObjectProtocol, ProtocolObject, Sel};
use objc2::{MainThreadMarker, sel};
use objc2_app_kit::{NSApplication, NSApplicationTerminateReply};
use objc2_foundation::{NSActivityOptions, NSProcessInfo, ns_string};
use winit::event_loop::EventLoop;

/// Until it is dropped, App Nap leaves the program's timers alone.
pub(crate) struct KeepRunning {
    activity: Retained<ProtocolObject<dyn NSObjectProtocol>>,
}

impl KeepRunning {
    pub(crate) fn start(_: &EventLoop<()>) -> Self {
        close_windows_on_quit();
        let options = NSActivityOptions::UserInitiatedAllowingIdleSystemSleep;
        Self { activity: NSProcessInfo::processInfo().beginActivityWithOptions_reason(options, ns_string!("Playing")) }
    }
}

impl Drop for KeepRunning {
    fn drop(&mut self) {
        // SAFETY: it is the object that began the activity.
        unsafe { NSProcessInfo::processInfo().endActivity(&self.activity) };
    }
}

/// Cmd+Q, the Dock's Quit and logging out all call `exit` from inside the event loop, unless the application's delegate
/// objects. That delegate must stay winit's, which has no method for the question, so it is given one.
fn close_windows_on_quit() {
    type Method = extern "C-unwind" fn(*mut AnyObject, Sel, &NSApplication) -> NSApplicationTerminateReply;

    let Some(main_thread) = MainThreadMarker::new() else { return };
    let Some(delegate) = NSApplication::sharedApplication(main_thread).delegate() else { return };
    let delegate: &AnyObject = (*delegate).as_ref();
    let class = std::ptr::from_ref(delegate.class()).cast_mut();
    // SAFETY: the function has the method's signature, which the string spells: it returns an `NSUInteger`, and takes
    // the delegate, the selector and an object. If the class has the method already, nothing changes.
    unsafe {
        let method = std::mem::transmute::<Method, Imp>(should_terminate);
        objc2::ffi::class_addMethod(class, sel!(applicationShouldTerminate:), method, c"Q@:@".as_ptr());
    }
}

/// winit reports each window as destroyed, and the game then ends as it does after the close button.
extern "C-unwind" fn should_terminate(_: *mut AnyObject, _: Sel, app: &NSApplication) -> NSApplicationTerminateReply {
    for window in app.windows().to_vec() {
        window.close();
    }
    NSApplicationTerminateReply::TerminateCancel
}
