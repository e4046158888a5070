//! Blends and back faces into the tables that hand hits on to other materials.

use std::collections::HashMap;

use hecs::{Component, Entity, World};

use super::draft::Draft;
use crate::diagnostic::{Error, Result};
use crate::flat::Blend8;
use crate::scene::label;
use crate::scene::{BackFace, Blend};
use crate::simd::{Mask8, u32x8};
use crate::texture::Purpose;

/// The number of the black material.
const BLACK: u32 = 1;
/// How many times a hit may be handed on.
const MOST_STEPS: u32 = 32;

pub(super) fn need_black(world: &World) -> bool {
    world.query::<&BackFace>().iter().any(|back| back.material.is_none())
        || world.query::<&Blend>().iter().any(|blend| blend.first.and(blend.second).is_none())
}

pub(super) fn flatten_stand_ins(world: &World, draft: &mut Draft) -> Result<()> {
    let (blends, backs) = (in_order::<Blend>(world, draft)?, in_order::<BackFace>(world, draft)?);
    let mut onward = HashMap::<_, Vec<_>>::new();
    let mut lead = |draft: &Draft, (number, user): (u32, Entity), to: Option<Entity>| {
        let Some(to) = to else { return Ok(u32x8::splat(BLACK)) };
        let found = draft.material_of(to).filter(|_| world.contains(to)).ok_or_else(|| {
            Error::new(format!("{} uses the material of {}, which has none", label(world, user), label(world, to)))
        })?;
        onward.entry(number).or_default().push(found);
        Ok::<_, Error>(u32x8::splat(found))
    };
    for (own, blend) in &blends {
        let materials = [lead(draft, *own, blend.first)?, lead(draft, *own, blend.second)?];
        let weight = blend.weight.wide_for(Purpose::Numbers, &mut draft.scene.textures);
        draft.scene.materials.blends.set(own.0, Blend8 { is_blend: Mask8::ALL, materials, weight });
    }
    for (own, back) in &backs {
        let material = lead(draft, *own, back.material)?;
        draft.scene.materials.backs.set(own.0, (Mask8::ALL, material));
    }
    let (mut known, all) = (HashMap::new(), blends.iter().map(|own| own.0).chain(backs.iter().map(|own| own.0)));
    all.into_iter().try_for_each(|(number, entity)| {
        steps(number, MOST_STEPS, &onward, &mut known).map(drop).ok_or_else(|| {
            let name = label(world, entity);
            Error::new(format!("the materials that {name} names form a cycle, or nest past the limit of {MOST_STEPS}"))
        })
    })
}

/// Each `C` with its material's number and its entity, by that number.
fn in_order<C: Component + Clone>(world: &World, draft: &Draft) -> Result<Vec<((u32, Entity), C)>> {
    let numbered = |(entity, own): (Entity, &C)| {
        let stray = || Error::new(format!("{} has a back face, but no material of its own", label(world, entity)));
        Ok(((draft.material_of(entity).ok_or_else(stray)?, entity), own.clone()))
    };
    let mut all = world.query::<(Entity, &C)>().iter().map(numbered).collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|own| own.0.0);
    Ok(all)
}

/// The longest way on from a material; `None` if it is longer than `left`.
fn steps(from: u32, left: u32, onward: &HashMap<u32, Vec<u32>>, known: &mut HashMap<u32, u32>) -> Option<u32> {
    let mut longest = known.get(&from).copied();
    if longest.is_none() {
        let mut next = onward.get(&from).into_iter().flatten();
        longest = next.try_fold(0, |most, &to| Some(most.max(1 + steps(to, left.checked_sub(1)?, onward, known)?)));
        known.insert(from, longest?);
    }
    longest.filter(|&longest| longest <= left)
}
