//! Reads `.cube` files, which hold either a cube of colours or a curve for each channel.

use glam::Vec3;
use tickstone_data::{Diagnostic, suggestion};

use super::table::{LookUpTable, MAX_SIDE, check_count, check_cube};
use super::text::{parse_numbers, push_color, words_of};

/// The most entries in a table of one dimension.
const MAX_CURVE_LENGTH: usize = 65_536;
/// The largest number that the GPU's half floats hold.
const MAX_CHANNEL: f32 = 65_504.0;
const CUBE_KEYWORDS: [&str; 7] =
    ["TITLE", "LUT_3D_SIZE", "LUT_1D_SIZE", "DOMAIN_MIN", "DOMAIN_MAX", "LUT_3D_INPUT_RANGE", "LUT_1D_INPUT_RANGE"];
/// The side of the cube that stands in for a table of one dimension.
pub(super) const CURVE_SIDE: usize = 65;

enum TableSize {
    Cube { side: usize },
    Curve { length: usize },
}

pub(super) fn parse_cube(text: &str) -> Result<LookUpTable, Diagnostic> {
    let mut size = None;
    let mut colors = Vec::new();
    let mut domain = [Vec3::ZERO, Vec3::ONE];
    for (index, line_text) in text.lines().enumerate() {
        let line = index + 1;
        let words = words_of(line_text);
        let Some((first, arguments)) = words.split_first() else { continue };
        match first.to_uppercase().as_str() {
            "TITLE" | "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => {}
            "LUT_3D_SIZE" => size = Some(TableSize::Cube { side: parse_size(line, arguments, MAX_SIDE)? }),
            "LUT_1D_SIZE" => size = Some(TableSize::Curve { length: parse_size(line, arguments, MAX_CURVE_LENGTH)? }),
            "DOMAIN_MIN" => domain[0] = Vec3::from(parse_numbers::<3>(line, arguments)?),
            "DOMAIN_MAX" => domain[1] = Vec3::from(parse_numbers::<3>(line, arguments)?),
            "LUT_3D_INPUT_RANGE" | "LUT_1D_INPUT_RANGE" => {
                let [low, high] = parse_numbers(line, arguments)?;
                domain = [Vec3::splat(low), Vec3::splat(high)];
            }
            word if looks_like_keyword(word) => {
                let problem = Diagnostic::warning(format!("unknown keyword \"{word:.40}\"")).at(line, 1);
                return Err(problem.help(suggestion(word, "keywords", CUBE_KEYWORDS)));
            }
            _ => push_color(&mut colors, line, &words, MAX_CHANNEL)?,
        }
    }

    if !domain[0].cmplt(domain[1]).all() {
        return Err(Diagnostic::warning("the table's domain is empty").help("DOMAIN_MIN must be below DOMAIN_MAX"));
    }
    match size {
        None => Err(Diagnostic::warning("the table has no size").help("begin it with a line such as LUT_3D_SIZE 33")),
        Some(TableSize::Cube { side }) => {
            check_cube(side, colors.len())?;
            Ok(LookUpTable { side, colors, domain })
        }
        Some(TableSize::Curve { length }) => {
            check_count(colors.len(), length)?;
            Ok(LookUpTable { domain, ..cube_from_curve(&colors) })
        }
    }
}

/// Words as short as `NAN` and `INF` are left to be reported as bad numbers.
fn looks_like_keyword(word: &str) -> bool {
    word.contains('_') || (word.len() > 3 && word.chars().all(char::is_alphabetic))
}

/// Reads the one whole number of a line that gives the table's size.
fn parse_size(line: usize, words: &[&str], most: usize) -> Result<usize, Diagnostic> {
    let [size] = parse_numbers(line, words)?;
    if size.fract() == 0.0 && (2.0..=most as f32).contains(&size) {
        return Ok(size as usize);
    }
    let problem = Diagnostic::warning(format!("the table's size cannot be {size:?}"));
    Err(problem.at(line, 1).help(format!("give a whole number from 2 to {most}")))
}

/// The cube in which each channel follows its own curve, so that the shader needs only one kind of table.
fn cube_from_curve(curve: &[Vec3]) -> LookUpTable {
    let last = curve.len() - 1;
    let sample = |step: usize| {
        let at = (step * last) as f32 / (CURVE_SIDE - 1) as f32;
        curve[at as usize].lerp(curve[(at as usize + 1).min(last)], at.fract())
    };
    LookUpTable::from_fn(CURVE_SIDE, &|red, green, blue| Vec3::new(sample(red).x, sample(green).y, sample(blue).z))
}
