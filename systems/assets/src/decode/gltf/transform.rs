//! A glTF node's transform, from a matrix or from its three parts.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf_json as json;
use tickstone_sim::Transform;

pub(super) fn node_transform(node: &json::Node) -> Transform {
    // Some exporters write an identity matrix beside the parts that they mean.
    let matrix = node.matrix.map_or(Mat4::IDENTITY, |numbers| Mat4::from_cols_array(&numbers));
    if matrix != Mat4::IDENTITY {
        return decompose(matrix);
    }
    Transform {
        position: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| unit_quat(Vec4::from(rotation.0))),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    }
}

pub(super) fn unit_quat(rotation: Vec4) -> Quat {
    // Rescaling one that is already of unit length would only disturb its last bits.
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-6;
    Quat::from_vec4(if is_unit { rotation } else { rotation.normalize_or(Vec4::W) })
}

/// Unlike glam's, this copes with a scale of zero, which is how some files flatten or hide a node.
fn decompose(matrix: Mat4) -> Transform {
    let columns = [matrix.x_axis.truncate(), matrix.y_axis.truncate(), matrix.z_axis.truncate()];
    let mut scale = Vec3::from(columns.map(Vec3::length));
    let mut axes = columns.map(Vec3::normalize_or_zero);

    // A rotation cannot mirror, so a mirrored matrix becomes a negative scale along X.
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        axes[0] = -axes[0];
        scale.x = -scale.x;
    }

    // Make the axes orthonormal. The longest is the most trustworthy, so it goes first; a zero axis is rebuilt from the
    // others.
    let first = scale.abs().max_position();
    let second = (first + 1) % 3;
    let third = (first + 2) % 3;
    axes[first] = axes[first].normalize_or(Vec3::AXES[first]);
    let hint = if axes[second] == Vec3::ZERO { axes[third].cross(axes[first]) } else { axes[second] };
    axes[second] = hint.reject_from_normalized(axes[first]).normalize_or(axes[first].any_orthonormal_vector());
    axes[third] = axes[first].cross(axes[second]);

    let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2]));
    Transform { position: matrix.w_axis.truncate(), rotation: unit_quat(rotation.into()), scale }
}
