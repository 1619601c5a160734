//! Parents and children. World poses are worked out when asked for, so they are never stale and never snapshotted.

use std::sync::Arc;

use glam::{Affine3, Quat, Vec3};
use hecs::{Entity, ViewBorrow};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

use crate::parallel::par_map_into;
use crate::{Sim, Transform, Work};

/// The entity that this one's [`Transform`] is relative to. Written only by [`Sim::set_parent`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent(Entity);

impl Parent {
    /// The parent.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// The entities whose [`Parent`] this is. Written only by [`Sim::set_parent`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Children(Arc<Vec<Entity>>);

impl Children {
    /// The children, in the order added. It may name one that was despawned directly through the world.
    pub fn entities(&self) -> &[Entity] {
        &self.0
    }
}

/// The longest chain of parents. It also ends every walk up a cycle, which only a damaged save can hold.
const MAX_DEPTH: usize = 1024;

type Link<'a> = (Option<&'a Transform>, Option<&'a Parent>);

/// Writes the world matrix of an entity that has a parent. Out of line, so that the loop over the others stays tight.
#[inline(never)]
fn write_child_matrix(matrix: &mut Affine3, parent: &Parent, transform: &Transform, links: &ViewBorrow<Link>) {
    let mut world = transform.matrix();
    let mut ancestor = parent.0;
    for _ in 0..MAX_DEPTH {
        let Some((outer, parent)) = links.get(ancestor) else { break };
        world = outer.unwrap_or(&Transform::IDENTITY).matrix() * world;
        let Some(parent) = parent else { break };
        ancestor = parent.0;
    }
    *matrix = world;
}

impl Sim {
    /// Moves `child` under `parent`, or to the top. Its local transform stays as it is. A cycle is refused.
    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) -> Result<(), Diagnostic> {
        self.check_exists(child)?;
        if let Some(parent) = parent {
            self.check_exists(parent)?;
            self.check_new_parent(child, parent)?;
        }

        if let Some(Parent(former)) = self.get(child)
            && let Ok(Children(siblings)) = self.world.query_one_mut::<&mut Children>(former)
        {
            let sibling_count = siblings.len();
            Arc::make_mut(siblings).retain(|&sibling| sibling != child);
            // The processor compares several handles at once.
            self.charge(Work::Scan, sibling_count / 4);
        }
        self.charge(Work::Copy, 2);

        let Some(parent) = parent else {
            if self.world.satisfies::<&Parent>(child) {
                self.world.remove_one::<Parent>(child).expect("it was checked above");
            }
            return Ok(());
        };
        match self.world.query_one_mut::<&mut Children>(parent) {
            Ok(Children(children)) => Arc::make_mut(children).push(child),
            Err(_) => self.world.insert_one(parent, Children(vec![child].into())).expect("it was checked above"),
        }
        self.world.insert_one(child, Parent(parent)).expect("it was checked above");
        Ok(())
    }

    /// Takes every destroyed entity out of the list of a parent that stays. Each list is gone through only once,
    /// however many of its entities were destroyed.
    pub(crate) fn forget_destroyed_children(&mut self) {
        let mut parents: Vec<Entity> = self.destroyed().filter_map(|entity| self.parent(entity)).collect();
        parents.retain(|&parent| self.is_alive(parent));
        parents.sort_unstable();
        parents.dedup();
        for parent in parents {
            let Ok(mut children) = self.world.get::<&mut Children>(parent) else { continue };
            Arc::make_mut(&mut children.0).retain(|&child| !self.world.contains(child) || self.is_alive(child));
        }
    }

    fn check_exists(&self, entity: Entity) -> Result<(), Diagnostic> {
        if !self.world.contains(entity) {
            return Err(Diagnostic::error(format!("entity {} no longer exists", self.label(entity))));
        }
        Ok(())
    }

    fn check_new_parent(&self, child: Entity, parent: Entity) -> Result<(), Diagnostic> {
        let new_ancestors = || std::iter::once(parent).chain(self.ancestors(parent));
        if let Some(index) = new_ancestors().position(|ancestor| ancestor == child) {
            let mut cycle = vec![self.label(child)];
            for ancestor in new_ancestors().take(index + 1) {
                cycle.push(self.label(ancestor));
            }
            let problem = Diagnostic::error(format!("a cycle of parents: {}", cycle.join(" -> ")));
            return Err(problem.help("give one of them another parent, or none"));
        }
        if new_ancestors().count() >= MAX_DEPTH {
            let problem = format!("entity {} would have more than {MAX_DEPTH} ancestors", self.label(child));
            return Err(Diagnostic::error(problem).help("flatten the hierarchy"));
        }
        Ok(())
    }

    /// The entity's parent, if it has one that still exists.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.get::<Parent>(entity).map(|parent| parent.0).filter(|&parent| self.world.contains(parent))
    }

    /// The parent, its parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let next = |&ancestor: &Entity| {
            self.charge(Work::Lookup, 2);
            self.parent(ancestor)
        };
        std::iter::successors(self.parent(entity), next).take(MAX_DEPTH)
    }

    /// The entity's children, in the order added.
    pub fn children(&self, entity: Entity) -> Vec<Entity> {
        let Ok(children) = self.world.get::<&Children>(entity) else { return Vec::new() };
        // For each: the check below, and the caller's own look at it.
        self.charge(Work::Lookup, 3 * children.0.len());
        children.0.iter().copied().filter(|&child| self.parent(child) == Some(entity)).collect()
    }

    /// Everything under the entity, depth first, parents before their children.
    pub fn descendants(&self, entity: Entity) -> Vec<Entity> {
        let mut found = Vec::new();
        // A stack, so children go on it last first.
        let mut stack: Vec<Entity> = self.children(entity).into_iter().rev().collect();
        while let Some(next) = stack.pop() {
            // Only a damaged save can hold a cycle, which must pass through `entity`.
            if next == entity {
                break;
            }
            found.push(next);
            stack.extend(self.children(next).into_iter().rev());
        }
        found
    }

    /// The entity's local transform; the identity if it has none.
    pub fn transform(&self, entity: Entity) -> Transform {
        self.get(entity).unwrap_or_default()
    }

    /// The entity's pose in the world. Shear, from a turned child of a stretched parent, is lost.
    pub fn world_transform(&self, entity: Entity) -> Transform {
        let mut chain = self.transforms_up_from(entity);
        let mut world = chain.next().unwrap_or_default();
        for outer in chain {
            world = outer.then(&world);
        }
        world
    }

    /// The exact matrix from the entity's space to the world's.
    pub fn world_matrix(&self, entity: Entity) -> Affine3 {
        let mut chain = self.transforms_up_from(entity);
        let Some(own) = chain.next() else { return Affine3::IDENTITY };
        let mut world = own.matrix();
        for outer in chain {
            world = outer.matrix() * world;
        }
        world
    }

    /// Replaces `matrices` by the [`world_matrix`](Self::world_matrix) of every entity that has a [`Transform`], in
    /// query order. It is many times faster than asking for each, and a large world is shared among threads.
    pub fn world_matrices(&self, matrices: &mut Vec<(Entity, Affine3)>) {
        let links = self.world.view::<Link>();
        let blank = (Entity::DANGLING, Affine3::ZERO);
        par_map_into::<(Entity, &Transform, Option<&Parent>), _>(&self.world, matrices, blank, |slot, item| {
            let (entity, transform, parent) = item;
            slot.0 = entity;
            match parent {
                None => slot.1 = transform.matrix(),
                Some(parent) => write_child_matrix(&mut slot.1, parent, transform, &links),
            }
        });
    }

    /// The local transforms of the entity and of its ancestors, with one look-up for each.
    fn transforms_up_from(&self, entity: Entity) -> impl Iterator<Item = Transform> {
        let chain = std::iter::successors(self.world.entity(entity).ok(), |link| {
            let parent = link.get::<&Parent>()?.0;
            self.charge(Work::Lookup, 2);
            self.world.entity(parent).ok()
        });
        chain.take(1 + MAX_DEPTH).map(|link| link.get::<&Transform>().map_or(Transform::IDENTITY, |local| *local))
    }

    /// The entity's position in the world.
    pub fn world_position(&self, entity: Entity) -> Vec3 {
        self.world_transform(entity).position
    }

    /// Places the entity in the world, whatever its parents. Its scale stays as it is.
    pub fn set_world_pose(&mut self, entity: Entity, position: Vec3, rotation: Quat) {
        let mut pose = Transform { position, rotation, scale: Vec3::ONE };
        if self.parent(entity).is_some() {
            // From the top down, bring the pose into each ancestor's space.
            let ancestors: Vec<Entity> = self.ancestors(entity).collect();
            for &ancestor in ancestors.iter().rev() {
                pose = self.transform(ancestor).localize(&pose);
            }
        }
        if let Ok(transform) = self.world.query_one_mut::<&mut Transform>(entity) {
            transform.position = pose.position;
            transform.rotation = pose.rotation;
        }
    }
}
