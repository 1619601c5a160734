//! Visibility, colours and lights, for scripts.

use glam::Vec3;
use hecs::{Entity, RefMut};
use tickstone_appearance::{Hidden, Light, Surface};
use tickstone_assets::MeshRef;
use tickstone_level::SimLevel;
use tickstone_script::{Api, Color, Fault, Outcome};
use tickstone_sim::{Children, Sim};

pub(super) fn bind(api: &mut Api) {
    api.section("Visibility, colour and lights");
    let doc = "Whether it is shown. Hiding it hides all under it, lights and cameras too; physics and scripts go on.";
    api.property("visible", doc, is_visible).set(set_visible);

    let doc = "The base colour that replaces its meshes' own, or `()` for none.";
    api.property("color", doc, |sim: &Sim, entity: Entity| surface_of(sim, entity).color.map(Color)).set(set_color);
    let doc = "The light that its meshes give off, or `()` for their own.";
    api.property("emissive", doc, |sim: &Sim, entity: Entity| surface_of(sim, entity).emissive.map(opaque))
        .set(set_emissive);

    let doc = "The colour of the light at or under it.";
    api.property("light_color", doc, |sim: &Sim, entity: Entity| {
        light_of(sim, entity).map(|light| opaque(light.color))
    })
    .set(set_light_color);
    let doc = "Its light's watts, or a sun's strength.";
    api.property("light_energy", doc, |sim: &Sim, entity: Entity| light_of(sim, entity).map(|light| light.energy))
        .set(set_light_energy);
    let doc = "The metres that its light reaches; 0 follows the energy.";
    api.property("light_range", doc, |sim: &Sim, entity: Entity| light_of(sim, entity).map(|light| light.range))
        .set(set_light_range);
    let doc = "Switches its light, and leaves it visible.";
    api.property("light_enabled", doc, |sim: &Sim, entity: Entity| light_of(sim, entity).map(|light| light.enabled))
        .set(set_light_enabled);
}

/// Only the entity's own flag counts here, and not those of its ancestors.
fn is_visible(sim: &Sim, entity: Entity) -> bool {
    !sim.world.satisfies::<&Hidden>(entity)
}

fn set_visible(sim: &mut Sim, entity: Entity, visible: bool) {
    if visible == is_visible(sim, entity) {
        return;
    }
    if visible {
        let _ = sim.world.remove_one::<Hidden>(entity);
    } else {
        let _ = sim.world.insert_one(entity, Hidden::default());
    }
}

fn set_color(sim: &mut Sim, entity: Entity, color: Option<Color>) -> Outcome<()> {
    edit_surfaces(sim, entity, |surface| surface.color = color.map(|color| color.0))
}

fn set_emissive(sim: &mut Sim, entity: Entity, color: Option<Color>) -> Outcome<()> {
    edit_surfaces(sim, entity, |surface| surface.emissive = color.map(|color| color.0.truncate()))
}

/// The usual case. It needs no list of meshes, so a script can colour such an entity in every tick without allocating.
fn is_lone_mesh(sim: &Sim, entity: Entity) -> bool {
    sim.world.satisfies::<&MeshRef>(entity) && !sim.world.satisfies::<&Children>(entity)
}

/// The surface of the entity's first mesh.
fn surface_of(sim: &Sim, entity: Entity) -> Surface {
    let first_mesh = if is_lone_mesh(sim, entity) { Some(entity) } else { sim.meshes_of(entity).first().copied() };
    first_mesh.and_then(|mesh| sim.get(mesh)).unwrap_or_default()
}

/// Changes the surface of each of the entity's meshes.
fn edit_surfaces(sim: &mut Sim, entity: Entity, change: impl Fn(&mut Surface)) -> Outcome<()> {
    if is_lone_mesh(sim, entity) {
        edit_surface(sim, entity, &change);
        return Ok(());
    }

    let meshes = sim.meshes_of(entity);
    if meshes.is_empty() {
        return Err(Fault::new(format!("entity {} has no mesh to colour", sim.label(entity))).help("give it a MODEL"));
    }
    for mesh in meshes {
        edit_surface(sim, mesh, &change);
    }
    Ok(())
}

fn edit_surface(sim: &mut Sim, mesh: Entity, change: &impl Fn(&mut Surface)) {
    let mut surface = sim.get(mesh).unwrap_or_default();
    change(&mut surface);
    sim.set(mesh, surface);
}

/// The light at or under `entity`.
fn light_of(sim: &Sim, entity: Entity) -> Outcome<RefMut<'_, Light>> {
    if let Some(holder) = sim.lamp_of(entity)
        && let Ok(light) = sim.world.get::<&mut Light>(holder)
    {
        return Ok(light);
    }
    Err(Fault::new(format!("entity {} has no light", sim.label(entity))).help("give it a `light` in the level"))
}

fn set_light_color(sim: &mut Sim, entity: Entity, color: Color) -> Outcome<()> {
    light_of(sim, entity)?.color = color.0.truncate().max(Vec3::ZERO);
    Ok(())
}

fn set_light_energy(sim: &mut Sim, entity: Entity, energy: f32) -> Outcome<()> {
    check_not_negative("light_energy", energy)?;
    light_of(sim, entity)?.energy = energy;
    Ok(())
}

fn set_light_range(sim: &mut Sim, entity: Entity, range: f32) -> Outcome<()> {
    check_not_negative("light_range", range)?;
    light_of(sim, entity)?.range = range;
    Ok(())
}

fn set_light_enabled(sim: &mut Sim, entity: Entity, enabled: bool) -> Outcome<()> {
    light_of(sim, entity)?.enabled = enabled;
    Ok(())
}

fn check_not_negative(name: &str, value: f32) -> Outcome<()> {
    if value < 0.0 {
        return Err(Fault::new(format!("{name} cannot be {value}")).help("give 0 or more"));
    }
    Ok(())
}

fn opaque(color: Vec3) -> Color {
    Color(color.extend(1.0))
}
