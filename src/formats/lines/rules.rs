//! The three sets of conventions, and choosing one for a file.

use super::keyword::{Keyword, LookWord, ViewWord};
use crate::diagnostic::{Error, Result, shortened};
use crate::settings::{PixelGrid, Reach};
use crate::texture::{TexelGrid, Wrap};

/// The conventions on which programs for this format disagree.
#[derive(Debug)]
pub(super) struct Rules {
    name: &'static str,
    pub pixel_grid: PixelGrid,
    pub background_reach: Reach,
    pub bounces: u32,
    /// Whether the normal is turned towards the viewer for lighting.
    pub two_sided: bool,
    /// What each channel of a light's colour is cut to.
    pub brightest_light: f32,
    pub clamp_each_light: bool,
    pub whole_exponents: bool,
    /// Whether a material with ks = 0 still has a Fresnel reflection.
    pub matte_reflects: bool,
    /// Whether an index below 1 on a transparent material stands for its inverse. Such files were tuned for a program
    /// that has the ratio of indices upside down.
    pub inverts_low_index: bool,
    /// What is added to a [`Sphere`](crate::shape::Sphere)'s own u.
    pub sphere_turn: f32,
    pub texel_grid: TexelGrid,
    pub wrap: Wrap,
}

const COURSE: Rules = Rules {
    name: "course",
    pixel_grid: PixelGrid::Corners,
    background_reach: Reach::All,
    bounces: 5,
    two_sided: false,
    brightest_light: f32::MAX,
    clamp_each_light: false,
    whole_exponents: false,
    matte_reflects: false,
    inverts_low_index: false,
    sphere_turn: 0.25,
    texel_grid: TexelGrid::Corners,
    wrap: Wrap::Repeat,
};

const VFOV: Rules = Rules {
    name: "vfov",
    pixel_grid: PixelGrid::Centers,
    bounces: 8,
    two_sided: true,
    brightest_light: 1.0,
    matte_reflects: true,
    inverts_low_index: true,
    ..COURSE
};

const FOVV: Rules = Rules {
    name: "fovv",
    background_reach: Reach::Transmitted,
    clamp_each_light: true,
    whole_exponents: true,
    matte_reflects: true,
    sphere_turn: -0.25,
    texel_grid: TexelGrid::Centers,
    wrap: Wrap::Clamp,
    ..COURSE
};

impl Rules {
    /// The set with a name.
    pub fn named(name: &str) -> Result<&'static Self> {
        [&VFOV, &FOVV, &COURSE].into_iter().find(|rules| rules.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(format!("unknown rules `{}`: expected `vfov`, `fovv` or `course`", shortened(name)))
        })
    }

    /// The set for a file, from each statement's keyword and count of numbers.
    pub fn suggested_by(statements: impl Iterator<Item = (Keyword, usize)>) -> &'static Self {
        let (mut vfov, mut other_forms) = (false, false);
        for (keyword, count) in statements {
            match keyword {
                Keyword::View(ViewWord::Fovv) => return &FOVV,
                Keyword::View(ViewWord::Vfov) => vfov = true,
                Keyword::View(ViewWord::HorizontalFov) => other_forms = true,
                Keyword::Look(LookWord::Material) => other_forms |= count != 12,
                _ => {}
            }
        }
        if vfov && !other_forms { &VFOV } else { &COURSE }
    }
}
