//! Tickstone's data layer: the dynamic [`Value`], JSON [`Document`]s, [`Diagnostic`]s, and the [`Envelope`] around
//! stored files. It knows nothing of the simulation.

mod added;
mod atomic_write;
mod diagnostic;
mod document;
mod envelope;
mod escape;
pub mod range;
mod suggest;
mod text;
mod value;

pub use added::{ADDED_AT_DEFAULT, ADDED_IN_USE, added};
pub use atomic_write::write_atomically;
pub use diagnostic::{Diagnostic, Severity};
pub use document::Document;
pub use envelope::Envelope;
pub use escape::Escaped;
pub use suggest::{did_you_mean, list_names, suggestion};
pub use text::decode_text;
pub use value::{Map, MapIter, Reader, Step, Value, ValueError, ValuePath, any_case_schema, file_path, json_schema};
