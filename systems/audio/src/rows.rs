//! The handler for a manifest's AUDIO rows.

use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::path;
use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::Sound;
use crate::playback::{self, Soundscape, Source};
use crate::slots::{Slot, Sounds};

/// The fields of an AUDIO row.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    #[serde(deserialize_with = "tickstone_data::file_path")]
    file: Option<String>,
    name: Option<Arc<str>>,
    volume: Option<f32>,
    #[serde(rename = "loop")]
    looping: bool,
    auto_play: bool,
    spatial: Option<bool>,
    max_distance: Option<f32>,
    playback_rate: Option<f32>,
    group: Option<Arc<str>>,
    stream: bool,
}

/// Turns AUDIO rows into an entity's sounds.
pub struct AudioRows;

impl Handler for AudioRows {
    fn types(&self) -> Vec<&str> {
        vec!["AUDIO"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let mut sounds = sim.get::<Sounds>(entity).unwrap_or_default();
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let id = sounds.0.last().map_or(0, |slot| slot.id.wrapping_add(1));
            let Some(fields) = row.parse::<Fields>(sim) else { continue };
            match load(sim, row, &fields) {
                Ok((sound, duration)) => {
                    if fields.auto_play {
                        playback::start(sim, sound.clone(), duration, Source::Row { entity, slot: id });
                    }
                    row.set_handle(i64::from(id));
                    let label = fields.name.filter(|name| !name.is_empty());
                    Arc::make_mut(&mut sounds.0).push(Slot { id, label, sound });
                }
                Err(problem) => row.fail(sim, "file", problem.with_severity(Severity::Warning)),
            }
        }
        if !sounds.0.is_empty() {
            let _ = sim.world.insert_one(entity, sounds);
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        let Some(id) = row.handle.as_i64().and_then(|id| u32::try_from(id).ok()) else { return };
        let is_destroyed = !sim.is_alive(entity);
        sim.resource_mut::<Soundscape>().release(Source::Row { entity, slot: id }, is_destroyed);
        if let Ok(mut sounds) = sim.world.get::<&mut Sounds>(entity) {
            Arc::make_mut(&mut sounds.0).retain(|slot| slot.id != id);
        }
    }

    fn files(&self, row: &Row) -> Vec<String> {
        // Loading a streamed file ahead would decode all of it.
        let is_streamed = row.data().get("stream").and_then(Value::as_bool) == Some(true);
        match row.data().get("file").and_then(Value::as_str) {
            Some(file) if !is_streamed => vec![file.to_owned()],
            _ => Vec::new(),
        }
    }
}

/// The sound that a row describes, and its length in seconds if that is known.
fn load(sim: &Sim, row: &Row, fields: &Fields) -> Result<(Sound, Option<f64>), Diagnostic> {
    let Some(file) = &fields.file else {
        let warning = Diagnostic::warning("an AUDIO row has no file");
        return Err(warning.help("set `file` to a WAV or Ogg file, relative to the level"));
    };

    let defaults = Sound::new(path::join_folder(row.folder(), file));
    let mut sound = Sound {
        volume: fields.volume.unwrap_or(defaults.volume),
        looping: fields.looping,
        spatial: fields.spatial.unwrap_or(defaults.spatial),
        max_distance: fields.max_distance.unwrap_or(defaults.max_distance),
        playback_rate: fields.playback_rate.unwrap_or(defaults.playback_rate),
        group: fields.group.clone().unwrap_or(defaults.group),
        stream: fields.stream,
        file: defaults.file,
    };

    for (field, warning) in sound.clamp_settings() {
        row.report(sim, field, warning);
    }
    let duration = sound.duration(sim)?;
    Ok((sound, duration))
}
