//! The `Lights` section.

use hecs::{EntityBuilder, World};

use super::assets::Images;
use super::ids::entity_name;
use super::layout::Layout;
use super::transforms::Transforms;
use super::tree::Node;
use crate::diagnostic::Result;
use crate::light::{AmbientLight, DirectionalLight, EnvironmentMap, PanelLight, PointLight, SpotLight};
use crate::math::{Transform, Vec3};
use crate::params::rule::{direction, not_negative};

/// Spawns the lights. Returns whether one of them is an environment.
pub fn spawn(
    scene: Node,
    transforms: &Transforms,
    images: &Images,
    layout: &Layout,
    world: &mut World,
) -> Result<bool> {
    for section in scene.all("Lights") {
        section.only("AmbientLight PointLight AreaLight DirectionalLight SpotLight SphericalDirectionalLight")?;
        if let Some(ambient) = section.get("AmbientLight") {
            world.spawn((AmbientLight { radiance: ambient.value()? },));
        }
    }
    let mut light = EntityBuilder::new();
    for node in scene.section("Lights").filter(|node| !node.is("AmbientLight")) {
        match node.name() {
            "PointLight" => light.add(point(node)?),
            "AreaLight" => light.add(area(node)?),
            "DirectionalLight" => light.add(directional(node)?),
            "SpotLight" => light.add(spot(node)?),
            _ => light.add(environment(node, images)?),
        };
        let transform = transforms.of(node)?;
        let bulb = light.get::<&PointLight>().map(|point| point.position);
        let bulb = bulb.or(light.get::<&SpotLight>().map(|spot| spot.position));
        if bulb.is_some_and(|position| layout.lies_in_a_wall(transform.point(position))) {
            node.warn(|| "this light lies exactly in a surface, which blocks all of it".to_owned());
            light.clear();
            continue;
        }
        if transform != Transform::IDENTITY {
            light.add(transform);
        }
        world.spawn(light.add(entity_name(node)).build());
    }
    Ok(scene.section("Lights").any(|node| node.is("SphericalDirectionalLight")))
}

fn point(node: Node) -> Result<PointLight> {
    node.only("id Position Intensity Transformations")?;
    Ok(PointLight::new(node.need("Position")?.value::<Vec3>()?, node.need("Intensity")?.value::<Vec3>()?))
}

fn area(node: Node) -> Result<PanelLight> {
    node.only("id Position Normal Size Radiance Intensity EdgeVector1 EdgeVector2 Transformations")?;
    let (position, strength) = (node.need("Position")?.value()?, node.need_either("Radiance", "Intensity")?.value()?);
    let Some(first) = node.get("EdgeVector1") else {
        let (normal, side) = (node.need("Normal")?.checked(direction)?, node.need("Size")?.checked(not_negative)?);
        return Ok(PanelLight::square(position, normal, side, strength));
    };
    // The older form gives a corner, and the intensity of the whole panel.
    let second = node.need("EdgeVector2")?;
    let edges: [Vec3; 2] = [first.value()?, second.value()?];
    let area = edges[0].cross(edges[1]).mag();
    if !area.is_normal() {
        return Err(second.expected("an edge that spans an area with `EdgeVector1`"));
    }
    Ok(PanelLight { center: position + (edges[0] + edges[1]) / 2.0, edges, radiance: strength / area })
}

fn directional(node: Node) -> Result<DirectionalLight> {
    node.only("id Direction Radiance Intensity Transformations")?;
    Ok(DirectionalLight {
        direction: node.need("Direction")?.checked(direction)?,
        irradiance: node.need_either("Radiance", "Intensity")?.value()?,
    })
}

fn spot(node: Node) -> Result<SpotLight> {
    node.only("id Position Direction Intensity CoverageAngle FalloffAngle Transformations")?;
    let half_angle = |name| node.need(name)?.checked(not_negative).map(|angle: f32| angle / 2.0);
    Ok(SpotLight {
        position: node.need("Position")?.value()?,
        direction: node.need("Direction")?.checked(direction)?,
        intensity: node.need("Intensity")?.value()?,
        inner_angle: half_angle("FalloffAngle")?,
        outer_angle: half_angle("CoverageAngle")?,
        edge_power: 4.0,
        ..SpotLight::default()
    })
}

fn environment(node: Node, images: &Images) -> Result<EnvironmentMap> {
    node.only("id type ImageId EnvMapName Transformations")?;
    node.choice("type", &[("latlong", ())])?;
    let image = images.named_by(node.need_either("ImageId", "EnvMapName")?)?;
    Ok(EnvironmentMap {
        scale: Vec3::broadcast(if image.is_radiance() { 1.0 } else { 255.0 }),
        ..EnvironmentMap::new(image)
    })
}
