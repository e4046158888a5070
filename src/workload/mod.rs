//! The rays that benchmarks trace: the kinds that a renderer makes, in the order in which it makes them.

mod scenes;

pub use scenes::{Builder, SCENES, field, rock};

use crate::flat::{FlatScene, View};
use crate::math::{Frame8, Ray8, Surface8, Vec3, dot, normalize, reflect, splat3};
use crate::query::Schedule;
use crate::sampling::{Sampler8, cosine_hemisphere};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Stream, Vec2x8, Vec3x8, splat, to_float, u32x8};

/// Packets to hand to a query at once, as the renderer does.
pub const BATCH: usize = 256;

crate::choice! {
    /// A kind of ray.
    pub enum RayKind {
        /// Through the pixels, in blocks of 8 × 8.
        Camera = "camera",
        /// From a point light to what the camera sees, where that faces the light.
        PointShadow = "shadow",
        /// From where diffuse rays land to random points of a square light.
        AreaShadow = "area",
        /// Reflected at what the camera sees.
        Mirror = "mirror",
        /// Scattered with a cosine density from what the camera sees.
        Diffuse = "diffuse",
    }
}

impl RayKind {
    /// Whether these rays only ask if anything is in the way.
    pub fn is_shadow(self) -> bool {
        matches!(self, Self::PointShadow | Self::AreaShadow)
    }

    /// The schedule that the renderer asks for.
    pub fn schedule(self) -> Schedule {
        if matches!(self, Self::AreaShadow | Self::Diffuse) { Schedule::Batch } else { Schedule::Auto }
    }
}

/// The light that shadow rays go to: a point, and a level square around it.
#[derive(Clone, Copy, Debug)]
pub struct Lamp {
    /// The point.
    pub center: Vec3,
    /// The square's side.
    pub side: f32,
}

impl Lamp {
    /// Above and beside the camera, and as far into the scene as is open.
    pub fn for_view(scene: &FlatScene, view: &View) -> Self {
        let (eye, mut hits) = (view.transform.translation, Vec::new());
        let ways = [[0.0, 0.0, -1.0], [-0.5, 0.7, -0.3]].map(|way| view.transform.vector(way.into()).normalized());
        scene.closest_hits(&Ray8::pack(&ways.map(|way| (eye, way))), &mut hits, Schedule::Auto, None);
        let [ahead, above, ..] = hits[0].t.to_array();
        let reach =
            (0.8 * above).min(ahead).min((scene.bounds().center() - eye).mag().max(scene.bounds().size().mag() / 4.0));
        Self { center: eye + ways[1] * reach, side: reach / 4.0 }
    }
}

/// Rays of one kind through a view of `side` × `side` pixels. `side` must be a multiple of 32.
pub fn rays(kind: RayKind, scene: &FlatScene, view: &View, lamp: Lamp, side: u32) -> Vec<Ray8> {
    let from = |kind, next: &dyn Fn(&Surface8, Vec2x8) -> Ray8| {
        follow(scene, &rays(kind, scene, view, lamp, side), kind as u32, next)
    };
    let leaving =
        |surface: &Surface8, direction: Vec3x8| Ray8::new(surface.departure(direction, splat(0.0)), direction);
    let lit_from = |surface: &Surface8, light: Vec3x8| {
        let way = light - surface.position;
        let start = surface.departure(way, way.mag() * (8.0 * f32::EPSILON));
        (
            start,
            Ray8 {
                t_max: splat(1.0),
                live: dot(surface.facing_normal(), way).gt(0.0),
                ..Ray8::new(start, light - start)
            },
        )
    };
    match kind {
        RayKind::Camera => camera_rays(view, side),
        RayKind::PointShadow => from(RayKind::Camera, &|surface, _| {
            let (start, towards) = lit_from(surface, splat3(lamp.center));
            Ray8 { origin: splat3(lamp.center), direction: start - splat3(lamp.center), ..towards }
        }),
        RayKind::Mirror => {
            from(RayKind::Camera, &|surface, _| leaving(surface, reflect(surface.to_viewer, surface.normal)))
        }
        RayKind::Diffuse => packed(&from(RayKind::Camera, &|surface, random| {
            leaving(surface, Frame8::around(surface.facing_normal()).to_world(cosine_hemisphere(random)))
        })),
        RayKind::AreaShadow => packed(&from(RayKind::Diffuse, &|surface, random| {
            lit_from(
                surface,
                splat3(lamp.center) + Vec3x8::new(random.x - 0.5, splat(0.0), random.y - 0.5) * splat(lamp.side),
            )
            .1
        })),
    }
}

fn camera_rays(view: &View, side: u32) -> Vec<Ray8> {
    let film = (0..side * side / 8).map(|packet| {
        let (tile, block, within) = (packet / 128, packet / 8 % 16, packet % 8);
        let x =
            u32x8::splat(tile % (side / 32) * 32 + block % 4 * 8 + within % 2 * 4) + (LANE_NUMBERS & u32x8::splat(3));
        let y = u32x8::splat(tile / (side / 32) * 32 + block / 4 * 8 + within / 2 * 2) + (LANE_NUMBERS >> 2_u32);
        let place = |pixel| (to_float(pixel) + 0.5) * (2.0 / side as f32) - 1.0;
        Vec2x8::new(place(x), -place(y))
    });
    let mut rays = vec![Ray8::ZERO; film.len()];
    view.camera.rays(&film.collect::<Vec<_>>(), &mut rays);
    let placed = rays.iter().map(|rays| view.transform.wide().ray(rays));
    placed.map(|rays| Ray8 { direction: normalize(rays.direction), ..rays }).collect()
}

/// Makes a packet of rays from each packet's hits. Tiles of eight packets that end up empty are left out.
fn follow(scene: &FlatScene, rays: &[Ray8], seed: u32, next: &dyn Fn(&Surface8, Vec2x8) -> Ray8) -> Vec<Ray8> {
    let (mut hits, mut surface) = (Vec::new(), Surface8::ZERO);
    scene.closest_hits(rays, &mut hits, Schedule::Auto, None);
    let onward = (0..).zip(rays.iter().zip(&hits)).map(|(packet, (rays, hits))| {
        if hits.found().none() {
            return Ray8::ZERO;
        }
        scene.describe(rays, hits, &mut surface);
        let onward = next(&surface, Sampler8::new(seed, LANE_NUMBERS + u32x8::splat(8 * packet), u32x8::ZERO).pair(0));
        Ray8 { live: onward.live & hits.found(), ..onward }
    });
    onward
        .collect::<Vec<_>>()
        .chunks(8)
        .filter(|tile| tile.iter().any(|rays| rays.live.any()))
        .flatten()
        .copied()
        .collect()
}

/// The same rays with no dead lanes between them.
pub fn packed(rays: &[Ray8]) -> Vec<Ray8> {
    let mut stream = Stream::default();
    rays.iter().for_each(|rays| stream.push(rays.live, rays));
    stream.rays().to_vec()
}
