//! Packets of rays, and of what they hit.

use bytemuck::cast;

use super::{Vec3, gather3};
use crate::simd::{Compare, Lanes, Mask8, Stream, Vec3x8, f32x8, i32x8, per_lane, splat, u32x8};

crate::lanes! {
    /// Eight rays. Each covers the points `origin + t * direction` with `0 < t < t_max`.
    pub struct Ray8 {
        /// Where each ray starts.
        pub origin: Vec3x8,
        /// Need not have length 1.
        pub direction: Vec3x8,
        /// Where each ray ends, in multiples of `direction`; may be infinite.
        pub t_max: f32x8,
        /// The moment within the shutter interval, from 0 to 1. Only what moves reads it.
        pub time: f32x8,
        /// The lanes that hold rays. The others may hold anything.
        pub live: Mask8,
    }
}

impl Ray8 {
    /// The number of live rays in a batch.
    #[inline]
    pub fn count_live(batch: &[Self]) -> u64 {
        batch.iter().map(|rays| u64::from(rays.live.count())).sum()
    }

    /// Eight endless rays at time 0.
    #[inline(always)]
    pub fn new(origin: Vec3x8, direction: Vec3x8) -> Self {
        Self { origin, direction, t_max: splat(f32::INFINITY), time: splat(0.0), live: Mask8::ALL }
    }

    /// Packs endless rays, given as origin and direction, eight to a packet.
    pub fn pack(rays: &[(Vec3, Vec3)]) -> Vec<Self> {
        let packet = |rays: &[(Vec3, Vec3)]| {
            let lanes = per_lane(|lane| rays[lane.min(rays.len() - 1)]);
            let all = Self::new(gather3(|lane| lanes[lane].0), gather3(|lane| lanes[lane].1));
            Self { live: Mask8::first(rays.len()), ..all }
        };
        rays.chunks(8).map(packet).collect()
    }

    /// The points at `t`.
    #[inline(always)]
    pub fn at(&self, t: f32x8) -> Vec3x8 {
        self.direction.mul_add(Vec3x8::broadcast(t), self.origin)
    }
}

impl Stream<Ray8> {
    /// The packets so far, with the gaps in the last one marked dead.
    pub fn rays(&mut self) -> &[Ray8] {
        let tail = Mask8::first((self.len() + 7) % 8 + 1);
        if let Some(last) = self.packets_mut().last_mut() {
            last.live &= tail;
        }
        self.packets()
    }
}

crate::lanes! {
    /// What eight rays hit. Lanes outside [`found`](Self::found) mean nothing.
    pub struct Hit8 {
        /// How far along the ray, in multiples of its direction.
        pub t: f32x8,
        /// The weight of a triangle's second corner.
        pub u: f32x8,
        /// The weight of a triangle's third corner.
        pub v: f32x8,
        /// The triangle's or shape's number, as it was given to the builder.
        pub primitive: u32x8,
        /// The instance's number; 0 for a mesh that is traced directly.
        pub instance: u32x8,
    }
}

impl Hit8 {
    /// The `primitive` of a ray that hit nothing.
    pub const NOTHING: u32 = u32::MAX;
    /// The `t` of a lane that needs no more tracing. Finite, so that multiplying it by zero is harmless.
    pub(crate) const SETTLED: f32 = -1e30;

    /// No hit yet. While tracing, `t` is how far each ray still has to be followed.
    #[inline(always)]
    pub fn none(rays: &Ray8) -> Self {
        let t = (rays.live & rays.t_max.gt(0.0)).select(rays.t_max.fast_min(splat(1e30)), splat(Self::SETTLED));
        Self { t, primitive: u32x8::splat(Self::NOTHING), ..Self::ZERO }
    }

    /// The lanes whose ray hit something.
    #[inline(always)]
    pub fn found(&self) -> Mask8 {
        cast::<_, i32x8>(self.primitive).gt(-1)
    }

    /// The lanes that are still being traced.
    #[inline(always)]
    pub(crate) fn open(&self) -> Mask8 {
        self.t.gt(0.0)
    }

    /// Where these hits win over `other`'s at an equal distance: the lower instance, then the lower primitive.
    #[inline(always)]
    pub(crate) fn wins_tie(&self, other: &Self) -> Mask8 {
        // Read as signed, `NOTHING` is below every primitive, so a hit at the very end of a ray does not count.
        let below = |own: u32x8, other: u32x8| cast::<_, i32x8>(own).lt(cast::<_, i32x8>(other));
        below(self.instance, other.instance)
            | self.instance.equals(other.instance) & below(self.primitive, other.primitive)
    }
}
