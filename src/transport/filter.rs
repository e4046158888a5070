//! The hit filter for surfaces that are not there for every ray: cutouts, and objects that are hidden from its kind.

use bytemuck::cast;

use super::surface_maps::solidity;
use crate::flat::FlatScene;
use crate::geometry::RayBits;
use crate::math::{Hit8, Ray8, Surface8};
use crate::query::{Candidates8, Counter, Hooks};
use crate::sampling::{Sampler8, hash, unit_float};
use crate::simd::{Compare, Lanes, Mask8, f32x8, per_lane, u32x8};

/// For each of eight numbered rays, its lane of what `of_packet` gives for its packet.
#[inline(always)]
pub(super) fn of_rays(rays: u32x8, of_packet: impl Fn(usize) -> u32x8) -> u32x8 {
    u32x8::new(per_lane(|lane| {
        let ray = rays.as_array_ref()[lane] as usize;
        of_packet(ray / 8).as_array_ref()[ray % 8]
    }))
}

pub(crate) struct HitFilter<'a> {
    pub scene: &'a FlatScene,
    rays: &'a [Ray8],
    /// One of the [`RayBits`].
    kind: u32,
    /// Whether rays pass through the backs of single-sided meshes.
    pub culls_backs: bool,
    /// For each ray, unless empty. With them, the right share of a pixel's samples pass a half-transparent triangle.
    pub samplers: &'a [Sampler8],
    /// For each ray, an object that it passes through; empty if there are none.
    pub ignored: &'a [u32x8],
    /// For each ray, unless empty: how far it gets before it passes an object that only one of shadow and bounce rays do.
    pub unmatched: &'a mut [f32x8],
}

impl<'a> HitFilter<'a> {
    pub fn new(scene: &'a FlatScene, rays: &'a [Ray8], kind: u32) -> Self {
        Self { scene, rays, kind, culls_backs: false, samplers: &[], ignored: &[], unmatched: &mut [] }
    }

    pub fn if_needed(&mut self) -> Option<&mut dyn Hooks> {
        self.is_needed().then_some(self)
    }

    /// Whether filtering would change anything.
    pub fn is_needed(&self) -> bool {
        self.scene.materials.cutouts.is_used() || self.hides() || self.culls_backs || !self.ignored.is_empty()
    }

    fn hides(&self) -> bool {
        self.scene.geometry.objects.hidden_from & self.kind != 0
    }

    /// The candidates that count, and the objects of all.
    #[inline(always)]
    pub fn sift(&mut self, candidates: &Candidates8) -> (Mask8, u32x8) {
        let (geometry, mut solid) = (&self.scene.geometry, candidates.live);
        let (objects, rays) = (geometry.objects_hit(&candidates.hit, solid), solid.fill(candidates.ray));
        if !self.ignored.is_empty() {
            solid &= !objects.equals(of_rays(rays, |packet| self.ignored[packet]));
        }
        if self.scene.materials.cutouts.is_used() {
            solid &= !self.cut_away(candidates, geometry.objects.field(objects, |object| object.material), solid);
        }
        if self.culls_backs && solid.any() {
            let directions = crate::math::gather3(|lane| {
                let ray = rays.as_array_ref()[lane] as usize;
                crate::math::lane3(&self.rays[ray / 8].direction, ray % 8)
            });
            solid &= !geometry.hidden_backs(&candidates.hit, directions, solid);
        }
        if self.hides() {
            let hidden_from = geometry.objects.field(objects, |object| object.hidden_from);
            let only_from_these =
                (hidden_from & u32x8::splat(RayBits::SHADOW | RayBits::BOUNCE)).equals(u32x8::splat(self.kind));
            for lane in (solid & only_from_these).lanes() {
                let (ray, t) = (rays.as_array_ref()[lane] as usize, candidates.hit.t.as_array_ref()[lane]);
                if let Some(nearest) = self.unmatched.get_mut(ray / 8).map(|own| &mut own.as_array_mut()[ray % 8]) {
                    *nearest = nearest.min(t);
                }
            }
            solid &= (hidden_from & u32x8::splat(self.kind)).equals(u32x8::ZERO);
        }
        (solid, objects)
    }

    /// The lanes of `live` that fall into a hole.
    fn cut_away(&self, candidates: &Candidates8, materials: u32x8, live: Mask8) -> Mask8 {
        let cutouts = self.scene.materials.cutouts.gather(materials);
        let live = live & cutouts.is_cut;
        if live.none() {
            return live;
        }
        let (rays, textures) = (Ray8::pick(self.rays, live.fill(candidates.ray)), &self.scene.textures);
        let solidity = if cutouts.alpha.textures(live, textures).next().is_some() {
            let mut surface = Surface8::ZERO;
            let primitive = live.select(candidates.hit.primitive, u32x8::splat(Hit8::NOTHING));
            self.scene.describe(&rays, &Hit8 { primitive, ..candidates.hit }, &mut surface);
            solidity(&cutouts, &surface, live, textures)
        } else {
            solidity(&cutouts, &Surface8::ZERO, Mask8::NONE, textures)
        };
        if (live & solidity.gt(0.0) & solidity.lt(1.0)).none() {
            return live & solidity.le(0.0);
        }
        live & solidity.le(self.chance(candidates, &rays, live))
    }

    /// A random number for each candidate that is the same in whatever order they are met.
    #[inline]
    fn chance(&self, Candidates8 { hit, ray, .. }: &Candidates8, rays: &Ray8, live: Mask8) -> f32x8 {
        let parts = [rays.origin.x + rays.origin.y, rays.direction.x, rays.direction.y, rays.direction.z, hit.t];
        let hashed =
            unit_float(parts.into_iter().fold(u32x8::splat(1), |state, part| hash(state ^ cast::<_, u32x8>(part))));
        if self.samplers.is_empty() {
            return hashed;
        }
        let sampler = Sampler8::pick(self.samplers, live.fill(*ray));
        // A ray can meet a shape twice, and then the two need numbers of their own.
        let stratified = sampler.fork_each(hash(hash(hit.instance) + hit.primitive)).single(0);
        self.scene.geometry.on_shapes(hit, live).select(hashed, stratified)
    }
}

impl Counter for HitFilter<'_> {}

impl Hooks for HitFilter<'_> {
    fn filters(&self) -> bool {
        true
    }

    fn wants_far_sides(&self) -> bool {
        self.scene.materials.cutouts.is_used()
    }

    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        self.sift(candidates).0
    }
}
