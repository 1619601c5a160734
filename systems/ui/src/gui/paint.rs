//! How each kind of control looks.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use super::control::ControlKind;
use super::dropdown::paint_arrow;
use super::nine_patch::paint_nine_patch;
use super::placed::{ARROW_ROOM, PlacedControl, SWITCH_WIDTH};
use super::style::Overflow;
use super::text_field::paint_resting_field;
use crate::canvas::{Canvas, TextStyle};
use crate::rect::Rect;
use crate::theme::{DISABLED_OPACITY, FOCUS_RING_MARGIN, InteractionState, TRACK_COLOR};

/// In design units.
const FOCUS_RING_WIDTH: f32 = 2.0;

/// Paints one control, without its children. The text of a field that has the focus is left out too.
pub(crate) fn paint_control(canvas: &mut Canvas, placed: &PlacedControl, state: InteractionState) {
    let PlacedControl { control, style, .. } = placed;
    let first_quad = canvas.quads().len();
    let radius = control.radius_or_default(style.font_size);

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
        ControlKind::Dropdown => paint_arrow(canvas, placed),
        ControlKind::Panel | ControlKind::Text | ControlKind::Image | ControlKind::Button | ControlKind::TextField => {}
    }
    if !control.is_text_field() {
        canvas.clipped(text_clip(placed), |canvas| paint_text(canvas, placed));
    } else if !state.focused {
        paint_resting_field(canvas, placed);
    }

    let opacity = if style.enabled { style.opacity } else { style.opacity * DISABLED_OPACITY };
    canvas.fade_from(first_quad, opacity);
}

/// A ring shows what has the focus, and more faintly what a dragged thing could be dropped on.
pub(crate) fn paint_ring(canvas: &mut Canvas, placed: &PlacedControl, state: InteractionState) {
    let opacity = if state.focused || state.awaits_drop && state.hovered {
        1.0
    } else if state.awaits_drop {
        0.3
    } else {
        return;
    };
    let ring = placed.rect.grown(FOCUS_RING_MARGIN);
    let radius = placed.control.radius_or_default(placed.style.font_size) + FOCUS_RING_MARGIN;
    let color = placed.style.accent.faded(opacity * placed.style.opacity);
    canvas.clipped(placed.clip, |canvas| canvas.bordered(ring, radius, Color::CLEAR, FOCUS_RING_WIDTH, color));
}

fn background_color(placed: &PlacedControl, state: InteractionState) -> Color {
    let background = placed.control.background_or_default();
    match placed.control.kind {
        ControlKind::Button | ControlKind::Dropdown => state.highlight(background, placed.style.accent),
        _ => background,
    }
}

/// An image control keeps its image's proportions. Any other control stretches it out to its border.
fn paint_image(canvas: &mut Canvas, placed: &PlacedControl, radius: f32, state: InteractionState) {
    let control = &placed.control;
    let Some(path) = &control.image else { return };
    let Some(image_size) = placed.image_size else { return };

    let (rect, tint) = if control.kind == ControlKind::Image {
        let rect = if control.slice.is_some() { placed.content } else { placed.content.fitting(image_size) };
        (rect, control.color.unwrap_or(Color::WHITE))
    } else if control.is_interactive() {
        (placed.rect.grown(-control.border), state.highlight(Color::WHITE, placed.style.accent))
    } else {
        (placed.rect.grown(-control.border), Color::WHITE)
    };
    if control.slice.is_some() {
        paint_nine_patch(canvas, control, image_size, rect, radius, tint);
    } else {
        canvas.image(rect, radius, path.clone(), tint);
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

/// What its own text is cut off at.
fn text_clip(placed: &PlacedControl) -> Rect {
    if placed.control.kind == ControlKind::Dropdown {
        let arrow_start = placed.content.max.x - ARROW_ROOM * placed.style.font_size;
        Rect { min: placed.rect.min, max: vec2(arrow_start + 1.0, placed.rect.max.y) }
    } else if placed.control.overflow == Overflow::Visible {
        Rect::EVERYWHERE
    } else {
        placed.rect.grown(-placed.control.border)
    }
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
