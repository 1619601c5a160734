//! What a manifest says about the level as a whole: input maps, the `scene` block and materials.

use serde::Deserialize;
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Map, Severity, Value, ValuePath, suggestion};
use tickstone_sim::{ActionMap, Row, Sim};
use tickstone_appearance::{MaterialOverride, SceneSettings};

use crate::plan::{Plan, in_folder};

/// The fields of `scene` that are not [`SceneSettings`].
pub(crate) const FOREIGN_FIELDS: [&str; 6] = [
    "collisionLayers",
    "defaultInputMap",
    "floatingOriginWorldRadius",
    "gravity",
    "inputActions",
    "largeWorldRendering",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct InputActions {
    maps: Vec<ActionMap>,
}

/// A level with no maps of its own keeps those that are in use.
pub(crate) fn set_input_maps(sim: &mut Sim, scene: &Row) {
    let own = scene.part("inputActions").and_then(|mut row| row.parse::<InputActions>(sim));
    let own = own.map(|own| own.maps).filter(|maps| !maps.is_empty());
    own.iter().for_each(|maps| check_bindings(sim, scene, maps));
    let wanted = scene.part("defaultInputMap").and_then(|mut row| row.parse::<String>(sim));
    if own.is_none() && wanted.is_none() {
        return;
    }
    let maps = own.unwrap_or_else(|| sim.input.maps().to_vec());
    let find = |name: &str| maps.iter().find(|map| map.name.eq_ignore_ascii_case(name));
    let wanted = wanted.filter(|name| !name.is_empty()).unwrap_or_else(|| "Player".to_owned());
    if find(&wanted).is_none() && wanted != "Player" {
        let help = suggestion(&wanted, "maps", maps.iter().map(|map| &map.name));
        scene.report(sim, "defaultInputMap", Diagnostic::warning(format!("unknown input map \"{wanted}\"")).help(help));
    }
    let default = find(&wanted).or(maps.first()).map(|map| map.name.clone()).unwrap_or_default();
    sim.input.set_maps(maps, &default);
}

fn check_bindings(sim: &Sim, scene: &Row, maps: &[ActionMap]) {
    for (map, actions) in maps.iter().map(|map| &map.actions).enumerate() {
        for (action, bindings) in actions.iter().map(|action| &action.bindings).enumerate() {
            for (binding, problem) in bindings.iter().enumerate().filter_map(|(at, it)| Some((at, it.check().err()?))) {
                let field = format!("inputActions.maps[{map}].actions[{action}].bindings[{binding}]");
                scene.report(sim, &*field, problem.with_severity(Severity::Warning));
            }
        }
    }
}

/// Replaces the [`SceneSettings`], and lets every handler read the block.
pub(super) fn set_scene(sim: &mut Sim, plan: &Plan) {
    let scene = &plan.scene;
    // A game's handler may keep its settings under the name of its type.
    let is_foreign = |field: &str| {
        let mut known = FOREIGN_FIELDS.into_iter().chain(sim.registry().row_types());
        known.any(|known| known.eq_ignore_ascii_case(&field.replace('_', "")) || known.eq_ignore_ascii_case(field))
    };
    let fields = scene.data().as_map().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let defaults = Value::of(&SceneSettings::default()).unwrap_or_default();
    let (own, unknown): (Vec<_>, Vec<_>) = fields.partition(|(field, _)| defaults.get(field).is_some());
    // Reading them as settings would warn too, but could not suggest a foreign field.
    for (field, _) in unknown.into_iter().filter(|(field, _)| !is_foreign(field)) {
        let known = defaults.as_map().into_iter().flat_map(Map::keys).map(|own| &**own).chain(FOREIGN_FIELDS);
        let problem = Diagnostic::warning(format!("unknown field \"{field}\""));
        scene.report(sim, ValuePath::default().then(&**field), problem.help(suggestion(field, "fields", known)));
    }
    let own = Value::map(own.into_iter().map(|(field, value)| (field.clone(), value.clone())));
    let mut settings: SceneSettings = scene.rewritten("scene", own).parse(sim).unwrap_or_default();
    settings.debug &= plan.debug;

    if let Some(environment) = &mut settings.environment {
        let file = environment.file.take().filter(|_| !environment.use_default);
        environment.file = find_file(sim, scene, "environment.file", file);
    }
    if let Some(grading) = settings.post_processing.as_mut().map(|post| &mut post.color_grading) {
        let file = grading.file.take();
        grading.file = match grading.enabled {
            true => find_file(sim, scene, "postProcessing.colorGrading.file", file),
            false => file.map(|file| in_folder(scene.folder(), &file)),
        };
    }
    if scene.data().get("largeWorldRendering").and_then(Value::as_bool) == Some(true) {
        let problem = Diagnostic::warning("largeWorldRendering has no effect: the origin does not move");
        scene.report(sim, "largeWorldRendering", problem.help("keep the level within about 10 km of the origin"));
    }
    *sim.resource_mut() = settings;
    sim.configure_scene(scene);
}

/// Adds a plan's material overrides, except for materials that have one already.
pub(super) fn add_materials(sim: &mut Sim, plan: &Plan) {
    let Some(mut row) = plan.materials.clone() else { return };
    for (index, mut material) in row.parse::<Vec<MaterialOverride>>(sim).into_iter().flatten().enumerate() {
        if sim.resource::<SceneSettings>().materials.iter().any(|known| known.name == material.name) {
            continue;
        }
        material.file = find_file(sim, &row, &format!("[{index}].file"), material.file);
        for (slot, texture) in material.textures.iter_mut().enumerate().filter(|_| material.file.is_some()) {
            texture.file = find_file(sim, &row, &format!("[{index}].textures[{slot}].file"), texture.file.take());
        }
        sim.resource_mut::<SceneSettings>().materials.push(material);
    }
}

/// The files that a plan's `scene` and `materials` name, from the game's root.
pub(crate) fn files_of(plan: &Plan) -> Vec<String> {
    let scene = plan.scene.data();
    let grading = scene.at(&"postProcessing.colorGrading".into());
    let grading = grading.filter(|grading| grading.get("enabled").and_then(Value::as_bool) == Some(true));
    let materials = plan.materials.iter().filter_map(|row| row.data().as_list()).flatten();
    let textures = materials.clone().filter_map(|material| material.get("textures")?.as_list()).flatten();
    let holders = scene.get("environment").into_iter().chain(grading).chain(materials).chain(textures);
    let files = holders.filter_map(|holder| holder.get("file")?.as_str()).filter(|file| !file.is_empty());
    files.map(|file| in_folder(plan.scene.folder(), file)).collect()
}

/// The path of `file` from the game's root. One that is missing, or is in a format of Babylon.js, warns.
fn find_file(sim: &Sim, row: &Row, field: &str, file: Option<String>) -> Option<String> {
    let file = in_folder(row.folder(), &file.filter(|file| !file.is_empty())?);
    let assets = sim.service::<Assets>();
    let foreign = |kind: &str, help: &str| {
        let problem = format!("\"{}\" is a Babylon.js {kind}, which cannot be used", path::file_name(&file));
        Err(Diagnostic::warning(problem).help(help))
    };
    let verdict = match path::extension(&file).as_str() {
        "env" => foreign("environment", "use the `.hdr` or the panorama that it was made from"),
        "json" if assets.text(&file).is_ok_and(|text| text.contains("\"BABYLON.")) => {
            foreign("node material", "write it as a Tickstone material file; until then the glTF material is drawn")
        }
        _ if assets.exists(&file) => Ok(()),
        _ => assets.read(&file).map(drop),
    };
    verdict.map_err(|problem| row.report(sim, field, problem.with_severity(Severity::Warning))).ok().map(|()| file)
}
