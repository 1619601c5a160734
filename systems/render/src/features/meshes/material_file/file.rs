//! Reads a whole material file, and turns it into GLSL.

use tickstone_assets::AlphaMode;
use tickstone_data::{Diagnostic, did_you_mean};

use super::declaration::{Declaration, DeclarationKind, ParsedLine, parse_line};
use super::limits::{MAX_BYTES, MAX_DECLARATIONS, MAX_TEXTURES, check_sizes, too_many};
use crate::ColorSpace;

/// A parsed material file.
#[derive(Debug)]
pub(crate) struct MaterialFile {
    /// Without their comments.
    lines: Vec<String>,
    pub(super) declarations: Vec<Declaration>,
    /// The file's own alpha mode, which replaces the glTF material's.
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
            parsed.read_line(file, line).map_err(|error| error.at(line + 1, 1))?;
        }

        if !parsed.lines.iter().any(|line| line.replace(char::is_whitespace, "").contains("surface(")) {
            let help = "add `void surface(inout Surface s) { }`";
            return Err(Diagnostic::warning("there is no surface function").help(help));
        }
        Ok(parsed)
    }

    fn read_line(&mut self, file: &str, line: usize) -> Result<(), Diagnostic> {
        match parse_line(file, &self.lines[line])? {
            ParsedLine::Glsl => {}
            ParsedLine::Alpha(alpha) => {
                self.alpha = Some(alpha);
                self.lines[line].clear();
            }
            ParsedLine::Declaration { name, kind } => {
                self.declarations.push(Declaration { line, name, kind });
                if self.textures().count() > MAX_TEXTURES {
                    return Err(too_many(MAX_TEXTURES, "textures"));
                }
                if self.declarations.len() > MAX_DECLARATIONS {
                    return Err(too_many(MAX_DECLARATIONS, "declarations"));
                }
            }
        }
        Ok(())
    }

    /// Adds a suggestion to a compiler's error, if its line starts with a misspelt keyword of material files.
    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        const KEYWORDS: [&str; 4] = ["input", "texture", "gradient", "alpha"];
        let line = error.position().and_then(|(line, _)| self.lines.get(line.checked_sub(1)?));
        let word = line.and_then(|line| line.split_whitespace().next()).unwrap_or_default();
        match did_you_mean(word, KEYWORDS) {
            // GLSL's own `inout` is close enough to `input` to be taken for it.
            Some(keyword) if keyword != word && word != "inout" => error.help(format!("did you mean \"{keyword}\"?")),
            _ => error,
        }
    }

    /// Each texture's name, colour space and path.
    pub fn textures(&self) -> impl Iterator<Item = (&str, ColorSpace, Option<&str>)> {
        self.declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Texture { space, path } => Some((declaration.name.as_str(), *space, path.as_deref())),
            _ => None,
        })
    }

    /// The file as GLSL, line for line.
    pub fn glsl(&self) -> String {
        let mut lines = self.lines.clone();
        for declaration in &self.declarations {
            lines[declaration.line] = declaration.glsl();
        }
        lines.join("\n")
    }
}

/// Blanks comments, keeping every line break. Control characters go too: a driver would stop at a NUL.
fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    // A path in quotes may hold `//`.
    let mut in_quotes = false;
    while let Some(next) = rest.chars().next() {
        if !in_quotes && let Some(length) = comment_length(rest) {
            kept.push(' ');
            kept.extend(rest[..length].matches('\n'));
            rest = &rest[length..];
            continue;
        }

        match next {
            '"' => in_quotes = !in_quotes,
            '\n' => in_quotes = false,
            _ => {}
        }
        kept.push(if next.is_control() && next != '\n' { ' ' } else { next });
        rest = &rest[next.len_utf8()..];
    }
    kept
}

/// The length in bytes of the comment with which `text` starts, if it does. One that is not closed takes the rest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*")?;
    Some(inside.find("*/").map_or(text.len(), |end| "/*".len() + end + "*/".len()))
}
