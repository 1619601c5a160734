//! World files of every kind, decoded to one form.

mod choose;
mod eggbert;
mod format;
mod info;
mod load;
mod placement;
mod vox;
mod vwr;
mod world_file;

pub use choose::find_world;
pub use format::WorldFormat;
pub use info::WorldInfo;
pub use placement::{Layout, Placement};
pub(crate) use vwr::MAX_REGION;
pub use vwr::{Record, Vwr};
pub use world_file::WorldFile;
