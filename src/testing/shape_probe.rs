//! Traces rays against a shape, and checks what must hold for every hit.

use super::verdict::{is_amount, is_finite, is_unit, number, require, vector};
use crate::diagnostic::Result;
use crate::math::{Aabb, Ray8, Vec3, dot, length, max_component, splat3};
use crate::shape::{Patch8, Shape};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat};

/// How far from the origin an endless shape is looked at.
const REACH: f32 = 4.0;

pub(super) struct Probe<S: Shape> {
    pub wide: S::Wide,
    /// The shape's box, or a part of space if it is endless.
    pub region: Aabb,
    /// Half of that box's diagonal.
    pub radius: f32,
    bounds: Option<Aabb>,
    ball: Option<(Vec3, f32)>,
}

/// What eight rays have met.
pub(super) struct Traced {
    pub rays: Ray8,
    pub found: Mask8,
    pub t: f32x8,
    pub patch: Patch8,
    /// Between the ray and the normal, so above 0 for a hit from inside.
    pub cosine: f32x8,
    /// How far off the surface the hit may be.
    pub slack: f32x8,
}

impl Traced {
    pub fn is_from_inside(&self) -> Mask8 {
        self.found & self.cosine.gt(0.0)
    }

    /// The ray of one lane and what it meets, in words.
    pub fn story(&self, lane: usize) -> String {
        let [origin, direction, position, normal] =
            [self.rays.origin, self.rays.direction, self.patch.position, self.patch.normal]
                .map(|own| vector(own, lane));
        let (ray, t) = (format!("the ray from {origin} along {direction}"), number(self.t, lane));
        match self.found.bits() >> lane & 1 {
            0 => format!("{ray} misses, with t = {t}"),
            _ => format!("{ray} hits at t = {t}, where the patch is at {position} with the normal {normal}"),
        }
    }

    pub fn require(&self, holds: Mask8, fault: &str) -> Result<()> {
        require(holds | !self.rays.live, |lane| format!("{fault}: {}", self.story(lane)))
    }

    /// Where the renderer starts rays towards `direction`.
    pub fn departure(&self, direction: Vec3x8) -> Vec3x8 {
        let Patch8 { position, normal, error } = self.patch;
        let clearance = error + max_component(position.abs()).mul_add(splat(2.0), self.t) * f32::EPSILON;
        normal.mul_add(Vec3x8::broadcast(clearance.copysign(dot(normal, direction))), position)
    }
}

/// The lanes in which an answer of [`Shape::intersect`] is a hit.
pub(super) fn is_hit(t: f32x8) -> Mask8 {
    t.gt(0.0) & t.lt(f32::INFINITY)
}

impl<S: Shape> Probe<S> {
    pub fn new(shape: &S) -> Self {
        let (bounds, ball) = (shape.bounds(), shape.bounding_ball());
        let region = bounds.unwrap_or(Aabb::around(Vec3::zero(), Vec3::broadcast(REACH)));
        Self { wide: shape.wide(), region, radius: region.size().mag() / 2.0, bounds, ball }
    }

    /// The points of the region whose coordinates go from -1 to 1 across it.
    pub fn place(&self, shares: Vec3x8) -> Vec3x8 {
        splat3(self.region.center()) + shares * splat3(self.region.size() / 2.0)
    }

    pub fn trace(&self, rays: Ray8) -> Result<Traced> {
        let (t, pace) = (S::intersect(&self.wide, &rays), length(rays.direction));
        let (found, point) = (rays.live & is_hit(t), rays.at(t));
        let patch @ Patch8 { position, normal, error } = S::patch(&self.wide, point);
        let rounding = (t * pace + self.radius) * 1e-4 + max_component(position.abs()) * (16.0 * f32::EPSILON);
        let (cosine, slack) = (dot(normal, rays.direction) / pace, rounding + error * 2.0);
        let traced = Traced { rays, found, t, patch, cosine, slack };

        let on_hits = |holds: Mask8, fault: &str| traced.require(holds | !found, fault);
        on_hits(S::may_hit(&self.wide, &rays), "`may_hit` rules out a hit")?;
        on_hits(is_unit(normal), "the normal does not have length 1")?;
        on_hits(is_amount(error), "the patch's `error` is negative or not finite")?;
        on_hits(length(position - point).le(slack), "the patch is not at the hit")?;
        on_hits(is_finite(S::mapping(&self.wide, &patch)), "`mapping` is not finite")?;
        if let Some(Aabb { min, max }) = self.bounds {
            let excess = max_component((splat3(min) - position).max_by_component(position - splat3(max)));
            on_hits(excess.le(slack), "a hit lies outside `bounds`")?;
        }
        if let Some((center, radius)) = self.ball {
            on_hits(length(position - splat3(center)).le(slack + radius), "a hit lies outside `bounding_ball`")?;
        }
        Ok(traced)
    }
}
