//! Sensors, with their films, samplers and the scene's integrator, into cameras.

use hecs::EntityBuilder;

use super::properties::Properties;
use super::reader::Reader;
use super::transforms::number;
use crate::camera::{Clipping, Lens};
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::camera::{Film, GAUSSIAN_WIDTH, Projection, sharp_filter};
use crate::math::{Transform, Vec2, Vec3};
use crate::params::Element;
use crate::scene::Name;
use crate::settings::{MAX_DEPTH, PixelFilter, RenderSettings};

/// What is heeded of the integrator.
pub(super) struct Hints {
    max_depth: u32,
    pub hides_emitters: bool,
}

/// The tangent of half the horizontal angle of view.
fn half_width(own: &Properties, aspect: f32) -> Result<f32> {
    let [x, y, diagonal] = [1.0, aspect, aspect / aspect.hypot(1.0)];
    let Some(fov) = own.float("fov")? else {
        own.given.skip("fov_axis");
        let length = match own.text("focal_length") {
            Ok(text) => number(text.unwrap_or("50").trim().trim_end_matches("mm")).map(|length| length as f32),
            Err(_) => own.float_or("focal_length", 50.0),
        };
        // Focal lengths are those of a film of 36 x 24 mm, and match its diagonal.
        return Ok(diagonal * 18_f32.hypot(12.0) / length.map_err(|error| error.or_at(own.at_name("focal_length")))?);
    };
    if fov <= 0.0 || fov >= 180.0 {
        return Err(Error::at(own.at_name("fov"), "expected an angle above 0 and below 180 degrees"));
    }
    let axes = [("x", x), ("y", y), ("diagonal", diagonal), ("smaller", x.max(y)), ("larger", x.min(y))];
    Ok((fov / 2.0).to_radians().tan() * own.choice("fov_axis", &axes)?)
}

impl<'a> Reader<'a, '_, '_> {
    pub fn integrator(&self) -> Result<Hints> {
        // Those that only add layers hold the one that makes the picture.
        let mut inner = self.document.properties(0).nested("integrator").pop();
        for _ in 0..8 {
            inner = inner.map(|own| own.nested("integrator").pop().unwrap_or(own));
        }
        let Some(own) = inner else { return Ok(Hints { max_depth: MAX_DEPTH, hides_emitters: false }) };
        // Mitsuba counts the segments of a path, and -1 is no limit.
        let segments = u32::try_from(own.integer("max_depth", if own.kind() == "direct" { 2 } else { -1_i64 })?);
        let max_depth = segments.map_or(MAX_DEPTH, |segments| segments.saturating_sub(1).min(MAX_DEPTH));
        Ok(Hints { max_depth, hides_emitters: own.flag("hide_emitters", false)? })
    }

    pub fn sensor(&mut self, own: &Properties<'a>, hints: &Hints, shows_sky: bool) -> Result<()> {
        self.camera(own, hints, shows_sky).and_then(|()| self.close(own)).map_err(|error| error.or_at(own.at()))
    }

    fn camera(&mut self, own: &Properties<'a>, hints: &Hints, shows_sky: bool) -> Result<()> {
        own.given.skip("shutter_open shutter_close srf");
        let mut settings = RenderSettings { max_depth: hints.max_depth, samples: 4, ..RenderSettings::default() };
        if let Some(sampler) = own.one("sampler")? {
            (settings.samples, settings.seed) = (sampler.integer("sample_count", 4)?, sampler.integer("seed", 0)?);
            settings.check().map_err(|error| error.or_at(sampler.at_name("sample_count")))?;
        }
        let (film, mut entity) = (own.one("film")?, EntityBuilder::new());
        (settings.size, settings.filter, settings.filter_scale) =
            ([768, 576], PixelFilter::Gaussian, 0.5 / GAUSSIAN_WIDTH);
        let crop = film.as_ref().map(|film| self.film(film, &mut settings, shows_sky)).transpose()?;
        settings.display.backdrop = (hints.hides_emitters && !settings.transparent).then(Vec3::zero);

        let aspect = settings.size[0] as f32 / settings.size[1] as f32;
        let (projection, half_width) = match own.kind() {
            "perspective" | "thinlens" => (Projection::Perspective, half_width(own, aspect)?),
            "orthographic" => (Projection::Orthographic, 1.0),
            _ => {
                let refused =
                    "radiancemeter irradiancemeter distant batch spherical telecentric fluencemeter perspective_rdist";
                return Err(own.unknown("perspective thinlens orthographic", refused));
            }
        };
        let reach = Vec2::new(half_width, half_width / aspect);
        let offset =
            Vec2::new(own.float_or("principal_point_offset_x", 0.0)?, -own.float_or("principal_point_offset_y", 0.0)?);
        let mut seen = Film { center: offset * reach * 2.0, reach, size: settings.size };
        if let Some((film, [start, end])) = film.zip(crop) {
            seen = seen.cropped(start, end).map_err(|error| error.or_at(film.at()))?;
        }
        seen.add(projection, settings, &mut entity)?;

        let far = own.float_or("far_clip", 1e4)?;
        let (clipping, focus) =
            (Clipping { near: own.float_or("near_clip", 0.01)?, far: Some(far) }, own.float_or("focus_distance", far)?);
        if clipping.check_rules().is_err() || clipping.near >= far {
            return Err(Error::new("expected a `near_clip` of 0 or more, and a `far_clip` beyond it"));
        }
        if own.kind() == "thinlens" {
            let lens = Lens { aperture: 2.0 * own.float_or("aperture_radius", 0.0)?, focus, ..Lens::default() };
            lens.check_rules().map(|()| entity.add(lens))?;
        }
        // A sensor looks along +z, with +x to its left.
        let transform = own.transform("to_world")? * Transform::scaling([-1.0, 1.0, -1.0]);
        let is_flat = !transform.is_invertible();
        own.plugin.id.as_deref().map(|id| entity.add(Name::from(id)));
        self.loading.world.spawn(entity.add(transform).add(clipping).build());
        if is_flat {
            Err(Error::at(own.at_name("to_world"), "expected a sensor's transform not to flatten it"))
        } else {
            Ok(())
        }
    }

    /// Returns the corners of the crop.
    fn film(&mut self, own: &Properties<'a>, settings: &mut RenderSettings, shows_sky: bool) -> Result<[[u32; 2]; 2]> {
        if !matches!(own.kind(), "hdrfilm" | "ldrfilm" | "tiledhdrfilm" | "mfilm") {
            return Err(own.unknown("hdrfilm ldrfilm", "specfilm"));
        }
        own.given.skip("file_format component_format sample_border compensate banner attach_log high_quality_edges");
        own.given.skip("gamma tonemap_method key burn digits variable");
        settings.size = [own.integer("width", 768)?, own.integer("height", 576)?];
        settings.check().map_err(|error| error.or_at(own.at_name("width")))?;
        settings.display.exposure = own.float_or("exposure", 0.0)?;
        let channels = own.text("pixel_format")?.unwrap_or("rgb").to_lowercase();
        settings.transparent = channels == "rgba" && !shows_sky;
        if !channels.starts_with("rgb") {
            self.warn(own.at_name("pixel_format"), "the picture is in RGB, whatever `pixel_format` is");
        }
        if let Some(filter) = own.one("rfilter")? {
            (settings.filter, settings.filter_scale) = match filter.kind() {
                "box" => (PixelFilter::Box, 2.0 * filter.float_or("radius", 0.5)?),
                "tent" => (PixelFilter::Tent, filter.float_or("radius", 1.0)?),
                "gaussian" => (PixelFilter::Gaussian, filter.float_or("stddev", 0.5)? / GAUSSIAN_WIDTH),
                kind @ ("mitchell" | "catmullrom" | "lanczos") => {
                    let (stand_in, warning) = sharp_filter(kind);
                    self.warn(filter.at(), warning);
                    stand_in
                }
                _ => return Err(filter.unknown("box tent gaussian mitchell catmullrom lanczos", "")),
            };
        }
        let start: [u32; 2] = [own.integer("crop_offset_x", 0)?, own.integer("crop_offset_y", 0)?];
        let size = [own.integer("crop_width", settings.size[0])?, own.integer("crop_height", settings.size[1])?];
        self.close(own).map(|()| [start, [0, 1].map(|axis| start[axis].saturating_add(size[axis]))])
    }
}
