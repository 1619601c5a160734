//! Reading an entity's `animation` block.

use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Row, Sim};

use crate::animator::Animator;
use crate::clips::BoundClip;
use crate::playback::{Play, edit_animation, play_animation};

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AnimationBlock {
    auto_play: bool,
    clip: Option<Arc<str>>,
    #[serde(rename = "loop")]
    looping: bool,
    speed: f32,
    /// The exporter lists the clips for people to read. Naming the field avoids a warning about it.
    #[serde(rename = "clips")]
    _clips: Value,
}

impl Default for AnimationBlock {
    fn default() -> Self {
        Self { auto_play: false, clip: None, looping: true, speed: 1.0, _clips: Value::Null }
    }
}

/// Applies an entity's `animation` block. Call [`bind_nodes`](crate::bind_nodes) for the nodes below it first.
pub fn apply_animation_block(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(AnimationBlock { auto_play, clip, looping, speed, .. }) = row.parse(sim) else { return };
    if !speed.is_finite() {
        let error = Diagnostic::error(format!("the animation's speed is {speed}"));
        row.fail(sim, "speed", error.help("give a finite number; 1 is the clip's own rate"));
        return;
    }

    let clip = clip.unwrap_or_default();
    edit_animation(sim, entity, |animation| {
        animation.speed = speed;
        animation.looping = looping;
        animation.default_clip = clip.clone();
    });

    // An animator has already chosen a clip, and takes precedence over `autoPlay`.
    let error = if auto_play && !sim.world.satisfies::<&Animator>(entity) {
        play_animation(sim, entity, &clip, Play::default()).err()
    } else if clip.is_empty() {
        None
    } else {
        // The clip does not start yet, but a misspelt name should be reported while loading.
        BoundClip::find(sim, entity, &clip).err()
    };
    if let Some(error) = error {
        row.report(sim, "clip", error.with_severity(Severity::Warning));
    }
}
