//! Checking the files of one game together: a script is judged by the levels that it may run in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tickstone_assets::{Assets, path};
use tickstone_level::{self as level, Assembly};
use tickstone_physics::SimPhysics;
use tickstone_script::{Checker, NamedFile};
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachments, Sim};

use super::search::{is_script, search};
use crate::Game;
use crate::content::Origin;

/// Files with one root folder, by their paths from it.
pub(super) struct Project {
    root: PathBuf,
    real_root: PathBuf,
    pub levels: BTreeSet<String>,
    pub scripts: BTreeSet<String>,
}

/// A manifest, loaded into a game of its own.
struct Trial {
    path: String,
    sim: Sim,
    problems: Vec<Diagnostic>,
    has_loaded: bool,
}

impl Project {
    pub fn group(mut files: Vec<PathBuf>) -> Vec<Self> {
        let real = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned());
        // The levels come first, and the outer ones of those, since their folders say where a game begins.
        files.sort_by_cached_key(|file| (is_script(file), real(file).components().count()));
        let mut projects: Vec<Self> = Vec::new();
        for file in files {
            let Origin::Disk { root, level: own_path, .. } = Origin::on_disk(&file) else { continue };
            let (real_root, place) =
                (real(&root), |outer: &Path, inner: &Path| Some(inner.strip_prefix(outer).ok()?.join(&own_path)));
            let has_own_scripts = root.join("scripts").is_dir();
            let is_home =
                |it: &Self| it.real_root == real_root || !has_own_scripts && real_root.starts_with(&it.real_root);
            let home = projects.iter().rposition(is_home).unwrap_or_else(|| {
                projects.push(Self { root, real_root: real_root.clone(), levels: [].into(), scripts: [].into() });
                projects.len() - 1
            });
            let project = &mut projects[home];
            let inside =
                place(&project.real_root, &real_root).map(|path| path::normalise(&path.to_string_lossy()).into_owned());
            if is_script(&file) { &mut project.scripts } else { &mut project.levels }.extend(inside);
        }
        projects
    }

    pub fn check(&self, game: &Game) -> Vec<Diagnostic> {
        let registry = Rc::new(game.build_registry(Assets::folder(&self.root), None));
        let empty = || {
            let mut sim = Sim::new(registry.clone(), 0);
            game.before_level.iter().for_each(|prepare| prepare(&mut sim));
            sim
        };
        let levels = if self.levels.is_empty() { self.levels_nearby() } else { self.levels.clone() };
        let mut trials: Vec<Trial> = levels.into_iter().map(|path| Trial::load(empty(), path)).collect();
        let mut checker = Checker::default();
        for Trial { sim, .. } in trials.iter().filter(|trial| trial.has_loaded) {
            checker.learn(sim, sim.collision_layers().layers.iter().map(String::as_str).chain(["Default"]));
        }
        // A broken level nearby is not reported, so it must not hide a script's mistakes.
        if trials.iter().any(|trial| !trial.has_loaded && self.levels.contains(&trial.path)) {
            checker.note_broken_level();
        }
        let mut survey = Survey { checker, problems: Vec::new(), assemblies: BTreeSet::new() };
        for index in (0..trials.len()).filter(|_| !self.levels.is_empty()) {
            survey.check_level(&mut trials, index);
        }
        let bare = empty();
        for script in &self.scripts {
            survey.problems.extend(survey.checker.check_file(&bare, script));
            survey.follow_files(&mut trials, 0);
        }
        // An assembly has been checked where it is used, with that level's layers, actions and entities.
        let own =
            trials.into_iter().filter(|it| self.levels.contains(&it.path) && !survey.assemblies.contains(&it.path));
        own.flat_map(|trial| trial.problems).chain(survey.problems).collect()
    }

    /// The levels by which to judge scripts that were named alone.
    fn levels_nearby(&self) -> BTreeSet<String> {
        const DEPTH: usize = 3;
        const MOST: usize = 32;
        let manifests = search(&self.real_root, DEPTH).into_iter().filter(|file| !is_script(file)).take(MOST);
        let inside =
            |file: PathBuf| Some(path::normalise(file.strip_prefix(&self.real_root).ok()?.to_str()?).into_owned());
        manifests.filter_map(inside).collect()
    }
}

impl Trial {
    fn load(mut sim: Sim, path: String) -> Self {
        let refusal = level::load_level(&mut sim, &path).err();
        let has_loaded = refusal.is_none();
        let further = if has_loaded { level::check_loaded(&sim) } else { Vec::new() };
        let problems = refusal.into_iter().chain(sim.take_diagnostics()).chain(further).collect();
        Self { path, sim, problems, has_loaded }
    }

    /// The manifest that a path in this level leads to, if there is one.
    fn manifest(&self, folder: &str, name: &str) -> Option<String> {
        let file = path::join(&format!("./{folder}/level"), name);
        let exists = |file: &String| self.sim.service::<Assets>().exists(file);
        [format!("{file}.scene.json"), file].into_iter().rfind(exists)
    }
}

struct Survey {
    checker: Checker,
    problems: Vec<Diagnostic>,
    /// The manifests that a level or a script uses as assemblies.
    assemblies: BTreeSet<String>,
}

impl Survey {
    fn check_level(&mut self, trials: &mut [Trial], index: usize) {
        let trial = &trials[index];
        for rows in trial.sim.world.query::<&Attachments>().iter() {
            let files =
                rows.of_type("ASSEMBLY").filter_map(|row| trial.manifest(&row.folder, row.data.get("file")?.as_str()?));
            self.assemblies.extend(files);
        }
        self.problems.extend(self.checker.check_attached(&trial.sim));
        self.follow_files(trials, index);
    }

    /// Judges the paths in the scripts just checked. Only the engine knows what `create` and `change_scene` take.
    fn follow_files(&mut self, trials: &mut [Trial], preferred: usize) {
        for NamedFile { function, path: name, missing, .. } in self.checker.take_named_files() {
            let mut order = (preferred..trials.len()).chain(0..preferred);
            let is_found = match function.as_str() {
                "create" | "create_later" => order.any(|index| self.try_creating(trials, index, &name)),
                "change_scene" => order.map(|index| &trials[index]).any(|trial| {
                    let is_named = level::scene_names(trial.sim.registry()).contains(&name);
                    is_named || trial.manifest(path::folder(&trial.path), &name).is_some()
                }),
                _ => false,
            };
            self.problems.extend(missing.filter(|_| !is_found));
        }
    }

    /// Adds an assembly to a level, checks it and its scripts there, and says whether that level can find it.
    fn try_creating(&mut self, trials: &mut [Trial], index: usize, name: &str) -> bool {
        let trial = &mut trials[index];
        let folder = path::folder(&trial.path);
        let file = trial.manifest(folder, name);
        // With no such file, the game may still have a resolver that knows the name.
        if !trial.has_loaded || file.clone().is_some_and(|file| !self.assemblies.insert(file)) {
            return file.is_some();
        }
        let created = level::instantiate(&mut trial.sim, &Assembly::new(name).in_folder(folder));
        if file.is_none() && created.is_err() {
            return false;
        }
        self.problems.extend(created.err().into_iter().chain(trial.sim.take_diagnostics()));
        self.check_level(trials, index);
        true
    }
}
