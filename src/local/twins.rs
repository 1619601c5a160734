//! Keeps an entity in the player's own `Sim` for each entity of the game that has local rows for this player.

use std::collections::BTreeMap;

use hecs::Entity;
use tickstone_appearance::{is_visible, set_visible};
use tickstone_sim::{Attachment, Attachments, HasLocalRows, Identity, Player, Row, Sim, Twin};

/// The twins, by the game's entities.
#[derive(Default)]
pub(super) struct Twins(BTreeMap<Entity, Entry>);

struct Entry {
    twin: Entity,
    /// A loaded save may give the same handle to another entity, and this tells them apart.
    identity: Option<Identity>,
    /// All of the game entity's rows, when they were last looked at.
    seen: Attachments,
    /// Its local rows among them. The twin lacks any that its handler rejected.
    applied: Vec<Attachment>,
}

impl Twins {
    /// Makes, changes and destroys twins until they match the game. `is_here` says whose rows this machine has.
    pub(super) fn follow(&mut self, game: &Sim, own: &mut Sim, is_here: &dyn Fn(u8) -> bool) {
        let count_before = self.0.len();
        self.0.retain(|&entity, entry| {
            let is_kept = is_wanted(game, entity, is_here) && is_same(game, entity, entry.identity.as_ref());
            if !is_kept {
                own.destroy(entry.twin);
                own.set_twin_of(entity, None);
            }
            is_kept
        });
        // A load replaces twins within one frame. If the old `on_destroy` waited for the end of a tick, it would come
        // after the new `on_start`, and undo it.
        if self.0.len() < count_before {
            tickstone_script::destroy_scripts(own);
            own.remove_destroyed();
        }

        let mut new_rows = Vec::new();
        for (entity, _, rows) in &mut game.world.query::<(Entity, &HasLocalRows, &Attachments)>() {
            if !is_wanted(game, entity, is_here) {
                continue;
            }
            let entry = self.0.entry(entity).or_insert_with(|| Entry::spawn(game, own, entity));
            // Rows are replaced as a whole when one changes, so the same address means the same rows.
            if !std::ptr::eq(entry.seen.rows(), rows.rows()) {
                let serial = entry.identity.as_ref().map(Identity::serial);
                new_rows.push((serial, entry.twin, entry.change_rows(game, own, rows)));
            }
            own.set(entry.twin, game.world_transform(entity));
            let is_shown = is_visible(&game.world, entity);
            if is_shown != is_visible(&own.world, entry.twin) {
                set_visible(&mut own.world, entry.twin, is_shown);
            }
        }

        // In the order of the level, as the game applies its own rows, and together, so that they can name each other.
        if !new_rows.is_empty() {
            new_rows.sort_by_key(|(serial, ..)| *serial);
            tickstone_script::follow_level(own, game);
            own.apply_rows(new_rows.into_iter().map(|(_, twin, rows)| (twin, rows)));
        }
    }

    /// Makes the next [`follow`](Self::follow) try again the rows that were rejected, as for a missing or broken file.
    pub(super) fn forget_rejected_rows(&mut self, own: &Sim) {
        for entry in self.0.values_mut() {
            let live = own.attachments(entry.twin);
            if live.rows().len() < entry.applied.len() {
                entry.applied.retain(|applied| live.rows().iter().any(|row| is_made_from(row, applied)));
                entry.seen = Attachments::default();
            }
        }
    }
}

impl Entry {
    fn spawn(game: &Sim, own: &mut Sim, entity: Entity) -> Self {
        let twin = own.world.spawn((Twin { of: entity }, game.world_transform(entity)));
        own.set_twin_of(entity, Some(twin));
        let identity = game.get::<Identity>(entity);
        if let Some(identity) = &identity {
            own.identify(twin, identity.id(), identity.name(), identity.group());
        }
        Self { twin, identity, seen: Attachments::default(), applied: Vec::new() }
    }

    /// Detaches the local rows that have gone, and returns those that are new. The rest keep their live objects.
    fn change_rows(&mut self, game: &Sim, own: &mut Sim, rows: &Attachments) -> Vec<Row> {
        let mut gone = std::mem::take(&mut self.applied);
        let mut new = Vec::new();
        for row in rows.rows().iter().filter(|row| game.is_local_row(row)) {
            match gone.iter().position(|old| old == row) {
                Some(index) => _ = gone.remove(index),
                None => new.push(game.row_for_twin(row)),
            }
            self.applied.push(row.clone());
        }
        self.seen = rows.clone();

        for old in gone {
            if let Some(index) = own.attachments(self.twin).rows().iter().rposition(|row| is_made_from(row, &old))
                && let Err(problem) = own.detach(self.twin, index)
            {
                own.report(problem);
            }
        }
        new
    }
}

/// Whether a twin's `row` stands for this one of the game. Their handles differ.
fn is_made_from(row: &Attachment, original: &Attachment) -> bool {
    row.kind == original.kind && row.data == original.data && row.folder == original.folder
}

/// Under a `Player`, local rows exist only on that player's machine.
fn is_wanted(game: &Sim, entity: Entity, is_here: &dyn Fn(u8) -> bool) -> bool {
    if !game.is_alive(entity) || !game.world.satisfies::<&HasLocalRows>(entity) {
        return false;
    }
    let mut lineage = std::iter::once(entity).chain(game.ancestors(entity));
    match lineage.find_map(|owner| game.get::<Player>(owner)) {
        Some(owner) => is_here(owner.index),
        None => true,
    }
}

fn is_same(game: &Sim, entity: Entity, known: Option<&Identity>) -> bool {
    match (game.get::<Identity>(entity), known) {
        (Some(now), Some(known)) => now.serial() == known.serial() && now.id() == known.id(),
        (now, known) => now.is_none() && known.is_none(),
    }
}
