//! Colour grading: the finished colour is looked up in a table.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use glium::texture::{ClientFormat, MipmapsOption, RawImage3d, Texture3d, UncompressedFloatFormat};

use super::look_up_table::{LookUpTable, load_table};
use super::settings::effects;
use crate::{Feature, Frame, Graph, Pass, Result, SMOOTH, Stage, Uniform};

#[derive(Default)]
pub(super) struct Grading {
    /// The path, and the generation of the assets in which it was looked up.
    key: Option<(String, u64)>,
    table: Option<(Arc<LookUpTable>, Uniform)>,
}

impl Feature for Grading {
    fn name(&self) -> &str {
        "color-grading"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let key = table_path(frame).map(|path| (path.to_owned(), frame.assets.generation()));
        if key == self.key {
            return Ok(());
        }
        self.key = key;
        self.table = None;

        let Some((path, _)) = &self.key else { return Ok(()) };
        let Some(table) = frame.gpu.ok_or_warn(load_table(frame.assets, path)) else { return Ok(()) };
        let data = Cow::Borrowed(bytemuck::cast_slice::<_, f32>(&table.colors));
        let side = table.side as u32;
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
        let [low, high] = table.domain;
        let side = table.side as f32;
        let scale = (side - 1.0) / side / (high - low);
        pass.publish_define("COLOR_GRADING", 1);
        pass.publish("u_grading", texture.clone());
        pass.publish("u_grading_scale", scale);
        pass.publish("u_grading_offset", 0.5 / side - low * scale);
        Ok(())
    }
}

/// The path of the level's table, if grading is on.
fn table_path<'a>(frame: &Frame<'a>) -> Option<&'a str> {
    let grading = &effects(frame)?.color_grading;
    if grading.enabled { grading.file.as_deref() } else { None }
}
