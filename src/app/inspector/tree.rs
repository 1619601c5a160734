//! The entities, each under its parent. Only the rows in view become widgets.

use std::collections::BTreeSet;

use egui::{Align2, Button, Context, FontId, LayerId, RichText, ScrollArea, Stroke, TextEdit, Ui, vec2};
use glam::Mat4;
use hecs::Entity;
use tickstone_appearance::{Camera, active_camera, is_visible};
use tickstone_sim::{Children, Identity, Sim};

use crate::runtime::dump::oldest_first;

const INDENT: f32 = 14.0;
/// The part of the panel's height that the tree takes.
const HEIGHT_FRACTION: f32 = 0.35;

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
        let rows = self.rows(sim);
        let row_height = ui.spacing().interact_size.y;
        let area =
            ScrollArea::both().id_salt("tree").auto_shrink(false).max_height(ui.available_height() * HEIGHT_FRACTION);
        area.show_rows(ui, row_height, rows.len(), |ui, shown| {
            for &(entity, depth) in &rows[shown] {
                ui.horizontal(|ui| self.show_row(ui, sim, entity, depth));
            }
        });
    }

    /// Each row's entity and depth. The results of a search are listed with no indentation.
    fn rows(&self, sim: &Sim) -> Vec<(Entity, usize)> {
        let mut rows = Vec::new();
        let wanted = self.search.trim().to_lowercase();
        if !wanted.is_empty() {
            for entity in oldest_first(sim) {
                let text = format!("{} {}", sim.label(entity), sim.tag(entity)).to_lowercase();
                if text.contains(&wanted) {
                    rows.push((entity, 0));
                }
            }
            return rows;
        }

        // A depth-first walk. Entities go on the stack in reverse, so that they come off it in order.
        let mut stack = Vec::new();
        for entity in oldest_first(sim).into_iter().rev() {
            if sim.parent(entity).is_none() {
                stack.push((entity, 0));
            }
        }
        while let Some((entity, depth)) = stack.pop() {
            rows.push((entity, depth));
            if self.expanded.contains(&entity) {
                for child in sim.children(entity).into_iter().rev() {
                    stack.push((child, depth + 1));
                }
            }
        }
        rows
    }

    fn show_row(&mut self, ui: &mut Ui, sim: &Sim, entity: Entity, depth: usize) {
        ui.add_space(depth as f32 * INDENT);
        let has_children = sim.world.get::<&Children>(entity).is_ok_and(|children| !children.entities().is_empty());
        let is_expanded = self.expanded.contains(&entity);
        let arrow = Button::new(if is_expanded { "⏷" } else { "⏵" }).frame(false);
        if ui.add_visible(has_children && self.search.is_empty(), arrow).clicked() {
            if is_expanded {
                self.expanded.remove(&entity);
            } else {
                self.expanded.insert(entity);
            }
        }

        let mut name = RichText::new(name_of(sim, entity));
        if !is_visible(&sim.world, entity) {
            name = name.weak();
        }
        ui.selectable_value(&mut self.selected, Some(entity), name);
    }

    /// Draws a ring around the selected entity in the picture.
    pub fn mark_selected(&self, context: &Context, sim: &Sim) {
        let Some(entity) = self.selected(sim) else { return };
        let Some(eye) = active_camera(sim, 0) else { return };

        let screen = context.content_rect();
        let camera = sim.get::<Camera>(eye).unwrap_or_default();
        let pose = sim.world_transform(eye);
        let view = Mat4::from_rotation_translation(pose.rotation, pose.position).inverse();
        let clip = camera.projection_matrix(screen.aspect_ratio()) * view * sim.world_position(entity).extend(1.0);
        let is_in_front = clip.w > 0.0 && clip.is_finite();
        if !is_in_front {
            return;
        }

        // Y points up in clip space, and down on the screen.
        let center = screen.center() + vec2(clip.x, -clip.y) / clip.w * screen.size() / 2.0;
        let painter = context.layer_painter(LayerId::background()).with_clip_rect(context.available_rect());
        let color = context.style().visuals.warn_fg_color;
        painter.circle_stroke(center, 9.0, Stroke::new(2.0, color));
        painter.text(center + vec2(14.0, 0.0), Align2::LEFT_CENTER, name_of(sim, entity), FontId::default(), color);
    }
}

fn name_of(sim: &Sim, entity: Entity) -> String {
    match sim.get::<Identity>(entity) {
        Some(identity) if !identity.name().is_empty() => identity.name().to_string(),
        _ => sim.label(entity),
    }
}
