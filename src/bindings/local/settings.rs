//! The player's settings, for local scripts.

use tickstone_data::Value;
use tickstone_script::{ActionName, Api, Color, Fault, Outcome, Text, Val};
use tickstone_sim::{Sim, Work};

use crate::local::Local;

pub(super) fn bind(api: &mut Api) {
    api.section("Settings");
    let doc =
        "What the player keeps under `key`, or `fallback` if that is nothing, or of another type. `()` takes any.";
    api.function("setting(key, fallback)", doc, Local::native(setting));
    let doc = "Keeps a value between launches, outside any save.";
    api.function("set_setting(key, value)", doc, Local::native(set_setting));
    api.function(
        "has_setting(key)",
        "Whether the player has a value for it.",
        Local::native(|_: &Sim, local: &mut Local, key: Text| local.has_setting(&key)),
    );
    api.function(
        "remove_setting(key)",
        "Returns it to its default.",
        Local::native(|_: &Sim, local: &mut Local, key: Text| local.remove_setting(&key)),
    );
    api.function(
        "reset_settings(prefix)",
        "Removes each whose key starts so: \"volume.\", \"bindings.\", or \"\" for all.",
        Local::native(|_: &Sim, local: &mut Local, prefix: Text| local.reset_settings(&prefix)),
    );
    api.function(
        "reset_bindings(action)",
        "Gives an action the game's controls again.",
        Local::native(|_: &Sim, local: &mut Local, action: ActionName| local.reset_bindings(&action)),
    );
}

fn setting(game: &Sim, local: &mut Local, key: Text, fallback: Val) -> Val {
    let Some(stored) = local.setting_value(&key) else { return fallback };
    game.charge_copy(&stored);
    let value = Val::from_untrusted(&stored);
    if matches!(value, Val::Unit) {
        return fallback;
    }
    with_type_of(&fallback, &value, &stored).unwrap_or_else(|| {
        game.charge(Work::Build, 1);
        local.warn_of_setting(&key, &format!("its type is {}, not {}", value.type_name(), fallback.type_name()));
        fallback
    })
}

/// `value`, if it can serve where `fallback` does. A person who edits the file writes 1 for 1.0, and a plain list.
fn with_type_of(fallback: &Val, value: &Val, stored: &Value) -> Option<Val> {
    match (fallback, value) {
        (Val::Unit, _) => Some(value.clone()),
        (Val::Float(_), Val::Int(_)) => stored.as_f64().map(|number| Val::Float(number as f32)),
        // `setting("zoom", 1)` must not lose a stored 0.5.
        (Val::Int(_), Val::Float(_)) => Some(stored.as_i64().map_or(value.clone(), Val::Int)),
        (Val::Bool(_), Val::Int(_)) => stored.as_bool().map(Val::Bool),
        (Val::Vec2(_), Val::List(_)) => stored.to().ok().map(Val::Vec2),
        (Val::Vec3(_), Val::List(_)) => stored.to().ok().map(Val::Vec3),
        (Val::Color(_), Val::List(_)) => stored.to().ok().map(|rgba| Val::Color(Color(rgba))),
        _ if std::mem::discriminant(fallback) == std::mem::discriminant(value) => Some(value.clone()),
        _ => None,
    }
}

fn set_setting(game: &Sim, local: &mut Local, key: Text, value: Val) -> Outcome<()> {
    if value.has_references() {
        return Err(Fault::new("a setting cannot hold a function or a handle").help("keep plain data, such as a name"));
    }
    // Both values are measured by writing them out.
    let value = value.to_exact_value();
    for value in [&value, &local.setting_value(&key).unwrap_or_default()] {
        game.charge_copy(value);
        game.charge(Work::Copy, 16 + value.to_bytes().len());
    }
    game.check_budget()?;
    Ok(local.try_set_setting(&key, value)?)
}
