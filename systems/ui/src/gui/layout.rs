//! Places a GUI's controls, with taffy.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use taffy::prelude as css;
use taffy::{AvailableSpace, NodeId, TaffyTree};
use tickstone_appearance::Color;

use super::control::{Control, ControlKind};
use super::style::{Align, Anchor, Direction, Edges, Justify, Length};
use crate::text::{Font, TextAlign, TextBlock, TextOptions};
use crate::Rect;

/// The width of a toggle's switch, and the room that it takes before the label, in ems.
pub(super) const SWITCH_WIDTH: f32 = 1.8;
const SWITCH_ROOM: f32 = SWITCH_WIDTH + 0.5;

/// What layout needs to know of files.
pub(crate) trait Media {
    fn font(&mut self, path: Option<&str>) -> Rc<Font>;
    fn image_size(&mut self, path: &str) -> Option<Vec2>;
}

/// A visible control in its place.
pub(crate) struct Placed {
    pub control: Arc<Control>,
    pub style: Inherited,
    pub rect: Rect,
    /// `rect` without its border and padding.
    pub content: Rect,
    pub text: TextBlock,
    pub image_size: Option<Vec2>,
    /// The index after its last descendant.
    pub end: usize,
}

/// What a control takes from its parent unless it has its own.
#[derive(Clone)]
pub(crate) struct Inherited {
    pub font: Rc<Font>,
    pub font_size: f32,
    pub color: Color,
    pub accent: Color,
    pub outline: Color,
    pub opacity: f32,
    pub enabled: bool,
}

impl Inherited {
    fn base(media: &mut dyn Media) -> Self {
        let (color, accent, outline) = (Color::WHITE, super::ACCENT, Color::CLEAR);
        Self { font: media.font(None), font_size: 22.0, color, accent, outline, opacity: 1.0, enabled: true }
    }

    fn under(&self, control: &Control, media: &mut dyn Media) -> Self {
        Self {
            font: control.font.as_deref().map_or_else(|| self.font.clone(), |path| media.font(Some(path))),
            font_size: control.font_size.unwrap_or(self.font_size),
            color: control.color.unwrap_or(self.color),
            accent: control.accent.unwrap_or(self.accent),
            outline: control.outline.unwrap_or(self.outline),
            opacity: self.opacity * control.opacity,
            enabled: self.enabled && control.enabled,
        }
    }
}

impl Placed {
    /// The width before its text.
    pub fn text_indent(&self) -> f32 {
        if self.control.kind == ControlKind::Toggle { SWITCH_ROOM * self.style.font_size } else { 0.0 }
    }

    pub fn text_align(&self) -> TextAlign {
        let centred = !matches!(self.control.kind, ControlKind::Text | ControlKind::Toggle);
        self.control.text_align.unwrap_or(if centred { TextAlign::Center } else { TextAlign::Left })
    }

    fn set_text(&self, width: Option<f32>) -> TextBlock {
        let max_width = width.map(|width| (width - self.text_indent()) / self.style.font_size);
        self.style
            .font
            .layout(&self.control.text, &TextOptions { max_width, align: self.text_align(), ..TextOptions::default() })
    }

    /// The size of its content, given the sides that are already decided.
    fn measure(&self, known: css::Size<Option<f32>>, room: AvailableSpace) -> Vec2 {
        let em = self.style.font_size;
        let has_text = !self.control.text.is_empty();
        match (self.control.kind, self.image_size) {
            (ControlKind::Slider, _) => vec2(10.0, 1.2) * em,
            (ControlKind::Progress, _) => vec2(10.0, if has_text { 1.3 } else { 0.6 }) * em,
            (ControlKind::Image | ControlKind::Button, Some(size)) if !has_text => {
                size * known
                    .width
                    .map(|width| width / size.x)
                    .or(known.height.map(|height| height / size.y))
                    .unwrap_or(1.0)
            }
            (ControlKind::Panel | ControlKind::Image, _) if !has_text => Vec2::ZERO,
            _ => {
                let width = match room {
                    AvailableSpace::Definite(width) => Some(width),
                    AvailableSpace::MinContent => {
                        Some(self.style.font.widest_word(&self.control.text) * em + self.text_indent())
                    }
                    AvailableSpace::MaxContent => None,
                };
                self.set_text(width).size() * em + Vec2::X * self.text_indent()
            }
        }
    }
}

/// Lays out the visible controls under `root`, which fills `size`. Parents come before their children: drawing order.
pub(crate) fn lay_out(root: &Arc<Control>, size: Vec2, media: &mut dyn Media) -> Vec<Placed> {
    let mut builder = Builder { tree: TaffyTree::new(), placed: Vec::new(), media };
    builder.tree.disable_rounding();
    if root.visible {
        builder.solve(root, size).expect("every node was made by this tree");
    }
    builder.placed
}

struct Builder<'a> {
    /// A node's context is its index in `placed`.
    tree: TaffyTree<usize>,
    placed: Vec<Placed>,
    media: &'a mut dyn Media,
}

impl Builder<'_> {
    fn solve(&mut self, root: &Arc<Control>, size: Vec2) -> taffy::TaffyResult<()> {
        let base = Inherited::base(self.media);
        let node = self.add(root, &base)?;
        let size = css::Size { width: css::length(size.x), height: css::length(size.y) };
        self.tree.set_style(node, css::Style { size, ..self.tree.style(node)?.clone() })?;
        self.tree.compute_layout_with_measure(
            node,
            <css::Size<_> as css::TaffyMaxContent>::MAX_CONTENT,
            |inputs, _, index, style| {
                taffy::compute_leaf_layout(
                    inputs,
                    style,
                    |_, _| 0.0,
                    |known, room| {
                        let size = index.map_or(Vec2::ZERO, |index| self.placed[*index].measure(known, room.width));
                        css::Size { width: size.x, height: size.y }
                    },
                )
            },
        )?;
        self.read(node, Vec2::ZERO)
    }

    fn add(&mut self, control: &Arc<Control>, parent: &Inherited) -> taffy::TaffyResult<NodeId> {
        let (index, style) = (self.placed.len(), parent.under(control, self.media));
        self.placed.push(Placed {
            control: control.clone(),
            style: style.clone(),
            rect: Rect::default(),
            content: Rect::default(),
            text: TextBlock::default(),
            image_size: control.image.as_deref().and_then(|path| self.media.image_size(path)),
            end: index,
        });
        let node = self.tree.new_leaf_with_context(flex_style(control, style.font_size), index)?;
        for child in control.children.iter().filter(|child| child.visible) {
            let mut child_node = self.add(child, &style)?;
            if let Some(anchor) = child.anchor {
                child_node = self.tree.new_with_children(anchor_style(anchor), &[child_node])?;
            }
            self.tree.add_child(node, child_node)?;
        }
        self.placed[index].end = self.placed.len();
        Ok(node)
    }

    fn read(&mut self, node: NodeId, origin: Vec2) -> taffy::TaffyResult<()> {
        let layout = self.tree.layout(node)?;
        let mut corner = origin + vec2(layout.location.x, layout.location.y);
        if let Some(&index) = self.tree.get_node_context(node) {
            let placed = &mut self.placed[index];
            let inset = layout.padding + layout.border;
            corner += placed.control.offset;
            placed.rect = Rect::new(corner, vec2(layout.size.width, layout.size.height));
            placed.content = Rect {
                min: corner + vec2(inset.left, inset.top),
                max: placed.rect.max - vec2(inset.right, inset.bottom),
            };
            placed.text = placed.set_text(Some(placed.content.size().x));
        }
        self.tree.children(node)?.into_iter().try_for_each(|child| self.read(child, corner))
    }
}

fn flex_style(control: &Control, em: f32) -> css::Style {
    let fills = control.anchor == Some(Anchor::Fill);
    let dimension = |length| match length {
        Length::Auto => css::auto(),
        Length::Units(units) => css::length(units),
        Length::Percent(percent) => css::percent(percent / 100.0),
    };
    let default_padding =
        if control.kind == ControlKind::Button && !control.text.is_empty() { [0.4 * em, em] } else { [0.0; 2] };
    css::Style {
        position: css::Position::Relative,
        size: css::Size { width: dimension(control.width), height: dimension(control.height) },
        margin: sides(control.margin),
        padding: sides(control.padding.unwrap_or(Edges(std::array::from_fn(|side| default_padding[side % 2])))),
        border: sides(Edges([control.border; 4])),
        gap: css::length(control.gap),
        flex_grow: if fills && control.width == Length::Auto { 1.0 } else { control.grow },
        flex_shrink: if matches!(control.width, Length::Units(_)) || matches!(control.height, Length::Units(_)) {
            0.0
        } else {
            1.0
        },
        flex_wrap: if control.wrap { css::FlexWrap::Wrap } else { css::FlexWrap::NoWrap },
        flex_direction: match control.direction {
            Direction::Column => css::FlexDirection::Column,
            Direction::Row => css::FlexDirection::Row,
        },
        align_items: match control.align {
            Align::Stretch => css::AlignItems::STRETCH,
            Align::Start => css::AlignItems::START,
            Align::Center => css::AlignItems::CENTER,
            Align::End => css::AlignItems::END,
        },
        justify_content: match control.justify {
            Justify::Start => css::JustifyContent::START,
            Justify::Center => css::JustifyContent::CENTER,
            Justify::End => css::JustifyContent::END,
            Justify::SpaceBetween => css::JustifyContent::SPACE_BETWEEN,
        },
        ..css::Style::default()
    }
}

/// An anchored control sits alone in a box that covers its parent, and is aligned within that.
fn anchor_style(anchor: Anchor) -> css::Style {
    let justify_content = match anchor {
        Anchor::TopLeft | Anchor::Left | Anchor::BottomLeft | Anchor::Fill => css::JustifyContent::START,
        Anchor::Top | Anchor::Center | Anchor::Bottom => css::JustifyContent::CENTER,
        Anchor::TopRight | Anchor::Right | Anchor::BottomRight => css::JustifyContent::END,
    };
    let align_items = match anchor {
        Anchor::TopLeft | Anchor::Top | Anchor::TopRight => css::AlignItems::START,
        Anchor::Left | Anchor::Center | Anchor::Right => css::AlignItems::CENTER,
        Anchor::BottomLeft | Anchor::Bottom | Anchor::BottomRight => css::AlignItems::END,
        Anchor::Fill => css::AlignItems::STRETCH,
    };
    css::Style {
        position: css::Position::Absolute,
        inset: css::zero(),
        justify_content,
        align_items,
        ..css::Style::default()
    }
}

fn sides<T: css::FromLength>(Edges([top, right, bottom, left]): Edges) -> css::Rect<T> {
    css::Rect { top: css::length(top), right: css::length(right), bottom: css::length(bottom), left: css::length(left) }
}
