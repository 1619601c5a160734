//! A glTF file's cameras.

use gltf_json::camera::{self as json, Type};
use tickstone_data::Diagnostic;

use super::document::{Gltf, name_or_empty};
use crate::{Camera, Projection};

impl Gltf<'_> {
    pub fn read_cameras(&self) -> Result<Vec<Camera>, Diagnostic> {
        let mut cameras = Vec::new();
        for (index, json) in self.root.cameras.iter().enumerate() {
            cameras.push(self.read_camera(&format!("cameras[{index}]"), json)?);
        }
        Ok(cameras)
    }

    fn read_camera(&self, place: &str, json: &json::Camera) -> Result<Camera, Diagnostic> {
        let no_settings = || self.error(place, "it has no settings for its type");
        let (projection, near, far) = match self.check_enum(place, "type", json.type_)? {
            Type::Perspective => {
                let lens = json.perspective.as_ref().ok_or_else(no_settings)?;
                self.check_finite(place, &[lens.yfov, lens.znear])?;
                (Projection::Perspective { fov: lens.yfov }, lens.znear, lens.zfar)
            }
            Type::Orthographic => {
                let lens = json.orthographic.as_ref().ok_or_else(no_settings)?;
                self.check_finite(place, &[lens.xmag, lens.ymag, lens.znear])?;
                let projection = Projection::Orthographic { half_width: lens.xmag, half_height: lens.ymag };
                (projection, lens.znear, Some(lens.zfar))
            }
        };
        Ok(Camera { name: name_or_empty(&json.name), projection, near, far: far.filter(|far| far.is_finite()) })
    }
}
