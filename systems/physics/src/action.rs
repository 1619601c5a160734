//! What a game can do to a body between steps.

use glam::Vec3;
use hecs::Entity;
use rapier3d::dynamics::RigidBody;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::{
    character::CharacterState,
    limits::{self, InvalidValue, MAX_QUANTITY, MAX_SPEED},
    shapes::BodyKind,
    state::PhysicsState,
};

/// No body spins faster than this about any axis, in radians a second.
const MAX_SPIN: f32 = 1e4;

/// Something done to a body, for [`act`]. Vectors and points are in world space.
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
    /// Walks a character at this horizontal velocity through the next step.
    Walk(Vec3),
    /// Sets a character's upward speed.
    Jump(f32),
}

impl BodyAction {
    fn validate(self) -> Result<(), InvalidValue> {
        match self {
            Self::SetVelocity(velocity) | Self::Walk(velocity) => limits::vector("velocity", velocity),
            Self::SetAngularVelocity(spin) => limits::vector("angular velocity", spin),
            Self::Force(force, point) => {
                limits::vector("force", force)?;
                limits::point("point", point.unwrap_or_default())
            }
            Self::Torque(torque) => limits::vector("torque", torque),
            Self::Impulse(impulse, point) => {
                limits::vector("impulse", impulse)?;
                limits::point("point", point.unwrap_or_default())
            }
            Self::AngularImpulse(impulse) => limits::vector("angular impulse", impulse),
            Self::Jump(speed) => limits::within("speed", speed, -MAX_QUANTITY, MAX_QUANTITY),
            Self::Wake => Ok(()),
        }
    }

    fn apply_to_body(self, body: &mut RigidBody) {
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

        // A huge impulse on a light body would otherwise overflow inside the solver.
        body.set_linvel(clamp_speed(body.linvel()), false);
        body.set_angvel(body.angvel().map(|spin| spin.clamp(-MAX_SPIN, MAX_SPIN)), false);
    }

    /// Returns false, and changes nothing, for an action that would spin the character.
    fn apply_to_character(self, character: &mut CharacterState, mass: f32, dt: f32) -> bool {
        match self {
            Self::Force(force, _) => add_velocity(character, force * dt / mass),
            Self::Impulse(impulse, _) => add_velocity(character, impulse / mass),
            Self::Walk(velocity) => character.walk = clamp_speed(velocity.with_y(0.0)),
            Self::Jump(speed) => {
                character.momentum.y = speed;
                character.velocity.y = speed.clamp(-MAX_SPEED, MAX_SPEED);
            }
            Self::SetVelocity(velocity) => {
                // Games jump by reading the velocity, changing its `y` and writing it back. What they read includes
                // the walk, which must not become momentum too.
                let changes_only_y =
                    velocity.with_y(0.0) == character.velocity.with_y(0.0) && velocity.y != character.velocity.y;
                if changes_only_y {
                    character.momentum.y = velocity.y;
                } else {
                    character.momentum = velocity;
                }
                character.velocity = clamp_speed(velocity);
            }
            Self::Wake => {}
            Self::SetAngularVelocity(_) | Self::Torque(_) | Self::AngularImpulse(_) => return false,
        }
        character.momentum = clamp_speed(character.momentum);
        true
    }
}

/// Applies an action to a dynamic body or a character. An error is returned to the caller and is not reported.
pub fn act(sim: &mut Sim, entity: Entity, action: BodyAction) -> Result<(), Diagnostic> {
    action.validate()?;
    let dt = sim.time.dt;
    let Err(WrongBody { problem, help }) = apply(sim.resource_mut(), entity, action, dt) else { return Ok(()) };

    // Code that steers an entity need not check whether it was destroyed earlier in the tick.
    if sim.world.contains(entity) && !sim.is_alive(entity) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("entity {} {problem}", sim.label(entity))).help(help))
}

/// Why an action does not suit an entity's body.
struct WrongBody {
    problem: &'static str,
    help: &'static str,
}

fn apply(state: &mut PhysicsState, entity: Entity, action: BodyAction, dt: f32) -> Result<(), WrongBody> {
    if matches!(action, BodyAction::Force(..) | BodyAction::Torque(_)) {
        state.may_have_forces = true;
    }
    let body = state.bodies.get(&entity);

    if let Some(body) = body
        && let Some(settings) = &body.template.desc.character
        && let Some(character) = state.characters.get_mut(&entity)
    {
        if action.apply_to_character(character, settings.mass, dt) {
            return Ok(());
        }
        return Err(WrongBody { problem: "is a character, which cannot spin", help: "set its rotation instead" });
    }

    if matches!(action, BodyAction::Walk(_) | BodyAction::Jump(_)) {
        return Err(WrongBody { problem: "is not a character", help: "give it a CHARACTER row" });
    }
    let Some(body) = body else {
        return Err(WrongBody { problem: "has no body", help: "give it a RIGIDBODY row" });
    };
    if body.kind != BodyKind::Dynamic {
        let help = "set its position instead, or give it a DYNAMIC RIGIDBODY";
        return Err(WrongBody { problem: "has a body that is not dynamic", help });
    }
    action.apply_to_body(state.solver.body_mut(body.handle));
    Ok(())
}

fn add_velocity(character: &mut CharacterState, change: Vec3) {
    character.momentum += change;
    character.velocity = clamp_speed(character.velocity + change);
}

/// Limits a velocity to [`MAX_SPEED`]. It works in `f64`, because the squared length can overflow an `f32`.
fn clamp_speed(velocity: Vec3) -> Vec3 {
    velocity.as_dvec3().clamp_length_max(MAX_SPEED.into()).as_vec3()
}
