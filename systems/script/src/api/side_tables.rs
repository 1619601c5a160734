//! Which natives the game's scripts have, and which local scripts have. Each side runs its own copy of the table, in
//! which the other side's natives only refuse.

use std::rc::Rc;

use tickstone_sim::Sim;

use super::native::{CallForm, Native, NativeBody};
use super::side::Side;
use super::table::{Api, is_unchanged};
use crate::fault::Fault;
use crate::handles::Game;
use crate::value::{HandleType, Type, Val};

impl Api {
    /// Makes this the table of one side.
    pub(crate) fn restrict_to(&mut self, side: Side) {
        self.side = side;
        (self.hooks, self.foreign_hooks) =
            std::mem::take(&mut self.hooks).into_iter().partition(|hook| hook.is_on(side));
        for index in 0..self.natives.len() {
            let native = &self.natives[index];
            let body = native.bodies.on(side).cloned().unwrap_or_else(|| self.refusal(native));
            self.natives[index].body = body;
        }
    }

    /// What stands in for a native of the other side.
    fn refusal(&self, native: &Native) -> NativeBody {
        let fault = wrong_side(native, self.side);
        // Rhai writes each link of a chain back, even to call `len` on it, so an unchanged value is let through.
        let getter = self.natives.iter().find(|getter| native.is_setter_of(getter));
        let get = getter.and_then(|getter| getter.bodies.on(self.side)).cloned();
        NativeBody::Sim(Rc::new(move |sim: &mut Sim, args: &[Val]| match &get {
            Some(get) if is_unchanged(get, Some(sim), args) => Ok(Val::Unit),
            _ => Err(fault.clone()),
        }))
    }
}

/// The error of a script on `side` that uses a native of the other.
pub(crate) fn wrong_side(native: &Native, side: Side) -> Fault {
    let name = native.name;
    if side == Side::Game {
        let problem = format!("`{name}` belongs to the player's side, so a script of the game cannot use it");
        return Fault::new(problem)
            .help("use it in a script whose row has \"local\": true, and tell the game with `send_command`");
    }
    let problem = match native.form {
        CallForm::Call | CallForm::Get | CallForm::Index => format!("a local script cannot use `{name}`"),
        CallForm::Set => format!("a local script cannot assign to `{name}`"),
        CallForm::SetIndex if native.receiver_type() == Type::Entity => {
            "a local script cannot assign to an entity's components or scripts".to_owned()
        }
        CallForm::SetIndex => {
            format!("a local script cannot assign to a part of `{}`", native.receiver_type().to_string().to_lowercase())
        }
    };
    let help = match name {
        "send" => "use `send_command(name, payload)` to tell the game, or `send_local` to tell local scripts",
        _ if native.params.first().is_some_and(|(_, ty)| *ty == Type::Handle(Game::NAME)) => {
            "ask the game with `send_command(name, payload)`, or share this machine's own state with `set_local_value`"
        }
        _ => "ask with `send_command(name, payload)`, and make the change in a game script's `on_command`",
    };
    Fault::new(format!("{problem}: it changes the game, which the player's side only reads")).help(help)
}
