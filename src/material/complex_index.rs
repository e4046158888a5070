//! The complex refractive indices of metals, and the exact Fresnel term that follows from them.

use crate::diagnostic::{Error, Result};
use crate::math::{Surface8, map3};
use crate::params::rule::not_negative;
use crate::params::{Data, Element, Param, Parameter, Resolver, Value};
use crate::simd::{Lanes, Mask8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint, Paint8, Purpose, Textures};

crate::element! {
    /// A metal's refractive index, η + iκ, in each channel.
    pub struct ComplexIndex {
        /// Its real part.
        pub eta: Paint = 0.0.into() => not_negative,
        /// Its imaginary part, the extinction coefficient. The defaults make a perfect mirror.
        pub k: Paint = 1.0.into() => not_negative,
        /// In place of both: the index with an η of 1 that reflects this much head on.
        pub reflectance: Option<Paint> = None => not_negative,
        /// Multiplies the reflection at every angle.
        pub tint: Paint = 1.0.into() => Paint::is_share,
    }
}

impl ComplexIndex {
    /// That of a metal such as `Au`, `Cu` or `Al`.
    ///
    /// # Errors
    /// If no metal has that name.
    pub fn named(name: &str) -> Result<Self> {
        let rows = include_str!("metals.txt").lines().filter(|line| !line.starts_with('#'));
        let rows = rows.filter_map(|line| line.split_once(' '));
        let found = rows.clone().find(|row| row.0 == name);
        let (_, numbers) = found.ok_or_else(|| Error::unknown_name("metal", name, rows.map(|row| row.0)))?;
        let mut numbers = numbers.split(' ').flat_map(str::parse);
        let mut color = || Paint::from([(); 3].map(|()| numbers.next().unwrap_or(0.0)));
        Ok(Self { eta: color(), k: color(), ..Self::default() })
    }

    /// Both parts are divided by `outer`, the index of what the metal lies in.
    pub(super) fn wide(&self, outer: f32, textures: &mut Textures) -> ComplexIndex8 {
        let (eta, k) = match &self.reflectance {
            Some(reflectance) => (Paint::from(1.0).wide(textures), reflectance.wide(textures)),
            None => (self.eta.wide_for(Purpose::Numbers, textures), self.k.wide_for(Purpose::Numbers, textures)),
        };
        let is_reflectance = Mask8::splat(self.reflectance.is_some());
        let mut wide = ComplexIndex8 { eta, k, is_reflectance, scale: splat(1.0 / outer) };
        wide.settle(!k.is_textured());
        wide
    }
}

/// A parameter that is a [`ComplexIndex`], or the name of a metal.
#[derive(Clone, Debug, Default)]
pub struct MetalIndex(pub ComplexIndex);

impl Param for MetalIndex {
    fn kind() -> String {
        "metal's name, or table".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        match &value.data {
            Data::Text(name) => ComplexIndex::named(name).map_err(|error| error.or_at(value.span.clone())),
            _ => ComplexIndex::read(value, resolver),
        }
        .map(Self)
    }

    fn check(&self) -> Result<()> {
        self.0.check_rules()
    }

    fn parts(default: Option<&Self>) -> Vec<Parameter> {
        ComplexIndex::parts(default.map(|own| &own.0))
    }
}

impl From<ComplexIndex> for MetalIndex {
    fn from(index: ComplexIndex) -> Self {
        Self(index)
    }
}

crate::lanes! {
    /// Eight of those, without their tints.
    pub(super) struct ComplexIndex8 {
        eta: Paint8,
        k: Paint8,
        /// Where `k` still holds a reflectance.
        is_reflectance: Mask8,
        scale: f32x8,
    }
}

impl ComplexIndex8 {
    /// Turns the reflectances of `lanes` into extinction coefficients.
    #[inline(always)]
    fn settle(&mut self, lanes: Mask8) {
        let lanes = lanes & self.is_reflectance;
        if lanes.any() {
            let k = |share: f32x8| (clamp(share, 0.0, 0.9999) / (splat(1.0) - clamp(share, 0.0, 0.9999))).sqrt() * 2.0;
            self.k.color.assign_where(lanes, &map3(self.k.color, k));
            self.is_reflectance &= !lanes;
        }
    }

    #[inline(always)]
    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) {
        self.eta.apply(surface, textures);
        self.k.apply(surface, textures);
        self.settle(Mask8::ALL);
    }

    /// The share of unpolarised light that is reflected at `cosine`.
    #[inline]
    pub fn fresnel(&self, cosine: f32x8) -> Vec3x8 {
        let cosine = clamp(cosine, 1e-4, 1.0);
        let (square, sine_square) = (cosine * cosine, cosine.mul_neg_add(cosine, splat(1.0)));
        let channel = |eta: f32x8, k: f32x8| {
            // The index times the far cosine is a + ib. `size` is a² + b².
            let real = eta.mul_sub(eta, k.mul_add(k, sine_square));
            let size = real.mul_add(real, eta * eta * k * k * 4.0).sqrt();
            let mixed = ((size + real).fast_max(splat(0.0)) * 2.0).sqrt() * cosine;
            let along = size.mul_add(square, sine_square * sine_square);
            let divisor = (size + square + mixed) * mixed.mul_add(sine_square, along);
            (size + square - mixed).fast_max(splat(0.0)) * along / divisor.fast_max(splat(1e-30))
        };
        let (eta, k) = (self.eta.color * self.scale, self.k.color * self.scale);
        Vec3x8::new(channel(eta.x, k.x), channel(eta.y, k.y), channel(eta.z, k.z))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::material::ggx::fresnel;
    use crate::math::Vec3;

    fn share(index: ComplexIndex, cosine: f32) -> f32 {
        index.wide(1.0, &mut Textures::default()).fresnel(splat(cosine)).x.to_array()[0]
    }

    #[test]
    fn reflects_as_worked_out_on_paper() {
        let of = |eta: f32, k: f32| ComplexIndex { eta: eta.into(), k: k.into(), ..ComplexIndex::default() };
        // ((0.37 - 1)² + 2.82²) / ((0.37 + 1)² + 2.82²)
        assert!((share(of(0.37, 2.82), 1.0) - 0.849_43).abs() < 1e-5);
        assert!((share(ComplexIndex { reflectance: Some(0.3.into()), ..of(5.0, 5.0) }, 1.0) - 0.3).abs() < 1e-5);
        for cosine in [0.05, 0.4, 0.9] {
            assert!(
                (share(of(1.5, 0.0), cosine) - fresnel(splat(cosine), splat(1.0 / 1.5)).to_array()[0]).abs() < 1e-5
            );
            assert!((share(ComplexIndex::default(), cosine) - 1.0).abs() < 1e-5);
        }
        assert_eq!(ComplexIndex::named("Au").unwrap().k.color, Vec3::new(3.983, 2.3856, 1.6034));
    }
}
