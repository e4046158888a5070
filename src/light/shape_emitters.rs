//! Sampling emissive shapes as lights.

use std::f32::consts::TAU;

use super::{Incident8, LightGroup};
use crate::math::{Frame8, Ray8, Transform, Transform8, Vec3, dot, length, max_component, splat3};
use crate::sampling::uniform_cone;
use crate::shape::Shape;
use crate::simd::{Compare, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

crate::lanes! {
    struct Ball8 {
        to_world: Transform8,
        center: Vec3x8,
        radius: f32x8,
        radiance: Vec3x8,
    }
}

/// Emissive shapes of one type. Directions are drawn from the cone around a shape's bounding ball, in its own space,
/// and the shape's intersection test does the rest.
pub(crate) struct ShapeEmitters<S: Shape>(Table<(S::Wide, Ball8)>);

impl<S: Shape> Default for ShapeEmitters<S> {
    fn default() -> Self {
        Self(Table::default())
    }
}

impl<S: Shape> ShapeEmitters<S> {
    pub fn push(&mut self, shape: &S, (center, radius): (Vec3, f32), transform: &Transform, radiance: Vec3) -> u32 {
        let ball = Ball8 {
            to_world: transform.wide(),
            center: splat3(center),
            radius: splat(radius),
            radiance: splat3(radiance),
        };
        self.0.push(&(shape.wide(), ball))
    }
}

impl Ball8 {
    /// The axis of the cone from local `points`, and 1 - cos of its half angle. From inside, it is all directions.
    #[inline(always)]
    fn cone(&self, points: Vec3x8) -> (Vec3x8, f32x8) {
        let distance = length(self.center - points);
        let squared_sine = (self.radius / distance) * (self.radius / distance);
        let drop = squared_sine / (splat(1.0) + (splat(1.0) - squared_sine).sqrt());
        squared_sine.lt(0.9999).select(((self.center - points) / distance, drop), (Vec3x8::unit_z(), splat(2.0)))
    }
}

/// The pdf of a world direction whose local one was uniform in a cone and was lengthened by `stretch`.
#[inline(always)]
fn cone_pdf(drop: f32x8, stretch: f32x8, determinant: f32x8) -> f32x8 {
    stretch * stretch * stretch / (determinant.abs() * drop * TAU)
}

impl<S: Shape> LightGroup for ShapeEmitters<S> {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8, _: &Textures) -> Incident8 {
        let (shapes, ball) = self.0.gather(rows);
        let (to_local, determinant) = ball.to_world.inverse();
        let origin = to_local.point(*points);
        let (axis, drop) = ball.cone(origin);
        let rays = Ray8::new(origin, Frame8::around(axis).to_world(uniform_cone(*random, drop)));
        let (t, direction) = (S::intersect(&shapes, &rays), ball.to_world.vector(rays.direction));
        let (stretch, patch) = (length(direction), S::patch(&shapes, rays.at(t)));
        let density = cone_pdf(drop, stretch, determinant);
        // Shadow rays end just off the shape.
        let on_shape = ball.to_world.point(patch.position);
        let rounding = max_component(on_shape.abs()) / stretch + max_component(patch.position.abs()) + t;
        let clearance = rounding.mul_add(splat(8.0 * f32::EPSILON), patch.error * 2.0);
        let source =
            on_shape - ball.to_world.vector(patch.normal * clearance.copysign(dot(patch.normal, rays.direction)));
        // A point of the shape itself would find its own surface at no distance.
        let light = (t.gt(clearance * 4.0) & t.lt(f32::MAX)).keep(ball.radiance / density);
        Incident8 { direction: direction / stretch, distance: t * stretch, source, light, density }
    }

    fn pdf(&self, rows: u32x8, points: &Vec3x8, directions: &Vec3x8) -> f32x8 {
        let (_, ball) = self.0.gather(rows);
        let (to_local, determinant) = ball.to_world.inverse();
        cone_pdf(ball.cone(to_local.point(*points)).1, splat(1.0) / length(to_local.vector(*directions)), determinant)
    }

    fn magnification(&self, rows: u32x8, directions: &Vec3x8) -> f32x8 {
        let (to_local, determinant) = self.0.gather(rows).1.to_world.inverse();
        let stretch = length(to_local.vector(*directions));
        splat(1.0) / (determinant.abs() * stretch * stretch * stretch).fast_max(splat(1e-30))
    }
}
