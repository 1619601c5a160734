use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use tickstone_data::Value;

use crate::column::Column;
use crate::{Attachment, Registry, Row, Sim};

/// Turns manifest rows of some types into components and live objects.
///
/// Every entity of a load exists, with its transform, parent and identity, before any handler runs. Each row that is not
/// rejected becomes an [`Attachment`].
pub trait Handler: 'static {
    /// The `type`s that it takes. Manifests may write them in any case.
    fn types(&self) -> Vec<&str>;

    /// Applies all of one entity's rows of those types, in the order written. When a row is added or removed later,
    /// this is called again with all that the entity then has; see [`Row::is_new`].
    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]);

    /// The second pass, for what needs other entities' rows: it follows `apply` for the whole load, with the rows kept.
    fn link(&self, _sim: &mut Sim, _entity: Entity, _rows: &mut [Row]) {}

    /// Called once at the end of a load or a change in which this handler had rows, after every `link`.
    fn finish(&self, _sim: &mut Sim) {}

    /// Frees one row's live object, when it is detached or its entity is destroyed (and so is not alive).
    fn remove(&self, _sim: &mut Sim, _entity: Entity, _row: &Attachment) {}

    /// Reads what concerns it from a level's `scene` block, with [`Row::part`], before the level's rows are applied.
    fn configure(&self, _sim: &mut Sim, _scene: &Row) {}

    /// The files that a row will need, relative to its folder, so that they can be loaded ahead.
    fn files(&self, row: &Row) -> Vec<String> {
        row.data().get("file").and_then(Value::as_str).map(str::to_owned).into_iter().collect()
    }

    /// Whether rows may be added and removed after the entity has loaded.
    fn changes_at_run_time(&self) -> bool {
        true
    }
}

/// The order in which an entity's handlers run. Those of other types follow, in order of registration.
const ORDER: [&str; 21] = [
    "TAG",
    "MODEL",
    "VOXELS",
    "ASSEMBLY",
    "RENDERING_GROUP",
    "LAYER_MASK",
    "COLLISION_LAYER",
    "COLLIDER",
    "RIGIDBODY",
    "CHARACTER",
    "SCRIPT",
    "ANIMATOR",
    "AUDIO",
    "CONSTRAINT",
    "GUI",
    "PARTICLE",
    "MSDF_TEXT",
    "REFLECTION_PROBE",
    "LOD",
    "GUI3D_",
    "CAMERA",
];

fn rank(kind: &str) -> usize {
    let listed = |known: &&str| *known == kind || (known.ends_with('_') && kind.starts_with(known));
    ORDER.iter().position(listed).unwrap_or(ORDER.len())
}

#[derive(Default)]
pub(crate) struct Handlers {
    /// In running order.
    pub(crate) table: Vec<Entry>,
}

pub(crate) struct Entry {
    pub(crate) handler: Rc<dyn Handler>,
    types: Vec<Arc<str>>,
    rank: usize,
    is_component: bool,
}

impl Handlers {
    pub(crate) fn add(&mut self, handler: Rc<dyn Handler>, is_component: bool) {
        let types: Vec<Arc<str>> = handler.types().into_iter().map(Arc::from).collect();
        for earlier in self.table.iter_mut().filter(|earlier| earlier.is_component || !is_component) {
            earlier.types.retain(|kind| !types.contains(kind));
        }
        let rank = types.iter().filter(|_| !is_component).map(|kind| rank(kind)).min().unwrap_or(ORDER.len());
        let place = self.table.partition_point(|entry| entry.rank <= rank);
        self.table.insert(place, Entry { handler, types, rank, is_component });
    }

    /// The place in the table of the handler that spells a type this way.
    pub(crate) fn find_exact(&self, kind: &Arc<str>) -> Option<usize> {
        self.table.iter().position(|entry| entry.types.contains(kind))
    }

    /// The place in the table of the handler for `kind`, and its own spelling. A handler proper comes before a
    /// component of the engine's, since `"type": "Camera"` means CAMERA; a game's component, spelt exactly, before both.
    pub(crate) fn find(&self, registry: &Registry, kind: &str) -> Option<(usize, &Arc<str>)> {
        let is_games = registry.is_games_component(kind);
        let all =
            self.table.iter().enumerate().flat_map(|(place, entry)| entry.types.iter().map(move |own| (place, own)));
        all.filter(|(_, own)| own.eq_ignore_ascii_case(kind)).min_by_key(|&(place, own)| {
            let is_exact = &**own == kind;
            (!(is_exact && is_games), self.table[place].is_component, !is_exact)
        })
    }
}

impl Registry {
    /// Every `type` that a manifest row may have, in the order that they are applied.
    #[doc(hidden)]
    pub fn row_types(&self) -> impl Iterator<Item = &str> {
        self.handlers.table.iter().flat_map(|entry| &entry.types).map(|kind| &**kind)
    }

    /// The files that `row` will need, relative to its folder.
    #[doc(hidden)]
    pub fn files_of(&self, row: &Row) -> Vec<String> {
        let Some((place, kind)) = self.handlers.find(self, row.kind()) else { return Vec::new() };
        let mut row = row.clone();
        row.attachment.kind = kind.clone();
        self.handlers.table[place].handler.files(&row)
    }
}

/// Loads a registered component from a row that bears its name.
pub(crate) struct ComponentRows {
    pub(crate) name: String,
    pub(crate) column: Rc<dyn Column>,
}

impl Handler for ComponentRows {
    fn types(&self) -> Vec<&str> {
        vec![&self.name]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let only_old = rows.iter().all(|row| !row.is_new());
        for row in rows.iter_mut().filter(|row| only_old || row.is_new()) {
            let loaded = row.parse_with(sim, |data, reader| {
                let load = |value| self.column.load(std::slice::from_ref(value), reader);
                // A component with no named fields, such as `Health(f32)`, is written `{"type": "Health", "value": 3}`.
                load(data).or_else(|error| data.get("value").and_then(|value| load(value).ok()).ok_or(error))
            });
            if let Some(loaded) = loaded {
                self.column.set(&mut sim.world, entity, loaded);
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            self.column.remove(&mut sim.world, entity);
        }
    }

    fn files(&self, _: &Row) -> Vec<String> {
        Vec::new()
    }
}
