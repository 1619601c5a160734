//! Loads a colour table from a file of any supported kind.

use std::sync::Arc;

use glam::Vec3;
use tickstone_assets::{Assets, Image};
use tickstone_data::{Diagnostic, decode_text};

use super::cube_file::parse_cube;
use super::lustre_file::parse_3dl;
use super::table::LookUpTable;

const MAX_MEBIBYTES: usize = 128;

pub(crate) fn load_table(assets: &Assets, path: &str) -> Result<Arc<LookUpTable>, Diagnostic> {
    assets.cached(path, |assets| read_table(assets, path))
}

fn read_table(assets: &Assets, path: &str) -> Result<LookUpTable, Diagnostic> {
    let in_file = |problem: Diagnostic| problem.in_file(assets.display(path));
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let parse = match extension.as_str() {
        "cube" => parse_cube,
        "3dl" => parse_3dl,
        _ => return from_strip(&*assets.image(path)?).map_err(in_file),
    };

    let bytes = assets.read(path)?;
    if bytes.len() > MAX_MEBIBYTES << 20 {
        let problem = Diagnostic::warning(format!("a colour table may have at most {MAX_MEBIBYTES} MiB"));
        return Err(in_file(problem.help("export it with fewer entries, such as 33 a side")));
    }
    let text = decode_text(&assets.display(path), &bytes)?;
    parse(&text).map_err(|problem| in_file(problem).quoting(&text))
}

/// Reads an image with a square for each level of blue, in a row or a column. In each square, red rises to the right
/// and green downwards.
fn from_strip(image: &Image) -> Result<LookUpTable, Diagnostic> {
    let Image { width, height, .. } = *image;
    let side = width.min(height) as usize;
    if width.max(height) as usize != side * side || side < 2 {
        let help = "it must be a strip of squares, such as 256x16 or 1024x32";
        return Err(Diagnostic::warning(format!("an image of {width}x{height} is not a colour table")).help(help));
    }
    Ok(LookUpTable::from_fn(side, &|red, green, blue| {
        let (x, y) = if width > height { (blue * side + red, green) } else { (red, blue * side + green) };
        Vec3::from_slice(&image.pixel(x as u32, y as u32))
    }))
}
