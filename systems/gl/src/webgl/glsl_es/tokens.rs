//! Splits GLSL into tokens.

/// Those of more than one character, each before any that it starts with.
const OPERATORS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// In bytes from the start of the source.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

pub(super) fn is_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit())
}

/// Each name, number and operator. Comments and spaces are left out.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(comment) = rest.strip_prefix("//") {
            rest = comment.split_once('\n').unwrap_or_default().1;
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").unwrap_or_default().1;
        } else {
            let (text, after) = rest.split_at(token_length(rest).max(first.len_utf8()));
            tokens.push(Token { text, start: source.len() - rest.len() });
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens
}

/// The bytes of the name, number or long operator with which `text` starts, or 0.
fn token_length(text: &str) -> usize {
    if let Some(operator) = OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
        return operator.len();
    }
    let is_decimal = is_number(text) && !text.starts_with("0x") && !text.starts_with("0X");
    let mut previous = ' ';
    for (index, next) in text.char_indices() {
        let is_exponent_sign = matches!(next, '+' | '-') && matches!(previous, 'e' | 'E');
        if !(next.is_ascii_alphanumeric() || next == '_' || is_decimal && (next == '.' || is_exponent_sign)) {
            return index;
        }
        previous = next;
    }
    text.len()
}
