//! The AUDIO rows of a manifest, and the sounds that they leave on an entity.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::path;
use tickstone_data::{Diagnostic, Severity, Value, suggestion};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::Sound;
use crate::playback::{self, Soundscape, Source};

/// An entity's sounds, in the order of its rows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sounds(pub Arc<Vec<Slot>>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// Unique within the entity; the handle of the attachment row.
    pub id: u32,
    pub label: Option<Arc<str>>,
    pub sound: Sound,
}

impl Slot {
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(path::stem(&self.sound.file))
    }
}

/// The entity's sound with this label or file stem, or else the first whose name contains `name`.
pub(crate) fn find(sim: &Sim, entity: Entity, name: &str) -> Result<Slot, Diagnostic> {
    let Sounds(slots) = sim.get(entity).unwrap_or_default();
    let exact = slots.iter().find(|slot| slot.name() == name || path::stem(&slot.sound.file) == name);
    exact.or_else(|| slots.iter().find(|slot| slot.name().contains(name))).cloned().ok_or_else(|| {
        let help = match slots.is_empty() {
            true => "give it an AUDIO row, or play a file without an entity".to_owned(),
            false => suggestion(name, "sounds", slots.iter().map(Slot::name)),
        };
        Diagnostic::warning(format!("entity {} has no sound \"{name}\"", sim.label(entity))).help(help)
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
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

pub(crate) struct AudioRows;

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
            sim.world.insert_one(entity, sounds).ok();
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
        row.data().get("file").and_then(Value::as_str).filter(|_| !is_streamed).map(str::to_owned).into_iter().collect()
    }
}

fn load(sim: &Sim, row: &Row, fields: &Fields) -> Result<(Sound, Option<f64>), Diagnostic> {
    let file = fields.file.as_deref().ok_or_else(|| {
        Diagnostic::warning("an AUDIO row has no file").help("set `file` to a WAV or Ogg file, relative to the level")
    })?;
    let folder = if row.folder().is_empty() { String::new() } else { format!("{}/", row.folder()) };
    let usual = Sound::new(path::join(&folder, file));
    let mut sound = Sound {
        volume: fields.volume.unwrap_or(usual.volume),
        looping: fields.looping,
        spatial: fields.spatial.unwrap_or(usual.spatial),
        max_distance: fields.max_distance.unwrap_or(usual.max_distance),
        playback_rate: fields.playback_rate.unwrap_or(usual.playback_rate),
        group: fields.group.clone().unwrap_or(usual.group),
        stream: fields.stream,
        file: usual.file,
    };
    for (field, warning) in sound.mend() {
        row.report(sim, field, warning);
    }
    let duration = sound.duration(sim)?;
    Ok((sound, duration))
}
