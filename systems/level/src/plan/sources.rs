//! A game's own ways of finding and reading levels: importers and the assembly resolver.

use std::sync::Arc;

use tickstone_assets::{Assets, gate, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Reach, Registry, Sim};

use super::paths::{complete_level_path, path_from_root};

type AcceptsFn = fn(&Assets, &str) -> bool;
type ImportFn = fn(&Assets, &str) -> Result<Value, Diagnostic>;
type ResolveFn = dyn Fn(&str) -> Option<String> + Send + Sync;

/// A service. Worker threads cannot reach the registry, so each is given a copy.
#[derive(Clone, Default)]
pub(crate) struct LevelSources {
    importers: Vec<Importer>,
    resolver: Option<Arc<ResolveFn>>,
}

#[derive(Clone)]
struct Importer {
    accepts: AcceptsFn,
    import: ImportFn,
}

/// Lets another kind of file be a level or an assembly.
///
/// For a path that `accepts` takes, which need not exist, `import` gives a manifest whose paths start from that path's
/// folder. The importer added last is asked first.
pub fn add_importer(registry: &mut Registry, accepts: AcceptsFn, import: ImportFn) {
    let mut sources = LevelSources::of(registry);
    sources.importers.push(Importer { accepts, import });
    registry.service(sources);
}

/// Replaces the way in which an assembly's name leads to its file. Call it in `Game::register`.
///
/// `resolve` gets the name as it was written, and gives a path from the game's root or a URL. Where it gives `None`,
/// the name is a path as usual. It must give the same answer every time.
pub fn set_assembly_resolver(
    registry: &mut Registry,
    resolve: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
) {
    let mut sources = LevelSources::of(registry);
    sources.resolver = Some(Arc::new(resolve));
    registry.service(sources);
}

/// Refuses the path of a level or an assembly that a script may not name. What a manifest names in turn is a level's
/// doing, and so may lie anywhere.
pub fn check_level_name(sim: &Sim, reach: &Reach, level: &str) -> Result<(), Diagnostic> {
    let sources = LevelSources::of(sim.registry());
    gate::check_search(sim, reach, level, &|assets| sources.search(assets, level))
}

impl LevelSources {
    /// A copy of the game's sources.
    pub fn of(registry: &Registry) -> Self {
        registry.try_service::<Self>().as_deref().cloned().unwrap_or_default()
    }

    pub fn importer_for(&self, assets: &Assets, path: &str) -> Option<ImportFn> {
        let importer = self.importers.iter().rev().find(|importer| (importer.accepts)(assets, path))?;
        Some(importer.import)
    }

    /// Looks for the files that a level's name may stand for if it has no extension, for the gate to watch.
    pub fn search(&self, assets: &Assets, level: &str) {
        if path::extension(level).is_empty() {
            self.importer_for(assets, &complete_level_path(assets, level.to_owned()));
        }
    }

    /// The path from the game's root of the assembly that is called `name` in `folder`.
    pub fn assembly_path(&self, assets: &Assets, folder: &str, name: &str) -> String {
        let path = match self.resolver.as_ref().and_then(|resolve| resolve(name)) {
            Some(resolved) => path_from_root("", &resolved),
            None => path_from_root(folder, name),
        };
        complete_level_path(assets, path)
    }
}
