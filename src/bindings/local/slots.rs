//! Save slots, for local scripts.

use tickstone_platform::SystemTime;
use tickstone_script::{Api, IntoVal, Text, Val};
use tickstone_sim::{Sim, Work};

use crate::local::{Local, SlotAction};

pub(super) fn bind(api: &mut Api) {
    api.section("Saving and quitting");
    let doc = "The saves on this machine, newest first: `name`, `label`, and `time` in seconds since 1970.";
    api.function("save_slots()", doc, Local::native(save_slots));
    api.function(
        "has_save(slot)",
        "Whether something has been saved under this name.",
        Local::native(|game: &Sim, local: &mut Local, slot: Text| {
            game.charge(Work::Build, 1);
            local.has_save(&slot)
        }),
    );
    api.function(
        "delete_save(slot)",
        "Deletes a save at once, and says whether it did.",
        Local::native(|game: &Sim, local: &mut Local, slot: Text| {
            game.charge(Work::Build, 4);
            local.delete_save(&slot)
        }),
    );
    let doc = "The saves and loads that ended since the last frame: `slot`, `action` (\"save\" or \"load\"), `ok` and `error`.";
    api.function("slot_results()", doc, Local::native(slot_results));
}

fn save_slots(game: &Sim, local: &mut Local) -> Vec<Val> {
    let slots = local.save_slots();
    game.charge(Work::Build, 4 + 4 * slots.len());
    let mut maps = Vec::new();
    for slot in slots {
        let seconds = slot.time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs());
        game.charge_memory(256 + slot.label.len());
        maps.push(Val::map([
            ("name", slot.name.into_val()),
            ("label", slot.label.into_val()),
            ("time", seconds.into_val()),
        ]));
    }
    maps
}

fn slot_results(game: &Sim, local: &mut Local) -> Vec<Val> {
    let mut maps = Vec::new();
    for result in local.slot_results() {
        game.charge(Work::Test, 1);
        game.charge_memory(512);
        let action = match result.action {
            SlotAction::Save => "save",
            SlotAction::Load => "load",
        };
        maps.push(Val::map([
            ("slot", result.slot.into_val()),
            ("action", action.into_val()),
            ("ok", result.error.is_none().into_val()),
            ("error", result.error.map(|error| error.message().to_owned()).into_val()),
        ]));
    }
    maps
}
