//! GUI, particle and font files, good and bad.

use glam::{Quat, Vec3, vec2};
use tickstone_particles::Particles;
use tickstone_sim::Rng;

use super::{Game, png};
use crate::text::{Font, FontFiles, FontSource, TextOptions};
use crate::{Rect, UiKey};

const BMFONT: &str = r#"{"info": {"size": 20}, "common": {"lineHeight": 25, "base": 18}, "pages": ["page.png"],
    "chars": [{"id": 65, "x": 8, "y": 0, "width": 8, "height": 16, "xoffset": 1, "yoffset": 2, "xadvance": 10}],
    "kernings": [{"first": 65, "second": 65, "amount": -2}]}"#;

#[test]
fn a_bad_file_warns_by_name_and_leaves_no_row() {
    let nested = format!(r#"{{"controls": [{}{}]}}"#, r#"{"children": ["#.repeat(30), "]}".repeat(30));
    let cases = [
        ("GUI", r#"{"root": {"className": "Container"}}"#, "Babylon.js"),
        ("GUI", "<html>", "HTML"),
        ("GUI", "{}", "controls"),
        ("GUI", r#"{"controls": [{"type": "buton"}]}"#, "button"),
        ("GUI", r#"{"controls": [{"width": -1}]}"#, "bad.json:1:"),
        ("GUI", &nested, "deep"),
        ("GUI", &" ".repeat((2 << 20) + 1), "at most 2 MiB"),
        ("PARTICLE", r#"{"bursts": [{"count": 2000000}, {"count": 1}]}"#, "2000001 particles"),
        ("PARTICLE", r#"{"emitRate": 10, "minLifeTime": 1}"#, "Babylon.js"),
        ("PARTICLE", r#"{"lifetime": 0}"#, "lifetime"),
        ("PARTICLE", r#"{"capacity": 4000000000}"#, "capacity"),
        ("MSDF_TEXT", r#"{"chars": 1}"#, "BMFont"),
        ("MSDF_TEXT", &BMFONT.replace("\"x\": 8", "\"x\": 9"), "outside"),
        ("MSDF_TEXT", &BMFONT.replace("\"xadvance\": 10", "\"xadvance\": 3e38"), "xadvance"),
        ("MSDF_TEXT", &BMFONT.replace("\"page.png\"", &"\"page.png\",".repeat(65)), "at most 64 images"),
    ];
    for (kind, contents, cause) in cases {
        let mut game = Game::new(&[("bad.json", contents.as_bytes()), ("page.png", &png(16, 16))]);
        let field = if kind == "MSDF_TEXT" { "fontJson" } else { "file" };
        let entity = game.add("Thing", Vec3::ZERO, &format!(r#"{{"type": "{kind}", "{field}": "bad.json"}}"#));

        let report = game.diagnostics().concat();
        assert!(report.starts_with("warning"), "{report}");
        assert!(report.contains("bad.json") && report.contains(cause), "{report}");
        assert!(game.sim.attachments(entity).rows().is_empty(), "{report}");
        assert_eq!(game.sim.error_count(), 0, "{report}");
    }
}

#[test]
fn small_faults_in_a_gui_warn_and_it_still_loads() {
    let gui =
        br#"{"controls": [{"name": "A", "colour": [1, 0, 0]}, {"name": "A", "type": "button", "image": "no.png"}]}"#;
    let mut game = Game::new(&[("gui.json", gui)]);
    game.add("Hud", Vec3::ZERO, r#"{"type": "GUI", "file": "gui.json"}"#);
    let report = game.diagnostics().concat();
    for expected in ["\"color\"", "no.png", "two controls"] {
        assert!(report.contains(expected), "{report}");
    }
    assert_eq!(game.keys(&[UiKey::Next, UiKey::Activate]), ["A"]);
}

#[test]
fn a_bmfont_places_glyphs_by_its_own_numbers() {
    let mut game = Game::new(&[("fonts/f.json", BMFONT.as_bytes()), ("other.png", &png(16, 16))]);
    let row = r#"{"type": "MSDF_TEXT", "text": "AA", "fontJson": "fonts/f.json",
        "fontTexture": "other.png", "letterSpacing": 4}"#;
    let entity = game.add("Sign", Vec3::ZERO, row);
    assert_eq!(game.sim.attachments(entity).rows().len(), 1);

    // The second A starts at the advance, plus the kerning, the letter spacing and its own offset.
    let second = game.ui.world(&game.sim).sheets[0].canvas.quads()[1];
    assert!(second.rect.min.abs_diff_eq(vec2(10.0 - 2.0 + 4.0 + 1.0, 2.0) / 20.0, 1e-6), "{second:?}");
    assert_eq!(second.uv, Rect::new(vec2(0.5, 0.0), vec2(0.5, 1.0)));
}

#[test]
fn a_font_file_replaces_the_built_in_one() {
    let game = Game::new(&[("mono.ttf", epaint_default_fonts::HACK_REGULAR)]);
    let typeface = FontSource::load(&game.sim.service(), "mono.ttf", None).unwrap().to_typeface();
    let font = Font::new(FontFiles::default(), vec![typeface.into()]);
    let width = |text| font.layout(text, &TextOptions::default()).size().x;
    assert_eq!(width("ii"), width("WW"));
}

#[test]
fn no_mutation_of_a_file_panics() {
    let sources = [
        (super::gui::MENU, r#"{"type": "GUI", "file": "f.json"}"#),
        (super::particles::STREAM, r#"{"type": "PARTICLE", "file": "f.json"}"#),
        (BMFONT, r#"{"type": "MSDF_TEXT", "text": "AAB", "font": "f.json"}"#),
    ];
    let page = png(16, 16);
    let mut rng = Rng::new(9);
    let mut loaded = 0;
    for round in 0..150 {
        let (source, row) = sources[round % sources.len()];
        let mutated = replace_a_digit(source, &mut rng);

        let mut game = Game::new(&[("f.json", mutated.as_bytes()), ("page.png", &page)]);
        let entity = game.add("Thing", Vec3::ZERO, row);
        game.keys(&[UiKey::Next, UiKey::Activate]);
        game.ui.foreground(&game.sim);
        game.ui.world(&game.sim);
        Particles::default().update(&game.sim, 1.0, |_| (Vec3::ZERO, Quat::IDENTITY));

        let rows = game.sim.attachments(entity).rows().len();
        assert!(rows == 1 || !game.diagnostics().is_empty(), "{mutated} was dropped in silence");
        loaded += rows;
    }
    assert!(loaded > 20, "only {loaded} mutations got past the parser");
}

/// Replaces one digit of a JSON text with something that a parser or a range check could trip over.
fn replace_a_digit(source: &str, rng: &mut Rng) -> String {
    const REPLACEMENTS: [&str; 8] = ["0", "-1", "1e38", "99999", "1e-40", "null", "[]", "\""];
    let digits: Vec<usize> = source.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
    let at = digits[rng.below(digits.len() as u64) as usize];
    let replacement = REPLACEMENTS[rng.below(REPLACEMENTS.len() as u64) as usize];
    format!("{}{replacement}{}", &source[..at], &source[at + 1..])
}
