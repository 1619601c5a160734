//! Markers, particles and highlights, for local scripts.

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_assets::{Shape, gate};
use tickstone_data::suggestion;
use tickstone_level::Assembly;
use tickstone_script::{Api, Color, Fault, FilePath, HandleType, Outcome, Scripts, Text, Val};
use tickstone_sim::Sim;

use crate::bindings::ui::display_text;
use crate::local::{Local, Marker, OwnEntity};

const SHAPES: [(&str, Shape); 5] = [
    ("box", Shape::Box),
    ("sphere", Shape::Sphere),
    ("capsule", Shape::Capsule),
    ("cylinder", Shape::Cylinder),
    ("plane", Shape::Plane),
];

/// The memory of a highlight until the frame ends.
const HIGHLIGHT_BYTES: usize = 24;

impl HandleType for Marker {
    const NAME: &'static str = "Marker";
    type Data = i64;

    fn pack(self) -> i64 {
        self.0.0
    }

    fn unpack(number: i64) -> Self {
        Self(OwnEntity(number))
    }
}

pub(super) fn bind(api: &mut Api) {
    api.section("Markers and highlights");
    let doc = "Outlines its meshes, and those below it, for this player and in this frame only.";
    let highlight = |game: &Sim, local: &mut Local, entity: Entity, color: Color| {
        game.charge_memory(HIGHLIGHT_BYTES);
        local.highlight(entity, color.0);
    };
    api.method("highlight(color)", doc, Local::native(highlight));

    bind_constructors(api);
    bind_properties(api);
    bind_methods(api);
}

fn bind_constructors(api: &mut Api) {
    let doc = "Adds an unlit \"box\", \"sphere\", \"capsule\", \"cylinder\" or \"plane\" that only this player sees.";
    api.function("add_marker(shape, position)", doc, Local::native(add_shape));
    let doc = "The same for text, which faces the camera.";
    let add_text = |game: &Sim, local: &mut Local, text: Val, position: Vec3| {
        local.add_text_marker(&charged_text(game, &text), position).id()
    };
    api.function("add_text_marker(text, position)", doc, Local::native(add_text));
    api.function("add_model_marker(path, position)", "The same for a model, or the looks of a manifest.", add_model);

    let doc = "Plays a particle file for this player. Its marker goes when the effect ends.";
    let play = |_: &Sim, own: &mut Sim, file: FilePath, position: Vec3| -> Outcome<Marker> {
        let file = fetched(own, &file)?;
        Ok(Local::new(own).play_particles(&file, position)?.id())
    };
    api.function("play_particles(file, position)", doc, play);
    let doc = "The same, with so many particles at once in place of what the file emits.";
    let burst = |_: &Sim, own: &mut Sim, file: FilePath, position: Vec3, count: u32| -> Outcome<Marker> {
        let file = fetched(own, &file)?;
        Ok(Local::new(own).play_burst(&file, position, count)?.id())
    };
    api.function("play_burst(file, position, count)", doc, burst);
}

/// Registers a property of markers, given the names of its two methods in Rust.
macro_rules! property {
    ($api:ident, $name:literal, $type:ty, $get:ident, $set:ident, $doc:literal) => {
        let get = |_: &Sim, local: &mut Local, marker: Marker| local.marker(marker).$get();
        let set = |_: &Sim, local: &mut Local, marker: Marker, value: $type| _ = local.marker(marker).$set(value);
        $api.property($name, $doc, Local::native(get)).set(Local::native(set));
    };
}

fn bind_properties(api: &mut Api) {
    property!(api, "position", Vec3, position, set_position, "In the world, or from the entity that it follows.");
    property!(api, "rotation", Quat, rotation, set_rotation, "In the world.");
    property!(api, "scale", Vec3, scale, set_scale, "It applies to its text too.");
    property!(api, "visible", bool, is_visible, set_visible, "Whether it is shown.");

    let doc = "The colour of its meshes, or of its text if it has none. An alpha below 1 makes a ghost of it.";
    let get =
        |_: &Sim, local: &mut Local, marker: Marker| local.marker(marker).color().map(|color| Color(color.into()));
    let set = |_: &Sim, local: &mut Local, marker: Marker, color: Color| _ = local.marker(marker).set_color(color.0);
    api.property("color", doc, Local::native(get)).cost(500).set(Local::native(set));

    let get = |_: &Sim, local: &mut Local, marker: Marker| local.marker(marker).text();
    let set = |game: &Sim, local: &mut Local, marker: Marker, text: Val| {
        local.marker(marker).set_text(&charged_text(game, &text));
    };
    api.property("text", "What it says.", Local::native(get)).set(Local::native(set));

    let exists = |_: &Sim, local: &mut Local, marker: Marker| local.marker(marker).exists();
    api.property("exists", "Whether it has not gone yet. Changes to one that has do nothing.", Local::native(exists));
}

fn bind_methods(api: &mut Api) {
    let doc = "Keeps it where an entity is drawn. It is hidden while that is, and goes when that does.";
    let follow = |_: &Sim, local: &mut Local, marker: Marker, entity: Entity| {
        local.marker(marker).follow(entity, Vec3::ZERO);
    };
    api.method("follow(entity)", doc, Local::native(follow));
    let follow = |_: &Sim, local: &mut Local, marker: Marker, entity: Entity, offset: Vec3| {
        local.marker(marker).follow(entity, offset);
    };
    api.method("follow(entity, offset)", "The same, at an offset along the world's axes.", Local::native(follow));
    let stop = |_: &Sim, local: &mut Local, marker: Marker| _ = local.marker(marker).stop_following();
    api.method("stop_following()", "Leaves it where it was last drawn.", Local::native(stop));

    let remove = |_: &Sim, local: &mut Local, marker: Marker| local.marker(marker).remove();
    api.method("remove()", "Removes it. Its particles live on.", Local::native(remove)).cost(500);
    let expire =
        |_: &Sim, local: &mut Local, marker: Marker, seconds: f32| _ = local.marker(marker).remove_after(seconds);
    api.method("remove_after(seconds)", "Removes it after so many real seconds.", Local::native(expire));
}

fn add_shape(_: &Sim, local: &mut Local, name: Text, position: Vec3) -> Outcome<Marker> {
    match SHAPES.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
        Some(&(_, shape)) => Ok(local.add_marker(shape, position).id()),
        None => {
            let help = suggestion(&name, "shapes", SHAPES.map(|(known, _)| known));
            Err(Fault::new(format!("there is no shape \"{name}\"")).help(help))
        }
    }
}

fn add_model(_: &Sim, own: &mut Sim, file: FilePath, position: Vec3) -> Outcome<Marker> {
    let scripts = own.resource::<Scripts>();
    let assembly =
        Assembly::new(&file).in_folder(&scripts.unchecked_path("")).within(own, &scripts.reach_of_caller())?;
    Ok(Local::new(own).add_assembly_marker(assembly, position)?.id())
}

/// The file's path from the game's root, once it has passed the gate and is at hand.
fn fetched(own: &Sim, file: &FilePath) -> Outcome<String> {
    let path = file.resolve(own)?;
    gate::fetch(own, &path);
    Ok(path)
}

fn charged_text(game: &Sim, value: &Val) -> String {
    let text = display_text(value);
    game.charge_memory(text.len());
    text
}
