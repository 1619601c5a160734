//! Chains such as `this.route[i].position.x`: where they start, and the links that [`Walk`] follows.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rhai::{ASTFlags, BinaryExpr, EvalAltResult, Expr, OpAssignment, Position};

use super::builder::Builder;
use super::builtins::Builtin;
use super::calls::{Arguments, KEYWORDS};
use super::detour::{Detour, operand, with_operands};
use super::frame::{Code, Flow, Frame, clear};
use super::natives::failure;
use super::operators::{Assignment, assigning};
use super::walk::{Accessor, Chain, Hold, Link, Method, Property, Step, Walk};
use super::{Built, refuse};
use crate::api::Form;
use crate::interpreter::This;
use crate::library::vector_part;
use crate::program::Reach;
use crate::program::syntax::{self, Link as Written};
use crate::value::{Fields, Text, Val};

/// One `this.name` in the source. It remembers the field's slot for the last shape that it met.
struct Field {
    name: Text,
    shape: RefCell<Rc<[Text]>>,
    slot: Cell<Option<usize>>,
    /// Those of `this` and of the name.
    positions: (Position, Position),
}

impl Field {
    #[inline(always)]
    fn find<'a>(&self, this: &'a mut Option<This>) -> Flow<(&'a mut Fields, Option<usize>)> {
        let fields = &mut *bound(this, self.positions.0)?.fields;
        if !Rc::ptr_eq(&self.shape.borrow(), fields.shape()) {
            self.learn(fields);
        }
        Ok((fields, self.slot.get()))
    }

    #[cold]
    fn learn(&self, fields: &Fields) {
        self.shape.replace(fields.shape().clone());
        self.slot.set(fields.slot(&self.name));
    }

    #[inline(always)]
    fn existing<'a>(&self, this: &'a mut Option<This>) -> Flow<(&'a mut Fields, usize)> {
        match self.find(this)? {
            (fields, Some(slot)) => Ok((fields, slot)),
            _ => Err(EvalAltResult::ErrorPropertyNotFound(self.name.to_string(), self.positions.1).into()),
        }
    }

    fn assigned(self, assignment: Assignment, value: Code) -> Code {
        Code::new(move |frame| {
            let value = value.eval(frame)?;
            let (fields, slot) = self.find(&mut frame.this)?;
            let slot = slot.unwrap_or_else(|| fields.add(&self.name));
            let result = match assignment.outcome(&fields.values()[slot], value) {
                Ok(value) => {
                    fields.set_at(slot, value);
                    Ok(Val::Unit)
                }
                Err(value) => assignment.apply(frame.run, &mut fields.values_mut()[slot], value).map(|()| Val::Unit),
            };
            frame.run.must_settle |= fields.values()[slot].is_bulky();
            result
        })
    }
}

#[inline(always)]
fn bound<'a, 'this>(this: &'a mut Option<This<'this>>, position: Position) -> Flow<&'a mut This<'this>> {
    this.as_mut().ok_or_else(|| EvalAltResult::ErrorUnboundThis(position).into())
}

/// What a chain starts from. Rhai looks at it only after it has evaluated every link's arguments.
enum Root {
    Local(usize),
    Field(Field),
    /// One of [`This::SUPPLIED`], by index.
    Supplied(usize, Position),
    Value(Code, Hold),
}

impl Root {
    /// `first` is the slot of the links' arguments.
    #[inline(always)]
    fn walk(&self, frame: &mut Frame, chain: &Chain, first: usize, value: Val) -> Flow {
        let mut temporary = match self {
            Self::Value(code, _) => code.eval(frame)?,
            Self::Supplied(index, position) => bound(&mut frame.this, *position)?.supplied(*index),
            _ => Val::Unit,
        };
        let (variables, rest) = frame.slots.split_at_mut(first);
        let hold = if let Self::Value(_, hold) = self { *hold } else { Hold::Place };
        let mut walk = Walk::new(frame.run, chain, &mut rest[..chain.slots], value, hold);
        let result = match self {
            Self::Local(slot) => walk.follow(&mut variables[*slot], 0),
            Self::Field(field) => {
                field.existing(&mut frame.this).and_then(|(fields, slot)| walk.follow_field(fields, slot))
            }
            _ => walk.follow(&mut temporary, 0),
        };
        if let (Self::Supplied(index, _), true, Some(this)) = (self, walk.has_grown, &frame.this)
            && temporary != this.supplied(*index)
        {
            return Err(failure(This::not_assignable(This::SUPPLIED[*index]), Position::NONE));
        }
        clear(walk.slots);
        temporary.discard();
        result
    }
}

impl<'a> Builder<'a> {
    /// `assigned` is the operator and the value, if the chain is the target of an assignment.
    pub fn chain(&mut self, expr: &'a Expr, assigned: Option<(&'a OpAssignment, Code)>) -> Built {
        let (start, written) = syntax::chain_with_operators(expr);
        // Rhai goes over the links once for their arguments, unless there is just one and it has none.
        let is_bare = match written[..] {
            [(Written::Index(index), _)] => index.is_constant(),
            [(link, _)] => slots_of(&link) <= 1,
            _ => false,
        };
        self.operations += written.len() as u64 * if is_bare { 1 } else { 2 };
        let written_operator = assigned.as_ref().map(|assigned| assigned.0);
        let (assignment, value) = assigned.map(|(operator, value)| (self.assignment(operator, start), value)).unzip();
        self.scoped(|builder| {
            // What follows `this` is the root; and a helper's slots must lie above those that outlast its call.
            let rest = &written[usize::from(matches!(start, Expr::ThisPtr(_)))..];
            let slots = rest.iter().map(|(link, _)| slots_of(link)).sum();
            let first = builder.reserve(slots);
            let mut arguments = Arguments::default();
            let root = builder.root(start, written[0].0, &mut arguments)?;
            let links = builder.links(rest, written_operator, first, &mut arguments)?;
            let changes = |link: &Link| matches!(&link.step, Step::Method(it) if it.builtin.is_some_and(Builtin::changes_receiver));
            let is_change = assignment.is_some() || links.iter().any(changes);
            match (root, links.is_empty(), assignment, value) {
                (Root::Field(field), true, Some(assignment), Some(value)) => Ok(field.assigned(assignment, value)),
                (_, true, Some(_), _) => refuse("assigns to a field that the engine supplies", start.position()),
                (root, true, ..) => Ok(alone(root, arguments)),
                (Root::Value(code, Hold::Constant), ..)
                    if is_change && !matches!(code, Code::Constant(Val::Handle(_))) =>
                {
                    refuse("changes part of a constant", start.position())
                }
                (root, _, assignment, value) => {
                    let (chain, value) = (Chain { links, slots, assignment, is_change }, value.unwrap_or(Code::UNIT));
                    Ok(Code::new(move |frame| {
                        let value = value.eval(frame)?;
                        arguments.eval(frame)?;
                        root.walk(frame, &chain, first, value)
                    }))
                }
            }
        })
    }

    fn root(&mut self, start: &'a Expr, link: Written<'a>, arguments: &mut Arguments) -> Built<Root> {
        let &Expr::ThisPtr(this) = start else {
            return Ok(match self.local(start) {
                Some(local) if !local.is_constant => {
                    self.operations += 1;
                    Root::Local(local.slot)
                }
                _ if matches!(start, Expr::Variable(..)) => Root::Value(self.expression(start)?, Hold::Constant),
                _ => Root::Value(self.expression(start)?, Hold::Place),
            });
        };
        self.operations += 1;
        match link {
            Written::Property(name, position) => {
                Ok(match This::SUPPLIED.iter().position(|supplied| *supplied == name) {
                    Some(index) => Root::Supplied(index, this),
                    None => {
                        let shape = Fields::default().shape().clone().into();
                        Root::Field(Field { name: name.into(), shape, slot: None.into(), positions: (this, position) })
                    }
                })
            }
            Written::Method(call, position) => {
                let name = call.name.as_str();
                let Some(index) = self.own_function(name, call.args.len()) else {
                    return refuse("uses `this` as a whole", position);
                };
                // If the field held a function, Rhai would call that.
                if self.program.functions.iter().any(|it| matches!(&it.reach, Reach::Only(used) if used.contains(name)))
                {
                    return refuse(format!("calls `{name}`, which is also the name of a field"), position);
                }
                self.helpers.push((index, position));
                let first = self.reserve(call.args.len());
                *arguments = self.arguments(&call.args, first)?;
                let call = move |frame: &mut Frame| {
                    bound(&mut frame.this, this)?;
                    frame.call(index, first, true, position)
                };
                Ok(Root::Value(Code::new(call), Hold::Place))
            }
            Written::Index(index) => refuse("uses `this` as a whole", index.start_position()),
        }
    }

    fn links(
        &mut self,
        written: &[(Written<'a>, &'a Expr)],
        assignment: Option<&OpAssignment>,
        first: usize,
        arguments: &mut Arguments,
    ) -> Built<Vec<Link>> {
        let (mut links, mut offset) = (Vec::new(), 0);
        for (at, &(link, operator)) in written.iter().enumerate() {
            let indexer = self.accessor(Form::Index, "", operator.position());
            let step = match link {
                Written::Property(name, position) => {
                    let accessor = self.accessor(Form::Get, name, position);
                    let may_index = !accessor.get.is_partial && !self.is_standard(&format!("get${name}"), 1);
                    let builtin =
                        Builtin::named(name, 0).filter(|it| !it.changes_receiver() && !accessor.get.is_partial);
                    let part = vector_part(self.api, name).filter(|_| at + 1 == written.len());
                    let (name, indexer) = (Val::Text(name.into()), may_index.then_some(indexer));
                    Step::Property(Property { name, part, accessor, indexer, builtin })
                }
                Written::Index(index) => {
                    let is_only_link = matches!(operator, Expr::Index(parts, ..) if std::ptr::eq(&parts.rhs, index));
                    let index = if at == 0 && is_only_link { self.argument(index)? } else { self.expression(index)? };
                    arguments.0.push((first + offset, index));
                    Step::Index(offset, indexer)
                }
                Written::Method(call, position) => {
                    arguments.0.extend(self.arguments(&call.args, first + offset + 1)?.0);
                    let (name, count) = (call.name.clone(), call.args.len());
                    let is_hidden = KEYWORDS.contains(&name.as_str()) || self.own_function(&name, count).is_some();
                    let natives =
                        if is_hidden { Default::default() } else { self.overloads(Form::Call, &name, count + 1) };
                    let builtin = Builtin::named(&name, count).filter(|_| !is_hidden);
                    Step::Method(Method { name, slots: offset..offset + count + 1, natives, builtin, position })
                }
            };
            let rest = |root: Expr| Detour(assignment.map_or(root.clone(), |assignment| assigning(assignment, root)));
            let (receiver, position) = (operand(0, operator.position()), operator.position());
            let probed = rebuilt(self.interpreter.probe_property(), &written[at..], offset);
            links.push(Link {
                step,
                is_optional: operator.options().contains(ASTFlags::NEGATED),
                rest: rest(rebuilt(receiver.clone(), &written[at..], offset)),
                probed_rest: rest(Expr::Dot(
                    BinaryExpr { lhs: receiver, rhs: probed }.into(),
                    ASTFlags::empty(),
                    position,
                )),
            });
            offset += slots_of(&link);
        }
        Ok(links)
    }

    /// `form` is [`Form::Get`] or [`Form::Index`].
    fn accessor(&self, form: Form, name: &str, position: Position) -> Accessor {
        let (setter, count) = if form == Form::Get { (Form::Set, 1) } else { (Form::SetIndex, 2) };
        Accessor { get: self.overloads(form, name, count), set: self.overloads(setter, name, count + 1), position }
    }
}

/// A chain with no links but its root.
fn alone(root: Root, arguments: Arguments) -> Code {
    match root {
        Root::Local(slot) => Code::Local(slot),
        Root::Field(field) => {
            Code::new(move |frame| field.existing(&mut frame.this).map(|(fields, slot)| fields.values()[slot].copy()))
        }
        Root::Supplied(index, position) => {
            Code::new(move |frame| Ok(bound(&mut frame.this, position)?.supplied(index)))
        }
        Root::Value(code, _) => Code::new(move |frame| arguments.eval(frame).and_then(|()| code.eval(frame))),
    }
}

/// A method has a slot for its receiver too.
fn slots_of(link: &Written) -> usize {
    match link {
        Written::Property(..) => 0,
        Written::Index(_) => 1,
        Written::Method(call, _) => 1 + call.args.len(),
    }
}

/// `links` after `root`, as Rhai nests them. The chain's slot `n` is operand `n + 2`, and these start at slot `offset`.
fn rebuilt(root: Expr, links: &[(Written, &Expr)], offset: usize) -> Expr {
    let Some(((link, operator), rest)) = links.split_first() else { return root };
    let (Expr::Dot(parts, flags, position) | Expr::Index(parts, flags, position)) = operator else { return root };
    let step = match (link, &parts.rhs) {
        (Written::Index(index), _) => operand(offset + 2, index.start_position()),
        (Written::Method(call, position), _) => Expr::MethodCall(with_operands(call, offset + 3), *position),
        (Written::Property(..), Expr::Dot(next, ..) | Expr::Index(next, ..)) => next.lhs.clone(),
        (Written::Property(..), last) => last.clone(),
    };
    let parts = Box::new(BinaryExpr { lhs: root, rhs: rebuilt(step, rest, offset + slots_of(link)) });
    if matches!(operator, Expr::Dot(..)) {
        Expr::Dot(parts, *flags, *position)
    } else {
        Expr::Index(parts, *flags, *position)
    }
}
