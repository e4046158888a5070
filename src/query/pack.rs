//! Triangles packed eight to a leaf, and where their corners come from.

use bytemuck::{Pod, Zeroable};

use super::triangle::{Facet8, range};
use crate::bvh::{Bounds, PADDING};
use crate::math::{Vec3, any_positive, dot, gather3};
use crate::simd::{Compare, Mask8, Offset, Vec3x8, f32x8, inlined, per_lane, reduce_each, splat, u32x8};

/// Anything that can hand over the corners of its triangles, eight at a time.
pub(crate) trait Triangles: Sync {
    fn count(&self) -> usize;
    fn corners(&self, triangles: u32x8) -> [Vec3x8; 3];
}

impl Triangles for (&[Vec3], &[[u32; 3]]) {
    fn count(&self) -> usize {
        self.1.len()
    }

    #[inline(always)]
    fn corners(&self, triangles: u32x8) -> [Vec3x8; 3] {
        let (vertices, indices) = *self;
        let indices = per_lane(
            #[inline(always)]
            |lane| &indices[triangles.as_array_ref()[lane] as usize],
        );
        gather_corners(
            #[inline(always)]
            |lane, corner| vertices[indices[lane][corner] as usize],
        )
    }
}

/// A vector for each lane and each of three corners, as three wide ones.
#[inline(always)]
pub(crate) fn gather_corners(value: impl Fn(usize, usize) -> Vec3) -> [Vec3x8; 3] {
    let corner = inlined(
        #[inline(always)]
        |corner: usize| {
            gather3(
                #[inline(always)]
                |lane| value(lane, corner),
            )
        },
    );
    [corner(0), corner(1), corner(2)]
}

/// Eight triangles in five cache lines. Padding and triangles without area have NaN corners, which nothing hits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Pack {
    /// Indexed by axis first, so that rotating the axes is only a choice of address.
    coordinates: [[f32x8; 3]; 3],
    pub ids: u32x8,
}

impl Pack {
    #[inline(always)]
    pub fn new(source: &impl Triangles, ids: u32x8) -> Self {
        let used = !ids.equals(u32x8::splat(PADDING));
        let [a, b, c] = source.corners(used.fill(ids));
        // The unfused cross product is exactly zero for repeated and collinear corners.
        let solid = used & finite([a, b, c]) & any_positive((b - a).cross(c - a).abs());
        let [a, b, c] = solid.select([a, b, c], [Vec3x8::broadcast(splat(f32::NAN)); 3]);
        Self { coordinates: [[a.x, b.x, c.x], [a.y, b.y, c.y], [a.z, b.z, c.z]], ids }
    }

    /// The triangles with their axes rotated so that `major` comes last.
    #[inline(always)]
    pub fn facets(&self, major: usize) -> Facet8 {
        use Offset::{V0, V3, V6};
        static AXES: [[Offset; 4]; 4] = [[V3, V6, V0, V0], [V6, V0, V3, V0], [V0, V3, V6, V0], [V0; 4]];
        let (axes, vectors) = (&AXES[major % 4], self.coordinates.as_flattened());
        let corner = inlined(
            #[inline(always)]
            |corner: usize| {
                let vectors = &vectors[corner..];
                Vec3x8::new(axes[0].of(vectors), axes[1].of(vectors), axes[2].of(vectors))
            },
        );
        Facet8::new([corner(0), corner(1), corner(2)])
    }

    #[inline(always)]
    pub fn solid(&self) -> Mask8 {
        self.coordinates[0][0].equals(self.coordinates[0][0])
    }

    pub fn bounds(&self) -> Bounds {
        let ([x, y, z], solid) = (&self.coordinates, self.solid());
        let (x, y, z) = (range(*x), range(*y), range(*z));
        let ends = solid.select([x[0], y[0], z[0], -x[1], -y[1], -z[1]], [splat(Bounds::EMPTY.0.to_array()[0]); 6]);
        Bounds(reduce_each([ends[0], ends[1], ends[2], ends[2], ends[3], ends[4], ends[5], ends[5]], f32x8::fast_min))
    }
}

#[inline(always)]
pub(super) fn finite([a, b, c]: [Vec3x8; 3]) -> Mask8 {
    (dot(a, a) + dot(b, b) + dot(c, c)).lt(f32::MAX)
}
