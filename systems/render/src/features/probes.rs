//! Reflection probes: each draws its surroundings into a cube map, which the items in its volume reflect.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;
use std::rc::Rc;

use glam::{Mat3, Mat4, UVec2, Vec3};
use hecs::Entity;
use tickstone_appearance::{Camera, InfluenceShape, Quality, ReflectionProbe, is_visible};

use super::environment::{CubeMap, FACES};
use crate::gpu::whole;
use crate::views::{Destination, ViewJob};
use crate::{Feature, Frame, Graph, Item, Pass, Result, Stage, UniformSet, Viewpoint};

/// The largest side of a probe under simple shading.
const SIMPLE_SIDE: u32 = 64;
/// Of one face of every probe together: 1 GiB, if all are filtered.
const MAX_TEXELS: u32 = 1 << 23;

/// Where a probe's reflections are used.
pub(crate) struct ProbeVolume {
    pub uniforms: UniformSet,
    /// From the world to a space in which the volume reaches 1 from the origin.
    to_unit: Mat4,
    shape: InfluenceShape,
    center: Vec3,
    priority: i32,
}

/// The probe whose volume holds the item's middle: the highest priority, and then the nearest.
pub(crate) fn probe_for(probes: &[Rc<ProbeVolume>], item: &Item) -> Option<usize> {
    let point = item.bounds.center();
    let holding = probes.iter().enumerate().filter(|(_, probe)| {
        let local = probe.to_unit.transform_point3(point);
        if probe.shape == InfluenceShape::Sphere { local.length() <= 1.0 } else { local.abs().cmple(Vec3::ONE).all() }
    });
    let best = holding.min_by(|(_, a), (_, b)| {
        b.priority.cmp(&a.priority).then(a.center.distance(point).total_cmp(&b.center.distance(point)))
    });
    best.map(|(index, _)| index)
}

struct Captured {
    sharp: CubeMap,
    /// Absent if the probe asks for no filtering, or for no mipmaps.
    blurred: Option<CubeMap>,
    /// Frames since the last capture that counts.
    age: Option<u32>,
    /// Captured in this frame, and not yet filtered; with the samples to spend on that.
    unfiltered: Option<u32>,
}

#[derive(Default)]
pub(super) struct Probes {
    scene: u64,
    captured: HashMap<Entity, Captured>,
}

impl Feature for Probes {
    fn name(&self) -> &str {
        "reflection-probes"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let mut earlier = std::mem::take(&mut self.captured);
        if std::mem::replace(&mut self.scene, frame.scene_generation) != frame.scene_generation {
            earlier.clear();
        }
        let (world, mut room) = (&frame.sim.world, MAX_TEXELS);
        for (entity, probe) in world.query::<(Entity, &ReflectionProbe)>().iter() {
            if !is_visible(world, entity) {
                continue;
            }
            let largest = if frame.settings.simple_shading { SIMPLE_SIDE } else { 2048 };
            let side = probe.cube_size.clamp(16, largest).next_power_of_two();
            let Some(left) = room.checked_sub(side * side) else {
                let problem = tickstone_data::Diagnostic::warning("there are too many reflection probes to draw");
                frame.gpu.warn(problem.help("give them a smaller \"cubeSize\""));
                continue;
            };
            room = left;
            let filtered = probe.generate_mip_maps && probe.real_time_filtering;
            let fits = |old: &Captured| old.sharp.side() == side && old.blurred.is_some() == filtered;
            let mut captured = match earlier.remove(&entity).filter(fits) {
                Some(captured) => captured,
                None => Captured {
                    sharp: CubeMap::new(frame.gpu, side)?,
                    blurred: filtered.then(|| CubeMap::new(frame.gpu, side)).transpose()?,
                    age: None,
                    unfiltered: None,
                },
            };
            let pose = frame.pose(entity);
            captured.age = captured.age.map(|age| age.saturating_add(1));
            if captured.age.is_none_or(|age| probe.refresh_rate > 0 && age >= probe.refresh_rate) {
                frame.captures.push(capture(frame, probe, pose, &captured.sharp));
                captured.age = (!frame.incomplete).then_some(0);
                captured.unfiltered = Some(match probe.real_time_filtering_quality {
                    Quality::Low => 8,
                    Quality::Medium => 16,
                    Quality::High => 64,
                });
            }
            frame.probes.push(Rc::new(volume(probe, pose, &captured)));
            self.captured.insert(entity, captured);
        }
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if !self.captured.is_empty() {
            graph.add("reflection-probes", Stage::Prepare).keep();
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        // Every capture is drawn before the first of the game's own views.
        if pass.capturing {
            return Ok(());
        }
        for captured in self.captured.values_mut() {
            let Some(samples) = captured.unfiltered.take() else { continue };
            captured.sharp.make_mipmaps();
            if let Some(blurred) = &captured.blurred {
                blurred.blur_from(pass, &captured.sharp, samples)?;
            }
        }
        Ok(())
    }
}

fn capture(frame: &Frame, probe: &ReflectionProbe, pose: Mat4, cube: &CubeMap) -> ViewJob {
    let camera = Camera::default().with_fov(FRAC_PI_2).with_clip_start(0.05).with_clip_end(frame.camera.far.max(1.0));
    let eyes = FACES.map(|(face, axes)| {
        let looking = Mat4::from_mat3(Mat3::from_cols(axes.x_axis, axes.y_axis, -axes.z_axis));
        let eye = Viewpoint::through(&camera, Mat4 { w_axis: pose.w_axis, ..looking }, UVec2::ONE);
        (eye, Destination::CubeFace(cube.0.clone(), face), whole(UVec2::splat(cube.side())))
    });
    let probe = probe.clone();
    let wanted = move |item: &Item| item.entity.map_or(probe.render_all, |entity| probe.captures(entity));
    ViewJob { eyes: eyes.into(), wanted: Box::new(wanted) }
}

fn volume(probe: &ReflectionProbe, pose: Mat4, captured: &Captured) -> ProbeVolume {
    let (shape, size) = (probe.influence_shape, probe.influence_size);
    let half = if shape == InfluenceShape::Sphere { Vec3::splat(size.x) } else { size } / 2.0;
    // The volume turns with its entity, and its size is in metres whatever the entity's scale.
    let center = pose.transform_point3(probe.influence_offset);
    let to_world = Mat4::from_scale_rotation_translation(half, pose.to_scale_rotation_translation().1, center);
    let last_level = match &captured.blurred {
        Some(_) => CubeMap::ROUGHEST_LEVEL,
        None if probe.generate_mip_maps => captured.sharp.side().ilog2() - 1,
        None => 0,
    };
    let uniforms = UniformSet::new()
        .with("u_probe", captured.blurred.as_ref().unwrap_or(&captured.sharp).sampled())
        .with("u_probe_last_level", last_level as f32);
    ProbeVolume { uniforms, to_unit: to_world.inverse(), shape, center, priority: probe.priority }
}
