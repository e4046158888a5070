//! Applying the flags that change a camera or its settings.

use std::sync::Arc;

use super::args::ViewArgs;
use super::{Outcome, usage};
use crate::Scene;
use crate::camera::Perspective;
use crate::flat::View;
use crate::math::Transform;
use crate::settings::Integrator;

/// Samples per pixel when a flag brings randomness to a scene that asks for one.
const SAMPLES_FOR_EFFECTS: u32 = 64;

pub(super) fn overridden(mut view: View, scene: &Scene, args: &ViewArgs) -> Outcome<View> {
    if args.eye.or(args.look_at).or(args.up).is_some() {
        let (eye, target) = (
            args.eye.unwrap_or(view.transform.translation),
            args.look_at.unwrap_or_else(|| view.subject(scene.flat())),
        );
        view.target = Some(target);
        let upright = (eye != target && args.up.is_none()).then(|| Transform::looking_at(eye, target));
        let placed = upright.or_else(|| Transform::looking_along(eye, target - eye, args.up?));
        let handedness = Transform::scaling([if view.transform.mirrors() { -1.0 } else { 1.0 }, 1.0, 1.0]);
        view.transform = placed
            .ok_or_else(|| usage("--look-at must differ from --eye, and --up must not lie along the view"))?
            * handedness;
    }
    if let Some(fov) = args.fov {
        view.camera = Arc::new(Perspective::new(fov));
    }
    if args.aperture.or(args.focus).is_some() {
        let own = Some(view.lens).filter(|lens| lens.aperture > 0.0);
        let lens = own.or(scene.loaded.default_lens);
        // The flags are in the scene's units, and a lens is in its camera's.
        let [aperture, focus] = [args.aperture, args.focus].map(|length| Some(length? / view.forward().mag()));
        let aperture = aperture.or(lens.map(|lens| lens.aperture));
        view.lens.aperture =
            aperture.ok_or_else(|| usage("--focus needs --aperture, since this camera has no lens"))?;
        view.lens.focus = focus.or(lens.map(|lens| lens.focus)).unwrap_or_else(|| view.autofocus(scene.flat()));
    }

    let settings = &mut view.settings;
    let becomes_path = args.integrator == Some(Integrator::Path) && settings.integrator != Integrator::Path;
    if becomes_path {
        settings.max_depth = settings.max_depth.max(crate::settings::RenderSettings::default().max_depth);
    }
    let turns_random = becomes_path
        || args.soft_shadows
        || args.env.is_some()
        || args.aperture.or(args.focus).is_some() && view.lens.aperture > 0.0;
    settings.samples =
        args.spp.unwrap_or(if turns_random && settings.samples == 1 { SAMPLES_FOR_EFFECTS } else { settings.samples });
    settings.size = args.size.unwrap_or(settings.size);
    settings.integrator = args.integrator.unwrap_or(settings.integrator);
    settings.max_depth = args.max_depth.unwrap_or(settings.max_depth);
    settings.seed = args.seed.unwrap_or(settings.seed);
    settings.filter = args.filter.unwrap_or(settings.filter);
    settings.clamp_indirect = args.clamp.or(settings.clamp_indirect);
    settings.display.exposure = args.exposure.unwrap_or(settings.display.exposure);
    settings.display.tonemap = args.tonemap.unwrap_or(settings.display.tonemap);
    if args.env.is_some() {
        settings.background = 0.0.into();
    }
    settings.soft_shadows |= args.soft_shadows;
    settings.transparent |= args.transparent;
    if args.clamp.is_some() && settings.integrator != Integrator::Path {
        return Err(usage("--clamp applies only to path tracing; add --integrator path"));
    }
    Ok(view)
}
