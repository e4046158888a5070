//! How a camera renders. Scene formats disagree on many conventions; each is a setting here, named for what it does.

use crate::diagnostic::{Error, Result};
use crate::image::{Display, ToneMap, check_size};
use crate::math::Vec3;
use crate::params::rule::{Verdict, fraction, not_negative, positive, require};
use crate::texture::Paint;

/// The most bounces that can be asked for.
pub const MAX_DEPTH: u32 = 1024;
/// The most samples a pixel. Sums of more would lose precision.
pub const MAX_SAMPLES: u32 = 1 << 20;

crate::choice! {
    /// How light is followed.
    #[non_exhaustive]
    pub enum Integrator {
        /// Direct light from every source, plus mirror and glass rays
        Whitted = "whitted",
        /// All light, by unbiased path tracing
        Path = "path",
    }
    /// An [`Integrate`](crate::integrator::Integrate), by the name that it is registered under.
    else Named
}

impl Integrator {
    pub(crate) fn is_built_in(self) -> bool {
        !matches!(self, Self::Named(_))
    }
}

crate::choice! {
    /// How samples spread around a pixel's point.
    #[non_exhaustive]
    pub enum PixelFilter {
        /// Evenly over the pixel
        Box = "box",
        /// Falling linearly to nothing one pixel away
        Tent = "tent",
        /// A Gaussian with a standard deviation of 0.4 pixels
        Gaussian = "gaussian",
    }
}

crate::choice! {
    /// Which point of the view each pixel stands for.
    pub enum PixelGrid {
        /// The middle of its square.
        Centers = "centers",
        /// The outermost pixels lie on the edges of the view.
        Corners = "corners",
        /// The lower left corner of its square.
        LowerLeft = "lower_left",
    }
}

crate::choice! {
    /// Which rays see the background when they hit nothing. The others see black.
    pub enum Reach {
        /// Camera rays.
        Camera = "camera",
        /// Camera rays, and rays that have just passed through a surface.
        Transmitted = "transmitted",
        /// All rays.
        All = "all",
    }
}

crate::choice! {
    /// How path tracing finds emitters and environments. All give the same mean.
    pub enum Strategy {
        /// By sampling both lights and BSDFs, with multiple importance sampling (MIS).
        Both = "both",
        /// By sampling lights, wherever that is possible.
        Lights = "lights",
        /// By sampling BSDFs alone.
        Materials = "materials",
    }
}

crate::element! {
    /// Fades what camera rays hit into a colour, by distance. Whitted tracing only.
    #[derive(Copy, PartialEq)]
    pub struct DepthCue {
        /// The colour of the haze.
        pub color: Vec3 = Vec3::zero(),
        /// Where the fading starts.
        pub near: f32 = 0.0,
        /// Where it ends.
        pub far: f32 = 100.0,
        /// The share of the surface's own colour up to `near`.
        pub near_share: f32 = 1.0 => fraction,
        /// The share of it from `far` on.
        pub far_share: f32 = 0.0 => fraction,
    }
}

fn size_limit(size: &[u32; 2]) -> Verdict {
    check_size(*size).map_err(|_| "a size within the limit of 1 to 65535 pixels a side and 536870912 in all")
}

fn sample_limit(samples: &u32) -> Verdict {
    require((1..=MAX_SAMPLES).contains(samples), "a number of samples within the limit of 1 to 1048576")
}

fn depth_limit(depth: &u32) -> Verdict {
    require(*depth <= MAX_DEPTH, "a depth within the limit of 1024")
}

crate::element! {
    /// How a camera renders. It goes on the camera's entity.
    pub struct RenderSettings {
        /// Width and height in pixels.
        pub size: [u32; 2] = [800, 600] => size_limit,
        /// How light is followed.
        pub integrator: Integrator = Integrator::Path,
        /// Samples per pixel. A single Whitted sample goes exactly through the pixel's point.
        pub samples: u32 = 64 => sample_limit,
        /// Stops sampling each block of 8 x 8 pixels once its noise is below this share of white, such as 0.01.
        pub noise_threshold: Option<f32> = None => positive,
        /// Picks other random numbers.
        pub seed: u32 = 0,
        /// For Whitted tracing, bounces after the camera ray. For paths, scattering events: 1 is direct light.
        pub max_depth: u32 = 12 => depth_limit,
        /// How samples spread around a pixel's point.
        pub filter: PixelFilter = PixelFilter::Box,
        /// Makes the filter this many times as wide.
        pub filter_scale: f32 = 1.0 => positive,
        /// Whether samples spread at all. Without it, edges stay hard however many there are.
        pub antialias: bool = true,
        /// Which point of the view each pixel stands for.
        pub pixel_grid: PixelGrid = PixelGrid::Centers,
        /// What rays that hit nothing see, on top of any environment. A texture is stretched over the picture.
        pub background: Paint = 0.0.into(),
        /// Which rays see the background.
        pub background_reach: Reach = Reach::All,
        /// Makes pixels that show no object transparent.
        pub transparent: bool = false,
        /// The refractive index around all objects.
        pub ambient_ior: f32 = 1.0 => positive,
        /// Starts secondary rays this much further off a surface than rounding requires.
        pub ray_offset: f32 = 0.0 => not_negative,
        /// Starts rays that leave an opaque surface on its front even if they head backwards, so that they hit it again.
        pub leave_by_front: bool = false,
        /// Hides the facets of smooth meshes in shadows and at outlines.
        pub mend_normals: bool = true,
        /// Whether a shape blocks the lights that are behind the point being shaded. Whitted tracing only.
        pub self_shadows: bool = true,
        /// Lets a stretched emissive shape light by the solid angle that it has in its own space. Whitted tracing only.
        pub local_solid_angles: bool = false,
        /// Aims each shadow ray of a point or directional light at a random point of a cube around it.
        pub soft_shadows: bool = false,
        /// The side of that cube for point lights. By default, and for directional lights, it looks 2.3 degrees wide.
        pub light_size: Option<f32> = None => not_negative,
        /// Holds every Whitted ray's colour to 0..1 before its parent uses it.
        pub clamp_bounces: bool = false,
        /// Haze.
        pub depth_cue: Option<DepthCue> = None,
        /// Holds each indirect contribution to a path to this radiance, which trades fireflies for some darkening.
        pub clamp_indirect: Option<f32> = None => positive,
        /// How path tracing finds emitters and environments.
        pub strategy: Strategy = Strategy::Both,
        /// Keeps `phong` surfaces that are not `normalized` from returning more light to a path than they receive.
        pub conserve_energy: bool = true,
        /// Ends dim paths early at random and brightens the survivors.
        pub roulette: bool = true,
        /// How 8-bit files show radiance.
        pub display: Display = Display::default(),
        /// The file that `render` writes when no `-o` is given. Only the last part of the path is used.
        pub output: Option<String> = None,
    }
}

impl RenderSettings {
    /// The settings that only stand for the courses' conventions.
    #[cfg(feature = "cli")]
    pub(crate) const FOR_COURSES: [&str; 10] = [
        "pixel_grid",
        "background_reach",
        "ray_offset",
        "leave_by_front",
        "self_shadows",
        "local_solid_angles",
        "light_size",
        "clamp_bounces",
        "depth_cue",
        "conserve_energy",
    ];

    /// One Whitted ray through the middle of each pixel.
    pub fn whitted(size: [u32; 2]) -> Self {
        Self { size, integrator: Integrator::Whitted, samples: 1, max_depth: 6, ..Self::default() }
    }

    /// Path tracing with `samples` per pixel.
    pub fn path(size: [u32; 2], samples: u32) -> Self {
        Self { size, samples, ..Self::default() }
    }

    /// How bare models are rendered unless the user says otherwise.
    pub(crate) fn for_models() -> Self {
        Self { display: Display { tonemap: ToneMap::Neutral, ..Display::default() }, ..Self::default() }
    }

    /// Whether samples spread over the pixel.
    pub fn jitters(&self) -> bool {
        self.antialias && (self.samples > 1 || self.integrator != Integrator::Whitted)
    }

    /// Refuses a size, a sample count or a depth that is past its limit.
    pub fn check(&self) -> Result<()> {
        check_size(self.size)?;
        let refuse = |found: u32| move |expected| Error::new(format!("expected {expected}, found {found}"));
        sample_limit(&self.samples).map_err(refuse(self.samples))?;
        depth_limit(&self.max_depth).map_err(refuse(self.max_depth))
    }
}
