//! Stands in for `surfaceless.rs` where there is no EGL.

use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;

use glium::backend::Context;

use crate::Sharing;

/// Always fails.
pub fn open_surfaceless(_: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing), Box<dyn Error>> {
    Err("this platform has no EGL".into())
}
