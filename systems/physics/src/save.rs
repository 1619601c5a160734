//! Physics in hashes, saves and comparisons.
//!
//! A save has two parts. The portable part describes every body, joint and contact in our own types, from which any
//! later version can rebuild them. The other holds the solver's bytes, with which this version resumes exactly. A hash
//! covers only the portable part.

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
    body::{Body, Motion},
    character::CharacterState,
    joints::{Joint, JointDesc},
    limits::{self, InvalidValue},
    shapes::{BodyDesc, BodyKind, BodyTemplate, Triangles},
    solver::{CopyOnWrite, EntityPair, PendingContact, Solver},
    state::PhysicsState,
    terrain::Terrain,
};

/// Names the layout of [`SolverSnapshot`]. Change it with Rapier's version, and with any field of ours inside it.
const SOLVER_VERSION: &str = "rapier3d 0.36.1, layout 1";

#[derive(Serialize, Deserialize)]
struct SavedPhysics {
    gravity: Vec3,
    layers: Arc<CollisionLayers>,
    bodies: Vec<SavedBody>,
    joints: Vec<((Entity, u32), Arc<JointDesc>)>,
    touches: BTreeSet<EntityPair>,
    #[serde(rename = "farewells")]
    despawned_tags: Vec<(Entity, Arc<str>)>,
    /// Each one a [`Triangles`] in postcard's encoding.
    meshes: Vec<Value>,
    solver: Option<SavedSolver>,
}

#[derive(Serialize, Deserialize)]
struct SavedBody {
    entity: Entity,
    #[serde(rename = "plan")]
    desc: BodyDesc,
    /// An index into the meshes.
    mesh: Option<usize>,
    #[serde(rename = "seen")]
    last_transform: Transform,
    scale: Vec3,
    layer: Option<Arc<str>>,
    #[serde(default, rename = "roaming")]
    is_moved_static: bool,
    motion: Motion,
    character: Option<CharacterState>,
}

#[derive(Serialize, Deserialize)]
struct SavedSolver {
    version: String,
    checksum: u64,
    /// A [`SolverSnapshot`] in postcard's encoding.
    bytes: Value,
}

/// The part of a save that depends on Rapier's version.
///
/// Serde generates a great deal of code for Rapier's types. Only postcard may read or write this, in one place each,
/// since every further format would compile all of that code again.
#[derive(Serialize, Deserialize)]
struct SolverSnapshot {
    solver: CopyOnWrite<Solver>,
    terrain: Terrain,
    /// The handle of each saved body, and whether it is new.
    bodies: Vec<(RigidBodyHandle, bool)>,
    joints: Vec<Option<ImpulseJointHandle>>,
}

impl State for PhysicsState {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.value(&(self.gravity, &self.layers, &self.despawned_tags));
        hasher.value(&[self.bodies.len() as u64, self.joints.len() as u64, self.touches.len() as u64]);
        for (entity, body) in &self.bodies {
            hasher.value(&(entity, body.template.digest, &body.layer, body.scale));
            // A static body is wherever its transform last was. A moving body's place is known to the solver.
            match body.kind {
                BodyKind::Static => hasher.value(&(body.last_transform, body.is_moved_static)),
                _ => hasher.value(&body.motion(&self.solver)),
            }
            hasher.settle();
        }
        for character in self.characters.values() {
            hasher.value(character);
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
        // Bodies share meshes, so each distinct mesh is saved once and the bodies refer to it by index.
        let mut meshes: Vec<&Arc<Triangles>> =
            self.bodies.values().filter_map(|body| body.template.desc.triangles()).collect();
        meshes.sort_by_key(|mesh| mesh.digest());
        meshes.dedup_by_key(|mesh| mesh.digest());

        let mut saved = self.portable();
        for body in &mut saved.bodies {
            if let Some(triangles) = body.desc.triangles() {
                body.mesh = meshes.binary_search_by_key(&triangles.digest(), |mesh| mesh.digest()).ok();
            }
        }
        for mesh in meshes {
            saved.meshes.push(Value::Bytes(encode(mesh)?));
        }

        let bytes = encode(&SolverSnapshot {
            solver: self.solver.clone(),
            terrain: self.terrain.clone(),
            bodies: self.bodies.values().map(|body| (body.handle, body.is_new)).collect(),
            joints: self.joints.values().map(|joint| joint.handle).collect(),
        })?;
        let checksum = xxh3_64(&bytes);
        saved.solver = Some(SavedSolver { version: SOLVER_VERSION.to_owned(), checksum, bytes: Value::Bytes(bytes) });
        Value::of(&saved)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let saved: SavedPhysics = reader.read(value)?;
        limits::point("gravity", saved.gravity).map_err(value_error)?;
        let mut meshes = Vec::new();
        for mesh in &saved.meshes {
            meshes.push(decode_mesh(mesh)?);
        }
        let snapshot = saved.solver_snapshot();
        let mut state = Self {
            gravity: saved.gravity,
            layers: saved.layers,
            touches: saved.touches.into(),
            despawned_tags: saved.despawned_tags,
            ..Self::default()
        };

        for (index, mut saved) in saved.bodies.into_iter().enumerate() {
            saved.validate().map_err(|invalid| value_error(invalid).inside(index).inside("bodies"))?;
            if let Some(geometry) = &mut saved.desc.geometry {
                geometry.triangles = saved.mesh.and_then(|mesh| meshes.get(mesh)).cloned();
            }
            let template = Arc::new(BodyTemplate::new(saved.desc));
            if template.kind == BodyKind::Character {
                state.characters.insert(saved.entity, saved.character.unwrap_or_default());
            }

            let mut body = Body::new(template, saved.last_transform, saved.layer);
            body.scale = saved.scale;
            body.is_moved_static = saved.is_moved_static;
            if let Some(snapshot) = &snapshot {
                (body.handle, body.is_new) = snapshot.bodies[index];
                state.bodies.insert(saved.entity, body);
            } else {
                state.build(saved.entity, body, saved.motion);
            }
        }
        state.characters.retain(|entity, _| state.bodies.contains_key(entity));

        for (index, ((owner, number), desc)) in saved.joints.into_iter().enumerate() {
            desc.validate(owner).map_err(|invalid| value_error(invalid).inside(index).inside("joints"))?;
            let handle = snapshot.as_ref().and_then(|snapshot| snapshot.joints[index]);
            state.joints.insert((owner, number), Joint { handle, ..Joint::new(desc) });
        }

        if let Some(snapshot) = snapshot {
            state.solver = snapshot.solver;
            state.terrain = snapshot.terrain;
        } else {
            // A new solver never saw these contacts begin, and would not report their end. So each is checked again.
            for &pair in state.touches.iter() {
                state.solver.pending_contacts.push(PendingContact { pair, began: false });
            }
        }
        Ok(state)
    }

    fn describe(&self) -> Value {
        Value::of_every_field(&self.portable()).unwrap_or_default()
    }

    fn diff(&self, other: &Self, differences: &mut Differences) {
        let entities: BTreeSet<Entity> = self.bodies.keys().chain(other.bodies.keys()).copied().collect();
        for entity in entities {
            differences.about(Some(entity), "Body").compare(&self.describe_body(entity), &other.describe_body(entity));
        }
        differences.about(None, "Physics").compare(&self.describe_without_bodies(), &other.describe_without_bodies());
    }
}

impl PhysicsState {
    fn describe_body(&self, entity: Entity) -> Value {
        Value::of_every_field(&self.saved_body(entity)).unwrap_or_default()
    }

    fn describe_without_bodies(&self) -> Value {
        Value::of_every_field(&SavedPhysics { bodies: Vec::new(), ..self.portable() }).unwrap_or_default()
    }

    /// The save without its meshes or the solver's bytes.
    fn portable(&self) -> SavedPhysics {
        SavedPhysics {
            gravity: self.gravity,
            layers: Arc::clone(&self.layers),
            bodies: self.bodies.keys().filter_map(|&entity| self.saved_body(entity)).collect(),
            joints: self.joints.iter().map(|(&key, joint)| (key, Arc::clone(&joint.desc))).collect(),
            touches: BTreeSet::clone(&self.touches),
            despawned_tags: self.despawned_tags.clone(),
            meshes: Vec::new(),
            solver: None,
        }
    }

    fn saved_body(&self, entity: Entity) -> Option<SavedBody> {
        let body = self.bodies.get(&entity)?;
        Some(SavedBody {
            entity,
            desc: body.template.desc.clone(),
            mesh: None,
            last_transform: body.last_transform,
            scale: body.scale,
            layer: body.layer.clone(),
            is_moved_static: body.is_moved_static,
            motion: body.motion(&self.solver),
            character: self.characters.get(&entity).copied(),
        })
    }
}

impl SavedPhysics {
    /// The solver's own state, if this version wrote it and it is undamaged.
    fn solver_snapshot(&self) -> Option<SolverSnapshot> {
        let saved = self.solver.as_ref()?;
        let Value::Bytes(bytes) = &saved.bytes else { return None };
        if saved.version != SOLVER_VERSION || xxh3_64(bytes) != saved.checksum {
            return None;
        }

        let snapshot: SolverSnapshot = postcard::from_bytes(bytes).ok()?;
        let matches_portable_part = snapshot.bodies.len() == self.bodies.len()
            && snapshot.joints.len() == self.joints.len()
            && snapshot.bodies.iter().all(|&(handle, _)| snapshot.solver.bodies.contains(handle));
        matches_portable_part.then_some(snapshot)
    }
}

impl SavedBody {
    fn validate(&self) -> Result<(), InvalidValue> {
        let Motion { position, rotation, velocity, angular_velocity, force, torque, .. } = self.motion;
        let character = self.character.unwrap_or_default();
        self.desc.validate()?;
        limits::rotation("rotation", rotation)?;
        limits::scale("scale", self.scale)?;
        // A body may have fallen further than anybody is allowed to put it.
        for vector in [position, velocity, angular_velocity, force, torque, character.walk, character.momentum] {
            limits::vector("motion", vector)?;
        }
        Ok(())
    }
}

fn encode(value: &impl Serialize) -> Result<Arc<[u8]>, ValueError> {
    postcard::to_stdvec(value).map(Arc::from).map_err(|error| ValueError::new(error.to_string()))
}

fn decode_mesh(value: &Value) -> Result<Arc<Triangles>, ValueError> {
    if let Value::Bytes(bytes) = value
        && let Ok(mesh) = postcard::from_bytes::<Triangles>(bytes)
        && mesh.is_valid()
    {
        return Ok(Arc::new(mesh));
    }
    Err(ValueError::new("a collider's mesh is damaged").inside("meshes"))
}

fn value_error(invalid: InvalidValue) -> ValueError {
    ValueError::new(Diagnostic::from(invalid).message())
}
