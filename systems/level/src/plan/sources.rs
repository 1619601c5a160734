//! A game's own ways of finding and reading levels.

use std::sync::Arc;

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Registry;

use super::in_folder;

type Accepts = fn(&Assets, &str) -> bool;
type Import = fn(&Assets, &str) -> Result<Value, Diagnostic>;
type Resolver = dyn Fn(&str) -> Option<String> + Send + Sync;

/// A service, which worker threads are given copies of.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    importers: Vec<(Accepts, Import)>,
    resolver: Option<Arc<Resolver>>,
}

/// Lets another kind of file be a level or an assembly.
///
/// For a path that `accepts` takes, which need not exist, `import` gives a manifest whose paths start from that path's
/// folder. The importer added last is asked first.
pub fn add_importer(registry: &mut Registry, accepts: Accepts, import: Import) {
    let mut sources = Sources::of(registry);
    sources.importers.push((accepts, import));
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
    let sources = Sources { resolver: Some(Arc::new(resolve)), ..Sources::of(registry) };
    registry.service(sources);
}

impl Sources {
    pub fn of(registry: &Registry) -> Self {
        registry.try_service::<Self>().as_deref().cloned().unwrap_or_default()
    }

    pub fn importer_for(&self, assets: &Assets, path: &str) -> Option<Import> {
        self.importers.iter().rev().find(|(accepts, _)| accepts(assets, path)).map(|&(_, import)| import)
    }

    /// The path of the assembly that is called `name` in `folder`.
    pub fn assembly_path(&self, assets: &Assets, folder: &str, name: &str) -> String {
        let resolved = self.resolver.as_ref().and_then(|resolve| resolve(name));
        Self::level_path(assets, resolved.map_or_else(|| in_folder(folder, name), |path| in_folder("", &path)))
    }

    /// A manifest may be named without its `.scene.json`.
    pub fn level_path(assets: &Assets, path: String) -> String {
        let is_short = !tickstone_assets::path::is_url(&path) && tickstone_assets::path::extension(&path).is_empty();
        is_short.then(|| format!("{path}.scene.json")).filter(|manifest| assets.exists(manifest)).unwrap_or(path)
    }
}
