//! A PLY file's records into a mesh.

use super::header::{Element, Header, Type};
use super::record::{COLOR, NORMAL, POSITION, Record, Role, TEXTURE, UV};
use super::values::Values;
use crate::diagnostic::{Error, Result, shortened};
use crate::formats::models::faces::{Faces, attribute, colored, fan, strip};
use crate::formats::models::numbers::{far_center, known};
use crate::math::{Vec2, Vec3};
use crate::shape::Mesh;

/// The most records that an element may have.
const MAX_RECORDS: usize = i32::MAX as usize;

/// The lists that records are added to.
#[derive(Default)]
pub(super) struct Body {
    /// What the positions count from, if that is not zero.
    origin: Option<Vec3>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec3>,
    attributes: Vec<(String, Vec<f32>)>,
    faces: Faces,
    corner_uvs: Vec<Vec2>,
    /// One for each triangle.
    face_colors: Vec<Vec3>,
    /// Where the texture changes: the first triangle, and the texture's number.
    pub texture_changes: Vec<(usize, usize)>,
    pub warnings: Vec<Error>,
}

impl Body {
    pub fn read(header: &Header, values: impl Values) -> Result<Self> {
        let body = Self::read_around(None, header, values.clone())?;
        let Some(origin) = far_center(&body.positions, &body.faces.triangles) else { return Ok(body) };
        drop(body);
        Self::read_around(Some(origin), header, values)
    }

    fn read_around(origin: Option<Vec3>, header: &Header, mut values: impl Values) -> Result<Self> {
        let vertices = header.elements.iter().find(|element| element.name == "vertex");
        let (mut body, vertices) = (Self { origin, ..Self::default() }, vertices.map_or(0, |element| element.count));
        for element in header.elements.iter().filter(|element| element.count > 0 && !element.properties.is_empty()) {
            let room = values.room(element.properties.iter().map(|property| property.length.unwrap_or(property.kind)));
            let (count, name) = (element.count, shortened(&element.name));
            if count > room.min(MAX_RECORDS) {
                let message = if count > MAX_RECORDS {
                    format!("{count} `{name}` records are past the limit of {MAX_RECORDS}")
                } else {
                    format!("the file is cut off: it declares {count} `{name}` records and has room for {room}")
                };
                return Err(Error::at(element.span.clone(), message));
            }
            body.element(element, vertices, &mut values)?;
        }
        values.finish()?;
        Ok(body)
    }

    fn element(&mut self, element: &Element, vertices: usize, values: &mut impl Values) -> Result<()> {
        let name = element.name.as_str();
        let fields = element.properties.iter().map(|property| (Role::of(property, name), property.kind)).collect();
        let allowed = -i64::from(name == "tristrips")..vertices as i64;
        let mut record =
            Record { fields, allowed, slots: [0.0; _], corners: Vec::new(), uvs: Vec::new(), attributes: Vec::new() };
        let lacks = |what| Err(Error::at(element.span.clone(), format!("expected `{name}` to have {what}")));
        let (color_scale, has_corners) =
            (record.color_scale(), record.fields.iter().any(|field| matches!(field.0, Role::Corners(_))));
        let done = match record.fields[..] {
            [(Role::Slot(0), Type::F32), (Role::Slot(1), Type::F32), (Role::Slot(2), Type::F32)]
                if self.origin.is_none() =>
            {
                values.plain_vertices(element.count, &mut self.positions)
            }
            [(Role::Corners(Type::U8), Type::I32 | Type::U32)] if name == "face" => {
                values.plain_triangles(element.count, vertices as u32, &mut self.faces.triangles)
            }
            _ => 0,
        };
        match name {
            "vertex" if record.has(POSITION, 3).is_none() => lacks("the properties `x`, `y` and `z`"),
            "face" | "tristrips" if !has_corners => lacks("the list `vertex_indices`"),
            "vertex" => {
                let (has_normals, has_uvs) = (record.has(NORMAL, 3).is_some(), record.has(UV, 2).is_some());
                let own = element.properties.iter().filter(|property| Role::of(property, name) == Role::Attribute);
                self.attributes =
                    own.map(|property| (property.name.clone(), Vec::with_capacity(element.count))).collect();
                self.origin.into_iter().for_each(|origin| record.read_around(origin));
                self.positions.reserve_exact(element.count - done);
                each((element, done), record, values, |record| {
                    self.positions.push(record.vector(POSITION));
                    self.normals.extend(has_normals.then(|| Vec3::from(known(record.vector(NORMAL).into()))));
                    self.uvs.extend(has_uvs.then(|| uv(&record.slots[UV..])));
                    self.colors.extend(color_scale.map(|scale| record.vector(COLOR) * scale));
                    self.attributes.iter_mut().zip(&record.attributes).for_each(|(all, &one)| all.1.push(one));
                    Ok(())
                })
            }
            "face" => each((element, done), record, values, |record| {
                self.face(record, color_scale);
                Ok(())
            }),
            "tristrips" => each((element, done), record, values, |record| {
                self.faces.triangles.extend(record.corners.split(|&index| index == u32::MAX).flat_map(strip));
                Ok(())
            }),
            _ => each((element, done), record, values, |_| Ok(())),
        }
    }

    #[inline(always)]
    fn face(&mut self, record: &Record, color_scale: Option<f32>) {
        let (before, texture) = (self.faces.triangles.len(), record.slots[TEXTURE] as usize);
        self.faces.push(&record.corners);
        if self.texture_changes.last().map_or(0, |last| last.1) != texture {
            self.texture_changes.push((before, texture));
        }
        if let Some(scale) = color_scale {
            self.face_colors.resize(before, Vec3::one());
            self.face_colors.resize(self.faces.triangles.len(), record.vector(COLOR) * scale);
        }
        if record.uvs.len() == 2 * record.corners.len() {
            let corners: Vec<_> = (self.corner_uvs.len() as u32..).take(record.corners.len()).collect();
            self.faces.uvs.resize(before, [0; 3]);
            self.faces.uvs.extend(fan(&corners));
            self.corner_uvs.extend(record.uvs.chunks_exact(2).map(uv));
        } else if !record.uvs.is_empty() && self.warnings.is_empty() {
            self.warnings.push(Error::new("a `texcoord` list that lacks two numbers for each corner is left out"));
        }
    }

    pub fn into_mesh(mut self) -> Result<Mesh> {
        let count = self.faces.triangles.len();
        if count == 0 {
            return Err(Error::new("the file has no faces").help("points have no surface: make a mesh from them first"));
        }
        // Indices were checked against the header, which may declare vertices and give them no properties.
        if self.positions.is_empty() {
            return Err(Error::new("the file has no vertices"));
        }
        self.faces.recut_concave(&self.positions);
        let mut mesh = Mesh::new(self.positions, self.faces.triangles)?.with_origin(self.origin.unwrap_or_default());
        if !self.normals.is_empty() {
            mesh = mesh.clone().with_normals(mesh.per_vertex(self.normals))?;
        }
        if !self.corner_uvs.is_empty() {
            self.faces.uvs.resize(count, [0; 3]);
            mesh = mesh.clone().with_uvs(attribute(&mesh, self.corner_uvs, self.faces.uvs))?;
        } else if !self.uvs.is_empty() {
            mesh = mesh.clone().with_uvs(mesh.per_vertex(self.uvs))?;
        }
        mesh = colored(mesh, self.colors, self.face_colors)?;
        self.attributes.into_iter().try_fold(mesh, |mesh, (name, values)| {
            let values = mesh.per_vertex(values);
            mesh.with_attribute(&name, values)
        })
    }
}

#[inline(always)]
fn uv(numbers: &[f32]) -> Vec2 {
    known([numbers[0], 1.0 - numbers[1]]).into()
}

/// Reads an element's records after the first `done`. An error says which one it was in, since binary data has no lines.
#[inline(always)]
fn each(
    (element, done): (&Element, usize),
    mut record: Record,
    values: &mut impl Values,
    mut add: impl FnMut(&Record) -> Result<()>,
) -> Result<()> {
    for number in done + 1..element.count + 1 {
        let outcome = record.read(values).and_then(|()| add(&record));
        outcome.map_err(|error| {
            error.context(format_args!("{} {number} of {}", shortened(&element.name), element.count))
        })?;
    }
    Ok(())
}
