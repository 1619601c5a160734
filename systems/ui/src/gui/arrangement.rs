//! Puts a GUI's blocks together: the rows that its panels are scrolled to, and the controls that follow entities.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, vec2};

use super::block_cache::BlockCache;
use super::component::Gui;
use super::control::{Control, ControlKind};
use super::dropdown::{OPTIONS_PANEL, OpenDropdown};
use super::flexbox::Flow;
use super::layout::{Block, Media, Room};
use super::placed::{InheritedStyle, PlacedControl, ScrollExtent};
use super::scroll::{SLACK, ScrollList};
use super::style::{Anchor, Overflow};
use crate::rect::Rect;
use crate::text::Font;
use crate::theme::FOCUS_RING_MARGIN;

/// What a GUI is arranged in. Everything is in its own units.
pub(crate) struct Surroundings<'a> {
    pub size: Vec2,
    pub media: &'a mut dyn Media,
    /// The part of the GUI in which the world is seen.
    pub world_area: Rect,
    /// Where the entity that a control follows is drawn, if it is.
    pub locate: &'a dyn Fn(&Control) -> Option<Vec2>,
}

/// Where a GUI's controls are, and what the player has done to it that the simulation does not know of.
#[derive(Default)]
pub(crate) struct Arrangement {
    /// The controls that are in view or nearly so, each before its descendants.
    pub placed: Vec<PlacedControl>,
    /// The visible controls that follow an entity, each with where that was.
    pub followers: Vec<(Arc<Control>, Option<Vec2>)>,
    /// The index in `placed` at which the options of the open drop-down list start, or else its length.
    pub options_start: usize,
    pub dropdown: Option<OpenDropdown>,
    /// By the names of their panels. A hidden panel keeps its position.
    pub lists: BTreeMap<String, ScrollList>,
    blocks: BlockCache,
}

/// What a control takes from those around it, beside its style.
#[derive(Clone, Copy)]
struct Context {
    /// From the corner of its block to that of the GUI.
    shift: Vec2,
    clip: Rect,
    scrolled_by: Option<usize>,
    is_following: bool,
}

impl Context {
    const ROOT: Self = Self { shift: Vec2::ZERO, clip: Rect::EVERYWHERE, scrolled_by: None, is_following: false };
}

impl Arrangement {
    /// Places the controls anew. Only the blocks that have changed or have come into view are laid out.
    pub fn arrange(&mut self, gui: &Gui, around: &mut Surroundings) {
        self.placed.clear();
        self.followers.clear();
        if gui.root.visible {
            let style = InheritedStyle::with_font(Font::built_in());
            self.add_root(&gui.root, &style, around);
        }
        self.options_start = self.placed.len();
        self.add_options(around);

        self.blocks.sweep();
        let is_open = self.dropdown.is_some();
        self.lists.retain(|name, _| if name == OPTIONS_PANEL { is_open } else { gui.path_to(name).is_some() });
    }

    /// Takes effect with the next [`arrange`](Self::arrange).
    pub fn open_dropdown(&mut self, name: Arc<str>) {
        self.dropdown = Some(OpenDropdown::new(name));
    }

    /// The tree of the options that are open.
    pub fn options_root(&self) -> Option<&Arc<Control>> {
        self.dropdown.as_ref().map(|dropdown| &dropdown.root)
    }

    /// Call this when a font or an image has changed.
    pub fn forget_layouts(&mut self) {
        self.blocks = BlockCache::default();
    }

    #[cfg(test)]
    pub fn controls_laid_out(&self) -> usize {
        self.blocks.controls_laid_out
    }

    fn add_root(&mut self, root: &Arc<Control>, style: &InheritedStyle, around: &mut Surroundings) {
        let block = self.blocks.get(std::slice::from_ref(root), Room::Root(around.size), style, around.media);
        self.add_control(&block, 0, Context::ROOT, around);
    }

    /// Shows the options of the open drop-down list, or closes it if it has gone from view.
    fn add_options(&mut self, around: &mut Surroundings) {
        let Some(mut dropdown) = self.dropdown.take() else { return };
        let Some(list) = self.placed.iter().find(|placed| placed.control.name == *dropdown.name) else { return };
        if list.control.kind != ControlKind::Dropdown || list.control.options.is_empty() || !list.is_in_view() {
            return;
        }
        dropdown.update(list, around.size);
        let style = InheritedStyle { opacity: 1.0, ..list.style.clone() };
        self.add_root(&dropdown.root, &style, around);
        self.dropdown = Some(dropdown);
    }

    /// Adds the controls that start in this range of a block, with their descendants.
    fn add_siblings(&mut self, block: &Block, range: Range<usize>, context: Context, around: &mut Surroundings) {
        let mut index = range.start;
        while index < range.end {
            let sibling = &block.placed[index];
            if sibling.control.follow.is_some() {
                self.add_follower(sibling, context, around);
            } else {
                self.add_control(block, index, context, around);
            }
            index = sibling.subtree_end;
        }
    }

    fn add_control(&mut self, block: &Block, index: usize, context: Context, around: &mut Surroundings) {
        let source = &block.placed[index];
        let Context { shift, clip, scrolled_by, is_following } = context;
        let placed = PlacedControl { clip, scrolled_by, is_following, ..source.moved(shift) };

        let mut inner = context;
        if placed.control.overflow != Overflow::Visible {
            inner.clip = clip.intersection(placed.rect.grown(-placed.control.border));
        }
        let own_index = self.placed.len();
        self.placed.push(placed);
        if source.control.scrolls() {
            self.add_list(own_index, inner, around);
        } else {
            self.add_siblings(block, index + 1..source.subtree_end, inner, around);
        }
        self.placed[own_index].subtree_end = self.placed.len();
    }

    /// `marker` is what holds the follower's place in its parent's block.
    fn add_follower(&mut self, marker: &PlacedControl, context: Context, around: &mut Surroundings) {
        let control = &marker.control;
        let point = (around.locate)(control);
        self.followers.push((control.clone(), point));
        let Some(point) = point else { return };

        let room = Room::Follower(around.size);
        let block = self.blocks.get(std::slice::from_ref(control), room, &marker.style, around.media);
        let rect = block.placed[0].rect;
        let handle = rect.min + rect.size() * control.anchor.unwrap_or(Anchor::Bottom).fractions();
        let context = Context {
            shift: point + control.offset - handle,
            clip: context.clip.intersection(around.world_area),
            scrolled_by: None,
            is_following: true,
        };
        self.add_control(&block, 0, context, around);
    }

    /// Adds the children of the scrolling panel at `index` that are near its view.
    fn add_list(&mut self, index: usize, context: Context, around: &mut Surroundings) {
        let PlacedControl { control, style, rect, content, .. } = self.placed[index].clone();
        let mut list = self.lists.remove(&control.name).unwrap_or_else(ScrollList::new);
        list.update(&control);

        let flow = Flow::of(&control);
        let axis = flow.axis();
        let view = content.size().max(Vec2::ZERO);
        let mut block_of = |list: &ScrollList, line| {
            self.blocks.get(&list.line_controls(line), Room::Line(flow, Some(view)), &style, around.media)
        };
        let settled = list.settle(view[axis], &mut |list, line| block_of(list, line).size[axis]);
        let lines: Vec<_> = settled.lines.iter().map(|&(line, place)| (block_of(&list, line), place)).collect();

        let breadth = lines.iter().map(|(block, _)| breadth_of(block, 1 - axis)).fold(0.0, f32::max);
        let range_across = if breadth > view[1 - axis] + SLACK { breadth - view[1 - axis] } else { 0.0 };
        list.across = list.across.max(0.0).min(range_across);
        let vector = |along, across| if axis == 0 { vec2(along, across) } else { vec2(across, along) };
        self.placed[index].scroll =
            ScrollExtent { offset: vector(settled.offset, list.across), range: vector(settled.range, range_across) };

        let clip = context.clip.intersection(content.grown(FOCUS_RING_MARGIN));
        for (block, place) in lines {
            let shift = content.min + vector(place, -list.across);
            let context = Context { shift, clip, scrolled_by: Some(index), ..context };
            self.add_siblings(&block, 0..block.placed.len(), context, around);
        }
        if !list.fixed.is_empty() {
            let inside = rect.grown(-control.border);
            let block = self.blocks.get(&list.fixed, Room::Anchored(inside.size()), &style, around.media);
            self.add_siblings(&block, 0..block.placed.len(), Context { shift: inside.min, ..context }, around);
        }
        self.lists.insert(control.name.clone(), list);
    }
}

/// How far a line's own controls reach along an axis. An `offset` does not count, so a row can slide in.
fn breadth_of(line: &Block, axis: usize) -> f32 {
    let mut breadth: f32 = 0.0;
    let mut index = 0;
    while let Some(placed) = line.placed.get(index) {
        breadth = breadth.max((placed.rect.max - placed.control.offset)[axis]);
        index = placed.subtree_end;
    }
    breadth
}
