//! A system that spawns entities: copies of a mesh, strewn over another entity's. With no arguments it renders
//! `scene.toml`.
//!
//! ```sh
//! cargo run --release --example scatter
//! ```

use raypack::registry::Stage;
use raypack::sampling::Sampler8;
use raypack::simd::u32x8;
use raypack::{Error, prelude::*};

raypack::element! {
    /// Copies of a mesh on a surface. They have this entity's material.
    pub struct Scatter {
        /// What to copy.
        pub mesh: Option<Mesh> = None,
        /// The entity whose mesh they stand on.
        pub on: Option<Entity> = None,
        /// How many.
        pub count: u32 = 100,
        /// The least and the greatest scale.
        pub sizes: [f32; 2] = [1.0, 1.0] => raypack::params::rule::positive,
    }
}

/// The engine places what this spawns, and clears it away before the next frame.
fn scatter(world: &mut World, _: Time) -> raypack::Result<()> {
    let mut copies = Vec::new();
    for (entity, own) in world.query::<(Entity, &Scatter)>().iter() {
        let fail = |cause| Error::new(cause).context(raypack::scene::label(world, entity));
        let (mesh, on) = own.mesh.as_ref().zip(own.on).ok_or_else(|| fail("`scatter` needs `mesh` and `on`"))?;
        let ground = world.get::<&Mesh>(on).map_err(|_| fail("`on` must name an entity with a mesh of its own"))?;
        let triangles: Vec<_> = (0..ground.triangle_count()).map(|at| ground.positions().corners(at)).collect();
        let mut total = 0.0;
        let areas = triangles.iter().map(|&[a, b, c]| (total += (b - a).cross(c - a).mag(), total).1);
        let running_areas: Vec<f32> = areas.collect();
        for number in 0..if total > 0.0 { own.count } else { 0 } {
            let sampler = Sampler8::new(0, u32x8::splat(0), u32x8::splat(number));
            let [pick, u, v, size, turn] = [0, 1, 2, 3, 4].map(|dimension| sampler.single(dimension).to_array()[0]);
            let [a, b, c] = triangles[running_areas.partition_point(|&area| area < pick * total)];
            let place = Transform::translation(a + ((b - a) * (1.0 - v) + (c - a) * v) * u.sqrt())
                * Transform::rotation(Vec3::unit_y(), 360.0 * turn)
                * Transform::scaling([own.sizes[0] + size * (own.sizes[1] - own.sizes[0]); 3]);
            let shade = Attributes::default().with("shade", [size; 3]);
            copies.push((mesh.clone(), place, Parent(on), MaterialRef(entity), shade));
        }
    }
    world.spawn_batch(copies);
    Ok(())
}

/// The built-in types, and `scatter`.
pub fn registry() -> Registry {
    Registry::default().component::<Scatter>("scatter").system(Stage::Placed, scatter)
}

fn main() -> std::process::ExitCode {
    if std::env::args_os().len() > 1 {
        return raypack::cli::main(registry());
    }
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scatter/scene.toml");
    raypack::cli::run(registry(), ["scatter", scene, "-o", "scatter.png"])
}
