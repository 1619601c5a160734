use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use glam::{UVec2, uvec2};

use crate::Rect;

const PAGE_SIZE: u32 = 1024;

/// A texture of glyphs as distance fields. Its texels are linear RGBA bytes, top row first.
pub struct AtlasPage {
    size: UVec2,
    range: f32,
    true_distance: bool,
    texels: RefCell<Vec<u8>>,
    revision: Cell<u32>,
}

impl AtlasPage {
    pub(super) fn new(size: UVec2, texels: Vec<u8>, range: f32, true_distance: bool) -> Rc<Self> {
        Rc::new(Self { size, range, true_distance, texels: RefCell::new(texels), revision: Cell::new(0) })
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The distance, in texels, between a field value of 0 and one of 1.
    pub fn range(&self) -> f32 {
        self.range
    }

    /// Whether alpha is the true distance to the outline, which gives strokes round corners.
    pub fn has_true_distance(&self) -> bool {
        self.true_distance
    }

    /// The texels as they are now.
    pub fn texels(&self) -> Ref<'_, [u8]> {
        Ref::map(self.texels.borrow(), Vec::as_slice)
    }

    /// Rises whenever a glyph is added, so that a copy knows when it is stale.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }
}

/// Packs glyphs into rows, and opens a new page when one is full.
#[derive(Default)]
pub(super) struct Packer {
    page: Option<Rc<AtlasPage>>,
    cursor: UVec2,
    row_height: u32,
}

impl Packer {
    /// Stores a field, no larger than a page, and says where it went.
    pub fn add(&mut self, size: UVec2, texels: &[u8], range: f32) -> (Rc<AtlasPage>, Rect) {
        if self.cursor.x + size.x > PAGE_SIZE {
            (self.cursor, self.row_height) = (uvec2(0, self.cursor.y + self.row_height), 0);
        }
        if self.cursor.y + size.y > PAGE_SIZE {
            *self = Self::default();
        }
        let page = self.page.get_or_insert_with(|| {
            AtlasPage::new(UVec2::splat(PAGE_SIZE), vec![0; (PAGE_SIZE * PAGE_SIZE * 4) as usize], range, true)
        });
        for (y, row) in (self.cursor.y..).zip(texels.chunks(size.x as usize * 4)) {
            let start = (y * PAGE_SIZE + self.cursor.x) as usize * 4;
            page.texels.borrow_mut()[start..][..row.len()].copy_from_slice(row);
        }
        page.revision.update(|revision| revision + 1);
        let uv = Rect::new(self.cursor.as_vec2() / PAGE_SIZE as f32, size.as_vec2() / PAGE_SIZE as f32);
        // An empty texel between glyphs keeps filtering from mixing them.
        self.cursor.x += size.x + 1;
        self.row_height = self.row_height.max(size.y + 1);
        (page.clone(), uv)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_never_overlap_and_spill_onto_a_new_page() {
        let mut packer = Packer::default();
        let placed: Vec<_> = (0..10).map(|_| packer.add(uvec2(300, 300), &[255; 300 * 300 * 4], 4.0)).collect();
        assert!(placed[..9].iter().all(|(page, _)| Rc::ptr_eq(page, &placed[0].0)));
        assert!(!Rc::ptr_eq(&placed[9].0, &placed[0].0));
        assert_eq!(placed[0].0.texels().iter().filter(|&&byte| byte == 255).count(), 9 * 300 * 300 * 4);
    }
}
