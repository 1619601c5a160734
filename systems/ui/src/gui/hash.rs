//! Hashes GUIs, so that a long list costs little in a tick that leaves most of it alone.

use std::sync::Arc;

use tickstone_sim::StateHasher;

use super::component::{Gui, Guis};

/// Release 1 had no larger GUI, and none that scrolled. Its GUIs are hashed field by field, so that they keep their
/// hashes.
const RELEASE_1_MAX_CONTROLS: usize = 4096;

pub(crate) fn hash_guis(components: &[Guis], hasher: &mut StateHasher) {
    for guis in components {
        if guis.0.iter().any(is_hashed_by_branches) {
            hasher.u64(guis.0.len() as u64);
            for gui in &guis.0 {
                hasher.value(&Gui { root: Arc::default(), ..gui.clone() });
                hasher.u64(gui.index.of(&gui.root).digest(&gui.root));
            }
        } else {
            hasher.value(guis);
        }
        hasher.settle();
    }
}

fn is_hashed_by_branches(gui: &Gui) -> bool {
    let index = gui.index.of(&gui.root);
    let controls_under_root = index.controls - 1;
    index.scrolling > 0 || controls_under_root > RELEASE_1_MAX_CONTROLS
}
