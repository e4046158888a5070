//! The classic ambient, diffuse and highlight model, in the variants that graphics courses teach.

use std::f32::consts::{FRAC_1_PI, PI};

use crate::material::{Branch8, Material, Rules, optics};
use crate::math::{Frame8, Surface8, Vec3, any_positive, dot, length, map3, max_component, pow, reflect, splat3};
use crate::params::rule::{fraction, not_levels, not_negative};
use crate::sampling::cosine_hemisphere;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::{Paint, Paint8, Textures};

crate::choice! {
    /// The formula of a highlight.
    pub enum Highlight {
        /// A power of the cosine between the normal and the half vector.
        Blinn = "blinn",
        /// A power of the cosine between the view and the light's mirror direction.
        Phong = "phong",
        /// Blinn's lobe as a microfacet distribution, with masking and a conductor's Fresnel term. Always modified and normalized.
        TorranceSparrow = "torrance_sparrow",
    }
}

crate::element! {
    /// Ambient, diffuse and highlight terms, plus a mirror. By default, as courses teach it: no division by π.
    pub struct Phong {
        /// Multiplies the ambient light.
        pub ambient: Paint = 0.0.into(),
        /// Multiplies the cosine to each light.
        pub diffuse: Paint = 0.0.into() => not_levels,
        /// Multiplies the highlight.
        pub specular: Paint = 0.0.into(),
        /// The higher, the smaller the highlight.
        pub exponent: f32 = 1.0 => not_negative,
        /// The share of the mirror image that is added.
        pub mirror: Vec3 = Vec3::zero(),
        /// Blurs the mirror image: the side of the square that its ray is jittered over, one unit away.
        pub roughness: f32 = 0.0 => not_negative,
        /// The share by which the other terms give way to the mirror image, while bounces are left.
        pub reflectivity: f32 = 0.0 => fraction,
        /// The highlight's formula.
        pub highlight: Highlight = Highlight::Blinn,
        /// Multiplies the highlight by the cosine to the light too, which makes it a reciprocal BRDF.
        pub modified: bool = false,
        /// Scales both terms so that they return at most their colour.
        pub normalized: bool = false,
        /// The real and imaginary refractive index, for `torrance_sparrow`.
        pub index: [f32; 2] = [1.5, 0.0],
        /// With `torrance_sparrow`, takes what the highlight reflects from the diffuse term.
        pub fresnel_diffuse: bool = false,
        /// Turns the normal towards the viewer. Otherwise both sides show the light that falls on the front.
        pub two_sided: bool = false,
        /// Keeps the highlight of a light that is behind the surface.
        pub backlit_highlight: bool = false,
        /// Holds each light's diffuse and highlight factor to 1.
        pub clamp_each_light: bool = false,
    }
}

/// The bits of [`Phong8::options`].
#[derive(Clone, Copy)]
enum Has {
    MirrorLobe,
    Facets,
    Cosine,
    Normalization,
    FresnelDiffuse,
    TwoSides,
    BacklitHighlight,
    Clamp,
}

crate::lanes! {
    /// Eight [`Phong`] materials.
    pub struct Phong8 {
        ambient: Paint8,
        diffuse: Paint8,
        specular: Paint8,
        exponent: f32x8,
        options: u32x8,
        index: [f32x8; 2],
        pub(super) mirror: Vec3x8,
        pub(super) roughness: f32x8,
        reflectivity: f32x8,
    }
}

impl Phong8 {
    #[inline(always)]
    fn has(&self, option: Has) -> Mask8 {
        let bit = u32x8::splat(1 << option as u32);
        (self.options & bit).equals(bit)
    }

    #[inline(always)]
    fn normal(&self, surface: &Surface8) -> Vec3x8 {
        (self.has(Has::TwoSides) & !surface.outside()).select(-surface.normal, surface.normal)
    }

    /// What is left for the local terms after `reflectivity`.
    #[inline(always)]
    fn local_share(&self, surface: &Surface8) -> f32x8 {
        splat(1.0) - (!surface.last_bounce).keep(self.reflectivity)
    }

    /// π, or more if the terms would still return more than the share `room` of the light.
    #[inline(always)]
    pub(super) fn surplus(&self, room: f32x8) -> f32x8 {
        // With no cosine, a highlight's integral is at most that of its lobe, or the hemisphere.
        let lobe = (splat(8.0 * PI) / (self.exponent + 2.0)).fast_min(splat(2.0 * PI));
        let returned = max_component(self.diffuse.color * splat(PI) + self.specular.color * lobe);
        let needed = returned * (splat(1.0) - self.reflectivity) / room.fast_max(splat(0.05));
        self.has(Has::Normalization).select(splat(1.0), needed.fast_max(splat(PI)))
    }

    /// The factors on the diffuse term and on the highlight that the less common options call for.
    #[inline(always)]
    fn refinements(&self, [light, view, half]: [f32x8; 3], view_half: f32x8) -> (f32x8, f32x8) {
        let narrow = self.has(Has::MirrorLobe) | self.has(Has::Facets);
        let lobe =
            narrow.select((self.exponent + 2.0) * (0.5 * FRAC_1_PI), (self.exponent + 8.0) * (0.125 * FRAC_1_PI));
        let (mut diffuse, mut specular) =
            self.has(Has::Normalization).select((splat(FRAC_1_PI), lobe), (splat(1.0), splat(1.0)));
        if self.has(Has::Facets).any() {
            let masking = (half * view.fast_min(light) * 2.0 / view_half).fast_min(splat(1.0));
            let fresnel = optics::conductor(view_half, self.index[0], self.index[1]);
            specular =
                self.has(Has::Facets).select(view.gt(0.0).keep(specular * fresnel * masking / (view * 4.0)), specular);
            diffuse = self.has(Has::FresnelDiffuse).select(diffuse * (splat(1.0) - fresnel), diffuse);
        }
        (diffuse, self.has(Has::Cosine).select(specular * light, specular))
    }
}

impl Material for Phong {
    type Wide = Phong8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Phong8 {
        let facets = self.highlight == Highlight::TorranceSparrow;
        let options = [
            (Has::MirrorLobe, self.highlight == Highlight::Phong),
            (Has::Facets, facets),
            (Has::Cosine, self.modified && !facets),
            (Has::Normalization, self.normalized || facets),
            (Has::FresnelDiffuse, self.fresnel_diffuse && facets),
            (Has::TwoSides, self.two_sided),
            (Has::BacklitHighlight, self.backlit_highlight && !self.modified && !facets),
            (Has::Clamp, self.clamp_each_light),
        ];
        Phong8 {
            ambient: self.ambient.wide(textures),
            diffuse: self.diffuse.wide(textures),
            specular: self.specular.wide(textures),
            exponent: splat(self.exponent),
            options: u32x8::splat(options.iter().map(|&(option, set)| u32::from(set) << option as u32).sum()),
            index: self.index.map(splat),
            mirror: splat3(self.mirror + Vec3::broadcast(self.reflectivity)),
            roughness: splat(self.roughness),
            reflectivity: splat(self.reflectivity),
        }
    }

    #[inline(always)]
    fn paint(phong: &mut Phong8, surface: &Surface8, textures: &Textures) {
        phong.diffuse.apply_with(&mut phong.ambient, surface, textures);
        phong.specular.apply(surface, textures);
        phong.diffuse.color *= surface.color;
        phong.ambient.color *= surface.color;
    }

    #[inline(always)]
    fn albedo(phong: &Phong8, _: &Surface8) -> Vec3x8 {
        let plain = phong.diffuse.color * splat(PI) + phong.specular.color * (splat(8.0 * PI) / (phong.exponent + 8.0));
        phong.has(Has::Normalization).select(phong.diffuse.color + phong.specular.color, plain)
    }

    #[inline(always)]
    fn spread(phong: &Phong8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let normal = phong.normal(surface);
        let (light, view) = (dot(normal, to_light), dot(normal, surface.to_viewer));
        let (mut diffuse, mut highlight) = (light.fast_max(splat(0.0)), splat(0.0));
        let shines = any_positive(phong.specular.color) & (light.gt(0.0) | phong.has(Has::BacklitHighlight));
        let refined = (phong.has(Has::Normalization) | phong.has(Has::Cosine)).any();
        if shines.any() || refined {
            let span = length(to_light + surface.to_viewer).fast_max(splat(1e-20));
            let (half, mirrored) = ((light + view) / span, (light * view * 2.0) - dot(to_light, surface.to_viewer));
            let cosine = phong.has(Has::MirrorLobe).select(mirrored, half).fast_min(splat(1.0));
            // 1 is the default exponent, which most materials with a faint highlight keep.
            let linear = phong.exponent.equals(1.0);
            highlight = cosine.fast_max(splat(0.0));
            if !linear.all() {
                highlight = linear.select(highlight, pow(cosine, phong.exponent));
            }
            if refined {
                let factors = phong.refinements([light, view, half], span * 0.5);
                (diffuse, highlight) = (diffuse * factors.0, highlight * factors.1);
            }
        }
        let sum = phong.diffuse.color * diffuse + phong.specular.color * shines.keep(highlight);
        let ceiling = phong.has(Has::Clamp).select(splat(1.0), splat(f32::MAX));
        map3(sum, |channel| channel.fast_min(ceiling)) * phong.local_share(surface)
    }

    #[inline(always)]
    fn sample(phong: &Phong8, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        Frame8::around(phong.normal(surface)).to_world(cosine_hemisphere(random))
    }

    #[inline(always)]
    fn density(phong: &Phong8, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        dot(phong.normal(surface), direction).fast_max(splat(0.0)) * FRAC_1_PI
    }

    #[inline(always)]
    fn unlit(phong: &Phong8, surface: &Surface8, ambient: Vec3x8) -> Vec3x8 {
        phong.ambient.color * ambient * phong.local_share(surface)
    }

    #[inline(always)]
    fn branches(phong: &Phong8, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        any_positive(phong.mirror).any().then(
            #[inline(always)]
            || {
                let direction = optics::roughen(reflect(surface.to_viewer, surface.normal), phong.roughness, random);
                [Branch8 { direction, weight: phong.mirror }, Branch8::ZERO]
            },
        )
    }
}

/// The conventions of the Phong family.
pub(crate) struct CourseRules;

impl Rules<Phong> for CourseRules {
    const IS_COURSE: bool = true;

    #[inline(always)]
    fn surplus(phong: &Phong8) -> f32x8 {
        phong.surplus(splat(1.0) - max_component(phong.mirror))
    }
}

/// Implements the smooth lobes of a material by those of the [`Phong8`] in its `base` field, in the lanes that `$lit`
/// picks from the surface.
macro_rules! spread_like_base {
    ($lit:expr) => {
        #[inline(always)]
        fn paint(own: &mut Self::Wide, surface: &Surface8, textures: &Textures) {
            Phong::paint(&mut own.base, surface, textures);
        }
        #[inline(always)]
        fn albedo(own: &Self::Wide, surface: &Surface8) -> Vec3x8 {
            $lit(surface).keep(Phong::albedo(&own.base, surface))
        }
        #[inline(always)]
        fn spread(own: &Self::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
            $lit(surface).keep(Phong::spread(&own.base, surface, to_light))
        }
        #[inline(always)]
        fn sample(own: &Self::Wide, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
            Phong::sample(&own.base, surface, random)
        }
        #[inline(always)]
        fn density(own: &Self::Wide, surface: &Surface8, direction: Vec3x8) -> f32x8 {
            Phong::density(&own.base, surface, direction)
        }
        #[inline(always)]
        fn unlit(own: &Self::Wide, surface: &Surface8, ambient: Vec3x8) -> Vec3x8 {
            $lit(surface).keep(Phong::unlit(&own.base, surface, ambient))
        }
    };
}
pub(super) use spread_like_base;
