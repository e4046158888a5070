//! Keeping, refitting or building the triangle trees.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;

use super::draft::Work;
use crate::geometry::{Meshes, Objects, Part};
use crate::query::{Instance, InstanceBvh, TriangleBvh, Triangles, WORST_DEGRADATION};
use crate::shape::Mesh;

/// How many of the last frame's trees of the right size are tried for a mesh that has changed.
const CANDIDATES: usize = 4;

/// What a tree needs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    Nothing,
    Refit,
    Build,
}

impl Need {
    fn between(old: &Mesh, new: &Mesh) -> Self {
        match old.same_topology(new) {
            true if old.same_positions(new) => Self::Nothing,
            true => Self::Refit,
            false => Self::Build,
        }
    }

    /// Refits if that is needed and does not slow the tree too much. Returns what is left to do.
    fn try_refit(self, tree: &mut TriangleBvh, source: &impl Triangles) -> Self {
        if self == Self::Refit {
            tree.refit_to(source);
        }
        // A tree that had no extent has a degradation of NaN.
        if self == Self::Refit && tree.degradation().min(f32::MAX) > WORST_DEGRADATION { Self::Build } else { self }
    }

    fn count(self, work: &mut Work) {
        work.meshes_built += usize::from(self == Self::Build);
        work.meshes_refitted += usize::from(self == Self::Refit);
    }
}

/// Gives `new` its trees, from those of `old` where it can.
pub(super) fn update(new: &mut Meshes, mut old: Meshes, objects: &Objects, work: &mut Work) {
    update_merged(new, &mut old, objects).count(work);
    let old_addresses: Vec<_> = old.trees.iter().map(|tree| tree.as_ref().map(Arc::as_ptr)).collect();
    update_shared(new, &mut old, work);

    let (parts, old_parts) = (&new.parts[new.merged_parts..], &old.parts[old.merged_parts..]);
    let tree = |part: &Part| new.trees[part.mesh as usize].as_ref().expect("every instanced mesh has a tree");
    let instance = |part: &Part| Instance { mesh: tree(part).clone(), transform: part.transform, motion: part.motion };
    if let Some(mut top) = old.instances.filter(|_| parts.len() == old_parts.len()) {
        // The top level keeps the old trees alive, so an equal address means the same tree.
        let same = |a: &Part, b: &Part| {
            a.transform == b.transform
                && a.motion == b.motion
                && Some(Arc::as_ptr(tree(a))) == old_addresses[b.mesh as usize]
        };
        let pairs = parts.iter().zip(old_parts).enumerate();
        let changes: Vec<_> =
            pairs.filter(|(_, (new, old))| !same(new, old)).map(|(at, (new, _))| (at, instance(new))).collect();
        if !changes.is_empty() {
            work.top_level_built = top.update(changes);
            work.top_level_refitted = !work.top_level_built;
        }
        new.instances = Some(top);
    } else if !parts.is_empty() {
        (new.instances, work.top_level_built) = (Some(InstanceBvh::new(parts.iter().map(instance).collect())), true);
    }
}

fn update_merged(new: &mut Meshes, old: &mut Meshes, objects: &Objects) -> Need {
    let (parts, old_parts) = (&new.parts[..new.merged_parts], &old.parts[..old.merged_parts]);
    if parts.is_empty() {
        return Need::Nothing;
    }
    let mut need = if parts.len() == old_parts.len() { Need::Nothing } else { Need::Build };
    for (part, old_part) in parts.iter().zip(old_parts) {
        let own = Need::between(&old.meshes[old_part.mesh as usize], &new.meshes[part.mesh as usize]);
        let own = if own == Need::Nothing && part.transform != old_part.transform { Need::Refit } else { own };
        need = if own > need { own } else { need };
    }
    if need != Need::Build {
        new.owners = std::mem::take(&mut old.owners);
    } else if parts.len() > 1 {
        for (number, part) in parts.iter().enumerate() {
            new.owners.resize(new.owners.len() + new.meshes[part.mesh as usize].triangle_count(), number as u32);
        }
    }
    let (source, mut tree) = ((&*new, objects), old.merged.take());
    let need = tree.as_mut().map_or(Need::Build, |tree| need.try_refit(tree, &source));
    new.merged = tree.filter(|_| need != Need::Build).or_else(|| Some(TriangleBvh::build(&source)));
    need
}

fn update_shared(new: &mut Meshes, old: &mut Meshes, work: &mut Work) {
    let mut shared = vec![false; new.meshes.len()];
    new.parts[new.merged_parts..].iter().for_each(|part| shared[part.mesh as usize] = true);
    let by_identity: HashMap<_, _> = old.meshes.iter().map(Mesh::identity).zip(0..).collect();
    let mut kept = |mesh: &Mesh| by_identity.get(&mesh.identity()).and_then(|&at: &usize| old.trees[at].take());
    new.trees = new.meshes.iter().zip(&shared).map(|(mesh, shared)| shared.then(|| kept(mesh)).flatten()).collect();

    // A mesh that was deformed, or read again from a file, is a new value that looks like an old one.
    let mut spare: HashMap<usize, VecDeque<_>> = HashMap::new();
    for (mesh, tree) in old.meshes.iter().zip(&mut old.trees) {
        tree.take()
            .into_iter()
            .for_each(|tree| spare.entry(mesh.triangle_count()).or_default().push_back((mesh, tree)));
    }
    let pending =
        new.meshes.iter().zip(&mut new.trees).zip(shared).filter(|((_, tree), shared)| *shared && tree.is_none());
    let jobs = pending.map(|((mesh, tree), _)| {
        let similar = spare.entry(mesh.triangle_count()).or_default();
        let needs = similar.iter().take(CANDIDATES).map(|(old, _)| Need::between(old, mesh)).enumerate();
        let (at, need) = needs.fold((0, Need::Build), |best, next| if next.1 < best.1 { next } else { best });
        *tree = (need != Need::Build).then(|| similar.remove(at)).flatten().map(|(_, tree)| tree);
        (mesh, tree, need)
    });
    let done = jobs.collect::<Vec<_>>().into_par_iter().map(|(mesh, tree, mut need)| {
        let source = (&mesh.positions().values[..], &mesh.positions().indices[..]);
        if let Some(tree) = tree.as_mut().filter(|_| need == Need::Refit) {
            need = need.try_refit(Arc::make_mut(tree), &source);
        }
        if need == Need::Build {
            *tree = Some(Arc::new(TriangleBvh::build(&source)));
        }
        need
    });
    done.collect::<Vec<_>>().into_iter().for_each(|need| need.count(work));
}
