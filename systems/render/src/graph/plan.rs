//! Turns declared passes into the steps of a frame. There is no GL here.

use std::collections::BTreeMap;
use std::fmt;

use super::spec::{Access, COLOR, Format, Name, PassSpec, Stage, Target};

/// Why a set of passes cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PlanError {
    NoWriter { pass: Name, resource: Name },
    ReadsOwnTarget { pass: Name, resource: Name },
    TooManyTargets { pass: Name },
    MismatchedTargets { pass: Name },
    OverlayUsesTarget { pass: Name, resource: Name },
    RepeatedName { pass: Name },
}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWriter { pass, resource } => {
                write!(f, "pass \"{pass}\" uses \"{resource}\", which no earlier pass writes")
            }
            Self::ReadsOwnTarget { pass, resource } => {
                write!(f, "pass \"{pass}\" reads \"{resource}\" while drawing on it; create a new one of that name")
            }
            Self::TooManyTargets { pass } => write!(f, "pass \"{pass}\" has more than one colour or depth target"),
            Self::MismatchedTargets { pass } => {
                write!(f, "the colour and depth targets of pass \"{pass}\" differ in size or samples")
            }
            Self::OverlayUsesTarget { pass, resource } => {
                write!(f, "overlay pass \"{pass}\" runs after every view has ended, so it cannot use \"{resource}\"")
            }
            Self::RepeatedName { pass } => write!(f, "two passes are named \"{pass}\""),
        }
    }
}

impl std::error::Error for PlanError {}

/// Where a target's pixels live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// In the view's own part of the output, which saves copying the last picture there.
    Output,
    /// In this entry of [`Plan::pool`].
    Pooled(usize),
}

/// A pass that runs, with its targets.
#[derive(Debug)]
pub(crate) struct Step {
    /// Index among the declared passes.
    pub pass: usize,
    /// The sampler uniform and pool entry of each target that it reads.
    pub inputs: Vec<(Name, usize)>,
    pub color: Option<Slot>,
    pub depth: Option<Slot>,
}

/// A pass needing what an earlier one wrote.
#[derive(Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub resource: Name,
}

/// A compiled graph.
#[derive(Debug)]
pub(crate) struct Plan {
    pub passes: Vec<PassSpec>,
    pub steps: Vec<Step>,
    /// The textures needed. Targets whose lives do not overlap share one.
    pub pool: Vec<Target>,
    /// The pool entry that must still be copied to the output after the last step.
    pub picture: Option<usize>,
    /// Whether the last picture has the size of the view, whatever that of the scene.
    pub enlarges: bool,
    pub(super) edges: Vec<Edge>,
}

/// One life of a resource: from the pass that creates it to the last that uses it.
struct Life {
    target: Option<Target>,
    last_writer: usize,
}

/// The lives that one pass touches.
#[derive(Default)]
struct Bindings {
    inputs: Vec<(Name, usize)>,
    color: Option<usize>,
    depth: Option<usize>,
}

impl Bindings {
    fn lives(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().map(|(_, life)| *life).chain(self.color).chain(self.depth)
    }
}

/// Follows names through the passes, in order.
#[derive(Default)]
struct Tracer {
    lives: Vec<Life>,
    current: BTreeMap<Name, usize>,
    edges: Vec<Edge>,
}

impl Tracer {
    fn trace(&mut self, index: usize, spec: &PassSpec) -> Result<Bindings, PlanError> {
        let pass = || spec.name.clone();
        let mut bindings = Bindings::default();
        // Reads come first, so that a pass may read a name and create the next picture under it.
        for (name, access) in &spec.uses {
            if matches!(access, Access::Create(_) | Access::Write) {
                continue;
            }
            let Some(&life) = self.current.get(name) else {
                if *access == Access::ReadIfWritten {
                    continue;
                }
                return Err(PlanError::NoWriter { pass: pass(), resource: name.clone() });
            };
            self.edges.push(Edge { from: self.lives[life].last_writer, to: index, resource: name.clone() });
            if *access != Access::DrawOn && self.lives[life].target.is_some() {
                let sampler = match *access {
                    Access::Read(Some(sampler)) => sampler.into(),
                    _ => format!("u_{}", name.replace('-', "_")).into(),
                };
                bindings.inputs.push((sampler, life));
            }
        }
        for (name, access) in &spec.uses {
            let life = match *access {
                Access::Read(_) | Access::ReadIfWritten => continue,
                Access::DrawOn => self.current[name],
                Access::Create(target) => self.begin(name, Some(target)),
                Access::Write => self.begin(name, None),
            };
            self.lives[life].last_writer = index;
            let Some(target) = self.lives[life].target else { continue };
            if bindings.inputs.iter().any(|&(_, input)| input == life) {
                return Err(PlanError::ReadsOwnTarget { pass: pass(), resource: name.clone() });
            }
            let attachment = if target.format == Format::Depth { &mut bindings.depth } else { &mut bindings.color };
            if attachment.replace(life).is_some() {
                return Err(PlanError::TooManyTargets { pass: pass() });
            }
        }
        let shape = |life: Option<usize>| self.lives[life?].target.map(|target| (target.size, target.samples));
        if shape(bindings.color).zip(shape(bindings.depth)).is_some_and(|(color, depth)| color != depth) {
            return Err(PlanError::MismatchedTargets { pass: pass() });
        }
        if spec.stage == Stage::Overlay
            && let Some(life) = bindings.lives().next()
        {
            let resource = self.current.iter().find(|&(_, &current)| current == life).map(|(name, _)| name.clone());
            return Err(PlanError::OverlayUsesTarget { pass: pass(), resource: resource.unwrap_or_default() });
        }
        Ok(bindings)
    }

    fn begin(&mut self, name: &Name, target: Option<Target>) -> usize {
        self.lives.push(Life { target, last_writer: 0 });
        self.current.insert(name.clone(), self.lives.len() - 1);
        self.lives.len() - 1
    }
}

impl Plan {
    /// Plans `passes`, which are already in stage order. The result is the last picture named [`COLOR`].
    pub fn new(passes: Vec<PassSpec>) -> Result<Self, PlanError> {
        let mut tracer = Tracer::default();
        let mut bindings = Vec::new();
        for (index, spec) in passes.iter().enumerate() {
            if passes[..index].iter().any(|earlier| earlier.name == spec.name) {
                return Err(PlanError::RepeatedName { pass: spec.name.clone() });
            }
            bindings.push(tracer.trace(index, spec)?);
        }
        let Tracer { lives, current, edges } = tracer;
        let picture = current.get(COLOR).copied();

        let mut needed: Vec<bool> = passes.iter().map(|spec| spec.keep || spec.stage == Stage::Overlay).collect();
        if let Some(picture) = picture {
            needed[lives[picture].last_writer] = true;
        }
        // Edges are sorted by their later end, so one backward sweep reaches every ancestor.
        for edge in edges.iter().rev() {
            needed[edge.from] |= needed[edge.to];
        }
        let running: Vec<_> = bindings.into_iter().enumerate().filter(|(index, _)| needed[*index]).collect();

        let mut last_use = vec![0; lives.len()];
        for (index, bindings) in &running {
            // What is made once for a view must outlast every eye.
            let end = if passes[*index].stage == Stage::Prepare { usize::MAX } else { *index };
            bindings.lives().for_each(|life| last_use[life] = last_use[life].max(end));
        }
        let mut slots = vec![None; lives.len()];
        let enlarges = picture.is_some_and(|picture| lives[picture].target == Some(Target::ENLARGED));
        if let Some(picture) = picture {
            last_use[picture] = usize::MAX;
            let needs_texture = running.iter().any(|(_, bindings)| {
                bindings.inputs.iter().any(|&(_, life)| life == picture)
                    || (bindings.color == Some(picture) && bindings.depth.is_some())
            });
            if (enlarges || lives[picture].target == Some(Target::DISPLAY)) && !needs_texture {
                slots[picture] = Some(Slot::Output);
            }
        }

        let mut pool: Vec<(Target, usize)> = Vec::new();
        for (index, bindings) in &running {
            for life in bindings.lives() {
                let (None, Some(target)) = (slots[life], lives[life].target) else { continue };
                let free = pool.iter().position(|&(pooled, busy_until)| pooled == target && busy_until < *index);
                let entry = free.unwrap_or_else(|| {
                    pool.push((target, 0));
                    pool.len() - 1
                });
                pool[entry].1 = last_use[life];
                slots[life] = Some(Slot::Pooled(entry));
            }
        }

        let pooled = |life: usize| match slots[life] {
            Some(Slot::Pooled(entry)) => Some(entry),
            _ => None,
        };
        let steps = running.into_iter().map(|(pass, bindings)| Step {
            pass,
            inputs: bindings.inputs.into_iter().filter_map(|(name, life)| Some((name, pooled(life)?))).collect(),
            color: bindings.color.and_then(|life| slots[life]),
            depth: bindings.depth.and_then(|life| slots[life]),
        });
        Ok(Self {
            steps: steps.collect(),
            pool: pool.into_iter().map(|(target, _)| target).collect(),
            picture: picture.and_then(pooled),
            enlarges,
            passes,
            edges,
        })
    }

    /// The plan in Graphviz's language. Dropped passes are dashed.
    pub fn graphviz(&self) -> String {
        let mut lines = vec!["digraph frame {".to_owned(), "    node [shape=box];".to_owned()];
        for (index, spec) in self.passes.iter().enumerate() {
            let style = if self.steps.iter().any(|step| step.pass == index) { "solid" } else { "dashed" };
            lines.push(format!("    {:?} [style={style}];", spec.name));
        }
        for Edge { from, to, resource } in &self.edges {
            lines.push(format!(
                "    {:?} -> {:?} [label={resource:?}];",
                self.passes[*from].name, self.passes[*to].name
            ));
        }
        lines.join("\n") + "\n}\n"
    }
}
