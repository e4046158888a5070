//! What scenes and programs set. Layers read their textures' channels as glTF packs them, except that a grey stands in
//! for an alpha.

use crate::math::Vec3;
use crate::medium::Medium;
use crate::params::rule::{fraction, not_negative, positive};
use crate::texture::{Paint, TextureRef};

crate::element! {
    /// The material of glTF: a GGX coat over a diffuse or clear base, blended with metal, under optional layers.
    pub struct Pbr {
        /// The colour of the base, or of the metal.
        pub color: Paint = 0.8.into() => Paint::is_share,
        /// From 0 to 1. A texture's blue channel is used.
        pub metallic: Paint = 0.0.into() => fraction,
        /// From 0, polished, to 1. A texture's green channel is used.
        pub roughness: Paint = 0.5.into() => fraction,
        /// The share of the base that is clear and not diffuse. A texture's red channel is used.
        pub transmission: Paint = 0.0.into() => fraction,
        /// The refractive index, which sets how much the coat reflects.
        pub ior: f32 = 1.5 => positive,
        /// Whether the object is a solid that bends light, and not a thin sheet.
        pub solid: bool = false,
        /// Light inside a solid fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
        /// Makes up for light that bounces between facets. Without it, rough surfaces darken.
        pub multiple_scattering: bool = true,
        /// Splits the colours that a solid refracts: 20 over its Abbe number, such as 0.36 for diamond.
        pub dispersion: f32 = 0.0 => not_negative,
        /// Changes what the coat reflects.
        pub specular: Option<Specular> = None,
        /// Stretches highlights, as brushing does.
        pub anisotropy: Option<Anisotropy> = None,
        /// A thin film that colours reflections.
        pub iridescence: Option<Iridescence> = None,
        /// Lets diffuse light through, as leaves and paper do.
        pub diffuse_transmission: Option<DiffuseTransmission> = None,
        /// Fibres on top, as of velvet.
        pub sheen: Option<Sheen> = None,
        /// Varnish over everything.
        pub clearcoat: Option<Clearcoat> = None,
    }
}

impl Pbr {
    pub(crate) fn has_layers(&self) -> bool {
        let changes_the_base = self.specular.is_some() || self.anisotropy.is_some() || self.iridescence.is_some();
        let adds_a_lobe = self.diffuse_transmission.is_some() || self.sheen.is_some() || self.clearcoat.is_some();
        changes_the_base || adds_a_lobe || self.dispersion > 0.0
    }

    /// What fills it, if light can get in.
    pub(super) fn filling(&self) -> Option<Medium> {
        let is_translucent = self.diffuse_transmission.as_ref().is_some_and(|own| own.weight.color.x > 0.0);
        let lets_in = self.transmission.color.x > 0.0 || is_translucent;
        (self.solid && lets_in).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }
}

crate::element! {
    /// How much the coat of a `pbr` base reflects, where it is not metal.
    pub struct Specular {
        /// Multiplies the reflection at every angle. A texture's red channel is used.
        pub weight: Paint = 1.0.into() => fraction,
        /// Multiplies it head on.
        pub color: Paint = 1.0.into() => not_negative,
    }
}

crate::element! {
    /// Makes a `pbr` base rougher along one direction.
    pub struct Anisotropy {
        /// From 0 to 1, at which it is as rough as can be that way.
        pub strength: f32 = 0.5 => fraction,
        /// Degrees from the way that u grows, anticlockwise in the image.
        pub rotation: f32 = 0.0,
        /// Red and green, from 0 to 1, stand for a direction from -1 to 1, which is then rotated. Blue multiplies the strength.
        pub texture: Option<TextureRef> = None,
    }
}

crate::element! {
    /// A film on a `pbr` base, about as thick as light's wavelength.
    pub struct Iridescence {
        /// The share of the surface that has it. A texture's red channel is used.
        pub weight: Paint = 1.0.into() => fraction,
        /// Its refractive index.
        pub ior: f32 = 1.3 => positive,
        /// Its thickness in nanometres where the texture is 0 and where it is 1. Without one, the second counts.
        pub thickness: [f32; 2] = [100.0, 400.0] => not_negative,
        /// Its green channel picks the thickness.
        pub texture: Option<TextureRef> = None,
    }
}

crate::element! {
    /// Sends some of the diffuse light of a `pbr` base to its far side.
    pub struct DiffuseTransmission {
        /// How much. A texture's red channel is used.
        pub weight: Paint = 0.5.into() => fraction,
        /// Its colour there, in place of the base's.
        pub color: Paint = 1.0.into() => fraction,
    }
}

crate::element! {
    /// Upright fibres, which shine at grazing angles.
    pub struct Sheen {
        /// Their colour.
        pub color: Paint = 1.0.into() => fraction,
        /// From 0, a thin rim, to 1. A texture's red channel is used.
        pub roughness: Paint = 0.5.into() => fraction,
    }
}

crate::element! {
    /// A clear layer with an index of 1.5. The material's normal map does not bend it.
    pub struct Clearcoat {
        /// The share of the surface that has it. A texture's red channel is used.
        pub weight: Paint = 1.0.into() => fraction,
        /// From 0, polished, to 1. A texture's green channel is used.
        pub roughness: Paint = 0.0.into() => fraction,
        /// Its own normal map, whose green points up the image.
        pub normal_map: Option<TextureRef> = None,
        /// Scales that map's first two channels.
        pub normal_strength: f32 = 1.0,
    }
}
