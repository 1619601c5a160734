//! A glTF file's skins.

use glam::Mat4;
use tickstone_data::Diagnostic;

use super::document::{Gltf, name_or_empty};
use crate::Skin;

impl Gltf<'_> {
    pub fn read_skins(&self) -> Result<Vec<Skin>, Diagnostic> {
        let mut skins = Vec::new();
        for (index, json) in self.root.skins.iter().enumerate() {
            let place = format!("skins[{index}]");
            let joints = self.check_nodes(&place, &json.joints)?;
            let inverse_binds: Vec<Mat4> = match json.inverse_bind_matrices {
                Some(matrices) => self.accessor(&place, matrices)?.read(0..joints.len())?,
                None => vec![Mat4::IDENTITY; joints.len()],
            };
            self.check_finite(&place, bytemuck::cast_slice(&inverse_binds))?;
            skins.push(Skin { name: name_or_empty(&json.name), joints, inverse_binds });
        }
        Ok(skins)
    }
}
