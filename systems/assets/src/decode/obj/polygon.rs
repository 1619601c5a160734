//! Cutting a face into triangles.

use glam::{Vec2, Vec3};

/// Finding ears can take cubic time, so a concave face with more corners than this becomes a fan.
const MAX_CONCAVE_CORNERS: usize = 1024;

/// The face's normal, as long as twice its area.
pub(super) fn area_normal(outline: &[Vec3]) -> Vec3 {
    outline[1..].windows(2).map(|edge| (edge[0] - outline[0]).cross(edge[1] - outline[0])).sum()
}

/// Gives exactly `outline.len() - 2` triangles, which cover a simple face, concave or not, and nothing else.
pub(super) fn triangulate(outline: &[Vec3], normal: Vec3, mut emit: impl FnMut([usize; 3])) {
    if outline.len() == 3 {
        return emit([0, 1, 2]);
    }
    let (across, up) = normal.normalize_or(Vec3::Z).any_orthonormal_pair();
    let flat: Vec<Vec2> =
        outline.iter().map(|&at| at - outline[0]).map(|at| Vec2::new(at.dot(across), at.dot(up))).collect();
    let turn = |a: Vec2, b: Vec2, c: Vec2| (b - a).perp_dot(c - a);
    let around = |left: &[usize], at: usize| [left.len() - 1, 0, 1].map(|step| left[(at + step) % left.len()]);

    let mut left: Vec<usize> = (0..outline.len()).collect();
    let is_concave = (0..left.len()).map(|at| around(&left, at)).any(|[a, b, c]| turn(flat[a], flat[b], flat[c]) < 0.0);
    let mut at = 0;
    while is_concave && (4..=MAX_CONCAVE_CORNERS).contains(&left.len()) {
        let is_ear = |&at: &usize| {
            let [a, b, c] = around(&left, at).map(|corner| flat[corner]);
            let is_inside = |p: Vec2| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
            // An outline that cuts in to a hole visits some points twice.
            turn(a, b, c) > 0.0
                && !left.iter().map(|&corner| flat[corner]).any(|p| ![a, b, c].contains(&p) && is_inside(p))
        };
        // Only a face that crosses itself has no ear.
        let Some(ear) = (at..at + left.len()).map(|at| at % left.len()).find(is_ear) else { break };
        emit(around(&left, ear));
        left.remove(ear);
        at = ear;
    }
    left[1..].windows(2).for_each(|edge| emit([left[0], edge[0], edge[1]]));
}
