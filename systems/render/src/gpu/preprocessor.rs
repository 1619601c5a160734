//! Puts a shader stage's text together from its source, its includes and its definitions.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Error, Result};

/// What `#include <name>` can name.
const INCLUDES: [(&str, &str); 7] = [
    ("color", include_str!("../shaders/color.glsl")),
    ("environment", include_str!("../shaders/environment.glsl")),
    ("fog", include_str!("../shaders/fog.glsl")),
    ("lighting", include_str!("../shaders/lighting.glsl")),
    ("panorama", include_str!("../shaders/panorama.glsl")),
    ("shadows", include_str!("../shaders/shadows.glsl")),
    ("view", include_str!("../shaders/view.glsl")),
];

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Preprocessor definitions. Shaders use them instead of branches, as a software renderer runs both arms of those.
#[derive(Clone, Debug, Default)]
pub(crate) struct Defines {
    /// Sorted by name.
    pub(super) values: Vec<(&'static str, i32)>,
    /// The XOR of the entries' hashes, so it does not depend on the order in which they were set.
    pub(super) key: u64,
}

impl Defines {
    pub fn get(&self, name: &str) -> Option<i32> {
        self.values.iter().find(|(existing, _)| *existing == name).map(|&(_, value)| value)
    }

    pub fn set(&mut self, name: &'static str, value: i32) {
        match self.values.binary_search_by_key(&name, |&(name, _)| name) {
            Ok(index) => {
                // A second XOR takes the old entry out of the key.
                self.key ^= hash_of(self.values[index]);
                self.values[index].1 = value;
            }
            Err(index) => self.values.insert(index, (name, value)),
        }
        self.key ^= hash_of((name, value));
    }
}

/// Appends `source` with its includes, each once. Lines of the outermost source keep their numbers.
fn expand(source: &str, included: &mut Vec<&'static str>, text: &mut String) -> Result {
    for (index, line) in source.lines().enumerate() {
        let Some(name) = line.trim().strip_prefix("#include") else {
            text.push_str(line);
            text.push('\n');
            continue;
        };
        let name = name.trim_matches([' ', '\t', '<', '>', '"']);
        let Some(&(name, chunk)) = INCLUDES.iter().find(|(known, _)| *known == name) else {
            let known = INCLUDES.map(|(name, _)| name).join(", ");
            return Err(Error::new(format!("line {}: there is no include <{name}>; there are {known}", index + 1)));
        };
        if !included.contains(&name) {
            included.push(name);
            expand(chunk, included, text)?;
        }
        // `index` counts from 0 and GLSL from 1, so this is the number of the next line.
        writeln!(text, "#line {}", index + 2)?;
    }
    Ok(())
}

/// The whole text of one stage. Definitions that it never mentions are left out, so that they make no new variant.
pub(super) fn assemble(source: &str, defines: &Defines) -> Result<String> {
    let mut body = String::new();
    expand(source, &mut Vec::new(), &mut body)?;
    let mut text = "#version 330 core\n".to_owned();
    for (name, value) in &defines.values {
        if body.contains(name) {
            writeln!(text, "#define {name} {value}")?;
        }
    }
    Ok(text + "#line 1\n" + &body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_appears_once_and_line_numbers_survive_it() {
        let text = assemble("#include <view>\n#include <fog>\nthird", &Defines::default()).unwrap();
        assert_eq!(text.matches("uniform mat4 u_view;").count(), 1);
        assert!(text.ends_with("#line 3\nthird\n"));
    }

    #[test]
    fn an_unknown_include_lists_the_known_ones() {
        let error = assemble("\n#include <lights>", &Defines::default()).unwrap_err().to_string();
        assert!(error.starts_with("line 2: there is no include <lights>") && error.contains("lighting"), "{error}");
    }
}
