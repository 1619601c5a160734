//! The one dynamic tree that manifests, saves, scripts, diffs and the inspector share.

mod binary;
mod embed;
mod error;
mod file_path;
mod json;
mod map;
mod path;
mod read;
mod schema;
mod schema_query;
mod tree;
mod write;

pub use error::ValueError;
pub use file_path::file_path;
pub use map::{Map, MapIter};
pub use path::{Step, ValuePath};
pub use read::Reader;
pub use schema::{any_case_schema, json_schema};
pub(crate) use tree::MAX_DEPTH;
pub use tree::Value;
