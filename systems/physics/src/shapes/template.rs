//! The description of a body, and the solver's body and colliders that are built from it.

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
    limits::{self, InvalidValue},
};

/// The solver's copy of a character is this much thinner, in metres. It then touches what the character stands on
/// without pressing on it.
const CLEARANCE: f32 = 0.01;

/// The settings of a body that has no RIGIDBODY.
static STATIC_SETTINGS: LazyLock<RigidBody> = LazyLock::new(RigidBody::fixed);

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyKind {
    Static,
    Animated,
    Dynamic,
    Character,
}

impl BodyKind {
    /// Whether physics writes the entity's transform.
    pub fn moves_itself(self) -> bool {
        matches!(self, Self::Dynamic | Self::Character)
    }
}

/// An entity's valid rows, with their references resolved. It depends on nothing else, so a save can always rebuild it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct BodyDesc {
    pub colliders: Vec<Collider>,
    pub rigid_body: Option<RigidBody>,
    pub character: Option<Character>,
    pub geometry: Option<Geometry>,
    #[serde(rename = "notices")]
    pub messages: Vec<ResolvedMessage>,
}

/// An event message whose target was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ResolvedMessage {
    pub when: When,
    pub target: Entity,
    pub message: String,
    pub filter_tag: String,
}

/// A [`BodyDesc`] that no longer changes, so that snapshots share it and hashes need only its digest.
#[derive(Debug)]
pub(crate) struct BodyTemplate {
    pub desc: BodyDesc,
    pub kind: BodyKind,
    pub digest: u64,
}

impl BodyDesc {
    pub fn validate(&self) -> Result<(), InvalidValue> {
        for collider in &self.colliders {
            collider.validate()?;
        }
        if let Some(rigid_body) = &self.rigid_body {
            rigid_body.validate()?;
        }
        if let Some(character) = &self.character {
            character.validate()?;
        }
        if let Some(geometry) = &self.geometry {
            limits::point("bounds", geometry.bounds.min)?;
            limits::point("bounds", geometry.bounds.max)?;
        }
        Ok(())
    }

    pub fn triangles(&self) -> Option<&Arc<Triangles>> {
        self.geometry.as_ref()?.triangles.as_ref()
    }

    /// The colliders, or the fitted box that a rigid body gets when it has none.
    pub fn colliders(&self) -> &[Collider] {
        static FITTED: LazyLock<[Collider; 1]> = LazyLock::new(Default::default);
        if self.colliders.is_empty() && self.character.is_none() { &*FITTED } else { &self.colliders }
    }
}

impl BodyTemplate {
    pub fn new(desc: BodyDesc) -> Self {
        let kind = match desc.rigid_body.as_ref().map(|body| body.body_type) {
            _ if desc.character.is_some() => BodyKind::Character,
            Some(BodyType::Dynamic) => BodyKind::Dynamic,
            Some(BodyType::Animated) => BodyKind::Animated,
            Some(BodyType::Static) | None => BodyKind::Static,
        };
        let digest = StateHasher::digest(&(&desc, desc.triangles().map(|triangles| triangles.digest())));
        Self { desc, kind, digest }
    }

    pub fn settings(&self) -> &RigidBody {
        self.desc.rigid_body.as_ref().unwrap_or(&STATIC_SETTINGS)
    }

    pub fn ignores_scale(&self) -> bool {
        self.kind != BodyKind::Dynamic && self.desc.colliders().iter().all(|collider| !collider.apply_object_scale)
    }

    /// Whether touching a block can move this body, or raise an event.
    pub fn collides_with_blocks(&self) -> bool {
        match self.kind {
            BodyKind::Dynamic | BodyKind::Character => true,
            BodyKind::Animated => self.desc.colliders.iter().any(|collider| collider.is_trigger),
            BodyKind::Static => false,
        }
    }

    /// The solver's body and colliders for an entity of this scale. A character's capsule comes first.
    pub fn build(&self, scale: Vec3) -> (RigidBodyBuilder, Vec<ColliderBuilder>) {
        let settings = self.settings();
        let mut colliders = Vec::new();
        if let Some(character) = &self.desc.character {
            // By default Rapier finds no contacts between a kinematic body and a static one, and so gives no events.
            let capsule = SharedShape::capsule_y(character.half_axis(), character.radius - CLEARANCE);
            colliders.push(collider_builder(capsule, settings).active_collision_types(ActiveCollisionTypes::all()));
        }
        for collider in self.desc.colliders() {
            let Some((pose, shape)) = fit(collider, self.desc.geometry.as_ref(), scale, self.kind == BodyKind::Dynamic)
            else {
                continue;
            };
            let mut builder = collider_builder(shape, settings).position(pose);
            if collider.is_trigger {
                // A static trigger that stands in the floor should not report the floor.
                let unless_both_static = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
                builder = builder.sensor(true).active_collision_types(unless_both_static);
            }
            colliders.push(builder);
        }

        let body = match self.kind {
            BodyKind::Static => RigidBodyBuilder::fixed(),
            BodyKind::Animated | BodyKind::Character => RigidBodyBuilder::new(RigidBodyType::KinematicPositionBased),
            BodyKind::Dynamic => RigidBodyBuilder::dynamic()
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
        let parts = colliders.iter().filter(|collider| collider.is_sensor == only_triggers);

        let at_unit_density = parts.clone().map(|part| part.shape.mass_properties(1.0).transform_by(&part.position));
        let mut properties = match at_unit_density.reduce(|sum, part| sum + part) {
            Some(sum) if sum.mass().is_normal() && sum.principal_inertia().is_finite() => sum,
            // A body with no volume still needs some inertia, or the solver would divide by zero.
            _ => MassProperties::from_ball(1.0, 0.5),
        };
        properties.set_mass(settings.mass, true);

        match settings.center_of_mass_auto_fit {
            Some(true) => {
                properties.local_com = if let Some(geometry) = &self.desc.geometry {
                    geometry.bounds.center() * scale
                } else {
                    let bounds = parts.map(|part| part.shape.compute_aabb(&part.position)).reduce(|a, b| a.merged(&b));
                    bounds.as_ref().map_or(Vec3::ZERO, Aabb::center)
                };
            }
            Some(false) => properties.local_com = settings.center_of_mass * scale,
            None => {}
        }
        properties
    }

    /// A shape with the surface of a body that has no RIGIDBODY.
    pub fn plain_collider(shape: SharedShape, pose: Pose) -> ColliderBuilder {
        collider_builder(shape, &STATIC_SETTINGS).position(pose)
    }
}

/// A collider with a body's friction and restitution. It has no density, because mass is given to the body as a whole.
fn collider_builder(shape: SharedShape, settings: &RigidBody) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .density(0.0)
        .friction(settings.friction)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(settings.restitution)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}
