//! What [integrators](crate::integrator) are made of: tracing, interactions and their BSDFs, the light sampler, shadow
//! rays and media.

mod bsdf;
mod camera_rays;
mod cone;
mod crossings;
mod emitters;
mod filter;
mod interaction;
mod light_sampler;
mod media;
mod shadows;
mod stand_ins;
mod surface_maps;
mod survey;
mod tracer;

pub use bsdf::{Bsdf8, BsdfSample8, Transport};
pub use camera_rays::{CameraRays, FIRST_FREE_DIMENSION, background};
pub use cone::Cone;
pub use interaction::{Interaction8, Shader, Within};
pub use light_sampler::{LightSampler, power_heuristic};
pub use media::Media;
pub use shadows::Shadows;
pub use tracer::{RayCounts, RayKind, Tracer};

pub(crate) use emitters::{gathered_emission, is_gathered, mean_emission_at};
pub(crate) use filter::HitFilter;
pub(crate) use light_sampler::sample_source;
pub(crate) use survey::light_shares;
