//! Reads GUI files.

use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_appearance::Color;
use tickstone_assets::Assets;
use tickstone_assets::json_file::{self, FileChecker, Parsed};
use tickstone_data::range::{MAX_LENGTH, all_within};
use tickstone_data::{Diagnostic, ValueError, ValuePath};

use super::check::check_tree;
use super::control::Control;
use super::names::Namer;
use crate::text::FontSource;

/// Top-level keys that only a Babylon.js GUI file has.
const BABYLON_KEYS: &[&str] = &["root", "className"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GuiFile {
    pub design_size: Option<Vec2>,
    font: Option<Arc<str>>,
    #[serde(default)]
    fallback_fonts: Vec<Arc<str>>,
    font_size: Option<f32>,
    color: Option<Color>,
    accent: Option<Color>,
    outline: Option<Color>,
    background: Option<Color>,
    controls: Vec<Arc<Control>>,
}

impl GuiFile {
    /// Reads a GUI file, or finds it in the cache.
    pub fn parse(assets: &Assets, path: &str) -> Result<Arc<Parsed<Self>>, Diagnostic> {
        json_file::parse(assets, path, "GUI", BABYLON_KEYS, Self::finish_loading)
    }

    /// What the file holds now, whatever the cache has.
    pub fn read_text(assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
        json_file::read_text(assets, path, "GUI")
    }

    /// Like [`parse`](Self::parse), as if the file held `text`.
    pub fn parse_text(assets: &Assets, path: &str, text: Arc<str>) -> Result<Parsed<Self>, Diagnostic> {
        json_file::parse_text(assets, path, text, "GUI", BABYLON_KEYS, Self::finish_loading)
    }

    /// The panel that fills the screen or the mesh.
    pub fn root(&self) -> Control {
        Control {
            font: self.font.clone(),
            fallback_fonts: self.fallback_fonts.clone(),
            font_size: self.font_size,
            color: self.color,
            accent: self.accent,
            outline: self.outline,
            background: self.background,
            children: self.controls.clone(),
            ..Control::default()
        }
    }

    fn finish_loading(&mut self, checker: &mut FileChecker) -> Result<(), ValueError> {
        if let Some(size) = self.design_size {
            all_within("designSize", &size.to_array(), 1.0..=MAX_LENGTH)?;
        }
        check_tree(&self.root(), "controls")?;

        self.font = resolve_font(checker, &"font".into(), self.font.as_deref());
        self.fallback_fonts = resolve_fonts(checker, &"fallbackFonts".into(), &self.fallback_fonts);
        resolve_controls(&mut self.controls, &"controls".into(), checker, &mut Namer::default());
        Ok(())
    }
}

/// Makes paths relative to the game's root and names unique, in the list at `field` and all inside it.
fn resolve_controls(controls: &mut [Arc<Control>], field: &ValuePath, checker: &mut FileChecker, namer: &mut Namer) {
    for (index, control) in controls.iter_mut().enumerate() {
        let control = Arc::make_mut(control);
        let field = field.then(index);
        control.image = checker.resolve_image(&field.then("image"), control.image.as_deref());
        control.font = resolve_font(checker, &field.then("font"), control.font.as_deref());
        control.fallback_fonts = resolve_fonts(checker, &field.then("fallbackFonts"), &control.fallback_fonts);

        if namer.is_taken(&control.name) {
            let warning = Diagnostic::warning(format!("two controls are named \"{}\"", control.name))
                .help("give each its own name, and set \"message\" if they should send the same one");
            checker.warn(&field.then("name"), warning);
        }
        namer.name(control);

        resolve_controls(&mut control.children, &field.then("children"), checker, namer);
    }
}

/// Leaves out those that do not load.
fn resolve_fonts(checker: &mut FileChecker, field: &ValuePath, references: &[Arc<str>]) -> Vec<Arc<str>> {
    let mut paths = Vec::new();
    for (index, reference) in references.iter().enumerate() {
        paths.extend(resolve_font(checker, &field.then(index), Some(reference)));
    }
    paths
}

fn resolve_font(checker: &mut FileChecker, field: &ValuePath, reference: Option<&str>) -> Option<Arc<str>> {
    checker.resolve_file(field, reference, |assets, path| {
        FontSource::load(assets, path, None)?;
        Ok(())
    })
}
