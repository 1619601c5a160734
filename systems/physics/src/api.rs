//! Physics as methods of [`Sim`].

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use tickstone_sim::{Diagnostic, Sim, Value};

use crate::{
    BodyAction, Character, Collider, CollisionLayer, CollisionLayers, Constraint, Contact, Hit, RigidBody, ShapeQuery,
    action::act,
    handlers::{check_layer, layer_of},
    limits,
    state::{Motion, PhysicsState},
    touches::Pair,
};

mod sealed {
    pub trait Access {
        fn sim(&self) -> &tickstone_sim::Sim;
        fn sim_mut(&mut self) -> &mut tickstone_sim::Sim;
    }
}

impl sealed::Access for Sim {
    fn sim(&self) -> &Sim {
        self
    }

    fn sim_mut(&mut self) -> &mut Sim {
        self
    }
}

impl Physics for Sim {}

/// Bodies, characters and queries, as methods of [`Sim`].
///
/// A method that returns nothing reports a mistake, such as a NaN or an entity with no body, and changes nothing.
/// To handle the mistake instead, use [`try_act`](Self::try_act).
pub trait Physics: sealed::Access {
    /// Attaches a COLLIDER row.
    fn add_collider(&mut self, entity: Entity, collider: Collider) -> Result<(), Diagnostic> {
        attach(self.sim_mut(), entity, "COLLIDER", &collider)
    }

    /// Attaches a RIGIDBODY row. Add colliders first, or it is given a fitted box until they come.
    fn add_rigid_body(&mut self, entity: Entity, body: RigidBody) -> Result<(), Diagnostic> {
        attach(self.sim_mut(), entity, "RIGIDBODY", &body)
    }

    /// Attaches a CHARACTER row.
    fn add_character(&mut self, entity: Entity, character: Character) -> Result<(), Diagnostic> {
        attach(self.sim_mut(), entity, "CHARACTER", &character)
    }

    /// Attaches a CONSTRAINT row, which joins the two bodies as they stand.
    fn add_constraint(&mut self, entity: Entity, constraint: Constraint) -> Result<(), Diagnostic> {
        attach(self.sim_mut(), entity, "CONSTRAINT", &constraint)
    }

    /// Whether the entity has a collider, a rigid body or a character.
    fn has_body(&self, entity: Entity) -> bool {
        state(self.sim()).bodies.contains_key(&entity)
    }

    /// In metres a second; zero with no body. For a character or an animated body, how fast it last moved.
    fn velocity(&self, entity: Entity) -> Vec3 {
        let walker = state(self.sim()).walkers.get(&entity);
        walker.map_or_else(|| motion(self.sim(), entity).velocity, |walker| walker.velocity)
    }

    /// In radians a second, about the world's axes; zero with no body.
    fn angular_velocity(&self, entity: Entity) -> Vec3 {
        motion(self.sim(), entity).angular_velocity
    }

    /// Whether the entity has a dynamic body that has come to rest, and costs nothing until it is disturbed.
    fn is_asleep(&self, entity: Entity) -> bool {
        motion(self.sim(), entity).asleep
    }

    /// Does something to a dynamic body or a character.
    fn try_act(&mut self, entity: Entity, action: BodyAction) -> Result<(), Diagnostic> {
        act(self.sim_mut(), entity, action)
    }

    /// Sets the velocity of a dynamic body. A character keeps it until it next stands on the ground.
    fn set_velocity(&mut self, entity: Entity, velocity: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::SetVelocity(velocity));
    }

    /// Sets the spin of a dynamic body, in radians a second.
    fn set_angular_velocity(&mut self, entity: Entity, spin: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::SetAngularVelocity(spin));
    }

    /// Pushes through the centre of mass for one tick, in newtons.
    fn apply_force(&mut self, entity: Entity, force: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Force(force, None));
    }

    /// Pushes at a point of the world for one tick, in newtons.
    fn apply_force_at(&mut self, entity: Entity, force: Vec3, point: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Force(force, Some(point)));
    }

    /// Twists for one tick, in newton metres.
    fn apply_torque(&mut self, entity: Entity, torque: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Torque(torque));
    }

    /// Kicks through the centre of mass, in newton seconds.
    fn apply_impulse(&mut self, entity: Entity, impulse: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Impulse(impulse, None));
    }

    /// Kicks at a point of the world, in newton seconds.
    fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec3, point: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Impulse(impulse, Some(point)));
    }

    /// Twists at once, in newton metre seconds.
    fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::AngularImpulse(impulse));
    }

    /// Wakes a dynamic body.
    fn wake(&mut self, entity: Entity) {
        act_or_report(self.sim_mut(), entity, BodyAction::Wake);
    }

    /// Walks a character at this velocity for this tick, on the ground or in the air. Its `y` is ignored.
    fn walk(&mut self, entity: Entity, velocity: Vec3) {
        act_or_report(self.sim_mut(), entity, BodyAction::Walk(velocity));
    }

    /// Sets a character's upward speed, whether or not it [is grounded](Self::is_grounded).
    fn jump(&mut self, entity: Entity, speed: f32) {
        act_or_report(self.sim_mut(), entity, BodyAction::Jump(speed));
    }

    /// Whether the entity is a character that stood on something at the end of the last step.
    fn is_grounded(&self, entity: Entity) -> bool {
        self.ground(entity).is_some()
    }

    /// What a character stood on at the end of the last step.
    fn ground(&self, entity: Entity) -> Option<Entity> {
        Some(state(self.sim()).walkers.get(&entity)?.footing?.entity)
    }

    /// The first solid shape or block along a ray, other than shapes that the ray starts inside.
    fn raycast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        self.shapes().raycast(origin, direction, max_distance)
    }

    /// Starts a ray cast, shape cast or overlap query with a filter.
    fn shapes(&self) -> ShapeQuery<'_> {
        ShapeQuery::new(self.sim())
    }

    /// Every pair of solid bodies that touch, each pair once.
    fn collisions(&self) -> impl Iterator<Item = (Entity, Entity)> {
        state(self.sim()).touches.iter().filter(|pair| !pair.trigger).map(|pair| pair.entities.into())
    }

    /// How `entity` touches `other`, if it does.
    fn contact(&self, entity: Entity, other: Entity) -> Option<Contact> {
        state(self.sim()).contact(entity, other)
    }

    /// Whether a trigger of either entity holds the other.
    fn overlaps(&self, entity: Entity, other: Entity) -> bool {
        state(self.sim()).touches.contains(&Pair::new(entity, other, true))
    }

    /// In metres a second squared. A level's `scene.gravity` sets it; the default is (0, -9.81, 0).
    fn gravity(&self) -> Vec3 {
        state(self.sim()).gravity
    }

    /// Changes gravity until the next level starts, and wakes every body. Characters feel only its `y`.
    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Diagnostic> {
        limits::point("gravity", gravity)?;
        self.sim_mut().resource_mut::<PhysicsState>().set_gravity(gravity);
        Ok(())
    }

    /// The table of layers in force.
    fn collision_layers(&self) -> &CollisionLayers {
        &state(self.sim()).layers
    }

    /// Replaces the table of layers, until the next level starts with its own.
    fn set_collision_layers(&mut self, layers: CollisionLayers) {
        self.sim_mut().resource_mut::<PhysicsState>().set_layers(layers);
    }

    /// Moves an entity's shapes, and its descendants' if the layer says so, to a layer. Its rows do not change.
    fn set_collision_layer(&mut self, entity: Entity, layer: CollisionLayer) -> Result<(), Diagnostic> {
        let sim = self.sim_mut();
        check_layer(sim, &layer.layer)?;
        if sim.world.insert_one(entity, layer).is_err() {
            return Err(Diagnostic::error(format!("entity {} no longer exists", sim.label(entity))));
        }
        for member in [entity].into_iter().chain(sim.descendants(entity)) {
            let layer = layer_of(sim, member);
            sim.resource_mut::<PhysicsState>().set_layer(member, layer);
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
