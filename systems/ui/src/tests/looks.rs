//! Grids, nine-patch images and tooltips.

use glam::{Vec2, vec2};

use super::{Game, assert_near};
use crate::{Quad, QuadShape, Rect, UiEvent, UiKey};

#[test]
fn a_grid_has_equal_columns_and_rows_as_tall_as_their_tallest() {
    let game = Game::with_controls(
        r#"{"anchor": "topLeft", "width": 320, "columns": 3, "gap": 10, "children": [
            {"name": "A", "height": 50}, {"name": "B"}, {"visible": false}, {"name": "C", "height": 20},
            {"name": "D", "height": 30}]}"#,
    );
    let cells = [("A", 0.0, 0.0, 50.0), ("B", 110.0, 0.0, 50.0), ("C", 220.0, 15.0, 20.0), ("D", 0.0, 60.0, 30.0)];
    for (name, x, y, height) in cells {
        let rect = game.rect(name);
        assert!(
            rect.min.abs_diff_eq(vec2(x, y), 0.01) && rect.size().abs_diff_eq(vec2(100.0, height), 0.01),
            "{name}: {rect:?}"
        );
    }
}

#[test]
fn a_grid_with_no_width_fits_its_cells() {
    let cells = [r#"{"width": 64, "height": 64}"#; 6].join(",");
    let game = Game::with_controls(&format!(
        r#"{{"name": "Bag", "anchor": "top", "columns": 4, "gap": 4, "children": [{cells}]}}"#
    ));
    assert_near(game.rect("Bag").size().x, 4.0 * 64.0 + 3.0 * 4.0);
    assert_near(game.rect("Bag").size().y, 2.0 * 64.0 + 4.0);
}

/// The pixel of a 30 by 20 image that the quads show at a point.
fn texel_at(quads: &[Quad], point: Vec2) -> Vec2 {
    let covering: Vec<_> = quads.iter().filter(|quad| quad.rect.intersection(quad.clip).contains(point)).collect();
    let [quad] = covering[..] else { panic!("{} patches cover {point}", covering.len()) };
    (quad.uv.min + quad.uv.size() * (point - quad.rect.min) / quad.rect.size()) * vec2(30.0, 20.0)
}

#[test]
fn a_nine_patch_keeps_its_corners_and_shrinks_them_only_when_they_do_not_fit() {
    let frame = |size: &str| {
        let frame =
            format!(r#"{{"anchor": "topLeft", "image": "frame.png", "slice": [4, 10], "sliceScale": 2, {size}}}"#);
        Game::with_controls(&frame).draw()
    };
    let quads = frame(r#""width": 400, "height": 100"#);
    assert_eq!(quads.len(), 9);
    let expected = [
        (vec2(10.0, 6.0), vec2(5.0, 3.0)),
        (vec2(200.0, 50.0), vec2(15.0, 10.0)),
        (vec2(398.0, 96.0), vec2(29.0, 18.0)),
    ];
    for (point, texel) in expected {
        assert!(texel_at(&quads, point).abs_diff_eq(texel, 0.01), "{point}");
    }

    let quads = frame(r#""width": 20, "height": 100"#);
    assert!(texel_at(&quads, vec2(5.0, 3.0)).abs_diff_eq(vec2(5.0, 3.0), 0.01));
}

const TIPS: &str = r#"{"anchor": "bottomRight", "tooltip": "lll", "padding": 20, "children": [
    {"type": "button", "name": "Own", "tooltip": "l", "width": 100, "height": 40, "enabled": false},
    {"type": "button", "name": "Plain", "width": 100, "height": 40}]}"#;

/// The letters of the tooltip, as nothing else has text.
fn letters(game: &Game) -> Vec<Rect> {
    game.draw().iter().filter(|quad| matches!(quad.shape, QuadShape::Glyph { .. })).map(|quad| quad.rect).collect()
}

#[test]
fn a_tooltip_comes_when_the_pointer_has_rested_and_stays_within_its_control() {
    let mut game = Game::with_controls(TIPS);
    let own = game.rect("Own").center();
    game.play([UiEvent::PointerMoved(own)]);
    game.wait(27);
    assert_eq!(letters(&game).len(), 0);
    game.wait(4);
    assert_eq!(letters(&game).len(), 1, "a disabled control can say why");

    game.play([UiEvent::PointerMoved(own + 5.0)]);
    assert_eq!(letters(&game).len(), 1);
    game.play([UiEvent::PointerMoved(vec2(1279.0, 719.0))]);
    assert_eq!(letters(&game).len(), 0);
    game.wait(31);
    let screen = Rect::new(Vec2::ZERO, vec2(1280.0, 720.0));
    assert_eq!(letters(&game).iter().filter(|letter| screen.contains(letter.max)).count(), 3);
}

#[test]
fn the_focus_shows_the_tooltip_of_the_nearest_control_that_has_one() {
    let mut game = Game::with_controls(TIPS);
    game.keys(&[UiKey::Next]);
    game.wait(31);
    assert_eq!(letters(&game).len(), 3);
}
