//! Texture maps, in both spellings: `TextureMap`, and the older `Texture`.

use std::sync::Arc;

use super::assets::Images;
use super::ids::Ids;
use super::tree::Node;
use crate::diagnostic::Result;
use crate::math::Vec3;
use crate::params::rule::positive;
use crate::texture::{Checker, ImageTexture, Lookup, Noise, Paint, Space, TexelGrid, TextureRef, Wrap};

/// The power that `degamma="true"` raises colours to.
pub const DEGAMMA: f32 = 2.2;

/// What a map does to a surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decal {
    Diffuse,
    BlendDiffuse,
    Specular,
    Unlit,
    Background,
    Normal,
    Bump,
}

const DECALS: [(&str, Decal); 7] = [
    ("replace_kd", Decal::Diffuse),
    ("blend_kd", Decal::BlendDiffuse),
    ("replace_ks", Decal::Specular),
    ("replace_all", Decal::Unlit),
    ("replace_background", Decal::Background),
    ("replace_normal", Decal::Normal),
    ("bump_normal", Decal::Bump),
];

#[derive(Clone, Copy)]
enum Kind {
    Image,
    Perlin,
    Checkerboard,
}

const KINDS: [(&str, Kind); 3] =
    [("image", Kind::Image), ("perlin", Kind::Perlin), ("checkerboard", Kind::Checkerboard)];

#[derive(Clone)]
enum Pattern {
    Image(ImageTexture),
    Noise(Noise),
    Checker(Checker),
}

#[derive(Clone)]
pub struct TextureMap {
    pattern: Pattern,
    pub decal: Decal,
    /// From the pattern's own values, such as an image's levels from 0 to 1, to what the decal needs.
    gain: f32,
    /// From those values to heights, if the map makes bumps.
    pub bump: Option<f32>,
}

impl TextureMap {
    /// The pattern as it is, times `gain`, plus `offset`. Solid patterns are laid out in `space`.
    pub fn scaled(&self, gain: f32, offset: Vec3, space: Space) -> TextureRef {
        let adjust = |color: Vec3| color * gain + offset;
        match self.pattern.clone() {
            Pattern::Image(image) => Arc::new(ImageTexture { scale: Vec3::broadcast(gain), offset, ..image }),
            Pattern::Noise(noise) => {
                Arc::new(Noise { low: adjust(noise.low), high: adjust(noise.high), space, ..noise })
            }
            Pattern::Checker(cubes) => {
                Arc::new(Checker { even: adjust(cubes.even), odd: adjust(cubes.odd), space, ..cubes })
            }
        }
    }

    /// The map's colour, in place of `share` of `under`.
    pub fn over(&self, under: Vec3, share: f32, space: Space) -> Paint {
        Paint { color: Vec3::one(), texture: Some(self.scaled(self.gain * share, under * (1.0 - share), space)) }
    }

    pub fn is_image(&self) -> bool {
        matches!(self.pattern, Pattern::Image(_))
    }

    /// The map as the background of a picture of `size`.
    pub fn backdrop(&self, size: [u32; 2]) -> Paint {
        let mut map = self.clone();
        if let Pattern::Image(image) = &mut map.pattern {
            // A pixel shows the image at its top left corner. Just inside it, rounding cannot pick the texel before.
            let [across, down] = size.map(|side| -0.499 / side as f32);
            (image.mapping, image.wrap) = ([Vec3::new(1.0, 0.0, across), Vec3::new(0.0, 1.0, down)], [Wrap::Clamp; 2]);
        }
        map.over(Vec3::zero(), 1.0, Space::World)
    }

    fn read(node: Node, images: &Images) -> Result<Self> {
        let is_old = node.is("Texture");
        node.only(
            "id type degamma DecalMode ImageId Interpolation Normalizer BumpFactor NoiseScale NoiseConversion \
             BlackColor WhiteColor Scale Offset ImageName Appearance ScalingFactor bumpmap bumpmapMultiplier",
        )?;
        node.need("DecalMode")?;
        let decal = node.choice("DecalMode", &DECALS)?.unwrap_or(Decal::Diffuse);
        let by_name = node.get("ImageName").and_then(|name| KINDS.iter().find(|kind| kind.0 == name.text()));
        let scale = |name| node.value_or(name, node.value_or("ScalingFactor", 1.0)?);
        // What the course's own ray tracer reads where the pattern is 1.
        let mut full = 1.0;
        let pattern = match node.choice("type", &KINDS)?.or(by_name.map(|kind| kind.1)).unwrap_or(Kind::Image) {
            Kind::Image => {
                let image = image_texture(node, images)?;
                full = if image.file.as_ref().is_some_and(|file| file.is_radiance()) { 1.0 } else { 255.0 };
                Pattern::Image(image)
            }
            Kind::Perlin => {
                let veins = node.choice("NoiseConversion", &[("absval", true), ("linear", false)])?;
                let veins = veins.or(node.choice("Appearance", &[("vein", true), ("patch", false)])?);
                Pattern::Noise(Noise { scale: scale("NoiseScale")?, veins: veins == Some(true), ..Noise::default() })
            }
            Kind::Checkerboard => Pattern::Checker(Checker {
                even: node.value_or("WhiteColor", Vec3::one())?,
                odd: node.value_or("BlackColor", Vec3::zero())?,
                scale: scale("Scale")?,
                offset: Vec3::broadcast(node.value_or("Offset", 0.0)?),
                truncate: true,
                ..Checker::default()
            }),
        };
        let gain = match (&pattern, decal) {
            (Pattern::Noise(_) | Pattern::Checker(_), _) | (_, Decal::Normal) => 1.0,
            (_, Decal::Background) => full,
            (_, Decal::Unlit) if is_old || node.get("Normalizer").is_none() => full,
            _ => full / node.checked_or("Normalizer", 255.0, positive)?,
        };
        let height = node.value_or("BumpFactor", node.value_or("bumpmapMultiplier", 1.0)?)? * full;
        Ok(Self { pattern, decal, gain, bump: (decal == Decal::Bump || node.flag("bumpmap")?).then_some(height) })
    }
}

fn image_texture(node: Node, images: &Images) -> Result<ImageTexture> {
    let lookup = node.choice("Interpolation", &[("nearest", Lookup::Nearest), ("bilinear", Lookup::Bilinear)])?;
    let wrap = node.choice("Appearance", &[("repeat", Wrap::Tile), ("clamp", Wrap::Clamp)])?;
    Ok(ImageTexture {
        srgb: false,
        gamma: if node.flag("degamma")? { DEGAMMA } else { 1.0 },
        lookup: lookup.unwrap_or(Lookup::Nearest),
        mipmaps: false,
        wrap: [wrap.unwrap_or(Wrap::Tile); 2],
        grid: TexelGrid::TopLeft,
        texel_slopes: true,
        ..ImageTexture::new(images.named_by(node.need_either("ImageId", "ImageName")?)?)
    })
}

/// The `Textures` section.
pub struct Textures<'t> {
    /// A kind that a student added is an error only for what uses it.
    pub maps: Ids<'t, Result<TextureMap>>,
    pub background: Option<TextureMap>,
}

impl<'t> Textures<'t> {
    pub fn read(scene: Node<'t>, images: &Images) -> Result<Self> {
        scene.all("Textures").try_for_each(|section| section.only("Images TextureMap Texture"))?;
        let mut textures = Self { maps: Ids::new("texture"), background: None };
        for node in scene.section("Textures").filter(|node| !node.is("Images")) {
            if node.get("type").is_some_and(|kind| kind.text() == "voronoi") {
                let unknown = node.error("`voronoi` textures are not part of the course's format");
                if node.choice("DecalMode", &DECALS)? == Some(Decal::Background) {
                    return Err(unknown);
                }
                textures.maps.add(node, Err(unknown.help("take its id out of the objects' `Textures`")));
                continue;
            }
            let map = TextureMap::read(node, images)?;
            if map.decal == Decal::Background {
                textures.background.get_or_insert_with(|| map.clone());
            }
            textures.maps.add(node, Ok(map));
        }
        Ok(textures)
    }
}
