//! Matches a row's `vars` against the fields that its script declares, in a running game.

use hecs::Entity;
use tickstone_data::{Value, ValueError, suggestion};
use tickstone_sim::Sim;

use crate::api::with_game;
use crate::program::{Field, Program, Resolver};
use crate::runtime::Runtime;
use crate::script::Script;
use crate::sources::missing_file;
use crate::state::Scripts;
use crate::value::{Text, Val};

/// The fields that the first instance of `script` on `owner` declares, with their hints, for an editor.
pub fn declared_fields(sim: &Sim, owner: Option<Entity>, script: &str) -> Vec<(Text, Field)> {
    let Some(index) = sim.resource::<Scripts>().find(owner, script) else { return Vec::new() };
    let Some(program) = sim.service::<Runtime>().program_at(sim, index) else { return Vec::new() };
    program.schema.fields.clone()
}

/// Converts the `vars` for an instance of `script` on `entity`. Returns the values that converted, and the problems.
pub(crate) fn convert_vars(
    sim: &Sim,
    script: &Script,
    program: &Program,
    entity: Option<Entity>,
    vars: &Value,
) -> (Vec<(Text, Val)>, Vec<ValueError>) {
    let mut problems = Vec::new();
    let overrides = program.schema.overrides(vars, &SimResolver { sim, entity, script }, &mut problems);
    (overrides, problems)
}

/// Looks names up from where one instance stands.
struct SimResolver<'a> {
    sim: &'a Sim,
    entity: Option<Entity>,
    script: &'a Script,
}

impl Resolver for SimResolver<'_> {
    fn entity(&self, id: &str) -> Result<Entity, ValueError> {
        let from = self.entity.map_or(Entity::DANGLING, |entity| self.sim.game_entity(entity));
        with_game(self.sim, |game| game.resolve(from, id))
    }

    fn file(&self, path: &str) -> Result<(), ValueError> {
        match missing_file(self.sim, &[&self.script.level], path) {
            Some(missing) => Err(ValueError::new(missing.message()).help(missing.remedy().unwrap_or_default())),
            None => Ok(()),
        }
    }

    fn input_map(&self, name: &str) -> Result<(), ValueError> {
        with_game(self.sim, |game| check_input_map(game, name))
    }
}

fn check_input_map(sim: &Sim, name: &str) -> Result<(), ValueError> {
    let maps = sim.input.maps();
    if name.is_empty() || maps.iter().any(|map| map.name.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let help = suggestion(name, "maps", maps.iter().map(|map| &map.name));
    Err(ValueError::new(format!("unknown input map \"{name}\"")).help(help))
}
