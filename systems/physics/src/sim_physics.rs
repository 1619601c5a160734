//! Physics as methods of [`Sim`].

use std::iter;

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Sealed, Sim, Work};

use crate::{
    BodyAction, Character, Collider, CollisionLayer, CollisionLayers, Constraint, Contact, Hit, RigidBody, ShapeQuery,
    action::act,
    body::Motion,
    layer_lookup::{check_layer, layer_of},
    limits,
    rows::{CHARACTER, COLLIDER, CONSTRAINT, RIGID_BODY},
    solver::EntityPair,
    state::PhysicsState,
};

/// Bodies, characters and queries, as methods of [`Sim`].
///
/// A method that returns no `Result` reports a mistake, such as a NaN or an entity with no body, and changes nothing.
pub trait SimPhysics: Sealed {
    /// Attaches a COLLIDER row.
    fn add_collider(&mut self, entity: Entity, collider: Collider) -> Result<(), Diagnostic>;

    /// Attaches a RIGIDBODY row. Add colliders first, or it is given a fitted box until they come.
    fn add_rigid_body(&mut self, entity: Entity, body: RigidBody) -> Result<(), Diagnostic>;

    /// Attaches a CHARACTER row.
    fn add_character(&mut self, entity: Entity, character: Character) -> Result<(), Diagnostic>;

    /// Attaches a CONSTRAINT row, which joins the two bodies as they stand.
    fn add_constraint(&mut self, entity: Entity, constraint: Constraint) -> Result<(), Diagnostic>;

    /// Whether the entity has a collider, a rigid body or a character.
    fn has_body(&self, entity: Entity) -> bool;

    /// In metres a second; zero with no body. For a character or an animated body, how fast it last moved.
    fn velocity(&self, entity: Entity) -> Vec3;

    /// In radians a second, about the world's axes; zero with no body.
    fn angular_velocity(&self, entity: Entity) -> Vec3;

    /// Whether the entity has a dynamic body that has come to rest, and costs nothing until it is disturbed.
    fn is_asleep(&self, entity: Entity) -> bool;

    /// Sets the velocity of a dynamic body. A character keeps it until it next stands on the ground.
    fn set_velocity(&mut self, entity: Entity, velocity: Vec3);

    /// Sets the spin of a dynamic body, in radians a second.
    fn set_angular_velocity(&mut self, entity: Entity, spin: Vec3);

    /// Applies a force at the centre of mass for one tick, in newtons.
    fn apply_force(&mut self, entity: Entity, force: Vec3);

    /// Applies a force at a point in world space for one tick, in newtons.
    fn apply_force_at(&mut self, entity: Entity, force: Vec3, point: Vec3);

    /// Applies a torque for one tick, in newton metres.
    fn apply_torque(&mut self, entity: Entity, torque: Vec3);

    /// Applies an impulse at the centre of mass, in newton seconds.
    fn apply_impulse(&mut self, entity: Entity, impulse: Vec3);

    /// Applies an impulse at a point in world space, in newton seconds.
    fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec3, point: Vec3);

    /// Applies an angular impulse, in newton metre seconds.
    fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3);

    /// Wakes a dynamic body.
    fn wake(&mut self, entity: Entity);

    /// Walks a character at this velocity for this tick, on the ground or in the air. Its `y` is ignored.
    fn walk(&mut self, entity: Entity, velocity: Vec3);

    /// Sets a character's upward speed, whether or not it [is grounded](Self::is_grounded).
    fn jump(&mut self, entity: Entity, speed: f32);

    /// Whether the entity is a character that stood on something at the end of the last step.
    fn is_grounded(&self, entity: Entity) -> bool;

    /// What a character stood on at the end of the last step.
    fn ground(&self, entity: Entity) -> Option<Entity>;

    /// The first solid shape or block along a ray, other than shapes that the ray starts inside.
    fn raycast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit>;

    /// Starts a ray cast, shape cast or overlap query with a filter.
    fn shapes(&self) -> ShapeQuery<'_>;

    /// Every pair of solid bodies that touch, each pair once.
    fn collisions(&self) -> impl Iterator<Item = (Entity, Entity)>;

    /// How `entity` touches `other`, if it does.
    fn contact(&self, entity: Entity, other: Entity) -> Option<Contact>;

    /// Whether a trigger of either entity overlaps the other.
    fn overlaps(&self, entity: Entity, other: Entity) -> bool;

    /// In metres a second squared. A level's `scene.gravity` sets it; the default is (0, -9.81, 0).
    fn gravity(&self) -> Vec3;

    /// Changes gravity until the next level starts, and wakes every body. Characters feel only its `y`.
    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Diagnostic>;

    /// The table of layers in force.
    fn collision_layers(&self) -> &CollisionLayers;

    /// Replaces the table of layers, until the next level starts with its own. With more than 32 it warns, and then
    /// everything meets everything.
    fn set_collision_layers(&mut self, layers: CollisionLayers);

    /// Moves an entity's shapes, and its descendants' if the layer says so, to a layer. Its rows do not change.
    fn set_collision_layer(&mut self, entity: Entity, layer: CollisionLayer) -> Result<(), Diagnostic>;
}

impl SimPhysics for Sim {
    fn add_collider(&mut self, entity: Entity, collider: Collider) -> Result<(), Diagnostic> {
        attach(self, entity, COLLIDER, &collider)
    }

    fn add_rigid_body(&mut self, entity: Entity, body: RigidBody) -> Result<(), Diagnostic> {
        attach(self, entity, RIGID_BODY, &body)
    }

    fn add_character(&mut self, entity: Entity, character: Character) -> Result<(), Diagnostic> {
        attach(self, entity, CHARACTER, &character)
    }

    fn add_constraint(&mut self, entity: Entity, constraint: Constraint) -> Result<(), Diagnostic> {
        attach(self, entity, CONSTRAINT, &constraint)
    }

    fn has_body(&self, entity: Entity) -> bool {
        state(self).bodies.contains_key(&entity)
    }

    fn velocity(&self, entity: Entity) -> Vec3 {
        match state(self).characters.get(&entity) {
            Some(character) => character.velocity,
            None => motion(self, entity).velocity,
        }
    }

    fn angular_velocity(&self, entity: Entity) -> Vec3 {
        motion(self, entity).angular_velocity
    }

    fn is_asleep(&self, entity: Entity) -> bool {
        motion(self, entity).asleep
    }

    fn set_velocity(&mut self, entity: Entity, velocity: Vec3) {
        act_or_report(self, entity, BodyAction::SetVelocity(velocity));
    }

    fn set_angular_velocity(&mut self, entity: Entity, spin: Vec3) {
        act_or_report(self, entity, BodyAction::SetAngularVelocity(spin));
    }

    fn apply_force(&mut self, entity: Entity, force: Vec3) {
        act_or_report(self, entity, BodyAction::Force(force, None));
    }

    fn apply_force_at(&mut self, entity: Entity, force: Vec3, point: Vec3) {
        act_or_report(self, entity, BodyAction::Force(force, Some(point)));
    }

    fn apply_torque(&mut self, entity: Entity, torque: Vec3) {
        act_or_report(self, entity, BodyAction::Torque(torque));
    }

    fn apply_impulse(&mut self, entity: Entity, impulse: Vec3) {
        act_or_report(self, entity, BodyAction::Impulse(impulse, None));
    }

    fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec3, point: Vec3) {
        act_or_report(self, entity, BodyAction::Impulse(impulse, Some(point)));
    }

    fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3) {
        act_or_report(self, entity, BodyAction::AngularImpulse(impulse));
    }

    fn wake(&mut self, entity: Entity) {
        act_or_report(self, entity, BodyAction::Wake);
    }

    fn walk(&mut self, entity: Entity, velocity: Vec3) {
        act_or_report(self, entity, BodyAction::Walk(velocity));
    }

    fn jump(&mut self, entity: Entity, speed: f32) {
        act_or_report(self, entity, BodyAction::Jump(speed));
    }

    fn is_grounded(&self, entity: Entity) -> bool {
        self.ground(entity).is_some()
    }

    fn ground(&self, entity: Entity) -> Option<Entity> {
        let footing = state(self).characters.get(&entity)?.footing?;
        Some(footing.entity)
    }

    fn raycast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        self.shapes().raycast(origin, direction, max_distance)
    }

    fn shapes(&self) -> ShapeQuery<'_> {
        ShapeQuery::new(self)
    }

    fn collisions(&self) -> impl Iterator<Item = (Entity, Entity)> {
        state(self).touches.iter().filter(|pair| !pair.trigger).map(|pair| pair.entities.into())
    }

    fn contact(&self, entity: Entity, other: Entity) -> Option<Contact> {
        if self.is_metered() {
            self.charge(Work::Lookup, state(self).contacts_to_search(entity, other));
        }
        state(self).contact(entity, other)
    }

    fn overlaps(&self, entity: Entity, other: Entity) -> bool {
        state(self).touches.contains(&EntityPair::new(entity, other, true))
    }

    fn gravity(&self) -> Vec3 {
        state(self).gravity
    }

    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Diagnostic> {
        limits::point("gravity", gravity)?;
        if gravity != state(self).gravity {
            self.charge(Work::Lookup, state(self).bodies.len());
        }
        self.resource_mut::<PhysicsState>().set_gravity(gravity);
        Ok(())
    }

    fn collision_layers(&self) -> &CollisionLayers {
        &state(self).layers
    }

    fn set_collision_layers(&mut self, layers: CollisionLayers) {
        if let Err(problem) = layers.check_count() {
            self.report_once(problem);
        }
        self.resource_mut::<PhysicsState>().set_layers(layers);
    }

    fn set_collision_layer(&mut self, entity: Entity, layer: CollisionLayer) -> Result<(), Diagnostic> {
        check_layer(self, &layer.layer)?;
        if self.world.insert_one(entity, layer).is_err() {
            return Err(Diagnostic::error(format!("entity {} no longer exists", self.label(entity))));
        }
        for member in iter::once(entity).chain(self.descendants(entity)) {
            // Each member looks at its ancestors, so a deep tree could otherwise take seconds.
            self.check_budget()?;
            let layer = layer_of(self, member);
            self.resource_mut::<PhysicsState>().set_layer(member, layer);
        }
        Ok(())
    }
}

fn state(sim: &Sim) -> &PhysicsState {
    sim.resource()
}

fn motion(sim: &Sim, entity: Entity) -> Motion {
    let state = state(sim);
    state.bodies.get(&entity).map(|body| body.motion(&state.solver)).unwrap_or_default()
}

fn attach(sim: &mut Sim, entity: Entity, kind: &str, row: &impl Serialize) -> Result<(), Diagnostic> {
    sim.attach(entity, kind, Value::of(row).map_err(|error| error.to_diagnostic())?)
}

fn act_or_report(sim: &mut Sim, entity: Entity, action: BodyAction) {
    if let Err(problem) = act(sim, entity, action) {
        sim.report_once(problem.context(format!("entity {}", sim.label(entity))));
    }
}
