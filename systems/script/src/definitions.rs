//! Reads the functions out of a parsed file, and takes out of them whatever Rhai derived from a hash.
//!
//! Rhai seeds its hashes anew in each process. A fixed seed would not help, as they also depend on the processor.

use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::{AST, ASTNode, Dynamic, Expr, FnPtr, Module, Position, ScriptFuncDef, Stmt, StmtBlock};

use crate::interpreter::{FieldAccess, with_body};
use crate::limits::Limits;
use crate::lower::Unsupported;
use crate::probes::probed_function;
use crate::program::rewrite::{Rewriter, Role, rewrite};
use crate::program::{CLOSURE_PREFIX, Function, interpreted_form};
use crate::value::Text;

/// The code of one file.
pub(crate) struct Definitions {
    /// An `Expr::Stmt` of all that stands outside the functions.
    pub top_level: Expr,
    /// In source order, closures included. Their `field_access` is not known yet.
    pub functions: Vec<Function>,
    /// The same functions, for the interpreter to call.
    pub library: Module,
}

/// `path` is the file's, from the game's root.
pub(crate) fn read_definitions(ast: &AST, path: &str, source: &str, limits: Limits) -> Definitions {
    // Rhai lists them in hash order.
    let mut by_name: BTreeMap<&str, Vec<&Rc<ScriptFuncDef>>> = BTreeMap::new();
    for definition in ast.iter_fn_def() {
        by_name.entry(&definition.name).or_default().push(definition);
    }
    for overloads in by_name.values_mut() {
        overloads.sort_by_key(|definition| (definition.params.len(), definition.this_type.clone()));
    }

    let lines = source.lines().collect();
    let mut reader =
        Reader { path, limits, lines, by_name: &by_name, closures: 0, functions: Vec::new(), library: Module::new() };
    let mut top_level = block(ast.statements().to_vec(), Position::NONE);
    rewrite(&mut top_level, &mut reader);
    for definition in by_name.values().flatten() {
        // A closure is read where it is written.
        if !definition.name.starts_with(CLOSURE_PREFIX) {
            reader.read(definition, definition.name.clone());
        }
    }

    let Reader { mut functions, library, .. } = reader;
    functions.sort_by_key(|function| (function.position.line(), function.position.position()));
    Definitions { top_level, functions, library }
}

struct Reader<'a> {
    path: &'a str,
    limits: Limits,
    lines: Vec<&'a str>,
    /// The functions as Rhai parsed them, those with the fewest parameters first.
    by_name: &'a BTreeMap<&'a str, Vec<&'a Rc<ScriptFuncDef>>>,
    /// How many closures have been named.
    closures: usize,
    functions: Vec<Function>,
    library: Module,
}

impl Reader<'_> {
    /// Adds a function under `name`, with the closures in it, and returns a pointer to it.
    fn read(&mut self, parsed: &Rc<ScriptFuncDef>, name: Text) -> FnPtr {
        let brace = parsed.body.start_position();
        let mut body = block(statements_of(parsed), brace);
        rewrite(&mut body, self);
        let interpreted = Rc::new(probed_function(interpreted_form(&body, self.limits), parsed.params.len()));

        let definition = Rc::new(ScriptFuncDef { name: name.clone(), ..with_body(parsed, interpreted.clone()) });
        self.library.set_script_fn(definition.clone());
        self.functions.push(Function {
            position: position_of_name(&name, brace, &self.lines).unwrap_or(brace),
            name,
            params: parsed.params.to_vec(),
            body,
            interpreted,
            is_private: parsed.access.is_private(),
            is_typed: parsed.this_type.is_some(),
            field_access: FieldAccess::Everything,
            lowered: Err(Unsupported::default()),
        });
        definition.into()
    }

    /// What stands in for the literal `value`, if that is a closure. Rhai names one by a hash of its code, and a script
    /// can see the name in many ways. Ours is the file and a count.
    fn renamed_closure(&mut self, value: &Dynamic) -> Option<FnPtr> {
        let closure = value.read_lock::<FnPtr>().filter(|function| function.is_anonymous())?;
        let parsed = self.by_name.get(closure.fn_name())?.first()?;
        self.closures += 1;
        Some(self.read(parsed, format!("{CLOSURE_PREFIX}{}${}", self.path, self.closures).into()))
    }

    /// What the bare `name` points to, if several functions have it. Rhai would take the first in hash order.
    fn overloaded_function(&self, name: &str) -> Option<FnPtr> {
        let [first, _, ..] = self.by_name.get(name)?[..] else { return None };
        Some(first.clone().into())
    }
}

impl Rewriter for Reader<'_> {
    fn expression(&mut self, expr: &mut Expr, role: Role) {
        // Some of Rhai's errors point at `module::NAME`, and some at its `NAME`. What replaces it has only one position.
        let start = expr.start_position();
        if let Expr::Variable(_, _, position) = expr {
            *position = start;
        }

        let pointer = match &*expr {
            Expr::DynamicConstant(value, _) => self.renamed_closure(value),
            Expr::Variable(variable, ..) if role != Role::Assigned => match &**variable {
                (None, name, namespace, _) if namespace.is_empty() => self.overloaded_function(name),
                _ => None,
            },
            _ => None,
        };
        if let Some(pointer) = pointer {
            *expr = Expr::DynamicConstant(Box::new(pointer.into()), expr.position());
        }
    }
}

fn block(statements: Vec<Stmt>, position: Position) -> Expr {
    Expr::Stmt(StmtBlock::new(statements, position, position).into())
}

fn statements_of(definition: &Rc<ScriptFuncDef>) -> Vec<Stmt> {
    // Rhai does not export the type of a body, but will walk an AST that holds just this function.
    let mut library = Module::new();
    library.set_script_fn(definition.clone());
    let mut statements = Vec::new();
    AST::new([], library).walk(&mut |path| {
        // A path of length one is a statement directly in the body.
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    statements
}

/// Rhai keeps only the position of a function's opening brace; the name is at most a few lines above.
fn position_of_name(name: &str, brace: Position, lines: &[&str]) -> Option<Position> {
    const MAX_HEADER_LINES: usize = 16;
    let header = format!("fn {name}");
    for index in (0..brace.line()?).rev().take(MAX_HEADER_LINES) {
        let Some(line) = lines.get(index) else { continue };
        let Some(offset) = line.find(&header) else { continue };
        // Lines and columns count from 1, and columns count characters.
        let column = line[..offset].chars().count() + "fn ".len() + 1;
        if let Ok(line) = u16::try_from(index + 1)
            && let Ok(column) = u16::try_from(column)
        {
            return Some(Position::new(line, column));
        }
    }
    None
}
