//! From source text to a [`Program`].

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rhai::module_resolvers::StaticModuleResolver;
use rhai::{
    AST, ASTFlags, ASTNode, Dynamic, EvalAltResult, Expr, FuncRegistration, Module, NativeCallContext, Position,
    RhaiFunc, ScriptFuncDef, Stmt, StmtBlock,
};
use tickstone_data::Diagnostic;

use super::syntax::{Node, walk};
use super::{Function, Program, Reach, Schema, Workspace};
use crate::api::Api;
use crate::interpreter::{Interpreter, RhaiResult};
use crate::value::Text;

/// The longest script, in bytes. Rhai counts lines in 16 bits, so positions are only right well below this.
const MAX_SOURCE_BYTES: usize = 2 << 20;

/// Compiles a file, evaluates its constants and reads its `fields()`. `import` compiles a module, by name.
pub(crate) fn compile(
    (api, interpreter): (&Api, &Interpreter),
    (path, shown_path): (Text, String),
    source: Arc<str>,
    import: &mut dyn FnMut(&str) -> Result<Rc<Program>, Diagnostic>,
) -> Result<Program, Diagnostic> {
    let engine = interpreter.engine(false);
    let mut program = Program {
        path,
        shown_path,
        source,
        functions: Vec::new(),
        top_level: Expr::default(),
        constants: BTreeMap::new(),
        imports: Vec::new(),
        schema: Schema::default(),
        hook_mistakes: Vec::new(),
        uses_power: false,
        update: None,
        environment: engine.new_global_runtime_state(),
        workspace: Cell::new(None),
    };
    if program.source.len() > MAX_SOURCE_BYTES {
        let message = format!("a script may be at most {} MiB long", MAX_SOURCE_BYTES >> 20);
        return Err(program.error_at(Position::NONE, message).help("move data out of it, or split it into modules"));
    }
    let mut ast = engine.compile(&*program.source).map_err(|error| program.syntax_error(&error))?;
    ast.set_source(program.path.clone());
    program.environment.source = Some(program.path.clone());
    program.environment.lib.push(ast.shared_lib().clone());
    program.top_level = block(ast.statements().to_vec(), Position::NONE);
    program.functions = functions(&ast, &program.source);
    program.update = program.functions.iter().position(|function| function.is("on_update", 1));
    program.hook_mistakes = crate::check::hook_mistakes(api, &program);
    program.link(import)?;
    interpreter.enter(None, || {
        program.evaluate_top_level(ast.statements(), api, interpreter)?;
        program.schema = program.read_schema(api, interpreter)?;
        crate::lower::lower(&mut program, api, interpreter);
        Ok(program)
    })
}

fn block(statements: Vec<Stmt>, position: Position) -> Expr {
    Expr::Stmt(StmtBlock::new(statements, position, position).into())
}

fn functions(ast: &AST, source: &str) -> Vec<Function> {
    let lines: Vec<&str> = source.lines().collect();
    let mut functions: Vec<Function> = ast.iter_fn_def().map(|definition| function(definition, &lines)).collect();
    functions.sort_by_key(|function| (function.position.line(), function.position.position()));
    for index in 0..functions.len() {
        functions[index].reach = Reach::of(&functions, index);
    }
    functions
}

fn function(definition: &Rc<ScriptFuncDef>, lines: &[&str]) -> Function {
    // Rhai does not export the type of a body, but will walk an AST that holds just this function.
    let mut library = Module::new();
    library.set_script_fn(definition.clone());
    let mut statements = Vec::new();
    AST::new([], library).walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    let brace = definition.body.start_position();
    Function {
        name: definition.name.clone(),
        params: definition.params.to_vec(),
        body: block(statements, brace),
        position: position_of_name(&definition.name, brace, lines).unwrap_or(brace),
        is_private: definition.access.is_private(),
        is_typed: definition.this_type.is_some(),
        reach: Reach::Everything,
        lowered: Err(Default::default()),
    }
}

/// Rhai keeps only the position of a function's opening brace; the name is at most a few lines above.
fn position_of_name(name: &str, brace: Position, lines: &[&str]) -> Option<Position> {
    let header = format!("fn {name}");
    (0..brace.line()?).rev().take(16).find_map(|line| {
        let before = &lines.get(line)?[..lines[line].find(&header)?];
        Some(Position::new((line + 1).try_into().ok()?, (before.chars().count() + 4).try_into().ok()?))
    })
}

impl Program {
    /// Every function body, and the top level.
    pub fn bodies(&self) -> impl Iterator<Item = &Expr> {
        [&self.top_level].into_iter().chain(self.functions.iter().map(|function| &function.body))
    }

    /// Compiles what it imports, and finds out whether any of it uses `**`.
    fn link(&mut self, import: &mut dyn FnMut(&str) -> Result<Rc<Program>, Diagnostic>) -> Result<(), Diagnostic> {
        let (mut wanted, mut uses_power) = (Vec::new(), false);
        for body in self.bodies() {
            walk(body, &mut |node| match node {
                Node::Import { path, alias } => wanted.push((path.clone(), Text::from(alias))),
                Node::Let(_) => {}
                Node::Call(call, _) => uses_power |= call.name == "**",
                Node::Chain { assignment, .. } => {
                    uses_power |= assignment.and_then(|a| a.get_op_assignment_info()).is_some_and(|op| op.5 == "**");
                }
            });
        }
        let mut resolver = StaticModuleResolver::new();
        for (path, alias) in wanted {
            let (Expr::StringConstant(name, position), false) = (&path, alias.is_empty()) else {
                let error = self.error_at(path.position(), "an import needs a quoted name and an alias");
                return Err(error.help("write it as `import \"name\" as name;`"));
            };
            let module = import(name).map_err(|error| self.import_error(error, *position))?;
            uses_power |= module.uses_power;
            resolver.insert(name.as_str(), exports(&module));
            self.imports.push((alias, module));
        }
        self.uses_power = uses_power;
        self.environment.embedded_module_resolver = Some(resolver.into());
        Ok(())
    }

    fn evaluate_top_level(
        &mut self,
        statements: &[Stmt],
        api: &Api,
        interpreter: &Interpreter,
    ) -> Result<(), Diagnostic> {
        let engine = interpreter.engine(self.uses_power);
        let constants = Rc::new(RefCell::new(BTreeMap::new()));
        self.environment.constants = Some(constants.clone());
        let mut workspace = Workspace::new(self.environment.clone());
        for statement in statements {
            match statement {
                Stmt::Noop(_) => {}
                Stmt::Import(parts, _) => {
                    let alias = &parts.1.name;

                    if let Some((_, module)) = self.imports.iter().find(|(name, _)| name == alias) {
                        workspace.global.push_import(alias.clone(), exports(module));
                    }
                }
                Stmt::Var(parts, flags, position) if flags.contains(ASTFlags::CONSTANT) => {
                    let name = &parts.0.name;
                    if self.constants.contains_key(name) {
                        return Err(self.error_at(*position, format!("the constant `{name}` is defined twice")));
                    }
                    let value = workspace.evaluate(engine, &parts.1, None);
                    let value = value.map_err(|error| self.explain(api, name, *position, &error, None).diagnostic)?;
                    let value = value.flatten().into_read_only();
                    workspace.scope.push_constant_dynamic(name.as_str(), value.clone());
                    constants.borrow_mut().insert(name.clone(), value.clone());
                    self.constants.insert(name.clone(), value);
                }
                Stmt::Export(parts, _) if self.constants.contains_key(&parts.0.name) => {
                    if !parts.1.is_empty() {
                        self.constants.insert(parts.1.name.clone(), self.constants[&parts.0.name].clone());
                    }
                }
                _ => {
                    let message = "only `import`, `const` and `fn` may stand outside a function";
                    let help = "keep what changes in `this`, declared in `fields()`, and do work in `on_start()`";
                    return Err(self.error_at(statement.position(), message).help(help));
                }
            }
        }
        self.environment = workspace.global;
        Ok(())
    }

    fn read_schema(&self, api: &Api, interpreter: &Interpreter) -> Result<Schema, Diagnostic> {
        let Some(fields) = self.function("fields", 0) else { return Ok(Schema::default()) };
        let declared = self.evaluate(interpreter.engine(self.uses_power), fields, None, std::iter::empty(), 0);
        let schema = declared.and_then(|declared| Ok(Schema::read(&declared)?));
        schema.map_err(|error| self.explain(api, "fields", fields.position, &error, None).diagnostic)
    }
}

/// What an importer sees of `program`: its constants, its own imports, and its public functions.
///
/// Each function runs in its own file's environment. In a module of Rhai's making it would share the importer's
/// cache of resolved names, and so could call the importer's helper in place of its own of the same name.
fn exports(program: &Rc<Program>) -> Module {
    let mut module = Module::new();
    for (name, value) in &program.constants {
        module.set_var(name.as_str(), value.clone());
    }
    for (alias, import) in program.environment.scan_imports_raw() {
        module.set_sub_module(alias.as_str(), import.clone());
    }
    for (index, function) in program.functions.iter().enumerate() {
        if function.is_private || function.is_closure() {
            continue;
        }
        let callee = program.clone();
        let func = Rc::new(move |context: Option<NativeCallContext>, args: &mut [&mut Dynamic]| {
            call_export(&callee, &callee.functions[index], &context.expect("it asked for a context"), args)
        });
        let native = RhaiFunc::Pure { func, has_context: true, is_pure: true, is_volatile: true };
        let types = vec![TypeId::of::<Dynamic>(); function.params.len()];
        FuncRegistration::new(function.name.as_str()).set_into_module_raw(&mut module, types, native);
    }
    module.build_index();
    module
}

fn call_export(
    program: &Program,
    function: &Function,
    caller: &NativeCallContext,
    args: &mut [&mut Dynamic],
) -> RhaiResult {
    let has_callback = args.iter().any(|arg| arg.is_fnptr());
    let args = args.iter_mut().map(|arg| arg.take());
    let result = if has_callback {
        // The callback's code is in the caller's file, which must stay in view, behind this one.
        let mut global = caller.global_runtime_state().clone();
        global.lib.extend(program.environment.lib.iter().cloned());
        global.extend(program.environment.scan_imports_raw().map(|(alias, module)| (alias.clone(), module.clone())));
        global.source.clone_from(&program.environment.source);
        global.embedded_module_resolver.clone_from(&program.environment.embedded_module_resolver);
        let both = [&global.constants, &program.environment.constants].into_iter().flatten();
        global.constants = Some(Rc::new(RefCell::new(both.flat_map(|constants| constants.borrow().clone()).collect())));
        Workspace::new(global).call(caller.engine(), function, None, args)
    } else {
        program.evaluate(caller.engine(), function, None, args, caller.call_level())
    };
    result.map_err(|error| error_in_call(program, function, error, caller.call_position()))
}

/// What Rhai makes of an error that leaves `function`, which was called at `position`.
#[cold]
pub(crate) fn error_in_call(
    program: &Program,
    function: &Function,
    mut error: Box<EvalAltResult>,
    position: Position,
) -> Box<EvalAltResult> {
    if error.is_system_exception() || error.is_pseudo_error() {
        error.set_position(position);
        return error;
    }
    EvalAltResult::ErrorInFunctionCall(function.name.to_string(), program.path.to_string(), error, position).into()
}
