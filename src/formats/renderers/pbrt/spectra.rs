//! Colour spaces, and the spectra that pbrt has names for.

use ultraviolet::Mat3;

use crate::diagnostic::{Error, Result};
use crate::formats::renderers::texts::span;
use crate::material::ComplexIndex;
use crate::math::Vec3;
use crate::spectrum::{self, Measured};

const D65: [f32; 2] = [0.3127, 0.329];
const ACES_WHITE: [f32; 2] = [0.321_68, 0.337_67];

/// The colour with a chromaticity, and a luminance of 1.
fn of_chromaticity([x, y]: [f32; 2]) -> Vec3 {
    spectrum::from_xyz(Vec3::new(x, y, 1.0 - x - y) / y)
}

/// The chromaticities of red, green, blue and white.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ColorSpace(pub &'static [[f32; 2]; 4]);

impl ColorSpace {
    pub const SRGB: Self = Self(&[[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65]);
    const ALL: [(&str, Self); 4] = [
        ("srgb", Self::SRGB),
        ("dci-p3", Self(&[[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65])),
        ("rec2020", Self(&[[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65])),
        ("aces2065-1", Self(&[[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], ACES_WHITE])),
    ];

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1);
        found.ok_or_else(|| Error::unknown(span(name), "colour space", name, Self::ALL.map(|known| known.0)))
    }

    /// The one that an EXR file says it is in.
    pub fn of_file(bytes: &[u8]) -> Self {
        let headers = exr::meta::MetaData::read_from_buffered(bytes, false).ok().map(|data| data.headers);
        let red = headers.and_then(|headers| Some(headers.first()?.shared_attributes.chromaticities?.red));
        let is_it = |own: &Self| red.is_some_and(|red| (red.0 - own.0[0][0]).hypot(red.1 - own.0[0][1]) < 2e-3);
        Self::ALL.map(|known| known.1).into_iter().find(is_it).unwrap_or(Self::SRGB)
    }

    /// What turns its colours into sRGB's. With `keeps_white`, as for surfaces, white stays white.
    pub fn to_srgb(self, keeps_white: bool) -> impl Fn(Vec3) -> Vec3 {
        let mut matrix = Mat3::identity();
        if self != Self::SRGB {
            let [red, green, blue, white] = self.0.map(of_chromaticity);
            let primaries = Mat3::new(red, green, blue);
            matrix = primaries
                * Mat3::from_nonuniform_scale(primaries.inversed() * if keeps_white { Vec3::one() } else { white });
        }
        move |color| (matrix * color).max_by_component(Vec3::zero())
    }
}

/// The chromaticities of the CIE's standard illuminants.
#[rustfmt::skip]
const ILLUMINANTS: [(&str, [f32; 2]); 16] = [
    ("stdillum-A", [0.447_57, 0.407_45]), ("stdillum-D50", [0.345_67, 0.358_5]), ("stdillum-D65", D65),
    ("stdillum-F1", [0.313_1, 0.337_27]), ("stdillum-F2", [0.372_08, 0.375_29]), ("stdillum-F3", [0.409_1, 0.394_3]),
    ("stdillum-F4", [0.440_18, 0.403_29]), ("stdillum-F5", [0.313_79, 0.345_31]), ("stdillum-F6", [0.377_9, 0.388_35]),
    ("stdillum-F7", [0.312_92, 0.329_33]), ("stdillum-F8", [0.345_88, 0.358_75]), ("stdillum-F9", [0.374_17, 0.372_81]),
    ("stdillum-F10", [0.346_09, 0.359_86]), ("stdillum-F11", [0.380_52, 0.377_13]), ("stdillum-F12", [0.436_95, 0.404_41]),
    ("illum-acesD60", ACES_WHITE),
];

/// Schott's indices at 587.6 nm.
#[rustfmt::skip]
const GLASSES: [(&str, f32); 7] = [
    ("glass-BK7", 1.5168), ("glass-BAF10", 1.67), ("glass-FK51A", 1.4866), ("glass-LASF9", 1.8503), ("glass-F5", 1.6727),
    ("glass-F10", 1.7283), ("glass-F11", 1.7847),
];

fn metals() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("metals.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ILLUMINANTS.iter().map(|own| own.0).chain(GLASSES.iter().map(|own| own.0)).chain(metals().map(|own| own.0))
}

#[derive(Clone)]
pub(super) enum Spectrum {
    /// Light of this colour, with a luminance of 1.
    Light(Vec3),
    Measured(Measured),
}

impl Spectrum {
    pub fn named(name: &str) -> Option<Self> {
        let measured = |values: Vec<f32>| {
            let step = 300.0 / (values.len() - 1).max(1) as f32;
            let wavelengths =
                [300.0].into_iter().chain((0..values.len()).map(|at| 400.0 + step * at as f32)).chain([900.0]);
            let values = values.first().into_iter().chain(&values).chain(values.last());
            Measured::new(&wavelengths.zip(values).flat_map(|(at, value)| [at, *value]).collect::<Vec<_>>())
                .ok()
                .map(Self::Measured)
        };
        let light = ILLUMINANTS.iter().find(|own| own.0 == name).map(|own| Self::Light(of_chromaticity(own.1)));
        light
            .or_else(|| measured(vec![GLASSES.iter().find(|own| own.0 == name)?.1]))
            .or_else(|| measured(metals().find(|own| own.0 == name)?.1.split(' ').flat_map(str::parse).collect()))
    }

    pub fn blackbody(kelvin: f32) -> Self {
        Self::Light(with_luminance_1(spectrum::blackbody(kelvin.max(300.0))))
    }

    /// pbrt gives the spectrum of every light a luminance of 1.
    pub fn light(&self) -> Vec3 {
        match self {
            Self::Light(color) => *color,
            Self::Measured(own) => with_luminance_1(spectrum::of_light(|at| own.at(at))),
        }
    }

    pub fn surface(&self) -> Vec3 {
        match self {
            Self::Light(color) => *color / color.component_max().max(1.0),
            Self::Measured(own) => spectrum::of_surface(|at| own.at(at)).max_by_component(Vec3::zero()),
        }
    }
}

fn with_luminance_1(color: Vec3) -> Vec3 {
    let scale = 1.0 / spectrum::luminance(color);
    if scale.is_normal() { (color * scale).max_by_component(Vec3::zero()) } else { Vec3::zero() }
}

/// The index whose three channels reflect, head on, the colour that the spectra do.
pub(super) fn metal(eta: &Measured, k: &Measured) -> ComplexIndex {
    let head_on = |eta: f32, k: f32| ((eta - 1.0).powi(2) + k * k) / ((eta + 1.0).powi(2) + k * k);
    let color = spectrum::of_surface(|at| head_on(eta.extended(at), k.extended(at)))
        .clamped(Vec3::zero(), Vec3::broadcast(0.999));
    let means = [eta, k].map(|part| spectrum::of_surface(|at| part.extended(at)));
    let channel = |at: usize| {
        // η is kept if some κ fits it. For a near-perfect mirror that κ would be huge, so there κ is kept.
        let (share, gap) = (color[at], 1.0 - color[at]);
        let (least, most) = ((1.0 - share.sqrt()) / (1.0 + share.sqrt()), (1.0 + share.sqrt()) / (1.0 - share.sqrt()));
        let eta = if share > 0.9 { gap * (1.0 + means[1][at].powi(2)) / (4.0 - 2.0 * gap) } else { means[0][at] }
            .clamp(least, most);
        [eta, ((share * (eta + 1.0).powi(2) - (eta - 1.0).powi(2)) / gap).max(0.0).sqrt()]
    };
    let part = |which: usize| [0, 1, 2].map(|at| channel(at)[which]).into();
    ComplexIndex { eta: part(0), k: part(1), ..ComplexIndex::default() }
}
