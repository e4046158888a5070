//! The trait for integrators, and what they work with.

use std::sync::OnceLock;

use super::Recorder;
use crate::flat::{FlatScene, View};
use crate::query::Schedule;
use crate::sampling::Distribution;
use crate::settings::RenderSettings;
use crate::simd::Vec3x8;
use crate::transport::{CameraRays, Cone, LightSampler, Shader, Tracer, light_shares};

/// An integrator. [`Registry::integrator`](crate::Registry::integrator) gives it a name for scenes and `--integrator`.
///
/// Take random numbers from [`CameraRays::samplers`] alone, and let no lane's result depend on another's. The picture
/// is then the same under any split of the work.
pub trait Integrate: Send + Sync + 'static {
    /// What one thread keeps from batch to batch, so as not to allocate.
    type Buffers: Default;

    /// How many samples of a tile make a batch. More keep streams full after a few bounces; fewer stay in cache.
    const BATCH_SAMPLES: u32 = 1;

    /// Writes the radiance along each packet of camera rays.
    fn integrate(
        &self,
        context: &mut Context,
        buffers: &mut Self::Buffers,
        camera: &CameraRays,
        radiance: &mut [Vec3x8],
    );
}

/// One thread's tools.
#[non_exhaustive]
pub struct Context<'a> {
    /// Traces rays.
    pub tracer: Tracer<'a>,
    /// Turns their hits into interactions.
    pub shader: Shader<'a>,
    /// The camera's settings.
    pub settings: &'a RenderSettings,
    /// The cone around its rays.
    pub cone: Cone,
    pub(crate) recorder: Recorder,
    view: &'a View,
    /// Shared by all threads. They take rays to work out, so only an integrator that asks pays for them.
    light_shares: &'a OnceLock<Distribution>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        scene: &'a FlatScene,
        view: &'a View,
        schedule: Schedule,
        light_shares: &'a OnceLock<Distribution>,
    ) -> Self {
        let (tracer, shader) = (Tracer::new(scene, &view.settings, schedule), Shader::new(scene, &view.settings));
        let (settings, cone) = (&view.settings, Cone::of(view));
        Self { tracer, shader, settings, cone, recorder: Recorder::default(), view, light_shares }
    }

    /// The light sampler for this view.
    pub fn lights(&self) -> LightSampler<'a> {
        let scene = self.tracer.scene;
        LightSampler::new(scene, self.light_shares.get_or_init(|| light_shares(scene, self.view)))
    }
}

/// An integrator together with one thread's buffers.
pub(crate) type Running<'a> = Box<dyn FnMut(&mut Context, &CameraRays, &mut [Vec3x8]) + 'a>;

/// [`Integrate`] as a trait object.
pub(crate) trait AnyIntegrator: Send + Sync {
    fn batch_samples(&self) -> u32;
    fn start(&self) -> Running<'_>;
}

impl<I: Integrate> AnyIntegrator for I {
    fn batch_samples(&self) -> u32 {
        I::BATCH_SAMPLES.clamp(1, 64)
    }

    fn start(&self) -> Running<'_> {
        let mut buffers = I::Buffers::default();
        Box::new(move |context, camera, radiance| self.integrate(context, &mut buffers, camera, radiance))
    }
}
