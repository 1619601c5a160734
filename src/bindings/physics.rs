//! Bodies, characters and queries, for scripts, and the hooks through which scripts hear of meetings.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_physics::{
    BodyAction, CollisionEnter, CollisionExit, CollisionLayer, Contact, Hit, ShapeQuery, SimPhysics, TriggerEnter,
    TriggerExit, Volume, act,
};
use tickstone_script::{
    Api, Fault, FromVal, IntoVal, LayerName, Outcome, Text, Val, any_has_hook, call_hook, call_last_hook, has_hook,
};
use tickstone_data::suggestion;
use tickstone_sim::Sim;

/// Narrows a query: `#{ ignore: [this.entity], layers: ["Walls"], skip_layers: [..], triggers: true }`.
type Filter = BTreeMap<Text, Val>;

pub(super) fn bind(api: &mut Api) {
    bind_bodies(api);
    bind_characters(api);
    bind_queries(api);
}

/// The system that calls the collision and trigger hooks for the step that has just ended.
pub(crate) fn call_hooks(sim: &mut Sim) {
    let entered = sim.events::<CollisionEnter>();
    tell(sim, "on_collision_enter", entered.iter().map(|it| (it.entity, it.other, Some(it.contact))));
    if any_has_hook(sim, "on_collision_stay", 2) {
        call_stay_hooks(sim, &entered);
    }
    tell(sim, "on_collision_exit", sim.events::<CollisionExit>().iter().map(|it| (it.entity, it.other, None)));
    tell(sim, "on_trigger_enter", sim.events::<TriggerEnter>().iter().map(|it| (it.entity, it.other, None)));
    tell(sim, "on_trigger_exit", sim.events::<TriggerExit>().iter().map(|it| (it.entity, it.other, None)));
}

/// Both sides of a meeting hear of it, even if the first to hear destroys the second.
fn tell(sim: &mut Sim, hook: &str, events: impl Iterator<Item = (Entity, Entity, Option<Contact>)>) {
    let mut owed = None;
    for (entity, other, contact) in events {
        let is_owed = owed == Some((entity, other));
        owed = (!is_owed && sim.is_alive(other)).then_some((other, entity));
        if has_hook(sim, entity, hook, 1 + usize::from(contact.is_some())) && (is_owed || sim.is_alive(entity)) {
            match contact {
                Some(contact) => call_last_hook(sim, entity, hook, &[other.into_val(), describe_contact(contact)]),
                None => call_last_hook(sim, entity, hook, &[other.into_val()]),
            }
        }
    }
}

fn call_stay_hooks(sim: &mut Sim, entered: &[CollisionEnter]) {
    let new: BTreeSet<_> = entered.iter().map(|it| (it.entity, it.other)).collect();
    let sides = sim.collisions().flat_map(|(a, b)| [(a, b), (b, a)]);
    let listening = sides.filter(|side| has_hook(sim, side.0, "on_collision_stay", 2) && !new.contains(side));
    for (entity, other) in listening.collect::<Vec<_>>() {
        if let Some(contact) = sim.contact(entity, other) {
            call_hook(sim, entity, "on_collision_stay", &[other.into_val(), describe_contact(contact)]);
        }
    }
}

fn describe_contact(Contact { point, normal, impulse, distance, .. }: Contact) -> Val {
    Val::map([
        ("point", point.into_val()),
        ("normal", normal.into_val()),
        ("impulse", impulse.into_val()),
        ("distance", distance.into_val()),
    ])
}

fn describe_hit(Hit { entity, point, normal, distance, .. }: Hit) -> Val {
    Val::map([
        ("entity", entity.into_val()),
        ("point", point.into_val()),
        ("normal", normal.into_val()),
        ("distance", distance.into_val()),
    ])
}

/// A native that does something with one vector to a body.
fn acting(action: fn(Vec3) -> BodyAction) -> impl Fn(&mut Sim, Entity, Vec3) -> Outcome<()> {
    move |sim, entity, vector| Ok(act(sim, entity, action(vector))?)
}

fn acting_at(action: fn(Vec3, Option<Vec3>) -> BodyAction) -> impl Fn(&mut Sim, Entity, Vec3, Vec3) -> Outcome<()> {
    move |sim, entity, vector, point| Ok(act(sim, entity, action(vector, Some(point)))?)
}

fn bind_bodies(api: &mut Api) {
    api.section("Bodies");
    let doc = "In metres a second. It can be set on a dynamic body or a character.";
    api.property("velocity", doc, |sim: &mut Sim, entity: Entity| sim.velocity(entity))
        .set(acting(BodyAction::SetVelocity));
    let doc = "In radians a second, about the world's axes.";
    api.property("angular_velocity", doc, |sim: &mut Sim, entity: Entity| sim.angular_velocity(entity))
        .set(acting(BodyAction::SetAngularVelocity));
    api.method("apply_force(force)", "Pushes for one tick, in newtons.", acting(|it| BodyAction::Force(it, None)));
    api.method("apply_force(force, point)", "The same, at a point in the world.", acting_at(BodyAction::Force));
    api.method("apply_impulse(impulse)", "Kicks, in newton seconds.", acting(|it| BodyAction::Impulse(it, None)));
    api.method("apply_impulse(impulse, point)", "The same, at a point in the world.", acting_at(BodyAction::Impulse));
    api.method("apply_torque(torque)", "Twists for one tick, in newton metres.", acting(BodyAction::Torque));
    let doc = "Twists at once, in newton metre seconds.";
    api.method("apply_angular_impulse(impulse)", doc, acting(BodyAction::AngularImpulse));
    let doc = "Whether its dynamic body has come to rest.";
    api.property("asleep", doc, |sim: &mut Sim, entity: Entity| sim.is_asleep(entity));
    let doc = "Wakes its dynamic body.";
    api.method("wake()", doc, |sim: &mut Sim, entity: Entity| act(sim, entity, BodyAction::Wake));
    let doc = "Whether the two touch, or a trigger of either holds the other.";
    api.method("touches(other)", doc, |sim: &mut Sim, entity: Entity, other: Entity| {
        sim.overlaps(entity, other) || sim.contact(entity, other).is_some()
    });
    let doc = "Moves its own colliders to a collision layer.";
    api.method("set_collision_layer(layer)", doc, |sim: &mut Sim, entity: Entity, name: LayerName| {
        let mut layer = sim.get::<CollisionLayer>(entity).unwrap_or_default();
        (layer.layer, layer.apply_owned_colliders) = ((*name).into(), true);
        sim.set_collision_layer(entity, layer)
    });
    api.function("gravity()", "In metres a second squared.", |sim: &mut Sim| sim.gravity());
    let doc = "Changes gravity until the next level starts.";
    api.function("set_gravity(gravity)", doc, |sim: &mut Sim, gravity: Vec3| sim.set_gravity(gravity));
}

fn bind_characters(api: &mut Api) {
    api.section("Characters");
    api.method("walk(velocity)", "Walks for this tick, on the ground or in the air.", acting(BodyAction::Walk));
    let doc = "Sets its upward speed, whether or not it is `grounded`.";
    api.method("jump(speed)", doc, |sim: &mut Sim, entity: Entity, speed: f32| {
        act(sim, entity, BodyAction::Jump(speed))
    });
    api.property("grounded", "Whether it stands on something.", |sim: &mut Sim, entity: Entity| {
        sim.is_grounded(entity)
    });
    api.property("ground", "What it stands on.", |sim: &mut Sim, entity: Entity| sim.ground(entity));
}

fn bind_queries(api: &mut Api) {
    const FILTERED: &str = "The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.";
    api.section("Rays, casts and overlaps");

    let doc = "The first shape or block on a ray: its `entity`, `point`, `normal` and `distance`, or `()`. \
               Triggers, and shapes that the ray starts inside, do not count.";
    api.function("raycast(origin, direction, max)", doc, |sim: &mut Sim, origin: Vec3, direction: Vec3, max: f32| {
        raycast(sim, origin, direction, max, Filter::new())
    });
    api.function("raycast(origin, direction, max, filter)", FILTERED, raycast);

    api.function(
        "cast_sphere(origin, radius, direction, max)",
        "Like `raycast`, for a moving ball.",
        |sim: &mut Sim, origin: Vec3, radius: f32, direction: Vec3, max: f32| {
            cast_sphere(sim, origin, radius, direction, max, Filter::new())
        },
    );
    api.function("cast_sphere(origin, radius, direction, max, filter)", FILTERED, cast_sphere);
    api.function(
        "cast_box(origin, size, direction, max)",
        "Like `raycast`, for a moving box that lies along the world's axes.",
        |sim: &mut Sim, origin: Vec3, size: Vec3, direction: Vec3, max: f32| {
            cast_box(sim, origin, size, direction, max, Filter::new())
        },
    );
    api.function("cast_box(origin, size, direction, max, filter)", FILTERED, cast_box);

    let doc = "The entities that have a solid shape or a block in a ball.";
    api.function("overlap_sphere(center, radius)", doc, |sim: &mut Sim, center: Vec3, radius: f32| {
        overlap_sphere(sim, center, radius, Filter::new())
    });
    api.function("overlap_sphere(center, radius, filter)", FILTERED, overlap_sphere);
    let doc = "Like `overlap_sphere`, for a box that lies along the world's axes.";
    api.function("overlap_box(center, size)", doc, |sim: &mut Sim, center: Vec3, size: Vec3| {
        overlap_box(sim, center, size, Filter::new())
    });
    api.function("overlap_box(center, size, filter)", FILTERED, overlap_box);
}

fn raycast(sim: &mut Sim, origin: Vec3, direction: Vec3, max: f32, filter: Filter) -> Outcome<Option<Val>> {
    ask(sim, &filter, |query| query.raycast(origin, direction, max).map(describe_hit))
}

fn cast_sphere(
    sim: &mut Sim,
    from: Vec3,
    radius: f32,
    direction: Vec3,
    max: f32,
    filter: Filter,
) -> Outcome<Option<Val>> {
    ask(sim, &filter, |query| query.cast(Volume::Sphere(radius), from, direction, max).map(describe_hit))
}

fn cast_box(sim: &mut Sim, from: Vec3, size: Vec3, direction: Vec3, max: f32, filter: Filter) -> Outcome<Option<Val>> {
    ask(sim, &filter, |query| query.cast(Volume::Box(size, Quat::IDENTITY), from, direction, max).map(describe_hit))
}

fn overlap_sphere(sim: &mut Sim, center: Vec3, radius: f32, filter: Filter) -> Outcome<Vec<Entity>> {
    ask(sim, &filter, |query| query.overlapping(Volume::Sphere(radius), center))
}

fn overlap_box(sim: &mut Sim, center: Vec3, size: Vec3, filter: Filter) -> Outcome<Vec<Entity>> {
    ask(sim, &filter, |query| query.overlapping(Volume::Box(size, Quat::IDENTITY), center))
}

/// Puts a filtered query. What it would report becomes the script's error, which has the script's file and line.
fn ask<T>(sim: &Sim, filter: &Filter, question: impl FnOnce(ShapeQuery) -> T) -> Outcome<T> {
    let ignored: Vec<Option<Entity>> = filter.get("ignore").map_or(Ok(Vec::new()), |it| one_or_many("ignore", it))?;
    let ignored: Vec<Entity> = ignored.into_iter().flatten().collect();
    let mistake = std::cell::Cell::new(None);
    let mut query = sim.shapes().ignoring(&ignored).keeping_mistakes(&mistake);
    for (key, value) in filter {
        query = match (key.as_str(), value) {
            ("ignore", _) | ("triggers", Val::Bool(false)) => query,
            ("triggers", Val::Bool(true)) => query.with_triggers(),
            ("triggers", _) => return Err(format!("`triggers` must be true or false, but is {value}").into()),
            ("layers", _) => query.on_layers(one_or_many::<String>(key, value)?)?,
            ("skip_layers", _) => query.skipping_layers(one_or_many::<String>(key, value)?)?,
            (key, _) => {
                let help = suggestion(key, "keys", ["ignore", "layers", "skip_layers", "triggers"]);
                return Err(Fault::new(format!("a filter has no key `{key}`")).help(help));
            }
        };
    }
    let answer = question(query);
    mistake.into_inner().map_or(Ok(answer), |mistake| Err(mistake.into()))
}

fn one_or_many<T: FromVal>(key: &str, value: &Val) -> Outcome<Vec<T>> {
    let found = value.to().or_else(|| value.to().map(|one| vec![one]));
    found.ok_or_else(|| format!("`{key}` must be {}, or an array of them, but is {value}", T::TYPE).into())
}
