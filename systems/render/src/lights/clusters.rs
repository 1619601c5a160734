//! Sorts lights into the cells of a grid laid over the view, so that a pixel visits only those that can reach it.

use std::ops::Range;

use glam::{UVec2, UVec3, Vec3};
use rayon::prelude::*;

use super::list::Sphere;
use crate::Viewpoint;

/// Tiles along the longer side of the view.
const TILES: u32 = 32;
/// Smaller tiles than this, in pixels, would only make the lists longer to build.
const MIN_TILE_PIXELS: u32 = 8;
/// Layers of cells, from near to far.
const SLICES: u32 = 32;
/// From this many lights on, slices are filled on several threads.
const PARALLEL_LIGHTS: usize = 512;
/// Spheres grow by this factor, so that rounding in a shader cannot move a lit point out of their cells.
const MARGIN: f32 = 1.005;

/// The lights of the cells at one depth.
#[derive(Default)]
struct Slice {
    /// Which cells each light covers, a row at a time.
    spans: Vec<(u16, Range<usize>)>,
    /// Where each cell's list ends in `lights`.
    ends: Vec<u32>,
    lights: Vec<u16>,
}

/// The light grid of one eye. Its buffers are reused from frame to frame.
#[derive(Default)]
pub(crate) struct Clusters {
    pub size: UVec3,
    /// The slice of a depth `d` is `log2(d + slicing.z) * slicing.x + slicing.y`.
    pub slicing: Vec3,
    /// The start and length of each cell's list, x fastest.
    pub cells: Vec<[u32; 2]>,
    /// The cells' lists, after one of every light. A cell whose own list does not fit uses that, which is only slower.
    pub lists: Vec<u16>,
    pub overflowed_cells: u32,
    /// The lights in view space, with z as the depth in front of the eye.
    spheres: Vec<Sphere>,
    slices: Vec<Slice>,
}

impl Clusters {
    /// Assigns at most 65,536 `lights`, given in world space, using at most `capacity` list entries.
    pub fn assign(&mut self, eye: &Viewpoint, pixels: UVec2, lights: impl Iterator<Item = Sphere>, capacity: usize) {
        self.spheres.clear();
        for Sphere { center, radius } in lights {
            let center = eye.view.transform_point3(center) * Vec3::new(1.0, 1.0, -1.0);
            self.spheres.push(Sphere { center, radius: radius * MARGIN });
        }

        let tile = pixels.max_element().div_ceil(TILES).max(MIN_TILE_PIXELS);
        self.size = UVec3::new(pixels.x.div_ceil(tile), pixels.y.div_ceil(tile), SLICES).max(UVec3::ONE);

        self.slicing = self.fit_slices(eye);
        self.fill_slices(eye);
        self.join_slices(capacity);
    }

    /// The [`slicing`](Self::slicing) that spreads the slices over just the depths that have lights.
    fn fit_slices(&self, eye: &Viewpoint) -> Vec3 {
        let mut nearest = eye.far;
        let mut farthest = eye.near;
        for sphere in &self.spheres {
            nearest = nearest.min(sphere.center.z - sphere.radius);
            farthest = farthest.max(sphere.center.z + sphere.radius);
        }
        let near = nearest.max(eye.near);
        let span = (farthest.min(eye.far) - near).max(0.01);

        // Depths are shifted to run from `start` to 16 times that, which is four doublings, so the last slice is
        // about 16 times as deep as the first. The outermost two slices are kept clear of lights, so that the ground
        // before the first light and behind the last costs nothing.
        let start = span / 15.0;
        let slices_per_doubling = (SLICES - 2) as f32 / 4.0;
        Vec3::new(slices_per_doubling, 1.0 - start.log2() * slices_per_doubling, start - near)
    }

    fn fill_slices(&mut self, eye: &Viewpoint) {
        self.slices.resize_with(SLICES as usize, Slice::default);
        let tiles = self.size.truncate();
        let slicing = self.slicing;
        let spheres = &self.spheres;
        let depths = |index: usize| slice_start(eye, slicing, index)..slice_start(eye, slicing, index + 1);

        if spheres.len() >= PARALLEL_LIGHTS {
            let slices = self.slices.par_iter_mut().enumerate();
            slices.for_each(|(index, slice)| slice.fill(eye, tiles, depths(index), spheres));
        } else {
            for (index, slice) in self.slices.iter_mut().enumerate() {
                slice.fill(eye, tiles, depths(index), spheres);
            }
        }
    }

    /// Puts the slices' lists one after another, as far as `capacity` entries go.
    fn join_slices(&mut self, capacity: usize) {
        let every_light = [0, self.spheres.len() as u32];
        self.cells.clear();
        self.lists.clear();
        self.lists.extend((0..self.spheres.len()).map(|light| light as u16));
        self.overflowed_cells = 0;
        for slice in &self.slices {
            let base = self.lists.len() as u32;
            let room = capacity.min(u32::MAX as usize).saturating_sub(self.lists.len());
            let mut start = 0;
            for &end in &slice.ends {
                if end as usize <= room || end == start {
                    // An empty list fits anywhere, but its start must still lie within the table.
                    self.cells.push([base + start.min(room as u32), end - start]);
                } else {
                    self.cells.push(every_light);
                    self.overflowed_cells += 1;
                }
                start = end;
            }
            self.lists.extend_from_slice(&slice.lights[..slice.lights.len().min(room)]);
        }
    }
}

/// The depth at which a slice starts. It inverts the formula of [`Clusters::slicing`].
fn slice_start(eye: &Viewpoint, slicing: Vec3, slice: usize) -> f32 {
    match slice as u32 {
        0 => eye.near,
        SLICES => eye.far,
        slice => ((slice as f32 - slicing.y) / slicing.x).exp2() - slicing.z,
    }
}

/// How one axis of view space maps to columns or rows of tiles.
struct TileAxis {
    /// In either projection, `ndc = position / w * scale + shift`, where `w` is the depth or 1.
    scale: f32,
    shift: f32,
    tiles: u32,
}

impl TileAxis {
    fn new(eye: &Viewpoint, axis: usize, tiles: UVec2) -> Self {
        let projection = &eye.projection;
        let shift = projection.w_axis[axis] - projection.z_axis[axis];
        Self { scale: projection.col(axis)[axis], shift, tiles: tiles[axis] }
    }

    /// The tiles that `center - reach..center + reach` covers at either of the two values of `w`.
    fn covered(&self, center: f32, reach: f32, w: [f32; 2]) -> Range<u32> {
        let low = center - reach;
        let high = center + reach;
        let start = self.to_tiles((low / w[0]).min(low / w[1])) as u32;
        let end = (self.to_tiles((high / w[0]).max(high / w[1])).ceil() as u32).min(self.tiles);
        start.min(end)..end
    }

    /// The distance from `center` to a tile, which is 0 if the tile holds it at either of the two values of `w`.
    fn distance_to(&self, tile: u32, center: f32, w: [f32; 2]) -> f32 {
        let low = self.edge(tile);
        let high = self.edge(tile + 1);
        let before_tile = (low * w[0]).min(low * w[1]) - center;
        let after_tile = center - (high * w[0]).max(high * w[1]);
        before_tile.max(after_tile).max(0.0)
    }

    fn to_tiles(&self, position_over_w: f32) -> f32 {
        ((position_over_w * self.scale + self.shift) * 0.5 + 0.5) * self.tiles as f32
    }

    /// The `position / w` at which a tile starts.
    fn edge(&self, tile: u32) -> f32 {
        (tile as f32 / self.tiles as f32 * 2.0 - 1.0 - self.shift) / self.scale
    }
}

impl Slice {
    fn fill(&mut self, eye: &Viewpoint, tiles: UVec2, depths: Range<f32>, spheres: &[Sphere]) {
        let across = TileAxis::new(eye, 0, tiles);
        let up = TileAxis::new(eye, 1, tiles);
        let is_orthographic = eye.is_orthographic();

        // This is a counting sort. For now, `ends` counts the lights of each cell.
        self.spans.clear();
        self.ends.clear();
        self.ends.resize((tiles.x * tiles.y) as usize, 0);
        for (light, &Sphere { center, radius }) in spheres.iter().enumerate() {
            let near = depths.start.max(center.z - radius);
            let far = depths.end.min(center.z + radius);
            if near >= far {
                continue;
            }
            let w = if is_orthographic { [1.0; 2] } else { [near, far] };

            // Within the slice, the sphere is widest at the depth nearest to its centre, where it is a disc.
            let depth_offset = center.z.clamp(near, far) - center.z;
            let disc_squared = (radius * radius - depth_offset.powi(2)).max(0.0);
            for row in up.covered(center.y, disc_squared.sqrt(), w) {
                // Each row takes only the disc's chord, which leaves out the corners of its bounding square.
                let half_chord = (disc_squared - up.distance_to(row, center.y, w).powi(2)).max(0.0).sqrt();
                let columns = across.covered(center.x, half_chord, w);
                let cells = (row * tiles.x + columns.start) as usize..(row * tiles.x + columns.end) as usize;
                for count in &mut self.ends[cells.clone()] {
                    *count += 1;
                }
                self.spans.push((light as u16, cells));
            }
        }
        self.build_lists();
    }

    /// Turns the count of each cell into the start of its list. Filling the lists then moves each start to its end.
    fn build_lists(&mut self) {
        let mut total = 0;
        for cell in &mut self.ends {
            let count = *cell;
            *cell = total;
            total += count;
        }

        self.lights.resize(total as usize, 0);
        for (light, cells) in &self.spans {
            for next in &mut self.ends[cells.clone()] {
                self.lights[*next as usize] = *light;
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
    fn lights_at<'a>(clusters: &'a Clusters, eye: &Viewpoint, point: Vec3) -> &'a [u16] {
        let Clusters { size, slicing, .. } = *clusters;
        let tile = (eye.view_projection.project_point3(point).truncate() * 0.5 + 0.5) * size.truncate().as_vec2();
        let slice = (-eye.view.transform_point3(point).z + slicing.z).max(1e-6).log2() * slicing.x + slicing.y;
        let cell = tile.extend(slice).as_uvec3().min(size - 1);
        let [start, count] = clusters.cells[((cell.z * size.y + cell.y) * size.x + cell.x) as usize];
        &clusters.lists[start as usize..][..count as usize]
    }

    /// A point of a low-discrepancy sequence that fills the cube from -1 to 1.
    fn scattered(index: usize) -> Vec3 {
        (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * index as f32).fract() * 2.0 - 1.0
    }

    /// Checks that no light is missing from any point's list. Also returns the mean length of those lists.
    fn check_against_every_light(projection: Projection, capacity: usize) -> (Clusters, f32) {
        let camera = Camera::default().with_projection(projection).with_fov(1.2).with_ortho_scale(50.0);
        let eye = Viewpoint::through(&camera, Mat4::from_rotation_y(0.4), PIXELS);
        let light = |index| Sphere { center: scattered(index) * 30.0, radius: 1.0 + (index % 7) as f32 };
        let lights: Vec<_> = (0..600).map(light).collect();
        let mut clusters = Clusters::default();
        clusters.assign(&eye, PIXELS, lights.iter().copied(), capacity);
        assert!(clusters.lists.len() <= capacity);

        let points = (1000..4000).map(|index| scattered(index).zxy() * 35.0);
        let seen: Vec<_> = points.filter(|&point| eye.frustum().touches_sphere(point, 0.0)).collect();
        assert!(seen.len() > 100);
        let mut visited = 0;
        for &point in &seen {
            let listed = lights_at(&clusters, &eye, point);
            visited += listed.len();
            for (index, light) in lights.iter().enumerate() {
                assert!(light.center.distance(point) > light.radius || listed.contains(&(index as u16)));
            }
        }
        (clusters, visited as f32 / seen.len() as f32)
    }

    #[test]
    fn a_cell_lists_every_light_that_reaches_it_and_few_others() {
        for projection in [Projection::Perspective, Projection::Orthographic] {
            let (clusters, visited) = check_against_every_light(projection, usize::MAX);
            assert_eq!(clusters.overflowed_cells, 0);
            assert!(visited < 6.0, "{visited} of 600 lights a point");
        }
    }

    #[test]
    fn cells_that_do_not_fit_fall_back_to_every_light() {
        let (clusters, _) = check_against_every_light(Projection::Perspective, 2000);
        assert!(clusters.overflowed_cells > 0);
    }
}
