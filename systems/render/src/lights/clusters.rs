//! Sorts lamps into the cells of a grid laid over the view, so that a pixel visits only those that can reach it.

use std::ops::Range;

use glam::{UVec2, UVec3, Vec2, Vec3};
use rayon::prelude::*;

use crate::Viewpoint;

/// Tiles along the longer side of the view.
const TILES: u32 = 32;
/// Smaller tiles than this, in pixels, would only make the lists longer to build.
const MIN_TILE_PIXELS: u32 = 8;
const SLICES: u32 = 32;
/// From this many lamps on, slices are filled on several threads.
const PARALLEL_LAMPS: usize = 512;
/// Spheres grow by this factor, so that rounding in a shader cannot move a lit point out of their cells.
const MARGIN: f32 = 1.005;

/// The reach of a lamp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

/// The lamps of one layer of cells.
#[derive(Default)]
struct Slice {
    /// Which cells each lamp covers, a row at a time.
    spans: Vec<(u16, Range<usize>)>,
    /// Where each cell's list ends in `lamps`.
    ends: Vec<u32>,
    lamps: Vec<u16>,
}

/// The light grid of one eye. Its buffers are reused from frame to frame.
#[derive(Default)]
pub(crate) struct Clusters {
    pub size: UVec3,
    /// The slice of a depth `d` is `log2(d + slicing.z) * slicing.x + slicing.y`.
    pub slicing: Vec3,
    /// The start and length of each cell's list, x fastest.
    pub cells: Vec<[u32; 2]>,
    /// Begins with every lamp in order. A cell whose own list does not fit points there: slower, and still right.
    pub lists: Vec<u16>,
    pub overflowed_cells: u32,
    spheres: Vec<Sphere>,
    slices: Vec<Slice>,
}

impl Clusters {
    /// Assigns at most 65,536 `lamps`, given in world space, using at most `capacity` list entries.
    pub fn assign(&mut self, eye: &Viewpoint, pixels: UVec2, lamps: impl Iterator<Item = Sphere>, capacity: usize) {
        // From here on, z is the depth in front of the eye.
        self.spheres.clear();
        self.spheres.extend(lamps.map(|Sphere { center, radius }| Sphere {
            center: eye.view.transform_point3(center) * Vec3::new(1.0, 1.0, -1.0),
            radius: radius * MARGIN,
        }));
        let tile = pixels.max_element().div_ceil(TILES).max(MIN_TILE_PIXELS);
        self.size = UVec3::new(pixels.x.div_ceil(tile), pixels.y.div_ceil(tile), SLICES).max(UVec3::ONE);

        let nearest = self.spheres.iter().map(|sphere| sphere.center.z - sphere.radius).fold(eye.far, f32::min);
        let farthest = self.spheres.iter().map(|sphere| sphere.center.z + sphere.radius).fold(eye.near, f32::max);
        let near = nearest.max(eye.near);
        let span = (farthest.min(eye.far) - near).max(0.01);
        // The last slice is 16 times as deep as the first. The outermost two are kept clear of lamps, so that the
        // ground before the first lamp and behind the last costs nothing.
        let (start, scale) = (span / 15.0, (SLICES - 2) as f32 / 4.0);
        self.slicing = Vec3::new(scale, 1.0 - start.log2() * scale, start - near);

        self.slices.resize_with(SLICES as usize, Slice::default);
        let (size, slicing, spheres) = (self.size, self.slicing, &self.spheres);
        let boundary = |slice: usize| match slice as u32 {
            0 => eye.near,
            SLICES => eye.far,
            slice => ((slice as f32 - slicing.y) / slicing.x).exp2() - slicing.z,
        };
        let fill = |(index, slice): (usize, &mut Slice)| {
            slice.fill(eye, size.truncate(), boundary(index)..boundary(index + 1), spheres);
        };
        if spheres.len() >= PARALLEL_LAMPS {
            self.slices.par_iter_mut().enumerate().for_each(fill);
        } else {
            self.slices.iter_mut().enumerate().for_each(fill);
        }
        self.join_slices(capacity);
    }

    fn join_slices(&mut self, capacity: usize) {
        let every_lamp = [0, self.spheres.len() as u32];
        self.cells.clear();
        self.lists.clear();
        self.lists.extend((0..self.spheres.len()).map(|lamp| lamp as u16));
        self.overflowed_cells = 0;
        for slice in &self.slices {
            let base = self.lists.len() as u32;
            let room = capacity.min(u32::MAX as usize).saturating_sub(self.lists.len());
            let mut start = 0;
            for &end in &slice.ends {
                let fits = end as usize <= room || end == start;
                self.cells.push(if fits { [base + start.min(room as u32), end - start] } else { every_lamp });
                self.overflowed_cells += u32::from(!fits);
                start = end;
            }
            self.lists.extend_from_slice(&slice.lamps[..slice.lamps.len().min(room)]);
        }
    }
}

impl Slice {
    fn fill(&mut self, eye: &Viewpoint, tiles: UVec2, depths: Range<f32>, spheres: &[Sphere]) {
        let projection = eye.projection;
        // In either projection, ndc = position * scale / w + shift, where w is the depth or 1.
        let scale = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let shift = Vec2::new(projection.w_axis.x - projection.z_axis.x, projection.w_axis.y - projection.z_axis.y);
        let orthographic = eye.is_orthographic();

        self.spans.clear();
        self.ends.clear();
        self.ends.resize((tiles.x * tiles.y) as usize, 0);
        for (lamp, &Sphere { center, radius }) in spheres.iter().enumerate() {
            let (near, far) = (depths.start.max(center.z - radius), depths.end.min(center.z + radius));
            if near >= far {
                continue;
            }
            let w = if orthographic { [1.0; 2] } else { [near, far] };
            let covered = |axis: usize, reach: f32| {
                let tile = |position: f32| ((position * scale[axis] + shift[axis]) * 0.5 + 0.5) * tiles[axis] as f32;
                let (low, high) = (center[axis] - reach, center[axis] + reach);
                let end = (tile((high / w[0]).max(high / w[1])).ceil() as u32).min(tiles[axis]);
                (tile((low / w[0]).min(low / w[1])) as u32).min(end)..end
            };
            let disc_squared = (radius * radius - (center.z.clamp(near, far) - center.z).powi(2)).max(0.0);
            for row in covered(1, disc_squared.sqrt()) {
                let edge = |row: u32| (row as f32 / tiles.y as f32 * 2.0 - 1.0 - shift.y) / scale.y;
                let (bottom, top) = (edge(row), edge(row + 1));
                let gap = ((bottom * w[0]).min(bottom * w[1]) - center.y).max(center.y - (top * w[0]).max(top * w[1]));
                let columns = covered(0, (disc_squared - gap.max(0.0).powi(2)).max(0.0).sqrt());
                let cells = (row * tiles.x + columns.start) as usize..(row * tiles.x + columns.end) as usize;
                self.ends[cells.clone()].iter_mut().for_each(|count| *count += 1);
                self.spans.push((lamp as u16, cells));
            }
        }

        // Counts become starts, and filling the lists moves each start on to its end.
        let mut total = 0;
        for cell in &mut self.ends {
            total += std::mem::replace(cell, total);
        }
        self.lamps.resize(total as usize, 0);
        for (lamp, cells) in &self.spans {
            for next in &mut self.ends[cells.clone()] {
                self.lamps[*next as usize] = *lamp;
                *next += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Vec3Swizzles, vec3};
    use tickstone_appearance::{Camera, Projection};

    use super::*;

    const PIXELS: UVec2 = UVec2::new(333, 187);

    /// The list that `lighting.glsl` reads for a point.
    fn lamps_at<'a>(clusters: &'a Clusters, eye: &Viewpoint, point: Vec3) -> &'a [u16] {
        let Clusters { size, slicing, .. } = *clusters;
        let tile = (eye.view_projection.project_point3(point).truncate() * 0.5 + 0.5) * size.truncate().as_vec2();
        let slice = (-eye.view.transform_point3(point).z + slicing.z).max(1e-6).log2() * slicing.x + slicing.y;
        let cell = tile.extend(slice).as_uvec3().min(size - 1);
        let [start, count] = clusters.cells[((cell.z * size.y + cell.y) * size.x + cell.x) as usize];
        &clusters.lists[start as usize..][..count as usize]
    }

    fn scattered(index: usize) -> Vec3 {
        (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * index as f32).fract() * 2.0 - 1.0
    }

    fn check_against_every_lamp(projection: Projection, capacity: usize) -> (Clusters, f32) {
        let camera = Camera::default().with_projection(projection).with_fov(1.2).with_ortho_scale(50.0);
        let eye = Viewpoint::through(&camera, Mat4::from_rotation_y(0.4), PIXELS);
        let lamp = |index| Sphere { center: scattered(index) * 30.0, radius: 1.0 + (index % 7) as f32 };
        let lamps: Vec<_> = (0..600).map(lamp).collect();
        let mut clusters = Clusters::default();
        clusters.assign(&eye, PIXELS, lamps.iter().copied(), capacity);
        assert!(clusters.lists.len() <= capacity);

        let points = (1000..4000).map(|index| scattered(index).zxy() * 35.0);
        let seen: Vec<_> = points.filter(|&point| eye.frustum().touches_sphere(point, 0.0)).collect();
        assert!(seen.len() > 100);
        let mut visited = 0;
        for &point in &seen {
            let listed = lamps_at(&clusters, &eye, point);
            visited += listed.len();
            for (index, lamp) in lamps.iter().enumerate() {
                assert!(lamp.center.distance(point) > lamp.radius || listed.contains(&(index as u16)));
            }
        }
        (clusters, visited as f32 / seen.len() as f32)
    }

    #[test]
    fn a_cell_lists_every_lamp_that_reaches_it_and_few_others() {
        for projection in [Projection::Perspective, Projection::Orthographic] {
            let (clusters, visited) = check_against_every_lamp(projection, usize::MAX);
            assert_eq!(clusters.overflowed_cells, 0);
            assert!(visited < 6.0, "{visited} of 600 lamps a point");
        }
    }

    #[test]
    fn cells_that_do_not_fit_fall_back_to_every_lamp() {
        let (clusters, _) = check_against_every_lamp(Projection::Perspective, 2000);
        assert!(clusters.overflowed_cells > 0);
    }
}
