//! What scenes and programs set.

use crate::params::rule::{fraction, positive};
use crate::texture::Paint;

crate::element! {
    /// Disney's material, for scenes that were made with it. Its lobes are added up, so unlike `pbr` it can return more
    /// light than it receives. Numbers are read from their textures' red channels.
    pub struct Principled {
        /// The colour of the base, the metal and the light that gets through.
        pub color: Paint = 0.5.into() => Paint::is_share,
        /// From 0, polished, to 1. GGX's α is its square.
        pub roughness: Paint = 0.5.into() => fraction,
        /// Stretches highlights along the way that u grows.
        pub anisotropy: Paint = 0.0.into() => fraction,
        /// The share that is metal.
        pub metallic: Paint = 0.0.into() => fraction,
        /// The share of the rest that is clear.
        pub transmission: Paint = 0.0.into() => fraction,
        /// The refractive index behind the surface, over that in front of it.
        pub ior: f32 = 1.5 => positive,
        /// Gives highlights the base's hue.
        pub specular_tint: Paint = 0.0.into() => fraction,
        /// Adds light at grazing angles, as cloth does.
        pub sheen: Paint = 0.0.into() => fraction,
        /// Gives that light the base's hue.
        pub sheen_tint: Paint = 0.0.into() => fraction,
        /// Flattens the diffuse shading, as scattering under the surface does.
        pub flatness: Paint = 0.0.into() => fraction,
        /// Adds a second, white highlight.
        pub clearcoat: Paint = 0.0.into() => fraction,
        /// Makes that one sharper.
        pub clearcoat_gloss: Paint = 0.0.into() => fraction,
        /// Makes the surface a sheet that bends nothing. Only its clear share then has a highlight.
        pub thin: bool = false,
        /// The share of a sheet's diffuse light that leaves on its far side.
        pub diffuse_transmission: Paint = 0.0.into() => fraction,
    }
}

impl Principled {
    /// Whether its back is the inside of a clear solid.
    pub(crate) fn has_inside(&self) -> bool {
        !self.thin && self.transmission.color.x > 0.0
    }
}
