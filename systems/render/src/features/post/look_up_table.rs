//! Colour look-up tables, from `.cube` and `.3dl` files and from images.

use std::sync::Arc;

use glam::Vec3;
use tickstone_assets::{Assets, Image};
use tickstone_data::{Diagnostic, decode_text, suggestion};

const MAX_SIDE: usize = 129;
/// Of a table of one dimension.
const MAX_LENGTH: usize = 65_536;
const MAX_MEBIBYTES: usize = 128;
/// The words read of a line. The longest that means anything has one for each entry of a side.
const MAX_WORDS: usize = 4096;
/// The largest number that the GPU's half floats hold.
const MAX_CHANNEL: f32 = 65_504.0;
const CUBE_KEYWORDS: [&str; 7] =
    ["TITLE", "LUT_3D_SIZE", "LUT_1D_SIZE", "DOMAIN_MIN", "DOMAIN_MAX", "LUT_3D_INPUT_RANGE", "LUT_1D_INPUT_RANGE"];
/// The side of the cube that stands in for a table of one dimension.
const CURVE_SIDE: usize = 65;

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
    pub fn load(assets: &Assets, path: &str) -> Result<Arc<Self>, Diagnostic> {
        assets.cached(path, |assets| {
            let placed = |problem: Diagnostic| problem.in_file(assets.display(path));
            let parse = match path.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
                "cube" => Self::from_cube,
                "3dl" => Self::from_3dl,
                _ => return Self::from_strip(&*assets.image(path)?).map_err(placed),
            };
            let bytes = assets.read(path)?;
            if bytes.len() > MAX_MEBIBYTES << 20 {
                let problem = Diagnostic::warning(format!("a colour table may have at most {MAX_MEBIBYTES} MiB"));
                return Err(placed(problem.help("export it with fewer entries, such as 33 a side")));
            }
            let text = decode_text(&assets.display(path), &bytes)?;
            parse(&text).map_err(|problem| placed(problem).quoting(&text))
        })
    }

    fn build(side: usize, color: impl Fn([usize; 3]) -> Vec3) -> Self {
        let colors = (0..side.pow(3)).map(|index| color([index % side, index / side % side, index / side / side]));
        Self { side, colors: colors.collect(), domain: [Vec3::ZERO, Vec3::ONE] }
    }

    fn from_cube(text: &str) -> Result<Self, Diagnostic> {
        let (mut size, mut colors, mut domain) = (None, Vec::new(), [Vec3::ZERO, Vec3::ONE]);
        for (line, words) in statements(text) {
            match words[0].to_uppercase().as_str() {
                "TITLE" | "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => {}
                "LUT_3D_SIZE" => size = Some((entries(line, &words[1..], MAX_SIDE)?, 3)),
                "LUT_1D_SIZE" => size = Some((entries(line, &words[1..], MAX_LENGTH)?, 1)),
                "DOMAIN_MIN" => domain[0] = numbers(line, &words[1..])?.into(),
                "DOMAIN_MAX" => domain[1] = numbers(line, &words[1..])?.into(),
                "LUT_3D_INPUT_RANGE" | "LUT_1D_INPUT_RANGE" => domain = numbers(line, &words[1..])?.map(Vec3::splat),
                word if word.contains('_') || word.len() > 3 && word.chars().all(char::is_alphabetic) => {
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
            None => {
                Err(Diagnostic::warning("the table has no size").help("begin it with a line such as LUT_3D_SIZE 33"))
            }
            Some((length, 1)) if length == colors.len() => {
                let curve = |step: usize| {
                    let at = (step * (length - 1)) as f32 / (CURVE_SIDE - 1) as f32;
                    colors[at as usize].lerp(colors[(at as usize + 1).min(length - 1)], at.fract())
                };
                Ok(Self {
                    domain,
                    ..Self::build(CURVE_SIDE, |[r, g, b]| Vec3::new(curve(r).x, curve(g).y, curve(b).z))
                })
            }
            Some((length, 1)) => Err(miscounted(colors.len(), length)),
            Some((side, _)) => check_cube(side, colors.len()).map(|()| Self { side, colors, domain }),
        }
    }

    /// A line of input levels, and then whole numbers with blue changing fastest.
    fn from_3dl(text: &str) -> Result<Self, Diagnostic> {
        let (mut side, mut bits, mut colors) = (None, None, Vec::new());
        for (line, words) in statements(text) {
            match words[0].to_uppercase().as_str() {
                "3DMESH" | "LUT8" | "GAMMA" => {}
                "MESH" => bits = Some(numbers::<2>(line, &words[1..])?[1]),
                _ if side.is_none() && words[0].parse::<f32>().is_ok() => side = Some(words.len()),
                _ => push_color(&mut colors, line, &words, u32::MAX as f32)?,
            }
        }
        let side = side.unwrap_or(0);
        check_cube(side, colors.len())?;
        // Few files state their depth, so it is the least of the usual ones that holds every value.
        let largest = colors.iter().map(|color| color.max_element()).fold(0.0, f32::max);
        let usual = [8.0, 10.0, 12.0, 14.0].into_iter().find(|bits: &f32| largest <= bits.exp2());
        let white = bits.or(usual).unwrap_or(16.0).clamp(1.0, 32.0).exp2() - 1.0;
        Ok(Self::build(side, |[r, g, b]| colors[(r * side + g) * side + b] / white))
    }

    /// A square for each level of blue, in a row or a column. In each, red rises to the right and green downwards.
    fn from_strip(image: &Image) -> Result<Self, Diagnostic> {
        let Image { width, height, .. } = *image;
        let side = width.min(height) as usize;
        if width.max(height) as usize != side * side || side < 2 {
            let help = "it must be a strip of squares, such as 256x16 or 1024x32";
            return Err(Diagnostic::warning(format!("an image of {width}x{height} is not a colour table")).help(help));
        }
        Ok(Self::build(side, |[r, g, b]| {
            let (x, y) = if width > height { (b * side + r, g) } else { (r, b * side + g) };
            Vec3::from_slice(&image.pixel(x as u32, y as u32))
        }))
    }
}

/// The number and the words of each line that is more than a comment.
fn statements(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let uncommented = text.lines().map(|line| line.split('#').next().unwrap_or_default());
    let words = uncommented.map(|line| line.split_whitespace().take(MAX_WORDS).collect());
    (1..).zip(words).filter(|(_, words): &(_, Vec<_>)| !words.is_empty())
}

fn numbers<const N: usize>(line: usize, words: &[&str]) -> Result<[f32; N], Diagnostic> {
    let parsed = words.iter().map(|word| word.parse().ok().filter(|number: &f32| number.is_finite()));
    parsed.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let help = format!("write {N} {} here, with a point for decimals", if N == 1 { "number" } else { "numbers" });
        Diagnostic::warning("this line of a colour table cannot be read").at(line, 1).help(help)
    })
}

/// The one whole number of a line that gives the table's size.
fn entries(line: usize, words: &[&str], most: usize) -> Result<usize, Diagnostic> {
    let [size] = numbers(line, words)?;
    if size.fract() == 0.0 && (2.0..=most as f32).contains(&size) {
        return Ok(size as usize);
    }
    let problem = Diagnostic::warning(format!("the table's size cannot be {size:?}"));
    Err(problem.at(line, 1).help(format!("give a whole number from 2 to {most}")))
}

fn push_color(colors: &mut Vec<Vec3>, line: usize, words: &[&str], largest: f32) -> Result<(), Diagnostic> {
    let color = Vec3::from(numbers(line, words)?);
    let problem = if color.abs().max_element() > largest {
        format!("a channel of this colour is beyond {largest}")
    } else if colors.len() == MAX_SIDE.pow(3) {
        format!("the table has more colours than one of {MAX_SIDE} a side")
    } else {
        colors.push(color);
        return Ok(());
    };
    Err(Diagnostic::warning(problem).at(line, 1).help("export it again"))
}

fn check_cube(side: usize, count: usize) -> Result<(), Diagnostic> {
    if !(2..=MAX_SIDE).contains(&side) {
        return Err(Diagnostic::warning(format!(
            "a colour table has 2 to {MAX_SIDE} entries a side, and this has {side}"
        )));
    }
    if count == side.pow(3) { Ok(()) } else { Err(miscounted(count, side.pow(3))) }
}

fn miscounted(found: usize, expected: usize) -> Diagnostic {
    Diagnostic::warning(format!("the table has {found} colours, and its size needs {expected}")).help("export it again")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORNERS: &str = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";

    #[test]
    fn a_cube_file_has_red_fastest_and_a_3dl_file_blue() {
        let cube = LookUpTable::from_cube(&format!("TITLE \"a # b\"\r\n# note\nlut_3d_size\t2\n\n{CORNERS}")).unwrap();
        assert_eq!(cube.colors[1], Vec3::X);
        let swapped = LookUpTable::from_3dl(&format!("0 1023\n{}", CORNERS.replace('1', "4095"))).unwrap();
        assert_eq!((swapped.colors[1], swapped.colors[4], swapped.colors[7]), (Vec3::Z, Vec3::X, Vec3::ONE));
    }

    #[test]
    fn a_table_of_one_dimension_bends_each_channel_alone() {
        let table = LookUpTable::from_cube("LUT_1D_SIZE 3\n0 0 1\n0.1 0.5 1\n1 1 1").unwrap();
        assert_eq!(table.colors[16 + 64 * CURVE_SIDE], Vec3::new(0.05, 1.0, 1.0));
    }

    #[test]
    fn a_damaged_table_says_what_is_wrong() {
        let problem = |text: &str| LookUpTable::from_cube(text).unwrap_err();
        assert_eq!(problem("LUT_3D_SIZE 2\n0 0 0\n0,5 0 0").position(), Some((3, 1)));
        assert!(problem("LUT_3D_SIZE 2\n0 0 0").message().contains("has 1 colours, and its size needs 8"));
        for size in ["1e30", "2.5", "-2", "0"] {
            assert!(problem(&format!("LUT_3D_SIZE {size}")).remedy().unwrap().contains("2 to 129"), "{size}");
        }
        assert!(problem("LUT_3D_SZE 2").remedy().unwrap().contains("did you mean \"LUT_3D_SIZE\""));
        assert!(problem("LUT_3D_SIZE 2\n0 0 1e30").message().contains("beyond 65504"));
        assert!(problem(CORNERS).message().contains("no size"));
        assert!(LookUpTable::from_3dl("<html>").is_err() && LookUpTable::from_3dl("").is_err());
    }
}
