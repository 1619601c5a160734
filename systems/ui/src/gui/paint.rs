//! How each kind of control looks.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use super::control::ControlKind;
use super::layout::{Placed, SWITCH_WIDTH};
use crate::{Canvas, Ink, Rect};

const BUTTON: Color = Color::rgb(0.035, 0.045, 0.075);
const TRACK: Color = Color([0.08, 0.09, 0.12, 0.9]);
const DISABLED_OPACITY: f32 = 0.4;

/// What the player is doing with a control.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attention {
    pub hovered: bool,
    pub pressed: bool,
    pub focused: bool,
}

impl Attention {
    /// The colour of a surface under this attention.
    pub fn lit(self, color: Color, accent: Color) -> Color {
        color.mix(
            accent,
            if self.pressed {
                0.4
            } else if self.hovered || self.focused {
                0.12
            } else {
                0.0
            },
        )
    }
}

/// The line along which a slider's knob moves, with the knob's height.
pub(crate) fn slider_travel(placed: &Placed) -> Rect {
    let knob = placed.content.size().min_element().min(placed.style.font_size);
    Rect::around(placed.content.center(), vec2(placed.content.size().x - knob, knob))
}

pub(crate) fn paint(canvas: &mut Canvas, placed: &Placed, attention: Attention) {
    let Placed { control, style, rect, content, .. } = placed;
    let (first, em) = (canvas.quads().len(), style.font_size);
    let radius = control.radius.unwrap_or(match control.kind {
        ControlKind::Button | ControlKind::Toggle | ControlKind::Slider | ControlKind::Progress => 0.3 * em,
        ControlKind::Panel | ControlKind::Text | ControlKind::Image => 0.0,
    });
    let background = match control.kind {
        ControlKind::Button => attention.lit(
            control.background.unwrap_or(if control.image.is_some() { Color::CLEAR } else { BUTTON }),
            style.accent,
        ),
        ControlKind::Progress => control.background.unwrap_or(TRACK),
        _ => control.background.unwrap_or(Color::CLEAR),
    };
    canvas.bordered(*rect, radius, background, control.border, control.border_color.unwrap_or(style.color));

    if let (Some(path), Some(size)) = (&control.image, placed.image_size) {
        match control.kind {
            ControlKind::Image => {
                canvas.image(content.fitting(size), radius, path.clone(), control.color.unwrap_or(Color::WHITE))
            }
            _ => canvas.image(
                rect.grown(-control.border),
                radius,
                path.clone(),
                attention.lit(Color::WHITE, style.accent),
            ),
        }
    }
    match control.kind {
        ControlKind::Toggle => {
            let switch = Rect::new(vec2(content.min.x, content.center().y - em / 2.0), vec2(SWITCH_WIDTH, 1.0) * em);
            let (color, side) = if control.is_on() { (style.accent, 1.0) } else { (TRACK, -1.0) };
            canvas.fill(switch, em, attention.lit(color, Color::WHITE));
            let knob = switch.center() + Vec2::X * side * (SWITCH_WIDTH - 1.0) * em / 2.0;
            canvas.fill(Rect::around(knob, Vec2::splat(0.76 * em)), em, style.color);
        }
        ControlKind::Slider => {
            let travel = slider_travel(placed);
            let track = Rect::around(travel.center(), travel.size() * vec2(1.0, 0.3));
            let done = track.left_part(control.fraction());
            canvas.fill(track, em, TRACK);
            canvas.fill(done, em, style.accent);
            let knob = Rect::around(vec2(done.max.x, travel.center().y), Vec2::splat(travel.size().y));
            canvas.fill(knob, em, attention.lit(style.color, style.accent));
        }
        ControlKind::Progress => {
            canvas.fill(content.left_part(control.fraction()), radius - control.border, style.accent)
        }
        ControlKind::Panel | ControlKind::Text | ControlKind::Image | ControlKind::Button => {}
    }

    let spare = content.size() - placed.text.size() * em - Vec2::X * placed.text_indent();
    let corner = content.min + Vec2::X * placed.text_indent() + spare * vec2(placed.text_align().fraction(), 0.5);
    canvas.block(
        corner,
        em,
        &style.font,
        &placed.text,
        Ink { stroke: style.outline, stroke_outset: 0.55, ..style.color.into() },
    );

    if attention.focused {
        canvas.bordered(rect.grown(4.0), radius + 4.0, Color::CLEAR, 2.0, style.accent);
    }
    canvas.fade_from(first, style.opacity * if style.enabled { 1.0 } else { DISABLED_OPACITY });
}
