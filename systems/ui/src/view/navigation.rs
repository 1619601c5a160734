//! Chooses the rectangle that an arrow key or Tab leads to.

use glam::Vec2;

use super::event::UiKey;
use crate::rect::Rect;

/// How many times more a sideways gap counts than distance ahead, when an arrow key chooses a control.
const SIDEWAYS_PENALTY: f32 = 4.0;

/// The index of the rectangle that a key leads to. Past the last in any direction comes the first.
pub(super) fn next_focus(rects: &[Rect], current: Option<usize>, key: UiKey) -> Option<usize> {
    let last = rects.len().checked_sub(1)?;
    let Some(current) = current else {
        let enters_backwards = matches!(key, UiKey::Previous | UiKey::Up);
        return Some(if enters_backwards { last } else { 0 });
    };
    let Some(direction) = key.direction() else {
        return Some((current + if key == UiKey::Previous { last } else { 1 }) % rects.len());
    };
    // Distances behind are negative, so there the least cost is the farthest: the focus wraps round.
    let from = rects[current];
    Some(nearest_ahead(rects, from, direction).or_else(|| cheapest(rects, from, direction, -1.0)).unwrap_or(current))
}

pub(super) fn nearest_ahead(rects: &[Rect], from: Rect, direction: Vec2) -> Option<usize> {
    cheapest(rects, from, direction, 1.0)
}

/// The rectangle that costs least to reach, among those ahead if `side` is 1, or behind if it is -1.
fn cheapest(rects: &[Rect], from: Rect, direction: Vec2, side: f32) -> Option<usize> {
    // In a grid with no gaps, a cell that only touches the current row is not in line with it.
    let core = Rect::around(from.center(), from.size() * 0.99);
    let mut candidates = Vec::new();
    for (index, rect) in rects.iter().enumerate() {
        // A control whose middle is level with the current one lies beside it, and this key does not lead there.
        let distance = (rect.center() - from.center()).dot(direction);
        let half_length = rect.size().max(from.size()).dot(direction.abs()) / 2.0;

        // Controls that overlap sideways are in line with each other, and are preferred to nearer ones that are not.
        let gaps = (rect.min - core.max).max(core.min - rect.max);
        let sideways_gap = gaps.dot(direction.perp().abs()).max(0.0);

        if distance * side > half_length {
            candidates.push((index, distance + SIDEWAYS_PENALTY * sideways_gap));
        }
    }
    candidates.iter().min_by(|a, b| a.1.total_cmp(&b.1)).map(|&(index, _)| index)
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn arrows_follow_the_picture_and_tab_follows_the_file() {
        // 0 1
        // 2 3
        // -4-
        let cell = |x, y, width| Rect::new(vec2(x, y), vec2(width, 8.0));
        let rects = [
            cell(0.0, 0.0, 8.0),
            cell(10.0, 0.0, 8.0),
            cell(0.0, 10.0, 8.0),
            cell(10.0, 10.0, 8.0),
            cell(0.0, 20.0, 18.0),
        ];
        let moves = [
            (0, UiKey::Down, 2),
            (0, UiKey::Right, 1),
            (3, UiKey::Left, 2),
            (3, UiKey::Down, 4),
            (1, UiKey::Up, 4),
            (1, UiKey::Right, 0),
            (4, UiKey::Right, 4),
            (4, UiKey::Next, 0),
            (0, UiKey::Previous, 4),
        ];
        for (from, key, to) in moves {
            assert_eq!(next_focus(&rects, Some(from), key), Some(to), "{key:?} from {from}");
        }
        assert_eq!(next_focus(&[], None, UiKey::Next), None);
    }
}
