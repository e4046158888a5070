//! Criterion benchmarks of each stage: loading, building, tracing, shading and writing.
#![expect(missing_docs, reason = "criterion's macros make public functions")]

use std::fmt::Write;
use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use raypack::math::Ray8;
use raypack::params::Choice;
use raypack::prelude::*;
use raypack::query::TriangleBvh;
use raypack::workload::{self, BATCH, Lamp, RayKind, field, rock};

/// A mesh's vertices and faces as lines of text, with a word before each and faces counted from `first`.
fn listing(mesh: &Mesh, [vertex, face]: [&str; 2], first: u32) -> [String; 2] {
    let (mut vertices, mut faces) = (String::new(), String::new());
    mesh.positions().values.iter().for_each(|at| _ = writeln!(vertices, "{vertex}{:.6} {:.6} {:.6}", at.x, at.y, at.z));
    mesh.positions()
        .indices
        .iter()
        .for_each(|[a, b, c]| _ = writeln!(faces, "{face}{} {} {}", a + first, b + first, c + first));
    [vertices, faces]
}

fn loading(criterion: &mut Criterion) {
    let mesh = rock(6);
    let (obj, ply, [vertices, faces]) =
        (listing(&mesh, ["v ", "f "], 1).concat(), listing(&mesh, ["", "3 "], 0).concat(), listing(&mesh, ["", ""], 1));
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n{ply}",
        mesh.positions().values.len(),
        mesh.triangle_count()
    );
    let xml = format!(
        "<Scene><Cameras><Camera id='1'><Position>0 0 4</Position><Gaze>0 0 -1</Gaze><Up>0 1 0</Up><NearPlane>-1 1 -1 1</NearPlane>\
         <NearDistance>2</NearDistance><ImageResolution>64 64</ImageResolution><ImageName>a.png</ImageName></Camera></Cameras>\
         <Materials><Material id='1'><DiffuseReflectance>1 1 1</DiffuseReflectance></Material></Materials><VertexData>{vertices}</VertexData>\
         <Objects><Mesh id='1'><Material>1</Material><Faces>{faces}</Faces></Mesh></Objects></Scene>"
    );
    let text =
        format!("eye 0 0 4\nviewdir 0 0 -1\nupdir 0 1 0\nvfov 45\nimsize 64 64\nbkgcolor 0 0 0\nmtlcolor 1 1 1\n{obj}");
    let mut group = criterion.benchmark_group("load");
    for (name, content) in [("a.obj", obj), ("a.ply", ply), ("a.xml", xml), ("a.txt", text)] {
        group.throughput(Throughput::Bytes(content.len() as u64));
        group.bench_function(&name[2..], |bench| bench.iter(|| Scene::from_bytes(name, &content).unwrap()));
    }
}

fn building(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("build");
    for mesh in [3, 5, 7].map(rock) {
        let (vertices, indices, count) = (&mesh.positions().values, &mesh.positions().indices, mesh.triangle_count());
        let mut tree = TriangleBvh::new(vertices, indices).unwrap();
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(format!("new/{count}"), |bench| bench.iter(|| TriangleBvh::new(vertices, indices)));
        group.bench_function(format!("refit/{count}"), |bench| bench.iter(|| tree.refit(vertices, indices)));
    }
}

fn tracing(criterion: &mut Criterion) {
    let (mut scene, mut group) = (Scene::new(), criterion.benchmark_group("trace"));
    field(&mut scene.world, 16, |world, place| _ = world.spawn((rock(4), place)));
    let (flat, mut hits, mut blocked) = (scene.update().unwrap(), Vec::new(), Vec::new());
    for &(kind, name, _) in RayKind::ALL {
        let rays = workload::rays(kind, flat, &flat.views()[0], Lamp::for_view(flat, &flat.views()[0]), 512);
        let mut trace = |batch| match kind.is_shadow() {
            true => flat.any_hits(batch, &mut blocked, kind.schedule(), None),
            false => flat.closest_hits(batch, &mut hits, kind.schedule(), None),
        };
        group.throughput(Throughput::Elements(Ray8::count_live(&rays)));
        group.bench_function(name, |bench| bench.iter(|| rays.chunks(BATCH).for_each(&mut trace)));
    }
}

/// A sphere that fills the view, so that shading is most of the work.
fn ball(material: &str, settings: RenderSettings) -> Scene {
    let text = format!(
        "[[entity]]\nsphere = {{}}\n{material}\n[[entity]]\npoint_light = {{ position = 4, intensity = 60 }}\n[[entity]]\nsky = {{}}"
    );
    let mut scene = Scene::from_bytes("ball.toml", text).unwrap();
    scene.world.spawn((Perspective::new(25.0), Transform::translation([0.0, 0.0, 4.0]), settings));
    scene
}

fn shading(criterion: &mut Criterion) {
    let materials = [
        "diffuse = {}",
        "diffuse.color.noise.scale = 4",
        "phong = { diffuse = 0.5, specular = 1, exponent = 40 }",
        "metal.roughness = 0.3",
        "glass = {}",
        "pbr = {}",
    ];
    let mut group = criterion.benchmark_group("shade");
    group.throughput(Throughput::Elements(256 * 256));
    for material in materials {
        for settings in [RenderSettings::whitted([256, 256]), RenderSettings::path([128, 128], 4)] {
            let name = format!("{}/{}", settings.integrator.name(), material.split(' ').next().unwrap_or_default());
            let mut scene = ball(material, settings);
            group.bench_function(name, |bench| bench.iter(|| black_box(scene.render().unwrap())));
        }
    }
}

fn writing(criterion: &mut Criterion) {
    let picture = ball("diffuse.color.noise.scale = 4", RenderSettings::path([1024, 1024], 4)).render().unwrap();
    let (folder, mut group) = (tempfile::tempdir().unwrap(), criterion.benchmark_group("write"));
    group.throughput(Throughput::Elements(1024 * 1024));
    for format in ["png", "ppm", "exr", "pfm"] {
        group.bench_function(format, |bench| {
            bench.iter(|| picture.save(folder.path().join("picture").with_extension(format)).unwrap())
        });
    }
}

criterion_group!(stages, loading, building, tracing, shading, writing);
criterion_main!(stages);
