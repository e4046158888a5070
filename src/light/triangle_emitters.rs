//! Sampling the triangles of emissive meshes as lights.

use super::{Incident8, LightGroup};
use crate::math::{cross, dot, length, max_component};
use crate::simd::{Compare, Lanes, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

crate::lanes! {
    struct Triangle8 {
        corner: Vec3x8,
        edges: [Vec3x8; 2],
        radiance: Vec3x8,
        /// 1 or -1 if it shines along or against the cross product of its edges, 0 if both ways.
        side: f32x8,
        error: f32x8,
    }
}

#[derive(Default)]
pub(crate) struct TriangleEmitters(Table<Triangle8>);

impl TriangleEmitters {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the first `count` of eight triangles, and returns their areas.
    pub fn push(&mut self, [a, b, c]: [Vec3x8; 3], count: usize, radiance: Vec3x8, side: f32x8) -> f32x8 {
        let (edges, error) =
            ([b - a, c - a], max_component(a.abs().max_by_component(b.abs()).max_by_component(c.abs())));
        let (areas, longest) = (length(edges[0].cross(edges[1])) * 0.5, length(edges[0]).fast_max(length(edges[1])));
        // Rounding tilts a sliver's plane, the more the thinner it is.
        let tilt = (longest * longest * (0.25 * f32::EPSILON) / areas).fast_min(splat(1e-3));
        let error = (error * (8.0 * f32::EPSILON)).fast_max(tilt * longest);
        let lights = Triangle8 { corner: a, edges, radiance, side, error };
        (0..count).for_each(|lane| _ = self.0.push(&lights.broadcast(lane)));
        areas.lt(f32::MAX).keep(areas)
    }

    /// The weights of the second and third corner in the point that a sample picks, evenly by area.
    #[inline(always)]
    pub fn point(random: &Vec2x8) -> [f32x8; 2] {
        let reach = random.x.sqrt();
        [reach - reach * random.y, reach * random.y]
    }
}

impl LightGroup for TriangleEmitters {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8, _: &Textures) -> Incident8 {
        let Triangle8 { corner, edges, radiance, side, error } = self.0.gather(rows);
        let ([u, v], doubled_area) = (Self::point(random), cross(edges[0], edges[1]));
        let way = Incident8::from_point(corner + edges[0] * u + edges[1] * v, *points);
        let facing = -dot(doubled_area, way.direction);
        let solid_angle = facing.abs() * 0.5 / (way.distance * way.distance);
        let light = ((facing * side).ge(0.0) & solid_angle.gt(1e-30)).keep(radiance * solid_angle);
        // Shadow rays end just off the triangle.
        let source = way.source + doubled_area * (error / length(doubled_area)).copysign(facing);
        Incident8 { light, density: splat(1.0) / solid_angle, source, ..way }
    }

    fn pdf(&self, rows: u32x8, points: &Vec3x8, directions: &Vec3x8) -> f32x8 {
        let Triangle8 { corner, edges, .. } = self.0.gather(rows);
        let doubled_area = cross(edges[0], edges[1]);
        let facing = dot(doubled_area, *directions).abs().fast_max(splat(1e-30));
        let distance = dot(doubled_area, corner - *points) / facing;
        distance * distance * 2.0 / facing
    }
}
