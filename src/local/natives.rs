//! Lets a closure that takes [`Local`] be a function of local scripts.

use tickstone_script::{ErasedFn, FromVal, NativeFn, Returns};
use tickstone_sim::Sim;

use super::handle::Local;

/// A closure for [`Local::native`]: `&Sim` and `&mut Local` first, then up to eight [`FromVal`] parameters.
///
/// `Marker` only tells the implementations apart, and is always inferred.
pub trait LocalFn<Marker>: 'static {
    #[doc(hidden)]
    fn erase_local(self) -> ErasedFn;
}

impl Local<'_> {
    /// Makes a closure that takes the game and the player's side fit for any method of [`Api`](crate::script::Api).
    /// Only local scripts can use the result.
    ///
    /// ```
    /// # use tickstone::prelude::*;
    /// #[derive(Clone, Default, Serialize, Deserialize)]
    /// struct Selection(Vec<Entity>);
    ///
    /// let game = Game::new().local_resource::<Selection>("Selection").script_api(|api| {
    ///     let select = |_: &Sim, local: &mut Local, unit: Entity| local.resource_mut::<Selection>().0.push(unit);
    ///     api.method("select()", "Adds it to this player's selection.", Local::native(select));
    /// });
    /// ```
    pub fn native<M>(closure: impl LocalFn<M>) -> ErasedFn {
        closure.erase_local()
    }
}

macro_rules! local_fn {
    ($($param:ident $arg:ident)*) => {
        impl<Func, R: Returns, $($param: FromVal),*> LocalFn<(R, $($param),*)> for Func
        where
            Func: Fn(&Sim, &mut Local, $($param),*) -> R + 'static,
        {
            fn erase_local(self) -> ErasedFn {
                let native = move |game: &Sim, own: &mut Sim, $($arg: $param),*| self(game, &mut Local::new(own), $($arg),*);
                NativeFn::<((Sim, Sim), R, $($param),*)>::erase(native)
            }
        }
    };
}

local_fn!();
local_fn!(A a);
local_fn!(A a B b);
local_fn!(A a B b C c);
local_fn!(A a B b C c D d);
local_fn!(A a B b C c D d E e);
local_fn!(A a B b C c D d E e F f);
local_fn!(A a B b C c D d E e F f G g);
local_fn!(A a B b C c D d E e F f G g H h);
