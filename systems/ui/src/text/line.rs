//! One line of text, with the places that a caret can be in it.

use std::ops::Range;

use glam::vec2;
use unicode_bidi::Level;
use unicode_segmentation::UnicodeSegmentation;

use super::font::Font;
use super::layout::{TextBlock, ruler_for};
use super::shape::{shape_paragraph, shown_part};
use super::span::SpanStyles;

/// Places in its text are counted in bytes, and `x` in ems from its left end.
pub(crate) struct TextLine {
    pub block: TextBlock,
    level: Level,
    /// In reading order.
    graphemes: Vec<PlacedGrapheme>,
    length: usize,
}

struct PlacedGrapheme {
    byte: usize,
    x: Range<f32>,
    level: Level,
}

impl Font {
    /// Lays text out on one line, with the spaces that end it. Its height and baseline do not depend on the text.
    pub fn layout_line(&self, text: &str) -> TextLine {
        let text = shown_part(text);
        let paragraph = shape_paragraph(self.typefaces(), text);
        let styles = SpanStyles::default();
        let ruler = ruler_for(&paragraph, &styles, 0.0);
        let all = 0..paragraph.clusters.len();

        let mut block = TextBlock::default();
        block.size = vec2(ruler.line_width(all.clone()), self.line_height());
        let mut left_edges = vec![0.0; all.len()];
        let pen = vec2(0.0, self.typeface(0).ascent());
        block.add_line(&paragraph, &ruler, all.clone(), pen, &mut |index, x| left_edges[index] = x);

        let starts: Vec<usize> = text.grapheme_indices(true).map(|(byte, _)| byte).collect();
        let starts_before = |byte: usize| starts.partition_point(|&start| start < byte);
        let mut graphemes: Vec<PlacedGrapheme> = Vec::new();
        for (index, cluster) in paragraph.clusters.iter().enumerate() {
            let left = left_edges[index];
            let width = if ruler.shows(index, &all) { cluster.advance } else { 0.0 };
            let inside = &starts[starts_before(cluster.text.start)..starts_before(cluster.text.end)];
            // A font may draw one grapheme as several clusters.
            if inside.is_empty()
                && let Some(last) = graphemes.last_mut()
            {
                last.x = last.x.start.min(left)..last.x.end.max(left + width);
            }
            // The letters of a ligature share its width.
            let share = width / inside.len().max(1) as f32;
            for (place, &byte) in inside.iter().enumerate() {
                let place = if cluster.level.is_rtl() { inside.len() - 1 - place } else { place };
                let start = left + share * place as f32;
                graphemes.push(PlacedGrapheme { byte, x: start..start + share, level: cluster.level });
            }
        }
        TextLine { block, level: paragraph.level, graphemes, length: text.len() }
    }
}

impl TextLine {
    pub fn is_right_to_left(&self) -> bool {
        self.level.is_rtl()
    }

    /// Where the caret is before this byte.
    ///
    /// At a change of direction the graphemes on its two sides lie apart. It stays with the one that is less deeply
    /// nested, and the ends of the text are the ends of the line. That gives each byte a place of its own.
    pub fn caret_x(&self, byte: usize) -> f32 {
        let count_before = self.graphemes.partition_point(|grapheme| grapheme.byte < byte);
        if count_before == 0 || count_before == self.graphemes.len() {
            let is_at_left = (count_before == 0) != self.is_right_to_left();
            return if is_at_left { 0.0 } else { self.block.size.x };
        }
        let (before, after) = (&self.graphemes[count_before - 1], &self.graphemes[count_before]);
        if before.level <= after.level {
            if before.level.is_rtl() { before.x.start } else { before.x.end }
        } else if after.level.is_rtl() {
            after.x.end
        } else {
            after.x.start
        }
    }

    /// The caret's place that is nearest to `x`.
    pub fn caret_near(&self, x: f32) -> usize {
        let nearest = self.caret_stops().into_iter().min_by(|a, b| (a.0 - x).abs().total_cmp(&(b.0 - x).abs()));
        nearest.map_or(0, |(_, byte)| byte)
    }

    /// The caret's next place on the screen, to the right or the left of `byte`.
    pub fn caret_beside(&self, byte: usize, is_rightwards: bool) -> usize {
        let stops = self.caret_stops();
        let Some(now) = stops.iter().position(|stop| stop.1 == byte) else { return byte.min(self.length) };
        let next = if is_rightwards { (now + 1).min(stops.len() - 1) } else { now.saturating_sub(1) };
        stops[next].1
    }

    /// The start of the grapheme that lies at `x`, or nearest to it.
    pub fn grapheme_at(&self, x: f32) -> usize {
        let distance = |grapheme: &PlacedGrapheme| (grapheme.x.start - x).max(x - grapheme.x.end);
        self.graphemes.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(0, |grapheme| grapheme.byte)
    }

    /// The stretches of the line that these bytes cover, from left to right. A change of direction makes several.
    pub fn stretches(&self, bytes: Range<usize>) -> Vec<Range<f32>> {
        let mut inside: Vec<_> = self.graphemes.iter().filter(|grapheme| bytes.contains(&grapheme.byte)).collect();
        inside.sort_by(|a, b| a.x.start.total_cmp(&b.x.start));

        let mut stretches: Vec<Range<f32>> = Vec::new();
        for grapheme in inside {
            match stretches.last_mut() {
                Some(last) if grapheme.x.start <= last.end + 1e-3 => last.end = last.end.max(grapheme.x.end),
                _ => stretches.push(grapheme.x.clone()),
            }
        }
        stretches
    }

    /// Each place that the caret can be, from left to right, with its byte.
    fn caret_stops(&self) -> Vec<(f32, usize)> {
        let bytes = self.graphemes.iter().map(|grapheme| grapheme.byte).chain([self.length]);
        let mut stops: Vec<_> = bytes.map(|byte| (self.caret_x(byte), byte)).collect();
        // The sort is stable, so the two sides of something with no width stay in reading order.
        if self.is_right_to_left() {
            stops.reverse();
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        stops
    }
}
