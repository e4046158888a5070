//! The camera, the film, the filter, the sampler and the integrator, into a camera and its settings.

use std::path::Path;

use hecs::EntityBuilder;

use super::arguments::Arguments;
use super::builder::Builder;
use super::spectra::{ColorSpace, Spectrum};
use crate::camera::{Lens, Spherical};
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::camera::{Film, GAUSSIAN_WIDTH, Projection, sharp_filter};
use crate::formats::renderers::parameters::Parameters;
use crate::image::{FileFormat, Layout};
use crate::math::{Transform, Vec2, Vec3};
use crate::params::Element;
use crate::scene::Motion;
use crate::settings::{MAX_DEPTH, PixelFilter, RenderSettings};

/// The projection, what it sees, and the transform from raypack's camera space to pbrt's, which looks along +z.
fn view(own: &Arguments, size: [u32; 2]) -> Result<(Projection, Film, Transform)> {
    let aspect = own.float_or("frameaspectratio", size[0] as f32 / size[1] as f32)?;
    // The shorter side spans from -1 to 1.
    let [width, height] = [aspect.max(1.0), (1.0 / aspect).max(1.0)];
    let [left, right, bottom, top] = own.array("screenwindow")?.unwrap_or([-width, width, -height, height]);
    let film = |scale: f32| Film {
        center: Vec2::new(left + right, bottom + top) * (scale / 2.0),
        reach: Vec2::new(right - left, top - bottom) * (scale / 2.0),
        size,
    };
    let ([x, y, z], ahead) = (Transform::IDENTITY.linear.cols, Transform::scaling([1.0, 1.0, -1.0]));
    Ok(match own.kind {
        "perspective" => match own.float_or("fov", 90.0)? {
            fov if fov > 0.0 && fov < 180.0 => (Projection::Perspective, film((fov / 2.0).to_radians().tan()), ahead),
            _ => return Err(Error::at(own.at_name("fov"), "expected an angle above 0 and below 180 degrees")),
        },
        "orthographic" => (Projection::Orthographic, film(1.0), ahead),
        "spherical" => {
            let camera = Spherical {
                layout: own.choice(
                    "mapping",
                    &[("equalarea", Layout::EqualArea), ("equirectangular", Layout::LatitudeLongitude)],
                )?,
            };
            let axes = if camera.layout == Layout::EqualArea { [x, -z, -y] } else { [-z, y, x] };
            let whole = Film { center: Vec2::zero(), reach: Vec2::new(camera.aspect(), 1.0), size };
            (Projection::Spherical(camera), whole, Transform::from_axes(axes, Vec3::zero()))
        }
        _ => return Err(own.unknown("camera", "perspective orthographic spherical", "realistic")),
    })
}

/// The corners of the pixels that are rendered.
fn crop(own: &Arguments, size: [u32; 2]) -> Result<[[u32; 2]; 2]> {
    let [width, height] = size.map(|side| side as f32);
    let by_pixels = own.array("pixelbounds")?.unwrap_or([0.0, width, 0.0, height]);
    let by_shares = own
        .array("cropwindow")?
        .map(|[a, b, c, d]| [a.min(b) * width, a.max(b) * width, c.min(d) * height, c.max(d) * height]);
    let [left, right, top, bottom] = by_shares.unwrap_or(by_pixels).map(|edge| edge.ceil() as u32);
    Ok([[left, top], [right.min(size[0]), bottom.min(size[1])]])
}

impl<'a> Builder<'a, '_, '_, '_> {
    /// The parameters of a directive that comes before the world. If the scene lacks it, it is of the `default` kind.
    fn setting(&self, name: &str, default: &'static str) -> Arguments<'a> {
        let missing =
            || Arguments { kind: default, space: ColorSpace::SRGB, given: Parameters::new(std::iter::empty()) };
        self.outline.settings.get(name).map_or_else(missing, |stated| stated.arguments(""))
    }

    /// Also sets the exposure and the shutter, which lights and shapes need.
    pub fn camera(&mut self) -> Result<()> {
        let (own, film, sampler) =
            (self.setting("Camera", "perspective"), self.setting("Film", "rgb"), self.setting("Sampler", "zsobol"));
        let mut settings = RenderSettings {
            samples: match sampler.kind {
                "stratified" => sampler.whole("xsamples", 4)?.saturating_mul(sampler.whole("ysamples", 4)?),
                _ => sampler.whole("pixelsamples", 16)?,
            },
            max_depth: self.setting("Integrator", "volpath").whole("maxdepth", 5)?.min(MAX_DEPTH),
            ..RenderSettings::default()
        };
        settings.check().map_err(|error| error.or_at(sampler.at_name("pixelsamples")))?;
        for option in &self.outline.options {
            match option.name {
                "disablepixeljitter" => settings.antialias = !option.flag()?,
                "seed" => settings.seed = option.array::<1>()?[0] as u32,
                _ => {}
            }
        }
        let filter = self.setting("PixelFilter", "gaussian");
        (settings.filter, settings.filter_scale) = filter.close(self.filter(&filter))?;
        let crop = film.close(self.film(&film, &mut settings))?;
        own.close(self.spawn_camera(&own, settings, (crop, &film)))
    }

    fn spawn_camera(
        &mut self,
        own: &Arguments<'a>,
        settings: RenderSettings,
        ([start, end], film): ([[u32; 2]; 2], &Arguments),
    ) -> Result<()> {
        let ([first, last], times) = (
            self.outline.times.unwrap_or([0.0, 1.0]),
            [own.float_or("shutteropen", 0.0)?, own.float_or("shutterclose", 1.0)?],
        );
        let times = [times[0].min(times[1]), times[0].max(times[1])];
        self.shutter = times.map(|time| ((time - first) / (last - first).max(1e-20)).clamp(0.0, 1.0));
        self.exposure *= times[1] - times[0];

        let ((projection, seen, turn), mut entity) = (view(own, settings.size)?, EntityBuilder::new());
        seen.cropped(start, end).map_err(|error| error.or_at(film.at()))?.add(projection, settings, &mut entity)?;
        let lens = Lens {
            aperture: 2.0 * own.amount("lensradius", 0.0)?,
            focus: own.amount("focaldistance", 1e6)?,
            ..Lens::default()
        };
        if lens.aperture > 0.0 && own.kind != "spherical" {
            lens.check_rules().map(|()| entity.add(lens))?;
        }
        let transforms = self.outline.settings.get("Camera").map(|camera| camera.transforms);
        let (to_world, shift) = self.place(transforms.unwrap_or_default(), own.at())?;
        (shift != Vec3::zero()).then(|| entity.add(Motion { shift }));
        self.loading.world.spawn(entity.add(to_world * turn).build());
        Ok(())
    }

    fn filter(&mut self, own: &Arguments<'a>) -> Result<(PixelFilter, f32)> {
        let radius =
            |default| Ok::<_, Error>((own.amount("xradius", default)? + own.amount("yradius", default)?) / 2.0);
        match own.kind {
            "box" => Ok((PixelFilter::Box, 2.0 * radius(0.5)?)),
            "triangle" => Ok((PixelFilter::Tent, radius(2.0)?)),
            // One that is cut off early is about as wide as a parabola.
            "gaussian" => {
                Ok((PixelFilter::Gaussian, own.amount("sigma", 0.5)?.min(0.4 * radius(1.5)?) / GAUSSIAN_WIDTH))
            }
            "mitchell" | "sinc" => {
                own.given.skip("xradius yradius B C tau");
                let (stand_in, warning) = sharp_filter(own.kind);
                self.warn(own.at(), warning);
                Ok(stand_in)
            }
            _ => Err(own.unknown("filter", "box triangle gaussian mitchell sinc", "")),
        }
    }

    /// Returns the corners of the crop.
    fn film(&mut self, own: &Arguments<'a>, settings: &mut RenderSettings) -> Result<[[u32; 2]; 2]> {
        if !matches!(own.kind, "rgb" | "gbuffer" | "spectral") {
            return Err(own.unknown("film", "rgb gbuffer spectral", ""));
        }
        own.given.skip("diagonal savefp16 coordinatesystem nbuckets lambdamin lambdamax");
        settings.size = [own.whole("xresolution", 1280)?, own.whole("yresolution", 720)?];
        settings.check().map_err(|error| error.or_at(own.at_name("xresolution")))?;
        let name = own.text("filename")?.map(Path::new).filter(|name| name.file_stem().is_some());
        let name =
            name.map(|name| if FileFormat::of(name).is_some() { name.to_owned() } else { name.with_extension("png") });
        settings.output = name.map(|name| name.to_string_lossy().into_owned());
        settings.clamp_indirect = own.float("maxcomponentvalue")?.filter(|most| *most > 0.0);
        self.exposure = Vec3::broadcast(own.amount("iso", 100.0)? / 100.0);
        if own.text("sensor")?.is_some_and(|sensor| sensor != "cie1931") {
            self.warn(own.at_name("sensor"), "the standard observer stands in for this sensor");
        }
        if let Some(kelvin) = own.float("whitebalance")?.filter(|kelvin| *kelvin > 0.0) {
            let [neutral, given] = [6504.0, kelvin.max(2000.0)].map(|kelvin| Spectrum::blackbody(kelvin).light());
            self.exposure *= neutral / given;
        }
        crop(own, settings.size)
    }
}
