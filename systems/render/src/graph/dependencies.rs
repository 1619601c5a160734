//! Follows resource names through the passes, to find what each pass binds and which passes it depends on.

use std::collections::BTreeMap;

use super::error::PlanError;
use super::spec::{Access, Format, Name, PassSpec, Stage, Target};

/// Says that the pass `to` needs what the earlier pass `from` wrote.
#[derive(Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub resource: Name,
}

/// One version of a resource. Each pass that creates or writes a name starts a new version of it.
pub(super) struct Version {
    /// `None` for something that a feature owns.
    pub target: Option<Target>,
    pub last_writer: usize,
}

/// The targets of one pass, as indices into [`Dependencies::versions`].
#[derive(Default)]
pub(super) struct Bindings {
    /// Each with the name of its sampler uniform.
    pub inputs: Vec<(Name, usize)>,
    pub color: Option<usize>,
    pub depth: Option<usize>,
}

impl Bindings {
    pub fn versions(&self) -> Vec<usize> {
        let mut versions: Vec<_> = self.inputs.iter().map(|(_, version)| *version).collect();
        if let Some(color) = self.color {
            versions.push(color);
        }
        if let Some(depth) = self.depth {
            versions.push(depth);
        }
        versions
    }

    pub fn reads(&self, version: usize) -> bool {
        self.inputs.iter().any(|&(_, input)| input == version)
    }
}

#[derive(Default)]
pub(super) struct Dependencies {
    pub versions: Vec<Version>,
    /// The newest version of each name.
    pub latest: BTreeMap<Name, usize>,
    /// In the order of their `to` passes.
    pub edges: Vec<Edge>,
    /// One for each pass.
    pub bindings: Vec<Bindings>,
}

impl Dependencies {
    pub fn new(passes: &[PassSpec]) -> Result<Self, PlanError> {
        let mut dependencies = Self::default();
        for (index, spec) in passes.iter().enumerate() {
            if passes[..index].iter().any(|earlier| earlier.name == spec.name) {
                return Err(PlanError::RepeatedName { pass: spec.name.clone() });
            }
            // Reads come first, so that a pass may read a name and create the next picture under it.
            let mut bindings = Bindings::default();
            dependencies.bind_reads(index, spec, &mut bindings)?;
            dependencies.bind_writes(index, spec, &mut bindings)?;
            dependencies.check_bindings(spec, &bindings)?;
            dependencies.bindings.push(bindings);
        }
        Ok(dependencies)
    }

    fn bind_reads(&mut self, index: usize, spec: &PassSpec, bindings: &mut Bindings) -> Result<(), PlanError> {
        for (name, access) in &spec.uses {
            if matches!(access, Access::Create(_) | Access::Write) {
                continue;
            }
            let Some(&version) = self.latest.get(name) else {
                if *access == Access::ReadIfWritten {
                    continue;
                }
                return Err(PlanError::NoWriter { pass: spec.name.clone(), resource: name.clone() });
            };

            // Drawing on a target depends on what is already there too, but needs no sampler.
            self.edges.push(Edge { from: self.versions[version].last_writer, to: index, resource: name.clone() });
            if *access != Access::DrawOn && self.versions[version].target.is_some() {
                let sampler = match *access {
                    Access::Read(Some(sampler)) => sampler.into(),
                    _ => format!("u_{}", name.replace('-', "_")).into(),
                };
                bindings.inputs.push((sampler, version));
            }
        }
        Ok(())
    }

    fn bind_writes(&mut self, index: usize, spec: &PassSpec, bindings: &mut Bindings) -> Result<(), PlanError> {
        for (name, access) in &spec.uses {
            let version = match *access {
                Access::Read(_) | Access::ReadIfWritten => continue,
                // `bind_reads` has checked that the name exists.
                Access::DrawOn => self.latest[name],
                Access::Create(target) => self.add_version(name, Some(target)),
                Access::Write => self.add_version(name, None),
            };
            self.versions[version].last_writer = index;

            let Some(target) = self.versions[version].target else { continue };
            if bindings.reads(version) {
                return Err(PlanError::ReadsOwnTarget { pass: spec.name.clone(), resource: name.clone() });
            }
            let attachment = if target.format == Format::Depth { &mut bindings.depth } else { &mut bindings.color };
            if attachment.is_some() {
                return Err(PlanError::TooManyTargets { pass: spec.name.clone() });
            }
            *attachment = Some(version);
        }
        Ok(())
    }

    fn check_bindings(&self, spec: &PassSpec, bindings: &Bindings) -> Result<(), PlanError> {
        if let Some(color) = bindings.color.and_then(|version| self.versions[version].target)
            && let Some(depth) = bindings.depth.and_then(|version| self.versions[version].target)
            && (color.size != depth.size || color.samples != depth.samples)
        {
            return Err(PlanError::MismatchedTargets { pass: spec.name.clone() });
        }
        if spec.stage == Stage::Overlay
            && let Some(&version) = bindings.versions().first()
        {
            let named = self.latest.iter().find(|&(_, &latest)| latest == version);
            let resource = named.map(|(name, _)| name.clone()).unwrap_or_default();
            return Err(PlanError::OverlayUsesTarget { pass: spec.name.clone(), resource });
        }
        Ok(())
    }

    fn add_version(&mut self, name: &Name, target: Option<Target>) -> usize {
        let version = self.versions.len();
        self.versions.push(Version { target, last_writer: 0 });
        self.latest.insert(name.clone(), version);
        version
    }
}
