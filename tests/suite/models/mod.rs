//! Model files: their geometry, their materials, and the picture of a bare model.

mod assets;
mod damage;
mod far;
mod fbx;
mod gltf;
mod gltf_animation;
mod gltf_compression;
mod gltf_file;
mod gltf_materials;
mod images;
mod lighting;
mod mtl;
mod obj;
mod off;
mod ply;
mod stage;
mod stl;
mod three_mf;

use std::io::Cursor;

use hecs::Component;
use raypack::formats::models::read_mesh;
use raypack::image::Picture;
use raypack::math::Vec3;
use raypack::settings::RenderSettings;
use raypack::shape::Mesh;
use raypack::{Error, Scene};

/// The unit square in the plane z = 0, facing +z, with a texture upright on it.
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

#[track_caller]
fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    read_mesh(name.as_ref(), bytes.as_ref()).unwrap()
}

fn triangles(mesh: &Mesh) -> Vec<[Vec3; 3]> {
    (0..mesh.triangle_count()).map(|triangle| mesh.positions().corners(triangle)).collect()
}

/// Each triangle's normal times its area.
fn areas(mesh: &Mesh) -> Vec<Vec3> {
    triangles(mesh).into_iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// Every triangle where it ends up, in the order of spawning.
fn placed_triangles(mut scene: Scene) -> Vec<[Vec3; 3]> {
    raypack::scene::propagate_transforms(&mut scene.world).unwrap();
    let mut meshes: Vec<_> =
        scene.world.query_mut::<(hecs::Entity, &Mesh, &raypack::scene::GlobalTransform)>().into_iter().collect();
    meshes.sort_by_key(|(entity, ..)| entity.id());
    let placed = meshes.into_iter().flat_map(|(_, mesh, place)| {
        triangles(mesh).into_iter().map(|corners| corners.map(|corner| place.transform.point(corner)))
    });
    placed.collect()
}

/// A native scene that is just one model.
fn as_part(name: &str, bytes: &[u8]) -> Scene {
    let folder = crate::support::Folder::with(&[("s.toml", &format!("[[entity]]\nmodel = '{name}'"))]);
    folder.write(name, bytes);
    Scene::load(folder.path("s.toml")).unwrap()
}

/// The [`hues`] of the unit square, seen from +z with +y up whichever axis its format stands along.
fn hues_from_above(mut scene: Scene) -> String {
    use raypack::prelude::{DirectionalLight, Orthographic, Transform};
    let cameras: Vec<_> = scene.world.query_mut::<hecs::Entity>().with::<&RenderSettings>().into_iter().collect();
    cameras.into_iter().for_each(|camera| scene.world.despawn(camera).unwrap());
    let camera = Orthographic { height: 1.0 };
    scene.world.spawn((camera, Transform::translation([0.5, 0.5, 2.0]), RenderSettings::default()));
    scene.world.spawn((DirectionalLight { direction: Vec3::new(1.0, 0.0, -1.0), irradiance: Vec3::broadcast(30.0) },));
    hues(&picture(scene))
}

/// Every component of one type, in the order of spawning.
fn all<C: Component + Clone>(scene: &Scene) -> Vec<C> {
    let mut found: Vec<_> =
        scene.world.query::<(hecs::Entity, &C)>().iter().map(|(at, own)| (at, own.clone())).collect();
    found.sort_by_key(|(entity, _)| entity.id());
    found.into_iter().map(|(_, own)| own).collect()
}

#[track_caller]
fn only<C: Component + Clone>(scene: &Scene) -> C {
    let mut found = all::<C>(scene);
    assert_eq!(found.len(), 1, "{}", std::any::type_name::<C>());
    found.remove(0)
}

#[track_caller]
pub fn refusal(outcome: raypack::Result<Scene>, phrases: &[&str]) -> Error {
    let error = outcome.err().expect("the file should be refused");
    phrases.iter().for_each(|phrase| assert!(error.to_string().contains(phrase), "no `{phrase}` in:\n{error}"));
    error
}

pub fn warnings(scene: &Scene) -> String {
    scene.loaded.warnings.iter().map(Error::as_warning).collect()
}

/// A picture of 32 × 32.
fn picture(mut scene: Scene) -> Picture {
    for settings in scene.world.query_mut::<&mut RenderSettings>() {
        (settings.size, settings.samples) = ([32, 32], 16);
    }
    scene.render().unwrap()
}

fn png(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Red and green above, blue and black below. Each is 4 × 4 texels, and the black is also clear.
pub fn quarters() -> Vec<u8> {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    png(8, &(0..64).map(|at| colors[at / 32 * 2 + at % 8 / 4]).collect::<Vec<_>>())
}

/// The strongest channel in each quarter of a picture, in reading order, or `-` where none stands out.
pub fn hues(picture: &Picture) -> String {
    let hue = |(x, y)| {
        let color = picture.pixel(x, y);
        (0..3)
            .find(|&channel| color[channel] > 0.6 * (color.x + color.y + color.z))
            .map_or('-', |channel| b"rgb"[channel] as char)
    };
    [(9, 9), (22, 9), (9, 22), (22, 22)].map(hue).iter().collect()
}
