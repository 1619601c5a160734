//! Copies one mesh to the GPU in small steps.

use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::Mesh;

use super::context::Gpu;
use super::geometry::Geometry;
use super::upload_step::{LARGE_BYTES, SLICE_BYTES, UploadStep};
use crate::Result;

/// The cost of a vertex with every attribute, and what each morph target adds to that.
const VERTEX_BYTES: usize = 96;
const MORPH_BYTES: usize = 128;
const INDEX_BYTES: usize = 4;

pub(super) struct MeshUpload {
    mesh: Arc<Mesh>,
    /// One for each primitive that has been started. The last is being filled.
    parts: Vec<Geometry>,
    /// How much of the last part has been copied.
    vertices_copied: usize,
    indices_copied: usize,
    has_paused: bool,
}

impl MeshUpload {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        Self { mesh, parts: Vec::new(), vertices_copied: 0, indices_copied: 0, has_paused: false }
    }

    /// The sum of the bytes that its steps will report.
    pub fn total_bytes(&self) -> usize {
        let primitives = self.mesh.primitives.iter();
        primitives.map(|part| part.positions.len() * VERTEX_BYTES + part.indices.len() * INDEX_BYTES).sum()
    }

    pub fn step(&mut self, gpu: &Gpu) -> Result<UploadStep> {
        // Drawing the mesh uploads all of it at once, and may have done so meanwhile.
        if gpu.meshes.get(&self.mesh, ()).is_some() {
            return Ok(UploadStep::Done);
        }
        if let Some(step) = self.fill_last_part(gpu)? {
            return Ok(step);
        }

        let Some(next) = self.mesh.primitives.get(self.parts.len()) else {
            gpu.meshes.insert(&self.mesh, (), self.parts.drain(..).map(Rc::new).collect());
            return Ok(UploadStep::Done);
        };
        if pause_before_allocating(&mut self.has_paused, size_of_val(&next.indices[..])) {
            return Ok(UploadStep::Pausing);
        }
        self.parts.push(Geometry::empty(gpu.context(), next)?);
        self.vertices_copied = 0;
        self.indices_copied = 0;
        Ok(UploadStep::Copied(0))
    }

    /// Allocates a vertex buffer, or else copies vertices, or else indices. Returns `None` if nothing is left to do.
    fn fill_last_part(&mut self, gpu: &Gpu) -> Result<Option<UploadStep>> {
        let started = self.parts.len();
        let Some(geometry) = self.parts.last_mut() else { return Ok(None) };
        let primitive = &self.mesh.primitives[started - 1];

        if self.vertices_copied == 0 {
            if pause_before_allocating(&mut self.has_paused, size_of_val(&primitive.positions[..])) {
                return Ok(Some(UploadStep::Pausing));
            }
            if geometry.allocate_next_stream(gpu.context(), primitive)? {
                return Ok(Some(UploadStep::Copied(0)));
            }
        }

        let count = (SLICE_BYTES / (VERTEX_BYTES + MORPH_BYTES * primitive.targets.len())).max(1);
        let vertices = self.vertices_copied..(self.vertices_copied + count).min(primitive.positions.len());
        if !vertices.is_empty() {
            self.vertices_copied = vertices.end;
            geometry.write_vertices(primitive, vertices.clone());
            return Ok(Some(UploadStep::Copied(vertices.len() * VERTEX_BYTES)));
        }

        let count = SLICE_BYTES / INDEX_BYTES;
        let indices = self.indices_copied..(self.indices_copied + count).min(primitive.indices.len());
        if !indices.is_empty() {
            self.indices_copied = indices.end;
            geometry.write_indices(primitive, indices.clone());
            return Ok(Some(UploadStep::Copied(indices.len() * INDEX_BYTES)));
        }
        Ok(None)
    }
}

/// Whether to wait for a new frame before allocating this many bytes. Each large allocation waits once.
fn pause_before_allocating(has_paused: &mut bool, bytes: usize) -> bool {
    let pause = bytes > LARGE_BYTES && !*has_paused;
    *has_paused = pause;
    pause
}
