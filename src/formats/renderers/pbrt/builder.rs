//! What is kept while an outline becomes entities.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::outline::{MaterialName, Outline};
use super::spectra::{self, Spectrum};
use super::syntax::Parameter;
use crate::diagnostic::{Error, Result, Source, Span};
use crate::formats::renderers::assembly::{Assembly, Place};
use crate::formats::renderers::look::Look;
use crate::formats::renderers::texts::{Texts, span, unsupported};
use crate::image::Image;
use crate::math::{Transform, Vec3};
use crate::registry::Loading;
use crate::spectrum::Measured;
use crate::texture::Paint;

pub(super) struct Builder<'a, 'r, 't, 'l> {
    pub outline: &'a Outline<'a>,
    texts: &'a Texts<'t>,
    folder: &'a [PathBuf],
    pub loading: &'r mut Loading<'l>,
    pub assembly: Assembly<'a>,
    pub paints: HashMap<(bool, &'a str), Paint>,
    /// With whether they have a texture.
    pub looks: HashMap<MaterialName<'a>, (Look, bool)>,
    /// Those with an `alpha`, by how that is written.
    pub cut_looks: HashMap<(MaterialName<'a>, &'a str), Look>,
    /// The image, scale and transform of each sky that has a portal.
    pub portal_skies: Vec<(Option<&'a str>, Vec3, Transform)>,
    /// The film's factor on all light.
    pub exposure: Vec3,
    /// When the shutter opens and closes, as shares of the time from one transform to the other.
    pub shutter: [f32; 2],
}

impl<'a, 'r, 't, 'l> Builder<'a, 'r, 't, 'l> {
    pub fn new(
        outline: &'a Outline<'a>,
        texts: &'a Texts<'t>,
        folder: &'a [PathBuf],
        loading: &'r mut Loading<'l>,
    ) -> Self {
        let (assembly, paints, looks, cut_looks, portal_skies) = Default::default();
        Self {
            outline,
            texts,
            folder,
            loading,
            assembly,
            paints,
            looks,
            cut_looks,
            portal_skies,
            exposure: Vec3::one(),
            shutter: [0.0, 1.0],
        }
    }

    pub fn warn(&mut self, at: Span, message: impl Into<String>) {
        self.texts.warn(self.loading, Error::at(at, message));
    }

    pub fn find(&mut self, name: &str) -> PathBuf {
        self.texts.find(self.loading, self.folder, &name.replace("\\\\", "\\").replace("\\\"", "\""), span(name))
    }

    pub fn image(&mut self, name: &str) -> Result<Arc<Image>> {
        let path = self.find(name);
        self.loading.image(&path).map_err(|error| error.or_at(span(name)))
    }

    /// Decodes all images at once, on all threads. Their errors come later, where they are used.
    pub fn load_images(&mut self) {
        let Outline { textures, materials, lights, .. } = self.outline;
        let textures = textures.values().filter(|own| own.directive.names[2] == "imagemap");
        let parameters = textures.chain(materials).chain(lights).flat_map(|own| &own.directive.parameters);
        let mut names: Vec<_> =
            parameters.filter(|own| matches!(own.name, "filename" | "normalmap")).flat_map(Parameter::text).collect();
        names.sort_unstable();
        let paths = names.into_iter().map(|name| self.find(name)).collect();
        self.loading.preload_images(paths);
    }

    /// A parameter of the type `spectrum` or `blackbody`; `None` for any other.
    pub fn spectrum(&mut self, own: &Parameter) -> Result<Option<Spectrum>> {
        let spectrum = match (own.kind, own.text()) {
            ("blackbody", _) => own.array().map(|[kelvin]| Spectrum::blackbody(kelvin)),
            ("spectrum", Err(_)) => own.numbers().and_then(|pairs| Measured::new(&pairs)).map(Spectrum::Measured),
            ("spectrum", Ok(name)) if let Some(known) = Spectrum::named(name) => Ok(known),
            ("spectrum", Ok(name)) => match self.find(name) {
                path if path.exists() || name.contains('.') => self
                    .loading
                    .read(&path)
                    .and_then(|bytes| Measured::read(&Source::decode(&path, &bytes)))
                    .map(Spectrum::Measured),
                _ => Err(Error::unknown(span(name), "spectrum", name, spectra::names())),
            },
            _ => return Ok(None),
        };
        spectrum.map(Some).map_err(|error| error.or_at(span(own.name)))
    }

    /// Where something is while the shutter is open.
    pub fn place(&self, [start, end]: [Transform; 2], at: Span) -> Result<Place> {
        let change = (0..3).map(|axis| (start.linear.cols[axis] - end.linear.cols[axis]).mag()).sum::<f32>();
        if change > 1e-5 * start.linear.cols.iter().map(Vec3::mag).sum::<f32>() {
            return Err(unsupported(at, "turning or scaling while the shutter is open"));
        }
        let ([open, close], shift) = (self.shutter, end.translation - start.translation);
        Ok((Transform { translation: start.translation + shift * open, ..start }, shift * (close - open)))
    }
}
