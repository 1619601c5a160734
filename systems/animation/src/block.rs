//! An entity's `animation` block.

use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Row, Sim};

use crate::clips::BoundClip;
use crate::{Animation, Animator, Play, play_animation};

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Block {
    auto_play: bool,
    clip: Option<Arc<str>>,
    #[serde(rename = "loop")]
    looping: bool,
    speed: f32,
    /// The exporter lists the clips for people to read.
    #[serde(rename = "clips")]
    _clips: Value,
}

impl Default for Block {
    fn default() -> Self {
        Self { auto_play: false, clip: None, looping: true, speed: 1.0, _clips: Value::Null }
    }
}

/// Applies an entity's `animation` block. The nodes below it must be [bound](super::bind_nodes).
pub(crate) fn apply_animation(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(Block { auto_play, clip, looping, speed, .. }) = row.parse(sim) else { return };
    if !speed.is_finite() {
        let error = Diagnostic::error(format!("the animation's speed is {speed}"));
        return row.fail(sim, "speed", error.help("give a finite number; 1 is the clip's own rate"));
    }
    let clip = clip.unwrap_or_default();
    Animation::edit(sim, entity, |animation| {
        (animation.speed, animation.looping, animation.default_clip) = (speed, looping, clip.clone());
    });
    let found = match auto_play && !sim.world.satisfies::<&Animator>(entity) {
        true => play_animation(sim, entity, &clip, Play::default()),
        false if clip.is_empty() => Ok(()),
        false => BoundClip::find(sim, entity, &clip).map(drop),
    };
    if let Err(error) = found {
        row.report(sim, "clip", error.with_severity(Severity::Warning));
    }
}

/// Loops the first clip at or below `entity`, if there is one.
pub(crate) fn play_first_clip(sim: &mut Sim, entity: Entity) {
    let _ = play_animation(sim, entity, "", Play::default());
}
