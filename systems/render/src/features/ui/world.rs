//! Labels, 3D buttons and GUIs on meshes.

use std::rc::Rc;

use glam::{Mat4, Vec3};
use glium::draw_parameters::PolygonOffset;
use glium::{BackfaceCullingMode, Depth};
use tickstone_appearance::Drawing;
use tickstone_assets::Bounds;
use tickstone_ui::{Facing, Sheet, Solid};

use super::deferred::{DeferredSheets, WORLD_UI};
use super::painter::{Painter, Placement};
use super::service::ui_for;
use super::surfaces::Surfaces;
use crate::gpu::Instance;
use crate::instancing::draw_instances;
use crate::local_scene::Side;
use crate::{Feature, Frame, Graph, Item, Pass, Phase, Result, Shader, Stage};

/// One submitted item, with its entity's pose.
enum Submitted {
    Sheet(Sheet, Mat4),
    Solid(Solid, Mat4),
}

/// It puts textures on meshes, so it must come before the `meshes` feature.
pub(crate) struct WorldUi {
    painter: Rc<Painter>,
    deferred: Rc<DeferredSheets>,
    solid_shader: Shader,
    surfaces: Surfaces,
    submitted: Vec<Submitted>,
    frame_number: u64,
}

impl WorldUi {
    pub(super) fn new(painter: Rc<Painter>, deferred: Rc<DeferredSheets>) -> Self {
        let vertex = include_str!("../../shaders/mesh.vert");
        let fragment = include_str!("../../shaders/button.frag");
        let solid_shader = Shader::new("button", vertex, fragment);
        Self { painter, deferred, solid_shader, surfaces: Surfaces::default(), submitted: Vec::new(), frame_number: 0 }
    }

    fn draw_solid(&self, pass: &mut Pass, solid: &Solid, pose: Mat4) -> Result {
        let to_world = pose * solid.local;
        let instances = [Instance {
            i_row_x: to_world.row(0).into(),
            i_row_y: to_world.row(1).into(),
            i_row_z: to_world.row(2).into(),
            i_color: solid.color.0,
            ..Instance::default()
        }];

        let mut parameters = pass.parameters();
        if pass.phase() == Phase::Transparent {
            // A highlight lies exactly on its mesh, so it is pulled forward to pass the depth test.
            parameters.polygon_offset = PolygonOffset { factor: -1.0, units: -1.0, fill: true, ..Default::default() };
        }
        if pose.determinant() < 0.0 {
            parameters.backface_culling = BackfaceCullingMode::CullCounterClockwise;
        }

        for part in pass.frame.gpu.geometry(&solid.mesh)?.iter() {
            draw_instances(pass, part, self.frame_number, &self.solid_shader, &instances, &[], &parameters)?;
        }
        Ok(())
    }

    fn draw_sheet(&self, pass: &mut Pass, sheet: &Sheet, pose: Mat4) -> Result {
        let to_world = sheet.matrix(pose, pass.eye().pose, pass.eye().projection);
        if self.deferred.try_defer(pass, sheet, to_world) {
            return Ok(());
        }
        let depth = if sheet.ignore_depth { Depth::default() } else { pass.parameters().depth };
        self.painter.draw(pass, &sheet.canvas, Placement::World(to_world), depth)
    }
}

impl Feature for WorldUi {
    fn name(&self) -> &str {
        WORLD_UI
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        self.frame_number += 1;
        self.submitted.clear();
        let ui = ui_for(frame);
        let mut world = ui.as_ref().map(|ui| ui.world(frame.sim)).unwrap_or_default();
        self.painter.sweep();

        for (side, sim) in frame.sims() {
            let sheets = match &ui {
                Some(ui) if side == Side::Local => ui.local_labels(frame.sim, sim),
                _ => std::mem::take(&mut world.sheets),
            };
            for sheet in sheets {
                let pose = frame.pose_on(side, sheet.entity);
                let Some(bounds) = sheet_bounds(&sheet, pose, frame) else { continue };
                let drawing = Drawing::of(&sim.world, sheet.entity).with_cast_shadows(false);
                let item = Item::new(self.submitted.len() as u32, bounds, drawing);
                frame.submit(item.with_transparency(true).with_entity(sheet.entity).on_side(side));
                self.submitted.push(Submitted::Sheet(sheet, pose));
            }
        }
        self.deferred.start_frame(!self.submitted.is_empty());

        let drawing = |entity| Drawing::of(&frame.sim.world, entity).with_cast_shadows(false);
        for solid in world.solids {
            let pose = frame.pose(solid.entity);
            let Some(bounds) = solid.mesh.bounds.map(|bounds| bounds.transformed(pose * solid.local)) else { continue };
            let item = Item::new(self.submitted.len() as u32, bounds, drawing(solid.entity));
            frame.submit(item.with_transparency(solid.color.alpha() < 1.0).with_entity(solid.entity));
            self.submitted.push(Submitted::Solid(solid, pose));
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
        for &id in ids {
            match &self.submitted[id as usize] {
                Submitted::Solid(solid, pose) => self.draw_solid(pass, solid, *pose)?,
                Submitted::Sheet(sheet, pose) => self.draw_sheet(pass, sheet, *pose)?,
            }
        }
        Ok(())
    }
}

/// The bounds of all that is on the sheet, whichever way a camera turns it. An empty one has none.
fn sheet_bounds(sheet: &Sheet, pose: Mat4, frame: &Frame) -> Option<Bounds> {
    let inked = sheet.canvas.inked()?;
    let matrix = sheet.matrix(pose, frame.camera.pose, frame.camera.projection);
    let bounds = Bounds { min: inked.min.extend(0.0), max: inked.max.extend(0.0) }.transformed(matrix);
    if sheet.facing == Facing::Entity {
        return Some(bounds);
    }

    // A billboard turns about its entity, differently for each view, so it may be anywhere in a sphere.
    let pivot = pose.w_axis.truncate();
    let reach = Vec3::splat((bounds.max - pivot).max(pivot - bounds.min).length());
    Some(Bounds { min: pivot - reach, max: pivot + reach })
}
