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
const ROUND: usize = 256;
const CHUNKS_PER_JOB: usize = 16;

type Meshed = (IVec3, ChunkMesh);

/// Follows a grid through edits, rollbacks and loads, and makes the meshes that have changed.
///
/// A small edit is meshed in the call that first sees it. Anything larger is meshed on worker threads, nearest first.
#[derive(Default)]
pub struct Remesher {
    grid: Grid,
    palette: Arc<Palette>,
    mesher: Mesher,
    waiting: BTreeSet<[i32; 3]>,
    /// The chunks whose results are still wanted from the workers.
    started: BTreeSet<[i32; 3]>,
    round: Option<mpsc::Receiver<Meshed>>,
}

impl Remesher {
    /// Returns the meshes that are newly ready, with their chunk coordinates. An empty one stands for a chunk that is
    /// gone. `focus` is the chunk that the viewer is in.
    pub fn update(&mut self, grid: &Grid, palette: &Arc<Palette>, focus: IVec3) -> Vec<(IVec3, ChunkMesh)> {
        let stale = self.follow(grid, palette);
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
        while let Some(round) = &self.round {
            match round.try_recv() {
                Ok(meshed) if self.started.remove(&meshed.0.to_array()) => ready.push(meshed),
                Ok(_overtaken_by_an_edit) => {}
                Err(mpsc::TryRecvError::Empty) => return ready,
                Err(mpsc::TryRecvError::Disconnected) => self.round = None,
            }
        }
        if !self.waiting.is_empty() {
            self.start_round(focus);
        }
        ready
    }

    /// As [`Remesher::update`], but returns only when every mesh is up to date.
    pub fn finish(&mut self, grid: &Grid, palette: &Arc<Palette>) -> Vec<(IVec3, ChunkMesh)> {
        let stale = self.follow(grid, palette);
        let mut left = std::mem::take(&mut self.waiting);
        left.extend(std::mem::take(&mut self.started).into_iter().chain(stale.iter().map(IVec3::to_array)));
        self.round = None;
        let left: Vec<IVec3> = left.into_iter().map(IVec3::from).collect();
        let chunks = left.into_par_iter().with_min_len(CHUNKS_PER_JOB / 4);
        chunks.map_init(Mesher::new, |mesher, position| (position, mesher.mesh(grid, position, palette))).collect()
    }

    /// Whether some meshes are still to come.
    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty() || !self.started.is_empty()
    }

    /// Takes note of the world as it is now, and returns the chunks whose meshes that makes stale.
    fn follow(&mut self, grid: &Grid, palette: &Arc<Palette>) -> Vec<IVec3> {
        let mut stale = stale_meshes(&self.grid, grid);
        if self.palette != *palette && !self.palette.meshes_like(palette) {
            stale.retain(|&position| grid.chunk(position).is_none());
            stale.extend(grid.chunks().map(|(position, _)| position));
        }
        (self.grid, self.palette) = (grid.clone(), palette.clone());
        for position in &stale {
            self.started.remove(&position.to_array());
        }
        stale
    }

    fn start_round(&mut self, focus: IVec3) {
        let mut nearest: Vec<IVec3> = self.waiting.iter().map(|&position| position.into()).collect();
        nearest.sort_by_key(|position| (*position - focus).as_i64vec3().length_squared());
        nearest.truncate(ROUND);
        self.started = nearest.iter().map(IVec3::to_array).collect();
        self.waiting.retain(|position| !self.started.contains(position));

        let (sender, receiver) = mpsc::channel();
        self.round = Some(receiver);
        for job in nearest.chunks(CHUNKS_PER_JOB) {
            let (job, grid, palette, sender) = (job.to_vec(), self.grid.clone(), self.palette.clone(), sender.clone());
            rayon::spawn(move || {
                let mut mesher = Mesher::new();
                // Sending fails once the round is no longer wanted.
                let _ = job.into_iter().try_for_each(|at| sender.send((at, mesher.mesh(&grid, at, &palette))));
            });
        }
    }
}
