//! All that a body is built from.

use std::sync::{Arc, LazyLock};

use glam::Vec3;
use hecs::Entity;
use rapier3d::{
    dynamics::{CoefficientCombineRule, LockedAxes, MassProperties, RigidBodyBuilder, RigidBodyType},
    geometry::{ActiveCollisionTypes, ColliderBuilder},
    math::Pose,
    parry::{
        bounding_volume::{Aabb, BoundingVolume},
        shape::SharedShape,
    },
};
use serde::{Deserialize, Serialize};
use tickstone_sim::StateHasher;

use super::{Geometry, Triangles, fit::fit};
use crate::{
    BodyType, Character, Collider, RigidBody, When,
    limits::{self, Invalid},
};

/// The solver's copy of a character is this much thinner, in metres. It then touches what the character stands on
/// without pressing on it.
const CLEARANCE: f32 = 0.01;

/// The surface of shapes that have no RIGIDBODY.
static STATIC: LazyLock<RigidBody> = LazyLock::new(RigidBody::fixed);

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Static,
    Animated,
    Dynamic,
    Character,
}

impl Kind {
    /// Whether physics writes the entity's transform.
    pub fn moves_itself(self) -> bool {
        matches!(self, Self::Dynamic | Self::Character)
    }
}

/// An entity's valid rows, with their references resolved. It depends on nothing else, so a save can always rebuild it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Plan {
    pub colliders: Vec<Collider>,
    pub rigid_body: Option<RigidBody>,
    pub character: Option<Character>,
    pub geometry: Option<Geometry>,
    pub notices: Vec<Notice>,
}

/// An event message whose target was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub when: When,
    pub target: Entity,
    pub message: String,
    pub filter_tag: String,
}

/// A [`Plan`] that no longer changes, so that snapshots share it and hashes need only its digest.
#[derive(Debug)]
pub(crate) struct Blueprint {
    pub plan: Plan,
    pub kind: Kind,
    pub digest: u64,
}

impl Plan {
    pub fn validate(&self) -> Result<(), Invalid> {
        self.colliders.iter().try_for_each(Collider::validate)?;
        self.rigid_body.iter().try_for_each(RigidBody::validate)?;
        self.character.iter().try_for_each(Character::validate)?;
        let mut corners = self.geometry.iter().flat_map(|geometry| [geometry.bounds.min, geometry.bounds.max]);
        corners.try_for_each(|corner| limits::point("bounds", corner))
    }

    pub fn triangles(&self) -> Option<&Arc<Triangles>> {
        self.geometry.as_ref()?.triangles.as_ref()
    }

    /// The plan's colliders, or the fitted box that a rigid body gets when it has none.
    pub fn colliders(&self) -> &[Collider] {
        static FITTED: LazyLock<[Collider; 1]> = LazyLock::new(Default::default);
        if self.colliders.is_empty() && self.character.is_none() { &*FITTED } else { &self.colliders }
    }
}

impl Blueprint {
    pub fn new(plan: Plan) -> Self {
        let kind = match plan.rigid_body.as_ref().map(|body| body.body_type) {
            _ if plan.character.is_some() => Kind::Character,
            Some(BodyType::Dynamic) => Kind::Dynamic,
            Some(BodyType::Animated) => Kind::Animated,
            Some(BodyType::Static) | None => Kind::Static,
        };
        let digest = StateHasher::digest(&(&plan, plan.triangles().map(|triangles| triangles.digest())));
        Self { plan, kind, digest }
    }

    pub fn settings(&self) -> &RigidBody {
        self.plan.rigid_body.as_ref().unwrap_or(&STATIC)
    }

    pub fn ignores_scale(&self) -> bool {
        self.kind != Kind::Dynamic && self.plan.colliders().iter().all(|collider| !collider.apply_object_scale)
    }

    /// Whether meeting a block can do anything to this body, or raise an event.
    pub fn meets_blocks(&self) -> bool {
        let has_trigger = || self.plan.colliders.iter().any(|collider| collider.is_trigger);
        self.kind.moves_itself() || self.kind == Kind::Animated && has_trigger()
    }

    /// The solver's body and colliders for an entity of this scale. A character's capsule comes first.
    pub fn build(&self, scale: Vec3) -> (RigidBodyBuilder, Vec<ColliderBuilder>) {
        let settings = self.settings();
        let capsule = self.plan.character.map(|character| {
            let shape = SharedShape::capsule_y(character.half_axis(), character.radius - CLEARANCE);
            surface(shape, settings).active_collision_types(ActiveCollisionTypes::all())
        });
        let shapes = self.plan.colliders().iter().filter_map(|collider| {
            let (pose, shape) = fit(collider, self.plan.geometry.as_ref(), scale, self.kind == Kind::Dynamic)?;
            let part = surface(shape, settings).position(pose);
            let unless_both_static = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
            Some(if collider.is_trigger { part.sensor(true).active_collision_types(unless_both_static) } else { part })
        });
        let colliders: Vec<_> = capsule.into_iter().chain(shapes).collect();

        let body = match self.kind {
            Kind::Static => RigidBodyBuilder::fixed(),
            Kind::Animated | Kind::Character => RigidBodyBuilder::new(RigidBodyType::KinematicPositionBased),
            Kind::Dynamic => RigidBodyBuilder::dynamic()
                .additional_mass_properties(self.mass_properties(&colliders, scale))
                .linear_damping(settings.linear_damping)
                .angular_damping(settings.angular_damping)
                .gravity_scale(settings.gravity_scale)
                .ccd_enabled(settings.bullet)
                .locked_axes(if settings.lock_rotation { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() }),
        };
        (body, colliders)
    }

    /// Spreads the mass evenly through the solid shapes, or through the triggers if there are only those.
    fn mass_properties(&self, colliders: &[ColliderBuilder], scale: Vec3) -> MassProperties {
        let settings = self.settings();
        let only_triggers = colliders.iter().all(|collider| collider.is_sensor);
        let parts = || colliders.iter().filter(|collider| collider.is_sensor == only_triggers);
        let shares = parts().map(|part| part.shape.mass_properties(1.0).transform_by(&part.position));
        let mut properties = shares
            .reduce(|sum, share| sum + share)
            .filter(|sum| sum.mass().is_normal() && sum.principal_inertia().is_finite())
            .unwrap_or_else(|| MassProperties::from_ball(1.0, 0.5));
        properties.set_mass(settings.mass, true);

        let middle = || {
            let of_shapes = parts().map(|part| part.shape.compute_aabb(&part.position)).reduce(|a, b| a.merged(&b));
            let of_meshes = self.plan.geometry.as_ref().map(|geometry| geometry.bounds.center() * scale);
            of_meshes.or(of_shapes.as_ref().map(Aabb::center)).unwrap_or_default()
        };
        properties.local_com = match settings.center_of_mass_auto_fit {
            Some(true) => middle(),
            Some(false) => settings.center_of_mass * scale,
            None => properties.local_com,
        };
        properties
    }

    /// A shape with the surface of a body that has no RIGIDBODY.
    pub fn plain_collider(shape: SharedShape, pose: Pose) -> ColliderBuilder {
        surface(shape, &STATIC).position(pose)
    }
}

fn surface(shape: SharedShape, settings: &RigidBody) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .density(0.0)
        .friction(settings.friction)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(settings.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}
