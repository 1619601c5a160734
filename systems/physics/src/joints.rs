//! Constraints as the solver's joints.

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
    limits::{self, Invalid, MAX_QUANTITY},
    solver::{Shared, Solver},
};

/// How hard a motor corrects its speed, per second. So high that only its force limits it.
const MOTOR_GAIN: f32 = 1e6;

/// A constraint between two entities, which the solver has whenever both have bodies.
#[derive(Clone)]
pub(crate) struct Joint {
    pub plan: Arc<JointPlan>,
    pub digest: u64,
    pub handle: Option<ImpulseJointHandle>,
}

/// A constraint in metres and radians, anchored in each body's own space.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct JointPlan {
    pub target: Entity,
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

impl JointPlan {
    /// Anchors a valid constraint where the two bodies stand now, so that nothing snaps.
    pub fn new(constraint: &Constraint, owner: Pose, scale: Vec3, target: Entity, target_pose: Pose) -> Self {
        let x = owner.rotation * (constraint.axis.normalize() * scale.signum());
        let y = x.cross(if x.y.abs() >= 0.9 { Vec3::X } else { Vec3::Y }).normalize();
        let axes = Mat3::from_cols(x, y, x.cross(y));
        let scale = if constraint.apply_object_scale { scale } else { Vec3::ONE };
        let frame = Pose::from_parts(owner * (constraint.pivot * scale), Quat::from_mat3(&axes).normalize());

        let unit = |axis: JointAxis| match axis.is_angular() {
            true => 1_f32.to_radians(),
            false => (owner.rotation.inverse() * axes.col(axis.direction()) * scale).length(),
        };
        let rules = JointAxis::ALL.map(|axis| {
            let rule = constraint.rule(axis);
            AxisRule { min: rule.min * unit(axis), max: rule.max * unit(axis), ..rule }
        });
        let motor = constraint.main_axis().filter(|_| constraint.motor).map(|axis| Motor {
            axis,
            speed: constraint.motor_speed * unit(axis),
            max_force: constraint.motor_max_force,
        });
        let (on_owner, on_target) = (owner.inv_mul(&frame).into(), target_pose.inv_mul(&frame).into());
        Self { target, on_owner, on_target, collision: constraint.collision, rules, motor }
    }

    /// For a plan that comes from a save.
    pub fn validate(&self, owner: Entity) -> Result<(), Invalid> {
        if self.target == owner {
            return Err(Invalid::new("target", "the owner", "another entity"));
        }
        for (pivot, rotation) in [self.on_owner, self.on_target] {
            limits::vector("pivot", pivot).and(limits::rotation("axis", rotation))?;
        }
        self.motor
            .iter()
            .try_for_each(|motor| limits::vector("motor", Vec3::new(motor.speed, motor.max_force, 0.0)))?;
        for rule in &self.rules {
            if matches!(rule.mode, AxisMode::Limited | AxisMode::Spring) {
                limits::within("min", rule.min, -MAX_QUANTITY, MAX_QUANTITY)?;
                limits::within("max", rule.max, rule.min, MAX_QUANTITY)?;
            }
            if rule.mode == AxisMode::Spring {
                limits::amount("stiffness", rule.stiffness).and(limits::amount("damping", rule.damping))?;
            }
        }
        Ok(())
    }

    /// The pivot as the owner holds it, and as the target does.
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
        joint.set_local_frame1(self.on_target.into()).set_local_frame2(self.on_owner.into());
        joint.set_contacts_enabled(self.collision);
        let offset = (target * joint.local_frame1).inv_mul(&(owner * joint.local_frame2));

        for rule in &self.rules {
            let axis = solver_axis(rule.axis);
            let pull = (rule.mode == AxisMode::Spring).then(|| passed_limit(rule, &offset)).flatten();
            match rule.mode {
                AxisMode::Locked => _ = joint.lock_axes(axis.into()),
                AxisMode::Limited => _ = joint.set_limits(axis, [rule.min, rule.max]),
                AxisMode::Free | AxisMode::Spring => {}
            }
            if let Some(limit) = pull.filter(|_| rule.stiffness + rule.damping > 0.0) {
                joint.set_motor_position(axis, limit, rule.stiffness, rule.damping);
                joint.set_motor_model(axis, MotorModel::ForceBased);
            } else if let Some(motor) = self.motor.filter(|motor| motor.axis == rule.axis) {
                joint.set_motor_velocity(axis, motor.speed, MOTOR_GAIN).set_motor_max_force(axis, motor.max_force);
            }
        }
        joint
    }
}

impl Joint {
    pub fn new(plan: Arc<JointPlan>) -> Self {
        Self { digest: StateHasher::digest(&plan), plan, handle: None }
    }

    /// Just before a step: gives the solver the joint if it lacks it, and aims its springs.
    pub fn prepare(&mut self, solver: &mut Shared<Solver>, owner: RigidBodyHandle, target: RigidBodyHandle) {
        if self.plan.motor.is_some_and(|motor| motor.speed != 0.0) {
            // A slow motor would pass for rest, and fall asleep.
            for body in [owner, target] {
                if solver.bodies[body].is_dynamic() && solver.bodies[body].activation().time_since_can_sleep > 0.25 {
                    solver.body_mut(body).wake_up(true);
                }
            }
        }
        let live = self.handle.and_then(|handle| Some((handle, solver.joints.get(handle)?)));
        // A rebuilt body takes its old joints with it.
        let live = live.filter(|(_, joint)| (joint.body1(), joint.body2()) == (target, owner));
        if live.is_some() && !self.plan.has_springs() {
            return;
        }
        let wanted = self.plan.build(solver.bodies[owner].position(), solver.bodies[target].position());
        let aims = |joint: &GenericJoint| joint.motors.map(|motor| (motor.target_pos, motor.stiffness, motor.damping));
        match live {
            None => self.handle = Some(solver.joints_mut().insert(target, owner, wanted, true)),
            Some((_, joint)) if aims(&joint.data) == aims(&wanted) => {}
            Some((handle, _)) => solver.joints_mut().get_mut(handle, true).expect("just found").data = wanted,
        }
    }
}

fn passed_limit(rule: &AxisRule, offset: &Pose) -> Option<f32> {
    let direction = rule.axis.direction();
    let now = match rule.axis.is_angular() {
        true => 2.0 * libm::atanf(offset.rotation.xyz()[direction] / offset.rotation.w),
        false => offset.translation[direction],
    };
    if now < rule.min || rule.min == rule.max { Some(rule.min) } else { (now > rule.max).then_some(rule.max) }
}

fn solver_axis(axis: JointAxis) -> dynamics::JointAxis {
    use dynamics::JointAxis::{AngX, AngY, AngZ, LinX, LinY, LinZ};
    [LinX, LinY, LinZ, AngX, AngY, AngZ][axis as usize]
}
