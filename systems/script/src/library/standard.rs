//! [`Api::new`]: the standard hooks, and the order of the library's sections.

use tickstone_sim::Sim;

use super::{
    colors, components, declarations, entities, game, input, local, maths, messages, poses, rotations, vectors,
};
use crate::api::{Api, Side};
use crate::handles::Game;
use crate::value::{Color, IntoVal};

const HOOKS: [(&str, &str); 15] = [
    ("fields()", "The file is compiled. It returns a map of the exposed fields and their defaults."),
    ("on_loaded()", "The instance has its fields, or new code."),
    ("on_start()", "Everything that was attached with it has loaded. Once only."),
    ("on_update(dt)", "A tick of `dt` seconds passes, unless the game is paused."),
    ("on_paused_update(dt)", "A tick passes while the game is paused, so that a menu can read the input."),
    ("on_message(message, source)", "A message arrives. `source` is an entity, or `()`."),
    (
        "on_message(message, source, payload)",
        "The same, with the message's data, or `()`. Define one form or the other.",
    ),
    (
        "on_collision_enter(other, contact)",
        "It starts to touch `other`. `contact` has `point`, `normal`, `impulse` and `distance`.",
    ),
    ("on_collision_stay(other, contact)", "It still touches `other`."),
    ("on_collision_exit(other)", "It stops touching `other`."),
    ("on_trigger_enter(other)", "It starts to overlap `other`, and one of them is a trigger."),
    ("on_trigger_exit(other)", "That overlap ends."),
    ("on_unloaded()", "Its code is about to be replaced or removed. It may return a value."),
    ("on_reloaded(value)", "It has new code, after `on_loaded`. `value` is what `on_unloaded` returned."),
    ("on_destroy()", "Its entity is destroyed, or it is detached. Nothing is called after this."),
];

const ADDED_HOOKS: [(&str, &str); 5] = [
    ("on_message(message, source, payload, player)", "The same, with the player who clicked; 0 if nobody did."),
    ("on_command(name, payload, player)", "A player's command arrives, before `on_update`, and also in a pause."),
    ("on_player_joined(player)", "After `on_start` for each player present, and then whenever one joins."),
    ("on_player_left(player)", "A player leaves, or loses the connection. Their actions are at rest."),
    ("on_migrate(version, old)", "Its fields, `old`, are from a save with a lower `const SAVE_VERSION`. Once only."),
];

/// Local scripts have these hooks too.
const HOOKS_OF_BOTH_SIDES: [&str; 7] =
    ["fields", "on_loaded", "on_start", "on_message", "on_unloaded", "on_reloaded", "on_destroy"];

impl Api {
    /// The standard library: maths, entities, components, input, messages and timers.
    pub fn new() -> Self {
        let mut api = Self::empty();
        bind(&mut api);
        api.section("This game");
        api
    }
}

impl Default for Api {
    fn default() -> Self {
        Self::new()
    }
}

/// The reference lists the sections in this order.
fn bind(api: &mut Api) {
    for (signature, doc) in HOOKS {
        api.hook(signature, doc);
    }
    for (signature, doc) in ADDED_HOOKS {
        api.added_hook(signature, doc);
    }
    for hook in &mut api.hooks {
        if HOOKS_OF_BOTH_SIDES.contains(&hook.name) {
            hook.only_side = None;
        }
    }
    let doc = "A frame of `dt` real seconds passes, also while the game is paused.";
    api.hook_on(Side::Player, "on_frame(dt)", doc);

    declarations::bind(api);
    entities::bind(api);
    poses::bind(api);
    components::bind(api);
    input::bind(api);
    messages::bind(api);
    game::bind(api);
    api.adding(local::bind);
    maths::bind(api);
    vectors::bind(api);
    rotations::bind(api);
    colors::bind(api);
    bind_text(api);
}

/// Makes the engine's types print their values. Rhai would show only their names.
fn bind_text(api: &mut Api) {
    for name in ["to_string(value)", "to_debug(value)"] {
        api.function(name, "", |value: glam::Vec2| value.into_val().to_string());
        api.function(name, "", |value: glam::Vec3| value.into_val().to_string());
        api.function(name, "", |value: glam::Quat| value.into_val().to_string());
        api.function(name, "", |value: Color| value.into_val().to_string());
        api.function(name, "", |sim: &Sim, _: Game| game::shared(sim).to_string());
        api.function(name, "", |sim: &Sim, entity: hecs::Entity| format!("Entity({})", sim.label(entity)));
    }
}
