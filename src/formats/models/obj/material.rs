//! An MTL material, written for Phong shading, as physical components.

use std::sync::Arc;

use hecs::EntityBuilder;

use super::library::Definition;
use super::map::Map;
use crate::diagnostic::{Error, Result, Source};
use crate::formats::models::{numbers::finite, parts};
use crate::light::Emissive;
use crate::material::{BumpMap, Cutout, Diffuse, Glass, Metal, NormalMap, Pbr};
use crate::math::{Surface8, Vec2, Vec3, dot, splat3};
use crate::params::rule::not_levels;
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::simd::{Mask8, Vec3x8, f32x8, u32x8};
use crate::texture::{ImageTexture, Paint, Space, Texture, TextureRef};

/// How many texels' widths a bump map's white is above its black.
const BUMP_TEXELS: f32 = 4.0;

/// Adds `mesh` and the components of its material to `entity`.
pub(super) fn dress(
    mut mesh: Mesh,
    definition: &Definition,
    library: &Source,
    loading: &mut Loading,
    entity: &mut EntityBuilder,
) -> Result<()> {
    let mut translator = Translator { definition, library, loading, is_textured: false };
    translator.surface(entity)?;
    translator.emission(entity)?;
    translator.cutout(entity)?;
    translator.relief(&mesh, entity)?;
    if definition.diffuse_map.is_some() && mesh.colors().is_some() {
        mesh = mesh.uncolored();
    }
    entity.add(if translator.is_textured { parts::mapped(mesh)? } else { mesh });
    Ok(())
}

struct Translator<'a, 'b> {
    definition: &'a Definition<'a>,
    library: &'a Source<'a>,
    loading: &'a mut Loading<'b>,
    is_textured: bool,
}

impl Translator<'_, '_> {
    fn image(&mut self, map: &Map, srgb: bool) -> Result<Option<ImageTexture>> {
        map.load(self.library, self.loading, srgb).inspect(|image| self.is_textured |= image.is_some())
    }

    /// A colour times a map. Programs that let the map replace the colour write black or nothing.
    fn paint(&mut self, color: Option<Vec3>, map: &Option<Map>, default: f32) -> Result<Paint> {
        let Some(map) = map else { return Ok(color.unwrap_or(Vec3::broadcast(default)).into()) };
        let color = color.filter(|color| color.component_max() > 0.0);
        Ok(match self.image(map, true)? {
            Some(image) => Paint { color: color.unwrap_or(Vec3::one()), ..Paint::textured(image) },
            None => (color.unwrap_or(Vec3::one()) * default).into(),
        })
    }

    fn channel(&mut self, map: &Map, prefer_alpha: bool) -> Result<Option<TextureRef>> {
        let Some(image) = self.image(map, false)? else { return Ok(None) };
        let has_alpha = prefer_alpha && image.file.as_ref().is_some_and(|file| file.has_alpha());
        let weights = match map.channel {
            Some(b'r') => Some(Vec3::unit_x()),
            Some(b'g') => Some(Vec3::unit_y()),
            Some(b'b') => Some(Vec3::unit_z()),
            Some(b'm') => None,
            None if has_alpha => None,
            _ => Some(Vec3::broadcast(1.0 / 3.0)),
        };
        Ok(Some(Arc::new(Channel { image, weights })))
    }

    /// A map, or else a number from 0 to 1.
    fn fraction(&mut self, value: f32, map: &Option<Map>) -> Result<Paint> {
        let texture = map.as_ref().map_or(Ok(None), |map| self.channel(map, false))?;
        Ok(Paint { color: Vec3::broadcast(if texture.is_some() { 1.0 } else { value.clamp(0.0, 1.0) }), texture })
    }

    fn surface(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let illum = own.illum.unwrap_or(2);
        let mut color = self.paint(own.diffuse, &own.diffuse_map, 0.7)?;
        // Some programs write values somewhat over 1.
        not_levels(&color).map_err(|wanted| Error::at(own.diffuse_span.clone(), format!("expected {wanted}")))?;
        color.color = color.color.min_by_component(Vec3::one());
        let has_maps = own.roughness_map.is_some() || own.metallic_map.is_some();
        let is_physical = own.from_blender || has_maps || own.roughness.or(own.metallic).is_some();
        let is_glass = matches!(illum, 6 | 7) && !own.from_blender;
        let shines = own.specular.map_or(is_physical || is_glass, |specular| specular.component_max() > 0.0);
        let ior = own.ior.filter(|&ior| ior > 1.0).unwrap_or(1.5).min(10.0);
        if illum < 2 || !shines {
            entity.add(Diffuse::new(color));
        } else if is_glass {
            // Programs disagree on whether `Tf` is what passes or what is lost, so only its hue is used.
            let filter = own.filter.filter(|filter| filter.component_max() > 0.0).unwrap_or(Vec3::one());
            let (tint, roughness) = ((filter / filter.component_max()).into(), own.roughness.unwrap_or(0.0));
            entity.add(Glass { ior, tint, roughness: roughness.clamp(0.0, 1.0), ..Glass::default() });
        } else if matches!(illum, 3 | 5 | 8) && !is_physical {
            self.mirror(color, entity)?;
        } else {
            let blender_metal =
                own.ambient.filter(|_| own.from_blender && matches!(illum, 3 | 6)).map(|ambient| ambient.x);
            let metallic = self.fraction(own.metallic.or(blender_metal).unwrap_or(0.0), &own.metallic_map)?;
            let roughness = self.fraction(roughness(own).unwrap_or(0.5), &own.roughness_map)?;
            entity.add(Pbr { color, metallic, roughness, ior, ..Pbr::default() });
        }
        Ok(())
    }

    /// A metal if `Ks` far outweighs `Kd`, and otherwise a blend in their proportion.
    fn mirror(&mut self, mut color: Paint, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let specular = own.specular.unwrap_or_default().min_by_component(Vec3::one());
        let share = specular.component_max() / (specular.component_max() + color.color.component_max());
        let roughness = roughness(own).filter(|_| own.exponent < Some(1000.0)).unwrap_or(0.0);
        if share > 0.9 || own.diffuse.is_none() && color.texture.is_none() {
            entity.add(Metal::new(self.paint(Some(specular), &own.specular_map, 1.0)?, roughness));
        } else {
            color.color = (color.color + specular * share).min_by_component(Vec3::one());
            entity.add(Pbr { color, metallic: share.into(), roughness: roughness.into(), ..Pbr::default() });
        }
        Ok(())
    }

    fn emission(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let radiance = self.paint(self.definition.emission, &self.definition.emission_map, 0.0)?;
        if radiance.color.component_max() > 0.0 {
            entity.add(Emissive::new(radiance));
        }
        Ok(())
    }

    fn cutout(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let alpha = match (own.dissolve, own.transparency.clone()) {
            // `d` and `Tr` describe glass too, for programs that cannot refract.
            _ if entity.has::<Glass>() => 1.0,
            (Some(dissolve), _) => dissolve.clamp(0.0, 1.0),
            (None, Some((1.0.., span))) => {
                let warning = Error::at(span, "`Tr 1` would hide the material, and is taken to mean opaque");
                self.loading.warn(self.library, warning.help("write `d 1` for opaque, or `d 0` for invisible"));
                1.0
            }
            (None, Some((transparency, _))) => 1.0 - transparency.max(0.0),
            (None, None) => 1.0,
        };
        if let Some(map) = &own.alpha_map {
            let (texture, alpha) = (self.channel(map, true)?, if alpha > 0.0 { alpha } else { 1.0 });
            entity.add(Cutout { alpha, texture, threshold: None });
        } else if alpha < 1.0 {
            entity.add(Cutout { alpha, ..Cutout::default() });
        }
        Ok(())
    }

    fn relief(&mut self, mesh: &Mesh, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let Some(map) = own.normal_map.as_ref().or(own.bump_map.as_ref()) else { return Ok(()) };
        let Some(image) = self.image(map, false)? else { return Ok(()) };
        if own.normal_map.is_some() || holds_normals(&image) {
            entity.add(NormalMap { texture: Some(Arc::new(image)), strength: Vec2::new(map.strength, -map.strength) });
        } else {
            let height = map.strength * BUMP_TEXELS * texel_width(mesh, &image);
            let height = finite(height).map_err(|error| error.context("-bm").or_at(self.library.span_of(map.file)))?;
            entity.add(BumpMap { texture: Some(Arc::new(image)), height, space: Space::Local });
        }
        Ok(())
    }
}

/// `Pr`, or else the roughness whose highlight is as wide as that of `Ns`.
fn roughness(definition: &Definition) -> Option<f32> {
    let of_exponent = |exponent: f32| {
        if definition.from_blender { 1.0 - (exponent / 1000.0).sqrt() } else { (2.0 / (exponent + 2.0)).powf(0.25) }
    };
    definition.roughness.or(definition.exponent.map(|exponent| of_exponent(exponent.max(0.0))))
}

/// Whether an image has the pale blue of a normal map, which many programs name as a bump map.
fn holds_normals(texture: &ImageTexture) -> bool {
    let Some(image) = &texture.file else { return false };
    let places = |axis: usize| [1, 3, 5, 7, 9, 11, 13, 15].map(|sixteenths| image.size()[axis] * sixteenths / 16);
    let rows = places(1).map(|row| image.texels(u32x8::new(places(0)), u32x8::splat(row), false).0);
    let sum = rows.into_iter().fold(Vec3x8::zero(), |sum, row| sum + row);
    let [red, green, blue] = [sum.x, sum.y, sum.z].map(|channel| channel.reduce_add() / 64.0);
    blue > red.max(green) + 0.15 && (red - green).abs() < 0.25
}

/// How wide a texel is on a mesh, on average. MTL gives heights no unit, and this one suits models of any size.
fn texel_width(mesh: &Mesh, texture: &ImageTexture) -> f32 {
    let (Some(uvs), Some(image)) = (mesh.uvs(), &texture.file) else { return 0.0 };
    let (mut area, mut uv_area) = (0.0, 0.0);
    for triangle in 0..mesh.triangle_count() {
        let ([a, b, c], [p, q, r]) = (mesh.positions().corners(triangle), uvs.corners(triangle));
        area += f64::from((b - a).cross(c - a).mag());
        uv_area += f64::from((q - p).wedge(r - p).xy.abs());
    }
    let texels = image.size()[0] as f32 * image.size()[1] as f32 * (texture.mapping[0].x * texture.mapping[1].y).abs();
    Some(((area / uv_area) as f32 / texels).sqrt()).filter(|width| width.is_finite()).unwrap_or(0.0)
}

/// One value from an image, as both a grey and an alpha.
#[derive(Debug)]
struct Channel {
    image: ImageTexture,
    /// Of the colour channels; `None` takes the image's alpha.
    weights: Option<Vec3>,
}

impl Texture for Channel {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        Vec3x8::broadcast(self.alpha(surface, on))
    }

    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        let (color, alpha) = self.image.at(on.keep(surface.uv));
        self.weights.map_or(alpha, |weights| dot(color, splat3(weights)))
    }
}
