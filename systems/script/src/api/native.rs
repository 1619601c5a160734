//! One entry in the table of native functions, and the checks around a call of it.

use std::fmt;
use std::rc::Rc;

use tickstone_sim::Sim;

use super::lent_game::with_game;
use super::side::Side;
use crate::fault::{Fault, Outcome};
use crate::meter;
use crate::value::{Type, Val, ValueSize};

/// The syntax by which a script uses a native function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallForm {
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

// These traits stand in for `dyn Fn`. Its vtable also holds `call_once`, which would make the compiler emit a
// second copy of each of several hundred native functions.

/// A native function that depends on its arguments alone.
pub(crate) trait PureFn {
    fn invoke(&self, args: &[Val]) -> Outcome<Val>;
}

impl<F: Fn(&[Val]) -> Outcome<Val>> PureFn for F {
    fn invoke(&self, args: &[Val]) -> Outcome<Val> {
        self(args)
    }
}

/// A native function that reads the simulation.
pub(crate) trait ReadFn {
    fn invoke(&self, sim: &Sim, args: &[Val]) -> Outcome<Val>;
}

impl<F: Fn(&Sim, &[Val]) -> Outcome<Val>> ReadFn for F {
    fn invoke(&self, sim: &Sim, args: &[Val]) -> Outcome<Val> {
        self(sim, args)
    }
}

/// A native function that reads the game, and changes the player's own simulation.
pub(crate) trait PlayerFn {
    fn invoke(&self, game: &Sim, own: &mut Sim, args: &[Val]) -> Outcome<Val>;
}

impl<F: Fn(&Sim, &mut Sim, &[Val]) -> Outcome<Val>> PlayerFn for F {
    fn invoke(&self, game: &Sim, own: &mut Sim, args: &[Val]) -> Outcome<Val> {
        self(game, own, args)
    }
}

/// A native function that changes the simulation in which its script runs.
pub(crate) trait SimFn {
    fn invoke(&self, sim: &mut Sim, args: &[Val]) -> Outcome<Val>;
}

impl<F: Fn(&mut Sim, &[Val]) -> Outcome<Val>> SimFn for F {
    fn invoke(&self, sim: &mut Sim, args: &[Val]) -> Outcome<Val> {
        self(sim, args)
    }
}

/// The code of a native function.
#[derive(Clone)]
pub(crate) enum NativeBody {
    /// It needs no running game, so constants and `fields()` may use it.
    Pure(Rc<dyn PureFn>),
    Read(Rc<dyn ReadFn>),
    Sim(Rc<dyn SimFn>),
}

impl NativeBody {
    #[inline]
    pub(super) fn call(&self, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
        match (self, sim) {
            (Self::Pure(body), _) => body.invoke(args),
            (Self::Read(body), Some(sim)) => body.invoke(sim, args),
            (Self::Sim(body), Some(sim)) => body.invoke(sim, args),
            (_, None) => Err(Fault::needs_running_game("this")),
        }
    }
}

/// A function, operator, property or indexer that scripts can use.
#[derive(Clone)]
pub(crate) struct Native {
    pub name: &'static str,
    pub form: CallForm,
    /// Names and types, the receiver first.
    pub params: Vec<(&'static str, Type)>,
    pub returns: Type,
    /// What a call runs: the one of `bodies` for this table's side, or a refusal.
    pub body: NativeBody,
    pub bodies: Bodies,
    /// Whether the first parameter is shown as a receiver.
    pub is_method: bool,
    /// Whether the first argument is an entity that must exist.
    pub needs_live_receiver: bool,
    /// The work of a call, besides that of its arguments and its result.
    pub cost: u32,
    /// Empty for what the reference leaves out.
    pub doc: &'static str,
    pub section: &'static str,
    /// See [`Registered::added`](super::Registered::added).
    pub is_added: bool,
}

impl Native {
    /// Whether this is the overload for `args`. A setter takes any value, so that it can say what is wrong with it.
    #[inline]
    pub fn accepts(&self, args: &[Val]) -> bool {
        let checked = self.params.len() - usize::from(self.is_setter());
        self.params.len() == args.len() && self.params[..checked].iter().zip(args).all(|((_, ty), arg)| ty.accepts(arg))
    }

    #[inline]
    pub fn is_setter(&self) -> bool {
        matches!(self.form, CallForm::Set | CallForm::SetIndex)
    }

    /// Whether it assigns to the property or indexer that `getter` reads.
    pub fn is_setter_of(&self, getter: &Native) -> bool {
        matches!((self.form, getter.form), (CallForm::Set, CallForm::Get) | (CallForm::SetIndex, CallForm::Index))
            && self.name == getter.name
            && self.receiver_type() == getter.receiver_type()
    }

    /// Calls it with arguments that it [accepts](Self::accepts). There is no `sim` while a script is compiled.
    ///
    /// Every call from either mode passes through here, and is charged.
    #[inline]
    pub fn call(&self, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
        if args.iter().any(Val::has_size) {
            self.charge_arguments(args)?;
        } else if self.cost > 0 {
            meter::spend(self.cost.into())?;
        }
        match self.call_unmetered(sim, args) {
            Ok(result) if result.has_size() => {
                let size = ValueSize::of(&result);
                size.charge_made(size.scan_work() + meter::bytes_work(size.data_bytes() as usize))?;
                Ok(result)
            }
            // The native may have ignored a charge that failed.
            Ok(result) => meter::exceeded().map_or(Ok(result), |limit| Err(limit.into())),
            Err(fault) => Err(charge_failure(fault)),
        }
    }

    fn charge_arguments(&self, args: &[Val]) -> Outcome<()> {
        let mut size = ValueSize::default();
        for arg in args {
            size.add(arg);
        }
        Ok(meter::spend(u64::from(self.cost) + size.copy_work() + size.data_bytes())?)
    }

    #[inline]
    fn call_unmetered(&self, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
        let result = match (&self.body, sim) {
            (NativeBody::Pure(body), _) => body.invoke(args),
            (NativeBody::Read(body), Some(sim)) => {
                self.check_arguments(sim, args)?;
                body.invoke(sim, args)
            }
            (NativeBody::Sim(body), Some(sim)) => {
                self.check_arguments(sim, args)?;
                body.invoke(sim, args)
            }
            (_, None) => Err(Fault::needs_running_game(self.name)),
        };
        result.map_err(|fault| match fault.bad_argument() {
            Some(index) => self.bad_argument(index, &args[index]),
            None => fault,
        })
    }

    /// Keeps dead receivers, NaN and infinity away from the simulation.
    #[inline]
    fn check_arguments(&self, sim: &Sim, args: &[Val]) -> Outcome<()> {
        if self.needs_live_receiver
            && let Some(Val::Entity(entity)) = args.first()
            && !with_game(sim, |game| game.world.contains(*entity))
        {
            return Err(self.dead_receiver());
        }
        for (index, ((_, ty), arg)) in self.params.iter().zip(args).enumerate() {
            // An `any` parameter is data that is only passed on, such as a message's payload, and may hold NaN.
            if !matches!(ty, Type::Any) && !arg.is_finite() {
                return Err(self.not_finite(index, arg));
            }
        }
        Ok(())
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
    fn bad_argument(&self, index: usize, value: &Val) -> Fault {
        let expected = self.params[index].1;
        let subject = self.subject(index);
        Fault::new(match value {
            Val::Int(_) if expected.accepts(value) => format!("{subject} is out of range: {value}"),
            Val::List(_) if expected.accepts(value) => format!("{subject} must be {expected}, but is {value}"),
            _ => format!("{subject} must be {expected}, not {}", value.type_name()),
        })
    }

    /// What an error message calls the argument at `index`.
    fn subject(&self, index: usize) -> String {
        match self.form {
            CallForm::Call => format!("`{}` of `{}`", self.params[index].0, self.name),
            CallForm::Get | CallForm::Set => format!("`{}`", self.name),
            CallForm::Index | CallForm::SetIndex => format!("the {}", self.params[index].0),
        }
    }

    /// The type that an argument must have for this overload to be chosen. A setter takes any value.
    pub fn dispatch_type(&self, index: usize) -> Type {
        let is_assigned_value = self.is_setter() && index + 1 == self.params.len();
        if is_assigned_value { Type::Any } else { self.params[index].1 }
    }

    /// The type of the first parameter, which every method, property and indexer has.
    pub fn receiver_type(&self) -> Type {
        self.params[0].1
    }

    pub fn is_operator(&self) -> bool {
        self.form == CallForm::Call && !self.name.starts_with(char::is_alphabetic)
    }
}

/// A script can catch a fault and try again, so making one has its price.
#[cold]
fn charge_failure(fault: Fault) -> Fault {
    match meter::spend(meter::FAILURE + 4 * fault.to_string().len() as u64) {
        Ok(()) => fault,
        Err(limit) => limit.into(),
    }
}

/// The signature, as the reference and error messages show it.
impl fmt::Display for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, returns, .. } = self;
        match (self.form, self.params.as_slice()) {
            (CallForm::Call, [(_, a)]) if self.is_operator() => write!(f, "{name}{a}")?,
            (CallForm::Call, [(_, a), (_, b)]) if self.is_operator() => write!(f, "{a} {name} {b}")?,
            (CallForm::Call, [(_, this), rest @ ..]) if self.is_method => {
                write!(f, "{this}.{name}({})", join_params(rest))?;
            }
            (CallForm::Get | CallForm::Set, [(_, this), ..]) => return write!(f, "{this}.{name}: {returns}"),
            (CallForm::Index | CallForm::SetIndex, [(_, this), key, ..]) => {
                write!(f, "{this}[{}]", join_params(&[*key]))?;
            }
            (_, params) => write!(f, "{name}({})", join_params(params))?,
        }
        if *returns != Type::Unit {
            write!(f, " -> {returns}")?;
        }
        Ok(())
    }
}

fn join_params(params: &[(&str, Type)]) -> String {
    let params: Vec<String> = params.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
    params.join(", ")
}

/// The code of a native on each side that has it.
#[derive(Clone)]
pub(crate) struct Bodies {
    pub game: Option<NativeBody>,
    /// It is called with the player's own `Sim`.
    pub player: Option<NativeBody>,
}

impl Bodies {
    pub fn on(&self, side: Side) -> Option<&NativeBody> {
        match side {
            Side::Game => self.game.as_ref(),
            Side::Player => self.player.as_ref(),
        }
    }

    /// The game's, or else the player's.
    pub fn first(&self) -> &NativeBody {
        self.game.as_ref().or(self.player.as_ref()).expect("every native has a side")
    }

    /// The one side that has it, unless both do.
    pub fn only_side(&self) -> Option<Side> {
        match (&self.game, &self.player) {
            (Some(_), Some(_)) => None,
            (Some(_), None) => Some(Side::Game),
            (None, _) => Some(Side::Player),
        }
    }
}
