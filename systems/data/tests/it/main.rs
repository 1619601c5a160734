//! Values, documents and stored files, through the public API.

mod documents;
mod storage;
mod values;
