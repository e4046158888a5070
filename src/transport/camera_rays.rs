//! Camera rays, and the background behind them.

use crate::flat::View;
use crate::math::{Ray8, Surface8, length, log2, normalize, sin_cos_turns, splat3};
use crate::sampling::Sampler8;
use crate::settings::{PixelFilter, PixelGrid, RenderSettings};
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, f32x8, splat, to_float, u32x8};

/// The sample dimensions that the camera uses.
const PIXEL: u32 = 0;
const LENS: u32 = 1;
const TIME: u32 = 2;
/// The first of a sampler's dimensions that the camera leaves to integrators.
pub const FIRST_FREE_DIMENSION: u32 = 3;

/// A batch of camera rays, with what goes along with each packet.
#[derive(Default)]
pub struct CameraRays {
    /// Of length 1. Dead lanes lie outside the picture.
    pub rays: Vec<Ray8>,
    /// The random numbers of each sample.
    pub samplers: Vec<Sampler8>,
    /// Where in the picture, as [`Camera::rays`](crate::camera::Camera::rays) takes it.
    pub film: Vec<Vec2x8>,
    /// Whether anything moves, so that rays need a time.
    pub(crate) timed: bool,
}

/// A step from a pixel's point, with the filter as its pdf.
#[inline(always)]
fn jitter(filter: PixelFilter, random: Vec2x8) -> Vec2x8 {
    let tent = |random: f32x8| (splat(1.0) - (splat(1.0) - (random * 2.0 - 1.0).abs()).sqrt()).copysign(random - 0.5);
    match filter {
        PixelFilter::Box => random - Vec2x8::broadcast(splat(0.5)),
        PixelFilter::Tent => Vec2x8::new(tent(random.x), tent(random.y)),
        PixelFilter::Gaussian => {
            let (sin, cos) = sin_cos_turns(random.y);
            Vec2x8::new(cos, sin) * ((log2(splat(1.0) - random.x) * -2.0 * std::f32::consts::LN_2).abs().sqrt() * 0.4)
        }
    }
}

impl CameraRays {
    /// Makes one packet for each sample number and eight columns and rows. Pixels past the picture's edge are dead.
    pub(crate) fn generate(&mut self, view: &View, packets: impl Iterator<Item = (u32, [u32x8; 2])> + Clone) {
        self.fill(view, packets, true);
    }

    /// As [`generate`](Self::generate), exactly through the pixels' points and the lens's middle, at time 0.
    pub(crate) fn generate_centers(&mut self, view: &View, pixels: impl Iterator<Item = [u32x8; 2]> + Clone) {
        self.fill(view, pixels.map(|pixels| (0, pixels)), false);
    }

    #[inline(always)]
    fn fill(&mut self, view: &View, packets: impl Iterator<Item = (u32, [u32x8; 2])> + Clone, random: bool) {
        let (settings, jitters) = (&view.settings, random && view.settings.jitters());
        let [width, height] = settings.size.map(|side| side as f32);
        // Twice the distance from the middle is a whole number, so symmetric pictures come out symmetric.
        let (middle, scale) = match settings.pixel_grid {
            PixelGrid::Centers => ([width - 1.0, height - 1.0], [1.0 / height; 2]),
            PixelGrid::LowerLeft => ([width, height - 2.0], [1.0 / height; 2]),
            PixelGrid::Corners => {
                ([width - 1.0, height - 1.0], [width / height / (width - 1.0).max(1.0), 1.0 / (height - 1.0).max(1.0)])
            }
        };
        self.samplers.clear();
        self.film.clear();
        packets.clone().for_each(|(sample, [x, y])| {
            let sampler = Sampler8::new(settings.seed, y << 16_u32 | x, u32x8::splat(sample));
            let mut point = Vec2x8::new(to_float(x), to_float(y));
            if jitters {
                point += jitter(settings.filter, sampler.pair(PIXEL)) * splat(settings.filter_scale);
            }
            self.film.push(Vec2x8::new(
                (point.x * 2.0 - middle[0]) * scale[0],
                (splat(middle[1]) - point.y * 2.0) * scale[1],
            ));
            self.samplers.push(sampler);
        });
        self.rays.resize(self.film.len(), Ray8::ZERO);
        view.camera.rays(&self.film, &mut self.rays);

        let (to_world, mut index) = (view.transform.wide(), 0);
        packets.for_each(|(_, [x, y])| {
            let (rays, sampler) = (&mut self.rays[index], &self.samplers[index]);
            if random && view.lens.aperture > 0.0 {
                rays.assign(&view.lens.blur(rays, sampler.pair(LENS)));
            }
            if let Some(clipping) = &view.clipping {
                rays.t_max = clipping.apply(rays) * length(to_world.vector(rays.direction));
            }
            rays.origin = to_world.vector(rays.origin) + splat3(view.transform.translation);
            rays.direction = normalize(to_world.vector(rays.direction));
            rays.live &= x.lt(u32x8::splat(settings.size[0])) & y.lt(u32x8::splat(settings.size[1]));
            if random && self.timed {
                rays.time = sampler.single(TIME);
                rays.origin += splat3(view.motion) * rays.time;
            }
            index += 1;
        });
    }
}

/// The background. Its texture is only for camera rays, which come with their points of the picture.
#[inline(always)]
pub fn background(settings: &RenderSettings, rays: &Ray8, film: Option<&Vec2x8>) -> Vec3x8 {
    let (color, [width, height]) = (splat3(settings.background.color), settings.size.map(|side| side as f32));
    let Some(texture) = &settings.background.texture else { return color };
    let Some(film) = film else { return Vec3x8::ZERO };
    let uv = Vec2x8::new(film.x * (0.5 * height / width) + 0.5, splat(0.5) - film.y * 0.5);
    let surface = Surface8 { live: rays.live, uv, position: rays.direction, local: rays.direction, ..Lanes::ZERO };
    color * texture.color(&surface, rays.live)
}
