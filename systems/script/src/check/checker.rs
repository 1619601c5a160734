//! The [`Checker`], which looks the names in scripts up in the levels that use them.

use std::collections::BTreeSet;
use std::rc::Rc;

use hecs::Entity;
use tickstone_assets::path;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Identity, Sim};

use super::calls::{CallCheck, Mention};
use super::fields::unknown_fields;
use super::sides::wrong_side_uses;
use crate::api::{Side, with_game};
use crate::hook_mistakes::attached_hook_mistakes;
use crate::program::Program;
use crate::runtime::Runtime;
use crate::script::Script;
use crate::settings::Sharing;
use crate::sources::{missing_file, reach_of};
use crate::stack;
use crate::state::{FieldStorage, Scripts};
use crate::suggest::did_you_mean;
use crate::value::{NameKind, Text};

/// Checks scripts against the levels that may use them, without running a hook.
///
/// Load each level into a `Sim`, which reports what is wrong with its rows and `vars`, and [`learn`](Self::learn)
/// from it. A name is then a mistake only if none of those levels has it.
#[derive(Default)]
pub struct Checker {
    /// The folders of the levels learnt.
    levels: BTreeSet<Text>,
    actions: BTreeSet<String>,
    input_maps: BTreeSet<String>,
    layers: BTreeSet<String>,
    entities: BTreeSet<String>,
    /// Scripts that share a context, and so may read fields that others declare.
    shared_context_scripts: BTreeSet<Text>,
    /// The files checked so far, so that none is reported twice.
    checked: BTreeSet<Text>,
    /// The scripts that the levels attach, with the side on which they do.
    attached: BTreeSet<(Text, Side)>,
    /// The files that some script imports. Their functions may have the names of hooks for reasons of their own.
    modules: BTreeSet<Text>,
    /// The scripts that have been held to the rules of a side.
    checked_sides: BTreeSet<(Text, Side)>,
    named_files: Vec<NamedFile>,
    /// Whether some level did not load, so that the lists of names may be incomplete.
    has_broken_level: bool,
}

/// A path that a script gives to a function as a literal.
#[derive(Debug)]
#[non_exhaustive]
pub struct NamedFile {
    /// The function, which may take names of other things too.
    pub function: String,
    /// The path, as written.
    pub path: String,
    /// The error, if it leads to no file. The caller leaves it out if the function takes it as another kind of name.
    pub missing: Option<Diagnostic>,
}

impl Checker {
    /// Learns the actions, entities and folder of the level in `sim`, and its collision `layers`.
    pub fn learn(&mut self, sim: &Sim, layers: impl IntoIterator<Item = impl Into<String>>) {
        self.layers.extend(layers.into_iter().map(Into::into));
        self.learn_level(sim);
    }

    fn learn_level(&mut self, sim: &Sim) {
        let scripts = sim.resource::<Scripts>();
        self.levels.insert(scripts.level.clone().unwrap_or_default());
        self.learn_input(sim);
        for identity in sim.world.query::<&Identity>().iter() {
            self.entities.insert(identity.id().to_string());
            self.entities.insert(identity.name().to_string());
        }
        self.learn_scripts(sim);
    }

    /// Learns only which scripts are attached or queued in `sim`, which may be the player's side of a level.
    pub fn learn_scripts(&mut self, sim: &Sim) {
        let scripts = sim.resource::<Scripts>();
        for script in attached_scripts(scripts) {
            if self.attached.insert((script.path.clone(), Side::of(sim))) {
                self.learn_modules(sim, &script);
            }
        }
        for pending in scripts.pipeline.pending_instances() {
            if pending.sharing != Sharing::Instance {
                self.shared_context_scripts.insert(pending.script.path.clone());
            }
        }
        for instance in &scripts.instances {
            if matches!(instance.storage, FieldStorage::Shared(_)) {
                self.shared_context_scripts.insert(instance.script.path.clone());
            }
        }
    }

    /// Learns what the script at `path` imports.
    pub fn learn_file(&mut self, sim: &Sim, path: &str) {
        self.learn_modules(sim, &self.script_at(sim, path));
    }

    fn learn_modules(&mut self, sim: &Sim, script: &Script) {
        if let Ok(program) = sim.service::<Runtime>().program_of(sim, script) {
            self.modules.extend(program.with_imports().iter().skip(1).map(|module| module.path.clone()));
        }
    }

    /// Says that a level did not load. Its entities are unknown, and of other names only a near miss is a mistake.
    pub fn note_broken_level(&mut self) {
        self.has_broken_level = true;
    }

    fn learn_input(&mut self, sim: &Sim) {
        self.input_maps.extend(sim.input.maps().iter().map(|map| map.name.to_string()));
        for (map, action) in sim.input.actions() {
            self.actions.insert(action.name.to_string());
            self.actions.insert(format!("{}/{}", map.name, action.name));
        }
    }

    /// Checks the scripts that are attached or queued in `sim`, with all that they import and attach.
    pub fn check_attached(&mut self, sim: &Sim) -> Vec<Diagnostic> {
        self.learn_scripts(sim);
        self.check(sim, attached_scripts(sim.resource()))
    }

    /// The side of the script at `path`, if a level or its own hooks show it. `game` has nothing loaded.
    pub fn side_of(&self, game: &Sim, path: &str) -> Option<Side> {
        let script = self.script_at(game, path);
        let runtime = game.service::<Runtime>();
        self.known_side(&runtime, &script, runtime.program_of(game, &script).ok().map(|program| &**program))
    }

    fn known_side(&self, runtime: &Runtime, script: &Script, program: Option<&Program>) -> Option<Side> {
        let mut sides = [runtime.api.side, Side::Game, Side::Player].into_iter();
        if let Some(side) = sides.find(|&side| self.attached.contains(&(script.path.clone(), side))) {
            return Some(side);
        }
        let program = program.filter(|_| !self.modules.contains(&script.path))?;
        let hooks = runtime.api.hooks.iter().chain(&runtime.api.foreign_hooks);
        let defined = hooks.filter(|hook| program.function(hook.name, hook.params.len()).is_some());
        // With hooks of both sides, it is taken for the game's.
        defined.filter(|hook| !program.uses_name(hook.name)).filter_map(|hook| hook.only_side).min()
    }

    /// Checks the script at `path`, from the game's root, with all that it imports and attaches. `sim` should be of the
    /// script's [side](Self::side_of).
    pub fn check_file(&mut self, sim: &Sim, path: &str) -> Vec<Diagnostic> {
        with_game(sim, |game| self.learn_input(game));
        self.check(sim, vec![self.script_at(sim, path)])
    }

    fn script_at(&self, sim: &Sim, path: &str) -> Rc<Script> {
        let path = Text::from(&*path::normalise(path));
        let runtime = sim.service::<Runtime>();
        let edits = &sim.resource::<Scripts>().edits;

        // What it imports may lie beside it or beside any of the levels, so use the first folder that compiles.
        let mut versions = vec![runtime.script(&path, &path::folder(&path).into(), edits)];
        for level in &self.levels {
            versions.push(runtime.script(&path, level, edits));
        }
        let chosen = versions.iter().find(|script| runtime.program_of(sim, script).is_ok()).unwrap_or(&versions[0]);
        chosen.clone()
    }

    /// The paths met since the last call. Those that are missing are not among the problems that a check returns.
    pub fn take_named_files(&mut self) -> Vec<NamedFile> {
        std::mem::take(&mut self.named_files)
    }

    fn check(&mut self, sim: &Sim, mut pending: Vec<Rc<Script>>) -> Vec<Diagnostic> {
        let runtime = sim.service::<Runtime>();
        let mut problems = Vec::new();
        // `pending` is a stack, so the scripts that one attaches are checked right after it.
        pending.reverse();
        while let Some(script) = pending.pop() {
            match runtime.program_of(sim, &script) {
                Ok(program) => {
                    for file in program.with_imports() {
                        if self.checked.insert(file.path.clone()) {
                            problems
                                .extend(stack::run(|| self.check_program(sim, &runtime, &script, file, &mut pending)));
                        }
                    }
                    problems.extend(stack::run(|| self.check_side(&runtime, &script, program)));
                }
                Err(error) => {
                    if self.checked.insert(script.path.clone()) {
                        problems.push(error.clone());
                    }
                }
            }
        }
        problems
    }

    /// Finds what `script` has of the other side, if it is known to run on this one.
    fn check_side(&mut self, runtime: &Runtime, script: &Script, program: &Program) -> Vec<Diagnostic> {
        let side = runtime.api.side;
        let is_on_this_side = self.known_side(runtime, script, Some(program)) == Some(side);
        if !is_on_this_side || !self.checked_sides.insert((script.path.clone(), side)) {
            return Vec::new();
        }
        let mut problems = attached_hook_mistakes(&runtime.api, program);
        problems.extend(wrong_side_uses(&runtime.api, runtime.interpreter().standard_library(), program));
        problems
    }

    /// Checks `program`, which is `script` or one of its imports. The scripts that it attaches go into `pending`.
    fn check_program(
        &mut self,
        sim: &Sim,
        runtime: &Runtime,
        script: &Script,
        program: &Program,
        pending: &mut Vec<Rc<Script>>,
    ) -> Vec<Diagnostic> {
        let CallCheck { mut problems, mentions, .. } =
            CallCheck::run(&runtime.api, runtime.interpreter().standard_library(), program);
        problems.extend_from_slice(&program.hook_mistakes);

        let has_own_fields = runtime.settings.sharing_for(program.stem()) == Sharing::Instance
            && !self.shared_context_scripts.contains(&program.path);
        if has_own_fields {
            problems.extend(unknown_fields(program));
        }

        // A module's timers call the functions of whichever script uses it, so they cannot be checked here.
        let is_behaviour = program.path == script.path && program.has_hooks(&runtime.api);
        for Mention { kind, name, function, position } in mentions {
            let problem = match kind {
                NameKind::Script => match self.find_script(sim, runtime, script, name) {
                    // Removing a script does not run it here: a migration may remove one that has changed sides.
                    Ok(_) if matches!(function, "detach" | "detach_from_game") => None,
                    Ok(attached) => {
                        self.attached.insert((attached.path.clone(), runtime.api.side));
                        pending.push(attached);
                        None
                    }
                    Err(missing) => Some(missing),
                },
                NameKind::File => {
                    let missing = self.missing_file(sim, script, name).map(|missing| program.locate(position, missing));
                    self.named_files.push(NamedFile { function: function.into(), path: name.into(), missing });
                    None
                }
                NameKind::Component => self.unknown_component(sim, runtime, script, name),
                NameKind::Function if is_behaviour => unknown_function(program, name),
                NameKind::Function => None,
                NameKind::Action => self.unknown_name(name, "input action", "actions", &self.actions),
                NameKind::InputMap => self.unknown_name(name, "input map", "maps", &self.input_maps),
                NameKind::Layer => self.unknown_name(name, "collision layer", "layers", &self.layers),
                NameKind::Entity => self.misspelt_entity(program, name),
            };
            if let Some(problem) = problem {
                problems.push(program.locate(position, problem));
            }
        }
        problems.sort_by_key(Diagnostic::position);
        problems
    }

    /// The script that `user` means by `name`, in its own level or else in any other.
    fn find_script(&self, sim: &Sim, runtime: &Runtime, user: &Script, name: &str) -> Result<Rc<Script>, Diagnostic> {
        let user_folder = Text::from(path::folder(&user.path));
        let find_from = |level: &Text| {
            let reach = reach_of(level, &user.path);
            let path = runtime.locate(&sim.service(), name, [level, &user_folder], Some(&reach), &|_| false)?;
            Ok(runtime.script(&path, level, &user.edits))
        };
        let in_own_level = find_from(&user.level);
        if in_own_level.is_err() {
            for level in &self.levels {
                if let Ok(script) = find_from(level) {
                    return Ok(script);
                }
            }
        }
        in_own_level
    }

    fn unknown_component(&self, sim: &Sim, runtime: &Runtime, user: &Script, name: &str) -> Option<Diagnostic> {
        // Reading a component fails only if its name is not registered, whatever the entity.
        let is_registered = with_game(sim, |game| game.component_value(Entity::DANGLING, name).is_ok());
        if is_registered || self.find_script(sim, runtime, user, name).is_ok() {
            return None;
        }
        let registry = with_game(sim, |game| game.registry().clone());
        let mut known = runtime.api.entity_properties();
        known.extend(registry.component_names());
        let help = did_you_mean(name, known)
            .unwrap_or_else(|| format!("a Rust game adds a component with `.component::<T>(\"{name}\")`"));
        Some(Diagnostic::error(format!("entities have no property, component or script \"{name}\"")).help(help))
    }

    fn missing_file(&self, sim: &Sim, user: &Script, name: &str) -> Option<Diagnostic> {
        if !self.levels.is_empty() {
            let levels: Vec<&str> = self.levels.iter().map(Text::as_str).collect();
            return missing_file(sim, &levels, name);
        }
        // With no level to go by, only a near miss of a file beside the script or in the game's root is a mistake.
        let missing = missing_file(sim, &[path::folder(&user.path), ""], name)?;
        let is_near_miss = missing.remedy().is_some_and(|help| help.starts_with("did you mean"));
        if is_near_miss { Some(missing) } else { None }
    }

    fn unknown_name(&self, name: &str, what: &str, plural: &str, known: &BTreeSet<String>) -> Option<Diagnostic> {
        if name.is_empty() || known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return None;
        }
        // Suggest names of the same form: `Player/Jump` or plain `Jump`.
        let candidates: Vec<&str> =
            known.iter().map(String::as_str).filter(|known| known.contains('/') == name.contains('/')).collect();

        // Without every level, the name may be defined somewhere unseen, so only a near miss is a mistake.
        let knows_all_names = !self.levels.is_empty() && !self.has_broken_level;
        if !knows_all_names && did_you_mean(name, candidates.iter().copied()).is_none() {
            return None;
        }
        Some(Diagnostic::error(format!("unknown {what} \"{name}\"")).help(suggestion(name, plural, candidates)))
    }

    /// An entity may be made later, or looked for to see whether it is there, so only a near miss counts.
    fn misspelt_entity(&self, program: &Program, name: &str) -> Option<Diagnostic> {
        // Any short name is near some other one.
        const SHORTEST_CHECKED_NAME: usize = 4;
        if self.has_broken_level || name.chars().count() < SHORTEST_CHECKED_NAME {
            return None;
        }
        let is_created_here = program.source.contains(&format!("create_entity(\"{name}\""));
        // `Guard3` is not a misspelling of `Guard2`.
        let differs_only_in_digits = self.entities.iter().any(|known| without_digits(known) == without_digits(name));
        if is_created_here || differs_only_in_digits {
            return None;
        }
        let help = did_you_mean(name, self.entities.iter().map(String::as_str))?;
        Some(Diagnostic::error(format!("no entity has the id or name \"{name}\"")).help(help))
    }
}

fn attached_scripts(scripts: &Scripts) -> Vec<Rc<Script>> {
    let mut attached: Vec<_> = scripts.instances.iter().map(|instance| instance.script.clone()).collect();
    attached.extend(scripts.pipeline.pending_instances().map(|pending| pending.script.clone()));
    attached
}

fn without_digits(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}

fn unknown_function(program: &Program, name: &str) -> Option<Diagnostic> {
    let names: Vec<&str> = program.functions.iter().map(|function| function.name.as_str()).collect();
    if names.contains(&name) {
        return None;
    }
    let help = did_you_mean(name, names).unwrap_or_else(|| format!("define `fn {name}()`"));
    Some(Diagnostic::error(format!("unknown function `{name}`")).help(help))
}
