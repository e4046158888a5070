//! Following the build's items through their components, from one model part to another.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use hecs::Entity;
use ultraviolet::DMat4;

use super::model::{Model, Object, Usage};
use super::package::{Package, key};
use super::paint::{Look, Painter};
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::formats::models::hierarchy::{Hierarchy, MAX_DEPTH, MAX_ENTITIES, Node, Piece};
use crate::registry::{Loading, SceneFile};

/// A model part that has been read.
struct Part {
    name: String,
    unit: f64,
    objects: BTreeMap<u32, Object>,
    painter: Painter,
    /// Those of each object that has been used.
    pieces: HashMap<u32, Vec<Piece>>,
}

/// A use of an object that is yet to be followed.
struct Pending {
    usage: Usage,
    /// The number of the part that it is written in.
    part: usize,
    parent: Option<usize>,
    depth: u32,
    /// For triangles that have none. Some programs colour an assembly and not its meshes.
    material: Option<Entity>,
}

struct Builder<'a, 'b, 'l> {
    package: Package<'a>,
    loading: &'b mut Loading<'l>,
    parts: Vec<Part>,
    numbers: HashMap<String, usize>,
    hierarchy: Hierarchy,
    /// The last comes first.
    pending: Vec<Pending>,
}

pub(super) fn spawn(file: SceneFile, loading: &mut Loading) -> Result<()> {
    let mut package = Package::open(file)?;
    let root = package.root()?;
    let (parts, numbers, hierarchy, pending) = Default::default();
    let mut builder = Builder { package, loading, parts, numbers, hierarchy, pending };
    let mut build = builder.read_part(&root)?;
    if build.is_empty() {
        builder.warn(Error::new("the build has no items, so each mesh is shown where it is defined"));
        let meshes = builder.parts[0].objects.iter().filter(|(_, object)| !object.triangles.is_empty());
        build.extend(meshes.map(|(&object, _)| Usage { part: None, object, transform: DMat4::identity() }));
    }
    let item = |usage| Pending { usage, part: 0, parent: None, depth: 0, material: None };
    builder.pending.extend(build.into_iter().rev().map(item));
    while let Some(next) = builder.pending.pop() {
        builder.follow(next)?;
    }
    builder.hierarchy.spawn(if file.is_root { 1.0 } else { builder.parts[0].unit }, builder.loading);
    Ok(())
}

impl Builder<'_, '_, '_> {
    fn warn(&mut self, warning: Error) {
        self.loading.warn(&Source::decode(self.package.path, &[]), warning);
    }

    /// Adds a part, and returns its build.
    fn read_part(&mut self, name: &str) -> Result<Vec<Usage>> {
        let Model { unit, objects, build, properties, warnings } = self.package.parse(name, Model::read)?;
        warnings.into_iter().for_each(|warning| self.warn(warning));
        self.numbers.insert(key(name), self.parts.len());
        let (name, painter) = (shortened(name).to_owned(), Painter::new(properties));
        self.parts.push(Part { name, unit, objects, painter, pieces: HashMap::new() });
        Ok(build)
    }

    fn part_named(&mut self, name: &str) -> Result<usize> {
        let known = self.numbers.get(&key(name)).copied();
        known.map_or_else(|| self.read_part(name).map(|_| self.parts.len() - 1), Ok)
    }

    fn follow(&mut self, Pending { usage, part: from, parent, depth, material }: Pending) -> Result<()> {
        if depth >= MAX_DEPTH || self.pending.len() > MAX_ENTITIES {
            let limits = format!("{MAX_DEPTH} levels or {MAX_ENTITIES} objects");
            return Err(Error::new(format!(
                "components contain each other in a cycle, or are past the limit of {limits}"
            )));
        }
        let number = usage.part.as_deref().map_or(Ok(from), |name| self.part_named(name))?;
        let scale = self.parts[number].unit / self.parts[from].unit;
        let Part { name, objects, painter, pieces, .. } = &mut self.parts[number];
        let undefined = || Error::new(format!("object {} is used, but `{name}` does not define it", usage.object));
        let object = objects.get_mut(&usage.object).ok_or_else(undefined)?;
        let mut pieces = match pieces.entry(usage.object) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(painter.pieces(object, &mut self.package, self.loading)?).clone(),
        };
        pieces.iter_mut().for_each(|piece| piece.material = piece.material.or(material));
        let own = Look::of(object.property.and_then(|reference| painter.properties.get(reference)));
        let material = match own {
            Look::Flat(_) if !object.components.is_empty() => painter.material(own, &mut self.package, self.loading)?,
            _ => material,
        };
        let (name, transform) = (object.name.clone(), usage.transform * DMat4::from_scale(scale));
        let is_hidden = object.is_auxiliary && parent.is_some();
        let parent = Some(self.hierarchy.add(Node { name, parent, transform, is_hidden, pieces })?);
        let component =
            |usage: &Usage| Pending { usage: usage.clone(), part: number, parent, depth: depth + 1, material };
        self.pending.extend(object.components.iter().rev().map(component));
        Ok(())
    }
}
