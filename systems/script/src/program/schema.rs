//! All the fields that a script exposes, and the values that a level gives them.

use rhai::Dynamic;
use tickstone_data::{Value, ValueError, suggestion};

use super::var_conversion::mismatch;
use super::{Field, Resolver};
use crate::fault::{Fault, Outcome};
use crate::interpreter::This;
use crate::value::{Fields, Text, Val, to_storable};

/// All that a script's `fields()` declares.
#[derive(Default)]
pub(crate) struct Schema {
    pub fields: Vec<(Text, Field)>,
    pub defaults: Fields,
}

impl Schema {
    /// Reads what `fields()` returned.
    pub fn read(declared: &Dynamic) -> Outcome<Self> {
        let declared = to_storable(declared).map_err(|part| {
            format!("the field `{}` holds {}, which cannot be saved", part.path.trim_start_matches('.'), part.what)
        })?;
        let Val::Map(declared) = declared else {
            let fault = Fault::new(format!("`fields()` must return a map, not {}", declared.type_name()));
            return Err(fault.help("end it with a map, and no semicolon: `#{ speed: 2.0 }`"));
        };
        let mut fields = Vec::new();
        for (name, value) in declared.iter() {
            if This::SUPPLIED.contains(&name.as_str()) {
                let fault = Fault::new(format!("`this.{name}` is supplied by the engine, and cannot be declared"));
                return Err(fault.help("give your field another name"));
            }
            let field = Field::read(value).map_err(|fault| format!("in the field `{name}`, {fault}"))?;
            fields.push((name.clone(), field));
        }
        let defaults = fields.iter().map(|(name, field)| (name.clone(), field.default.clone())).collect();
        Ok(Self { fields, defaults })
    }

    /// Converts `vars` to the fields' types. One that is undeclared or does not convert is left out.
    pub fn overrides(&self, vars: &Value, resolver: &dyn Resolver, problems: &mut Vec<ValueError>) -> Vec<(Text, Val)> {
        let Some(vars) = vars.as_map() else {
            if !vars.is_null() {
                problems.push(mismatch("an object, such as {\"speed\": 2}", vars));
            }
            return Vec::new();
        };

        let mut overrides = Vec::new();
        for (key, value) in vars {
            let key: &str = key;
            let Some((name, field)) = self.fields.iter().find(|(name, _)| name == key) else {
                let help = suggestion(key, "fields", self.fields.iter().map(|(name, _)| name.as_str()));
                let undeclared = ValueError::new(format!("the script declares no field \"{key}\""));
                problems.push(undeclared.help(help).inside(key));
                continue;
            };
            let mut field_problems = Vec::new();
            match field.convert(value, resolver, &mut field_problems) {
                Ok(value) => overrides.push((name.clone(), value)),
                Err(problem) => field_problems.push(problem),
            }
            for problem in field_problems {
                problems.push(problem.inside(key));
            }
        }
        overrides
    }
}
