//! Draws every entity that has a `MeshRef`. Copies of one mesh are instanced.

use std::ops::Range;
use std::rc::Rc;

use glam::Mat4;
use glium::texture::buffer_texture::BufferTextureType;
use hecs::{Entity, World};
use tickstone_appearance::{Drawing, Lod, MorphWeights, Skeleton, Surface, is_visible};
use tickstone_assets::{AlphaMode, MeshRef, Model};

use super::batch::{BatchDrawer, DrawFlags, batch_key};
use super::deform::Palette;
use super::highlights::{self, Highlights};
use super::model_cache::{ModelCache, Part, material_of};
use super::shaders::{FRAGMENT, VERTEX};
use crate::gpu::{Instance, TexelBuffer};
use crate::local_scene::Side;
use crate::{Feature, Frame, Graph, Item, Pass, Result, Shader};

/// What is needed to draw one submitted item.
struct Submitted {
    part: Rc<Part>,
    flags: DrawFlags,
    instance: Instance,
}

/// A mesh that is shown in an entity's place: its own, or a level of detail.
struct ShownMesh<'a> {
    side: Side,
    world: &'a World,
    entity: Entity,
    pose: Mat4,
    drawing: Drawing,
    /// The distances from the camera at which it is shown.
    distances: Range<f32>,
    /// The entity that has the mesh, with its skeleton and morph weights.
    source: Entity,
    mesh: &'a MeshRef,
    surface: Option<&'a Surface>,
}

pub(crate) struct Meshes {
    models: ModelCache,
    drawer: BatchDrawer,
    /// This frame's items, by id.
    submitted: Vec<Submitted>,
    palette: Palette,
    palette_buffer: TexelBuffer<[f32; 4]>,
    /// A scratch list for one batch.
    instances: Vec<Instance>,
    highlights: Highlights,
}

impl Default for Meshes {
    fn default() -> Self {
        Self {
            models: ModelCache::new(Shader::new("mesh", VERTEX, FRAGMENT)),
            drawer: BatchDrawer::new(),
            submitted: Vec::new(),
            palette: Palette::default(),
            palette_buffer: TexelBuffer::new(BufferTextureType::Float),
            instances: Vec::new(),
            highlights: Highlights::default(),
        }
    }
}

impl Feature for Meshes {
    fn name(&self) -> &str {
        "meshes"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        self.drawer.frame_number += 1;
        self.submitted.clear();
        self.palette.texels.clear();
        self.models.refresh(frame);

        self.highlights.start_frame(frame);
        for (side, sim) in frame.sims() {
            self.submit_world(frame, side, &sim.world);
        }

        self.drawer.uniforms.set("u_palette", self.palette_buffer.fill(frame.gpu, &self.palette.texels)?);
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        self.highlights.declare(graph);
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        if pass.name() == highlights::MASK {
            self.highlights.draw_mask(pass, &self.drawer)
        } else {
            self.highlights.draw_outlines(pass)
        }
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let submitted = &self.submitted;
        let same_batch = |&a: &u32, &b: &u32| {
            let a = &submitted[a as usize];
            let b = &submitted[b as usize];
            Rc::ptr_eq(&a.part, &b.part) && a.flags == b.flags
        };

        let mut result = Ok(());
        for batch in ids.chunk_by(same_batch) {
            self.instances.clear();
            self.instances.extend(batch.iter().map(|&id| submitted[id as usize].instance));
            let first = &submitted[batch[0] as usize];
            // A batch that cannot be drawn does not stop the others. The first error is the one reported.
            let drawn = self.drawer.draw(pass, &first.part, first.flags, &self.instances);
            if result.is_ok() {
                result = drawn;
            }
        }
        result
    }
}

impl Meshes {
    fn submit_world(&mut self, frame: &mut Frame, side: Side, world: &World) {
        let mut meshes = world.query::<(Entity, &MeshRef, Option<&Drawing>, Option<&Surface>, Option<&Lod>)>();
        for (entity, mesh, drawing, surface, lod) in meshes.iter() {
            let drawing = drawing.copied().unwrap_or_default();
            if !drawing.drawn || !is_visible(world, entity) {
                continue;
            }
            // Every level of detail is submitted, because each view picks one by its own distance.
            let levels = lod.map_or(&[][..], |lod| &lod.levels);
            let start_of = |level: usize| levels.get(level).map_or(f32::INFINITY, |level| level.distance);
            let pose = frame.pose_on(side, entity);
            let distances = 0.0..start_of(0);
            let own = ShownMesh { side, world, entity, pose, drawing, distances, source: entity, mesh, surface };
            self.submit_mesh(frame, &own);
            for (index, level) in levels.iter().enumerate() {
                for &source in &level.meshes {
                    if let Ok((mesh, surface)) = world.query_one::<(&MeshRef, Option<&Surface>)>(source).get() {
                        let distances = level.distance..start_of(index + 1);
                        self.submit_mesh(frame, &ShownMesh { distances, source, mesh, surface, ..own });
                    }
                }
            }
        }
    }

    /// Submits an item for each primitive of the mesh, and for each of its node's instances.
    fn submit_mesh(&mut self, frame: &mut Frame, shown: &ShownMesh) {
        let Some((model, parts)) = self.models.get(frame, shown.mesh) else { return };
        let world = shown.world;
        let primitives = &model.meshes[shown.mesh.mesh as usize].primitives;
        let node = shown.mesh.node.and_then(|node| model.nodes.get(node as usize));
        let node_instances = node.map_or(&[][..], |node| &node.instances);
        let surface = shown.surface.copied().unwrap_or_default();
        let has_joints = parts.iter().any(|part| part.geometry.has_joints());
        let skeleton_start = if has_joints { self.add_skeleton(frame, shown, &model) } else { None };
        // Pictures and highlights are kept by the game's entities, whose handles the player's own may equal.
        let (texture, highlight) = match shown.side {
            Side::Game => (frame.mesh_textures.get(&shown.entity), self.highlights.color_of(shown.entity)),
            Side::Local => (None, None),
        };
        let texture_is_translucent = texture.map(|texture| texture.translucent);
        let is_textured = texture_is_translucent.is_some();
        let is_faded = surface.color.is_some_and(|color| color.w < 1.0);

        for (primitive, part) in primitives.iter().zip(parts.iter()) {
            let mut local_bounds = primitive.bounds;
            let mut morphs = 0..0;
            if !primitive.targets.is_empty() {
                let component = world.get::<&MorphWeights>(shown.source);
                let weights: &[f32] = match (&component, node) {
                    (Ok(component), _) => &component.weights,
                    (Err(_), Some(node)) => &node.weights,
                    (Err(_), None) => &[],
                };
                morphs = self.palette.add_morphs(weights, &part.geometry.morph_bounds, &mut local_bounds);
            }

            // The entity's `Surface` overrides the material, one factor at a time.
            let material = material_of(&model, primitive.material);
            let color = surface.color.unwrap_or(material.color);
            let emissive = surface.emissive.unwrap_or(material.emissive);
            let metallic = surface.metallic.unwrap_or(material.metallic);
            let roughness = surface.roughness.unwrap_or(material.roughness);
            let first_joint = if part.geometry.has_joints() { skeleton_start } else { None };
            let skinned = first_joint.is_some();

            // A node with no list of instances is drawn once.
            for index in 0..node_instances.len().max(1) {
                let pose = node_instances.get(index).map_or(shown.pose, |&local| shown.pose * local);
                // A skinned mesh follows its joints, and ignores the entity's own transform.
                let bounds =
                    if skinned { self.palette.skinned_bounds(local_bounds) } else { local_bounds.transformed(pose) };
                let flags = DrawFlags {
                    mirrored: if skinned { self.palette.is_mirrored() } else { pose.determinant() < 0.0 },
                    blended: texture_is_translucent.unwrap_or(is_faded || part.material.alpha == AlphaMode::Blend),
                    unlit: is_textured || surface.unlit.unwrap_or(material.unlit),
                    skinned,
                    textured_by: if is_textured { Some(shown.entity) } else { None },
                };

                let mut item = Item::new(self.submitted.len() as u32, bounds, shown.drawing)
                    .with_transparency(flags.blended)
                    .with_batch(batch_key(part, flags))
                    .with_entity(shown.entity)
                    .on_side(shown.side);
                if shown.distances != item.distances {
                    // Every level of detail must be measured from one point, or two could show at once.
                    item.origin = pose.w_axis.truncate();
                    item.distances = shown.distances.clone();
                }

                let instance = Instance {
                    i_row_x: pose.row(0).into(),
                    i_row_y: pose.row(1).into(),
                    i_row_z: pose.row(2).into(),
                    i_color: color.into(),
                    i_emissive: emissive.extend(metallic).into(),
                    i_extra: [roughness, first_joint.unwrap_or(0) as f32, morphs.start as f32, morphs.end as f32],
                };
                if let Some(color) = highlight {
                    self.highlights.add(&item, part, skinned, instance, color);
                }
                frame.submit(item);
                self.submitted.push(Submitted { part: part.clone(), flags, instance });
            }
        }
    }

    /// Adds the entity's skeleton to the palette, if it has one, and returns where it starts.
    fn add_skeleton(&mut self, frame: &Frame, shown: &ShownMesh, model: &Model) -> Option<usize> {
        let skeleton = shown.world.get::<&Skeleton>(shown.source).ok()?;
        let skin = model.skins.get(skeleton.skin as usize)?;
        let pose_of = |joint| shown.world.contains(joint).then(|| frame.pose_on(shown.side, joint));
        Some(self.palette.add_skeleton(&skeleton, skin, pose_of))
    }
}
