//! Finds what is under the pointer.

use glam::Vec2;
use hecs::Entity;
use tickstone_assets::{Assets, Bounds, MeshRef};
use tickstone_appearance::{Drawing, Skeleton, is_visible};
use tickstone_sim::{Identity, Sim};
use tickstone_voxel::Voxels;

use super::layouts::Layout;
use super::ray::Ray;
use super::{Presenter, Target};
use crate::gui3d::BUTTON_SIZE;
use crate::{Button3d, ButtonKind, meshes};

/// A surface this close in front of a control does not hide it: it is the panel that the control is set into.
const FLUSH: f32 = 0.01;

impl Presenter {
    pub(super) fn pick(&self, sim: &Sim) -> Option<Target> {
        let on_screen = |foreground: bool| {
            let mut layouts =
                self.layouts.iter().rev().filter(|layout| layout.is_on_screen() && layout.gui.foreground == foreground);
            layouts.find_map(|layout| control_at(layout, self.pointer_in(sim, layout)?.0))
        };
        on_screen(true).or_else(|| self.pick_in_world(sim)).or_else(|| on_screen(false))
    }

    /// The pointer's place in a GUI's own units, and how far away that is.
    pub(super) fn pointer_in(&self, sim: &Sim, layout: &Layout) -> Option<(Vec2, f32)> {
        if layout.is_on_screen() {
            return Some((self.pointer? / self.view.size * layout.size, 0.0));
        }
        let (distance, uv) = self.hit_owned_meshes(sim, layout.entity, Ray::through(&self.view, self.pointer?))?;
        Some((uv * layout.size, distance))
    }

    /// The 3D buttons that respond, oldest first.
    pub(super) fn usable_buttons(&self, sim: &Sim) -> Vec<(Entity, ButtonKind)> {
        let mut query = sim.world.query::<(Entity, &Button3d)>();
        let usable = query
            .iter()
            .filter(|&(entity, button)| button.enabled && self.is_seen(sim, entity) && self.menu_layout().is_none());
        let mut buttons: Vec<_> = usable.map(|(entity, button)| (entity, button.kind)).collect();
        buttons.sort_by_key(|&(entity, _)| sim.get::<Identity>(entity).map(|identity| identity.serial()));
        buttons
    }

    fn pick_in_world(&self, sim: &Sim) -> Option<Target> {
        let ray = Ray::through(&self.view, self.pointer?);
        let buttons = self.usable_buttons(sim).into_iter().filter_map(|(entity, kind)| {
            let distance = match kind {
                ButtonKind::Mesh => self.hit_owned_meshes(sim, entity, ray)?.0,
                _ => ray
                    .local(sim.world_matrix(entity))
                    .hit_box(Bounds { min: -BUTTON_SIZE / 2.0, max: BUTTON_SIZE / 2.0 })?,
            };
            Some((distance, entity, Target::Button3d(entity)))
        });
        let controls = self.layouts.iter().filter(|layout| !layout.is_on_screen()).filter_map(|layout| {
            let (point, distance) = self.pointer_in(sim, layout)?;
            Some((distance, layout.entity, control_at(layout, point)?))
        });
        let (distance, entity, target) = buttons.chain(controls).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (!self.is_blocked(sim, ray, distance - FLUSH, entity)).then_some(target)
    }

    fn hit_owned_meshes(&self, sim: &Sim, entity: Entity, ray: Ray) -> Option<(f32, Vec2)> {
        let seen = meshes::owned(sim, entity).into_iter().filter(|&(holder, _)| self.is_seen(sim, holder));
        seen.filter_map(|(holder, mesh)| ray.local(sim.world_matrix(holder)).hit_mesh(&mesh))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Whether a block, or a mesh that is not `entity`'s own, is nearer than `distance`. Skinned meshes never are.
    fn is_blocked(&self, sim: &Sim, ray: Ray, distance: f32, entity: Entity) -> bool {
        let voxels = sim.resources.try_get::<Voxels>();
        if voxels.is_some_and(|voxels| voxels.raycast(ray.origin, ray.direction, distance).is_some()) {
            return true;
        }
        let (own, assets) = (meshes::owned(sim, entity), sim.service::<Assets>());
        sim.world.query::<(Entity, &MeshRef)>().without::<&Skeleton>().iter().any(|(holder, mesh)| {
            let is_nearer = |(_, mesh): (_, std::sync::Arc<_>)| {
                ray.local(sim.world_matrix(holder)).hit_mesh(&mesh).is_some_and(|hit| hit.0 < distance)
            };
            own.iter().all(|&(own, _)| own != holder)
                && self.is_seen(sim, holder)
                && mesh.load(&assets).is_ok_and(is_nearer)
        })
    }

    fn is_seen(&self, sim: &Sim, entity: Entity) -> bool {
        let drawing = Drawing::of(&sim.world, entity);
        drawing.drawn && drawing.layer_mask & self.view.layer_mask != 0 && is_visible(&sim.world, entity)
    }
}

fn control_at(layout: &Layout, point: Vec2) -> Option<Target> {
    layout.usable().rfind(|placed| placed.rect.contains(point)).map(|placed| Target::Control(layout.id_of(placed)))
}
