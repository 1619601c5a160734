//! Draws every entity that has a `MeshRef`. Like meshes are instanced.

mod deform;
mod library;
mod material;
mod material_file;
mod overrides;

use std::ops::Range;
use std::rc::Rc;

use glam::Mat4;
use glium::BackfaceCullingMode::{CullClockwise, CullCounterClockwise, CullingDisabled};
use glium::texture::buffer_texture::BufferTextureType;
use hecs::Entity;
use tickstone_assets::{AlphaMode, MeshRef};
use tickstone_appearance::{Drawing, Lod, MorphWeights, Skeleton, Surface, is_visible};

use deform::Palette;
use library::{Library, Part, material_of};
pub(crate) use material::texture_slots;

use crate::gpu::{Instance, Table};
use crate::{Both, Feature, Frame, Item, Pass, Phase, Result, Shader, Uniform, UniformSet};

const VERTEX: &str = include_str!("../../shaders/mesh.vert");
const FRAGMENT: &str = include_str!("../../shaders/mesh.frag");

/// What an entity can change about how a part is drawn, short of its factors.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Switches {
    mirrored: bool,
    blended: bool,
    unlit: bool,
    skinned: bool,
    /// The entity whose paint it shows.
    painted: Option<Entity>,
}

/// One submitted item.
struct Placed {
    part: Rc<Part>,
    switches: Switches,
    instance: Instance,
}

/// An entity that shows a mesh: its own, or one that stands in for it at some distances.
struct Showing<'a> {
    entity: Entity,
    pose: Mat4,
    drawing: Drawing,
    distances: Range<f32>,
    /// The entity that the mesh is on.
    source: Entity,
    mesh: &'a MeshRef,
    surface: Option<&'a Surface>,
}

pub(super) struct Meshes {
    library: Library,
    /// Writes depth and nothing else.
    caster: Shader,
    placed: Vec<Placed>,
    palette: Palette,
    palette_table: Table<[f32; 4]>,
    /// Holds the palette, once it is uploaded.
    shared: UniformSet,
    instances: Vec<Instance>,
    frames: u64,
}

impl Default for Meshes {
    fn default() -> Self {
        Self {
            library: Library::new(Shader::new("mesh", VERTEX, FRAGMENT)),
            caster: Shader::new("mesh-caster", VERTEX, "void main() {}").define("DEPTH_ONLY", 1),
            placed: Vec::new(),
            palette: Palette::default(),
            palette_table: Table::new(BufferTextureType::Float),
            shared: UniformSet::new(),
            instances: Vec::new(),
            frames: 0,
        }
    }
}

impl Feature for Meshes {
    fn name(&self) -> &str {
        "meshes"
    }

    fn submit(&mut self, frame: &mut Frame) -> Result {
        self.frames += 1;
        self.placed.clear();
        self.palette.texels.clear();
        self.library.refresh(frame);
        let world = &frame.sim.world;
        let mut meshes = world.query::<(Entity, &MeshRef, Option<&Drawing>, Option<&Surface>, Option<&Lod>)>();
        for (entity, mesh, drawing, surface, lod) in meshes.iter() {
            let drawing = drawing.copied().unwrap_or_default();
            if !drawing.drawn || !is_visible(world, entity) {
                continue;
            }
            let levels = lod.map_or(&[][..], |lod| &lod.levels);
            let start_of = |level: usize| levels.get(level).map_or(f32::INFINITY, |level| level.distance);
            let pose = frame.pose(entity);
            let own = Showing { entity, pose, drawing, distances: 0.0..start_of(0), source: entity, mesh, surface };
            self.show(frame, &own);
            for (index, level) in levels.iter().enumerate() {
                for &source in &level.meshes {
                    if let Ok((mesh, surface)) = world.query_one::<(&MeshRef, Option<&Surface>)>(source).get() {
                        let distances = level.distance..start_of(index + 1);
                        self.show(frame, &Showing { distances, source, mesh, surface, ..own });
                    }
                }
            }
        }
        self.shared.set("u_palette", self.palette_table.fill(frame.gpu, &self.palette.texels)?);
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass, ids: &[u32]) -> Result {
        let placed = |id: &u32| &self.placed[*id as usize];
        let alike =
            |a: &u32, b: &u32| Rc::ptr_eq(&placed(a).part, &placed(b).part) && placed(a).switches == placed(b).switches;
        let mut outcome = Ok(());
        for batch in ids.chunk_by(alike) {
            let Placed { part, switches, .. } = placed(&batch[0]);
            self.instances.clear();
            self.instances.extend(batch.iter().map(|id| placed(id).instance));
            // One batch that cannot be drawn does not take the others with it.
            outcome = outcome.and(self.draw_batch(pass, part, *switches));
        }
        outcome
    }
}

impl Meshes {
    /// Submits an item for each primitive of the mesh, and for each of its node's instances.
    fn show(&mut self, frame: &mut Frame, showing: &Showing) {
        let Some((model, parts)) = self.library.get(frame, showing.mesh) else { return };
        let world = &frame.sim.world;
        let primitives = &model.meshes[showing.mesh.mesh as usize].primitives;
        let node = showing.mesh.node.and_then(|node| model.nodes.get(node as usize));
        let skeleton = parts.iter().any(|part| part.geometry.has_joints()).then(|| {
            let skeleton = world.get::<&Skeleton>(showing.source).ok()?;
            Some(self.palette.add_skeleton(frame, &skeleton, model.skins.get(skeleton.skin as usize)?))
        });
        let surface = showing.surface.copied().unwrap_or_default();
        let paint = frame.paints.get(&showing.entity).map(|paint| paint.translucent);

        for (primitive, part) in primitives.iter().zip(&*parts) {
            let material = material_of(&model, primitive.material);
            let color = surface.color.unwrap_or(material.color);
            let first_joint = skeleton.flatten().filter(|_| part.geometry.has_joints());
            let mut bounds = primitive.bounds;
            let mut morphs = [0, 0];
            if !primitive.targets.is_empty() {
                let animated = world.get::<&MorphWeights>(showing.source);
                let weights = animated.as_ref().map_or(node.map_or(&[][..], |node| &node.weights), |own| &own.weights);
                morphs = self.palette.add_morphs(weights, &part.geometry.morph_reach, &mut bounds);
            }
            let faded = surface.color.is_some_and(|color| color.w < 1.0);
            let roughness = surface.roughness.unwrap_or(material.roughness);
            let metallic = surface.metallic.unwrap_or(material.metallic);

            let copies = node.map_or(&[][..], |node| &node.instances).iter().map(|&local| showing.pose * local);
            for pose in copies.clone().chain((copies.len() == 0).then_some(showing.pose)) {
                let switches = Switches {
                    mirrored: if first_joint.is_some() { self.palette.is_mirrored() } else { pose.determinant() < 0.0 },
                    blended: paint.unwrap_or(faded || part.look.alpha == AlphaMode::Blend),
                    unlit: paint.is_some() || surface.unlit.unwrap_or(material.unlit),
                    skinned: first_joint.is_some(),
                    painted: paint.map(|_| showing.entity),
                };
                let bounds = if switches.skinned { self.palette.skinned(bounds) } else { bounds.transformed(pose) };
                let mut item = Item::new(self.placed.len() as u32, bounds, showing.drawing)
                    .with_transparency(switches.blended)
                    .with_batch(batch_key(part, switches))
                    .with_entity(showing.entity);
                if showing.distances != item.distances {
                    // Every level of detail must be measured from one point, or two could show at once.
                    (item.origin, item.distances) = (pose.w_axis.truncate(), showing.distances.clone());
                }
                frame.submit(item);
                let instance = Instance {
                    i_row_x: pose.row(0).into(),
                    i_row_y: pose.row(1).into(),
                    i_row_z: pose.row(2).into(),
                    i_color: color.into(),
                    i_emissive: surface.emissive.unwrap_or(material.emissive).extend(metallic).into(),
                    i_extra: [roughness, first_joint.unwrap_or(0) as f32, morphs[0] as f32, morphs[1] as f32],
                };
                self.placed.push(Placed { part: part.clone(), switches, instance });
            }
        }
    }

    fn draw_batch(&self, pass: &mut Pass, part: &Part, switches: Switches) -> Result {
        let Part { geometry, look, shader } = part;
        let shadow = pass.phase() == Phase::Shadow;
        let shader = if shadow && !switches.blended && look.alpha == AlphaMode::Opaque {
            geometry.specialise(self.caster.clone())
        } else {
            let shader = shader.clone().define_if("ALPHA_BLEND", switches.blended);
            shader.define_if("UNLIT", switches.unlit).define_if("PAINTED", switches.painted.is_some())
        };

        let mut parameters = pass.parameters();
        parameters.backface_culling = match parameters.backface_culling {
            _ if look.double_sided && !shadow => CullingDisabled,
            // A mirror turns anticlockwise triangles clockwise.
            CullClockwise if switches.mirrored => CullCounterClockwise,
            CullCounterClockwise if switches.mirrored => CullClockwise,
            culling => culling,
        };
        let mut uniforms = self.shared.clone().with("u_mirrored", Uniform::Bool(switches.mirrored));
        if let Some(paint) = switches.painted.and_then(|entity| pass.frame.paints.get(&entity)) {
            uniforms.set("u_paint", paint.texture.clone());
        }
        let (shader, uniforms) = (shader.define_if("SKINNED", switches.skinned), Both(&look.uniforms, &uniforms));
        geometry.draw(pass, self.frames, &shader, &self.instances, &uniforms, &parameters)
    }
}

/// Orders items so that the costliest state changes least often:
///
/// ```text
/// 63      48 47     44 43    28 27       1    0
/// | shader | switches | look   | geometry | mirrored
/// ```
fn batch_key(part: &Part, switches: Switches) -> u64 {
    let flags = [switches.blended, switches.unlit, switches.skinned, switches.painted.is_some()];
    let flags = flags.into_iter().fold(0, |bits, flag| bits << 1 | u64::from(flag));
    let geometry = u64::from(part.geometry.id) & 0x7FF_FFFF;
    part.shader.key() << 48 | flags << 44 | u64::from(part.look.id) << 28 | geometry << 1 | u64::from(switches.mirrored)
}
