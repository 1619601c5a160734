//! Keeps each block's layout until its controls, its room or its inherited style change.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::control::Control;
use super::layout::{Block, Media, Room, lay_out};
use super::placed::InheritedStyle;

#[derive(Default)]
pub(super) struct BlockCache {
    /// By the address of the first control. Every edit of a control gives it, and all around it, a new one.
    entries: BTreeMap<*const Control, Entry>,
    /// The number of controls that have been laid out so far.
    pub controls_laid_out: usize,
}

struct Entry {
    controls: Vec<Arc<Control>>,
    room: Room,
    style: InheritedStyle,
    block: Rc<Block>,
    is_used: bool,
}

impl BlockCache {
    /// There must be at least one control.
    pub fn get(
        &mut self,
        controls: &[Arc<Control>],
        room: Room,
        style: &InheritedStyle,
        media: &mut dyn Media,
    ) -> Rc<Block> {
        let address = Arc::as_ptr(&controls[0]);
        if let Some(entry) = self.entries.get_mut(&address)
            && entry.room == room
            && entry.style == *style
            && entry.controls.iter().map(Arc::as_ptr).eq(controls.iter().map(Arc::as_ptr))
        {
            entry.is_used = true;
            return entry.block.clone();
        }

        let block = Rc::new(lay_out(controls, room, style, media));
        self.controls_laid_out += block.placed.len();
        let entry =
            Entry { controls: controls.to_vec(), room, style: style.clone(), block: block.clone(), is_used: true };
        self.entries.insert(address, entry);
        block
    }

    /// Drops the blocks that nothing has asked for since the last call.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
