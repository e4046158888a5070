//! What cameras and lights need to know about the objects: how large the scene is, and where its walls are.

use crate::math::{Aabb, Transform, Vec3};
use crate::shape::{Mesh, Plane};

/// Meshes with up to this many triangles count as walls. Larger ones are only sampled, for their extent.
pub const WALL_TRIANGLES: usize = 32;
/// How many walls are kept, which bounds the work for each light.
const MAX_WALLS: usize = 1024;
/// The share of a point's coordinates that rounding may have moved it by.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

enum Wall {
    Endless(Plane),
    Triangle([Vec3; 3]),
}

impl Wall {
    fn contains(&self, spot: Vec3) -> bool {
        let in_plane = |point: Vec3, normal: Vec3| {
            let slack = ROUNDING * (spot.abs() + point.abs()).dot(normal.abs());
            normal != Vec3::zero() && (spot - point).dot(normal).abs() <= slack
        };
        match *self {
            Self::Endless(Plane { point, normal }) => in_plane(point, normal),
            Self::Triangle([a, b, c]) => in_plane(a, (b - a).cross(c - a).normalized()) && is_within([a, b, c], spot),
        }
    }
}

/// Whether a point is in a triangle, or straight in front of it or behind it.
pub fn is_within([a, b, c]: [Vec3; 3], spot: Vec3) -> bool {
    let normal = (b - a).cross(c - a).normalized();
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| (to - from).cross(spot - from).dot(normal) >= 0.0)
}

pub struct Layout {
    extent: Aabb,
    walls: Vec<Wall>,
}

impl Default for Layout {
    fn default() -> Self {
        Self { extent: Aabb::EMPTY, walls: Vec::new() }
    }
}

impl Layout {
    /// Widens the scene to some points of an object.
    pub fn reach(&mut self, points: impl IntoIterator<Item = Vec3>, transform: &Transform) {
        self.extent = self.extent.union(Aabb::of_points(points.into_iter().map(|point| transform.point(point))));
    }

    pub fn add_mesh(&mut self, mesh: &Mesh, transform: &Transform, is_still: bool) {
        let (count, corners) = (mesh.triangle_count(), |triangle| mesh.positions().corners(triangle));
        self.reach((0..count).step_by(count / WALL_TRIANGLES + 1).flat_map(corners), transform);
        if is_still && count <= WALL_TRIANGLES && self.walls.len() < MAX_WALLS && transform.is_invertible() {
            let place = |corners: [Vec3; 3]| Wall::Triangle(corners.map(|corner| transform.point(corner)));
            self.walls.extend((0..count).map(corners).map(place));
        }
    }

    pub fn add_plane(&mut self, plane: Plane, transform: &Transform, is_still: bool) {
        self.reach([plane.point], transform);
        if let Some(inverse) = transform.inverse().filter(|_| is_still && self.walls.len() < MAX_WALLS) {
            let (point, normal) = (transform.point(plane.point), inverse.linear.transposed() * plane.normal);
            self.walls.push(Wall::Endless(Plane { point, normal }));
        }
    }

    /// The corners of a box around the objects.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        let ends = [self.extent.min, self.extent.max];
        (0..8).map(move |corner: usize| [0, 1, 2].map(|axis| ends[corner >> axis & 1][axis]).into())
    }

    /// Roughly the diagonal of a box around the objects and a camera.
    pub fn size_with(&self, eye: Vec3) -> f32 {
        self.extent.union(Aabb::of_points([eye])).size().mag()
    }

    /// In the course's images a surface blocks a light that lies in it. Shadow rays would leave that to rounding.
    pub fn lies_in_a_wall(&self, spot: Vec3) -> bool {
        self.walls.iter().any(|wall| wall.contains(spot))
    }
}
