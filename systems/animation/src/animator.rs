//! A state machine that chooses an entity's clips.

use std::cell::OnceCell;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Severity, suggestion};
use tickstone_sim::{Message, Sim};

use crate::{Animation, Play, play_animation};

/// The state machine of an ANIMATOR row; a component.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Animator {
    graph: Arc<Graph>,
    state: usize,
    /// Spent in that state.
    ticks: u32,
    /// One for each parameter. True is 1.
    values: Vec<f32>,
}

/// An ANIMATOR row with its names looked up.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Graph {
    pub parameters: Vec<Parameter>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Parameter {
    pub name: Arc<str>,
    /// Whether a transition that tests it sets it back to 0.
    pub is_trigger: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub id: Arc<str>,
    /// If empty, the id.
    clip: Arc<str>,
    #[serde(rename = "loop")]
    looping: bool,
    speed: f32,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Transition {
    /// `None` is every state but `to`.
    pub from: Option<usize>,
    pub to: usize,
    pub fade: f32,
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Condition {
    Parameter(usize, Comparison, f32),
    ClipFinished,
    AfterSeconds(f32),
    Input(Arc<str>, Phase),
    Message(Arc<str>),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Comparison {
    Gt,
    Gte,
    Lt,
    Lte,
    #[default]
    Eq,
    Neq,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Phase {
    #[default]
    Pressed,
    Held,
    Released,
}

/// The tick's messages, copied only if a transition asks about one.
type Messages = OnceCell<Vec<Message>>;

impl Default for State {
    fn default() -> Self {
        Self { id: "".into(), clip: "".into(), looping: true, speed: 1.0 }
    }
}

impl State {
    pub fn clip(&self) -> &str {
        if self.clip.is_empty() { &self.id } else { &self.clip }
    }
}

impl Animator {
    pub(super) fn start(sim: &mut Sim, entity: Entity, graph: Graph, state: usize, values: Vec<f32>) {
        let _ = sim.world.insert_one(entity, Self { graph: Arc::new(graph), state, ticks: 0, values });
        enter(sim, entity, 0.0);
    }

    /// The id of the state that it is in.
    pub fn state(&self) -> &str {
        self.graph.states.get(self.state).map_or("", |state| &state.id)
    }

    /// A parameter's value. True, and a trigger that is set, are 1.
    pub fn parameter(&self, parameter: &str) -> Result<f32, Diagnostic> {
        self.place_of(parameter).map(|place| self.values[place])
    }

    /// Sets a parameter. A trigger stays set until a transition uses it.
    pub fn set_parameter(&mut self, parameter: &str, value: f32) -> Result<(), Diagnostic> {
        self.place_of(parameter).map(|place| self.values[place] = value)
    }

    fn place_of(&self, parameter: &str) -> Result<usize, Diagnostic> {
        let names = || self.graph.parameters.iter().take(self.values.len()).map(|known| &*known.name);
        names().position(|name| name == parameter).ok_or_else(|| {
            Diagnostic::error(format!("the animator has no parameter \"{parameter}\"")).help(suggestion(
                parameter,
                "parameters",
                names(),
            ))
        })
    }

    fn holds(&self, condition: &Condition, sim: &Sim, entity: Entity, messages: &Messages) -> bool {
        // Half a tick, so that rounding never costs a whole one.
        let has_lasted = |seconds: f32| (self.ticks as f32 + 0.5) * sim.time.dt >= seconds;
        match condition {
            &Condition::Parameter(place, comparison, wanted) => {
                self.values.get(place).is_some_and(|&value| match comparison {
                    Comparison::Gt => value > wanted,
                    Comparison::Gte => value >= wanted,
                    Comparison::Lt => value < wanted,
                    Comparison::Lte => value <= wanted,
                    Comparison::Eq => value == wanted,
                    Comparison::Neq => value != wanted,
                })
            }
            Condition::ClipFinished => sim.world.get::<&Animation>(entity).map_or(true, |it| it.has_run_through()),
            &Condition::AfterSeconds(seconds) => has_lasted(seconds),
            Condition::Input(action, phase) => {
                let input = sim.input.player(sim.player_of(entity));
                match phase {
                    Phase::Pressed => input.just_pressed(action),
                    Phase::Held => input.pressed(action),
                    Phase::Released => input.just_released(action),
                }
            }
            Condition::Message(name) => {
                messages.get_or_init(|| sim.events()).iter().any(|it| it.target == Some(entity) && it.name == *name)
            }
        }
    }

    /// Takes the first transition whose conditions all hold, and gives its fade.
    fn step(&mut self, sim: &Sim, entity: Entity, messages: &Messages) -> Option<f32> {
        let graph = self.graph.clone();
        let taken = graph.transitions.iter().find(|transition| {
            transition.from.map_or(transition.to != self.state, |from| from == self.state)
                && transition.conditions.iter().all(|condition| self.holds(condition, sim, entity, messages))
        });
        self.ticks = if taken.is_some() { 1 } else { self.ticks.saturating_add(1) };
        for condition in &taken?.conditions {
            if let &Condition::Parameter(place, ..) = condition
                && graph.parameters.get(place).is_some_and(|parameter| parameter.is_trigger)
            {
                self.values[place] = 0.0;
            }
        }
        self.state = taken?.to;
        taken.map(|transition| transition.fade)
    }
}

/// Lets every animator take at most one transition.
pub(super) fn step_animators(sim: &mut Sim) {
    if sim.world.query_mut::<&Animator>().into_iter().next().is_none() {
        return;
    }
    let messages = Messages::new();
    let changed: Vec<(Entity, f32)> = (sim.world.query::<(Entity, &mut Animator)>().iter())
        .filter_map(|(entity, animator)| Some((entity, animator.step(sim, entity, &messages)?)))
        .collect();
    changed.into_iter().for_each(|(entity, fade)| enter(sim, entity, fade));
}

/// Starts the clip of the animator's state.
fn enter(sim: &mut Sim, entity: Entity, fade: f32) {
    let Some(Animator { graph, state, .. }) = sim.get(entity) else { return };
    let Some(state) = graph.states.get(state) else { return };
    let play = Play { fade, speed: state.speed, looping: Some(state.looping) };
    if let Err(problem) = play_animation(sim, entity, state.clip(), play) {
        sim.report_once(problem.with_severity(Severity::Warning));
    }
}
