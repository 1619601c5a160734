//! How large a material file and its parts may be.

use tickstone_data::Diagnostic;

pub(super) const MAX_BYTES: usize = 256 << 10;
pub(super) const MAX_TEXTURES: usize = 8;
pub(super) const MAX_STOPS: usize = 64;
pub(super) const MAX_DECLARATIONS: usize = 256;
/// Drivers recurse over an expression and allocate an array whole, so a huge one of either crashes the process.
const MAX_OPERATORS: usize = 1024;
const MAX_ARRAY_LENGTH: usize = 4096;

pub(super) fn too_many(most: usize, things: &str) -> Diagnostic {
    Diagnostic::warning(format!("a material file may have at most {most} {things}"))
}

/// Refuses statements and arrays that a driver would not survive.
pub(super) fn check_sizes(lines: &[String]) -> Result<(), Diagnostic> {
    // A statement may span lines, so the count carries over until a semicolon.
    let mut operators = 0;
    for (index, line) in lines.iter().enumerate() {
        for character in line.chars() {
            if character == ';' {
                operators = 0;
            } else if "+-*/%&|^<>=!?".contains(character) {
                operators += 1;
            }
            if operators > MAX_OPERATORS {
                return Err(too_many(MAX_OPERATORS, "operators in a statement").at(index + 1, 1).help("split it"));
            }
        }

        for after_bracket in line.split('[').skip(1) {
            let inside = after_bracket.split(']').next().unwrap_or_default();
            if inside.trim().parse::<u64>().is_ok_and(|length| length > MAX_ARRAY_LENGTH as u64) {
                return Err(too_many(MAX_ARRAY_LENGTH, "elements in an array").at(index + 1, 1).help("use a texture"));
            }
        }
    }
    Ok(())
}
