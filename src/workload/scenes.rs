//! Procedural scenes to benchmark on, from four spheres to a million triangles.

use crate::camera::Perspective;
use crate::math::{Transform, Vec3, splat3};
use crate::shape::{Mesh, Sphere};
use crate::texture::perlin;
use hecs::World;

/// Fills a world with objects and a camera.
pub type Builder = fn(&mut World);

/// Each scene's name and builder.
pub const SCENES: [(&str, Builder); 6] = [
    ("four spheres", four_spheres),
    ("1,000 spheres", |world| field(world, 1000, |world, place| _ = world.spawn((Sphere::default(), place)))),
    ("one rock", |world| field(world, 1, |world, place| _ = world.spawn((rock(4), place)))),
    ("16 rocks", |world| field(world, 16, |world, place| _ = world.spawn((rock(4), place)))),
    ("49 rocks", |world| rocks(world, false)),
    ("49 rocks, instanced", |world| rocks(world, true)),
];

fn four_spheres(world: &mut World) {
    for (center, radius) in
        [([0.0, -1000.0, 0.0], 1000.0), ([0.0, 1.0, 0.0], 1.0), ([-2.2, 1.0, -1.0], 1.0), ([2.2, 1.0, 1.0], 1.0)]
    {
        world.spawn((Sphere::new(center, radius),));
    }
    world.spawn((Perspective::new(40.0), Transform::looking_at([0.0, 3.0, 9.0], [0.0, 0.7, 0.0])));
}

/// A lumpy ball of 20 × 4^`subdivisions` triangles.
pub fn rock(subdivisions: u32) -> Mesh {
    let mut mesh = Mesh::icosphere(subdivisions);
    for position in mesh.positions_mut() {
        let noise = |scale: f32| perlin(splat3(*position * scale)).to_array()[0] / scale;
        *position *= 0.9 + 0.4 * noise(2.0) + 0.3 * noise(7.0);
    }
    mesh
}

/// A million triangles. Without `shared`, each rock is a mesh of its own, so all are merged into one tree.
fn rocks(world: &mut World, shared: bool) {
    let rock = rock(5);
    field(world, 49, |world, place| {
        let mut own = rock.clone();
        if !shared {
            own.positions_mut();
        }
        world.spawn((own, place));
    });
}

/// Lets `add` put `count` things of radius 1 on a floor, turned this way and that.
pub fn field(world: &mut World, count: u32, mut add: impl FnMut(&mut World, Transform)) {
    let side = count.isqrt() + u32::from(count.isqrt().pow(2) < count);
    let half = 1.2 * side as f32;
    for index in 0..count {
        let [x, z] = [index % side, index / side].map(|step| 2.4 * (step as f32 + 0.5) - half);
        add(world, Transform::translation([x, 1.0, z]) * Transform::rotation([0.3, 1.0, 0.2], 137.5 * index as f32));
    }
    world.spawn((Mesh::quad(
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * 4.0 * half),
    ),));
    world.spawn((
        Perspective::new(40.0),
        Transform::looking_at(Vec3::new(0.6, 1.5, 2.0) * (half + 0.5), [0.0, 0.7, 0.0]),
    ));
}
