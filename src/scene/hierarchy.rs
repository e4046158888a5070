//! Parents and children, and working out where everything is.

use hecs::{Entity, Or, Satisfies, World};

use super::{Animation, Dynamic, Hidden, Motion, Transform, Visibility, label};
use crate::diagnostic::{Error, Result};
use crate::math::Vec3;

/// The most ancestors that an entity may have.
pub const MAX_NESTING: usize = 10_000;

/// Makes an entity's [`Transform`] relative to another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Where an entity ends up, and what it inherits. [`propagate_transforms`] writes it; nothing else should.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GlobalTransform {
    /// From the entity's space to the world.
    pub transform: Transform,
    /// The sum of its own and its ancestors' [`Motion`].
    pub motion: Vec3,
    /// Whether it or an ancestor is [`Dynamic`] or has an [`Animation`].
    pub dynamic: bool,
    /// Whether it or an ancestor is [`Hidden`].
    pub hidden: bool,
    /// The rays that see it and all its ancestors.
    pub visibility: Visibility,
}

type Moves<'a> = Or<&'a Dynamic, &'a Animation>;
/// The entities that need a [`GlobalTransform`].
type Placed<'a> = Or<Or<&'a Transform, &'a Parent>, Or<Or<&'a Hidden, &'a Motion>, Or<Moves<'a>, &'a Visibility>>>;

/// Gives the component to those that need it, and takes it from the rest. That changes the order of queries.
pub(crate) fn give_global_transforms(world: &mut World) {
    let stale: Vec<_> =
        world.query_mut::<Entity>().with::<&GlobalTransform>().without::<Placed>().into_iter().collect();
    stale.into_iter().for_each(|entity| _ = world.remove_one::<GlobalTransform>(entity));
    let new: Vec<_> = world.query_mut::<Entity>().with::<Placed>().without::<&GlobalTransform>().into_iter().collect();
    new.into_iter().for_each(|entity| _ = world.insert_one(entity, GlobalTransform::default()));
}

/// The system that gives every placed entity its [`GlobalTransform`].
///
/// # Errors
/// If a parent no longer exists, parents form a cycle, or they nest deeper than [`MAX_NESTING`].
pub fn propagate_transforms(world: &mut World) -> Result<()> {
    give_global_transforms(world);
    for (global, own, motion, dynamic, hidden, visibility) in world.query_mut::<(
        &mut GlobalTransform,
        Option<&Transform>,
        Option<&Motion>,
        Satisfies<Moves>,
        Satisfies<&Hidden>,
        Option<&Visibility>,
    )>() {
        let motion = motion.map_or(Vec3::zero(), |motion| motion.shift);
        *global = GlobalTransform {
            transform: own.copied().unwrap_or_default(),
            motion,
            dynamic,
            hidden,
            visibility: visibility.copied().unwrap_or_default(),
        };
    }
    let children: Vec<_> = world.query_mut::<Entity>().with::<&Parent>().into_iter().collect();
    // For each entity that is done, its number of ancestors.
    let mut depths = vec![0; children.iter().map(|child| child.id() as usize + 1).max().unwrap_or(0)];
    let (parents, mut globals, mut chain) = (world.view::<&Parent>(), world.view::<&mut GlobalTransform>(), Vec::new());
    for mut entity in children {
        while let Some(&Parent(parent)) = parents.get(entity).filter(|_| depths[entity.id() as usize] == 0) {
            if !world.contains(parent) {
                return Err(Error::new(format!("the parent of {} no longer exists", label(world, entity))));
            }
            chain.push(entity);
            if chain.len() > MAX_NESTING {
                return Err(too_deep(world, &chain));
            }
            entity = parent;
        }
        let mut above = globals.get_mut(entity).map_or_else(GlobalTransform::default, |global| *global);
        let mut depth = depths.get(entity.id() as usize).copied().unwrap_or(0);
        while let Some(child) = chain.pop() {
            let Some(own) = globals.get_mut(child) else { continue };
            let transform = above.transform * own.transform;
            *own = GlobalTransform {
                transform,
                motion: own.motion + above.motion,
                dynamic: own.dynamic || above.dynamic,
                hidden: own.hidden || above.hidden,
                visibility: own.visibility.and(above.visibility),
            };
            (above, depth) = (*own, depth + 1);
            depths[child.id() as usize] = depth;
            if depth > MAX_NESTING {
                return Err(too_deep(world, &[child]));
            }
        }
    }
    Ok(())
}

#[cold]
fn too_deep(world: &World, chain: &[Entity]) -> Error {
    let (last, earlier) = (chain[chain.len() - 1], &chain[..chain.len() - 1]);
    let Some(start) = earlier.iter().rposition(|&entity| entity == last) else {
        return Error::new(format!("{} is nested past the limit of {MAX_NESTING} parents", label(world, chain[0])));
    };
    let names: Vec<_> = chain[start..].iter().take(8).map(|&entity| label(world, entity)).collect();
    Error::new(format!("parents form a cycle: {}", names.join(" is a child of ")))
}
