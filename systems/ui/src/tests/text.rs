//! Where glyphs go: kerning, line breaks, direction, fallback fonts and spans.
//!
//! A letter that no font has is a box 0.6 em wide, so order and breaks can be tested in any script.

use glam::{Vec3, vec2};
use tickstone_appearance::Color;
use tickstone_sim::Rng;

use super::{Game, assert_near, png};
use crate::text::{Font, FontFiles, FontSource, Glyph, TextBlock, TextOptions};
use crate::{QuadShape, SimUi, Span, TextAlign};

// From the built-in font's own tables, as fontTools reads them: thousandths of an em.
const A: f32 = 0.641;
const V: f32 = 0.624;
const KERNING_A_V: f32 = -0.050;
const BOX: f32 = 0.6;
const RED: Color = Color::rgb(1.0, 0.0, 0.0);

/// It has alef, half an em wide, and brackets.
const HEBREW: &str = r#"{"info": {"size": 20}, "common": {"lineHeight": 40, "base": 30}, "pages": ["page.png"], "chars": [
    {"id": 1488, "x": 0, "y": 0, "width": 8, "height": 16, "xoffset": 0, "yoffset": 0, "xadvance": 10},
    {"id": 41, "x": 8, "y": 0, "width": 8, "height": 16, "xoffset": 0, "yoffset": 0, "xadvance": 10},
    {"id": 40, "x": 8, "y": 0, "width": 8, "height": 16, "xoffset": 0, "yoffset": 0, "xadvance": 10}]}"#;

fn lay_out(text: &str) -> TextBlock {
    Font::built_in().layout(text, &TextOptions::default())
}

/// The visible characters of each line, from left to right.
fn lines(text: &str, max_width: f32) -> Vec<String> {
    let block = Font::built_in().layout(text, &TextOptions { max_width: Some(max_width), ..TextOptions::default() });
    let mut lines = Vec::new();
    for line in block.glyphs().chunk_by(|a, b| a.pen.y == b.pen.y) {
        assert!(line.is_sorted_by(|a, b| a.pen.x <= b.pen.x));
        lines.push(line.iter().map(|glyph| text[glyph.byte..].chars().next().unwrap()).collect());
    }
    lines
}

fn game_with_fonts(gui: &str) -> Game {
    Game::new(&[
        ("ui/hud.json", gui.as_bytes()),
        ("ui/hebrew.json", HEBREW.as_bytes()),
        ("ui/page.png", &png(16, 16)),
        ("ui/mono.ttf", epaint_default_fonts::HACK_REGULAR),
    ])
}

#[test]
fn a_pair_is_kerned_as_the_font_says() {
    let block = lay_out("AV");
    assert!((block.glyphs()[1].pen.x - (A + KERNING_A_V)).abs() < 1e-6);
    assert!((block.size().x - (A + KERNING_A_V + V)).abs() < 1e-6);
}

#[test]
fn latin_letters_stay_apart() {
    assert_eq!(lay_out("office").glyphs().len(), 6);
}

#[test]
fn a_combining_accent_joins_its_letter() {
    let glyphs = |text| lay_out(text).glyphs().iter().map(|glyph| (glyph.id, glyph.pen)).collect::<Vec<_>>();
    assert_eq!(glyphs("e\u{301}и\u{306}"), glyphs("éй"));
}

#[test]
fn the_built_in_font_has_accents_greek_and_cyrillic() {
    for glyph in lay_out("ñΩж").glyphs() {
        assert!(matches!(Font::built_in().typeface(0).glyph(glyph.id), Glyph::Field { .. }), "{glyph:?}");
    }
}

#[test]
fn controls_and_joiners_take_no_room_and_a_tab_is_four_spaces() {
    assert_eq!(lay_out("H\u{7}\u{200b}\u{200d}\u{feff}\u{ad}H\u{fe0f}").size(), lay_out("HH").size());
    assert_near(lay_out("H\tH").size().x, lay_out("H    H").size().x);
}

#[test]
fn lines_wrap_between_words_and_within_only_an_overlong_one() {
    assert_eq!(lines("HH HH HH", 3.1), ["HHHH", "HH"]);
    assert_eq!(lines("HH-HHH", 2.5), ["HH-", "HHH"]);
    assert_eq!(lines("HHHHH", 1.5), ["HH", "HH", "H"]);
    assert_eq!(lines("HH", 0.0), ["H", "H"]);
    assert_eq!(lines("H\r\nH\u{2028}H", 9.0), ["H", "H", "H"]);
}

#[test]
fn lines_break_only_where_uax_14_allows() {
    // No line starts with a full stop or a small kana, or ends with an opening bracket.
    assert_eq!(lines("あいうえおかきくけこ。さし", 10.0 * BOX), ["あいうえおかきくけ", "こ。さし"]);
    assert_eq!(lines("あいきょう", 3.0 * BOX), ["あい", "きょう"]);
    assert_eq!(lines("あい「う」", 3.0 * BOX), ["あい", "「う」"]);
    // Japanese fills the line that a Latin word starts.
    assert_eq!(lines("H あいうえ", 2.2), ["Hあい", "うえ"]);
    // Nor does one start with an exclamation mark, or within a word that is glued or a negative number.
    assert_eq!(lines("H HH !", 2.4), ["H", "HH!"]);
    assert_eq!(lines("H H\u{a0}H", 2.0), ["H", "HH"]);
    assert_eq!(lines("HH -11", 2.6), ["HH", "-11"]);
}

#[test]
fn a_soft_hyphen_shows_only_at_a_break() {
    assert_eq!(lines("HH\u{ad}HH", 9.0), ["HHHH"]);
    assert_eq!(lines("HH\u{ad}HH", 2.2), ["HH\u{ad}", "HH"]);
    let options = TextOptions { max_width: Some(2.2), ..TextOptions::default() };
    assert_eq!(Font::built_in().layout("HH\u{ad}HH", &options).glyphs()[2].id, lay_out("-").glyphs()[0].id);
}

#[test]
fn each_line_is_ordered_as_uax_9_says() {
    assert_eq!(lines("ab אבג cd", 99.0), ["abגבאcd"]);
    assert_eq!(lines("אבג 12 ab ד!", 99.0), ["!דab12גבא"]);
    // Lines are broken in reading order, and turned round afterwards.
    assert_eq!(lines("אב גד הו", 3.0), ["דגבא", "וה"]);
    // Each paragraph has its own direction.
    assert_eq!(lines("a!\nא!", 99.0), ["a!", "!א"]);
}

#[test]
fn a_bracket_is_mirrored_in_right_to_left_text() {
    let leftmost = |font: &Font, text| font.layout(text, &TextOptions::default()).glyphs()[0].id;
    assert_eq!(leftmost(&Font::built_in(), "א(א)"), leftmost(&Font::built_in(), "("));

    let game = game_with_fonts("");
    let typeface = FontSource::load(&game.sim.service(), "ui/hebrew.json", None).unwrap().to_typeface();
    let hebrew = Font::new(FontFiles::default(), vec![typeface.into()]);
    assert_eq!(leftmost(&hebrew, "א("), Some(')'.into()));
}

#[test]
fn a_short_line_is_aligned_within_the_longest() {
    let cases = [(TextAlign::Left, 0.0), (TextAlign::Center, (A - V) / 2.0), (TextAlign::Right, A - V)];
    for (align, expected) in cases {
        let block = Font::built_in().layout("A\nV ", &TextOptions { align, ..TextOptions::default() });
        assert!((block.glyphs()[1].pen.x - expected).abs() < 1e-6, "{align:?}");
    }
}

#[test]
fn a_text_control_starts_at_the_side_that_it_is_read_from() {
    let left_of = |text: &str, more: &str| {
        let control = format!(r#"{{"type": "text", "text": "{text}", "anchor": "topLeft", "width": 200{more}}}"#);
        Game::with_controls(&control).draw()[0].rect.min.x
    };
    assert!(left_of("a", "") < 5.0);
    assert!(left_of("א", "") > 185.0);
    assert!(left_of("א", r#", "textAlign": "left""#) < 5.0);
}

#[test]
fn letter_spacing_leaves_joined_scripts_whole() {
    let options = TextOptions { letter_spacing: 1.0, ..TextOptions::default() };
    assert_near(Font::built_in().layout("אב", &options).size().x, 2.0 * BOX + 1.0);
    assert_near(Font::built_in().layout("سل", &options).size().x, 2.0 * BOX);
}

#[test]
fn fallback_fonts_are_inherited_and_serve_only_the_letters_that_are_missing() {
    let gui = r#"{"fontSize": 20, "fallbackFonts": ["hebrew.json"], "controls": [{"align": "start", "children": [
        {"type": "text", "name": "Latin", "text": "A"},
        {"type": "text", "name": "Both", "text": "Aא"},
        {"type": "text", "name": "Mono", "text": "א", "font": "mono.ttf"},
        {"type": "text", "name": "Own", "text": "א", "fallbackFonts": ["mono.ttf"]},
        {"type": "text", "name": "Last resort", "text": "A", "font": "hebrew.json"}]}]}"#;
    let mut game = game_with_fonts(gui);
    game.add("Hud", Vec3::ZERO, r#"{"type": "GUI", "file": "ui/hud.json"}"#);
    game.assert_no_diagnostics();

    for (name, ems) in [("Latin", A), ("Both", A + 0.5), ("Mono", 0.5), ("Own", BOX), ("Last resort", A)] {
        assert_near(game.rect(name).size().x, 20.0 * ems);
    }
    // Only a line that uses the taller font grows.
    assert_near(game.rect("Latin").size().y, 20.0 * Font::built_in().line_height());
    assert_near(game.rect("Both").size().y, 40.0);
}

#[test]
fn a_fallback_that_does_not_load_warns_and_the_rest_serve() {
    let mut game = game_with_fonts(r#"{"fallbackFonts": ["lost.ttf"], "controls": []}"#);
    game.add("Hud", Vec3::ZERO, r#"{"type": "GUI", "file": "ui/hud.json"}"#);
    game.add(
        "Sign",
        Vec3::ZERO,
        r#"{"type": "MSDF_TEXT", "text": "א", "fallbackFonts": ["no.ttf", "ui/hebrew.json"]}"#,
    );
    let report = game.diagnostics().join("\n");
    assert!(report.contains("lost.ttf") && report.contains("no.ttf"), "{report}");
    assert_eq!(game.ui.world(&game.sim).sheets[0].canvas.bounds().size(), vec2(0.5, 2.0));
}

#[test]
fn spans_follow_the_text_in_their_own_colours_and_weights() {
    let spans = r#"[{"text": "H", "color": [1, 0, 0]}, {"text": "H", "bold": true}]"#;
    let game = Game::with_controls(&format!(r#"{{"type": "text", "text": "H", "spans": {spans}}}"#));
    let quads = game.draw();
    assert_eq!(quads.iter().map(|quad| quad.fill).collect::<Vec<_>>(), [Color::WHITE, RED, Color::WHITE]);

    let levels: Vec<f32> = (quads.iter())
        .map(|quad| match quad.shape {
            QuadShape::Glyph { fill_level, .. } => fill_level,
            QuadShape::Box { .. } => panic!("there are only letters"),
        })
        .collect();
    assert!(levels[0] == levels[1] && levels[2] < levels[1], "a lower contour lies further out: {levels:?}");
}

#[test]
fn a_change_of_colour_moves_no_glyph_and_makes_no_break() {
    let options = TextOptions { max_width: Some(2.0), ..TextOptions::default() };
    let pens = |block: TextBlock| block.glyphs().iter().map(|glyph| glyph.pen).collect::<Vec<_>>();
    let spans = [Span::new("A"), Span::new("V").with_color(RED)];
    let font = Font::built_in();
    assert_eq!(pens(font.layout_spans("V ", &spans, &options)), pens(font.layout("V AV", &options)));
}

#[test]
fn what_looks_like_markup_is_shown_letter_for_letter() {
    let typed = "[b]<color=red>{x}**\\n&lt;";
    let mut game = Game::with_controls(r#"{"type": "text", "name": "Chat"}"#);
    game.sim.edit_control("Chat", |chat| chat.spans = vec![Span::new(typed)]).unwrap();
    let quads = game.draw();
    assert_eq!(quads.len(), typed.len());
    assert!(quads.iter().all(|quad| quad.fill == Color::WHITE && quad.shape == quads[0].shape));
}

#[test]
fn a_label_has_spans_too() {
    let mut game = Game::new(&[]);
    game.add("Sign", Vec3::ZERO, r#"{"type": "MSDF_TEXT", "spans": [{"text": "H", "color": [1, 0, 0]}]}"#);
    game.assert_no_diagnostics();
    assert_eq!(game.ui.world(&game.sim).sheets[0].canvas.quads()[0].fill, RED);
}

#[test]
fn only_the_start_of_a_huge_text_is_shown() {
    let huge = "H".repeat(20_000);
    let block = Font::built_in().layout_spans(&huge, &[Span::new(huge.clone())], &TextOptions::default());
    assert_eq!(block.glyphs().len(), 16_384);
}

#[test]
fn no_mixture_of_scripts_and_controls_panics_or_hides_a_place_from_the_caret() {
    let alphabet: Vec<char> =
        "aV1 -(\t\r\n\u{1c}\u{85}\u{ad}\u{301}\u{200d}\u{202e}\u{202c}\u{2067}\u{2069}אسل\u{64e}\u{600}क्षि。あ👩🇸"
            .chars()
            .collect();
    let font = Font::built_in();
    let mut rng = Rng::new(3);
    for _ in 0..400 {
        let text: String = (0..rng.below(12)).map(|_| alphabet[rng.below(alphabet.len() as u64) as usize]).collect();
        let block = font.layout(&text, &TextOptions { max_width: Some(1.5), ..TextOptions::default() });
        assert!(block.size().is_finite() && font.widest_word(&text, &[]) >= 0.0, "{text:?}");

        let line = font.layout_line(&text);
        let mut visited = vec![0];
        for is_rightwards in [false, true] {
            for _ in 0..12 {
                visited.push(line.caret_beside(visited[visited.len() - 1], is_rightwards));
            }
        }
        for (byte, _) in unicode_segmentation::UnicodeSegmentation::grapheme_indices(&*text, true) {
            assert!(visited.contains(&byte), "{byte} of {text:?}");
        }
    }
}

#[test]
fn a_field_is_inside_on_a_stem_and_outside_in_a_counter() {
    let glyph = Font::built_in().typeface(0).glyph(lay_out("H").glyphs()[0].id);
    let Glyph::Field { page, uv, .. } = glyph else { panic!("H has an outline") };
    // The distance is the median of the three colour channels.
    let value = |x: f32, y: f32| {
        let texel = ((uv.min + uv.size() * vec2(x, y)) * page.size().as_vec2()).as_uvec2();
        let start = (texel.y * page.size().x + texel.x) as usize * 4;
        let mut channels = page.texels()[start..start + 3].to_vec();
        channels.sort_unstable();
        channels[1]
    };

    // A line across the upper half of an H crosses its two stems.
    let row: Vec<bool> = (0..100).map(|x| value(x as f32 / 100.0, 0.3) > 127).collect();
    let runs: Vec<bool> = row.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
    assert_eq!(runs, [false, true, false, true, false]);
}
