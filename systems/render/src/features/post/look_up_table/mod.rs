//! Colour look-up tables, from `.cube` and `.3dl` files and from images.

mod cube_file;
mod load;
mod lustre_file;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub(super) use load::load_table;
pub(super) use table::LookUpTable;
