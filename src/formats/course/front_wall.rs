//! The front walls of closed Cornell boxes, which the course's pictures look through.
//!
//! This is not near clipping: other scenes show what is nearer than `NearDistance`.

use hecs::{Entity, EntityBuilder, World};

use super::layout::{Layout, WALL_TRIANGLES, is_within};
use crate::diagnostic::Result;
use crate::formats::models::parts::split;
use crate::math::{Transform, Vec3};
use crate::scene::{MaterialRef, Motion, Name, Visibility};
use crate::shape::Mesh;

/// How far from the image plane a wall may be, as a share of `NearDistance`.
const TOLERANCE: f32 = 0.0101;

/// Where a camera's image is.
pub struct ImagePlane {
    pub place: Transform,
    /// `NearDistance`, if the camera states one.
    pub distance: Option<f32>,
    /// The vertical opening angle in degrees.
    pub fov: f32,
}

impl ImagePlane {
    fn sees_back_of(&self, [a, b, c]: [Vec3; 3]) -> bool {
        (b - a).cross(c - a).dot(a - self.place.translation) > 0.0
    }

    fn depth(&self, point: Vec3) -> f32 {
        (self.place.translation - point).dot(self.place.linear.cols[2])
    }

    /// The numbers of the triangles that lie in it and face away, if they shut off a view of something more.
    fn wall_among(&self, triangles: &[[Vec3; 3]], layout: &Layout) -> Option<Vec<usize>> {
        let distance = self.distance?;
        let lies_in_it = |corner: &Vec3| (self.depth(*corner) - distance).abs() <= TOLERANCE * distance;
        let is_wall = |&at: &usize| triangles[at].iter().all(lies_in_it) && self.sees_back_of(triangles[at]);
        let wall: Vec<_> = (0..triangles.len()).filter(is_wall).collect();
        // Points about halfway to the picture's edges, and off the diagonals that triangles share.
        let reach = distance * (self.fov.to_radians() / 2.0).tan();
        let spots = [(0.5, 0.4), (-0.4, 0.5), (-0.5, -0.4), (0.4, -0.5)];
        let mut spots = spots.into_iter().map(|(x, y)| self.place.point(Vec3::new(x * reach, y * reach, -distance)));
        let covers = spots.all(|spot| wall.iter().any(|&at| is_within(triangles[at], spot)));
        let has_room = layout.corners().any(|corner| self.depth(corner) > (1.0 + 2.0 * TOLERANCE) * distance);
        (covers && has_room).then_some(wall)
    }
}

/// Lets camera rays through each such wall. All other rays still meet it, so the box stays closed. Visibility is the
/// same for all cameras, so a wall stays if any of them looks at its front.
pub fn open(cameras: &[ImagePlane], layout: &Layout, world: &mut World) -> Result<()> {
    let mut meshes = world.query::<(Entity, &Mesh, &MaterialRef, Option<&Transform>)>().without::<&Motion>();
    let mut walls = Vec::new();
    for (entity, mesh, &material, transform) in meshes.iter().filter(|own| own.1.triangle_count() <= WALL_TRIANGLES) {
        let place = mesh.placed(&transform.copied().unwrap_or_default());
        let placed = |triangle| {
            let [a, b, c] = mesh.positions().corners(triangle).map(|corner| place.point(corner));
            if place.mirrors() { [a, c, b] } else { [a, b, c] }
        };
        let triangles: Vec<_> = (0..mesh.triangle_count()).map(placed).collect();
        let Some(wall) = cameras.iter().find_map(|camera| camera.wall_among(&triangles, layout)) else { continue };
        let looks_at_front = |camera: &ImagePlane| {
            let triangle = triangles[wall[0]];
            !camera.sees_back_of(triangle) && triangle.iter().any(|&corner| camera.depth(corner) > 0.0)
        };
        if !cameras.iter().any(looks_at_front) {
            let groups = split(mesh, (0..triangles.len()).map(|triangle| (triangle, wall.contains(&triangle))))?;
            walls.push((entity, groups, material, transform.copied().unwrap_or_default()));
        }
    }
    drop(meshes);
    for (entity, groups, material, transform) in walls {
        for (is_wall, mesh) in groups {
            if is_wall {
                _ = world.insert(entity, (mesh, Visibility { camera: false, ..Visibility::ALL }));
            } else {
                let mut rest = EntityBuilder::new();
                world.get::<&Name>(entity).ok().map(|name| rest.add(Name::clone(&name)));
                world.spawn(rest.add(mesh).add(material).add(transform).build());
            }
        }
    }
    Ok(())
}
