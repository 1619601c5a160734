//! A level or an assembly with all its nested assemblies found: everything that a load will spawn.

use std::iter::successors;
use std::sync::Arc;

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim};

use super::limits::Tally;
use super::{Part, Plan, Sources, overrides};

/// How deeply assemblies may hold one another.
const MAX_NESTING: usize = 32;

/// The instances of one load. Each comes after the one that holds it.
#[derive(Clone)]
pub(crate) struct Staged {
    pub instances: Vec<Instance>,
    pub tally: Tally,
}

/// One use of a plan.
#[derive(Clone)]
pub(crate) struct Instance {
    pub plan: Arc<Plan>,
    /// The plan's parts, with this instance's overrides.
    pub parts: Vec<Arc<Part>>,
    /// The ASSEMBLY row that asked for it: indices of the instance, the part and the row.
    pub holder: Option<[usize; 3]>,
    /// Places in the overrides, and what is amiss there.
    pub complaints: Vec<(Row, Diagnostic)>,
}

/// Why nothing can be spawned. It takes a simulation to say where a row was written.
#[derive(Clone)]
pub(crate) struct Refusal {
    problem: Diagnostic,
    row: Option<Box<Row>>,
}

impl Staged {
    pub fn new(assets: &Assets, sources: &Sources, plan: Arc<Plan>, overrides: Option<Row>) -> Result<Self, Refusal> {
        let mut staged = Self { instances: Vec::new(), tally: Tally::default() };
        staged.add(plan, overrides, None)?;
        staged.add_nested(assets, sources, 0)?;
        Ok(staged)
    }

    /// The level or assembly that was asked for.
    pub fn top(&self) -> &Instance {
        &self.instances[0]
    }

    /// The rows of one type, in every instance.
    pub fn rows_of_type(&self, kind: &str) -> impl Iterator<Item = Row> {
        let parts = self.instances.iter().flat_map(|instance| &instance.parts);
        parts.flat_map(|part| part.rows.of_type(kind)).map(|(_, row)| row)
    }

    /// The manifests and models that the instances were planned from. Some may be repeated.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<str>> {
        let plans = self.instances.iter().map(|instance| &instance.plan);
        plans.flat_map(|plan| [&plan.path].into_iter().chain(plan.model.as_ref().map(|(file, _)| file)))
    }

    fn add(&mut self, plan: Arc<Plan>, overrides: Option<Row>, holder: Option<[usize; 3]>) -> Result<(), Diagnostic> {
        let mut parts = plan.parts.clone();
        let complaints = overrides.map_or_else(Vec::new, |overrides| overrides::apply(&mut parts, &overrides));
        let top = self.instances.first().map_or(&plan, |top| &top.plan);
        self.tally.add(parts.iter().map(|part| &**part)).map_err(|problem| problem.in_file(&top.path))?;
        self.instances.push(Instance { plan, parts, holder, complaints });
        Ok(())
    }

    /// Depth first, so that a cycle is met before it has multiplied.
    fn add_nested(&mut self, assets: &Assets, sources: &Sources, instance: usize) -> Result<(), Refusal> {
        for place in 0..self.instances[instance].parts.len() {
            let part = self.instances[instance].parts[place].clone();
            for (index, row) in part.rows.of_type("ASSEMBLY") {
                // The handler reports a row that names no file.
                let Some(name) = row.data().get("file").and_then(Value::as_str) else { continue };
                let path = sources.assembly_path(assets, row.folder(), name);
                self.check_nesting(instance, &path)
                    .and_then(|()| Plan::open(assets, sources, &path))
                    .and_then(|plan| self.add(plan, row.part("overrides"), Some([instance, place, index])))
                    .map_err(|problem| Refusal { problem, row: Some(Box::new(row.clone())) })?;
                self.add_nested(assets, sources, self.instances.len() - 1)?;
            }
        }
        Ok(())
    }

    fn check_nesting(&self, instance: usize, path: &str) -> Result<(), Diagnostic> {
        let holders = successors(Some(instance), |&instance| Some(self.instances[instance].holder?[0]));
        let mut chain: Vec<&str> = holders.map(|instance| &*self.instances[instance].plan.path).collect();
        if chain.contains(&path) {
            chain.reverse();
            let problem = Diagnostic::error(format!("a cycle of assemblies: {} -> {path}", chain.join(" -> ")));
            return Err(problem.help("remove one of these ASSEMBLY rows: an assembly cannot hold itself"));
        }
        if chain.len() > MAX_NESTING {
            let problem = Diagnostic::error(format!("assemblies are nested more than {MAX_NESTING} deep"));
            return Err(problem.help("put the inner ones' entities in the outer ones"));
        }
        Ok(())
    }
}

impl From<Diagnostic> for Refusal {
    fn from(problem: Diagnostic) -> Self {
        Self { problem, row: None }
    }
}

impl Refusal {
    pub fn located(&self, sim: &Sim) -> Diagnostic {
        self.row.as_ref().map_or_else(|| self.problem.clone(), |row| row.locate(sim, "file", self.problem.clone()))
    }
}
