//! Real fonts, against HarfBuzz's own `hb-shape`. Debian has both, in `fonts-noto-core` and `libharfbuzz-bin`.

use std::process::Command;
use std::rc::Rc;

use glam::{Vec2, vec2};
use tickstone_appearance::Color;
use tickstone_assets::Assets;
use tickstone_sim::Rng;

use crate::Span;
use crate::text::{Font, FontFiles, FontSource, TextBlock, TextOptions, Typeface};

const UNITS_PER_EM: f32 = 1000.0;

fn path_of(family: &str) -> String {
    format!("/usr/share/fonts/truetype/noto/Noto{family}-Regular.ttf")
}

fn typeface(family: &str) -> Rc<Typeface> {
    let assets = Assets::memory([("font.ttf", std::fs::read(path_of(family)).unwrap())]);
    FontSource::load(&assets, "font.ttf", None).unwrap().to_typeface().into()
}

/// Each glyph's id and its place in font units, from left to right. Spaces are left out.
fn reference(family: &str, text: &str) -> Vec<(u32, Vec2)> {
    let shape = |text: &str| {
        let arguments = ["--no-glyph-names", "--ned", &path_of(family), text];
        let printed = String::from_utf8(Command::new("hb-shape").args(arguments).output().unwrap().stdout).unwrap();
        let mut glyphs = Vec::new();
        // Such as `[5|9@620,-30]`, in which Y grows upwards.
        for glyph in printed.trim().trim_matches(['[', ']']).split('|') {
            let (id, place) = glyph.split_once('@').unwrap_or((glyph, "0,0"));
            let (x, y) = place.split_once(',').unwrap();
            glyphs.push((id.parse::<u32>().unwrap(), vec2(x.parse().unwrap(), -y.parse::<f32>().unwrap())));
        }
        glyphs
    };
    let space = shape(" ")[0].0;
    shape(text).into_iter().filter(|&(id, _)| id != space).collect()
}

/// The glyphs of one typeface lie as the reference's do, measured from the first.
#[track_caller]
fn assert_matches(block: &TextBlock, typeface: usize, expected: &[(u32, Vec2)]) {
    let glyphs: Vec<_> = block.glyphs().iter().filter(|glyph| glyph.typeface == typeface).collect();
    let ids: Vec<_> = glyphs.iter().map(|glyph| glyph.id.unwrap()).collect();
    assert_eq!(ids, expected.iter().map(|&(id, _)| id).collect::<Vec<_>>());
    for (glyph, (_, place)) in glyphs.iter().zip(expected) {
        let ours = (glyph.pen - glyphs[0].pen) * UNITS_PER_EM;
        assert!(ours.abs_diff_eq(*place - expected[0].1, 0.1), "{glyph:?} is not at {place}");
    }
}

#[test]
#[ignore = "needs Noto fonts and hb-shape"]
fn glyphs_and_their_places_are_those_of_harfbuzz() {
    let samples = [
        ("SansArabic", "السَّلَامُ عَلَيْكُمْ، لا إله"),
        ("NaskhArabic", "پیچیده بِسْمِ الله"),
        ("SansHebrew", "שָׁלוֹם עוֹלָם"),
        ("SansDevanagari", "हिन्दी में क्षत्रिय कृष्ण धर्म की स्थिति।"),
        ("SansBengali", "বাংলা কৌতুক"),
        ("SansTamil", "தமிழ் கொடு"),
        ("SansThai", "น้ำที่ปู่"),
        ("Sans", "AVATAR To\u{323}\u{302}i q\u{301}"),
    ];
    for (family, text) in samples {
        let font = Font::new(FontFiles::default(), vec![typeface(family)]);
        assert_matches(&font.layout(text, &TextOptions::default()), 0, &reference(family, text));
    }
}

#[test]
#[ignore = "needs Noto fonts and hb-shape"]
fn words_in_fallback_fonts_are_shaped_whole_across_spans() {
    let typefaces = vec![Typeface::built_in(), typeface("SansArabic"), typeface("SansDevanagari")];
    let font = Font::new(FontFiles::default(), typefaces);
    let spans = [Span::new("مر"), Span::new("ح").with_color(Color::BLACK).with_bold(true), Span::new("با स्थिति")];
    let block = font.layout_spans("HP 100 ", &spans, &TextOptions { letter_spacing: 0.1, ..TextOptions::default() });
    assert_matches(&block, 1, &reference("SansArabic", "مرحبا"));
    assert_matches(&block, 2, &reference("SansDevanagari", "स्थिति"));
}

#[test]
#[ignore = "needs Noto fonts and hb-shape"]
fn the_caret_stops_inside_a_ligature_and_not_inside_a_syllable() {
    let font = Font::new(FontFiles::default(), vec![typeface("SansArabic"), typeface("SansDevanagari")]);
    let lam_alef = font.layout_line("لا");
    assert_eq!(lam_alef.caret_beside(0, false), "ل".len());
    assert!(lam_alef.caret_x("ل".len()) > 0.0 && lam_alef.caret_x("ل".len()) < lam_alef.caret_x(0));
    assert_eq!(font.layout_line("स्थिति").caret_beside(0, true), "स्थि".len());
}

#[test]
#[ignore = "needs Noto fonts and hb-shape"]
fn no_damage_to_a_fonts_rules_panics() {
    let mut rng = Rng::new(5);
    for (family, text) in [("SansArabic", "السَّلَامُ عَلَيْكُمْ (12)"), ("SansDevanagari", "क्षत्रिय कृष्ण धर्म स्थिति")]
    {
        let whole = std::fs::read(path_of(family)).unwrap();
        let tables = ttf_parser::RawFace::parse(&whole, 0).unwrap().table_records;
        let rules: Vec<_> = tables.into_iter().filter(|table| table.tag.to_bytes()[0] == b'G').collect();
        for _ in 0..100 {
            let mut damaged = whole.clone();
            for _ in 0..100 {
                let table = rules[rng.below(rules.len() as u64) as usize];
                damaged[table.offset as usize + rng.below(table.length.into()) as usize] = rng.below(256) as u8;
            }
            let source = FontSource::load(&Assets::memory([("font.ttf", damaged)]), "font.ttf", None).unwrap();
            let font = Font::new(FontFiles::default(), vec![source.to_typeface().into()]);
            assert!(font.layout(text, &TextOptions::default()).size().is_finite());
            assert!(font.layout_line(text).caret_near(1.0) <= text.len());
        }
    }
}

#[test]
#[ignore = "needs Noto fonts and hb-shape"]
fn an_endless_syllable_is_shaped() {
    let font = Font::new(FontFiles::default(), vec![typeface("SansDevanagari")]);
    let block = font.layout(&"क्".repeat(512), &TextOptions::default());
    assert!(block.glyphs().len() >= 256 && block.glyphs().iter().all(|glyph| glyph.id.is_some()));
}
