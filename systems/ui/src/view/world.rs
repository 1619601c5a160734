//! What there is to draw among the scene's own geometry.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3, vec3};
use hecs::Entity;
use tickstone_assets::{Mesh, Shape};
use tickstone_appearance::{is_visible, Color};
use tickstone_sim::Sim;

use super::media::GameMedia;
use super::{Presenter, Target};
use crate::gui::Media;
use crate::gui3d::{BUTTON_SIZE, FACE_UNITS};
use crate::{Button3d, ButtonKind, Canvas, Font, Label, Labels, meshes};

/// The parts of the UI that are in the world. Their entities are all visible.
#[derive(Default)]
#[non_exhaustive]
pub struct WorldUi {
    /// Labels and the faces of buttons.
    pub sheets: Vec<Sheet>,
    /// The bodies of buttons, and the highlights of mesh buttons.
    pub solids: Vec<Solid>,
    /// GUIs on meshes.
    pub screens: Vec<MeshScreen>,
}

/// A flat canvas in the world.
pub struct Sheet {
    /// The entity that places it.
    pub entity: Entity,
    /// What is on it.
    pub canvas: Rc<Canvas>,
    /// From the canvas's units to the entity's space.
    pub local: Mat4,
    /// How it turns.
    pub facing: Facing,
    /// Whether it shows through what is in front of it.
    pub ignore_depth: bool,
}

/// How a [`Sheet`] turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// With its entity.
    Entity,
    /// To the camera.
    Camera,
    /// To the camera, with a metre of it always a twentieth of the picture's height.
    Screen,
}

/// A mesh in one unlit colour.
pub struct Solid {
    /// The entity that places it.
    pub entity: Entity,
    /// Its shape.
    pub mesh: Arc<Mesh>,
    /// From the mesh's space to the entity's.
    pub local: Mat4,
    /// Its colour, which may be translucent.
    pub color: Color,
}

/// A canvas that replaces the surface of some meshes.
pub struct MeshScreen {
    /// The entities that show it.
    pub entities: Vec<Entity>,
    /// What is on it.
    pub canvas: Rc<Canvas>,
    /// The size of the texture to draw it into.
    pub texels: UVec2,
}

impl Sheet {
    /// From the canvas's units to the world, for an entity at `pose` and a camera at `eye` with this `projection`.
    pub fn matrix(&self, pose: Mat4, eye: Mat4, projection: Mat4) -> Mat4 {
        let scale = vec3(pose.x_axis.truncate().length(), pose.y_axis.truncate().length(), 1.0);
        let turned = Mat4 { w_axis: pose.w_axis, ..eye } * Mat4::from_scale(scale);
        match self.facing {
            Facing::Entity => pose * self.local,
            Facing::Camera => turned * self.local,
            Facing::Screen => {
                let picture_height = 2.0 * (projection * eye.inverse() * pose.w_axis).w / projection.y_axis.y;
                turned * Mat4::from_scale(Vec3::splat(picture_height / 20.0)) * self.local
            }
        }
    }
}

/// Each label as it was last painted, and the font that must stay loaded for it.
pub(super) type LabelCanvases = BTreeMap<(Entity, usize), (Label, Rc<Font>, Rc<Canvas>)>;

impl Presenter {
    pub(super) fn paint_world(&mut self, sim: &Sim) -> WorldUi {
        let mut world = WorldUi::default();
        self.paint_labels(sim, &mut world);
        self.paint_buttons(sim, &mut world);
        world.screens.extend(self.layouts.iter().filter(|layout| !layout.is_on_screen()).map(|layout| MeshScreen {
            entities: meshes::owned(sim, layout.entity).into_iter().map(|(holder, _)| holder).collect(),
            canvas: self.paint(layout),
            texels: layout.gui.texels(),
        }));
        world
    }

    fn paint_labels(&mut self, sim: &Sim, world: &mut WorldUi) {
        let mut old = std::mem::take(&mut self.labels);
        for (entity, labels) in
            sim.world.query::<(Entity, &Labels)>().iter().filter(|&(entity, _)| is_visible(&sim.world, entity))
        {
            for (index, label) in labels.0.iter().enumerate() {
                let painted = old.remove(&(entity, index)).filter(|(was, ..)| was == label).unwrap_or_else(|| {
                    let font = GameMedia(&mut self.media, sim)
                        .font_with_texture(label.font.as_deref(), label.font_texture.as_deref());
                    let canvas = Rc::new(label.paint(&font));
                    (label.clone(), font, canvas)
                });
                let facing = match (label.billboard_screen_projected, label.billboard) {
                    (true, _) => Facing::Screen,
                    (false, true) => Facing::Camera,
                    (false, false) => Facing::Entity,
                };
                let (canvas, local) = (painted.2.clone(), centred(&painted.2, label.size, 0.0));
                world.sheets.push(Sheet { entity, canvas, local, facing, ignore_depth: label.ignore_depth });
                self.labels.insert((entity, index), painted);
            }
        }
    }

    fn paint_buttons(&mut self, sim: &Sim, world: &mut WorldUi) {
        /// Keeps a face clear of its box, whose depth would otherwise fight with it.
        const LIFT: f32 = 0.004;
        for (entity, button) in
            sim.world.query::<(Entity, &Button3d)>().iter().filter(|&(entity, _)| is_visible(&sim.world, entity))
        {
            let attention = self.attention(&Target::Button3d(entity));
            let color = button.body_color(attention);
            if button.kind == ButtonKind::Mesh {
                let lit = meshes::owned(sim, entity)
                    .into_iter()
                    .filter(|&(holder, _)| color.alpha() > 0.0 && is_visible(&sim.world, holder));
                world.solids.extend(lit.map(|(entity, mesh)| Solid { entity, mesh, local: Mat4::IDENTITY, color }));
                continue;
            }
            let size = BUTTON_SIZE * if attention.pressed { vec3(0.95, 0.95, 0.4) } else { Vec3::ONE };
            if color.alpha() > 0.0 {
                world.solids.push(Solid {
                    entity,
                    mesh: Shape::Box.model().meshes[0].clone(),
                    local: Mat4::from_scale(size),
                    color,
                });
            }
            let image_size =
                button.image.as_deref().and_then(|image| GameMedia(&mut self.media, sim).image_size(image));
            let canvas = Rc::new(button.paint_face(attention, image_size));
            let local = centred(&canvas, size.x / FACE_UNITS, size.z / 2.0 + LIFT);
            world.sheets.push(Sheet { entity, canvas, local, facing: Facing::Entity, ignore_depth: false });
        }
    }
}

/// Stands a canvas upright, with its middle on the Z axis.
fn centred(canvas: &Canvas, metres_per_unit: f32, z: f32) -> Mat4 {
    Mat4::from_scale(vec3(metres_per_unit, -metres_per_unit, 1.0))
        * Mat4::from_translation((-canvas.bounds().center()).extend(z))
}
