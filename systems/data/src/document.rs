//! JSON files, and the line and column of each value in them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde::de::DeserializeOwned;

use crate::value::MAX_DEPTH;
use crate::{Diagnostic, Map, Reader, Severity, Step, Value, ValueError, ValuePath, decode_text};

/// A JSON file as people type it, with comments and trailing commas, that can point at any of its own values.
#[derive(Debug)]
pub struct Document {
    file: Arc<str>,
    text: String,
    value: Value,
    /// Built on the first diagnostic: a clean file never pays for it.
    locations: OnceLock<Locations>,
}

/// Where a value and its members start in the text.
#[derive(Debug, Default)]
struct Locations {
    start: Cursor,
    members: BTreeMap<Step, Locations>,
}

/// A place in the text: its byte offset, and how many lines, and characters of its own line, come before it.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    offset: usize,
    lines: usize,
    columns: usize,
}

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Document {
    /// Parses the contents of `file`, which only names it in diagnostics.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let text = decode_text(file, bytes)?;
        let value =
            syntax_tree(&text).and_then(|tree| convert(&tree, &text, 0)).map_err(|error| error.in_file(file))?;
        Ok(Self { file: file.into(), text, value, locations: OnceLock::new() })
    }

    /// A document made by a program. Its diagnostics have a file and a path, but no line.
    pub fn from_value(file: &str, value: Value) -> Self {
        Self { file: file.into(), text: String::new(), value, locations: OnceLock::new() }
    }

    /// The name that the document was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The whole contents.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Gives `diagnostic` this file, and the place of the value at `path` or of the nearest value that encloses it.
    pub fn locate(&self, path: &ValuePath, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.in_file(&self.file);
        if self.text.is_empty() {
            return diagnostic;
        }
        let mut place = self.locations.get_or_init(|| match syntax_tree(&self.text) {
            Ok(tree) => locate_values(&tree, &self.text, &mut Cursor::default()),
            Err(_) => Locations::default(),
        });
        for step in path.steps() {
            let Some(member) = place.members.get(step) else { break };
            place = member;
        }
        let Cursor { offset, lines, columns } = place.start;
        diagnostic.at(lines + 1, columns + 1).quoting_around(&self.text, offset)
    }

    /// Reads the whole document as a `T`, adding a warning for each field that `T` does not have.
    pub fn read<T: DeserializeOwned>(&self, warnings: &mut Vec<Diagnostic>) -> Result<T, Diagnostic> {
        self.read_at(&ValuePath::default(), warnings)
    }

    /// Like [`read`](Self::read), for the value at `path`. An absent value reads as null.
    pub fn read_at<T: DeserializeOwned>(
        &self,
        path: &ValuePath,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let reader = Reader::new();
        let result = reader.read(self.value.at(path).unwrap_or(&Value::Null));
        self.add_warnings(path, reader, warnings);
        result.map_err(|error| self.diagnose(path, &error, Severity::Error))
    }

    fn add_warnings(&self, path: &ValuePath, reader: Reader, warnings: &mut Vec<Diagnostic>) {
        for warning in reader.into_warnings() {
            warnings.push(self.diagnose(path, &warning, Severity::Warning));
        }
    }

    /// Places a problem that was found while reading the value at `path`.
    fn diagnose(&self, path: &ValuePath, problem: &ValueError, severity: Severity) -> Diagnostic {
        let path = path.join(problem.path());
        self.locate(&path, problem.to_diagnostic().with_severity(severity).context(path.to_string()))
    }
}

fn syntax_tree(text: &str) -> Result<ast::Value<'_>, Diagnostic> {
    if text.trim_start().starts_with('<') {
        return Err(Diagnostic::error("expected JSON, but this is HTML or XML")
            .at_offset(text, text.len() - text.trim_start().len())
            .help("a server may have sent an error or sign-in page in place of the file; fetch the file itself"));
    }
    let parsed = parse_to_ast(text, &CollectOptions::default(), &SYNTAX).map_err(|error| {
        Diagnostic::error(format!("this is not valid JSON: {}", error.kind()))
            .at_offset(text, error.range().start)
            .help("look for a missing comma, quotation mark or bracket at or just before this place")
    })?;
    parsed.value.ok_or_else(|| Diagnostic::error("the file is empty").help("it should hold JSON"))
}

fn convert(node: &ast::Value, text: &str, depth: usize) -> Result<Value, Diagnostic> {
    if depth > MAX_DEPTH {
        let error = Diagnostic::error(format!("values are nested more than {MAX_DEPTH} deep"));
        return Err(error.at_offset(text, node.start()).help("flatten the data"));
    }
    Ok(match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::StringLit(string) => Value::Text(string.value.as_ref().into()),
        ast::Value::NumberLit(number) => parse_number(number.value).ok_or_else(|| {
            Diagnostic::error("this number is out of range").at_offset(text, node.start()).help("use a smaller one")
        })?,
        ast::Value::Array(array) => {
            Value::List(array.elements.iter().map(|item| convert(item, text, depth + 1)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let mut map = Map::with_capacity(object.properties.len());
            for property in &object.properties {
                let name = property.name.as_str();
                if map.insert(name.into(), convert(&property.value, text, depth + 1)?).is_some() {
                    let error = Diagnostic::error(format!("\"{name}\" is given twice in one object"));
                    return Err(error.at_offset(text, property.start()).help("keep one of the two"));
                }
            }
            Value::Map(map)
        }
    })
}

/// The first of `i64`, `u64` and a finite `f64` that holds the number.
fn parse_number(digits: &str) -> Option<Value> {
    if let Ok(int) = digits.parse() {
        return Some(Value::Int(int));
    }
    if let Ok(int) = digits.parse() {
        return Some(Value::UInt(int));
    }
    let float: f64 = digits.parse().ok()?;
    if float.is_finite() { Some(Value::Float(float)) } else { None }
}

/// Values are met in the order written, so `cursor` passes over the text once, however many problems it has.
fn locate_values(node: &ast::Value, text: &str, cursor: &mut Cursor) -> Locations {
    for letter in text[cursor.offset..node.start()].chars() {
        if letter == '\n' {
            cursor.lines += 1;
            cursor.columns = 0;
        } else {
            cursor.columns += 1;
        }
    }
    cursor.offset = node.start();

    let mut locations = Locations { start: *cursor, members: BTreeMap::new() };
    match node {
        ast::Value::Array(array) => {
            for (index, item) in array.elements.iter().enumerate() {
                locations.members.insert(Step::Index(index), locate_values(item, text, cursor));
            }
        }
        ast::Value::Object(object) => {
            for member in &object.properties {
                locations.members.insert(member.name.as_str().into(), locate_values(&member.value, text, cursor));
            }
        }
        _ => {}
    }
    locations
}
