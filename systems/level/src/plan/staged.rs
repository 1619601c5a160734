//! Expanding nested assemblies, to list everything that one load will spawn.

use std::sync::Arc;

use tickstone_assets::{Assets, gate};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim};

use super::entity::PlannedEntity;
use super::file::Plan;
use super::limits::LoadSize;
use super::overrides::{OverrideProblem, apply_overrides};
use super::paths::path_from_root;
use super::sources::LevelSources;
use crate::row_types::ASSEMBLY;

/// How deeply assemblies may hold one another.
const MAX_NESTING: usize = 32;

/// A level or an assembly with all the assemblies in it, ready to be committed.
#[derive(Clone)]
pub(crate) struct StagedLoad {
    /// The first is the one that was asked for. Each of the others comes after the one that holds it.
    pub instances: Vec<PlanInstance>,
    pub size: LoadSize,
}

/// One use of a plan.
#[derive(Clone)]
pub(crate) struct PlanInstance {
    pub plan: Arc<Plan>,
    /// The plan's entities, with this instance's overrides applied.
    pub entities: Vec<Arc<PlannedEntity>>,
    /// The ASSEMBLY row that asked for it. The first instance has none.
    pub holder: Option<RowAddress>,
    pub override_problems: Vec<OverrideProblem>,
}

/// The indices that lead to one row of a [`StagedLoad`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowAddress {
    pub instance: usize,
    pub entity: usize,
    pub row: usize,
}

/// Why a load cannot be staged.
#[derive(Clone)]
pub(crate) struct StagingError {
    problem: Diagnostic,
    /// The ASSEMBLY row at fault, if any. Locating it needs the simulation, which a worker thread does not have.
    row: Option<Box<Row>>,
}

impl StagedLoad {
    pub fn new(
        assets: &Assets,
        sources: &LevelSources,
        plan: Arc<Plan>,
        overrides: Option<Row>,
    ) -> Result<Self, StagingError> {
        let mut staged = Self { instances: Vec::new(), size: LoadSize::default() };
        staged.add_instance(plan, overrides, None)?;
        staged.expand_assemblies(assets, sources, 0)?;
        Ok(staged)
    }

    /// The plan of the level or assembly that was asked for.
    pub fn top_plan(&self) -> &Plan {
        &self.instances[0].plan
    }

    /// The rows of one type, in every instance. They are built one entity at a time, as there may be very many.
    pub fn rows_of_type(&self, row_type: &str) -> impl Iterator<Item = Row> {
        let entities = self.instances.iter().flat_map(|instance| &instance.entities);
        entities.flat_map(|entity| entity.rows.of_type(row_type)).map(|(_, row)| row)
    }

    fn add_instance(
        &mut self,
        plan: Arc<Plan>,
        overrides: Option<Row>,
        holder: Option<RowAddress>,
    ) -> Result<(), Diagnostic> {
        let mut entities = plan.entities.clone();
        let override_problems = match overrides {
            Some(overrides) => apply_overrides(&mut entities, &overrides),
            None => Vec::new(),
        };

        // The limits are on the whole load, so the error names the file that was asked for.
        if let Err(problem) = self.size.add(&entities) {
            let top = self.instances.first().map_or(&plan, |first| &first.plan);
            return Err(problem.in_file(&top.path));
        }
        self.instances.push(PlanInstance { plan, entities, holder, override_problems });
        Ok(())
    }

    /// Adds an instance for each ASSEMBLY row of `instance`. It goes depth first, to meet a cycle before it multiplies.
    fn expand_assemblies(
        &mut self,
        assets: &Assets,
        sources: &LevelSources,
        instance: usize,
    ) -> Result<(), StagingError> {
        for entity in 0..self.instances[instance].entities.len() {
            let rows = self.instances[instance].entities[entity].rows.of_type(ASSEMBLY);
            for (index, row) in rows {
                // A row that names no file is reported later, by its handler.
                let Some(name) = row.data().get("file").and_then(Value::as_str) else { continue };
                let holder = RowAddress { instance, entity, row: index };

                if let Err(problem) = self.add_nested(assets, sources, name, &row, holder) {
                    return Err(StagingError { problem, row: Some(Box::new(row)) });
                }
                self.expand_assemblies(assets, sources, self.instances.len() - 1)?;
            }
        }
        Ok(())
    }

    fn add_nested(
        &mut self,
        assets: &Assets,
        sources: &LevelSources,
        name: &str,
        row: &Row,
        holder: RowAddress,
    ) -> Result<(), Diagnostic> {
        if let Some(reach) = row.reach() {
            let written = path_from_root(row.folder(), name);
            gate::check_search_in(assets, reach, &written, &|assets| sources.search(assets, &written))?;
        }
        let path = sources.assembly_path(assets, row.folder(), name);
        self.check_nesting(holder.instance, &path)?;
        let plan = Plan::open(assets, sources, &path)?;
        self.add_instance(plan, row.part("overrides"), Some(holder))
    }

    /// Checks that `instance` may hold the assembly at `path`.
    fn check_nesting(&self, instance: usize, path: &str) -> Result<(), Diagnostic> {
        let mut chain: Vec<&str> = Vec::new();
        let mut next = Some(instance);
        while let Some(index) = next {
            chain.push(&self.instances[index].plan.path);
            next = self.instances[index].holder.map(|holder| holder.instance);
        }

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

impl From<Diagnostic> for StagingError {
    fn from(problem: Diagnostic) -> Self {
        Self { problem, row: None }
    }
}

impl StagingError {
    /// The error, pointing at the row that caused it if there is one.
    pub fn into_diagnostic(self, sim: &Sim) -> Diagnostic {
        match self.row {
            Some(row) => row.locate(sim, "file", self.problem),
            None => self.problem,
        }
    }
}
