//! CAMERA rows, which become rigs.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Handler, Row, Sim, Transform};
use tickstone_appearance::lens_of;

use crate::controls::{Controls, Keys};
use crate::motion::{Motion, Orbit, yaw_of};
use crate::rig::{Rig, bind_controls, check_target, place_lens};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Kind {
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
    camera_type: Kind,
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
            camera_type: Kind::Arc,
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
    /// The first number that makes no sense, and what it should be. A size counts only if this kind of rig uses it.
    fn bad_number(&self, has_target: bool) -> Option<(&'static str, f32, &'static str)> {
        const POSITIVE: &str = "a number above 0";
        const NOT_NEGATIVE: &str = "0 or more";
        const FINITE: &str = "a finite number";
        let Self { camera_type: kind, lower_radius, upper_radius, .. } = *self;
        let limits_agree = upper_radius == 0.0 || upper_radius >= lower_radius;
        let rules = [
            ("speed", self.speed, self.speed >= 0.0, NOT_NEGATIVE),
            ("inertia", self.inertia, (0.0..=1.0).contains(&self.inertia), "a number from 0 to 1"),
            ("radius", self.radius, self.radius > 0.0 || kind != Kind::Arc || has_target, POSITIVE),
            ("lowerRadius", lower_radius, lower_radius >= 0.0, NOT_NEGATIVE),
            ("upperRadius", upper_radius, limits_agree, "0 for no limit, or at least lowerRadius"),
            ("orbitSpeed", self.orbit_speed, true, FINITE),
            ("zoomSpeed", self.zoom_speed, true, FINITE),
            ("panSpeed", self.pan_speed, true, FINITE),
            ("distance", self.distance, self.distance >= 0.0, NOT_NEGATIVE),
            ("height", self.height, true, FINITE),
            ("rotationOffset", self.rotation_offset, true, FINITE),
            ("planetRadius", self.planet_radius, self.planet_radius > 0.0 || kind != Kind::Geospatial, POSITIVE),
        ];
        let broken = rules.into_iter().find(|(_, value, holds, _)| !(*holds && value.is_finite()));
        broken.map(|(field, value, _, wanted)| (field, value, wanted))
    }

    /// The motion that starts from the exported `view`.
    fn motion(&self, view: Transform, target: Option<Transform>) -> Motion {
        let Self { lower_radius: nearest, upper_radius: farthest, orbit_speed, zoom_speed, pan_speed, .. } = *self;
        let orbit = Orbit { nearest, farthest, orbit_speed, zoom_speed, pan_speed };
        // A camera that stands on its target has no pose to derive anything from.
        let offset = target.map(|target| view.position - target.position).filter(|offset| offset.length() > 1e-4);
        match self.camera_type {
            Kind::Free | Kind::Universal => {
                // At 1, it would never start to move.
                Motion::Free { speed: self.speed, inertia: self.inertia.min(0.99), velocity: Vec3::ZERO }
            }
            Kind::Arc => {
                let pivot = target.map_or(view.position + view.forward() * self.radius, |target| target.position);
                let rotation = if offset.is_some() { view.looking_at(pivot).rotation } else { view.rotation };
                let radius = orbit.limit(offset.map_or(self.radius.abs(), Vec3::length));
                Motion::Arc { pivot, rotation, radius, tracks: self.track_target, orbit }
            }
            Kind::Follow => {
                let turns = self.follow_mode == FollowMode::Orbit;
                let exported = match target {
                    Some(target) if turns => offset
                        .filter(|_| self.use_blender_transform)
                        .map(|offset| yaw_of(target.rotation).conjugate() * offset),
                    _ => offset,
                };
                let around = Quat::from_rotation_y(self.rotation_offset.to_radians());
                let written = around * Vec3::new(0.0, self.height, self.distance);
                Motion::Follow { offset: exported.unwrap_or(written), turns }
            }
            Kind::Geospatial => Motion::Globe { radius: self.planet_radius, collides: self.check_collisions, orbit },
        }
    }
}

pub(super) struct CameraRows;

impl Handler for CameraRows {
    fn types(&self) -> Vec<&str> {
        vec!["CAMERA"]
    }

    /// Targets are only in their places by the second pass.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for (index, row) in rows.iter_mut().enumerate() {
            if index == 0 {
                build(sim, entity, row);
            } else {
                row.report(
                    sim,
                    "",
                    Diagnostic::warning("only an entity's first CAMERA counts").help("remove this one"),
                );
            }
            row.reject();
        }
    }

    fn finish(&self, sim: &mut Sim) {
        bind_controls(sim);
    }

    fn changes_at_run_time(&self) -> bool {
        false
    }
}

fn build(sim: &mut Sim, entity: Entity, row: &mut Row) {
    let Some(fields) = row.parse::<CameraRow>(sim) else { return };
    let Some(lens) = lens_of(sim, entity) else {
        let warning = Diagnostic::warning("this entity has a CAMERA component, but no camera to move");
        return row.report(sim, "", warning.help("give the entity a `camera` block; `\"camera\": {}` is enough"));
    };
    let id = fields.target.as_deref().filter(|id| !id.is_empty());
    let mut target = id.and_then(|id| row.reference(sim, "target", id));
    if let Some(problem) = target.and_then(|target| check_target(sim, entity, target).err()) {
        row.report(sim, "target", problem.with_severity(Severity::Warning));
        target = None;
    }
    if let Some((field, value, wanted)) = fields.bad_number(target.is_some()) {
        let error = Diagnostic::error(format!("the camera's {field} is {value}"));
        return row.fail(sim, field, error.help(format!("give {wanted}")));
    }
    if fields.camera_type == Kind::Follow && id.is_none() {
        let warning = Diagnostic::warning("this FOLLOW camera has no target, so it stays where it is");
        row.report(sim, "", warning.help("set `target` to an entity's id"));
    }

    let flies = matches!(fields.camera_type, Kind::Free | Kind::Universal);
    let view = sim.world_transform(lens);
    if flies && fields.lock_roll {
        place_lens(sim, entity, lens, view.looking_at(view.position + view.forward()));
    }
    let motion = fields.motion(view, target.map(|target| sim.world_transform(target)));
    let controls = Controls {
        attached: fields.attach_control && fields.camera_type != Kind::Follow,
        keys: Arc::new(fields.keys.unwrap_or_default()),
        left_stick: fields.camera_type == Kind::Universal,
    };
    Rig { lens, target, controls, motion }.install(sim, entity);
}
