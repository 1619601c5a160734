//! The entities, each under its parent. Only the rows in view become widgets.

use std::collections::BTreeSet;

use egui::{Align2, Button, Context, FontId, LayerId, ScrollArea, Stroke, TextEdit, Ui, vec2};
use glam::Mat4;
use hecs::Entity;
use tickstone_appearance::{Camera, active_camera, is_visible};
use tickstone_sim::{Children, Identity, Sim};

use crate::dump::oldest_first;

const INDENT: f32 = 14.0;
/// The part of the panel's height that the tree takes.
const SHARE: f32 = 0.35;

#[derive(Default)]
pub(super) struct Tree {
    search: String,
    expanded: BTreeSet<Entity>,
    selected: Option<Entity>,
}

impl Tree {
    /// The selection is kept while its entity is gone, since the timeline may bring it back.
    pub fn selected(&self, sim: &Sim) -> Option<Entity> {
        self.selected.filter(|&entity| sim.world.contains(entity))
    }

    pub fn show(&mut self, ui: &mut Ui, sim: &Sim) {
        let hint = format!("Search {} entities by name, id or tag", sim.world.len());
        ui.add(TextEdit::singleline(&mut self.search).hint_text(hint).desired_width(f32::INFINITY));
        let (rows, height) = (self.rows(sim), ui.spacing().interact_size.y);
        let area = ScrollArea::both().id_salt("tree").auto_shrink(false).max_height(ui.available_height() * SHARE);
        area.show_rows(ui, height, rows.len(), |ui, shown| {
            for &(entity, depth) in &rows[shown] {
                ui.horizontal(|ui| self.show_row(ui, sim, entity, depth));
            }
        });
    }

    /// Each row's entity and depth. A search lists its finds flat.
    fn rows(&self, sim: &Sim) -> Vec<(Entity, usize)> {
        let (all, wanted) = (oldest_first(sim).into_iter(), self.search.trim().to_lowercase());
        if !wanted.is_empty() {
            let matches = |&entity: &Entity| {
                format!("{} {}", sim.label(entity), sim.tag(entity)).to_lowercase().contains(&wanted)
            };
            return all.filter(matches).map(|entity| (entity, 0)).collect();
        }
        let mut waiting: Vec<_> =
            all.filter(|&entity| sim.parent(entity).is_none()).map(|root| (root, 0)).rev().collect();
        let mut rows = Vec::with_capacity(waiting.len());
        while let Some((entity, depth)) = waiting.pop() {
            rows.push((entity, depth));
            if self.expanded.contains(&entity) {
                waiting.extend(sim.children(entity).into_iter().rev().map(|child| (child, depth + 1)));
            }
        }
        rows
    }

    fn show_row(&mut self, ui: &mut Ui, sim: &Sim, entity: Entity, depth: usize) {
        ui.add_space(depth as f32 * INDENT);
        let has_children = sim.world.get::<&Children>(entity).is_ok_and(|children| !children.entities().is_empty());
        let arrow = Button::new(if self.expanded.contains(&entity) { "⏷" } else { "⏵" }).frame(false);
        if ui.add_visible(has_children && self.search.is_empty(), arrow).clicked() && !self.expanded.remove(&entity) {
            self.expanded.insert(entity);
        }
        let name = egui::RichText::new(name_of(sim, entity));
        ui.selectable_value(
            &mut self.selected,
            Some(entity),
            if is_visible(&sim.world, entity) { name } else { name.weak() },
        );
    }

    /// Rings the selected entity in the picture.
    pub fn mark_selected(&self, context: &Context, sim: &Sim) {
        let (Some(entity), Some(eye)) = (self.selected(sim), active_camera(sim, 0)) else { return };
        let (screen, camera) = (context.content_rect(), sim.get::<Camera>(eye).unwrap_or_default());
        let pose = sim.world_transform(eye);
        let view = Mat4::from_rotation_translation(pose.rotation, pose.position).inverse();
        let clip = camera.projection_matrix(screen.aspect_ratio()) * view * sim.world_position(entity).extend(1.0);
        if clip.w > 0.0 && clip.is_finite() {
            let place = screen.center() + vec2(clip.x, -clip.y) / clip.w * screen.size() / 2.0;
            let painter = context.layer_painter(LayerId::background()).with_clip_rect(context.available_rect());
            let color = context.style().visuals.warn_fg_color;
            painter.circle_stroke(place, 9.0, Stroke::new(2.0, color));
            painter.text(place + vec2(14.0, 0.0), Align2::LEFT_CENTER, name_of(sim, entity), FontId::default(), color);
        }
    }
}

fn name_of(sim: &Sim, entity: Entity) -> String {
    let name = sim.get::<Identity>(entity).map(|identity| identity.name().to_string());
    name.filter(|name| !name.is_empty()).unwrap_or_else(|| sim.label(entity))
}
