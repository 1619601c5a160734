//! Filling the roots that `instantiate_later` made, once their assemblies have loaded.

use hecs::Entity;
use tickstone_assets::path;
use tickstone_sim::Sim;

use super::active_loads::{ActiveLoads, new_loader};
use super::prefetch::{Prefetch, report_load_errors};
use crate::assembly::{Assembly, PendingAssembly, fill_root};

/// Once a tick has added this many entities, the remaining roots wait for the next.
const MAX_ENTITIES_IN_A_TICK: u32 = 100_000;

/// Fills every pending root that this tick's commands have not held back.
pub(super) fn fill_pending_assemblies(sim: &mut Sim) {
    let mut due = Vec::new();
    for (root, pending) in sim.world.query_mut::<(Entity, &mut PendingAssembly)>() {
        if pending.is_held {
            // A hold lasts one tick. The driver renews it for as long as the files are not ready.
            pending.is_held = false;
        } else {
            due.push(root);
        }
    }

    let most_entities = sim.world.len().saturating_add(MAX_ENTITIES_IN_A_TICK);
    for root in due {
        if sim.world.len() > most_entities {
            break;
        }
        let Ok(PendingAssembly { assembly, .. }) = sim.world.remove_one::<PendingAssembly>(root) else { continue };
        let prefetch = finish_prefetch(sim, root, &assembly);
        report_load_errors(sim, &prefetch.errors(), Some(&prefetch));

        let result = prefetch.staged(sim).and_then(|staged| fill_root(sim, root, &staged));
        if let Err(error) = result {
            sim.destroy(root);
            sim.report(error);
        }
    }
}

/// The background loader's work for this root, if it is done. Otherwise, as in a replay or a game with no window,
/// the files are loaded now.
fn finish_prefetch(sim: &Sim, root: Entity, assembly: &Assembly) -> Prefetch {
    let begun = sim.service::<ActiveLoads>().assemblies.borrow_mut().remove(&root);
    if let Some(load) = begun
        && load.assembly == *assembly
        && load.prefetch.is_finished()
    {
        return load.prefetch;
    }

    prefetch_now(sim, assembly)
}

/// Waits for the files of an assembly that is at a URL, so that adding it gives the same result whatever has been
/// downloaded before. A failure is left for that to report.
pub fn fetch_assembly(sim: &Sim, assembly: &Assembly) {
    if path::is_url(&assembly.written_path()) {
        prefetch_now(sim, assembly);
    }
}

fn prefetch_now(sim: &Sim, assembly: &Assembly) -> Prefetch {
    let loader = new_loader(sim);
    let prefetch = Prefetch::of_assembly(&loader, sim, assembly);
    loader.finish();
    prefetch
}
