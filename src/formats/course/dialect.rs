//! The two conventions that changed over the years without any file saying so.

use super::tree::{Syntax, Tree};
use crate::diagnostic::Result;
use crate::image::Rounding;
use crate::math::Vec3;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// Whether a material with a mirror colour but no `type` reflects.
    pub untyped_mirrors: bool,
    pub rounding: Rounding,
}

impl Dialect {
    pub fn of(tree: &Tree, syntax: Syntax) -> Result<Self> {
        let has = |name| tree.named(name).next().is_some();
        let typed = tree.root().section("Materials").any(|material| material.get("type").is_some());
        let writes_ppm = tree.named("Camera").filter_map(|camera| camera.get("ImageName")).any(|name| {
            name.text().rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("ppm"))
        });
        let is_recent = syntax == Syntax::Json || has("TextureMap") || has("shadingMode");
        let untyped_mirrors = !typed && (writes_ppm || has("Transparency") || !is_recent);

        // Only the introductory course rounds, and only since it gave mirrors a `type` and dropped `Texture`.
        let mut is_old = has("Texture");
        for mirror in tree.named("MirrorReflectance").filter(|_| untyped_mirrors) {
            is_old |= mirror.value::<Vec3>()? != Vec3::zero();
        }
        Ok(Self { untyped_mirrors, rounding: if writes_ppm && !is_old { Rounding::Nearest } else { Rounding::Down } })
    }
}
