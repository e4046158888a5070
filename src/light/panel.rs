//! An area light that cannot be seen.

use super::{Incident8, Light, brightness};
use crate::math::{Frame8, Transform, Vec3, cross, dot, lane3, splat3};
use crate::simd::{Vec2x8, Vec3x8};

crate::element! {
    /// An invisible parallelogram that shines from both sides. For one that shows, give a mesh `emissive`.
    #[derive(Copy, PartialEq)]
    pub struct PanelLight {
        /// Its middle.
        pub center: Vec3 = Vec3::zero(),
        /// Its two sides.
        pub edges: [Vec3; 2] = [Vec3::unit_x(), Vec3::unit_z()],
        /// Its radiance.
        pub radiance: Vec3 = Vec3::one(),
    }
}

impl PanelLight {
    /// A square that faces along `normal`, with its sides lined up with the world's axes as far as they can be.
    pub fn square(center: Vec3, normal: Vec3, side: f32, radiance: Vec3) -> Self {
        let frame = Frame8::aligned(splat3(normal.normalized()));
        Self { center, edges: [frame.x, frame.y].map(|axis| lane3(&axis, 0) * side), radiance }
    }
}

crate::lanes! {
    /// Eight panel lights.
    pub struct PanelLight8 { corner: Vec3x8, edges: [Vec3x8; 2], radiance: Vec3x8 }
}

impl Light for PanelLight {
    type Wide = PanelLight8;
    const EXTENDED: bool = true;

    fn wide(&self, transform: &Transform) -> PanelLight8 {
        let corner = splat3(transform.point(self.center - (self.edges[0] + self.edges[1]) / 2.0));
        PanelLight8 {
            corner,
            edges: self.edges.map(|edge| splat3(transform.vector(edge))),
            radiance: splat3(self.radiance),
        }
    }

    #[inline(always)]
    fn illuminate(&PanelLight8 { corner, edges, radiance }: &PanelLight8, points: Vec3x8, random: Vec2x8) -> Incident8 {
        let way = Incident8::from_point(corner + edges[0] * random.x + edges[1] * random.y, points);
        let solid_angle = dot(cross(edges[0], edges[1]), way.direction).abs() / (way.distance * way.distance);
        Incident8 { light: radiance * solid_angle, ..way }
    }

    fn power(&self, _: f32) -> f32 {
        std::f32::consts::TAU * self.edges[0].cross(self.edges[1]).mag() * brightness(self.radiance)
    }
}
