//! Getting a level's or an assembly's files through a loader.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickstone_assets::{AnyAsset, Assets, Handle, Loader, Step, Task, path};
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Registry, Row, Sim};

use crate::Assembly;
use crate::load::files_of_settings;
use crate::plan::{Refusal, Sources, Staged, in_folder};

/// How many entities' rows are searched for files in one step.
const PARTS_A_STEP: usize = 256;

type Outcome = Result<Staged, Refusal>;
type Files = Rc<RefCell<BTreeMap<String, Handle<Option<AnyAsset>>>>>;

/// A worker stages the entities; then each file that their rows name is loaded ahead.
pub(super) struct Fetch {
    staging: Handle<Outcome>,
    listing: Handle,
    files: Files,
}

impl Fetch {
    pub fn begin(
        loader: &Loader,
        registry: &Rc<Registry>,
        name: &str,
        stage: impl FnOnce(&Assets, &Sources) -> Outcome + Send + 'static,
    ) -> Self {
        let sources = Sources::of(registry);
        let staging = loader.spawn(name, move |assets| Ok(stage(assets, &sources)));
        let (files, registry) = (Files::default(), Rc::downgrade(registry));
        let task =
            Listing { loader: loader.clone(), registry, staging: staging.clone(), files: files.clone(), next: (0, 0) };
        Self { listing: loader.add(name, task).after(&staging).weight(0.0), staging, files }
    }

    pub fn of_assembly(loader: &Loader, sim: &Sim, assembly: &Assembly) -> Self {
        let own = assembly.clone();
        Self::begin(loader, sim.registry(), assembly.name(), move |assets, sources| own.stage_with(assets, sources))
    }

    /// The errors of its files.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.files.borrow().values().filter_map(Handle::error).collect()
    }

    pub fn is_finished(&self) -> bool {
        self.listing.is_finished() && self.files.borrow().values().all(Handle::is_finished)
    }

    /// What was staged, once the loader has finished.
    pub fn staged(&self, sim: &Sim) -> Result<Staged, Diagnostic> {
        let outcome = self.staging.result().unwrap_or_else(|| Err(Diagnostic::error("the load has not finished")))?;
        Arc::unwrap_or_clone(outcome).map_err(|refusal| refusal.located(sim))
    }

    /// Reports a loader's errors as warnings, except those about local files, which the rows report in their place.
    pub fn report(fetch: Option<&Self>, sim: &Sim, errors: &[Diagnostic]) {
        let files = fetch.map(|fetch| fetch.files.borrow());
        let local = files.iter().flat_map(|files| files.iter()).filter(|(file, _)| !path::is_url(file));
        let reported_by_rows: Vec<Diagnostic> = local.filter_map(|(_, file)| file.error()).collect();
        for error in errors.iter().filter(|error| !reported_by_rows.contains(error)) {
            sim.report(error.clone().with_severity(Severity::Warning));
        }
    }
}

/// The files that a row needs, from the game's root.
pub(super) fn files_of(registry: &Registry, row: &Row) -> Vec<String> {
    let named = registry.files_of(row).into_iter().filter(|file| !file.trim().is_empty());
    named.map(|file| in_folder(row.folder(), &file)).collect()
}

struct Listing {
    loader: Loader,
    /// The registry's services hold the loader, which holds this task.
    registry: Weak<Registry>,
    staging: Handle<Outcome>,
    files: Files,
    /// The instance and the part to go on from.
    next: (usize, usize),
}

impl Task for Listing {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        let (outcome, (index, first)) = (self.staging.get(), self.next);
        let (Some(Ok(staged)), Some(registry)) = (outcome.as_deref(), self.registry.upgrade()) else {
            return Ok(Step::Done);
        };
        let Some(instance) = staged.instances.get(index) else { return Ok(Step::Done) };
        let mut files = Vec::new();
        if first == 0 {
            // The model is decoded already; asking for it again takes it to the GPU.
            files.extend(instance.plan.model.iter().map(|(file, _)| file.to_string()));
            files.extend(files_of_settings(&instance.plan));
        }
        let rows = instance.parts[first..].iter().take(PARTS_A_STEP).flat_map(|part| part.rows.to_vec());
        files.extend(rows.flat_map(|row| files_of(&registry, &row)));
        for file in files {
            self.files.borrow_mut().entry(file).or_insert_with_key(|file| self.loader.preload(file));
        }
        self.next =
            if first + PARTS_A_STEP < instance.parts.len() { (index, first + PARTS_A_STEP) } else { (index + 1, 0) };
        Ok(Step::Progress(0.0))
    }
}
