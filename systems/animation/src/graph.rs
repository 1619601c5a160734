//! The states and transitions of an animator, which never change once it has loaded.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An ANIMATOR row with its names resolved to indices.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StateGraph {
    pub parameters: Vec<Parameter>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: Arc<str>,
    /// A trigger is reset to 0 when a transition that tests it is taken.
    pub is_trigger: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub id: Arc<str>,
    /// Empty if the clip is named like the state.
    clip: Arc<str>,
    #[serde(rename = "loop")]
    pub looping: bool,
    pub speed: f32,
}

impl Default for State {
    fn default() -> Self {
        Self { id: "".into(), clip: "".into(), looping: true, speed: 1.0 }
    }
}

impl State {
    /// The name of the clip that this state plays.
    pub fn clip(&self) -> &str {
        if self.clip.is_empty() { &self.id } else { &self.clip }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Transition {
    /// `None` stands for every state except `to`.
    pub from: Option<usize>,
    pub to: usize,
    /// The length of the cross-fade, in seconds.
    pub fade: f32,
    pub conditions: Vec<Condition>,
}

impl Transition {
    pub fn starts_from(&self, state: usize) -> bool {
        match self.from {
            Some(from) => from == state,
            None => self.to != state,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// The parameter at this index is compared with this number.
    Parameter(usize, Comparison, f32),
    ClipFinished,
    AfterSeconds(f32),
    /// The input action of this name is in this phase.
    Input(Arc<str>, InputPhase),
    /// The entity was sent a message of this name.
    Message(Arc<str>),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Comparison {
    Gt,
    Gte,
    Lt,
    Lte,
    #[default]
    Eq,
    Neq,
}

impl Comparison {
    pub fn holds(self, left: f32, right: f32) -> bool {
        match self {
            Self::Gt => left > right,
            Self::Gte => left >= right,
            Self::Lt => left < right,
            Self::Lte => left <= right,
            Self::Eq => left == right,
            Self::Neq => left != right,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputPhase {
    #[default]
    Pressed,
    Held,
    Released,
}
