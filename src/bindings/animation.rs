//! Animation, for scripts.

use hecs::{Entity, Ref};
use serde::Deserialize;
use tickstone_animation::{Animation, AnimationFinished, Animator, Play};
use tickstone_data::Reader;
use tickstone_level::SimLevel;
use tickstone_script::{Api, Fault, IntoVal, Outcome, Text, Val, call_hook};
use tickstone_sim::Sim;

pub(super) fn bind(api: &mut Api) {
    api.section("Animation");
    bind_starting(api);
    bind_animator(api);
    api.method("stop_animation()", "Stops, and keeps the pose.", |sim: &mut Sim, entity: Entity| {
        sim.stop_animation(entity);
    });
    api.property("animations", "The names of its clips.", |sim: &Sim, entity: Entity| {
        Val::list(sim.animation_clips(entity).iter().map(|name| Text::from(&**name)))
    });
    let doc = "The name of the clip that it started last, or `()`.";
    api.property("animation", doc, |sim: &Sim, entity: Entity| animation_of(sim, entity)?.clip().map(Text::from));
    let doc = "Whether that clip has yet to reach its end.";
    api.property("animation_playing", doc, |sim: &Sim, entity: Entity| {
        animation_of(sim, entity).is_some_and(|animation| animation.is_playing())
    });
    api.property("animation_duration", "That clip's length in seconds.", |sim: &Sim, entity: Entity| {
        animation_of(sim, entity).map_or(0.0, |animation| animation.duration())
    });
    api.property("animation_time", "Seconds into that clip.", |sim: &Sim, entity: Entity| {
        animation_of(sim, entity).map_or(0.0, |animation| animation.time())
    })
    .set(|sim: &mut Sim, entity: Entity, seconds: f32| sim.edit_animation(entity, |animation| animation.seek(seconds)));
    let doc = "Multiplies the rate of its clips: 0 holds the pose, and below 0 plays backwards.";
    api.property("animation_speed", doc, |sim: &Sim, entity: Entity| {
        animation_of(sim, entity).map_or(1.0, |animation| animation.speed)
    })
    .set(|sim: &mut Sim, entity: Entity, speed: f32| sim.edit_animation(entity, |animation| animation.speed = speed));
    api.hook("on_animation_finished(clip)", "A clip of this entity that does not loop has reached its end.");
}

fn bind_starting(api: &mut Api) {
    let doc = "Starts the clip that its `animation` block names, or else its first.";
    api.method("play_animation()", doc, |sim: &mut Sim, entity: Entity| {
        sim.play_animation(entity, "", Play::default())
    });
    let doc = "Cuts to a clip, by its name or a part of it.";
    api.method("play_animation(clip)", doc, |sim: &mut Sim, entity: Entity, clip: Text| {
        sim.play_animation(entity, &clip, Play::default())
    });
    let doc = "Cross-fades to a clip over some seconds.";
    api.method("play_animation(clip, fade)", doc, |sim: &mut Sim, entity: Entity, clip: Text, fade: f32| {
        sim.play_animation(entity, &clip, Play::fade(fade))
    });
    let doc = "The same, with any of `#{ fade: 0.2, speed: 1, once: true }`.";
    api.method("play_animation(clip, options)", doc, play_with_options);
}

fn bind_animator(api: &mut Api) {
    api.property("animator_state", "The state that its ANIMATOR is in.", |sim: &Sim, entity: Entity| {
        animator_of(sim, entity).map(|animator| Text::from(animator.state()))
    });
    let doc = "Sets a parameter of its ANIMATOR to a number, or a flag or a trigger to `true` or `false`.";
    api.method("set_animator(parameter, value)", doc, set_parameter);
    api.method("set_animator(parameter, value)", "", |sim: &mut Sim, entity: Entity, parameter: Text, on: bool| {
        set_parameter(sim, entity, parameter, f32::from(on))
    });
}

/// The last argument of `play_animation`.
#[derive(Deserialize)]
struct Options {
    fade: Option<f32>,
    speed: Option<f32>,
    /// `loop` is a keyword in Rhai, so scripts say the opposite.
    once: Option<bool>,
}

fn play_with_options(sim: &mut Sim, entity: Entity, clip: Text, options: Val) -> Outcome<()> {
    let reader = Reader::new();
    let Options { fade, speed, once } = reader.read(&options.to_value())?;
    // A misspelt field is only a warning in a level, but in a call it is an error.
    if let Some(warning) = reader.into_warnings().into_iter().next() {
        return Err(warning.into());
    }

    let mut play = Play::fade(fade.unwrap_or(0.0)).with_speed(speed.unwrap_or(1.0));
    play.looping = once.map(|once| !once);
    Ok(sim.play_animation(entity, &clip, play)?)
}

fn animation_of(sim: &Sim, entity: Entity) -> Option<Ref<'_, Animation>> {
    sim.world.get::<&Animation>(entity).ok()
}

fn animator_of(sim: &Sim, entity: Entity) -> Outcome<Ref<'_, Animator>> {
    sim.world.get::<&Animator>(entity).map_err(|_| {
        Fault::new(format!("entity {} has no animator", sim.label(entity))).help("give it an ANIMATOR component")
    })
}

fn animator_mut(sim: &mut Sim, entity: Entity) -> Outcome<&mut Animator> {
    animator_of(sim, entity)?;
    Ok(sim.world.query_one_mut::<&mut Animator>(entity).expect("it was just seen"))
}

fn set_parameter(sim: &mut Sim, entity: Entity, parameter: Text, value: f32) -> Outcome<()> {
    Ok(animator_mut(sim, entity)?.set_parameter(&parameter, value)?)
}

/// The system that calls `on_animation_finished` for the clips that have just ended.
pub(crate) fn call_hooks(sim: &mut Sim) {
    for AnimationFinished { entity, clip, .. } in sim.events() {
        call_hook(sim, entity, "on_animation_finished", &[Text::from(&*clip).into_val()]);
    }
}
