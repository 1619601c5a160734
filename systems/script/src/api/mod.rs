//! The native functions that scripts can call: their table, and how Rust closures get into it.

mod closures;
mod lent_game;
mod listing;
mod native;
mod reference;
mod side;
mod side_tables;
mod table;

pub use closures::{ErasedFn, NativeFn, Returns};
pub use lent_game::{lend_game, with_game};
pub use listing::Listing;
pub(crate) use native::{CallForm, Native, NativeBody};
pub use side::Side;
pub(crate) use side_tables::wrong_side;
pub use table::{Api, Registered};
pub(crate) use table::{HookSpec, VEC3_SECTION};
