//! The GUI file.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec2;
use serde::Deserialize;
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, ValueError, ValuePath};
use tickstone_appearance::Color;
use tickstone_data::range::{MAX_LENGTH, flaw, within};

use super::Control;
use crate::files::{self, Checking, Parsed};

/// The most controls in one GUI.
const MAX_CONTROLS: usize = 4096;
/// The deepest that controls may lie inside each other.
const MAX_NESTING: usize = 24;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GuiFile {
    pub design_size: Option<Vec2>,
    font: Option<Arc<str>>,
    font_size: Option<f32>,
    color: Option<Color>,
    accent: Option<Color>,
    outline: Option<Color>,
    background: Option<Color>,
    controls: Vec<Arc<Control>>,
}

impl GuiFile {
    pub fn parse(assets: &Assets, path: &str) -> Result<Arc<Parsed<Self>>, Diagnostic> {
        files::parse(assets, path, "GUI", &["root", "className"], |gui: &mut Self, file| {
            gui.design_size
                .iter()
                .flat_map(Vec2::to_array)
                .try_for_each(|side| within("designSize", side, 1.0..=MAX_LENGTH))?;
            check_tree(&gui.root(), "controls", 0, &mut 0)?;
            gui.font = gui.font.take().and_then(|font| file.font("font".into(), &font));
            resolve(&mut gui.controls, &"controls".into(), file, &mut BTreeSet::new());
            Ok(())
        })
    }

    /// The panel that fills the screen or the mesh.
    pub fn root(&self) -> Control {
        let Self { font_size, color, accent, outline, background, .. } = *self;
        Control {
            font: self.font.clone(),
            font_size,
            color,
            accent,
            outline,
            background,
            children: self.controls.clone(),
            ..Control::default()
        }
    }
}

/// Checks a control at `depth`, and all inside it, which are written under `key`.
pub(super) fn check_tree(control: &Control, key: &str, depth: usize, count: &mut usize) -> Result<(), ValueError> {
    control.check()?;
    *count += control.children.len();
    if *count > MAX_CONTROLS {
        return Err(flaw(key, format!("brings the GUI to more than {MAX_CONTROLS} controls"))
            .help("split it into several GUIs"));
    }
    if depth >= MAX_NESTING && !control.children.is_empty() {
        return Err(flaw(key, format!("lies more than {MAX_NESTING} controls deep")).help("use fewer panels"));
    }
    let mut children = control.children.iter().enumerate();
    children.try_for_each(|(index, child)| {
        check_tree(child, "children", depth + 1, count).map_err(|flaw| flaw.inside(index).inside(key))
    })
}

/// Makes paths relative to the game's root, and names unique: a recording knows a control by nothing else.
fn resolve(controls: &mut [Arc<Control>], path: &ValuePath, file: &mut Checking, names: &mut BTreeSet<String>) {
    for (index, control) in controls.iter_mut().map(Arc::make_mut).enumerate() {
        let path = path.then(index);
        control.image = control.image.take().and_then(|image| file.image(path.then("image"), &image));
        control.font = control.font.take().and_then(|font| file.font(path.then("font"), &font));
        if names.contains(&control.name) {
            let warning = Diagnostic::warning(format!("two controls are named \"{}\"", control.name));
            file.warn(
                &path.then("name"),
                warning.help("give each its own name, and set \"message\" if they should send the same one"),
            );
        }
        name_uniquely(control, names);
        resolve(&mut control.children, &path.then("children"), file, names);
    }
}

/// Names an unnamed button after its text, and numbers a name that is taken. The message stays as it was.
pub(super) fn name_uniquely(control: &mut Control, names: &mut BTreeSet<String>) {
    if control.name.is_empty() && control.is_interactive() {
        control.name = if control.text.is_empty() { format!("{:?}", control.kind) } else { control.text.clone() };
    }
    if control.name.is_empty() {
        return;
    }
    let wanted = control.name.clone();
    while !names.insert(control.name.clone()) {
        control.name = format!("{}#{}", control.name, names.len());
        control.message.get_or_insert_with(|| wanted.clone());
    }
}
