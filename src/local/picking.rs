//! Finds the entities at a point, or in a rectangle, of a view.

use std::sync::Arc;

use glam::{Affine3, Vec2};
use hecs::Entity;
use tickstone_appearance::{Drawing, Ray, is_visible};
use tickstone_assets::{Assets, Mesh, MeshRef};
use tickstone_physics::{Hit, SimPhysics};
use tickstone_sim::{Identity, Sim, Transform, Work};

use super::views::{Picture, ScreenView};

/// Metres that a flat mesh's box is thickened by, so that rounding does not make a ray miss it.
const BOX_PADDING: f32 = 1e-3;

/// A mesh whose box the ray enters.
struct Candidate {
    distance: f32,
    holder: Entity,
    mesh: Arc<Mesh>,
    to_world: Affine3,
}

/// The first thing between the near and the far plane at a point of the screen.
pub(super) fn first_hit(picture: &Picture, view: &ScreenView, point: Vec2) -> Option<Hit> {
    let game = picture.game;
    let from_camera = view.ray(point);
    let (near, far) = view.visible_range(from_camera);
    let ray = Ray { origin: from_camera.at(near), ..from_camera };

    let undo_lag = |entity| {
        game.charge(Work::Lookup, 4);
        if !is_visible(&game.world, entity) {
            return None;
        }
        if !picture.is_between_ticks() {
            return Some(Affine3::IDENTITY);
        }
        let to_present = game.world_matrix(entity) * Affine3::from_mat4(picture.pose(entity)).inverse();
        // An entity with a scale of zero has no inverse.
        Some(if to_present.is_finite() { to_present } else { Affine3::IDENTITY })
    };
    let solid = game.shapes().raycast_as_drawn(ray.origin, ray.direction, far - near, &undo_lag);

    let reach = solid.map_or(far - near, |hit| hit.distance);
    let mut hit = first_mesh_hit(picture, view, ray, reach).or(solid)?;
    hit.distance += near;
    Some(hit)
}

/// The first mesh within `reach` whose entity has no solid collider to stand for it.
fn first_mesh_hit(picture: &Picture, view: &ScreenView, ray: Ray, mut reach: f32) -> Option<Hit> {
    let game = picture.game;
    let mut first = None;
    for Candidate { distance, holder, mesh, to_world } in candidates(picture, view, ray) {
        // Triangles are costly, so the nearest boxes go first, and those behind a hit are never opened.
        if distance >= reach || game.is_over_budget() {
            break;
        }
        game.charge(Work::Scan, 2 * mesh.primitives.iter().map(|primitive| primitive.positions.len()).sum::<usize>());
        if let Some(hit) = ray.to_local(to_world).hit_mesh(&mesh)
            && hit.distance < reach
        {
            reach = hit.distance;
            let normal = (to_world.matrix3.inverse().transpose() * hit.normal).normalize_or(-ray.direction);
            let facing = if normal.dot(ray.direction) > 0.0 { -normal } else { normal };
            first = Some(Hit::new(owner_of(game, holder), ray.at(reach), facing, reach));
        }
    }
    first
}

/// Nearest first.
fn candidates(picture: &Picture, view: &ScreenView, ray: Ray) -> Vec<Candidate> {
    let game = picture.game;
    let assets = game.service::<Assets>();
    let mut found = Vec::new();
    // Copies of a mesh tend to be neighbours, so this saves most lookups.
    let mut last: Option<(&MeshRef, Arc<Mesh>)> = None;
    let mut meshes = game.world.query::<(Entity, &MeshRef)>();
    for (holder, mesh_ref) in meshes.iter() {
        game.charge(Work::Lookup, 4);
        if last.as_ref().is_none_or(|(known, _)| *known != mesh_ref) {
            last = mesh_ref.load(&assets).ok().map(|(_, mesh)| (mesh_ref, mesh));
        }
        let Some((_, mesh)) = &last else { continue };
        let Some(mut bounds) = mesh.bounds else { continue };
        bounds.min -= BOX_PADDING;
        bounds.max += BOX_PADDING;

        let to_world = Affine3::from_mat4(picture.pose(holder));
        if let Some(distance) = ray.to_local(to_world).hit_box(bounds)
            && is_drawn(game, view, holder)
            && !game.shapes().can_find(owner_of(game, holder))
        {
            found.push(Candidate { distance, holder, mesh: mesh.clone(), to_world });
        }
    }
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    found
}

/// The visible entities with a mesh or a solid collider whose positions are between two corners, and in the view.
pub(super) fn inside_rectangle(picture: &Picture, view: &ScreenView, start: Vec2, end: Vec2) -> Vec<Entity> {
    let game = picture.game;
    let min = start.min(end).max(view.area.min);
    let max = start.max(end).min(view.area.max);

    let mut found = Vec::new();
    for (entity, mesh) in &mut game.world.query::<(Entity, Option<&MeshRef>)>().with::<&Transform>() {
        game.charge(Work::Lookup, 4);
        let owner = match mesh {
            Some(_) if is_drawn(game, view, entity) => owner_of(game, entity),
            _ if game.shapes().can_find(entity) && is_visible(&game.world, entity) => entity,
            _ => continue,
        };
        if let Some(place) = view.project(picture.pose(owner).w_axis.truncate())
            && place.cmpge(min).all()
            && place.cmple(max).all()
        {
            found.push(owner);
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn is_drawn(game: &Sim, view: &ScreenView, holder: Entity) -> bool {
    let drawing = Drawing::of(&game.world, holder);
    drawing.drawn && drawing.layer_mask & view.lens.layer_mask != 0 && is_visible(&game.world, holder)
}

/// A model's nodes have no id, and belong to the first entity above them that is not one.
fn owner_of(game: &Sim, holder: Entity) -> Entity {
    let is_node = |entity: Entity| game.world.get::<&Identity>(entity).is_ok_and(|identity| identity.id().is_empty());
    std::iter::once(holder).chain(game.ancestors(holder)).find(|&entity| !is_node(entity)).unwrap_or(holder)
}
