//! A packed game on Windows has no console of its own. It borrows its parent's, or else shows a message box.

use std::ffi::c_void;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{io, ptr};

const ATTACH_PARENT_PROCESS: u32 = u32::MAX;
const MB_ICONERROR: u32 = 0x10;
const MB_SETFOREGROUND: u32 = 0x1_0000;

// SAFETY: this and the next are declared as in Windows' headers, and `AttachConsole` takes any number.
#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn AttachConsole(process: u32) -> i32;
}

#[link(name = "user32")]
unsafe extern "system" {
    fn MessageBoxW(owner: *mut c_void, text: *const u16, title: *const u16, style: u32) -> i32;
}

/// Lets output reach the terminal that started the program, if one did. A stream that was redirected stays so.
pub(crate) fn attach_terminal() {
    // It fails, and does nothing, if the program has a console already or its parent has none.
    AttachConsole(ATTACH_PARENT_PROCESS);
}

/// Shows `text` in a box and waits for the player, unless standard error leads somewhere.
pub(crate) fn show(title: &str, text: &str) {
    if !io::stderr().as_raw_handle().is_null() {
        return;
    }
    let [title, text] = [title, text].map(|text| Vec::from_iter(text.replace('\0', " ").encode_utf16().chain([0])));
    // SAFETY: both strings end with a zero, and outlive the call. A box needs no owner.
    unsafe { MessageBoxW(ptr::null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR | MB_SETFOREGROUND) };
}

pub(crate) fn show_crash(title: &str, what_happened: &str, files: &str, _recording: Option<&Path>) {
    show(title, &format!("{what_happened}\n\n{files}"));
}
