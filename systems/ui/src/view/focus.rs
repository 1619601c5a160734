//! Which control the keyboard and the gamepad act on.

use glam::{Vec2, Vec3, vec2};
use hecs::Entity;
use tickstone_sim::Sim;

use super::event::UiKey;
use super::gui_layout::GuiLayout;
use super::presenter::Presenter;
use super::target::{ControlKey, Target};
use crate::rect::Rect;

/// How many times more a sideways gap counts than distance ahead, when an arrow key chooses a control.
const SIDEWAYS_PENALTY: f32 = 4.0;

impl Presenter {
    /// Drops the focus from a control that has gone, and gives it to the first control of a menu that has just opened.
    pub(super) fn update_focus(&mut self, sim: &Sim) {
        if let Some(target) = &self.focused
            && !self.is_usable(sim, target)
        {
            self.focused = None;
        }

        let first = self.find_first_menu_control();
        if first != self.first_menu_control {
            if self.focused.is_none() {
                self.focused = first.clone().map(Target::Control);
            }
            self.first_menu_control = first;
        }
    }

    pub(super) fn move_focus(&mut self, sim: &Sim, key: UiKey) {
        let stops = self.tab_stops(sim);
        let rects: Vec<Rect> = stops.iter().map(|&(_, rect)| rect).collect();
        let current = stops.iter().position(|(target, _)| Some(target) == self.focused.as_ref());
        self.focused = next_focus(&rects, current, key).map(|index| stops[index].0.clone());
    }

    fn is_usable(&self, sim: &Sim, target: &Target) -> bool {
        match target {
            Target::Control(id) => self.find_usable(id).is_some(),
            Target::Button3d(entity) => self.usable_buttons(sim).iter().any(|(usable, _)| usable == entity),
        }
    }

    fn find_first_menu_control(&self) -> Option<ControlKey> {
        let layout = &self.layouts[self.open_menu()?];
        let first = layout.usable_controls().next()?;
        Some(layout.id_of(first))
    }

    /// Everything that can have the focus, in the order of the Tab key, with its place in the picture.
    fn tab_stops(&self, sim: &Sim) -> Vec<(Target, Rect)> {
        let mut stops = Vec::new();
        for layout in &self.layouts {
            if layout.is_fullscreen() {
                add_tab_stops(&mut stops, layout, Rect::new(Vec2::ZERO, self.view.size));
            }
        }
        for layout in &self.layouts {
            // Only the order matters, so a GUI on a mesh counts as a small upright picture around its entity.
            if !layout.is_fullscreen()
                && let Some(area) = layout.owner.and_then(|owner| self.pixels_around(sim, owner))
            {
                add_tab_stops(&mut stops, layout, area);
            }
        }
        for (entity, _) in self.usable_buttons(sim) {
            if let Some(area) = self.pixels_around(sim, entity) {
                stops.push((Target::Button3d(entity), area));
            }
        }
        stops
    }

    /// A few pixels around an entity, if it is in the picture.
    fn pixels_around(&self, sim: &Sim, entity: Entity) -> Option<Rect> {
        let clip = self.view.view_projection * sim.world_position(entity).extend(1.0);
        let normalized = clip.truncate() / clip.w;
        let is_in_picture = clip.w > 0.0 && normalized.abs().cmple(Vec3::ONE).all();
        if !is_in_picture {
            return None;
        }
        let pixel = (normalized.truncate() * vec2(0.5, -0.5) + 0.5) * self.view.size;
        Some(Rect::around(pixel, Vec2::splat(8.0)))
    }
}

/// Adds the controls of a GUI that covers `area` of the picture.
fn add_tab_stops(stops: &mut Vec<(Target, Rect)>, layout: &GuiLayout, area: Rect) {
    for placed in layout.usable_controls() {
        let rect = layout.to_pixels(placed.rect, area.size());
        stops.push((Target::Control(layout.id_of(placed)), Rect::new(area.min + rect.min, rect.size())));
    }
}

/// The index of the rectangle that a key leads to. Past the last in any direction comes the first.
fn next_focus(rects: &[Rect], current: Option<usize>, key: UiKey) -> Option<usize> {
    let last = rects.len().checked_sub(1)?;
    let Some(current) = current else {
        let enters_backwards = matches!(key, UiKey::Previous | UiKey::Up);
        return Some(if enters_backwards { last } else { 0 });
    };
    Some(match key {
        UiKey::Up => neighbour(rects, current, Vec2::NEG_Y),
        UiKey::Down => neighbour(rects, current, Vec2::Y),
        UiKey::Left => neighbour(rects, current, Vec2::NEG_X),
        UiKey::Right => neighbour(rects, current, Vec2::X),
        UiKey::Previous => (current + last) % rects.len(),
        UiKey::Next | UiKey::Activate | UiKey::Cancel => (current + 1) % rects.len(),
    })
}

/// The nearest rectangle in `direction`; or else the farthest the other way; or else `current` itself.
fn neighbour(rects: &[Rect], current: usize, direction: Vec2) -> usize {
    let from = rects[current];
    let mut ahead = Vec::new();
    let mut behind = Vec::new();
    for (index, rect) in rects.iter().enumerate() {
        // A control whose middle is level with the current one lies beside it, and this key does not lead there.
        let distance = (rect.center() - from.center()).dot(direction);
        let half_length = rect.size().max(from.size()).dot(direction.abs()) / 2.0;

        // Controls that overlap sideways are in line with each other, and are preferred to nearer ones that are not.
        let gaps = (rect.min - from.max).max(from.min - rect.max);
        let sideways_gap = gaps.dot(direction.perp().abs()).max(0.0);
        let cost = distance + SIDEWAYS_PENALTY * sideways_gap;

        if distance.abs() > half_length {
            let side = if distance > 0.0 { &mut ahead } else { &mut behind };
            side.push((index, cost));
        }
    }

    // Distances behind are negative, so there the least cost is the farthest: the focus wraps round.
    let candidates = if ahead.is_empty() { behind } else { ahead };
    let cheapest = candidates.iter().min_by(|a, b| a.1.total_cmp(&b.1));
    cheapest.map_or(current, |&(index, _)| index)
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
            assert_eq!(next_focus(&rects, Some(from), key), Some(to), "{key:?} from {from}");
        }
        assert_eq!(next_focus(&[], None, UiKey::Next), None);
    }
}
