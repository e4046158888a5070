//! The camera and its settings.

use super::keyword::ViewWord;
use super::rules::Rules;
use super::statement::Statement;
use crate::camera::{Aperture, Lens, Orthographic, Perspective};
use crate::diagnostic::{Error, Result, Span};
use crate::image::{Display, Rounding, check_size};
use crate::math::{Transform, Vec3};
use crate::params::rule::{not_negative, opening_angle, positive, require};
use crate::registry::Loading;
use crate::settings::{DepthCue, RenderSettings};

/// The lens for depth of field, unless `viewdist` moves its focus. It blurs as much as moving the eye by up to
/// 0.0375 along each axis, which is the convention of the `vfov` rules.
const LENS: Lens = Lens { aperture: 0.0866, focus: 3.0, shape: Aperture::Round };
/// The samples a pixel that `softshadow` asks for.
const SOFT_SHADOW_SAMPLES: u32 = 50;

/// The camera lines so far. Of two alike, the last counts.
pub(super) struct View {
    eye: Option<Vec3>,
    forward: Option<Vec3>,
    up: Option<(Vec3, Span)>,
    vertical_fov: Option<f32>,
    horizontal_fov: Option<f32>,
    size: Option<[u32; 2]>,
    parallel: bool,
    window_width: Option<f32>,
    shadow_samples: u32,
    lens: Lens,
    settings: RenderSettings,
}

impl View {
    pub fn new(rules: &Rules) -> Self {
        let settings = RenderSettings {
            max_depth: rules.bounces,
            pixel_grid: rules.pixel_grid,
            background_reach: rules.background_reach,
            mend_normals: false,
            self_shadows: false,
            light_size: Some(1.0),
            clamp_bounces: true,
            display: Display { gamma: Some(1.0), rounding: Rounding::Down, ..Display::default() },
            ..RenderSettings::whitted([1, 1])
        };
        Self {
            eye: None,
            forward: None,
            up: None,
            vertical_fov: None,
            horizontal_fov: None,
            size: None,
            parallel: false,
            window_width: None,
            shadow_samples: 1,
            lens: LENS,
            settings,
        }
    }

    pub fn read(&mut self, word: ViewWord, statement: &Statement) -> Result<()> {
        let settings = &mut self.settings;
        let whole = |index| statement.checked(index, not_negative).map(|count| count as u32);
        let given = |index| statement.numbers.len() > index;
        match word {
            ViewWord::Eye => self.eye = Some(statement.vector(0)),
            ViewWord::Forward => self.forward = Some(statement.direction(0)?),
            ViewWord::Up => self.up = Some((statement.direction(0)?, statement.span.clone())),
            ViewWord::Vfov | ViewWord::Fovv => self.vertical_fov = Some(statement.checked(0, opening_angle)?),
            ViewWord::HorizontalFov => self.horizontal_fov = Some(statement.checked(0, opening_angle)?),
            ViewWord::Size => {
                let side = |index| statement.checked(index, |side| require(*side >= 1.0, "1 or more pixels"));
                check_size(*self.size.insert([side(0)? as u32, side(1)? as u32]))?;
            }
            ViewWord::Background => {
                settings.background = statement.vector(0).into();
                // An index of 0 is how some files say that they have none.
                if given(3) && statement.checked(3, not_negative)? > 0.0 {
                    settings.ambient_ior = statement.numbers[3];
                }
            }
            ViewWord::DepthCue => settings.depth_cue = Some(depth_cue(statement)),
            ViewWord::Parallel => {
                self.parallel = true;
                self.window_width = given(0).then(|| statement.checked(0, positive)).transpose()?;
            }
            ViewWord::Projection => {
                self.parallel = match statement.text().map(|(text, _)| text.to_ascii_lowercase()).as_deref() {
                    Some("parallel") => true,
                    Some("perspective") => false,
                    _ => return Err(Error::new("expected `projection parallel` or `projection perspective`")),
                }
            }
            ViewWord::Focus => self.lens.focus = statement.checked(0, positive)?,
            ViewWord::Bounces => settings.max_depth = whole(0)?,
            ViewWord::Samples => settings.samples = whole(0)?.max(1),
            ViewWord::ShadowSamples => self.shadow_samples = whole(0)?.max(1),
            ViewWord::SoftShadow => self.shadow_samples = SOFT_SHADOW_SAMPLES,
            ViewWord::Gamma => settings.display.gamma = Some(statement.checked(0, positive)?),
            ViewWord::Ior => settings.ambient_ior = statement.checked(0, positive)?,
        }
        self.settings([1, 1]).check()
    }

    fn settings(&self, size: [u32; 2]) -> RenderSettings {
        let samples = self.settings.samples.max(self.shadow_samples);
        RenderSettings { size, samples, soft_shadows: self.shadow_samples > 1, ..self.settings.clone() }
    }

    /// Spawns the camera.
    ///
    /// # Errors
    /// If a line that it needs never came, or the directions give it no frame.
    pub fn spawn(self, loading: &mut Loading) -> Result<()> {
        let missing = |line: &str| Error::new(format!("expected a line {line} before the end of the file"));
        let eye = self.eye.ok_or_else(|| missing("`eye x y z`"))?;
        let forward = self.forward.ok_or_else(|| missing("`viewdir x y z`"))?;
        let (up, up_span) = self.up.clone().ok_or_else(|| missing("`updir x y z`"))?;
        let size = self.size.ok_or_else(|| missing("`imsize width height`"))?;
        let place = Transform::looking_along(eye, forward, up)
            .ok_or_else(|| Error::at(up_span, "expected an `updir` that is not parallel to `viewdir`"))?;
        let horizontal = self.horizontal_fov.map(|fov| Perspective::horizontal(fov, size));
        let perspective = self.vertical_fov.map(Perspective::new).or(horizontal);
        let perspective = perspective.ok_or_else(|| missing("`vfov degrees` (or `fovv`, `hfov` or `fovh`)"));

        let settings = self.settings(size);
        if self.parallel {
            let height = match self.window_width {
                Some(width) => width * (size[1] as f32 / size[0] as f32),
                None => 2.0 * perspective?.half_height(),
            };
            loading.world.spawn((Orthographic { height }, place, settings));
        } else {
            loading.world.spawn((perspective?, place, settings));
        }
        loading.loaded.default_lens = Some(self.lens);
        Ok(())
    }
}

fn depth_cue(statement: &Statement) -> DepthCue {
    let pair = |index: usize| (statement.numbers[index].clamp(0.0, 1.0), statement.numbers[index + 2]);
    let ((mut near_share, mut far), (mut far_share, mut near)) = (pair(3), pair(4));
    // Some files give the smaller of each pair first.
    if far < near {
        (near, far, near_share, far_share) = (far, near, far_share, near_share);
    }
    DepthCue { color: statement.vector(0), near, far, near_share, far_share }
}
