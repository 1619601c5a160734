//! Running the state machine that chooses an entity's clips.

use std::cell::OnceCell;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Severity, suggestion};
use tickstone_sim::{Message, Sim};

use crate::graph::{Condition, InputPhase, StateGraph, Transition};
use crate::playback::{Animation, Play, play_animation};

/// The tick's messages. They are copied out of the simulation only if a condition asks about one.
type LazyMessages = OnceCell<Vec<Message>>;

/// The component that runs the state machine of an ANIMATOR row.
#[doc(alias = "state machine", alias = "animation controller")]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Animator {
    graph: Arc<StateGraph>,
    /// The index of the current state.
    state: usize,
    /// How many ticks it has spent in that state.
    ticks: u32,
    /// The value of each parameter. True is 1.
    values: Vec<f32>,
}

impl Animator {
    /// Gives `entity` an animator, and starts the clip of its first state.
    pub(crate) fn start(sim: &mut Sim, entity: Entity, graph: StateGraph, state: usize, values: Vec<f32>) {
        let _ = sim.world.insert_one(entity, Self { graph: Arc::new(graph), state, ticks: 0, values });
        play_current_state(sim, entity, 0.0);
    }

    /// The id of the current state.
    pub fn state(&self) -> &str {
        self.graph.states.get(self.state).map_or("", |state| &state.id)
    }

    /// A parameter's value. True, and a trigger that is set, are 1.
    pub fn parameter(&self, parameter: &str) -> Result<f32, Diagnostic> {
        let index = self.parameter_index(parameter)?;
        Ok(self.values[index])
    }

    /// Sets a parameter. A trigger stays set until a transition uses it.
    pub fn set_parameter(&mut self, parameter: &str, value: f32) -> Result<(), Diagnostic> {
        let index = self.parameter_index(parameter)?;
        self.values[index] = value;
        Ok(())
    }

    fn parameter_index(&self, name: &str) -> Result<usize, Diagnostic> {
        // A damaged save may have fewer values than parameters.
        let count = self.graph.parameters.len().min(self.values.len());
        let parameters = &self.graph.parameters[..count];

        if let Some(index) = parameters.iter().position(|parameter| &*parameter.name == name) {
            return Ok(index);
        }
        let help = suggestion(name, "parameters", parameters.iter().map(|parameter| &*parameter.name));
        Err(Diagnostic::error(format!("the animator has no parameter \"{name}\"")).help(help))
    }

    /// Takes the first transition whose conditions all hold, and returns the length of its fade.
    fn step(&mut self, sim: &Sim, entity: Entity, messages: &LazyMessages) -> Option<f32> {
        let graph = self.graph.clone();
        let ready = graph.transitions.iter().find(|transition| self.can_take(transition, sim, entity, messages));
        let Some(transition) = ready else {
            self.ticks = self.ticks.saturating_add(1);
            return None;
        };

        for condition in &transition.conditions {
            if let &Condition::Parameter(index, ..) = condition
                && graph.parameters.get(index).is_some_and(|parameter| parameter.is_trigger)
            {
                self.values[index] = 0.0;
            }
        }

        // The new clip advances later in this tick, so this tick already counts.
        self.ticks = 1;
        self.state = transition.to;
        Some(transition.fade)
    }

    fn can_take(&self, transition: &Transition, sim: &Sim, entity: Entity, messages: &LazyMessages) -> bool {
        transition.starts_from(self.state)
            && transition.conditions.iter().all(|condition| self.holds(condition, sim, entity, messages))
    }

    fn holds(&self, condition: &Condition, sim: &Sim, entity: Entity, messages: &LazyMessages) -> bool {
        match condition {
            &Condition::Parameter(index, comparison, operand) => {
                self.values.get(index).is_some_and(|&value| comparison.holds(value, operand))
            }
            Condition::ClipFinished => match sim.world.get::<&Animation>(entity) {
                Ok(animation) => animation.has_run_through(),
                Err(_) => true,
            },
            // The extra half tick keeps rounding from delaying the transition by a whole one.
            &Condition::AfterSeconds(seconds) => (self.ticks as f32 + 0.5) * sim.time.dt >= seconds,
            Condition::Input(action, phase) => {
                let input = sim.input.player(sim.player_of(entity));
                match phase {
                    InputPhase::Pressed => input.just_pressed(action),
                    InputPhase::Held => input.pressed(action),
                    InputPhase::Released => input.just_released(action),
                }
            }
            Condition::Message(name) => {
                let messages = messages.get_or_init(|| sim.events());
                messages.iter().any(|message| message.target == Some(entity) && message.name == *name)
            }
        }
    }
}

/// Lets every animator take at most one transition.
pub(crate) fn step_animators(sim: &mut Sim) {
    if sim.world.query_mut::<&Animator>().into_iter().next().is_none() {
        return;
    }

    let messages = LazyMessages::new();
    let mut changed = Vec::new();
    for (entity, animator) in &mut sim.world.query::<(Entity, &mut Animator)>() {
        if let Some(fade) = animator.step(sim, entity, &messages) {
            changed.push((entity, fade));
        }
    }

    // Starting a clip may add a component, which cannot be done during the query.
    for (entity, fade) in changed {
        play_current_state(sim, entity, fade);
    }
}

fn play_current_state(sim: &mut Sim, entity: Entity, fade: f32) {
    let Some(Animator { graph, state, .. }) = sim.get(entity) else { return };
    let Some(state) = graph.states.get(state) else { return };

    let play = Play { fade, speed: state.speed, looping: Some(state.looping) };
    if let Err(problem) = play_animation(sim, entity, state.clip(), play) {
        sim.report_once(problem.with_severity(Severity::Warning));
    }
}
