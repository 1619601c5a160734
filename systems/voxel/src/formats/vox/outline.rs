//! A check of a file's chunk headers, before `dot_vox` sees it.
//!
//! That crate skips whatever it cannot parse, recurses without limit and drops the ids of scene nodes, so on its own it
//! would silently misread a damaged file.

use dot_vox::DotVoxData;

const FILE_HEADER: usize = 8;
const CHUNK_HEADER: usize = 12;

#[derive(Default)]
pub(super) struct Outline {
    models: usize,
    layers: usize,
    /// Whether a SIZE chunk has been seen. One must come before a model's voxels.
    has_size: bool,
    /// The id of each scene node, in the order in which `dot_vox` lists them.
    pub(super) node_ids: Vec<u32>,
}

impl Outline {
    pub(super) fn of(bytes: &[u8]) -> Result<Self, String> {
        let main = chunk_at(bytes, FILE_HEADER)?;
        if main.id != b"MAIN" {
            return Err(format!("the MAIN chunk is missing (at byte {FILE_HEADER})"));
        }

        let mut outline = Self::default();
        let mut at = FILE_HEADER + CHUNK_HEADER + main.content.len();
        while at < main.end {
            let chunk = chunk_at(&bytes[..main.end], at)?;
            // Only MAIN may have children. Deep nesting would overflow the stack in `dot_vox`.
            let has_children = chunk.end != at + CHUNK_HEADER + chunk.content.len();
            if has_children || !chunk.id.is_ascii() || !outline.add(&chunk) {
                return Err(format!("the {} chunk is malformed (at byte {at})", chunk.id.escape_ascii()));
            }
            at = chunk.end;
        }

        if outline.models == 0 {
            return Err("it holds no model".into());
        }
        Ok(outline)
    }

    /// Counts a chunk, and returns whether it is well formed.
    fn add(&mut self, chunk: &Chunk) -> bool {
        match chunk.id {
            b"SIZE" => {
                self.has_size = true;
                [0, 4, 8].iter().all(|&at| word(chunk.content, at).is_some_and(|edge| edge <= 1 << 16))
            }
            b"XYZI" => {
                self.models += 1;
                // A count is followed by four bytes for each voxel.
                let voxels = chunk.content.len().saturating_sub(4) / 4;
                self.has_size && word(chunk.content, 0) == Some(voxels as u32)
            }
            b"RGBA" => chunk.content.len() == 1024,
            b"LAYR" => {
                self.layers += 1;
                true
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let Some(id) = word(chunk.content, 0) else { return false };
                self.node_ids.push(id);
                true
            }
            _ => true,
        }
    }

    /// Fails if `dot_vox` has skipped anything.
    pub(super) fn agrees_with(&self, data: &DotVoxData) -> Result<(), String> {
        let counts = [
            ("models", self.models, data.models.len()),
            ("scene nodes", self.node_ids.len(), data.scenes.len()),
            ("layers", self.layers, data.layers.len()),
        ];
        for (what, stored, read) in counts {
            if stored != read {
                return Err(format!("only {read} of its {stored} {what} can be read"));
            }
        }
        Ok(())
    }
}

struct Chunk<'a> {
    id: &'a [u8],
    content: &'a [u8],
    /// Where its children end.
    end: usize,
}

fn chunk_at(bytes: &[u8], at: usize) -> Result<Chunk<'_>, String> {
    try_chunk_at(bytes, at).ok_or_else(|| format!("a chunk runs past the end of the file (at byte {at})"))
}

/// A header is an id, the length of the content and the length of the children, in four bytes each.
fn try_chunk_at(bytes: &[u8], at: usize) -> Option<Chunk<'_>> {
    let content_end = (at + CHUNK_HEADER).checked_add(word(bytes, at + 4)? as usize)?;
    let end = content_end.checked_add(word(bytes, at + 8)? as usize)?;
    if end > bytes.len() {
        return None;
    }
    Some(Chunk { id: &bytes[at..at + 4], content: &bytes[at + CHUNK_HEADER..content_end], end })
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}
