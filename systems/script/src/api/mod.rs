//! The native functions that scripts can call: their table, and how Rust closures get into it.

mod closures;
mod listing;
mod native;
mod reference;
mod table;

pub use closures::{NativeFn, Returns};
pub use listing::Listing;
pub(crate) use native::{CallForm, Native, NativeBody};
pub use table::{Api, Registered};
pub(crate) use table::{HookSpec, VEC3_SECTION};
