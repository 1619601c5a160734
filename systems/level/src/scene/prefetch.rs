//! Staging a level or an assembly on a worker thread, and loading its files ahead of the tick that commits it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickstone_assets::{AnyAsset, Assets, Handle, Loader, Step, Task, gate, path};
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::{Reach, Registry, Sim};

use super::files::files_of_row;
use crate::assembly::Assembly;
use crate::load::settings_files;
use crate::plan::{LevelSources, StagedLoad, StagingError};

/// How many entities are searched for files in one step, so that a step stays within a frame's budget.
const ENTITIES_PER_STEP: usize = 256;

type StagingResult = Result<StagedLoad, StagingError>;
type StageFn = Box<dyn FnOnce(&Assets, &LevelSources) -> StagingResult + Send>;
/// The load of each file that has been asked for, by its path.
type FileLoads = Rc<RefCell<BTreeMap<String, Handle<Option<AnyAsset>>>>>;

/// The loader's work for one level or assembly. A worker stages it, and then each file that it names is loaded.
pub(super) struct Prefetch {
    staging: Handle<StagingResult>,
    search: Handle,
    files: FileLoads,
}

impl Prefetch {
    /// Queues the work. `name` is what a loading screen shows for it.
    pub fn begin(loader: &Loader, registry: &Rc<Registry>, name: &str, stage: StageFn) -> Self {
        let sources = LevelSources::of(registry);
        let span = tracing::info_span!("plan level", name);
        let staging = loader.spawn(name, move |assets| {
            let _span = span.entered();
            // The task itself succeeds, so that a staging error is kept whole until the simulation can locate it.
            Ok(stage(assets, &sources))
        });

        let files = FileLoads::default();
        let task = FileSearch {
            loader: loader.clone(),
            registry: Rc::downgrade(registry),
            staging: staging.clone(),
            files: files.clone(),
            next_instance: 0,
            next_entity: 0,
        };
        let search = loader.add(name, task).after(&staging).weight(0.0);
        Self { staging, search, files }
    }

    pub fn of_assembly(loader: &Loader, sim: &Sim, assembly: &Assembly) -> Self {
        let copy = assembly.clone();
        let stage: StageFn = Box::new(move |assets, sources| copy.stage_with(assets, sources));
        Self::begin(loader, sim.registry(), assembly.name(), stage)
    }

    /// The errors of its files.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.files.borrow().values().filter_map(Handle::error).collect()
    }

    pub fn is_finished(&self) -> bool {
        self.search.is_finished() && self.files.borrow().values().all(Handle::is_finished)
    }

    /// What was staged. Call it once the loader has finished.
    pub fn staged(&self, sim: &Sim) -> Result<StagedLoad, Diagnostic> {
        let Some(task_result) = self.staging.result() else {
            return Err(Diagnostic::error("the load has not finished"));
        };
        Arc::unwrap_or_clone(task_result?).map_err(|error| error.into_diagnostic(sim))
    }

    fn local_file_errors(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (file, load) in self.files.borrow().iter() {
            if !path::is_url(file)
                && let Some(error) = load.error()
            {
                errors.push(error);
            }
        }
        errors
    }
}

/// Reports a loader's errors as warnings. Those about the local files of `prefetch` are left out, because the rows that
/// name those files will report them again, with their place in the manifest.
pub(super) fn report_load_errors(sim: &Sim, errors: &[Diagnostic], prefetch: Option<&Prefetch>) {
    let reported_by_rows = prefetch.map(Prefetch::local_file_errors).unwrap_or_default();
    for error in errors {
        if !reported_by_rows.contains(error) {
            sim.report(error.clone().with_severity(Severity::Warning));
        }
    }
}

/// The task that finds the files of a staged load, and queues each one. It runs on the main thread, because only the
/// registry's handlers know which files a row needs.
struct FileSearch {
    loader: Loader,
    /// It is weak because the registry's services hold the loader, which holds this task.
    registry: Weak<Registry>,
    staging: Handle<StagingResult>,
    files: FileLoads,
    next_instance: usize,
    next_entity: usize,
}

impl Task for FileSearch {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        let staging_result = self.staging.get();
        let Some(Ok(staged)) = staging_result.as_deref() else { return Ok(Step::Done) };
        let Some(registry) = self.registry.upgrade() else { return Ok(Step::Done) };
        let Some(instance) = staged.instances.get(self.next_instance) else { return Ok(Step::Done) };

        if self.next_entity == 0 {
            // Planning has decoded the model already. Asking for it again uploads it to the GPU.
            if let Some((model_path, _)) = &instance.plan.model {
                self.preload(model_path.to_string());
            }
            for file in settings_files(&instance.plan) {
                self.preload(file);
            }
        }
        for entity in instance.entities[self.next_entity..].iter().take(ENTITIES_PER_STEP) {
            for row in entity.rows.to_vec() {
                // A load's errors are hashed, and a file of the player's side must not change the game.
                if registry.only_lists(&row) {
                    continue;
                }
                for file in files_of_row(&registry, &row) {
                    match row.reach() {
                        Some(reach) => self.preload_within(&registry, reach, file),
                        None => self.preload(file),
                    }
                }
            }
        }

        self.next_entity += ENTITIES_PER_STEP;
        if self.next_entity >= instance.entities.len() {
            self.next_instance += 1;
            self.next_entity = 0;
        }
        Ok(Step::Progress(0.0))
    }
}

impl FileSearch {
    /// Queues a file, unless it has been queued before.
    fn preload(&self, file: String) {
        self.files.borrow_mut().entry(file).or_insert_with_key(|file| self.loader.preload(file));
    }

    /// The same for a file that a script has named. One that is out of its reach is left for the commit to judge.
    fn preload_within(&self, registry: &Registry, reach: &Arc<Reach>, file: String) {
        if self.loader.assets().check_reach(reach, &file).is_ok() {
            let queue = |file: &String| gate::preload(&self.loader, registry, reach, file);
            self.files.borrow_mut().entry(file).or_insert_with_key(queue);
        }
    }
}
