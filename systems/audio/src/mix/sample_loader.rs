//! Finds the samples for a voice, downloading them if need be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickstone_assets::{Assets, Handle, Loader, Music};
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::Sim;

use super::reader::Reader;
use crate::Sound;

#[derive(Default)]
pub(crate) struct SampleLoader {
    downloads: BTreeMap<Arc<str>, (Loader, Handle<Music>)>,
    /// Files that have been reported, and are not tried again.
    failed: BTreeSet<Arc<str>>,
}

impl SampleLoader {
    /// A reader from `seconds` on. `None` if the file has failed before, or if it is still downloading and the caller
    /// cannot wait.
    pub fn open(&mut self, sim: &Sim, sound: &Sound, seconds: f64, wait: bool) -> Result<Option<Reader>, Diagnostic> {
        if self.failed.contains(&sound.file) {
            return Ok(None);
        }
        match self.open_file(&sim.service(), sound, seconds, wait) {
            Ok(reader) => Ok(reader),
            Err(problem) => {
                self.failed.insert(sound.file.clone());
                Err(problem.with_severity(Severity::Warning))
            }
        }
    }

    fn open_file(
        &mut self,
        assets: &Assets,
        sound: &Sound,
        seconds: f64,
        wait: bool,
    ) -> Result<Option<Reader>, Diagnostic> {
        if !sound.stream {
            return Ok(Some(Reader::from_clip(assets.sound(&sound.file)?, seconds, sound.looping)));
        }
        let music = if sound.is_remote() {
            let Some(result) = self.download(assets, &sound.file, wait) else { return Ok(None) };
            result?
        } else {
            assets.music(&sound.file)?
        };
        Reader::from_stream(&music, seconds, sound.looping).map(Some)
    }

    /// Starts or continues a download. `None` until it has ended.
    fn download(&mut self, assets: &Assets, url: &Arc<str>, wait: bool) -> Option<Result<Arc<Music>, Diagnostic>> {
        let (loader, handle) = self.downloads.entry(url.clone()).or_insert_with(|| {
            let loader = Loader::new(assets.clone());
            let handle = loader.load::<Music>(url);
            (loader, handle)
        });
        if wait {
            loader.finish();
        } else {
            loader.run_frame();
        }
        let result = handle.result()?;
        self.downloads.remove(url);
        Some(result)
    }
}
