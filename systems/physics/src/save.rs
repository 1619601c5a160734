//! Physics in hashes, saves and comparisons.
//!
//! A save holds every body, joint and touch in terms of our own, which any later version can rebuild. Beside that it
//! holds the solver's bytes, with which this version resumes exactly. A hash covers only the first.

use std::{collections::BTreeSet, sync::Arc};

use glam::Vec3;
use hecs::Entity;
use rapier3d::dynamics::{ImpulseJointHandle, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Reader, Value, ValueError};
use tickstone_sim::{Differences, State, StateHasher, Transform};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    CollisionLayers,
    character::Walker,
    joints::{Joint, JointPlan},
    limits::{self, Invalid},
    shapes::{Blueprint, Kind, Plan, Triangles},
    solver::{Shared, Solver},
    state::{Body, Motion, PhysicsState},
    terrain::Terrain,
    touches::{Doubt, Pair},
};

/// Names the layout of [`Exact`]. Change it with Rapier's version, and with any field of ours inside it.
const SOLVER_VERSION: &str = "rapier3d 0.36.1, layout 1";

#[derive(Serialize, Deserialize)]
struct Saved {
    gravity: Vec3,
    layers: Arc<CollisionLayers>,
    bodies: Vec<SavedBody>,
    joints: Vec<((Entity, u32), Arc<JointPlan>)>,
    touches: BTreeSet<Pair>,
    farewells: Vec<(Entity, Arc<str>)>,
    /// Each one a [`Triangles`] in postcard's encoding.
    meshes: Vec<Value>,
    solver: Option<SavedSolver>,
}

#[derive(Serialize, Deserialize)]
struct SavedBody {
    entity: Entity,
    plan: Plan,
    /// An index into the meshes.
    mesh: Option<usize>,
    seen: Transform,
    scale: Vec3,
    layer: Option<Arc<str>>,
    #[serde(default)]
    roaming: bool,
    motion: Motion,
    character: Option<Walker>,
}

#[derive(Serialize, Deserialize)]
struct SavedSolver {
    version: String,
    checksum: u64,
    /// An [`Exact`] in postcard's encoding.
    bytes: Value,
}

#[derive(Serialize, Deserialize)]
struct Exact {
    solver: Shared<Solver>,
    terrain: Terrain,
    /// The handle of each saved body, and whether it is fresh.
    bodies: Vec<(RigidBodyHandle, bool)>,
    joints: Vec<Option<ImpulseJointHandle>>,
}

impl State for PhysicsState {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.value(&(self.gravity, &self.layers, &self.farewells));
        hasher.value(&[self.bodies.len(), self.joints.len(), self.touches.len()].map(|count| count as u64));
        for (entity, body) in &self.bodies {
            hasher.value(&(entity, body.blueprint.digest, &body.layer, body.scale));
            // A static body is where its transform was seen; a moving one's transform is where it is.
            match body.kind {
                Kind::Static => hasher.value(&(body.seen, body.is_roaming)),
                _ => hasher.value(&body.motion(&self.solver)),
            }
            hasher.settle();
        }
        for walker in self.walkers.values() {
            hasher.value(walker);
            hasher.settle();
        }
        for (key, joint) in &self.joints {
            hasher.value(&(key, joint.digest));
        }
        for pair in self.touches.iter() {
            hasher.value(pair);
            hasher.settle();
        }
    }

    fn save(&self) -> Result<Value, ValueError> {
        let mut meshes: Vec<&Arc<Triangles>> =
            self.bodies.values().filter_map(|it| it.blueprint.plan.triangles()).collect();
        meshes.sort_by_key(|mesh| mesh.digest());
        meshes.dedup_by_key(|mesh| mesh.digest());
        let mut saved = self.portable();
        for body in &mut saved.bodies {
            let find = |own: &Arc<Triangles>| meshes.binary_search_by_key(&own.digest(), |mesh| mesh.digest()).ok();
            body.mesh = body.plan.triangles().and_then(find);
        }
        saved.meshes = meshes.iter().map(|mesh| encode(mesh).map(Value::Bytes)).collect::<Result<_, _>>()?;

        let bytes = encode(&Exact {
            solver: self.solver.clone(),
            terrain: self.terrain.clone(),
            bodies: self.bodies.values().map(|body| (body.handle, body.is_fresh)).collect(),
            joints: self.joints.values().map(|joint| joint.handle).collect(),
        })?;
        let (version, checksum) = (SOLVER_VERSION.to_owned(), xxh3_64(&bytes));
        saved.solver = Some(SavedSolver { version, checksum, bytes: Value::Bytes(bytes) });
        Value::of(&saved)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let saved: Saved = reader.read(value)?;
        let refuse = |invalid| ValueError::new(Diagnostic::from(invalid).message());
        limits::point("gravity", saved.gravity).map_err(refuse)?;
        let meshes: Vec<_> = saved.meshes.iter().map(decode_mesh).collect::<Result<_, _>>()?;
        let exact = saved.exact();
        let mut state = Self {
            gravity: saved.gravity,
            layers: saved.layers,
            touches: saved.touches.into(),
            farewells: saved.farewells,
            ..Self::default()
        };

        for (index, mut saved) in saved.bodies.into_iter().enumerate() {
            saved.validate().map_err(|invalid| refuse(invalid).inside(index).inside("bodies"))?;
            if let Some(geometry) = &mut saved.plan.geometry {
                geometry.triangles = saved.mesh.and_then(|mesh| meshes.get(mesh)).cloned();
            }
            let blueprint = Arc::new(Blueprint::new(saved.plan));
            if blueprint.kind == Kind::Character {
                state.walkers.insert(saved.entity, saved.character.unwrap_or_default());
            }
            let body =
                Body { scale: saved.scale, is_roaming: saved.roaming, ..Body::new(blueprint, saved.seen, saved.layer) };
            match exact.as_ref().map(|exact| exact.bodies[index]) {
                Some((handle, is_fresh)) => _ = state.bodies.insert(saved.entity, Body { handle, is_fresh, ..body }),
                None => state.build(saved.entity, body, saved.motion),
            }
        }
        state.walkers.retain(|entity, _| state.bodies.contains_key(entity));
        for (index, (key, plan)) in saved.joints.into_iter().enumerate() {
            plan.validate(key.0).map_err(|invalid| refuse(invalid).inside(index).inside("joints"))?;
            let handle = exact.as_ref().and_then(|exact| exact.joints[index]);
            state.joints.insert(key, Joint { handle, ..Joint::new(plan) });
        }
        match exact {
            Some(exact) => (state.solver, state.terrain) = (exact.solver, exact.terrain),
            None => state.solver.doubts.extend(state.touches.iter().map(|&pair| Doubt { pair, began: false })),
        }
        Ok(state)
    }

    fn describe(&self) -> Value {
        Value::of(&self.portable()).unwrap_or_default()
    }

    fn diff(&self, other: &Self, differences: &mut Differences) {
        let described = |state: &Self, entity| Value::of(&state.saved_body(entity)).unwrap_or_default();
        for &entity in self.bodies.keys().chain(other.bodies.keys()).collect::<BTreeSet<_>>() {
            differences.about(Some(entity), "Body").compare(&described(self, entity), &described(other, entity));
        }
        let rest = |state: &Self| Value::of(&Saved { bodies: Vec::new(), ..state.portable() }).unwrap_or_default();
        differences.about(None, "Physics").compare(&rest(self), &rest(other));
    }
}

impl PhysicsState {
    /// Without the meshes or the solver.
    fn portable(&self) -> Saved {
        Saved {
            gravity: self.gravity,
            layers: Arc::clone(&self.layers),
            bodies: self.bodies.keys().filter_map(|&entity| self.saved_body(entity)).collect(),
            joints: self.joints.iter().map(|(&key, joint)| (key, Arc::clone(&joint.plan))).collect(),
            touches: BTreeSet::clone(&self.touches),
            farewells: self.farewells.clone(),
            meshes: Vec::new(),
            solver: None,
        }
    }

    fn saved_body(&self, entity: Entity) -> Option<SavedBody> {
        let body = self.bodies.get(&entity)?;
        Some(SavedBody {
            entity,
            plan: body.blueprint.plan.clone(),
            mesh: None,
            seen: body.seen,
            scale: body.scale,
            layer: body.layer.clone(),
            roaming: body.is_roaming,
            motion: body.motion(&self.solver),
            character: self.walkers.get(&entity).copied(),
        })
    }
}

impl Saved {
    /// The solver's own state, if this version wrote it and it is whole.
    fn exact(&self) -> Option<Exact> {
        let saved = self.solver.as_ref().filter(|solver| solver.version == SOLVER_VERSION)?;
        let bytes = bytes_of(&saved.bytes).filter(|bytes| xxh3_64(bytes) == saved.checksum)?;
        postcard::from_bytes(bytes).ok().filter(|exact: &Exact| {
            (exact.bodies.len(), exact.joints.len()) == (self.bodies.len(), self.joints.len())
                && exact.bodies.iter().all(|&(handle, _)| exact.solver.bodies.contains(handle))
        })
    }
}

impl SavedBody {
    fn validate(&self) -> Result<(), Invalid> {
        let Motion { position, rotation, velocity, angular_velocity, force, torque, .. } = self.motion;
        let walker = self.character.unwrap_or_default();
        self.plan.validate()?;
        limits::rotation("rotation", rotation)?;
        limits::scale("scale", self.scale)?;
        // A body may have fallen further than anybody is allowed to put it.
        let vectors = [position, velocity, angular_velocity, force, torque, walker.walk, walker.momentum];
        vectors.into_iter().try_for_each(|vector| limits::vector("motion", vector))
    }
}

fn encode(value: &impl Serialize) -> Result<Arc<[u8]>, ValueError> {
    postcard::to_stdvec(value).map(Arc::from).map_err(|error| ValueError::new(error.to_string()))
}

fn decode_mesh(value: &Value) -> Result<Arc<Triangles>, ValueError> {
    let mesh = bytes_of(value).and_then(|bytes| postcard::from_bytes(bytes).ok()).filter(Triangles::is_sound);
    mesh.map(Arc::new).ok_or_else(|| ValueError::new("a collider's mesh is damaged").inside("meshes"))
}

fn bytes_of(value: &Value) -> Option<&[u8]> {
    if let Value::Bytes(bytes) = value { Some(bytes) } else { None }
}
