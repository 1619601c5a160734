//! A colour look-up table in memory.

use glam::Vec3;
use tickstone_data::Diagnostic;

pub(super) const MAX_SIDE: usize = 129;

/// A cube of sRGB colours.
#[derive(Debug)]
pub(crate) struct LookUpTable {
    pub side: usize,
    /// Red changes fastest, then green, then blue.
    pub colors: Vec<Vec3>,
    /// The colours that the first and the last entry stand for.
    pub domain: [Vec3; 2],
}

impl LookUpTable {
    /// A table over the unit cube. `color_at` gets the indices of red, green and blue.
    pub(super) fn from_fn(side: usize, color_at: &dyn Fn(usize, usize, usize) -> Vec3) -> Self {
        let mut colors = Vec::with_capacity(side.pow(3));
        for blue in 0..side {
            for green in 0..side {
                for red in 0..side {
                    colors.push(color_at(red, green, blue));
                }
            }
        }
        Self { side, colors, domain: [Vec3::ZERO, Vec3::ONE] }
    }
}

/// Checks that `count` colours make a cube with this side.
pub(super) fn check_cube(side: usize, count: usize) -> Result<(), Diagnostic> {
    if !(2..=MAX_SIDE).contains(&side) {
        let message = format!("a colour table has 2 to {MAX_SIDE} entries a side, and this has {side}");
        return Err(Diagnostic::warning(message));
    }
    check_count(count, side.pow(3))
}

pub(super) fn check_count(found: usize, expected: usize) -> Result<(), Diagnostic> {
    if found != expected {
        let message = format!("the table has {found} colours, and its size needs {expected}");
        return Err(Diagnostic::warning(message).help("export it again"));
    }
    Ok(())
}
