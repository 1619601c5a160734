//! Which control the keyboard and the gamepad act on.

use glam::{Vec2, Vec3, vec2};
use hecs::Entity;
use tickstone_sim::Sim;

use super::{Presenter, Target, UiKey};
use crate::Rect;

impl Presenter {
    /// Drops the focus from a control that has gone, and gives it to the first control of a menu that has just opened.
    pub(super) fn settle_focus(&mut self, sim: &Sim) {
        let is_gone = |target: &Target| match target {
            Target::Control(id) => self.usable(id).is_none(),
            Target::Button3d(entity) => !self.usable_buttons(sim).iter().any(|(usable, _)| usable == entity),
        };
        if self.focused.as_ref().is_some_and(is_gone) {
            self.focused = None;
        }
        let layout = self.menu_layout().map(|index| &self.layouts[index]);
        let first = layout.and_then(|layout| Some(layout.id_of(layout.usable().next()?)));
        if first != self.menu {
            self.focused = self.focused.take().or(first.clone().map(Target::Control));
            self.menu = first;
        }
    }

    pub(super) fn move_focus(&mut self, sim: &Sim, key: UiKey) {
        let (mut targets, rects): (Vec<_>, Vec<_>) = self.stops(sim).into_iter().unzip();
        let current = targets.iter().position(|target| Some(target) == self.focused.as_ref());
        self.focused = step(&rects, current, key).map(|index| targets.swap_remove(index));
    }

    /// Everything that can have the focus, in the order of the Tab key, with its place in the picture.
    fn stops(&self, sim: &Sim) -> Vec<(Target, Rect)> {
        let mut stops = Vec::new();
        let (screens, meshes): (Vec<_>, Vec<_>) = self.layouts.iter().partition(|layout| layout.is_on_screen());
        for layout in screens.into_iter().chain(meshes) {
            // Only the order matters, so a GUI on a mesh counts as a small upright picture around its entity.
            let area = if layout.is_on_screen() {
                Some(Rect::new(Vec2::ZERO, self.view.size))
            } else {
                self.around(sim, layout.entity)
            };
            let Some(area) = area else { continue };
            stops.extend(layout.usable().map(|placed| {
                let rect = layout.to_pixels(placed.rect, area.size());
                (Target::Control(layout.id_of(placed)), Rect::new(area.min + rect.min, rect.size()))
            }));
        }
        let buttons = self.usable_buttons(sim).into_iter();
        stops.extend(buttons.filter_map(|(entity, _)| Some((Target::Button3d(entity), self.around(sim, entity)?))));
        stops
    }

    /// A few pixels around an entity, if it is in the picture.
    fn around(&self, sim: &Sim, entity: Entity) -> Option<Rect> {
        let clip = self.view.view_projection * sim.world_position(entity).extend(1.0);
        let place = clip.truncate() / clip.w;
        let is_in_picture = clip.w > 0.0 && place.abs().cmple(Vec3::ONE).all();
        is_in_picture
            .then(|| Rect::around((place.truncate() * vec2(0.5, -0.5) + 0.5) * self.view.size, Vec2::splat(8.0)))
    }
}

/// The index of the rectangle that a key leads to. Past the last in any direction comes the first.
fn step(rects: &[Rect], current: Option<usize>, key: UiKey) -> Option<usize> {
    let last = rects.len().checked_sub(1)?;
    let Some(current) = current else { return Some(if matches!(key, UiKey::Previous | UiKey::Up) { last } else { 0 }) };
    let direction = match key {
        UiKey::Up => Vec2::NEG_Y,
        UiKey::Down => Vec2::Y,
        UiKey::Left => Vec2::NEG_X,
        UiKey::Right => Vec2::X,
        UiKey::Previous => return Some((current + last) % rects.len()),
        UiKey::Next | UiKey::Activate | UiKey::Cancel => return Some((current + 1) % rects.len()),
    };
    let from = rects[current];
    let ahead = |index: &usize| (rects[*index].center() - from.center()).dot(direction);
    // Controls that overlap sideways are in line with each other, and are preferred to nearer ones that are not.
    let aside = |index: &usize| {
        (rects[*index].min - from.max).max(from.min - rects[*index].max).dot(direction.perp().abs()).max(0.0)
    };
    let by_cost = |a: &usize, b: &usize| (ahead(a) + 4.0 * aside(a)).total_cmp(&(ahead(b) + 4.0 * aside(b)));
    let is_beyond =
        |index: &usize| ahead(index).abs() > rects[*index].size().max(from.size()).dot(direction.abs()) / 2.0;
    let candidates = (0..rects.len()).filter(is_beyond);
    let onwards = candidates.clone().filter(|index| ahead(index) > 0.0).min_by(by_cost);
    onwards.or_else(|| candidates.min_by(by_cost)).or(Some(current))
}

#[cfg(test)]
mod tests {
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
            assert_eq!(step(&rects, Some(from), key), Some(to), "{key:?} from {from}");
        }
        assert_eq!(step(&[], None, UiKey::Next), None);
    }
}
