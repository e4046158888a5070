//! Emissive meshes into lights.

use std::f32::consts::PI;

use super::draft::Draft;
use super::objects::Emitter;
use crate::diagnostic::{Error, Result, check_memory};
use crate::flat::FlatScene;
use crate::light::{TriangleEmitters, brightness};
use crate::math::{Hit8, Ray8, Surface8, cross, dot, splat3};
use crate::sampling::Distribution;
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::transport::mean_emission_at;

/// The most triangles that may be sampled as lights, counting each instance's.
const MAX_EMISSIVE_TRIANGLES: usize = 20_000_000;
/// A textured emitter on a finer mesh is seldom a small lamp, and sampling it costs more time than it saves in noise.
const MOST_TEXTURED_TRIANGLES: usize = 100_000;

pub(super) fn add_triangle_emitters(emitters: &[Emitter], draft: &mut Draft) -> Result<()> {
    let (mut sampled, mut textured, mut triangles) = (Vec::new(), 0, TriangleEmitters::default());
    for emitter in emitters {
        let meshes = &draft.scene.geometry.meshes;
        let count = meshes.meshes[meshes.parts[emitter.object as usize].mesh as usize].triangle_count();
        if emitter.is_textured && textured + count > MOST_TEXTURED_TRIANGLES {
            emitter.leave_to_rays(&mut draft.scene.lights);
        } else {
            textured += if emitter.is_textured { count } else { 0 };
            sampled.push((emitter, count));
        }
    }
    let total: usize = sampled.iter().map(|(_, count)| count).sum();
    if total > MAX_EMISSIVE_TRIANGLES {
        return Err(Error::new(format!("the scene is past the limit of {MAX_EMISSIVE_TRIANGLES} emissive triangles")));
    }
    // A table row and its share of two distributions, with room for the table to double.
    check_memory(total * 150, "sampling the emissive triangles")?;
    let probes = (MOST_TEXTURED_TRIANGLES / textured.max(1)).clamp(4, 256);
    for (emitter, count) in sampled {
        add_mesh(emitter, count, probes, &mut triangles, draft);
    }
    if total > 0 {
        draft.scene.lights.add_group(triangles);
    }
    Ok(())
}

/// `probes` is how many points of each triangle may be looked at, if the emitter is textured.
fn add_mesh(emitter: &Emitter, count: usize, probes: usize, triangles: &mut TriangleEmitters, draft: &mut Draft) {
    let (scene, first_row, mut powers) = (&draft.scene, triangles.len(), Vec::with_capacity(count));
    let (meshes, parts) = (&scene.geometry.meshes, u32x8::splat(emitter.object));
    let part = meshes.parts[emitter.object as usize];
    let per_radiance = PI * if emitter.two_sided { 2.0 } else { 1.0 };
    let (front, mut areas) = (splat(if part.transform.mirrors() { -1.0 } else { 1.0 }), Vec::new());
    for first in (0..count).step_by(8) {
        let own = (LANE_NUMBERS + u32x8::splat(first as u32)).min(u32x8::splat(count as u32 - 1));
        let (numbers, used) = (own + u32x8::splat(part.first_triangle), (count - first).min(8));
        let mut side = Mask8::splat(!emitter.two_sided).keep(front);
        // As in shading, vertex normals overrule the winding.
        if let Some(normals) = meshes.meshes[part.mesh as usize].normals() {
            let [a, b, c] = meshes.local_corners(parts, numbers);
            let sums = own.to_array().map(|triangle| normals.corners(triangle as usize).into_iter().sum());
            side = dot(cross(b - a, c - a), crate::math::gather3(|lane| sums[lane])).lt(0.0).select(-side, side);
        }
        let corners = meshes.world_corners(&scene.geometry.objects, parts, numbers);
        let own_areas = triangles.push(corners, used, splat3(emitter.stored_radiance()), side);
        let radiance = if emitter.is_textured {
            areas.extend_from_slice(&own_areas.to_array()[..used]);
            mean_brightness(scene, [parts, numbers], corners, probes)
        } else {
            splat(brightness(emitter.radiance))
        };
        powers.extend(&(own_areas * radiance * per_radiance).to_array()[..used]);
    }
    if emitter.is_textured {
        raise_the_dark(&mut powers, &areas, brightness(emitter.radiance) * per_radiance);
    }
    let (lights, rows) = (&mut draft.scene.lights, Distribution::new(&powers, count));
    lights.powers.append(&mut powers);
    lights.add_emitter(emitter.entity.to_bits().get(), first_row as u32, Some(rows));
    emitter.attach(first_row as u32..triangles.len() as u32, part.first_triangle, lights);
}

/// The estimates can miss small or moving bright spots, which would be fireflies if their triangles were seldom picked.
/// `white` is the power of a unit of area where the texture is white.
fn raise_the_dark(powers: &mut [f32], areas: &[f32], white: f32) {
    let sum = |values: &[f32]| values.iter().copied().map(f64::from).sum::<f64>();
    let mean = (sum(powers) / sum(areas)) as f32;
    let least = (0.25 * mean).max(0.001 * white);
    powers.iter_mut().zip(areas).for_each(|(power, area)| *power = power.max(least * area));
}

/// Estimates how brightly each of eight triangles emits, from about `samples` points on it.
fn mean_brightness(scene: &FlatScene, triangles: [u32x8; 2], [a, b, c]: [Vec3x8; 3], samples: usize) -> f32x8 {
    let (geometry, side) = (&scene.geometry, samples.isqrt());
    let (mut surface, mut sum) = (Surface8 { live: Mask8::ALL, object: triangles[0], ..Lanes::ZERO }, splat(0.0));
    for sample in 0..side * side {
        let [x, y] = [sample % side, sample / side].map(|cell| splat((cell as f32 + 0.5) / side as f32));
        let [u, v] = TriangleEmitters::point(&Vec2x8::new(x, y));
        let (rays, hits) = (Ray8::new(a + (b - a) * u + (c - a) * v, Vec3x8::ZERO), Hit8 { u, v, ..Lanes::ZERO });
        geometry.meshes.describe(&geometry.objects, triangles, (&rays, &hits), true, &mut surface);
        sum += dot(mean_emission_at(scene, &surface).abs(), Vec3x8::one());
    }
    sum.lt(f32::MAX).keep(sum) / (3 * side * side) as f32
}
