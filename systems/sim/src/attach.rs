//! Applying rows to entities and removing them: the one path by which an entity's [`Attachments`] change.

use std::sync::Arc;

use hecs::Entity;
use tickstone_data::{Diagnostic, Severity, Value, did_you_mean};

use crate::{Attachment, Attachments, Row, Sim, Work};

/// The memory of a row and of a typical live object, besides the row's fields.
const ROW_BYTES: usize = 512;

/// All of one entity's rows for one handler, which is named by its index in the table.
struct HandlerBatch {
    handler: usize,
    entity: Entity,
    rows: Vec<Row>,
}

impl Sim {
    /// The entity's rows; none if it has none or is gone.
    pub fn attachments(&self, entity: Entity) -> Attachments {
        let attachments: Attachments = self.get(entity).unwrap_or_default();
        self.charge(Work::Lookup, attachments.rows().len());
        attachments
    }

    /// Lets every handler read a level's `scene` block.
    #[doc(hidden)]
    pub fn configure_scene(&mut self, scene: &Row) {
        let registry = self.registry.clone();
        for entry in &registry.handlers.table {
            entry.handler.configure(self, scene);
        }
    }

    /// Loads rows: each entity's in turn, handler by handler, and then a second pass over them all.
    /// Problems are reported, and a row of an unknown type is only a warning.
    #[doc(hidden)]
    pub fn apply_rows(&mut self, entities: impl IntoIterator<Item = (Entity, Vec<Row>)>) {
        let mut batches = Vec::new();
        for (entity, rows) in entities {
            batches.append(&mut self.batch_by_handler(entity, rows));
        }
        self.run_handlers(batches);
    }

    /// Sorts one entity's rows into a batch for each handler, in the order that handlers run.
    fn batch_by_handler(&self, entity: Entity, rows: Vec<Row>) -> Vec<HandlerBatch> {
        let mut batches: Vec<HandlerBatch> = Vec::new();
        for mut row in rows {
            row.entity = entity;
            let handler = match self.assign_handler(&mut row) {
                Ok(handler) => handler,
                Err(unknown) => {
                    row.report(self, "type", unknown.with_severity(Severity::Warning));
                    continue;
                }
            };
            match batches.iter_mut().find(|batch| batch.handler == handler) {
                Some(batch) => batch.rows.push(row),
                None => batches.push(HandlerBatch { handler, entity, rows: vec![row] }),
            }
        }
        batches.sort_by_key(|batch| batch.handler);
        batches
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

        let kind = row.attachment.kind.clone();
        let mark = self.outbox.get_mut().mark();
        if self.run_handlers(vec![HandlerBatch { handler, entity, rows: vec![row] }]) {
            return Ok(());
        }
        // Why the row was refused belongs to the caller, who knows the place that asked for it.
        match self.outbox.get_mut().withdraw_last_diagnostic(mark) {
            Some(reason) => Err(reason.with_severity(Severity::Error)),
            None => Err(Diagnostic::error(format!("the {kind} row was not applied"))),
        }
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
        if let Some(handler) = handler {
            self.check_changeable(entity, handler, &removed.kind)?;
        }

        self.write_attachments(entity, rows);
        if let Some(handler) = handler {
            self.registry.handlers.table[handler].handler.clone().remove(self, entity, &removed);
            // The handler sees the rows that remain, since together they may make one live object.
            self.run_handlers(vec![HandlerBatch { handler, entity, rows: Vec::new() }]);
        }
        Ok(removed)
    }

    /// Detaches the row at `index`, and attaches one with these fields in its place. If that fails, the old one returns.
    pub fn replace_row(&mut self, entity: Entity, index: usize, data: Value) -> Result<(), Diagnostic> {
        let old = self.detach(entity, index)?;
        let row = |data| Row::new(&old.kind, data).in_folder(old.folder.clone());
        let attached = self.attach_row(entity, row(data));
        if attached.is_err() {
            self.attach_row(entity, row(old.data.clone()))?;
        }

        // Attaching put the row after the others of its type. Move it back to its place, as order matters to handlers.
        let mut rows = self.attachments(entity).rows().to_vec();
        if let Some(handler) = self.handler_of(&old)
            && let Some(last) = rows.iter().rposition(|row| row.kind == old.kind)
        {
            let new = rows.remove(last);
            rows.insert(index.min(rows.len()), new);
            self.write_attachments(entity, rows);
            self.run_handlers(vec![HandlerBatch { handler, entity, rows: Vec::new() }]);
        }
        attached
    }

    /// Removes the entity's first row of a type, and says whether there was one.
    pub fn detach_first(&mut self, entity: Entity, kind: &str) -> Result<bool, Diagnostic> {
        let index = self.attachments(entity).rows().iter().position(|row| row.kind.eq_ignore_ascii_case(kind));
        let Some(index) = index else { return Ok(false) };
        self.detach(entity, index)?;
        Ok(true)
    }

    /// Frees every row of an entity that is being removed, the last first.
    pub(crate) fn free_attachments(&mut self, entity: Entity) {
        let Some(attachments) = self.get::<Attachments>(entity) else { return };
        for row in attachments.rows().iter().rev() {
            if let Some(handler) = self.handler_of(row) {
                self.registry.handlers.table[handler].handler.clone().remove(self, entity, row);
            }
        }
    }

    /// Returns whether any new row was kept.
    fn run_handlers(&mut self, mut batches: Vec<HandlerBatch>) -> bool {
        let registry = self.registry.clone();
        let table = &registry.handlers.table;

        // First pass, entity by entity. A handler gets the entity's earlier rows too, ahead of the new ones.
        for batch in &mut batches {
            batch.rows.splice(..0, self.rows_for(batch.entity, batch.handler));
            self.charge_rows(&batch.rows);
            if !batch.rows.is_empty() {
                table[batch.handler].handler.apply(self, batch.entity, &mut batch.rows);
                self.commit(batch);
            }
        }

        // Second pass, handler by handler: every entity now has its rows, so references between them can be followed.
        batches.sort_by_key(|batch| batch.handler);
        for batch in &mut batches {
            if !batch.rows.is_empty() {
                table[batch.handler].handler.link(self, batch.entity, &mut batch.rows);
                self.commit(batch);
            }
        }
        let kept_a_new_row = batches.iter().flat_map(|batch| &batch.rows).any(Row::is_new);

        batches.dedup_by_key(|batch| batch.handler);
        for batch in &batches {
            table[batch.handler].handler.finish(self);
        }
        kept_a_new_row
    }

    /// A handler reads all of its rows again whenever one changes, and keeps what it makes of the new ones.
    fn charge_rows(&self, rows: &[Row]) {
        if !self.is_metered() {
            return;
        }
        for row in rows {
            self.charge(Work::Test, 2);
            self.charge_copy(row.data());
            if row.is_new() {
                self.charge_memory(ROW_BYTES);
                self.charge_kept(row.data());
            }
        }
    }

    /// Makes the batch's accepted rows the entity's rows for that handler, where the old ones stood.
    fn commit(&mut self, batch: &mut HandlerBatch) {
        batch.rows.retain(|row| !row.is_rejected);
        let current = self.attachments(batch.entity);
        let is_replaced = |row: &&Attachment| self.handler_of(row) == Some(batch.handler);
        // Most second passes change nothing, and writing would copy and hash every row.
        if current.rows().iter().filter(is_replaced).eq(batch.rows.iter().map(|row| &row.attachment)) {
            return;
        }
        let place = current.rows().iter().take_while(|row| !is_replaced(row)).count();
        let mut rows: Vec<Attachment> = current.rows().iter().filter(|row| !is_replaced(row)).cloned().collect();
        rows.splice(place..place, batch.rows.iter().map(|row| row.attachment.clone()));
        self.write_attachments(batch.entity, rows);
    }

    fn write_attachments(&mut self, entity: Entity, rows: Vec<Attachment>) {
        for row in &rows {
            self.charge_copy(&row.data);
        }
        // A handler may have despawned the entity.
        let _ = self.world.insert_one(entity, Attachments::new(rows));
    }

    fn rows_for(&self, entity: Entity, handler: usize) -> Vec<Row> {
        let Ok(attachments) = self.world.get::<&Attachments>(entity) else { return Vec::new() };
        let own = attachments.rows().iter().filter(|row| self.handler_of(row) == Some(handler));
        own.map(|row| Row::existing(entity, row.clone())).collect()
    }

    fn handler_of(&self, row: &Attachment) -> Option<usize> {
        let by_type = self.registry.handlers.find_exact(&row.kind)?;
        Some(self.handler_on_this_side(by_type, row))
    }

    fn assign_handler(&self, row: &mut Row) -> Result<usize, Diagnostic> {
        let Some((handler, kind)) = self.registry.find_handler(row.kind()) else {
            let help = match did_you_mean(row.kind(), self.registry.row_types()) {
                Some(near) => format!("did you mean \"{near}\"?"),
                None => format!("a game adds a type of its own with `.component::<T>(\"{}\")`", row.kind()),
            };
            return Err(Diagnostic::error(format!("unknown component type \"{}\"", row.kind())).help(help));
        };
        row.attachment.kind = kind.clone();
        Ok(self.handler_on_this_side(handler, &row.attachment))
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
