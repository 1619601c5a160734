//! Turning constraints into the solver's joints.

use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use hecs::Entity;
use rapier3d::{
    dynamics::{self, GenericJoint, ImpulseJointHandle, JointAxesMask, MotorModel, RigidBodyHandle},
    math::Pose,
};
use serde::{Deserialize, Serialize};
use tickstone_sim::StateHasher;

use crate::{
    AxisMode, AxisRule, Constraint, JointAxis,
    limits::{self, InvalidValue, MAX_QUANTITY},
    solver::{CopyOnWrite, Solver},
};

/// How hard a motor corrects its speed, per second. So high that only its force limits it.
const MOTOR_GAIN: f32 = 1e6;

/// A constraint between two entities, which the solver has whenever both have bodies.
#[derive(Clone)]
pub(crate) struct Joint {
    pub desc: Arc<JointDesc>,
    /// The hash of `desc`, worked out once.
    pub digest: u64,
    pub handle: Option<ImpulseJointHandle>,
}

/// A constraint in metres and radians, anchored in each body's own space.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct JointDesc {
    pub target: Entity,
    /// The joint's frame in the owner's space, and then in the target's.
    on_owner: (Vec3, Quat),
    on_target: (Vec3, Quat),
    collision: bool,
    rules: [AxisRule; 6],
    motor: Option<Motor>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Motor {
    axis: JointAxis,
    speed: f32,
    max_force: f32,
}

impl JointDesc {
    /// Anchors a valid constraint where the two bodies stand now, so that nothing snaps.
    pub fn new(constraint: &Constraint, owner: Pose, scale: Vec3, target: Entity, target_pose: Pose) -> Self {
        // The frame's X is the constraint's axis, mirrored as the owner is. A cross product of nearly parallel
        // vectors has no precise direction, so an upright axis is crossed with the world's X instead of its Y.
        let x = owner.rotation * (constraint.axis.normalize() * scale.signum());
        let y = x.cross(if x.y.abs() >= 0.9 { Vec3::X } else { Vec3::Y }).normalize();
        let axes = Mat3::from_cols(x, y, x.cross(y));
        let scale = if constraint.apply_object_scale { scale } else { Vec3::ONE };
        let frame = Pose::from_parts(owner * (constraint.pivot * scale), Quat::from_mat3(&axes).normalize());

        // A row's numbers are in degrees and in the owner's scaled units. This converts them to radians and metres.
        let unit = |axis: JointAxis| {
            if axis.is_angular() {
                1_f32.to_radians()
            } else {
                (owner.rotation.inverse() * axes.col(axis.direction()) * scale).length()
            }
        };
        let rules = JointAxis::ALL.map(|axis| {
            let rule = constraint.rule(axis);
            AxisRule { min: rule.min * unit(axis), max: rule.max * unit(axis), ..rule }
        });
        let motor = match constraint.main_axis() {
            Some(axis) if constraint.motor => {
                Some(Motor { axis, speed: constraint.motor_speed * unit(axis), max_force: constraint.motor_max_force })
            }
            _ => None,
        };

        Self {
            target,
            on_owner: owner.inv_mul(&frame).into(),
            on_target: target_pose.inv_mul(&frame).into(),
            collision: constraint.collision,
            rules,
            motor,
        }
    }

    /// Checks a description that comes from a save.
    pub fn validate(&self, owner: Entity) -> Result<(), InvalidValue> {
        if self.target == owner {
            return Err(InvalidValue::new("target", "the owner", "another entity"));
        }
        for (pivot, rotation) in [self.on_owner, self.on_target] {
            limits::vector("pivot", pivot)?;
            limits::rotation("axis", rotation)?;
        }
        if let Some(motor) = &self.motor {
            limits::vector("motor", Vec3::new(motor.speed, motor.max_force, 0.0))?;
        }
        for rule in &self.rules {
            if matches!(rule.mode, AxisMode::Limited | AxisMode::Spring) {
                limits::within("min", rule.min, -MAX_QUANTITY, MAX_QUANTITY)?;
                limits::within("max", rule.max, rule.min, MAX_QUANTITY)?;
            }
            if rule.mode == AxisMode::Spring {
                limits::non_negative("stiffness", rule.stiffness)?;
                limits::non_negative("damping", rule.damping)?;
            }
        }
        Ok(())
    }

    /// The pivot in world space, as the owner places it and as the target does. They differ when the joint is strained.
    pub fn anchors(&self, owner: &Pose, target: &Pose) -> [Vec3; 2] {
        [owner * self.on_owner.0, target * self.on_target.0]
    }

    fn has_springs(&self) -> bool {
        self.rules.iter().any(|rule| rule.mode == AxisMode::Spring)
    }

    /// The solver's joint for bodies at these poses. Rapier has no soft limits, so a spring is a motor that pulls
    /// towards whichever limit has been passed.
    fn build(&self, owner: &Pose, target: &Pose) -> GenericJoint {
        let mut joint = GenericJoint::new(JointAxesMask::empty());
        // Rapier measures its second body against its first, so the target comes first.
        joint.set_local_frame1(self.on_target.into()).set_local_frame2(self.on_owner.into());
        joint.set_contacts_enabled(self.collision);
        let offset = (target * joint.local_frame1).inv_mul(&(owner * joint.local_frame2));

        for rule in &self.rules {
            let axis = solver_axis(rule.axis);
            match rule.mode {
                AxisMode::Locked => {
                    joint.lock_axes(axis.into());
                }
                AxisMode::Limited => {
                    joint.set_limits(axis, [rule.min, rule.max]);
                }
                AxisMode::Free | AxisMode::Spring => {}
            }

            // Each axis has one motor in Rapier, so a stretched spring takes it over from the constraint's own.
            if rule.mode == AxisMode::Spring
                && rule.stiffness + rule.damping > 0.0
                && let Some(limit) = passed_limit(rule, &offset)
            {
                joint.set_motor_position(axis, limit, rule.stiffness, rule.damping);
                joint.set_motor_model(axis, MotorModel::ForceBased);
            } else if let Some(motor) = self.motor
                && motor.axis == rule.axis
            {
                joint.set_motor_velocity(axis, motor.speed, MOTOR_GAIN).set_motor_max_force(axis, motor.max_force);
            }
        }
        joint
    }
}

impl Joint {
    pub fn new(desc: Arc<JointDesc>) -> Self {
        Self { digest: StateHasher::digest(&desc), desc, handle: None }
    }

    /// Adds the joint to the solver if it is not there, and updates its springs. Call it just before a step.
    pub fn prepare(&mut self, solver: &mut CopyOnWrite<Solver>, owner: RigidBodyHandle, target: RigidBodyHandle) {
        if self.desc.motor.is_some_and(|motor| motor.speed != 0.0) {
            // Rapier would take a slowly driven body for one at rest, and put it to sleep.
            for body in [owner, target] {
                if solver.bodies[body].is_dynamic() && solver.bodies[body].activation().time_since_can_sleep > 0.25 {
                    solver.body_mut(body).wake_up(true);
                }
            }
        }

        let existing = self.solver_joint(solver, owner, target);
        if existing.is_some() && !self.desc.has_springs() {
            return;
        }
        let wanted = self.desc.build(solver.bodies[owner].position(), solver.bodies[target].position());
        match existing {
            None => self.handle = Some(solver.joints_mut().insert(target, owner, wanted, true)),
            Some((handle, current)) => {
                // Writing to a joint wakes its bodies, so it is done only when a spring has changed.
                if spring_settings(current) != spring_settings(&wanted) {
                    solver.joints_mut().get_mut(handle, true).expect("just found").data = wanted;
                }
            }
        }
    }

    /// The solver's joint, if it still joins these bodies. A rebuilt body has a new handle, and loses its old joints.
    fn solver_joint<'a>(
        &self,
        solver: &'a Solver,
        owner: RigidBodyHandle,
        target: RigidBodyHandle,
    ) -> Option<(ImpulseJointHandle, &'a GenericJoint)> {
        let handle = self.handle?;
        let joint = solver.joints.get(handle)?;
        if joint.body1() == target && joint.body2() == owner { Some((handle, &joint.data)) } else { None }
    }
}

/// The target, stiffness and damping of each axis.
fn spring_settings(joint: &GenericJoint) -> [(f32, f32, f32); 6] {
    joint.motors.map(|motor| (motor.target_pos, motor.stiffness, motor.damping))
}

/// The limit that a spring pulls towards, or `None` while the joint is between its limits.
fn passed_limit(rule: &AxisRule, offset: &Pose) -> Option<f32> {
    let direction = rule.axis.direction();
    let position = if rule.axis.is_angular() {
        // The twist about this axis, in radians.
        2.0 * libm::atanf(offset.rotation.xyz()[direction] / offset.rotation.w)
    } else {
        offset.translation[direction]
    };

    if position < rule.min || rule.min == rule.max {
        Some(rule.min)
    } else if position > rule.max {
        Some(rule.max)
    } else {
        None
    }
}

fn solver_axis(axis: JointAxis) -> dynamics::JointAxis {
    match axis {
        JointAxis::LinearX => dynamics::JointAxis::LinX,
        JointAxis::LinearY => dynamics::JointAxis::LinY,
        JointAxis::LinearZ => dynamics::JointAxis::LinZ,
        JointAxis::AngularX => dynamics::JointAxis::AngX,
        JointAxis::AngularY => dynamics::JointAxis::AngY,
        JointAxis::AngularZ => dynamics::JointAxis::AngZ,
    }
}
