//! The life of the entities that systems spawn.

use hecs::{Entity, World};

/// Marks an entity that a system has spawned. The next update despawns it before any system runs, so that a frame is
/// the same whichever came before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generated;

/// Spawn an entity with this from a system to keep it past the update. Despawning it is then up to you.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Persistent;

/// Despawns the last update's [`Generated`] entities, and makes later ones get their ids in the order of spawning,
/// which is the order of flattening and of the entity AOV.
pub(crate) fn clear_generated(world: &mut World) {
    let old: Vec<_> = world.query_mut::<Entity>().with::<&Generated>().without::<&Persistent>().into_iter().collect();
    old.into_iter().for_each(|entity| _ = world.despawn(entity));
    world.flush();
    // The last free id is used first.
    let mut free: Vec<_> = world.freelist().collect();
    free.sort_unstable_by_key(|entity| std::cmp::Reverse(entity.id()));
    world.set_freelist(&free);
}

/// The entities that have been seen so far, by id.
#[derive(Default)]
pub(crate) struct Known(Vec<Option<Entity>>);

impl Known {
    pub fn of(world: &mut World) -> Self {
        let mut known = Self::default();
        known.newcomers(world);
        known
    }

    /// Those that have been spawned since the last call, in the order of their ids.
    pub fn newcomers(&mut self, world: &mut World) -> Vec<Entity> {
        world.flush();
        let is_new = |entity: &Entity| self.0.get(entity.id() as usize) != Some(&Some(*entity));
        let mut new: Vec<_> = world.query_mut::<Entity>().into_iter().filter(is_new).collect();
        new.sort_unstable_by_key(|entity| entity.id());
        self.0.resize(new.last().map_or(0, |last| last.id() as usize + 1).max(self.0.len()), None);
        new.iter().for_each(|&entity| self.0[entity.id() as usize] = Some(entity));
        new
    }
}
