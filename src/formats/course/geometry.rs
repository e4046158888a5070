//! The scene's shared vertex lists, and the meshes that are made from them or from files.

use std::sync::Arc;

use bytemuck::Pod;

use super::assets::{Assets, Files, packed};
use super::tree::{Node, Tree};
use crate::diagnostic::{Error, Result};
use crate::formats::models::read_mesh;
use crate::formats::words::Words;
use crate::math::{Vec2, Vec3};
use crate::params::rule::require;
use crate::shape::{Attribute, Mesh};

pub struct Geometry<'t> {
    positions: Arc<Vec<Vec3>>,
    uvs: Arc<Vec<Vec2>>,
    /// The number of each list's first entry.
    first: i64,
    plys: Files<'t, Ply>,
    packed_faces: Files<'t, Vec<i32>>,
}

/// What the course takes from a PLY file: it ignores stored normals and colours.
struct Ply {
    bare: Mesh,
    uvs: Option<Attribute<Vec2>>,
}

impl Ply {
    fn of(mesh: &Mesh) -> Result<Self> {
        let Attribute { values, indices } = mesh.positions().clone();
        Ok(Self { bare: Mesh::new(values, indices)?, uvs: mesh.uvs().cloned() })
    }
}

/// Turns the numbers that a file gives to the entries of a list into positions in it.
#[derive(Clone, Copy)]
struct Numbering {
    what: &'static str,
    first: i64,
    count: usize,
}

impl Numbering {
    #[inline(always)]
    fn position(self, number: i64) -> Option<u32> {
        u32::try_from(number - self.first).ok().filter(|&position| (position as usize) < self.count)
    }

    #[cold]
    fn wanted(self) -> String {
        let Self { what, first, count } = self;
        match count {
            0 => format!("the number of a {what}, of which the scene has none"),
            _ => format!("the number of a {what}, from {first} to {}", first + count as i64 - 1),
        }
    }

    #[inline(always)]
    fn read(self, words: &mut Words) -> Result<u32> {
        let start = words.clone();
        self.position(words.integer()?).ok_or_else(|| start.expected(&self.wanted()))
    }
}

/// Groups a flat list, in place if its capacity allows.
fn grouped<T: Pod, const N: usize>(list: Node, numbers: Vec<T>) -> Result<Vec<[T; N]>>
where
    [T; N]: Pod,
{
    if !numbers.len().is_multiple_of(N) {
        let (name, end) = (list.name(), list.content().end);
        return Err(Error::at(end..end, format!("{name}: expected numbers in groups of {N}, found {}", numbers.len())));
    }
    Ok(bytemuck::try_cast_vec(numbers).unwrap_or_else(|(_, numbers)| numbers.as_chunks().0.to_vec()))
}

/// The content of `VertexData` or `TexCoordData`.
fn coordinates<T: From<[f32; N]>, const N: usize>(
    list: Option<Node>,
    layout: &str,
    assets: &mut Assets,
) -> Result<Vec<T>>
where
    [f32; N]: Pod,
{
    let Some(list) = list else { return Ok(Vec::new()) };
    list.only("type binaryFile")?;
    list.choice("type", &[(layout, ())])?;
    let from_file = assets.decode_all(list.get("binaryFile").into_iter(), |_, bytes| {
        let numbers: Vec<_> = packed(bytes, N)?.iter().copied().map(f32::from_le_bytes).collect();
        match numbers.iter().position(|number| !number.is_finite()) {
            Some(at) => {
                Err(Error::new(format!("expected finite numbers, found {} in record {}", numbers[at], at / N + 1)))
            }
            None => Ok(numbers),
        }
    })?;
    let numbers = from_file.into_values().next().map_or_else(|| list.words().all(Words::number), Ok)?;
    Ok(grouped(list, numbers)?.into_iter().map(T::from).collect())
}

impl<'t> Geometry<'t> {
    pub fn read(tree: &'t Tree, assets: &mut Assets) -> Result<Self> {
        let scene = tree.root();
        let packed_faces = tree.named("Faces").chain(tree.named("Indices")).filter_map(|faces| faces.get("binaryFile"));
        Ok(Self {
            positions: Arc::new(coordinates::<_, 3>(scene.get("VertexData"), "xyz", assets)?),
            uvs: Arc::new(coordinates::<_, 2>(scene.get("TexCoordData"), "uv", assets)?),
            first: (!scene.flag("ZeroBasedIndexing")?).into(),
            plys: assets.decode_all(tree.named("plyFile"), |path, bytes| Ply::of(&read_mesh(path, bytes)?))?,
            packed_faces: assets.decode_all(packed_faces, |_, bytes| {
                Ok(packed(bytes, 3)?.iter().copied().map(i32::from_le_bytes).collect())
            })?,
        })
    }

    fn vertices(&self, offset: i64) -> Numbering {
        Numbering { what: "vertex", first: self.first - offset, count: self.positions.len() }
    }

    /// The vertex whose number is the content of `reference`.
    pub fn vertex(&self, reference: Node) -> Result<Vec3> {
        let numbering = self.vertices(0);
        let position = numbering.position(reference.value()?).ok_or_else(|| reference.expected(&numbering.wanted()))?;
        Ok(self.positions[position as usize])
    }

    fn triangles(&self, faces: Node, numbering: Numbering) -> Result<Arc<Vec<[u32; 3]>>> {
        let corners = match faces.get("binaryFile") {
            None => faces.words().all(|words| numbering.read(words))?,
            Some(name) => {
                let outside =
                    |number| Error::at(name.content(), format!("expected {}, found {number}", numbering.wanted()));
                let position = |&number: &i32| numbering.position(number.into()).ok_or_else(|| outside(number));
                self.packed_faces[name.text()].iter().map(position).collect::<Result<_>>()?
            }
        };
        grouped(faces, corners).map(Arc::new)
    }

    /// The flat, unmapped mesh that a `Faces` or `Indices` element describes.
    pub fn mesh(&self, faces: Node) -> Result<Mesh> {
        faces.only("type plyFile binaryFile vertexOffset textureOffset")?;
        faces.choice("type", &[("triangle", ())])?;
        if let Some(name) = faces.get("plyFile") {
            return Ok(self.plys[name.text()].bare.clone());
        }
        let triangles = self.triangles(faces, self.vertices(faces.value_or("vertexOffset", 0)?))?;
        require(faces.is("Faces") || triangles.len() == 1, "three vertex numbers")
            .map_err(|wanted| faces.expected(wanted))?;
        Mesh::new(self.positions.clone(), triangles)
    }

    /// Adds texture coordinates to the mesh of `faces`. Only meshes that show an image need to have any.
    pub fn mapped(&self, mesh: Mesh, faces: Node) -> Result<Mesh> {
        let uvs = if let Some(name) = faces.get("plyFile") {
            let missing = || name.expected("a mesh with texture coordinates, because it shows an image");
            let Attribute { values, indices } = self.plys[name.text()].uvs.clone().ok_or_else(missing)?;
            // The PLY reader takes v to run upwards, but here it runs downwards as written.
            Attribute { values: Arc::new(values.iter().map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).collect()), indices }
        } else {
            let first = self.first - faces.value_or("textureOffset", 0)?;
            let numbering = Numbering { what: "texture coordinate", first, count: self.uvs.len() };
            Attribute { values: self.uvs.clone(), indices: self.triangles(faces, numbering)? }
        };
        mesh.with_uvs(uvs)
    }
}
