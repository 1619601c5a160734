//! Assemblies, scenes, visibility and lamps, for scripts.

use glam::Vec3;
use hecs::{Component, Entity};
use tickstone_assets::{MeshRef, path};
use tickstone_appearance::{Light, Surface};
use tickstone_level::{self as level, Assembly, Persistent, Scene, SimLevel};
use tickstone_script::{Api, Color, Fault, FilePath, Outcome, Val};
use tickstone_data::Value;
use tickstone_sim::{Children, Sim};

pub(super) fn bind(api: &mut Api) {
    bind_assemblies(api);
    bind_scenes(api);
    bind_looks(api);
}

fn bind_assemblies(api: &mut Api) {
    api.section("Assemblies");
    let doc = "Adds a manifest or a model, and gives its only top entity, or else a new root above them all.";
    api.function("create(path, position)", doc, |sim: &mut Sim, file: FilePath, position: Vec3| {
        create(sim, &file, position, &Val::Unit, Sim::instantiate)
    });
    let doc = "The same, with a map of any of `parent`, `rotation` and `overrides`.";
    api.function("create(path, position, options)", doc, |sim: &mut Sim, file: FilePath, at: Vec3, options: Val| {
        create(sim, &file, at, &options, Sim::instantiate)
    });
    let doc = "Gives an empty root now, and adds the assembly under it when its files have loaded.";
    api.function("create_later(path, position)", doc, |sim: &mut Sim, file: FilePath, position: Vec3| {
        create(sim, &file, position, &Val::Unit, Sim::instantiate_later)
    });
    let doc = "The same, with the options of `create`.";
    api.function(
        "create_later(path, position, options)",
        doc,
        |sim: &mut Sim, file: FilePath, at: Vec3, options: Val| {
            create(sim, &file, at, &options, Sim::instantiate_later)
        },
    );
    let doc = "Whether it is a root from `create_later` that is still empty.";
    api.property("awaited", doc, |sim: &mut Sim, root: Entity| sim.is_awaited(root));
}

type Instantiate = fn(&mut Sim, &Assembly) -> Result<Entity, tickstone_data::Diagnostic>;

fn create(sim: &mut Sim, file: &FilePath, position: Vec3, options: &Val, instantiate: Instantiate) -> Outcome<Entity> {
    file.resolve(sim)?;
    // The name stays as it was written, for the game's resolver.
    let beside_level = FilePath("level".into()).resolve(sim)?;
    let mut assembly = Assembly::new(file).in_folder(path::folder(&beside_level)).at(position);
    let options = options.to_value();
    if !options.is_null() && options.as_map().is_none() {
        return Err(
            Fault::new(format!("the options are {options}")).help("give a map, such as #{ parent: this.entity }")
        );
    }
    for (name, value) in options.as_map().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        assembly = match (&**name, value) {
            ("parent", &Value::Entity(parent)) => assembly.under(parent),
            ("rotation", &Value::Quat(rotation)) => assembly.with_rotation(rotation.normalize()),
            ("overrides", Value::Map(_)) => {
                check_overrides(sim, value).map(|()| assembly.with_overrides(value.clone()))?
            }
            _ => {
                let help = "the options are `parent`, an entity; `rotation`, a rotation; and `overrides`, a map";
                return Err(Fault::new(format!("`{name}: {value}` is not an option")).help(help));
            }
        };
    }
    Ok(instantiate(sim, &assembly)?)
}

/// Holds overrides to the rules for a script's other arguments: numbers are finite, and files are inside the game.
fn check_overrides(sim: &Sim, value: &Value) -> Outcome<()> {
    if let Some(file) = value.get("file").and_then(Value::as_str) {
        FilePath(file.into()).resolve(sim)?;
    }
    let is_finite = match value {
        Value::Map(map) => return map.values().try_for_each(|member| check_overrides(sim, member)),
        Value::List(items) => return items.iter().try_for_each(|item| check_overrides(sim, item)),
        Value::Float(number) => number.is_finite(),
        Value::Vec2(vector) => vector.is_finite(),
        Value::Vec3(vector) => vector.is_finite(),
        Value::Quat(rotation) => rotation.is_finite(),
        _ => true,
    };
    if is_finite { Ok(()) } else { Err(Fault::new(format!("an override is {value}")).help("give finite numbers")) }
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
    api.function("scene_name()", "The name of the scene, or its path from the game's folder.", |sim: &mut Sim| {
        sim.resource::<Scene>().name.clone()
    });
    api.function("scene_args()", "What `change_scene` was given for this scene.", |sim: &mut Sim| {
        Val::from_value(&sim.resource::<Scene>().args)
    });
    api.function("is_loading()", "Whether the old scene has gone and the new one has not started.", |sim: &mut Sim| {
        sim.resource::<Scene>().is_loading()
    });
    api.function("load_progress()", "How much of the latest load is done, from 0 to 1.", |sim: &mut Sim| {
        sim.resource::<Scene>().progress
    });
    api.function("load_errors()", "What failed in the latest load, as a list of strings.", |sim: &mut Sim| {
        sim.resource::<Scene>().errors.clone()
    });
    let doc = "Whether it, and all under it, stays when the scene changes.";
    api.property("persistent", doc, |sim: &mut Sim, entity: Entity| sim.world.satisfies::<&Persistent>(entity))
        .set(|sim: &mut Sim, entity: Entity, on: bool| mark::<Persistent>(sim, entity, on));
}

fn change_scene(sim: &mut Sim, scene: &FilePath, args: &Val) -> Outcome<()> {
    let is_named = level::scene_names(sim.registry()).iter().any(|name| **name == **scene);
    let name = if is_named { scene.to_string() } else { scene.resolve(sim)? };
    Ok(level::change_scene(sim, &name, args.to_value())?)
}

fn bind_looks(api: &mut Api) {
    api.section("Visibility, colour and lamps");
    let doc = "Whether it is shown. Hiding it hides all under it, lamps and cameras too; physics and scripts go on.";
    api.property("visible", doc, |sim: &mut Sim, entity: Entity| !sim.world.satisfies::<&level::Hidden>(entity))
        .set(|sim: &mut Sim, entity: Entity, on: bool| mark::<level::Hidden>(sim, entity, !on));

    let doc = "The base colour that replaces its meshes' own, or `()` for none.";
    api.property("color", doc, |sim: &mut Sim, entity: Entity| surface(sim, entity).color.map(Color)).set(
        |sim: &mut Sim, entity: Entity, color: Option<Color>| {
            paint(sim, entity, |it| it.color = color.map(|own| own.0))
        },
    );
    let doc = "The light that its meshes give off, or `()` for their own.";
    api.property("emissive", doc, |sim: &mut Sim, entity: Entity| surface(sim, entity).emissive.map(opaque)).set(
        |sim: &mut Sim, entity: Entity, color: Option<Color>| {
            paint(sim, entity, |it| it.emissive = color.map(|own| own.0.truncate()))
        },
    );

    api.property("light_color", "The colour of the lamp at or under it.", |sim: &mut Sim, entity: Entity| {
        with_lamp(sim, entity, |lamp| opaque(lamp.color))
    })
    .set(|sim: &mut Sim, entity: Entity, color: Color| {
        with_lamp(sim, entity, |lamp| lamp.color = color.0.truncate().max(Vec3::ZERO))
    });
    api.property("light_energy", "Its lamp's watts, or a sun's strength.", |sim: &mut Sim, entity: Entity| {
        with_lamp(sim, entity, |lamp| lamp.energy)
    })
    .set(|sim: &mut Sim, entity: Entity, energy: f32| {
        not_negative("light_energy", energy).and_then(|()| with_lamp(sim, entity, |lamp| lamp.energy = energy))
    });
    api.property(
        "light_range",
        "The metres that its lamp reaches; 0 follows the energy.",
        |sim: &mut Sim, entity: Entity| with_lamp(sim, entity, |lamp| lamp.range),
    )
    .set(|sim: &mut Sim, entity: Entity, range: f32| {
        not_negative("light_range", range).and_then(|()| with_lamp(sim, entity, |lamp| lamp.range = range))
    });
    api.property("light_enabled", "Switches its lamp, and leaves it visible.", |sim: &mut Sim, entity: Entity| {
        with_lamp(sim, entity, |lamp| lamp.enabled)
    })
    .set(|sim: &mut Sim, entity: Entity, on: bool| with_lamp(sim, entity, |lamp| lamp.enabled = on));
}

/// Adds or removes a component that has no fields.
fn mark<T: Component + Default>(sim: &mut Sim, entity: Entity, on: bool) {
    match (on, sim.world.satisfies::<&T>(entity)) {
        (true, false) => _ = sim.world.insert_one(entity, T::default()),
        (false, true) => _ = sim.world.remove_one::<T>(entity),
        _ => {}
    }
}

/// The usual case, which needs no list of meshes. A script may colour an entity in every tick.
fn is_lone_mesh(sim: &Sim, entity: Entity) -> bool {
    sim.world.satisfies::<&MeshRef>(entity) && !sim.world.satisfies::<&Children>(entity)
}

fn surface(sim: &Sim, entity: Entity) -> Surface {
    let first = if is_lone_mesh(sim, entity) { Some(entity) } else { sim.meshes_of(entity).first().copied() };
    first.and_then(|mesh| sim.get(mesh)).unwrap_or_default()
}

fn paint(sim: &mut Sim, entity: Entity, change: impl Fn(&mut Surface)) -> Outcome<()> {
    let listed;
    let meshes = if is_lone_mesh(sim, entity) {
        &[entity][..]
    } else {
        listed = sim.meshes_of(entity);
        &listed
    };
    if meshes.is_empty() {
        return Err(Fault::new(format!("entity {} has no mesh to colour", sim.label(entity))).help("give it a MODEL"));
    }
    for &mesh in meshes {
        let mut surface = sim.get(mesh).unwrap_or_default();
        change(&mut surface);
        sim.set(mesh, surface);
    }
    Ok(())
}

fn with_lamp<R>(sim: &mut Sim, entity: Entity, work: impl FnOnce(&mut Light) -> R) -> Outcome<R> {
    let lamp = sim.lamp_of(entity).and_then(|lamp| sim.world.get::<&mut Light>(lamp).ok());
    let none =
        || Fault::new(format!("entity {} has no lamp", sim.label(entity))).help("give it a `light` in the level");
    lamp.map(|mut lamp| work(&mut lamp)).ok_or_else(none)
}

fn not_negative(name: &str, value: f32) -> Outcome<()> {
    if value < 0.0 { Err(Fault::new(format!("{name} cannot be {value}")).help("give 0 or more")) } else { Ok(()) }
}

fn opaque(color: Vec3) -> Color {
    Color(color.extend(1.0))
}
