//! Placing models as the scene graph says, and turning Z-up into Y-up.

use std::collections::BTreeMap;

use dot_vox::{Dict, DotVoxData, Model, SceneNode};
use glam::{I64Vec3, ivec3};
use tickstone_data::Diagnostic;

use super::unreadable;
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
            let (first, second) = (byte & 3, byte >> 2 & 3);
            if first == second || first.max(second) == 3 {
                return None;
            }
            for (row, column) in [first, second, 3 - first - second].into_iter().enumerate() {
                pose.rows[row] = I64Vec3::AXES[column] * if byte >> (4 + row) & 1 == 1 { -1 } else { 1 };
            }
        }
        if let Some(translation) = frame.get("_t") {
            let axis =
                |text: &str| text.parse().ok().filter(|axis| (-MAX_TRANSLATION..=MAX_TRANSLATION).contains(axis));
            let axes: Vec<i64> = translation.split_whitespace().map(axis).collect::<Option<_>>()?;
            pose.translation = I64Vec3::from_array(axes.try_into().ok()?);
        }
        Some(pose)
    }

    fn turn(&self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from_array(self.rows.map(|row| row.dot(vector)))
    }

    /// `child`, and then this.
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
            (ivec3(cell.x, cell.z, -1 - cell.y), Block::new(u16::from(voxel.i) + 1))
        }));
        grid.check_size()?;
    }
    Ok(grid)
}

fn placements<'a>(data: &'a DotVoxData, node_ids: &[u32]) -> Result<Vec<(&'a Model, Pose)>, String> {
    let Some(&root) = node_ids.iter().min() else {
        // With no graph, further models are frames of an animation; the first stands on the ground.
        let standing = |model: &Model| Pose { translation: I64Vec3::Z * i64::from(model.size.z / 2), ..Pose::IDENTITY };
        return Ok(data.models.iter().take(1).map(|model| (model, standing(model))).collect());
    };
    let nodes: BTreeMap<u32, &SceneNode> = node_ids.iter().copied().zip(&data.scenes).collect();
    let (mut placements, mut pending, mut visits) = (Vec::new(), vec![(root, Pose::IDENTITY, 0)], 0);
    while let Some((id, pose, depth)) = pending.pop() {
        visits += 1;
        if depth > MAX_DEPTH || visits + pending.len() > MAX_PLACEMENTS {
            return Err(format!(
                "its scene graph contains itself, or has over {MAX_DEPTH} levels or {MAX_PLACEMENTS} nodes"
            ));
        }
        match nodes.get(&id).ok_or_else(|| format!("its scene graph refers to node {id}, which is missing"))? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let hidden = attributes.get("_hidden").is_some_and(|hidden| hidden == "1")
                    || data.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden());
                let local = frames.first().map_or(Some(Pose::IDENTITY), |frame| Pose::of(&frame.attributes));
                let local = local.ok_or_else(|| format!("scene node {id} has an impossible rotation or position"))?;
                if !hidden {
                    pending.push((*child, pose.after(&local), depth + 1));
                }
            }
            SceneNode::Group { children, .. } => {
                pending.extend(children.iter().rev().map(|&child| (child, pose, depth + 1)));
            }
            SceneNode::Shape { models, .. } => {
                for id in models.iter().take(1).map(|shape| shape.model_id) {
                    let model = data.models.get(id as usize);
                    placements
                        .push((model.ok_or_else(|| format!("its scene places model {id}, which is missing"))?, pose));
                }
            }
        }
    }
    Ok(placements)
}
