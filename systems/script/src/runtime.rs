//! What runs scripts, and is not state: the table of natives, the interpreter and the compiled files.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, decode_text};
use tickstone_sim::{Sim, StateHasher};

use crate::api::Api;
use crate::handler::Recent;
use crate::interpreter::Interpreter;
use crate::library::Input;
use crate::lower::Stack;
use crate::program::{Program, compile, did_you_mean};
use crate::settings::Settings;
use crate::sources::{EXTENSION, Edits, confine, search_path};
use crate::value::{IntoVal, Text, Val};

/// The longest chain of imports.
const MAX_IMPORT_DEPTH: usize = 32;

/// One version of one script, as used by one level. Its instances share it.
pub(crate) struct Script {
    pub path: Text,
    /// The level's folder, from which its imports and paths are looked up.
    pub level: Text,
    pub edits: Rc<Edits>,
    pub digest: u64,
    /// The fields that it declared when it was saved, if it was loaded from a save.
    pub saved_fields: Option<Vec<String>>,
    program: OnceCell<Result<Rc<Program>, Diagnostic>>,
}

impl Script {
    pub fn new(path: Text, level: Text, edits: Rc<Edits>, saved_fields: Option<Vec<String>>) -> Self {
        let digest = StateHasher::digest(&(path.as_str(), level.as_str(), edits.digest()));
        Self { path, level, edits, digest, saved_fields, program: OnceCell::new() }
    }

    /// The name by which levels refer to it.
    pub fn name(&self) -> &str {
        path::stem(&self.path)
    }

    /// Its code, which is compiled on first use.
    #[inline]
    pub fn program(&self, runtime: &Runtime, sim: &Sim) -> Result<&Rc<Program>, &Diagnostic> {
        self.program.get_or_init(|| runtime.program(&sim.service(), self, &self.path, &mut Vec::new())).as_ref()
    }

    /// Its code, if it has been compiled.
    pub fn compiled(&self) -> Option<&Rc<Program>> {
        self.program.get()?.as_ref().ok()
    }
}

/// A file, a level's folder and the digest of the edits in force.
type Version = (Text, Text, u64);

pub(crate) struct Runtime {
    pub api: Api,
    pub settings: Settings,
    /// `this.input`.
    pub input: Val,
    pub stack: Stack,
    pub recent: RefCell<Option<Recent>>,
    /// Made on first use, so that a game without scripts does not pay for it.
    interpreter: OnceCell<Interpreter>,
    /// Each file as it was first read. Later changes come only as [`Edits`].
    pub originals: RefCell<BTreeMap<String, Arc<str>>>,
    /// Files that have changed on disk, but did not compile.
    pub unapplied: RefCell<BTreeSet<String>>,
    /// Where scripts that could not be found were looked for.
    pub missed: RefCell<BTreeSet<String>>,
    /// The path that each name has led to, from a row's folder and a level's.
    located: RefCell<BTreeMap<[Text; 3], Text>>,
    scripts: RefCell<BTreeMap<Version, Rc<Script>>>,
    programs: RefCell<BTreeMap<Version, Rc<Program>>>,
}

impl Runtime {
    pub fn new(api: Api, settings: Settings) -> Self {
        let (interpreter, originals, unapplied, located, scripts, programs) = Default::default();
        Self {
            api,
            settings,
            input: Input::default().into_val(),
            stack: Stack::default(),
            recent: RefCell::default(),
            interpreter,
            originals,
            unapplied,
            missed: RefCell::default(),
            located,
            scripts,
            programs,
        }
    }

    #[inline]
    pub fn interpreter(&self) -> &Interpreter {
        self.interpreter.get_or_init(|| Interpreter::new(&self.api, self.settings.limits))
    }

    pub fn script(&self, path: &Text, level: &Text, edits: &Rc<Edits>) -> Rc<Script> {
        let new = || Rc::new(Script::new(path.clone(), level.clone(), edits.clone(), None));
        self.scripts.borrow_mut().entry((path.clone(), level.clone(), edits.digest())).or_insert_with(new).clone()
    }

    /// Every script that has been asked for, in any version.
    pub fn known_scripts(&self) -> Vec<Rc<Script>> {
        self.scripts.borrow().values().cloned().collect()
    }

    /// Forgets the versions other than the one in force, but for one of each script to try later edits against.
    pub fn forget_other_versions(&self, edits: &Edits) {
        self.programs.borrow_mut().retain(|version, _| version.2 == edits.digest());
        let mut kept = BTreeSet::new();
        let mut is_first = |version: &Version| kept.insert((version.0.clone(), version.1.clone()));
        self.scripts.borrow_mut().retain(|version, _| version.2 == edits.digest() || is_first(version));
    }

    /// Lets what did not compile be tried again: a module that it lacked may be there now.
    pub fn forget_failures(&self) {
        self.scripts.borrow_mut().retain(|_, script| script.program.get().is_none_or(Result::is_ok));
    }

    /// The path of the script called `name`, looked for from `folders`. `is_promised` tells of files not on disk.
    pub fn locate(
        &self,
        assets: &Assets,
        name: &str,
        folders: [&Text; 2],
        is_promised: impl Fn(&str) -> bool,
    ) -> Result<Text, Diagnostic> {
        let key = [name.into(), folders[0].clone(), folders[1].clone()];
        if let Some(path) = self.located.borrow().get(&key) {
            return Ok(path.clone());
        }
        let file = format!("{}{EXTENSION}", name.strip_suffix(EXTENSION).unwrap_or(name));
        let search_path = search_path(&folders.map(Text::as_str));
        confine(folders[0], &file).or_else(|_| confine(folders[1], &file))?;
        let mut absent = Vec::new();
        for candidate in search_path.iter().filter_map(|folder| confine(folder, &file).ok()) {
            if is_promised(&candidate) {
                return Ok(candidate.into());
            }
            if self.originals.borrow().contains_key(&candidate) || assets.exists(&candidate) {
                let path = Text::from(spelling(assets, candidate));
                self.located.borrow_mut().insert(key, path.clone());
                return Ok(path);
            }
            absent.push(candidate);
        }
        absent.iter().for_each(|candidate| assets.watch_for(candidate));
        self.missed.borrow_mut().extend(absent);
        let files: Vec<String> = search_path.iter().flat_map(|folder| assets.list(folder)).collect();
        let help = did_you_mean(name, files.iter().filter_map(|file| file.strip_suffix(EXTENSION)))
            .unwrap_or_else(|| format!("put {file} beside the level, or in a `scripts` folder above it"));
        Err(Diagnostic::error(format!("cannot find the script \"{name}\"")).help(help))
    }

    /// A file as it was first read.
    pub fn original(&self, assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
        if let Some(text) = self.originals.borrow().get(path) {
            return Ok(text.clone());
        }
        let text = read(assets, path)?;
        self.originals.borrow_mut().insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// A file's text under `edits`.
    pub fn text(&self, assets: &Assets, path: &str, edits: &Edits) -> Result<Arc<str>, Diagnostic> {
        let original = self.original(assets, path);
        edits.get(path, original.as_deref().ok()).cloned().map_or(original, Ok)
    }

    /// Compiles `path`, which is `script` itself or something that it imports by way of `importers`.
    fn program(
        &self,
        assets: &Assets,
        script: &Script,
        path: &Text,
        importers: &mut Vec<Text>,
    ) -> Result<Rc<Program>, Diagnostic> {
        let version = (path.clone(), script.level.clone(), script.edits.digest());
        if let Some(program) = self.programs.borrow().get(&version) {
            return Ok(program.clone());
        }
        if importers.contains(path) || importers.len() > MAX_IMPORT_DEPTH {
            let chain: Vec<&str> = importers.iter().chain([path]).map(|path| path::stem(path)).collect();
            let problem = if importers.contains(path) { "a cycle of imports" } else { "too long a chain of imports" };
            let problem = Diagnostic::error(format!("{problem}: {}", chain.join(" -> ")));
            return Err(problem.help("move what they share into a module of its own"));
        }
        let source = self.text(assets, path, &script.edits)?;
        importers.push(path.clone());
        let program =
            compile((&self.api, self.interpreter()), (path.clone(), assets.display(path)), source, &mut |name| {
                let folders = [&script.level, &path::folder(path).into()];
                let module = self.locate(assets, name, folders, |path| script.edits.contains(path))?;
                self.program(assets, script, &module, importers)
            });
        importers.pop();
        let program = Rc::new(program?);
        self.programs.borrow_mut().insert(version, program.clone());
        Ok(program)
    }
}

/// A script's text as it is on disk now.
pub(crate) fn read(assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
    Ok(decode_text(&assets.display(path), &assets.read(path)?)?.into())
}

/// `path` with its file's name in the letter case that it has on disk, so that one file is one script.
fn spelling(assets: &Assets, path: String) -> String {
    let (names, wanted) = (assets.list(path::folder(&path)), path::file_name(&path));
    match names.iter().find(|name| name.eq_ignore_ascii_case(wanted)) {
        Some(name) if !names.iter().any(|name| name == wanted) => path::join(&path, name),
        _ => path,
    }
}
