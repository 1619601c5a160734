//! String parameters that name something, so that the checker can look a literal up without running the script.

use tickstone_assets::{gate, path};
use tickstone_sim::{Reach, Sim};

use crate::fault::Outcome;
use crate::sources::reach_of;
use crate::state::Scripts;
use crate::value::{FromVal, NameKind, Text, Type, Val};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident = $kind:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub Text);

        impl FromVal for $name {
            const TYPE: Type = Type::Name(NameKind::$kind);

            #[inline]
            fn from_val(value: &Val) -> Option<Self> {
                match value {
                    Val::Text(name) | Val::Function(name) => Some(Self(name.clone())),
                    _ => None,
                }
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    )*};
}

names! {
    /// A parameter that names an input action.
    ActionName = Action;
    /// A parameter that names an input map.
    InputMapName = InputMap;
    /// A parameter that names a collision layer.
    LayerName = Layer;
    /// A parameter that gives an entity's id or name.
    EntityName = Entity;
    /// A parameter that names a registered component.
    ComponentName = Component;
    /// A parameter that names a script.
    ScriptName = Script;
    /// A parameter that names, or points to, a function of the calling script.
    FunctionName = Function;
    /// A parameter that is a path, as the script wrote it; see [`resolve`](Self::resolve).
    FilePath = File;
}

impl FilePath {
    /// The path from the game's root, taking it as relative to the level of the running script.
    /// A URL, and a path or a link that leaves the game's folder, are refused unless a level or Rust has named them.
    pub fn resolve(&self, sim: &Sim) -> Outcome<String> {
        let scripts = sim.resource::<Scripts>();
        let file = scripts.unchecked_path(self);
        gate::check_file(sim, &scripts.reach_of_caller(), &file)?;
        Ok(file)
    }
}

impl Scripts {
    /// The path from the game's root of what the running script calls `file`. It has not passed the gate.
    /// `""` gives the folder that its paths start from.
    #[doc(hidden)]
    pub fn unchecked_path(&self, file: &str) -> String {
        path::join_folder(self.level_of_caller(), file)
    }

    /// What the running script may name.
    #[doc(hidden)]
    pub fn reach_of_caller(&self) -> Reach {
        let script = self.caller().map_or("", |caller| &caller.script.path);
        reach_of(self.level_of_caller(), script)
    }
}
