//! The values that scripts exchange with the engine and keep between hooks.

mod codec;
mod color;
mod convert;
mod dynamic;
mod fields;
mod size;
mod storable;
mod type_name;
mod types;
mod val;

pub(crate) use codec::{canonical, hash_entries};
pub use color::Color;
pub(crate) use color::color_from_hex;
pub use convert::{FromVal, HandleType, IntoVal};
pub(crate) use dynamic::{from_dynamic, to_dynamic};
pub use fields::Fields;
pub(crate) use size::{Captures, ValueSize, address_of_captured, text_too_long, too_many_items};
pub(crate) use storable::to_storable;
pub(crate) use type_name::script_type_name;
pub use types::{NameKind, Type};
pub use val::{Handle, Text, Val};
