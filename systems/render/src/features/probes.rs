//! Reflection probes: each draws its surroundings into a cube map, which the items in its volume reflect.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{Mat3, Mat4, UVec2, Vec3};
use hecs::Entity;
use tickstone_appearance::{Camera, InfluenceShape, Quality, ReflectionProbe, is_visible};
use tickstone_data::Diagnostic;

use super::environment::{CubeMap, FACES};
use crate::gpu::full_rect;
use crate::local_scene::Side;
use crate::probe_volume::ProbeVolume;
use crate::view_job::{Destination, EyeJob, ViewJob};
use crate::{Feature, Frame, Gpu, Graph, Item, Pass, Result, Stage, UniformSet, Viewpoint};

/// The largest side of a probe under simple shading.
const SIMPLE_SIDE: u32 = 64;
/// The most texels in one face of every probe together. They take 1 GiB if all are filtered.
const MAX_TEXELS: u32 = 1 << 23;

struct ProbeMaps {
    sharp: CubeMap,
    /// Absent if the probe asks for no filtering, or for no mipmaps.
    blurred: Option<CubeMap>,
    /// Frames since the last capture, or `None` if it needs one at once.
    age: Option<u32>,
    /// The samples to filter it with, while a new capture is waiting for that.
    filter_samples: Option<u32>,
}

impl ProbeMaps {
    fn new(gpu: &Gpu, side: u32, is_filtered: bool) -> Result<Self> {
        let sharp = CubeMap::new(gpu, side)?;
        let blurred = if is_filtered { Some(CubeMap::new(gpu, side)?) } else { None };
        Ok(Self { sharp, blurred, age: None, filter_samples: None })
    }
}

#[derive(Default)]
pub(super) struct Probes {
    scene_generation: u64,
    maps: HashMap<Entity, ProbeMaps>,
}

impl Feature for Probes {
    fn name(&self) -> &str {
        "reflection-probes"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        // The maps of probes that are gone or hidden stay behind in `earlier`, and are freed with it.
        let mut earlier = std::mem::take(&mut self.maps);
        if self.scene_generation != frame.scene_generation {
            self.scene_generation = frame.scene_generation;
            earlier.clear();
        }

        let world = &frame.sim.world;
        let mut texels_left = MAX_TEXELS;
        for (entity, probe) in world.query::<(Entity, &ReflectionProbe)>().iter() {
            if !is_visible(world, entity) {
                continue;
            }
            let largest = if frame.settings.simple_shading { SIMPLE_SIDE } else { 2048 };
            let side = probe.cube_size.clamp(16, largest).next_power_of_two();
            if side * side > texels_left {
                let problem = Diagnostic::warning("there are too many reflection probes to draw");
                frame.gpu.warn(problem.help("give them a smaller \"cubeSize\""));
                continue;
            }
            texels_left -= side * side;

            let is_filtered = probe.generate_mip_maps && probe.real_time_filtering;
            let mut maps = match earlier.remove(&entity) {
                Some(maps) if maps.sharp.side() == side && maps.blurred.is_some() == is_filtered => maps,
                _ => ProbeMaps::new(frame.gpu, side, is_filtered)?,
            };

            let pose = frame.pose(entity);
            maps.age = maps.age.map(|age| age.saturating_add(1));
            if maps.age.is_none_or(|age| probe.refresh_rate > 0 && age >= probe.refresh_rate) {
                frame.captures.push(capture(frame, probe, pose, &maps.sharp));
                // A capture that lacks some geometry is repeated in the next frame.
                maps.age = if frame.incomplete { None } else { Some(0) };
                maps.filter_samples = Some(match probe.real_time_filtering_quality {
                    Quality::Low => 8,
                    Quality::Medium => 16,
                    Quality::High => 64,
                });
            }
            frame.probes.push(Rc::new(volume(probe, pose, &maps)));
            self.maps.insert(entity, maps);
        }
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if !self.maps.is_empty() {
            graph.add("reflection-probes", Stage::Prepare).keep();
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        // Filter only in the game's own views, before which every capture has been drawn.
        if pass.is_capture {
            return Ok(());
        }
        for maps in self.maps.values_mut() {
            let Some(samples) = maps.filter_samples.take() else { continue };
            maps.sharp.make_mipmaps();
            if let Some(blurred) = &maps.blurred {
                blurred.blur_from(pass, &maps.sharp, samples)?;
            }
        }
        Ok(())
    }
}

/// The view that draws a probe's surroundings, with an eye for each face of `cube`.
fn capture(frame: &Frame, probe: &ReflectionProbe, pose: Mat4, cube: &CubeMap) -> ViewJob {
    let camera = Camera::default().with_fov(FRAC_PI_2).with_clip_start(0.05).with_clip_end(frame.camera.far.max(1.0));
    let mut eyes = Vec::new();
    for (face, axes) in FACES {
        // An eye looks down its -Z. The faces are aligned with the world, however the probe is turned.
        let rotation = Mat4::from_mat3(Mat3::from_cols(axes.x_axis, axes.y_axis, -axes.z_axis));
        eyes.push(EyeJob {
            viewpoint: Viewpoint::through(&camera, Mat4 { w_axis: pose.w_axis, ..rotation }, UVec2::ONE),
            destination: Destination::CubeFace(cube.0.clone(), face),
            area: full_rect(UVec2::splat(cube.side())),
        });
    }

    let probe = probe.clone();
    let filter = move |item: &Item| {
        item.side == Side::Game && item.entity.map_or(probe.render_all, |entity| probe.captures(entity))
    };
    ViewJob { eyes, filter: Box::new(filter) }
}

fn volume(probe: &ReflectionProbe, pose: Mat4, maps: &ProbeMaps) -> ProbeVolume {
    let shape = probe.influence_shape;
    let size = if shape == InfluenceShape::Sphere { Vec3::splat(probe.influence_size.x) } else { probe.influence_size };
    // The volume turns with its entity, and its size is in metres whatever the entity's scale.
    let center = pose.transform_point3(probe.influence_offset);
    let (_, rotation, _) = pose.to_scale_rotation_translation();
    let to_world = Mat4::from_scale_rotation_translation(size / 2.0, rotation, center);

    // The mipmap level that the roughest surfaces read.
    let last_level = match &maps.blurred {
        Some(_) => CubeMap::ROUGHEST_LEVEL,
        None if probe.generate_mip_maps => maps.sharp.side().ilog2() - 1,
        None => 0,
    };
    let uniforms = UniformSet::new()
        .with("u_probe", maps.blurred.as_ref().unwrap_or(&maps.sharp).sampled())
        .with("u_probe_last_level", last_level as f32);
    ProbeVolume { uniforms, to_unit: to_world.inverse(), shape, center, priority: probe.priority }
}
