//! A spinning lidar in any scene or model. It prints each return with the name and the triangle that it came from.
//!
//! ```sh
//! cargo run --release --example lidar -- scenes/still-life.toml 0 1 3 > points.tsv
//! ```

use raypack::diagnostic::printable;
use raypack::math::Ray8;
use raypack::query::Schedule;
use raypack::{Error, Identity, Result, prelude::*};

/// The returns of 32 beams, from 25 degrees below the horizon to 6 above, at each half degree of one turn.
pub fn sweep(scene: &mut Scene, origin: Vec3) -> Result<Vec<(Vec3, Identity)>> {
    let beam = |step: u32, row: u32| {
        let (around, up) = ((step as f32 / 2.0).to_radians(), (row as f32 - 25.0).to_radians());
        (origin, Vec3::new(around.cos() * up.cos(), up.sin(), around.sin() * up.cos()))
    };
    let beams: Vec<_> = (0..720).flat_map(|step| (0..32).map(move |row| beam(step, row))).collect();
    let mut hits = Vec::new();
    scene.update()?.closest_hits(&Ray8::pack(&beams), &mut hits, Schedule::Auto, None);
    let label = |(index, &(origin, direction)): (usize, &(Vec3, Vec3))| {
        let (hits, lane) = (&hits[index / 8], index % 8);
        Some((origin + direction * hits.t.to_array()[lane], scene.identify(hits, lane)?))
    };
    Ok(beams.iter().enumerate().filter_map(label).collect())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let place: Vec<f64> = arguments.iter().skip(1).map_while(|word| word.parse().ok()).collect();
    let [x, y, z] = place[..] else { return Err(Error::usage("expected a scene, and the lidar's x, y and z")) };
    println!("x\ty\tz\tname\ttriangle");
    let mut scene = Scene::load(&arguments[0])?;
    let origin = scene.loaded.to_world([x, y, z]);
    for (point, hit) in sweep(&mut scene, origin)? {
        let name = hit.name.map_or_else(|| format!("entity {}", hit.entity.id()), |name| printable(&name));
        let triangle = hit.triangle.map(|number| number.to_string()).unwrap_or_default();
        let [x, y, z] = scene.loaded.to_file(point);
        println!("{x:.4}\t{y:.4}\t{z:.4}\t{name}\t{triangle}");
    }
    Ok(())
}
