//! Perlin's gradient noise.

use bytemuck::cast;

use super::{Space, Texture};
use crate::math::{Surface8, Vec3, splat3, to_axes};
use crate::params::rule::not_levels;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, i32x8, permute, splat, u32x8};

crate::element! {
    /// Perlin noise, as a blend between two colours.
    pub struct Noise {
        /// The colour at the bottom of the range.
        pub low: Vec3 = Vec3::zero() => not_levels,
        /// The colour at the top.
        pub high: Vec3 = Vec3::one() => not_levels,
        /// Features per unit of length.
        pub scale: f32 = 1.0,
        /// Takes the absolute value of the noise, which makes veins, in place of shifting it to 0..1.
        pub veins: bool = false,
        /// The coordinates that it is laid out in.
        pub space: Space = Space::Local,
    }
}

/// One of sixteen values, by the low four bits of each lane. Both halves of the table sit in registers.
#[inline(always)]
fn pick<T: Lanes + bytemuck::Pod>(table: [T; 2], index: u32x8) -> T {
    cast::<_, i32x8>(index << 28_u32).lt(0).select(permute(table[1], index), permute(table[0], index))
}

#[inline(always)]
fn shuffle(number: i32x8) -> i32x8 {
    cast(pick([[4, 10, 11, 15, 14, 5, 13, 1], [6, 9, 3, 7, 8, 2, 0, 12]].map(u32x8::new), cast(number.abs())))
}

/// The directions to the twelve edges of a cube, four of them twice, by axis.
const GRADIENTS: [[[f32; 8]; 2]; 3] = [
    [[1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0], [0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0]],
    [[1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 0.0, 0.0], [1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, -1.0]],
    [[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, -1.0, -1.0], [1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 1.0, -1.0]],
];

/// Smooth noise from about -1 to 1, which is 0 at every point with whole coordinates.
pub fn perlin(point: Vec3x8) -> f32x8 {
    gradient_noise(point, &GRADIENTS, |[x, y, z]| shuffle(x + shuffle(y + shuffle(z))))
}

/// `hash` picks one of the `gradients` for a corner of a cell.
#[inline(always)]
pub(super) fn gradient_noise(
    point: Vec3x8,
    gradients: &[[[f32; 8]; 2]; 3],
    hash: impl Fn([i32x8; 3]) -> i32x8,
) -> f32x8 {
    // For each axis and both sides of the cell: its number, the offset from it, and its weight.
    let [x, y, z] = to_axes(point).map(|at| {
        let (cell, offset) = (at.floor().fast_trunc_int(), at - at.floor());
        let far = offset * offset * offset * offset.mul_add(offset * 6.0 - 15.0, splat(10.0));
        [(cell, offset, splat(1.0) - far), (cell + 1, offset - 1.0, far)]
    });
    let mut sum = splat(0.0);
    for (z, y) in z.iter().flat_map(|z| y.iter().map(move |y| (z, y))) {
        for x in &x {
            let index = cast(hash([x.0, y.0, z.0]));
            let part = |axis: usize| pick(gradients[axis].map(f32x8::new), index);
            sum = part(0).mul_add(x.1, part(1).mul_add(y.1, part(2) * z.1)).mul_add(x.2 * y.2 * z.2, sum);
        }
    }
    sum
}

impl Texture for Noise {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        let noise = perlin(self.space.point(surface) * splat(self.scale));
        splat3(self.low) + splat3(self.high - self.low) * if self.veins { noise.abs() } else { noise * 0.5 + 0.5 }
    }
}
