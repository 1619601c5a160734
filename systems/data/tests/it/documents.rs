//! JSON files as people save and type them.

use std::collections::BTreeMap;

use tickstone_data::{Diagnostic, Document, Escaped, Value};

const TEXT: &str = "{\n  // a comment\n  \"é\": [1, 2.5, \"three\"],\n}\n";

#[test]
fn a_file_reads_alike_however_an_editor_saved_it() {
    let utf16 = |unit: fn(u16) -> [u8; 2], mark: &str| format!("{mark}{TEXT}").encode_utf16().flat_map(unit).collect();
    let variants: [Vec<u8>; 6] = [
        TEXT.into(),
        format!("\u{feff}{}", TEXT.replace('\n', "\r\n")).into(),
        TEXT.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        utf16(u16::to_le_bytes, ""),
    ];
    let expected = Value::map([("é", Value::list([1.into(), 2.5.into(), Value::from("three")]))]);
    for bytes in variants {
        assert_eq!(Document::parse("a.json", &bytes).unwrap().value(), &expected);
    }
}

#[test]
fn a_value_of_the_wrong_type_is_quoted_at_its_line_and_column() {
    let document = Document::parse("a.json", TEXT.as_bytes()).unwrap();
    let error = document.read::<BTreeMap<String, Vec<f32>>>(&mut Vec::new()).unwrap_err();
    let expected = "error: expected a number, found string \"three\"\n  --> a.json:3:17 (é[2])\n \
                    3 |   \"é\": [1, 2.5, \"three\"],\n   |                 ^\nhelp: write a number here";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn each_kind_of_bad_file_is_named() {
    let deep = "[".repeat(100_000);
    let cases: [(&[u8], &str); 7] = [
        (b"<!DOCTYPE html>", "HTML"),
        (b" \n", "empty"),
        (b"{\"a\": 1 \"b\": 2}", "not valid JSON"),
        (b"{\"a\": 1, \"a\": 2}", "given twice"),
        (b"[1e999]", "out of range"),
        (b"[\"caf\xe9\"]", "not UTF-8"),
        (deep.as_bytes(), "not valid JSON"),
    ];
    for (bytes, cause) in cases {
        let error = Document::parse("a.json", bytes).unwrap_err();
        assert!(
            error.message().contains(cause) && error.file() == Some("a.json") && error.remedy().is_some(),
            "{error}"
        );
    }
}

#[test]
fn a_value_written_as_json_reads_back() {
    let value = Value::map([("text", "a \"b\"\n\u{1}\\".into()), ("rows", Value::list([Value::list([0.25, -3.0])]))]);
    for text in [format!("{value}"), format!("{value:#}")] {
        assert_eq!(Document::parse("a.json", text.as_bytes()).unwrap().value(), &value);
    }
}

#[test]
fn no_part_of_a_diagnostic_drives_the_terminal_or_forges_a_line() {
    let name = "é\u{1b}[2J\r\n\u{9b}\u{202e}";
    let shown = r"é\u001b[2J\r\n\u009b\u202e";
    let problem = Diagnostic::error(name).in_file(name).context(name).note(name).help(name);
    assert_eq!(problem.to_string(), format!("error: {shown}\n  --> {shown} ({shown})\nnote: {shown}\nhelp: {shown}"));
    assert_eq!(problem.message(), name);
}

#[test]
fn escaped_json_holds_the_same_text() {
    let value = Value::map([("name", "a\u{1b}\n\u{7f}\u{9b}\u{2028}\\".into())]);
    let shown = Escaped::lines(&format!("{value:#}")).to_string();
    assert!(shown.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{shown}");
    assert_eq!(Document::parse("a.json", shown.as_bytes()).unwrap().value(), &value);
}
