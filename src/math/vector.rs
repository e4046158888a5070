//! Vector operations on eight lanes, with the fused multiply-adds that ultraviolet's own leave out.

use super::{Vec2, Vec3};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, per_lane, splat, unzip3};

/// `vector` in all eight lanes.
#[inline(always)]
pub fn splat3(vector: Vec3) -> Vec3x8 {
    Vec3x8::new(splat(vector.x), splat(vector.y), splat(vector.z))
}

/// One lane's vector.
#[inline(always)]
pub fn lane3(vector: &Vec3x8, lane: usize) -> Vec3 {
    Vec3::new(vector.x.as_array_ref()[lane], vector.y.as_array_ref()[lane], vector.z.as_array_ref()[lane])
}

/// A vector for each lane number, as one wide one.
#[inline(always)]
pub fn gather3(vector: impl Fn(usize) -> Vec3) -> Vec3x8 {
    let [x, y, z] = unzip3(per_lane(
        #[inline(always)]
        |lane| vector(lane).into(),
    ));
    Vec3x8::new(x, y, z)
}

/// Eight separate vectors as one wide one.
#[inline(always)]
pub fn gather2(vectors: [Vec2; 8]) -> Vec2x8 {
    Vec2x8::new(f32x8::new(per_lane(|lane| vectors[lane].x)), f32x8::new(per_lane(|lane| vectors[lane].y)))
}

/// The components as an array, for indexing by axis.
#[inline(always)]
pub fn to_axes(vector: Vec3x8) -> [f32x8; 3] {
    [vector.x, vector.y, vector.z]
}

/// Applies `change` to each component.
#[inline(always)]
pub fn map3(vector: Vec3x8, change: impl Fn(f32x8) -> f32x8) -> Vec3x8 {
    Vec3x8::new(change(vector.x), change(vector.y), change(vector.z))
}

/// The dot product.
#[inline(always)]
pub fn dot(a: Vec3x8, b: Vec3x8) -> f32x8 {
    a.x.mul_add(b.x, a.y.mul_add(b.y, a.z * b.z))
}

/// The cross product.
#[inline(always)]
pub fn cross(a: Vec3x8, b: Vec3x8) -> Vec3x8 {
    Vec3x8::new(a.y.mul_sub(b.z, a.z * b.y), a.z.mul_sub(b.x, a.x * b.z), a.x.mul_sub(b.y, a.y * b.x))
}

/// The length.
#[inline(always)]
pub fn length(vector: Vec3x8) -> f32x8 {
    dot(vector, vector).sqrt()
}

/// Scaled to length 1; NaN for a zero vector.
#[inline(always)]
pub fn normalize(vector: Vec3x8) -> Vec3x8 {
    vector * (splat(1.0) / length(vector))
}

/// Scaled to length 1, or `fallback` where the vector has no direction.
#[inline(always)]
pub fn unit_or(vector: Vec3x8, fallback: Vec3x8) -> Vec3x8 {
    let squared = dot(vector, vector);
    (squared.gt(1e-36) & squared.lt(1e36)).select(vector * (splat(1.0) / squared.sqrt()), fallback)
}

/// The mirror image of `direction` about a unit `normal`. Both directions point away from the surface.
#[inline(always)]
pub fn reflect(direction: Vec3x8, normal: Vec3x8) -> Vec3x8 {
    normal * (dot(direction, normal) * 2.0) - direction
}

/// The largest of the three components.
#[inline(always)]
pub fn max_component(vector: Vec3x8) -> f32x8 {
    vector.x.fast_max(vector.y).fast_max(vector.z)
}

/// Where some component is above zero.
#[inline(always)]
pub fn any_positive(vector: Vec3x8) -> Mask8 {
    max_component(vector).gt(0.0)
}

/// The brightness of linear Rec. 709 colours.
#[inline(always)]
pub fn luminance(color: Vec3x8) -> f32x8 {
    dot(color, splat3(Vec3::new(0.2126, 0.7152, 0.0722)))
}

/// Eight orthonormal frames.
#[derive(Clone, Copy, Debug)]
pub struct Frame8 {
    /// The local x axis.
    pub x: Vec3x8,
    /// The local y axis.
    pub y: Vec3x8,
    /// The local z axis.
    pub z: Vec3x8,
}

impl Frame8 {
    /// Some frame around a unit `z` (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
    #[inline(always)]
    pub fn around(z: Vec3x8) -> Self {
        let sign = splat(1.0).copysign(z.z);
        let a = splat(-1.0) / (sign + z.z);
        let b = z.x * z.y * a;
        let x = Vec3x8::new((sign * z.x * z.x).mul_add(a, splat(1.0)), sign * b, -(sign * z.x));
        Self { x, y: Vec3x8::new(b, (z.y * z.y).mul_add(a, sign), -z.y), z }
    }

    /// The frame around a unit `z` whose x is perpendicular to `z` with its smallest component set to 1.
    ///
    /// Squares laid out in this frame line up with the world's axes wherever `z` does.
    #[inline(always)]
    pub fn aligned(z: Vec3x8) -> Self {
        let (size, one) = (z.abs(), splat(1.0));
        let use_x = size.x.le(size.y) & size.x.le(size.z);
        let use_y = !use_x & size.y.le(size.z);
        let other = Vec3x8::new(use_x.select(one, z.x), use_y.select(one, z.y), (use_x | use_y).select(z.z, one));
        let x = normalize(cross(z, other));
        Self { x, y: cross(z, x), z }
    }

    /// From the frame's coordinates to the world's.
    #[inline(always)]
    pub fn to_world(&self, local: Vec3x8) -> Vec3x8 {
        let axis = |x: f32x8, y: f32x8, z: f32x8| dot(Vec3x8::new(x, y, z), local);
        let Self { x, y, z } = self;
        Vec3x8::new(axis(x.x, y.x, z.x), axis(x.y, y.y, z.y), axis(x.z, y.z, z.z))
    }

    /// From the world's coordinates to the frame's.
    #[inline(always)]
    pub fn to_local(&self, world: Vec3x8) -> Vec3x8 {
        Vec3x8::new(dot(self.x, world), dot(self.y, world), dot(self.z, world))
    }
}

/// A point in double precision, narrowed after `origin` is taken from it.
pub(crate) fn relative(point: [f64; 3], origin: Vec3) -> Vec3 {
    [0, 1, 2].map(|axis| (point[axis] - f64::from(origin[axis])) as f32).into()
}
