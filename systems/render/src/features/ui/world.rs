//! Labels, 3D buttons and GUIs on meshes.

use std::rc::Rc;

use glam::{Mat4, Vec3};
use glium::draw_parameters::PolygonOffset;
use glium::uniforms::EmptyUniforms;
use glium::{BackfaceCullingMode, Depth};
use tickstone_assets::Bounds;
use tickstone_appearance::Drawing;
use tickstone_ui::{Facing, Sheet, Solid};

use super::painter::{Painter, Placement};
use super::sharp::Waiting;
use super::surfaces::Surfaces;
use crate::gpu::Instance;
use crate::{Feature, Frame, Graph, Item, Pass, Phase, Result, Shader, Stage};

/// One submitted item, with its entity's pose.
enum Placed {
    Sheet(Sheet, Mat4),
    Solid(Solid, Mat4),
}

/// It paints meshes, so it must come before the `meshes` feature.
pub(in crate::features) struct WorldUi {
    painter: Rc<Painter>,
    waiting: Rc<Waiting>,
    solid_shader: Shader,
    surfaces: Surfaces,
    placed: Vec<Placed>,
    frames: u64,
}

impl WorldUi {
    pub(super) fn new(painter: Rc<Painter>, waiting: Rc<Waiting>) -> Self {
        let (vertex, fragment) = (include_str!("../../shaders/mesh.vert"), include_str!("../../shaders/button.frag"));
        let solid_shader = Shader::new("button", vertex, fragment);
        Self { painter, waiting, solid_shader, surfaces: Surfaces::default(), placed: Vec::new(), frames: 0 }
    }

    fn draw_solid(&self, pass: &mut Pass, solid: &Solid, pose: Mat4) -> Result {
        let [i_row_x, i_row_y, i_row_z] = [0, 1, 2].map(|row| (pose * solid.local).row(row).into());
        let instance = [Instance { i_row_x, i_row_y, i_row_z, i_color: solid.color.0, ..Instance::default() }];
        let mut parameters = pass.parameters();
        if pass.phase() == Phase::Transparent {
            // A veil lies exactly on the mesh that it lights up.
            parameters.polygon_offset = PolygonOffset { factor: -1.0, units: -1.0, fill: true, ..Default::default() };
        }
        if pose.determinant() < 0.0 {
            parameters.backface_culling = BackfaceCullingMode::CullCounterClockwise;
        }
        pass.frame.gpu.geometry(&solid.mesh)?.iter().try_for_each(|part| {
            part.draw(pass, self.frames, &self.solid_shader, &instance, &EmptyUniforms, &parameters)
        })
    }
}

impl Feature for WorldUi {
    fn name(&self) -> &str {
        super::WORLD_UI
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        self.frames += 1;
        self.placed.clear();
        let world = super::ui_for(frame).map(|ui| ui.world(frame.sim)).unwrap_or_default();
        self.painter.sweep();
        self.waiting.start_frame(!world.sheets.is_empty());
        let drawing = |entity| Drawing::of(&frame.sim.world, entity).with_cast_shadows(false);
        for sheet in world.sheets {
            let pose = frame.pose(sheet.entity);
            let Some(bounds) = sheet_bounds(&sheet, pose, frame) else { continue };
            let item = Item::new(self.placed.len() as u32, bounds, drawing(sheet.entity));
            frame.submit(item.with_transparency(true).with_entity(sheet.entity));
            self.placed.push(Placed::Sheet(sheet, pose));
        }
        for solid in world.solids {
            let pose = frame.pose(solid.entity);
            let Some(bounds) = solid.mesh.bounds.map(|bounds| bounds.transformed(pose * solid.local)) else { continue };
            let item = Item::new(self.placed.len() as u32, bounds, drawing(solid.entity));
            frame.submit(item.with_transparency(solid.color.alpha() < 1.0).with_entity(solid.entity));
            self.placed.push(Placed::Solid(solid, pose));
        }
        self.surfaces.assign(frame, world.screens)
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if !self.surfaces.is_empty() {
            graph.add("gui-textures", Stage::Prepare).keep();
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        self.surfaces.draw_changed(pass, &self.painter)
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        ids.iter().try_for_each(|&id| match &self.placed[id as usize] {
            Placed::Solid(solid, pose) => self.draw_solid(pass, solid, *pose),
            Placed::Sheet(sheet, pose) => {
                let to_world = sheet.matrix(*pose, pass.eye().pose, pass.eye().projection);
                if self.waiting.hold(pass, sheet, to_world) {
                    return Ok(());
                }
                let depth = if sheet.ignore_depth { Depth::default() } else { pass.parameters().depth };
                self.painter.draw(pass, &sheet.canvas, Placement::World(to_world), depth)
            }
        })
    }
}

/// Around all that is on the sheet, whichever way a camera turns it. An empty one has none.
fn sheet_bounds(sheet: &Sheet, pose: Mat4, frame: &Frame) -> Option<Bounds> {
    let inked = sheet.canvas.inked()?;
    let matrix = sheet.matrix(pose, frame.camera.pose, frame.camera.projection);
    let bounds = Bounds { min: inked.min.extend(0.0), max: inked.max.extend(0.0) }.transformed(matrix);
    if sheet.facing == Facing::Entity {
        return Some(bounds);
    }
    let pivot = pose.w_axis.truncate();
    let reach = Vec3::splat((bounds.max - pivot).max(pivot - bounds.min).length());
    Some(Bounds { min: pivot - reach, max: pivot + reach })
}
