//! Tests of reading and patching material files.

use tickstone_appearance::{InputOverride, MaterialOverride};
use tickstone_assets::AlphaMode;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Rng;

use super::{MaterialFile, apply_patch};
use crate::ColorSpace;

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
    let warnings = apply_patch(&mut file, &MaterialOverride { inputs, ..MaterialOverride::default() });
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
