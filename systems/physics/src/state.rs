//! All of physics, as one resource.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::Vec3;
use hecs::Entity;
use rapier3d::{
    geometry::{ActiveCollisionTypes, InteractionGroups},
    math::Pose,
    pipeline::ActiveHooks,
};

use crate::{
    CollisionLayers,
    body::{Body, Motion},
    character::CharacterState,
    joints::Joint,
    scratch::Scratch,
    shapes::BodyKind,
    solver::{ColliderOwner, CopyOnWrite, EntityPair, Solver, Workspace},
    terrain::Terrain,
};

pub(crate) const EARTH_GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Clone)]
pub(crate) struct PhysicsState {
    pub gravity: Vec3,
    pub layers: Arc<CollisionLayers>,
    pub bodies: BTreeMap<Entity, Body>,
    /// One for each body that is a character.
    pub characters: BTreeMap<Entity, CharacterState>,
    /// Keyed by the owner, and by the number that its CONSTRAINT row has as a handle.
    pub joints: BTreeMap<(Entity, u32), Joint>,
    /// The pairs that have had an enter event and no exit event.
    pub touches: CopyOnWrite<BTreeSet<EntityPair>>,
    /// The tags of entities that were despawned since events were last raised. Exit messages filter by them.
    pub despawned_tags: Vec<(Entity, Arc<str>)>,
    pub solver: CopyOnWrite<Solver>,
    /// False only if no body has a force or a torque. It saves checking each body, which costs a cache miss.
    pub may_have_forces: bool,
    pub terrain: Terrain,
    pub workspace: Workspace,
    pub scratch: Scratch,
}

impl Default for PhysicsState {
    fn default() -> Self {
        Self {
            gravity: EARTH_GRAVITY,
            layers: Arc::default(),
            bodies: BTreeMap::new(),
            characters: BTreeMap::new(),
            joints: BTreeMap::new(),
            touches: CopyOnWrite::default(),
            despawned_tags: Vec::new(),
            solver: CopyOnWrite::default(),
            may_have_forces: true,
            terrain: Terrain::default(),
            workspace: Workspace::default(),
            scratch: Scratch::default(),
        }
    }
}

impl PhysicsState {
    /// Gives an entity a body, in place of any that it has. Its joints and what it touches carry over.
    pub fn build(&mut self, entity: Entity, body: Body, motion: Motion) {
        let solver = &mut *self.solver;
        if let Some(old) = self.bodies.get(&entity) {
            solver.remove_body(old.handle);
        }

        let (builder, colliders) = body.template.build(body.scale);
        let mut builder = builder.pose(Pose::from_parts(motion.position, motion.rotation)).sleeping(motion.asleep);
        if body.kind != BodyKind::Static {
            builder = builder.linvel(motion.velocity).angvel(motion.angular_velocity);
        }
        let handle = solver.add_body(builder);

        let groups = self.layers.groups(body.layer.as_deref());
        for collider in colliders {
            let mut collider = collider.collision_groups(groups).user_data(ColliderOwner::new(entity).to_bits());
            collider.shape = self.scratch.share_shape(collider.shape);
            if body.is_moved_static && !collider.is_sensor {
                // This lets static triggers notice it. The hook drops its contacts with other static shapes.
                collider.active_collision_types |= ActiveCollisionTypes::FIXED_FIXED;
                collider.active_hooks |= ActiveHooks::FILTER_CONTACT_PAIRS;
            }
            solver.add_collider(collider, Some(handle));
        }

        // Rapier would work out the mass only at the next step, and an impulse before then would find no mass to act
        // on.
        let solver_body = &mut solver.bodies[handle];
        solver_body.recompute_mass_properties_from_colliders(&solver.colliders);
        solver_body.add_force(motion.force, false);
        solver_body.add_torque(motion.torque, false);
        self.may_have_forces = true;

        if body.kind == BodyKind::Character {
            self.characters.entry(entity).or_default();
            solver.keep_upright(handle);
        } else {
            self.characters.remove(&entity);
        }
        self.bodies.insert(entity, Body { handle, is_new: true, ..body });
    }

    /// Removes an entity's body, if it has one. Joints to it wait, in case it gets another.
    pub fn remove(&mut self, entity: Entity) {
        if let Some(body) = self.bodies.remove(&entity) {
            self.solver.remove_body(body.handle);
            self.characters.remove(&entity);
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
            for body in self.bodies.values().filter(|body| body.kind == BodyKind::Dynamic) {
                self.solver.body_mut(body.handle).wake_up(true);
            }
        }
    }

    pub fn set_layers(&mut self, layers: CollisionLayers) {
        if *self.layers != layers {
            self.layers = Arc::new(layers);
            for body in self.bodies.values().filter(|body| body.layer.is_some()) {
                set_groups(&mut self.solver, body, self.layers.groups(body.layer.as_deref()));
            }
        }
    }

    pub fn set_layer(&mut self, entity: Entity, layer: Option<Arc<str>>) {
        if let Some(body) = self.bodies.get_mut(&entity)
            && body.layer != layer
        {
            body.layer = layer;
            set_groups(&mut self.solver, body, self.layers.groups(body.layer.as_deref()));
        }
    }
}

fn set_groups(solver: &mut Solver, body: &Body, groups: InteractionGroups) {
    solver.edit_colliders(body.handle, |collider| collider.set_collision_groups(groups));
}
