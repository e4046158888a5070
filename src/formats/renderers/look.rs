//! A material with its maps, opacity and back, as the two formats wrap them around each other.

use std::cell::OnceCell;
use std::rc::Rc;

use hecs::{Entity, EntityBuilderClone, World};

use super::paints::{is_constant, mix, product, share};
use crate::diagnostic::{Error, Result};
use crate::material::{BumpMap, CoatedMetal, Cutout, Diffuse, Material, Metal, NormalMap, Plastic};
use crate::math::Vec2;
use crate::params::Element;
use crate::scene::{BackFace, Blend};
use crate::texture::{Paint, Space, TextureRef};

/// How deeply materials may be made of others.
pub(super) const MAX_NESTING: u32 = 15;

pub(super) fn nested_too_deep() -> Error {
    Error::new(format!("materials or textures name each other in a cycle, or past the limit of {MAX_NESTING} levels"))
}

/// Clones share one entity.
#[derive(Clone)]
pub(super) struct Look(Rc<(Parts, OnceCell<Entity>)>);

#[derive(Clone)]
struct Parts {
    components: EntityBuilderClone,
    opacity: Paint,
    back: Option<BackFace>,
    /// How many blends and backs lie within each other in it.
    depth: u32,
}

impl Look {
    /// # Errors
    /// If the material has values that it may not.
    pub fn new(material: impl Material) -> Result<Self> {
        material.check_rules()?;
        Ok(Self::of(material))
    }

    fn of(material: impl Element) -> Self {
        let mut components = EntityBuilderClone::new();
        components.add(material);
        Self(Rc::new((Parts { components, opacity: 1.0.into(), back: None, depth: 0 }, OnceCell::new())))
    }

    pub fn matte(grey: f32) -> Self {
        Self::of(Diffuse::new(grey))
    }

    pub fn invisible() -> Self {
        Self::matte(0.0).changed(|own| own.opacity = 0.0.into())
    }

    pub fn is_invisible(&self) -> bool {
        is_constant(&self.0.0.opacity, 0.0)
    }

    /// Whether a ray can get inside an object that has it.
    pub fn lets_rays_in(&self) -> bool {
        let Parts { components: all, opacity, back, .. } = &self.0.0;
        let is_opaque = all.has::<Diffuse>() || all.has::<Metal>() || all.has::<Plastic>() || all.has::<CoatedMetal>();
        !is_constant(opacity, 1.0) || !is_opaque && back.is_none()
    }

    fn changed(&self, change: impl FnOnce(&mut Parts)) -> Self {
        let mut parts = self.0.0.clone();
        change(&mut parts);
        Self(Rc::new((parts, OnceCell::new())))
    }

    fn around(self, inner: &[&Self]) -> Result<Self> {
        let depth = inner.iter().fold(self.0.0.depth, |most, own| most.max(own.0.0.depth + 1));
        if depth > MAX_NESTING { Err(nested_too_deep()) } else { Ok(self.changed(|own| own.depth = depth)) }
    }

    /// Black from behind.
    pub fn one_sided(&self) -> Self {
        self.changed(|own| own.back = Some(BackFace::default()))
    }

    pub fn two_sided(&self) -> Self {
        self.changed(|own| own.back = None)
    }

    pub fn backed_by(&self, back: &Self, world: &mut World) -> Result<Self> {
        let material = Some(back.two_sided().entity(world));
        self.changed(|own| own.back = Some(BackFace { material })).around(&[back])
    }

    pub fn cut(&self, opacity: Paint) -> Result<Self> {
        let opacity = product(self.0.0.opacity.clone(), opacity)?;
        Ok(self.changed(|own| own.opacity = opacity))
    }

    /// Raised by `height`, in the world's units.
    pub fn bumped(&self, height: Paint) -> Self {
        let map = BumpMap { texture: height.texture, height: height.color.x, space: Space::World };
        if map.texture.is_some() { self.changed(|own| _ = own.components.add(map)) } else { self.clone() }
    }

    pub fn with_normals(&self, texture: Option<TextureRef>) -> Self {
        self.changed(|own| _ = own.components.add(NormalMap { texture, strength: Vec2::one(), right_handed: true }))
    }

    /// `weight` is the share of the second.
    pub fn blend([first, second]: [Self; 2], weight: Paint, world: &mut World) -> Result<Self> {
        let mut weight = share(weight);
        if first.is_invisible() {
            return second.cut(weight);
        }
        if second.is_invisible() {
            return first.cut(mix(1.0.into(), 0.0.into(), weight)?);
        }
        // Rays decide whether they hit before they pick a material, so the blend has the opacity of both.
        let [one, other] = [&first, &second].map(|own| own.0.0.opacity.clone());
        let is_opaque = is_constant(&one, 1.0) && is_constant(&other, 1.0);
        let opacity = if is_opaque { one } else { mix(one, other.clone(), weight.clone())? };
        if !is_opaque && opacity.texture.is_none() && opacity.color.x > 0.0 {
            weight = share(weight.scaled(other.color.x / opacity.color.x));
        }
        let is_one_sided = [&first, &second].iter().all(|own| own.0.0.back == Some(BackFace::default()));
        let mut entity = |own: &Self| {
            let is_black_behind = own.0.0.back.filter(|_| !is_one_sided);
            Some(own.changed(|own| (own.opacity, own.back) = (1.0.into(), is_black_behind)).entity(world))
        };
        let blend = Self::of(Blend { first: entity(&first), second: entity(&second), weight });
        blend
            .changed(|own| (own.opacity, own.back) = (opacity, is_one_sided.then(BackFace::default)))
            .around(&[&first, &second])
    }

    /// Spawns it, the first time.
    pub fn entity(&self, world: &mut World) -> Entity {
        *self.0.1.get_or_init(|| {
            let Parts { mut components, opacity, back, .. } = self.0.0.clone();
            back.into_iter().for_each(|back| _ = components.add(back));
            let Paint { color, texture } = share(opacity);
            if texture.is_some() || color.x < 1.0 {
                components.add(Cutout { alpha: color.x, texture, threshold: None });
            }
            world.spawn(&components.build())
        })
    }
}
