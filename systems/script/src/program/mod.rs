//! A compiled script file.

mod compile;
mod explain;
mod reach;
mod schema;
pub(crate) mod syntax;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rhai::{Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Position, Scope};
use tickstone_data::Diagnostic;

pub(crate) use compile::{compile, error_in_call};
pub(crate) use explain::{did_you_mean, place};
pub(crate) use reach::Reach;
pub(crate) use schema::{Declaration, Resolver, Schema};
pub use schema::{Field, FieldKind};

use crate::api::Api;
use crate::interpreter::RhaiResult;
use crate::lower::{Lowered, Refusal};
use crate::value::Text;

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
    /// Whether it, or anything that it imports, uses `**`.
    pub uses_power: bool,
    /// The index of `on_update(dt)` in `functions`.
    pub update: Option<usize>,
    /// Rhai's view of the file: its functions, imports and constants.
    environment: GlobalRuntimeState,
    /// Kept between calls, so that Rhai resolves each function once.
    workspace: Cell<Option<Box<Workspace>>>,
}

pub(crate) struct Function {
    pub name: Text,
    pub params: Vec<Text>,
    /// An `Expr::Stmt`.
    pub body: Expr,
    /// Where its name stands.
    pub position: Position,
    pub is_private: bool,
    /// Whether it is a method of one type only: `fn int.double()`.
    pub is_typed: bool,
    pub reach: Reach,
    pub lowered: Result<Lowered, Refusal>,
}

impl Function {
    pub fn is(&self, name: &str, arguments: usize) -> bool {
        self.params.len() == arguments && self.name == name
    }

    pub fn is_hook(&self, api: &Api) -> bool {
        api.hooks.iter().any(|hook| self.is(hook.name, hook.params.len()))
    }

    /// Whether it, or a helper that it calls on `this`, touches a field.
    pub fn uses_this(&self) -> bool {
        !matches!(&self.reach, Reach::Only(fields) if fields.is_empty())
    }

    pub fn is_closure(&self) -> bool {
        self.name.starts_with("anon$")
    }

    /// The names of its parameters, and of the variables that it declares.
    pub fn variables(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.params.iter().map(Text::as_str).collect();
        syntax::walk(&self.body, &mut |node| {
            if let syntax::Node::Let(name) = node {
                names.push(name);
            }
        });
        names
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.params.iter().map(Text::as_str).collect::<Vec<_>>().join(", "))
    }
}

struct Workspace {
    global: GlobalRuntimeState,
    caches: Caches,
    scope: Scope<'static>,
}

impl Workspace {
    fn new(global: GlobalRuntimeState) -> Self {
        Self { global, caches: Caches::new(), scope: Scope::new() }
    }

    fn evaluate(&mut self, engine: &Engine, expr: &Expr, this: Option<&mut Dynamic>) -> RhaiResult {
        EvalContext::new(engine, &mut self.global, &mut self.caches, &mut self.scope, this)
            .eval_expression_tree(&expr.into())
    }

    /// Evaluates the body directly: Rhai's own call would replace the position of a limit error with its caller's.
    fn call(
        &mut self,
        engine: &Engine,
        function: &Function,
        this: Option<&mut Dynamic>,
        args: impl Iterator<Item = Dynamic>,
    ) -> RhaiResult {
        self.scope.extend(function.params.iter().map(Text::as_str).zip(args));
        let result = self.evaluate(engine, &function.body, this);
        self.scope.clear();
        result.or_else(|error| match *error {
            EvalAltResult::Return(value, _) => Ok(value),
            _ => Err(error),
        })
    }
}

impl Program {
    pub fn function(&self, name: &str, arguments: usize) -> Option<&Function> {
        self.functions.iter().find(|function| function.is(name, arguments))
    }

    /// Whether it is a behaviour, as against a module.
    pub fn has_hooks(&self, api: &Api) -> bool {
        self.functions.iter().any(|function| function.is_hook(api))
    }

    /// The name by which levels refer to it.
    pub fn stem(&self) -> &str {
        tickstone_assets::path::stem(&self.path)
    }

    /// Itself, and all that it imports, directly or not.
    pub fn parts(&self) -> Vec<&Program> {
        let (mut parts, mut next) = (vec![self], 0);
        while let Some(&part) = parts.get(next) {
            for (_, import) in &part.imports {
                if !parts.iter().any(|known| known.path == import.path) {
                    parts.push(import);
                }
            }
            next += 1;
        }
        parts
    }

    /// The first of its [parts](Self::parts) that passes `test`.
    pub fn find(&self, test: &dyn Fn(&Program) -> bool) -> Option<&Program> {
        self.parts().into_iter().find(|part| test(part))
    }

    /// Runs one of its functions in Rhai, `depth` calls down.
    pub fn evaluate(
        &self,
        engine: &Engine,
        function: &Function,
        this: Option<&mut Dynamic>,
        args: impl Iterator<Item = Dynamic>,
        depth: usize,
    ) -> RhaiResult {
        self.with_workspace(depth, |workspace| workspace.call(engine, function, this, args))
    }

    /// Evaluates part of one of its functions in Rhai, and gives back the variable `$0` as well.
    pub fn evaluate_part(
        &self,
        engine: &Engine,
        expr: &Expr,
        variables: impl Iterator<Item = (String, Dynamic)>,
        depth: usize,
    ) -> (RhaiResult, Dynamic) {
        self.with_workspace(depth, |workspace| {
            variables.for_each(|(name, value)| _ = workspace.scope.push_dynamic(name, value));
            let result = workspace.evaluate(engine, expr, None);
            let first = workspace.scope.remove::<Dynamic>("$0");
            workspace.scope.clear();
            (result, first.unwrap_or_default())
        })
    }

    fn with_workspace<R>(&self, depth: usize, work: impl FnOnce(&mut Workspace) -> R) -> R {
        let mut workspace = self.workspace.take().unwrap_or_else(|| Workspace::new(self.environment.clone()).into());
        workspace.global.level = depth;
        workspace.global.num_modules_loaded = 0;
        let result = work(&mut workspace);
        self.workspace.set(Some(workspace));
        result
    }

    /// The index in `imports` of the module that every function knows as `alias`.
    pub fn top_level_import(&self, alias: &str) -> Option<usize> {
        self.environment.find_import(alias).and(self.imports.iter().position(|import| import.0 == alias))
    }
}
