//! Reading a manifest's `scene` block and `materials` into the [`SceneSettings`].

use tickstone_appearance::{MaterialOverride, SceneSettings};
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Map, Severity, Value, ValuePath, suggestion};
use tickstone_sim::{Row, Sim};

use crate::plan::{Plan, path_from_root};

/// The fields of the `scene` block that are not part of [`SceneSettings`].
pub(crate) const OTHER_SCENE_FIELDS: [&str; 6] = [
    "collisionLayers",
    "defaultInputMap",
    "floatingOriginWorldRadius",
    "gravity",
    "inputActions",
    "largeWorldRendering",
];

/// Replaces the [`SceneSettings`], and lets every handler read the block.
pub(super) fn apply_scene_block(sim: &mut Sim, plan: &Plan) {
    let scene = &plan.scene;
    let fields = pick_settings_fields(sim, scene);
    let mut settings: SceneSettings = scene.rewritten("scene", fields).parse(sim).unwrap_or_default();
    // Either the block or the top of the manifest can forbid debug drawing.
    settings.debug &= plan.debug;

    if let Some(environment) = &mut settings.environment {
        let file = if environment.use_default { None } else { environment.file.take() };
        environment.file = resolve_file(sim, scene, "environment.file", file);
    }
    if let Some(post) = &mut settings.post_processing {
        let grading = &mut post.color_grading;
        let file = grading.file.take();
        grading.file = if grading.enabled {
            resolve_file(sim, scene, "postProcessing.colorGrading.file", file)
        } else {
            // The game may switch grading on later, so the path is kept, but a missing file does not warn.
            file.map(|file| path_from_root(scene.folder(), &file))
        };
    }
    if scene.data().get("largeWorldRendering").and_then(Value::as_bool) == Some(true) {
        let problem = Diagnostic::warning("largeWorldRendering has no effect: the origin does not move");
        scene.report(sim, "largeWorldRendering", problem.help("keep the level within about 10 km of the origin"));
    }

    *sim.resource_mut() = settings;
    sim.configure_scene(scene);
}

/// The fields of the block that belong to [`SceneSettings`]. A field that nothing reads is reported.
///
/// Parsing the whole block as settings would also warn, but about other subsystems' fields too, and it could not
/// suggest one of those for a misspelling.
fn pick_settings_fields(sim: &Sim, scene: &Row) -> Value {
    let defaults = Value::of_every_field(&SceneSettings::default()).unwrap_or_default();
    let mut picked = Map::new();
    let Some(written) = scene.data().as_map() else { return Value::Map(picked) };

    for (field, value) in written {
        if value.is_null() {
            continue;
        }
        if defaults.get(field).is_some() {
            picked.insert(field.clone(), value.clone());
        } else if !is_read_elsewhere(sim, field) {
            let mut known: Vec<&str> = match defaults.as_map() {
                Some(defaults) => defaults.keys().map(|key| &**key).collect(),
                None => Vec::new(),
            };
            known.extend(OTHER_SCENE_FIELDS);
            let problem = Diagnostic::warning(format!("unknown field \"{field}\""));
            scene.report(sim, ValuePath::default().then(&**field), problem.help(suggestion(field, "fields", known)));
        }
    }
    Value::Map(picked)
}

/// Whether another subsystem reads this field. A game's handler may keep its settings under the name of its row type.
fn is_read_elsewhere(sim: &Sim, field: &str) -> bool {
    let without_underscores = field.replace('_', "");
    let mut known = OTHER_SCENE_FIELDS.into_iter().chain(sim.registry().row_types());
    known.any(|name| name.eq_ignore_ascii_case(&without_underscores) || name.eq_ignore_ascii_case(field))
}

/// Adds a plan's material overrides, except for materials that already have one.
pub(super) fn add_materials(sim: &mut Sim, plan: &Plan) {
    let Some(mut row) = plan.materials.clone() else { return };
    let Some(materials) = row.parse::<Vec<MaterialOverride>>(sim) else { return };

    for (index, mut material) in materials.into_iter().enumerate() {
        if sim.resource::<SceneSettings>().materials.iter().any(|known| known.name == material.name) {
            continue;
        }
        material.file = resolve_file(sim, &row, &format!("[{index}].file"), material.file);

        // Without its file the material is not used, so warnings about its textures would be noise.
        if material.file.is_some() {
            for (slot, texture) in material.textures.iter_mut().enumerate() {
                let field = format!("[{index}].textures[{slot}].file");
                texture.file = resolve_file(sim, &row, &field, texture.file.take());
            }
        }
        sim.resource_mut::<SceneSettings>().materials.push(material);
    }
}

/// The files that a plan's `scene` block and `materials` name, from the game's root.
pub(crate) fn settings_files(plan: &Plan) -> Vec<String> {
    // Gather the objects that may have a `file`. They have not been validated yet, so they are read loosely.
    let scene = plan.scene.data();
    let mut objects: Vec<&Value> = Vec::new();
    if let Some(environment) = scene.get("environment") {
        objects.push(environment);
    }
    if let Some(grading) = scene.at(&"postProcessing.colorGrading".into())
        && grading.get("enabled").and_then(Value::as_bool) == Some(true)
    {
        objects.push(grading);
    }
    let materials = plan.materials.as_ref().and_then(|row| row.data().as_list()).unwrap_or_default();
    objects.extend(materials);
    for material in materials {
        if let Some(textures) = material.get("textures").and_then(Value::as_list) {
            objects.extend(textures);
        }
    }

    let mut files = Vec::new();
    for object in objects {
        if let Some(file) = object.get("file").and_then(Value::as_str)
            && !file.is_empty()
        {
            files.push(path_from_root(plan.scene.folder(), file));
        }
    }
    files
}

/// The path from the game's root of `file`, the value of the row's `field`. A file that cannot be used warns, and
/// gives `None`.
fn resolve_file(sim: &Sim, row: &Row, field: &str, file: Option<String>) -> Option<String> {
    let written = file.filter(|file| !file.is_empty())?;
    let file = path_from_root(row.folder(), &written);
    if let Err(problem) = check_file(&sim.service::<Assets>(), &file) {
        row.report(sim, field, problem.with_severity(Severity::Warning));
        return None;
    }
    Some(file)
}

/// Refuses a file that is missing, or is in one of the formats of Babylon.js that the exporter may name.
fn check_file(assets: &Assets, file: &str) -> Result<(), Diagnostic> {
    let extension = path::extension(file);
    if extension == "env" {
        return Err(babylon_warning(file, "environment", "use the `.hdr` or the panorama that it was made from"));
    }
    if extension == "json" && assets.text(file).is_ok_and(|text| text.contains("\"BABYLON.")) {
        let help = "write it as a Tickstone material file; until then the glTF material is drawn";
        return Err(babylon_warning(file, "node material", help));
    }

    // Reading a missing file gives the best error, with a suggestion.
    if !assets.exists(file) {
        assets.read(file)?;
    }
    Ok(())
}

fn babylon_warning(file: &str, kind: &str, help: &str) -> Diagnostic {
    let name = path::file_name(file);
    Diagnostic::warning(format!("\"{name}\" is a Babylon.js {kind}, which cannot be used")).help(help)
}
