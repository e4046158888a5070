//! glTF cameras and punctual lights as components.

use gltf::json::Camera;
use gltf::json::camera::Type as Projection;
use gltf::json::extensions::scene::khr_lights_punctual::{Light, Type};
use hecs::EntityBuilder;

use super::document::{light_color, valid};
use crate::camera::{Orthographic, Perspective};
use crate::diagnostic::{Error, Result};
use crate::formats::models::stage::default_settings;
use crate::image::check_size;
use crate::light::{DirectionalLight, PointLight, SpotLight};
use crate::math::Vec3;

pub(super) fn add_camera(camera: &Camera, entity: &mut EntityBuilder) -> Result<()> {
    let aspect = match (valid(&camera.type_, "type")?, &camera.perspective, &camera.orthographic) {
        (Projection::Perspective, Some(own), _) => {
            let fov = own.yfov.to_degrees();
            if fov <= 0.0 || fov >= 180.0 {
                return Err(Error::new(format!("expected a `yfov` between 0 and π, found {}", own.yfov)));
            }
            entity.add(Perspective::new(fov));
            own.aspect_ratio
        }
        (Projection::Orthographic, _, Some(own)) => {
            if !own.ymag.is_normal() {
                return Err(Error::new(format!("expected a finite `ymag` other than 0, found {}", own.ymag)));
            }
            entity.add(Orthographic { height: 2.0 * own.ymag.abs() });
            Some((own.xmag / own.ymag).abs())
        }
        _ => return Err(Error::new("expected the member that its `type` names")),
    };
    let mut settings = default_settings();
    if let Some(aspect) = aspect.filter(|&aspect| aspect > 0.0) {
        settings.size[0] = (settings.size[1] as f32 * aspect).round() as u32;
        check_size(settings.size)?;
    }
    entity.add(settings);
    Ok(())
}

/// What takes a file's lights into a scene in watts. glTF says candelas and lux, but many files hold watts already.
pub(super) fn to_watts<'a>(mut lights: impl Iterator<Item = &'a Light>) -> f32 {
    const LUMENS_PER_WATT: f32 = 683.0;
    if lights.any(|light| light.intensity >= 600.0) { 1.0 / LUMENS_PER_WATT } else { 1.0 }
}

/// Lights shine along their node's -z. A light of no strength is left out.
pub(super) fn add_light(light: &Light, unit: f32, entity: &mut EntityBuilder) -> Result<()> {
    let (intensity, direction) = (light_color(light.color, light.intensity)? * unit, -Vec3::unit_z());
    match valid(&light.type_, "type")? {
        _ if intensity == Vec3::zero() => entity,
        Type::Directional => entity.add(DirectionalLight { direction, irradiance: intensity }),
        Type::Point => entity.add(PointLight::new(Vec3::zero(), intensity)),
        Type::Spot => {
            let cone = light.spot.as_ref().map_or([0.0, 45.0], |spot| {
                [spot.inner_cone_angle, spot.outer_cone_angle].map(|angle| angle.to_degrees().clamp(0.0, 180.0))
            });
            let [inner_angle, outer_angle] = cone;
            entity.add(SpotLight { direction, intensity, inner_angle, outer_angle, ..SpotLight::default() })
        }
    };
    Ok(())
}
