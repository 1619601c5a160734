//! Lowers chains such as `this.route[i].position.x`: the root that they start from, and the links that
//! [`ChainWalker`] follows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rhai::{ASTFlags, BinaryExpr, EvalAltResult, Expr, FnCallExpr, OpAssignment, Position};

use super::builder::{Builder, LowerResult, unsupported};
use super::builtins::Builtin;
use super::calls::{Arguments, KEYWORDS};
use super::chain_walker::{Accessor, Chain, ChainWalker, Link, LinkKind, Method, Property, TargetKind};
use super::fallback::{InterpreterFallback, operand, with_operands};
use super::frame::{Code, EvalResult, Frame, clear};
use super::natives::{Overloads, fault_at};
use super::operators::{Assignment, assignment_statement};
use crate::api::CallForm;
use crate::interpreter::{FieldAccess, This};
use crate::program::Function;
use crate::program::syntax::{self, Link as SyntaxLink, Node};
use crate::value::{Fields, Text, Val};

/// A link as it is written, with its `Expr::Dot` or `Expr::Index`.
type SourceLink<'a> = (SyntaxLink<'a>, &'a Expr);

/// In the fallback of a link, operand 0 is the receiver, operand 1 is the value that is assigned, and the chain's
/// slots start here.
const FIRST_SLOT_OPERAND: usize = 2;

/// One `this.name` in the source. It is an inline cache: it remembers the field's slot in the last shape that it saw.
struct FieldSite {
    name: Text,
    cached_shape: RefCell<Rc<[Text]>>,
    cached_slot: Cell<Option<usize>>,
    this_position: Position,
    name_position: Position,
}

impl FieldSite {
    fn new(name: &str, this_position: Position, name_position: Position) -> Self {
        // The empty shape has no such field, so this is a valid entry to start with.
        let cached_shape = RefCell::new(Fields::default().shape().clone());
        Self { name: name.into(), cached_shape, cached_slot: Cell::new(None), this_position, name_position }
    }

    /// The instance's fields, and the slot of this one if it exists.
    #[inline(always)]
    fn find<'a>(&self, this: &'a mut Option<This>) -> EvalResult<(&'a mut Fields, Option<usize>)> {
        let fields = &mut *bound_this(this, self.this_position)?.fields;
        if !Rc::ptr_eq(&self.cached_shape.borrow(), fields.shape()) {
            self.update_cache(fields);
        }
        Ok((fields, self.cached_slot.get()))
    }

    #[cold]
    fn update_cache(&self, fields: &Fields) {
        self.cached_shape.replace(fields.shape().clone());
        self.cached_slot.set(fields.slot(&self.name));
    }

    #[inline(always)]
    fn find_existing<'a>(&self, this: &'a mut Option<This>) -> EvalResult<(&'a mut Fields, usize)> {
        match self.find(this)? {
            (fields, Some(slot)) => Ok((fields, slot)),
            (_, None) => Err(EvalAltResult::ErrorPropertyNotFound(self.name.to_string(), self.name_position).into()),
        }
    }

    /// Lowers `this.name = value`, or the same with an operator.
    fn into_assignment(self, assignment: Assignment, value: Code) -> Code {
        Code::new(move |frame| {
            let value = value.eval(frame)?;
            let (fields, slot) = self.find(&mut frame.this)?;
            // Rhai adds a missing field as `()` before it applies the operator.
            let slot = slot.unwrap_or_else(|| fields.add(&self.name));
            let result = match assignment.try_simple(&fields.values()[slot], value) {
                // `set_at` leaves the values shared with snapshots if this one is unchanged.
                Ok(new_value) => {
                    fields.set_at(slot, new_value);
                    Ok(())
                }
                Err(value) => assignment.apply(frame.run, &mut fields.values_mut()[slot], value),
            };
            // An assignment that failed may still have changed the field.
            frame.run.must_validate |= fields.values()[slot].needs_validation();
            result.map(|()| Val::Unit)
        })
    }
}

/// The frame's `this`, or Rhai's error for a function that was called without one.
#[inline(always)]
fn bound_this<'a, 'this>(this: &'a mut Option<This<'this>>, position: Position) -> EvalResult<&'a mut This<'this>> {
    this.as_mut().ok_or_else(|| EvalAltResult::ErrorUnboundThis(position).into())
}

/// What a chain starts from. Rhai looks at it only after it has evaluated every link's arguments.
enum Root {
    /// The variable in this slot.
    Local(usize),
    Field(FieldSite),
    /// One of [`This::SUPPLIED`], by index.
    Supplied(usize, Position),
    /// Any other expression.
    Value(Code, TargetKind),
}

impl Root {
    /// Follows `chain` from here. Its arguments are in the slots from `first_slot`, and `value` is what it assigns.
    #[inline(always)]
    fn walk(&self, frame: &mut Frame, chain: &Chain, first_slot: usize, value: Val) -> EvalResult {
        let (mut temporary, target_kind) = match self {
            Self::Value(code, kind) => (code.eval(frame)?, *kind),
            Self::Supplied(index, position) => {
                (bound_this(&mut frame.this, *position)?.supplied(*index), TargetKind::Place)
            }
            Self::Local(_) | Self::Field(_) => (Val::Unit, TargetKind::Place),
        };

        let (variables, rest) = frame.slots.split_at_mut(first_slot);
        let mut walker = ChainWalker::new(frame.run, chain, &mut rest[..chain.slots], value, target_kind);
        let result = match self {
            Self::Local(slot) => walker.follow(&mut variables[*slot], 0),
            Self::Field(field) => match field.find_existing(&mut frame.this) {
                Ok((fields, slot)) => walker.follow_field(fields, slot),
                Err(missing) => Err(missing),
            },
            Self::Supplied(..) | Self::Value(..) => walker.follow(&mut temporary, 0),
        };

        // A fallback can replace its receiver, and the interpreter refuses that for `this.entity` and `this.input`.
        if let Self::Supplied(index, _) = self
            && walker.may_have_grown
            && let Some(this) = &frame.this
            && temporary != this.supplied(*index)
        {
            return Err(fault_at(This::not_assignable(This::SUPPLIED[*index]), Position::NONE));
        }
        clear(walker.slots);
        temporary.drop_fast();
        result
    }

    /// Lowers a chain that is only its root, such as `this.speed` or `this.helper(1)`.
    fn into_read(self, arguments: Arguments) -> Code {
        match self {
            Self::Local(slot) => Code::Local(slot),
            Self::Field(field) => Code::new(move |frame| {
                let (fields, slot) = field.find_existing(&mut frame.this)?;
                Ok(fields.values()[slot].clone_fast())
            }),
            Self::Supplied(index, position) => {
                Code::new(move |frame| Ok(bound_this(&mut frame.this, position)?.supplied(index)))
            }
            Self::Value(code, _) => Code::new(move |frame| {
                arguments.eval(frame)?;
                code.eval(frame)
            }),
        }
    }

    /// Whether it is a constant. A handle such as `game` does not count: what it refers to may be changed.
    fn is_read_only(&self) -> bool {
        match self {
            Self::Value(Code::Constant(Val::Handle(_)), _) => false,
            Self::Value(_, kind) => *kind == TargetKind::Constant,
            _ => false,
        }
    }
}

impl<'a> Builder<'a> {
    /// `assigned` is the operator and the value, if the chain is the target of an assignment.
    pub fn chain(&mut self, expr: &'a Expr, assigned: Option<(&'a OpAssignment, Code)>) -> LowerResult {
        let (start, source_links) = syntax::chain_with_operators(expr);
        self.operations += operations_of(&source_links);
        let (operator, value) = match assigned {
            Some((operator, value)) => (Some(operator), value),
            None => (None, Code::UNIT),
        };
        let assignment = operator.map(|operator| self.assignment(operator, start));

        self.scoped(|builder| {
            // The link after `this` is part of the root.
            let after_root = if matches!(start, Expr::ThisPtr(_)) { &source_links[1..] } else { &source_links[..] };
            // The links' slots come first. A helper that the root calls uses all the slots above its own arguments.
            let slots = after_root.iter().map(|(link, _)| slots_of(link)).sum();
            let first_slot = builder.reserve(slots);
            let mut arguments = Arguments::default();
            let root = match *start {
                Expr::ThisPtr(position) => builder.root_at_this(position, source_links[0].0, &mut arguments)?,
                _ => builder.root_at_expression(start)?,
            };
            // The interpreter lets the hook go on with the field emptied, and refuses that only at its end.
            if matches!(root, Root::Supplied(..))
                && matches!(after_root.first(), Some((SyntaxLink::Method(call, _), _)) if call.name == "take")
            {
                return unsupported("takes a field that the engine supplies", start.position());
            }
            let links = builder.links(after_root, operator, first_slot, &mut arguments)?;

            if links.is_empty() {
                return match (root, assignment) {
                    (root, None) => Ok(root.into_read(arguments)),
                    (Root::Field(field), Some(assignment)) => Ok(field.into_assignment(assignment, value)),
                    (_, Some(_)) => unsupported("assigns to a field that the engine supplies", start.position()),
                };
            }

            let is_mutating = assignment.is_some() || links.iter().any(Link::changes_receiver);
            if is_mutating && root.is_read_only() {
                return unsupported("changes part of a constant", start.position());
            }
            // Rhai lets a method add a key to a map in a local constant, and that key is then not read-only.
            if builder.local(start).is_some_and(|local| local.is_constant)
                && source_links.iter().any(|(link, _)| builder.may_assign_to_receiver(link))
            {
                return unsupported("calls a method that may change a local constant", start.position());
            }
            let chain = Chain { links, slots, assignment, is_mutating };
            Ok(Code::new(move |frame| {
                // The order is Rhai's: the right-hand side, then the indices and arguments, then the root.
                let value = value.eval(frame)?;
                arguments.eval(frame)?;
                root.walk(frame, &chain, first_slot, value)
            }))
        })
    }

    /// Whether `link` may run a function of the script that assigns to a part of its `this`.
    fn may_assign_to_receiver(&self, link: &SyntaxLink) -> bool {
        let SyntaxLink::Method(call, _) = link else { return false };
        let count = call.args.len();
        if let Some(index) = self.own_function(&call.name, count) {
            return may_assign_to_this(&self.program.functions[index]);
        }
        if !self.overloads(CallForm::Call, &call.name, count + 1).is_empty() {
            return false;
        }
        // Any other unknown name is `call`, or a function that a map holds.
        if !self.is_standard(&call.name, count + 1) {
            return true;
        }
        // Rhai's library gives each item to a callback as its `this`.
        count > 0 && self.program.functions.iter().any(|function| function.is_closure() && may_assign_to_this(function))
    }

    fn root_at_expression(&mut self, start: &'a Expr) -> LowerResult<Root> {
        if let Some(local) = self.local(start)
            && !local.is_constant
        {
            self.operations += 1;
            return Ok(Root::Local(local.slot));
        }
        // Any other variable is a constant.
        let kind = if matches!(start, Expr::Variable(..)) { TargetKind::Constant } else { TargetKind::Place };
        Ok(Root::Value(self.expression(start)?, kind))
    }

    /// The root made of `this` and its first link. A helper's arguments are put in `arguments`.
    fn root_at_this(
        &mut self,
        this_position: Position,
        link: SyntaxLink<'a>,
        arguments: &mut Arguments,
    ) -> LowerResult<Root> {
        self.operations += 1;
        match link {
            SyntaxLink::Property(name, position) => {
                match This::SUPPLIED.iter().position(|supplied| *supplied == name) {
                    Some(index) => Ok(Root::Supplied(index, this_position)),
                    None => Ok(Root::Field(FieldSite::new(name, this_position, position))),
                }
            }
            SyntaxLink::Method(call, position) => {
                let name = call.name.as_str();
                let Some(index) = self.own_function(name, call.args.len()) else {
                    return unsupported("uses `this` as a whole", position);
                };
                // If the field held a function, Rhai would call that.
                if self.is_used_as_field(name) {
                    return unsupported(&format!("calls `{name}`, which is also the name of a field"), position);
                }
                self.helpers.push((index, position));
                let first_slot = self.reserve(call.args.len());
                *arguments = self.arguments(&call.args, first_slot)?;
                let call = Code::new(move |frame| {
                    bound_this(&mut frame.this, this_position)?;
                    frame.call(index, first_slot, true, position)
                });
                Ok(Root::Value(call, TargetKind::Place))
            }
            SyntaxLink::Index(index) => unsupported("uses `this` as a whole", index.start_position()),
        }
    }

    /// Whether any function of the file mentions `this.name`.
    fn is_used_as_field(&self, name: &str) -> bool {
        let mut functions = self.program.functions.iter();
        functions.any(|function| matches!(&function.field_access, FieldAccess::Only(fields) if fields.contains(name)))
    }

    /// Lowers the links after the root. Their indices and arguments are added to `arguments`.
    fn links(
        &mut self,
        source_links: &[SourceLink<'a>],
        assignment: Option<&OpAssignment>,
        first_slot: usize,
        arguments: &mut Arguments,
    ) -> LowerResult<Vec<Link>> {
        let mut links = Vec::new();
        // Where the current link's slots start, among those of the chain.
        let mut offset = 0;
        for (at, &(link, operator)) in source_links.iter().enumerate() {
            let position = operator.position();
            let indexer = self.accessor(CallForm::Index, "", position);
            let kind = match link {
                SyntaxLink::Property(name, name_position) => {
                    let is_last = at + 1 == source_links.len();
                    LinkKind::Property(self.property(name, name_position, indexer, is_last))
                }
                SyntaxLink::Index(index) => {
                    // Rhai takes a literal whole only when it is the chain's one index.
                    let is_last = matches!(operator, Expr::Index(parts, ..) if std::ptr::eq(&parts.rhs, index));
                    let index = if at == 0 && is_last { self.argument(index)? } else { self.expression(index)? };
                    arguments.0.push((first_slot + offset, index));
                    LinkKind::Index(offset, indexer)
                }
                SyntaxLink::Method(call, call_position) => {
                    // The first of its slots is left free for the receiver.
                    let Arguments(method_arguments) = self.arguments(&call.args, first_slot + offset + 1)?;
                    arguments.0.extend(method_arguments);
                    LinkKind::Method(self.method(call, call_position, offset))
                }
            };

            let remaining = &source_links[at..];
            let on_receiver = rebuild_chain(operand(0, position), remaining, offset);
            let after_probe = rebuild_chain(self.interpreter.probe_property(), remaining, offset);
            let probe_parts = BinaryExpr { lhs: operand(0, position), rhs: after_probe };
            let on_probe = Expr::Dot(Box::new(probe_parts), ASTFlags::empty(), position);
            links.push(Link {
                kind,
                is_optional: operator.options().contains(ASTFlags::NEGATED),
                fallback: chain_fallback(on_receiver, assignment),
                probed_fallback: chain_fallback(on_probe, assignment),
            });
            offset += slots_of(&link);
        }
        Ok(links)
    }

    fn property(&self, name: &str, position: Position, indexer: Accessor, is_last: bool) -> Property {
        let accessor = self.accessor(CallForm::Get, name, position);
        // Rhai tries every getter first. The shortcuts are safe only if no getter that we do not know could match.
        let knows_our_getters = !accessor.get.is_partial;
        let may_index = knows_our_getters && !self.is_standard(&format!("get${name}"), 1);
        Property {
            name: Val::Text(name.into()),
            vec3_axis: if is_last { self.api.vec3_axis(name) } else { None },
            accessor,
            indexer: if may_index { Some(indexer) } else { None },
            builtin: Builtin::named(name, 0).filter(|builtin| knows_our_getters && !builtin.changes_receiver()),
        }
    }

    fn method(&self, call: &FnCallExpr, position: Position, offset: usize) -> Method {
        let name = call.name.clone();
        let count = call.args.len();
        let slots = offset..offset + count + 1;
        // A keyword or a function of the script hides everything else, and is left to the fallback.
        if KEYWORDS.contains(&name.as_str()) || self.own_function(&name, count).is_some() {
            return Method { name, slots, natives: Overloads::default(), builtin: None, position };
        }
        let natives = self.overloads(CallForm::Call, &name, count + 1);
        let builtin = Builtin::named(&name, count);
        Method { name, slots, natives, builtin, position }
    }

    /// `form` is [`CallForm::Get`] or [`CallForm::Index`].
    fn accessor(&self, form: CallForm, name: &str, position: Position) -> Accessor {
        let (setter, count) = if form == CallForm::Get { (CallForm::Set, 1) } else { (CallForm::SetIndex, 2) };
        Accessor { get: self.overloads(form, name, count), set: self.overloads(setter, name, count + 1), position }
    }
}

/// Whether `function` assigns to a part of `this`, or calls a method that might.
fn may_assign_to_this(function: &Function) -> bool {
    let mut may_assign = false;
    syntax::walk(&function.body, &mut |node| {
        if let Node::Chain { root: Expr::ThisPtr(_), links: links @ [_, ..], assignment } = node {
            may_assign |= assignment.is_some() || links.iter().any(|link| matches!(link, SyntaxLink::Method(..)));
        }
    });
    may_assign
}

/// The operations that Rhai counts for following `links`.
fn operations_of(links: &[SourceLink]) -> u64 {
    // It goes over them once for their arguments and once more to follow them, unless there is just one link and
    // that has nothing to evaluate.
    let is_single_pass = match links {
        [(SyntaxLink::Index(index), _)] => index.is_constant(),
        [(SyntaxLink::Method(call, _), _)] => call.args.is_empty(),
        [(SyntaxLink::Property(..), _)] => true,
        _ => false,
    };
    let passes = if is_single_pass { 1 } else { 2 };
    passes * links.len() as u64
}

/// How many slots a link needs. A method has one for its receiver too.
fn slots_of(link: &SyntaxLink) -> usize {
    match link {
        SyntaxLink::Property(..) => 0,
        SyntaxLink::Index(_) => 1,
        SyntaxLink::Method(call, _) => 1 + call.args.len(),
    }
}

fn chain_fallback(chain: Expr, assignment: Option<&OpAssignment>) -> InterpreterFallback {
    match assignment {
        Some(assignment) => InterpreterFallback::new(assignment_statement(assignment, chain)),
        None => InterpreterFallback::new(chain),
    }
}

/// The syntax tree of `links` after `root`, nested as Rhai's parser would, with operands for all indices and arguments.
/// The slots of these links start at `offset`.
fn rebuild_chain(root: Expr, links: &[SourceLink], offset: usize) -> Expr {
    let Some(((link, operator), rest)) = links.split_first() else { return root };
    let (Expr::Dot(parts, flags, position) | Expr::Index(parts, flags, position)) = operator else { return root };
    let first_operand = FIRST_SLOT_OPERAND + offset;
    let step = match link {
        SyntaxLink::Index(index) => operand(first_operand, index.start_position()),
        SyntaxLink::Method(call, position) => {
            Expr::MethodCall(with_operands(call, first_operand + 1, Expr::position), *position)
        }
        // A property's node holds hashes that only the parser can compute, so the original is copied.
        SyntaxLink::Property(..) => match &parts.rhs {
            Expr::Dot(next, ..) | Expr::Index(next, ..) => next.lhs.clone(),
            last => last.clone(),
        },
    };
    let parts = Box::new(BinaryExpr { lhs: root, rhs: rebuild_chain(step, rest, offset + slots_of(link)) });
    if matches!(operator, Expr::Dot(..)) {
        Expr::Dot(parts, *flags, *position)
    } else {
        Expr::Index(parts, *flags, *position)
    }
}
