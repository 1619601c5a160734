//! Rays, shape casts and overlaps.

use std::{cell::Cell, fmt};

use glam::{Affine3, Quat, Vec3};
use hecs::Entity;
use rapier3d::{
    geometry::{Collider, ColliderHandle, Group},
    math::Pose,
    parry::{
        bounding_volume::BoundingVolume,
        query::{Ray, ShapeCastHit, ShapeCastOptions, cast_shapes, intersection_test},
        shape::{Ball, Capsule, Cuboid, Shape},
    },
    pipeline::QueryFilter,
};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Work};
use tickstone_voxel::{MAX_RAY_LENGTH, Voxels, raycast_blocks};

use crate::{
    layer_lookup::{check_layer, layer_of},
    limits::{self, InvalidValue},
    rows::DEFAULT_LAYER,
    solver::ColliderOwner,
    state::PhysicsState,
    terrain::SolidBlocks,
};

/// The largest extent of a [`Volume`], in metres.
const MAX_VOLUME_SIZE: f32 = 512.0;

/// The shape of one voxel block.
const BLOCK: Cuboid = Cuboid { half_extents: Vec3::splat(0.5) };

/// What a ray or a moving volume met first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The shape's owner. For a block, the entity with the VOXELS row.
    pub entity: Entity,
    /// The point of contact, on the surface of the shape that was hit.
    pub point: Vec3,
    /// The surface's normal, which points out of that shape.
    pub normal: Vec3,
    /// How far the ray or the volume went, in metres.
    pub distance: f32,
}

impl Hit {
    #[doc(hidden)]
    pub fn new(entity: Entity, point: Vec3, normal: Vec3, distance: f32) -> Self {
        Self { entity, point, normal, distance }
    }
}

/// A shape to cast, or to test for overlaps. Sizes are in metres, up to 512.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with these full extents and this rotation.
    Box(Vec3, Quat),
    /// An upright capsule with this radius and this height, caps included.
    Capsule(f32, f32),
}

/// A ray cast, shape cast or overlap test against the shapes and blocks of the world, from
/// [`SimPhysics::shapes`](crate::SimPhysics::shapes).
///
/// Shapes are where the last step left them or where they were added; blocks are as they are now. A NaN, or a size
/// out of range, is reported and finds nothing.
#[derive(Clone, Copy)]
#[must_use]
pub struct ShapeQuery<'a> {
    sim: &'a Sim,
    ignored: &'a [Entity],
    triggers: bool,
    layers: Group,
    /// Whether shapes that are on no layer count.
    unlayered: bool,
    /// Where an error goes instead of being reported.
    error_slot: Option<&'a Cell<Option<Diagnostic>>>,
}

/// A [`Volume`] as one of Rapier's shapes. Unlike a `SharedShape`, it does not allocate.
enum VolumeShape {
    Ball(Ball),
    Capsule(Capsule),
    Cuboid(Cuboid),
}

impl VolumeShape {
    /// Checks a volume's numbers, and returns its shape and its pose around `center`.
    fn new(volume: Volume, center: Vec3) -> Result<(Self, Pose), InvalidValue> {
        limits::point("position", center)?;
        match volume {
            Volume::Sphere(radius) => {
                check_radius(radius)?;
                Ok((Self::Ball(Ball::new(radius)), Pose::from_translation(center)))
            }
            Volume::Capsule(radius, height) => {
                check_extent("height", height)?;
                check_radius(radius)?;
                let half_axis = (height / 2.0 - radius).max(0.0);
                Ok((Self::Capsule(Capsule::new_y(half_axis, radius)), Pose::from_translation(center)))
            }
            Volume::Box(size, rotation) => {
                for extent in size.to_array() {
                    check_extent("size", extent)?;
                }
                let rotation = limits::rotation("rotation", rotation)?;
                Ok((Self::Cuboid(Cuboid::new(size / 2.0)), Pose::from_parts(center, rotation)))
            }
        }
    }

    fn get(&self) -> &dyn Shape {
        match self {
            Self::Ball(ball) => ball,
            Self::Capsule(capsule) => capsule,
            Self::Cuboid(cuboid) => cuboid,
        }
    }
}

fn check_extent(field: &'static str, extent: f32) -> Result<(), InvalidValue> {
    limits::within(field, extent, limits::MIN_LENGTH, MAX_VOLUME_SIZE)
}

fn check_radius(radius: f32) -> Result<(), InvalidValue> {
    limits::within("radius", radius, limits::MIN_LENGTH, MAX_VOLUME_SIZE / 2.0)
}

impl fmt::Debug for ShapeQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ignored, triggers, .. } = self;
        f.debug_struct("ShapeQuery").field("ignored", ignored).field("triggers", triggers).finish_non_exhaustive()
    }
}

impl<'a> ShapeQuery<'a> {
    pub(crate) fn new(sim: &'a Sim) -> Self {
        sim.charge(Work::Copy, 3);
        Self { sim, ignored: &[], triggers: false, layers: Group::ALL, unlayered: true, error_slot: None }
    }

    /// Leaves these entities out.
    pub fn ignoring(self, entities: &'a [Entity]) -> Self {
        Self { ignored: entities, ..self }
    }

    /// Finds triggers as well as solid shapes.
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }

    /// Finds only shapes on these layers, where those on none count as "Default". Fails if there is no such layer.
    pub fn on_layers(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Diagnostic> {
        let (bits, has_default) = self.layer_bits(names)?;
        Ok(Self { layers: self.layers & bits, unlayered: self.unlayered && has_default, ..self })
    }

    /// The opposite of [`on_layers`](Self::on_layers).
    pub fn skipping_layers(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Diagnostic> {
        let (bits, has_default) = self.layer_bits(names)?;
        Ok(Self { layers: self.layers - bits, unlayered: self.unlayered && !has_default, ..self })
    }

    /// Puts the error for a bad number in `slot`, and does not report it.
    #[doc(hidden)]
    pub fn capturing_errors(self, slot: &'a Cell<Option<Diagnostic>>) -> Self {
        Self { error_slot: Some(slot), ..self }
    }

    /// The first thing along a ray, other than shapes that it starts inside. `direction` need not have unit length.
    pub fn raycast(self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let (direction, max_distance) = self.checked_path(origin, direction, max_distance)?;
        self.raycast_among(origin, direction, max_distance, &|_| true)
    }

    /// Like [`raycast`](Self::raycast), against moving bodies where a picture between two ticks shows them.
    ///
    /// `undo_lag` gives the transform from where an entity is drawn to where it is, or `None` to leave it out.
    #[doc(hidden)]
    pub fn raycast_as_drawn(
        self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        undo_lag: &dyn Fn(Entity) -> Option<Affine3>,
    ) -> Option<Hit> {
        let (direction, max_distance) = self.checked_path(origin, direction, max_distance)?;
        let solver = &self.state().solver;
        let is_fixed = |collider: &Collider| collider.parent().is_none_or(|body| solver.bodies[body].is_fixed());
        let is_wanted =
            |collider: &Collider| is_fixed(collider) && undo_lag(ColliderOwner::of(collider).entity).is_some();
        let mut first = self.raycast_among(origin, direction, max_distance, &is_wanted);

        // The tree of bounds knows only where bodies are now, so those that can move are tried one by one.
        self.sim.charge(Work::Scan, solver.colliders.len());
        for (_, collider) in solver.colliders.iter().filter(|(_, collider)| !is_fixed(collider)) {
            let entity = ColliderOwner::of(collider).entity;
            let Some(to_present) = undo_lag(entity) else { continue };
            let ray = Ray::new(to_present.transform_point3(origin), to_present.transform_vector3(direction));
            let reach = first.map_or(max_distance, |hit| hit.distance);
            if self.can_hit(collider, ray.origin, ray.dir)
                && let Some(hit) = collider.shape().cast_ray_and_get_normal(collider.position(), &ray, reach, true)
            {
                let normal = (to_present.matrix3.transpose() * hit.normal).normalize_or(-direction);
                first = Some(Hit::new(entity, origin + direction * hit.time_of_impact, normal, hit.time_of_impact));
            }
        }
        first
    }

    /// Whether the entity has a shape that this query could find.
    #[doc(hidden)]
    pub fn can_find(self, entity: Entity) -> bool {
        let PhysicsState { bodies, solver, .. } = self.state();
        let Some(body) = bodies.get(&entity).and_then(|body| solver.bodies.get(body.handle)) else { return false };
        body.colliders().iter().any(|&collider| self.accepts_collider(&solver.colliders[collider]))
    }

    /// `direction` has unit length.
    fn raycast_among(
        self,
        origin: Vec3,
        direction: Vec3,
        max_distance: f32,
        is_wanted: &dyn Fn(&Collider) -> bool,
    ) -> Option<Hit> {
        // Blocks come first, because a hit there shortens the search among the shapes.
        let mut block_hit = None;
        if let Some(blocks) = self.blocks()
            && let Some(hit) = raycast_blocks(self.sim, origin, direction, max_distance)
        {
            let normal = hit.face.normal().as_vec3();
            block_hit = Some(Hit { entity: blocks.entity, point: hit.point, normal, distance: hit.distance });
        }
        let reach = block_hit.map_or(max_distance, |hit| hit.distance);

        let can_hit =
            |_: ColliderHandle, collider: &Collider| is_wanted(collider) && self.can_hit(collider, origin, direction);
        let solver = &self.state().solver;
        let shapes = solver.queries(QueryFilter::new().predicate(&can_hit));
        let ray = Ray::new(origin, direction);
        let Some((handle, hit)) = shapes.cast_ray_and_get_normal(&ray, reach, true) else { return block_hit };
        Some(Hit {
            entity: ColliderOwner::of(&solver.colliders[handle]).entity,
            point: ray.point_at(hit.time_of_impact),
            normal: hit.normal.normalize_or(-direction),
            distance: hit.time_of_impact,
        })
    }

    /// The first thing that a moving volume meets, other than shapes that its centre starts inside.
    pub fn cast(self, volume: Volume, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let (direction, max_distance) = self.checked_path(origin, direction, max_distance)?;
        let (volume_shape, pose) = self.ok_or_report(VolumeShape::new(volume, origin))?;
        let shape = volume_shape.get();

        let can_hit = |_: ColliderHandle, collider: &Collider| self.can_hit(collider, origin, direction);
        let solver = &self.state().solver;
        let shapes = solver.queries(QueryFilter::new().predicate(&can_hit));
        let mut first = None;
        if let Some((handle, hit)) = shapes.cast_shape(&pose, direction, shape, cast_options(max_distance)) {
            first = Some(cast_hit(ColliderOwner::of(&solver.colliders[handle]).entity, hit, direction));
        }
        let Some(blocks) = self.blocks() else { return first };

        // The box around a long diagonal path would hold millions of blocks, so the path is taken a piece at a time.
        let bounds = shape.compute_aabb(&pose);
        let piece_length = bounds.extents().max_element().max(2.0);
        let mut reach = first.map_or(max_distance, |hit| hit.distance).min(MAX_RAY_LENGTH);
        let mut travelled = 0.0;
        while travelled < reach && !self.sim.is_over_budget() {
            self.sim.charge(Work::Copy, 1);
            let at_start = bounds.translated(direction * travelled);
            let at_end = bounds.translated(direction * (travelled + piece_length));
            for block in blocks.within(self.sim, at_start.merged(&at_end)) {
                let cast = cast_shapes(&block, Vec3::ZERO, &BLOCK, &pose, direction, shape, cast_options(reach));
                if let Ok(Some(hit)) = cast {
                    first = Some(cast_hit(blocks.entity, hit.transform1_by(&block), direction));
                    reach = hit.time_of_impact.min(MAX_RAY_LENGTH);
                }
            }
            travelled += piece_length;
        }
        first
    }

    /// The entities that have a shape or a block in a volume, each once and in the order of their handles.
    pub fn overlapping(self, volume: Volume, center: Vec3) -> Vec<Entity> {
        let Some((volume_shape, pose)) = self.ok_or_report(VolumeShape::new(volume, center)) else {
            return Vec::new();
        };
        let shape = volume_shape.get();

        let accepts = |_: ColliderHandle, collider: &Collider| self.accepts_collider(collider);
        let shapes = self.state().solver.queries(QueryFilter::new().predicate(&accepts));
        let mut found = Vec::new();
        for (_, collider) in shapes.intersect_shape(pose, shape) {
            found.push(ColliderOwner::of(collider).entity);
        }

        if let Some(blocks) = self.blocks() {
            for block in blocks.within(self.sim, shape.compute_aabb(&pose)) {
                if intersection_test(&pose, shape, &block, &BLOCK).is_ok_and(|test| test.intersecting) {
                    found.push(blocks.entity);
                    break;
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn state(self) -> &'a PhysicsState {
        self.sim.resource()
    }

    /// The layers' bits, and whether "Default" is among them.
    fn layer_bits(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(Group, bool), Diagnostic> {
        let mut bits = Group::NONE;
        let mut has_default = false;
        for name in names {
            bits |= self.layer_bit(name.as_ref())?;
            has_default |= name.as_ref() == DEFAULT_LAYER;
        }
        Ok((bits, has_default))
    }

    fn layer_bit(self, name: &str) -> Result<Group, Diagnostic> {
        // "Default" stands for shapes on no layer, so it can be named even if the scene does not list it.
        if name != DEFAULT_LAYER {
            check_layer(self.sim, name)?;
        }
        let memberships = self.state().layers.groups(Some(name)).memberships;
        Ok(if memberships == Group::ALL { Group::NONE } else { memberships })
    }

    fn accepts(self, entity: Entity, memberships: Group) -> bool {
        // A shape on no layer is a member of every group.
        let on_layer = if memberships == Group::ALL { self.unlayered } else { self.layers.intersects(memberships) };
        on_layer && !self.ignored.contains(&entity)
    }

    /// The boxes that stand in for blocks have no body, and are left out: they exist only near bodies.
    fn accepts_collider(self, collider: &Collider) -> bool {
        // This pays for the test of the collider's shape, which follows.
        self.sim.charge(Work::Copy, 2);
        self.sim.charge(Work::Scan, self.ignored.len() / 4);
        let entity = ColliderOwner::of(collider).entity;
        !self.sim.is_over_budget()
            && collider.parent().is_some()
            && (self.triggers || !collider.is_sensor())
            && self.accepts(entity, collider.collision_groups().memberships)
            && self.sim.is_alive(entity)
    }

    fn can_hit(self, collider: &Collider, origin: Vec3, direction: Vec3) -> bool {
        self.accepts_collider(collider) && !starts_inside(collider, origin, direction)
    }

    /// The voxel world, unless it is empty or the filter leaves it out.
    fn blocks(self) -> Option<SolidBlocks<'a>> {
        let blocks = SolidBlocks::of(self.sim.resource::<Voxels>())?;
        let groups = self.state().layers.groups(layer_of(self.sim, blocks.entity).as_deref());
        if self.accepts(blocks.entity, groups.memberships) { Some(blocks) } else { None }
    }

    /// The unit direction and a finite length, or `None` for a path that is invalid or goes nowhere.
    fn checked_path(self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<(Vec3, f32)> {
        self.ok_or_report(check_path(origin, direction, max_distance))?;
        Some((direction.try_normalize()?, max_distance.min(4.0 * limits::MAX_LENGTH)))
    }

    fn ok_or_report<T>(self, result: Result<T, InvalidValue>) -> Option<T> {
        let problem = match result {
            Ok(value) => return Some(value),
            Err(invalid) => Diagnostic::from(invalid),
        };
        match self.error_slot {
            Some(slot) => slot.set(Some(problem)),
            None => self.sim.report_once(problem.context("a physics query")),
        }
        None
    }
}

fn check_path(origin: Vec3, direction: Vec3, max_distance: f32) -> Result<(), InvalidValue> {
    limits::point("origin", origin)?;
    limits::vector("direction", direction)?;
    if max_distance.is_nan() || max_distance < 0.0 {
        return Err(InvalidValue::new("distance", max_distance, "zero or more"));
    }
    Ok(())
}

/// Whether a path starts inside a shape. One that starts on its surface and leads into it does not.
fn starts_inside(collider: &Collider, origin: Vec3, direction: Vec3) -> bool {
    let shape = collider.shape();
    let just_before = origin - direction * 1e-3;
    // A triangle mesh is only a surface, and has no inside.
    shape.as_trimesh().is_none() && shape.contains_point(collider.position(), just_before)
}

fn cast_options(max_distance: f32) -> ShapeCastOptions {
    // The direction has unit length, so time is distance. A volume may leave a shape that it already touches.
    ShapeCastOptions { max_time_of_impact: max_distance, stop_at_penetration: false, ..ShapeCastOptions::default() }
}

fn cast_hit(entity: Entity, hit: ShapeCastHit, direction: Vec3) -> Hit {
    Hit { entity, point: hit.witness1, normal: hit.normal1.normalize_or(-direction), distance: hit.time_of_impact }
}
