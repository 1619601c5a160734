//! Reading CAMERA rows into rigs.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::lens_of;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Handler, Row, Sim, Transform};

use crate::controls::{Controls, Keys};
use crate::motion::{Motion, OrbitSettings, yaw_of};
use crate::rig::{Rig, bind_active_controls, check_target, place_lens};

/// The type of the row that gives an entity a camera rig.
pub const CAMERA: &str = "CAMERA";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum RigKind {
    Free,
    Universal,
    Arc,
    Follow,
    Geospatial,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum FollowMode {
    Offset,
    Orbit,
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CameraRow {
    camera_type: RigKind,
    attach_control: bool,
    keys: Option<Keys>,
    target: Option<Arc<str>>,
    speed: f32,
    inertia: f32,
    lock_roll: bool,
    radius: f32,
    lower_radius: f32,
    upper_radius: f32,
    track_target: bool,
    orbit_speed: f32,
    zoom_speed: f32,
    pan_speed: f32,
    follow_mode: FollowMode,
    distance: f32,
    height: f32,
    rotation_offset: f32,
    use_blender_transform: bool,
    planet_radius: f32,
    check_collisions: bool,
}

impl Default for CameraRow {
    fn default() -> Self {
        Self {
            camera_type: RigKind::Arc,
            attach_control: true,
            keys: None,
            target: None,
            speed: 1.0,
            inertia: 0.9,
            lock_roll: false,
            radius: 10.0,
            lower_radius: 0.0,
            upper_radius: 0.0,
            track_target: false,
            orbit_speed: 1.0,
            zoom_speed: 1.0,
            pan_speed: 1.0,
            follow_mode: FollowMode::Offset,
            distance: 10.0,
            height: 4.0,
            rotation_offset: 0.0,
            use_blender_transform: true,
            planet_radius: 1.0,
            check_collisions: false,
        }
    }
}

impl CameraRow {
    /// The first number that is out of range: its field, its value, and what it should be.
    /// A radius need be positive only if this kind of rig uses it.
    fn first_bad_number(&self, has_target: bool) -> Option<(&'static str, f32, &'static str)> {
        const POSITIVE: &str = "a number above 0";
        const NOT_NEGATIVE: &str = "0 or more";
        const FINITE: &str = "a finite number";

        let Self { camera_type: kind, lower_radius, upper_radius, .. } = *self;
        let limits_agree = upper_radius == 0.0 || upper_radius >= lower_radius;
        let rules = [
            ("speed", self.speed, self.speed >= 0.0, NOT_NEGATIVE),
            ("inertia", self.inertia, (0.0..=1.0).contains(&self.inertia), "a number from 0 to 1"),
            ("radius", self.radius, self.radius > 0.0 || kind != RigKind::Arc || has_target, POSITIVE),
            ("lowerRadius", lower_radius, lower_radius >= 0.0, NOT_NEGATIVE),
            ("upperRadius", upper_radius, limits_agree, "0 for no limit, or at least lowerRadius"),
            ("orbitSpeed", self.orbit_speed, true, FINITE),
            ("zoomSpeed", self.zoom_speed, true, FINITE),
            ("panSpeed", self.pan_speed, true, FINITE),
            ("distance", self.distance, self.distance >= 0.0, NOT_NEGATIVE),
            ("height", self.height, true, FINITE),
            ("rotationOffset", self.rotation_offset, true, FINITE),
            ("planetRadius", self.planet_radius, self.planet_radius > 0.0 || kind != RigKind::Geospatial, POSITIVE),
        ];
        for (field, value, is_in_range, wanted) in rules {
            if !is_in_range || !value.is_finite() {
                return Some((field, value, wanted));
            }
        }
        None
    }

    /// The rig's motion, starting from the `view` that the level gives its lens.
    fn motion(&self, view: Transform, target: Option<Transform>) -> Motion {
        let orbit = OrbitSettings {
            nearest: self.lower_radius,
            farthest: self.upper_radius,
            orbit_speed: self.orbit_speed,
            zoom_speed: self.zoom_speed,
            pan_speed: self.pan_speed,
        };
        match self.camera_type {
            RigKind::Free | RigKind::Universal => {
                // With an inertia of 1, it would never start to move.
                Motion::Free { speed: self.speed, inertia: self.inertia.min(0.99), velocity: Vec3::ZERO }
            }
            RigKind::Arc => self.arc_motion(view, target, orbit),
            RigKind::Follow => self.follow_motion(view, target),
            RigKind::Geospatial => Motion::Globe { radius: self.planet_radius, collides: self.check_collisions, orbit },
        }
    }

    fn arc_motion(&self, view: Transform, target: Option<Transform>, orbit: OrbitSettings) -> Motion {
        let pivot = match target {
            Some(target) => target.position,
            None => view.position + view.forward() * self.radius,
        };
        let (rotation, distance) = match offset_from_target(view, target) {
            Some(offset) => (view.looking_at(pivot).rotation, offset.length()),
            None => (view.rotation, self.radius.abs()),
        };
        Motion::Arc { pivot, rotation, radius: orbit.clamp_distance(distance), tracks: self.track_target, orbit }
    }

    fn follow_motion(&self, view: Transform, target: Option<Transform>) -> Motion {
        let turns = self.follow_mode == FollowMode::Orbit;
        if let (Some(offset), Some(target)) = (offset_from_target(view, target), target) {
            if !turns {
                return Motion::Follow { offset, turns };
            }
            if self.use_blender_transform {
                // An offset that turns is stored as it would be if the target had no yaw.
                return Motion::Follow { offset: yaw_of(target.rotation).conjugate() * offset, turns };
            }
        }

        let around = Quat::from_rotation_y(self.rotation_offset.to_radians());
        Motion::Follow { offset: around * Vec3::new(0.0, self.height, self.distance), turns }
    }
}

/// Where the camera stands, relative to its target. `None` if it has no target, or is too close to have a direction.
fn offset_from_target(view: Transform, target: Option<Transform>) -> Option<Vec3> {
    let offset = view.position - target?.position;
    if offset.length() > 1e-4 { Some(offset) } else { None }
}

/// The handler of [`CAMERA`] rows.
pub struct CameraRows;

impl Handler for CameraRows {
    fn types(&self) -> Vec<&str> {
        vec![CAMERA]
    }

    /// The work is done in `link`, because targets may not be in their places before then.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for (index, row) in rows.iter_mut().enumerate() {
            if index == 0 {
                add_rig(sim, entity, row);
            } else {
                let problem = Diagnostic::warning("only an entity's first CAMERA counts");
                row.report(sim, "", problem.help("remove this one"));
            }
            // The rig holds all that is needed, so the row is not kept as an attachment.
            row.reject();
        }
    }

    fn finish(&self, sim: &mut Sim) {
        bind_active_controls(sim);
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn add_rig(sim: &mut Sim, entity: Entity, row: &mut Row) {
    let Some(fields) = row.parse::<CameraRow>(sim) else { return };
    let Some(lens) = lens_of(sim, entity) else {
        let warning = Diagnostic::warning("this entity has a CAMERA component, but no camera to move");
        row.report(sim, "", warning.help("give the entity a `camera` block; `\"camera\": {}` is enough"));
        return;
    };

    let target_id = fields.target.as_deref().filter(|id| !id.is_empty());
    let target = target_id.and_then(|id| find_target(sim, entity, row, id));
    if let Some((field, value, wanted)) = fields.first_bad_number(target.is_some()) {
        let error = Diagnostic::error(format!("the camera's {field} is {value}"));
        row.fail(sim, field, error.help(format!("give {wanted}")));
        return;
    }
    if fields.camera_type == RigKind::Follow && target_id.is_none() {
        let warning = Diagnostic::warning("this FOLLOW camera has no target, so it stays where it is");
        row.report(sim, "", warning.help("set `target` to an entity's id"));
    }

    // Steering never changes the roll, so levelling the horizon once is enough.
    let view = sim.world_transform(lens);
    if fields.lock_roll && matches!(fields.camera_type, RigKind::Free | RigKind::Universal) {
        place_lens(sim, entity, lens, view.looking_at(view.position + view.forward()));
    }

    let motion = fields.motion(view, target.map(|target| sim.world_transform(target)));
    let controls = Controls {
        attached: fields.attach_control && fields.camera_type != RigKind::Follow,
        keys: Arc::new(fields.keys.unwrap_or_default()),
        left_stick: fields.camera_type == RigKind::Universal,
    };
    Rig { lens, target, controls, motion }.install(sim, entity);
}

/// The entity that `id` names. If there is none, or the camera cannot follow it, that is reported as a warning.
fn find_target(sim: &Sim, camera: Entity, row: &Row, id: &str) -> Option<Entity> {
    let target = row.reference(sim, "target", id)?;
    if let Err(problem) = check_target(sim, camera, target) {
        row.report(sim, "target", problem.with_severity(Severity::Warning));
        return None;
    }
    Some(target)
}
