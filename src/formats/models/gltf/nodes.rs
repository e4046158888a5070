//! A glTF scene's nodes as entities.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use gltf::json::{self, Index, Node};
use hecs::{Entity, EntityBuilder};
use ultraviolet::Mat4;

use super::buffers::Buffers;
use super::document::Document;
use super::far::{Link, move_origin};
use super::material::{self, Needs};
use super::optics;
use super::placement::{affine, instances, local_transform};
use super::primitive::{MeshReader, Pose};
use super::texture::Images;
use crate::diagnostic::{Error, Result};
use crate::formats::models::parts;
use crate::math::Transform;
use crate::registry::Loading;
use crate::scene::{MaterialRef, Name, Parent};
use crate::shape::Mesh;

/// How many of [`Buffers::spend`]'s values an entity counts as.
const ENTITY_COST: usize = 16;

/// A node that has an entity.
#[derive(Clone, Copy)]
struct Placed {
    entity: Entity,
    /// From the node's space to the file's, or to the anchor's.
    global: Transform,
}

/// A mesh's primitives, each with its material's entity.
type Primitives = Rc<[(Mesh, Option<Entity>)]>;

struct Spawner<'a, 'b> {
    buffers: &'a Buffers<'a>,
    document: &'a Document<'a>,
    loading: &'a mut Loading<'b>,
    reader: MeshReader<'a>,
    /// For each node of the file, if it is in the scene.
    placed: Vec<Option<Placed>>,
    materials: HashMap<usize, (Entity, Needs)>,
    /// The meshes in their own poses, which all nodes share.
    meshes: HashMap<usize, Primitives>,
    camera_names: HashSet<String>,
    light_unit: f32,
    /// What holds the roots, if they count from a far origin.
    anchor: Option<Parent>,
}

/// Spawns the default scene, or else the first, or else every node.
pub(super) fn spawn<'a>(buffers: &'a Buffers<'a>, is_root: bool, loading: &mut Loading) -> Result<()> {
    let document = buffers.document;
    let lights = document.lights.indices().filter_map(|index| document.lights.get(index).ok());
    let mut spawner = Spawner {
        buffers,
        document,
        loading,
        reader: MeshReader::new(buffers),
        placed: vec![None; document.nodes.len()],
        materials: HashMap::new(),
        meshes: HashMap::new(),
        camera_names: HashSet::new(),
        anchor: None,
        light_unit: if is_root { 1.0 } else { optics::to_watts(lights) },
    };
    spawner.hierarchy()?;
    let nodes: Vec<_> =
        document.nodes.indices().filter_map(|index| Some((index, spawner.placed[index.value()]?))).collect();
    spawner.materials(nodes.iter().map(|node| node.0))?;
    for (index, placed) in nodes {
        document.nodes.with(index, |node| spawner.contents(node, placed, is_root))?;
    }
    Ok(())
}

impl Spawner<'_, '_> {
    fn roots(&self) -> Result<Vec<Index<Node>>> {
        let Document { scene, scenes, nodes, .. } = self.document;
        if let Some(index) = scene.or(scenes.indices().next()) {
            return scenes.with(index, |scene| scene.nodes.iter().map(|&root| nodes.get(root).map(|_| root)).collect());
        }
        let children = nodes.indices().filter_map(|index| nodes.get(index).ok()?.children.as_ref()).flatten();
        let children: HashSet<_> = children.collect();
        Ok(nodes.indices().filter(|index| !children.contains(index)).collect())
    }

    /// The scene's nodes, depth first.
    fn links(&self) -> Result<Vec<Link>> {
        let nodes = &self.document.nodes;
        let (mut links, mut is_reached) = (Vec::new(), vec![false; nodes.len()]);
        let mut pending: Vec<_> = self.roots()?.into_iter().rev().map(|root| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            nodes.with(index, |node| {
                if std::mem::replace(&mut is_reached[index.value()], true) {
                    return Err(Error::new("it has two parents, or is its own ancestor in a cycle"));
                }
                links.push(Link { index, parent, own: local_transform(node)? });
                let mut children = node.children.iter().flatten().rev();
                children.try_for_each(|&child| nodes.get(child).map(|_| pending.push((child, Some(links.len() - 1)))))
            })?;
        }
        Ok(links)
    }

    fn hierarchy(&mut self) -> Result<()> {
        let mut links = self.links()?;
        if let Some(origin) = move_origin(self.document, &mut links) {
            self.anchor = Some(Parent(self.loading.world.spawn((Transform::translation(origin),))));
            self.loading.loaded.has_far_parts = true;
        }
        for &Link { index, parent, own } in &links {
            let (mut entity, parent) =
                (EntityBuilder::new(), parent.and_then(|at| self.placed[links[at].index.value()]));
            if let Some(parent) = parent.map(|parent| Parent(parent.entity)).or(self.anchor) {
                entity.add(parent);
            }
            if let Some(name) = &self.document.nodes.get(index)?.name {
                entity.add(Name(name.clone()));
            }
            let entity = self.loading.world.spawn(entity.add(own).build());
            self.placed[index.value()] =
                Some(Placed { entity, global: parent.map_or(own, |parent| parent.global * own) });
        }
        Ok(())
    }

    /// Spawns the materials that `nodes` use. Bad indices are left for where they have a place.
    fn materials(&mut self, nodes: impl Iterator<Item = Index<Node>>) -> Result<()> {
        let Document { nodes: all, meshes, materials, .. } = self.document;
        let used: BTreeSet<_> = nodes.filter_map(|index| all.get(index).ok()?.mesh).collect();
        let primitives = used.into_iter().filter_map(|index| meshes.get(index).ok()).flat_map(|mesh| &mesh.primitives);
        let used: BTreeSet<_> =
            primitives.filter_map(|own| own.material).filter(|index| index.value() < materials.len()).collect();
        let mut slots = Vec::new();
        for &index in &used {
            slots.extend(materials.with(index, material::slots)?);
        }
        let images = Images::read(self.buffers, &slots, self.loading)?;
        for index in used {
            let (mut entity, needs) = materials.with(index, |own| material::read(own, &images))?;
            self.materials.insert(index.value(), (self.loading.world.spawn(entity.build()), needs));
        }
        Ok(())
    }

    fn contents(&mut self, node: &Node, placed: Placed, with_cameras: bool) -> Result<()> {
        let (mut own, document) = (EntityBuilder::new(), self.document);
        if let Some(light) = node.extensions.as_ref().and_then(|more| more.khr_lights_punctual.as_ref()) {
            document.lights.with(light.light, |light| optics::add_light(light, self.light_unit, &mut own))?;
        }
        if let Some(index) = node.camera.filter(|_| with_cameras) {
            document.cameras.with(index, |camera| self.camera(camera, node, placed))?;
        }
        if let Some(index) = node.mesh {
            let primitives = self.primitives(index, node)?;
            match (&*primitives, node.skin, instances(self.buffers, node)?) {
                ([only], None, None) => add_primitive(only, &mut own),
                (_, skin, instances) => {
                    // A skin's joints have put the vertices in their place, whatever node holds the mesh.
                    let parent = skin.is_none().then_some(Parent(placed.entity));
                    self.children(&primitives, &instances.unwrap_or(vec![Transform::IDENTITY]), (parent, &node.name))?;
                }
            }
        }
        self.loading.world.insert(placed.entity, own.build()).map_err(|cause| Error::new(cause.to_string()))
    }

    fn children(
        &mut self,
        primitives: &Primitives,
        places: &[Transform],
        (parent, name): (Option<Parent>, &Option<String>),
    ) -> Result<()> {
        self.buffers.spend(places.len().saturating_mul(primitives.len() * ENTITY_COST))?;
        let mut child = EntityBuilder::new();
        for &place in places {
            for primitive in primitives.iter() {
                add_primitive(primitive, child.add(place));
                match (parent, name) {
                    (Some(parent), _) => _ = child.add(parent),
                    (None, Some(name)) => _ = child.add(Name(name.clone())),
                    (None, None) => {}
                }
                self.anchor.filter(|_| parent.is_none()).map(|anchor| child.add(anchor));
                self.loading.world.spawn(child.build());
            }
        }
        Ok(())
    }

    /// A camera is a child of its node that undoes any scale, as glTF asks. Names differ, because they name files.
    fn camera(&mut self, camera: &json::Camera, node: &Node, placed: Placed) -> Result<()> {
        let Transform { linear, translation } = placed.global;
        let rigid = Transform::looking_along(translation, -linear.cols[2], linear.cols[1]);
        let Some((back, rigid)) = placed.global.inverse().zip(rigid) else { return Ok(()) };
        let (mut entity, number) = (EntityBuilder::new(), self.camera_names.len() + 1);
        let mut name = [&node.name, &camera.name].into_iter().flatten().next().cloned().unwrap_or(number.to_string());
        while !self.camera_names.insert(name.clone()) {
            name = format!("{name}-{number}");
        }
        optics::add_camera(camera, &mut entity)?;
        self.loading.world.spawn(entity.add_bundle((Name(name), Parent(placed.entity), back * rigid)).build());
        Ok(())
    }

    fn primitives(&mut self, index: Index<json::Mesh>, node: &Node) -> Result<Primitives> {
        let (document, is_shared) = (self.document, node.skin.is_none() && node.weights.is_none());
        if let Some(known) = self.meshes.get(&index.value()).filter(|_| is_shared) {
            return Ok(known.clone());
        }
        let joints = node.skin.map(|skin| document.skins.with(skin, |skin| self.joints(skin))).transpose()?;
        let primitives: Primitives = document.meshes.with(index, |mesh| {
            self.buffers.spend(mesh.primitives.len() * ENTITY_COST)?;
            let pose =
                Pose { weights: node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default(), joints };
            mesh.primitives.iter().filter_map(|primitive| self.primitive(primitive, &pose).transpose()).collect()
        })?;
        if is_shared {
            self.meshes.insert(index.value(), primitives.clone());
        }
        Ok(primitives)
    }

    fn primitive(&mut self, primitive: &json::mesh::Primitive, pose: &Pose) -> Result<Option<(Mesh, Option<Entity>)>> {
        let find = |index| self.document.materials.get(index).map(|_| self.materials[&index.value()]);
        let (material, needs) = primitive.material.map(find).transpose()?.unzip();
        let mesh = self.reader.read(primitive, pose, needs.unwrap_or_default())?;
        if mesh.is_none() {
            self.loading.warn(self.document.source, Error::new(parts::NO_SURFACE));
        }
        Ok(mesh.map(|mesh| (mesh, material)))
    }

    fn joints(&self, skin: &json::Skin) -> Result<Vec<Transform>> {
        self.buffers.spend(skin.joints.len())?;
        let binds = skin.inverse_bind_matrices.map(|index| self.buffers.vectors::<Mat4, 16>(index)).transpose()?;
        let binds = binds.unwrap_or_else(|| vec![Mat4::identity(); skin.joints.len()]);
        if binds.len() < skin.joints.len() {
            return Err(Error::new(format!("it has {} joints, but {} matrices", skin.joints.len(), binds.len())));
        }
        let joint = |(joint, bind): (&Index<Node>, Mat4)| match self.placed.get(joint.value()) {
            Some(Some(placed)) => Ok(placed.global * affine(bind)),
            _ => Err(Error::new(format!("its joint nodes[{joint}] is not in the scene"))),
        };
        skin.joints.iter().zip(binds).map(joint).collect()
    }
}

fn add_primitive((mesh, material): &(Mesh, Option<Entity>), entity: &mut EntityBuilder) {
    match material {
        Some(material) => entity.add(MaterialRef(*material)),
        None => entity.add(parts::neutral(mesh)),
    }
    .add(mesh.clone());
}
