//! Turns the simulation's list of what is playing into sound. Nothing here is state.

mod library;
mod master;
mod reader;
mod voice;

use std::collections::BTreeMap;
use std::path::Path;

use glam::{Quat, Vec3};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use self::library::Library;
use self::master::Buses;
pub(crate) use self::master::{Master, SAMPLE_RATE};
use self::voice::{Mix, Voice};
use crate::output::Output;
use crate::playback::{LINGER_SECONDS, Playback, Soundscape};

/// The most sounds that are heard at once. Those out of earshot do not count.
pub(crate) const MAX_VOICES: usize = 128;

/// Where the ears are, in the world. They face -Z, with +X on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Listener {
    /// The point between the ears.
    pub position: Vec3,
    /// The way that the head is turned.
    pub rotation: Quat,
}

/// Plays what a [`Sim`] says is playing.
pub struct Mixer {
    buses: Buses,
    output: Output,
    library: Library,
    /// The playbacks that were listed at the last update, by key.
    known: BTreeMap<u64, Known>,
    last_tick: Option<u64>,
    /// Sounds from before this tick were passed over by a jump in time, so they join in the middle.
    heard_from: u64,
    diagnostics: Vec<Diagnostic>,
}

struct Known {
    /// `None` while it is out of earshot or loading.
    voice: Option<Voice>,
    listed_at: u64,
}

impl Mixer {
    /// A mixer that writes a 16-bit stereo WAV file, one tick's frames for each [`update`](Self::update).
    pub fn to_wav(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let (buses, master) = master::connect();
        Ok(Self::new(buses, Output::wav(path.as_ref(), master)?))
    }

    /// A mixer that plays in real time. It opens the device at the first sound; if there is none, it warns once and
    /// stays silent.
    #[cfg(feature = "device")]
    pub fn to_speakers() -> Self {
        let (buses, master) = master::connect();
        Self::new(buses, Output::speakers(master))
    }

    fn new(buses: Buses, output: Output) -> Self {
        let (library, known, diagnostics) = Default::default();
        Self { buses, output, library, known, last_tick: None, heard_from: 0, diagnostics }
    }

    /// Catches up with the game. Call it after each tick that is shown, and not after those that a rollback repeats.
    ///
    /// A step back in time is silent. When time next runs forwards, sounds join from where the game has them.
    pub fn update(&mut self, sim: &Sim, listener: Listener) {
        let tick = sim.time.tick;
        match self.last_tick.replace(tick) {
            Some(last) if tick == last => {}
            Some(last) if tick < last => {
                self.known.clear();
                self.heard_from = tick;
            }
            last => {
                if last.is_none_or(|last| tick - last > late_ticks(sim)) {
                    self.known.clear();
                    self.heard_from = tick.saturating_sub(1);
                }
                if self.output.is_usable() {
                    self.reconcile(sim, listener);
                }
            }
        }
        let is_needed = self.known.values().any(|known| known.voice.is_some());
        self.diagnostics.extend(self.output.end_tick(sim.time.rate(), is_needed).err());
    }

    /// Falls silent until the next tick, for when the game stands still.
    pub fn pause(&mut self) {
        self.known.clear();
        self.heard_from = self.last_tick.unwrap_or(0);
    }

    /// Removes and returns the problems since the last call. None is reported twice.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    /// Completes the file, if there is one.
    pub fn finish(self) -> Result<(), Diagnostic> {
        self.output.finish()
    }

    fn reconcile(&mut self, sim: &Sim, listener: Listener) {
        let (tick, soundscape) = (sim.time.tick, sim.resource::<Soundscape>());
        self.buses.spatial.set_listener_rotation(listener.rotation.to_array().into());

        let mut voices = self.known.values().flat_map(|known| &known.voice).filter(|voice| voice.is_sounding()).count();
        for playback in &soundscape.playbacks {
            let mix = Mix::new(playback, soundscape.level(playback), listener);
            let is_new = !self.known.contains_key(&playback.key)
                && playback.started >= self.heard_from
                && tick.saturating_sub(playback.started) <= late_ticks(sim);
            let voice = match self.known.get_mut(&playback.key).and_then(|known| known.voice.take()) {
                Some(_) if playback.sound.looping && !mix.is_audible() => None,
                Some(mut voice) => {
                    voice.set(mix);
                    Some(voice)
                }
                None if mix.is_audible() && voices < MAX_VOICES => {
                    self.start(sim, playback, is_new, mix).inspect(|_| voices += 1)
                }
                None => None,
            };
            self.known.insert(playback.key, Known { voice, listed_at: tick });
        }
        self.known.retain(|_, known| known.listed_at == tick);
    }

    /// A new sound plays from its beginning, even if a rollback made it late.
    fn start(&mut self, sim: &Sim, playback: &Playback, is_new: bool, mix: Mix) -> Option<Voice> {
        let this_tick = f64::from(playback.sound.playback_rate) / f64::from(sim.time.rate());
        let seconds = if is_new { 0.0 } else { (playback.elapsed - this_tick).max(0.0) };
        let opened = self.library.open(sim, &playback.sound, seconds, self.output.can_wait());
        let reader = opened.map_err(|problem| self.diagnostics.push(problem)).ok()??;
        Some(Voice::start(&mut self.buses, reader, mix, seconds > 0.0))
    }
}

/// How far in the past a sound may have started and still be heard from its beginning.
fn late_ticks(sim: &Sim) -> u64 {
    ((LINGER_SECONDS / sim.time.dt) as u64).max(1)
}
