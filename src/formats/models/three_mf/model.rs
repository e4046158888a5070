//! What one model part says.

use std::collections::BTreeMap;

use ultraviolet::{DMat4, DVec4};

use super::properties::{Properties, Reference};
use super::xml::{self, Tag, finite};
use crate::diagnostic::{Error, Result, shortened};

/// The names of units, and their lengths in metres.
const UNITS: [(&str, f64); 6] =
    [("millimeter", 1e-3), ("micron", 1e-6), ("centimeter", 1e-2), ("inch", 0.0254), ("foot", 0.3048), ("meter", 1.0)];
/// The extensions that are read, or that change no picture, by a part of their namespaces.
const KNOWN_EXTENSIONS: [&str; 4] = ["/core/", "/material/", "/production/", "/slice/"];

/// An item of the build, or a component of an object.
#[derive(Clone)]
pub(super) struct Usage {
    /// The part that has the object, if that is another.
    pub part: Option<String>,
    pub object: u32,
    pub transform: DMat4,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    /// Whether it is never printed, as a slicer's modifier is not.
    pub is_auxiliary: bool,
    /// The property of triangles that name none.
    pub property: Option<Reference>,
    pub points: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle up to the last that has any: a group's id, and each corner's place in that group.
    pub properties: Vec<Option<(u32, [u32; 3])>>,
    pub components: Vec<Usage>,
}

#[derive(Default)]
pub(super) struct Model {
    /// The length of its unit in metres.
    pub unit: f64,
    pub objects: BTreeMap<u32, Object>,
    pub build: Vec<Usage>,
    pub properties: Properties,
    pub warnings: Vec<Error>,
}

impl Model {
    pub fn read(text: &str) -> Result<Self> {
        let (mut model, mut objects) = (Self::default(), Vec::<(u32, Object)>::new());
        xml::each_tag(text, |tag| {
            match (tag.parent, tag.name(), objects.last_mut().map(|last| &mut last.1)) {
                // A slice's vertices have two coordinates, and come before the object that uses them or after another.
                ("vertices", "vertex", Some(object)) if object.triangles.is_empty() => object.vertex(tag)?,
                ("triangles", "triangle", Some(object)) => object.triangle(tag)?,
                ("components", "component", Some(object)) => object.components.push(Usage::read(tag)?),
                ("resources", "object", _) => objects.push((tag.values(["id"])?[0].index()?, Object::begin(tag)?)),
                ("build", "item", _) => model.build.push(Usage::read(tag)?),
                (_, "beamlattice", _) => model.warnings.push(Error::new("beam lattices are left out")),
                ("", "model", _) => model.begin(tag)?,
                ("", other, _) => return Err(Error::new(format!("expected `model`, found `{}`", shortened(other)))),
                _ => model.properties.read(tag)?,
            }
            Ok(())
        })?;
        if model.unit == 0.0 {
            return Err(Error::new("expected `model`, found nothing"));
        }
        if model.properties.has_layers {
            model.warnings.push(Error::new("of several layers of colour, only the topmost shows"));
        }
        model.objects = objects.into_iter().collect();
        Ok(model)
    }

    fn begin(&mut self, tag: &Tag) -> Result<()> {
        let name = tag.text("unit")?.unwrap_or_else(|| UNITS[0].0.to_owned());
        let unit = UNITS.iter().find(|unit| unit.0.eq_ignore_ascii_case(&name));
        self.unit = unit.ok_or_else(|| Error::unknown_name("unit", &name, UNITS.map(|unit| unit.0)))?.1;
        let required = tag.text("requiredextensions")?.unwrap_or_default();
        for namespace in required.split_ascii_whitespace().take(16).filter_map(|prefix| tag.namespace(prefix)) {
            if !KNOWN_EXTENSIONS.iter().any(|known| namespace.contains(known)) {
                self.warnings.push(Error::new(format!("what the extension `{namespace}` adds is left out")));
            }
        }
        Ok(())
    }
}

impl Object {
    fn begin(tag: &Tag) -> Result<Self> {
        let [group, index] = tag.values(["pid", "pindex"])?;
        let index = index.optional_index()?.unwrap_or(0);
        Ok(Self {
            name: tag.text("name")?.unwrap_or_default(),
            is_auxiliary: tag.text("type")?.is_some_and(|kind| kind == "other"),
            property: group.optional_index()?.map(|group| (group, index)),
            ..Self::default()
        })
    }

    #[inline(always)]
    fn vertex(&mut self, tag: &Tag) -> Result<()> {
        let [x, y, z] = tag.values(["x", "y", "z"])?;
        if self.components.is_empty() {
            self.points.push([x.number()?, y.number()?, z.number()?]);
        }
        Ok(())
    }

    #[inline(always)]
    fn triangle(&mut self, tag: &Tag) -> Result<()> {
        let [a, b, c, group, first, second, third] = tag.values(["v1", "v2", "v3", "pid", "p1", "p2", "p3"])?;
        let (corners, count) = ([a.index()?, b.index()?, c.index()?], self.points.len());
        if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(Error::new(format!("expected a vertex index below {count}, found {index}")));
        }
        if let Some(first) = first.optional_index()?
            && let Some(group) = group.optional_index()?.or(self.property.map(|property| property.0))
        {
            let places = [first, second.optional_index()?.unwrap_or(first), third.optional_index()?.unwrap_or(first)];
            self.properties.resize(self.triangles.len(), None);
            self.properties.push(Some((group, places)));
        }
        self.triangles.push(corners);
        Ok(())
    }
}

impl Usage {
    fn read(tag: &Tag) -> Result<Self> {
        let [object, transform] = tag.values(["objectid", "transform"])?;
        // The images of the three axes, and then of the origin.
        let matrix = |text: &str| {
            let numbers = text.split_ascii_whitespace().map(finite).collect::<Option<Vec<_>>>()?;
            let ([x, y, z, origin], []) = numbers.as_chunks() else { return None };
            let column = |&[x, y, z]: &[f64; 3], w| DVec4::new(x, y, z, w);
            Some(DMat4::new(column(x, 0.0), column(y, 0.0), column(z, 0.0), column(origin, 1.0)))
        };
        let transform = transform.optional("12 finite numbers", matrix)?.unwrap_or_else(DMat4::identity);
        Ok(Self { part: tag.text("path")?, object: object.index()?, transform })
    }
}
