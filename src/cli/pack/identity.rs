//! What a packed game is called, and its icon.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use clap::Args;
use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use tickstone_assets::content_hash;
use tickstone_data::Diagnostic;

use crate::runtime::read_file::read_file;

const MAX_NAME_BYTES: usize = 200;
const MAX_ICON_SIDE: u32 = 4096;
const MAX_ICON_BYTES: u64 = 64 << 20;

#[derive(Args)]
#[command(next_help_heading = "Name and icon")]
pub(super) struct IdentityFlags {
    /// Names the window, the program and the folder of saves [default: the game's own name, or its folder's]
    #[arg(long, value_name = "TEXT", value_parser = parse_name)]
    pub(super) name: Option<String>,
    /// A square PNG, JPEG or WebP, best 512 pixels a side [default: the project's icon.png, or a pattern from the name]
    #[arg(long, value_name = "FILE")]
    pub(super) icon: Option<PathBuf>,
    /// The game's version, such as 1.2.0 [default: its Cargo package's, or 1.0.0]
    #[arg(long, value_name = "VERSION", value_parser = parse_version)]
    pub(super) game_version: Option<String>,
    /// What macOS knows the game by, such as com.example.coins [default: tickstone.game.NAME]
    #[arg(long, value_name = "ID", value_parser = parse_identifier)]
    pub(super) identifier: Option<String>,
}

fn parse_name(name: &str) -> Result<String, String> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        return Err(format!("write one line of text, of at most {MAX_NAME_BYTES} bytes"));
    }
    Ok(name.to_owned())
}

fn parse_version(version: &str) -> Result<String, String> {
    if version_numbers(version).is_none() || version.len() > MAX_NAME_BYTES || version.contains(char::is_control) {
        return Err("write one to three numbers up to 65535, as in 1.2.0 or 1.2.0-beta".to_owned());
    }
    Ok(version.to_owned())
}

fn parse_identifier(identifier: &str) -> Result<String, String> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !identifier.split('.').all(is_word) {
        return Err("write words of A to Z, digits and hyphens, with dots between, as in com.example.coins".to_owned());
    }
    Ok(identifier.to_owned())
}

/// `[1, 2, 0]` for `1.2` and for `1.2.0-beta`.
fn version_numbers(version: &str) -> Option<[u16; 3]> {
    let mut numbers = [0; 3];
    for (index, digits) in version.split(['-', '+']).next()?.split('.').enumerate() {
        *numbers.get_mut(index)? = digits.parse().ok()?;
    }
    Some(numbers)
}

pub(super) struct Identity {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) identifier: String,
    icon: RgbaImage,
}

impl Identity {
    /// What the flags say, or else `name` and `version`, and the first `icon.png` in `folders`.
    pub(super) fn new(
        flags: &IdentityFlags,
        name: &str,
        version: Option<String>,
        folders: &[&Path],
    ) -> Result<Self, Diagnostic> {
        let name = flags.name.clone().unwrap_or_else(|| name.replace(char::is_control, " "));
        let own_icon = folders.iter().map(|folder| folder.join("icon.png")).find(|file| file.is_file());
        let icon = match flags.icon.clone().or(own_icon) {
            Some(file) => read_icon(&file)?,
            None => pattern_icon(&name),
        };
        let version = flags.game_version.clone().or(version).unwrap_or_else(|| "1.0.0".to_owned());
        let identifier = flags.identifier.clone().unwrap_or_else(|| default_identifier(&name));
        Ok(Self { name, version, identifier, icon })
    }

    /// The name, without what some system refuses in a file's.
    pub(super) fn file_name(&self) -> String {
        let name = self.name.replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "-");
        let name = name.trim_matches([' ', '.']);
        if name.is_empty() { "game".to_owned() } else { name.to_owned() }
    }

    pub(super) fn version_numbers(&self) -> [u16; 3] {
        version_numbers(&self.version).unwrap_or_default()
    }

    /// The icon, with `side` pixels a side.
    pub(super) fn icon(&self, side: u32) -> RgbaImage {
        // A small icon is pixel art, which should stay sharp.
        if side > self.icon.width() {
            return imageops::resize(&self.icon, side, side, FilterType::Nearest);
        }
        // Pixels count by their opacity, or the colour of the clear ones would show at the edges.
        let mut weighted = self.icon.clone();
        for Rgba([colour @ .., alpha]) in weighted.pixels_mut() {
            *colour = colour.map(|channel| (u32::from(channel) * u32::from(*alpha) / 255) as u8);
        }
        let mut small = imageops::thumbnail(&weighted, side, side);
        for Rgba([colour @ .., alpha]) in small.pixels_mut() {
            *colour = colour.map(|channel| (u32::from(channel) * 255 / u32::from(*alpha).max(1)).min(255) as u8);
        }
        small
    }

    pub(super) fn icon_png(&self, side: u32) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.icon(side).write_to(&mut png, ImageFormat::Png).expect("memory takes any PNG");
        png.into_inner()
    }
}

/// Makes `text` mean itself in HTML and XML, in an element or an attribute.
pub(super) fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

fn default_identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<_> =
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if name.is_ascii() && !words.is_empty() {
        return format!("tickstone.game.{}", words.join("-"));
    }
    format!("tickstone.game.{:016x}", content_hash(name.as_bytes()))
}

fn read_icon(file: &Path) -> Result<RgbaImage, Diagnostic> {
    let refused = |reason: String| {
        let problem = Diagnostic::error(format!("this cannot be the icon: {reason}")).in_file(file.display());
        problem.help(format!("give `--icon` a square PNG, JPEG or WebP of at most {MAX_ICON_SIDE} pixels a side"))
    };
    let bytes = read_file(file, "icon", MAX_ICON_BYTES)?;
    let format = image::guess_format(&bytes).map_err(|_| refused("it is not an image".to_owned()))?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes.as_slice()), format);
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_ICON_SIDE);
    limits.max_image_height = Some(MAX_ICON_SIDE);
    reader.limits(limits);

    let icon = reader.decode().map_err(|error| refused(error.to_string()))?.into_rgba8();
    if icon.width() != icon.height() {
        return Err(refused(format!("it is {}x{} pixels", icon.width(), icon.height())));
    }
    Ok(icon)
}

/// A symmetrical figure of 5 by 5 squares on a coloured tile, which differs from name to name.
fn pattern_icon(name: &str) -> RgbaImage {
    let hash = content_hash(name.as_bytes());
    let [.., red, green, blue] = hash.to_le_bytes().map(|channel| 24 + channel / 2);
    // A square is 2 pixels wide, inside a margin of 3.
    RgbaImage::from_fn(16, 16, |x, y| {
        let [from_side, from_end] = [x.min(15 - x), y.min(15 - y)];
        if from_side + from_end == 0 {
            return Rgba([0; 4]);
        }
        let is_lit = from_side >= 3 && from_end >= 3 && (hash >> ((y - 3) / 2 * 3 + (from_side - 3) / 2)) & 1 == 1;
        if is_lit { Rgba([255; 4]) } else { Rgba([red, green, blue, 255]) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_has_up_to_three_numbers_before_its_label() {
        assert_eq!(version_numbers("7"), Some([7, 0, 0]));
        assert_eq!(version_numbers("1.20.3-beta.4+linux"), Some([1, 20, 3]));
        for bad in ["", "v1", "1..2", "1.2.3.4", "65536", "-1"] {
            assert_eq!(version_numbers(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_smaller_icon_takes_no_colour_from_clear_pixels() {
        let icon = RgbaImage::from_fn(2, 2, |x, _| if x == 0 { Rgba([255, 0, 0, 255]) } else { Rgba([0, 255, 0, 0]) });
        let identity = Identity { name: String::new(), version: String::new(), identifier: String::new(), icon };
        assert_eq!(identity.icon(1).into_raw(), [255, 0, 0, 128]);
    }
}
