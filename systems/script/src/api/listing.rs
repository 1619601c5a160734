//! The registrations as plain data, for tests that are generated from them.

use super::{Api, CallForm, NativeBody, Side};
use crate::value::Type;

/// One registered function, operator, property or indexer.
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// As Rhai spells it: `name`, an operator, `get$name`, `set$name`, `index$get$` or `index$set$`.
    pub name: String,
    /// The receiver first.
    pub params: Vec<Type>,
    /// Whether it takes the `Sim`.
    pub uses_game: bool,
    /// The side that has it, unless both do.
    pub only_side: Option<Side>,
}

impl Api {
    /// Everything in the table, including what the reference leaves out.
    #[doc(hidden)]
    pub fn listings(&self) -> Vec<Listing> {
        let mut listings = Vec::new();
        for native in &self.natives {
            let name = match native.form {
                CallForm::Call => native.name.to_owned(),
                CallForm::Get => format!("get${}", native.name),
                CallForm::Set => format!("set${}", native.name),
                CallForm::Index => "index$get$".to_owned(),
                CallForm::SetIndex => "index$set$".to_owned(),
            };
            let params = native.params.iter().map(|&(_, ty)| ty).collect();
            let uses_game = !matches!(native.body, NativeBody::Pure(_));
            listings.push(Listing { name, params, uses_game, only_side: native.bodies.only_side() });
        }
        listings
    }
}
