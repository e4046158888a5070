//! Values of a scene's own, and the mapping of surfaces, as textures and queries read them.

use raypack::math::{Ray8, Surface8};
use raypack::prelude::*;
use raypack::query::Schedule;
use raypack::simd::Lanes;

use crate::light_transport::shoot;
use crate::support::{Folder, assert_near};

const PLATE: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    property float heat\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0 300\n1 0 0 400\n0 1 0 700\n3 0 1 2\n";
const SHOWN: &str = "diffuse.color = 0, emissive.radiance.attribute = { name = \"heat\", range = [300, 500], ramp = [[0, 0, 1], [1, 0, 0]] }";

fn seen(entities: &str) -> raypack::Result<Vec3> {
    let folder = Folder::with(&[("plate.ply", PLATE), ("s.toml", &format!("entity = [{entities}]"))]);
    let mut scene = Scene::load(folder.path("s.toml"))?;
    scene.update()?;
    Ok(shoot(&mut scene, ([0.5, 0.25, 3.0], [0.5, 0.25, 0.0], 0.001), RenderSettings::whitted([2, 2])).mean())
}

/// At (0.5, 0.25) the plate has 450 degrees.
#[test]
fn a_texture_reads_attributes_of_vertices_and_of_entities() {
    let inline = "mesh = { positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles = [[0, 1, 2]], attributes.heat = [300, 400, 700] }";
    for entities in [
        format!("{{ mesh.file = \"plate.ply\", {SHOWN} }}"),
        format!("{{ {inline}, {SHOWN}, attributes.heat = 0, dynamic = true }}"),
        format!("{{ name = \"all\", attributes.heat = 450 }}, {{ parent = \"all\", sphere = {{}}, {SHOWN} }}"),
    ] {
        assert_near(seen(&entities).unwrap(), [0.75, 0.0, 0.25], 1e-3);
    }
    let text = seen(&format!("{{ mesh.file = \"plate.ply\", {} }}", SHOWN.replace("heat", "haet"))).unwrap_err();
    assert!(text.to_string().contains("did you mean `heat`"), "{text}");
}

#[test]
fn a_query_gets_texture_coordinates_in_a_scene_without_textures() {
    let (mut scene, mut hits, mut surface) = (Scene::new(), Vec::new(), Surface8::ZERO);
    scene.world.spawn((Mesh::quad([[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0]]),));
    let (flat, rays) = (scene.update().unwrap(), Ray8::pack(&[(Vec3::new(0.5, 0.5, 1.0), -Vec3::unit_z())]));
    flat.closest_hits(&rays, &mut hits, Schedule::Auto, None);
    flat.describe(&rays[0], &hits[0], &mut surface);
    assert_eq!([surface.uv.x, surface.uv.y].map(|own| own.to_array()[0]), [0.25, 0.75]);
}
