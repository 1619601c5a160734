//! Parents and children. World poses are worked out when asked for, so they are never stale and never snapshotted.

use glam::{Affine3, Vec3};
use hecs::{Entity, EntityRef, ViewBorrow};
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;

use crate::parallel::fill_from;
use crate::{Sim, Transform};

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
pub struct Children(std::sync::Arc<Vec<Entity>>);

impl Children {
    /// The children, in the order added. It may name one that was despawned directly through the world.
    pub fn entities(&self) -> &[Entity] {
        &self.0
    }
}

/// The longest chain of parents.
const MAX_DEPTH: usize = 1024;

type Link<'a> = (Option<&'a Transform>, Option<&'a Parent>);

/// Out of line, so that the loop over entities with no parent stays tight.
#[inline(never)]
fn set_under(matrix: &mut Affine3, parent: &Parent, transform: &Transform, links: &ViewBorrow<Link>) {
    let ancestors = std::iter::successors(links.get(parent.0), |&(_, parent)| links.get(parent?.0)).take(MAX_DEPTH);
    let outers = ancestors.map(|(outer, _)| outer.unwrap_or(&Transform::IDENTITY).matrix());
    *matrix = outers.fold(transform.matrix(), |inner, outer| outer * inner);
}

impl Sim {
    /// Moves `child` under `parent`, or to the top. Its local transform stays as it is. A cycle is refused.
    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) -> Result<(), Diagnostic> {
        if let Some(gone) = [Some(child), parent].into_iter().flatten().find(|&entity| !self.world.contains(entity)) {
            return Err(Diagnostic::error(format!("entity {} no longer exists", self.label(gone))));
        }
        if let Some(parent) = parent {
            self.check_adoption(child, parent)?;
        }
        if let Some(Parent(former)) = self.get(child)
            && let Ok(Children(siblings)) = self.world.query_one_mut::<&mut Children>(former)
        {
            std::sync::Arc::make_mut(siblings).retain(|&sibling| sibling != child);
        }
        let Some(parent) = parent else {
            if self.world.satisfies::<&Parent>(child) {
                self.world.remove_one::<Parent>(child).expect("it was just seen");
            }
            return Ok(());
        };
        match self.world.query_one_mut::<&mut Children>(parent) {
            Ok(Children(children)) => std::sync::Arc::make_mut(children).push(child),
            Err(_) => self.world.insert_one(parent, Children(vec![child].into())).expect("it was just seen"),
        }
        self.world.insert_one(child, Parent(parent)).expect("it was just seen");
        Ok(())
    }

    fn check_adoption(&self, child: Entity, parent: Entity) -> Result<(), Diagnostic> {
        let line = || [parent].into_iter().chain(self.ancestors(parent));
        if let Some(length) = line().position(|ancestor| ancestor == child) {
            let chain: Vec<_> =
                [child].into_iter().chain(line().take(length + 1)).map(|link| self.label(link)).collect();
            let problem = Diagnostic::error(format!("a cycle of parents: {}", chain.join(" -> ")));
            return Err(problem.help("give one of them another parent, or none"));
        }
        if line().count() >= MAX_DEPTH {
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
        std::iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor)).take(MAX_DEPTH)
    }

    /// The entity's children, in the order added.
    pub fn children(&self, entity: Entity) -> Vec<Entity> {
        let Ok(children) = self.world.get::<&Children>(entity) else { return Vec::new() };
        children.0.iter().copied().filter(|&child| self.parent(child) == Some(entity)).collect()
    }

    /// Everything under the entity, depth first, parents before their children.
    pub fn descendants(&self, entity: Entity) -> Vec<Entity> {
        let mut found = Vec::new();
        let mut waiting: Vec<Entity> = self.children(entity).into_iter().rev().collect();
        // Only a damaged save can hold a cycle, which must pass through `entity`.
        while let Some(next) = waiting.pop().filter(|&next| next != entity) {
            found.push(next);
            waiting.extend(self.children(next).into_iter().rev());
        }
        found
    }

    /// The entity's local transform; the identity if it has none.
    pub fn transform(&self, entity: Entity) -> Transform {
        self.get(entity).unwrap_or_default()
    }

    /// The entity's pose in the world. Shear, from a turned child of a stretched parent, is lost.
    pub fn world_transform(&self, entity: Entity) -> Transform {
        self.line_of(entity).reduce(|inner, outer| outer.then(&inner)).unwrap_or_default()
    }

    /// The exact matrix from the entity's space to the world's.
    pub fn world_matrix(&self, entity: Entity) -> Affine3 {
        self.line_of(entity).map(|link| link.matrix()).reduce(|inner, outer| outer * inner).unwrap_or_default()
    }

    /// Replaces `matrices` by the [`world_matrix`](Self::world_matrix) of every entity that has a [`Transform`], in
    /// query order. It is many times faster than asking for each, and a large world is shared among threads.
    pub fn world_matrices(&self, matrices: &mut Vec<(Entity, Affine3)>) {
        let links = self.world.view::<Link>();
        let blank = (Entity::DANGLING, Affine3::ZERO);
        fill_from::<(Entity, &Transform, Option<&Parent>), _>(&self.world, matrices, blank, |slot, item| {
            slot.0 = item.0;
            match item {
                (_, transform, None) => slot.1 = transform.matrix(),
                (_, transform, Some(parent)) => set_under(&mut slot.1, parent, transform, &links),
            }
        });
    }

    /// The local transforms of the entity and of its ancestors, with one look-up for each.
    fn line_of(&self, entity: Entity) -> impl Iterator<Item = Transform> {
        let parent = |link: &EntityRef| self.world.entity(link.get::<&Parent>()?.0).ok();
        let line = std::iter::successors(self.world.entity(entity).ok(), parent).take(1 + MAX_DEPTH);
        line.map(|link| link.get::<&Transform>().map_or(Transform::IDENTITY, |transform| *transform))
    }

    /// The entity's position in the world.
    pub fn world_position(&self, entity: Entity) -> Vec3 {
        self.world_transform(entity).position
    }

    /// Places the entity in the world, whatever its parents. Its scale stays as it is.
    pub fn set_world_pose(&mut self, entity: Entity, position: Vec3, rotation: glam::Quat) {
        let mut pose = Transform { position, rotation, scale: Vec3::ONE };
        if self.parent(entity).is_some() {
            let line: Vec<Entity> = self.ancestors(entity).collect();
            pose = line.into_iter().rev().fold(pose, |outer, ancestor| self.transform(ancestor).localize(&outer));
        }
        if let Ok(transform) = self.world.query_one_mut::<&mut Transform>(entity) {
            (transform.position, transform.rotation) = (pose.position, pose.rotation);
        }
    }
}
