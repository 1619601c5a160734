//! The journal: each tick's commands and hash, and the blocks in which a recording file stores them.

mod block;
mod chapter;
mod crash_recorder;
mod limits;
mod recorder;
mod tick;

pub(super) use block::{Block, ENVELOPE, PackedState, damaged, take_envelope};
pub(super) use chapter::Chapter;
pub(crate) use crash_recorder::CrashRecorder;
pub(crate) use limits::MAX_FILE_BYTES;
pub(super) use limits::SizeBudget;
pub(super) use recorder::Recorder;
pub(super) use tick::RecordedTick;
