//! The images of FBX textures, which are in the file or beside it.

use std::sync::Arc;

use ufbx::{MaterialMap, Texture, WrapMode};

use crate::diagnostic::{Result, Source, shortened};
use crate::formats::models::maps;
use crate::formats::models::numbers::known;
use crate::image::Image;
use crate::math::Vec3;
use crate::registry::Loading;
use crate::texture::{ImageTexture, Wrap};

/// The image that a material's property shows, if any. Of a layered texture that is the lowest.
pub(super) fn read(
    map: &MaterialMap,
    srgb: bool,
    source: &Source,
    loading: &mut Loading,
) -> Result<Option<ImageTexture>> {
    let connected = map.texture.as_ref().filter(|_| map.texture_enabled);
    let Some(texture) = connected.and_then(|texture| texture.file_textures.first()) else { return Ok(None) };
    let wrap =
        [texture.wrap_u, texture.wrap_v].map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
    let textured = |image| ImageTexture { srgb, wrap, mapping: mapping(texture), ..ImageTexture::new(image) };
    Ok(image(texture, source, loading)?.map(textured))
}

/// Programs write the map from the mesh's coordinates to the image's, both with v counted from the bottom: a scale
/// of 2 repeats the image twice. ufbx names it the other way round.
fn mapping(texture: &Texture) -> [Vec3; 2] {
    let own = &texture.texture_to_uv;
    let rows = [[own.m00, -own.m01, own.m01 + own.m03], [-own.m10, own.m11, 1.0 - own.m11 - own.m13]];
    rows.map(|row| known(row.map(|number| number as f32)).into())
}

fn image(texture: &Texture, source: &Source, loading: &mut Loading) -> Result<Option<Arc<Image>>> {
    let names = [&*texture.relative_filename, &*texture.absolute_filename];
    let mut names = names.into_iter().filter(|name| !name.trim().is_empty());
    if texture.content.is_empty() {
        let found = names.clone().find(|name| loading.finder.nearest(source.path, name).path.exists());
        return found.or(names.next()).map_or(Ok(None), |name| maps::load(loading, source, name, 0..0));
    }
    let name = names.next().unwrap_or(&texture.element.name);
    if !Image::recognizes(&texture.content) {
        loading.warn(source, maps::unknown_format(name));
        return Ok(None);
    }
    let image = loading.images([()], |_, ()| Ok(texture.content.to_vec())).remove(0);
    image.map(Some).map_err(|error| error.context(format_args!("the embedded texture `{}`", shortened(name))))
}
