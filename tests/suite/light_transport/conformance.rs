//! Every built-in material, shape, light and environment, and those of the example, under `raypack::testing`.
#![allow(clippy::duplicate_mod, reason = "the example's files are also loaded by the tests that render them")]

#[path = "../../../examples/custom_components/ring_light.rs"]
mod ring_light;
#[path = "../../../examples/custom_components/torus.rs"]
mod torus;
#[path = "../../../examples/custom_components/velvet.rs"]
mod velvet;

use std::f32::consts::PI;
use std::sync::Arc;

use raypack::Result;
use raypack::image::Image;
use raypack::material::Material;
use raypack::material::{Anisotropy, Clearcoat, DiffuseTransmission, Highlight, Iridescence, Sheen, Specular};
use raypack::material::{
    Coat, CoatedMetal, ComplexIndex, DiffuseSheet, FacetDistribution, Microfacets, Plastic, Principled,
};
use raypack::prelude::*;
use raypack::shape::{Disk, Dome, Tube};
use raypack::testing::{MaterialTest, check_environment, check_light, check_open_shape, check_shape};

const LOSSLESS: std::ops::RangeInclusive<f32> = 0.999..=1.001;
/// Turquin's compensation restores the energy, at the price of reciprocity.
const COMPENSATED: std::ops::RangeInclusive<f32> = 0.98..=1.02;

#[test]
fn diffuse() -> Result<()> {
    let test = MaterialTest::new(Diffuse::new(1.0));
    test.chi_square()?;
    test.furnace(LOSSLESS)?;
    test.reciprocity()?;
    MaterialTest::new(Diffuse::new(Paint::textured(Checker::default()))).chi_square()
}

#[test]
fn metal() -> Result<()> {
    for roughness in [0.0, 0.05, 0.45, 1.0] {
        let single = Metal { multiple_scattering: false, ..Metal::new(1.0, roughness) };
        let test = MaterialTest::new(Metal::new(1.0, roughness)).beside([single.clone(), Metal::new(0.5, 0.7)]);
        test.chi_square()?;
        test.furnace(COMPENSATED)?;
        let test = MaterialTest::new(single.clone());
        test.furnace(0.3..=1.001)?;
        MaterialTest::new(Metal { color: [0.9, 0.6, 0.2].into(), ..single }).reciprocity()?;
    }
    Ok(())
}

/// Polished, and then each distribution both round and brushed.
fn all_microfacets() -> Vec<Option<Microfacets>> {
    let rough = [FacetDistribution::Ggx, FacetDistribution::Beckmann].into_iter().flat_map(|distribution| {
        [None, Some(0.4.into())]
            .map(|alpha_across| Some(Microfacets { distribution, alpha: 0.15.into(), alpha_across, exponent: 1.0 }))
    });
    std::iter::once(None).chain(rough).collect()
}

/// Each of `all` samples as its pdf says, beside the others, and returns a share of light within `albedo`.
fn check_each<M: Material>(all: impl IntoIterator<Item = M>, albedo: std::ops::RangeInclusive<f32>) -> Result<()> {
    let all: Vec<_> = all.into_iter().collect();
    all.iter().try_for_each(|own| {
        let test = MaterialTest::new(own.clone()).beside(all.iter().step_by(2).cloned());
        test.chi_square().and_then(|()| test.furnace(albedo.clone()))
    })
}

#[test]
fn metal_and_glass_with_microfacets() -> Result<()> {
    let index = Some(ComplexIndex::default().into());
    let metal =
        |microfacets| Metal { index: index.clone(), microfacets, multiple_scattering: false, ..Metal::default() };
    check_each(all_microfacets().into_iter().map(metal), 0.75..=1.005)?;
    all_microfacets().into_iter().try_for_each(|own| MaterialTest::new(metal(own)).reciprocity())?;
    let glass = |microfacets| Glass { microfacets, relative: true, multiple_scattering: false, ..Glass::default() };
    check_each(all_microfacets().into_iter().map(glass), 0.6..=1.005)
}

#[test]
fn coated_materials() -> Result<()> {
    let coats = || all_microfacets().into_iter().map(|microfacets| Coat { microfacets, ..Coat::default() });
    let plastic = |coat| Plastic { color: 1.0.into(), coat, saturates: true };
    MaterialTest::new(plastic(Coat::default())).furnace(0.99..=1.01)?;
    check_each(coats().map(plastic), 0.6..=1.05)?;
    let metal = |(coat, microfacets)| CoatedMetal { coat, microfacets, index: ComplexIndex::default().into() };
    check_each(coats().zip(all_microfacets().into_iter().cycle().skip(1)).map(metal), 0.5..=1.05)
}

#[test]
fn diffuse_sheet() -> Result<()> {
    check_each([DiffuseSheet { reflectance: 0.3.into(), transmittance: 0.7.into() }], LOSSLESS)
}

/// Disney's lobes are simply added up, so they keep no energy.
#[test]
fn principled() -> Result<()> {
    let [some, base] = [0.6, 0.8].map(Paint::from);
    let plain = Principled { color: base, ..Principled::default() };
    let all = [
        Principled { metallic: some.clone(), anisotropy: some.clone(), clearcoat: some.clone(), ..plain.clone() },
        Principled { transmission: some.clone(), sheen: some.clone(), flatness: some.clone(), ..plain.clone() },
        Principled { thin: true, transmission: some.clone(), diffuse_transmission: some, ..plain },
    ];
    all.iter().try_for_each(|own| MaterialTest::new(own.clone()).beside(all.clone()).chi_square())
}

/// Its lobe is the same at every angle, so it is not reciprocal, and up to half of it goes into the surface.
#[test]
fn fuzzy_metal() -> Result<()> {
    for fuzz in [0.0, 0.02, 0.7] {
        let test = MaterialTest::new(FuzzyMetal { color: 1.0.into(), fuzz });
        test.furnace(0.5..=1.001)?;
        test.beside([FuzzyMetal { fuzz: 0.3, ..FuzzyMetal::default() }]).chi_square()?;
    }
    Ok(())
}

fn check_glass(thin: bool) -> Result<()> {
    let others = [false, true].map(|thin| Glass { roughness: 0.3, ior: 1.7, thin, ..Glass::default() });
    for roughness in [0.0, 0.08, 0.45, 0.9] {
        let glass = Glass { roughness, thin, ..Glass::default() };
        let test = MaterialTest::new(glass.clone()).beside(others.clone());
        test.chi_square()?;
        test.furnace(COMPENSATED)?;
        let test = MaterialTest::new(Glass { multiple_scattering: false, ..glass });
        test.furnace(0.3..=1.005)?;
        test.reciprocity()?;
    }
    Ok(())
}

#[test]
fn solid_glass() -> Result<()> {
    check_glass(false)
}

#[test]
fn thin_glass() -> Result<()> {
    check_glass(true)
}

#[test]
fn clear_thin_glass_keeps_its_energy_at_a_grazing_angle() -> Result<()> {
    MaterialTest::new(Glass { roughness: 0.1, thin: true, ..Glass::default() }).angles([89.0]).furnace(COMPENSATED)
}

fn white_pbr(roughness: f32, metallic: f32, transmission: f32, solid: bool) -> Pbr {
    let [color, roughness, metallic, transmission] = [1.0, roughness, metallic, transmission].map(Paint::from);
    Pbr { color, roughness, metallic, transmission, solid, ..Pbr::default() }
}

fn check_pbr(metallic: f32, transmission: f32, solid: bool) -> Result<()> {
    let others = [white_pbr(0.05, 0.0, 1.0, false), white_pbr(0.6, 0.5, 0.5, true), white_pbr(0.6, 1.0, 0.0, false)];
    for roughness in [0.0, 0.08, 0.45, 0.9] {
        let test = MaterialTest::new(white_pbr(roughness, metallic, transmission, solid)).beside(others.clone());
        test.chi_square()?;
        test.furnace(COMPENSATED)?;
    }
    Ok(())
}

#[test]
fn opaque_pbr() -> Result<()> {
    check_pbr(0.0, 0.0, false)?;
    check_pbr(1.0, 0.0, false)
}

/// A white base under each layer in turn, and under all.
fn layered(base: Pbr) -> Vec<Pbr> {
    let all = Pbr {
        specular: Some(Specular { weight: 0.7.into(), color: 2.0.into() }),
        diffuse_transmission: Some(DiffuseTransmission::default()),
        sheen: Some(Sheen::default()),
        clearcoat: Some(Clearcoat { roughness: 0.3.into(), ..Clearcoat::default() }),
        ..base.clone()
    };
    vec![
        Pbr { specular: all.specular.clone(), ..base.clone() },
        Pbr { diffuse_transmission: all.diffuse_transmission.clone(), ..base.clone() },
        Pbr { sheen: all.sheen.clone(), ..base.clone() },
        Pbr { sheen: Some(Sheen { roughness: 0.2.into(), ..Sheen::default() }), ..base.clone() },
        Pbr { clearcoat: Some(Clearcoat::default()), ..base },
        all,
    ]
}

#[test]
fn pbr_layers_pass_on_all_that_they_do_not_reflect() -> Result<()> {
    let all = [layered(white_pbr(0.45, 0.0, 0.0, false)), layered(white_pbr(0.3, 0.4, 0.5, false))].concat();
    all.iter().try_for_each(|pbr| {
        let test = MaterialTest::new(pbr.clone()).beside(all.iter().skip(1).step_by(2).cloned());
        test.chi_square().and_then(|()| test.furnace(0.97..=1.03))
    })
}

/// Its albedo is looked up as that of a round lobe, which at full strength loses light at grazing angles.
#[test]
fn anisotropic_pbr() -> Result<()> {
    for (roughness, strength, rotation) in [(0.2, 0.5, 0.0), (0.4, 0.6, 50.0), (0.3, 1.0, 120.0)] {
        let anisotropy = Some(Anisotropy { strength, rotation, texture: None });
        let test = MaterialTest::new(Pbr { anisotropy, ..white_pbr(roughness, 1.0, 0.0, false) });
        test.furnace(0.74..=1.08)?;
        test.beside([Pbr::default()]).chi_square()?;
    }
    Ok(())
}

/// What the film reflects most of in one colour is kept from the base in all.
#[test]
fn iridescent_pbr() -> Result<()> {
    for metallic in [0.0, 1.0] {
        let test = MaterialTest::new(Pbr {
            iridescence: Some(Iridescence::default()),
            ..white_pbr(0.3, metallic, 0.0, false)
        });
        test.furnace(0.75..=1.02)?;
        test.beside([Pbr::default()]).chi_square()?;
    }
    Ok(())
}

#[test]
fn dispersive_pbr() -> Result<()> {
    let plain = white_pbr(0.3, 0.0, 1.0, true);
    let test = MaterialTest::new(Pbr { dispersion: 2.0, ..plain.clone() }).beside([plain]);
    test.chi_square().and_then(|()| test.furnace(0.95..=1.05))
}

#[test]
fn thin_pbr() -> Result<()> {
    check_pbr(0.3, 0.6, false)
}

#[test]
fn solid_pbr() -> Result<()> {
    check_pbr(0.3, 0.6, true)
}

/// From inside a half-transmissive solid, one table stands for both lobes, and is right only to 6%.
#[test]
fn solid_pbr_roughly_keeps_its_energy_under_total_reflection() -> Result<()> {
    MaterialTest::new(white_pbr(0.3, 0.0, 0.5, true)).angles([136.0]).furnace(0.94..=1.06)?;
    MaterialTest::new(white_pbr(0.1, 0.0, 0.5, true)).angles([91.0]).furnace(0.94..=1.06)
}

#[test]
fn pbr_without_a_diffuse_base_or_compensation_is_reciprocal() -> Result<()> {
    for (metallic, transmission, solid) in [(1.0, 0.0, false), (0.3, 1.0, false), (0.3, 1.0, true)] {
        let test =
            MaterialTest::new(Pbr { multiple_scattering: false, ..white_pbr(0.45, metallic, transmission, solid) });
        test.furnace(0.7..=1.005)?;
        test.reciprocity()?;
    }
    Ok(())
}

fn shiny() -> Phong {
    Phong { diffuse: 0.5.into(), specular: 0.4.into(), exponent: 20.0, ..Phong::default() }
}

#[test]
fn phong() -> Result<()> {
    // As courses teach it, with no division by π.
    let plain = MaterialTest::new(Phong { diffuse: 1.0.into(), ..Phong::default() });
    plain.furnace(PI - 0.001..=PI + 0.001)?;
    plain.beside([Phong { normalized: true, mirror: Vec3::one(), roughness: 0.2, ..shiny() }]).chi_square()?;
    for highlight in [Highlight::Blinn, Highlight::Phong, Highlight::TorranceSparrow] {
        let phong = Phong { highlight, normalized: true, modified: true, two_sided: true, ..shiny() };
        let test = MaterialTest::new(phong).outer_iors([1.0]).beside([shiny()]);
        test.chi_square()?;
        test.furnace(0.5..=0.95)?;
        test.reciprocity()?;
    }
    Ok(())
}

#[test]
fn conductor() -> Result<()> {
    let test = MaterialTest::new(Conductor::default());
    test.furnace(0.8..=1.0)?;
    test.reciprocity()?;
    let base = Phong { mirror: Vec3::one(), roughness: 0.2, ..shiny() };
    MaterialTest::new(Conductor { base, ..Conductor::default() }).chi_square()
}

#[test]
fn dielectric() -> Result<()> {
    for schlick in [false, true] {
        let test = MaterialTest::new(Dielectric { schlick, ..Dielectric::default() });
        test.furnace(LOSSLESS)?;
        test.reciprocity()?;
    }
    let base = Phong { mirror: Vec3::one(), roughness: 0.2, ..shiny() };
    MaterialTest::new(Dielectric { base, ..Dielectric::default() }).chi_square()
}

/// Its Fresnel term takes the cosine on the viewer's side, so it is not reciprocal.
#[test]
fn translucent() -> Result<()> {
    let clear = Translucent { opacity: Vec3::zero(), ..Translucent::default() };
    MaterialTest::new(clear.clone()).furnace(LOSSLESS)?;
    MaterialTest::new(Translucent { base: shiny(), ..clear }).chi_square()
}

/// Its colour goes by the view alone, so it is not reciprocal.
#[test]
fn the_examples_velvet() -> Result<()> {
    let test = MaterialTest::new(velvet::Velvet::default());
    test.chi_square()?;
    test.furnace(0.0..=0.9)
}

#[test]
fn sphere() -> Result<()> {
    check_shape(&Sphere::default())?;
    check_shape(&Sphere::new([3.0, -2.0, 5.0], 0.05))?;
    check_shape(&Sphere::new([0.0, -1000.0, 0.0], 1000.0))
}

#[test]
fn cylinder() -> Result<()> {
    let slanted =
        Cylinder { base: Vec3::one(), axis: Vec3::new(1.0, 2.0, -3.0), radius: 0.4, length: 3.0, endless: false };
    for cylinder in [Cylinder::default(), slanted] {
        check_shape(&cylinder)?;
        check_shape(&Cylinder { endless: true, ..cylinder })?;
    }
    Ok(())
}

#[test]
fn open_shapes() -> Result<()> {
    check_open_shape(&Disk::default())?;
    check_open_shape(&Disk { radius: 2.0, hole: 0.4, sweep: 250.0, inverted: true, radial_u: true })?;
    check_open_shape(&Tube::default())?;
    check_open_shape(&Tube { radius: 0.5, length: 3.0, sweep: 100.0, inverted: true })?;
    check_open_shape(&Dome::default())?;
    check_open_shape(&Dome { radius: 2.0, heights: [-0.7, 0.4], sweep: 300.0, inverted: true })
}

#[test]
fn plane() -> Result<()> {
    check_shape(&Plane::default())?;
    check_shape(&Plane { point: Vec3::new(1.0, 2.0, 0.5), normal: Vec3::new(3.0, -1.0, 2.0) })
}

#[test]
fn the_examples_torus() -> Result<()> {
    check_shape(&torus::Torus::default())?;
    check_shape(&torus::Torus { major: 2.0, minor: 0.8 })
}

#[test]
fn lights() -> Result<()> {
    check_light(&PointLight::default())?;
    check_light(&PointLight {
        falloff: Vec3::new(1.0, 0.5, 0.0),
        ..PointLight::new([3.0, 40.0, 0.0], [5.0, 2.0, 0.0])
    })?;
    check_light(&SpotLight::default())?;
    check_light(&SpotLight { inner_angle: 5.0, outer_angle: 5.0, ..SpotLight::default() })?;
    check_light(&DirectionalLight::default())?;
    check_light(&PanelLight::default())?;
    check_light(&PanelLight::square(Vec3::unit_y(), Vec3::one(), 8.0, Vec3::one()))?;
    check_light(&ring_light::RingLight::default())
}

#[test]
fn environments() -> Result<()> {
    let map =
        |size, texel: fn(u32, u32) -> f32| EnvironmentMap::new(Arc::new(Image::from_fn(size, |x, y| [texel(x, y); 4])));
    check_environment(&Sky::default())?;
    check_environment(&Studio::default())?;
    check_environment(&Daylight { strength: 2.0, ..Daylight::default() })?;
    check_environment(&EnvironmentMap::default())?;
    check_environment(&map(
        [20, 9],
        |x, y| if (x / 3 + y / 2).is_multiple_of(5) { 9.0 } else { (x % 4) as f32 * 0.2 },
    ))?;
    check_environment(&map([256, 128], |x, y| if (x, y) == (70, 30) { 5e4 } else { 0.5 }))
}
