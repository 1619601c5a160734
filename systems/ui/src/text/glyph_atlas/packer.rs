//! Finds room for glyphs in atlas pages.

use std::rc::Rc;

use glam::{UVec2, uvec2};

use crate::rect::Rect;
use crate::text::glyph::AtlasPage;

/// The width and height of a page, in texels.
const PAGE_SIZE: u32 = 1024;
const BYTES_PER_TEXEL: usize = 4;

/// Packs glyphs into rows, and opens a new page when one is full.
#[derive(Default)]
pub(super) struct Packer {
    page: Option<Rc<AtlasPage>>,
    /// Where the next glyph goes, if it fits.
    cursor: UVec2,
    row_height: u32,
}

impl Packer {
    /// Stores a field, no larger than a page. Returns its page, and its texture coordinates there.
    pub fn add(&mut self, size: UVec2, texels: &[u8], range: f32) -> (Rc<AtlasPage>, Rect) {
        if self.cursor.x + size.x > PAGE_SIZE {
            self.cursor = uvec2(0, self.cursor.y + self.row_height);
            self.row_height = 0;
        }
        if self.cursor.y + size.y > PAGE_SIZE {
            // The full page lives on in the glyphs that are on it.
            *self = Self::default();
        }
        let page = self.page.get_or_insert_with(|| empty_page(range)).clone();

        let row_bytes = size.x as usize * BYTES_PER_TEXEL;
        for (y, row) in (self.cursor.y..).zip(texels.chunks(row_bytes)) {
            let start = (y * PAGE_SIZE + self.cursor.x) as usize * BYTES_PER_TEXEL;
            page.texels.borrow_mut()[start..start + row.len()].copy_from_slice(row);
        }
        page.revision.set(page.revision.get() + 1);
        let uv = Rect::new(self.cursor.as_vec2() / PAGE_SIZE as f32, size.as_vec2() / PAGE_SIZE as f32);

        // An empty texel between glyphs keeps filtering from mixing them.
        self.cursor.x += size.x + 1;
        self.row_height = self.row_height.max(size.y + 1);
        (page, uv)
    }
}

fn empty_page(range: f32) -> Rc<AtlasPage> {
    let texels = vec![0; (PAGE_SIZE * PAGE_SIZE) as usize * BYTES_PER_TEXEL];
    AtlasPage::new(UVec2::splat(PAGE_SIZE), texels, range, true)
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
