//! Divides a paragraph's clusters among lines.

use std::ops::Range;

use super::shape::{Cluster, ClusterKind};
use super::span::SpanStyles;
use super::typeface::BOLD_GROWTH;

/// Lets text fit a width that was measured from it and has since been scaled to pixels and back.
const WRAP_SLACK: f32 = 0.01;

/// Measures the clusters of one paragraph.
pub(super) struct Ruler<'a> {
    pub clusters: &'a [Cluster],
    /// The byte of the whole text at which the paragraph starts.
    pub start: usize,
    pub styles: &'a SpanStyles,
    pub letter_spacing: f32,
}

impl Ruler<'_> {
    /// The room that boldness takes on each side of a cluster.
    pub fn bold_margin(&self, cluster: &Cluster) -> f32 {
        if is_spaced(cluster) && self.styles.at(self.start + cluster.text.start).is_bold { BOLD_GROWTH } else { 0.0 }
    }

    pub fn width(&self, cluster: &Cluster) -> f32 {
        cluster.advance + 2.0 * self.bold_margin(cluster)
    }

    pub fn gap_after(&self, cluster: &Cluster) -> f32 {
        if is_spaced(cluster) { self.letter_spacing } else { 0.0 }
    }

    /// Whether the cluster at `index` takes any room in this line.
    pub fn shows(&self, index: usize, line: &Range<usize>) -> bool {
        let is_at_break = index + 1 == line.end && line.end < self.clusters.len();
        self.clusters[index].kind != ClusterKind::SoftHyphen || is_at_break
    }

    pub fn line_width(&self, line: Range<usize>) -> f32 {
        let mut width = 0.0;
        let mut gap = 0.0;
        for index in line.clone().filter(|&index| self.shows(index, &line)) {
            width += gap + self.width(&self.clusters[index]);
            gap = self.gap_after(&self.clusters[index]);
        }
        width
    }

    /// The clusters of each line, without the spaces that end it. There is at least one line.
    pub fn wrap(&self, max_width: Option<f32>) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        let mut start = 0;
        loop {
            let end = max_width.map_or(self.clusters.len(), |max_width| self.line_end(start, max_width));
            lines.push(self.trimmed(start..end));
            if end == self.clusters.len() {
                return lines;
            }
            start = end;
        }
    }

    /// The width of the widest part that no line break may divide.
    pub fn widest_word(&self) -> f32 {
        let mut widest: f32 = 0.0;
        let mut start = 0;
        for word in self.clusters.chunk_by(|_, next| !next.may_start_line) {
            widest = widest.max(self.line_width(self.trimmed(start..start + word.len())));
            start += word.len();
        }
        widest
    }

    fn trimmed(&self, mut line: Range<usize>) -> Range<usize> {
        while line.end > line.start && self.clusters[line.end - 1].kind == ClusterKind::Space {
            line.end -= 1;
        }
        line
    }

    /// Where the line that begins at `start` ends, after its spaces. Only a word that is longer than a line is broken.
    fn line_end(&self, start: usize, max_width: f32) -> usize {
        let mut pen = 0.0;
        let mut last_break = None;
        let mut has_room_for_break = true;
        for (index, cluster) in self.clusters.iter().enumerate().skip(start) {
            if index > start && cluster.may_start_line && has_room_for_break {
                last_break = Some(index);
            }
            let fits = pen + self.width(cluster) <= max_width + WRAP_SLACK;
            has_room_for_break = fits || cluster.kind != ClusterKind::SoftHyphen;
            if cluster.kind == ClusterKind::SoftHyphen {
                continue;
            }
            // The first cluster always stays, or wrapping would never end.
            if !fits && index > start && cluster.kind == ClusterKind::Ink && cluster.advance > 0.0 {
                return last_break.unwrap_or(index);
            }
            pen += self.width(cluster) + self.gap_after(cluster);
        }
        self.clusters.len()
    }
}

fn is_spaced(cluster: &Cluster) -> bool {
    !cluster.is_cursive && cluster.advance > 0.0
}
