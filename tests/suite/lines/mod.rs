//! The line-based `eye / viewdir / mtlcolor` scenes.

mod book;
mod command;
mod errors;
mod optics;
mod rules;
mod shading;
mod syntax;
mod textures;

use raypack::Scene;
use raypack::image::Picture;
use raypack::math::Vec3;

use crate::support::{Folder, assert_near};

/// Looks along -z from the origin. The middle pixel's ray is the axis under all rules. A field of view has to follow.
const CAMERA: &str = "eye 0 0 0\nviewdir 0 0 -1\nupdir 0 1 0\nimsize 3 3\n";

/// A small scene with every kind of statement that needs no other file.
const SAMPLE: &str = "\
# A sample
eye 0 1 6
viewdir 0 -0.1 -1
updir 0 1 0
hfov 50
imsize 24 16
bkgcolor 0.1 0.2 0.3 1
depthcueing 0.5 0.5 0.5 1 0.5 20 2
light -1 -1 -1 0 0.5 0.5 0.5
attlight 2 4 3 1 1 1 1 1 0.05 0.01
spotlight 0 5 0 0 -1 0 20 0.3 0.3 0.1
mtlcolor 0.9 0.2 0.1 1 1 1 0.2 0.6 0.3 20 0.5 1.5
sphere 0 1 0 1
mtlcolor 0.1 0.8 0.3 1 1 1 0.2 0.6 0.3 20
ellipsoid -2 0.5 0 0.5 0.5 1
cylinder 2 0 0 0 1 0 0.4 1.5
cylx 2 -3 0.25 -2 2
v -4 0 4
v 4 0 4
v 4 0 -4
v -4 0 -4
vn 0 1 0
vt 0 0
f 1/1/1 2/1/1 3/1/1
f 1 3 4
";

fn load(text: impl AsRef<[u8]>) -> raypack::Result<Scene> {
    Scene::from_bytes("scene.txt", text)
}

fn picture(text: impl AsRef<[u8]>) -> Picture {
    load(text).unwrap().render().unwrap()
}

/// What the middle pixel of [`CAMERA`] sees.
fn seen(statements: &str) -> Vec3 {
    picture(format!("{CAMERA}{statements}\n")).pixel(1, 1)
}

/// A square at a depth, whose front faces the camera.
fn wall(z: f32) -> String {
    format!("v -20 -20 {z}\nv 20 -20 {z}\nv 20 20 {z}\nv -20 20 {z}\nf -4 -3 -2 -1\n")
}

#[track_caller]
fn assert_color(found: Vec3, expected: [f32; 3]) {
    assert_near(found, expected, 2e-4);
}
