//! What physics keeps about one entity's body, beside the solver's own state.

use std::sync::Arc;

use glam::{Quat, Vec3};
use rapier3d::{dynamics::RigidBodyHandle, math::Pose};
use serde::{Deserialize, Serialize};
use tickstone_sim::Transform;

use crate::{
    shapes::{BodyKind, BodyTemplate},
    solver::Solver,
};

/// An entity's body.
#[derive(Clone)]
pub(crate) struct Body {
    pub template: Arc<BodyTemplate>,
    /// A copy of the template's kind, which saves the loops over every body a cache miss.
    pub kind: BodyKind,
    pub handle: RigidBodyHandle,
    /// The entity's world transform when physics last read or wrote it. If it differs now, the game has changed it.
    pub last_transform: Transform,
    /// The scale that the shapes were built for.
    pub scale: Vec3,
    pub layer: Option<Arc<str>>,
    /// True until the first tick after it was built.
    pub is_new: bool,
    /// Whether it is static and yet has been moved, so that static triggers must watch for it.
    pub is_moved_static: bool,
}

/// Where a body is and how it moves, in terms that do not depend on the solver.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Motion {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub force: Vec3,
    pub torque: Vec3,
    pub asleep: bool,
}

impl Body {
    /// A body that is not in the solver yet. `PhysicsState::build` puts it there.
    pub fn new(template: Arc<BodyTemplate>, transform: Transform, layer: Option<Arc<str>>) -> Self {
        Self {
            kind: template.kind,
            handle: RigidBodyHandle::invalid(),
            last_transform: transform,
            scale: if template.ignores_scale() { Vec3::ONE } else { transform.scale },
            template,
            layer,
            is_new: true,
            is_moved_static: false,
        }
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
            asleep: self.kind == BodyKind::Dynamic && body.is_sleeping(),
        }
    }

    /// The motion that this body keeps when it is rebuilt. The new shape may not rest where the old one did, so the
    /// body wakes, unless it was created asleep in this same tick.
    pub fn motion_after_rebuild(&self, solver: &Solver) -> Motion {
        let motion = self.motion(solver);
        Motion { asleep: motion.asleep && self.is_new, ..motion }
    }
}

impl Motion {
    pub fn at(self, pose: Pose) -> Self {
        Self { position: pose.translation, rotation: pose.rotation, ..self }
    }
}
