//! The declarations of a material file: how each is read from its line, and written as GLSL.

use tickstone_assets::{AlphaMode, path};
use tickstone_data::{Diagnostic, suggestion};

use super::limits::{MAX_STOPS, too_many};
use crate::ColorSpace;

const ALPHA_MODES: [(&str, AlphaMode); 3] =
    [("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask(0.5)), ("blend", AlphaMode::Blend)];
/// The types that an input can have, each with its number of components.
pub(super) const TYPES: [(&str, usize); 6] =
    [("float", 1), ("int", 1), ("bool", 1), ("vec2", 2), ("vec3", 3), ("vec4", 4)];

#[derive(Debug)]
pub(super) struct GradientStop {
    pub position: f32,
    /// The arguments of a GLSL `vec3`.
    pub color: String,
}

#[derive(Debug)]
pub(super) enum DeclarationKind {
    /// A constant, with the arguments of its type's GLSL constructor.
    Input { glsl_type: &'static str, value: String },
    /// Its path is from the game's root.
    Texture { space: ColorSpace, path: Option<String> },
    /// It has at least one stop, and they are sorted by position.
    Gradient(Vec<GradientStop>),
}

impl DeclarationKind {
    pub fn gradient(mut stops: Vec<GradientStop>) -> Self {
        stops.sort_by(|a, b| a.position.total_cmp(&b.position));
        Self::Gradient(stops)
    }

    /// The word that starts such a declaration.
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Input { .. } => "input",
            Self::Texture { .. } => "texture",
            Self::Gradient(_) => "gradient",
        }
    }
}

#[derive(Debug)]
pub(super) struct Declaration {
    /// Counted from 0.
    pub line: usize,
    pub name: String,
    pub kind: DeclarationKind,
}

impl Declaration {
    /// The declaration as one line of GLSL.
    pub fn glsl(&self) -> String {
        let name = &self.name;
        match &self.kind {
            DeclarationKind::Input { glsl_type, value } => format!("const {glsl_type} {name} = {glsl_type}({value});"),
            DeclarationKind::Texture { .. } => format!("uniform sampler2D {name};"),
            DeclarationKind::Gradient(stops) => gradient_function(name, stops),
        }
    }
}

/// A function that starts with the first stop's colour, and blends in each later one over the span before it.
fn gradient_function(name: &str, stops: &[GradientStop]) -> String {
    let mut glsl = format!("vec3 {name}(float t_) {{ vec3 c_ = vec3({}); ", stops[0].color);
    for pair in stops.windows(2) {
        let start = pair[0].position;
        // Two stops at one position make a hard edge, and must not divide by zero.
        let length = (pair[1].position - start).max(1e-6);
        let color = &pair[1].color;
        glsl += &format!("c_ = mix(c_, vec3({color}), clamp((t_ - {start:?}) / {length:?}, 0.0, 1.0)); ");
    }
    glsl + "return c_; }"
}

/// What one line of a material file is.
pub(super) enum ParsedLine {
    /// Ordinary code, which is left to the driver.
    Glsl,
    Alpha(AlphaMode),
    Declaration {
        name: String,
        kind: DeclarationKind,
    },
}

/// Reads a line that has no comments. `file` is the material file's path, from which its textures are found.
pub(super) fn parse_line(file: &str, text: &str) -> Result<ParsedLine, Diagnostic> {
    let text = text.trim();
    let has_uniform = text.split(|c: char| c.is_whitespace() || c == ';' || c == ')').any(|word| word == "uniform");
    if text.starts_with("#version") || text.starts_with("#include") || has_uniform {
        let help = "the engine's own GLSL is already there; declare values with `input` and images with `texture`";
        return Err(Diagnostic::warning("a material file cannot have this line").help(help));
    }

    let statement = text.trim_end_matches(';');
    let (head, value) = statement.split_once('=').unwrap_or((statement, ""));
    let words: Vec<_> = head.split_whitespace().collect();
    let value = value.trim();

    // The guards let GLSL through that happens to start with one of these words, such as a call of `texture`.
    let (name, kind) = match words[..] {
        ["alpha", mode] if is_identifier(mode) => return Ok(ParsedLine::Alpha(parse_alpha(mode)?)),
        ["input", glsl_type, name] => (name, parse_input(glsl_type, value)?),
        ["input", _] => return Err(expected("`input TYPE NAME = VALUE;`")),
        ["texture", name] if !name.contains('(') => (name, parse_texture(file, ColorSpace::Srgb, value)?),
        ["texture", "linear", name] => (name, parse_texture(file, ColorSpace::Linear, value)?),
        ["gradient", name] if is_identifier(name) => (name, parse_gradient(value)?),
        _ => return Ok(ParsedLine::Glsl),
    };
    if !is_identifier(name) {
        return Err(Diagnostic::warning(format!("\"{name}\" is not a name")).help("use letters, digits and _"));
    }
    Ok(ParsedLine::Declaration { name: name.to_owned(), kind })
}

fn expected(form: &str) -> Diagnostic {
    Diagnostic::warning("this declaration cannot be read").help(format!("write {form}"))
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn parse_alpha(mode: &str) -> Result<AlphaMode, Diagnostic> {
    let Some(&(_, alpha)) = ALPHA_MODES.iter().find(|(name, _)| name.eq_ignore_ascii_case(mode)) else {
        let help = suggestion(mode, "modes", ALPHA_MODES.map(|(name, _)| name));
        return Err(Diagnostic::warning(format!("unknown alpha mode \"{mode}\"")).help(help));
    };
    Ok(alpha)
}

fn parse_input(type_name: &str, value: &str) -> Result<DeclarationKind, Diagnostic> {
    let Some(&(glsl_type, _)) = TYPES.iter().find(|(name, _)| *name == type_name) else {
        let help = suggestion(type_name, "types", TYPES.map(|(name, _)| name));
        return Err(Diagnostic::warning(format!("unknown type \"{type_name}\"")).help(help));
    };
    let value = if value.is_empty() { "0" } else { value };
    Ok(DeclarationKind::Input { glsl_type, value: value.to_owned() })
}

fn parse_texture(file: &str, space: ColorSpace, value: &str) -> Result<DeclarationKind, Diagnostic> {
    if value.is_empty() {
        return Ok(DeclarationKind::Texture { space, path: None });
    }
    let Some(reference) = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Err(expected("`texture NAME = \"image.png\";`"));
    };
    Ok(DeclarationKind::Texture { space, path: Some(path::join(file, reference)) })
}

/// Reads `0.0: vec3(..), 1.0: vec3(..)`. With no value, it is a ramp from black to white.
fn parse_gradient(value: &str) -> Result<DeclarationKind, Diagnostic> {
    let value = if value.is_empty() { "0: 0.0, 1: 1.0" } else { value };
    let mut stops = Vec::new();
    for text in split_outside_parentheses(value) {
        let Some(stop) = parse_stop(text) else {
            return Err(expected("`gradient NAME = 0.0: vec3(0.0), 1.0: vec3(1.0);`"));
        };
        stops.push(stop);
    }
    if stops.len() > MAX_STOPS {
        return Err(too_many(MAX_STOPS, "stops in a gradient"));
    }
    Ok(DeclarationKind::gradient(stops))
}

fn parse_stop(text: &str) -> Option<GradientStop> {
    let (position, color) = text.split_once(':')?;
    let position: f32 = position.trim().parse().ok()?;
    if !position.is_finite() {
        return None;
    }
    Some(GradientStop { position, color: color.trim().to_owned() })
}

/// Splits at commas, except those between a colour's arguments.
fn split_outside_parentheses(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth -= 1,
            ',' if depth == 0 => {
                parts.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}
