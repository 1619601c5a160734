//! Animation: playing a model's clips on its nodes, cross-fading between them, and state machines that choose them.
//!
//! Which clip plays, and how far it has got, is simulation state. The keyframes are assets, and are never saved.

mod animator;
mod block;
mod clips;
mod graph;
mod playback;
mod pose;
mod rows;
mod system;
#[cfg(test)]
mod tests;
mod track;

use std::cell::RefCell;

use tickstone_sim::Registry;

pub use animator::Animator;
pub use block::apply_animation_block;
pub use clips::{animation_clips, bind_nodes};
pub use playback::{Animation, AnimationFinished, Play, edit_animation, play_animation, stop_animation};
pub use rows::{ANIMATOR, AnimatorRows};
pub use system::animate;

/// Registers this crate's components, event and handler.
pub fn register(registry: &mut Registry) {
    registry
        .internal_component::<clips::AnimatedNode>("AnimatedNode")
        .internal_component::<Animation>("Animation")
        .internal_component::<Animator>("Animator")
        .event::<AnimationFinished>("AnimationFinished")
        .service(RefCell::<pose::PoseMixer>::default())
        .handler(AnimatorRows);
}
