//! `read_data`: the game's own JSON files.
//!
//! Their text is kept as that of scripts is: as it was first read, under the edits that the journal has brought. So
//! they reload, rewind and replay as scripts do.

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::sync::Arc;

use rhai::Position;
use serde::de::DeserializeOwned;
use tickstone_assets::{Assets, content_hash, gate, path};
use tickstone_data::{Diagnostic, Document, Value, ValueError, decode_text};
use tickstone_sim::{Sim, Work};

use crate::fault::Outcome;
use crate::names::FilePath;
use crate::runtime::Runtime;
use crate::sources::SCRIPT_EXTENSION;
use crate::state::Scripts;
use crate::value::{Val, ValueSize};

/// The function's name in scripts.
pub(crate) const READ_DATA: &str = "read_data";

/// Parsed JSON takes dozens of times the memory of its text.
const MAX_BYTES: usize = 4 << 20;

type Convert<'a> = &'a dyn Fn(&Document) -> Result<Rc<dyn Any>, Diagnostic>;

/// The script function.
pub(crate) fn read_for_script(sim: &mut Sim, file: FilePath) -> Outcome<Val> {
    let scripts = sim.resource::<Scripts>();
    let path = scripts.unchecked_path(&file);
    gate::check_path(sim, &scripts.reach_of_caller(), &path)?;
    gate::fetch(sim, &path);
    Ok(read_val(sim, &path)?)
}

/// What a script gets for the file at `path`, from the game's root. It has not passed the gate.
#[doc(hidden)]
pub fn read_val(sim: &Sim, path: &str) -> Result<Val, Diagnostic> {
    let value = read(sim, path, TypeId::of::<Val>(), &|document| Ok(Rc::new(to_val(sim, document)?)))?;
    Ok(value.downcast_ref::<Val>().expect("the cache goes by type").clone())
}

/// The Rust form.
pub(crate) fn read_typed<T: DeserializeOwned + 'static>(sim: &Sim, path: &str) -> Result<Rc<T>, Diagnostic> {
    let convert = |document: &Document| -> Result<Rc<dyn Any>, Diagnostic> {
        let mut warnings = Vec::new();
        let value = document.read::<T>(&mut warnings);
        for warning in warnings {
            sim.report_once(warning);
        }
        Ok(Rc::new(value?))
    };
    Ok(read(sim, path, TypeId::of::<T>(), &convert)?.downcast().expect("the cache goes by type"))
}

/// Whether a file that the runtime has read is data, and not code.
pub(crate) fn is_data_file(path: &str) -> bool {
    path::extension(path) != SCRIPT_EXTENSION
}

/// Fails unless `text` can take the place of a data file's.
pub(crate) fn check_edit(assets: &Assets, path: &str, text: &str) -> Result<(), Diagnostic> {
    let file = assets.display(path);
    check_size(&file, text.len())?;
    Document::parse(&file, text.as_bytes()).map(drop)
}

/// A script pays for each call alike, whatever is cached: a little for each byte, and for the parsing if that fails.
fn read(sim: &Sim, path: &str, type_id: TypeId, convert: Convert) -> Result<Rc<dyn Any>, Diagnostic> {
    let runtime = sim.service::<Runtime>();
    let assets = sim.service::<Assets>();
    let path = path::normalise(path);
    let text = text_in_force(&runtime, sim, &assets, &path)?;
    sim.charge(Work::Scan, text.len() / 4);

    let key = (content_hash(text.as_bytes()), type_id);
    if let Some(value) = runtime.data.values.borrow().get(&key) {
        return Ok(value.clone());
    }
    let value = Document::parse(&assets.display(&path), text.as_bytes())
        .and_then(|document| convert(&document))
        .inspect_err(|_| sim.charge(Work::Copy, text.len()))?;
    runtime.data.values.borrow_mut().insert(key, value.clone());
    Ok(value)
}

fn text_in_force(runtime: &Runtime, sim: &Sim, assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
    if !is_data_file(path) {
        return Err(Diagnostic::error(format!("\"{path}\" is a script, not data")).help("use `import`"));
    }
    if !runtime.originals.borrow().contains_key(path) {
        // A failure is never kept, so its charge does not depend on earlier calls.
        let bytes = assets.read(path).inspect_err(|_| sim.charge(Work::Build, 20))?;
        let file = assets.display(path);
        let text = check_size(&file, bytes.len())
            .and_then(|()| decode_text(&file, &bytes))
            .inspect_err(|_| sim.charge(Work::Scan, bytes.len()))?;

        let mut texts = runtime.data.texts.borrow_mut();
        let shared = texts.entry(content_hash(text.as_bytes())).or_insert_with(|| text.into());
        runtime.originals.borrow_mut().insert(path.to_owned(), shared.clone());
    }
    runtime.text(assets, path, &sim.resource::<Scripts>().edits)
}

fn check_size(file: &str, bytes: usize) -> Result<(), Diagnostic> {
    if bytes > MAX_BYTES {
        let problem = format!("a data file may have at most {} MiB, and this has {bytes} bytes", MAX_BYTES >> 20);
        return Err(Diagnostic::error(problem).in_file(file).help("check that it is the right file, or split it"));
    }
    Ok(())
}

fn to_val(sim: &Sim, document: &Document) -> Result<Val, Diagnostic> {
    let value = convert(document.value()).map_err(|error| document.locate(error.path(), error.to_diagnostic()))?;
    let limits = sim.service::<Runtime>().settings.limits;
    if ValueSize::of(&value).check(&limits, Position::NONE).is_err() {
        let problem = Diagnostic::error("this is more data than a script may hold in one value");
        let note = format!("the limits are {} items and {} bytes of text", limits.items, limits.string_bytes);
        return Err(problem.in_file(document.file()).note(note).help("split the file"));
    }
    Ok(value)
}

/// Unlike [`Val::from_value`], this gives no key a meaning, and refuses a number that a script cannot hold.
fn convert(value: &Value) -> Result<Val, ValueError> {
    let too_large = |help| Err(ValueError::new(format!("{value} is too large for a script")).help(help));
    match value {
        Value::UInt(_) => too_large("integers reach about 9.2e18; write a larger one as a string"),
        Value::Float(float) if !(*float as f32).is_finite() => too_large("floats reach about 3.4e38"),
        Value::List(items) => {
            let mut list = Vec::with_capacity(items.len());
            for (index, item) in items.iter().enumerate() {
                list.push(convert(item).map_err(|error| error.inside(index))?);
            }
            Ok(Val::List(Rc::new(list)))
        }
        Value::Map(members) => {
            let mut entries = Vec::with_capacity(members.len());
            for (key, member) in members {
                entries.push((&**key, convert(member).map_err(|error| error.inside(&**key))?));
            }
            Ok(Val::map(entries))
        }
        _ => Ok(Val::from_value(value)),
    }
}
