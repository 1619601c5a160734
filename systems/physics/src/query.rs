//! Rays, shape casts and overlaps.

use std::{cell::Cell, fmt};

use glam::{Quat, Vec3};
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
use tickstone_sim::Sim;
use tickstone_voxel::{MAX_RAY_LENGTH, Voxels};

use crate::{
    handlers::{check_layer, layer_of},
    limits::{self, Invalid},
    rows::DEFAULT_LAYER,
    solver::Owner,
    state::PhysicsState,
    terrain::Blocks,
};

/// The largest extent of a [`Volume`], in metres.
const MAX_VOLUME_SIZE: f32 = 512.0;

const BLOCK: Cuboid = Cuboid { half_extents: Vec3::splat(0.5) };

/// What a ray or a moving volume met first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The shape's owner. For a block, the entity with the VOXELS row.
    pub entity: Entity,
    /// On the shape.
    pub point: Vec3,
    /// Out of the shape.
    pub normal: Vec3,
    /// How far the ray or the volume went, in metres.
    pub distance: f32,
}

/// A shape to ask about. Sizes are in metres, up to 512.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with these full extents, turned so.
    Box(Vec3, Quat),
    /// An upright capsule with this radius and this height, caps included.
    Capsule(f32, f32),
}

/// A question about the shapes and blocks of the world, from [`SimPhysics::shapes`](crate::SimPhysics::shapes).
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
    mistake: Option<&'a Cell<Option<Diagnostic>>>,
}

impl Volume {
    fn with_shape<R>(self, center: Vec3, ask: impl FnOnce(&dyn Shape, Pose) -> R) -> Result<R, Invalid> {
        let half =
            |field, size: f32| limits::within(field, size, limits::MIN_LENGTH, MAX_VOLUME_SIZE).map(|()| size / 2.0);
        let round =
            |radius| limits::within("radius", radius, limits::MIN_LENGTH, MAX_VOLUME_SIZE / 2.0).map(|()| radius);
        limits::point("position", center)?;
        let upright = Pose::from_translation(center);
        Ok(match self {
            Self::Sphere(radius) => ask(&Ball::new(round(radius)?), upright),
            Self::Capsule(radius, height) => {
                ask(&Capsule::new_y((half("height", height)? - round(radius)?).max(0.0), radius), upright)
            }
            Self::Box(size, rotation) => {
                let half = Vec3::new(half("size", size.x)?, half("size", size.y)?, half("size", size.z)?);
                ask(&Cuboid::new(half), Pose::from_parts(center, limits::rotation("rotation", rotation)?))
            }
        })
    }
}

impl fmt::Debug for ShapeQuery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ignored, triggers, .. } = self;
        f.debug_struct("ShapeQuery").field("ignored", ignored).field("triggers", triggers).finish_non_exhaustive()
    }
}

impl<'a> ShapeQuery<'a> {
    pub(crate) fn new(sim: &'a Sim) -> Self {
        Self { sim, ignored: &[], triggers: false, layers: Group::ALL, unlayered: true, mistake: None }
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
        let (bits, has_default) = self.bits(names)?;
        Ok(Self { layers: self.layers & bits, unlayered: self.unlayered && has_default, ..self })
    }

    /// The opposite of [`on_layers`](Self::on_layers).
    pub fn skipping_layers(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Diagnostic> {
        let (bits, has_default) = self.bits(names)?;
        Ok(Self { layers: self.layers - bits, unlayered: self.unlayered && !has_default, ..self })
    }

    /// Puts a bad number's error in `mistake`, and does not report it.
    #[doc(hidden)]
    pub fn keeping_mistakes(self, mistake: &'a Cell<Option<Diagnostic>>) -> Self {
        Self { mistake: Some(mistake), ..self }
    }

    /// The first thing along a ray, other than shapes that it starts inside. `direction` need not have unit length.
    pub fn raycast(self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let (direction, max_distance) = self.checked(path(origin, direction, max_distance))??;
        let block = self.blocks().and_then(|blocks| {
            let hit = blocks.raycast(origin, direction, max_distance)?;
            let normal = hit.face.normal().as_vec3();
            Some(Hit { entity: blocks.entity, point: hit.point, normal, distance: hit.distance })
        });

        let counts =
            |_: ColliderHandle, collider: &Collider| self.counts(collider) && !holds(collider, origin, direction);
        let solver = &self.state().solver;
        let (ray, reach) = (Ray::new(origin, direction), block.map_or(max_distance, |block| block.distance));
        let shape = solver.queries(QueryFilter::new().predicate(&counts)).cast_ray_and_get_normal(&ray, reach, true);
        let shape = shape.map(|(handle, hit)| Hit {
            entity: Owner::of(&solver.colliders[handle]).entity,
            point: ray.point_at(hit.time_of_impact),
            normal: hit.normal.normalize_or(-direction),
            distance: hit.time_of_impact,
        });
        shape.or(block)
    }

    /// The first thing that a moving volume meets, other than shapes that its centre starts inside.
    pub fn cast(self, volume: Volume, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let (direction, max_distance) = self.checked(path(origin, direction, max_distance))??;
        let options = |max_time_of_impact| ShapeCastOptions {
            max_time_of_impact,
            stop_at_penetration: false,
            ..ShapeCastOptions::default()
        };
        let found = |entity, hit: ShapeCastHit| Hit {
            entity,
            point: hit.witness1,
            normal: hit.normal1.normalize_or(-direction),
            distance: hit.time_of_impact,
        };
        let counts =
            |_: ColliderHandle, collider: &Collider| self.counts(collider) && !holds(collider, origin, direction);
        let solver = &self.state().solver;

        self.checked(volume.with_shape(origin, |shape, pose| {
            let shapes = solver.queries(QueryFilter::new().predicate(&counts));
            let first = shapes.cast_shape(&pose, direction, shape, options(max_distance));
            let mut first = first.map(|(handle, hit)| found(Owner::of(&solver.colliders[handle]).entity, hit));
            let Some(blocks) = self.blocks() else { return first };

            // One stretch of the path at a time, so that only the blocks beside it are looked at.
            let bounds = shape.compute_aabb(&pose);
            let stretch = bounds.extents().max_element().max(2.0);
            let reach = |first: Option<Hit>| first.map_or(max_distance, |hit| hit.distance).min(MAX_RAY_LENGTH);
            let mut start = 0.0;
            while start < reach(first) {
                let region =
                    bounds.translated(direction * start).merged(&bounds.translated(direction * (start + stretch)));
                for block in blocks.within(region) {
                    let hit = cast_shapes(&block, Vec3::ZERO, &BLOCK, &pose, direction, shape, options(reach(first)));
                    first = hit.ok().flatten().map(|hit| found(blocks.entity, hit.transform1_by(&block))).or(first);
                }
                start += stretch;
            }
            first
        }))?
    }

    /// The entities that have a shape or a block in a volume, each once and in the order of their handles.
    pub fn overlapping(self, volume: Volume, center: Vec3) -> Vec<Entity> {
        let counts = |_: ColliderHandle, collider: &Collider| self.counts(collider);
        let found = volume.with_shape(center, |shape, pose| {
            let shapes = self.state().solver.queries(QueryFilter::new().predicate(&counts));
            let mut found: Vec<_> = shapes.intersect_shape(pose, shape).map(|(_, it)| Owner::of(it).entity).collect();
            let touches = |block: Pose| intersection_test(&pose, shape, &block, &BLOCK).is_ok_and(|it| it.intersecting);
            let blocks = self.blocks().filter(|blocks| blocks.within(shape.compute_aabb(&pose)).any(touches));
            found.extend(blocks.map(|blocks| blocks.entity));
            found.sort_unstable();
            found.dedup();
            found
        });
        self.checked(found).unwrap_or_default()
    }

    fn state(self) -> &'a PhysicsState {
        self.sim.resource()
    }

    /// The layers' bits, and whether "Default" is among them.
    fn bits(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(Group, bool), Diagnostic> {
        names.into_iter().try_fold((Group::NONE, false), |(bits, has_default), name| {
            let (name, is_default) = (name.as_ref(), name.as_ref() == DEFAULT_LAYER);
            check_layer(self.sim, name).or_else(|unknown| is_default.then_some(()).ok_or(unknown))?;
            let own = Some(self.state().layers.groups(Some(name)).memberships).filter(|&own| own != Group::ALL);
            Ok((bits | own.unwrap_or(Group::NONE), has_default || is_default))
        })
    }

    fn admits(self, entity: Entity, memberships: Group) -> bool {
        let on_layer = if memberships == Group::ALL { self.unlayered } else { self.layers.intersects(memberships) };
        on_layer && !self.ignored.contains(&entity)
    }

    /// The boxes that stand in for blocks have no body, and are left out: they exist only near bodies.
    fn counts(self, collider: &Collider) -> bool {
        let entity = Owner::of(collider).entity;
        collider.parent().is_some()
            && (self.triggers || !collider.is_sensor())
            && self.admits(entity, collider.collision_groups().memberships)
            && self.sim.is_alive(entity)
    }

    fn blocks(self) -> Option<Blocks<'a>> {
        Blocks::of(self.sim.resource::<Voxels>()).filter(|blocks| {
            let groups = self.state().layers.groups(layer_of(self.sim, blocks.entity).as_deref());
            self.admits(blocks.entity, groups.memberships)
        })
    }

    fn checked<T>(self, result: Result<T, Invalid>) -> Option<T> {
        let tell = |problem: Diagnostic| match self.mistake {
            Some(mistake) => mistake.set(Some(problem)),
            None => self.sim.report_once(problem.context("a physics query")),
        };
        result.map_err(|invalid| tell(invalid.into())).ok()
    }
}

/// The unit direction and a finite length, or `None` for a path that goes nowhere.
fn path(origin: Vec3, direction: Vec3, max_distance: f32) -> Result<Option<(Vec3, f32)>, Invalid> {
    limits::point("origin", origin)?;
    limits::vector("direction", direction)?;
    if max_distance.is_nan() || max_distance < 0.0 {
        return Err(Invalid::new("distance", max_distance, "zero or more"));
    }
    Ok(direction.try_normalize().map(|direction| (direction, max_distance.min(4.0 * limits::MAX_LENGTH))))
}

/// Whether a path starts inside a shape. One that starts on its surface and leads into it does not.
fn holds(collider: &Collider, origin: Vec3, direction: Vec3) -> bool {
    let (shape, just_before) = (collider.shape(), origin - direction * 1e-3);
    shape.as_trimesh().is_none() && shape.contains_point(collider.position(), just_before)
}
