//! Colour grading: the finished colour is looked up in a table.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use glium::texture::{ClientFormat, MipmapsOption, RawImage3d, Texture3d, UncompressedFloatFormat};

use super::{LookUpTable, effects};
use crate::{Feature, Frame, Graph, Pass, Result, SMOOTH, Stage, Uniform};

#[derive(Default)]
pub(super) struct Grading {
    /// The path, and the generation of the assets in which it was looked up.
    asked: Option<(String, u64)>,
    table: Option<(Arc<LookUpTable>, Uniform)>,
}

impl Feature for Grading {
    fn name(&self) -> &str {
        "color-grading"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let grading = effects(frame).map(|post| &post.color_grading).filter(|grading| grading.enabled);
        let asked = grading.and_then(|grading| grading.file.clone()).map(|path| (path, frame.assets.generation()));
        if asked == self.asked {
            return Ok(());
        }
        (self.asked, self.table) = (asked, None);
        let Some((path, _)) = &self.asked else { return Ok(()) };
        let Ok(table) = LookUpTable::load(frame.assets, path).map_err(|error| frame.gpu.warn(error)) else {
            return Ok(());
        };
        let (data, side) = (Cow::Borrowed(bytemuck::cast_slice::<_, f32>(&table.colors)), table.side as u32);
        let raw = RawImage3d { data, width: side, height: side, depth: side, format: ClientFormat::F32F32F32 };
        let format = UncompressedFloatFormat::F16F16F16F16;
        let texture = Texture3d::with_format(frame.gpu, raw, format, MipmapsOption::NoMipmap)?;
        self.table = Some((table, Uniform::Texture(Rc::new(texture), SMOOTH)));
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if self.table.is_some() {
            graph.add("color-grading", Stage::Hdr).writes("color-grading");
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some((table, texture)) = &self.table else { return Ok(()) };
        // The ends of the domain lie in the middles of the first and last texels.
        let ([low, high], side) = (table.domain, table.side as f32);
        let scale = (side - 1.0) / side / (high - low);
        pass.publish_define("COLOR_GRADING", 1);
        pass.publish("u_grading", texture.clone());
        pass.publish("u_grading_scale", scale);
        pass.publish("u_grading_offset", 0.5 / side - low * scale);
        Ok(())
    }
}
