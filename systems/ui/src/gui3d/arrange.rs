//! Where a 3D panel puts its members. This is simulation: it moves entities.

use glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};

use super::{Panel3d, PanelKind};

/// A member's place in its panel's space. Controls face +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Slot {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Places members of these sizes in reading order, centred on the panel.
pub(super) fn arrange(panel: &Panel3d, sizes: &[Vec2]) -> Vec<Slot> {
    let flat = |place: Vec2| Slot { position: place.extend(0.0), rotation: Quat::IDENTITY };
    let pitch = sizes.iter().copied().fold(Vec2::ZERO, Vec2::max) + panel.margin;
    let cells = grid(panel, sizes.len(), pitch);
    match panel.kind {
        PanelKind::Stack => stack(panel, sizes).map(flat).collect(),
        PanelKind::Plane => cells.map(flat).collect(),
        PanelKind::Scatter => scatter(cells.collect(), pitch, panel.iterations).into_iter().map(flat).collect(),
        PanelKind::Cylinder => cells
            .map(|cell| {
                let slot = on_sphere(vec2(cell.x, 0.0), panel.radius);
                Slot { position: slot.position + Vec3::Y * cell.y, ..slot }
            })
            .collect(),
        PanelKind::Sphere => cells.map(|cell| on_sphere(cell, panel.radius)).collect(),
    }
}

fn stack<'a>(panel: &Panel3d, sizes: &'a [Vec2]) -> impl Iterator<Item = Vec2> + use<'a> {
    let (along, margin) = (if panel.vertical { Vec2::NEG_Y } else { Vec2::X }, panel.margin);
    let lengths = sizes.iter().map(move |size| size.dot(along.abs()) + margin);
    let mut edge = -lengths.clone().sum::<f32>() / 2.0;
    lengths.map(move |length| {
        edge += length;
        along * (edge - length / 2.0)
    })
}

fn grid(panel: &Panel3d, count: usize, pitch: Vec2) -> impl Iterator<Item = Vec2> + use<> {
    let columns = match (panel.rows, panel.columns) {
        (0, 0) => count.saturating_sub(1).isqrt() + 1,
        (0, columns) => count.min(columns as usize),
        (rows, _) => count.div_ceil(rows as usize),
    }
    .max(1);
    let middle = (vec2(columns as f32, count.div_ceil(columns) as f32) - 1.0) / 2.0;
    (0..count)
        .map(move |index| (vec2((index % columns) as f32, (index / columns) as f32) - middle) * pitch * vec2(1.0, -1.0))
}

/// Wraps the plane on to the far side of a sphere around the panel, facing its middle. Distances become arcs.
fn on_sphere(cell: Vec2, radius: f32) -> Slot {
    /// Keeps a row at a pole from being wound round it without end.
    const SMALLEST_CIRCLE: f32 = 0.1;
    let (sin_pitch, cos_pitch) = libm::sincosf(cell.y / radius);
    let (sin_yaw, cos_yaw) = libm::sincosf(cell.x / (radius * cos_pitch.abs().max(SMALLEST_CIRCLE)));
    let (outwards, right) = (vec3(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch), vec3(cos_yaw, 0.0, sin_yaw));
    Slot {
        position: outwards * radius,
        rotation: Quat::from_mat3(&Mat3::from_cols(right, right.cross(outwards), -outwards)),
    }
}

/// Shakes the cells out of line, then pushes overlapping ones apart. It draws none of the game's random numbers.
fn scatter(mut places: Vec<Vec2>, pitch: Vec2, iterations: u32) -> Vec<Vec2> {
    /// Bounds the time that a huge panel can take.
    const MAX_PAIR_CHECKS: usize = 4_000_000;
    for (index, place) in places.iter_mut().enumerate() {
        // Multiples of two irrational numbers never fall into a pattern.
        *place = *place * 1.2 + ((vec2(0.754_877_7, 0.569_840_3) * (index + 1) as f32).fract() - 0.5) * pitch;
    }
    for _ in 0..(iterations as usize).min(MAX_PAIR_CHECKS / places.len().pow(2).max(1)) {
        let mut settled = true;
        for a in 0..places.len() {
            for b in 0..a {
                let apart = places[a] - places[b];
                let overlap = pitch - apart.abs();
                if overlap.min_element() > 1e-4 {
                    let push = if overlap.x < overlap.y { Vec2::X } else { Vec2::Y } * overlap * apart.signum() / 2.0;
                    places[a] += push;
                    places[b] -= push;
                    settled = false;
                }
            }
        }
        if settled {
            break;
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn panel(kind: PanelKind) -> Panel3d {
        Panel3d { kind, margin: 0.5, ..Panel3d::default() }
    }

    fn places(panel: &Panel3d, sizes: &[Vec2]) -> Vec<Vec2> {
        arrange(panel, sizes).iter().map(|slot| slot.position.truncate()).collect()
    }

    #[test]
    fn a_stack_leaves_the_margin_between_members_of_any_size() {
        let sizes = [vec2(1.0, 1.0), vec2(3.0, 2.0)];
        assert_eq!(places(&panel(PanelKind::Stack), &sizes), [vec2(-1.75, 0.0), vec2(0.75, 0.0)]);
        assert_eq!(
            places(&Panel3d { vertical: true, ..panel(PanelKind::Stack) }, &sizes),
            [vec2(0.0, 1.25), vec2(0.0, -0.75)]
        );
    }

    #[test]
    fn rows_win_over_columns() {
        let grid = places(&Panel3d { rows: 2, columns: 4, ..panel(PanelKind::Plane) }, &[Vec2::ONE; 4]);
        assert_eq!(grid, [vec2(-0.75, 0.75), vec2(0.75, 0.75), vec2(-0.75, -0.75), vec2(0.75, -0.75)]);
    }

    #[test]
    fn curved_panels_keep_their_radius_and_face_inwards() {
        for (kind, mask) in [(PanelKind::Sphere, Vec3::ONE), (PanelKind::Cylinder, vec3(1.0, 0.0, 1.0))] {
            for slot in arrange(&Panel3d { columns: 3, radius: 4.0, ..panel(kind) }, &[Vec2::ONE; 9]) {
                assert!((slot.position * mask + slot.rotation * Vec3::Z * 4.0).length() < 1e-4, "{kind:?}");
                assert!((slot.rotation * Vec3::Y).y > 0.9);
            }
        }
    }

    #[test]
    fn a_spheres_upper_row_is_spaced_like_its_middle_one() {
        let slots = arrange(&Panel3d { columns: 3, radius: 2.5, ..panel(PanelKind::Sphere) }, &[Vec2::ONE; 9]);
        let gap = |first: usize| slots[first].position.distance(slots[first + 1].position);
        assert!((gap(0) / gap(3) - 1.0).abs() < 0.02, "{} and {}", gap(0), gap(3));
    }

    #[test]
    fn scattered_members_leave_the_grid_without_overlapping() {
        let scattered = places(&Panel3d { columns: 4, ..panel(PanelKind::Scatter) }, &[Vec2::ONE; 16]);
        assert_ne!(scattered[0].y, scattered[1].y);
        for (index, a) in scattered.iter().enumerate() {
            assert!(scattered[..index].iter().all(|b| (*a - *b).abs().max_element() >= 1.0));
        }
    }
}
