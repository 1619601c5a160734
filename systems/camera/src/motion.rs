//! How each kind of rig moves a view. Every pose here is the lens's, in the world.

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_sim::Transform;

use crate::controls::{STICK_TURN, Steering};

/// Metres a second of a free camera whose `speed` is 1.
const FREE_SPEED: f32 = 10.0;
/// One notch of the wheel multiplies a distance by e to this power.
const ZOOM_STEP: f32 = -0.12;
/// Radians above or below the horizon at which turning stops, short of the pole.
const STEEPEST: f32 = 1.55;
/// How far a drag slides a pivot, for each radian and each metre of distance.
const PAN_RATE: f32 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Motion {
    /// Flies where it looks. `inertia` is the share of its velocity that lasts a sixtieth of a second.
    Free { speed: f32, inertia: f32, velocity: Vec3 },
    /// Looks at `pivot` from `radius` metres away.
    Arc { pivot: Vec3, rotation: Quat, radius: f32, tracks: bool, orbit: Orbit },
    /// Keeps `offset` from the target, in the world or turned by the target's yaw.
    Follow { offset: Vec3, turns: bool },
    /// Travels over a globe at the origin.
    Globe { radius: f32, collides: bool, orbit: Orbit },
}

/// The limits and rates of a rig that circles something. A limit of 0 is none.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Orbit {
    pub nearest: f32,
    pub farthest: f32,
    pub orbit_speed: f32,
    pub zoom_speed: f32,
    pub pan_speed: f32,
}

impl Orbit {
    pub const FREE: Self = Self { nearest: 0.0, farthest: 0.0, orbit_speed: 1.0, zoom_speed: 1.0, pan_speed: 1.0 };

    pub fn limit(&self, distance: f32) -> f32 {
        let distance = if self.farthest > 0.0 { distance.min(self.farthest) } else { distance };
        if self.nearest > 0.0 { distance.max(self.nearest) } else { distance }
    }

    fn zoom(&self, notches: f32) -> f32 {
        libm::expf((ZOOM_STEP * notches * self.zoom_speed).clamp(-2.0, 2.0))
    }
}

/// What a rig is given for one tick.
pub(super) struct Step {
    pub steering: Steering,
    pub target: Option<Transform>,
    /// Metres that a lens must keep from a surface to see it.
    pub clearance: f32,
    pub dt: f32,
}

impl Motion {
    /// Moves `view`, and returns the factor by which zooming changed its distance.
    pub fn step(&mut self, view: &mut Transform, &Step { steering, target, clearance, dt }: &Step) -> f32 {
        match self {
            Self::Free { speed, inertia, velocity } => {
                view.rotation = turn(view.rotation, Vec3::Y, steering.turn);
                let wanted = view.rotation * Vec3::new(steering.travel.x, 0.0, -steering.travel.y);
                *velocity = (wanted * *speed * FREE_SPEED).lerp(*velocity, libm::powf(*inertia, 60.0 * dt));
                if wanted == Vec3::ZERO && velocity.length() < 1e-3 {
                    *velocity = Vec3::ZERO;
                }
                view.position += *velocity * dt;
                1.0
            }
            Self::Arc { pivot, rotation, radius, tracks, orbit } => {
                // A key moves the eye, so the view turns the other way.
                let turned = steering.turn - steering.travel * STICK_TURN * dt;
                *rotation = turn(*rotation, Vec3::Y, turned * orbit.orbit_speed);
                match target.filter(|_| *tracks) {
                    Some(target) => *pivot = target.position,
                    None => *pivot -= *rotation * steering.pan.extend(0.0) * (*radius * PAN_RATE * orbit.pan_speed),
                }
                let before = *radius;
                *radius = orbit.limit((before * orbit.zoom(steering.zoom)).max(clearance.min(before)));
                (view.position, view.rotation) = (*pivot + *rotation * Vec3::Z * *radius, *rotation);
                if before > 0.0 { *radius / before } else { 1.0 }
            }
            Self::Follow { offset, turns } => {
                if let Some(target) = target {
                    view.position = target.position + if *turns { yaw_of(target.rotation) * *offset } else { *offset };
                    *view = view.looking_at(target.position);
                }
                1.0
            }
            Self::Globe { radius, collides, orbit } => {
                let up = view.position.normalize_or(Vec3::Y);
                let altitude = view.position.length() - *radius;
                // Every rate follows the height, so that the ground keeps pace with the pointer.
                let reach = altitude.abs().max(*radius * 1e-5);
                let wanted = orbit.limit(altitude + reach * (orbit.zoom(steering.zoom) - 1.0));
                let wanted = wanted.max(if *collides { clearance } else { *radius * -0.99 });
                view.position += up * (wanted - altitude);
                view.rotation = turn(view.rotation, up, steering.pan * orbit.orbit_speed);

                let slide = (steering.travel * dt - steering.turn * PAN_RATE) * orbit.pan_speed;
                let right = (view.rotation * Vec3::X).reject_from_normalized(up).normalize_or_zero();
                let way = right * slide.x + up.cross(right) * slide.y;
                if way != Vec3::ZERO {
                    let spin = Quat::from_scaled_axis(up.cross(way) * (reach / *radius).min(1.5));
                    (view.position, view.rotation) = (spin * view.position, (spin * view.rotation).normalize());
                }
                if altitude > 0.0 && wanted > 0.0 { wanted / altitude } else { 1.0 }
            }
        }
    }
}

/// The part of `rotation` that is about the world's Y.
pub(super) fn yaw_of(rotation: Quat) -> Quat {
    let back = rotation * Vec3::Z;
    Quat::from_rotation_y(libm::atan2f(back.x, back.z))
}

/// Turns a view right and up by some radians, with its roll about `up` unchanged.
fn turn(rotation: Quat, up: Vec3, by: Vec2) -> Quat {
    if by == Vec2::ZERO {
        return rotation;
    }
    let forward = rotation * Vec3::NEG_Z;
    let elevation = libm::asinf(forward.dot(up).clamp(-1.0, 1.0));
    let raise = (elevation + by.y).clamp(elevation.min(-STEEPEST), elevation.max(STEEPEST)) - elevation;
    let level = forward.cross(up);
    let right = if level.length() > 1e-3 { level.normalize() } else { (rotation * Vec3::X).normalize() };
    (Quat::from_axis_angle(up, -by.x) * Quat::from_axis_angle(right, raise) * rotation).normalize()
}
