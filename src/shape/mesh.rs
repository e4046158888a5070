//! Indexed triangle meshes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Attribute, VertexValues};
use crate::diagnostic::Result;
use crate::math::{Aabb, Transform, Vec2, Vec3, Vec4};
use crate::params::{Param, Resolver, Value};

#[derive(Clone, Debug, PartialEq)]
struct Parts {
    positions: Attribute<Vec3>,
    normals: Option<Attribute<Vec3>>,
    uvs: Option<Attribute<Vec2>>,
    tangents: Option<Attribute<Vec4>>,
    colors: Option<Attribute<Vec3>>,
    attributes: BTreeMap<String, VertexValues>,
    origin: Vec3,
}

/// A triangle mesh, whose fronts wind counter-clockwise.
///
/// Clones share their data. Entities that hold clones of one mesh become instances of one tree.
///
/// ```
/// use raypack::math::Vec3;
/// use raypack::shape::Mesh;
///
/// let mut mesh = Mesh::new(vec![Vec3::zero(), Vec3::unit_x(), Vec3::unit_y()], vec![[0, 1, 2]])?;
/// mesh.positions_mut()[2].y = 5.0;
/// assert_eq!(mesh.bounds().max.y, 5.0);
/// # Ok::<(), raypack::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Parts>);

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// A scene file gives a shared mesh's name, or a `mesh` table.
impl Param for Mesh {
    fn kind() -> String {
        "mesh".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value)
    }
}

impl Mesh {
    /// A flat-shaded mesh. Several meshes may share one list of positions.
    ///
    /// # Errors
    /// If an index is not that of a position.
    pub fn new(positions: impl Into<Arc<Vec<Vec3>>>, triangles: impl Into<Arc<Vec<[u32; 3]>>>) -> Result<Self> {
        let positions = Attribute { values: positions.into(), indices: triangles.into() };
        let count = positions.indices.len();
        Ok(Self(Arc::new(Parts {
            positions: positions.checked("vertex", count)?,
            normals: None,
            uvs: None,
            tangents: None,
            colors: None,
            attributes: BTreeMap::new(),
            origin: Vec3::zero(),
        })))
    }

    /// A quadrilateral from its corners in counter-clockwise order, starting at a texture's bottom left.
    pub fn quad(corners: [impl Into<Vec3>; 4]) -> Self {
        let indices = Arc::new(vec![[0, 1, 2], [0, 2, 3]]);
        let uvs = Arc::new([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(Vec2::from).to_vec());
        let positions = Attribute { values: Arc::new(corners.map(Into::into).to_vec()), indices: indices.clone() };
        Self(Arc::new(Parts {
            positions,
            normals: None,
            uvs: Some(Attribute { values: uvs, indices }),
            tangents: None,
            colors: None,
            attributes: BTreeMap::new(),
            origin: Vec3::zero(),
        }))
    }

    /// An attribute with one value for each position.
    pub fn per_vertex<T>(&self, values: impl Into<Arc<Vec<T>>>) -> Attribute<T> {
        Attribute { values: values.into(), indices: self.0.positions.indices.clone() }
    }

    /// Adds shading normals. Triangles whose normals are zero stay flat.
    ///
    /// # Errors
    /// This and the next four fail if the indices do not fit the mesh or the values.
    pub fn with_normals(mut self, normals: Attribute<Vec3>) -> Result<Self> {
        Arc::make_mut(&mut self.0).normals = Some(normals.checked("normal", self.triangle_count())?);
        Ok(self)
    }

    /// Adds texture coordinates, with v = 0 at an image's top.
    pub fn with_uvs(mut self, uvs: Attribute<Vec2>) -> Result<Self> {
        Arc::make_mut(&mut self.0).uvs = Some(uvs.checked("texture coordinate", self.triangle_count())?);
        Ok(self)
    }

    /// Adds the frames that normal maps and anisotropy are laid out in, as glTF has them: a direction T along which u
    /// grows, and a sign by which normal × T points up the image. Triangles whose T is zero keep the frame of their
    /// texture coordinates.
    pub fn with_tangents(mut self, tangents: Attribute<Vec4>) -> Result<Self> {
        Arc::make_mut(&mut self.0).tangents = Some(tangents.checked("tangent", self.triangle_count())?);
        Ok(self)
    }

    /// Adds linear colours, which multiply the material's own.
    pub fn with_colors(mut self, colors: Attribute<Vec3>) -> Result<Self> {
        Arc::make_mut(&mut self.0).colors = Some(colors.checked("colour", self.triangle_count())?);
        Ok(self)
    }

    /// Adds an attribute of your own, for textures to read.
    pub fn with_attribute(mut self, name: &str, values: impl Into<VertexValues>) -> Result<Self> {
        let (what, count) = (format!("`{}` value", crate::diagnostic::shortened(name)), self.triangle_count());
        let values = match values.into() {
            VertexValues::Numbers(own) => own.checked(&what, count)?.into(),
            VertexValues::Vectors(own) => own.checked(&what, count)?.into(),
        };
        Arc::make_mut(&mut self.0).attributes.insert(name.to_owned(), values);
        Ok(self)
    }

    /// What its positions count from, in its entity's space. This is zero, except for a model in map coordinates.
    pub fn origin(&self) -> Vec3 {
        self.0.origin
    }

    pub(crate) fn with_origin(mut self, origin: Vec3) -> Self {
        Arc::make_mut(&mut self.0).origin = origin;
        self
    }

    /// Adds the origin to the positions, which rounds them.
    pub(crate) fn without_origin(mut self) -> Self {
        let origin = self.origin();
        if origin != Vec3::zero() {
            self.positions_mut().iter_mut().for_each(|position| *position += origin);
        }
        self.with_origin(Vec3::zero())
    }

    /// What takes its positions to the world, if `transform` is its entity's.
    #[inline]
    pub(crate) fn placed(&self, transform: &Transform) -> Transform {
        if self.origin() == Vec3::zero() { *transform } else { *transform * Transform::translation(self.origin()) }
    }

    /// With each triangle's corners the other way round. Attributes that shared their indices still do.
    pub(super) fn rewound(mut self) -> Self {
        let Parts { positions, normals, uvs, tangents, colors, attributes, .. } = Arc::make_mut(&mut self.0);
        let own = attributes.values_mut().map(|values| match values {
            VertexValues::Numbers(own) => &mut own.indices,
            VertexValues::Vectors(own) => &mut own.indices,
        });
        let vectors =
            [Some(positions), normals.as_mut(), colors.as_mut()].into_iter().flatten().map(|own| &mut own.indices);
        let others = uvs.iter_mut().map(|own| &mut own.indices).chain(tangents.iter_mut().map(|own| &mut own.indices));
        let mut done = Vec::<[Arc<Vec<[u32; 3]>>; 2]>::new();
        for indices in vectors.chain(others).chain(own) {
            let known = done.iter().find(|pair| Arc::ptr_eq(&pair[0], indices)).map(|pair| pair[1].clone());
            let turned = known.unwrap_or_else(|| Arc::new(indices.iter().map(|&[a, b, c]| [a, c, b]).collect()));
            done.push([std::mem::replace(indices, turned.clone()), turned]);
        }
        self
    }

    /// Drops the colours.
    pub(crate) fn uncolored(mut self) -> Self {
        Arc::make_mut(&mut self.0).colors = None;
        self
    }

    /// Gives each vertex the area-weighted mean of the normals of its triangles.
    pub fn smoothed(self) -> Self {
        let Attribute { values: positions, indices } = self.positions();
        let (mut own_indices, mut count) = (indices.clone(), positions.len());
        // A small mesh in a large shared vertex list must not pay for the whole list.
        if positions.len() > 4 * indices.len() {
            let mut used = indices.as_flattened().to_vec();
            used.sort_unstable();
            used.dedup();
            let renumber =
                |corners: &[u32; 3]| corners.map(|index| used.partition_point(|&other| other < index) as u32);
            (own_indices, count) = (Arc::new(indices.iter().map(renumber).collect()), used.len());
        }
        self.smoothed_in_groups(own_indices, count)
    }

    /// Gives the corners that have the same one of `count` numbers the area-weighted mean of their triangles' normals.
    /// Triangles whose corners have the number `count` stay flat.
    pub(crate) fn smoothed_in_groups(mut self, groups: Arc<Vec<[u32; 3]>>, count: usize) -> Self {
        let mut normals = vec![Vec3::zero(); count + 1];
        for (triangle, corners) in groups.iter().enumerate() {
            let [a, b, c] = self.positions().corners(triangle);
            corners.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        normals[count] = Vec3::zero();
        for normal in &mut normals {
            let largest = normal.abs().component_max();
            *normal = if largest > 0.0 { (*normal / largest).normalized() } else { Vec3::zero() };
        }
        Arc::make_mut(&mut self.0).normals = Some(Attribute { values: Arc::new(normals), indices: groups });
        self
    }

    /// Drops the shading normals.
    pub fn faceted(mut self) -> Self {
        if self.normals().is_some() {
            Arc::make_mut(&mut self.0).normals = None;
        }
        self
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.0.positions.indices.len()
    }

    /// The corners.
    #[inline(always)]
    pub fn positions(&self) -> &Attribute<Vec3> {
        &self.0.positions
    }

    /// The positions, for moving. Other clones keep the old ones, and the next frame refits this mesh's tree.
    pub fn positions_mut(&mut self) -> &mut [Vec3] {
        Arc::make_mut(&mut Arc::make_mut(&mut self.0).positions.values).as_mut_slice()
    }

    /// The normals, for turning.
    pub(crate) fn normals_mut(&mut self) -> Option<&mut [Vec3]> {
        Some(Arc::make_mut(&mut Arc::make_mut(&mut self.0).normals.as_mut()?.values).as_mut_slice())
    }

    /// The tangents, for turning.
    pub(crate) fn tangents_mut(&mut self) -> Option<&mut [Vec4]> {
        Some(Arc::make_mut(&mut Arc::make_mut(&mut self.0).tangents.as_mut()?.values).as_mut_slice())
    }

    /// The shading normals, if any.
    #[inline(always)]
    pub fn normals(&self) -> Option<&Attribute<Vec3>> {
        self.0.normals.as_ref()
    }

    /// The texture coordinates, if any.
    #[inline(always)]
    pub fn uvs(&self) -> Option<&Attribute<Vec2>> {
        self.0.uvs.as_ref()
    }

    /// The tangents, if any.
    #[inline(always)]
    pub fn tangents(&self) -> Option<&Attribute<Vec4>> {
        self.0.tangents.as_ref()
    }

    /// The vertex colours, if any.
    #[inline(always)]
    pub fn colors(&self) -> Option<&Attribute<Vec3>> {
        self.0.colors.as_ref()
    }

    /// The attribute of your own with a name.
    pub fn attribute(&self, name: &str) -> Option<&VertexValues> {
        self.0.attributes.get(name)
    }

    /// All of those, in the order of their names.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &VertexValues)> {
        self.0.attributes.iter().map(|(name, values)| (name.as_str(), values))
    }

    /// A box around the vertices that triangles use.
    pub fn bounds(&self) -> Aabb {
        let Attribute { values, indices } = self.positions();
        Aabb::of_points(indices.as_flattened().iter().map(|&index| values[index as usize]))
    }

    /// The same for all clones of a mesh, until one of them is changed.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Whether the same vertex numbers make the same triangles.
    pub(crate) fn same_topology(&self, other: &Self) -> bool {
        let (own, other) = (&self.positions().indices, &other.positions().indices);
        Arc::ptr_eq(own, other) || own == other
    }

    /// Given the same topology, whether the corners are in the same places.
    pub(crate) fn same_positions(&self, other: &Self) -> bool {
        let (own, other) = (self.positions(), other.positions());
        Arc::ptr_eq(&own.values, &other.values)
            || (0..self.triangle_count()).all(|at| own.corners(at) == other.corners(at))
    }
}
