//! The emitters that are no shapes into lights.

use super::properties::Properties;
use super::reader::Reader;
use super::textures::Use;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::texts::unsupported;
use crate::image::Layout;
use crate::light::{
    Daylight, DirectionalLight, EnvironmentMap, Panorama, PointLight, Sky, SolarTime, SpotEdge, SpotLight,
};
use crate::math::{Transform, Vec3};
use crate::params::Element;

/// From a sky with +y up and north along -z to Mitsuba 3's, which has +z up, north along -x and east along -y.
const Z_UP: Transform = Transform::from_axes(
    [Vec3::new(0.0, -1.0, 0.0), Vec3::new(0.0, 0.0, 1.0), Vec3::new(1.0, 0.0, 0.0)],
    Vec3::broadcast(0.0),
);

/// By default, a summer afternoon in Tokyo.
fn solar_time(own: &Properties) -> Result<SolarTime> {
    let number = |name, default| own.float_or(name, default).map(f64::from);
    let clock = number("hour", 15.0)? + number("minute", 0.0)? / 60.0 + number("second", 0.0)? / 3600.0;
    Ok(SolarTime {
        latitude: number("latitude", 35.6894)?,
        longitude: number("longitude", 139.6917)?,
        date: [own.integer("year", 2010)?, own.integer("month", 7)?, own.integer("day", 10)?],
        hours: clock - number("timezone", 9.0)?,
    })
}

impl<'a> Reader<'a, '_, '_> {
    /// Returns whether it is an environment.
    pub fn emitter(&mut self, own: &Properties<'a>) -> Result<bool> {
        self.light(own).and_then(|()| self.close(own)).map_err(|error| error.or_at(own.at()))?;
        Ok(!matches!(own.kind(), "point" | "spot" | "directional"))
    }

    fn spawn(&mut self, light: impl Element, transform: Transform) -> Result<()> {
        light.check_rules().map(|()| _ = self.loading.world.spawn((light, transform)))
    }

    fn light(&mut self, own: &Properties<'a>) -> Result<()> {
        own.given.skip("sampling_weight");
        let to_world = own.transform("to_world")?;
        let (origin, ahead, plain) = (to_world.translation, to_world.vector(Vec3::unit_z()), Transform::IDENTITY);
        match own.kind() {
            "point" => {
                let light = PointLight::new(
                    own.vector("position")?.unwrap_or(origin),
                    self.color(own, "intensity", 1.0, Use::Light)?,
                );
                self.spawn(light, plain)
            }
            "spot" if own.given.get("texture").is_some() => {
                Err(unsupported(own.at_name("texture"), "a spot light's `texture`"))
            }
            "spot" => {
                let (intensity, outer_angle) =
                    (self.color(own, "intensity", 1.0, Use::Light)?, own.float_or("cutoff_angle", 20.0)?);
                let inner_angle = own.float_or("beam_width", 0.75 * outer_angle)?;
                let cone = SpotLight {
                    inner_angle,
                    outer_angle,
                    edge: SpotEdge::Angle,
                    edge_power: 1.0,
                    ..SpotLight::default()
                };
                self.spawn(SpotLight { position: origin, direction: ahead, intensity, ..cone }, plain)
            }
            "directional" => {
                let (direction, irradiance) =
                    (own.vector("direction")?.unwrap_or(ahead), self.color(own, "irradiance", 1.0, Use::Light)?);
                self.spawn(DirectionalLight { direction, irradiance }, plain)
            }
            "constant" => {
                let radiance = self.color(own, "radiance", 1.0, Use::Light)?;
                self.spawn(Sky { top: radiance, bottom: radiance }, plain)
            }
            "envmap" => {
                own.given.skip("mis_compensation cache");
                let (path, at) = self.file(own)?;
                let image = self.loading.image(&path).map_err(|error| error.or_at(at))?;
                let file = Some(Panorama::laid_out(image, Layout::LatitudeLongitude, !own.plugin.is_old));
                // Its middle is seen along +z.
                let turn = to_world * Transform::rotation(Vec3::unit_y(), 180.0);
                self.spawn(EnvironmentMap { file, scale: Vec3::broadcast(own.float_or("scale", 1.0)?) }, turn)
            }
            "sunsky" | "sun" | "sky" => self.daylight(own, if own.plugin.is_old { to_world } else { to_world * Z_UP }),
            "area" => Err(Error::new("expected an `area` emitter to be inside a shape")),
            _ => Err(own.unknown(
                "area point spot directional constant envmap sunsky",
                "projector directionalarea collimated timed_sunsky",
            )),
        }
    }

    fn daylight(&mut self, own: &Properties<'a>, to_world: Transform) -> Result<()> {
        own.given.skip("complex_sun resolution");
        let (by_time, back) = (solar_time(own)?.sun(), to_world.inverse().unwrap_or_default());
        let strength = |name, other: &str| {
            if own.kind() == other { Ok(0.0) } else { own.float_or(name, own.float_or("scale", 1.0)?) }
        };
        let light = Daylight {
            strength: 1.0,
            sun: own.vector("sun_direction")?.map_or(by_time, |direction| back.vector(direction)),
            turbidity: own.float_or("turbidity", 3.0)?,
            ground_albedo: self.color(own, "albedo", if own.plugin.is_old { 0.15 } else { 0.3 }, Use::Surface)?,
            ground: false,
            sun_size: own
                .float_or("sun_aperture", Daylight::SUN_SIZE * own.float_or("sun_radius_scale", 1.0)?.max(0.1))?,
            sun_strength: strength("sun_scale", "sky")?,
            sky_strength: strength("sky_scale", "sun")?,
        };
        self.spawn(light, to_world)
    }
}
