//! Ray queries without the renderer: build a tree over triangles, instance it, refit it, and trace packets.
//!
//! ```
//! use raypack::math::{Ray8, Vec3};
//! use raypack::query::{Trace, TriangleBvh};
//!
//! let corners = [Vec3::zero(), Vec3::unit_x(), Vec3::unit_y()];
//! let mesh = TriangleBvh::new(&corners, &[[0, 1, 2]])?;
//!
//! let rays = Ray8::pack(&[(Vec3::new(0.25, 0.5, 2.0), -Vec3::unit_z()), (Vec3::one(), Vec3::unit_z())]);
//! let hits = mesh.closest_hit(&rays[0]);
//! assert_eq!(hits.found().bits(), 0b01);
//! assert_eq!([hits.t, hits.u, hits.v].map(|field| field.to_array()[0]), [2.0, 0.25, 0.5]);
//! # Ok::<(), raypack::Error>(())
//! ```
//!
//! Pass as many packets per call as you have: the fast schedules need 8 packets of neighbouring rays, or a few
//! hundred scattered rays. Triangle tests are watertight and two-sided. Of equally distant hits, the lowest instance
//! and then the lowest primitive wins, and every [`Schedule`] returns the same bits.

mod entry;
mod flight;
mod hooks;
mod instance_walks;
mod instances;
mod pack;
mod schedule;
mod scratch;
mod shapes;
mod silhouette;
mod triangle;
mod triangle_walks;
mod triangles;

pub use crate::bvh::Counter;
pub use hooks::{Candidates8, Filter, Hooks, Statistics};
pub use instances::{Instance, InstanceBvh};
pub use schedule::Schedule;
pub use triangles::TriangleBvh;

pub(crate) use pack::{Triangles, gather_corners};
pub(crate) use schedule::{Kernels, Pass};
pub(crate) use scratch::Scratch;
pub(crate) use shapes::{Placed, ShapeBvh};
pub(crate) use triangles::WORST_DEGRADATION;

use crate::math::{Aabb, Hit8, Ray8};
use crate::simd::Mask8;

/// Something that rays can be traced against.
#[expect(private_bounds, reason = "the kernels are not part of the API, which also seals this trait")]
pub trait Trace: Kernels {
    /// A box around everything.
    fn bounds(&self) -> Aabb {
        self.tree().bounds()
    }

    /// The nearest hit of each ray in one packet.
    fn closest_hit(&self, rays: &Ray8) -> Hit8 {
        let mut hits = [Hit8::none(rays)];
        self.trace(std::slice::from_ref(rays), &mut hits, Schedule::Auto, &mut Pass::<_, false>::new(&mut (), 0));
        hits[0]
    }

    /// Which rays of one packet hit anything.
    fn any_hit(&self, rays: &Ray8) -> Mask8 {
        let mut blocked = [Mask8::NONE];
        self.any_hits(std::slice::from_ref(rays), &mut blocked, Schedule::Auto, &mut ());
        blocked[0]
    }

    /// The nearest hit of each ray in a batch. Pass `&mut ()` for no [`Hooks`].
    ///
    /// # Panics
    /// If `rays` and `hits` differ in length.
    fn closest_hits(&self, rays: &[Ray8], hits: &mut [Hit8], schedule: Schedule, hooks: &mut impl Hooks) {
        assert_eq!(rays.len(), hits.len(), "each packet of rays needs a packet of hits");
        hits.iter_mut().zip(rays).for_each(|(hits, rays)| *hits = Hit8::none(rays));
        self.trace(rays, hits, schedule, &mut Pass::<_, false>::new(hooks, 0));
    }

    /// Which rays of a batch hit anything. Each ray stops at the first hit that it meets.
    ///
    /// # Panics
    /// If `rays` and `blocked` differ in length.
    fn any_hits(&self, rays: &[Ray8], blocked: &mut [Mask8], schedule: Schedule, hooks: &mut impl Hooks) {
        find_blocked(rays, blocked, |hits| self.trace(rays, hits, schedule, &mut Pass::<_, true>::new(hooks, 0)));
    }
}

impl Trace for TriangleBvh {
    fn bounds(&self) -> Aabb {
        self.exact_bounds
    }
}

impl Trace for InstanceBvh {}

/// Runs an any-hit `trace`, which settles the rays that hit something, and reports those as masks.
#[inline]
pub(crate) fn find_blocked(rays: &[Ray8], blocked: &mut [Mask8], trace: impl FnOnce(&mut [Hit8])) {
    assert_eq!(rays.len(), blocked.len(), "each packet of rays needs a mask");
    let mut scratch = Scratch::<Vec<Hit8>>::borrow();
    if scratch.len() < rays.len() {
        scratch.resize(rays.len(), crate::simd::Lanes::ZERO);
    }
    let hits = &mut scratch[..rays.len()];
    for ((hits, rays), blocked) in hits.iter_mut().zip(rays).zip(blocked.iter_mut()) {
        hits.t = Hit8::none(rays).t;
        *blocked = hits.open();
    }
    trace(hits);
    blocked.iter_mut().zip(hits).for_each(|(blocked, hits)| *blocked &= !hits.open());
}
