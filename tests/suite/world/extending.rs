//! Outside types, through the public API alone. The example's own files are the types under test.

#[path = "../../../examples/custom_components/ring_light.rs"]
mod ring_light;
#[path = "../../../examples/custom_components/spin.rs"]
mod spin;
#[path = "../../../examples/custom_components/stripes.rs"]
mod stripes;
#[path = "../../../examples/custom_components/torus.rs"]
mod torus;
#[path = "../../../examples/custom_components/velvet.rs"]
mod velvet;

use raypack::camera::Camera;
use raypack::math::Ray8;
use raypack::prelude::*;
use raypack::registry::{Format, LoadOptions, Loading, SceneFile, Stage};
use raypack::simd::{Vec2x8, Vec3x8, splat};

use crate::support::{Folder, assert_near};

raypack::element! {
    /// Looks straight down from a height of 5, and sees 4 units each way.
    pub struct Plan {}
}

impl Camera for Plan {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        for (rays, film) in rays.iter_mut().zip(film) {
            *rays = Ray8::new(Vec3x8::new(film.x * 4.0, splat(5.0), film.y * -4.0), -Vec3x8::unit_y());
        }
    }
}

/// One torus radius a line.
struct Rings;

impl Format for Rings {
    fn name(&self) -> &'static str {
        "rings"
    }

    fn extensions(&self) -> &[&str] {
        &["rings"]
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> raypack::Result<()> {
        let source = file.source();
        for line in source.text.lines() {
            let major = line
                .parse()
                .map_err(|_| source.locate(raypack::Error::at(source.span_of(line), "expected a radius")))?;
            loading.world.spawn((torus::Torus { major, minor: 0.25 },));
        }
        Ok(())
    }
}

fn open(files: &[(&str, &str)]) -> raypack::Result<Scene> {
    let registry = Registry::default()
        .shape::<torus::Torus>("torus")
        .material::<velvet::Velvet>("velvet")
        .texture::<stripes::Stripes>("stripes")
        .light::<ring_light::RingLight>("ring_light")
        .camera::<Plan>("plan")
        .component::<spin::Spin>("spin")
        .system(Stage::Animate, spin::spin)
        .format(Rings);
    let mut scene = Scene::with_registry(registry);
    scene.open(Folder::with(files).path(files[0].0), &LoadOptions::default()).map(|()| scene)
}

const PLAN: &str =
    "{ plan = {}, render = { size = [9, 9], integrator = 'whitted', samples = 1 } }, { ambient_light.radiance = 1 }";

/// Pixels are 8/9 of a unit apart, and the fifth looks down the y axis.
#[test]
fn every_kind_of_outside_type_takes_part() {
    let text = format!(
        "entity = [{PLAN}, {{ torus = {{ major = 1.7778, minor = 0.3 }}, transform = {{}}, spin = {{ axis = [1, 0, 0], speed = 9 }},
         velvet.color.stripes = {{ colors = [0.2, 0.6], across = [0.1, 0, 0] }} }}]"
    );
    let mut scene = open(&[("a.toml", &text)]).unwrap();
    let flat = scene.render().unwrap();
    [((6, 4), 0.2), ((2, 4), 0.6), ((4, 4), 0.0)]
        .into_iter()
        .for_each(|((x, y), grey)| assert_near(flat.pixel(x, y), [grey; 3], 1e-3));
    assert!(flat.pixel(4, 2).x > 0.1);

    scene.time.frame = 10.0;
    let upright = scene.render().unwrap();
    assert!(upright.pixel(4, 4).x > 0.1 && upright.pixel(4, 2).x == 0.0);
}

/// From a ring of radius 3 at a height of 4, the origin gets 100 / 5² × 4/5.
#[test]
fn an_outside_light_works_under_both_integrators() {
    for integrator in ["whitted", "path"] {
        let text = format!(
            "entity = [{{ plan = {{}}, render = {{ size = [1, 1], integrator = '{integrator}', antialias = false }} }},
             {{ plane = {{}}, diffuse.color = 1 }}, {{ ring_light.intensity = 100, transform = {{ scale = 3, translate = [0, 4, 0] }} }}]"
        );
        assert_near(
            open(&[("a.toml", &text)]).unwrap().render().unwrap().mean(),
            [3.2 / std::f32::consts::PI; 3],
            1e-4,
        );
    }
}

#[test]
fn an_outside_format_loads_alone_and_as_a_part() {
    let text = format!("entity = [{PLAN}, {{ model = 'two.rings', diffuse.color = 0.3 }}]");
    let picture = open(&[("a.toml", &text), ("two.rings", "0.9\n2.7")]).unwrap().render().unwrap();
    assert_eq!([4, 5, 6, 7].map(|x| picture.pixel(x, 4).x), [0.0, 0.3, 0.0, 0.3]);
    assert_eq!(open(&[("bad.rings", "1\nwide")]).err().unwrap().position(), Some((2, 1)));
}
