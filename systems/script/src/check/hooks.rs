//! Functions that look like hooks, but that the engine will never call.

use std::collections::BTreeSet;

use rhai::Expr;
use tickstone_data::{Diagnostic, list_names};

use crate::api::Api;
use crate::program::syntax::{Link, Node, walk};
use crate::program::{Function, Program};

pub(crate) fn hook_mistakes(api: &Api, program: &Program) -> Vec<Diagnostic> {
    let used = names_used(program);
    let unused =
        program.functions.iter().filter(|function| !function.is_hook(api) && !used.contains(function.name.as_str()));
    unused
        .filter_map(|function| wrong_parameters(api, program, function).or_else(|| misspelling(api, program, function)))
        .collect()
}

fn wrong_parameters(api: &Api, program: &Program, function: &Function) -> Option<Diagnostic> {
    let forms = api.hooks.iter().filter(|hook| function.name == hook.name);
    let forms: Vec<String> = forms.map(|hook| format!("\"{}({})\"", hook.name, hook.params.join(", "))).collect();
    let message = format!("the hook `{}` has the wrong parameters, so it is never called", function.signature());
    (!forms.is_empty())
        .then(|| program.error_at(function.position, message).help(format!("did you mean {}?", forms.join(" or "))))
}

fn misspelling(api: &Api, program: &Program, function: &Function) -> Option<Diagnostic> {
    let name = function.name.as_str();
    let mut hooks: Vec<&str> = api.hooks.iter().map(|hook| hook.name).collect();
    hooks.dedup();
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let sounds_like_one = name.starts_with("on_")
        || tickstone_data::did_you_mean(name, ["fields"]).is_some() && function.params.is_empty();
    // A module's functions are called from other files, and one of them may well be called `start` or `update`.
    let may_lack_prefix = program.has_hooks(api) || function.uses_this();
    let respelt = hooks.iter().copied().find(|hook| {
        letters(hook) == letters(name) || may_lack_prefix && letters(hook) == format!("on{}", letters(name))
    });
    let help = match respelt
        .or_else(|| tickstone_data::did_you_mean(name, hooks.iter().copied()).filter(|_| sounds_like_one))
    {
        Some(hook) => format!("did you mean \"{hook}\"?"),
        None if name.starts_with("on_") && may_lack_prefix => format!("the hooks are {}", list_names(&hooks)),
        None => return None,
    };
    Some(program.error_at(function.position, format!("`{name}` is not a hook, and nothing calls it")).help(help))
}

/// Every name that is called, pointed to, or given to a call as a string, as a timer's function is.
fn names_used(program: &Program) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for body in program.bodies() {
        walk(body, &mut |node| {
            let mut calls = Vec::new();
            match node {
                Node::Call(call, _) => calls.push(call),
                Node::Chain { root, links, .. } => {
                    names.extend(if let Expr::Variable(variable, ..) = root {
                        Some(variable.1.as_str())
                    } else {
                        None
                    });
                    calls.extend(
                        links
                            .iter()
                            .filter_map(|link| if let Link::Method(call, _) = link { Some(*call) } else { None }),
                    );
                }
                Node::Import { .. } | Node::Let(_) => {}
            }
            for call in calls {
                names.insert(call.name.as_str());
                if matches!(call.name.as_str(), "Fn" | "after" | "every") {
                    names.extend(call.args.iter().filter_map(super::literal));
                }
            }
        });
    }
    names
}
