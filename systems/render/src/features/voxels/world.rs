//! Draws the voxel world: one instance for each packed quad, and only the faces that point at the eye.

use std::collections::BTreeMap;

use glam::IVec3;
use glium::BackfaceCullingMode;
use tickstone_appearance::{Drawing, is_visible};
use tickstone_voxel::{CHUNK_EDGE, ChunkMesh, Opacity, Remesher, Voxels, cell_at, chunk_of};

use super::chunks::GpuChunk;
use super::materials::BlockMaterials;
use crate::{Error, Feature, Frame, Item, Pass, Phase, Result, Shader};

pub(crate) struct VoxelChunks {
    shader: Shader,
    remesher: Remesher,
    chunks: BTreeMap<[i32; 3], GpuChunk>,
    materials: BlockMaterials,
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
            materials: BlockMaterials::default(),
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
        // In a shadow map only the holes of a cut-out depend on a block's material.
        let needs_material = pass.phase() != Phase::Shadow || opacity == Opacity::Cutout;
        self.shader
            .clone()
            .define_if("BLOCK_LOOK", needs_material)
            .define_if("TILED", needs_material && self.materials.is_tiled())
            .define_if("CUTOUT", opacity == Opacity::Cutout)
            .define_if("TRANSLUCENT", opacity == Opacity::Translucent)
            .define_if("MATTE", opacity != Opacity::Translucent && self.materials.is_matte())
    }
}

impl Feature for VoxelChunks {
    fn name(&self) -> &str {
        "voxels"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        let sim = frame.sim;
        let Some(Voxels { grid, palette, entity, .. }) = sim.resources.try_get() else { return Ok(()) };
        // A still picture waits for every chunk. A window takes those that are ready, nearest the camera first.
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

        self.materials.update(frame, palette)?;
        let drawing = entity.map(|entity| Drawing::of(&sim.world, entity)).unwrap_or_default();
        for (&key, chunk) in &self.chunks {
            for opacity in Opacity::ALL {
                let Some(bounds) = chunk.bounds(opacity) else { continue };
                let is_blended = opacity == Opacity::Translucent;
                let drawing = drawing.with_cast_shadows(drawing.cast_shadows && !is_blended);
                let mut item = Item::new(self.submitted.len() as u32, bounds, drawing).with_transparency(is_blended);
                item.batch = opacity as u64;
                item.entity = *entity;
                frame.submit(item);
                self.submitted.push((key, opacity));
            }
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let eye = *pass.eye();
        let mut parameters = pass.parameters();
        let voxels = pass.frame.sim.resource::<Voxels>();
        let is_submerged = voxels.palette.opacity(voxels.get(cell_at(eye.position()))) == Some(Opacity::Translucent);
        // From under water, its surface is seen from behind.
        let sees_water_from_inside = pass.phase() == Phase::Transparent && is_submerged;
        if sees_water_from_inside {
            parameters.backface_culling = BackfaceCullingMode::CullingDisabled;
        }

        // Faces that point away from the eye are skipped here, unless the pass wants back faces.
        let draws_every_face = !pass.frame.settings.culling
            || parameters.backface_culling == BackfaceCullingMode::CullCounterClockwise
            || sees_water_from_inside;
        let facing = if draws_every_face { None } else { Some(&eye) };
        let shaders = Opacity::ALL.map(|opacity| self.shader_for(opacity, pass));
        let mut ranges = Vec::new();

        for &id in ids {
            let (key, opacity) = self.submitted[id as usize];
            let chunk = &self.chunks[&key];
            let corner = (IVec3::from(key) * CHUNK_EDGE).as_dvec3() - 0.5;
            // Vertices are placed from the eye, so that they stay exact however far it is from the origin.
            let from_eye = (corner - eye.position().as_dvec3()).as_vec3();
            let place = glium::uniform! { u_chunk_from_eye: from_eye.to_array(), u_chunk: key };

            chunk.find_ranges(opacity, facing, &mut ranges);
            for range in &ranges {
                let quads = chunk.quads(range.clone())?;
                let instances = quads.per_instance().map_err(|_| Error::new("this GPU cannot draw instances"))?;
                pass.draw_quads(
                    &shaders[opacity as usize],
                    instances,
                    &[self.materials.uniforms(), &place],
                    &parameters,
                )?;
            }
        }
        Ok(())
    }
}
