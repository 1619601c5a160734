//! A row: one component as a level describes it.

use std::sync::Arc;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Document, Reader, Severity, Step, Value, ValueError, ValuePath};

use crate::reach::Reach;
use crate::{Attachment, Sim, Work};

/// One component of a manifest, on its way to a [`Handler`](crate::Handler). It knows where it was written.
#[derive(Clone, Debug)]
#[doc(alias = "component", alias = "component description")]
pub struct Row {
    pub(crate) attachment: Attachment,
    pub(crate) entity: Entity,
    pub(crate) is_new: bool,
    pub(crate) is_rejected: bool,
    origin: Option<(Arc<Document>, ValuePath)>,
    /// Set if a script wrote any of it.
    reach: Option<Arc<Reach>>,
}

impl Row {
    /// A row made by a program. Paths in it are relative to the game's root.
    #[doc(hidden)]
    pub fn new(kind: &str, data: Value) -> Self {
        let data = if data.is_null() { Value::Map(Default::default()) } else { data };
        let attachment = Attachment { kind: kind.into(), data, folder: "".into(), handle: Value::Null };
        Self { is_new: true, ..Self::existing(Entity::DANGLING, attachment) }
    }

    /// The row at `path` in a document, of the kind that its `type` names.
    #[doc(hidden)]
    pub fn in_document(document: &Arc<Document>, path: ValuePath) -> Self {
        let data = document.value().at(&path).cloned().unwrap_or_default();
        let kind = data.get("type").and_then(Value::as_str).unwrap_or_default().to_owned();
        Self::new(&kind, data).written_at(document, path)
    }

    pub(crate) fn existing(entity: Entity, attachment: Attachment) -> Self {
        Self { attachment, entity, is_new: false, is_rejected: false, origin: None, reach: None }
    }

    /// Says where diagnostics about the row should point.
    #[doc(hidden)]
    pub fn written_at(self, document: &Arc<Document>, path: ValuePath) -> Self {
        Self { origin: Some((document.clone(), path)), ..self }
    }

    pub(crate) fn is_from_file(&self) -> bool {
        self.origin.is_some()
    }

    /// Says which folder, relative to the game's root, the row's paths start from.
    #[doc(hidden)]
    pub fn in_folder(mut self, folder: impl Into<Arc<str>>) -> Self {
        self.attachment.folder = folder.into();
        self
    }

    /// Says that a script wrote the row, or with `None` that none did. Its paths are then held to that script's reach.
    #[doc(hidden)]
    pub fn within(self, reach: Option<Arc<Reach>>) -> Self {
        Self { reach, ..self }
    }

    /// What the row may name, if a script wrote it.
    #[doc(hidden)]
    pub fn reach(&self) -> Option<&Arc<Reach>> {
        self.reach.as_ref()
    }

    /// Says which entity the row belongs to, for one that is parsed without being applied.
    #[doc(hidden)]
    pub fn of_entity(self, entity: Entity) -> Self {
        Self { entity, ..self }
    }

    /// A row with another type and other fields, which keeps this one's place, folder and reach.
    #[doc(hidden)]
    pub fn rewritten(&self, kind: &str, data: Value) -> Row {
        let row = Self::new(kind, data).in_folder(self.attachment.folder.clone()).within(self.reach.clone());
        Self { entity: self.entity, is_new: self.is_new, origin: self.origin.clone(), ..row }
    }

    /// The part of this row at `step`, as a row that reports in the right place. Absent or null gives `None`.
    pub fn part(&self, step: impl Into<Step>) -> Option<Row> {
        let path = ValuePath::default().then(step);
        let data = self.data().at(&path).filter(|data| !data.is_null())?.clone();
        let attachment =
            Attachment { kind: self.describe(&path).into(), data, handle: Value::Null, ..self.attachment.clone() };
        let origin = self.origin.as_ref().map(|(document, own)| (document.clone(), own.join(&path)));
        Some(Self { attachment, origin, reach: self.reach.clone(), ..*self })
    }

    /// The type, spelt as its handler spells it.
    pub fn kind(&self) -> &str {
        &self.attachment.kind
    }

    /// The fields, as written.
    pub fn data(&self) -> &Value {
        &self.attachment.data
    }

    /// The folder that the row's paths start from, relative to the game's root.
    pub fn folder(&self) -> &str {
        &self.attachment.folder
    }

    /// False for a row that was applied before, and is passed again because its entity gained or lost another.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// What the handler stored to find the row's live object.
    pub fn handle(&self) -> &Value {
        &self.attachment.handle
    }

    /// Stores what finds the row's live object.
    pub fn set_handle(&mut self, handle: impl Into<Value>) {
        self.attachment.handle = handle.into();
    }

    /// Leaves no attachment row for this one.
    pub fn reject(&mut self) {
        self.is_rejected = true;
    }

    /// Whether the row has been rejected.
    pub fn is_rejected(&self) -> bool {
        self.is_rejected
    }

    /// Reads the fields as a `T`. An unknown field warns; a bad one is an error, rejects the row and gives `None`.
    /// Where `T` has an [`Entity`], the row gives an id.
    pub fn parse<T: DeserializeOwned>(&mut self, sim: &Sim) -> Option<T> {
        let folder = self.attachment.folder.clone();
        self.parse_in(sim, &folder, |data, reader| reader.read(data))
    }

    /// Reads the row as a registered component, whose paths start at the game's root.
    pub(crate) fn parse_with<T>(
        &mut self,
        sim: &Sim,
        read: impl FnOnce(&Value, &Reader) -> Result<T, ValueError>,
    ) -> Option<T> {
        self.parse_in(sim, "", read)
    }

    fn parse_in<T>(
        &mut self,
        sim: &Sim,
        folder: &str,
        read: impl FnOnce(&Value, &Reader) -> Result<T, ValueError>,
    ) -> Option<T> {
        let find = |id: &str| sim.resolve(self.entity, id);
        let mut reader = Reader::with_entities(&find);
        if self.reach.is_some() {
            reader = reader.listing_paths();
        }
        let result = read(self.data(), &reader);
        let paths = reader.take_paths();
        self.report_unknown_fields(sim, reader);
        match result {
            Ok(parsed) => self.admit_paths(sim, folder, &paths).then_some(parsed),
            Err(error) => {
                self.fail_with(sim, &error);
                None
            }
        }
    }

    /// Whether the row may name these files. If not, it has failed.
    fn admit_paths(&mut self, sim: &Sim, folder: &str, paths: &[String]) -> bool {
        if let Some(reach) = &self.reach
            && let Err(refusal) = sim.check_paths(reach, folder, paths)
        {
            self.fail(sim, "", refusal);
            return false;
        }
        true
    }

    fn report_unknown_fields(&self, sim: &Sim, reader: Reader) {
        for unknown in reader.into_warnings() {
            // Any row may have these two, which say what it is and are not among its fields.
            let is_label = match unknown.path().steps() {
                [Step::Key(key)] => key.eq_ignore_ascii_case("type") || key.eq_ignore_ascii_case("name"),
                _ => false,
            };
            if !is_label {
                self.report(sim, unknown.path().clone(), unknown.to_diagnostic().with_severity(Severity::Warning));
            }
        }
    }

    fn fail_with(&mut self, sim: &Sim, error: &ValueError) {
        self.fail(sim, error.path().clone(), error.to_diagnostic());
    }

    /// The entity that `id`, the value of `field`, refers to. An unknown one warns.
    pub fn reference(&self, sim: &Sim, field: impl Into<ValuePath>, id: &str) -> Option<Entity> {
        match sim.resolve(self.entity, id) {
            Ok(entity) => Some(entity),
            Err(unknown) => {
                self.report(sim, field, unknown.to_diagnostic().with_severity(Severity::Warning));
                None
            }
        }
    }

    /// Gives `diagnostic` the file, line, entity and path of `field`, such as `"axes[2].mode"`, or `""` for the row.
    /// One that already names another file keeps it, and gains this place as a note.
    pub fn locate(&self, sim: &Sim, field: impl Into<ValuePath>, diagnostic: Diagnostic) -> Diagnostic {
        self.locate_path(sim, &field.into(), diagnostic)
    }

    fn locate_path(&self, sim: &Sim, field: &ValuePath, diagnostic: Diagnostic) -> Diagnostic {
        let mut context = self.describe(field);
        if sim.world.contains(self.entity) {
            context = format!("entity {}, {context}", sim.label(self.entity));
        }
        let place = |diagnostic| match &self.origin {
            Some((document, path)) => document.locate(&path.join(field), diagnostic),
            None => diagnostic,
        };
        if diagnostic.file().is_none() {
            return place(diagnostic).context(context);
        }
        // Placing an empty diagnostic is the way to learn the row's own file and line.
        let here = place(Diagnostic::error(""));
        diagnostic.note(match (here.file(), here.position()) {
            (Some(file), Some((line, column))) => format!("named at {file}:{line}:{column} ({context})"),
            _ => format!("named by {context}"),
        })
    }

    /// Reports `diagnostic` at `field`, if the row is new.
    pub fn report(&self, sim: &Sim, field: impl Into<ValuePath>, diagnostic: Diagnostic) {
        if self.is_new {
            sim.charge(Work::Build, 2);
            sim.charge_memory(1024 + diagnostic.message().len());
            sim.report(self.locate(sim, field, diagnostic));
        }
    }

    /// Reports `diagnostic` at `field`, and rejects the row.
    pub fn fail(&mut self, sim: &Sim, field: impl Into<ValuePath>, diagnostic: Diagnostic) {
        sim.report(self.locate(sim, field, diagnostic));
        self.reject();
    }

    fn describe(&self, field: &ValuePath) -> String {
        if self.kind().is_empty() {
            field.to_string()
        } else {
            ValuePath::default().then(self.kind()).join(field).to_string()
        }
    }
}
