//! glTF cameras and punctual lights as components.

use gltf::json::Camera;
use gltf::json::camera::Type as Projection;
use gltf::json::extensions::scene::khr_lights_punctual::{Light, Type};
use hecs::EntityBuilder;
use serde_json::Value;

use super::document::{light_color, typed, valid};
use crate::camera::{Orthographic, Perspective};
use crate::diagnostic::{Error, Result};
use crate::image::check_size;
use crate::light::{DirectionalLight, LightRange, PointLight, SpotLight};
use crate::math::Vec3;
use crate::settings::RenderSettings;

/// Adds the projection, and returns the settings that give its picture the right shape.
pub(super) fn add_camera(camera: &Value, entity: &mut EntityBuilder) -> Result<RenderSettings> {
    let camera: Camera = typed(camera.clone())?;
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
    let mut settings = RenderSettings::for_models();
    if let Some(aspect) = aspect.filter(|&aspect| aspect > 0.0) {
        settings.size[0] = (settings.size[1] as f32 * aspect).round() as u32;
        check_size(settings.size)?;
    }
    Ok(settings)
}

/// Lights shine along their node's -z. Their candelas and lux are taken as they are, so that 1 is a nit throughout.
pub(super) fn add_light(light: &Value, entity: &mut EntityBuilder) -> Result<()> {
    let light: Light = typed(light.clone())?;
    let (intensity, direction) = (light_color(light.color, light.intensity)?, -Vec3::unit_z());
    light.range.filter(|range| range.is_normal() && *range > 0.0).map(|distance| entity.add(LightRange { distance }));
    match valid(&light.type_, "type")? {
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
