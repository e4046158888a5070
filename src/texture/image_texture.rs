//! Textures from image files.

use std::sync::Arc;

use super::{AttributeFinder, AttributeRef, Purpose, Texture, TextureRef};
use crate::diagnostic::Result;
use crate::image::{Image, Levels8};
use crate::math::{Surface8, Vec2, Vec3, cross, dot, map3, pow, splat3};
use crate::params::rule::positive;
use crate::params::{Param, Resolver, Value};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat, to_float, to_index, u32x8};

/// Images with no longer side get no mipmap. They fit in the cache, and are often palettes of unrelated colours.
const SMALL: u32 = 32;

crate::choice! {
    /// How a point between texels is coloured.
    pub enum Lookup {
        /// By the texel that it lies in.
        Nearest = "nearest",
        /// By blending the four nearest.
        Bilinear = "bilinear",
    }
}

crate::choice! {
    /// What coordinates outside 0..1 see.
    pub enum Wrap {
        /// The image again.
        Repeat = "repeat",
        /// The image again, with no blending across its edges.
        Tile = "tile",
        /// The image, flipped each time.
        Mirror = "mirror",
        /// The nearest edge.
        Clamp = "clamp",
    }
}

crate::choice! {
    /// Where an image's texels lie in texture space.
    pub enum TexelGrid {
        /// Each fills a square, and has its pure colour in the middle.
        Centers = "centers",
        /// Each fills a square, and has its pure colour at the top left.
        TopLeft = "top_left",
        /// The first is at 0 and the last at 1.
        Corners = "corners",
    }
}

impl Param for Arc<Image> {
    fn kind() -> String {
        "image file".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value)
    }
}

crate::element! {
    /// An image, laid out by texture coordinates with v = 0 at its top.
    pub struct ImageTexture {
        /// A PNG, JPEG, WebP, KTX2, PPM, TGA, BMP, HDR, PFM or EXR file. Without one the texture is white.
        pub file: Option<Arc<Image>> = None,
        /// Whether its levels are sRGB colours. Normals, heights, roughness and other numbers are always read as they are.
        pub srgb: bool = true,
        /// Raises the values to this power, except in a bump map.
        pub gamma: f32 = 1.0 => positive,
        /// Multiplies the values.
        pub scale: Vec3 = Vec3::one(),
        /// Is then added to them.
        pub offset: Vec3 = Vec3::zero(),
        /// How a point between texels is coloured.
        pub lookup: Lookup = Lookup::Bilinear,
        /// Reads a smaller copy of the image where a ray's cone covers many texels. Cutouts and bump maps never do.
        pub mipmaps: bool = true,
        /// An attribute whose first two numbers stand in for a mesh's texture coordinates.
        pub coordinates: Option<AttributeRef> = None,
        /// What u and v outside 0..1 see.
        pub wrap: [Wrap; 2] = [Wrap::Repeat; 2],
        /// Where the texels lie.
        pub grid: TexelGrid = TexelGrid::Centers,
        /// Two rows that map `[u, v, 1]` to the coordinates to look up.
        pub mapping: [Vec3; 2] = [Vec3::unit_x(), Vec3::unit_y()],
        /// Gives the mean of the colour channels as the alpha. A cutout does so anyway if the image is opaque.
        pub grey_alpha: bool = false,
        /// Gives the alpha as a grey, in place of the colour.
        pub alpha_as_color: bool = false,
        /// As a bump map, takes the step from one texel to the next as the slope per unit of u or v.
        pub texel_slopes: bool = false,
    }
}

impl ImageTexture {
    /// An sRGB or HDR image that repeats.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        Self { file: Some(image.into()), ..Self::default() }
    }

    /// Along one axis: the texel at or before a coordinate, the next one, and the way between them.
    #[inline(always)]
    fn span(&self, axis: usize, coordinate: f32x8, side: u32x8, blend: bool) -> ([u32x8; 2], f32x8) {
        let (wrap, one, side) = (self.wrap[axis], splat(1.0), to_float(side));
        let last = side - one;
        let unit = match wrap {
            // Exactly 1 is the far edge of the image, not the near edge of its next copy.
            Wrap::Repeat | Wrap::Tile => coordinate.equals(1.0).select(one, coordinate - coordinate.floor()),
            Wrap::Mirror => one - (coordinate - (coordinate * 0.5).floor() * 2.0 - 1.0).abs(),
            Wrap::Clamp => clamp(coordinate, 0.0, 1.0),
        };
        let place = match self.grid {
            TexelGrid::Centers if blend => unit * side - 0.5,
            TexelGrid::Centers | TexelGrid::TopLeft => unit * side,
            TexelGrid::Corners => unit * last,
        };
        let whole = place.floor();
        let [mut first, mut second] = [whole, whole + 1.0];
        if wrap == Wrap::Repeat && blend {
            (first, second) = (first.lt(0.0).select(last, first), second.le(last).keep(second));
        }
        let index = |place: f32x8| to_index(place.fast_min(last), crate::image::MAX_SIDE);
        ([index(first), index(second)], place - whole)
    }

    #[inline(always)]
    fn spans(&self, image: &Levels8, uv: Vec2x8, blend: bool) -> [([u32x8; 2], f32x8); 2] {
        let along = |axis: usize| {
            let row = self.mapping[axis];
            self.span(axis, uv.x.mul_add(splat(row.x), uv.y * row.y + row.z), image.size[axis], blend)
        };
        [along(0), along(1)]
    }

    /// The same texture, ready to read its `coordinates`.
    pub(crate) fn with_links(&self, finder: &AttributeFinder) -> Result<Self> {
        Ok(Self { coordinates: self.coordinates.as_ref().map(|own| own.linked(finder)).transpose()?, ..self.clone() })
    }

    /// Whether it ever reads a smaller level of its image.
    pub(crate) fn has_mipmap(&self) -> bool {
        let is_large = |image: &Arc<Image>| image.size().iter().any(|&side| side > SMALL);
        self.mipmaps && self.grid == TexelGrid::Centers && self.file.as_ref().is_some_and(is_large)
    }

    /// The colour and alpha at texture coordinates, from the image at its full size.
    #[inline]
    pub fn at(&self, uv: Vec2x8) -> (Vec3x8, f32x8) {
        self.filtered(uv, None)
    }

    /// The colour and alpha at the points of `surface` that are `on`.
    #[inline]
    pub fn on(&self, surface: &Surface8, on: Mask8) -> (Vec3x8, f32x8) {
        let (uv, uv_area) = self.place(surface, on);
        // The cone's section with the surface (Akenine-Möller et al., "Texture Level of Detail Strategies for Real-Time
        // Ray Tracing", 2019).
        let section = || {
            let (width, slant) = (surface.arrival.footprint, dot(surface.face_normal, surface.to_viewer).abs());
            on.keep(width * width * uv_area / (surface.areas[0] * slant.fast_max(splat(0.05))))
        };
        self.filtered(uv, self.has_mipmap().then(section))
    }

    /// The points' texture coordinates, and twice their triangles' area in those.
    #[inline(always)]
    fn place(&self, surface: &Surface8, on: Mask8) -> (Vec2x8, f32x8) {
        let Some(attribute) = &self.coordinates else { return (on.keep(surface.uv), surface.areas[1]) };
        let [a, b, c] = attribute.corners(surface, on).map(|corner| corner.xy());
        let uv = a + (b - a) * surface.weights.x + (c - a) * surface.weights.y;
        (on.keep(uv), (b - a).wedge(c - a).xy.abs())
    }

    /// `area` is what each lookup stands for, in texture coordinates.
    #[inline(never)]
    fn filtered(&self, uv: Vec2x8, area: Option<f32x8>) -> (Vec3x8, f32x8) {
        let Some(image) = &self.file else { return (splat3(self.scale + self.offset), splat(1.0)) };
        let ([first, second], [width, height]) = (self.mapping, image.size().map(|side| side as f32));
        let image = &match area {
            Some(area) => image.levels(area * (first.xy().wedge(second.xy()).xy.abs() * width * height), self.srgb),
            None => image.finest(self.srgb),
        };
        let blend = self.lookup == Lookup::Bilinear;
        let [(x, across), (y, down)] = self.spans(image, uv, blend);
        let mut texel = image.texels(x[0], y[0]);
        if blend {
            let mix = |mut from: (Vec3x8, f32x8), to, share: f32x8| {
                from.zip(&to, &mut |from, to| *from = (to - *from).mul_add(share, *from));
                from
            };
            let lower = mix(image.texels(x[0], y[1]), image.texels(x[1], y[1]), across);
            texel = mix(mix(texel, image.texels(x[1], y[0]), across), lower, down);
        }
        if self.alpha_as_color {
            texel.0 = Vec3x8::broadcast(texel.1);
        }
        let color = if self.gamma == 1.0 { texel.0 } else { map3(texel.0, |part| pow(part, splat(self.gamma))) };
        (color.mul_add(splat3(self.scale), splat3(self.offset)), texel.1)
    }
}

impl Texture for ImageTexture {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        self.on(surface, on).0
    }

    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        let (color, alpha) = self.on(surface, on);
        if self.grey_alpha { (color.x + color.y + color.z) / 3.0 } else { alpha }
    }

    fn needs_uvs(&self) -> bool {
        self.file.is_some() && self.coordinates.is_none()
    }

    fn adapted(&self, purpose: Purpose) -> Option<TextureRef> {
        let is_grey_mask = purpose == Purpose::Opacity && !self.file.as_ref()?.has_alpha();
        let grey_alpha = self.grey_alpha || is_grey_mask;
        (purpose != Purpose::Color).then(|| Arc::new(Self { srgb: false, grey_alpha, ..self.clone() }) as _)
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        self.coordinates.as_ref().map(|_| Ok(Arc::new(self.with_links(finder)?) as _)).transpose()
    }

    fn gradient(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let Some(image) = &self.file else { return Vec3x8::ZERO };
        let [(x, _), (y, _)] = self.spans(&image.finest(self.srgb), self.place(surface, on).0, false);
        let height = |x, y| dot(image.texels(x, y, self.srgb).0, splat3(self.scale / 3.0));
        let rates = if self.texel_slopes { Vec2::one() } else { image.size().map(|side| side as f32).into() };
        let here = height(x[0], y[0]);
        let steps = [(height(x[1], y[0]) - here) * rates.x, (height(x[0], y[1]) - here) * rates.y];
        let slope = |axis: usize| steps[0] * self.mapping[0][axis] + steps[1] * self.mapping[1][axis];
        // The directions in which u alone and v alone grow are perpendicular to the other's tangent.
        let (normal, [along_u, along_v]) = (surface.normal, surface.tangents);
        (cross(along_v, normal) * slope(0) + cross(normal, along_u) * slope(1)) / dot(cross(along_u, along_v), normal)
    }
}
