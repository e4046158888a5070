//! Glowing objects: sampling them as lights, and what a ray finds when it hits one.

use std::f32::consts::TAU;

use super::{FlatScene, LightGroup, NO_EMITTER};
use crate::light::Incident8;
use crate::math::{Frame8, Ray8, Surface8, Transform, Transform8, Vec3, cross, dot, length, max_component, splat3};
use crate::sampling::uniform_cone;
use crate::shape::Shape;
use crate::simd::{Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Paint8;

crate::lanes! {
    /// The glow of eight objects.
    pub(crate) struct Emission8 {
        pub radiance: Paint8,
        pub two_sided: Mask8,
        /// For a sampled mesh: the chance that sampling picks any one unit of its area.
        pub per_area: f32x8,
        /// For a sampled shape: its number among the lights, plus 1.
        pub shape_light: u32x8,
    }
}

impl FlatScene {
    /// The radiance that surfaces give off towards the viewer, and the density with which light sampling would have
    /// found them from the rays' origins. `None` if none of them glows.
    #[inline(always)]
    pub(crate) fn emission(&self, surface: &Surface8, rays: &Ray8, distance: f32x8) -> Option<(Vec3x8, f32x8)> {
        if self.lights.emissions.is_empty() {
            return None;
        }
        let emitters = self.geometry.objects.field(surface.object, |object| object.emitter);
        let glowing = surface.live & !emitters.equals(u32x8::splat(NO_EMITTER));
        glowing.any().then(|| self.emission_of(glowing, glowing.fill(emitters), surface, rays, distance))
    }

    fn emission_of(
        &self,
        glowing: Mask8,
        emitters: u32x8,
        surface: &Surface8,
        rays: &Ray8,
        distance: f32x8,
    ) -> (Vec3x8, f32x8) {
        let (lights, cosine) = (&self.lights, dot(surface.face_normal, surface.to_viewer));
        let Emission8 { mut radiance, two_sided, per_area, shape_light } = lights.emissions.gather(emitters);
        radiance.apply(surface, &self.textures);
        let mut density = per_area * distance * distance / cosine.abs().fast_max(splat(1e-10));
        let shapes = glowing & !shape_light.equals(u32x8::splat(0));
        if shapes.any() {
            let numbers = shapes.fill(shape_light) - u32x8::splat(1);
            let own = lights.ask(numbers, shapes, |group, rows| group.density(rows, &rays.origin, &rays.direction));
            density = shapes.select(own * lights.by_power.chance(u32x8::splat(0), numbers), density);
        }
        ((glowing & (two_sided | cosine.gt(0.0))).keep(radiance.color), density)
    }
}

crate::lanes! {
    struct TriangleLight8 {
        corner: Vec3x8,
        edges: [Vec3x8; 2],
        radiance: Vec3x8,
        /// 1 or -1 if it shines along or against the cross product of its edges, 0 if both ways.
        side: f32x8,
        error: f32x8,
    }
}

#[derive(Default)]
pub(crate) struct TriangleLights(Table<TriangleLight8>);

impl TriangleLights {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds the first `count` of eight triangles, and returns their areas.
    pub fn push(&mut self, [a, b, c]: [Vec3x8; 3], count: usize, radiance: Vec3x8, side: f32x8) -> f32x8 {
        let (edges, error) =
            ([b - a, c - a], max_component(a.abs().max_by_component(b.abs()).max_by_component(c.abs())));
        let lights = TriangleLight8 { corner: a, edges, radiance, side, error: error * (8.0 * f32::EPSILON) };
        (0..count).for_each(|lane| _ = self.0.push(&lights.broadcast(lane)));
        let areas = length(edges[0].cross(edges[1])) * 0.5;
        areas.lt(f32::MAX).keep(areas)
    }
}

impl LightGroup for TriangleLights {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8) -> Incident8 {
        let TriangleLight8 { corner, edges, radiance, side, error } = self.0.gather(rows);
        let (reach, doubled_area) = (random.x.sqrt(), cross(edges[0], edges[1]));
        let way = Incident8::from_point(corner + (edges[0] + (edges[1] - edges[0]) * random.y) * reach, *points);
        let facing = -dot(doubled_area, way.direction);
        let solid_angle = facing.abs() * 0.5 / (way.distance * way.distance);
        let light = ((facing * side).ge(0.0) & solid_angle.gt(1e-30)).keep(radiance * solid_angle);
        // Shadow rays end just off the triangle.
        let source = way.source + doubled_area * (error / length(doubled_area)).copysign(facing);
        Incident8 { light, density: splat(1.0) / solid_angle, source, ..way }
    }
}

crate::lanes! {
    struct Glow8 {
        to_world: Transform8,
        center: Vec3x8,
        radius: f32x8,
        radiance: Vec3x8,
    }
}

/// Glowing shapes of one type. Directions are drawn from the cone around a shape's bounding ball, in its own space,
/// and the shape's intersection test does the rest.
pub(crate) struct ShapeLights<S: Shape>(Table<(S::Wide, Glow8)>);

impl<S: Shape> Default for ShapeLights<S> {
    fn default() -> Self {
        Self(Table::default())
    }
}

impl<S: Shape> ShapeLights<S> {
    pub fn push(&mut self, shape: &S, (center, radius): (Vec3, f32), transform: &Transform, radiance: Vec3) -> u32 {
        let glow = Glow8 {
            to_world: transform.wide(),
            center: splat3(center),
            radius: splat(radius),
            radiance: splat3(radiance),
        };
        self.0.push(&(shape.wide(), glow))
    }
}

impl Glow8 {
    /// The axis of the cone from local `points`, and 1 - cos of its half angle. From inside, it is all directions.
    #[inline(always)]
    fn cone(&self, points: Vec3x8) -> (Vec3x8, f32x8) {
        let distance = length(self.center - points);
        let squared_sine = (self.radius / distance) * (self.radius / distance);
        let drop = squared_sine / (splat(1.0) + (splat(1.0) - squared_sine).sqrt());
        squared_sine.lt(0.9999).select(((self.center - points) / distance, drop), (Vec3x8::unit_z(), splat(2.0)))
    }
}

/// The density of a world direction whose local one was uniform in a cone and was lengthened by `stretch`.
#[inline(always)]
fn cone_density(drop: f32x8, stretch: f32x8, determinant: f32x8) -> f32x8 {
    stretch * stretch * stretch / (determinant.abs() * drop * TAU)
}

impl<S: Shape> LightGroup for ShapeLights<S> {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8) -> Incident8 {
        let (shapes, glow) = self.0.gather(rows);
        let (to_local, determinant) = glow.to_world.inverse();
        let origin = to_local.point(*points);
        let (axis, drop) = glow.cone(origin);
        let rays = Ray8::new(origin, Frame8::around(axis).to_world(uniform_cone(*random, drop)));
        let (t, direction) = (S::intersect(&shapes, &rays), glow.to_world.vector(rays.direction));
        let (stretch, patch) = (length(direction), S::patch(&shapes, rays.at(t)));
        let density = cone_density(drop, stretch, determinant);
        // Shadow rays end just off the shape.
        let on_shape = glow.to_world.point(patch.position);
        let rounding = max_component(on_shape.abs()) / stretch + max_component(patch.position.abs()) + t;
        let clearance = rounding.mul_add(splat(8.0 * f32::EPSILON), patch.error * 2.0);
        let source =
            on_shape - glow.to_world.vector(patch.normal * clearance.copysign(dot(patch.normal, rays.direction)));
        // A point of the shape itself would find its own surface at no distance.
        let light = (t.gt(clearance * 4.0) & t.lt(f32::MAX)).keep(glow.radiance / density);
        Incident8 { direction: direction / stretch, distance: t * stretch, source, light, density }
    }

    fn density(&self, rows: u32x8, points: &Vec3x8, directions: &Vec3x8) -> f32x8 {
        let (_, glow) = self.0.gather(rows);
        let (to_local, determinant) = glow.to_world.inverse();
        cone_density(
            glow.cone(to_local.point(*points)).1,
            splat(1.0) / length(to_local.vector(*directions)),
            determinant,
        )
    }

    fn magnification(&self, rows: u32x8, directions: &Vec3x8) -> f32x8 {
        let (to_local, determinant) = self.0.gather(rows).1.to_world.inverse();
        let stretch = length(to_local.vector(*directions));
        splat(1.0) / (determinant.abs() * stretch * stretch * stretch).fast_max(splat(1e-30))
    }
}
