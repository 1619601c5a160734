//! Sounds, highlights and debug lines that only this player gets.

use glam::Vec3;
use hecs::Entity;
use tickstone_appearance::{Color, PlayerView};
use tickstone_audio::{SimAudio, Sound};
use tickstone_sim::Pen;

use super::handle::Local;

impl Local<'_> {
    /// Outlines the meshes at and below an entity of the game, in this frame only. The outline shows through walls.
    #[doc(alias("outline", "select"))]
    pub fn highlight(&mut self, entity: Entity, color: impl Into<Color>) {
        self.own.resource_mut::<PlayerView>().highlights.push((entity, color.into()));
    }

    /// Draws debug lines on this machine, in a linear colour. Unless told otherwise they last for a tick's time.
    pub fn pen(&self, color: Vec3) -> Pen<'_> {
        self.own.pen(color)
    }

    /// Plays a sound once on this machine: at a position in the world, or else from everywhere.
    pub fn play_one_shot(&mut self, sound: Sound, position: Option<Vec3>) {
        self.own.play_one_shot(sound, position);
    }

    /// Cross-fades this player's own music, which plays beside the game's, to a [`Sound::music`].
    pub fn play_music(&mut self, music: Sound, fade_seconds: f32) {
        self.own.play_music(music, fade_seconds);
    }

    /// Fades this player's own music out.
    pub fn stop_music(&mut self, fade_seconds: f32) {
        self.own.stop_music(fade_seconds);
    }
}
