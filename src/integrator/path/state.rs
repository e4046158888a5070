//! What goes along with the rays of paths.

use crate::math::Ray8;
use crate::medium::Interior8;
use crate::sampling::Sampler8;
use crate::simd::{Mask8, Stream, Vec2x8, Vec3x8, f32x8, u32x8};
use crate::transport::CameraRays;

crate::lanes! {
    /// What every path has.
    pub(super) struct Path8 {
        pub throughput: Vec3x8,
        pub radiance: Vec3x8,
        pub sampler: Sampler8,
        /// The pdf with which the ray's direction was picked; 0 if sampling lights could not have found it.
        pub pdf: f32x8,
        /// One number in `0..1` decides all of a path's roulette, so that a pixel's path lengths are stratified.
        pub roulette: f32x8,
        /// Which camera ray it began as.
        pub origin: u32x8,
    }
}

crate::lanes! {
    /// What paths have only in scenes that need it.
    pub(super) struct Extras8 {
        pub sees_background: Mask8,
        /// Going straight through a pane is no scattering, since shadow rays do it too. This counts the panes so far.
        pub panes: u32x8,
        /// How far behind the ray's origin the path last scattered.
        pub behind: f32x8,
    }
}

/// Paths at one depth.
#[derive(Default)]
pub(super) struct Wave {
    pub rays: Stream<Ray8>,
    pub paths: Stream<Path8>,
    /// These two are empty unless the scene needs them.
    pub interiors: Stream<Interior8>,
    pub extras: Stream<Extras8>,
}

impl Wave {
    pub fn clear(&mut self) {
        self.rays.clear();
        self.paths.clear();
        self.interiors.clear();
        self.extras.clear();
    }

    /// Appends some lanes of one of a chunk's packets.
    #[inline(always)]
    pub fn push(&mut self, lanes: Mask8, chunk: &Chunk, packet: usize) {
        self.rays.push(lanes, &chunk.rays[packet]);
        self.paths.push(lanes, &chunk.paths[packet]);
        if let Some(interior) = chunk.interiors.get(packet) {
            self.interiors.push(lanes, interior);
        }
        if let Some(extras) = chunk.extras.get(packet) {
            self.extras.push(lanes, extras);
        }
    }

    /// Some of its packets.
    pub fn chunk<'a>(
        &'a mut self,
        range: std::ops::Range<usize>,
        depth: u32,
        camera: Option<&'a CameraRays>,
    ) -> Chunk<'a> {
        Chunk {
            depth,
            rays: &mut self.rays.packets_mut()[range.clone()],
            paths: &mut self.paths.packets_mut()[range.clone()],
            interiors: self.interiors.packets_mut().get_mut(range.clone()).unwrap_or_default(),
            extras: self.extras.packets_mut().get_mut(range.clone()).unwrap_or_default(),
            film: camera.and_then(|camera| camera.film.get(range.clone())).unwrap_or_default(),
            samplers: camera.map_or(&[], |camera| &camera.samplers[range]),
        }
    }
}

/// Part of a wave. A bounce replaces its rays and paths in place.
pub(super) struct Chunk<'a> {
    pub depth: u32,
    pub rays: &'a mut [Ray8],
    pub paths: &'a mut [Path8],
    pub interiors: &'a mut [Interior8],
    pub extras: &'a mut [Extras8],
    /// These two are empty except for camera rays.
    pub film: &'a [Vec2x8],
    pub samplers: &'a [Sampler8],
}
