//! The geometry of each kind of 3D panel. This is simulation, so it uses only deterministic maths.

use glam::{Mat3, Quat, Vec2, Vec3, vec2, vec3};

use super::panel::{Panel3d, PanelKind};

/// Bounds the time that a huge scatter can take.
const MAX_PAIR_CHECKS: usize = 4_000_000;

/// A member's place in its panel's space. Controls face +Z.
pub(super) struct Slot {
    pub position: Vec3,
    pub rotation: Quat,
}

/// Places members of these sizes in reading order, centred on the panel.
pub(super) fn slots(panel: &Panel3d, sizes: &[Vec2]) -> Vec<Slot> {
    // Every cell of a grid has room for the largest member.
    let cell_size = sizes.iter().copied().fold(Vec2::ZERO, Vec2::max) + panel.margin;

    // First the members are laid out flat, and then that plane is bent into the panel's shape.
    let places = match panel.kind {
        PanelKind::Stack => stack(panel, sizes),
        PanelKind::Plane | PanelKind::Cylinder | PanelKind::Sphere => grid(panel, sizes.len(), cell_size),
        PanelKind::Scatter => scatter(grid(panel, sizes.len(), cell_size), cell_size, panel.iterations),
    };
    let mut slots = Vec::with_capacity(places.len());
    for place in places {
        slots.push(match panel.kind {
            PanelKind::Stack | PanelKind::Plane | PanelKind::Scatter => on_plane(place),
            PanelKind::Cylinder => on_cylinder(place, panel.radius),
            PanelKind::Sphere => on_sphere(place, panel.radius),
        });
    }
    slots
}

/// The most pairs that [`slots`] compares for this many members.
pub(super) fn most_pair_checks(panel: &Panel3d, count: usize) -> usize {
    if panel.kind != PanelKind::Scatter {
        return 0;
    }
    count.saturating_pow(2).saturating_mul(panel.iterations as usize).min(MAX_PAIR_CHECKS)
}

fn stack(panel: &Panel3d, sizes: &[Vec2]) -> Vec<Vec2> {
    let direction = if panel.vertical { Vec2::NEG_Y } else { Vec2::X };
    let lengths: Vec<f32> = sizes.iter().map(|size| size.dot(direction.abs()) + panel.margin).collect();

    let mut places = Vec::with_capacity(lengths.len());
    let mut edge = -lengths.iter().sum::<f32>() / 2.0;
    for length in lengths {
        edge += length;
        places.push(direction * (edge - length / 2.0));
    }
    places
}

fn grid(panel: &Panel3d, count: usize, cell_size: Vec2) -> Vec<Vec2> {
    let columns = column_count(panel, count).max(1);
    let rows = count.div_ceil(columns);
    let middle = (vec2(columns as f32, rows as f32) - 1.0) / 2.0;

    let mut places = Vec::with_capacity(count);
    for index in 0..count {
        let cell = vec2((index % columns) as f32, (index / columns) as f32);
        // Rows run downwards, and Y runs upwards.
        places.push((cell - middle) * cell_size * vec2(1.0, -1.0));
    }
    places
}

fn column_count(panel: &Panel3d, count: usize) -> usize {
    if panel.rows > 0 {
        count.div_ceil(panel.rows as usize)
    } else if panel.columns > 0 {
        count.min(panel.columns as usize)
    } else {
        // The square root, rounded up, makes the grid as square as it can be.
        count.saturating_sub(1).isqrt() + 1
    }
}

/// Jitters the places of a grid, then pushes overlapping ones apart. It draws none of the game's random numbers.
fn scatter(mut places: Vec<Vec2>, cell_size: Vec2, iterations: u32) -> Vec<Vec2> {
    for (index, place) in places.iter_mut().enumerate() {
        // Multiples of two irrational numbers never fall into a pattern.
        let jitter = (vec2(0.754_877_7, 0.569_840_3) * (index + 1) as f32).fract() - 0.5;
        *place = *place * 1.2 + jitter * cell_size;
    }

    let affordable_rounds = MAX_PAIR_CHECKS / places.len().saturating_pow(2).max(1);
    for _ in 0..affordable_rounds.min(iterations as usize) {
        let any_moved = push_apart(&mut places, cell_size);
        if !any_moved {
            break;
        }
    }
    places
}

/// Separates each overlapping pair once. Returns whether there were any.
fn push_apart(places: &mut [Vec2], cell_size: Vec2) -> bool {
    let mut any_moved = false;
    for a in 0..places.len() {
        for b in 0..a {
            let offset = places[a] - places[b];
            let overlap = cell_size - offset.abs();
            if overlap.min_element() > 1e-4 {
                // Each gives way by half, along the axis on which they have less far to go.
                let axis = if overlap.x < overlap.y { Vec2::X } else { Vec2::Y };
                let push = axis * overlap * offset.signum() / 2.0;
                places[a] += push;
                places[b] -= push;
                any_moved = true;
            }
        }
    }
    any_moved
}

fn on_plane(place: Vec2) -> Slot {
    Slot { position: place.extend(0.0), rotation: Quat::IDENTITY }
}

/// Each row of a cylinder is a sphere's equator, moved up or down.
fn on_cylinder(place: Vec2, radius: f32) -> Slot {
    let mut slot = on_sphere(vec2(place.x, 0.0), radius);
    slot.position += Vec3::Y * place.y;
    slot
}

/// Wraps the plane on to the far side of a sphere around the panel, facing its middle. Distances become arcs.
fn on_sphere(place: Vec2, radius: f32) -> Slot {
    /// The smallest circle that a row is spaced for, as a fraction of the equator. It keeps a row at a pole from being
    /// wound round it without end.
    const SMALLEST_CIRCLE: f32 = 0.1;

    // Rows nearer a pole lie on smaller circles, so the same distance is a larger angle.
    let (sin_pitch, cos_pitch) = libm::sincosf(place.y / radius);
    let row_radius = radius * cos_pitch.abs().max(SMALLEST_CIRCLE);
    let (sin_yaw, cos_yaw) = libm::sincosf(place.x / row_radius);

    let outwards = vec3(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch);
    let right = vec3(cos_yaw, 0.0, sin_yaw);
    let up = right.cross(outwards);
    Slot { position: outwards * radius, rotation: Quat::from_mat3(&Mat3::from_cols(right, up, -outwards)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn panel(kind: PanelKind) -> Panel3d {
        Panel3d { kind, margin: 0.5, ..Panel3d::default() }
    }

    fn places(panel: &Panel3d, sizes: &[Vec2]) -> Vec<Vec2> {
        slots(panel, sizes).iter().map(|slot| slot.position.truncate()).collect()
    }

    #[test]
    fn a_stack_leaves_the_margin_between_members_of_any_size() {
        let sizes = [vec2(1.0, 1.0), vec2(3.0, 2.0)];
        assert_eq!(places(&panel(PanelKind::Stack), &sizes), [vec2(-1.75, 0.0), vec2(0.75, 0.0)]);

        let vertical = Panel3d { vertical: true, ..panel(PanelKind::Stack) };
        assert_eq!(places(&vertical, &sizes), [vec2(0.0, 1.25), vec2(0.0, -0.75)]);
    }

    #[test]
    fn rows_win_over_columns() {
        let grid = places(&Panel3d { rows: 2, columns: 4, ..panel(PanelKind::Plane) }, &[Vec2::ONE; 4]);
        assert_eq!(grid, [vec2(-0.75, 0.75), vec2(0.75, 0.75), vec2(-0.75, -0.75), vec2(0.75, -0.75)]);
    }

    #[test]
    fn curved_panels_keep_their_radius_and_face_inwards() {
        for (kind, mask) in [(PanelKind::Sphere, Vec3::ONE), (PanelKind::Cylinder, vec3(1.0, 0.0, 1.0))] {
            for slot in slots(&Panel3d { columns: 3, radius: 4.0, ..panel(kind) }, &[Vec2::ONE; 9]) {
                assert!((slot.position * mask + slot.rotation * Vec3::Z * 4.0).length() < 1e-4, "{kind:?}");
                assert!((slot.rotation * Vec3::Y).y > 0.9);
            }
        }
    }

    #[test]
    fn a_spheres_upper_row_is_spaced_like_its_middle_one() {
        let slots = slots(&Panel3d { columns: 3, radius: 2.5, ..panel(PanelKind::Sphere) }, &[Vec2::ONE; 9]);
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
