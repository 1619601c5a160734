//! Cutting a face into triangles.

use glam::{Vec2, Vec3};

/// Ear clipping can take cubic time, so a concave face with more corners than this becomes a fan.
const MAX_CONCAVE_CORNERS: usize = 1024;

/// The face's normal, as long as twice its area.
pub(super) fn area_normal(outline: &[Vec3]) -> Vec3 {
    outline[1..].windows(2).map(|edge| (edge[0] - outline[0]).cross(edge[1] - outline[0])).sum()
}

/// Gives exactly `outline.len() - 2` triangles, which cover a simple face, concave or not, and nothing else.
pub(super) fn triangulate(outline: &[Vec3], normal: Vec3, mut emit: impl FnMut([usize; 3])) {
    if outline.len() == 3 {
        emit([0, 1, 2]);
        return;
    }

    // Project the face onto its own plane, where it winds anticlockwise.
    let (across, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    let mut points = Vec::with_capacity(outline.len());
    for &corner in outline {
        let offset = corner - outline[0];
        points.push(Vec2::new(offset.dot(across), offset.dot(up)));
    }

    let mut polygon = Polygon { points, remaining: (0..outline.len()).collect() };
    if outline.len() <= MAX_CONCAVE_CORNERS && polygon.is_concave() {
        let mut search_start = 0;
        while polygon.remaining.len() > 3 {
            // Only a face that crosses itself has no ear.
            let Some(ear) = polygon.find_ear(search_start) else {
                break;
            };
            emit(polygon.triangle_at(ear));
            polygon.remaining.remove(ear);
            search_start = ear;
        }
    }

    // What remains becomes a fan, which is exact for a convex face.
    let remaining = &polygon.remaining;
    for edge in remaining[1..].windows(2) {
        emit([remaining[0], edge[0], edge[1]]);
    }
}

/// A flat polygon whose corners are clipped off one by one.
struct Polygon {
    points: Vec<Vec2>,
    /// The corners that have not been clipped, as indices into `points`.
    remaining: Vec<usize>,
}

impl Polygon {
    /// The remaining corner at `position`, between its two neighbours.
    fn triangle_at(&self, position: usize) -> [usize; 3] {
        let count = self.remaining.len();
        [
            self.remaining[(position + count - 1) % count],
            self.remaining[position],
            self.remaining[(position + 1) % count],
        ]
    }

    fn points_at(&self, position: usize) -> [Vec2; 3] {
        self.triangle_at(position).map(|corner| self.points[corner])
    }

    fn is_concave(&self) -> bool {
        (0..self.remaining.len()).any(|position| {
            let [a, b, c] = self.points_at(position);
            signed_area(a, b, c) < 0.0
        })
    }

    fn find_ear(&self, start: usize) -> Option<usize> {
        let count = self.remaining.len();
        (start..start + count).map(|position| position % count).find(|&position| self.is_ear(position))
    }

    /// An ear is a convex corner whose triangle holds no other corner.
    fn is_ear(&self, position: usize) -> bool {
        let [a, b, c] = self.points_at(position);
        let is_convex = signed_area(a, b, c) > 0.0;
        if !is_convex {
            return false;
        }

        for &corner in &self.remaining {
            let point = self.points[corner];
            // Points are compared and not indices, because an outline that cuts in to a hole visits some points twice.
            if point == a || point == b || point == c {
                continue;
            }
            if signed_area(a, b, point) >= 0.0 && signed_area(b, c, point) >= 0.0 && signed_area(c, a, point) >= 0.0 {
                return false;
            }
        }
        true
    }
}

/// Twice the triangle's area, positive if it winds anticlockwise.
fn signed_area(a: Vec2, b: Vec2, c: Vec2) -> f32 {
    (b - a).perp_dot(c - a)
}
