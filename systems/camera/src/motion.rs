//! How each kind of rig moves a view. Every pose here is that of the lens, in world space.

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tickstone_sim::Transform;

use crate::controls::{STICK_TURN, Steering};

/// The speed, in metres a second, of a free camera whose `speed` is 1.
const FREE_SPEED: f32 = 10.0;
/// One notch of the wheel multiplies a distance by e to this power.
const ZOOM_STEP: f32 = -0.12;
/// Radians above or below the horizon at which turning stops. It is short of the pole, where the view would flip.
const MAX_PITCH: f32 = 1.55;
/// Metres that a drag slides a pivot, for each radian dragged and each metre of distance.
const PAN_RATE: f32 = 0.3;

/// A kind of camera motion, with its settings and its state.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Motion {
    /// Flies where it looks. `inertia` is the share of its velocity that is left after a sixtieth of a second.
    Free { speed: f32, inertia: f32, velocity: Vec3 },
    /// Looks at `pivot` from `radius` metres away. If it `tracks`, the pivot follows the target.
    Arc { pivot: Vec3, rotation: Quat, radius: f32, tracks: bool, orbit: OrbitSettings },
    /// Keeps `offset` from the target. If it `turns`, the offset turns with the target's yaw.
    Follow { offset: Vec3, turns: bool },
    /// Travels over a globe at the origin. If it `collides`, it stays above the ground.
    Globe { radius: f32, collides: bool, orbit: OrbitSettings },
}

/// The limits and rates of a rig that circles something. A limit of 0 means no limit.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct OrbitSettings {
    pub nearest: f32,
    pub farthest: f32,
    pub orbit_speed: f32,
    pub zoom_speed: f32,
    pub pan_speed: f32,
}

impl OrbitSettings {
    pub const UNLIMITED: Self = Self { nearest: 0.0, farthest: 0.0, orbit_speed: 1.0, zoom_speed: 1.0, pan_speed: 1.0 };

    pub fn clamp_distance(&self, mut distance: f32) -> f32 {
        if self.farthest > 0.0 {
            distance = distance.min(self.farthest);
        }
        if self.nearest > 0.0 {
            distance = distance.max(self.nearest);
        }
        distance
    }

    /// The factor by which this many notches of the wheel change a distance.
    fn zoom_factor(&self, notches: f32) -> f32 {
        libm::expf((ZOOM_STEP * notches * self.zoom_speed).clamp(-2.0, 2.0))
    }
}

/// What a rig is given for one tick.
pub(crate) struct MotionInput {
    pub steering: Steering,
    pub target: Option<Transform>,
    /// Metres that the lens must keep from a surface, so that the near plane does not clip it.
    pub clearance: f32,
    pub dt: f32,
}

impl Motion {
    /// Moves `view`, and returns the factor by which zooming changed its distance.
    pub fn step(&mut self, view: &mut Transform, input: &MotionInput) -> f32 {
        match self {
            Self::Free { speed, inertia, velocity } => {
                fly(view, input, *speed, *inertia, velocity);
                1.0
            }
            Self::Arc { pivot, rotation, radius, tracks, orbit } => {
                let zoom = circle(input, pivot, rotation, radius, *tracks, orbit);
                view.position = *pivot + *rotation * Vec3::Z * *radius;
                view.rotation = *rotation;
                zoom
            }
            Self::Follow { offset, turns } => {
                if let Some(target) = input.target {
                    follow(view, target, *offset, *turns);
                }
                1.0
            }
            Self::Globe { radius, collides, orbit } => travel_over_globe(view, input, *radius, *collides, orbit),
        }
    }
}

fn fly(view: &mut Transform, input: &MotionInput, speed: f32, inertia: f32, velocity: &mut Vec3) {
    let MotionInput { steering, dt, .. } = *input;
    view.rotation = turn(view.rotation, Vec3::Y, steering.turn);

    // The power makes the inertia feel the same at any tick rate.
    let direction = view.rotation * Vec3::new(steering.travel.x, 0.0, -steering.travel.y);
    let kept = libm::powf(inertia, 60.0 * dt);
    *velocity = (direction * speed * FREE_SPEED).lerp(*velocity, kept);

    // Decay alone would never bring it to rest.
    if direction == Vec3::ZERO && velocity.length() < 1e-3 {
        *velocity = Vec3::ZERO;
    }
    view.position += *velocity * dt;
}

/// Turns, pans and zooms an arc camera. Returns the factor by which its radius changed.
fn circle(
    input: &MotionInput,
    pivot: &mut Vec3,
    rotation: &mut Quat,
    radius: &mut f32,
    tracks_target: bool,
    orbit: &OrbitSettings,
) -> f32 {
    let MotionInput { steering, target, clearance, dt } = *input;

    // A key moves the eye around the pivot, so the view turns the other way.
    let turned = steering.turn - steering.travel * STICK_TURN * dt;
    *rotation = turn(*rotation, Vec3::Y, turned * orbit.orbit_speed);

    if tracks_target && let Some(target) = target {
        *pivot = target.position;
    } else {
        *pivot -= *rotation * steering.pan.extend(0.0) * (*radius * PAN_RATE * orbit.pan_speed);
    }

    // Zooming in stops at the clearance, but a camera that is already closer is not pushed out.
    let old_radius = *radius;
    let zoomed = old_radius * orbit.zoom_factor(steering.zoom);
    *radius = orbit.clamp_distance(zoomed.max(clearance.min(old_radius)));
    if old_radius > 0.0 { *radius / old_radius } else { 1.0 }
}

fn follow(view: &mut Transform, target: Transform, offset: Vec3, turns_with_target: bool) {
    let offset = if turns_with_target { yaw_of(target.rotation) * offset } else { offset };
    view.position = target.position + offset;
    *view = view.looking_at(target.position);
}

/// Moves a view over a globe at the origin. Returns the factor by which its altitude changed.
fn travel_over_globe(
    view: &mut Transform,
    input: &MotionInput,
    radius: f32,
    collides: bool,
    orbit: &OrbitSettings,
) -> f32 {
    let MotionInput { steering, clearance, dt, .. } = *input;
    let up = view.position.normalize_or(Vec3::Y);
    let altitude = view.position.length() - radius;

    // Every rate is proportional to the height, so that the ground keeps pace with the pointer.
    // The minimum lets a camera that is exactly on the surface move.
    let rate = altitude.abs().max(radius * 1e-5);

    // Without collisions it may go underground, but not through the centre, where `up` would flip.
    let lowest = if collides { clearance } else { radius * -0.99 };
    let zoomed = altitude + rate * (orbit.zoom_factor(steering.zoom) - 1.0);
    let new_altitude = orbit.clamp_distance(zoomed).max(lowest);
    view.position += up * (new_altitude - altitude);
    view.rotation = turn(view.rotation, up, steering.pan * orbit.orbit_speed);

    // Travelling turns the whole view about the globe's centre, which keeps its altitude and its tilt.
    let slide = (steering.travel * dt - steering.turn * PAN_RATE) * orbit.pan_speed;
    let right = (view.rotation * Vec3::X).reject_from_normalized(up).normalize_or_zero();
    let along_ground = right * slide.x + up.cross(right) * slide.y;
    if along_ground != Vec3::ZERO {
        let spin = Quat::from_scaled_axis(up.cross(along_ground) * (rate / radius).min(1.5));
        view.position = spin * view.position;
        view.rotation = (spin * view.rotation).normalize();
    }

    if altitude > 0.0 && new_altitude > 0.0 { new_altitude / altitude } else { 1.0 }
}

/// The part of `rotation` that is about the world's Y axis.
pub(crate) fn yaw_of(rotation: Quat) -> Quat {
    let back = rotation * Vec3::Z;
    Quat::from_rotation_y(libm::atan2f(back.x, back.z))
}

/// Turns a view right by `angles.x` and up by `angles.y` radians, without changing its roll.
fn turn(rotation: Quat, up: Vec3, angles: Vec2) -> Quat {
    // Normalising would change the last bits of a camera that is at rest.
    if angles == Vec2::ZERO {
        return rotation;
    }

    // A view that starts beyond the limit may stay there, but may not turn further.
    let forward = rotation * Vec3::NEG_Z;
    let pitch = libm::asinf(forward.dot(up).clamp(-1.0, 1.0));
    let new_pitch = (pitch + angles.y).clamp(pitch.min(-MAX_PITCH), pitch.max(MAX_PITCH));

    // When it looks straight up or down, the cross product gives no direction.
    let sideways = forward.cross(up);
    let right = if sideways.length() > 1e-3 { sideways.normalize() } else { (rotation * Vec3::X).normalize() };

    (Quat::from_axis_angle(up, -angles.x) * Quat::from_axis_angle(right, new_pitch - pitch) * rotation).normalize()
}
