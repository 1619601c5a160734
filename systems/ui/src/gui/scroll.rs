//! Where a panel is scrolled to, and which of its children that shows.
//!
//! The children are cut into *lines*: one child, or one row of a grid. The position is a line and a distance into it,
//! so only the lines near the view are ever measured, and they may all have different sizes.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::control::Control;
use super::flexbox::Flow;
use super::layout::is_in_flow;
use super::placed::ScrollExtent;
use super::style::Justify;

/// Up to this many lines are all laid out, which makes the bar exact.
const SHORT_LIST_LINES: usize = 32;
/// In a longer list, this many are laid out beyond each end of the view, for the focus to move to.
const SPARE_LINES: usize = 2;
/// Fewer design units than this are taken for rounding, and not for something to scroll to.
pub(super) const SLACK: f32 = 0.05;

pub(crate) struct ScrollList {
    /// The panel as it was when its children were last sorted into the two lists below.
    panel: Arc<Control>,
    /// The indices of the visible children that scroll.
    flowing: Vec<usize>,
    /// The visible children that are anchored or follow an entity, and so do not.
    pub(super) fixed: Vec<Arc<Control>>,

    /// The line at the start of the view. The number of lines stands for the end of the list.
    line: usize,
    /// How far that line reaches out of the view. A move leaves any number here, until the next [`Self::settle`].
    into_line: f32,
    /// The offset at right angles to the list.
    pub(super) across: f32,
    is_at_end: bool,

    // What the last `settle` found.
    laid_out: Range<usize>,
    view_length: f32,
    mean_pitch: f32,
}

/// The result of [`ScrollList::settle`], along the list's axis.
pub(super) struct Settled {
    /// Each line that is laid out, with its distance from the start of the view.
    pub lines: Vec<(usize, f32)>,
    pub offset: f32,
    pub range: f32,
}

impl ScrollList {
    pub(super) fn new() -> Self {
        Self {
            panel: Arc::default(),
            flowing: Vec::new(),
            fixed: Vec::new(),
            line: 0,
            into_line: 0.0,
            across: 0.0,
            is_at_end: true,
            laid_out: 0..0,
            view_length: 0.0,
            mean_pitch: 0.0,
        }
    }

    /// The axis along which its lines follow each other: 0 for X, and 1 for Y.
    pub fn axis(&self) -> usize {
        self.flow().axis()
    }

    /// Brings more into view at the right and the bottom, or for negative numbers at the left and the top.
    pub fn scroll_by(&mut self, distance: Vec2) {
        let axis = self.axis();
        self.into_line += distance[axis];
        self.across += distance[1 - axis];
        self.is_at_end &= distance[axis] >= 0.0;
    }

    /// Scrolls along one axis to a fraction of the way, from where `extent` says that it is.
    pub fn scroll_to(&mut self, axis: usize, fraction: f32, extent: ScrollExtent) {
        let distance = extent.range[axis] * fraction.clamp(0.0, 1.0) - extent.offset[axis];
        if axis != self.axis() {
            self.across += distance;
        } else if fraction <= 0.0 {
            self.jump_to(0, 0.0);
        } else if fraction >= 1.0 {
            self.jump_to(self.line_count(), 0.0);
        } else if self.line_count() > SHORT_LIST_LINES && distance.abs() > self.view_length {
            // The lines on the way are skipped, and not measured.
            let lines = (self.into_line + distance) / self.mean_pitch;
            self.jump_to(
                self.line.saturating_add_signed(lines.floor() as isize),
                lines.rem_euclid(1.0) * self.mean_pitch,
            );
        } else {
            self.jump_to(self.line, self.into_line + distance);
        }
    }

    /// If the panel's child number `index` is not laid out, brings it to the nearer end of the view.
    pub fn jump_to_child(&mut self, index: usize) {
        let Ok(position) = self.flowing.binary_search(&index) else { return };
        let line = position / self.children_per_line();
        if line < self.laid_out.start {
            self.jump_to(line, 0.0);
        } else if line >= self.laid_out.end {
            self.jump_to(line + 1, -self.view_length - self.flow().gap);
        }
    }

    /// Takes the panel as it now is. The row at the start of the view stays there when others come or go before it.
    pub(super) fn update(&mut self, panel: &Arc<Control>) {
        if Arc::ptr_eq(&self.panel, panel) {
            return;
        }
        let first_shown = self.flowing.get(self.line.saturating_mul(self.children_per_line())).copied();
        let old = std::mem::replace(&mut self.panel, panel.clone());
        let has_same_rows = old.children.len() == panel.children.len()
            && old.columns == panel.columns
            && old.children.iter().zip(&panel.children).all(|(old, new)| is_same_row(old, new));
        if has_same_rows {
            return;
        }

        self.flowing.clear();
        self.fixed.clear();
        for (index, child) in panel.children.iter().enumerate().filter(|(_, child)| child.visible) {
            if is_in_flow(child) {
                self.flowing.push(index);
            } else {
                self.fixed.push(child.clone());
            }
        }

        // At the very start it stays there, so that rows which are put before the first are seen.
        if let Some(index) = first_shown
            && (self.line > 0 || self.into_line > 0.0)
            && let Some(position) = self.position_of(&old.children[index], index)
        {
            self.line = position / self.children_per_line();
        }
    }

    /// The children that make up a line.
    pub(super) fn line_controls(&self, line: usize) -> Vec<Arc<Control>> {
        let per_line = self.children_per_line();
        let indices = self.flowing.iter().skip(line * per_line).take(per_line);
        indices.map(|&index| self.panel.children[index].clone()).collect()
    }

    /// Keeps the position within the list, and finds the lines near the view. `length_of` measures a line.
    pub(super) fn settle(&mut self, view_length: f32, length_of: &mut dyn FnMut(&Self, usize) -> f32) -> Settled {
        let Flow { gap, justify, wrap, .. } = self.flow();
        let count = self.line_count();
        // Each line counts with the gap after it, so the view does too.
        let mut pitch_of = |list: &Self, line| length_of(list, line) + gap;
        let reach = view_length + gap;

        if self.line > count || self.is_at_end && justify == Justify::End && !wrap {
            self.jump_to(count, 0.0);
        }
        self.normalize(&mut pitch_of);
        let (mut end, mut covered) = self.fill(reach, &mut pitch_of);
        if covered < reach {
            self.into_line -= reach - covered;
            self.normalize(&mut pitch_of);
            (end, covered) = self.fill(reach, &mut pitch_of);
        }
        self.is_at_end = end == count && covered < reach + SLACK;

        let spare = if count <= SHORT_LIST_LINES { count } else { SPARE_LINES };
        self.laid_out = self.line.saturating_sub(spare)..count.min(end + spare);
        let mut lines = Vec::new();
        let mut length: f32 = 0.0;
        let mut before_view = self.into_line;
        for line in self.laid_out.clone() {
            lines.push((line, length));
            length += pitch_of(self, line);
            if line + 1 == self.line {
                before_view += length;
            }
        }

        let unused_room = if wrap { 0.0 } else { (reach - covered).max(0.0) };
        let start = unused_room * justify.fraction() - before_view;
        for (_, place) in &mut lines {
            *place += start;
        }

        // The lines that were not measured are taken to be like those that were.
        self.view_length = view_length;
        self.mean_pitch = (length / lines.len().max(1) as f32).max(SLACK);
        let before = self.laid_out.start as f32 * self.mean_pitch + before_view;
        let after = (count - self.laid_out.end) as f32 * self.mean_pitch + (length - before_view - reach);
        let offset = if before < SLACK { 0.0 } else { before };
        Settled { lines, offset, range: if self.is_at_end { offset } else { offset + after.max(0.0) } }
    }

    fn flow(&self) -> Flow {
        Flow::of(&self.panel)
    }

    /// Where children that wrap break into rows is not known until all are measured, so they make one line.
    fn children_per_line(&self) -> usize {
        let flow = self.flow();
        if flow.wrap { self.flowing.len().max(1) } else { flow.columns.max(1) }
    }

    fn line_count(&self) -> usize {
        self.flowing.len().div_ceil(self.children_per_line())
    }

    fn jump_to(&mut self, line: usize, into_line: f32) {
        self.line = line.min(self.line_count());
        self.into_line = into_line;
        self.is_at_end = false;
    }

    /// Where among the flowing children a row now is, which was child number `old_index`.
    fn position_of(&self, row: &Arc<Control>, old_index: usize) -> Option<usize> {
        let is_row = |index: usize| {
            let child = &self.panel.children[index];
            Arc::ptr_eq(child, row) || !row.name.is_empty() && child.name == row.name
        };
        match self.flowing.binary_search(&old_index) {
            Ok(position) if is_row(old_index) => Some(position),
            _ => self.flowing.iter().position(|&index| is_row(index)),
        }
    }

    /// Moves to the line that the position lies in.
    fn normalize(&mut self, pitch_of: &mut dyn FnMut(&Self, usize) -> f32) {
        while self.into_line < 0.0 && self.line > 0 {
            self.line -= 1;
            self.into_line += pitch_of(self, self.line);
        }
        self.into_line = self.into_line.max(0.0);
        while self.into_line > 0.0 && self.line < self.line_count() {
            let pitch = pitch_of(self, self.line);
            if self.into_line < pitch {
                break;
            }
            self.into_line -= pitch;
            self.line += 1;
        }
        if self.line == self.line_count() {
            self.into_line = 0.0;
        }
    }

    /// The line after the last that starts within `reach` of the view's start, and where that one would start.
    fn fill(&self, reach: f32, pitch_of: &mut dyn FnMut(&Self, usize) -> f32) -> (usize, f32) {
        let mut end = self.line;
        let mut covered = -self.into_line;
        while covered < reach && end < self.line_count() {
            covered += pitch_of(self, end);
            end += 1;
        }
        (end, covered)
    }
}

/// Whether `new` scrolls in the place where `old` did. Most rows of a list that has changed are not even read.
fn is_same_row(old: &Arc<Control>, new: &Arc<Control>) -> bool {
    Arc::ptr_eq(old, new) || is_in_flow(old) && is_in_flow(new) && old.visible == new.visible && old.name == new.name
}
