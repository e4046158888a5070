//! Ways to watch and steer a query. They are monomorphised, so unused ones cost nothing.

use super::Counter;
use crate::math::Hit8;
use crate::simd::{Mask8, u32x8};

/// Up to eight possible hits. They may belong to eight rays or all to one, and come in no particular order.
#[derive(Clone, Copy, Debug)]
pub struct Candidates8 {
    /// The lanes that hold candidates.
    pub live: Mask8,
    /// Each one's ray: eight times its packet's place in the batch, plus its lane.
    pub ray: u32x8,
    /// Where and what it hits.
    pub hit: Hit8,
    /// Hits exactly on an edge, which the triangle across that edge reports too, and a ray's later hits on the same
    /// shape. Skip these to count each thing once.
    pub repeated: Mask8,
}

/// A hit filter, statistics, both or neither.
pub trait Hooks: Counter {
    /// Whether to call [`filter`](Self::filter).
    #[inline(always)]
    fn filters(&self) -> bool {
        false
    }

    /// Whether to offer a ray's later crossings of an analytic shape once the filter has refused the first.
    #[inline(always)]
    fn wants_far_sides(&self) -> bool {
        self.filters()
    }

    /// Returns the candidates that count as hits. Each crossing of a ray and a primitive is offered at most once.
    #[inline(always)]
    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        candidates.live
    }
}

impl Hooks for () {}

/// A closure as a hit filter.
///
/// ```
/// use raypack::math::{Hit8, Ray8, Vec3};
/// use raypack::query::{Candidates8, Filter, Schedule, Trace, TriangleBvh};
/// use raypack::simd::Compare;
///
/// let mesh = TriangleBvh::new(&[Vec3::zero(), Vec3::unit_x(), Vec3::unit_y()], &[[0, 1, 2]])?;
/// let rays = Ray8::pack(&[0.1, 0.7].map(|x| (Vec3::new(x, 0.1, 1.0), -Vec3::unit_z())));
/// let mut hits = [Hit8::none(&rays[0])];
/// let mut cut_away_the_tip = Filter(|candidates: &Candidates8| candidates.hit.u.lt(0.5));
/// mesh.closest_hits(&rays, &mut hits, Schedule::Auto, &mut cut_away_the_tip);
/// assert_eq!(hits[0].found().bits(), 0b01);
/// # Ok::<(), raypack::Error>(())
/// ```
pub struct Filter<F>(pub F);

impl<F> Counter for Filter<F> {}

impl<F: FnMut(&Candidates8) -> Mask8> Hooks for Filter<F> {
    #[inline(always)]
    fn filters(&self) -> bool {
        true
    }

    #[inline(always)]
    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        self.0(candidates)
    }
}

/// Counts the eight-wide tests of a query.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    /// Box tests: one ray or one beam against a node, or one packet against one box.
    pub box_tests: u64,
    /// Triangle and shape tests: one ray against a leaf, or one packet against one primitive.
    pub primitive_tests: u64,
    /// The occupied lanes of the box tests.
    pub box_lanes: u64,
    /// The occupied lanes of the primitive tests.
    pub primitive_lanes: u64,
}

impl Statistics {
    /// The share of lanes that did useful work, from 0 to 1.
    pub fn occupancy(&self) -> f64 {
        (self.box_lanes + self.primitive_lanes) as f64 / (8 * (self.box_tests + self.primitive_tests)).max(1) as f64
    }
}

impl Counter for Statistics {
    fn tested_boxes(&mut self, useful: u32) {
        self.box_tests += 1;
        self.box_lanes += u64::from(useful);
    }

    fn tested_primitives(&mut self, useful: u32) {
        self.primitive_tests += 1;
        self.primitive_lanes += u64::from(useful);
    }
}

impl Hooks for Statistics {}
