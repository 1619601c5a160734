//! Assemblies and scenes, for scripts.

use glam::Vec3;
use hecs::Entity;
use tickstone_data::{Diagnostic, Value};
use tickstone_level::{self as level, Assembly, Persistent, Scene, SimLevel};
use tickstone_script::{Api, Fault, FilePath, Outcome, Scripts, Val};
use tickstone_sim::Sim;

pub(super) fn bind(api: &mut Api) {
    bind_assemblies(api);
    bind_scenes(api);
}

fn bind_assemblies(api: &mut Api) {
    api.section("Assemblies");
    let doc = "Adds a manifest or a model, and gives its only top entity, or else a new root above them all.";
    api.function("create(path, position)", doc, |sim: &mut Sim, file: FilePath, position: Vec3| {
        create(sim, &file, position, &Val::Unit, instantiate_now)
    });
    let doc = "The same, with a map of any of `parent`, `rotation` and `overrides`.";
    api.function("create(path, position, options)", doc, |sim: &mut Sim, file: FilePath, at: Vec3, options: Val| {
        create(sim, &file, at, &options, instantiate_now)
    });
    let doc = "Gives an empty root now, and adds the assembly under it when its files have loaded.";
    api.function("create_later(path, position)", doc, |sim: &mut Sim, file: FilePath, position: Vec3| {
        create(sim, &file, position, &Val::Unit, instantiate_later)
    });
    let doc = "The same, with the options of `create`.";
    api.function(
        "create_later(path, position, options)",
        doc,
        |sim: &mut Sim, file: FilePath, at: Vec3, options: Val| create(sim, &file, at, &options, instantiate_later),
    );
    let doc = "Whether it is a root from `create_later` that is still empty.";
    api.property("awaited", doc, |sim: &Sim, root: Entity| sim.is_awaited(root));
}

type Instantiate = fn(&mut Sim, &Assembly) -> Result<Entity, Diagnostic>;

fn create(sim: &mut Sim, file: &FilePath, position: Vec3, options: &Val, instantiate: Instantiate) -> Outcome<Entity> {
    // The name is passed on as it was written, for the game's resolver.
    let scripts = sim.resource::<Scripts>();
    let assembly = Assembly::new(file).in_folder(&scripts.unchecked_path("")).at(position);
    let assembly = apply_options(assembly, &options.to_value())?.within(sim, &scripts.reach_of_caller())?;
    Ok(instantiate(sim, &assembly)?)
}

fn instantiate_now(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    level::fetch_assembly(sim, assembly);
    sim.instantiate(assembly)
}

fn instantiate_later(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    assembly.check_overrides_early(sim)?;
    sim.instantiate_later(assembly)
}

fn apply_options(mut assembly: Assembly, options: &Value) -> Outcome<Assembly> {
    if options.is_null() {
        return Ok(assembly);
    }
    let Some(fields) = options.as_map() else {
        let problem = Fault::new(format!("the options are {options}"));
        return Err(problem.help("give a map, such as #{ parent: this.entity }"));
    };

    for (name, value) in fields {
        match (&**name, value) {
            (_, Value::Null) => {}
            ("parent", &Value::Entity(parent)) => assembly = assembly.under(parent),
            ("rotation", &Value::Quat(rotation)) => assembly = assembly.with_rotation(rotation.normalize()),
            ("overrides", Value::Map(_)) => {
                check_finite(value)?;
                assembly = assembly.with_overrides(value.clone());
            }
            _ => {
                let help = "the options are `parent`, an entity; `rotation`, a rotation; and `overrides`, a map";
                return Err(Fault::new(format!("`{name}: {value}` is not an option")).help(help));
            }
        }
    }
    Ok(assembly)
}

/// Holds overrides to the rule for a script's other arguments, that numbers are finite.
fn check_finite(value: &Value) -> Outcome<()> {
    match value {
        Value::Map(map) => {
            for member in map.values() {
                check_finite(member)?;
            }
        }
        Value::List(items) => {
            for item in items {
                check_finite(item)?;
            }
        }
        _ if !is_finite(value) => return Err(Fault::new(format!("an override is {value}")).help("give finite numbers")),
        _ => {}
    }
    Ok(())
}

fn is_finite(value: &Value) -> bool {
    match value {
        Value::Float(number) => number.is_finite(),
        Value::Vec2(vector) => vector.is_finite(),
        Value::Vec3(vector) => vector.is_finite(),
        Value::Quat(rotation) => rotation.is_finite(),
        _ => true,
    }
}

fn bind_scenes(api: &mut Api) {
    api.section("Scenes");
    let doc = "Goes to a level, or to a scene that the game named, at the end of the tick.";
    api.function("change_scene(path)", doc, |sim: &mut Sim, scene: FilePath| change_scene(sim, &scene, &Val::Unit));
    let doc = "The same, with a value for the new scene's `scene_args()`.";
    api.function("change_scene(path, args)", doc, |sim: &mut Sim, scene: FilePath, args: Val| {
        change_scene(sim, &scene, &args)
    });
    api.function("restart_scene()", "Loads the running scene again, with the same arguments.", |sim: &mut Sim| {
        let Scene { name, args, .. } = sim.resource::<Scene>().clone();
        level::change_scene(sim, &name, args)
    });
    api.function("scene_name()", "The name of the scene, or its path from the game's folder.", |sim: &Sim| {
        sim.resource::<Scene>().name.clone()
    });
    api.function("scene_args()", "What `change_scene` was given for this scene.", |sim: &Sim| {
        Val::from_value(&sim.resource::<Scene>().args)
    });
    api.function("is_loading()", "Whether the old scene has gone and the new one has not started.", |sim: &Sim| {
        sim.resource::<Scene>().is_loading()
    });
    api.function("load_progress()", "How much of the latest load is done, from 0 to 1.", |sim: &Sim| {
        sim.resource::<Scene>().progress
    });
    api.function("load_errors()", "What failed in the latest load, as a list of strings.", |sim: &Sim| {
        sim.resource::<Scene>().errors.clone()
    });
    let doc = "Whether it, and all under it, stays when the scene changes.";
    api.property("persistent", doc, |sim: &Sim, entity: Entity| sim.world.satisfies::<&Persistent>(entity))
        .set(set_persistent);
}

fn change_scene(sim: &mut Sim, scene: &FilePath, args: &Val) -> Outcome<()> {
    let is_named = level::scene_names(sim.registry()).iter().any(|name| **name == **scene);
    let mut name = scene.to_string();
    if !is_named {
        let scripts = sim.resource::<Scripts>();
        name = scripts.unchecked_path(scene);
        level::check_level_name(sim, &scripts.reach_of_caller(), &name)?;
    }
    Ok(level::change_scene(sim, &name, args.to_value())?)
}

fn set_persistent(sim: &mut Sim, entity: Entity, is_persistent: bool) {
    if is_persistent == sim.world.satisfies::<&Persistent>(entity) {
        return;
    }
    if is_persistent {
        let _ = sim.world.insert_one(entity, Persistent::default());
    } else {
        let _ = sim.world.remove_one::<Persistent>(entity);
    }
}
