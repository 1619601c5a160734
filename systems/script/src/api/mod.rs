//! The native functions that scripts can call: their table, and how Rust closures get into it.

mod closures;
mod listing;
mod native;
mod reference;
mod table;

pub use closures::{NativeFn, Returns};
pub use listing::Listing;
pub(crate) use native::{CallForm, Native, NativeBody};
pub(crate) use table::VEC3_SECTION;
pub use table::{Api, Registered};
