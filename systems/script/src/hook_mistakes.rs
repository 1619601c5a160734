//! Finds functions that look like hooks, but that the engine will never call.

use std::collections::BTreeSet;

use rhai::{Expr, FnCallExpr};
use tickstone_data::{Diagnostic, Severity, list_names};

use crate::api::{Api, HookSpec, Side};
use crate::program::syntax::{Link, Node, string_literal, walk};
use crate::program::{Function, Program};
use crate::value::Text;

pub(crate) fn hook_mistakes(api: &Api, program: &Program) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    for function in &program.functions {
        if is_never_called(api, program, function) {
            let hooks = possible_hooks(api, program, function);
            mistakes.extend(mistake_for(&hooks, program, function, is_in_behaviour(api, program, function)));
        }
    }
    mistakes
}

/// Warnings for what only shows once a script is attached, and so is known to be no module, and on which side.
pub(crate) fn attached_hook_mistakes(api: &Api, program: &Program) -> Vec<Diagnostic> {
    let mut mistakes = foreign_hooks(api, program);
    // With no hook of release 1 and no `this`, it was taken for a module, which may use the newer hooks' names freely.
    let added: Vec<_> = api.hooks.iter().filter(|hook| hook.is_added).collect();
    for function in &program.functions {
        if function.name.starts_with("on_")
            && is_never_called(api, program, function)
            && !is_in_behaviour(api, program, function)
            && mistake_for(&possible_hooks(api, program, function), program, function, false).is_none()
        {
            mistakes.extend(mistake_for(&added, program, function, false));
        }
    }
    mistakes.into_iter().map(|mistake| mistake.with_severity(Severity::Warning)).collect()
}

fn is_never_called(api: &Api, program: &Program, function: &Function) -> bool {
    !function.is_hook(api) && !function.is_foreign_hook(api) && !program.names_used.contains(&function.name)
}

fn mistake_for(hooks: &[&HookSpec], program: &Program, function: &Function, is_behaviour: bool) -> Option<Diagnostic> {
    wrong_parameters(hooks, program, function).or_else(|| misspelling(hooks, program, function, is_behaviour))
}

/// An `on_migrate` with no version for a save to be older than. The constants must have been evaluated.
pub(crate) fn unversioned_migration(api: &Api, program: &Program) -> Option<Diagnostic> {
    let hook = program.added_hook("on_migrate", 2)?;
    if program.save_version() > 0 || !is_in_behaviour(api, program, hook) {
        return None;
    }
    let mistake = program.error_at(hook.position, "`on_migrate` is never called, as the script has no version above 0");
    Some(mistake.help("write `const SAVE_VERSION = 1;` at the top, and raise it with each change to the fields"))
}

/// The hooks of the other side. One that the script calls itself is just a function.
fn foreign_hooks(api: &Api, program: &Program) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    for function in &program.functions {
        if !function.is_foreign_hook(api) || program.uses_name(&function.name) {
            continue;
        }
        let (kind, help) = match (api.side, function.name.as_str()) {
            (Side::Game, _) => ("a script of the game", "give its row \"local\": true, or use `on_update(dt)`"),
            (Side::Player, "on_update" | "on_paused_update") => {
                ("a local script", "use `on_frame(dt)`, or take \"local\" out of its row")
            }
            (Side::Player, "on_migrate") => ("a local script", "remove it: no save holds a local script's fields"),
            (Side::Player, _) => {
                ("a local script", "move it to a script of the game, whose messages reach local scripts too")
            }
        };
        let message = format!("`{}` is never called in {kind}", function.name);
        mistakes.push(program.error_at(function.position, message).help(help));
    }
    mistakes
}

/// A module's functions are called from other files, and one of them may well be called `start` or `update`.
fn is_in_behaviour(api: &Api, program: &Program, function: &Function) -> bool {
    program.has_hooks(api) || function.uses_this()
}

/// The hooks that `function` may be a mistake for. One that was no mistake at release 1 must not become one.
fn possible_hooks<'a>(api: &'a Api, program: &Program, function: &Function) -> Vec<&'a HookSpec> {
    let was_mistake = function.name.starts_with("on_") && is_in_behaviour(api, program, function);
    api.hooks.iter().filter(|hook| was_mistake || !hook.is_added).collect()
}

fn wrong_parameters(hooks: &[&HookSpec], program: &Program, function: &Function) -> Option<Diagnostic> {
    let hooks = hooks.iter().filter(|hook| function.name == hook.name);
    let signatures: Vec<String> = hooks.map(|hook| format!("\"{}({})\"", hook.name, hook.params.join(", "))).collect();
    if signatures.is_empty() {
        return None;
    }
    let message = format!("the hook `{}` has the wrong parameters, so it is never called", function.signature());
    Some(program.error_at(function.position, message).help(format!("did you mean {}?", signatures.join(" or "))))
}

fn misspelling(specs: &[&HookSpec], program: &Program, function: &Function, is_behaviour: bool) -> Option<Diagnostic> {
    let name = function.name.as_str();
    let mut hooks = Vec::new();
    for spec in specs {
        if !hooks.contains(&spec.name) {
            hooks.push(spec.name);
        }
    }

    let help = if let Some(hook) = intended_hook(function, &hooks, is_behaviour) {
        format!("did you mean \"{hook}\"?")
    } else if name.starts_with("on_") && is_behaviour {
        format!("the hooks are {}", list_names(&hooks))
    } else {
        return None;
    };
    Some(program.error_at(function.position, format!("`{name}` is not a hook, and nothing calls it")).help(help))
}

/// The hook that `function` was probably meant to be.
fn intended_hook<'a>(function: &Function, hooks: &[&'a str], is_behaviour: bool) -> Option<&'a str> {
    // First another style of the same name: `onUpdate`, or in a behaviour plain `update`.
    let name = function.name.as_str();
    let letters = letters_of(name);
    for &hook in hooks {
        let hook_letters = letters_of(hook);
        if hook_letters == letters || (is_behaviour && hook_letters == format!("on{letters}")) {
            return Some(hook);
        }
    }

    // Then a typo, but only in a name that was clearly meant as a hook.
    let resembles_fields = function.params.is_empty() && tickstone_data::did_you_mean(name, ["fields"]).is_some();
    if name.starts_with("on_") || resembles_fields {
        return tickstone_data::did_you_mean(name, hooks.iter().copied());
    }
    None
}

fn letters_of(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Every name that is called, pointed to, or given to a call as a string, as a timer's function is.
pub(crate) fn names_used(program: &Program) -> BTreeSet<Text> {
    let mut names = BTreeSet::new();
    for body in program.bodies() {
        walk(body, &mut |node| match node {
            Node::Call(call, _) => add_names_in_call(&mut names, call),
            Node::Chain { root, links, .. } => {
                if let Expr::Variable(variable, ..) = root {
                    let (_, name, ..) = &**variable;
                    names.insert(name.as_str());
                }
                for link in links {
                    if let Link::Method(call, _) = link {
                        add_names_in_call(&mut names, call);
                    }
                }
            }
            Node::Import { .. } | Node::Let(..) | Node::Assign { .. } => {}
        });
    }
    names.into_iter().map(Text::from).collect()
}

fn add_names_in_call<'a>(names: &mut BTreeSet<&'a str>, call: &'a FnCallExpr) {
    names.insert(call.name.as_str());
    if matches!(call.name.as_str(), "Fn" | "after" | "every") {
        names.extend(call.args.iter().filter_map(string_literal));
    }
}
