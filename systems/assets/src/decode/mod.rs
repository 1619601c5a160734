//! Turning files into assets: every built-in implementation of [`Asset`](crate::Asset).

mod gltf;
mod image;
mod media;
mod model;
mod model_file;
mod obj;
mod stl;
mod words;

pub(crate) use model::find_model_parts;
