//! Colours, spectra and textures into paints.

use std::sync::Arc;

use super::document::{Data, Property, Spectrum};
use super::properties::Properties;
use super::reader::Reader;
use super::transforms::numbers;
use crate::diagnostic::{Error, Result, Source};
use crate::formats::renderers::look::{MAX_NESTING, nested_too_deep};
use crate::formats::renderers::paints::{grey, mix, product, share};
use crate::math::{Transform, Vec3};
use crate::spectrum::{self, LUMINANCE, Measured};
use crate::texture::{AttributeRef, AttributeTexture, Figure, ImageTexture, Lookup, Paint, Pattern, Wrap};

/// What a spectrum is of, which decides its colour.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Surface,
    Light,
    /// A part of a complex refractive index.
    Index,
}

fn color_of(measured: &Measured, usage: Use) -> Vec3 {
    let at = |wavelength| measured.at(wavelength);
    let color = match usage {
        Use::Surface => spectrum::of_surface(at).min_by_component(Vec3::one()),
        Use::Light => spectrum::of_light(at),
        Use::Index => spectrum::of_surface(at),
    };
    color.max_by_component(Vec3::zero())
}

/// The rows that map `[u, v, 1]` to a texture's coordinates.
fn mapping(own: &Properties) -> Result<[Vec3; 2]> {
    let mut to_uv = own.transform("to_uv")?;
    if own.plugin.is_old {
        let both = own.float_or("uvscale", 1.0)?;
        let scale = Transform::scaling([own.float_or("uscale", both)?, own.float_or("vscale", both)?, 1.0]);
        to_uv = to_uv.then(scale).then(Transform::translation([
            own.float_or("uoffset", 0.0)?,
            own.float_or("voffset", 0.0)?,
            0.0,
        ]));
    }
    Ok([0, 1].map(|row| to_uv.rows()[row]).map(|[u, v, _, offset]| Vec3::new(u, v, offset)))
}

impl<'a> Reader<'a, '_, '_> {
    pub fn paint(&mut self, own: &Properties<'a>, name: &'static str, default: f32, usage: Use) -> Result<Paint> {
        let Some(given) = own.given.get(name) else { return Ok(default.into()) };
        let paint = self.paint_of(given, usage, 0)?;
        if paint.color.component_min() < 0.0 { Err(given.expected("0 or more")) } else { Ok(paint) }
    }

    /// A colour that may not vary over a surface.
    pub fn color(&mut self, own: &Properties<'a>, name: &'static str, default: f32, usage: Use) -> Result<Vec3> {
        match self.paint(own, name, default, usage)? {
            Paint { color, texture: None } => Ok(color),
            _ => Err(Error::at(own.at_name(name), format!("expected `{name}` to be a colour, and not a texture"))),
        }
    }

    /// A share of light.
    pub fn share(&mut self, own: &Properties<'a>, name: &'static str, default: f32) -> Result<Paint> {
        let paint = self.paint(own, name, default, Use::Surface)?;
        if paint.texture.is_none() && paint.color.component_max() > 1.0 + 1e-4 {
            self.warn(
                own.at_name(name),
                format!("`{name}` is held to 1, since a surface cannot return more light than it gets"),
            );
        }
        Ok(share(paint))
    }

    /// One number, which is a colour's luminance.
    pub fn number(&mut self, own: &Properties<'a>, name: &'static str, default: f32) -> Result<Paint> {
        grey(self.paint(own, name, default, Use::Surface)?, LUMINANCE).map_err(|error| error.or_at(own.at_name(name)))
    }

    pub fn paint_of(&mut self, given: &'a Property, usage: Use, depth: u32) -> Result<Paint> {
        let paint = match &given.data {
            Data::Number(grey) => Ok((*grey as f32).into()),
            Data::Rgb(color) => Ok((*color).into()),
            // An even spectrum is a little redder than sRGB's white.
            Data::Spectrum(Spectrum::Uniform(level)) if usage == Use::Light => {
                Ok(spectrum::of_light(|_| *level).into())
            }
            Data::Spectrum(Spectrum::Uniform(level)) => Ok((*level).into()),
            Data::Spectrum(Spectrum::Pairs(pairs)) => Measured::new(pairs).map(|own| color_of(&own, usage).into()),
            Data::Spectrum(Spectrum::File(name)) => {
                let path = self.find(name, given.at.clone());
                let measured =
                    self.loading.read(&path).and_then(|bytes| Measured::read(&Source::decode(&path, &bytes)));
                measured.map(|own| color_of(&own, usage).into())
            }
            Data::Plugin(_) if depth > MAX_NESTING => Err(nested_too_deep()),
            &Data::Plugin(number) if let Some(known) = self.paints.get(&number) => Ok(known.clone()),
            &Data::Plugin(number) if matches!(self.document.plugins[number].class, "texture" | "spectrum") => {
                let own = self.document.properties(number);
                let paint = self.texture(&own, usage, depth + 1).and_then(|paint| self.close(&own).map(|()| paint));
                let paint = paint.map_err(|error| error.or_at(own.at()))?;
                self.paints.extend(paint.texture.is_some().then(|| (number, paint.clone())));
                Ok(paint)
            }
            _ => Err(given.expected("a number, a colour, a spectrum or a texture")),
        };
        paint.map_err(|error| error.or_at(given.at.clone()))
    }

    fn texture(&mut self, own: &Properties<'a>, usage: Use, depth: u32) -> Result<Paint> {
        let mut part = |name, default: f32| {
            own.given.get(name).map_or(Ok(default.into()), |given| self.paint_of(given, usage, depth))
        };
        let list = |name| numbers(own.text(name)?.unwrap_or_default()).map_err(|error| error.or_at(own.at_name(name)));
        let pairs = |wavelengths: Vec<f32>, values: Vec<f32>| {
            let all: Vec<_> = wavelengths.iter().zip(&values).flat_map(|(at, value)| [*at, *value]).collect();
            let all = if wavelengths.len() == values.len() { &all[..] } else { &[] };
            Measured::new(all).map(|own| color_of(&own, usage).into())
        };
        match own.kind() {
            "bitmap" => self.bitmap(own),
            "checkerboard" => {
                let squares = Pattern { figure: Figure::Squares, mapping: mapping(own)?.map(|row| row * 2.0) };
                mix(part("color0", 0.4)?, part("color1", 0.2)?, Paint::textured(squares))
            }
            "mesh_attribute" => {
                let name = own.text("name")?.ok_or_else(|| Error::new("expected `mesh_attribute` to have a `name`"))?;
                self.read_attributes.push((name, own.at_name("name")));
                let texture = AttributeTexture { name: AttributeRef::new(name), ..AttributeTexture::default() };
                Ok(Paint::textured(texture).scaled(own.float_or("scale", 1.0)?))
            }
            "scale" => {
                let factor = part("scale", 1.0)?;
                let inner =
                    own.plugins("texture").into_iter().find(|inner| inner.name != "scale").or(own.given.get("value"));
                product(inner.map_or(Ok(1.0.into()), |inner| self.paint_of(inner, usage, depth))?, factor)
            }
            "uniform" | "rawconstant" => {
                own.given.skip("wavelength_min wavelength_max");
                own.vector("value").ok().flatten().map_or_else(|| part("value", 1.0), |color| Ok(color.into()))
            }
            "srgb" | "d65" => {
                own.given.skip("unbounded");
                let color = part("color", 1.0)?;
                let inner = own.plugins("texture").pop().map_or(Ok(color), |inner| self.paint_of(inner, usage, depth));
                Ok(inner?.scaled(own.float_or("scale", 1.0)?))
            }
            "blackbody" => {
                own.given.skip("wavelength_min wavelength_max");
                let kelvin = own.float("temperature")?.filter(|kelvin| *kelvin > 0.0);
                let kelvin =
                    kelvin.ok_or_else(|| Error::new("expected `blackbody` to have a `temperature` above 0"))?;
                Ok(spectrum::blackbody(kelvin).max_by_component(Vec3::zero()).into())
            }
            "irregular" => pairs(list("wavelengths")?, list("values")?),
            "regular" => {
                let (first, last, values) =
                    (own.float_or("wavelength_min", 360.0)?, own.float_or("wavelength_max", 830.0)?, list("values")?);
                pairs(
                    (0..values.len())
                        .map(|at| first + (last - first) * at as f32 / (values.len() - 1).max(1) as f32)
                        .collect(),
                    values,
                )
            }
            _ => Err(own.unknown(
                "bitmap checkerboard mesh_attribute scale uniform srgb d65 blackbody regular irregular",
                "volume gridtexture wireframe curvature vertexcolors",
            )),
        }
    }

    fn bitmap(&mut self, own: &Properties) -> Result<Paint> {
        const WRAPS: [(&str, Wrap); 3] = [("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror), ("clamp", Wrap::Clamp)];
        const FILTERS: [(&str, Lookup); 4] = [
            ("bilinear", Lookup::Bilinear),
            ("nearest", Lookup::Nearest),
            ("trilinear", Lookup::Bilinear),
            ("ewa", Lookup::Bilinear),
        ];
        own.given.skip("accel format max_anisotropy cache");
        let (path, at) = self.file(own)?;
        let image = self.loading.image(&path).map_err(|error| error.or_at(at))?;
        let wrap = |name| own.choice(if own.given.get(name).is_some() { name } else { "wrap_mode" }, &WRAPS);
        // Mitsuba 0.6 has 0 for the file's own curve, and -1 for sRGB's.
        let gamma = own.float("gamma")?.filter(|gamma| *gamma > 0.0);
        let (srgb, lookup) = (!own.flag("raw", false)? && gamma.is_none(), own.choice("filter_type", &FILTERS)?);
        let (wrap, mapping) = ([wrap("wrap_mode_u")?, wrap("wrap_mode_v")?], mapping(own)?);
        let channel =
            own.choice("channel", &[("", None), ("r", Some(0)), ("g", Some(1)), ("b", Some(2)), ("a", Some(3))])?;
        let alpha_as_color = channel == Some(3);
        let stored = if alpha_as_color { None } else { image.premultiplied() };
        let paint = Paint::textured(ImageTexture {
            srgb,
            gamma: gamma.unwrap_or(1.0),
            lookup,
            wrap,
            mapping,
            alpha_as_color,
            ..ImageTexture::new(stored.map_or(image, Arc::new))
        });
        match channel {
            Some(channel @ 0..3) => grey(paint, Transform::IDENTITY.linear.cols[channel]),
            _ => Ok(paint),
        }
    }
}
