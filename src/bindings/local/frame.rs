//! What a local script knows of its machine and of the present frame.

use tickstone_script::Api;
use tickstone_sim::Sim;

use crate::local::Local;

pub(super) fn bind(api: &mut Api) {
    api.section("The player's side");
    api.function(
        "local_player()",
        "The player at this machine. A spectator watches player 0.",
        Local::native(|_: &Sim, local: &mut Local| i64::from(local.player())),
    );
    api.function(
        "is_spectator()",
        "Whether this machine only watches, so that what it sends is dropped.",
        Local::native(|_: &Sim, local: &mut Local| local.is_spectator()),
    );
    api.function(
        "pointer()",
        "Where the pointer is, from (0, 0) at the top left to (1, 1), or `()` outside the window.",
        Local::native(|_: &Sim, local: &mut Local| local.pointer()),
    );
    api.function(
        "screen_size()",
        "The width and height of the picture, in logical pixels.",
        Local::native(|_: &Sim, local: &mut Local| local.screen_size()),
    );
    api.function(
        "typed_text()",
        "What was typed since the last frame, outside any text field.",
        Local::native(|_: &Sim, local: &mut Local| local.typed_text()),
    );
}
