//! Reads `.3dl` files: a line of input levels, and then colours as whole numbers, with blue changing fastest.

use tickstone_data::Diagnostic;

use super::table::{LookUpTable, check_cube};
use super::text::{parse_numbers, push_color, words_of};

pub(super) fn parse_3dl(text: &str) -> Result<LookUpTable, Diagnostic> {
    let mut side = None;
    let mut stated_bits = None;
    let mut colors = Vec::new();
    for (index, line_text) in text.lines().enumerate() {
        let line = index + 1;
        let words = words_of(line_text);
        let Some((first, arguments)) = words.split_first() else { continue };
        match first.to_uppercase().as_str() {
            "3DMESH" | "LUT8" | "GAMMA" => {}
            "MESH" => {
                let [_, output_bits] = parse_numbers(line, arguments)?;
                stated_bits = Some(output_bits);
            }
            // The first line of numbers has one input level for each entry of a side.
            _ if side.is_none() && first.parse::<f32>().is_ok() => side = Some(words.len()),
            _ => push_color(&mut colors, line, &words, u32::MAX as f32)?,
        }
    }
    let side = side.unwrap_or(0);
    check_cube(side, colors.len())?;

    // Few files state their bit depth, so it is the least of the usual ones that holds every value.
    let largest = colors.iter().map(|color| color.max_element()).fold(0.0, f32::max);
    let usual_bits = [8.0, 10.0, 12.0, 14.0].into_iter().find(|bits: &f32| largest <= bits.exp2());
    let bits = stated_bits.or(usual_bits).unwrap_or(16.0);
    let white = bits.clamp(1.0, 32.0).exp2() - 1.0;
    Ok(LookUpTable::from_fn(side, &|red, green, blue| colors[(red * side + green) * side + blue] / white))
}
