//! Turns desktop GLSL into GLSL ES 3.00, the language of WebGL 2.

mod conversions;
mod tokens;
mod types;

pub(crate) use conversions::with_explicit_conversions;
use tokens::{Token, tokens};
use types::FETCH;

/// The width of the two-dimensional texture that stands in for a buffer texture. Every browser allows this much.
pub(crate) const TEXELS_IN_A_ROW: usize = 2048;

/// GLSL ES gives these a low precision or none, and desktop GLSL has only the highest.
const TYPES: &str = "float int sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow samplerCubeShadow \
    sampler2DArrayShadow isampler2D isampler3D isamplerCube isampler2DArray usampler2D usampler3D usamplerCube \
    usampler2DArray";

/// Names that desktop drivers take, and GLSL ES has reserved or dropped.
const RENAMED: [(&str, &str); 5] = [
    ("patch", "patch_"),
    ("resource", "resource_"),
    ("sample", "sample_"),
    ("texture2D", "texture"),
    ("textureCube", "texture"),
];

/// The same shader for a browser, with the same line numbers. One that is GLSL ES already is left alone.
pub(crate) fn to_glsl_es(source: &str) -> String {
    let version = source.lines().position(|line| line.trim_start().starts_with("#version"));
    let mut lines = source.split_inclusive('\n').skip(version.unwrap_or(0));
    if version.is_some()
        && lines.next().is_some_and(|line| tokens(line).iter().any(|token| matches!(token.text, "es" | "100")))
    {
        return source.to_owned();
    }
    let body: String = lines.collect();

    let mut text = "#version 300 es\n".to_owned();
    for name in TYPES.split_whitespace() {
        text += &format!("precision highp {name};\n");
    }
    for (name, replacement) in RENAMED {
        text += &format!("#define {name} {replacement}\n");
    }
    if body.contains("samplerBuffer") {
        for prefix in ["", "i", "u"] {
            text += &format!("#define {prefix}samplerBuffer {prefix}sampler2D\n");
            text += &format!("{prefix}vec4 {FETCH}({prefix}sampler2D texels, int index) {{\n");
            let (mask, shift) = (TEXELS_IN_A_ROW - 1, TEXELS_IN_A_ROW.ilog2());
            text += &format!("    return texelFetch(texels, ivec2(index & {mask}, index >> {shift}), 0);\n}}\n");
        }
    }
    let first_line = version.map_or(1, |index| index + 2);
    text + &format!("#line {first_line}\n") + &with_buffer_fetches(&body)
}

/// The names of the uniforms that `source` declares as buffer samplers.
pub(crate) fn buffer_samplers(source: &str) -> Vec<String> {
    let words: Vec<_> = tokens(source).into_iter().map(|token| token.text).collect();
    let mut names = Vec::new();
    for statement in words.split(|&word| word == ";") {
        let Some(kind) = statement.iter().rposition(|word| word.ends_with("samplerBuffer")) else { continue };
        if statement[..kind].ends_with(&["uniform"]) || statement[..kind].ends_with(&["uniform", "highp"]) {
            for declarator in statement[kind + 1..].split(|&word| word == ",") {
                names.extend(declarator.first().map(|&name| name.to_owned()));
            }
        }
    }
    names
}

/// Renames each `texelFetch` that has two arguments, as only that of a buffer has.
fn with_buffer_fetches(source: &str) -> String {
    let tokens = tokens(source);
    let mut text = String::new();
    let mut copied = 0;
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "texelFetch" && count_arguments(&tokens[index + 1..]) == 2 {
            text += &source[copied..token.start];
            text += FETCH;
            copied = token.end();
        }
    }
    text + &source[copied..]
}

/// The number of arguments in the parentheses with which `tokens` starts.
fn count_arguments(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let mut count = 1;
    for token in tokens {
        match token.text {
            "(" => depth += 1,
            ")" => depth -= 1,
            "," if depth == 1 => count += 1,
            _ => {}
        }
        if depth <= 0 {
            break;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fetch_from_a_buffer_is_renamed() {
        let source = "texelFetch(a, min(texelFetch(b, i).x, 2) /* , */) + texelFetch(c, ivec2(1, 2), 0)";
        let expected = "tickstone_fetch(a, min(tickstone_fetch(b, i).x, 2) /* , */) + texelFetch(c, ivec2(1, 2), 0)";
        assert_eq!(with_buffer_fetches(source), expected);
    }

    #[test]
    fn buffer_samplers_are_found_among_uniforms_and_nowhere_else() {
        let source = "#ifdef A\nuniform samplerBuffer a, b[2];\n#endif\n// uniform samplerBuffer c;\n\
                      uniform sampler2D d; uniform usamplerBuffer e; float f(samplerBuffer g) { return 0.0; }";
        assert_eq!(buffer_samplers(source), ["a", "b", "e"]);
    }

    #[test]
    fn a_fetch_from_a_buffer_has_its_type_when_conversions_are_found() {
        let text = to_glsl_es("uniform usamplerBuffer b; float f() { return texelFetch(b, 1).x; }");
        let converted = with_explicit_conversions(&text);
        assert!(converted.ends_with("return float(tickstone_fetch(b, 1).x); }"), "{converted}");
    }

    #[test]
    fn lines_keep_their_numbers() {
        let text = to_glsl_es("// first\n#version 330 core\nthird\n");
        assert!(text.starts_with("#version 300 es\n") && text.ends_with("#line 3\nthird\n"), "{text}");
        assert_eq!(to_glsl_es("#version 300 es\nsecond"), "#version 300 es\nsecond");
    }
}
