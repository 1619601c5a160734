//! Keeping meshes in step with a world that changes.

use std::{
    collections::BTreeSet,
    sync::{Arc, mpsc},
};

use glam::IVec3;
use rayon::prelude::*;

use super::{ChunkMesh, Mesher, stale_meshes};
use crate::{Grid, Palette};

/// A change to at most this many meshes is made at once: enough for any edit that fits in one chunk's width.
const SMALL_EDIT: usize = 27;
/// The chunks given to worker threads at a time. Physics shares those threads, and must not queue behind a whole world.
const BATCH_SIZE: usize = 256;
const CHUNKS_PER_JOB: usize = 16;

type Meshed = (IVec3, ChunkMesh);

/// Follows a grid through edits, rollbacks and loads, and makes the meshes that have changed.
///
/// A small edit is meshed in the call that first sees it. Anything larger is meshed on worker threads, nearest first.
#[derive(Default)]
pub struct Remesher {
    /// The world as it was at the last call.
    grid: Grid,
    palette: Arc<Palette>,
    mesher: Mesher,
    /// The stale chunks that no worker has been given yet.
    waiting: BTreeSet<[i32; 3]>,
    /// The chunks whose results are still wanted from the workers.
    started: BTreeSet<[i32; 3]>,
    /// The results of the batch that the workers have. The channel closes when they have all finished.
    batch: Option<mpsc::Receiver<Meshed>>,
}

impl Remesher {
    /// Returns the meshes that are newly ready, with their chunk coordinates. An empty one stands for a chunk that is
    /// gone. `focus` is the chunk that the viewer is in.
    pub fn update(&mut self, grid: &Grid, palette: &Arc<Palette>, focus: IVec3) -> Vec<(IVec3, ChunkMesh)> {
        let stale = self.find_stale(grid, palette);
        let is_small = stale.len() <= SMALL_EDIT;
        let mut ready = Vec::new();
        for position in stale {
            if is_small || grid.chunk(position).is_none() {
                self.waiting.remove(&position.to_array());
                ready.push((position, self.mesher.mesh(grid, position, palette)));
            } else {
                self.waiting.insert(position.to_array());
            }
        }

        while let Some(batch) = &self.batch {
            match batch.try_recv() {
                Ok((position, mesh)) => {
                    // A chunk that was edited while a worker had it is no longer in `started`. That mesh is stale.
                    if self.started.remove(&position.to_array()) {
                        ready.push((position, mesh));
                    }
                }
                Err(mpsc::TryRecvError::Empty) => return ready,
                Err(mpsc::TryRecvError::Disconnected) => self.batch = None,
            }
        }
        if !self.waiting.is_empty() {
            self.start_batch(focus);
        }
        ready
    }

    /// As [`Remesher::update`], but returns only when every mesh is up to date.
    pub fn finish(&mut self, grid: &Grid, palette: &Arc<Palette>) -> Vec<(IVec3, ChunkMesh)> {
        let stale = self.find_stale(grid, palette);
        // What the workers have is meshed again here, which is simpler than waiting for them.
        let mut remaining = std::mem::take(&mut self.waiting);
        remaining.append(&mut self.started);
        remaining.extend(stale.iter().map(IVec3::to_array));
        self.batch = None;

        let positions: Vec<IVec3> = remaining.into_iter().map(IVec3::from).collect();
        let mut meshes = Vec::new();
        positions
            .par_iter()
            .with_min_len(CHUNKS_PER_JOB / 4)
            .map_init(Mesher::new, |mesher, &position| (position, mesher.mesh(grid, position, palette)))
            .collect_into_vec(&mut meshes);
        meshes
    }

    /// Whether some meshes are still to come.
    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty() || !self.started.is_empty()
    }

    /// Takes note of the world as it is now, and returns the chunks whose meshes that makes stale.
    fn find_stale(&mut self, grid: &Grid, palette: &Arc<Palette>) -> Vec<IVec3> {
        let mut stale = stale_meshes(&self.grid, grid);
        if self.palette != *palette && !self.palette.meshes_like(palette) {
            // Every chunk is stale. Those that have gone must still be reported, so that their meshes are dropped.
            stale.retain(|&position| grid.chunk(position).is_none());
            stale.extend(grid.chunks().map(|(position, _)| position));
        }
        self.grid = grid.clone();
        self.palette = palette.clone();
        for position in &stale {
            self.started.remove(&position.to_array());
        }
        stale
    }

    fn start_batch(&mut self, focus: IVec3) {
        let mut nearest: Vec<IVec3> = self.waiting.iter().map(|&position| position.into()).collect();
        nearest.sort_by_key(|position| (*position - focus).as_i64vec3().length_squared());
        nearest.truncate(BATCH_SIZE);
        self.started = nearest.iter().map(IVec3::to_array).collect();
        self.waiting.retain(|position| !self.started.contains(position));

        let (sender, receiver) = mpsc::channel();
        self.batch = Some(receiver);
        for job in nearest.chunks(CHUNKS_PER_JOB) {
            let job = job.to_vec();
            let grid = self.grid.clone();
            let palette = self.palette.clone();
            let sender = sender.clone();
            tickstone_platform::thread::spawn_in_pool(move || {
                let mut mesher = Mesher::new();
                for position in job {
                    // Sending fails once the batch is no longer wanted.
                    if sender.send((position, mesher.mesh(&grid, position, &palette))).is_err() {
                        break;
                    }
                }
            });
        }
    }
}
