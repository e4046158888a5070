//! The surface of a mesh at a hit: normals, rounding error and texture coordinates.

use super::meshes::corners_of;
use super::{Meshes, Objects};
use crate::math::{
    Hit8, Ray8, Surface8, Transform8, Vec2, Vec3, Vec4, cross, dot, gather2, length, max_component, normalize, unit_or,
};
use crate::shape::Mesh;
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, clamp, f32x8, inlined, per_lane, splat, transpose4, u32x8};

#[inline(always)]
fn blend([a, b, c]: [Vec3x8; 3], weights: [f32x8; 3]) -> Vec3x8 {
    a.mul_add(Vec3x8::broadcast(weights[0]), b.mul_add(Vec3x8::broadcast(weights[1]), c * weights[2]))
}

/// A power of two within a factor of 2 of `1 / value`, without waiting for a division.
#[inline(always)]
fn inverse_magnitude(value: f32x8) -> f32x8 {
    bytemuck::cast(u32x8::splat(254 << 23) - (bytemuck::cast::<_, u32x8>(value) & u32x8::splat(255 << 23)))
}

/// The planes of eight triangles.
#[derive(Clone, Copy)]
pub(crate) struct Plane8 {
    point: Vec3x8,
    normal: Vec3x8,
    error: f32x8,
}

impl Plane8 {
    /// Eight planes and their objects as eight rows.
    #[inline(always)]
    pub fn to_rows(self, objects: u32x8) -> [f32x8; 8] {
        let Self { point, normal, error } = self;
        f32x8::transpose([point.x, point.y, point.z, normal.x, normal.y, normal.z, error, bytemuck::cast(objects)])
    }

    /// Undoes [`to_rows`](Self::to_rows).
    #[inline(always)]
    pub fn from_rows(rows: [f32x8; 8]) -> (Self, u32x8) {
        let [a, b, c, x, y, z, error, objects] = f32x8::transpose(rows);
        (Self { point: Vec3x8::new(a, b, c), normal: Vec3x8::new(x, y, z), error }, bytemuck::cast(objects))
    }

    /// Describes hits on these planes as flat.
    #[inline(always)]
    pub fn describe(&self, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) {
        self.locate(rays, hits, surface);
        (surface.normal, surface.face_normal, surface.bulge) = (self.normal, self.normal, Vec3x8::ZERO);
    }

    /// Sets the position of hits on these planes, and its error.
    #[inline(always)]
    pub fn locate(&self, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) {
        let along_ray = rays.at(hits.t);
        surface.position = self.normal.mul_add(Vec3x8::broadcast(dot(self.normal, self.point - along_ray)), along_ray);
        surface.error = (max_component(along_ray.abs()) + hits.t).mul_add(splat(f32::EPSILON), self.error);
    }
}

impl Meshes {
    /// Fills in `surface` for hits on `parts`. Every lane must name a real triangle.
    /// Returns their planes if other hits on the same triangles would differ only in position.
    #[inline(always)]
    pub fn describe(
        &self,
        objects: &Objects,
        [parts, primitives]: [u32x8; 2],
        (rays, hits): (&Ray8, &Hit8),
        mapped: bool,
        surface: &mut Surface8,
    ) -> Option<Plane8> {
        let local = self.local_corners(parts, primitives);
        let placed = objects.placed(parts);
        let (mut corners, mut handedness, mut shift) = (local, splat(1.0), Vec3x8::ZERO);
        if let Some(rows) = placed {
            let place = objects.placements.gather(rows);
            let moved = inlined(
                #[inline(always)]
                |corner| place.motion.mul_add(Vec3x8::broadcast(rays.time), place.to_world.point(corner)),
            );
            (corners, handedness) = ([moved(local[0]), moved(local[1]), moved(local[2])], place.handedness);
            shift = place.to_world.translation.abs();
        }
        let [a, b, c] = corners;
        let area = cross(b - a, c - a);
        // Scaling first keeps the squares of very small and very large areas in range.
        let face = normalize(area * (inverse_magnitude(max_component(area.abs())) * handedness));
        // Only coordinates along the normal can move a point off the plane, so a vast floor stays exact.
        let extent = a.abs().max_by_component(b.abs()).max_by_component(c.abs()) + shift;
        let mut planes = Plane8 { point: a, normal: face, error: dot(face.abs(), extent) * (4.0 * f32::EPSILON) };
        if let Some(rows) = placed.filter(|_| self.instances.is_some()) {
            let instanced = parts.ge(u32x8::splat(self.merged_parts as u32)) & !rows.equals(u32x8::ZERO);
            if instanced.any() {
                let (normal, error) = instanced_plane(local, &objects.placements.gather(rows).to_world, extent);
                (planes.normal, planes.error) = instanced.select((normal, error), (planes.normal, planes.error));
            }
        }
        planes.describe(rays, hits, surface);
        let plain = (!mapped && !objects.moving).then_some(planes);
        if !self.smooth && !mapped {
            return plain;
        }

        let located = self.locate(parts, primitives);
        let (u, v) = (clamp(hits.u, 0.0, 1.0), clamp(hits.v, 0.0, 1.0));
        let weights = [splat(1.0) - u - v, u, v];
        let smooth = self.smooth && located.iter().any(|(mesh, _)| mesh.normals().is_some());
        if smooth {
            let mut normals = corners_of(&located, Mesh::normals, &Vec3::zero());
            if let Some(rows) = placed {
                let to_local = objects.placements.gather(rows).to_world.inverse().0;
                for normal in &mut normals {
                    normal.assign_where(!rows.equals(u32x8::ZERO), &to_local.transposed(*normal));
                }
            }
            smoothen(surface, corners, normals, weights);
        }
        if mapped {
            (surface.local, surface.weights) = (blend(local, weights), Vec2x8::new(u, v));
            (surface.entity, surface.triangle) = (objects.entities(parts), u32x8::new(located.map(|own| own.1 as u32)));
            map(surface, &located, corners, weights);
            if self.any_tangents && located.iter().any(|(mesh, _)| mesh.tangents().is_some()) {
                let to_world = placed.map(|rows| objects.placements.gather(rows).to_world);
                turn_tangents(surface, &located, weights, (to_world.as_ref(), handedness));
            }
        }
        plain.filter(|_| !smooth)
    }
}

/// The normal of an instance's triangles, and the error of points in their planes.
///
/// Rays meet them in the mesh's own space. Rounding tilts a sliver's normal by far more than it moves its corners, so
/// this must be the very normal that the rays met, and not one from the corners in the world.
#[inline(always)]
fn instanced_plane([a, b, c]: [Vec3x8; 3], to_world: &Transform8, extent: Vec3x8) -> (Vec3x8, f32x8) {
    let (area, to_local) = (cross(b - a, c - a), to_world.inverse().0);
    let own = area * inverse_magnitude(max_component(area.abs()));
    let normal = to_local.transposed(own);
    let (scale, own) = (splat(1.0) / length(normal), own.abs());
    let mixed = Vec3x8::new(dot(to_local.x.abs(), own), dot(to_local.y.abs(), own), dot(to_local.z.abs(), own));
    let own_extent = a.abs().max_by_component(b.abs()).max_by_component(c.abs());
    (normal * scale, dot(mixed, extent).fast_max(dot(own, own_extent)) * scale * (4.0 * f32::EPSILON))
}

#[inline(always)]
fn smoothen(surface: &mut Surface8, corners: [Vec3x8; 3], normals: [Vec3x8; 3], weights: [f32x8; 3]) {
    surface.normal = unit_or(blend(normals, weights), surface.face_normal);
    surface.face_normal *= splat(1.0).copysign(dot(surface.normal, surface.face_normal));
    // Up to each corner's tangent plane (Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021).
    let lift = inlined(
        #[inline(always)]
        |corner: usize| {
            let (normal, depth) = (normals[corner], dot(corners[corner] - surface.position, normals[corner]));
            depth.gt(0.0).keep(normal * (depth / dot(normal, normal)))
        },
    );
    surface.bulge = blend([lift(0), lift(1), lift(2)], weights);
}

#[inline]
fn map(surface: &mut Surface8, located: &[(&Mesh, usize); 8], [a, b, c]: [Vec3x8; 3], weights: [f32x8; 3]) {
    const UNMAPPED: [Vec2; 3] = [Vec2::new(0.0, 0.0), Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)];
    let uvs = per_lane(
        #[inline(always)]
        |lane| located[lane].0.uvs().map_or(UNMAPPED, |uvs| uvs.corners(located[lane].1)),
    );
    let corner = inlined(
        #[inline(always)]
        |corner: usize| gather2(per_lane(|lane| uvs[lane][corner])),
    );
    let [origin, second, third] = [corner(0), corner(1), corner(2)];
    let (first, second): (Vec2x8, Vec2x8) = (second - origin, third - origin);
    surface.uv = origin + first * weights[1] + second * weights[2];
    let uv_area = first.x * second.y - first.y * second.x;
    surface.areas = [length(cross(b - a, c - a)), uv_area.abs()];
    let scale = splat(1.0) / uv_area;
    let tangents = [((b - a) * second.y - (c - a) * first.y) * scale, ((c - a) * first.x - (b - a) * second.x) * scale];
    // Texture coordinates that enclose no area give no directions, and then any will do.
    let frame = crate::math::Frame8::around(surface.normal);
    surface.tangents = (length(tangents[0]) + length(tangents[1])).lt(1e18).select(tangents, [frame.x, frame.y]);

    surface.color = Vec3x8::one();
    if located.iter().any(|(mesh, _)| mesh.colors().is_some()) {
        let [a, b, c] = corners_of(located, Mesh::colors, &Vec3::one());
        surface.color = a + (b - a) * weights[1] + (c - a) * weights[2];
    }
}

/// Gives the tangents the directions that their meshes store, and leaves them their lengths.
#[inline]
fn turn_tangents(
    surface: &mut Surface8,
    located: &[(&Mesh, usize); 8],
    weights: [f32x8; 3],
    (to_world, handedness): (Option<&Transform8>, f32x8),
) {
    const NONE: (&[Vec4], &[u32; 3]) = (&[Vec4::new(0.0, 0.0, 0.0, 0.0)], &[0; 3]);
    let lists = per_lane(
        #[inline(always)]
        |lane| located[lane].0.tangents().map_or(NONE, |own| (&own.values[..], &own.indices[located[lane].1])),
    );
    let corner = inlined(
        #[inline(always)]
        |corner: usize| {
            let [x, y, z, sign] = transpose4(per_lane(
                #[inline(always)]
                |lane| lists[lane].0[lists[lane].1[corner] as usize].as_array(),
            ));
            (Vec3x8::new(x, y, z), sign)
        },
    );
    let (first, sign) = corner(0);
    let along = blend([first, corner(1).0, corner(2).0], weights);
    let along = to_world.map_or(along, |to_world| to_world.vector(along));
    let up = unit_or(cross(surface.normal, along), Vec3x8::ZERO);
    let (across, down) = (length(surface.tangents[0]), length(surface.tangents[1]));
    let turned = [cross(up, surface.normal) * across, up * down.flip_signs(-sign * handedness)];
    surface.tangents.assign_where(dot(up, up).gt(0.5), &turned);
}
