//! From source text to a [`Program`]: parsing, linking imports, evaluating constants and lowering.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rhai::module_resolvers::StaticModuleResolver;
use rhai::{ASTFlags, Expr, OpAssignment, Position, Stmt};
use tickstone_data::Diagnostic;

use crate::api::{Api, Side};
use crate::constants::copy_captured_variables;
use crate::definitions::{Definitions, read_definitions};
use crate::fault::Fault;
use crate::hook_mistakes::{hook_mistakes, names_used, unversioned_migration};
use crate::interpreter::{FieldAccess, Interpreter};
use crate::lower::lower;
use crate::meter::{self, Metered};
use crate::program::syntax::{Link, Node, walk};
use crate::program::{EvalState, Function, NestedImports, Program, Schema, exports, interpreted_form};
use crate::stack;
use crate::value::Text;

/// The longest script, in bytes. Rhai counts lines in 16 bits, so positions are only right well below this.
const MAX_SOURCE_BYTES: usize = 2 << 20;

/// The work of passing one function in the searches for a call, and of visiting one node of a function.
const SEARCH_STEP: u64 = 8;
const NODE_WORK: u64 = 60;

/// A script file to compile.
pub(crate) struct SourceFile {
    /// Relative to the game's root.
    pub path: Text,
    /// The file's name in diagnostics.
    pub shown_path: String,
    pub text: Arc<str>,
}

/// Compiles the module with this name.
type Import<'a> = &'a mut dyn FnMut(&str) -> Result<Rc<Program>, Diagnostic>;

/// Compiles a file, evaluates its constants and reads its `fields()`.
pub(crate) fn compile(
    api: &Api,
    interpreter: &Interpreter,
    file: SourceFile,
    import: Import,
) -> Result<Program, Diagnostic> {
    stack::run(|| meter::isolated(&interpreter.limits, || compile_metered(api, interpreter, file, import)))
}

fn compile_metered(
    api: &Api,
    interpreter: &Interpreter,
    file: SourceFile,
    import: Import,
) -> Result<Program, Diagnostic> {
    let engine = interpreter.engine(false);
    // The program exists from the start, because every error needs its path and source.
    let mut program = Program {
        path: file.path,
        shown_path: file.shown_path,
        source: file.text,
        functions: Vec::new(),
        top_level: Expr::default(),
        constants: BTreeMap::new(),
        imports: Vec::new(),
        schema: Schema::default(),
        hook_mistakes: Vec::new(),
        names_used: BTreeSet::new(),
        added_hooks: Vec::new(),
        uses_power: false,
        update: None,
        environment: engine.new_global_runtime_state(),
        eval_state: Cell::new(None),
    };
    if program.source.len() > MAX_SOURCE_BYTES {
        let message = format!("a script may be at most {} MiB long", MAX_SOURCE_BYTES >> 20);
        return Err(program.error_at(Position::NONE, message).help("move data out of it, or split it into modules"));
    }

    let parsed = interpreter.parse(&program.source);
    if meter::exceeded().is_some() {
        let position = parsed.map_or_else(|error| error.position(), |_| Position::NONE);
        let error = program.error_at(position, "this script has too many variables, keys and functions to compile");
        return Err(error.help("split it into smaller functions and modules, or move its data to a JSON file"));
    }
    let ast = parsed.map_err(|error| program.syntax_error(&error))?;
    let Definitions { top_level, mut functions, library } =
        read_definitions(&ast, &program.path, &program.source, interpreter.limits);
    if read_field_access(&mut functions).is_err() {
        let error = program.error_at(Position::NONE, "this script has too many functions and calls to compile");
        return Err(error.help("split it into modules"));
    }
    program.environment.source = Some(program.path.clone());
    program.environment.lib.push(library.into());
    program.top_level = top_level;
    program.functions = functions;
    let update = if api.side == Side::Game { "on_update" } else { "on_frame" };
    program.update = program.functions.iter().position(|function| function.is(update, 1));
    program.names_used = names_used(&program);
    program.hook_mistakes = hook_mistakes(api, &program);
    program.link(import)?;
    program.added_hooks = program.find_added_hooks(api);

    // There is no `Sim` here, so constants and `fields()` are the same in every game and can be cached.
    interpreter.enter(None, || {
        program.evaluate_top_level(api, interpreter)?;
        program.hook_mistakes.extend(unversioned_migration(api, &program));
        program.schema = program.read_schema(api, interpreter)?;
        lower(&mut program, api, interpreter);
        Ok(program)
    })
}

/// Also charges for the rest of the compiler and the checker, which search the functions once for each call.
fn read_field_access(functions: &mut [Function]) -> Metered {
    let mut calls = functions.len();
    for function in functions.iter() {
        walk(&function.body, &mut |node| match node {
            Node::Call(call, _) if call.op_token.is_none() => calls += 1,
            Node::Chain { links, .. } => calls += links.iter().filter(|link| matches!(link, Link::Method(..))).count(),
            _ => {}
        });
    }
    meter::spend(SEARCH_STEP * calls as u64 * functions.len() as u64)?;
    for index in 0..functions.len() {
        functions[index].field_access = field_access_of(functions, index)?;
    }
    Ok(())
}

/// Which fields `functions[start]` can touch, itself or through the helpers that it calls on `this`.
fn field_access_of(functions: &[Function], start: usize) -> Metered<FieldAccess> {
    let mut fields = BTreeSet::new();
    let mut uses_whole_this = false;
    let mut seen = BTreeSet::from([start]);
    let mut pending = vec![start];
    while let Some(index) = pending.pop() {
        let mut work = 0;
        walk(&functions[index].body, &mut |node| {
            work += NODE_WORK;
            let Node::Chain { root: Expr::ThisPtr(_), links, .. } = node else { return };
            match links.first() {
                Some(Link::Property(name, _)) => {
                    fields.insert(Text::from(*name));
                }
                Some(Link::Method(call, _)) => {
                    work += functions.len() as u64;
                    let mut is_helper = false;
                    for (helper, function) in functions.iter().enumerate() {
                        if function.is(&call.name, call.args.len()) {
                            is_helper = true;
                            if seen.insert(helper) {
                                pending.push(helper);
                            }
                        }
                    }
                    // Any other method, such as `this.keys()`, gets the whole map.
                    uses_whole_this |= !is_helper;
                }
                Some(Link::Index(_)) | None => uses_whole_this = true,
            }
        });
        meter::spend(work)?;
    }
    Ok(if uses_whole_this { FieldAccess::Everything } else { FieldAccess::Only(fields) })
}

/// Whether it is `**=`.
fn is_power_assignment(assignment: &OpAssignment) -> bool {
    assignment.get_op_assignment_info().is_some_and(|(.., operator)| operator == "**")
}

impl Program {
    /// Compiles what it imports, and finds out whether any of it uses `**`.
    fn link(&mut self, import: Import) -> Result<(), Diagnostic> {
        let mut imports = Vec::new();
        let mut uses_power = false;
        for body in self.bodies() {
            walk(body, &mut |node| match node {
                Node::Import { path, alias } => imports.push((path.clone(), Text::from(alias))),
                Node::Call(call, _) => uses_power |= call.name == "**",
                Node::Chain { assignment, .. } => uses_power |= assignment.is_some_and(is_power_assignment),
                Node::Let(..) | Node::Assign { .. } => {}
            });
        }

        // Every import is resolved now, so that a running script never reads a file.
        let mut resolver = StaticModuleResolver::new();
        let nested = NestedImports::named_by(self);
        for (path, alias) in imports {
            let (name, position) = match &path {
                Expr::StringConstant(name, position) if !alias.is_empty() => (name, *position),
                _ => {
                    let error = self.error_at(path.position(), "an import needs a quoted name and an alias");
                    return Err(error.help("write it as `import \"name\" as name;`"));
                }
            };
            let module = import(name).map_err(|error| self.import_error(error, position))?;
            // A module's functions run on the engine of the file that calls them.
            uses_power |= module.uses_power;
            let exported =
                exports(&module, &nested).map_err(|limit| self.locate(position, Fault::from(limit).into()))?;
            resolver.insert(name.as_str(), exported);
            self.imports.push((alias, module));
        }
        self.uses_power = uses_power;
        self.environment.embedded_module_resolver = Some(resolver.into());
        Ok(())
    }

    /// Binds the top-level imports and evaluates the constants, in source order.
    fn evaluate_top_level(&mut self, api: &Api, interpreter: &Interpreter) -> Result<(), Diagnostic> {
        let Expr::Stmt(statements) = interpreted_form(&self.top_level, interpreter.limits) else {
            unreachable!("it is a block")
        };
        let engine = interpreter.engine(self.uses_power);
        let constants = Rc::new(RefCell::new(BTreeMap::new()));
        self.environment.constants = Some(constants.clone());
        let mut state = EvalState::new(self.environment.clone());
        let nested = NestedImports::named_by(self);
        for statement in statements.iter() {
            match statement {
                Stmt::Noop(_) => {}
                Stmt::Import(parts, position) => {
                    let alias = &parts.1.name;
                    if let Some((_, module)) = self.imports.iter().find(|(name, _)| name == alias) {
                        let exported = exports(module, &nested);
                        let exported = exported.map_err(|limit| self.locate(*position, Fault::from(limit).into()))?;
                        state.global.push_import(alias.clone(), exported);
                    }
                }
                Stmt::Var(parts, flags, position) if flags.contains(ASTFlags::CONSTANT) => {
                    let name = &parts.0.name;
                    if self.constants.contains_key(name) {
                        return Err(self.error_at(*position, format!("the constant `{name}` is defined twice")));
                    }
                    let value = state.evaluate(engine, &parts.1, None);
                    let value = value.map_err(|error| self.explain(api, name, *position, &error, None).diagnostic)?;
                    let mut value = value.flatten();
                    if let Err(fault) = copy_captured_variables(self, name, &mut value, &interpreter.limits) {
                        return Err(self.locate(*position, fault.into()));
                    }
                    let value = value.into_read_only();
                    // Later constants see it by name, functions as `global::NAME`, and importers as `module::NAME`.
                    state.scope.push_constant_dynamic(name.as_str(), value.clone());
                    constants.borrow_mut().insert(name.clone(), value.clone());
                    self.constants.insert(name.clone(), value);
                }
                Stmt::Export(parts, _) if self.constants.contains_key(&parts.0.name) => {
                    // Every constant is exported anyway, so only `export NAME as ALIAS` has an effect.
                    let (name, alias) = &**parts;
                    if !alias.is_empty() {
                        self.constants.insert(alias.name.clone(), self.constants[&name.name].clone());
                    }
                }
                _ => {
                    let message = "only `import`, `const` and `fn` may stand outside a function";
                    let help = "keep what changes in `this`, declared in `fields()`, and do work in `on_start()`";
                    return Err(self.error_at(statement.position(), message).help(help));
                }
            }
        }
        self.environment = state.global;
        Ok(())
    }

    fn read_schema(&self, api: &Api, interpreter: &Interpreter) -> Result<Schema, Diagnostic> {
        let Some(fields) = self.function("fields", 0) else { return Ok(Schema::default()) };
        let declared = self.evaluate(interpreter.engine(self.uses_power), fields, None, &mut std::iter::empty(), 0);
        let schema = declared.and_then(|declared| Ok(Schema::read(&declared)?));
        schema.map_err(|error| self.explain(api, "fields", fields.position, &error, None).diagnostic)
    }
}
