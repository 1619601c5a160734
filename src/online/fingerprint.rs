//! What two builds must have in common to play together, and how to say what differs. It knows nothing of packets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickstone_assets::content_hash;
use tickstone_data::Value;
use tickstone_sim::Registry;

use crate::game::Game;

/// The service that holds what [`Game::version`] was given.
struct GameVersion(String);

impl Game {
    /// Names this version of the game, such as "1.2". In network play, a peer with another version is refused.
    ///
    /// Peers compare their types, systems and files anyway. Set this so that a change to what a system does shows too.
    pub fn version(self, version: &str) -> Self {
        let version = version.to_owned();
        self.register(move |registry| {
            registry.service(GameVersion(version.clone()));
        })
    }
}

/// A game's version, types and systems. Nothing in it depends on a cargo feature, the target or the profile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    version: Option<String>,
    /// By how messages name each, such as `the component "Health"`.
    types: BTreeMap<String, Shape>,
    /// In the order of a tick, such as `` `walk` in Update ``.
    systems: Vec<String>,
}

/// The path and the kind of every value in a type, in the order of its fields, which hashes depend on.
type Shape = Vec<(String, String)>;

impl Fingerprint {
    pub(super) fn of(registry: &Registry) -> Self {
        let mut types = BTreeMap::new();
        for (noun, shapes) in [
            ("component", registry.component_shapes()),
            ("resource", registry.resource_shapes()),
            ("command", registry.command_shapes()),
        ] {
            for (key, schema) in shapes {
                let mut shape = Shape::new();
                add_fields(&schema, "", &mut shape);
                if key.starts_with("tickstone.") {
                    // The engine's types are large, and which of their fields differs is of no use to a player.
                    shape = vec![(String::new(), format!("{:016x}", content_hash(schema.to_string().as_bytes())))];
                }
                types.insert(format!("the {noun} \"{key}\""), shape);
            }
        }

        let mut systems = Vec::new();
        for (stage, name) in registry.systems() {
            // How generic arguments and closures are spelt is up to the compiler's version.
            let function = name.split(['<', '{']).next().unwrap_or(name).trim_end_matches("::");
            systems.push(format!("`{function}` in {stage:?}"));
        }
        let version = registry.try_service::<GameVersion>().map(|version| version.0.clone());
        Self { version, types, systems }
    }

    /// The first thing in which the games of a host and a guest differ, in words that serve both.
    pub(super) fn difference(host: &Self, guest: &Self) -> Option<String> {
        if host.version != guest.version {
            let [host, guest] = [host, guest].map(|side| match &side.version {
                Some(version) => format!("version \"{version}\""),
                None => "no version".to_owned(),
            });
            return Some(format!("the host's game has {host}, and the guest's {guest}"));
        }

        for (name, host_shape) in &host.types {
            let Some(guest_shape) = guest.types.get(name) else { return Some(format!("only the host has {name}")) };
            if let Some(difference) = shape_difference(host_shape, guest_shape) {
                return Some(format!("{name} differs: {difference}"));
            }
        }
        if let Some(name) = guest.types.keys().find(|name| !host.types.contains_key(*name)) {
            return Some(format!("only the guest has {name}"));
        }
        list_difference("system", &host.systems, &guest.systems)
    }
}

/// Adds the value that the JSON Schema describes, and then all that it holds.
fn add_fields(schema: &Value, path: &str, shape: &mut Shape) {
    let mut kind = schema.get("type").map_or("anything".to_owned(), Value::to_string);
    if let Some(choices) = schema.at(&"anyOf[0].enum".into()) {
        kind = format!("one of {choices}");
    } else if let Some(length) = schema.get("maxItems") {
        kind = format!("{kind} of {length}");
    }
    shape.push((path.to_owned(), kind.replace('"', "")));

    if let Some(fields) = schema.get("properties").and_then(Value::as_map) {
        for (name, field) in fields {
            let separator = if path.is_empty() { "" } else { "." };
            add_fields(field, &format!("{path}{separator}{name}"), shape);
        }
    }
    for members in ["items", "additionalProperties"] {
        if let Some(member @ Value::Map(_)) = schema.get(members) {
            add_fields(member, &format!("{path}[]"), shape);
        }
    }
}

fn shape_difference(host: &Shape, guest: &Shape) -> Option<String> {
    for ((host_path, host_kind), (guest_path, guest_kind)) in host.iter().zip(guest) {
        if host_path == guest_path && host_kind != guest_kind {
            let subject = if host_path.is_empty() { "it".to_owned() } else { format!("`{host_path}`") };
            return Some(format!("{subject} is {host_kind} on the host, and {guest_kind} on the guest"));
        }
    }
    let [host, guest]: [Vec<String>; 2] =
        [host, guest].map(|shape| shape.iter().map(|(path, _)| format!("`{path}`")).collect());
    list_difference("field", &host, &guest)
}

/// Names what one side has more of, or else the first place where the order differs.
fn list_difference(noun: &str, host: &[String], guest: &[String]) -> Option<String> {
    let mut surplus_on_host: BTreeMap<&str, i64> = BTreeMap::new();
    for (items, step) in [(host, 1), (guest, -1)] {
        for item in items {
            *surplus_on_host.entry(item).or_default() += step;
        }
    }

    let mut extras = Vec::new();
    for (side, items, sign) in [("host", host, 1), ("guest", guest, -1)] {
        if let Some(item) = items.iter().find(|item| surplus_on_host[item.as_str()].signum() == sign) {
            extras.push(format!("only the {side} has the {noun} {item}"));
        }
    }
    if !extras.is_empty() {
        return Some(extras.join(", and "));
    }

    let (first, second) = host.iter().zip(guest).find(|(on_host, on_guest)| on_host != on_guest)?;
    Some(format!("the {noun} {first} comes before {second} on the host, and after it on the guest"))
}

#[cfg(test)]
mod tests {
    use tickstone_assets::Assets;
    use tickstone_sim::{Sim, Stage, State};

    use super::*;

    fn difference(host: Game, guest: Game) -> String {
        let [host, guest] =
            [host, guest].map(|game| Fingerprint::of(&game.build_registry(Assets::memory::<&str, &str>([]), None)));
        Fingerprint::difference(&host, &guest).unwrap_or_default()
    }

    macro_rules! stored {
        ($($item:item)*) => {$(
            #[derive(Clone, Serialize, Deserialize)]
            $item
        )*};
    }

    stored! {
        struct Hearts { count: u32, moods: Vec<Mood> }
        struct Twin { count: u32, moods: Vec<Mood> }
        struct Halves { count: f32, moods: Vec<Mood> }
        struct Swapped { moods: Vec<Mood>, count: u32 }
        struct Shielded { count: u32, moods: Vec<Mood>, shield: bool }
        struct Moody { count: u32, moods: Vec<MoreMoods> }
        enum Mood { Calm }
        enum MoreMoods { Calm, Angry }
    }

    fn health<T: State + hecs::Component>() -> Game {
        Game::new().component::<T>("Health")
    }

    #[test]
    fn types_are_compared_by_registered_name_and_shape() {
        assert_eq!(difference(health::<Hearts>(), health::<Twin>()), "");
        assert_eq!(difference(health::<Hearts>(), Game::new()), "only the host has the component \"Health\"");
        assert_eq!(
            difference(Game::new(), Game::new().resource::<u8>("Score")),
            "only the guest has the resource \"Score\""
        );
        for (guest, expected) in [
            (health::<Halves>(), "`count` is integer on the host, and number on the guest"),
            (health::<Swapped>(), "the field `count` comes before `moods` on the host, and after it on the guest"),
            (health::<Shielded>(), "only the guest has the field `shield`"),
            (health::<Moody>(), "`moods[]` is one of [Calm] on the host, and one of [Calm, Angry] on the guest"),
        ] {
            assert_eq!(difference(health::<Hearts>(), guest), format!("the component \"Health\" differs: {expected}"));
        }
        assert_eq!(
            difference(Game::new().event::<Hearts>("Hit"), Game::new().event::<Shielded>("Hit")),
            "the resource \"Hit events\" differs: only the guest has the field `shield`"
        );
        assert_eq!(
            difference(Game::new().player_command::<Hearts>("Heal"), Game::new().player_command::<Shielded>("Heal")),
            "the command \"Heal\" differs: only the guest has the field `shield`"
        );
    }

    #[test]
    fn systems_are_compared_by_name_stage_and_order() {
        fn walk(_: &mut Sim) {}
        fn fight(_: &mut Sim) {}
        let host = || Game::new().system(walk).system(fight);
        assert_eq!(difference(host(), host()), "");
        assert_eq!(difference(host(), host().system(walk)), "only the guest has the system `walk` in Update");
        assert_eq!(
            difference(host(), Game::new().system(walk).system_in(Stage::Late, fight)),
            "only the host has the system `fight` in Update, and only the guest has the system `fight` in Late"
        );
        assert_eq!(
            difference(host(), Game::new().system(fight).system(walk)),
            "the system `walk` in Update comes before `fight` in Update on the host, and after it on the guest"
        );
    }

    #[test]
    fn versions_must_be_equal() {
        let version = |name| Game::new().version(name);
        assert_eq!(difference(version("1.2"), version("1.2")), "");
        assert_eq!(
            difference(version("1.2"), Game::new()),
            "the host's game has version \"1.2\", and the guest's no version"
        );
    }
}
