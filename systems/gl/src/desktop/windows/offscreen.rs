//! A context on a window that is never shown, since WGL has none without one.
//!
//! The window is not winit's, whose one event loop belongs to one thread. So any thread can draw, at any time.

use std::error::Error;
use std::num::{NonZeroIsize, NonZeroU32};

use glutin::config::ConfigTemplateBuilder;
use glutin::context::PossiblyCurrentContext;
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::{GlDisplay, NotCurrentGlContext, PossiblyCurrentGlContext};
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_CLIPCHILDREN,
    WS_CLIPSIBLINGS, WS_POPUP,
};
use windows_sys::w;
use winit::raw_window_handle::{Win32WindowHandle, WindowsDisplayHandle};

use crate::platform::context;

/// Each field is dropped before those that it needs.
pub(crate) struct Offscreen {
    pub(crate) context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    _window: HiddenWindow,
}

impl Offscreen {
    pub(crate) fn open() -> Result<Self, Box<dyn Error>> {
        let window = HiddenWindow::open().ok_or("this session has no desktop")?;
        let handle = window.0.into();
        let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle);
        let one_pixel =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, NonZeroU32::MIN, NonZeroU32::MIN);
        // SAFETY: the handle is that of `window`, which outlives the surface and the context.
        unsafe {
            let display = Display::new(WindowsDisplayHandle::new().into(), DisplayApiPreference::Wgl(Some(handle)))
                // Windows' own reason is often "the operation completed successfully".
                .map_err(|_| "there is no OpenGL driver")?;
            let config = context::choose_config(&display, template)?;
            let context = display.create_context(&config, &context::attributes().build(Some(handle)))?;
            let surface = display.create_window_surface(&config, &one_pixel)?;
            Ok(Self { context: context.treat_as_possibly_current(), surface, _window: window })
        }
    }

    pub(crate) fn make_current(&self) -> glutin::error::Result<()> {
        self.context.make_current(&self.surface)
    }
}

struct HiddenWindow(Win32WindowHandle);

impl HiddenWindow {
    fn open() -> Option<Self> {
        let name = w!("Tickstone offscreen");
        // SAFETY: the one string is static, and zero is a valid value for each field of a class.
        unsafe {
            let program = GetModuleHandleW(std::ptr::null());
            let class = WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: program,
                lpszClassName: name,
                ..std::mem::zeroed()
            };
            // This fails from the second time on, and the class is then there already.
            RegisterClassW(&raw const class);

            let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
            let window = CreateWindowExW(0, name, name, style, 0, 0, 1, 1, 0, 0, program, std::ptr::null());
            let mut handle = Win32WindowHandle::new(NonZeroIsize::new(window)?);
            handle.hinstance = NonZeroIsize::new(program);
            Some(Self(handle))
        }
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window is this value's own. The context beside it cannot leave the thread that made them.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}
