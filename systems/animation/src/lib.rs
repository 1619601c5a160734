//! Clips that move a model's nodes. What plays, and how far it has got, is simulation state; the keys are assets.

mod animator;
mod block;
mod clips;
mod playback;
mod pose;
mod rows;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use tickstone_sim::Registry;

pub use animator::Animator;
pub(crate) use block::{apply_animation, play_first_clip};
pub use clips::animation_clips;
pub(crate) use clips::bind_nodes;
pub use playback::{Animation, AnimationFinished, Play, animate, play_animation};

pub(crate) fn register(registry: &mut Registry) {
    registry
        .internal_component::<clips::AnimatedNode>("AnimatedNode")
        .internal_component::<Animation>("Animation")
        .internal_component::<Animator>("Animator")
        .event::<AnimationFinished>("AnimationFinished")
        .service(RefCell::<pose::Poser>::default())
        .handler(rows::AnimatorRows);
}
