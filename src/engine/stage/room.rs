//! Finding somewhere to stand in a closed room.

use super::framing::{Shot, Sweep, on_orbit};
use crate::flat::FlatScene;
use crate::math::{Aabb, Ray8, Transform, Vec3};
use crate::query::Schedule;

/// A camera in the room with these `bounds`, and how far ahead its middle is. `upright` takes both to the world.
pub(super) fn inside(scene: &FlatScene, upright: &Transform, bounds: Aabb, shot: &Shot) -> (Transform, f32) {
    let (center, size) = (bounds.center(), bounds.size());
    if shot.orbit.is_some() || shot.sweep != Sweep::Still {
        let is_level = shot.orbit.is_none() && shot.sweep == Sweep::Turntable;
        let distance = 0.35 * if is_level { size.x.min(size.z) } else { size.component_min() };
        let turn = on_orbit(shot.orbit.unwrap_or_default());
        return (Transform { translation: center + turn.linear.cols[2] * distance, ..turn }, distance);
    }
    // At either end, looking down its length, or else from a side or a corner.
    let ends = if size.x > 1.1 * size.z {
        [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]]
    } else {
        [[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0]]
    };
    let places = ends.into_iter().chain([[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]]);
    let eyes = [0.4, 0.25]
        .into_iter()
        .flat_map(|way| places.clone().map(move |[x, z]| center + size * Vec3::new(x, 0.0, z) * way));
    // An earlier place is given up only for a clearly better one.
    let scored = eyes
        .map(|eye| Transform::looking_at(eye, center))
        .map(|camera| (interest(scene, &(*upright * camera)), camera));
    let camera = scored.reduce(|best, next| if next.0 > 1.25 * best.0 { next } else { best }).unwrap_or_default().1;
    (camera, (camera.translation - center).mag())
}

/// How much there is to see: a view is poor if something is close in front of it, or if it holds few triangles.
fn interest(scene: &FlatScene, camera: &Transform) -> f32 {
    const SIDE: usize = 16;
    let place = |step: usize| (step as f32 + 0.5) / SIDE as f32 - 0.5;
    let ray = |at: usize| {
        (camera.translation, camera.vector(Vec3::new(1.5 * place(at % SIDE), 1.1 * place(at / SIDE), -1.0)))
    };
    let mut hits = Vec::new();
    scene.closest_hits(&Ray8::pack(&(0..SIDE * SIDE).map(ray).collect::<Vec<_>>()), &mut hits, Schedule::Auto, None);
    let found = || hits.iter().flat_map(|hits| hits.found().lanes().map(move |lane| (hits, lane)));
    let mut triangles: Vec<_> = found().filter_map(|(hits, lane)| scene.locate(hits, lane)).collect();
    triangles.sort_unstable();
    triangles.dedup();
    let nearness: f32 = found().map(|(hits, lane)| 1.0 / hits.t.to_array()[lane]).sum();
    if nearness > 0.0 { triangles.len() as f32 * found().count() as f32 / nearness } else { 0.0 }
}
