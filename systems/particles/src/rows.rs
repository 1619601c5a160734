//! Turns `PARTICLE` rows into emitters.

use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::file_rows;
use tickstone_data::range::within;
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::effect::MAX_PARTICLES;
use crate::emitter::{Emitter, ParticleClock};
use crate::reload::load_for_row;
use crate::removed::{RemovedEmitter, RemovedEmitters};

/// The handler of `PARTICLE` rows.
pub struct ParticleRows;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ParticleRow {
    #[serde(default, deserialize_with = "tickstone_data::file_path")]
    file: Option<String>,
    auto_start: Option<bool>,
    attach_to_entity: Option<bool>,
    #[serde(default)]
    capacity: u32,
    /// Accepted and ignored: particles are always simulated on the CPU.
    #[serde(default, rename = "gpu")]
    _gpu: bool,
}

impl Handler for ParticleRows {
    fn types(&self) -> Vec<&str> {
        vec!["PARTICLE"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        file_rows::attach_new_rows(sim, entity, rows, |emitter: &Emitter| emitter.row, build_emitter);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        let Some(mut emitter) = file_rows::detach_row(sim, entity, row, |emitter: &Emitter| emitter.row) else {
            return;
        };
        let now = *sim.resource::<ParticleClock>();
        emitter.stop(now);

        // Its entity may be about to go, so it stays where it is now.
        if emitter.fixed_pose.is_none() {
            let pose = sim.world_transform(entity);
            emitter.fixed_pose = Some((pose.position, pose.rotation));
        }

        let scene = sim.scene_status().generation;
        sim.resource_mut::<RemovedEmitters>().push(RemovedEmitter { entity, emitter, removed: now.0, scene });
    }

    fn files(&self, row: &Row) -> Vec<String> {
        file_rows::named_files(row, &["file"])
    }
}

fn build_emitter(sim: &Sim, entity: Entity, row: &mut Row, handle: u32) -> Option<Emitter> {
    let fields: ParticleRow = row.parse(sim)?;
    if let Err(error) = within("capacity", fields.capacity as f32, 0.0..=MAX_PARTICLES as f32) {
        file_rows::report_invalid(sim, row, &error);
        return None;
    }
    let file = file_rows::load_file(sim, row, fields.file.as_deref(), load_for_row)?;

    let mut emitter = Emitter {
        name: file.name,
        file: file.path,
        capacity: fields.capacity,
        fixed_pose: None,
        row: handle,
        run: None,
        bursts: Vec::new(),
    };
    if !fields.attach_to_entity.unwrap_or(true) {
        let pose = sim.world_transform(entity);
        emitter.fixed_pose = Some((pose.position, pose.rotation));
    }
    if fields.auto_start.unwrap_or(true) {
        emitter.start(*sim.resource::<ParticleClock>());
    }
    Some(emitter)
}
