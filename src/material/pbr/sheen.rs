//! The "Charlie" sheen (Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017).

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::Sheen;
use crate::material::Prepared;
use crate::material::energy::Albedos;
use crate::material::ggx::Ggx8;
use crate::math::{Frame8, Surface8, dot, exp, max_component, mix, pow, unit_or};
use crate::sampling::uniform_cone;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint8, Purpose, Textures};

/// A smoother sheen is too thin a rim to sample evenly.
const SMOOTHEST: f32 = 0.1;

crate::lanes! {
    pub(super) struct Sheen8 {
        pub color: Paint8,
        roughness: Paint8,
        /// The fibres, and the colour that keeps their albedo within 1.
        lobe: Prepared<(Fibres8, Vec3x8)>,
    }
}

crate::lanes! {
    struct Fibres8 {
        view: Ggx8,
        /// The paper's fit of their shadowing at this roughness.
        fit: [f32x8; 5],
        /// Twice its value at a cosine of a half, about which it is mirrored.
        middle: f32x8,
        /// 1 + Λ for the view.
        hidden: f32x8,
    }
}

impl Fibres8 {
    #[inline(always)]
    fn new(view: Ggx8) -> Self {
        const ROUGH: [f32; 5] = [21.5473, 3.82987, 0.19823, -1.9776, -4.32054];
        const SMOOTH: [f32; 5] = [25.3245, 3.32435, 0.16801, -1.27393, -4.85967];
        let share = (splat(1.0) - view.alpha) * (splat(1.0) - view.alpha);
        let fit = std::array::from_fn(|term| mix(splat(ROUGH[term]), splat(SMOOTH[term]), share));
        let mut fibres = Self { view, fit, ..Self::ZERO };
        fibres.middle = fibres.fitted(splat(0.5)) * 2.0;
        Self { hidden: fibres.lambda(view.view) + 1.0, ..fibres }
    }

    #[inline(always)]
    fn fitted(&self, cosine: f32x8) -> f32x8 {
        let [a, b, c, d, e] = self.fit;
        a / b.mul_add(pow(cosine, c), splat(1.0)) + d.mul_add(cosine, e)
    }

    #[inline(always)]
    fn lambda(&self, cosine: f32x8) -> f32x8 {
        let low = self.fitted(cosine.fast_min(splat(1.0) - cosine));
        exp(cosine.lt(0.5).select(low, self.middle - low))
    }

    /// The BRDF times the cosine, if they are white.
    #[inline(always)]
    fn value(&self, direction: Vec3x8) -> f32x8 {
        let Ggx8 { normal, to_viewer, view, alpha, .. } = self.view;
        let (light, facet) = (dot(normal, direction), dot(unit_or(direction + to_viewer, normal), normal));
        let power = splat(1.0) / alpha;
        let density = (power + 2.0) * pow(splat(1.0) - facet * facet, power * 0.5) * (1.0 / TAU);
        light.gt(0.0).keep(density / ((self.hidden + self.lambda(light)) * view * 4.0))
    }
}

impl Sheen8 {
    /// The pdf of [`sample`](Self::sample) on the viewer's side.
    pub const PDF: f32 = 1.0 / TAU;

    pub fn new(sheen: Option<&Sheen>, textures: &mut Textures) -> Self {
        sheen.map_or(Self::ZERO, |own| Self {
            color: own.color.wide(textures),
            roughness: own.roughness.wide_for(Purpose::Numbers, textures),
            ..Self::ZERO
        })
    }

    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) {
        self.color.apply(surface, textures);
        self.roughness.apply(surface, textures);
    }

    /// Returns the share of the light that it keeps from the layers beneath, in the lanes that are `exposed`.
    #[inline(always)]
    pub fn prepare(&mut self, surface: &Surface8, exposed: Mask8) -> f32x8 {
        static TABLE: LazyLock<Albedos<1>> = LazyLock::new(|| {
            Albedos::measure(|view, random| {
                let view = Ggx8::around(view.normal, view.to_viewer, view.roughness.fast_max(splat(SMOOTHEST)));
                [Fibres8::new(view).value(uniform_cone(random, splat(1.0))) * (1.0 / Sheen8::PDF)]
            })
        });
        let strength = max_component(self.color.color);
        let lanes = exposed & strength.gt(0.0);
        if lanes.none() {
            return splat(0.0);
        }
        let view = Ggx8::new(surface, clamp(self.roughness.color.x, SMOOTHEST, 1.0));
        let [albedo] = TABLE.at(&view);
        self.lobe.0 = (Fibres8::new(view), self.color.color / albedo.fast_max(splat(1.0)));
        lanes.keep(strength * clamp(albedo, 1e-3, 1.0))
    }

    #[inline(always)]
    pub fn value(&self, direction: Vec3x8) -> Vec3x8 {
        self.lobe.0.1 * self.lobe.0.0.value(direction)
    }

    #[inline(always)]
    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        Frame8::around(self.lobe.0.0.view.normal).to_world(uniform_cone(random, splat(1.0)))
    }
}
