//! What is kept while a document's plugins become entities.

use std::collections::HashMap;
use std::path::PathBuf;

use super::document::{Data, Document};
use super::properties::Properties;
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::formats::renderers::assembly::Assembly;
use crate::formats::renderers::look::Look;
use crate::formats::renderers::texts::{Texts, unsupported};
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::texture::Paint;

pub(super) struct Reader<'a, 't, 'l> {
    pub document: &'a Document,
    texts: &'a Texts<'t>,
    pub loading: &'a mut Loading<'l>,
    pub assembly: Assembly<'a>,
    /// These three are by their plugins' numbers.
    pub looks: HashMap<usize, Look>,
    pub paints: HashMap<usize, Paint>,
    pub groups: HashMap<usize, usize>,
    /// For shapes without a BSDF: those that give no light, and those that do.
    pub default_looks: [Look; 2],
    /// The mesh attributes that textures name.
    pub attributes: Vec<&'a str>,
    /// Those that are really read, and where.
    pub read_attributes: Vec<(&'a str, Span)>,
}

impl<'a, 't, 'l> Reader<'a, 't, 'l> {
    pub fn new(document: &'a Document, texts: &'a Texts<'t>, loading: &'a mut Loading<'l>) -> Self {
        let (assembly, looks, paints, groups, read_attributes) = Default::default();
        let mut attributes: Vec<_> = strings(document, "mesh_attribute", "name").map(|own| own.0).collect();
        attributes.sort_unstable();
        attributes.dedup();
        let default_looks = [Look::matte(0.5).one_sided(), Look::matte(0.0)];
        Self { document, texts, loading, assembly, looks, paints, groups, default_looks, attributes, read_attributes }
    }

    pub fn warn(&mut self, at: Span, message: impl Into<String>) {
        self.texts.warn(self.loading, Error::at(at, message));
    }

    pub fn find(&mut self, name: &str, at: Span) -> PathBuf {
        self.texts.find(self.loading, &self.document.folders, name, at)
    }

    /// The file that a plugin names.
    pub fn file(&mut self, own: &Properties) -> Result<(PathBuf, Span)> {
        let (name, at) = (own.text("filename")?, own.at_name("filename"));
        let name =
            name.ok_or_else(|| Error::at(at.clone(), format!("expected `{}` to have a `filename`", own.kind())))?;
        Ok((self.find(name, at.clone()), at))
    }

    /// Decodes all images at once, on all threads. Their errors come later, where they are used.
    pub fn load_images(&mut self) {
        let named = ["bitmap", "envmap"].into_iter().flat_map(|kind| strings(self.document, kind, "filename"));
        let paths = named.map(|(name, at)| self.find(name, at)).collect();
        self.loading.preload_images(paths);
    }

    /// Ends the reading of a plugin. Mitsuba 3 refuses a property that it has no use for, and older versions warn.
    pub fn close(&mut self, own: &Properties) -> Result<()> {
        if let Some(nested) = ["medium", "subsurface"].iter().flat_map(|class| own.plugins(class)).next() {
            return Err(unsupported(nested.at.clone(), "a participating medium"));
        }
        for unknown in own.given.unknown() {
            if !own.plugin.is_old {
                return Err(unknown);
            }
            self.texts.warn(self.loading, unknown);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.assembly.spawn(self.loading)?;
        for (name, at) in self.read_attributes {
            if self.loading.world.query_mut::<&Mesh>().into_iter().all(|mesh| mesh.attribute(name).is_none()) {
                let error = Error::at(at, format!("no mesh has the attribute `{}`", shortened(name)));
                return Err(error.help("colours of vertices and of faces are read, and other attributes of vertices"));
            }
        }
        Ok(())
    }
}

/// The strings with a name, in all plugins of a kind.
fn strings<'a>(document: &'a Document, kind: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, Span)> {
    let properties =
        document.plugins.iter().filter(move |plugin| plugin.kind == kind).flat_map(|plugin| &plugin.properties);
    properties.filter_map(move |own| match &own.data {
        Data::Text(text) if own.name == name => Some((text.as_str(), own.at.clone())),
        _ => None,
    })
}
