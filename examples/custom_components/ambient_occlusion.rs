//! An integrator. Try `--integrator ambient_occlusion`.

use raypack::integrator::{Context, Integrate};
use raypack::math::{Frame8, Hit8, Ray8};
use raypack::sampling::cosine_hemisphere;
use raypack::simd::{Mask8, Vec3x8, splat};
use raypack::transport::{CameraRays, FIRST_FREE_DIMENSION, Shadows};

raypack::element! {
    /// Shows how much of the space around each point is open.
    pub struct AmbientOcclusion {
        /// How far away things still count.
        pub distance: f32 = 2.0 => raypack::params::rule::positive,
    }
}

impl Integrate for AmbientOcclusion {
    type Buffers = (Vec<Hit8>, Shadows);

    fn integrate(
        &self,
        context: &mut Context,
        (hits, shadows): &mut Self::Buffers,
        camera: &CameraRays,
        radiance: &mut [Vec3x8],
    ) {
        context.tracer.trace_camera(camera, hits);
        shadows.reset(hits.len());
        for (packet, hits) in hits.iter().enumerate().filter(|(_, hits)| hits.found().any()) {
            let hit = context.shader.interact(&camera.rays[packet], hits, None, Mask8::NONE);
            let local = cosine_hemisphere(camera.samplers[packet].pair(FIRST_FREE_DIMENSION));
            let rays = hit.spawn_rays(Frame8::around(hit.surface.facing_normal()).to_world(local), hits.found());
            shadows.aim(packet, &Ray8 { t_max: splat(self.distance), ..rays }, Vec3x8::one());
        }
        shadows.trace(&mut context.tracer, true);
        radiance.fill(Vec3x8::zero());
        shadows.delivered().for_each(|(packet, light)| radiance[packet] = light);
    }
}
