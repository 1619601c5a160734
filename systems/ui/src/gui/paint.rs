//! How each kind of control looks.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use super::control::ControlKind;
use super::placed::{PlacedControl, SWITCH_WIDTH};
use crate::canvas::{Canvas, TextStyle};
use crate::rect::Rect;
use crate::theme::{DISABLED_OPACITY, InteractionState};

const BUTTON_COLOR: Color = Color::rgb(0.035, 0.045, 0.075);
/// The colour of the unfilled part of a slider, a progress bar or a toggle.
const TRACK_COLOR: Color = Color([0.08, 0.09, 0.12, 0.9]);
// In design units.
const FOCUS_RING_MARGIN: f32 = 4.0;
const FOCUS_RING_WIDTH: f32 = 2.0;

/// Paints one control, without its children.
pub(crate) fn paint_control(canvas: &mut Canvas, placed: &PlacedControl, state: InteractionState) {
    let PlacedControl { control, style, .. } = placed;
    let first_quad = canvas.quads().len();
    let radius = corner_radius(placed);

    let border_color = control.border_color.unwrap_or(style.color);
    canvas.bordered(placed.rect, radius, background_color(placed, state), control.border, border_color);
    paint_image(canvas, placed, radius, state);
    match control.kind {
        ControlKind::Toggle => paint_switch(canvas, placed, state),
        ControlKind::Slider => paint_slider(canvas, placed, state),
        ControlKind::Progress => {
            let filled = placed.content.left_part(control.fraction());
            canvas.fill(filled, radius - control.border, style.accent);
        }
        ControlKind::Panel | ControlKind::Text | ControlKind::Image | ControlKind::Button => {}
    }
    paint_text(canvas, placed);

    if state.focused {
        let ring = placed.rect.grown(FOCUS_RING_MARGIN);
        canvas.bordered(ring, radius + FOCUS_RING_MARGIN, Color::CLEAR, FOCUS_RING_WIDTH, style.accent);
    }

    let opacity = if style.enabled { style.opacity } else { style.opacity * DISABLED_OPACITY };
    canvas.fade_from(first_quad, opacity);
}

fn corner_radius(placed: &PlacedControl) -> f32 {
    let em = placed.style.font_size;
    let default = match placed.control.kind {
        ControlKind::Button | ControlKind::Toggle | ControlKind::Slider | ControlKind::Progress => 0.3 * em,
        ControlKind::Panel | ControlKind::Text | ControlKind::Image => 0.0,
    };
    placed.control.radius.unwrap_or(default)
}

fn background_color(placed: &PlacedControl, state: InteractionState) -> Color {
    let control = &placed.control;
    match control.kind {
        ControlKind::Button => {
            let default = if control.image.is_some() { Color::CLEAR } else { BUTTON_COLOR };
            state.highlight(control.background.unwrap_or(default), placed.style.accent)
        }
        ControlKind::Progress => control.background.unwrap_or(TRACK_COLOR),
        _ => control.background.unwrap_or(Color::CLEAR),
    }
}

/// An image control keeps its image's proportions. Any other control stretches it out to its border.
fn paint_image(canvas: &mut Canvas, placed: &PlacedControl, radius: f32, state: InteractionState) {
    let control = &placed.control;
    let Some(path) = &control.image else { return };
    let Some(image_size) = placed.image_size else { return };

    if control.kind == ControlKind::Image {
        let tint = control.color.unwrap_or(Color::WHITE);
        canvas.image(placed.content.fitting(image_size), radius, path.clone(), tint);
    } else {
        let tint = state.highlight(Color::WHITE, placed.style.accent);
        canvas.image(placed.rect.grown(-control.border), radius, path.clone(), tint);
    }
}

fn paint_switch(canvas: &mut Canvas, placed: &PlacedControl, state: InteractionState) {
    let em = placed.style.font_size;
    let is_on = placed.control.is_on();

    let corner = vec2(placed.content.min.x, placed.content.center().y - em / 2.0);
    let track = Rect::new(corner, vec2(SWITCH_WIDTH, 1.0) * em);
    let track_color = if is_on { placed.style.accent } else { TRACK_COLOR };
    canvas.fill(track, em, state.highlight(track_color, Color::WHITE));

    let direction = if is_on { Vec2::X } else { Vec2::NEG_X };
    let knob_center = track.center() + direction * (SWITCH_WIDTH - 1.0) * em / 2.0;
    canvas.fill(Rect::around(knob_center, Vec2::splat(0.76 * em)), em, placed.style.color);
}

fn paint_slider(canvas: &mut Canvas, placed: &PlacedControl, state: InteractionState) {
    let style = &placed.style;
    let em = style.font_size;
    let travel = placed.slider_travel();

    let track = Rect::around(travel.center(), travel.size() * vec2(1.0, 0.3));
    let filled = track.left_part(placed.control.fraction());
    canvas.fill(track, em, TRACK_COLOR);
    canvas.fill(filled, em, style.accent);

    let knob = Rect::around(vec2(filled.max.x, travel.center().y), Vec2::splat(travel.size().y));
    canvas.fill(knob, em, state.highlight(style.color, style.accent));
}

/// Text is centred vertically, and placed horizontally by its alignment.
fn paint_text(canvas: &mut Canvas, placed: &PlacedControl) {
    let style = &placed.style;
    let indent = Vec2::X * placed.text_indent();
    let spare = placed.content.size() - placed.text.size() * style.font_size - indent;
    let corner = placed.content.min + indent + spare * vec2(placed.text_align().fraction(), 0.5);

    let text_style = TextStyle::outlined(style.color, style.outline);
    canvas.text_block(corner, style.font_size, &style.font, &placed.text, text_style);
}
