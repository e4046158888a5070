//! Meshes and their instances: what each draws, once every `baseMeshId` has been followed.

use super::geometry::Geometry;
use super::ids::Ids;
use super::materials::Look;
use super::transforms::Transforms;
use super::tree::Node;
use crate::diagnostic::{Error, Result};
use crate::math::Transform;
use crate::shape::Mesh;

/// A mesh or an instance, with all that it inherits.
#[derive(Clone, Copy)]
pub struct Placed<'t> {
    /// The number of the object that holds the triangles.
    source: usize,
    faces: Node<'t>,
    smooth: bool,
    pub transform: Transform,
    /// `None` for a light, which shows only its radiance.
    pub look: Option<Look<'t>>,
}

#[derive(Clone, Copy)]
enum State<'t> {
    Waiting,
    /// It is on the chain of bases that is being followed.
    Following,
    Done(Placed<'t>),
}

/// Objects are known by their position among all of the scene's.
pub struct Meshes<'t> {
    objects: &'t [Node<'t>],
    geometry: &'t Geometry<'t>,
    transforms: &'t Transforms<'t>,
    meshes: Ids<'t, usize>,
    instances: Ids<'t, usize>,
    states: Vec<State<'t>>,
    /// For each source: flat, smooth, flat with texture coordinates, and smooth with them, as far as they are needed.
    variants: Vec<[Option<Mesh>; 4]>,
}

impl<'t> Meshes<'t> {
    pub fn new(objects: &'t [Node<'t>], geometry: &'t Geometry<'t>, transforms: &'t Transforms<'t>) -> Self {
        let (mut meshes, mut instances) = (Ids::new("Mesh"), Ids::new("MeshInstance"));
        // Without instances nothing refers to these ids, and repeats among them are harmless.
        if objects.iter().any(|object| object.is("MeshInstance")) {
            for (number, &object) in objects.iter().enumerate() {
                match object.name() {
                    "Mesh" => meshes.add(object, number),
                    "MeshInstance" => instances.add(object, number),
                    _ => {}
                }
            }
        }
        let (states, variants) = (vec![State::Waiting; objects.len()], vec![Default::default(); objects.len()]);
        Self { objects, geometry, transforms, meshes, instances, states, variants }
    }

    /// Works out an object and any bases of it that are still waiting. Chains may be long, so this is a loop.
    pub fn place(&mut self, mut number: usize) -> Result<Placed<'t>> {
        let mut chain = Vec::new();
        let mut placed = loop {
            let object = self.objects[number];
            match self.states[number] {
                State::Done(placed) => break placed,
                State::Waiting if !object.is("MeshInstance") => break self.settle(number, None)?,
                State::Waiting => self.states[number] = State::Following,
                State::Following => {
                    let message = "instances form a cycle: following `baseMeshId` from here never reaches a `Mesh`";
                    return Err(Error::at(object.need("baseMeshId")?.content(), message));
                }
            }
            chain.push(number);
            let base = object.need("baseMeshId")?;
            number = *self.meshes.named_by(base).or_else(|missing| self.instances.get(base.text()).ok_or(missing))?;
        };
        while let Some(instance) = chain.pop() {
            placed = self.settle(instance, Some(placed))?;
        }
        Ok(placed)
    }

    fn settle(&mut self, number: usize, base: Option<Placed<'t>>) -> Result<Placed<'t>> {
        let object = self.objects[number];
        let smooth = object.choice("shadingMode", &[("flat", false), ("smooth", true)])?;
        let (own, is_light) = (self.transforms.of(object)?, object.is("LightMesh"));
        let look = (!is_light).then(|| Look::of(object, base.and_then(|base| base.look))).transpose()?;
        let placed = match base {
            Some(base) => {
                let transform = if object.flag("resetTransform")? { own } else { base.transform.then(own) };
                Placed { smooth: smooth.unwrap_or(base.smooth), transform, look, ..base }
            }
            None => {
                let faces = object.need(if object.is("Triangle") { "Indices" } else { "Faces" })?;
                Placed { source: number, faces, smooth: smooth == Some(true), transform: own, look }
            }
        };
        self.states[number] = State::Done(placed);
        Ok(placed)
    }

    /// The triangles to draw. All who ask for the same get clones of one mesh, which makes them instances.
    pub fn mesh(&mut self, placed: &Placed<'t>, with_uvs: bool) -> Result<Mesh> {
        let slot = usize::from(placed.smooth) + 2 * usize::from(with_uvs);
        if let Some(mesh) = &self.variants[placed.source][slot] {
            return Ok(mesh.clone());
        }
        let mesh = if with_uvs {
            self.geometry.mapped(self.mesh(placed, false)?, placed.faces)?
        } else if placed.smooth {
            self.mesh(&Placed { smooth: false, ..*placed }, false)?.smoothed()
        } else {
            self.geometry.mesh(placed.faces)?
        };
        Ok(self.variants[placed.source][slot].insert(mesh).clone())
    }
}
