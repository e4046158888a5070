//! A material. With only these three methods it works under both integrators.

use raypack::material::Material;
use raypack::math::{Surface8, Vec3, dot, pow, splat3};
use raypack::simd::{Vec3x8, splat};
use raypack::texture::{Paint, Paint8, Textures};

raypack::element! {
    /// Cloth that brightens towards its outline.
    pub struct Velvet {
        /// Its colour seen head on.
        pub color: Paint = [0.3, 0.02, 0.05].into(),
        /// Its colour at a grazing angle.
        pub sheen: Vec3 = Vec3::new(0.9, 0.5, 0.6),
    }
}

raypack::lanes! {
    /// Eight velvets.
    pub struct Velvet8 { color: Paint8, sheen: Vec3x8 }
}

impl Material for Velvet {
    type Wide = Velvet8;

    fn wide(&self, textures: &mut Textures) -> Velvet8 {
        Velvet8 { color: self.color.wide(textures), sheen: splat3(self.sheen) }
    }

    fn albedo(velvet: &Velvet8, surface: &Surface8) -> Vec3x8 {
        let rim = pow(splat(1.0) - dot(surface.normal, surface.to_viewer).abs(), splat(2.5));
        velvet.color.color + (velvet.sheen - velvet.color.color) * rim
    }

    fn spread(velvet: &Velvet8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        Self::albedo(velvet, surface) * (dot(surface.facing_normal(), to_light).max(splat(0.0)) / std::f32::consts::PI)
    }

    /// This fourth one lets `color` be a texture.
    fn paint(velvet: &mut Velvet8, surface: &Surface8, textures: &Textures) {
        velvet.color.apply(surface, textures);
    }
}
