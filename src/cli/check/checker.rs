//! Checking the files of one game together: a script is checked against the levels that it may run in.

use std::collections::BTreeSet;
use std::rc::Rc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_level::{self as level, ASSEMBLY, Assembly};
use tickstone_physics::SimPhysics;
use tickstone_script::{Checker, NamedFile, Side, lend_game};
use tickstone_sim::{Attachments, Sim};

use super::project::Project;
use crate::game::Game;
use crate::local::PlayerSide;

/// Returns the problems in a project's levels, and then those in its scripts.
pub(super) fn check_project(project: &Project, game: &Game) -> Vec<Diagnostic> {
    let registry = Rc::new(game.build_registry(Assets::folder(&project.root), None));
    let empty_sim = || {
        let mut sim = Sim::new(registry.clone(), 0);
        game.prepare_for_level(&mut sim);
        sim
    };

    let side_of = |sim: &Sim| game.build_player_side(sim, game.script_settings.mode, 0);

    // If only scripts were named, the levels nearby are loaded to check them against, but are not checked themselves.
    let checks_levels = !project.levels.is_empty();
    let paths = if checks_levels { project.levels.clone() } else { project.levels_nearby() };
    let levels: Vec<_> = paths.into_iter().map(|path| LoadedLevel::load(empty_sim(), path, side_of)).collect();

    let mut checker = ProjectChecker::new(levels);
    if checks_levels {
        // A broken level may define names that scripts use. One that is merely nearby is not reported, so it must not
        // hide a script's mistakes.
        if checker.levels.iter().any(|level| !level.has_loaded) {
            checker.scripts.note_broken_level();
        }
        for index in 0..checker.levels.len() {
            checker.check_level(index);
        }
    }

    let sim = empty_sim();
    let side = side_of(&sim);
    for script in &project.scripts {
        checker.scripts.learn_file(&sim, script);
    }
    for script in &project.scripts {
        let is_local = checker.scripts.side_of(&sim, script) == Some(Side::Player);
        let home = if is_local { side.own() } else { &sim };
        checker.problems.extend(lend_game(&sim, || checker.scripts.check_file(home, script)));
        checker.check_named_files(0);
    }

    let mut problems = Vec::new();
    for level in checker.levels {
        // An assembly has been checked where it is used, with that level's layers, actions and entities.
        if checks_levels && !checker.assemblies.contains(&level.path) {
            problems.extend(level.problems);
        }
    }
    problems.extend(checker.problems);
    problems
}

/// A manifest, loaded into a game of its own.
struct LoadedLevel {
    path: String,
    sim: Sim,
    /// It has the local rows of every player.
    side: PlayerSide,
    problems: Vec<Diagnostic>,
    has_loaded: bool,
}

impl LoadedLevel {
    fn load(mut sim: Sim, path: String, side_of: impl Fn(&Sim) -> PlayerSide) -> Self {
        let mut problems = Vec::new();
        let has_loaded = match level::load_level(&mut sim, &path) {
            Ok(_) => {
                let found_after_loading = level::check_loaded(&sim);
                problems.extend(sim.take_diagnostics());
                problems.extend(found_after_loading);
                true
            }
            Err(error) => {
                problems.push(error);
                problems.extend(sim.take_diagnostics());
                false
            }
        };
        let mut side = side_of(&sim);
        side.load_all_rows(&sim);
        problems.extend(side.own().take_diagnostics());
        Self { path, sim, side, problems, has_loaded }
    }

    /// The manifest that `name` leads to from `folder`, if there is one. Its `.scene.json` may be left out.
    fn find_manifest(&self, folder: &str, name: &str) -> Option<String> {
        // `join` starts from a file, so it is given one in that folder.
        let file = path::join(&format!("./{folder}/level"), name);
        let with_extension = format!("{file}.scene.json");
        let assets = self.sim.service::<Assets>();
        [file, with_extension].into_iter().find(|file| assets.exists(file))
    }

    /// Whether `change_scene(name)` would find a scene from this level.
    fn has_scene(&self, name: &str) -> bool {
        level::scene_names(self.sim.registry()).iter().any(|scene| scene == name)
            || self.find_manifest(path::folder(&self.path), name).is_some()
    }
}

struct ProjectChecker {
    levels: Vec<LoadedLevel>,
    scripts: Checker,
    /// The problems found in scripts, and in the assemblies that scripts create.
    problems: Vec<Diagnostic>,
    /// The manifests that a level or a script uses as assemblies.
    assemblies: BTreeSet<String>,
}

impl ProjectChecker {
    fn new(levels: Vec<LoadedLevel>) -> Self {
        let mut scripts = Checker::default();
        for level in &levels {
            if level.has_loaded {
                let layers = level.sim.collision_layers();
                let mut layer_names: Vec<&str> = layers.layers.iter().map(String::as_str).collect();
                layer_names.push("Default");
                scripts.learn(&level.sim, layer_names);
                scripts.learn_scripts(level.side.own());
            }
        }
        Self { levels, scripts, problems: Vec::new(), assemblies: BTreeSet::new() }
    }

    /// Notes the assemblies that a level uses, and checks the scripts that are attached in it.
    fn check_level(&mut self, index: usize) {
        let level = &self.levels[index];
        for attachments in &mut level.sim.world.query::<&Attachments>() {
            for row in attachments.of_type(ASSEMBLY) {
                if let Some(name) = row.data.get("file").and_then(Value::as_str)
                    && let Some(file) = level.find_manifest(&row.folder, name)
                {
                    self.assemblies.insert(file);
                }
            }
        }
        self.problems.extend(self.scripts.check_attached(&level.sim));
        self.problems.extend(lend_game(&level.sim, || self.scripts.check_attached(level.side.own())));
        self.check_named_files(index);
    }

    /// Checks the paths in the scripts that have just been checked. The script checker looks for a file of exactly that
    /// name, but `create` and `change_scene` take other names too.
    fn check_named_files(&mut self, preferred_level: usize) {
        for NamedFile { function, path: name, missing, .. } in self.scripts.take_named_files() {
            let is_found = match function.as_str() {
                "create" | "create_later" => self.try_creating_anywhere(preferred_level, &name),
                "change_scene" => self.levels.iter().any(|level| level.has_scene(&name)),
                "read_data" if missing.is_none() => {
                    self.check_data_file(&name);
                    true
                }
                _ => false,
            };
            if !is_found && let Some(problem) = missing {
                self.problems.push(problem);
            }
        }
    }

    /// Reads the data file that a script's `name` means in each level.
    fn check_data_file(&mut self, name: &str) {
        for level in &self.levels {
            let file = path::join(&level.path, name);
            if level.sim.service::<Assets>().exists(&file)
                && let Err(problem) = tickstone_script::read_val(&level.sim, &file)
                && !self.problems.contains(&problem)
            {
                self.problems.push(problem);
            }
        }
    }

    /// Tries each level, starting from `preferred_level`, until one can find the assembly.
    fn try_creating_anywhere(&mut self, preferred_level: usize, name: &str) -> bool {
        let count = self.levels.len();
        for offset in 0..count {
            if self.try_creating((preferred_level + offset) % count, name) {
                return true;
            }
        }
        false
    }

    /// Adds an assembly to a level, checks it and its scripts there, and says whether that level can find it.
    fn try_creating(&mut self, index: usize, name: &str) -> bool {
        let level = &mut self.levels[index];
        let folder = path::folder(&level.path);
        let file = level.find_manifest(folder, name);
        if !level.has_loaded {
            return file.is_some();
        }

        // Each assembly is checked once, which also ends the recursion when one creates itself.
        if let Some(file) = &file
            && !self.assemblies.insert(file.clone())
        {
            return true;
        }

        // With no such file, the game may still have a resolver that knows the name.
        if let Err(problem) = level::instantiate(&mut level.sim, &Assembly::new(name).in_folder(folder)) {
            if file.is_none() {
                return false;
            }
            self.problems.push(problem);
        }
        self.problems.extend(level.sim.take_diagnostics());
        level.side.load_all_rows(&level.sim);
        self.problems.extend(level.side.own().take_diagnostics());
        self.check_level(index);
        true
    }
}
