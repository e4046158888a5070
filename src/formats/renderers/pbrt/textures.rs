//! Textures, and the parameters that may name one, into paints.

use std::sync::Arc;

use super::arguments::Arguments;
use super::builder::Builder;
use super::outline::unknown;
use super::syntax::Parameter;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::look::{MAX_NESTING, nested_too_deep};
use crate::formats::renderers::paints::{compound, mix, product};
use crate::formats::renderers::texts::span;
use crate::math::{Transform, Vec3};
use crate::texture::{
    Checker, Facing, Figure, Fractal, Grain, Grey, ImageTexture, Lookup, Paint, Pattern, Projected, Projection, Space,
    Wrap,
};

/// A texture's type, and how many textures name each other on the way to it.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    is_number: bool,
    depth: u32,
}

pub(super) const NUMBER: Wanted = Wanted { is_number: true, depth: 0 };
pub(super) const COLOR: Wanted = Wanted { is_number: false, depth: 0 };

/// How a flat texture is laid out.
struct Mapping {
    /// The rows that map raypack's `[u, v, 1]` to pbrt's s and t, which grows up an image.
    rows: [Vec3; 2],
    projection: Option<Projected>,
}

impl Mapping {
    fn read(own: &Arguments, to_texture: Transform) -> Result<Self> {
        use Projection::{Cylindrical, Planar, Spherical};
        let choices = [
            ("uv", None),
            ("planar", Some(Planar)),
            ("cylindrical", Some(Cylindrical)),
            ("spherical", Some(Spherical)),
        ];
        let (projection, [du, dv]) =
            (own.choice("mapping", &choices)?, [own.float_or("udelta", 0.0)?, own.float_or("vdelta", 0.0)?]);
        let ([su, sv], mut matrix) = ([own.float_or("uscale", 1.0)?, own.float_or("vscale", 1.0)?], to_texture);
        let [s, t] = [own.vector("v1", Vec3::unit_x())?, own.vector("v2", Vec3::unit_y())?];
        if projection == Some(Planar) {
            matrix = Transform::from_rows([[s.x, s.y, s.z, du], [t.x, t.y, t.z, dv], [0.0; 4]]) * to_texture;
        }
        let rows = if projection.is_some() {
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
        } else {
            [[su, 0.0, du], [0.0, -sv, sv + dv]]
        };
        let projection = projection.map(|projection| Projected { texture: None, matrix: matrix.rows(), projection });
        Ok(Self { rows: rows.map(Vec3::from), projection })
    }

    fn lay_out(&self, paint: Paint) -> Result<Paint> {
        let Some(projection) = self.projection.clone() else { return Ok(paint) };
        Ok(Paint { color: paint.color, ..compound(Projected { texture: paint.texture, ..projection })? })
    }

    fn pattern(&self, figure: Figure, mapping: [Vec3; 2]) -> Result<Paint> {
        self.lay_out(Paint::textured(Pattern { figure, mapping }))
    }
}

fn solid(texture: impl crate::texture::Texture, to_texture: Transform) -> Result<Paint> {
    compound(Projected { texture: Some(Arc::new(texture)), matrix: to_texture.rows(), ..Projected::default() })
}

impl<'a> Builder<'a, '_, '_, '_> {
    pub fn paint(&mut self, own: &Arguments<'a>, name: &'static str, default: f32, wanted: Wanted) -> Result<Paint> {
        own.given.get(name).map_or(Ok(default.into()), |given| self.paint_of(own, given, wanted))
    }

    pub fn paint_of(&mut self, own: &Arguments, given: &Parameter<'a>, wanted: Wanted) -> Result<Paint> {
        match given.kind {
            "texture" => self.texture(given.text()?, wanted),
            "float" | "integer" => given.array().map(|[number]| number.into()),
            _ if wanted.is_number => Err(given.expected("a `float` or a `texture`")),
            "rgb" | "color" => match Vec3::from(given.array::<3>()?) {
                color if color.component_min() < 0.0 => Err(given.expected("0 or more")),
                color => Ok(own.space.to_srgb(true)(color).into()),
            },
            _ => Ok(self
                .spectrum(given)?
                .ok_or_else(|| given.expected("a colour, a spectrum or a texture"))?
                .surface()
                .into()),
        }
    }

    fn texture(&mut self, name: &'a str, Wanted { is_number, depth }: Wanted) -> Result<Paint> {
        let all = &self.outline.textures;
        // A number serves as a grey.
        let found = all.get_key_value(&(is_number, name)).or(all.get_key_value(&(true, name)));
        let (&key, stated) = found.ok_or_else(|| {
            let what = if is_number { "float texture" } else { "texture" };
            unknown(what, name, all.keys().filter(|key| key.0 || !is_number).map(|key| &key.1))
        })?;
        if depth > MAX_NESTING {
            return Err(nested_too_deep().or_at(span(name)));
        }
        if !self.paints.contains_key(&key) {
            let own = stated.arguments("texture");
            let paint = self.make_texture(&own, stated.transforms[0], Wanted { is_number: key.0, depth: depth + 1 });
            self.paints.insert(key, own.close(paint)?);
        }
        Ok(self.paints[&key].clone())
    }

    fn make_texture(&mut self, own: &Arguments<'a>, to_world: Transform, wanted: Wanted) -> Result<Paint> {
        let (number, to_texture) = (Wanted { is_number: true, ..wanted }, to_world.inverse().unwrap_or_default());
        let mapping = || Mapping::read(own, to_texture);
        let mut part = |name, default| self.paint(own, name, default, wanted);
        match own.kind {
            "imagemap" => self.image_map(own, &mapping()?, wanted.is_number),
            "constant" => part("value", 1.0),
            "scale" => product(part("tex", 1.0)?, self.paint(own, "scale", 1.0, number)?),
            "mix" => mix(part("tex1", 0.0)?, part("tex2", 1.0)?, self.paint(own, "amount", 0.5, number)?),
            "directionmix" => {
                let facing = compound(Facing { direction: to_world.vector(own.vector("dir", Vec3::unit_y())?) })?;
                mix(part("tex2", 1.0)?, part("tex1", 0.0)?, facing)
            }
            "checkerboard" => {
                let is_odd = match own.whole("dimension", 2)? {
                    2 => mapping().and_then(|own| own.pattern(Figure::Squares, own.rows))?,
                    3 => solid(Checker { even: Vec3::zero(), odd: Vec3::one(), ..Checker::default() }, to_texture)?,
                    _ => return Err(Error::at(own.at_name("dimension"), "expected a `dimension` of 2 or 3")),
                };
                mix(part("tex1", 1.0)?, part("tex2", 0.0)?, is_odd)
            }
            "dots" => mix(
                part("outside", 0.0)?,
                part("inside", 1.0)?,
                mapping().and_then(|own| own.pattern(Figure::Dots, own.rows))?,
            ),
            "bilerp" => {
                let mapping = mapping()?;
                let [s, t] = mapping.rows.map(|row| mapping.pattern(Figure::Ramp, [row; 2]));
                let (s, t) = (s?, t?);
                mix(
                    mix(part("v00", 0.0)?, part("v01", 1.0)?, t.clone())?,
                    mix(part("v10", 0.0)?, part("v11", 1.0)?, t)?,
                    s,
                )
            }
            "fbm" | "wrinkled" | "windy" | "marble" => {
                let (grain, octaves) = match own.kind {
                    "fbm" => (Grain::Clouds, 8),
                    "wrinkled" => (Grain::Turbulence, 8),
                    "windy" => (Grain::Waves, 6),
                    _ => (Grain::Marble, 8),
                };
                let (octaves, gain) = (own.whole("octaves", octaves)?.min(32), own.float_or("roughness", 0.5)?);
                let (scale, variation) = (own.float_or("scale", 1.0)?, own.float_or("variation", 0.2)?);
                solid(Fractal { grain, octaves, gain, scale, variation, space: Space::World }, to_texture)
            }
            _ => Err(own.unknown(
                "texture",
                "imagemap constant scale mix directionmix checkerboard dots bilerp fbm wrinkled windy marble",
                "ptex",
            )),
        }
    }

    fn image_map(&mut self, own: &Arguments<'a>, mapping: &Mapping, is_number: bool) -> Result<Paint> {
        own.given.skip("maxanisotropy");
        let name = own.text("filename")?.ok_or_else(|| Error::new("expected `imagemap` to have a `filename`"))?;
        let image = self.image(name)?;
        // Only a PNG file's levels can be other than sRGB's.
        let encoding = own.text("encoding")?.filter(|_| name.to_lowercase().ends_with(".png")).unwrap_or("sRGB");
        let gamma = match encoding.strip_prefix("gamma").map(|gamma| gamma.trim().parse()) {
            Some(Ok(gamma @ 0.01..100.0)) => gamma,
            None if matches!(encoding, "sRGB" | "linear") => 1.0,
            _ => return Err(Error::unknown(span(encoding), "encoding", encoding, ["sRGB", "linear", "gamma 2.2"])),
        };
        let wraps = [
            ("repeat", Some(Wrap::Repeat)),
            ("clamp", Some(Wrap::Clamp)),
            ("black", None),
            ("octahedralsphere", Some(Wrap::Clamp)),
        ];
        let filters = [
            ("bilinear", Lookup::Bilinear),
            ("trilinear", Lookup::Bilinear),
            ("ewa", Lookup::Bilinear),
            ("point", Lookup::Nearest),
        ];
        let (wrap, lookup, has_alpha) =
            (own.choice("wrap", &wraps)?, own.choice("filter", &filters)?, is_number && image.has_alpha());
        let (srgb, rows) = (encoding == "sRGB", [mapping.rows[0], Vec3::unit_z() - mapping.rows[1]]);
        // pbrt decodes a PNG's alpha as it does its colours, and a power is close to sRGB's curve.
        let gamma = if has_alpha && srgb && !image.is_radiance() { 2.2 } else { gamma };
        let stored = if has_alpha { None } else { image.premultiplied() };
        let texture = ImageTexture {
            srgb,
            gamma,
            alpha_as_color: has_alpha,
            lookup,
            wrap: [wrap.unwrap_or(Wrap::Clamp); 2],
            mapping: rows,
            ..ImageTexture::new(stored.map_or(image, std::sync::Arc::new))
        };
        let mut paint = Paint::textured(texture);
        if is_number {
            paint = Paint::textured(Grey { texture: paint.texture, ..Grey::default() });
        }
        if wrap.is_none() {
            paint = product(paint, Paint::textured(Pattern { figure: Figure::Tile, mapping: rows }))?;
        }
        paint = mapping.lay_out(paint)?.scaled(own.float_or("scale", 1.0)?);
        if own.flag("invert", false)? { mix(1.0.into(), 0.0.into(), paint) } else { Ok(paint) }
    }
}
