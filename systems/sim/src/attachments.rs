//! The rows that an entity was built from, and the one path by which they change.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Reader, Severity, Value, ValueError};

use crate::{Row, Sim, State, StateHasher};

/// One manifest row that was applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attachment {
    /// The type, spelt as its handler spells it.
    pub kind: Arc<str>,
    /// The fields, as written.
    pub data: Value,
    /// The folder that its paths start from, relative to the game's root.
    pub folder: Arc<str>,
    /// What its handler stored to find the live object; null if there is none.
    pub handle: Value,
}

/// An entity's rows, in the order applied. Changed only by [`Sim::attach`], [`Sim::detach`] and loading.
#[derive(Clone, Debug)]
pub struct Attachments(Arc<(Vec<Attachment>, u64)>);

impl Attachments {
    fn new(rows: Vec<Attachment>) -> Self {
        let digest = StateHasher::digest(&rows);
        Self(Arc::new((rows, digest)))
    }

    /// Every row.
    pub fn rows(&self) -> &[Attachment] {
        &self.0.0
    }

    /// The rows of one type, in any case.
    pub fn of_type(&self, kind: &str) -> impl Iterator<Item = &Attachment> {
        self.rows().iter().filter(move |row| row.kind.eq_ignore_ascii_case(kind))
    }
}

impl Default for Attachments {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl State for Attachments {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.1);
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(self.rows())
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read(value).map(Self::new)
    }
}

/// All of one entity's rows for one handler, which is named by its place in the table.
struct Group {
    handler: usize,
    entity: Entity,
    rows: Vec<Row>,
}

impl Sim {
    /// The entity's rows; none if it has none or is gone.
    pub fn attachments(&self, entity: Entity) -> Attachments {
        self.get(entity).unwrap_or_default()
    }

    /// Lets every handler read a level's `scene` block.
    #[doc(hidden)]
    pub fn configure_scene(&mut self, scene: &Row) {
        let registry = self.registry.clone();
        registry.handlers.table.iter().for_each(|entry| entry.handler.configure(self, scene));
    }

    /// Loads rows: each entity's in turn, handler by handler, and then a second pass over them all.
    /// Problems are reported, and a row of an unknown type is only a warning.
    #[doc(hidden)]
    pub fn apply_rows(&mut self, entities: impl IntoIterator<Item = (Entity, Vec<Row>)>) {
        let mut groups = Vec::new();
        for (entity, rows) in entities {
            let first = groups.len();
            for mut row in rows {
                row.entity = entity;
                match self.assign_handler(&mut row) {
                    Ok(handler) => match groups[first..].iter_mut().find(|group: &&mut Group| group.handler == handler)
                    {
                        Some(group) => group.rows.push(row),
                        None => groups.push(Group { handler, entity, rows: vec![row] }),
                    },
                    Err(unknown) => row.report(self, "type", unknown.with_severity(Severity::Warning)),
                }
            }
            groups[first..].sort_by_key(|group| group.handler);
        }
        self.run_handlers(groups);
    }

    /// Adds a row to a living entity, with its live object. Paths in `data` are relative to the game's root.
    pub fn attach(&mut self, entity: Entity, kind: &str, data: Value) -> Result<(), Diagnostic> {
        self.attach_row(entity, Row::new(kind, data))
    }

    /// Like [`attach`](Self::attach), for a row with its own folder or origin.
    #[doc(hidden)]
    pub fn attach_row(&mut self, entity: Entity, mut row: Row) -> Result<(), Diagnostic> {
        row.entity = entity;
        let handler = self.assign_handler(&mut row)?;
        self.check_changeable(entity, handler, row.kind())?;
        let (kind, mark) = (row.attachment.kind.clone(), self.output_mark());
        if self.run_handlers(vec![Group { handler, entity, rows: vec![row] }]) {
            return Ok(());
        }
        // Why the row was refused belongs to the caller, who knows the place that asked for it.
        let reason = self.withdraw_diagnostic_since(mark).map(|reason| reason.with_severity(Severity::Error));
        Err(reason.unwrap_or_else(|| Diagnostic::error(format!("the {kind} row was not applied"))))
    }

    /// Adds a row whose live object its handler has made already, and so calls no handler. `kind` is spelt as the
    /// handler spells it.
    #[doc(hidden)]
    pub fn attach_applied(&mut self, entity: Entity, kind: Arc<str>, data: Value, folder: Arc<str>, handle: Value) {
        let row = Attachment { kind, data, folder, handle };
        let rows = match self.world.query_one_mut::<&Attachments>(entity) {
            Ok(earlier) => earlier.rows().iter().cloned().chain([row]).collect(),
            Err(_) => vec![row],
        };
        self.write_attachments(entity, rows);
    }

    /// Removes the row at `index` of [`attachments`](Self::attachments), and frees its live object.
    pub fn detach(&mut self, entity: Entity, index: usize) -> Result<Attachment, Diagnostic> {
        let mut rows = self.attachments(entity).rows().to_vec();
        if index >= rows.len() {
            return Err(Diagnostic::error(format!("entity {} has no row {index}", self.label(entity))));
        }
        let removed = rows.remove(index);
        let handler = self.handler_of(&removed);
        handler.map_or(Ok(()), |handler| self.check_changeable(entity, handler, &removed.kind))?;
        self.write_attachments(entity, rows);
        if let Some(handler) = handler {
            self.registry.handlers.table[handler].handler.clone().remove(self, entity, &removed);
            self.run_handlers(vec![Group { handler, entity, rows: Vec::new() }]);
        }
        Ok(removed)
    }

    /// Detaches the row at `index`, and attaches one with these fields in its place. If that fails, the old one returns.
    pub fn replace_row(&mut self, entity: Entity, index: usize, data: Value) -> Result<(), Diagnostic> {
        let old = self.detach(entity, index)?;
        let row = |data| Row::new(&old.kind, data).in_folder(old.folder.clone());
        let outcome = self.attach_row(entity, row(data));
        if outcome.is_err() {
            self.attach_row(entity, row(old.data.clone()))?;
        }
        let mut rows = self.attachments(entity).rows().to_vec();
        if let Some((handler, last)) = self.handler_of(&old).zip(rows.iter().rposition(|row| row.kind == old.kind)) {
            let new = rows.remove(last);
            rows.insert(index.min(rows.len()), new);
            self.write_attachments(entity, rows);
            self.run_handlers(vec![Group { handler, entity, rows: Vec::new() }]);
        }
        outcome
    }

    /// Removes the entity's first row of a type, and says whether there was one.
    pub fn detach_first(&mut self, entity: Entity, kind: &str) -> Result<bool, Diagnostic> {
        let index = self.attachments(entity).rows().iter().position(|row| row.kind.eq_ignore_ascii_case(kind));
        index.map_or(Ok(false), |index| self.detach(entity, index).map(|_| true))
    }

    /// Frees every row of an entity that is going, the last first.
    pub(crate) fn free_attachments(&mut self, entity: Entity) {
        let Some(attachments) = self.get::<Attachments>(entity) else { return };
        for row in attachments.rows().iter().rev() {
            if let Some(handler) = self.handler_of(row) {
                self.registry.handlers.table[handler].handler.clone().remove(self, entity, row);
            }
        }
    }

    /// Returns whether any new row was kept.
    fn run_handlers(&mut self, mut groups: Vec<Group>) -> bool {
        let registry = self.registry.clone();
        let table = &registry.handlers.table;
        for group in &mut groups {
            group.rows.splice(..0, self.rows_for(group.entity, group.handler));
            if !group.rows.is_empty() {
                table[group.handler].handler.apply(self, group.entity, &mut group.rows);
                self.commit(group);
            }
        }
        groups.sort_by_key(|group| group.handler);
        for group in groups.iter_mut().filter(|group| !group.rows.is_empty()) {
            table[group.handler].handler.link(self, group.entity, &mut group.rows);
            self.commit(group);
        }
        let kept = groups.iter().flat_map(|group| &group.rows).any(Row::is_new);
        groups.dedup_by_key(|group| group.handler);
        groups.iter().for_each(|group| table[group.handler].handler.finish(self));
        kept
    }

    /// Makes the group's accepted rows the entity's rows for that handler, where the old ones stood.
    fn commit(&mut self, group: &mut Group) {
        group.rows.retain(|row| !row.is_rejected);
        let current = self.attachments(group.entity);
        let is_replaced = |row: &&Attachment| self.handler_of(row) == Some(group.handler);
        if current.rows().iter().filter(is_replaced).eq(group.rows.iter().map(|row| &row.attachment)) {
            return;
        }
        let place = current.rows().iter().take_while(|row| !is_replaced(row)).count();
        let mut rows: Vec<Attachment> = current.rows().iter().filter(|row| !is_replaced(row)).cloned().collect();
        rows.splice(place..place, group.rows.iter().map(|row| row.attachment.clone()));
        self.write_attachments(group.entity, rows);
    }

    fn write_attachments(&mut self, entity: Entity, rows: Vec<Attachment>) {
        // A handler may have despawned the entity.
        let _ = self.world.insert_one(entity, Attachments::new(rows));
    }

    fn rows_for(&self, entity: Entity, handler: usize) -> Vec<Row> {
        let Ok(attachments) = self.world.get::<&Attachments>(entity) else { return Vec::new() };
        let own = attachments.rows().iter().filter(|row| self.handler_of(row) == Some(handler));
        own.map(|row| Row::existing(entity, row.clone())).collect()
    }

    fn handler_of(&self, row: &Attachment) -> Option<usize> {
        self.registry.handlers.find_exact(&row.kind)
    }

    fn assign_handler(&self, row: &mut Row) -> Result<usize, Diagnostic> {
        let (handler, kind) = self.registry.handlers.find(&self.registry, row.kind()).ok_or_else(|| {
            let help = match tickstone_data::did_you_mean(row.kind(), self.registry.row_types()) {
                Some(near) => format!("did you mean \"{near}\"?"),
                None => format!("a game adds a type of its own with `.component::<T>(\"{}\")`", row.kind()),
            };
            Diagnostic::error(format!("unknown component type \"{}\"", row.kind())).help(help)
        })?;
        row.attachment.kind = kind.clone();
        Ok(handler)
    }

    fn check_changeable(&self, entity: Entity, handler: usize, kind: &str) -> Result<(), Diagnostic> {
        if !self.is_alive(entity) {
            return Err(Diagnostic::error(format!("entity {} has been destroyed", self.label(entity))));
        }
        if !self.registry.handlers.table[handler].handler.changes_at_run_time() {
            let problem = Diagnostic::error(format!("{kind} rows cannot be added or removed while the game runs"));
            return Err(problem.help("put the row in the level, or in an assembly"));
        }
        Ok(())
    }
}
