//! ANIMATOR rows, which become state machines.

use std::collections::BTreeMap;
use std::sync::Arc;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::{Diagnostic, Severity, Value, ValuePath, suggestion};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use crate::animator::{Animator, Comparison, Condition, Graph, Parameter, Phase, State, Transition};
use crate::clips::BoundClip;

/// As a transition's `from`: every state.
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
    phase: Phase,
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

/// A field and what is wrong with it.
type Fault = (String, Diagnostic);

fn number(value: &Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32).or_else(|| value.as_bool().map(f32::from))
}

fn place_of<'a>(
    field: String,
    noun: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Fault> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        let problem = Diagnostic::warning(format!("the animator has no {noun} \"{name}\", so it is left out"));
        (field, problem.help(suggestion(name, &format!("{noun}s"), names)))
    })
}

impl AnimatorRow {
    fn state(&self, field: String, id: &str) -> Result<usize, Fault> {
        place_of(field, "state", id, self.states.iter().map(|state| &*state.id))
    }

    fn condition(&self, field: String, row: &ConditionRow) -> Result<Condition, Fault> {
        Ok(match row.kind {
            ConditionKind::Param => {
                let place = place_of(field, "parameter", &row.param, self.parameters.iter().map(|known| &*known.name))?;
                let value = |own: &Value| number(own).or(number(&row.value));
                match self.parameters[place].kind {
                    ParameterKind::Float => Condition::Parameter(place, row.op, number(&row.value).unwrap_or(0.0)),
                    ParameterKind::Int => Condition::Parameter(place, row.op, value(&row.int_value).unwrap_or(0.0)),
                    ParameterKind::Bool => {
                        let comparison = if matches!(row.op, Comparison::Neq) { row.op } else { Comparison::Eq };
                        Condition::Parameter(place, comparison, value(&row.bool_value).unwrap_or(1.0))
                    }
                    ParameterKind::Trigger => Condition::Parameter(place, Comparison::Neq, 0.0),
                }
            }
            ConditionKind::ClipFinished => Condition::ClipFinished,
            ConditionKind::AfterSeconds => Condition::AfterSeconds(row.seconds),
            ConditionKind::Input => Condition::Input(row.action.clone(), row.phase),
            ConditionKind::Message => Condition::Message(row.message.clone()),
        })
    }

    fn transition(&self, index: usize, row: &TransitionRow) -> Result<Transition, Fault> {
        let field = |name: &str| format!("transitions[{index}].{name}");
        if !(row.duration >= 0.0 && row.duration.is_finite()) {
            let problem = Diagnostic::error(format!("a transition cannot last {} seconds", row.duration));
            return Err((field("duration"), problem.help("give 0 or more")));
        }
        let conditions = row.conditions.iter().enumerate();
        Ok(Transition {
            from: (&*row.from != ANY_STATE).then(|| self.state(field("from"), &row.from)).transpose()?,
            to: self.state(field("to"), &row.to)?,
            fade: row.duration,
            conditions: conditions
                .map(|(place, row)| self.condition(field(&format!("conditions[{place}].param")), row))
                .collect::<Result<_, _>>()?,
        })
    }

    fn check_vars(&self, sim: &Sim, row: &Row) {
        let names = || self.parameters.iter().map(|known| &known.name);
        for name in self.vars.keys().filter(|&name| names().all(|known| known != name)) {
            let problem = Diagnostic::warning(format!("the animator has no parameter \"{name}\" to give a value"));
            row.report(
                sim,
                ValuePath::from("vars").then(&**name),
                problem.help(suggestion(name, "parameters", names())),
            );
        }
    }

    fn start(self, sim: &mut Sim, entity: Entity) -> Result<(), Fault> {
        let transitions = self.transitions.iter().enumerate().map(|(index, row)| self.transition(index, row));
        let transitions = transitions.collect::<Result<_, _>>()?;
        let first = self.states.first().filter(|_| self.default_state.is_empty()).map(|state| &state.id);
        let state = self.state("defaultState".into(), first.unwrap_or(&self.default_state))?;
        for (index, state) in self.states.iter().enumerate() {
            let warn =
                |problem: Diagnostic| (format!("states[{index}].clip"), problem.with_severity(Severity::Warning));
            BoundClip::find(sim, entity, state.clip()).map_err(warn)?;
        }
        let initial = |row: &ParameterRow| number(self.vars.get(&row.name).unwrap_or(&row.default)).unwrap_or(0.0);
        let values = self.parameters.iter().map(initial).collect();
        let parameter =
            |row: ParameterRow| Parameter { is_trigger: row.kind == ParameterKind::Trigger, name: row.name };
        let parameters = self.parameters.into_iter().map(parameter).collect();
        Animator::start(sim, entity, Graph { parameters, states: self.states, transitions }, state, values);
        Ok(())
    }
}

pub(super) struct AnimatorRows;

impl Handler for AnimatorRows {
    fn types(&self) -> Vec<&str> {
        vec!["ANIMATOR"]
    }

    /// A model below the entity may only be there by the second pass.
    fn apply(&self, _: &mut Sim, _: Entity, _: &mut [Row]) {}

    fn link(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            if sim.world.satisfies::<&Animator>(entity) {
                row.fail(
                    sim,
                    "",
                    Diagnostic::warning("only an entity's first ANIMATOR counts").help("remove this one"),
                );
            } else if let Some(fields) = row.parse::<AnimatorRow>(sim) {
                fields.check_vars(sim, row);
                fields.start(sim, entity).unwrap_or_else(|(field, problem)| row.fail(sim, &*field, problem));
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            let _ = sim.world.remove_one::<Animator>(entity);
        }
    }
}
