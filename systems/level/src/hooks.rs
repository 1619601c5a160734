//! How the crates above this one take part in a load, without this crate knowing their types.

use std::rc::Rc;

use tickstone_assets::Bounds;
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachments, Registry, Row, Sim};

/// A service: everything that the functions of this file have been given.
#[derive(Clone, Default)]
pub(crate) struct LevelHooks {
    pub checks: Vec<fn(&Sim) -> Vec<Diagnostic>>,
    pub measures: Vec<fn(&Sim) -> Option<Bounds>>,
    pub source_row_types: Vec<&'static str>,
    mesh_hiders: Vec<fn(&Attachments) -> bool>,
    tolerated_errors: Vec<fn(&Diagnostic) -> bool>,
    pub row_filter: Option<fn(&Row) -> bool>,
}

impl LevelHooks {
    pub fn of(registry: &Registry) -> Rc<Self> {
        registry.try_service().unwrap_or_default()
    }

    /// Whether an entity with these rows has its meshes hidden.
    pub fn hides_meshes(&self, rows: &Attachments) -> bool {
        self.mesh_hiders.iter().any(|hides| hides(rows))
    }

    /// Whether a load goes on after this error.
    pub fn tolerates(&self, error: &Diagnostic) -> bool {
        self.tolerated_errors.iter().any(|is_tolerated| is_tolerated(error))
    }
}

/// Makes sure that the service exists, so that looking it up never allocates. Hooks that were added earlier are kept.
pub(crate) fn register(registry: &mut Registry) {
    edit_hooks(registry, |_| {});
}

/// Has [`check_level`](crate::check_level) also report what `check` finds in the loaded level.
pub fn add_check(registry: &mut Registry, check: fn(&Sim) -> Vec<Diagnostic>) {
    edit_hooks(registry, |hooks| hooks.checks.push(check));
}

/// Tells [`scene_bounds`](crate::scene_bounds) of something visible that is not a mesh. `measure` gives its world box.
pub fn add_bounds(registry: &mut Registry, measure: fn(&Sim) -> Option<Bounds>) {
    edit_hooks(registry, |hooks| hooks.measures.push(measure));
}

/// Counts the files that rows of this type name among the scene's sources, so that saving one restarts the scene.
/// Files in an asset format, such as textures, are left out, because they can be reloaded without a restart.
pub fn add_source_rows(registry: &mut Registry, row_type: &'static str) {
    edit_hooks(registry, |hooks| hooks.source_row_types.push(row_type));
}

/// Has a load stop an entity's meshes from being drawn if `is_hidden` accepts the entity's rows.
pub fn hide_meshes_when(registry: &mut Registry, is_hidden: fn(&Attachments) -> bool) {
    edit_hooks(registry, |hooks| hooks.mesh_hiders.push(is_hidden));
}

/// Lets a load go on after an error that `is_tolerated` accepts. The error is still reported.
pub fn tolerate_errors(registry: &mut Registry, is_tolerated: fn(&Diagnostic) -> bool) {
    edit_hooks(registry, |hooks| hooks.tolerated_errors.push(is_tolerated));
}

/// Has a load leave out every row that `is_kept` does not accept.
pub fn keep_only_rows(registry: &mut Registry, is_kept: fn(&Row) -> bool) {
    edit_hooks(registry, |hooks| hooks.row_filter = Some(is_kept));
}

/// A registered service is shared and cannot be changed, so it is replaced with a changed copy.
fn edit_hooks(registry: &mut Registry, change: impl FnOnce(&mut LevelHooks)) {
    let mut hooks = Rc::unwrap_or_clone(LevelHooks::of(registry));
    change(&mut hooks);
    registry.service(hooks);
}
