//! Reading ANIMATOR rows into state machines.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity, Value, ValuePath, suggestion};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::animator::Animator;
use crate::clips::BoundClip;
use crate::graph::{Comparison, Condition, InputPhase, Parameter, State, StateGraph, Transition};

/// The type of the row that gives an entity an [`Animator`].
pub const ANIMATOR: &str = "ANIMATOR";

/// The `from` of a transition that may start in any state.
const ANY_STATE: &str = "*";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AnimatorRow {
    default_state: Arc<str>,
    parameters: Vec<ParameterRow>,
    states: Vec<State>,
    transitions: Vec<TransitionRow>,
    vars: BTreeMap<Arc<str>, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ParameterRow {
    name: Arc<str>,
    #[serde(rename = "type")]
    kind: ParameterKind,
    default: Value,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ParameterKind {
    #[default]
    Float,
    Int,
    Bool,
    Trigger,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TransitionRow {
    from: Arc<str>,
    to: Arc<str>,
    duration: f32,
    conditions: Vec<ConditionRow>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConditionRow {
    kind: ConditionKind,
    param: Arc<str>,
    op: Comparison,
    value: Value,
    bool_value: Value,
    int_value: Value,
    seconds: f32,
    action: Arc<str>,
    phase: InputPhase,
    message: Arc<str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum ConditionKind {
    #[default]
    Param,
    ClipFinished,
    AfterSeconds,
    Input,
    Message,
}

/// The path of a field, and what is wrong with it.
type FieldError = (String, Diagnostic);

/// A number, or a boolean as 0 or 1.
fn as_number(value: &Value) -> Option<f32> {
    match value.as_f64() {
        Some(number) => Some(number as f32),
        None => value.as_bool().map(f32::from),
    }
}

/// The index of `name` in `names`, which are those of the animator's states or parameters, as `noun` says.
fn index_of(field: String, noun: &str, name: &str, names: &[&str]) -> Result<usize, FieldError> {
    if let Some(index) = names.iter().position(|&known| known == name) {
        return Ok(index);
    }
    let problem = Diagnostic::warning(format!("the animator has no {noun} \"{name}\", so it is left out"));
    Err((field, problem.help(suggestion(name, &format!("{noun}s"), names))))
}

impl AnimatorRow {
    fn parameter_names(&self) -> Vec<&str> {
        self.parameters.iter().map(|parameter| &*parameter.name).collect()
    }

    fn state_ids(&self) -> Vec<&str> {
        self.states.iter().map(|state| &*state.id).collect()
    }

    /// Resolves the names in every transition.
    fn resolve_transitions(&self) -> Result<Vec<Transition>, FieldError> {
        let state_ids = self.state_ids();
        let parameter_names = self.parameter_names();

        let mut transitions = Vec::with_capacity(self.transitions.len());
        for (index, row) in self.transitions.iter().enumerate() {
            let path = format!("transitions[{index}]");
            if row.duration < 0.0 || !row.duration.is_finite() {
                let problem = Diagnostic::error(format!("a transition cannot last {} seconds", row.duration));
                return Err((format!("{path}.duration"), problem.help("give 0 or more")));
            }

            let from = if &*row.from == ANY_STATE {
                None
            } else {
                Some(index_of(format!("{path}.from"), "state", &row.from, &state_ids)?)
            };
            let to = index_of(format!("{path}.to"), "state", &row.to, &state_ids)?;

            let mut conditions = Vec::with_capacity(row.conditions.len());
            for (number, condition) in row.conditions.iter().enumerate() {
                conditions.push(match condition.kind {
                    ConditionKind::Param => {
                        let field = format!("{path}.conditions[{number}].param");
                        let parameter = index_of(field, "parameter", &condition.param, &parameter_names)?;
                        self.parameter_condition(parameter, condition)
                    }
                    ConditionKind::ClipFinished => Condition::ClipFinished,
                    ConditionKind::AfterSeconds => Condition::AfterSeconds(condition.seconds),
                    ConditionKind::Input => Condition::Input(condition.action.clone(), condition.phase),
                    ConditionKind::Message => Condition::Message(condition.message.clone()),
                });
            }
            transitions.push(Transition { from, to, fade: row.duration, conditions });
        }
        Ok(transitions)
    }

    /// The test of the parameter at `index`. The exporter writes `intValue` or `boolValue`; by hand, `value` is enough.
    fn parameter_condition(&self, index: usize, row: &ConditionRow) -> Condition {
        let value = as_number(&row.value);
        match self.parameters[index].kind {
            ParameterKind::Float => Condition::Parameter(index, row.op, value.unwrap_or(0.0)),
            ParameterKind::Int => {
                Condition::Parameter(index, row.op, as_number(&row.int_value).or(value).unwrap_or(0.0))
            }
            ParameterKind::Bool => {
                // Booleans have no order, so every comparison except NEQ means EQ.
                let comparison = if matches!(row.op, Comparison::Neq) { Comparison::Neq } else { Comparison::Eq };
                Condition::Parameter(index, comparison, as_number(&row.bool_value).or(value).unwrap_or(1.0))
            }
            ParameterKind::Trigger => Condition::Parameter(index, Comparison::Neq, 0.0),
        }
    }

    /// The index of `defaultState`, or of the first state if none is named.
    fn initial_state(&self) -> Result<usize, FieldError> {
        if self.default_state.is_empty() && !self.states.is_empty() {
            return Ok(0);
        }
        index_of("defaultState".into(), "state", &self.default_state, &self.state_ids())
    }

    fn warn_of_unknown_vars(&self, sim: &Sim, row: &Row) {
        let names = self.parameter_names();
        for name in self.vars.keys() {
            let name: &str = name;
            if !names.contains(&name) {
                let problem = Diagnostic::warning(format!("the animator has no parameter \"{name}\" to give a value"));
                let help = suggestion(name, "parameters", &names);
                row.report(sim, ValuePath::from("vars").then(name), problem.help(help));
            }
        }
    }

    /// Gives `entity` the animator, unless the row names a state, parameter or clip that does not exist.
    fn start(self, sim: &mut Sim, entity: Entity) -> Result<(), FieldError> {
        let transitions = self.resolve_transitions()?;
        let initial_state = self.initial_state()?;
        for (index, state) in self.states.iter().enumerate() {
            if let Err(problem) = BoundClip::find(sim, entity, state.clip()) {
                return Err((format!("states[{index}].clip"), problem.with_severity(Severity::Warning)));
            }
        }

        let mut parameters = Vec::with_capacity(self.parameters.len());
        let mut values = Vec::with_capacity(self.parameters.len());
        for row in self.parameters {
            let initial = self.vars.get(&row.name).unwrap_or(&row.default);
            values.push(as_number(initial).unwrap_or(0.0));
            parameters.push(Parameter { name: row.name, is_trigger: row.kind == ParameterKind::Trigger });
        }

        let graph = StateGraph { parameters, states: self.states, transitions };
        Animator::start(sim, entity, graph, initial_state, values);
        Ok(())
    }
}

/// The handler of [`ANIMATOR`] rows.
pub struct AnimatorRows;

impl Handler for AnimatorRows {
    fn types(&self) -> Vec<&str> {
        vec![ANIMATOR]
    }

    /// The work is done in `link`, because a model below the entity may not have been spawned before then.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            if sim.world.satisfies::<&Animator>(entity) {
                let problem = Diagnostic::warning("only an entity's first ANIMATOR counts");
                row.fail(sim, "", problem.help("remove this one"));
                continue;
            }

            let Some(fields) = row.parse::<AnimatorRow>(sim) else { continue };
            fields.warn_of_unknown_vars(sim, row);
            if let Err((field, problem)) = fields.start(sim, entity) {
                row.fail(sim, field.as_str(), problem);
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            let _ = sim.world.remove_one::<Animator>(entity);
        }
    }
}
