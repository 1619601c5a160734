//! [`Program`] and [`Function`]: a script file after it has been parsed, linked and lowered.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rhai::{Dynamic, Expr, GlobalRuntimeState, Position};
use tickstone_data::Diagnostic;

use super::eval_state::EvalState;
use super::schema::Schema;
use super::syntax::{Node, walk};
use crate::api::Api;
use crate::interpreter::FieldAccess;
use crate::lower::{Lowered, Unsupported};
use crate::value::Text;

/// Rhai compiles each closure to a function whose name starts with this.
pub(crate) const CLOSURE_PREFIX: &str = "anon$";

/// The constant that a script raises when its saved fields need `on_migrate`.
const SAVE_VERSION: &str = "SAVE_VERSION";

/// One script file, parsed and linked to what it imports.
pub(crate) struct Program {
    /// Relative to the game's root.
    pub path: Text,
    /// The file's name in diagnostics.
    pub shown_path: String,
    pub source: Arc<str>,
    /// In source order, closures included.
    pub functions: Vec<Function>,
    /// The top-level statements: imports and constants.
    pub top_level: Expr,
    pub constants: BTreeMap<Text, Dynamic>,
    /// Every import, at the top level or in a function, by alias.
    pub imports: Vec<(Text, Rc<Program>)>,
    pub schema: Schema,
    /// Functions that look like hooks, but that the engine will never call.
    pub hook_mistakes: Vec<Diagnostic>,
    /// The functions that it calls or points to, among other names.
    pub names_used: BTreeSet<Text>,
    /// The indices in `functions` of the [added hooks](Api::added_hook) that the engine is to call.
    pub added_hooks: Vec<usize>,
    /// Whether it, or anything that it imports, uses `**`.
    pub uses_power: bool,
    /// The index in `functions` of `on_update(dt)`, or in a local script of `on_frame(dt)`.
    pub update: Option<usize>,
    /// Rhai's view of the file: its functions, imports and constants.
    pub environment: GlobalRuntimeState,
    /// Kept between calls, so that Rhai resolves each function once.
    pub eval_state: Cell<Option<Box<EvalState>>>,
}

/// A hook, a helper or a closure.
pub(crate) struct Function {
    pub name: Text,
    pub params: Vec<Text>,
    /// An `Expr::Stmt`.
    pub body: Expr,
    /// The [form](super::interpreted_form) of `body` that the interpreter runs.
    pub interpreted: Rc<Expr>,
    /// The position of its name.
    pub position: Position,
    pub is_private: bool,
    /// Whether it is a method of one type only: `fn int.double()`.
    pub is_typed: bool,
    pub field_access: FieldAccess,
    /// Its lowered code, or why it has to run in Rhai's interpreter.
    pub lowered: Result<Lowered, Unsupported>,
}

impl Function {
    /// Whether a call of `name` with this many arguments means it.
    pub fn is(&self, name: &str, arguments: usize) -> bool {
        self.params.len() == arguments && self.name == name
    }

    pub fn is_hook(&self, api: &Api) -> bool {
        api.hooks.iter().any(|hook| self.is(hook.name, hook.params.len()))
    }

    /// Whether it is a hook on the other side, and none on this.
    pub fn is_foreign_hook(&self, api: &Api) -> bool {
        api.foreign_hooks.iter().any(|hook| self.is(hook.name, hook.params.len())) && !self.is_hook(api)
    }

    /// Whether it, or a helper that it calls on `this`, touches a field.
    pub fn uses_this(&self) -> bool {
        !matches!(&self.field_access, FieldAccess::Only(fields) if fields.is_empty())
    }

    pub fn is_closure(&self) -> bool {
        self.name.starts_with(CLOSURE_PREFIX)
    }

    /// The names of its parameters, and of the variables that it declares.
    pub fn variables(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.params.iter().map(Text::as_str).collect();
        walk(&self.body, &mut |node| {
            if let Node::Let(name, _) = node {
                names.push(name);
            }
        });
        names
    }

    pub fn signature(&self) -> String {
        let params: Vec<&str> = self.params.iter().map(Text::as_str).collect();
        format!("{}({})", self.name, params.join(", "))
    }
}

impl Program {
    pub fn function(&self, name: &str, arguments: usize) -> Option<&Function> {
        self.functions.iter().find(|function| function.is(name, arguments))
    }

    /// Like [`function`](Self::function), for an [added hook](Api::added_hook).
    pub fn added_hook(&self, name: &str, arguments: usize) -> Option<&Function> {
        self.added_hooks.iter().map(|&index| &self.functions[index]).find(|function| function.is(name, arguments))
    }

    /// A function that the script calls itself may be older than the hook of that name, and so is left alone.
    pub fn find_added_hooks(&self, api: &Api) -> Vec<usize> {
        let mut indices = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            if api.has_added_hook(&function.name, function.params.len()) && !self.uses_name(&function.name) {
                indices.push(index);
            }
        }
        indices
    }

    /// Whether it, or anything that it imports, calls or points to a function of this name.
    pub fn uses_name(&self, name: &str) -> bool {
        self.with_imports().iter().any(|file| file.names_used.contains(name))
    }

    /// Whether it is a behaviour, rather than a module. An added hook does not tell: a module may have had its name.
    pub fn has_hooks(&self, api: &Api) -> bool {
        let is_added = |function: &Function| api.has_added_hook(&function.name, function.params.len());
        self.functions.iter().any(|function| function.is_hook(api) && !is_added(function))
    }

    /// Its `const SAVE_VERSION`, or 0 unless that is an integer.
    pub fn save_version(&self) -> i64 {
        self.constants.get(SAVE_VERSION).and_then(|version| version.as_int().ok()).unwrap_or(0)
    }

    /// The name by which levels refer to it.
    pub fn stem(&self) -> &str {
        tickstone_assets::path::stem(&self.path)
    }

    /// Every function body, and the top level.
    pub fn bodies(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.top_level).chain(self.functions.iter().map(|function| &function.body))
    }

    /// This file, then all that it imports, directly or not, each once.
    pub fn with_imports(&self) -> Vec<&Program> {
        let mut files = vec![self];
        let mut next = 0;
        while let Some(&file) = files.get(next) {
            for (_, import) in &file.imports {
                if !files.iter().any(|known| known.path == import.path) {
                    files.push(import);
                }
            }
            next += 1;
        }
        files
    }

    /// The index in `imports` of the module that every function knows as `alias`.
    pub fn top_level_import(&self, alias: &str) -> Option<usize> {
        // `imports` also has those inside functions, but the environment does not.
        self.environment.find_import(alias)?;
        self.imports.iter().position(|(name, _)| name == alias)
    }
}
