//! Keeping the mix's voices in step with the simulation's list of what is playing. Nothing here is simulation state.

use std::collections::BTreeMap;
use std::path::Path;

use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::Listener;
use crate::mix::{Buses, SampleLoader, Voice, VoiceSettings, connect};
use crate::output::Output;
use crate::playback::{LINGER_SECONDS, Playback, Soundscape};

/// The most sounds of one `Sim` that are heard at once. Those out of earshot do not count.
const MAX_VOICES: usize = 128;

/// Plays what a [`Sim`] says is playing.
pub struct Mixer {
    buses: Buses,
    output: Output,
    samples: SampleLoader,
    game: Voices,
    /// Those of the player's own `Sim`, which has its own clock and keys.
    local: Voices,
    /// The volumes of the player's own `Sim`, which scale the game's sounds too.
    player_volumes: Soundscape,
    diagnostics: Vec<Diagnostic>,
}

/// The voices for one `Sim`.
#[derive(Default)]
struct Voices {
    /// The playbacks that were listed at the last update, by key.
    tracked: BTreeMap<u64, TrackedPlayback>,
    last_tick: Option<u64>,
    /// A jump in time skipped the start of any sound from before this tick, so those sounds begin part-way through.
    heard_from: u64,
}

struct TrackedPlayback {
    /// `None` while it is out of earshot or loading.
    voice: Option<Voice>,
    /// Set, during an update, once it is found in the simulation's list.
    is_listed: bool,
}

impl Mixer {
    /// A mixer that writes a 16-bit stereo WAV file, one tick's frames for each [`update`](Self::update).
    pub fn to_wav(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let (buses, master) = connect();
        Ok(Self::new(buses, Output::wav(path.as_ref(), master)?))
    }

    /// A mixer that plays in real time. It opens the device at the first sound; if there is none, it warns once and
    /// stays silent.
    #[cfg(feature = "device")]
    pub fn to_speakers() -> Self {
        let (buses, master) = connect();
        Self::new(buses, Output::speakers(master))
    }

    fn new(buses: Buses, output: Output) -> Self {
        Self {
            buses,
            output,
            samples: SampleLoader::default(),
            game: Voices::default(),
            local: Voices::default(),
            player_volumes: Soundscape::default(),
            diagnostics: Vec::new(),
        }
    }

    /// Catches up with the game. Call it after each tick that is shown, and not after those that a rollback repeats.
    ///
    /// A step back in time is silent. When time next runs forwards, each sound resumes from the game's position in it.
    pub fn update(&mut self, sim: &Sim, listener: Listener) {
        let mut voices = std::mem::take(&mut self.game);
        let player_volumes = std::mem::take(&mut self.player_volumes);
        if voices.follow_clock(sim) {
            self.update_voices(&mut voices, sim, &player_volumes, listener);
        }
        self.game = voices;
        self.player_volumes = player_volumes;
        self.advance_output(Some(sim.time.rate()));
    }

    /// Catches up with the player's own `Sim`. Call it after each frame; it adds nothing to a file's length.
    ///
    /// Every sound is scaled by its group's volume in the game, and again by that in `own`.
    #[doc(hidden)]
    pub fn update_local(&mut self, game: &Sim, own: &Sim, listener: Listener) {
        let volumes = &own.resource::<Soundscape>().volumes;
        if self.player_volumes.volumes != *volumes {
            self.player_volumes.volumes.clone_from(volumes);
        }

        // A frame can start a sound without a tick having passed.
        let mut voices = std::mem::take(&mut self.local);
        voices.follow_clock(own);
        self.update_voices(&mut voices, own, game.resource(), listener);
        self.local = voices;
        self.advance_output(None);
    }

    /// Silences the game until its next tick, for when it stands still.
    pub fn pause(&mut self) {
        self.game.tracked.clear();
        self.game.heard_from = self.game.last_tick.unwrap_or(0);
    }

    /// Removes and returns the problems since the last call. None is reported twice.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    /// Completes the file, if there is one.
    pub fn finish(self) -> Result<(), Diagnostic> {
        self.output.finish()
    }

    fn advance_output(&mut self, tick_rate: Option<u32>) {
        let mut tracked = self.game.tracked.values().chain(self.local.tracked.values());
        let has_voices = tracked.any(|tracked| tracked.voice.is_some());
        if let Err(problem) = self.output.advance(tick_rate, has_voices) {
            self.diagnostics.push(problem);
        }
    }

    /// Starts, adjusts and drops voices until they match the playbacks of `sim`. The volumes of `other` apply too.
    fn update_voices(&mut self, voices: &mut Voices, sim: &Sim, other: &Soundscape, listener: Listener) {
        if !self.output.is_usable() {
            return;
        }
        let soundscape = sim.resource::<Soundscape>();
        self.buses.spatial.set_listener_rotation(listener.rotation.to_array().into());

        let sounding = voices.tracked.values().filter(|tracked| tracked.voice.as_ref().is_some_and(Voice::is_sounding));
        let mut voice_count = sounding.count();
        for playback in &soundscape.playbacks {
            let level = soundscape.level(playback) * other.group_level(&playback.sound.group);
            let settings = VoiceSettings::new(playback, level, listener);
            let mut voice = voices.tracked.get_mut(&playback.key).and_then(|tracked| tracked.voice.take());

            if let Some(running) = &mut voice {
                if playback.sound.looping && !settings.is_audible() {
                    // A loop would hold its voice for ever, so it gives it up while it cannot be heard.
                    voice = None;
                } else {
                    running.apply(settings);
                }
            } else if settings.is_audible() && voice_count < MAX_VOICES {
                voice = self.start_voice(sim, playback, voices.start_offset(sim, playback), settings);
                if voice.is_some() {
                    voice_count += 1;
                }
            }
            voices.tracked.insert(playback.key, TrackedPlayback { voice, is_listed: true });
        }
        voices.tracked.retain(|_, tracked| std::mem::take(&mut tracked.is_listed));
    }

    fn start_voice(&mut self, sim: &Sim, playback: &Playback, seconds: f64, settings: VoiceSettings) -> Option<Voice> {
        let reader = match self.samples.open(sim, &playback.sound, seconds, self.output.can_wait()) {
            Ok(reader) => reader?,
            Err(problem) => {
                self.diagnostics.push(problem);
                return None;
            }
        };
        // Starting part-way through at full volume would click.
        let fade_in = seconds > 0.0;
        Some(Voice::start(&mut self.buses, reader, settings, fade_in))
    }
}

impl Voices {
    /// Notes the tick that `sim` has reached, and says whether time has gone forwards.
    fn follow_clock(&mut self, sim: &Sim) -> bool {
        let tick = sim.time.tick;
        match self.last_tick.replace(tick) {
            Some(last) if tick == last => false,
            Some(last) if tick < last => {
                // Dropping the voices fades them out.
                self.tracked.clear();
                self.heard_from = tick;
                false
            }
            last => {
                let has_jumped_ahead = last.is_none_or(|last| tick - last > max_late_ticks(sim));
                if has_jumped_ahead {
                    self.tracked.clear();
                    self.heard_from = tick.saturating_sub(1);
                }
                true
            }
        }
    }

    /// How many seconds into its file a new voice starts.
    fn start_offset(&self, sim: &Sim, playback: &Playback) -> f64 {
        // A new sound plays from its beginning, even if a rollback made it late.
        let is_new = !self.tracked.contains_key(&playback.key)
            && playback.started >= self.heard_from
            && sim.time.tick.saturating_sub(playback.started) <= max_late_ticks(sim);
        if is_new {
            return 0.0;
        }

        // `elapsed` already counts the tick that is about to be heard.
        let one_tick = f64::from(playback.sound.playback_rate) / f64::from(sim.time.rate());
        (playback.elapsed - one_tick).max(0.0)
    }
}

/// How far in the past a sound may have started and still be heard from its beginning.
fn max_late_ticks(sim: &Sim) -> u64 {
    ((LINGER_SECONDS / sim.time.dt) as u64).max(1)
}
