//! What the engine is made of, and the order of a tick.

use tickstone_sim::{Registry, Stage};

/// Registered in every build, so that no hash depends on a device or a cargo feature.
pub(crate) fn register_subsystems(
    registry: &mut Registry,
    api: tickstone_script::Api,
    scripts: tickstone_script::Settings,
) {
    tickstone_assets::register(registry);
    tickstone_level::register(registry);
    tickstone_voxel::register(registry);
    crate::explorer::register(registry);
    tickstone_physics::register(registry);
    tickstone_audio::register(registry);
    tickstone_ui::register(registry);
    #[cfg(feature = "window")]
    tickstone_level::add_check(registry, tickstone_render::check_scene);
    tickstone_script::register(registry, api, scripts);
}

/// A tick applies its commands, runs these systems stage by stage, and removes what was destroyed.
/// In each stage, the game's own systems run after those listed above `add_game`, and before those below it.
pub(crate) fn order_tick(registry: &mut Registry, add_game: impl FnOnce(&mut Registry)) {
    registry
        .system(Stage::Start, "start scene", tickstone_level::start_scene)
        .system(Stage::Start, "script pipeline", tickstone_script::run_pipeline)
        .system(Stage::Update, "scripts", tickstone_script::update)
        .system(Stage::Update, "explorers", crate::explorer::explore)
        .system(Stage::Update, "patrols", tickstone_voxel::patrol)
        .system(Stage::Physics, "physics", tickstone_physics::step)
        .system(Stage::Late, "paused scripts", tickstone_script::update_paused)
        .system(Stage::Late, "messages", tickstone_script::deliver_messages);

    add_game(registry);

    registry
        .system(Stage::Update, "animation", tickstone_animation::animate)
        .system(Stage::Update, "animation hooks", crate::bindings::animation::call_hooks)
        .system(Stage::Physics, "collision hooks", crate::bindings::physics::call_hooks)
        .system(Stage::Late, "cameras", tickstone_camera::move_cameras)
        .system(Stage::Late, "interface", tickstone_ui::update)
        .system(Stage::Late, "sounds", tickstone_audio::advance)
        .system(Stage::Cleanup, "leave scene", tickstone_level::leave_scene)
        .system(Stage::Cleanup, "destroy scripts", tickstone_script::destroy_scripts);
}
