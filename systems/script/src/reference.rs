//! The API page and the definitions file, written from the registrations.

use std::fmt::Write;

use crate::api::{Api, Form, Native};
use crate::library::GAME;
use crate::value::Type;

const INTRODUCTION: &str = "\
# Script API

<!-- Generated from the registrations. Edit those, then run `tickstone script-api --write docs`. -->

Everything that the engine adds to [Rhai](https://rhai.rs/book/), whose strings, arrays and maps are all there too.
[Scripting](scripting.md) is the guide. An integer is accepted wherever a `float` is, `T?` is a `T` or `()`, `[T]` is an
array of `T`, and angles are in radians. Any method can be called as a function, and any function as a method of its first argument.
";

impl Api {
    /// The reference page, in Markdown.
    #[doc(hidden)]
    pub fn reference(&self) -> String {
        let mut page = format!("{INTRODUCTION}\n## Hooks\n\n| A script defines | Called when |\n|---|---|\n");
        for hook in &self.hooks {
            let _ = writeln!(page, "| `{}({})` | {} |", hook.name, hook.params.join(", "), hook.doc);
        }
        for section in self.sections() {
            let _ = write!(page, "\n## {section}\n\n| | |\n|---|---|\n");
            for native in self.documented().filter(|native| native.section == section && !native.is_setter()) {
                let is_read_only = matches!(native.form, Form::Get | Form::Index) && self.setter_of(native).is_none();
                let note = if is_read_only { " Read-only." } else { "" };
                let _ = writeln!(page, "| `{native}` | {}{note} |", native.doc.replace('|', "\\|"));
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
            let typed = |&(name, ty): &(&str, Type)| match native.is_operator() {
                true => definition_type(ty),
                false => format!("{name}: {}", definition_type(ty)),
            };
            let params = native.params.iter().map(typed).collect::<Vec<_>>().join(", ");
            let head = match native.form {
                Form::Call if native.is_operator() => format!("op {name}"),
                Form::Call => format!("fn {name}"),
                Form::Get => format!("fn get {name}"),
                Form::Set => format!("fn set {name}"),
                Form::Index => "fn index get".into(),
                Form::SetIndex => "fn index set".into(),
            };
            let _ = write!(file, "\n/// {doc}\n{head}({params}) -> {returns};\n");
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

    /// The setter that was registered for a getter, as against the one that only refuses.
    fn setter_of(&self, getter: &Native) -> Option<&Native> {
        self.documented()
            .find(|native| native.is_setter() && native.name == getter.name && native.params[0] == getter.params[0])
    }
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
