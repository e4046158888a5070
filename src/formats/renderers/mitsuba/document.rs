//! A scene as a list of plugins, with includes, parameters and references resolved.

use std::path::PathBuf;

use crate::diagnostic::Span;
use crate::math::{Transform, Vec3};

pub(super) enum Spectrum {
    Uniform(f32),
    /// Wavelengths, each followed by its value.
    Pairs(Vec<f32>),
    File(String),
}

pub(super) enum Data {
    Number(f64),
    Bool(bool),
    Text(String),
    Vector(Vec3),
    Rgb(Vec3),
    Spectrum(Spectrum),
    Transform(Transform),
    /// Its place in the document.
    Plugin(usize),
    /// The id of a plugin, until all have been read.
    Reference(String),
}

pub(super) struct Property {
    /// In snake case. A nested plugin may have none.
    pub name: String,
    pub at: Span,
    pub data: Data,
}

pub(super) struct Plugin {
    /// The element's name, such as `bsdf`.
    pub class: &'static str,
    /// Its `type`.
    pub kind: String,
    pub id: Option<String>,
    pub at: Span,
    /// Whether its file is from before Mitsuba 2.
    pub is_old: bool,
    pub properties: Vec<Property>,
}

pub(super) struct Document {
    /// The scene is the first.
    pub plugins: Vec<Plugin>,
    /// Where files are looked for. The scene's own folder is the last.
    pub folders: Vec<PathBuf>,
}
