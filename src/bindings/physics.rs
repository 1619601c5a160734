//! Bodies, characters and queries, for scripts, and the collision and trigger hooks.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_data::suggestion;
use tickstone_physics::{
    BodyAction, CollisionEnter, CollisionExit, CollisionLayer, Contact, Hit, ShapeQuery, SimPhysics, TriggerEnter,
    TriggerExit, Volume, act,
};
use tickstone_script::{
    Api, Fault, FromVal, IntoVal, LayerName, Outcome, Text, Val, any_has_hook, call_hook, call_last_hook, has_hook,
};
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
    let mut hook = PairHook::new("on_collision_enter");
    for event in &entered {
        hook.call(sim, event.entity, event.other, Some(event.contact));
    }

    if any_has_hook(sim, "on_collision_stay", 2) {
        call_stay_hooks(sim, &entered);
    }

    let mut hook = PairHook::new("on_collision_exit");
    for event in sim.events::<CollisionExit>() {
        hook.call(sim, event.entity, event.other, None);
    }

    let mut hook = PairHook::new("on_trigger_enter");
    for event in sim.events::<TriggerEnter>() {
        hook.call(sim, event.entity, event.other, None);
    }

    let mut hook = PairHook::new("on_trigger_exit");
    for event in sim.events::<TriggerExit>() {
        hook.call(sim, event.entity, event.other, None);
    }
}

/// Calls one hook for events that come in pairs, one for each entity. Both get their call, even if the first one's hook
/// destroys the second.
struct PairHook {
    name: &'static str,
    /// The second event of the pair that has just begun, if its entity was alive at that point.
    expected: Option<(Entity, Entity)>,
}

impl PairHook {
    fn new(name: &'static str) -> Self {
        Self { name, expected: None }
    }

    fn call(&mut self, sim: &mut Sim, entity: Entity, other: Entity, contact: Option<Contact>) {
        let is_second = self.expected == Some((entity, other));
        self.expected = if !is_second && sim.is_alive(other) { Some((other, entity)) } else { None };

        let argument_count = if contact.is_some() { 2 } else { 1 };
        if has_hook(sim, entity, self.name, argument_count) && (is_second || sim.is_alive(entity)) {
            match contact {
                Some(contact) => call_last_hook(sim, entity, self.name, &[other.into_val(), describe_contact(contact)]),
                None => call_last_hook(sim, entity, self.name, &[other.into_val()]),
            }
        }
    }
}

/// Calls `on_collision_stay` for the pairs that touch, except those that have just had `on_collision_enter`.
fn call_stay_hooks(sim: &mut Sim, entered: &[CollisionEnter]) {
    let just_entered: BTreeSet<_> = entered.iter().map(|event| (event.entity, event.other)).collect();

    // The hooks may change the world, so the calls are listed before the first is made.
    let mut calls = Vec::new();
    for (a, b) in sim.collisions() {
        for (entity, other) in [(a, b), (b, a)] {
            if has_hook(sim, entity, "on_collision_stay", 2) && !just_entered.contains(&(entity, other)) {
                calls.push((entity, other));
            }
        }
    }

    for (entity, other) in calls {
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

pub(super) fn describe_hit(Hit { entity, point, normal, distance, .. }: Hit) -> Val {
    Val::map([
        ("entity", entity.into_val()),
        ("point", point.into_val()),
        ("normal", normal.into_val()),
        ("distance", distance.into_val()),
    ])
}

/// Makes a script method that applies an action with one vector to the entity's body.
fn body_method(action: fn(Vec3) -> BodyAction) -> impl Fn(&mut Sim, Entity, Vec3) -> Outcome<()> {
    move |sim, entity, vector| Ok(act(sim, entity, action(vector))?)
}

/// Like [`body_method`], for a method that also takes a point in the world.
fn body_method_at_point(
    action: fn(Vec3, Option<Vec3>) -> BodyAction,
) -> impl Fn(&mut Sim, Entity, Vec3, Vec3) -> Outcome<()> {
    move |sim, entity, vector, point| Ok(act(sim, entity, action(vector, Some(point)))?)
}

fn bind_bodies(api: &mut Api) {
    api.section("Bodies");
    let doc = "In metres a second. It can be set on a dynamic body or a character.";
    api.property("velocity", doc, |sim: &Sim, entity: Entity| sim.velocity(entity))
        .set(body_method(BodyAction::SetVelocity));
    let doc = "In radians a second, about the world's axes.";
    api.property("angular_velocity", doc, |sim: &Sim, entity: Entity| sim.angular_velocity(entity))
        .set(body_method(BodyAction::SetAngularVelocity));
    api.method(
        "apply_force(force)",
        "Pushes for one tick, in newtons.",
        body_method(|force| BodyAction::Force(force, None)),
    );
    api.method(
        "apply_force(force, point)",
        "The same, at a point in the world.",
        body_method_at_point(BodyAction::Force),
    );
    api.method(
        "apply_impulse(impulse)",
        "Kicks, in newton seconds.",
        body_method(|impulse| BodyAction::Impulse(impulse, None)),
    );
    api.method(
        "apply_impulse(impulse, point)",
        "The same, at a point in the world.",
        body_method_at_point(BodyAction::Impulse),
    );
    api.method("apply_torque(torque)", "Twists for one tick, in newton metres.", body_method(BodyAction::Torque));
    let doc = "Twists at once, in newton metre seconds.";
    api.method("apply_angular_impulse(impulse)", doc, body_method(BodyAction::AngularImpulse));
    let doc = "Whether its dynamic body has come to rest.";
    api.property("asleep", doc, |sim: &Sim, entity: Entity| sim.is_asleep(entity));
    let doc = "Wakes its dynamic body.";
    api.method("wake()", doc, |sim: &mut Sim, entity: Entity| act(sim, entity, BodyAction::Wake));
    let doc = "Whether the two touch, or a trigger of either holds the other.";
    api.method("touches(other)", doc, |sim: &Sim, entity: Entity, other: Entity| {
        sim.overlaps(entity, other) || sim.contact(entity, other).is_some()
    });
    let doc = "Moves its own colliders to a collision layer.";
    api.method("set_collision_layer(layer)", doc, |sim: &mut Sim, entity: Entity, name: LayerName| {
        let mut layer = sim.get::<CollisionLayer>(entity).unwrap_or_default();
        layer.layer = (*name).into();
        layer.apply_owned_colliders = true;
        sim.set_collision_layer(entity, layer)
    });
    api.function("gravity()", "In metres a second squared.", |sim: &Sim| sim.gravity());
    let doc = "Changes gravity until the next level starts.";
    api.function("set_gravity(gravity)", doc, |sim: &mut Sim, gravity: Vec3| sim.set_gravity(gravity));
}

fn bind_characters(api: &mut Api) {
    api.section("Characters");
    api.method("walk(velocity)", "Walks for this tick, on the ground or in the air.", body_method(BodyAction::Walk));
    let doc = "Sets its upward speed, whether or not it is `grounded`.";
    api.method("jump(speed)", doc, |sim: &mut Sim, entity: Entity, speed: f32| {
        act(sim, entity, BodyAction::Jump(speed))
    });
    api.property("grounded", "Whether it stands on something.", |sim: &Sim, entity: Entity| sim.is_grounded(entity));
    api.property("ground", "What it stands on.", |sim: &Sim, entity: Entity| sim.ground(entity));
}

fn bind_queries(api: &mut Api) {
    const FILTERED: &str = "The same, with a map of any of `ignore`, `layers`, `skip_layers` and `triggers`.";
    api.section("Rays, casts and overlaps");

    let doc = "The first shape or block on a ray: its `entity`, `point`, `normal` and `distance`, or `()`. \
               Triggers, and shapes that the ray starts inside, do not count.";
    api.function("raycast(origin, direction, max)", doc, |sim: &Sim, origin: Vec3, direction: Vec3, max: f32| {
        raycast(sim, origin, direction, max, Filter::new())
    });
    api.function("raycast(origin, direction, max, filter)", FILTERED, raycast);

    api.function(
        "cast_sphere(origin, radius, direction, max)",
        "Like `raycast`, for a moving ball.",
        |sim: &Sim, origin: Vec3, radius: f32, direction: Vec3, max: f32| {
            cast_sphere(sim, origin, radius, direction, max, Filter::new())
        },
    );
    api.function("cast_sphere(origin, radius, direction, max, filter)", FILTERED, cast_sphere);
    api.function(
        "cast_box(origin, size, direction, max)",
        "Like `raycast`, for a moving box that lies along the world's axes.",
        |sim: &Sim, origin: Vec3, size: Vec3, direction: Vec3, max: f32| {
            cast_box(sim, origin, size, direction, max, Filter::new())
        },
    );
    api.function("cast_box(origin, size, direction, max, filter)", FILTERED, cast_box);

    let doc = "The entities that have a solid shape or a block in a ball.";
    api.function("overlap_sphere(center, radius)", doc, |sim: &Sim, center: Vec3, radius: f32| {
        overlap_sphere(sim, center, radius, Filter::new())
    });
    api.function("overlap_sphere(center, radius, filter)", FILTERED, overlap_sphere);
    let doc = "Like `overlap_sphere`, for a box that lies along the world's axes.";
    api.function("overlap_box(center, size)", doc, |sim: &Sim, center: Vec3, size: Vec3| {
        overlap_box(sim, center, size, Filter::new())
    });
    api.function("overlap_box(center, size, filter)", FILTERED, overlap_box);
}

fn raycast(sim: &Sim, origin: Vec3, direction: Vec3, max: f32, filter: Filter) -> Outcome<Option<Val>> {
    run_query(sim, &filter, |query| query.raycast(origin, direction, max).map(describe_hit))
}

fn cast_sphere(sim: &Sim, from: Vec3, radius: f32, direction: Vec3, max: f32, filter: Filter) -> Outcome<Option<Val>> {
    run_query(sim, &filter, |query| query.cast(Volume::Sphere(radius), from, direction, max).map(describe_hit))
}

fn cast_box(sim: &Sim, from: Vec3, size: Vec3, direction: Vec3, max: f32, filter: Filter) -> Outcome<Option<Val>> {
    run_query(sim, &filter, |query| {
        query.cast(Volume::Box(size, Quat::IDENTITY), from, direction, max).map(describe_hit)
    })
}

fn overlap_sphere(sim: &Sim, center: Vec3, radius: f32, filter: Filter) -> Outcome<Vec<Entity>> {
    run_query(sim, &filter, |query| query.overlapping(Volume::Sphere(radius), center))
}

fn overlap_box(sim: &Sim, center: Vec3, size: Vec3, filter: Filter) -> Outcome<Vec<Entity>> {
    run_query(sim, &filter, |query| query.overlapping(Volume::Box(size, Quat::IDENTITY), center))
}

/// Runs a filtered query. A bad argument becomes the script's error, which has the script's file and line.
fn run_query<T>(sim: &Sim, filter: &Filter, run: impl FnOnce(ShapeQuery) -> T) -> Outcome<T> {
    let ignored = ignored_entities(filter)?;
    let mistake = Cell::new(None);
    let query = apply_filter(sim.shapes().ignoring(&ignored).capturing_errors(&mistake), filter)?;
    let result = run(query);
    match mistake.into_inner() {
        Some(mistake) => Err(mistake.into()),
        None => Ok(result),
    }
}

fn ignored_entities(filter: &Filter) -> Outcome<Vec<Entity>> {
    let Some(value) = filter.get("ignore") else { return Ok(Vec::new()) };
    // `()` is allowed, so that a script can pass the result of a `find` that found nothing.
    let entities: Vec<Option<Entity>> = one_or_many("ignore", value)?;
    Ok(entities.into_iter().flatten().collect())
}

/// Applies every key but `ignore`, whose list has to outlive the query.
fn apply_filter<'a>(mut query: ShapeQuery<'a>, filter: &Filter) -> Outcome<ShapeQuery<'a>> {
    for (key, value) in filter {
        match key.as_str() {
            "ignore" => {}
            "triggers" => match value {
                Val::Bool(true) => query = query.with_triggers(),
                Val::Bool(false) => {}
                _ => return Err(format!("`triggers` must be true or false, but is {value}").into()),
            },
            "layers" => query = query.on_layers(one_or_many::<String>(key, value)?)?,
            "skip_layers" => query = query.skipping_layers(one_or_many::<String>(key, value)?)?,
            key => {
                let help = suggestion(key, "keys", ["ignore", "layers", "skip_layers", "triggers"]);
                return Err(Fault::new(format!("a filter has no key `{key}`")).help(help));
            }
        }
    }
    Ok(query)
}

/// Reads an array, or a single value as an array of one.
fn one_or_many<T: FromVal>(key: &str, value: &Val) -> Outcome<Vec<T>> {
    if let Some(many) = value.to() {
        return Ok(many);
    }
    match value.to() {
        Some(one) => Ok(vec![one]),
        None => Err(format!("`{key}` must be {}, or an array of them, but is {value}", T::TYPE).into()),
    }
}
