//! Places a block of controls, with taffy.
//!
//! A block stops at panels that scroll and at controls that follow an entity. What is inside those is laid out in
//! blocks of its own, so that it can move, or be left out, without the rest being laid out again.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use taffy::prelude as css;
use taffy::{AvailableSpace, NodeId, TaffyResult, TaffyTree};

use super::control::{Control, ControlKind};
use super::dropdown::widest_option;
use super::flexbox::{Flow, anchor_style, control_style};
use super::placed::{InheritedStyle, PlacedControl};
use super::style::{Anchor, Length};
use crate::rect::Rect;
use crate::text::{Font, FontFiles};

/// A scrolling panel that is given no size takes it from this many of its first children.
const SAMPLED_CHILDREN: usize = 16;
/// The most ems that it then takes in the direction in which it scrolls.
const NATURAL_SCROLL_LENGTH: f32 = 12.0;

/// What layout needs to know of files.
pub(crate) trait Media {
    /// A font of those of the files that load.
    fn font(&mut self, files: &FontFiles) -> Rc<Font>;

    /// The image's size in pixels, if it loads.
    fn image_size(&mut self, path: &str) -> Option<Vec2>;
}

/// What a block's controls are laid out in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    /// A box of this size, which the one control fills.
    Root(Vec2),
    /// A box of this size, in which each is at its anchor.
    Anchored(Vec2),
    /// A box of this size, with the one control at its own size in the top left corner.
    Follower(Vec2),
    /// A row or column of a scrolling panel whose content box has this size. Without one, nothing limits it.
    Line(Flow, Option<Vec2>),
}

/// Controls that were laid out together, measured from the corner of their [`Room`].
pub(super) struct Block {
    /// Parents come before their children: drawing order. A control that follows an entity only holds its place in
    /// the order here, with its parent's style.
    pub placed: Vec<PlacedControl>,
    pub size: Vec2,
}

/// Whether a visible child takes its place among its siblings.
pub(super) fn is_in_flow(child: &Control) -> bool {
    child.anchor.is_none() && child.follow.is_none()
}

/// `controls` are visible, and inherit `style`.
pub(super) fn lay_out(controls: &[Arc<Control>], room: Room, style: &InheritedStyle, media: &mut dyn Media) -> Block {
    let mut builder = LayoutBuilder { tree: TaffyTree::with_capacity(4), placed: Vec::new(), media };
    // Design units are not pixels, so whole numbers of them mean nothing.
    builder.tree.disable_rounding();
    let size = builder.build(controls, room, style).expect("every node was made by this tree");
    Block { placed: builder.placed, size }
}

struct LayoutBuilder<'a> {
    /// A control's node has its index in `placed` as its context. Boxes that only arrange others have none.
    tree: TaffyTree<usize>,
    placed: Vec<PlacedControl>,
    media: &'a mut dyn Media,
}

impl LayoutBuilder<'_> {
    /// Returns the size of the whole.
    fn build(&mut self, controls: &[Arc<Control>], room: Room, style: &InheritedStyle) -> TaffyResult<Vec2> {
        let root = match room {
            Room::Root(size) => {
                let root = self.add_control(&controls[0], style)?;
                self.restyle(root, |style| style.size = fixed_size(size))?;
                root
            }
            Room::Anchored(size) => {
                let root = self.new_box(size)?;
                self.add_children(root, Flow::of(&Control::default()), controls, style)?;
                root
            }
            Room::Follower(size) => {
                let root = self.new_box(size)?;
                let follower = self.add_control(&controls[0], style)?;
                let corner = self.tree.new_with_children(anchor_style(Anchor::TopLeft), &[follower])?;
                self.tree.add_child(root, corner)?;
                root
            }
            Room::Line(flow, view) => self.add_line(flow, view, controls, style)?,
        };
        self.solve(root)?;
        self.read_places(root, Vec2::ZERO)?;
        let size = self.tree.layout(root)?.size;
        Ok(vec2(size.width, size.height))
    }

    fn new_box(&mut self, size: Vec2) -> TaffyResult<NodeId> {
        let position = css::Position::Relative;
        self.tree.new_leaf(css::Style { position, size: fixed_size(size), ..css::Style::default() })
    }

    /// A line is as broad as its panel, and as long as its controls make it.
    fn add_line(
        &mut self,
        flow: Flow,
        view: Option<Vec2>,
        controls: &[Arc<Control>],
        style: &InheritedStyle,
    ) -> TaffyResult<NodeId> {
        let line = self.tree.new_leaf(flow.style())?;
        let nodes = self.add_children(line, flow, controls, style)?;
        let Some(view) = view else { return Ok(line) };

        let is_vertical = flow.axis() == 1;
        self.restyle(line, |style| {
            style.size = fixed_size(view);
            *along(&mut style.size, is_vertical) = css::auto();
        })?;
        // A percentage is of the panel, which the line is no measure of.
        for (control, node) in controls.iter().zip(nodes) {
            if let Length::Percent(percent) = if is_vertical { control.height } else { control.width } {
                let length = css::length(view[flow.axis()] * percent / 100.0);
                self.restyle(node, |style| *along(&mut style.size, is_vertical) = length)?;
            }
        }
        Ok(line)
    }

    /// Adds `control` and its visible descendants to the tree and to `placed`.
    fn add_control(&mut self, control: &Arc<Control>, parent_style: &InheritedStyle) -> TaffyResult<NodeId> {
        let index = self.placed.len();
        let style = self.inherit(control, parent_style);
        let mut placed = PlacedControl::new(control, style.clone(), index);
        placed.image_size = control.image.as_deref().and_then(|path| self.media.image_size(path));
        placed.natural_size = self.natural_size(control, &style);
        self.placed.push(placed);

        let node = self.tree.new_leaf_with_context(control_style(control, style.font_size), index)?;
        if !control.scrolls() {
            self.add_children(node, Flow::of(control), &control.children, &style)?;
        }
        self.placed[index].subtree_end = self.placed.len();
        Ok(node)
    }

    /// Returns the nodes of those that are in the flow.
    fn add_children(
        &mut self,
        parent: NodeId,
        flow: Flow,
        children: &[Arc<Control>],
        style: &InheritedStyle,
    ) -> TaffyResult<Vec<NodeId>> {
        let mut flowing = Vec::new();
        for child in children.iter().filter(|child| child.visible) {
            if child.follow.is_some() {
                self.placed.push(PlacedControl::new(child, style.clone(), self.placed.len()));
                continue;
            }
            let node = self.add_control(child, style)?;
            if let Some(anchor) = child.anchor {
                let cover = self.tree.new_with_children(anchor_style(anchor), &[node])?;
                self.tree.add_child(parent, cover)?;
                continue;
            }
            if flow.columns > 0 && child.height == Length::Auto {
                // It fills the height of its cell.
                self.restyle(node, |style| style.flex_grow = 1.0)?;
            }
            flowing.push(node);
        }

        if flow.columns > 0 {
            self.add_grid(parent, flow, &flowing)?;
        } else {
            for &node in &flowing {
                self.tree.add_child(parent, node)?;
            }
        }
        Ok(flowing)
    }

    fn add_grid(&mut self, parent: NodeId, flow: Flow, nodes: &[NodeId]) -> TaffyResult<()> {
        for row_nodes in nodes.chunks(flow.columns) {
            let row = self.tree.new_leaf(flow.grid_row_style())?;
            // The last row gets empty cells, so that its columns are as wide as those above.
            for column in 0..flow.columns {
                let content = row_nodes.get(column..=column).unwrap_or_default();
                let cell = self.tree.new_with_children(flow.grid_cell_style(), content)?;
                self.tree.add_child(row, cell)?;
            }
            self.tree.add_child(parent, row)?;
        }
        Ok(())
    }

    fn restyle(&mut self, node: NodeId, change: impl FnOnce(&mut css::Style)) -> TaffyResult<()> {
        let mut style = self.tree.style(node)?.clone();
        change(&mut style);
        self.tree.set_style(node, style)
    }

    fn inherit(&mut self, control: &Control, parent: &InheritedStyle) -> InheritedStyle {
        let mut font = parent.font.clone();
        if control.font.is_some() || !control.fallback_fonts.is_empty() {
            let mut files = font.files.clone();
            files.path = control.font.clone().or(files.path);
            if !control.fallback_fonts.is_empty() {
                files.fallbacks.clone_from(&control.fallback_fonts);
            }
            font = self.media.font(&files);
        }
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

    fn natural_size(&mut self, control: &Control, style: &InheritedStyle) -> Vec2 {
        if control.kind == ControlKind::Dropdown {
            return widest_option(control, style);
        }
        let has_both_sides = matches!((control.width, control.height), (Length::Units(_), Length::Units(_)));
        if !control.scrolls() || has_both_sides {
            return Vec2::ZERO;
        }

        let flow = Flow::of(control);
        let mut flowing = control.children.iter().filter(|child| child.visible && is_in_flow(child));
        let sample: Vec<_> = flowing.by_ref().take(SAMPLED_CHILDREN.max(flow.columns)).cloned().collect();
        let mut size = lay_out(&sample, Room::Line(flow, None), style, self.media).size;

        let longest = NATURAL_SCROLL_LENGTH * style.font_size;
        let is_all_measured = !flow.wrap && flowing.next().is_none();
        size[flow.axis()] = if is_all_measured { size[flow.axis()].min(longest) } else { longest };
        size
    }

    /// Runs taffy, which calls back for the size of each node that has no children.
    fn solve(&mut self, root: NodeId) -> TaffyResult<()> {
        let placed = &self.placed;
        let unlimited = css::Size { width: AvailableSpace::MaxContent, height: AvailableSpace::MaxContent };
        self.tree.compute_layout_with_measure(root, unlimited, |inputs, _, index, style| {
            let measure = |known, available| {
                let size = match index {
                    Some(index) => placed[*index].measure(known, available),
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
            placed.text = Rc::new(placed.lay_out_text(Some(placed.content.size().x)));
        }

        for child in self.tree.children(node)? {
            self.read_places(child, corner)?;
        }
        Ok(())
    }
}

fn fixed_size(size: Vec2) -> css::Size<css::Dimension> {
    css::Size { width: css::length(size.x), height: css::length(size.y) }
}

fn along(size: &mut css::Size<css::Dimension>, is_vertical: bool) -> &mut css::Dimension {
    if is_vertical { &mut size.height } else { &mut size.width }
}
