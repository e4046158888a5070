//! The three walks, joined to leaves of triangles.

use bytemuck::cast;

use super::TriangleBvh;
use super::flight::{self, PackedLeaves};
use super::schedule::Crossing8;
use super::triangle::{Facet8, Rotation8};
use super::{Counter, Hooks, Kernels, Pass, silhouette};
use crate::bvh::{Beam, Bvh};
use crate::math::{Hit8, Ray8, Vec3, splat3};
use crate::simd::{Mask8, Vec3x8, f32x8, prefetch, set_bits, splat, u32x8};

/// Meshes past this size outgrow the second-level cache by enough that prefetching their leaves pays.
const UNCACHED_TRIANGLES: usize = 50_000;

impl TriangleBvh {
    /// With `SHARED`, all rays start at the beam's reference point, so each triangle is moved there only once.
    #[inline(never)]
    fn walk_beam<H: Hooks + ?Sized, const ANY: bool, const SHARED: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        (rays, hits): (&[Ray8], &mut [Hit8]),
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        beam.walk(
            &self.tree,
            budget,
            pass,
            #[inline(always)]
            |leaf, beam, pass| {
                let pack = &self.packs[leaf];
                let facets = pack.facets(beam.axes[2]);
                let targets = facets.seen_from(splat3(beam.reference.into()));
                let pairs = silhouette::pairs::<SHARED>(beam, &targets);
                pass.tested_primitives(pack.solid().count());
                if pairs == 0 {
                    return 2;
                }
                let mut shortened = Mask8::NONE;
                for pair in set_bits(pairs) {
                    let (lane, packet) = (pair / 8 % 8, pair % 8);
                    let (id, hits) = (u32x8::splat(pack.ids.as_array_ref()[lane]), &mut hits[packet]);
                    pass.tested_primitives((beam.members[packet] & hits.open()).count());
                    let target = if SHARED {
                        targets.splat(lane)
                    } else {
                        let (Vec3x8 { x, y, z }, [a, b, c]) = (&rays[packet].origin, beam.axes);
                        facets.splat(lane).seen_from(Vec3x8::new(*[x, y, z][a], *[x, y, z][b], *[x, y, z][c]))
                    };
                    shortened |= pass.record(packet, target.cross(beam.shears[packet], id, pass.filters()), hits);
                }
                if !ANY || shortened.any() {
                    beam.shorten(hits);
                }
                5 + pairs.count_ones() as i32 * 2 / 3
            },
        )
    }
}

impl Kernels for TriangleBvh {
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    fn is_tiny(&self) -> bool {
        self.count <= 2
    }

    fn trace_packet<H: Hooks + ?Sized, const ANY: bool>(&self, rays: &Ray8, hits: &mut Hit8, pass: &mut Pass<H, ANY>) {
        let rotation = Rotation8::of(rays.direction);
        let (origin, shear) = (rotation.apply(rays.origin), rotation.shear(rays.direction));
        self.tree.walk_packet(rays, hits, pass, &mut |leaf, reached, hits, pass| {
            let pack = &self.packs[leaf];
            let facets = pack.facets(2);
            for lane in pack.solid().lanes() {
                pass.tested_primitives(reached.count());
                let Facet8 { corners: [a, b, c], normal } = facets.splat(lane);
                let corners = [rotation.apply(a), rotation.apply(b), rotation.apply(c)];
                let target = Facet8 { corners, normal: rotation.apply(normal) }.seen_from(origin);
                pass.record(0, target.cross(shear, u32x8::splat(pack.ids.as_array_ref()[lane]), pass.filters()), hits);
            }
        });
    }

    fn trace_beam<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        rays: &[Ray8],
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        // Filters are slow enough that a second copy of the code would not repay its size.
        if beam.shared_origin && !pass.filters() {
            self.walk_beam::<H, ANY, true>(beam, budget, (rays, hits), pass)
        } else {
            self.walk_beam::<H, ANY, false>(beam, budget, (rays, hits), pass)
        }
    }

    fn trace_scattered<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        waiting: &[u8],
        in_flight: usize,
        pass: &mut Pass<H, ANY>,
    ) {
        flight::trace_scattered(self, (rays, hits, waiting), in_flight, pass);
    }
}

impl PackedLeaves for TriangleBvh {
    #[inline(always)]
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    #[inline(always)]
    fn describe(rays: &Ray8) -> [f32x8; 7] {
        let rotation = Rotation8::of(rays.direction);
        let (origin, [slope_x, slope_y, along]) = (rotation.apply(rays.origin), rotation.shear(rays.direction));
        let major = rotation.major_is_y.select(u32x8::splat(1), (!rotation.major_is_x).keep(u32x8::splat(2)));
        [origin.x, origin.y, origin.z, slope_x, slope_y, along, cast(major)]
    }

    #[inline(always)]
    fn expect(&self, leaf: usize) {
        if self.count > UNCACHED_TRIANGLES {
            prefetch(&self.packs[leaf]);
        }
    }

    #[inline(always)]
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, filtered: bool) -> Crossing8 {
        let pack = &self.packs[leaf];
        counter.tested_primitives(pack.solid().count());
        let facets = pack.facets(ray[6].to_bits() as usize);
        let target = facets.seen_from(splat3(Vec3::new(ray[0], ray[1], ray[2])));
        target.cross([splat(ray[3]), splat(ray[4]), splat(ray[5])], pack.ids, filtered)
    }
}
