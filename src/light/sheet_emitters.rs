//! Sampling emissive sheets, such as discs and tubes, evenly by their area.

use super::{Incident8, LightGroup};
use crate::math::{Ray8, Transform, Transform8, Vec3, dot, length, max_component, splat3};
use crate::shape::{Patch8, Shape};
use crate::simd::{Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

crate::lanes! {
    struct Sheet8 {
        to_world: Transform8,
        radiance: Vec3x8,
        area: f32x8,
        two_sided: Mask8,
    }
}

/// Emissive sheets of one type.
pub(crate) struct SheetEmitters<S: Shape>(Table<(S::Wide, Sheet8)>);

impl<S: Shape> Default for SheetEmitters<S> {
    fn default() -> Self {
        Self(Table::default())
    }
}

impl<S: Shape> SheetEmitters<S> {
    /// Returns its row, and about its area in the world; `None` if it has none.
    pub fn push(&mut self, shape: &S, transform: &Transform, radiance: Vec3, two_sided: bool) -> Option<(u32, f32)> {
        let spread = f32x8::new([0.06, 0.19, 0.31, 0.44, 0.56, 0.69, 0.81, 0.94]);
        let (point, area) = S::spread_point(&shape.wide(), Vec2x8::new(spread, spread))?;
        let sheet =
            Sheet8 { to_world: transform.wide(), radiance: splat3(radiance), area, two_sided: Mask8::splat(two_sided) };
        let placed = length(sheet.area_vector(&S::patch(&shape.wide(), point))).reduce_add() / 8.0;
        placed.is_normal().then(|| (self.0.push(&(shape.wide(), sheet)), placed))
    }
}

impl Sheet8 {
    /// The normal in the world, as long as the sheet's area would be if all of it were stretched as it is here.
    #[inline(always)]
    fn area_vector(&self, patch: &Patch8) -> Vec3x8 {
        let (to_local, determinant) = self.to_world.inverse();
        to_local.transposed(patch.normal) * (determinant.abs() * self.area)
    }
}

impl<S: Shape> LightGroup for SheetEmitters<S> {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8, _: &Textures) -> Incident8 {
        let (shapes, sheet) = self.0.gather(rows);
        let patch = S::patch(&shapes, S::spread_point(&shapes, *random).unwrap_or(Lanes::ZERO).0);
        let (way, area) =
            (Incident8::from_point(sheet.to_world.point(patch.position), *points), sheet.area_vector(&patch));
        let facing = -dot(area, way.direction);
        let solid_angle = facing.abs() / (way.distance * way.distance);
        let light = ((sheet.two_sided | facing.gt(0.0)) & solid_angle.gt(1e-30)).keep(sheet.radiance * solid_angle);
        // Shadow rays end just off the sheet.
        let rounding = (max_component(way.source.abs()) + way.distance) * (8.0 * f32::EPSILON);
        let clearance = length(sheet.to_world.vector(patch.normal)).mul_add(patch.error * 2.0, rounding);
        let source = way.source + area * (clearance / length(area)).copysign(facing);
        Incident8 { light, density: splat(1.0) / solid_angle, source, ..way }
    }

    fn pdf(&self, rows: u32x8, points: &Vec3x8, directions: &Vec3x8) -> f32x8 {
        let (shapes, sheet) = self.0.gather(rows);
        let rays = sheet.to_world.inverse().0.ray(&Ray8::new(*points, *directions));
        let t = S::intersect(&shapes, &rays);
        let facing = dot(sheet.area_vector(&S::patch(&shapes, rays.at(t))), *directions).abs();
        t.gt(0.0).keep(t * t / facing.fast_max(splat(1e-30)))
    }
}
