//! Mistakes that show without running a script.

mod calls;
mod fields;
mod hooks;

use std::collections::BTreeSet;
use std::rc::Rc;

use hecs::Entity;
use rhai::Expr;
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Identity, Sim};

use calls::{Calls, Mention};
pub(crate) use hooks::hook_mistakes;

use crate::api::Form;
use crate::program::{Field, Program, did_you_mean, place};
use crate::runtime::{Runtime, Script};
use crate::settings::Sharing;
use crate::sources::confine;
use crate::state::{Home, Scripts};
use crate::value::{NameKind, Text, Type};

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
    sharing: BTreeSet<Text>,
    /// The files checked so far, so that none is reported twice.
    checked: BTreeSet<Text>,
    named_files: Vec<NamedFile>,
    /// Whether some level could not be learnt from.
    has_gaps: bool,
}

/// A path that a script gives to a function as a literal.
#[derive(Debug)]
#[non_exhaustive]
pub struct NamedFile {
    /// The function, which may take names of other things too.
    pub function: String,
    /// The path, as written.
    pub path: String,
    /// What to report if it leads to no file, and the function makes nothing else of it.
    pub missing: Option<Diagnostic>,
}

impl Checker {
    /// Learns the actions, entities and folder of the level in `sim`, and its collision `layers`.
    pub fn learn(&mut self, sim: &Sim, layers: impl IntoIterator<Item = impl Into<String>>) {
        let scripts = sim.resource::<Scripts>();
        self.levels.insert(scripts.level.clone().unwrap_or_default());
        self.layers.extend(layers.into_iter().map(Into::into));
        self.learn_input(sim);
        for identity in sim.world.query::<&Identity>().iter() {
            self.entities.extend([identity.id().to_string(), identity.name().to_string()]);
        }
        let queued =
            scripts.pipeline.attachments().filter(|next| next.sharing != Sharing::Instance).map(|next| &next.script);
        let loaded = scripts.instances.iter().filter(|it| matches!(it.home, Home::Shared(_))).map(|it| &it.script);
        self.sharing.extend(queued.chain(loaded).map(|script| script.path.clone()));
    }

    /// Says that a level did not load. Its entities are unknown, and of other names only a near miss is a mistake.
    pub fn note_broken_level(&mut self) {
        self.has_gaps = true;
    }

    fn learn_input(&mut self, sim: &Sim) {
        self.input_maps.extend(sim.input.maps().iter().map(|map| map.name.to_string()));
        for (map, action) in sim.input.actions() {
            self.actions.extend([action.name.to_string(), format!("{}/{}", map.name, action.name)]);
        }
    }

    /// Checks the scripts that are attached or queued in `sim`, with all that they import and attach.
    pub fn check_attached(&mut self, sim: &Sim) -> Vec<Diagnostic> {
        let scripts = sim.resource::<Scripts>();
        let loaded = scripts.instances.iter().map(|instance| &instance.script);
        self.check(sim, loaded.chain(scripts.pipeline.attachments().map(|next| &next.script)).cloned().collect())
    }

    /// Checks the script at `path`, from the game's root, with all that it imports and attaches.
    pub fn check_file(&mut self, sim: &Sim, path: &str) -> Vec<Diagnostic> {
        self.learn_input(sim);
        let path = Text::from(&*path::normalise(path));
        let (runtime, edits) = (sim.service::<Runtime>(), &sim.resource::<Scripts>().edits);
        // What it imports may lie beside any of the levels.
        let folders = [path::folder(&path).into()].into_iter().chain(self.levels.iter().cloned());
        let versions: Vec<Rc<Script>> = folders.map(|level: Text| runtime.script(&path, &level, edits)).collect();
        let chosen = versions.iter().find(|script| script.program(&runtime, sim).is_ok()).unwrap_or(&versions[0]);
        self.check(sim, vec![chosen.clone()])
    }

    /// The paths met since the last call. Those that are missing are not among the problems that a check returns.
    pub fn take_named_files(&mut self) -> Vec<NamedFile> {
        std::mem::take(&mut self.named_files)
    }

    fn check(&mut self, sim: &Sim, mut scripts: Vec<Rc<Script>>) -> Vec<Diagnostic> {
        let runtime = sim.service::<Runtime>();
        let mut problems = Vec::new();
        scripts.reverse();
        while let Some(script) = scripts.pop() {
            let program = match script.program(&runtime, sim) {
                Ok(program) => program,
                Err(error) => {
                    problems.extend(self.checked.insert(script.path.clone()).then(|| error.clone()));
                    continue;
                }
            };
            for part in program.parts() {
                if self.checked.insert(part.path.clone()) {
                    let found = self.check_program(sim, &runtime, &script, part, &mut scripts);
                    problems.extend(found);
                }
            }
        }
        problems
    }

    fn check_program(
        &mut self,
        sim: &Sim,
        runtime: &Runtime,
        script: &Script,
        program: &Program,
        attached: &mut Vec<Rc<Script>>,
    ) -> Vec<Diagnostic> {
        let Calls { mut problems, mentions, .. } =
            Calls::check(&runtime.api, runtime.interpreter().standard_library(), program);
        problems.extend(program.hook_mistakes.iter().cloned());
        let settings = &runtime.settings;
        let sharing = settings.sharing_of.get(program.stem()).unwrap_or(&settings.sharing);
        if *sharing == Sharing::Instance && !self.sharing.contains(&program.path) {
            problems.extend(fields::unknown_fields(program));
        }
        for Mention { kind, name, function, position } in mentions {
            let problem = match kind {
                NameKind::Script => {
                    self.find_script(sim, runtime, script, name).map(|found| attached.push(found)).err()
                }
                NameKind::Component => self.unknown_component(sim, runtime, script, name),
                // A module's timers call the functions of whichever script uses it.
                NameKind::Function => unknown_function(program, name)
                    .filter(|_| program.path == script.path && program.has_hooks(&runtime.api)),
                NameKind::File => {
                    let missing = self.missing_file(sim, script, name).map(|missing| place(program, position, missing));
                    self.named_files.push(NamedFile { function: function.into(), path: name.into(), missing });
                    None
                }
                NameKind::Entity if self.has_gaps => None,
                NameKind::Action => self.unknown(name, "input action", "actions", &self.actions),
                NameKind::InputMap => self.unknown(name, "input map", "maps", &self.input_maps),
                NameKind::Layer => self.unknown(name, "collision layer", "layers", &self.layers),
                NameKind::Entity => self.misspelt_entity(program, name),
            };
            problems.extend(problem.map(|problem| place(program, position, problem)));
        }
        problems.sort_by_key(Diagnostic::position);
        problems
    }

    fn find_script(&self, sim: &Sim, runtime: &Runtime, user: &Script, name: &str) -> Result<Rc<Script>, Diagnostic> {
        let beside = Text::from(path::folder(&user.path));
        let find = |level: &Text| {
            let path = runtime.locate(&sim.service(), name, [level, &beside], |_| false)?;
            Ok(runtime.script(&path, level, &user.edits))
        };
        find(&user.level).or_else(|missing| self.levels.iter().find_map(|level| find(level).ok()).ok_or(missing))
    }

    fn unknown_component(&self, sim: &Sim, runtime: &Runtime, user: &Script, name: &str) -> Option<Diagnostic> {
        if sim.component_value(Entity::DANGLING, name).is_ok() || self.find_script(sim, runtime, user, name).is_ok() {
            return None;
        }
        let natives =
            runtime.api.natives.iter().filter(|native| native.form == Form::Get && native.params[0].1 == Type::Entity);
        let help =
            did_you_mean(name, natives.map(|native| -> &str { native.name }).chain(sim.registry().component_names()));
        let help = help.unwrap_or_else(|| format!("a Rust game adds a component with `.component::<T>(\"{name}\")`"));
        Some(Diagnostic::error(format!("entities have no property, component or script \"{name}\"")).help(help))
    }

    /// With no level to go by, only a near miss of a file beside the script or in the game's root is a mistake.
    fn missing_file(&self, sim: &Sim, user: &Script, name: &str) -> Option<Diagnostic> {
        if self.levels.is_empty() {
            let missing = missing_file(&sim.service(), &[path::folder(&user.path), ""], name);
            return missing.filter(|missing| missing.remedy().is_some_and(|help| help.starts_with("did you mean")));
        }
        missing_file(&sim.service(), &self.levels.iter().map(Text::as_str).collect::<Vec<_>>(), name)
    }

    /// With no level to go by, only a near miss of a built-in name is taken for a mistake.
    fn unknown(&self, name: &str, what: &str, plural: &str, known: &BTreeSet<String>) -> Option<Diagnostic> {
        if name.is_empty() || known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return None;
        }
        let known = known.iter().filter(|known| known.contains('/') == name.contains('/'));
        let is_mistake = !(self.levels.is_empty() || self.has_gaps) || did_you_mean(name, known.clone()).is_some();
        is_mistake
            .then(|| Diagnostic::error(format!("unknown {what} \"{name}\"")).help(suggestion(name, plural, known)))
    }

    /// An entity may be made later, or looked for to see whether it is there, so only a near miss counts.
    fn misspelt_entity(&self, program: &Program, name: &str) -> Option<Diagnostic> {
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_made_here = program.source.contains(&format!("create_entity(\"{name}\""));
        if is_made_here || self.entities.iter().any(|known| letters(known) == letters(name)) {
            return None;
        }
        let help = did_you_mean(name, &self.entities).filter(|_| name.chars().count() > 3)?;
        Some(Diagnostic::error(format!("no entity has the id or name \"{name}\"")).help(help))
    }
}

fn unknown_function(program: &Program, name: &str) -> Option<Diagnostic> {
    let names = || program.functions.iter().map(|function| function.name.as_str());
    let help = || did_you_mean(name, names()).unwrap_or_else(|| format!("define `fn {name}()`"));
    names().all(|own| own != name).then(|| Diagnostic::error(format!("unknown function `{name}`")).help(help()))
}

/// What is wrong with a path in a script, unless it leads to a file from one of the folders of `levels`.
pub(crate) fn missing_file(assets: &Assets, levels: &[&str], name: &str) -> Option<Diagnostic> {
    let paths: Vec<_> = levels.iter().map(|level| confine(level, name)).collect();
    if name.is_empty() || paths.iter().flatten().any(|path| assets.exists(path)) {
        return None;
    }
    if let Err(outside) = paths.first()? {
        return Some(outside.clone().into());
    }
    let neighbours: Vec<String> = paths.iter().flatten().flat_map(|path| assets.list(path::folder(path))).collect();
    let help =
        did_you_mean(path::file_name(name), neighbours).unwrap_or_else(|| "a script's paths start at the level".into());
    Some(Diagnostic::error(format!("cannot find the file \"{name}\"")).help(help))
}

/// The fields that the first instance of `script` on `owner` declares, with their hints, for an editor.
pub fn declared_fields(sim: &Sim, owner: Option<Entity>, script: &str) -> Vec<(Text, Field)> {
    let index = sim.resource::<Scripts>().find(owner, script);
    let program = index.and_then(|index| sim.service::<Runtime>().program_at(sim, index));
    program.map(|program| program.schema.fields.clone()).unwrap_or_default()
}

fn literal(expr: &Expr) -> Option<&str> {
    if let Expr::StringConstant(text, _) = expr { Some(text) } else { None }
}
