//! What a world file says besides its blocks, kept so that a world can be written out again after play.

use std::sync::Arc;

use glam::{I64Vec3, IVec3};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

use super::{Record, Vwr};
use crate::{Grid, storage::WordHasher};

/// What a world's file says besides its blocks. It is cheap to clone and to hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedInfo", into = "SavedInfo")]
pub struct WorldInfo {
    /// A VWR file with its blocks left out.
    header: Arc<Vwr>,
    /// Where the header's cell (0, 0, 0) lies in the scene.
    origin: IVec3,
    header_hash: u64,
}

impl Default for WorldInfo {
    fn default() -> Self {
        Self::new(Vwr::default(), Vwr::default().origin())
    }
}

impl WorldInfo {
    pub(crate) fn new(header: Vwr, origin: IVec3) -> Self {
        Self { header_hash: hash_header(&header), header: Arc::new(header), origin }
    }

    /// The number, from 0 to 31, that chooses the sky.
    pub fn region(&self) -> u8 {
        self.header.region
    }

    /// 0 for silence, or a track from 1 to 10.
    pub fn music(&self) -> u8 {
        self.header.music
    }

    /// The mission's number; 0 for none.
    pub fn mission(&self) -> u32 {
        self.header.mission
    }

    /// The cell of the scene where the player starts.
    pub fn spawn(&self) -> Option<IVec3> {
        self.header.spawn.map(|cell| cell.saturating_add(self.origin))
    }

    /// The metadata. A record's cell is in the file's coordinates.
    #[doc(hidden)]
    pub fn records(&self) -> &[Record] {
        &self.header.records
    }

    /// A VWR world of `blocks` with this information.
    ///
    /// # Errors
    /// If it spans more than 2,550 cells.
    pub(crate) fn to_vwr(&self, blocks: &Grid) -> Result<Vwr, Diagnostic> {
        let (min, max) = self.extent(blocks);
        let Some((size, corner)) = choose_cube(self.header.size, min, max) else {
            let error =
                Diagnostic::error(format!("this world spans {} cells, which is too many for VWR", max - min + 1));
            return Err(error.help("a VWR file holds at most 2550 cells each way; a save holds a world of any size"));
        };

        let shift = (-corner).as_ivec3();
        let mut vwr = Vwr::clone(&self.header);
        vwr.size = size;
        vwr.blocks = blocks.translated(shift.wrapping_sub(self.origin));
        vwr.spawn = vwr.spawn.map(|cell| cell + shift);
        for record in &mut vwr.records {
            record.translate(shift);
        }
        Ok(vwr)
    }

    /// The box around the blocks, the records and the spawn point, in the header's cells. It is in 64 bits, because
    /// two cells can be further apart than an `i32` holds.
    fn extent(&self, blocks: &Grid) -> (I64Vec3, I64Vec3) {
        let mut cells: Vec<I64Vec3> = self.header.records.iter().map(|record| record.cell.as_i64vec3()).collect();
        if let Some(spawn) = self.header.spawn {
            cells.push(spawn.as_i64vec3());
        }
        if let Some((min, max)) = blocks.bounds() {
            cells.push(min.as_i64vec3() - self.origin.as_i64vec3());
            cells.push(max.as_i64vec3() - self.origin.as_i64vec3());
        }
        let min = cells.iter().copied().reduce(I64Vec3::min).unwrap_or_default();
        let max = cells.iter().copied().reduce(I64Vec3::max).unwrap_or_default();
        (min, max)
    }

    pub(crate) fn translated(&self, offset: IVec3) -> Self {
        Self { origin: self.origin + offset, ..self.clone() }
    }

    pub(crate) fn with_region(&self, region: u8) -> Self {
        Self::new(Vwr { region, ..Vwr::clone(&self.header) }, self.origin)
    }

    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = WordHasher::new(self.header_hash);
        hasher.cell(self.origin);
        hasher.finish()
    }
}

fn hash_header(header: &Vwr) -> u64 {
    // Every field is named, so that a new one cannot be forgotten here.
    let Vwr { size, region, music, mission, spawn, saws_imply_floor, blocks: _, ref records } = *header;
    let mut hasher = WordHasher::new(0);
    hasher.word(u32::from_le_bytes([size, region, music, saws_imply_floor.into()]));
    hasher.word(mission);
    if let Some(spawn) = spawn {
        hasher.cell(spawn);
    }
    for record in records {
        hasher.cell(record.cell);
        hasher.word(record.kind.into());
        hasher.word(record.payload.len() as u32);
        for &byte in &record.payload {
            hasher.word(byte.into());
        }
    }
    hasher.finish()
}

/// The size, in chunks of ten cells, and the lowest corner of a VWR cube that holds the cells from `min` to `max`.
fn choose_cube(original_size: u8, min: I64Vec3, max: I64Vec3) -> Option<(u8, I64Vec3)> {
    let fits =
        |size: u8, corner: I64Vec3| corner.cmple(min).all() && (max - corner).max_element() < 10 * i64::from(size);

    // A reader centres the cube on X and Z. So growing the original cube equally on both sides keeps everything where
    // it was in the scene. The cube is lowered only if something lies under its floor.
    for size in original_size..=u8::MAX {
        let margin = 5 * i64::from(size - original_size);
        let corner = I64Vec3::new(-margin, min.y.min(0), -margin);
        if fits(size, corner) {
            return Some((size, corner));
        }
    }

    // The world is too far off centre for that, so it is moved into the smallest cube that holds it.
    let size = (1..=u8::MAX).find(|&size| fits(size, min))?;
    Some((size, min))
}

#[derive(Serialize, Deserialize)]
struct SavedInfo {
    header: Vwr,
    origin: IVec3,
}

impl From<WorldInfo> for SavedInfo {
    fn from(info: WorldInfo) -> Self {
        Self { header: Arc::unwrap_or_clone(info.header), origin: info.origin }
    }
}

impl From<SavedInfo> for WorldInfo {
    fn from(saved: SavedInfo) -> Self {
        Self::new(saved.header, saved.origin)
    }
}
