//! Reads the lines and numbers that both text formats of colour table are made of.

use glam::Vec3;
use tickstone_data::Diagnostic;

use super::table::MAX_SIDE;

/// The most words read from a line. The longest line that means anything has one for each entry of a side.
const MAX_WORDS: usize = 4096;

/// The words of a line, up to any comment.
pub(super) fn words_of(line: &str) -> Vec<&str> {
    let uncommented = line.split('#').next().unwrap_or_default();
    uncommented.split_whitespace().take(MAX_WORDS).collect()
}

/// Reads `words` as exactly `N` finite numbers. `line` is for the error.
pub(super) fn parse_numbers<const N: usize>(line: usize, words: &[&str]) -> Result<[f32; N], Diagnostic> {
    if words.len() != N {
        return Err(expected_numbers(line, N));
    }
    let mut numbers = [0.0; N];
    for (number, word) in numbers.iter_mut().zip(words) {
        match word.parse::<f32>() {
            Ok(parsed) if parsed.is_finite() => *number = parsed,
            _ => return Err(expected_numbers(line, N)),
        }
    }
    Ok(numbers)
}

fn expected_numbers(line: usize, count: usize) -> Diagnostic {
    let noun = if count == 1 { "number" } else { "numbers" };
    let help = format!("write {count} {noun} here, with a point for decimals");
    Diagnostic::warning("this line of a colour table cannot be read").at(line, 1).help(help)
}

/// Reads a line as one more colour, none of whose channels may be beyond `largest`.
pub(super) fn push_color(colors: &mut Vec<Vec3>, line: usize, words: &[&str], largest: f32) -> Result<(), Diagnostic> {
    let refuse = |message: String| Err(Diagnostic::warning(message).at(line, 1).help("export it again"));
    let color = Vec3::from(parse_numbers::<3>(line, words)?);
    if color.abs().max_element() > largest {
        return refuse(format!("a channel of this colour is beyond {largest}"));
    }
    if colors.len() == MAX_SIDE.pow(3) {
        return refuse(format!("the table has more colours than one of {MAX_SIDE} a side"));
    }
    colors.push(color);
    Ok(())
}
