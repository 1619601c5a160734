//! The names of types in what a script can read.

/// A name that Rhai gives for a type, without the path of the Rust type that it sometimes is. That path may differ
/// between compilers and platforms.
pub(crate) fn script_type_name(name: &str) -> &str {
    if !name.contains("::") {
        return name;
    }
    let path = name.split('<').next().unwrap_or(name);
    match path.rsplit("::").next().unwrap_or(path) {
        "Range" | "StepRange" | "BitRange" | "CharsStream" => "range",
        "RangeInclusive" => "range=",
        "Rc" => "a captured variable",
        last => last,
    }
}
