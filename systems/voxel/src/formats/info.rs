//! What a world file says besides its blocks, kept so that a world can be written out again after play.

use std::sync::Arc;

use glam::{I64Vec3, IVec3};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

use super::{Record, Vwr};
use crate::{Grid, storage::hash_words};

/// What a world's file says besides its blocks. It is cheap to clone and to hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct WorldInfo {
    /// Has no blocks.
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
        let Vwr { size, region, music, mission, spawn, saws_imply_floor, blocks: _, ref records } = header;
        let cell_words = |cell: IVec3| cell.as_uvec3().to_array();
        let fields = [u32::from_le_bytes([size, region, music, saws_imply_floor.into()]), mission];
        let start = hash_words(0, fields.into_iter().chain(spawn.into_iter().flat_map(cell_words)));
        let header_hash = records.iter().fold(start, |hash, record| {
            let place = cell_words(record.cell).into_iter().chain([record.kind.into(), record.payload.len() as u32]);
            hash_words(hash, place.chain(record.payload.iter().map(|&byte| byte.into())))
        });
        Self { header: Arc::new(header), origin, header_hash }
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
    /// The cube is the one that the world came in if all still fits, else that cube grown about its centre and lowered
    /// as far as need be, else the smallest around it all.
    ///
    /// # Errors
    /// If it spans more than 2,550 cells.
    pub(crate) fn to_vwr(&self, blocks: &Grid) -> Result<Vwr, Diagnostic> {
        let mut vwr = Vwr::clone(&self.header);
        let origin = self.origin.as_i64vec3();
        let marked = vwr.records.iter().map(|record| record.cell).chain(vwr.spawn).map(|cell| cell.as_i64vec3());
        let corners = blocks.bounds().into_iter().flat_map(<[IVec3; 2]>::from).map(|cell| cell.as_i64vec3() - origin);
        let extent = marked.chain(corners).map(|cell| (cell, cell)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (min, max) = extent.unwrap_or_default();

        let grown = (vwr.size..=u8::MAX).map(|size| {
            let margin = 5 * i64::from(size - vwr.size);
            (size, I64Vec3::new(-margin, min.y.min(0), -margin))
        });
        let mut cubes = grown.chain((1..=u8::MAX).map(|size| (size, min)));
        let fits = |&(size, corner): &(u8, I64Vec3)| {
            corner.cmple(min).all() && (max - corner).max_element() < 10 * i64::from(size)
        };
        let (size, corner) = cubes.find(fits).ok_or_else(|| {
            Diagnostic::error(format!("this world spans {} cells, which is too many for VWR", max - min + 1))
                .help("a VWR file holds at most 2550 cells each way; a save holds a world of any size")
        })?;

        let shift = (-corner).as_ivec3();
        vwr.size = size;
        vwr.blocks = blocks.translated(shift.wrapping_sub(self.origin));
        vwr.spawn = vwr.spawn.map(|cell| cell + shift);
        vwr.records.iter_mut().for_each(|record| record.translate(shift));
        Ok(vwr)
    }

    pub(crate) fn translated(&self, offset: IVec3) -> Self {
        Self { origin: self.origin + offset, ..self.clone() }
    }

    pub(crate) fn with_region(&self, region: u8) -> Self {
        Self::new(Vwr { region, ..Vwr::clone(&self.header) }, self.origin)
    }

    pub(crate) fn digest(&self) -> u64 {
        hash_words(self.header_hash, self.origin.as_uvec3().to_array())
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    header: Vwr,
    origin: IVec3,
}

impl From<WorldInfo> for Saved {
    fn from(info: WorldInfo) -> Self {
        Self { header: Arc::unwrap_or_clone(info.header), origin: info.origin }
    }
}

impl From<Saved> for WorldInfo {
    fn from(saved: Saved) -> Self {
        Self::new(saved.header, saved.origin)
    }
}
