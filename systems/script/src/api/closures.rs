//! Turns a Rust closure with typed parameters into a native function that takes a slice of [`Val`]s.
//!
//! What is generic here is compiled once for every registration, and a game has hundreds. So it does no more than
//! convert the arguments and box the closure; the rest belongs in functions that are not generic.

use std::rc::Rc;

use tickstone_sim::Sim;

use super::lent_game::with_lent_game;
use super::native::{Bodies, NativeBody, PlayerFn, PureFn, ReadFn, SimFn};
use crate::fault::{Fault, Outcome};
use crate::value::{FromVal, IntoVal, Type, Val};

/// What a native function may return: any [`IntoVal`], or a `Result` of one whose error is a message.
pub trait Returns {
    /// The type that scripts see.
    const TYPE: Type;

    /// Converts it to a script value, or to the error.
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

/// A closure that scripts can call: `&Sim` or `&mut Sim` first if it needs it, then up to eight [`FromVal`] parameters.
///
/// `Marker` only tells the implementations apart, and is always inferred.
pub trait NativeFn<Marker>: 'static {
    #[doc(hidden)]
    fn erase(self) -> ErasedFn;
}

/// A closure whose Rust types have been replaced by script types.
pub struct ErasedFn {
    pub(super) params: Vec<Type>,
    pub(super) returns: Type,
    pub(super) bodies: Bodies,
}

impl NativeFn<ErasedFn> for ErasedFn {
    fn erase(self) -> ErasedFn {
        self
    }
}

impl ErasedFn {
    #[inline(never)]
    fn pure(params: &[Type], returns: Type, body: Box<dyn PureFn>) -> Self {
        let body = NativeBody::Pure(body.into());
        Self::new(params, returns, Some(body.clone()), Some(body))
    }

    #[inline(never)]
    fn reading(params: &[Type], returns: Type, body: Box<dyn ReadFn>) -> Self {
        let body = Rc::<dyn ReadFn>::from(body);
        let in_game = NativeBody::Read(body.clone());
        let for_player = move |own: &mut Sim, args: &[Val]| with_lent_game(own, |game, _| body.invoke(game, args));
        Self::new(params, returns, Some(in_game), Some(NativeBody::Sim(Rc::new(for_player))))
    }

    #[inline(never)]
    fn with_sim(params: &[Type], returns: Type, body: Box<dyn SimFn>) -> Self {
        Self::new(params, returns, Some(NativeBody::Sim(body.into())), None)
    }

    #[inline(never)]
    fn for_player(params: &[Type], returns: Type, body: Box<dyn PlayerFn>) -> Self {
        let body = move |own: &mut Sim, args: &[Val]| with_lent_game(own, |game, own| body.invoke(game, own, args));
        Self::new(params, returns, None, Some(NativeBody::Sim(Rc::new(body))))
    }

    fn new(params: &[Type], returns: Type, game: Option<NativeBody>, player: Option<NativeBody>) -> Self {
        Self { params: params.to_vec(), returns, bodies: Bodies { game, player } }
    }
}

#[inline]
fn argument<T: FromVal>(args: &[Val], index: usize) -> Outcome<T> {
    match T::from_val(&args[index]) {
        Some(value) => Ok(value),
        None => Err(Fault::of_argument(index)),
    }
}

/// Implements [`NativeFn`] for closures with these parameters, after nothing, `&Sim` or `&mut Sim`, or after the game
/// and the player's own `Sim`.
macro_rules! native_fn {
    ($($param:ident $index:tt)*) => {
        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<((), R, $($param),*)> for Func
        where
            Func: Fn($($param),*) -> R + 'static,
        {
            fn erase(self) -> ErasedFn {
                let body = move |_args: &[Val]| self($(argument(_args, $index)?),*).into_outcome();
                ErasedFn::pure(&[$($param::TYPE),*], R::TYPE, Box::new(body))
            }
        }

        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<(&'static Sim, R, $($param),*)> for Func
        where
            Func: Fn(&Sim, $($param),*) -> R + 'static,
        {
            fn erase(self) -> ErasedFn {
                let body = move |sim: &Sim, _args: &[Val]| self(sim, $(argument(_args, $index)?),*).into_outcome();
                ErasedFn::reading(&[$($param::TYPE),*], R::TYPE, Box::new(body))
            }
        }

        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<((Sim, Sim), R, $($param),*)> for Func
        where
            Func: Fn(&Sim, &mut Sim, $($param),*) -> R + 'static,
        {
            fn erase(self) -> ErasedFn {
                let body = move |game: &Sim, own: &mut Sim, _args: &[Val]| {
                    self(game, own, $(argument(_args, $index)?),*).into_outcome()
                };
                ErasedFn::for_player(&[$($param::TYPE),*], R::TYPE, Box::new(body))
            }
        }

        impl<Func, R: Returns, $($param: FromVal),*> NativeFn<(Sim, R, $($param),*)> for Func
        where
            Func: Fn(&mut Sim, $($param),*) -> R + 'static,
        {
            fn erase(self) -> ErasedFn {
                let body = move |sim: &mut Sim, _args: &[Val]| self(sim, $(argument(_args, $index)?),*).into_outcome();
                ErasedFn::with_sim(&[$($param::TYPE),*], R::TYPE, Box::new(body))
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
