//! Places a GUI's controls, with taffy.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use taffy::prelude as css;
use taffy::{AvailableSpace, NodeId, TaffyResult, TaffyTree};
use tickstone_appearance::Color;

use super::control::Control;
use super::flexbox::{anchor_style, control_style};
use super::placed::{InheritedStyle, PlacedControl};
use crate::rect::Rect;
use crate::text::{Font, TextBlock};
use crate::theme::ACCENT;

const DEFAULT_FONT_SIZE: f32 = 22.0;

/// What layout needs to know of files.
pub(crate) trait Media {
    /// The font at `path`, or else the built-in one.
    fn font(&mut self, path: Option<&str>) -> Rc<Font>;

    /// The image's size in pixels, if it loads.
    fn image_size(&mut self, path: &str) -> Option<Vec2>;
}

/// Lays out the visible controls under `root`, which fills `size`. Parents come before their children: drawing order.
pub(crate) fn lay_out(root: &Arc<Control>, size: Vec2, media: &mut dyn Media) -> Vec<PlacedControl> {
    if !root.visible {
        return Vec::new();
    }
    let mut builder = LayoutBuilder { tree: TaffyTree::new(), placed: Vec::new(), media };
    // Design units are not pixels, so whole numbers of them mean nothing.
    builder.tree.disable_rounding();
    builder.build(root, size).expect("every node was made by this tree");
    builder.placed
}

struct LayoutBuilder<'a> {
    /// A control's node has its index in `placed` as its context. The box around an anchored control has none.
    tree: TaffyTree<usize>,
    placed: Vec<PlacedControl>,
    media: &'a mut dyn Media,
}

impl LayoutBuilder<'_> {
    fn build(&mut self, root: &Arc<Control>, size: Vec2) -> TaffyResult<()> {
        let default_style = InheritedStyle {
            font: self.media.font(None),
            font_size: DEFAULT_FONT_SIZE,
            color: Color::WHITE,
            accent: ACCENT,
            outline: Color::CLEAR,
            opacity: 1.0,
            enabled: true,
        };
        let root_node = self.add_nodes(root, &default_style)?;

        let mut root_style = self.tree.style(root_node)?.clone();
        root_style.size = css::Size { width: css::length(size.x), height: css::length(size.y) };
        self.tree.set_style(root_node, root_style)?;

        self.solve(root_node)?;
        self.read_places(root_node, Vec2::ZERO)
    }

    /// Adds `control` and its visible descendants to the tree and to `placed`.
    fn add_nodes(&mut self, control: &Arc<Control>, parent_style: &InheritedStyle) -> TaffyResult<NodeId> {
        let index = self.placed.len();
        let style = self.inherit(control, parent_style);
        self.placed.push(PlacedControl {
            control: control.clone(),
            style: style.clone(),
            rect: Rect::default(),
            content: Rect::default(),
            text: TextBlock::default(),
            image_size: control.image.as_deref().and_then(|path| self.media.image_size(path)),
            subtree_end: index,
        });

        let node = self.tree.new_leaf_with_context(control_style(control, style.font_size), index)?;
        for child in &control.children {
            if !child.visible {
                continue;
            }
            let mut child_node = self.add_nodes(child, &style)?;
            if let Some(anchor) = child.anchor {
                child_node = self.tree.new_with_children(anchor_style(anchor), &[child_node])?;
            }
            self.tree.add_child(node, child_node)?;
        }
        self.placed[index].subtree_end = self.placed.len();
        Ok(node)
    }

    fn inherit(&mut self, control: &Control, parent: &InheritedStyle) -> InheritedStyle {
        let font = match &control.font {
            Some(path) => self.media.font(Some(path)),
            None => parent.font.clone(),
        };
        InheritedStyle {
            font,
            font_size: control.font_size.unwrap_or(parent.font_size),
            color: control.color.unwrap_or(parent.color),
            accent: control.accent.unwrap_or(parent.accent),
            outline: control.outline.unwrap_or(parent.outline),
            opacity: parent.opacity * control.opacity,
            enabled: parent.enabled && control.enabled,
        }
    }

    /// Runs taffy, which calls back for the size of each node that has no children.
    fn solve(&mut self, root: NodeId) -> TaffyResult<()> {
        let placed = &self.placed;
        let unlimited = css::Size { width: AvailableSpace::MaxContent, height: AvailableSpace::MaxContent };
        self.tree.compute_layout_with_measure(root, unlimited, |inputs, _, index, style| {
            let measure = |known, available: css::Size<AvailableSpace>| {
                let size = match index {
                    Some(index) => placed[*index].measure(known, available.width),
                    None => Vec2::ZERO,
                };
                css::Size { width: size.x, height: size.y }
            };
            // The third argument resolves CSS `calc()` lengths, of which there are none.
            taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
        })
    }

    /// Copies taffy's results into `placed`. Taffy measures each node from its parent's corner.
    fn read_places(&mut self, node: NodeId, parent_corner: Vec2) -> TaffyResult<()> {
        let layout = self.tree.layout(node)?;
        let mut corner = parent_corner + vec2(layout.location.x, layout.location.y);

        if let Some(&index) = self.tree.get_node_context(node) {
            let placed = &mut self.placed[index];
            corner += placed.control.offset;
            placed.rect = Rect::new(corner, vec2(layout.size.width, layout.size.height));

            let inset = layout.padding + layout.border;
            placed.content = Rect {
                min: corner + vec2(inset.left, inset.top),
                max: placed.rect.max - vec2(inset.right, inset.bottom),
            };
            placed.text = placed.lay_out_text(Some(placed.content.size().x));
        }

        for child in self.tree.children(node)? {
            self.read_places(child, corner)?;
        }
        Ok(())
    }
}
