//! Checking an edit of a particle file. Emitters take up a good one by themselves, since no state holds its contents.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use tickstone_assets::json_file::Parsed;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::effect::Effect;

/// The service that remembers the paths which rows have named as particle files.
#[derive(Default)]
pub(crate) struct NamedEffects(RefCell<BTreeSet<Arc<str>>>);

/// Reads a particle file for a row.
pub(crate) fn load_for_row(sim: &Sim, path: &str) -> Result<Arc<Parsed<Effect>>, Diagnostic> {
    sim.service::<NamedEffects>().0.borrow_mut().insert(path.into());
    Effect::parse(&sim.service(), path)
}

/// Fails if `path` is a particle file that is now broken. The cache should then keep the last good version.
pub fn check_edit(sim: &Sim, path: &str) -> Result<(), Diagnostic> {
    if !sim.service::<NamedEffects>().0.borrow().contains(path) {
        return Ok(());
    }
    let edited = Effect::parse_anew(&sim.service(), path).map_err(|problem| problem.note("the old effect goes on"))?;
    for warning in edited.warnings {
        sim.report_once(warning);
    }
    Ok(())
}
