//! What the engine is made of, and the order of a tick.

use tickstone_sim::{Registry, Stage};

/// The engine's resources and event queues at release 1, which every hash and save holds. Never add to this: one that
/// is not listed is left out until a game uses it, so that it changes no hash of a game that does not.
const RELEASE_1_RESOURCES: [&str; 20] = [
    "Action events",
    "AnimationFinished events",
    "Caption",
    "CollisionEnter events",
    "CollisionExit events",
    "ControlUsed events",
    "Doomed",
    "EmitterRemnants",
    "Message events",
    "ParticleClock",
    "Physics",
    "Scene",
    "SceneSettings",
    "Scripts",
    "Serials",
    "Soundscape",
    "SteeredCamera",
    "TriggerEnter events",
    "TriggerExit events",
    "Voxels",
];

/// Registers the same things in every build, so that no hash depends on a device or a cargo feature.
pub(crate) fn register_subsystems(
    registry: &mut Registry,
    api: tickstone_script::Api,
    scripts: tickstone_script::Settings,
) {
    // Rows that name a component directly are applied in this order, which hashes depend on.
    tickstone_assets::register(registry);
    tickstone_animation::register(registry);
    tickstone_camera::register(registry);
    tickstone_level::register(registry);
    tickstone_appearance::register(registry);
    tickstone_voxel::register(registry);
    crate::gameplay::register(registry);
    tickstone_physics::register(registry);
    tickstone_audio::register(registry);
    tickstone_ui::register(registry);
    tickstone_script::register(registry, api, scripts);
    registry.omit_unused_resources_except(&RELEASE_1_RESOURCES);

    order_handlers(registry);
    connect_level_loader(registry);
}

/// The order in which an entity's rows are applied, after its TAG. Each comes after those that it reads: a collider
/// fits the model, a script sees the body, and a camera follows whatever was placed. A game's own handlers follow.
fn order_handlers(registry: &mut Registry) {
    registry
        .order_handler::<tickstone_level::ModelRows>()
        .order_handler::<tickstone_voxel::VoxelRows>()
        .order_handler::<tickstone_level::AssemblyRows>()
        .order_handler::<tickstone_level::LayerRows>()
        .order_handler::<tickstone_physics::CollisionLayerRows>()
        .order_handler::<tickstone_physics::BodyRows>()
        .order_handler::<tickstone_script::ScriptRows>()
        .order_handler::<tickstone_animation::AnimatorRows>()
        .order_handler::<tickstone_audio::AudioRows>()
        .order_handler::<tickstone_physics::ConstraintRows>()
        .order_handler::<tickstone_ui::GuiRows>()
        .order_handler::<tickstone_particles::ParticleRows>()
        .order_handler::<tickstone_ui::LabelRows>()
        .order_handler::<tickstone_level::ProbeRows>()
        .order_handler::<tickstone_level::LodRows>()
        .order_handlers_with_prefix(tickstone_ui::GUI3D_PREFIX)
        .order_handler::<tickstone_camera::CameraRows>();
}

/// Tells the level loader what it needs to know of the subsystems that it does not depend on.
fn connect_level_loader(registry: &mut Registry) {
    tickstone_level::hide_meshes_when(registry, tickstone_physics::has_invisible_collider);
    tickstone_level::tolerate_errors(registry, tickstone_script::is_script_error);
    tickstone_level::add_source_rows(registry, tickstone_voxel::VOXELS);
    #[cfg(feature = "window")]
    tickstone_level::add_check(registry, tickstone_render::check_scene);
}

/// The systems of the player's own `Sim`, which has no rules, physics or scenes. Local systems and `on_frame` are not
/// among them: they run once a frame.
pub(crate) fn order_local_tick(registry: &mut Registry) {
    registry
        .system(Stage::Start, "script pipeline", tickstone_script::run_pipeline)
        .system(Stage::Update, "timers", tickstone_script::update_timers)
        .system(Stage::Update, "animation", tickstone_animation::animate)
        .system(Stage::Late, "messages", tickstone_script::deliver_messages)
        .system(Stage::Late, "interface", tickstone_ui::update)
        .system(Stage::Late, "sounds", tickstone_audio::advance)
        .system(Stage::Cleanup, "destroy scripts", tickstone_script::destroy_scripts);
}

/// A tick applies its commands, runs these systems stage by stage, and removes what was destroyed.
/// In each stage, the game's own systems run after those listed above `add_game`, and before those below it.
///
/// These are release 1's systems, which saves refer to by number. List a new one with `added_system`.
pub(crate) fn order_tick(registry: &mut Registry, add_game: impl FnOnce(&mut Registry)) {
    registry
        .system(Stage::Start, "start scene", tickstone_level::start_scene)
        .added_system(Stage::Start, "players joining and leaving", tickstone_script::deliver_presence)
        .system(Stage::Start, "script pipeline", tickstone_script::run_pipeline)
        .added_system(Stage::Start, "player commands", tickstone_script::deliver_commands)
        .system(Stage::Update, "scripts", tickstone_script::update)
        .system(Stage::Update, "explorers", crate::gameplay::explore)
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
