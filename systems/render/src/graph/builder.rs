//! How features and hooks declare passes.

use std::fmt;

use super::spec::{Access, Name, PassSpec, Stage, Target};
use crate::{Pass, Result, Uniform, UniformSet};

type Closure = Box<dyn FnMut(&mut Pass) -> Result>;

/// What runs a pass.
pub(crate) enum Action {
    Nothing,
    /// `Feature::execute` of the feature at this index.
    Feature(usize),
    Closure(Closure),
}

/// The passes of one frame. They are declared afresh each frame, and compiled only when they differ from before.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) passes: Vec<PassBuilder>,
    /// The feature that is declaring passes now.
    pub(crate) author: Option<usize>,
}

impl Graph {
    /// Adds a pass at the end of `stage`. It is dropped unless it contributes to the picture.
    pub fn add(&mut self, name: impl Into<Name>, stage: Stage) -> &mut PassBuilder {
        self.add_pass(name.into(), stage)
    }

    fn add_pass(&mut self, name: Name, stage: Stage) -> &mut PassBuilder {
        let index = self.passes.partition_point(|pass| pass.spec.stage <= stage);
        let spec = PassSpec { name, stage, uses: Vec::new(), keep: false };
        let action = self.author.map_or(Action::Nothing, Action::Feature);
        self.passes.insert(index, PassBuilder { spec, action, tuning: UniformSet::default() });
        &mut self.passes[index]
    }

    /// Finds a pass that has been declared, to tune it.
    pub fn find(&mut self, name: &str) -> Option<&mut PassBuilder> {
        self.passes.iter_mut().find(|pass| pass.spec.name == name)
    }

    /// Leaves a pass out of this frame. Returns whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        let count = self.passes.len();
        self.passes.retain(|pass| pass.spec.name != name);
        self.passes.len() < count
    }

    /// The names of the passes declared so far, in the order in which they run.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.passes.iter().map(|pass| &*pass.spec.name)
    }

    /// The declarations of the passes up to and including `last`.
    pub(crate) fn specs(&self, last: Stage) -> impl Iterator<Item = &PassSpec> {
        self.passes.iter().map(|pass| &pass.spec).take_while(move |spec| spec.stage <= last)
    }
}

/// A pass being declared. A name always means what the latest earlier pass wrote under it.
pub struct PassBuilder {
    pub(crate) spec: PassSpec,
    pub(crate) action: Action,
    pub(crate) tuning: UniformSet,
}

impl fmt::Debug for PassBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PassBuilder")
            .field("name", &self.spec.name)
            .field("stage", &self.spec.stage)
            .field("uses", &self.spec.uses)
            .finish_non_exhaustive()
    }
}

impl PassBuilder {
    /// Reads a resource. Shaders get a target as `uniform sampler2D u_NAME`, with `_` for `-`.
    pub fn reads(&mut self, name: impl Into<Name>) -> &mut Self {
        self.uses(name.into(), Access::Read(None))
    }

    /// Like [`reads`](Self::reads), into a sampler of another name.
    pub fn reads_as(&mut self, name: impl Into<Name>, sampler: &'static str) -> &mut Self {
        self.uses(name.into(), Access::Read(Some(sampler)))
    }

    /// Like [`reads`](Self::reads), for a resource that may be absent.
    pub fn reads_if_written(&mut self, name: impl Into<Name>) -> &mut Self {
        self.uses(name.into(), Access::ReadIfWritten)
    }

    /// Draws into a new target, whose pixels start undefined. A filter reads [`COLOR`](crate::COLOR) and creates it.
    pub fn creates(&mut self, name: impl Into<Name>, target: Target) -> &mut Self {
        self.uses(name.into(), Access::Create(target))
    }

    /// Draws on top of an existing target. A pass has at most one colour target and one depth target.
    pub fn draws_on(&mut self, name: impl Into<Name>) -> &mut Self {
        self.uses(name.into(), Access::DrawOn)
    }

    /// Writes something that the feature itself owns, so that the pass runs when a reader of that name does.
    pub fn writes(&mut self, name: impl Into<Name>) -> &mut Self {
        self.uses(name.into(), Access::Write)
    }

    /// Runs the pass even if nothing reads what it writes.
    pub fn keep(&mut self) -> &mut Self {
        self.spec.keep = true;
        self
    }

    /// Overrides a uniform in every draw of this pass.
    pub fn tune(&mut self, uniform: impl Into<Name>, value: impl Into<Uniform>) -> &mut Self {
        self.tuning.set(uniform, value);
        self
    }

    /// Runs the pass with a closure, in place of [`Feature::execute`](crate::Feature::execute).
    pub fn run(&mut self, run: impl FnMut(&mut Pass) -> Result + 'static) -> &mut Self {
        self.action = Action::Closure(Box::new(run));
        self
    }

    fn uses(&mut self, name: Name, access: Access) -> &mut Self {
        self.spec.uses.push((name, access));
        self
    }
}
