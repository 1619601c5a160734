//! The colour type of scripts.

use glam::Vec4;

use crate::fault::{Fault, Outcome};

/// A linear colour: red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

/// Reads an sRGB colour, with or without its `#`.
pub(crate) fn color_from_hex(hex: &str) -> Outcome<Color> {
    let digits = hex.strip_prefix('#').unwrap_or(hex);
    let Some(linear) = tickstone_assets::color_from_hex(&format!("#{digits}")) else {
        let fault = Fault::new(format!("{hex:?} is not a colour"));
        return Err(fault.help(r##"write it as "#rrggbb" or "#rrggbbaa""##));
    };
    Ok(Color(linear))
}
