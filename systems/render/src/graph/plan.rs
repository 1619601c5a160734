//! Decides which of the declared passes run, and which textures they share. It makes no GL calls.

use super::dependencies::{Dependencies, Edge};
use super::error::PlanError;
use super::spec::{COLOR, Name, PassSpec, Stage, Target};

/// Where a target's pixels live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetSlot {
    /// In the view's own part of the output, which saves copying the last picture there.
    Output,
    /// In this entry of [`Plan::pool`].
    Pooled(usize),
}

impl TargetSlot {
    fn pool_entry(self) -> Option<usize> {
        match self {
            Self::Output => None,
            Self::Pooled(entry) => Some(entry),
        }
    }
}

/// A pass that runs, with its targets.
#[derive(Debug)]
pub(crate) struct PlannedPass {
    /// Index among the declared passes.
    pub pass: usize,
    /// The sampler uniform and pool entry of each target that it reads.
    pub inputs: Vec<(Name, usize)>,
    pub color: Option<TargetSlot>,
    pub depth: Option<TargetSlot>,
}

/// A compiled graph.
#[derive(Debug)]
pub(crate) struct Plan {
    pub passes: Vec<PassSpec>,
    pub steps: Vec<PlannedPass>,
    /// The textures needed. Targets whose lifetimes do not overlap share one.
    pub pool: Vec<Target>,
    /// The pool entry that must still be copied to the output after the last step.
    pub picture: Option<usize>,
    /// Whether the last picture has the size of the view, whatever that of the scene.
    pub enlarges: bool,
    edges: Vec<Edge>,
}

impl Plan {
    /// Plans `passes`, which are already in stage order. The result is the last picture named [`COLOR`].
    pub fn new(passes: Vec<PassSpec>) -> Result<Self, PlanError> {
        let dependencies = Dependencies::new(&passes)?;
        let picture = dependencies.latest.get(COLOR).copied();
        let running = needed_passes(&passes, &dependencies, picture);
        let mut last_use = last_uses(&passes, &dependencies, &running);

        // The slot of each version. Only the picture can get the output.
        let mut slots = vec![None; dependencies.versions.len()];
        let mut enlarges = false;
        if let Some(picture) = picture {
            last_use[picture] = usize::MAX;
            let target = dependencies.versions[picture].target;
            enlarges = target == Some(Target::ENLARGED);
            let is_finished = enlarges || target == Some(Target::DISPLAY);
            if is_finished && !needs_texture(&dependencies, &running, picture) {
                slots[picture] = Some(TargetSlot::Output);
            }
        }
        let pool = assign_textures(&dependencies, &running, &last_use, &mut slots);

        let mut steps = Vec::new();
        for pass in running {
            let bindings = &dependencies.bindings[pass];
            let mut inputs = Vec::new();
            for (sampler, version) in &bindings.inputs {
                if let Some(TargetSlot::Pooled(entry)) = slots[*version] {
                    inputs.push((sampler.clone(), entry));
                }
            }
            let color = bindings.color.and_then(|version| slots[version]);
            let depth = bindings.depth.and_then(|version| slots[version]);
            steps.push(PlannedPass { pass, inputs, color, depth });
        }

        let picture = picture.and_then(|version| slots[version]?.pool_entry());
        Ok(Self { passes, steps, pool, picture, enlarges, edges: dependencies.edges })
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

/// The indices of the passes that run: overlays, kept passes, the picture's last writer, and all that those depend on.
fn needed_passes(passes: &[PassSpec], dependencies: &Dependencies, picture: Option<usize>) -> Vec<usize> {
    let mut needed: Vec<bool> = passes.iter().map(|spec| spec.keep || spec.stage == Stage::Overlay).collect();
    if let Some(picture) = picture {
        needed[dependencies.versions[picture].last_writer] = true;
    }
    // Edges are sorted by their later end, so one backward sweep reaches every ancestor.
    for edge in dependencies.edges.iter().rev() {
        needed[edge.from] |= needed[edge.to];
    }
    (0..passes.len()).filter(|&index| needed[index]).collect()
}

/// For each version, the index of the last running pass that needs its pixels.
fn last_uses(passes: &[PassSpec], dependencies: &Dependencies, running: &[usize]) -> Vec<usize> {
    let mut last_use = vec![0; dependencies.versions.len()];
    for &pass in running {
        // What is prepared once for a view must outlast every eye.
        let end = if passes[pass].stage == Stage::Prepare { usize::MAX } else { pass };
        for version in dependencies.bindings[pass].versions() {
            last_use[version] = last_use[version].max(end);
        }
    }
    last_use
}

/// Whether a version cannot live in the output, which can be neither sampled nor paired with a pooled depth target.
fn needs_texture(dependencies: &Dependencies, running: &[usize], version: usize) -> bool {
    running.iter().any(|&pass| {
        let bindings = &dependencies.bindings[pass];
        bindings.reads(version) || (bindings.color == Some(version) && bindings.depth.is_some())
    })
}

/// Gives a pool entry to each version that is used and has no slot yet. Returns the pool.
fn assign_textures(
    dependencies: &Dependencies,
    running: &[usize],
    last_use: &[usize],
    slots: &mut [Option<TargetSlot>],
) -> Vec<Target> {
    let mut pool: Vec<Target> = Vec::new();
    let mut busy_until: Vec<usize> = Vec::new();
    for &pass in running {
        for version in dependencies.bindings[pass].versions() {
            if slots[version].is_some() {
                continue;
            }
            let Some(target) = dependencies.versions[version].target else { continue };

            // An entry is free only after its last use, so a pass never draws into a texture that it also reads.
            let free = (0..pool.len()).find(|&entry| pool[entry] == target && busy_until[entry] < pass);
            let entry = match free {
                Some(entry) => entry,
                None => {
                    pool.push(target);
                    busy_until.push(0);
                    pool.len() - 1
                }
            };
            busy_until[entry] = last_use[version];
            slots[version] = Some(TargetSlot::Pooled(entry));
        }
    }
    pool
}
