//! Placing models as the scene graph says, and turning Z-up into Y-up.

use std::collections::BTreeMap;

use dot_vox::{Dict, DotVoxData, Model, SceneNode};
use glam::{I64Vec3, ivec3};
use tickstone_data::Diagnostic;

use super::error::unreadable;
use crate::{Block, Grid};

/// These also stop a graph that contains itself, or that doubles at every level.
const MAX_DEPTH: usize = 256;
const MAX_PLACEMENTS: usize = 1 << 18;
const MAX_VOXELS: usize = 1 << 26;
const MAX_TRANSLATION: i64 = 1 << 20;

/// A turn by right angles, perhaps mirrored, and then a translation.
#[derive(Clone, Copy)]
struct Pose {
    rows: [I64Vec3; 3],
    translation: I64Vec3,
}

impl Pose {
    const IDENTITY: Self = Self { rows: I64Vec3::AXES, translation: I64Vec3::ZERO };

    /// Reads a frame's `_r` and `_t`. The rotation byte holds the columns of the first two rows, then three signs.
    fn of(frame: &Dict) -> Option<Self> {
        let mut pose = Self::IDENTITY;
        if let Some(rotation) = frame.get("_r") {
            let byte = usize::from(rotation.trim().parse::<u8>().ok()?);
            let first = byte & 3;
            let second = (byte >> 2) & 3;
            if first == second || first.max(second) == 3 {
                return None;
            }
            // The three columns are 0, 1 and 2 in some order, so the third is what is left of their sum.
            for (row, column) in [first, second, 3 - first - second].into_iter().enumerate() {
                let is_negative = (byte >> (4 + row)) & 1 == 1;
                pose.rows[row] = if is_negative { -I64Vec3::AXES[column] } else { I64Vec3::AXES[column] };
            }
        }

        if let Some(translation) = frame.get("_t") {
            let mut coordinates = Vec::new();
            for text in translation.split_whitespace() {
                let coordinate: i64 = text.parse().ok()?;
                if !(-MAX_TRANSLATION..=MAX_TRANSLATION).contains(&coordinate) {
                    return None;
                }
                coordinates.push(coordinate);
            }
            pose.translation = I64Vec3::from_array(coordinates.try_into().ok()?);
        }
        Some(pose)
    }

    fn turn(&self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from_array(self.rows.map(|row| row.dot(vector)))
    }

    /// The pose that applies `child` first, and then this one.
    fn after(&self, child: &Self) -> Self {
        let rows = self.rows.map(|row| row.x * child.rows[0] + row.y * child.rows[1] + row.z * child.rows[2]);
        Self { rows, translation: self.turn(child.translation) + self.translation }
    }
}

/// The blocks of everything that is not hidden, at the first frame of any animation.
pub(super) fn place_models(data: &DotVoxData, node_ids: &[u32]) -> Result<Grid, Diagnostic> {
    let placements = placements(data, node_ids).map_err(unreadable)?;
    if placements.iter().map(|(model, _)| model.voxels.len()).sum::<usize>() > MAX_VOXELS {
        let error = Diagnostic::error(format!("the scene places more than {MAX_VOXELS} voxels"));
        return Err(error.help("split it into several files"));
    }
    let mut grid = Grid::new();
    for (model, pose) in placements {
        let pivot = I64Vec3::new(model.size.x.into(), model.size.y.into(), model.size.z.into()) / 2;
        grid.extend(model.voxels.iter().map(|voxel| {
            // In half voxels, because it is a voxel's centre that turns about the pivot.
            let centre = (I64Vec3::new(voxel.x.into(), voxel.y.into(), voxel.z.into()) - pivot) * 2 + 1;
            let cell = ((pose.turn(centre) >> 1_i32) + pose.translation).as_ivec3();
            // Z-up becomes Y-up. `dot_vox` counts colours from 0, and MagicaVoxel from 1.
            (ivec3(cell.x, cell.z, -1 - cell.y), Block::new(u16::from(voxel.i) + 1))
        }));
        grid.check_size()?;
    }
    Ok(grid)
}

/// Each visible model with its pose, in the order of the scene graph.
fn placements<'a>(data: &'a DotVoxData, node_ids: &[u32]) -> Result<Vec<(&'a Model, Pose)>, String> {
    let mut placements = Vec::new();
    let Some(&root) = node_ids.iter().min() else {
        // With no graph, further models are frames of an animation. The first stands on the ground.
        if let Some(model) = data.models.first() {
            placements.push((model, Pose { translation: I64Vec3::Z * i64::from(model.size.z / 2), ..Pose::IDENTITY }));
        }
        return Ok(placements);
    };

    let nodes: BTreeMap<u32, &SceneNode> = node_ids.iter().copied().zip(&data.scenes).collect();
    let mut pending = vec![(root, Pose::IDENTITY, 0)];
    let mut visits = 0;
    while let Some((id, pose, depth)) = pending.pop() {
        visits += 1;
        if depth > MAX_DEPTH || visits + pending.len() > MAX_PLACEMENTS {
            return Err(format!(
                "its scene graph contains itself, or has over {MAX_DEPTH} levels or {MAX_PLACEMENTS} nodes"
            ));
        }
        let Some(node) = nodes.get(&id) else {
            return Err(format!("its scene graph refers to node {id}, which is missing"));
        };

        match node {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let is_hidden = attributes.get("_hidden").is_some_and(|hidden| hidden == "1")
                    || data.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden());
                let local = frames.first().map_or(Some(Pose::IDENTITY), |frame| Pose::of(&frame.attributes));
                let Some(local) = local else {
                    return Err(format!("scene node {id} has an impossible rotation or position"));
                };
                if !is_hidden {
                    pending.push((*child, pose.after(&local), depth + 1));
                }
            }
            SceneNode::Group { children, .. } => {
                // The stack reverses them again. Order matters, because later models overwrite earlier ones.
                for &child in children.iter().rev() {
                    pending.push((child, pose, depth + 1));
                }
            }
            SceneNode::Shape { models, .. } => {
                let Some(first_frame) = models.first() else { continue };
                let Some(model) = data.models.get(first_frame.model_id as usize) else {
                    return Err(format!("its scene places model {}, which is missing", first_frame.model_id));
                };
                placements.push((model, pose));
            }
        }
    }
    Ok(placements)
}
