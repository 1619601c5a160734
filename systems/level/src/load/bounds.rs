//! Measuring the box around everything that a scene draws.

use glam::Mat4;
use hecs::Entity;
use tickstone_appearance::{Drawing, MorphWeights, Skeleton, is_visible};
use tickstone_assets::{Assets, Bounds, MeshRef, Model, Node};
use tickstone_sim::Sim;

use crate::hooks::LevelHooks;

/// A box in world space around all that is drawn. The default camera frames it.
pub fn scene_bounds(sim: &Sim) -> Option<Bounds> {
    let assets = sim.service::<Assets>();
    let mut total = None;

    for (entity, mesh_ref) in &mut sim.world.query::<(Entity, &MeshRef)>() {
        let is_drawn = sim.is_alive(entity) && is_visible(&sim.world, entity) && Drawing::of(&sim.world, entity).drawn;
        if is_drawn && let Some(bounds) = mesh_bounds(sim, &assets, entity, mesh_ref) {
            include(&mut total, bounds);
        }
    }
    for measure in &LevelHooks::of(sim.registry()).measures {
        if let Some(bounds) = measure(sim) {
            include(&mut total, bounds);
        }
    }
    total
}

/// Grows `total` to hold `bounds`. A box that is not finite is skipped, because it would spoil all the others.
fn include(total: &mut Option<Bounds>, bounds: Bounds) {
    if bounds.size().is_finite() {
        *total = Some(total.map_or(bounds, |total| total.union(bounds)));
    }
}

/// The world box of an entity's mesh. A skinned or morphed one is measured vertex by vertex, and any other by its box.
fn mesh_bounds(sim: &Sim, assets: &Assets, entity: Entity, mesh_ref: &MeshRef) -> Option<Bounds> {
    let (model, mesh) = mesh_ref.load(assets).ok()?;
    let to_world = Mat4::from(sim.world_matrix(entity));
    let weights = sim.get::<MorphWeights>(entity).unwrap_or_default().weights;

    let joints = joint_matrices(sim, entity, &model);
    if !joints.is_empty() {
        return mesh.posed_bounds(&weights, &joints, to_world);
    }

    let is_morphed = weights.iter().any(|&weight| weight != 0.0);
    let local = if is_morphed { mesh.posed_bounds(&weights, &[], Mat4::IDENTITY)? } else { mesh.bounds? };

    // An instanced node draws its mesh once for each of its copies.
    let node = mesh_ref.node.and_then(|node| model.nodes.get(node as usize));
    let copies = node.map_or(&[Mat4::IDENTITY][..], Node::copies);
    copies.iter().map(|&copy| local.transformed(to_world * copy)).reduce(Bounds::union)
}

/// The skinning matrices of the entity's mesh; none if it is not skinned.
fn joint_matrices(sim: &Sim, entity: Entity, model: &Model) -> Vec<Mat4> {
    let mut matrices = Vec::new();
    if let Some(skeleton) = sim.get::<Skeleton>(entity)
        && let Some(skin) = model.skins.get(skeleton.skin as usize)
    {
        for (&joint, &inverse_bind) in skeleton.joints.iter().zip(&skin.inverse_binds) {
            matrices.push(Mat4::from(sim.world_matrix(joint)) * inverse_bind);
        }
    }
    matrices
}
