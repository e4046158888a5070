//! Wavefront OBJ, with its MTL material libraries.

mod chunk;
mod geometry;
mod library;
mod map;
mod material;
mod names;
mod smoothing;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use hecs::EntityBuilder;

use self::chunk::Change;
pub(super) use self::geometry::Geometry;
use self::library::Definition;
use self::names::{folded, library_names, name_at, slip_for};
use super::finish::{Up, finish};
use super::parts;
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::files::{self, line_end};
use crate::material::Cutout;
use crate::registry::{Finder, Format, Loading, SceneFile};
use crate::scene::Name;

/// Wavefront OBJ. The faces of each material become one entity.
pub(super) struct Obj;

impl Format for Obj {
    fn name(&self) -> &'static str {
        "OBJ"
    }

    fn extensions(&self) -> &[&str] {
        &["obj"]
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let source = file.source();
        spawn(&source, file.is_root, loading).map_err(|error| source.locate(error))?;
        finish(file, loading, Up::Y)
    }
}

fn spawn(source: &Source, is_root: bool, loading: &mut Loading) -> Result<()> {
    let Geometry { mesh, changes, warnings } = Geometry::read(&source.text)?;
    loading.loaded.has_far_parts |= mesh.origin() != Default::default();
    warnings.into_iter().for_each(|warning| loading.warn(source, warning));
    let (mut libraries, mut uses, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    let (mut objects, mut named_groups) = (Vec::new(), Vec::new());
    for (triangle, change) in changes {
        match change {
            Change::Library(span) => libraries.extend(library_names(name_at(&source.text, span))),
            Change::Material(span) => uses.push((triangle, name_at(&source.text, span))),
            Change::Smoothing(group) => groups.push((triangle, group)),
            Change::Object(span) => {
                objects.push((triangle, name_at(&source.text, span)));
                // Blender names the material of each object anew, and writes nothing for one that has none.
                uses.extend(source.text.starts_with("# Blender").then_some((triangle, "")));
            }
            Change::Group(span) => named_groups.push((triangle, name_at(&source.text, span))),
        }
    }
    let resets = |pair: &[(usize, &str)]| pair[0].1.is_empty() && pair[0].0 > 0 && pair[0].0 < pair[1].0;
    let lacks_material = uses.windows(2).any(resets) || uses.last().is_some_and(|last| last.0 > 0 && last.1.is_empty());
    loading.loaded.revised.extend((lacks_material && !libraries.is_empty()).then_some("mtl_conventions"));
    let names = if objects.is_empty() { named_groups } else { objects };
    let mut names = parts::names_by_key(uses.iter().copied(), &names, mesh.triangle_count());
    let files = read_libraries(source, &libraries, loading)?;
    let sources: Vec<_> = files.iter().flatten().map(|(path, bytes)| Source::decode(path, bytes)).collect();
    let mut definitions = HashMap::new();
    for library in &sources {
        loading.loaded.named.extend(library::images(library, &loading.finder));
        for definition in Definition::read_all(library, loading).map_err(|error| library.locate(error))? {
            definitions.entry(definition.name).or_insert((library, definition));
        }
    }
    let used: HashSet<_> = uses.iter().map(|used| used.1).collect();
    let mut spare: Vec<_> = definitions.keys().copied().filter(|name| !used.contains(name)).collect();
    spare.sort_unstable();
    let respelt: HashMap<_, _> = spare.iter().map(|&name| (folded(name), name)).collect();
    let mut invisible = Vec::new();
    for (name, mesh) in parts::split(&smoothing::smooth(mesh, groups), uses)? {
        let mut entity = EntityBuilder::new();
        if let Some((library, definition)) =
            definitions.get(name).or_else(|| definitions.get(respelt.get(&folded(name))?))
        {
            material::dress(mesh, definition, library, loading, &mut entity).map_err(|error| library.locate(error))?;
            let is_clear = entity.get::<&Cutout>().is_some_and(|cutout| cutout.alpha == 0.0);
            invisible.push(definition.dissolve.clone().filter(|_| is_clear).map(|(_, span)| (*library, span)));
        } else {
            invisible.push(None);
            // A missing library has had its own warning.
            if !name.is_empty() && sources.len() == files.len() {
                let message = format!("no library defines the material `{}`, so it is neutral", shortened(name));
                let mut warning = Error::at(source.span_of(name), message);
                if let Some(meant) = slip_for(name, &spare) {
                    warning = warning.help(format!("did you mean `{meant}`?"));
                }
                loading.warn(source, warning);
            }
            entity.add(parts::neutral(&mesh)).add(mesh);
        }
        if !name.is_empty() {
            entity.add(Name::from(name));
        }
        names.remove(name).map(|names| entity.add(names));
        loading.world.spawn(entity.build());
    }
    match invisible.into_iter().collect::<Option<Vec<_>>>().filter(|_| is_root).as_deref() {
        Some([(library, span), ..]) => {
            let error = Error::at(span.clone(), "the model has nothing to show: all its materials have `d 0`");
            Err(library.locate(error.help("`d` is the opacity: write `d 1` for an opaque material")))
        }
        _ => Ok(()),
    }
}

/// The images that the libraries of an OBJ file name.
pub(super) fn named_files(source: &Source, finder: &Finder) -> Vec<PathBuf> {
    let (bytes, mut files) = (source.text.as_bytes(), Vec::new());
    let starts = memchr::memmem::find_iter(bytes, "mtllib").filter(|&at| at == 0 || b"\n\r".contains(&bytes[at - 1]));
    let lists = starts.map(|at| name_at(&source.text, at + "mtllib".len()..line_end(bytes, at)));
    for name in lists.flat_map(library_names).collect::<HashSet<_>>() {
        let path = finder.nearest(source.path, name).path;
        files.extend(library::images(&Source::decode(&path, &files::read(&path).unwrap_or_default()), finder));
    }
    files
}

/// A library's path and content.
type File = (PathBuf, Vec<u8>);

/// Reads each library once. One that does not exist gives a warning and `None`.
fn read_libraries(source: &Source, names: &[&str], loading: &mut Loading) -> Result<Vec<Option<File>>> {
    let (mut seen, mut files) = (HashSet::new(), Vec::new());
    for name in names.iter().filter(|name| seen.insert(**name)) {
        let path = loading.find_asset(source, name, source.span_of(name));
        files.push(match loading.read(&path) {
            Ok(bytes) => Some((path, bytes)),
            Err(error) if path.exists() => return Err(error.or_at(source.span_of(name))),
            Err(_) => {
                let message =
                    format!("the material library `{}` is missing, so its materials are neutral", shortened(name));
                loading.warn(source, Error::at(source.span_of(name), message));
                None
            }
        });
    }
    Ok(files)
}
