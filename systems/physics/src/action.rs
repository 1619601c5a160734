//! What a game can do to a body between steps.

use glam::Vec3;
use hecs::Entity;
use rapier3d::dynamics::RigidBody;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::{
    character::Walker,
    limits::{self, Invalid, MAX_QUANTITY, MAX_SPEED},
    shapes::Kind,
    state::PhysicsState,
};

/// No body spins faster than this about any axis, in radians a second.
const MAX_SPIN: f32 = 1e4;

/// Something done to a body, for [`act`]. Vectors and points are in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BodyAction {
    /// Sets the velocity, in metres a second.
    SetVelocity(Vec3),
    /// Sets the spin, in radians a second.
    SetAngularVelocity(Vec3),
    /// Pushes through the next step, in newtons, at a point or else at the centre of mass.
    Force(Vec3, Option<Vec3>),
    /// Twists through the next step, in newton metres.
    Torque(Vec3),
    /// Kicks at once, in newton seconds, at a point or else at the centre of mass.
    Impulse(Vec3, Option<Vec3>),
    /// Twists at once, in newton metre seconds.
    AngularImpulse(Vec3),
    /// Wakes a dynamic body.
    Wake,
    /// Walks a character at this level velocity through the next step.
    Walk(Vec3),
    /// Sets a character's upward speed.
    Jump(f32),
}

impl BodyAction {
    fn validate(self) -> Result<(), Invalid> {
        let at = |point: Option<Vec3>| limits::point("point", point.unwrap_or_default());
        match self {
            Self::SetVelocity(velocity) | Self::Walk(velocity) => limits::vector("velocity", velocity),
            Self::SetAngularVelocity(spin) => limits::vector("angular velocity", spin),
            Self::Force(force, point) => limits::vector("force", force).and(at(point)),
            Self::Torque(torque) => limits::vector("torque", torque),
            Self::Impulse(impulse, point) => limits::vector("impulse", impulse).and(at(point)),
            Self::AngularImpulse(impulse) => limits::vector("angular impulse", impulse),
            Self::Jump(speed) => limits::within("speed", speed, -MAX_QUANTITY, MAX_QUANTITY),
            Self::Wake => Ok(()),
        }
    }

    fn on_body(self, body: &mut RigidBody) {
        match self {
            Self::SetVelocity(velocity) => body.set_linvel(velocity, true),
            Self::SetAngularVelocity(spin) => body.set_angvel(spin, true),
            Self::Force(force, Some(point)) => body.add_force_at_point(force, point, true),
            Self::Force(force, None) => body.add_force(force, true),
            Self::Torque(torque) => body.add_torque(torque, true),
            Self::Impulse(impulse, Some(point)) => body.apply_impulse_at_point(impulse, point, true),
            Self::Impulse(impulse, None) => body.apply_impulse(impulse, true),
            Self::AngularImpulse(impulse) => body.apply_torque_impulse(impulse, true),
            Self::Wake => body.wake_up(true),
            Self::Walk(_) | Self::Jump(_) => unreachable!("only characters are asked to walk"),
        }
        body.set_linvel(capped(body.linvel()), false);
        body.set_angvel(body.angvel().map(|spin| spin.clamp(-MAX_SPIN, MAX_SPIN)), false);
    }

    /// `None` if a character cannot do this.
    fn on_walker(self, walker: &mut Walker, mass: f32, dt: f32) -> Option<()> {
        let mut boost = |change: Vec3| (walker.momentum += change, walker.velocity = capped(walker.velocity + change));
        match self {
            Self::Force(force, _) => _ = boost(force * dt / mass),
            Self::Impulse(impulse, _) => _ = boost(impulse / mass),
            Self::Walk(velocity) => walker.walk = capped(velocity.with_y(0.0)),
            Self::Jump(speed) => (walker.momentum.y, walker.velocity.y) = (speed, speed.clamp(-MAX_SPEED, MAX_SPEED)),
            Self::SetVelocity(velocity) => {
                // Changing only `y` of what was read must not turn the walk into momentum as well.
                let is_vertical =
                    velocity.with_y(0.0) == walker.velocity.with_y(0.0) && velocity.y != walker.velocity.y;
                walker.momentum = if is_vertical { walker.momentum.with_y(velocity.y) } else { velocity };
                walker.velocity = capped(velocity);
            }
            Self::Wake => {}
            Self::SetAngularVelocity(_) | Self::Torque(_) | Self::AngularImpulse(_) => return None,
        }
        walker.momentum = capped(walker.momentum);
        Some(())
    }
}

/// Does something to a dynamic body or a character, and gives a mistake to the caller instead of reporting it.
pub fn act(sim: &mut Sim, entity: Entity, action: BodyAction) -> Result<(), Diagnostic> {
    action.validate()?;
    let dt = sim.time.dt;
    let state = sim.resource_mut::<PhysicsState>();
    state.may_have_forces |= matches!(action, BodyAction::Force(..) | BodyAction::Torque(_));
    let body = state.bodies.get(&entity);
    let character = body.and_then(|body| body.blueprint.plan.character).zip(state.walkers.get_mut(&entity));
    let (problem, help) = match (body, character) {
        (_, Some((character, walker))) => match action.on_walker(walker, character.mass, dt) {
            Some(()) => return Ok(()),
            None => ("is a character, which cannot spin", "set its rotation instead"),
        },
        _ if matches!(action, BodyAction::Walk(_) | BodyAction::Jump(_)) => {
            ("is not a character", "give it a CHARACTER row")
        }
        (Some(body), _) if body.kind == Kind::Dynamic => {
            action.on_body(state.solver.body_mut(body.handle));
            return Ok(());
        }
        (Some(_), _) => ("has a body that is not dynamic", "set its position instead, or give it a DYNAMIC RIGIDBODY"),
        (None, _) => ("has no body", "give it a RIGIDBODY row"),
    };
    // Whoever steers an entity need not check whether it was destroyed earlier in the tick.
    if sim.world.contains(entity) && !sim.is_alive(entity) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("entity {} {problem}", sim.label(entity))).help(help))
}

/// In doubles, since the square of a huge kick on a tiny mass overflows.
fn capped(velocity: Vec3) -> Vec3 {
    velocity.as_dvec3().clamp_length_max(MAX_SPEED.into()).as_vec3()
}
