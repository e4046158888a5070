//! Cameras, each with the settings that it renders with.

use hecs::World;

use super::dialect::Dialect;
use super::front_wall::ImagePlane;
use super::layout::Layout;
use super::textures::Textures;
use super::transforms::Transforms;
use super::tree::Node;
use super::values::Content;
use crate::camera::{Aperture, Lens, Perspective};
use crate::diagnostic::{Error, Result};
use crate::image::{Display, ToneMap, check_size};
use crate::math::{Transform, Vec2, Vec3};
use crate::params::rule::{not_negative, opening_angle, positive, require};
use crate::scene::Name;
use crate::settings::{Integrator, MAX_DEPTH, Reach, RenderSettings, Strategy};

/// The radiance that the course shows as white.
pub const WHITE: f32 = 255.0;

const DEFAULT_DEPTH: u32 = 6;
/// The default `ShadowRayEpsilon`. Scenes less than one unit across get that share of their size.
const DEFAULT_EPSILON: f32 = 1e-3;
/// Where paths end that Russian roulette has spared, such as those caught between mirrors.
const ROULETTE_DEPTH: u32 = 64;

/// What all cameras of a scene have in common.
pub struct Shared<'t> {
    pub scene: Node<'t>,
    pub dialect: Dialect,
    pub transforms: &'t Transforms<'t>,
    pub textures: &'t Textures<'t>,
    pub has_environment: bool,
    pub layout: &'t Layout,
}

pub fn spawn(node: Node, shared: &Shared, world: &mut World) -> Result<ImagePlane> {
    node.only(
        "id type handedness Position Gaze GazePoint Up NearPlane FovY NearDistance ImageResolution ImageName NumSamples \
         ApertureSize FocusDistance Tonemap GammaCorrection Renderer RendererParams Transformations",
    )?;
    let resolution = node.need("ImageResolution")?;
    let size = resolution.value()?;
    check_size(size).map_err(|error| error.or_at(resolution.content()))?;
    let looks_at = node.choice("type", &[("lookAt", true), ("simple", false)])? == Some(true);
    let mut place = placement(node, looks_at, shared.transforms)?;
    let perspective = projection(node, looks_at, size, &mut place)?;
    // Beside `FovY` it changes no ray, and may be anything.
    let distance = node.get("NearDistance").and_then(|distance| distance.checked(positive).ok());
    let plane = ImagePlane { place, distance, fov: perspective.fov };
    let camera = world.spawn((perspective, place, lens(node)?, settings(node, size, place.translation, shared)?));
    if let Some(id) = node.get("id") {
        _ = world.insert_one(camera, Name::from(id.text()));
    }
    Ok(plane)
}

/// Either of a plain camera's element and a look-at camera's will do. If both are there, the camera's type decides.
fn either<'t>(node: Node<'t>, looks_at: bool, [plain, look_at]: [&'static str; 2]) -> Result<Node<'t>> {
    if looks_at { node.need_either(look_at, plain) } else { node.need_either(plain, look_at) }
}

fn placement(node: Node, looks_at: bool, transforms: &Transforms) -> Result<Transform> {
    let (eye, up): (Vec3, _) = (node.need("Position")?.value()?, node.need("Up")?.value()?);
    let (aim, moved) = (either(node, looks_at, ["Gaze", "GazePoint"])?, transforms.of(node)?);
    let gaze = aim.value::<Vec3>()? - if aim.is("GazePoint") { eye } else { Vec3::zero() };
    let mut place = Transform::looking_along(moved.point(eye), moved.vector(gaze), moved.vector(up))
        .ok_or_else(|| aim.expected("a view direction that is neither zero nor parallel to `Up`"))?;
    if node.choice("handedness", &[("right", false), ("left", true)])? == Some(true) {
        place.linear.cols[0] *= -1.0;
    }
    Ok(place)
}

/// A near plane whose edges are swapped mirrors the picture, which turns one of the axes of `place` round.
fn projection(node: Node, looks_at: bool, [width, height]: [u32; 2], place: &mut Transform) -> Result<Perspective> {
    let window = either(node, looks_at, ["NearPlane", "FovY"])?;
    if window.is("FovY") {
        return window.checked(opening_angle).map(Perspective::new);
    }
    // Some of the course's own files have a fifth number.
    let edges = <[f32; 4]>::read(&mut window.words()).map_err(|error| error.context("NearPlane"))?;
    let [left, right, bottom, top] = edges.map(f64::from);
    let distance: f32 = node.need("NearDistance")?.checked(positive)?;
    let (across, up) = (right - left, top - bottom);
    place.linear.cols[0] *= across.signum() as f32;
    place.linear.cols[1] *= up.signum() as f32;
    let camera = Perspective {
        shift: Vec2::new(((left + right) * across.signum() / up.abs()) as f32, ((bottom + top) / up) as f32),
        pixel_aspect: (across * f64::from(height) / (up * f64::from(width))).abs() as f32,
        ..Perspective::of_half_height(up.abs() / 2.0 / f64::from(distance))
    };
    let is_sound = camera.pixel_aspect.is_normal() && opening_angle(&camera.fov).is_ok();
    if is_sound { Ok(camera) } else { Err(window.expected("left, right, bottom and top edges that enclose an area")) }
}

fn lens(node: Node) -> Result<Lens> {
    let aperture = node.checked_or("ApertureSize", 0.0, not_negative)?;
    if aperture == 0.0 {
        return Ok(Lens::default());
    }
    Ok(Lens { aperture, focus: node.need("FocusDistance")?.checked(positive)?, shape: Aperture::Square })
}

fn settings(node: Node, size: [u32; 2], eye: Vec3, shared: &Shared) -> Result<RenderSettings> {
    let (scene, scene_size) = (shared.scene, shared.layout.size_with(eye));
    let color = scene.value_or("BackgroundColor", Vec3::zero())?;
    let mut settings = RenderSettings {
        background: match &shared.textures.background {
            _ if shared.has_environment => 0.0.into(),
            Some(map) => map.backdrop(size),
            None => color.into(),
        },
        background_reach: Reach::Camera,
        ray_offset: scene.checked_or("ShadowRayEpsilon", DEFAULT_EPSILON * scene_size.min(1.0), not_negative)?,
        leave_by_front: true,
        local_solid_angles: true,
        mend_normals: false,
        display: display(node, shared.dialect)?,
        output: node.get("ImageName").map(|name| name.text().to_owned()).filter(|name| !name.is_empty()),
        max_depth: DEFAULT_DEPTH,
        ..RenderSettings::whitted(size)
    };
    let mut set_within_limits = |given: Option<Node>, field: fn(&mut RenderSettings) -> &mut u32| {
        let Some(given) = given else { return Ok(()) };
        *field(&mut settings) = given.value()?;
        settings.check().map_err(|error| error.context(given.name()).or_at(given.content()))
    };
    set_within_limits(node.get("NumSamples"), |settings| &mut settings.samples)?;
    set_within_limits(scene.get("MaxRecursionDepth"), |settings| &mut settings.max_depth)?;

    let renderers = [("PathTracing", true), ("DirectLighting", false), ("RayTracing", false)];
    if node.choice("Renderer", &renderers)?.or(scene.choice("Integrator", &renderers)?) == Some(true) {
        trace_paths(node.get("RendererParams").or(scene.get("IntegratorParams")), &mut settings)?;
    }
    Ok(settings)
}

fn trace_paths(parameters: Option<Node>, settings: &mut RenderSettings) -> Result<()> {
    // The hit at the deepest level is still lit, which is one more scattering event.
    settings.max_depth = MAX_DEPTH.min(settings.max_depth + 1);
    (settings.leave_by_front, settings.conserve_energy) = (false, false);
    (settings.integrator, settings.strategy, settings.roulette) = (Integrator::Path, Strategy::Materials, false);
    parameters.into_iter().flat_map(Node::children).for_each(Node::skip);
    for (word, span) in parameters.into_iter().flat_map(Node::names) {
        match word {
            "NextEventEstimation" => settings.strategy = Strategy::Both,
            "RussianRoulette" => {
                (settings.roulette, settings.max_depth) = (true, settings.max_depth.max(ROULETTE_DEPTH))
            }
            // Bounces always follow the cosine. Uniform ones would give the same picture with more noise.
            "ImportanceSampling" | "UniformSampling" => {}
            _ => {
                let known = ["ImportanceSampling", "NextEventEstimation", "RussianRoulette"];
                return Err(Error::unknown(span, "renderer parameter", word, known));
            }
        }
    }
    Ok(())
}

/// A power, or `None` for the sRGB curve.
fn gamma(given: Option<Node>, default: f32) -> Result<Option<f32>> {
    match given {
        Some(given) if given.text().eq_ignore_ascii_case("sRGB") => Ok(None),
        Some(given) => given.checked(positive).map(Some),
        None => Ok(Some(default)),
    }
}

fn display(camera: Node, dialect: Dialect) -> Result<Display> {
    let gamma_correction = gamma(camera.get("GammaCorrection"), 1.0)?;
    let plain = Display { white: WHITE, gamma: gamma_correction, rounding: dialect.rounding, ..Display::default() };
    let Some(node) = camera.get("Tonemap") else { return Ok(plain) };
    node.only("TMO TMOOptions Saturation Gamma")?;
    node.choice("TMO", &[("Photographic", ())])?;
    let [key, burn] = node.checked_or("TMOOptions", [plain.key, plain.burn], |&[key, burn]| {
        require(key > 0.0 && (0.0..=100.0).contains(&burn), "a key above 0 and a percentage from 0 to 100")
    })?;
    Ok(Display {
        tonemap: ToneMap::Photographic,
        key,
        burn,
        saturation: node.checked_or("Saturation", 1.0, not_negative)?,
        gamma: gamma(node.get("Gamma").or(camera.get("GammaCorrection")), 2.2)?,
        ..plain
    })
}
