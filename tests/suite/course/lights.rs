//! Each kind of light on a matte white square, and path tracing.

use std::f32::consts::PI;

use raypack::image::{Display, Picture};

use super::{AMBIENT, LAMP, MATTE, SQUARE, Sketch, transformations};
use crate::support::{Folder, assert_near};

/// With so narrow a view, all samples land on the origin.
fn lit_by(lights: &str) -> Sketch {
    Sketch::new(lights, MATTE, SQUARE).with("-1 1 -1 1", "-1e-3 1e-3 -1e-3 1e-3")
}

/// A ball of radius 1 and radiance 100 where [`LAMP`] would be. It gives π × 100 × (1/5)² × 0.8.
fn under_an_emitting_ball() -> Sketch {
    let ball = "<LightSphere id=\"1\"><Material>1</Material><Center>5</Center><Radius>1</Radius>\
        <Radiance>100 100 100</Radiance><Transformations>t1</Transformations></LightSphere>";
    lit_by("").add("Objects", ball).add("Scene", &transformations(&["t 3 0 4", "s 1 1 0.5"]))
}

#[test]
fn lights_with_one_id_all_shine_and_can_be_moved() {
    lit_by(&LAMP.repeat(2)).shows([160.0; 3], 0.01);
    let moved = lit_by(LAMP).add("PointLight", "<Transformations>t1</Transformations>");
    moved.add("Scene", &transformations(&["t -3 0 1"])).shows([100.0; 3], 0.01);
}

#[test]
fn a_light_that_lies_in_a_surface_is_blocked() {
    let ceiling = |height: &str| {
        let triangle = "<Triangle id=\"1\"><Material>1</Material><Indices>6 7 8</Indices></Triangle>";
        lit_by(LAMP).add("Objects", triangle).add("VertexData", &" 2 -1 z  5 -1 z  2 3 z".replace('z', height))
    };
    ceiling("4").shows([0.0; 3], 0.0);
    assert!(ceiling("4").load().unwrap().loaded.warnings[0].message().contains("lies exactly in a surface"));
    ceiling("4.001").shows([80.0; 3], 0.01);
    ceiling("4").with("2 3 4", "2 -3 4").shows([80.0; 3], 0.01);
}

#[test]
fn a_directional_light_does_not_fade() {
    let sun =
        "<DirectionalLight id=\"1\"><Direction>-3 0 -4</Direction><Radiance>10 20 30</Radiance></DirectionalLight>";
    lit_by(sun).shows([8.0, 16.0, 24.0], 0.01);
}

#[test]
fn a_spot_fades_with_the_fourth_power_between_its_angles() {
    // The origin is at a cosine of 0.8 from the axis: 0.6 of the way from cos 60° to cos 0°.
    for (coverage, falloff, wanted) in [(120, 90, 80.0), (120, 0, 80.0 * 0.1296), (60, 30, 0.0)] {
        let cone = format!(
            "<Direction>0 0 -2</Direction><CoverageAngle>{coverage}</CoverageAngle><FalloffAngle>{falloff}</FalloffAngle>"
        );
        lit_by(&LAMP.replace("PointLight", "SpotLight")).add("SpotLight", &cone).shows([wanted; 3], 0.01);
    }
}

#[test]
fn a_small_area_light_shines_from_both_sides_by_its_area_and_cosine() {
    for shape in [
        "<Normal>0 0 -1</Normal><Size>0.01</Size><Radiance>25e6 25e6 25e6</Radiance>",
        "<Normal>0 0 1</Normal><Size>0.01</Size><Radiance>25e6 25e6 25e6</Radiance>",
        "<EdgeVector1>0.001 0 0</EdgeVector1><EdgeVector2>0 0.01 0</EdgeVector2><Intensity>2500 2500 2500</Intensity>",
    ] {
        lit_by(&format!("<AreaLight><Position>3 0 4</Position>{shape}</AreaLight>")).sampled(16).shows([64.0; 3], 0.1);
    }
}

#[test]
fn emitting_objects_show_their_radiance_and_light_others() {
    under_an_emitting_ball().sampled(256).shows([3.2 * PI; 3], 0.05);
    let emitting = SQUARE.replace("Mesh", "LightMesh").replace("<Faces>", "<Radiance>1 2 3</Radiance><Faces>");
    Sketch::new(&(AMBIENT.to_owned() + LAMP), MATTE, &emitting).shows([1.0, 2.0, 3.0], 0.0);
}

#[test]
fn a_stretched_light_sphere_shines_by_the_cone_in_its_own_space() {
    // Squashed along the way to it, it is 10 of its own radii from the origin, which gets about π × 100 / 10².
    let squashed = under_an_emitting_ball().with(">t1<", ">s2 t1<").with(">3 0 4<", ">0 0 5<");
    squashed.sampled(256).shows([PI; 3], 0.05);
}

#[test]
fn an_even_environment_gives_pi_times_its_radiance_and_is_the_background() {
    let sky = lit_by("<SphericalDirectionalLight id=\"1\"><ImageId>4</ImageId></SphericalDirectionalLight>")
        .add("Scene", "<Textures><Images><Image id=\"4\">sky.exr</Image></Images></Textures>")
        .add("Scene", "<BackgroundColor>50 50 50</BackgroundColor>");
    let folder = Folder::with(&[("floor.xml", &sky.sampled(8192).0), ("empty.xml", &sky.with(SQUARE, "").0)]);
    let planes = [1.0, 2.0, 3.0].map(|value| vec![value; 8]);
    Picture::from_planes([4, 2], planes, Display::default()).save(folder.path("sky.exr")).unwrap();
    let seen = |name| raypack::Scene::load(folder.path(name)).unwrap().render().unwrap().pixel(0, 0);
    assert_near(seen("empty.xml"), [1.0, 2.0, 3.0], 1e-3);
    assert_near(seen("floor.xml"), [PI, 2.0 * PI, 3.0 * PI], 0.05);
}

#[test]
fn all_path_tracing_parameters_give_the_same_mean() {
    let words = ["ImportanceSampling", "NextEventEstimation", "RussianRoulette"];
    for set in 0..8 {
        let chosen: Vec<_> = (0..3).filter(|bit| set >> bit & 1 == 1).map(|bit| words[bit]).collect();
        let renderer = format!("<Renderer>PathTracing</Renderer><RendererParams>{}</RendererParams>", chosen.join(" "));
        under_an_emitting_ball().add("Camera", &renderer).deep(0).sampled(8192).shows([3.2 * PI; 3], 0.5);
    }
}

#[test]
fn path_tracing_adds_one_bounce_for_each_level_of_depth() {
    // In a closed cube with a lamp in the middle, each bounce returns π kd, which is half of the light.
    let cube = "<Mesh id=\"1\"><Material>1</Material><Faces vertexOffset=\"6\">0 1 3 0 3 2  4 7 5 4 6 7  0 5 1 0 4 5  \
        2 3 7 2 7 6  0 2 6 0 6 4  1 7 3 1 5 7</Faces></Mesh>";
    let paths = lit_by(&LAMP.replace("3 0 4", "0 0 0"))
        .with(MATTE, &MATTE.replace('1', "0.159155"))
        .with(SQUARE, cube)
        .add("VertexData", " -5 -5 -5  5 -5 -5  -5 5 -5  5 5 -5  -5 -5 5  5 -5 5  -5 5 5  5 5 5")
        .add("Scene", "<Integrator>PathTracing</Integrator>")
        .sampled(256);
    paths.deep(0).shows([15.9155; 3], 0.01);
    let [once, twice] = [1, 2].map(|depth| paths.deep(depth).render().pixel(0, 0).x - 15.9155);
    assert!(once > 3.0 && (1.4..1.65).contains(&(twice / once)), "{once} {twice}");
}
