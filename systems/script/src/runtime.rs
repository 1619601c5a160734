//! The part of scripting that is not game state: the table of natives, the interpreter and the compiled files.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Reach, Sim};

use crate::api::Api;
use crate::compile::{SourceFile, compile};
use crate::data_cache::DataCache;
use crate::edits::Edits;
use crate::handles::Input;
use crate::interpreter::Interpreter;
use crate::limits::MAX_IMPORT_DEPTH;
use crate::lower::SlotStack;
use crate::program::Program;
use crate::script::Script;
use crate::settings::Settings;
use crate::sources::{SCRIPT_SUFFIX, check_candidate, file_of, reach_of, read_source, search_path, with_case_on_disk};
use crate::state::Scripts;
use crate::suggest::did_you_mean;
use crate::value::{IntoVal, Text, Val};

/// What decides the code of a file: its imports depend on the level, and its text on the edits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    path: Text,
    level: Text,
    edits_digest: u64,
}

/// A script's name, the two folders from which it is looked for, and the reach of the script that gave it.
type Search = ([Text; 3], Option<Reach>);

/// The last script that was attached with no `vars`, and the parts of its row. A crowd attaches the same script many
/// times in a row, and can then skip looking for the file and parsing the row.
pub(crate) struct LastAttached {
    pub name: String,
    pub level: Option<Text>,
    /// The path of the script that attached it, if one did.
    pub caller: Option<Text>,
    pub script: Rc<Script>,
    pub kind: Arc<str>,
    pub data: Value,
    pub folder: Arc<str>,
}

/// The service that finds, compiles and runs scripts.
pub(crate) struct Runtime {
    pub api: Api,
    pub settings: Settings,
    /// `this.input`.
    pub input: Val,
    pub stack: SlotStack,
    pub last_attached: RefCell<Option<LastAttached>>,
    /// Made on first use, so that a game without scripts does not pay for it.
    interpreter: OnceCell<Interpreter>,
    /// Each file as it was first read. Later changes come only as [`Edits`].
    pub originals: RefCell<BTreeMap<String, Arc<str>>>,
    pub data: DataCache,
    /// Files that have changed on disk, but did not compile.
    pub failed_reloads: RefCell<BTreeSet<String>>,
    /// Where scripts that could not be found were looked for.
    pub missed_paths: RefCell<BTreeSet<String>>,
    /// The results of [`locate`](Self::locate), by its arguments.
    located: RefCell<BTreeMap<Search, Text>>,
    scripts: RefCell<BTreeMap<Version, Rc<Script>>>,
    programs: RefCell<BTreeMap<Version, Rc<Program>>>,
}

impl Runtime {
    pub fn new(mut api: Api, settings: Settings) -> Self {
        api.drop_shadowed_natives();
        Self {
            api,
            settings,
            input: Input::default().into_val(),
            stack: SlotStack::default(),
            last_attached: RefCell::default(),
            interpreter: OnceCell::new(),
            originals: RefCell::default(),
            data: DataCache::default(),
            failed_reloads: RefCell::default(),
            missed_paths: RefCell::default(),
            located: RefCell::default(),
            scripts: RefCell::default(),
            programs: RefCell::default(),
        }
    }

    #[inline]
    pub fn interpreter(&self) -> &Interpreter {
        self.interpreter.get_or_init(|| Interpreter::new(&self.api, self.settings.limits))
    }

    /// The shared [`Script`] for this version of a file.
    pub fn script(&self, path: &Text, level: &Text, edits: &Rc<Edits>) -> Rc<Script> {
        let version = Version { path: path.clone(), level: level.clone(), edits_digest: edits.digest() };
        let mut scripts = self.scripts.borrow_mut();
        let script = scripts
            .entry(version)
            .or_insert_with(|| Rc::new(Script::new(path.clone(), level.clone(), edits.clone(), None)));
        script.clone()
    }

    /// The code of `script`, which is compiled on first use.
    #[inline]
    pub fn program_of<'a>(&self, sim: &Sim, script: &'a Script) -> Result<&'a Rc<Program>, &'a Diagnostic> {
        script.program.get_or_init(|| self.compile_file(&sim.service(), script, &script.path, &mut Vec::new())).as_ref()
    }

    /// The code of the instance at `index`. Only an instance from a save can have code that no longer compiles.
    #[inline]
    pub fn program_at(&self, sim: &Sim, index: usize) -> Option<Rc<Program>> {
        match self.program_of(sim, &sim.resource::<Scripts>().instances[index].script) {
            Ok(program) => Some(program.clone()),
            Err(error) => {
                let note = "the save has this script; to rename or remove one, see docs/compatibility.md";
                sim.report_once(error.clone().note(note));
                None
            }
        }
    }

    /// Every script that has been asked for, in any version.
    pub fn known_scripts(&self) -> Vec<Rc<Script>> {
        self.scripts.borrow().values().cloned().collect()
    }

    /// Drops the versions that `edits` has replaced. One of each script is kept, to test later edits against.
    pub fn forget_other_versions(&self, edits: &Edits) {
        self.programs.borrow_mut().retain(|version, _| version.edits_digest == edits.digest());
        let mut kept = BTreeSet::new();
        self.scripts.borrow_mut().retain(|version, _| {
            version.edits_digest == edits.digest() || kept.insert((version.path.clone(), version.level.clone()))
        });
    }

    /// Lets what did not compile be tried again: a module that it lacked may be there now.
    pub fn forget_failures(&self) {
        self.scripts.borrow_mut().retain(|_, script| script.program.get().is_none_or(Result::is_ok));
    }

    /// The path of the script called `name`, looked for from `folders`. `reach` is that of the script that asks, if
    /// one does.
    ///
    /// `is_promised` says whether a path counts as present although it may not be on disk.
    pub fn locate(
        &self,
        assets: &Assets,
        name: &str,
        folders: [&Text; 2],
        reach: Option<&Reach>,
        is_promised: &dyn Fn(&str) -> bool,
    ) -> Result<Text, Diagnostic> {
        let [first, second] = folders;
        let key = ([name.into(), first.clone(), second.clone()], reach.cloned());
        if let Some(path) = self.located.borrow().get(&key) {
            return Ok(path.clone());
        }

        let file = file_of(name);
        let search_path = search_path(&[first, second]);
        let mut absent = Vec::new();
        let mut refusal = None;
        for folder in &search_path {
            let candidate = path::join_folder(folder, &file);
            if let Err(outside) = check_candidate(assets, reach, folder, &candidate) {
                refusal.get_or_insert(outside);
                continue;
            }
            // A promise is state, which a rollback can undo, so it is not cached.
            if is_promised(&candidate) {
                return Ok(candidate.into());
            }
            if self.originals.borrow().contains_key(&candidate) || assets.exists(&candidate) {
                let path = Text::from(with_case_on_disk(assets, candidate));
                self.located.borrow_mut().insert(key, path.clone());
                return Ok(path);
            }
            absent.push(candidate);
        }

        // Live reload restarts the scene when one of these files appears.
        for candidate in absent {
            assets.watch_for(&candidate);
            self.missed_paths.borrow_mut().insert(candidate);
        }
        if let Some(outside) = refusal {
            return Err(outside);
        }
        let mut files = Vec::new();
        for folder in &search_path {
            files.extend(assets.list(folder));
        }
        let help = did_you_mean(name, files.iter().filter_map(|file| file.strip_suffix(SCRIPT_SUFFIX)))
            .unwrap_or_else(|| format!("put {file} beside the level, or in a `scripts` folder above it"));
        Err(Diagnostic::error(format!("cannot find the script \"{name}\"")).help(help))
    }

    /// A file as it was first read.
    pub fn original(&self, assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
        if let Some(text) = self.originals.borrow().get(path) {
            return Ok(text.clone());
        }
        let text = read_source(assets, path)?;
        self.originals.borrow_mut().insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// A file's text under `edits`.
    pub fn text(&self, assets: &Assets, path: &str, edits: &Edits) -> Result<Arc<str>, Diagnostic> {
        let original = self.original(assets, path);
        match edits.get(path, original.as_deref().ok()) {
            Some(edited) => Ok(edited.clone()),
            None => original,
        }
    }

    /// Compiles `path`, which is `script` itself or something that it imports by way of `importers`.
    fn compile_file(
        &self,
        assets: &Assets,
        script: &Script,
        path: &Text,
        importers: &mut Vec<Text>,
    ) -> Result<Rc<Program>, Diagnostic> {
        let version = Version { path: path.clone(), level: script.level.clone(), edits_digest: script.edits.digest() };
        if let Some(program) = self.programs.borrow().get(&version) {
            return Ok(program.clone());
        }
        check_import_chain(importers, path)?;

        let text = self.text(assets, path, &script.edits)?;
        let file = SourceFile { path: path.clone(), shown_path: assets.display(path), text };
        let own_folder = Text::from(path::folder(path));
        let reach = reach_of(&script.level, path);
        importers.push(path.clone());
        let compiled = compile(&self.api, self.interpreter(), file, &mut |name| {
            let module = self.locate(assets, name, [&script.level, &own_folder], Some(&reach), &|path| {
                script.edits.contains(path)
            })?;
            self.compile_file(assets, script, &module, importers)
        });
        importers.pop();

        let program = Rc::new(compiled?);
        self.programs.borrow_mut().insert(version, program.clone());
        Ok(program)
    }
}

/// Refuses to import `path` by way of `importers` if that closes a cycle or makes the chain too long.
fn check_import_chain(importers: &[Text], path: &Text) -> Result<(), Diagnostic> {
    let problem = if importers.contains(path) {
        "a cycle of imports"
    } else if importers.len() > MAX_IMPORT_DEPTH {
        "too long a chain of imports"
    } else {
        return Ok(());
    };
    let mut chain: Vec<&str> = importers.iter().map(|importer| path::stem(importer)).collect();
    chain.push(path::stem(path));
    let error = Diagnostic::error(format!("{problem}: {}", chain.join(" -> ")));
    Err(error.help("move what they share into a module of its own"))
}
