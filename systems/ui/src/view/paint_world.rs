//! Paints what is in the world: labels, 3D buttons and GUIs on meshes. A label that has not changed keeps its canvas.

use std::rc::Rc;

use glam::{Mat4, Vec3, vec3};
use hecs::Entity;
use tickstone_appearance::{Color, is_visible};
use tickstone_assets::Shape;
use tickstone_sim::Sim;

use super::drawables::{Facing, MeshScreen, Sheet, Solid, WorldUi};
use super::gui_layout::GuiLayer;
use super::presenter::{PaintedLabel, PaintedLabels, Presenter};
use super::target::Target;
use crate::canvas::Canvas;
use crate::gui::Media;
use crate::gui3d::{BUTTON_SIZE, Button3d, ButtonKind, FACE_UNITS};
use crate::label::{Label, Labels};
use crate::meshes::owned_meshes;
use crate::theme::InteractionState;

/// The metres between a 3D button's box and its face. Without them, the two would z-fight.
const FACE_LIFT: f32 = 0.004;
/// Scales a 3D button while it is pressed.
const PRESSED_SCALE: Vec3 = Vec3::new(0.95, 0.95, 0.4);

impl Presenter {
    pub(super) fn paint_world(&mut self, sim: &Sim) -> WorldUi {
        let mut world = WorldUi::default();
        let last_frame = std::mem::take(&mut self.labels);
        self.labels = self.paint_labels(sim, sim, last_frame, &mut world.sheets);

        for (entity, button) in &mut sim.world.query::<(Entity, &Button3d)>() {
            if is_visible(&sim.world, entity) {
                self.paint_button(sim, entity, button, &mut world);
            }
        }

        for layout in &self.layouts {
            if layout.layer() == GuiLayer::World
                && let Some(owner) = layout.source.owner
            {
                let entities = owned_meshes(sim, owner).iter().map(|&(holder, _)| holder).collect();
                let canvas = self.paint_gui(layout);
                world.screens.push(MeshScreen { entities, canvas, texels: layout.source.gui.texture_size() });
            }
        }
        world
    }

    pub(super) fn paint_local_labels(&mut self, game: &Sim, own: &Sim) -> Vec<Sheet> {
        let mut sheets = Vec::new();
        let last_frame = std::mem::take(&mut self.local_labels);
        self.local_labels = self.paint_labels(game, own, last_frame, &mut sheets);
        sheets
    }

    /// Adds the labels of `sim` to `sheets`, and returns their pictures for the next frame to reuse.
    fn paint_labels(
        &mut self,
        game: &Sim,
        sim: &Sim,
        mut last_frame: PaintedLabels,
        sheets: &mut Vec<Sheet>,
    ) -> PaintedLabels {
        let mut this_frame = PaintedLabels::new();
        for (entity, labels) in &mut sim.world.query::<(Entity, &Labels)>() {
            if !is_visible(&sim.world, entity) {
                continue;
            }
            for (index, label) in labels.0.iter().enumerate() {
                let painted = match last_frame.remove(&(entity, index)) {
                    Some(painted) if painted.label == *label => painted,
                    _ => self.paint_label(game, label),
                };
                sheets.push(Sheet {
                    entity,
                    canvas: painted.canvas.clone(),
                    local: canvas_to_entity(&painted.canvas, label.size, 0.0),
                    facing: facing(label),
                    ignore_depth: label.ignore_depth,
                });
                this_frame.insert((entity, index), painted);
            }
        }
        this_frame
    }

    fn paint_label(&mut self, sim: &Sim, label: &Label) -> PaintedLabel {
        let font = self.media.for_game(sim).font(&label.font_files());
        PaintedLabel { label: label.clone(), canvas: Rc::new(label.paint(&font)), _font: font }
    }

    fn paint_button(&mut self, sim: &Sim, entity: Entity, button: &Button3d, world: &mut WorldUi) {
        let this = Some(Target::Button3d(entity));
        let state = InteractionState {
            hovered: self.hovered == this,
            pressed: self.pressed == this,
            focused: self.focused == this,
            awaits_drop: false,
        };
        let color = button.body_color(state);
        if button.kind == ButtonKind::Mesh {
            highlight_meshes(sim, entity, color, world);
            return;
        }

        let size = if state.pressed { BUTTON_SIZE * PRESSED_SCALE } else { BUTTON_SIZE };
        if color.alpha() > 0.0 {
            let mesh = Shape::Box.model().meshes[0].clone();
            world.solids.push(Solid { entity, mesh, local: Mat4::from_scale(size), color });
        }

        let image_size = button.image.as_deref().and_then(|image| self.media.for_game(sim).image_size(image));
        let canvas = Rc::new(button.paint_face(state, image_size));
        let local = canvas_to_entity(&canvas, size.x / FACE_UNITS, size.z / 2.0 + FACE_LIFT);
        world.sheets.push(Sheet { entity, canvas, local, facing: Facing::Entity, ignore_depth: false });
    }
}

/// Draws a mesh button's meshes a second time, in `color`.
fn highlight_meshes(sim: &Sim, entity: Entity, color: Color, world: &mut WorldUi) {
    for (holder, mesh) in owned_meshes(sim, entity) {
        if color.alpha() > 0.0 && is_visible(&sim.world, holder) {
            world.solids.push(Solid { entity: holder, mesh, local: Mat4::IDENTITY, color });
        }
    }
}

fn facing(label: &Label) -> Facing {
    if label.billboard_screen_projected {
        Facing::Screen
    } else if label.billboard {
        Facing::Camera
    } else {
        Facing::Entity
    }
}

/// Stands a canvas upright, with its middle on the Z axis at `z`. A canvas's Y grows downwards, so it is flipped.
fn canvas_to_entity(canvas: &Canvas, metres_per_unit: f32, z: f32) -> Mat4 {
    Mat4::from_scale(vec3(metres_per_unit, -metres_per_unit, 1.0))
        * Mat4::from_translation((-canvas.bounds().center()).extend(z))
}
