//! All of physics, as one resource.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::Vec3;
use hecs::Entity;
use rapier3d::{
    dynamics::RigidBodyHandle,
    geometry::{ActiveCollisionTypes, InteractionGroups, SharedShape, TypedShape},
    math::Pose,
    pipeline::ActiveHooks,
};
use serde::{Deserialize, Serialize};
use tickstone_sim::Transform;

use crate::{
    CollisionLayers,
    character::{Obstacle, Walker},
    joints::Joint,
    shapes::{Blueprint, Kind},
    solver::{Owner, Shared, Solver, Workspace},
    sync::Poses,
    terrain::Terrain,
    touches::Pair,
};

pub(crate) const EARTH_GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Clone)]
pub(crate) struct PhysicsState {
    pub gravity: Vec3,
    pub layers: Arc<CollisionLayers>,
    pub bodies: BTreeMap<Entity, Body>,
    /// One for each body that is a character.
    pub walkers: BTreeMap<Entity, Walker>,
    /// By owner, and the number that its attachment row holds.
    pub joints: BTreeMap<(Entity, u32), Joint>,
    /// The pairs that have had an enter event and no exit event.
    pub touches: Shared<BTreeSet<Pair>>,
    /// The tags of entities that have gone since events were last raised, for the filters of exit messages.
    pub farewells: Vec<(Entity, Arc<str>)>,
    pub solver: Shared<Solver>,
    /// False only if no body has a force or a torque. To ask each one would cost a cache miss.
    pub may_have_forces: bool,
    pub terrain: Terrain,
    pub workspace: Workspace,
    pub scratch: Scratch,
}

/// An entity's body.
#[derive(Clone)]
pub(crate) struct Body {
    pub blueprint: Arc<Blueprint>,
    /// The blueprint's, kept here for the loops over every body.
    pub kind: Kind,
    pub handle: RigidBodyHandle,
    /// The entity's world transform when physics last read or wrote it. Any difference is somebody else's doing.
    pub seen: Transform,
    /// What the shapes were built for.
    pub scale: Vec3,
    pub layer: Option<Arc<str>>,
    /// True until the first tick after it was built.
    pub is_fresh: bool,
    /// Whether it is static and yet has been moved, so that static triggers must watch for it.
    pub is_roaming: bool,
}

/// Where a body is and how it moves, in terms that do not depend on the solver.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Motion {
    pub position: Vec3,
    pub rotation: glam::Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub force: Vec3,
    pub torque: Vec3,
    pub asleep: bool,
}

/// Memory that ticks reuse. It holds nothing between them, so a copy starts empty.
#[derive(Default)]
pub(crate) struct Scratch {
    pub poses: Poses,
    pub moved: Vec<(Entity, Option<Transform>)>,
    pub nested: Vec<(usize, Entity)>,
    pub obstacles: Vec<Obstacle>,
    last_shape: Option<SharedShape>,
}

impl Scratch {
    /// Bodies are made in runs of one kind. With one shape between them, the solver finds it in the cache.
    fn share(&mut self, shape: SharedShape) -> SharedShape {
        let is_same = |last: &SharedShape| match (last.as_typed_shape(), shape.as_typed_shape()) {
            (TypedShape::Cuboid(last), TypedShape::Cuboid(new)) => last == new,
            (TypedShape::Ball(last), TypedShape::Ball(new)) => last == new,
            _ => false,
        };
        let shared = self.last_shape.take().filter(is_same).unwrap_or(shape);
        self.last_shape.insert(shared).clone()
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Default for PhysicsState {
    fn default() -> Self {
        Self {
            gravity: EARTH_GRAVITY,
            layers: Arc::default(),
            bodies: BTreeMap::new(),
            walkers: BTreeMap::new(),
            joints: BTreeMap::new(),
            touches: Shared::default(),
            farewells: Vec::new(),
            solver: Shared::default(),
            may_have_forces: true,
            terrain: Terrain::default(),
            workspace: Workspace::default(),
            scratch: Scratch::default(),
        }
    }
}

impl Body {
    /// A body that is not in the solver yet; see [`PhysicsState::build`].
    pub fn new(blueprint: Arc<Blueprint>, seen: Transform, layer: Option<Arc<str>>) -> Self {
        let scale = if blueprint.ignores_scale() { Vec3::ONE } else { seen.scale };
        let (kind, handle) = (blueprint.kind, RigidBodyHandle::invalid());
        Self { blueprint, kind, handle, seen, scale, layer, is_fresh: true, is_roaming: false }
    }

    pub fn motion(&self, solver: &Solver) -> Motion {
        let body = &solver.bodies[self.handle];
        Motion {
            position: body.translation(),
            rotation: *body.rotation(),
            velocity: body.linvel(),
            angular_velocity: body.angvel(),
            force: body.user_force(),
            torque: body.user_torque(),
            asleep: self.kind == Kind::Dynamic && body.is_sleeping(),
        }
    }

    /// What a rebuilt body starts with. A new shape may lack the old one's support, so it wakes, unless it has only
    /// just been put to sleep.
    pub fn legacy(&self, solver: &Solver) -> Motion {
        let motion = self.motion(solver);
        Motion { asleep: motion.asleep && self.is_fresh, ..motion }
    }
}

impl Motion {
    pub fn at(self, pose: Pose) -> Self {
        Self { position: pose.translation, rotation: pose.rotation, ..self }
    }
}

impl PhysicsState {
    /// Gives an entity a body, in place of any that it has. Its joints and what it touches carry over.
    pub fn build(&mut self, entity: Entity, body: Body, motion: Motion) {
        let solver = &mut *self.solver;
        if let Some(old) = self.bodies.get(&entity) {
            solver.remove_body(old.handle);
        }
        let (builder, colliders) = body.blueprint.build(body.scale);
        let mut builder = builder.pose(Pose::from_parts(motion.position, motion.rotation)).sleeping(motion.asleep);
        if body.kind != Kind::Static {
            builder = builder.linvel(motion.velocity).angvel(motion.angular_velocity);
        }
        let handle = solver.add_body(builder);
        let groups = self.layers.groups(body.layer.as_deref());
        for collider in colliders {
            let mut collider = collider.collision_groups(groups).user_data(Owner::new(entity).to_bits());
            collider.shape = self.scratch.share(collider.shape);
            if body.is_roaming && !collider.is_sensor {
                collider.active_collision_types |= ActiveCollisionTypes::FIXED_FIXED;
                collider.active_hooks |= ActiveHooks::FILTER_CONTACT_PAIRS;
            }
            solver.add_collider(collider, Some(handle));
        }
        // Rapier would wait for the next step, and an impulse before then would find no mass to act on.
        let live = &mut solver.bodies[handle];
        live.recompute_mass_properties_from_colliders(&solver.colliders);
        live.add_force(motion.force, false);
        live.add_torque(motion.torque, false);
        self.may_have_forces = true;

        if body.kind == Kind::Character {
            self.walkers.entry(entity).or_default();
            solver.keep_upright(handle);
        } else {
            self.walkers.remove(&entity);
        }
        self.bodies.insert(entity, Body { handle, is_fresh: true, ..body });
    }

    /// Removes an entity's body, if it has one. Joints to it wait, in case it gets another.
    pub fn remove(&mut self, entity: Entity) {
        if let Some(body) = self.bodies.remove(&entity) {
            self.solver.remove_body(body.handle);
            self.walkers.remove(&entity);
        }
    }

    pub fn remove_joint(&mut self, key: (Entity, u32)) {
        if let Some(handle) = self.joints.remove(&key).and_then(|joint| joint.handle) {
            self.solver.remove_joint(handle);
        }
    }

    pub fn set_gravity(&mut self, gravity: Vec3) {
        if self.gravity != gravity {
            self.gravity = gravity;
            for body in self.bodies.values().filter(|body| body.kind == Kind::Dynamic) {
                self.solver.body_mut(body.handle).wake_up(true);
            }
        }
    }

    pub fn set_layers(&mut self, layers: CollisionLayers) {
        if *self.layers != layers {
            self.layers = Arc::new(layers);
            for body in self.bodies.values().filter(|body| body.layer.is_some()) {
                regroup(&mut self.solver, body, self.layers.groups(body.layer.as_deref()));
            }
        }
    }

    pub fn set_layer(&mut self, entity: Entity, layer: Option<Arc<str>>) {
        if let Some(body) = self.bodies.get_mut(&entity).filter(|body| body.layer != layer) {
            body.layer = layer;
            regroup(&mut self.solver, body, self.layers.groups(body.layer.as_deref()));
        }
    }
}

fn regroup(solver: &mut Solver, body: &Body, groups: InteractionGroups) {
    solver.edit_colliders(body.handle, |collider| collider.set_collision_groups(groups));
}
