//! Light sources and area lights.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use super::arguments::Arguments;
use super::builder::Builder;
use super::meshes::INVERSE_AREA;
use super::outline::Stated;
use super::spectra::ColorSpace;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::paints::product;
use crate::formats::renderers::texts::span;
use crate::image::{Image, Layout};
use crate::light::{
    DirectionalLight, Emissive, Environment, EnvironmentMap, Panorama, PointLight, Sky, SpotEdge, SpotLight,
};
use crate::math::{Transform, Vec3, luminance};
use crate::params::Element;
use crate::sampling::cosine_hemisphere;
use crate::simd::{Vec2x8, Vec3x8, f32x8, per_lane, splat};
use crate::texture::{AttributeRef, AttributeTexture, ImageTexture, Paint};

/// The mean luminance over a fine grid on the unit square.
fn mean_luminance(color: impl Fn(Vec2x8) -> Vec3x8) -> f32 {
    const SIDE: usize = 1024;
    let at = |step: usize| (step as f32 + 0.5) / SIDE as f32;
    let row = |y: usize| {
        let points = (0..SIDE).step_by(8).map(|x| Vec2x8::new(f32x8::new(per_lane(|lane| at(x + lane))), splat(at(y))));
        points.map(|point| luminance(color(point)).reduce_add()).sum::<f32>()
    };
    ((0..SIDE).map(row).sum::<f32>() / (SIDE * SIDE) as f32).max(1e-20)
}

/// If the parameter `name` says how much light there is: that, over how much there would be.
fn scale_to(own: &Arguments, name: &'static str, plain: impl FnOnce() -> f32) -> Result<f32> {
    Ok(own.float(name)?.filter(|wanted| *wanted > 0.0).map_or(1.0, |wanted| wanted / plain()))
}

impl<'a> Builder<'a, '_, '_, '_> {
    /// A light's colour, with its `scale` and the film's exposure.
    fn radiance(&mut self, own: &Arguments<'a>, name: &'static str) -> Result<Vec3> {
        let rgb = |color: Vec3| own.space.to_srgb(false)(color);
        let color = match own.given.get(name) {
            None => rgb(Vec3::one()),
            Some(given) if let Some(spectrum) = self.spectrum(given)? => spectrum.light(),
            Some(given) if given.array::<3>()?.iter().all(|part| *part >= 0.0) => rgb(given.array::<3>()?.into()),
            Some(given) => return Err(given.expected("0 or more")),
        };
        Ok(color * self.exposure * own.amount("scale", 1.0)?)
    }

    pub fn light(&mut self, stated: &Stated<'a>) -> Result<()> {
        let own = stated.arguments("light");
        own.close(self.source(&own, stated.transforms[0]))
    }

    fn spawn(&mut self, light: impl Element, transform: Transform) -> Result<()> {
        light.check_rules().map(|()| _ = self.loading.world.spawn((light, transform)))
    }

    fn source(&mut self, own: &Arguments<'a>, to_world: Transform) -> Result<()> {
        let from = || own.vector("from", Vec3::zero());
        let ahead = || Ok::<_, Error>(own.vector("to", Vec3::unit_z())? - from()?);
        match own.kind {
            "point" => {
                let intensity = self.radiance(own, "I")? * scale_to(own, "power", || 4.0 * PI)?;
                self.spawn(PointLight::new(from()?, intensity), to_world)
            }
            "spot" => {
                let outer_angle = own.amount("coneangle", 30.0)?;
                let inner_angle = (outer_angle - own.amount("conedeltaangle", 5.0)?).max(0.0);
                let solid_angle =
                    || TAU * (1.0 - (inner_angle.to_radians().cos() + outer_angle.to_radians().cos()) / 2.0);
                let intensity = self.radiance(own, "I")? * scale_to(own, "power", solid_angle)?;
                let cone = SpotLight {
                    inner_angle,
                    outer_angle,
                    edge: SpotEdge::Smooth,
                    edge_power: 1.0,
                    ..SpotLight::default()
                };
                self.spawn(SpotLight { position: from()?, direction: ahead()?, intensity, ..cone }, to_world)
            }
            "distant" => {
                let irradiance = self.radiance(own, "L")? * scale_to(own, "illuminance", || 1.0)?;
                self.spawn(DirectionalLight { direction: ahead()?, irradiance }, to_world)
            }
            "infinite" => self.infinite(own, to_world),
            _ => Err(own.unknown("light", "point spot distant infinite", "goniometric projection")),
        }
    }

    fn infinite(&mut self, own: &Arguments<'a>, to_world: Transform) -> Result<()> {
        let scale = self.radiance(own, "L")?;
        if own.given.get("portal").is_some() {
            self.warn(own.at_name("portal"), "the light also comes in where its `portal` is not");
            // A room has the same sky once for each window.
            let sky = (own.text("filename")?, scale, to_world);
            if self.portal_skies.contains(&sky) {
                own.given.skip("illuminance");
                return Ok(());
            }
            self.portal_skies.push(sky);
        }
        let Some(name) = own.text("filename")?.filter(|name| !name.is_empty()) else {
            let radiance = scale * scale_to(own, "illuminance", || PI)?;
            return self.spawn(Sky { top: radiance, bottom: radiance }, Transform::IDENTITY);
        };
        let image = self.in_srgb(name)?;
        if let [width, height] = image.size()
            && width != height
        {
            let error =
                Error::at(span(name), format!("expected a square equal-area map, found one of {width} x {height}"));
            return Err(error.help("convert a latitude-longitude map with pbrt-v4's `imgtool makeequiarea`"));
        }
        let map =
            EnvironmentMap { file: Some(Panorama::laid_out(image, Layout::EqualArea, false)), scale: Vec3::one() };
        let illuminance = || PI * mean_luminance(|random| map.radiance(-cosine_hemisphere(random)));
        let scale = scale * scale_to(own, "illuminance", illuminance)?;
        // Its middle is seen along +z, and +y is down the image.
        self.spawn(EnvironmentMap { scale, ..map }, to_world * Transform::rotation(Vec3::unit_x(), 180.0))
    }

    /// The skies that pbrt's tools make are in ACES.
    fn in_srgb(&mut self, name: &str) -> Result<Arc<Image>> {
        let (image, path) = (self.image(name)?, self.find(name));
        let space =
            if image.is_radiance() { ColorSpace::of_file(&self.loading.read(&path)?) } else { ColorSpace::SRGB };
        Ok(if space == ColorSpace::SRGB { image } else { Arc::new(image.recolored(space.to_srgb(false))) })
    }

    /// `area` is the shape's, unless it is a mesh.
    pub fn area_light(&mut self, own: &Arguments<'a>, area: Option<f32>) -> Result<Box<Emissive>> {
        if own.kind != "diffuse" {
            return Err(own.unknown("area light", "diffuse", ""));
        }
        let (two_sided, color) = (own.flag("twosided", false)?, self.radiance(own, "L")?);
        let image = own.text("filename")?.map(|name| self.in_srgb(name).map(ImageTexture::new)).transpose()?;
        let brightness = || image.as_ref().map_or(1.0, |image| mean_luminance(|uv| image.at(uv).0));
        let scale =
            scale_to(own, "power", || PI * area.unwrap_or(1.0) * if two_sided { 2.0 } else { 1.0 } * brightness())?;
        let mut radiance = Paint { color: color * scale, texture: image.map(|image| Arc::new(image) as _) };
        if area.is_none() && own.float_or("power", 0.0)? > 0.0 {
            let by_face = AttributeTexture { name: AttributeRef::new(INVERSE_AREA), ..AttributeTexture::default() };
            radiance = product(radiance, Paint::textured(by_face))?;
        }
        let emission = Emissive { radiance, two_sided, lamp: true };
        emission.check_rules().map(|()| Box::new(emission))
    }
}
