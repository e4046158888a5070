//! AOVs (arbitrary output variables): extra layers that describe what camera rays hit.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::flat::View;
use crate::math::{Hit8, map3};
use crate::params::Choice;
use crate::sampling::Sampler8;
use crate::simd::{Lanes, Vec3x8, clamp, f32x8};
use crate::transport::{Interaction8, Transport};

crate::choice! {
    /// An AOV: an extra layer. Pixels that show no object hold 0.
    #[non_exhaustive]
    pub enum Aov {
        /// The surface's colour, without light
        Albedo = "albedo",
        /// The shading normal in world space, turned to the camera
        Normal = "normal",
        /// The distance from the camera, through the pixel's centre
        Depth = "depth",
        /// The entity's id plus 1, at the pixel's centre
        Entity = "entity",
        /// The eight-wide box and primitive tests that a lone camera ray needs
        Cost = "cost",
    }
    /// An [`AovShader`], by the name that it is registered under.
    else Named
}

/// What an AOV holds, which names its channels and decides how 8-bit files show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AovKind {
    /// `R`, `G` and `B`.
    Color,
    /// `X`, `Y` and `Z`, shown from -1 to 1.
    Vector,
    /// `Y`, from the first component, shown as a heat map.
    Number,
}

impl AovKind {
    /// The names of a layer's channels.
    pub(crate) fn channels(self, layer: &str) -> Vec<String> {
        let letters = match self {
            Self::Color => "RGB",
            Self::Vector => "XYZ",
            Self::Number if layer == Aov::Depth.name() => "Z",
            Self::Number => "Y",
        };
        letters.chars().map(|letter| format!("{layer}.{letter}")).collect()
    }
}

/// Makes an AOV. [`Registry::aov`](crate::Registry::aov) gives it a name for `--aov`.
pub trait AovShader: Send + Sync + 'static {
    /// What it holds.
    fn kind(&self) -> AovKind;

    /// Whether a pixel holds the mean of its samples. If not, it holds the value at its centre, with no lens or motion,
    /// since a mean across an outline would describe neither side.
    fn is_averaged(&self) -> bool {
        true
    }

    /// The value where camera rays hit.
    fn shade(&self, hit: &Interaction8, hits: &Hit8) -> Vec3x8;
}

struct BuiltIn(AovKind, bool, fn(&Interaction8, &Hit8) -> Vec3x8);

impl AovShader for BuiltIn {
    fn kind(&self) -> AovKind {
        self.0
    }

    fn is_averaged(&self) -> bool {
        self.1
    }

    fn shade(&self, hit: &Interaction8, hits: &Hit8) -> Vec3x8 {
        self.2(hit, hits)
    }
}

/// All that the BSDFs return, by any lobe.
fn albedo(hit: &Interaction8, _: &Hit8) -> Vec3x8 {
    let bsdf = hit.bsdf(Transport::Radiance);
    let delta = bsdf.delta_lobes(&Sampler8::ZERO, 0).unwrap_or(Lanes::ZERO);
    map3(bsdf.albedo() + delta[0].weight + delta[1].weight, |channel| clamp(channel, 0.0, 1.0))
}

fn entity(hit: &Interaction8, _: &Hit8) -> Vec3x8 {
    // The low half of an entity's bits is its id.
    let id = |object| hit.scene().entity_bits(object).map_or(0.0, |bits| bits as u32 as f32 + 1.0);
    Vec3x8::broadcast(f32x8::new(hit.surface.object.to_array().map(id)))
}

/// An AOV that a render has.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub name: &'static str,
    /// `None` for the cost, which is measured by tracing.
    pub shader: Option<&'a dyn AovShader>,
}

impl<'a> Layer<'a> {
    pub fn new(aov: Aov, view: &'a View) -> Result<Self> {
        let shader: Option<&dyn AovShader> = match aov {
            Aov::Albedo => Some(&BuiltIn(AovKind::Color, true, albedo)),
            Aov::Normal => Some(&BuiltIn(AovKind::Vector, true, |hit, _| hit.surface.facing_normal())),
            Aov::Depth => Some(&BuiltIn(AovKind::Number, false, |_, hits| Vec3x8::broadcast(hits.t))),
            Aov::Entity => Some(&BuiltIn(AovKind::Number, false, entity)),
            Aov::Cost => None,
            Aov::Named(name) => Some(&**view.attachment::<Arc<dyn AovShader>>("AOV", name)?),
        };
        Ok(Self { name: aov.name(), shader })
    }

    pub fn kind(&self) -> AovKind {
        self.shader.map_or(AovKind::Number, AovShader::kind)
    }

    pub fn is_averaged(&self) -> bool {
        self.shader.is_none_or(AovShader::is_averaged)
    }
}

/// One channel of a film.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plane {
    pub name: String,
    pub is_averaged: bool,
}

impl Plane {
    pub fn all(transparent: bool, layers: &[Layer]) -> Vec<Self> {
        let color = ["R", "G", "B", "A"][..3 + usize::from(transparent)].iter().map(|&name| (name.to_owned(), true));
        let of_layer = |own: &Layer| {
            let is_averaged = own.is_averaged();
            own.kind().channels(own.name).into_iter().map(move |name| (name, is_averaged))
        };
        color.chain(layers.iter().flat_map(of_layer)).map(|(name, is_averaged)| Self { name, is_averaged }).collect()
    }
}

/// Layers' names become parts of the names of files and channels.
pub(crate) fn is_layer_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-'))
}
