//! Reading the input maps in a level's `scene` block.

use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity, suggestion};
use tickstone_sim::{ActionMap, Row, Sim};

/// The default map of a level that names none.
const USUAL_DEFAULT_MAP: &str = "Player";

#[derive(Default, Deserialize)]
#[serde(default)]
struct InputActions {
    maps: Vec<ActionMap>,
}

/// Applies `inputActions` and `defaultInputMap`. A level with no maps of its own keeps those that are in use.
pub(crate) fn set_input_maps(sim: &mut Sim, scene: &Row) {
    let actions = scene.part("inputActions").and_then(|mut row| row.parse::<InputActions>(sim));
    let mut maps = actions.unwrap_or_default().maps;
    check_bindings(sim, scene, &maps);

    let named_default = scene.part("defaultInputMap").and_then(|mut row| row.parse::<String>(sim));
    if maps.is_empty() {
        if named_default.is_none() {
            return;
        }
        maps = sim.input.maps().to_vec();
    }

    let wanted = match named_default.as_deref() {
        None | Some("") => USUAL_DEFAULT_MAP,
        Some(name) => name,
    };
    let found = maps.iter().find(|map| map.name.eq_ignore_ascii_case(wanted));
    if found.is_none() && wanted != USUAL_DEFAULT_MAP {
        let help = suggestion(wanted, "maps", maps.iter().map(|map| &map.name));
        scene.report(sim, "defaultInputMap", Diagnostic::warning(format!("unknown input map \"{wanted}\"")).help(help));
    }

    let default = found.or(maps.first()).map(|map| map.name.clone()).unwrap_or_default();
    sim.input.set_maps(maps, &default);
}

fn check_bindings(sim: &Sim, scene: &Row, maps: &[ActionMap]) {
    for (map_index, map) in maps.iter().enumerate() {
        for (action_index, action) in map.actions.iter().enumerate() {
            for (index, binding) in action.bindings.iter().enumerate() {
                if let Err(problem) = binding.check() {
                    let field = format!("inputActions.maps[{map_index}].actions[{action_index}].bindings[{index}]");
                    scene.report(sim, field.as_str(), problem.with_severity(Severity::Warning));
                }
            }
        }
    }
}
