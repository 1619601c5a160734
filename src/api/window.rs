//! The window, which a local system changes through [`Local`](crate::Local). The manual's *Window* page has the rest.

pub use crate::local::{CursorShape, Quality};
