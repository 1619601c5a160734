//! Draws the voxel world: one instance for each packed quad, and only the faces that point at the eye.

mod chunks;
mod looks;
mod sky;

use std::collections::BTreeMap;

use glam::IVec3;
use glium::BackfaceCullingMode;
use glium::index::{NoIndices, PrimitiveType};
use glium::vertex::EmptyVertexAttributes;
use tickstone_appearance::{Drawing, is_visible};
use tickstone_voxel::{CHUNK_EDGE, ChunkMesh, Opacity, Remesher, Voxels, cell_at, chunk_of};

use self::chunks::GpuChunk;
use self::looks::Looks;
pub(crate) use self::sky::RegionSky;
use crate::{Both, Error, Feature, Frame, Item, Pass, Phase, Result, Shader};

pub(crate) struct VoxelChunks {
    shader: Shader,
    remesher: Remesher,
    chunks: BTreeMap<[i32; 3], GpuChunk>,
    looks: Looks,
    /// This frame's items, by id.
    submitted: Vec<([i32; 3], Opacity)>,
}

impl Default for VoxelChunks {
    fn default() -> Self {
        Self {
            shader: Shader::new(
                "voxels",
                include_str!("../../shaders/voxels.vert"),
                include_str!("../../shaders/voxels.frag"),
            ),
            remesher: Remesher::default(),
            chunks: BTreeMap::new(),
            looks: Looks::default(),
            submitted: Vec::new(),
        }
    }
}

impl VoxelChunks {
    fn upload(&mut self, frame: &Frame, meshes: Vec<(IVec3, ChunkMesh)>) -> Result {
        for (position, mesh) in meshes {
            if mesh.quads().is_empty() {
                self.chunks.remove(&position.to_array());
            } else {
                self.chunks.insert(position.to_array(), GpuChunk::new(frame.gpu, position, &mesh)?);
            }
        }
        Ok(())
    }

    fn shader_for(&self, opacity: Opacity, pass: &Pass) -> Shader {
        // In a shadow map only the holes of a cut-out depend on a block's look.
        let has_look = pass.phase() != Phase::Shadow || opacity == Opacity::Cutout;
        (self.shader.clone())
            .define_if("BLOCK_LOOK", has_look)
            .define_if("TILED", has_look && self.looks.is_tiled())
            .define_if("CUTOUT", opacity == Opacity::Cutout)
            .define_if("TRANSLUCENT", opacity == Opacity::Translucent)
            .define_if("MATTE", opacity != Opacity::Translucent && self.looks.is_matte())
    }
}

impl Feature for VoxelChunks {
    fn name(&self) -> &str {
        "voxels"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        let sim = frame.sim;
        let Some(Voxels { grid, palette, entity, .. }) = sim.resources.try_get() else { return Ok(()) };
        let meshes = if frame.still {
            self.remesher.finish(grid, palette)
        } else {
            self.remesher.update(grid, palette, chunk_of(cell_at(frame.camera.position())))
        };
        self.upload(frame, meshes)?;
        if self.remesher.is_behind() {
            frame.mark_incomplete();
        }
        self.submitted.clear();
        if self.chunks.is_empty() || entity.is_some_and(|entity| !is_visible(&sim.world, entity)) {
            return Ok(());
        }

        self.looks.update(frame, palette)?;
        let drawing = entity.map(|entity| Drawing::of(&sim.world, entity)).unwrap_or_default();
        for (&key, chunk) in &self.chunks {
            for (opacity, bounds) in chunk.parts() {
                let is_blended = opacity == Opacity::Translucent;
                let drawing = drawing.with_cast_shadows(drawing.cast_shadows && !is_blended);
                let mut item = Item::new(self.submitted.len() as u32, bounds, drawing).with_transparency(is_blended);
                (item.batch, item.entity) = (opacity as u64, *entity);
                frame.submit(item);
                self.submitted.push((key, opacity));
            }
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let (eye, mut parameters) = (*pass.eye(), pass.parameters());
        let voxels = pass.frame.sim.resource::<Voxels>();
        let is_submerged = voxels.palette.opacity(voxels.get(cell_at(eye.position()))) == Some(Opacity::Translucent);
        if pass.phase() == Phase::Transparent && is_submerged {
            parameters.backface_culling = BackfaceCullingMode::CullingDisabled;
        }
        let every_face = !pass.frame.settings.culling
            || parameters.backface_culling == BackfaceCullingMode::CullCounterClockwise
            || pass.phase() == Phase::Transparent && is_submerged;
        let shaders = Opacity::ALL.map(|opacity| self.shader_for(opacity, pass));

        for &id in ids {
            let (key, opacity) = self.submitted[id as usize];
            let chunk = &self.chunks[&key];
            let corner = (IVec3::from(key) * CHUNK_EDGE).as_dvec3() - 0.5;
            // Vertices are placed from the eye, so that they stay exact however far it is from the origin.
            let from_eye = (corner - eye.position().as_dvec3()).as_vec3();
            let place = glium::uniform! { u_chunk_from_eye: from_eye.to_array(), u_chunk: key };
            for range in chunk.ranges(opacity, (!every_face).then_some(&eye)) {
                let quads = chunk.quads(range)?;
                let instances = quads.per_instance().map_err(|_| Error::new("this GPU cannot draw instances"))?;
                let (corners, strip) = (EmptyVertexAttributes { len: 4 }, NoIndices(PrimitiveType::TriangleStrip));
                let uniforms = Both(self.looks.uniforms(), &place);
                pass.draw(&shaders[opacity as usize], (corners, instances), strip, &uniforms, &parameters)?;
            }
        }
        Ok(())
    }
}
