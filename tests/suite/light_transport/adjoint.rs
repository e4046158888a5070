//! What `Bsdf8` says for paths from lights, against the same points seen from the other direction.

use raypack::integrator::{Context, Integrate};
use raypack::math::{Ray8, dot, length};
use raypack::prelude::*;
use raypack::sampling::{Sampler8, uniform_cone};
use raypack::simd::{Compare, Mask8, Vec3x8, f32x8, splat};
use raypack::transport::{CameraRays, FIRST_FREE_DIMENSION, Interaction8, Media, RayKind, Transport};

raypack::element! {
    /// Shows the relative error of the adjoint BSDF in red and that of the reverse pdf in green. Blue is where light
    /// goes through the surface.
    pub struct Exchange {}
}

/// Traces one packet from whichever medium it starts in, and asks about its hits.
fn at_hits<T>(context: &mut Context, rays: Ray8, question: impl Fn(&Interaction8) -> T) -> T {
    let (mut media, mut interiors, mut hits) = (Media::default(), Vec::new(), Vec::new());
    media.start(&context.tracer, &[rays], &mut interiors);
    context.tracer.trace(RayKind::Camera, &[rays], &mut hits);
    media.resolve(&mut context.tracer, RayKind::Camera, &[rays], &mut interiors, &mut hits);
    question(context.shader.interact(&rays, &hits[0], media.within(&interiors, 0), Mask8::NONE))
}

fn compare(context: &mut Context, rays: Ray8, sampler: &Sampler8) -> Vec3x8 {
    let (to_viewer, other) = (-rays.direction, uniform_cone(sampler.pair(FIRST_FREE_DIMENSION), splat(2.0)));
    let (surface, adjoint, reverse_pdf) = at_hits(context, rays, |hit| {
        let bsdf = hit.bsdf(Transport::Importance);
        (hit.surface, bsdf.value(&other), bsdf.reverse_pdf(&other))
    });
    let [view_cosine, other_cosine] = [to_viewer, other].map(|way| dot(surface.normal, way).abs());
    let back = Ray8 { live: rays.live, ..Ray8::new(surface.position + other, -other) };
    let (value, pdf) = at_hits(context, back, |hit| {
        let bsdf = hit.bsdf(Transport::Radiance);
        let (forward, (_, chance)) = (bsdf.evaluate(&to_viewer), bsdf.sample(sampler, FIRST_FREE_DIMENSION + 1));
        (forward.value / view_cosine, forward.pdf * chance)
    });
    let relative = |error: f32x8, size: f32x8| error.abs() / (size + 1e-3);
    other_cosine.gt(0.02).keep(Vec3x8::new(
        relative(length(adjoint / other_cosine - value), length(value)),
        relative(reverse_pdf - pdf, pdf),
        (surface.is_beyond(other) & length(value).gt(1e-3)).keep(splat(1.0)),
    ))
}

impl Integrate for Exchange {
    type Buffers = ();

    fn integrate(&self, context: &mut Context, (): &mut (), camera: &CameraRays, radiance: &mut [Vec3x8]) {
        for ((rays, sampler), radiance) in camera.rays.iter().zip(&camera.samplers).zip(radiance) {
            *radiance = compare(context, *rays, sampler);
        }
    }
}

/// None of these is reciprocal, so the adjoint differs from the BSDF itself. The last has a delta lobe too.
#[test]
fn importance_takes_the_adjoint_and_the_reverse_pdf_is_the_forward_one_exchanged() {
    let clear =
        |roughness: f32, solid| Pbr { roughness: roughness.into(), transmission: 0.6.into(), solid, ..Pbr::default() };
    for (material, is_frosted) in [(clear(0.6, true), true), (clear(0.6, false), true), (clear(0.09, false), false)] {
        for height in [1.0, -1.0] {
            let mut scene = Scene::with_registry(Registry::default().integrator::<Exchange>("exchange"));
            scene.world.spawn((Mesh::cuboid([40.0; 3]), Transform::translation([0.0, -20.0, 0.0]), material.clone()));
            let integrator = Integrator::Named("exchange");
            let settings = RenderSettings { integrator, ambient_ior: 1.2, ..RenderSettings::path([16, 16], 4) };
            let mean = super::shoot(&mut scene, ([0.0, height, 1.0], [0.0; 3], 40.0), settings).mean();
            assert!(mean.x < 1e-4 && mean.y < 1e-4, "{material:?} from a height of {height}: {mean:?}");
            assert_eq!(mean.z > 0.05, is_frosted, "{material:?} from a height of {height}: {mean:?}");
        }
    }
}
