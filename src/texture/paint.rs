//! A material's colour parameters, which may be textured.

use std::collections::HashMap;
use std::sync::Arc;

use super::shifted::Shifted;
use super::{AttributeFinder, Purpose, Texture, TextureRef};
use crate::diagnostic::Result;
use crate::math::{Surface8, Vec3, splat3};
use crate::params::rule::{Numbers, Verdict, fraction, not_negative};
use crate::params::{Data, Param, Resolver, Value};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, u32x8};

/// A colour, times a texture if there is one.
///
/// Scene files write a number, three numbers, a texture, or `{ color = …, texture = … }`.
#[derive(Clone, Debug, Default)]
pub struct Paint {
    /// The colour, or the factor on the texture.
    pub color: Vec3,
    /// The texture.
    pub texture: Option<TextureRef>,
}

crate::element! {
    /// Both parts of a paint.
    struct Tinted {
        /// The factor.
        color: Vec3 = Vec3::one(),
        /// The texture.
        texture: Option<TextureRef> = None,
    }
}

impl Paint {
    /// A texture as it is.
    pub fn textured(texture: impl Texture) -> Self {
        Self { color: Vec3::one(), texture: Some(Arc::new(texture)) }
    }

    /// The same paint, `factor` times as bright.
    pub fn scaled(&self, factor: f32) -> Self {
        Self { color: self.color * factor, texture: self.texture.clone() }
    }

    /// This paint in all eight lanes.
    #[inline]
    pub fn wide(&self, textures: &mut Textures) -> Paint8 {
        self.wide_for(Purpose::Color, textures)
    }

    /// As [`wide`](Self::wide), for a paint that may not be a colour.
    #[inline]
    pub fn wide_for(&self, purpose: Purpose, textures: &mut Textures) -> Paint8 {
        Paint8 { color: splat3(self.color), texture: u32x8::splat(textures.number(self.texture.as_ref(), purpose)) }
    }

    /// The rule for a share of light: up to 1, unless it is a factor on a texture.
    pub fn is_share(&self) -> Verdict {
        if self.texture.is_some() { not_negative(self) } else { fraction(self) }
    }
}

impl From<Vec3> for Paint {
    fn from(color: Vec3) -> Self {
        Self { color, texture: None }
    }
}

impl From<[f32; 3]> for Paint {
    fn from(color: [f32; 3]) -> Self {
        Vec3::from(color).into()
    }
}

impl From<f32> for Paint {
    fn from(grey: f32) -> Self {
        Vec3::broadcast(grey).into()
    }
}

impl Numbers for Paint {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        self.color.all(test)
    }
}

impl Param for Paint {
    fn kind() -> String {
        "paint".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        match value.data {
            Data::Table(_) if value.get("color").or(value.get("texture")).is_some() => {
                Tinted::read(value, resolver).map(|Tinted { color, texture }| Self { color, texture })
            }
            Data::Table(_) | Data::Text(_) => Ok(Self { color: Vec3::one(), texture: Some(resolver.named(value)?) }),
            _ => Vec3::read(value, resolver).map(Self::from),
        }
    }

    fn check(&self) -> Result<()> {
        self.color.check()
    }

    fn show(&self) -> Option<String> {
        self.color.show()
    }
}

crate::lanes! {
    /// Eight paints.
    pub struct Paint8 {
        /// The colours. They include the textures once [`apply`](Self::apply) has run.
        pub color: Vec3x8,
        texture: u32x8,
    }
}

impl Paint8 {
    /// Multiplies the colours by their textures at `surface`.
    #[inline(always)]
    pub fn apply(&mut self, surface: &Surface8, textures: &Textures) {
        for (texture, lanes) in self.textures(surface.live, textures) {
            self.color = lanes.select(self.color * texture.color(surface, lanes), self.color);
        }
    }

    /// The colours at texture coordinates that belong to no surface, such as a light's directions. Solid textures are
    /// read at z = 0.
    #[inline]
    pub fn at(mut self, uv: Vec2x8, textures: &Textures) -> Vec3x8 {
        let (point, live) = (Vec3x8::new(uv.x, uv.y, Lanes::ZERO), uv.mag_sq().lt(f32::MAX));
        let entity = u32x8::splat(u32::MAX);
        self.apply(
            &Surface8 { live, uv, position: point, local: point, color: Vec3x8::one(), entity, ..Lanes::ZERO },
            textures,
        );
        self.color
    }

    /// As [`apply`](Self::apply) on both paints, with one lookup where they share a texture.
    #[inline(always)]
    pub fn apply_with(&mut self, other: &mut Self, surface: &Surface8, textures: &Textures) {
        let shared = self.texture.equals(other.texture);
        for (texture, lanes) in self.textures(surface.live, textures) {
            let color = texture.color(surface, lanes);
            self.color = lanes.select(self.color * color, self.color);
            other.color = (lanes & shared).select(other.color * color, other.color);
        }
        other.texture = (!shared).keep(other.texture);
        other.apply(surface, textures);
    }

    /// The lanes that have a texture.
    #[inline(always)]
    pub fn is_textured(&self) -> Mask8 {
        !self.texture.equals(u32x8::splat(0))
    }

    /// Each texture that the lanes in `on` use, with its lanes.
    #[inline(always)]
    pub fn textures<'a>(
        &self,
        on: Mask8,
        textures: &'a Textures,
    ) -> impl Iterator<Item = (&'a dyn Texture, Mask8)> + use<'a> {
        (on & self.is_textured())
            .groups(self.texture)
            .map(|(number, lanes)| (&*textures.list[number as usize - 1], lanes))
    }
}

/// The textures of a flattened scene, numbered so that wide materials can name them.
#[derive(Clone, Debug, Default)]
pub struct Textures {
    list: Vec<TextureRef>,
    /// By address, with the texture that keeps the address from being used again.
    numbers: HashMap<(usize, Purpose), (u32, TextureRef)>,
    /// How many have been linked.
    linked: usize,
}

impl Textures {
    /// Counts from 1; 0 is no texture.
    fn number(&mut self, texture: Option<&TextureRef>, purpose: Purpose) -> u32 {
        let Some(texture) = texture else { return 0 };
        let known = self.numbers.entry((Arc::as_ptr(texture).addr(), purpose)).or_insert_with(|| {
            self.list.push(texture.adapted(purpose).unwrap_or_else(|| texture.clone()));
            (self.list.len() as u32, texture.clone())
        });
        known.0
    }

    /// Lets those that have been added since the last call find their attributes, and the world's `origin`.
    pub(crate) fn link(&mut self, finder: &AttributeFinder, origin: Vec3) -> Result<()> {
        for texture in &mut self.list[self.linked..] {
            texture.linked(finder)?.into_iter().for_each(|linked| *texture = linked);
            if origin != Vec3::zero() && !texture.needs_uvs() {
                *texture = Arc::new(Shifted { texture: texture.clone(), origin });
            }
        }
        self.linked = self.list.len();
        Ok(())
    }

    /// Each texture's colours at texture coordinates.
    pub(crate) fn all_at(&self, uv: Vec2x8) -> impl Iterator<Item = Vec3x8> {
        (1..=self.list.len() as u32)
            .map(move |number| Paint8 { color: Vec3x8::one(), texture: u32x8::splat(number) }.at(uv, self))
    }

    /// The textures as materials and lights gave them.
    pub(crate) fn given(&self) -> impl Iterator<Item = &dyn Texture> {
        self.numbers.values().map(|(_, texture)| &**texture)
    }

    /// Whether nothing is textured.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }
}
