//! A pass over a file's chunk headers before `dot_vox` sees it. That crate skips whatever it cannot parse, recurses
//! without limit and drops the ids of scene nodes, so on its own it would misread a damaged file in silence.

use dot_vox::DotVoxData;

const FILE_HEADER: usize = 8;
const CHUNK_HEADER: usize = 12;

#[derive(Default)]
pub(super) struct Outline {
    models: usize,
    layers: usize,
    /// The id of each scene node, in the order in which `dot_vox` lists them.
    pub(super) node_ids: Vec<u32>,
}

impl Outline {
    pub(super) fn of(bytes: &[u8]) -> Result<Self, String> {
        let main = chunk_at(bytes, FILE_HEADER)?;
        if main.id != b"MAIN" {
            return Err(format!("the MAIN chunk is missing (at byte {FILE_HEADER})"));
        }
        let (mut outline, mut at) = (Self::default(), FILE_HEADER + CHUNK_HEADER + main.content.len());
        let mut size = None;
        while at < main.end {
            let chunk = chunk_at(&bytes[..main.end], at)?;
            let first_word = word(chunk.content, 0);
            let sound = match chunk.id {
                _ if chunk.end != at + CHUNK_HEADER + chunk.content.len() || !chunk.id.is_ascii() => false,
                b"SIZE" => {
                    size = [0, 4, 8].map(|at| word(chunk.content, at)).into_iter().collect::<Option<Vec<u32>>>();
                    size.as_ref().is_some_and(|size| size.iter().all(|&edge| edge <= 1 << 16))
                }
                b"XYZI" => {
                    outline.models += 1;
                    let voxels = chunk.content.get(4..).unwrap_or_default().as_chunks::<4>().0;
                    size.is_some() && first_word == Some(voxels.len() as u32)
                }
                b"RGBA" => chunk.content.len() == 1024,
                b"LAYR" => {
                    outline.layers += 1;
                    true
                }
                b"nTRN" | b"nGRP" | b"nSHP" => first_word.map(|id| outline.node_ids.push(id)).is_some(),
                _ => true,
            };
            if !sound {
                return Err(format!("the {} chunk is malformed (at byte {at})", chunk.id.escape_ascii()));
            }
            at = chunk.end;
        }
        if outline.models == 0 { Err("it holds no model".into()) } else { Ok(outline) }
    }

    pub(super) fn agrees_with(&self, data: &DotVoxData) -> Result<(), String> {
        let counts = [
            ("models", self.models, data.models.len()),
            ("scene nodes", self.node_ids.len(), data.scenes.len()),
            ("layers", self.layers, data.layers.len()),
        ];
        match counts.iter().find(|(_, stored, read)| stored != read) {
            Some((what, stored, read)) => Err(format!("only {read} of its {stored} {what} can be read")),
            None => Ok(()),
        }
    }
}

struct Chunk<'a> {
    id: &'a [u8],
    content: &'a [u8],
    /// Where its children end.
    end: usize,
}

fn chunk_at(bytes: &[u8], at: usize) -> Result<Chunk<'_>, String> {
    let chunk = || {
        let content_end = (at + CHUNK_HEADER).checked_add(word(bytes, at + 4)? as usize)?;
        let end = content_end.checked_add(word(bytes, at + 8)? as usize).filter(|&end| end <= bytes.len())?;
        Some(Chunk { id: &bytes[at..at + 4], content: &bytes[at + CHUNK_HEADER..content_end], end })
    };
    chunk().ok_or_else(|| format!("a chunk runs past the end of the file (at byte {at})"))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}
