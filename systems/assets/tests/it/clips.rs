//! Sampling animation channels.

use glam::{Quat, Vec3};
use tickstone_assets::{Channel, Interpolation, Property};

use crate::support::assert_near;

fn weight_at(channel: &Channel, time: f32) -> f32 {
    let mut out = [f32::NAN];
    channel.sample(time, &mut out);
    out[0]
}

#[test]
fn steps_hold_and_lines_blend_and_both_clamp_outside_their_keys() {
    let channel = |interpolation| {
        Channel::new(0, Property::Weights, interpolation, vec![1.0, 2.0, 4.0], vec![10.0, 20.0, 0.0]).unwrap()
    };
    let samples =
        |interpolation| [0.0, 1.5, 2.0, 3.5, 9.0, f32::NAN].map(|time| weight_at(&channel(interpolation), time));
    assert_eq!(samples(Interpolation::Step), [10.0, 10.0, 20.0, 20.0, 0.0, 10.0]);
    assert_eq!(samples(Interpolation::Linear), [10.0, 15.0, 20.0, 5.0, 0.0, 10.0]);
}

#[test]
fn a_spline_through_a_cubic_reproduces_it() {
    // t³ at 1 and 3, with its slopes; the outer tangents must not matter.
    let keys = vec![99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    let channel = Channel::new(0, Property::Weights, Interpolation::CubicSpline, vec![1.0, 3.0], keys).unwrap();
    for time in [1.0, 1.25, 2.0, 2.5, 3.0] {
        assert!((weight_at(&channel, time) - time * time * time).abs() < 1e-5);
    }
}

#[test]
fn rotations_take_the_shorter_arc_at_constant_speed() {
    let keys = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()].concat();
    let channel = Channel::new(0, Property::Rotation, Interpolation::Linear, vec![0.0, 1.0], keys).unwrap();
    assert_near(channel.rotation(0.25) * Vec3::X, Quat::from_rotation_y(0.5) * Vec3::X);
}

#[test]
fn keys_that_do_not_fit_make_no_channel() {
    let fits = |times: &[f32], count| {
        Channel::new(0, Property::Position, Interpolation::Linear, times.into(), vec![0.0; count]).is_some()
    };
    assert!(fits(&[0.0, 1.0], 6));
    assert!(!fits(&[1.0, 0.0], 6));
    assert!(!fits(&[0.0, 1.0], 5));
    assert!(!fits(&[], 0));
}
