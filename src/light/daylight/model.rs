//! Hosek and Wilkie's fits of the sky's and the sun's radiance, and sampling them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::LazyLock;

use crate::files::rows;
use crate::light::{Environment, brightness};
use crate::math::{Frame8, Vec3, dot, exp, lane3, splat3};
use crate::sampling::uniform_cone;
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, clamp, f32x8, per_lane, splat};

static SKY: LazyLock<Vec<[f32; 10]>> = LazyLock::new(|| rows(include_str!("sky.txt")));
static SUN: LazyLock<Vec<[f32; 3]>> = LazyLock::new(|| rows(include_str!("sun.txt")));

/// The tables hold radiance summed over the observer's wavelengths, which come to so many nanometres.
const OBSERVER_WIDTH: f32 = 106.750_26;

/// The two entries around `place`, which is at most `last`, and their weights.
fn neighbours(place: f32, last: usize) -> [(usize, f32); 2] {
    let first = (place as usize).min(last - 1);
    [(first, 1.0 - (place - first as f32)), (first + 1, place - first as f32)]
}

pub(super) struct Air {
    /// Of length 1.
    pub sun: Vec3,
    pub turbidity: f32,
    pub albedo: Vec3,
}

impl Air {
    /// The tables run along the cube root of the sun's elevation.
    fn height(&self) -> f32 {
        (self.sun.y.clamp(0.0, 1.0).asin() / FRAC_PI_2).cbrt()
    }

    /// One channel's coefficients, along a quintic Bézier curve.
    fn sky(&self, channel: usize) -> [f32; 10] {
        let (x, mut sum) = (self.height(), [0.0; 10]);
        for (turbidity, haze) in neighbours(self.turbidity - 1.0, 9) {
            for (albedo, ground) in neighbours(self.albedo[channel], 1) {
                for (point, binomial) in (0..).zip([1.0, 5.0, 10.0, 10.0, 5.0, 1.0]) {
                    let weight = haze * ground * binomial * x.powi(point) * (1.0 - x).powi(5 - point);
                    let row = SKY[((turbidity * 2 + albedo) * 6 + point as usize) * 3 + channel];
                    sum.iter_mut().zip(row).for_each(|(sum, own)| *sum += weight * own);
                }
            }
        }
        sum
    }

    fn sun_radiance(&self) -> Vec3 {
        let at = |(turbidity, haze): (usize, f32)| {
            neighbours(self.height() * 45.0, 45)
                .map(|(step, weight)| Vec3::from(SUN[turbidity * 46 + step]) * (haze * weight))
        };
        neighbours(self.turbidity - 1.0, 9).into_iter().flat_map(at).sum::<Vec3>().max_by_component(Vec3::zero())
    }
}

pub(super) struct SunAndSky {
    /// For each channel.
    coefficients: [[f32; 10]; 3],
    to_sun: Vec3,
    sun: Vec3,
    /// 1 - cos of the angle from the sun's middle to its rim.
    drop: f32,
    ground: Option<Vec3>,
    /// That of sampling the sun.
    chance: f32,
    mean: f32,
}

impl SunAndSky {
    /// The sun is spread over the first of `sizes`, and has the light of one of the second.
    pub fn new(air: &Air, strengths: [f32; 2], sizes: [f32; 2], has_ground: bool) -> Self {
        let [sun, sky] = strengths.map(|own| if air.sun.y < 0.0 { 0.0 } else { own / OBSERVER_WIDTH });
        let [drop, real_drop] = sizes.map(|degrees| 2.0 * (degrees.max(0.05) / 4.0).to_radians().sin().powi(2));
        let mut coefficients = [0, 1, 2].map(|channel| air.sky(channel));
        coefficients.iter_mut().for_each(|own| own[9] *= sky);
        let sun = air.sun_radiance() * (sun * real_drop / drop);
        let model = Self { coefficients, to_sun: air.sun, sun, drop, ground: None, chance: 0.0, mean: 0.0 };

        let (mut total, mut falling) = (Vec3::zero(), Vec3::zero());
        for ring in 0..8 {
            let around = f32x8::new(per_lane(|lane| (lane as f32 + ring as f32 / 8.0) / 8.0));
            let directions = upwards(Vec2x8::new(splat((ring as f32 + 0.5) / 8.0), around), 1.0);
            let radiance = model.sky(directions);
            let sum = (0..8).map(|lane| lane3(&radiance, lane)).sum::<Vec3>() * (TAU / 64.0);
            (total, falling) = (total + sum, falling + sum * directions.y.to_array()[0]);
        }
        let sunlight = sun * (TAU * drop);
        let ground = has_ground.then(|| air.albedo * (falling + sunlight * air.sun.y) / PI);
        let [sunlight, dome] = [sunlight, total + ground.unwrap_or_default() * TAU].map(brightness);
        // BSDF samples find the sky as well as light samples do, and seldom find the sun.
        let chance = if sunlight > 0.0 { (sunlight / (sunlight + 0.25 * dome)).clamp(0.25, 0.95) } else { 0.0 };
        Self { ground, chance, mean: (sunlight + dome) / (4.0 * PI), ..model }
    }

    /// For directions that are not below the horizon.
    #[inline(always)]
    fn sky(&self, directions: Vec3x8) -> Vec3x8 {
        let (height, cosine) =
            (directions.y.fast_max(splat(0.0)), clamp(dot(directions, splat3(self.to_sun)), -1.0, 1.0));
        let (angle, square, root, depth) =
            (cosine.acos(), cosine * cosine, height.sqrt(), splat(1.0) / (height + 0.01));
        let channel = |[a, b, c, d, e, f, g, i, h, mean]: [f32; 10]| {
            let base = cosine.mul_add(splat(-2.0 * h), splat(1.0 + h * h));
            let glow = exp(angle * e) * d + square * f + (square + 1.0) * g / (base * base.sqrt()) + root * i + c;
            ((exp(depth * b) * a + 1.0) * glow * mean).fast_max(splat(0.0))
        };
        Vec3x8::new(channel(self.coefficients[0]), channel(self.coefficients[1]), channel(self.coefficients[2]))
    }

    /// How far from the zenith the samples that are not the sun's go, as 1 - cos.
    fn dome_drop(&self) -> f32 {
        if self.ground.is_some() { 2.0 } else { 1.0 }
    }
}

#[inline(always)]
fn upwards(random: Vec2x8, drop: f32) -> Vec3x8 {
    let Vec3x8 { x, y, z } = uniform_cone(random, splat(drop));
    Vec3x8::new(x, z, y)
}

impl Environment for SunAndSky {
    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        self.radiance_and_density(directions).0
    }

    /// A camera that looks down at a model would see only flat ground, so it sees the low sky's haze there.
    fn backdrop(&self, directions: Vec3x8) -> Vec3x8 {
        let is_hazy = directions.y.lt(0.0);
        let haze = || self.sky(crate::math::unit_or(Vec3x8 { y: directions.y * -0.4, ..directions }, Vec3x8::unit_x()));
        let own = self.radiance(directions);
        if self.ground.is_some() && is_hazy.any() { is_hazy.select(haze(), own) } else { own }
    }

    fn mean(&self) -> f32 {
        self.mean
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        let (is_sun, chance) = (random.x.lt(self.chance), self.chance);
        let random = Vec2x8::new(is_sun.select(random.x / chance, (random.x - chance) / (1.0 - chance)), random.y);
        // Rounding must not put a sample beside the sun.
        let sun = Frame8::around(splat3(self.to_sun)).to_world(uniform_cone(random, splat(self.drop * 0.999)));
        Some(is_sun.select(sun, upwards(random, self.dome_drop())))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        self.radiance_and_density(directions).1
    }

    fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        let (is_up, chord) = (directions.y.ge(0.0), directions - splat3(self.to_sun));
        let (is_sun, dome) =
            (dot(chord, chord).lt(2.0 * self.drop), splat((1.0 - self.chance) / (TAU * self.dome_drop())));
        let below = self.ground.map_or(Lanes::ZERO, |ground| (splat3(ground), dome));
        let (radiance, pdf) = is_up.select((self.sky(directions) + is_sun.keep(splat3(self.sun)), dome), below);
        (radiance, pdf + is_sun.keep(splat(self.chance / (TAU * self.drop))))
    }
}
