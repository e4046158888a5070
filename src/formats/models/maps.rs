//! What the materials of MTL and FBX files share: Phong's terms, and images of which the file does not say what they hold.

use std::sync::Arc;

use hecs::EntityBuilder;

use super::numbers::finite;
use crate::diagnostic::{Error, Result, Source, Span, printable};
use crate::image::Image;
use crate::material::{BumpMap, NormalMap};
use crate::math::{Vec2, Vec3};
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::simd::{Compare, LANE_NUMBERS, Vec3x8, u32x8};
use crate::texture::{Grey, ImageTexture, Space, TextureRef};

/// How many texels' widths a bump map's white is above its black.
const BUMP_TEXELS: f32 = 4.0;

/// The image that `source` calls `name` at `span`. One that is missing or in an unknown format gives a warning.
pub(super) fn load(loading: &mut Loading, source: &Source, name: &str, span: Span) -> Result<Option<Arc<Image>>> {
    let Some(path) = loading.find_texture(source, name, span.clone()) else { return Ok(None) };
    match loading.image(&path) {
        Ok(image) => {
            loading.loaded.revised.extend(ImageTexture::new(image.clone()).has_mipmap().then_some("mipmaps"));
            Ok(Some(image))
        }
        Err(_) if loading.read(&path).is_ok_and(|bytes| !Image::recognizes(&bytes)) => {
            loading.warn(source, unknown_format(name).or_at(span));
            Ok(None)
        }
        Err(error) => Err(error.or_at(span)),
    }
}

pub(super) fn unknown_format(name: &str) -> Error {
    Error::new(format!("the texture `{}` is left out, since its format is not known", printable(name)))
        .help("convert it to PNG or JPEG")
}

/// The roughness whose highlight is as wide as that of a Phong exponent.
pub(super) fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}

/// Whether any texel is far from grey, which those of masks and heights are not.
pub(super) fn is_colored(image: &Image) -> bool {
    let [width, height] = image.size();
    let mut packets = (0..height).flat_map(|y| (0..width).step_by(8).map(move |x| (x, y)));
    packets.any(|(x, y)| {
        let columns = (LANE_NUMBERS + u32x8::splat(x)).min(u32x8::splat(width - 1));
        let (color, _) = image.texels(columns, u32x8::splat(y), false);
        (color.component_max() - color.component_min()).gt(0.1).any()
    })
}

/// Whether an image has the pale blue of a normal map, which many programs name as a bump map.
pub(super) fn holds_normals(image: &Image) -> bool {
    let places = |axis: usize| [1, 3, 5, 7, 9, 11, 13, 15].map(|sixteenths| image.size()[axis] * sixteenths / 16);
    let rows = places(1).map(|row| image.texels(u32x8::new(places(0)), u32x8::splat(row), false).0);
    let sum = rows.into_iter().fold(Vec3x8::zero(), |sum, row| sum + row);
    let [red, green, blue] = [sum.x, sum.y, sum.z].map(|channel| channel.reduce_add() / 64.0);
    blue > red.max(green) + 0.15 && (red - green).abs() < 0.25
}

/// Adds a map of normals whose green points up the image, or else one of heights.
pub(super) fn add_relief(
    entity: &mut EntityBuilder,
    (image, is_normals): (ImageTexture, bool),
    strength: f32,
    mesh: &Mesh,
) -> Result<()> {
    if is_normals {
        entity.add(NormalMap {
            texture: Some(Arc::new(image)),
            strength: Vec2::new(strength, -strength),
            ..NormalMap::default()
        });
    } else {
        let height = finite(strength * BUMP_TEXELS * texel_width(mesh, &image))?;
        entity.add(BumpMap { texture: Some(Arc::new(image)), height, space: Space::Local });
    }
    Ok(())
}

/// How wide a texel is on a mesh, on average. Files give heights no unit, and this one suits models of any size.
fn texel_width(mesh: &Mesh, texture: &ImageTexture) -> f32 {
    let (Some(uvs), Some(image)) = (mesh.uvs(), &texture.file) else { return 0.0 };
    let (mut area, mut uv_area) = (0.0, 0.0);
    for triangle in 0..mesh.triangle_count() {
        let ([a, b, c], [p, q, r]) = (mesh.positions().corners(triangle), uvs.corners(triangle));
        area += f64::from((b - a).cross(c - a).mag());
        uv_area += f64::from((q - p).wedge(r - p).xy.abs());
    }
    let [u, v] = texture.mapping;
    let texels = image.size()[0] as f32 * image.size()[1] as f32 * (u.x * v.y - u.y * v.x).abs();
    Some(((area / uv_area) as f32 / texels).sqrt()).filter(|width| width.is_finite()).unwrap_or(0.0)
}

/// The opacity in an image: its alpha, unless it is an opaque grey mask. `colors` is the material's colour map, which
/// programs name again for its alpha whether or not that hides anything.
pub(super) fn opacity(image: ImageTexture, colors: Option<&Arc<Image>>) -> TextureRef {
    let is_no_mask = |file: &Arc<Image>| {
        colors.is_some_and(|colors| Arc::ptr_eq(colors, file)) || file.has_alpha() || is_colored(file)
    };
    if image.file.as_ref().is_some_and(is_no_mask) { channel(image, None) } else { grey(image) }
}

/// The mean of an image's colour channels.
pub(super) fn grey(image: ImageTexture) -> TextureRef {
    channel(image, Some(Vec3::broadcast(1.0 / 3.0)))
}

/// A weighted sum of an image's colour channels, or else its alpha.
pub(super) fn channel(image: ImageTexture, weights: Option<Vec3>) -> TextureRef {
    Arc::new(Grey { texture: Some(Arc::new(image)), weights: weights.unwrap_or_default(), alpha: weights.is_none() })
}
