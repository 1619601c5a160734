//! The API page and the definitions file, written from the registrations.

use std::fmt::Write;

use super::{Api, CallForm, Native, Side};
use crate::handles::GAME;
use crate::value::Type;

const INTRODUCTION: &str = "\
# Script API

<!-- Generated from the registrations. Edit those, then run `tickstone script-api --write docs`. -->

Everything that the engine adds to [Rhai](https://rhai.rs/book/), whose strings, arrays and maps are all there too.
[Scripting](scripting.md) is the guide. An integer is accepted wherever a `float` is, `T?` is a `T` or `()`, `[T]` is an
array of `T`, and angles are in radians. Any method can be called as a function, and any function as a method of its first argument.

The middle column says which scripts have it: those of the *game*, the *local* ones of [the player's side](player-side.md),
or *both*. Where it says *local: read*, local scripts read the property, and only the game's assign to it.
";

impl Api {
    /// The reference page, in Markdown.
    #[doc(hidden)]
    pub fn reference(&self) -> String {
        let mut page =
            format!("{INTRODUCTION}\n## Hooks\n\n| A script defines | Side | Called when |\n|---|---|---|\n");
        for hook in &self.hooks {
            let side = side_name(hook.only_side);
            let _ = writeln!(page, "| `{}({})` | {side} | {} |", hook.name, hook.params.join(", "), hook.doc);
        }
        for section in self.sections() {
            let _ = write!(page, "\n## {section}\n\n| | | |\n|---|---|---|\n");
            for native in self.documented().filter(|native| native.section == section && !native.is_setter()) {
                let is_read_only = matches!(native.form, CallForm::Get | CallForm::Index) && !self.is_writable(native);
                let note = if is_read_only { " Read-only." } else { "" };
                let side = self.sides_of(native);
                let _ = writeln!(page, "| `{native}` | {side} | {}{note} |", native.doc.replace('|', "\\|"));
            }
        }
        page
    }

    /// A `.d.rhai` file, from which an editor's Rhai language server offers completion and help.
    #[doc(hidden)]
    pub fn definitions(&self) -> String {
        let mut file = String::from("// Generated from the registrations: `tickstone script-api --write docs`.\n");
        let _ = write!(file, "module static;\n\n/// State that all scripts share.\nconst {GAME}: Game;\n");
        for native in self.documented() {
            let Native { name, doc, .. } = native;
            let returns = if native.is_setter() { Type::Unit } else { native.returns };
            let returns = definition_type(returns);
            let params = definition_params(native);
            let head = match native.form {
                CallForm::Call if native.is_operator() => format!("op {name}"),
                CallForm::Call => format!("fn {name}"),
                CallForm::Get => format!("fn get {name}"),
                CallForm::Set => format!("fn set {name}"),
                CallForm::Index => "fn index get".into(),
                CallForm::SetIndex => "fn index set".into(),
            };
            let side = match native.bodies.only_side() {
                Some(Side::Game) => " Not in local scripts.",
                Some(Side::Player) => " Only in local scripts.",
                None => "",
            };
            let _ = write!(file, "\n/// {doc}{side}\n{head}({params}) -> {returns};\n");
        }
        file
    }

    fn documented(&self) -> impl Iterator<Item = &Native> {
        self.natives.iter().filter(|native| !native.doc.is_empty())
    }

    fn sections(&self) -> Vec<&'static str> {
        let mut sections = Vec::new();
        for native in self.documented() {
            if !sections.contains(&native.section) {
                sections.push(native.section);
            }
        }
        sections
    }

    fn sides_of(&self, native: &Native) -> &'static str {
        let setter = self.documented().find(|setter| setter.is_setter_of(native));
        match (native.bodies.only_side(), setter.and_then(|setter| setter.bodies.only_side())) {
            (None, Some(Side::Game)) => "local: read",
            (only_side, _) => side_name(only_side),
        }
    }

    /// Every getter has a setter, but the one that only refuses changes has no documentation.
    fn is_writable(&self, getter: &Native) -> bool {
        self.documented()
            .any(|native| native.is_setter() && native.name == getter.name && native.params[0] == getter.params[0])
    }
}

fn side_name(only_side: Option<Side>) -> &'static str {
    match only_side {
        Some(Side::Game) => "game",
        Some(Side::Player) => "local",
        None => "both",
    }
}

/// A parameter list in the syntax of definition files, where an operator's parameters have no names.
fn definition_params(native: &Native) -> String {
    let mut params = Vec::new();
    for &(name, ty) in &native.params {
        let ty = definition_type(ty);
        params.push(if native.is_operator() { ty } else { format!("{name}: {ty}") });
    }
    params.join(", ")
}

/// A type in the syntax of definition files, where `?` is any value.
fn definition_type(ty: Type) -> String {
    match ty {
        Type::Any | Type::Optional(_) => "?".into(),
        Type::Text | Type::Name(_) => "String".into(),
        Type::List(_) => "Array".into(),
        Type::Map => "Map".into(),
        _ => ty.to_string(),
    }
}
