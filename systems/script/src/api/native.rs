//! One entry of the table of native functions, and the closures that can become one.

use std::fmt;
use std::rc::Rc;

use tickstone_sim::Sim;

use super::{Fault, Outcome};
use crate::value::{FromVal, IntoVal, Type, Val};

/// How a script reaches a native function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// `name(a, b)`, `a.name(b)`, or an operator.
    Call,
    /// `a.name`.
    Get,
    /// `a.name = b`. A result other than `()` replaces `a`: that is how a vector's part is set.
    Set,
    /// `a[b]`, and `a.b` where `a` has no such property. Its name is empty.
    Index,
    /// `a[b] = c`, and `a.b = c` where `a` has no such property. Its name is empty.
    SetIndex,
}

type PureFn = dyn Fn(&[Val]) -> Outcome<Val>;
type SimFn = dyn Fn(&mut Sim, &[Val]) -> Outcome<Val>;

/// A closure behind the one signature that every caller uses.
#[derive(Clone)]
pub enum Body {
    /// It depends on its arguments alone, so constants and `fields()` may use it.
    Pure(Rc<PureFn>),
    /// It reads or changes the simulation.
    Sim(Rc<SimFn>),
}

impl Body {
    #[inline]
    pub(super) fn call(&self, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
        match (self, sim) {
            (Self::Pure(body), _) => body(args),
            (Self::Sim(body), Some(sim)) => body(sim, args),
            (Self::Sim(_), None) => Err(Fault::before_the_game("this")),
        }
    }
}

/// A function, operator, property or indexer that scripts can use.
#[derive(Clone)]
pub(crate) struct Native {
    pub name: &'static str,
    pub form: Form,
    /// Names and types, the receiver first.
    pub params: Vec<(&'static str, Type)>,
    pub returns: Type,
    pub body: Body,
    /// Whether the first parameter is shown as a receiver.
    pub is_method: bool,
    /// Whether the first argument is an entity that must exist.
    pub needs_live_receiver: bool,
    /// Empty for what the reference leaves out.
    pub doc: &'static str,
    pub section: &'static str,
}

impl Native {
    /// Whether this is the overload for `args`. A setter takes any value, so that it can say what is wrong with it.
    #[inline]
    pub fn accepts(&self, args: &[Val]) -> bool {
        let deciding = self.params.len() - usize::from(self.is_setter());
        self.params.len() == args.len()
            && self.params[..deciding].iter().zip(args).all(|((_, ty), arg)| ty.accepts(arg))
    }

    #[inline]
    pub fn is_setter(&self) -> bool {
        matches!(self.form, Form::Set | Form::SetIndex)
    }

    /// Calls it with arguments that it [accepts](Self::accepts). There is no `sim` while a script is compiled.
    #[inline]
    pub fn call(&self, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
        let result = match (&self.body, sim) {
            (Body::Pure(body), _) => body(args),
            (Body::Sim(body), Some(sim)) => {
                self.admit(sim, args)?;
                body(sim, args)
            }
            (Body::Sim(_), None) => Err(Fault::before_the_game(self.name)),
        };
        result.map_err(|fault| match fault.bad_argument() {
            Some(index) => self.refuse(index, &args[index]),
            None => fault,
        })
    }

    /// Keeps dead receivers, NaN and infinity away from the simulation.
    #[inline]
    fn admit(&self, sim: &Sim, args: &[Val]) -> Outcome<()> {
        if let (true, Some(Val::Entity(entity))) = (self.needs_live_receiver, args.first())
            && !sim.world.contains(*entity)
        {
            return Err(self.dead_receiver());
        }
        match self.params.iter().zip(args).position(|((_, ty), arg)| !matches!(ty, Type::Any) && !arg.is_finite()) {
            Some(index) => Err(self.not_finite(index, &args[index])),
            None => Ok(()),
        }
    }

    #[cold]
    fn dead_receiver(&self) -> Fault {
        let used = if self.name.is_empty() { "a component".into() } else { format!("`{}`", self.name) };
        Fault::new(format!("cannot use {used} of an entity that has been destroyed"))
            .help("test the entity's `alive` first")
    }

    #[cold]
    fn not_finite(&self, index: usize, value: &Val) -> Fault {
        Fault::new(format!("{} must be finite, but is {value}", self.subject(index)))
            .help("look for a division by zero, or the square root of a negative number")
    }

    /// The fault for an argument of the wrong type or range.
    #[cold]
    pub fn refuse(&self, index: usize, value: &Val) -> Fault {
        let expected = self.params[index].1;
        let subject = self.subject(index);
        Fault::new(match value {
            Val::Int(_) if expected.accepts(value) => format!("{subject} is out of range: {value}"),
            Val::List(_) if expected.accepts(value) => format!("{subject} must be {expected}, but is {value}"),
            _ => format!("{subject} must be {expected}, not {}", value.type_name()),
        })
    }

    fn subject(&self, index: usize) -> String {
        match self.form {
            Form::Call => format!("`{}` of `{}`", self.params[index].0, self.name),
            Form::Get | Form::Set => format!("`{}`", self.name),
            Form::Index | Form::SetIndex => format!("the {}", self.params[index].0),
        }
    }

    pub fn is_operator(&self) -> bool {
        self.form == Form::Call && !self.name.starts_with(char::is_alphabetic)
    }
}

/// The signature, as the reference and error messages show it.
impl fmt::Display for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, returns, .. } = self;
        let list = |params: &[(&str, Type)]| {
            params.iter().map(|(name, ty)| format!("{name}: {ty}")).collect::<Vec<_>>().join(", ")
        };
        match (self.form, self.params.as_slice()) {
            (Form::Call, [(_, a)]) if self.is_operator() => write!(f, "{name}{a}")?,
            (Form::Call, [(_, a), (_, b)]) if self.is_operator() => write!(f, "{a} {name} {b}")?,
            (Form::Call, [(_, this), rest @ ..]) if self.is_method => write!(f, "{this}.{name}({})", list(rest))?,
            (Form::Get | Form::Set, [(_, this), ..]) => return write!(f, "{this}.{name}: {returns}"),
            (Form::Index | Form::SetIndex, [(_, this), key, ..]) => write!(f, "{this}[{}]", list(&[*key]))?,
            (_, params) => write!(f, "{name}({})", list(params))?,
        }
        if *returns == Type::Unit { Ok(()) } else { write!(f, " -> {returns}") }
    }
}

/// What a native function may return: any [`IntoVal`], or a `Result` of one whose error is a message.
pub trait Returns {
    /// The type that scripts see.
    const TYPE: Type;

    /// Converts it.
    fn into_outcome(self) -> Outcome<Val>;
}

impl<T: IntoVal> Returns for T {
    const TYPE: Type = T::TYPE;

    #[inline]
    fn into_outcome(self) -> Outcome<Val> {
        Ok(self.into_val())
    }
}

impl<T: IntoVal, E: Into<Fault>> Returns for Result<T, E> {
    const TYPE: Type = T::TYPE;

    #[inline]
    fn into_outcome(self) -> Outcome<Val> {
        self.map(T::into_val).map_err(E::into)
    }
}

/// A closure that scripts can call: `&mut Sim` first if it needs it, then up to eight [`FromVal`] parameters.
///
/// `Marker` only tells the implementations apart, and is always inferred.
pub trait NativeFn<Marker>: 'static {
    #[doc(hidden)]
    fn erase(self) -> (Vec<Type>, Type, Body);
}

#[inline]
fn argument<T: FromVal>(args: &[Val], index: usize) -> Outcome<T> {
    T::from_val(&args[index]).ok_or_else(|| Fault::of_argument(index))
}

macro_rules! native_fn {
    ($($param:ident $index:tt)*) => {
        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<((), R, $($param),*)> for Func
        where
            Func: Fn($($param),*) -> R + 'static,
        {
            fn erase(self) -> (Vec<Type>, Type, Body) {
                let body = move |_args: &[Val]| self($(argument(_args, $index)?),*).into_outcome();
                (vec![$($param::TYPE),*], R::TYPE, Body::Pure(Rc::new(body)))
            }
        }

        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<(Sim, R, $($param),*)> for Func
        where
            Func: Fn(&mut Sim, $($param),*) -> R + 'static,
        {
            fn erase(self) -> (Vec<Type>, Type, Body) {
                let body = move |sim: &mut Sim, _args: &[Val]| self(sim, $(argument(_args, $index)?),*).into_outcome();
                (vec![$($param::TYPE),*], R::TYPE, Body::Sim(Rc::new(body)))
            }
        }
    };
}

native_fn!();
native_fn!(A 0);
native_fn!(A 0 B 1);
native_fn!(A 0 B 1 C 2);
native_fn!(A 0 B 1 C 2 D 3);
native_fn!(A 0 B 1 C 2 D 3 E 4);
native_fn!(A 0 B 1 C 2 D 3 E 4 F 5);
native_fn!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
native_fn!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
