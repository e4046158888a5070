//! Simple greys that are mostly used as the amount of a mix.

use super::Texture;
use super::fractal::noise;
use crate::math::{Surface8, Vec3, dot, splat3};
use crate::params::rule::direction;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, i32x8, splat};

crate::choice! {
    /// What a pattern shows, in its coordinates s and t.
    pub enum Figure {
        /// 1 in the unit squares whose two numbers have an odd sum.
        Squares = "squares",
        /// 1 in dots, which about half of the unit squares have.
        Dots = "dots",
        /// 1 where both are from 0 to 1.
        Tile = "tile",
        /// s itself.
        Ramp = "ramp",
    }
}

crate::element! {
    /// A figure in black and white, laid out by texture coordinates.
    pub struct Pattern {
        /// What it shows.
        pub figure: Figure = Figure::Squares,
        /// Two rows that map `[u, v, 1]` to s and t.
        pub mapping: [Vec3; 2] = [Vec3::unit_x(), Vec3::unit_y()],
    }
}

/// Noise decides which squares have a dot, and how far it is off their middle.
fn is_in_dot(s: f32x8, t: f32x8) -> Mask8 {
    const RADIUS: f32 = 0.35;
    let cell = Vec2x8::new((s + 0.5).floor(), (t + 0.5).floor());
    let chance = |x: f32, y: f32| noise(Vec3x8::new(cell.x + x, cell.y + y, splat(0.5)));
    let center = cell + Vec2x8::new(chance(1.5, 2.8), chance(4.5, 9.8)) * splat(0.5 - RADIUS);
    chance(0.5, 0.5).gt(0.0) & (Vec2x8::new(s, t) - center).mag_sq().lt(RADIUS * RADIUS)
}

impl Texture for Pattern {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let uv = on.keep(surface.uv);
        let [s, t] = self.mapping.map(|row| uv.x.mul_add(splat(row.x), uv.y * row.y + row.z));
        let is_white = match self.figure {
            Figure::Squares => ((s.floor().fast_trunc_int() + t.floor().fast_trunc_int()) & i32x8::splat(1)).gt(0),
            Figure::Dots => is_in_dot(s, t),
            Figure::Tile => s.fast_min(t).ge(0.0) & s.fast_max(t).le(1.0),
            Figure::Ramp => return Vec3x8::broadcast(s),
        };
        is_white.keep(Vec3x8::one())
    }

    fn needs_uvs(&self) -> bool {
        true
    }
}

crate::element! {
    /// White where a surface faces along a direction or against it, and black where it is edge on.
    pub struct Facing {
        /// The direction, in the world.
        pub direction: Vec3 = Vec3::unit_y() => direction,
    }
}

impl Texture for Facing {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        Vec3x8::broadcast(dot(surface.face_normal, splat3(self.direction.normalized())).abs())
    }
}
