//! The hit filter for surfaces that do not stop every ray: cutouts, and materials that only dim shadows.

use bytemuck::cast;

use super::surface_maps::solidity;
use crate::flat::FlatScene;
use crate::math::{Hit8, Ray8, Surface8, any_positive, lane3};
use crate::query::{Candidates8, Counter, Hooks};
use crate::sampling::{hash, unit_float};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, per_lane, u32x8};

pub(crate) struct HitFilter<'a> {
    pub scene: &'a FlatScene,
    pub rays: &'a [Ray8],
    /// For shadow rays that translucent surfaces dim: the light that each one carries.
    pub light: Option<&'a mut [Vec3x8]>,
    /// For each ray, an object that it passes through; empty if there are none.
    pub ignored: &'a [u32x8],
}

impl<'a> HitFilter<'a> {
    pub fn new(scene: &'a FlatScene, rays: &'a [Ray8]) -> Self {
        Self { scene, rays, light: None, ignored: &[] }
    }

    pub fn if_needed(&mut self) -> Option<&mut dyn Hooks> {
        self.is_needed().then_some(self)
    }

    /// Whether filtering would change anything.
    pub fn is_needed(&self) -> bool {
        let tables = &self.scene.materials;
        tables.cutouts.is_used() || self.light.is_some() && tables.shadow_tints.is_used() || !self.ignored.is_empty()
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
        // The ray and the distance decide, so the answer is the same in any order, and on both sides of an edge.
        let parts =
            [rays.origin.x + rays.origin.y, rays.direction.x, rays.direction.y, rays.direction.z, candidates.hit.t];
        let random =
            unit_float(parts.into_iter().fold(u32x8::splat(1), |state, part| hash(state ^ cast::<_, u32x8>(part))));
        live & solidity.le(random)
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
        let (geometry, tables, mut solid) = (&self.scene.geometry, &self.scene.materials, candidates.live);
        let (objects, rays) = (geometry.objects_hit(&candidates.hit, solid), solid.fill(candidates.ray).to_array());
        let materials = geometry.objects.field(objects, |object| object.material);
        if !self.ignored.is_empty() {
            let ignored: &[u32] = bytemuck::cast_slice(self.ignored);
            solid &= !objects.equals(u32x8::new(per_lane(|lane| ignored[rays[lane] as usize])));
        }
        if tables.cutouts.is_used() {
            solid &= !self.cut_away(candidates, materials, solid);
        }
        if let Some(light) = self.light.as_deref_mut().filter(|_| tables.shadow_tints.is_used()) {
            let passages = tables.shadow_tints.gather(materials);
            let passes = solid & any_positive(passages);
            // A whole shape dims a ray once, and one with holes wherever the ray meets it.
            let mut dims = passes & !candidates.repeated;
            if tables.cutouts.is_used() {
                dims |= geometry.on_shapes(&candidates.hit, passes) & tables.cutouts.gather(materials).is_cut;
            }
            for lane in dims.lanes() {
                let (ray, passage) = (rays[lane] as usize, crate::math::splat3(lane3(&passages, lane)));
                light[ray / 8] = Mask8::from_bits(1 << (ray % 8)).select(light[ray / 8] * passage, light[ray / 8]);
            }
            solid &= !passes;
        }
        solid
    }
}
