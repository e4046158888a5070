//! Textures that are made of others.

use std::any::Any;
use std::f32::consts::{FRAC_1_PI, TAU};
use std::sync::Arc;

use super::{AttributeFinder, Paint, Purpose, Texture, TextureRef};
use crate::diagnostic::Result;
use crate::math::{Arrival8, Surface8, Transform, Vec3, dot, splat3};
use crate::params::rule::{Verdict, require};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};

/// How many textures one may be made of. A few that each name the last twice would otherwise take for ever to read.
const MOST_PARTS: usize = 256;

fn is_within_limit(texture: &Option<TextureRef>) -> Verdict {
    let (mut pending, mut count): (Vec<_>, _) = (texture.iter().collect(), 0);
    while let Some(next) = pending.pop().filter(|_| count <= MOST_PARTS) {
        let next = &**next as &dyn Any;
        pending.extend(next.downcast_ref().into_iter().flat_map(|own: &Mix| own.parts()).flat_map(|own| &own.texture));
        pending.extend(next.downcast_ref().and_then(|own: &Grey| own.texture.as_ref()));
        pending.extend(next.downcast_ref().and_then(|own: &Projected| own.texture.as_ref()));
        count += 1;
    }
    require(count <= MOST_PARTS, "a texture within the limit of 256 nested ones")
}

fn is_paint_within_limit(paint: &Paint) -> Verdict {
    is_within_limit(&paint.texture)
}

fn link(texture: &Option<TextureRef>, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
    texture.as_ref().map(|own| Ok(own.linked(finder)?.unwrap_or_else(|| own.clone()))).transpose()
}

fn adapt(texture: &Option<TextureRef>, purpose: Purpose) -> Option<TextureRef> {
    texture.as_ref().map(|own| own.adapted(purpose).unwrap_or_else(|| own.clone()))
}

crate::element! {
    /// A blend of two paints. With a `first` of 0, it is the product of the other two.
    pub struct Mix {
        /// What it is where the amount is 0.
        pub first: Paint = 0.0.into() => is_paint_within_limit,
        /// What it is where the amount is 1.
        pub second: Paint = 1.0.into() => is_paint_within_limit,
        /// The share of the second, in each channel.
        pub amount: Paint = 0.5.into() => is_paint_within_limit,
        /// Holds the result within 0 and 1.
        pub clamp: bool = false,
    }
}

impl Mix {
    fn parts(&self) -> [&Paint; 3] {
        [&self.first, &self.second, &self.amount]
    }

    fn with(&self, textures: [Option<TextureRef>; 3]) -> TextureRef {
        let mut all = self.clone();
        [all.first.texture, all.second.texture, all.amount.texture] = textures;
        Arc::new(all)
    }
}

fn color_of(paint: &Paint, surface: &Surface8, on: Mask8) -> Vec3x8 {
    let texture = paint.texture.as_ref().filter(|_| on.any());
    texture.map_or(splat3(paint.color), |texture| splat3(paint.color) * texture.color(surface, on))
}

impl Texture for Mix {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let amount = color_of(&self.amount, surface, on);
        let part = |paint, share: Vec3x8| {
            let counts = on & share.mag_sq().gt(0.0);
            counts.keep(color_of(paint, surface, counts) * share)
        };
        let color = part(&self.first, Vec3x8::one() - amount) + part(&self.second, amount);
        if self.clamp { color.clamped(Vec3x8::zero(), Vec3x8::one()) } else { color }
    }

    fn needs_uvs(&self) -> bool {
        self.parts().iter().flat_map(|own| &own.texture).any(|own| own.needs_uvs())
    }

    fn adapted(&self, purpose: Purpose) -> Option<TextureRef> {
        let amount = adapt(&self.amount.texture, Purpose::Numbers);
        Some(self.with([adapt(&self.first.texture, purpose), adapt(&self.second.texture, purpose), amount]))
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        let [first, second, amount] = self.parts().map(|own| link(&own.texture, finder));
        Ok(Some(self.with([first?, second?, amount?])))
    }

    fn gradient(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let third = Vec3::broadcast(1.0 / 3.0);
        let [first, second, amount] = self.parts().map(|own| {
            let slope = own.texture.as_ref().map_or(Vec3x8::zero(), |texture| texture.gradient(surface, on));
            (dot(color_of(own, surface, on), splat3(third)), slope * splat(own.color.dot(third)))
        });
        first.1 + (second.1 - first.1) * amount.0 + amount.1 * (second.0 - first.0)
    }
}

crate::element! {
    /// One number from a texture, as both a grey and an alpha. An image is read as its `srgb` says, whatever the use.
    pub struct Grey {
        /// Without one, it is white.
        pub texture: Option<TextureRef> = None => is_within_limit,
        /// What each channel counts for.
        pub weights: Vec3 = Vec3::broadcast(1.0 / 3.0),
        /// Takes the texture's alpha in place of its channels.
        pub alpha: bool = false,
    }
}

impl Texture for Grey {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        Vec3x8::broadcast(self.alpha(surface, on))
    }

    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        match &self.texture {
            Some(texture) if self.alpha => texture.alpha(surface, on),
            Some(texture) => dot(texture.color(surface, on), splat3(self.weights)),
            None => splat(1.0),
        }
    }

    fn needs_uvs(&self) -> bool {
        self.texture.as_ref().is_some_and(|own| own.needs_uvs())
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self { texture: link(&self.texture, finder)?, ..self.clone() })))
    }

    fn gradient(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let scale = splat(self.weights.dot(Vec3::one()));
        self.texture.as_ref().map_or(Vec3x8::zero(), |texture| texture.gradient(surface, on) * scale)
    }
}

crate::choice! {
    /// How a point becomes texture coordinates.
    pub enum Projection {
        /// They are its x and y.
        Planar = "planar",
        /// u goes around z from -x, and v is z.
        Cylindrical = "cylindrical",
        /// u goes from +z to -z, and v around z from +x.
        Spherical = "spherical",
    }
}

crate::element! {
    /// Lays a texture out by where a point is in the world, in place of a surface's own coordinates.
    pub struct Projected {
        /// Without one, it is white.
        pub texture: Option<TextureRef> = None => is_within_limit,
        /// The top three rows of the matrix from the world to the texture's space, which solid patterns are read in.
        pub matrix: [[f32; 4]; 3] = Transform::IDENTITY.rows(),
        /// How a point of that space becomes texture coordinates.
        pub projection: Projection = Projection::Planar,
    }
}

impl Projected {
    fn moved(&self, surface: &Surface8) -> Surface8 {
        let to_texture = Transform::from_rows(self.matrix);
        let point = to_texture.wide().point(surface.position);
        let turns = || point.y.atan2(point.x) / TAU;
        let uv = match self.projection {
            Projection::Planar => point.xy(),
            Projection::Cylindrical => Vec2x8::new(turns() + 0.5, point.z),
            Projection::Spherical => {
                Vec2x8::new(point.xy().mag().atan2(point.z) * FRAC_1_PI, turns() - turns().floor())
            }
        };
        let footprint = surface.arrival.footprint * to_texture.linear.determinant().abs().cbrt();
        // Without an area in the new coordinates, images are read at their full size.
        let (arrival, areas) = (Arrival8 { footprint, ..surface.arrival }, [splat(1.0), splat(0.0)]);
        Surface8 { position: point, local: point, uv, arrival, areas, ..*surface }
    }
}

impl Texture for Projected {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        self.texture.as_ref().map_or(Vec3x8::one(), |texture| texture.color(&self.moved(surface), on))
    }

    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        self.texture.as_ref().map_or(splat(1.0), |texture| texture.alpha(&self.moved(surface), on))
    }

    fn adapted(&self, purpose: Purpose) -> Option<TextureRef> {
        Some(Arc::new(Self { texture: adapt(&self.texture, purpose), ..self.clone() }))
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self { texture: link(&self.texture, finder)?, ..self.clone() })))
    }

    fn gradient(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        match self.texture.as_ref().filter(|own| !own.needs_uvs()) {
            Some(solid) => {
                Transform::from_rows(self.matrix).wide().transposed(solid.gradient(&self.moved(surface), on))
            }
            None => super::interface::stepped_gradient(self, surface, on),
        }
    }
}
