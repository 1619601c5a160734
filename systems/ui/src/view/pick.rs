//! Finds what is under the pointer.

use glam::Vec2;
use hecs::Entity;
use tickstone_appearance::{Drawing, MeshHit, Ray, Skeleton, is_visible};
use tickstone_assets::{Assets, Bounds, MeshRef};
use tickstone_sim::{Identity, Sim};
use tickstone_voxel::Voxels;

use super::gui_layout::{GuiLayer, GuiLayout, Hit};
use super::presenter::Presenter;
use super::target::{Slot, Target};
use super::viewport::View;
use crate::gui::PlacedControl;
use crate::gui3d::{BUTTON_SIZE, Button3d, ButtonKind};
use crate::meshes::owned_meshes;

/// A surface this many metres in front of a control does not hide it: it is the panel that the control is set into.
const OCCLUSION_TOLERANCE: f32 = 0.01;

/// The frontmost thing under the pointer that is either looked for or in the way.
enum Picked {
    Wanted(Slot),
    Button3d(Entity),
    Other,
}

/// A 3D button, or a control on a mesh, that the pointer's ray hits.
struct WorldHit {
    distance: f32,
    entity: Entity,
    picked: Picked,
}

type Filter<'a> = &'a dyn Fn(&PlacedControl) -> bool;

impl Presenter {
    /// The frontmost thing under the pointer that responds.
    pub(super) fn pick(&self, sim: &Sim) -> Option<Target> {
        match self.pick_any(sim, &PlacedControl::is_usable)? {
            Picked::Wanted(slot) => Some(Target::Control(self.key_at(slot))),
            Picked::Button3d(entity) => Some(Target::Button3d(entity)),
            Picked::Other => None,
        }
    }

    /// The frontmost control under the pointer that `is_wanted`, unless one that is not inside it is in the way.
    pub(super) fn pick_control(&self, sim: &Sim, is_wanted: Filter) -> Option<Slot> {
        match self.pick_any(sim, is_wanted)? {
            Picked::Wanted(slot) => Some(slot),
            Picked::Button3d(_) | Picked::Other => None,
        }
    }

    /// Whether a click now would be one on the interface, and not on the scene.
    pub(super) fn is_pointer_over_control(&self, sim: &Sim) -> bool {
        let Some(pointer) = self.pointer else { return false };
        if self.is_in_menu() || self.pressed.is_some() || self.gesture.is_some() || self.pick(sim).is_some() {
            return true;
        }
        self.layouts.iter().filter(|layout| layout.layer() == GuiLayer::Foreground).any(|layout| {
            let point = pointer / self.view.size * layout.size;
            layout.placed().iter().any(|placed| placed.shown_rect().contains(point) && layout.hides_the_scene(placed))
        })
    }

    /// The pointer's place in a GUI's own units.
    pub(super) fn pointer_in_gui(&self, sim: &Sim, layout: &GuiLayout) -> Option<Vec2> {
        let pointer = self.pointer?;
        if layout.is_fullscreen() {
            return Some(pointer / self.view.size * layout.size);
        }
        let hit = self.hit_owned_meshes(sim, layout.source.owner?, self.pointed_view().ray_through(pointer))?;
        Some(hit.uv * layout.size)
    }

    /// The 3D buttons that respond, oldest first.
    pub(super) fn usable_buttons(&self, sim: &Sim) -> Vec<(Entity, ButtonKind)> {
        let mut buttons = Vec::new();
        if self.is_in_menu() {
            return buttons;
        }
        for (entity, button) in &mut sim.world.query::<(Entity, &Button3d)>() {
            if button.enabled && self.is_drawn(sim, entity) {
                buttons.push((entity, button.kind));
            }
        }
        buttons.sort_by_key(|&(entity, _)| sim.get::<Identity>(entity).map(|identity| identity.serial()));
        buttons
    }

    fn pick_any(&self, sim: &Sim, is_wanted: Filter) -> Option<Picked> {
        let pointer = self.pointer?;
        self.pick_fullscreen(pointer, GuiLayer::Foreground, is_wanted)
            .or_else(|| self.pick_in_world(sim, pointer, is_wanted))
            .or_else(|| self.pick_fullscreen(pointer, GuiLayer::Background, is_wanted))
    }

    /// `point` is in the GUI's own units.
    fn pick_in_gui(&self, layout: usize, point: Vec2, is_wanted: Filter) -> Option<Picked> {
        match self.layouts[layout].hit(point, is_wanted) {
            Hit::Wanted(index) => Some(Picked::Wanted(Slot { layout, index })),
            Hit::Other => Some(Picked::Other),
            Hit::Nothing => None,
        }
    }

    fn pick_fullscreen(&self, pointer: Vec2, layer: GuiLayer, is_wanted: Filter) -> Option<Picked> {
        for (index, layout) in self.layouts.iter().enumerate().rev() {
            if layout.layer() == layer
                && let Some(picked) = self.pick_in_gui(index, pointer / self.view.size * layout.size, is_wanted)
            {
                return Some(picked);
            }
        }
        None
    }

    fn pick_in_world(&self, sim: &Sim, pointer: Vec2, is_wanted: Filter) -> Option<Picked> {
        let ray = self.pointed_view().ray_through(pointer);
        let mut hits = Vec::new();
        for (entity, kind) in self.usable_buttons(sim) {
            if let Some(distance) = self.hit_button(sim, entity, kind, ray) {
                hits.push(WorldHit { distance, entity, picked: Picked::Button3d(entity) });
            }
        }
        for (index, layout) in self.layouts.iter().enumerate() {
            if layout.layer() == GuiLayer::World
                && let Some(entity) = layout.source.owner
                && let Some(hit) = self.hit_owned_meshes(sim, entity, ray)
                && let Some(picked) = self.pick_in_gui(index, hit.uv * layout.size, is_wanted)
            {
                hits.push(WorldHit { distance: hit.distance, entity, picked });
            }
        }

        // Testing the whole scene is slow, so it is done only for the nearest hit, if there is one.
        let nearest = hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        if self.is_occluded(sim, ray, nearest.distance - OCCLUSION_TOLERANCE, nearest.entity) {
            return None;
        }
        Some(nearest.picked)
    }

    /// The distance to a 3D button.
    fn hit_button(&self, sim: &Sim, entity: Entity, kind: ButtonKind, ray: Ray) -> Option<f32> {
        if kind == ButtonKind::Mesh {
            return self.hit_owned_meshes(sim, entity, ray).map(|hit| hit.distance);
        }
        let bounds = Bounds { min: -BUTTON_SIZE / 2.0, max: BUTTON_SIZE / 2.0 };
        ray.to_local(sim.world_matrix(entity)).hit_box(bounds)
    }

    fn hit_owned_meshes(&self, sim: &Sim, entity: Entity, ray: Ray) -> Option<MeshHit> {
        let mut nearest = None;
        for (holder, mesh) in owned_meshes(sim, entity) {
            if self.is_drawn(sim, holder)
                && let Some(hit) = ray.to_local(sim.world_matrix(holder)).hit_mesh(&mesh)
            {
                hit.keep_if_nearest(&mut nearest);
            }
        }
        nearest
    }

    /// Whether a block, or a mesh that is not `entity`'s own, is nearer than `distance`.
    fn is_occluded(&self, sim: &Sim, ray: Ray, distance: f32, entity: Entity) -> bool {
        if let Some(voxels) = sim.resources.try_get::<Voxels>()
            && voxels.raycast(ray.origin, ray.direction, distance).is_some()
        {
            return true;
        }

        let own_meshes = owned_meshes(sim, entity);
        let assets = sim.service::<Assets>();
        // Skinned meshes are left out: their triangles are stored in the bind pose, not where they are drawn.
        for (holder, mesh_ref) in &mut sim.world.query::<(Entity, &MeshRef)>().without::<&Skeleton>() {
            let is_own = own_meshes.iter().any(|&(own, _)| own == holder);
            if is_own || !self.is_drawn(sim, holder) {
                continue;
            }
            let Ok((_, mesh)) = mesh_ref.load(&assets) else { continue };
            if let Some(hit) = ray.to_local(sim.world_matrix(holder)).hit_mesh(&mesh)
                && hit.distance < distance
            {
                return true;
            }
        }
        false
    }

    /// The topmost view under the pointer, or else the first.
    fn pointed_view(&self) -> &View {
        let Some(pointer) = self.pointer else { return &self.view };
        self.further_views.iter().rfind(|view| view.area.contains(pointer / view.size)).unwrap_or(&self.view)
    }

    /// Whether the view's camera draws an entity.
    fn is_drawn(&self, sim: &Sim, entity: Entity) -> bool {
        let drawing = Drawing::of(&sim.world, entity);
        drawing.drawn && drawing.layer_mask & self.pointed_view().layer_mask != 0 && is_visible(&sim.world, entity)
    }
}
