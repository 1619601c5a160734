//! The system that advances animators and clips by one tick.

use std::cell::RefCell;

use hecs::Entity;
use tickstone_sim::Sim;

use crate::animator::step_animators;
use crate::playback::{Animation, AnimationFinished};
use crate::pose::PoseMixer;

/// Advances every [`Animation`] by a tick, and poses its nodes. A finished clip leaves them free for others to move.
pub fn animate(sim: &mut Sim) {
    step_animators(sim);

    let mixer = sim.service::<RefCell<PoseMixer>>();
    let mut finished = Vec::new();
    for (entity, animation) in &mut sim.world.query::<(Entity, &mut Animation)>() {
        let was_playing = animation.is_playing();
        let Some(newest) = animation.tracks.last() else { continue };

        // A clip that ends before it has faded in goes on posing the nodes until the fade is over.
        let is_fading_in = newest.weight() < 1.0;
        if !was_playing && !is_fading_in {
            continue;
        }
        let Some(model) = newest.clip.instance.model(sim) else { continue };

        for track in &mut animation.tracks {
            track.advance(sim.time.dt, animation.speed);
        }
        mixer.borrow_mut().pose(&sim.world, &model, &animation.tracks);

        // A track at full weight covers all older ones, so they can go.
        if let Some(covering) = animation.tracks.iter().rposition(|track| track.weight() == 1.0) {
            animation.tracks.drain(..covering);
        }

        if was_playing
            && let Some(newest) = animation.tracks.last()
            && newest.is_finished()
        {
            finished.push(AnimationFinished { entity, clip: newest.clip.name.clone() });
        }
    }

    for event in finished {
        sim.emit(event);
    }
}
