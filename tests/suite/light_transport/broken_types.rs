//! `raypack::testing` must find faults that are put in on purpose, and pass the same types without them.

use std::f32::consts::{FRAC_1_PI, PI};

use raypack::Result;
use raypack::light::{Environment, Incident8, Light};
use raypack::material::Material;
use raypack::math::{Aabb, Ray8, Surface8, dot, length, normalize, pow, splat3};
use raypack::prelude::*;
use raypack::sampling::uniform_cone;
use raypack::shape::{Patch8, Shape};
use raypack::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use raypack::testing::{MaterialTest, check_environment, check_light, check_open_shape, check_shape};
use raypack::texture::Textures;

#[track_caller]
fn assert_caught(verdict: Result<()>, phrase: &str) {
    let fault = verdict.expect_err(phrase);
    assert!(fault.message().contains(phrase), "no `{phrase}` in: {}", fault.message());
}

raypack::choice! {
    /// What is wrong with a type.
    enum Fault {
        /// Nothing
        None = "none",
        /// The pdf has the wrong shape
        SkewedPdf = "skewed_pdf",
        /// The pdf has the wrong size
        ScaledPdf = "scaled_pdf",
        /// It returns, gives or claims too much
        Excess = "excess",
        /// The value goes by the view
        OneWay = "one_way",
        /// A whole packet takes one lane's branch
        AnyLane = "any_lane",
        /// It does arithmetic across lanes, which lets NaN through
        DeadLane = "dead_lane",
        /// It panics
        Panic = "panic",
        /// A root is chosen by a sign that -0 lacks
        NegativeZero = "negative_zero",
        /// Directions are taken to have length 1
        UnitLength = "unit_length",
        /// The box is too small
        Bounds = "bounds",
        /// Normals point inwards
        InsideOut = "inside_out",
        /// Hits are less exact than `error` says
        Acne = "acne",
        /// It reads random numbers that it will not get
        Jitter = "jitter",
    }
}

raypack::element! {
    /// A white matte material, a unit ball, a point light and an even sky, each with at most one fault.
    #[derive(PartialEq)]
    struct Broken {
        /// Which.
        fault: Fault = Fault::None,
    }
}

fn with(fault: Fault) -> Broken {
    Broken { fault }
}

impl Broken {
    fn number(&self) -> f32x8 {
        splat(self.fault as u32 as f32)
    }
}

fn has(own: &f32x8, fault: Fault) -> Mask8 {
    own.equals(with(fault).number())
}

/// `wrong` in the lanes that have the fault, and otherwise 1.
fn factor(own: &f32x8, fault: Fault, wrong: impl Into<f32x8>) -> f32x8 {
    has(own, fault).select(wrong.into(), splat(1.0))
}

impl Material for Broken {
    type Wide = f32x8;

    fn wide(&self, _: &mut Textures) -> f32x8 {
        self.number()
    }

    fn albedo(own: &f32x8, _: &Surface8) -> Vec3x8 {
        assert!(has(own, Fault::Panic).none(), "out of range");
        Vec3x8::one()
    }

    fn spread(own: &f32x8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let [light, view] = [to_light, surface.to_viewer].map(|way| dot(surface.facing_normal(), way).max(splat(0.0)));
        let wrong = factor(own, Fault::Excess, 1.03)
            * factor(own, Fault::OneWay, view * 0.1 + 0.9)
            * factor(own, Fault::AnyLane, if surface.outside().any() { 1.0 } else { 0.5 })
            * factor(own, Fault::DeadLane, surface.outer_ior.reduce_add() * 0.0 + 1.0);
        Vec3x8::broadcast(light * FRAC_1_PI * wrong)
    }

    fn density(own: &f32x8, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        let cosine = dot(surface.facing_normal(), direction).max(splat(0.0));
        // The skewed one still integrates to 1.
        let skew = factor(own, Fault::SkewedPdf, pow(cosine, splat(0.2)) * 1.1);
        cosine * FRAC_1_PI * skew * factor(own, Fault::ScaledPdf, 1.02)
    }
}

impl Shape for Broken {
    type Wide = f32x8;

    fn wide(&self) -> f32x8 {
        self.number()
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Aabb::around(Vec3::zero(), Vec3::broadcast(if self.fault == Fault::Bounds { 0.98 } else { 1.0 })))
    }

    fn volume(&self) -> f32 {
        if self.fault == Fault::Excess { 8.0 } else { 4.2 }
    }

    fn intersect(own: &f32x8, rays: &Ray8) -> f32x8 {
        let squared = has(own, Fault::UnitLength).select(splat(1.0), rays.direction.mag_sq());
        let (along, power) = (dot(Vec3x8::zero() - rays.origin, rays.direction), rays.origin.mag_sq() - 1.0);
        let sum = along + (along * along - power * squared).sqrt().copysign(along);
        let by_comparison = along.lt(0.0).select(-power, power);
        let is_near = has(own, Fault::NegativeZero).select(by_comparison, power.flip_signs(along)).gt(0.0);
        let t = is_near.select(power / sum, sum / squared);
        t * factor(own, Fault::AnyLane, if power.lt(0.0).any() { 1.000_001 } else { 1.0 })
    }

    fn patch(own: &f32x8, points: Vec3x8) -> Patch8 {
        let (position, sign) = (normalize(points), factor(own, Fault::InsideOut, -1.0));
        let error = (!has(own, Fault::Acne)).keep(splat(1e-6));
        Patch8 { position: position * factor(own, Fault::Acne, 1.000_01), normal: position * sign, error }
    }
}

impl Light for Broken {
    type Wide = (f32x8, Vec3x8);

    fn wide(&self, transform: &Transform) -> Self::Wide {
        (self.number(), splat3(transform.point(Vec3::zero())))
    }

    fn illuminate((own, source): &Self::Wide, points: Vec3x8, random: Vec2x8) -> Incident8 {
        let way = Incident8::from_point(*source, points);
        let wrong = factor(own, Fault::Jitter, random.x + 0.5)
            * factor(own, Fault::DeadLane, length(points).reduce_add() * 0.0 + 1.0);
        let direction = way.direction * factor(own, Fault::UnitLength, way.distance);
        Incident8 { light: Vec3x8::broadcast(wrong / (way.distance * way.distance)), direction, ..way }
    }

    fn power(&self, _: f32) -> f32 {
        if self.fault == Fault::Excess { 100.0 } else { 4.0 * PI }
    }
}

impl Environment for Broken {
    fn radiance(&self, _: Vec3x8) -> Vec3x8 {
        Vec3x8::one()
    }

    fn mean(&self) -> f32 {
        if self.fault == Fault::Excess { 1.2 } else { 1.0 }
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        Some(uniform_cone(random, splat(2.0)))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        factor(&self.number(), Fault::SkewedPdf, directions.x * 0.2 + 1.0) / (4.0 * PI)
    }
}

#[test]
fn without_a_fault_every_check_passes() -> Result<()> {
    let (sound, test) = (Broken::default(), MaterialTest::new(Broken::default()));
    test.chi_square()?;
    test.furnace(0.99..=1.01)?;
    test.reciprocity()?;
    check_shape(&sound)?;
    check_light(&sound)?;
    check_environment(&sound)
}

#[test]
fn broken_materials_are_caught() {
    let test = |fault| MaterialTest::new(with(fault)).angles([30.0, 120.0]).outer_iors([1.0]);
    assert_caught(test(Fault::SkewedPdf).chi_square(), "samples do not follow the pdf");
    assert_caught(test(Fault::ScaledPdf).chi_square(), "the pdf integrates to 1.02");
    assert_caught(test(Fault::Excess).furnace(0.0..=1.01), "the albedo is [1.03");
    assert_caught(test(Fault::OneWay).reciprocity(), "not reciprocal");
    assert_caught(test(Fault::AnyLane).chi_square(), "`spread` depends on other lanes");
    assert_caught(test(Fault::DeadLane).chi_square(), "beside dead lanes that hold NaN");
    assert_caught(test(Fault::Panic).chi_square(), "it panicked: out of range");
    assert_caught(test(Fault::None).angles([]).reciprocity(), "there is no view to test");
}

#[test]
fn a_fault_comes_with_its_parameters_and_view() {
    let compensated = MaterialTest::new(Metal::new(0.9, 0.75)).angles([50.0]).reciprocity();
    assert_caught(compensated, "Metal { roughness = 0.75 }: seen at 50° with an outer index of 1: not reciprocal");
    let clear = Translucent { opacity: Vec3::zero(), ..Translucent::default() };
    assert_caught(MaterialTest::new(clear).reciprocity(), "not reciprocal: the delta lobe");
    assert_caught(MaterialTest::new(Metal::new(0.9, 2.0)).chi_square(), "roughness: expected a value from 0 to 1");
}

#[test]
fn broken_shapes_are_caught() {
    assert_caught(check_shape(&with(Fault::NegativeZero)), "a ray from inside does not hit");
    assert_caught(check_shape(&with(Fault::UnitLength)), "the hit moves with the length of the direction");
    assert_caught(check_shape(&with(Fault::Bounds)), "outside `bounds`");
    assert_caught(check_shape(&with(Fault::InsideOut)), "points inwards");
    assert_caught(check_shape(&with(Fault::Acne)), "hits the same point again");
    assert_caught(check_shape(&with(Fault::Excess)), "`volume` is 8");
    assert_caught(check_shape(&with(Fault::AnyLane)), "`intersect` depends on other lanes");
    // Only a closed shape has an inside to get wrong.
    check_open_shape(&with(Fault::InsideOut)).unwrap();
}

#[test]
fn broken_lights_and_environments_are_caught() {
    assert_caught(check_light(&with(Fault::UnitLength)), "does not have length 1");
    assert_caught(check_light(&with(Fault::Jitter)), "is not `EXTENDED`");
    assert_caught(check_light(&with(Fault::Excess)), "`power` is 100");
    assert_caught(check_light(&with(Fault::DeadLane)), "beside dead lanes that hold NaN");
    assert_caught(check_environment(&with(Fault::SkewedPdf)), "samples do not follow the pdf");
    assert_caught(check_environment(&with(Fault::Excess)), "`mean` is 1.2");
}
