//! Material files: a GLSL surface function, with declarations that a manifest can patch.
//!
//! ```text
//! input vec3 tint = vec3(1.0, 0.5, 0.2);
//! texture pattern = "pattern.png";
//! gradient heat = 0.0: vec3(0.0), 1.0: vec3(1.0, 0.5, 0.0);
//!
//! void surface(inout Surface s) {
//!     s.color = tint * heat(texture(pattern, v_uv.xy).r);
//! }
//! ```
//!
//! Each declaration becomes one line of GLSL, so the compiler's line numbers are the file's own.

use tickstone_assets::{AlphaMode, path};
use tickstone_appearance::{ColorStep, MaterialOverride};
use tickstone_data::{Diagnostic, Value, did_you_mean, suggestion};

use crate::ColorSpace;

const MAX_BYTES: usize = 256 << 10;
const MAX_TEXTURES: usize = 8;
const MAX_STOPS: usize = 64;
const MAX_DECLARATIONS: usize = 256;
/// Drivers recurse over an expression and lay an array out whole, so that a huge one of either ends the process.
const MAX_OPERATORS: usize = 1024;
const MAX_ARRAY_LENGTH: u64 = 4096;
const ALPHA_MODES: [(&str, AlphaMode); 3] =
    [("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask(0.5)), ("blend", AlphaMode::Blend)];
const TYPES: [(&str, usize); 6] = [("float", 1), ("int", 1), ("bool", 1), ("vec2", 2), ("vec3", 3), ("vec4", 4)];

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    /// A constant: its GLSL type and value.
    Input(&'static str, String),
    /// With a path from the game's root.
    Texture(ColorSpace, Option<String>),
    /// Positions in rising order, each with a GLSL colour.
    Gradient(Vec<(f32, String)>),
}

#[derive(Clone, Debug, PartialEq)]
struct Declaration {
    /// From 0.
    line: usize,
    name: String,
    kind: Kind,
}

/// A parsed material file.
#[derive(Debug)]
pub(super) struct MaterialFile {
    lines: Vec<String>,
    declarations: Vec<Declaration>,
    /// What the file says opacity means, if it differs from the glTF material.
    pub alpha: Option<AlphaMode>,
}

impl MaterialFile {
    /// Parses the text of the file at `file`. An error has its line but not its file.
    pub fn parse(file: &str, text: &str) -> Result<Self, Diagnostic> {
        if text.len() > MAX_BYTES {
            return Err(too_many(MAX_BYTES, "bytes"));
        }
        if text.trim_start().starts_with('{') {
            let help = "Babylon.js node materials are not read; write a GLSL `void surface(inout Surface s)` function";
            return Err(Diagnostic::warning("this is JSON, not a material file").at(1, 1).help(help));
        }
        let lines = without_comments(text).split('\n').map(str::to_owned).collect();
        let mut parsed = Self { lines, declarations: Vec::new(), alpha: None };
        check_sizes(&parsed.lines)?;
        for line in 0..parsed.lines.len() {
            parsed.parse_line(file, line).map_err(|error| error.at(line + 1, 1))?;
        }
        if !parsed.lines.iter().any(|line| line.split_whitespace().collect::<String>().contains("surface(")) {
            return Err(
                Diagnostic::warning("there is no surface function").help("add `void surface(inout Surface s) { }`")
            );
        }
        Ok(parsed)
    }

    fn parse_line(&mut self, file: &str, line: usize) -> Result<(), Diagnostic> {
        let text = self.lines[line].trim();
        let has_uniform =
            || text.split(|c: char| c.is_whitespace() || c == ';' || c == ')').any(|word| word == "uniform");
        if text.starts_with("#version") || text.starts_with("#include") || has_uniform() {
            let help = "the engine's own GLSL is already there; declare values with `input` and images with `texture`";
            return Err(Diagnostic::warning("a material file cannot have this line").help(help));
        }
        let (head, value) = text.trim_end_matches(';').split_once('=').unwrap_or((text.trim_end_matches(';'), ""));
        let (words, value) = (head.split_whitespace().collect::<Vec<_>>(), value.trim());
        let expected =
            |form: &str| Diagnostic::warning("this declaration cannot be read").help(format!("write {form}"));
        let image = || match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            _ if value.is_empty() => Ok(None),
            Some(reference) => Ok(Some(path::join(file, reference))),
            None => Err(expected("`texture NAME = \"image.png\";`")),
        };
        let (name, kind) = match words[..] {
            ["alpha", mode] if is_identifier(mode) => {
                let Some(&(_, alpha)) = ALPHA_MODES.iter().find(|(name, _)| name.eq_ignore_ascii_case(mode)) else {
                    let help = suggestion(mode, "modes", ALPHA_MODES.map(|(name, _)| name));
                    return Err(Diagnostic::warning(format!("unknown alpha mode \"{mode}\"")).help(help));
                };
                self.alpha = Some(alpha);
                self.lines[line].clear();
                return Ok(());
            }
            ["input", kind, name] => {
                let names = TYPES.map(|(name, _)| name);
                let unknown =
                    || Diagnostic::warning(format!("unknown type \"{kind}\"")).help(suggestion(kind, "types", names));
                let kind = names.into_iter().find(|&known| known == kind).ok_or_else(unknown)?;
                (name, Kind::Input(kind, if value.is_empty() { "0" } else { value }.to_owned()))
            }
            ["input", _] => return Err(expected("`input TYPE NAME = VALUE;`")),
            ["texture", name] if !name.contains('(') => (name, Kind::Texture(ColorSpace::Srgb, image()?)),
            ["texture", "linear", name] => (name, Kind::Texture(ColorSpace::Linear, image()?)),
            ["gradient", name] if is_identifier(name) => {
                let form = "`gradient NAME = 0.0: vec3(0.0), 1.0: vec3(1.0);`";
                let stops = parse_stops(value).ok_or_else(|| expected(form))?;
                if stops.len() > MAX_STOPS {
                    return Err(too_many(MAX_STOPS, "stops in a gradient"));
                }
                (name, Kind::Gradient(stops))
            }
            _ => return Ok(()),
        };
        if !is_identifier(name) {
            return Err(Diagnostic::warning(format!("\"{name}\" is not a name")).help("use letters, digits and _"));
        }
        self.declarations.push(Declaration { line, name: name.to_owned(), kind });
        if self.textures().count() > MAX_TEXTURES {
            return Err(too_many(MAX_TEXTURES, "textures"));
        }
        if self.declarations.len() > MAX_DECLARATIONS {
            return Err(too_many(MAX_DECLARATIONS, "declarations"));
        }
        Ok(())
    }

    /// Gives a compiler's complaint a remedy, if its line starts with a misspelt keyword of ours.
    pub fn explain(&self, complaint: Diagnostic) -> Diagnostic {
        const KEYWORDS: [&str; 4] = ["input", "texture", "gradient", "alpha"];
        let line = complaint.position().and_then(|(line, _)| self.lines.get(line.checked_sub(1)?));
        let word = line.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
        match did_you_mean(word, KEYWORDS).filter(|&keyword| keyword != word && word != "inout") {
            Some(keyword) => complaint.help(format!("did you mean \"{keyword}\"?")),
            None => complaint,
        }
    }

    /// Applies a manifest's values. Returns a warning for each that does not fit; the others still apply.
    pub fn patch(&mut self, patch: &MaterialOverride) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for input in &patch.inputs {
            let found = self.find("input", &input.block_id, &input.block_name, |kind| matches!(kind, Kind::Input(..)));
            match found {
                Ok(Declaration { name, kind: Kind::Input(kind, value), .. }) => match literal(kind, &input.value) {
                    Some(literal) => *value = literal,
                    None => warnings.push(Diagnostic::warning(format!("the value for \"{name}\" is not a {kind}"))),
                },
                other => warnings.extend(other.err()),
            }
        }
        for texture in &patch.textures {
            match self.find("texture", &texture.block_id, &texture.block_name, |kind| matches!(kind, Kind::Texture(..)))
            {
                Ok(Declaration { kind: Kind::Texture(_, file), .. }) => *file = texture.file.clone().or(file.take()),
                other => warnings.extend(other.err()),
            }
        }
        for gradient in patch.gradients.iter().filter(|gradient| !gradient.color_steps.is_empty()) {
            if gradient.color_steps.len() > MAX_STOPS {
                warnings
                    .push(Diagnostic::warning(format!("the manifest gives a gradient more than {MAX_STOPS} stops")));
                continue;
            }
            let stop =
                |ColorStep { step, color }: &ColorStep| (*step, format!("{:?}, {:?}, {:?}", color.r, color.g, color.b));
            let steps = sorted(gradient.color_steps.iter().map(stop).collect());
            match self
                .find("gradient", &gradient.block_id, &gradient.block_name, |kind| matches!(kind, Kind::Gradient(_)))
            {
                Ok(declaration) => declaration.kind = Kind::Gradient(steps),
                Err(warning) => warnings.push(warning),
            }
        }
        warnings
    }

    /// The declaration with the block's name, or else with its id, which is a name or a number counted from 1.
    fn find(
        &mut self,
        what: &str,
        id: &Value,
        name: &Option<String>,
        is_wanted: fn(&Kind) -> bool,
    ) -> Result<&mut Declaration, Diagnostic> {
        let wanted = || self.declarations.iter().enumerate().filter(|(_, declaration)| is_wanted(&declaration.kind));
        let named = |name: &str| wanted().find(|(_, declaration)| declaration.name.eq_ignore_ascii_case(name));
        let numbered = || wanted().find(|(index, _)| id.as_i64() == Some(*index as i64 + 1));
        let found = name.as_deref().and_then(named).or_else(|| named(id.as_str()?)).or_else(numbered);
        let Some((index, _)) = found else {
            let asked = name.clone().or(id.as_str().map(str::to_owned)).or(id.as_i64().map(|id| id.to_string()));
            let asked = asked.unwrap_or_default();
            let help = suggestion(&asked, &format!("{what}s"), wanted().map(|(_, declaration)| &declaration.name));
            return Err(
                Diagnostic::warning(format!("the manifest sets {what} \"{asked}\", which is not declared")).help(help)
            );
        };
        Ok(&mut self.declarations[index])
    }

    /// Each texture's name, colour space and path.
    pub fn textures(&self) -> impl Iterator<Item = (&str, ColorSpace, Option<&str>)> {
        self.declarations.iter().filter_map(|declaration| match &declaration.kind {
            Kind::Texture(space, file) => Some((declaration.name.as_str(), *space, file.as_deref())),
            _ => None,
        })
    }

    /// The file as GLSL, line for line.
    pub fn glsl(&self) -> String {
        let mut lines = self.lines.clone();
        for Declaration { line, name, kind } in &self.declarations {
            lines[*line] = match kind {
                Kind::Input(kind, value) => format!("const {kind} {name} = {kind}({value});"),
                Kind::Texture(..) => format!("uniform sampler2D {name};"),
                Kind::Gradient(stops) => {
                    let blends = stops.windows(2).map(|pair| {
                        let (start, length, color) = (pair[0].0, (pair[1].0 - pair[0].0).max(1e-6), &pair[1].1);
                        format!("c_ = mix(c_, vec3({color}), clamp((t_ - {start:?}) / {length:?}, 0.0, 1.0)); ")
                    });
                    let (first, blends) = (&stops[0].1, blends.collect::<String>());
                    format!("vec3 {name}(float t_) {{ vec3 c_ = vec3({first}); {blends}return c_; }}")
                }
            };
        }
        lines.join("\n")
    }
}

fn too_many(most: impl std::fmt::Display, things: &str) -> Diagnostic {
    Diagnostic::warning(format!("a material file may have at most {most} {things}"))
}

/// Refuses statements and arrays that a driver would not survive.
fn check_sizes(lines: &[String]) -> Result<(), Diagnostic> {
    let mut operators = 0;
    for (number, line) in (1..).zip(lines) {
        for character in line.chars() {
            operators = if character == ';' { 0 } else { operators + usize::from("+-*/%&|^<>=!?".contains(character)) };
            if operators > MAX_OPERATORS {
                return Err(too_many(MAX_OPERATORS, "operators in a statement").at(number, 1).help("split it"));
            }
        }
        let length = |rest: &str| rest.split(']').next()?.trim().parse::<u64>().ok();
        if line.split('[').skip(1).filter_map(length).any(|length| length > MAX_ARRAY_LENGTH) {
            return Err(too_many(MAX_ARRAY_LENGTH, "elements in an array").at(number, 1).help("use a texture"));
        }
    }
    Ok(())
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Blanks comments, keeping every line break. Control characters go too: a driver would stop at a NUL.
fn without_comments(text: &str) -> String {
    let (mut kept, mut rest, mut quoted) = (String::new(), text, false);
    while let Some(next) = rest.chars().next() {
        let comment = match rest.get(..2).filter(|_| !quoted) {
            Some("//") => rest.find('\n').unwrap_or(rest.len()),
            Some("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ => 0,
        };
        if comment > 0 {
            kept.push(' ');
            kept.extend(rest[..comment].matches('\n'));
        } else {
            quoted = next != '\n' && quoted != (next == '"');
            kept.push(if next.is_control() && next != '\n' { ' ' } else { next });
        }
        rest = &rest[comment.max(next.len_utf8())..];
    }
    kept
}

/// Reads `0.0: vec3(..), 1.0: vec3(..)`. With nothing, it is a ramp from black to white.
fn parse_stops(text: &str) -> Option<Vec<(f32, String)>> {
    let text = if text.is_empty() { "0: 0.0, 1: 1.0" } else { text };
    let mut depth = 0;
    let stops = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    });
    let parse = |stop: &str| {
        let (position, color) = stop.split_once(':')?;
        Some((position.trim().parse().ok().filter(|position: &f32| position.is_finite())?, color.trim().to_owned()))
    };
    stops.map(parse).collect::<Option<Vec<_>>>().map(sorted)
}

fn sorted(mut stops: Vec<(f32, String)>) -> Vec<(f32, String)> {
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    stops
}

/// A manifest's value as the arguments of a GLSL constructor. A colour may gain or lose its alpha.
fn literal(kind: &str, value: &Value) -> Option<String> {
    let number = |value: &Value| value.as_f64().map(|number| number as f32).or(value.as_bool().map(f32::from));
    let named = |keys: [&str; 4]| keys.iter().map_while(|key| value.get(key)).map(number).collect::<Option<Vec<_>>>();
    let mut numbers = match value {
        Value::List(items) => items.iter().map(number).collect::<Option<_>>()?,
        Value::Map(_) if value.get("r").is_some() => named(["r", "g", "b", "a"])?,
        Value::Map(_) => named(["x", "y", "z", "w"])?,
        Value::Vec2(vector) => vector.to_array().to_vec(),
        Value::Vec3(vector) => vector.to_array().to_vec(),
        single => vec![number(single)?],
    };
    let (_, wanted) = TYPES.into_iter().find(|(name, _)| *name == kind)?;
    if wanted >= 3 && (3..=4).contains(&numbers.len()) {
        numbers.resize(wanted, 1.0);
    }
    let fits = numbers.len() == wanted && numbers.iter().all(|number| number.is_finite());
    fits.then(|| numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use tickstone_appearance::InputOverride;
    use tickstone_sim::Rng;

    use super::*;

    const LAVA: &str = "/* molten\n input rock */\ninput vec3 tint = vec3(1.0); // hot\r\ninput int bands;\n\
        texture linear noise = \"../noise.png\";\ngradient heat = 1: vec3(1, 0, 0), 0: vec3(0);\nalpha blend;\n\
        void surface(inout Surface s) {\n  texture(noise, v_uv.xy);\n}";

    fn input(id: impl Into<Value>, value: impl Into<Value>) -> InputOverride {
        InputOverride { block_id: id.into(), value: value.into(), ..InputOverride::default() }
    }

    #[test]
    fn declarations_become_glsl_on_their_own_lines() {
        let file = MaterialFile::parse("levels/looks/lava.glsl", LAVA).unwrap();
        let glsl = file.glsl();
        let lines: Vec<_> = glsl.lines().collect();
        assert_eq!(lines.len(), LAVA.lines().count());
        assert_eq!(
            lines[2..5],
            ["const vec3 tint = vec3(vec3(1.0));", "const int bands = int(0);", "uniform sampler2D noise;"]
        );
        assert_eq!(file.textures().collect::<Vec<_>>(), [("noise", ColorSpace::Linear, Some("levels/noise.png"))]);
        assert_eq!(file.alpha, Some(AlphaMode::Blend));
    }

    #[test]
    fn a_manifest_patches_by_name_or_number_and_is_told_of_what_does_not_fit() {
        let mut file = MaterialFile::parse("lava.glsl", LAVA).unwrap();
        let inputs =
            vec![input("Tint", Value::list([0.5, 0.0, 1.0, 1.0])), input(2, 3.0), input("tnt", 1), input("bands", "x")];
        let warnings = file.patch(&MaterialOverride { inputs, ..MaterialOverride::default() });
        assert!(file.glsl().contains("tint = vec3(0.5, 0.0, 1.0);\nconst int bands = int(3.0);"));
        assert_eq!(warnings.len(), 2);
        assert!(warnings[0].remedy().unwrap().contains("did you mean \"tint\""), "{}", warnings[0]);
    }

    #[test]
    fn a_bad_declaration_is_reported_with_its_line() {
        let error = MaterialFile::parse("a", "\n\ninput flaot speed = 1;").unwrap_err();
        assert_eq!(error.position(), Some((3, 1)));
        assert!(error.remedy().unwrap().contains("float"));
    }

    #[test]
    fn a_misspelt_keyword_or_alpha_mode_gets_a_suggestion() {
        assert!(MaterialFile::parse("a", "alpha blnd;").unwrap_err().remedy().unwrap().contains("mean \"blend\""));
        let file = MaterialFile::parse("a", "inptu float a;\nvoid surface(\ninout Surface s) {}").unwrap();
        let explained = |line| file.explain(Diagnostic::warning("syntax error").at(line, 1));
        assert_eq!((explained(1).remedy(), explained(3).remedy()), (Some("did you mean \"input\"?"), None));
    }

    #[test]
    fn a_file_that_is_too_large_in_any_way_is_refused_with_the_limit() {
        for (text, limit) in [
            (format!("float a = 1{};", "\n+ 1".repeat(1024)), "1024 operators"),
            ("float a[1000000000];".to_owned(), "4096 elements"),
            ("input int a;\n".repeat(257), "256 declarations"),
            (format!("gradient a = 0: 0{};", ", 1: 1".repeat(64)), "64 stops"),
        ] {
            assert!(MaterialFile::parse("a", &text).unwrap_err().message().contains(limit), "{limit}");
        }
    }

    #[test]
    fn mutated_files_keep_their_line_count_or_are_refused() {
        let mut rng = Rng::new(8);
        for _ in 0..2000 {
            let mut text: Vec<char> = LAVA.chars().collect();
            for _ in 0..4 {
                let at = rng.below(text.len() as u64 - 1) as usize;
                text[at] = *rng.pick(&['/', '*', '"', '=', ';', ':', ',', '(', ' ', '\n', '\0', 'é']).unwrap();
            }
            let text = String::from_iter(text);
            if let Ok(file) = MaterialFile::parse("a", &text) {
                assert_eq!(file.glsl().matches('\n').count(), text.matches('\n').count(), "{text}");
            }
        }
    }
}
