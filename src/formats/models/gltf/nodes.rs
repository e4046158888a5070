//! A glTF scene's nodes as entities.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gltf::json::{self, Index, Node};
use hecs::{Entity, EntityBuilder};
use serde_json::Value;
use ultraviolet::Mat4;

use super::animation::{CAMERAS, LIGHTS, Playing};
use super::buffers::Buffers;
use super::document::{Document, finite};
use super::far::{Link, move_origin};
use super::meshes::{self, ENTITY_COST, Meshes};
use super::optics;
use super::placement::{affine, instances, local_transform};
use crate::diagnostic::{Error, Result};
use crate::formats::models::parts;
use crate::math::Transform;
use crate::registry::Loading;
use crate::scene::{Deformable, Dynamic, Hidden, Joint, MaterialRef, MorphWeights, Name, Parent};
use crate::shape::Mesh;

/// A primitive in its default pose, with what poses it at other frames if any does.
#[derive(Clone)]
struct Posed {
    mesh: Mesh,
    moving: Option<Deformable>,
    material: Option<Entity>,
}

struct Spawner<'a, 'b> {
    buffers: &'a Buffers<'a>,
    document: &'a Document<'a>,
    loading: &'a mut Loading<'b>,
    playing: Playing,
    /// For each node of the file, if it is in the scene.
    entities: Vec<Option<Entity>>,
    /// From each of those to the file's space, or to that of a far origin.
    globals: HashMap<Entity, Transform>,
    meshes: Meshes,
    /// The meshes in their own poses, which all nodes share.
    shared: HashMap<usize, Vec<Posed>>,
    camera_names: HashSet<String>,
}

/// Spawns the default scene, or else the first, or else every node.
pub(super) fn spawn<'a>(buffers: &'a Buffers<'a>, is_root: bool, loading: &mut Loading) -> Result<()> {
    let document = buffers.document;
    let mut spawner = Spawner {
        buffers,
        document,
        playing: Playing::read(buffers, is_root, loading)?,
        loading,
        entities: vec![None; document.nodes.len()],
        globals: HashMap::new(),
        meshes: HashMap::new(),
        shared: HashMap::new(),
        camera_names: HashSet::new(),
    };
    spawner.hierarchy()?;
    let nodes: Vec<_> =
        document.nodes.indices().filter_map(|index| Some((index, spawner.entities[index.value()]?))).collect();
    // A bad index is left for where it has a place.
    let used = nodes.iter().filter_map(|node| document.nodes.get(node.0).ok()?.mesh);
    let used = used.filter(|mesh| mesh.value() < document.meshes.len()).collect();
    spawner.meshes = meshes::read(used, &spawner.playing, buffers, spawner.loading)?;
    for (index, entity) in nodes {
        document.nodes.with(index, |node| spawner.contents((index, node), entity, is_root))?;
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
        let (mut links, mut anchor) = (self.links()?, None);
        // Keyframes hold the file's own coordinates.
        if let Some(origin) = self.playing.is_empty().then(|| move_origin(self.document, &mut links)).flatten() {
            anchor = Some(self.loading.world.spawn((Transform::translation(origin),)));
            self.loading.loaded.has_far_parts = true;
        }
        for &Link { index, parent, own } in &links {
            let (node, mut entity) = (self.document.nodes.get(index)?, EntityBuilder::new());
            let parent = parent.and_then(|at| self.entities[links[at].index.value()]);
            parent.or(anchor).map(|parent| entity.add(Parent(parent)));
            node.name.clone().map(|name| entity.add(Name(name)));
            let visibility = node.extensions.as_ref().and_then(|more| more.others.get("KHR_node_visibility"));
            visibility.filter(|own| own["visible"] == false).map(|_| entity.add(Hidden));
            let entity = self.loading.world.spawn(entity.add(own).build());
            self.globals.insert(entity, parent.map_or(own, |parent| self.globals[&parent] * own));
            self.entities[index.value()] = Some(entity);
        }
        Ok(())
    }

    fn contents(&mut self, (index, node): (Index<Node>, &Node), entity: Entity, with_cameras: bool) -> Result<()> {
        let (mut own, document) = (EntityBuilder::new(), self.document);
        self.playing.animate_node(index, node, &mut own);
        if let Some(light) = node.extensions.as_ref().and_then(|more| more.khr_lights_punctual.as_ref()) {
            let light = Index::new(light.light.value() as u32);
            document.lights.with(light, |json| optics::add_light(json, &mut own))?;
            self.playing.animate_item((LIGHTS, light), document.lights.get(light)?, &mut own, |json, _, _| {
                let mut changed = EntityBuilder::new();
                optics::add_light(json, &mut changed).map(|()| changed)
            });
        }
        if let Some(camera) = node.camera.filter(|_| with_cameras).map(|camera| Index::new(camera.value() as u32)) {
            document.cameras.with(camera, |json| self.camera((camera, json), node, entity))?;
        }
        if let Some(mesh) = node.mesh {
            let primitives = self.posed(mesh, (index, node), entity, &mut own)?;
            match (&primitives[..], instances(self.buffers, node)?) {
                ([only], None) => only.add_to(&mut own),
                (_, places) => self.children(&primitives, &places.unwrap_or(vec![Transform::IDENTITY]), entity)?,
            }
        }
        self.loading.world.insert(entity, own.build()).map_err(|cause| Error::new(cause.to_string()))
    }

    fn children(&mut self, primitives: &[Posed], places: &[Transform], parent: Entity) -> Result<()> {
        self.buffers.spend(places.len().saturating_mul(primitives.len() * ENTITY_COST))?;
        let mut child = EntityBuilder::new();
        for (&place, primitive) in places.iter().flat_map(|place| primitives.iter().map(move |own| (place, own))) {
            primitive.add_to(child.add_bundle((place, Parent(parent))));
            self.loading.world.spawn(child.build());
        }
        Ok(())
    }

    /// A camera is a child of its node that undoes any scale, as glTF asks. Names differ, because they name files.
    fn camera(&mut self, (index, camera): (Index<Value>, &Value), node: &Node, parent: Entity) -> Result<()> {
        let global @ Transform { linear, translation } = self.globals[&parent];
        let rigid = Transform::looking_along(translation, -linear.cols[2], linear.cols[1]);
        let Some((back, rigid)) = global.inverse().zip(rigid) else { return Ok(()) };
        let (mut entity, number) = (EntityBuilder::new(), self.camera_names.len() + 1);
        let mut name = node.name.as_deref().or(camera["name"].as_str()).map_or(number.to_string(), str::to_owned);
        while !self.camera_names.insert(name.clone()) {
            name = format!("{name}-{number}");
        }
        let settings = optics::add_camera(camera, &mut entity)?;
        self.playing.animate_item((CAMERAS, index), camera, &mut entity, |json, _, _| {
            let mut changed = EntityBuilder::new();
            optics::add_camera(json, &mut changed).map(|_| changed)
        });
        self.loading.world.spawn(entity.add_bundle((Name(name), Parent(parent), back * rigid, settings)).build());
        Ok(())
    }

    /// A mesh's primitives as a node poses them. If they move, `own` gets the weights.
    fn posed(
        &mut self,
        mesh: Index<json::Mesh>,
        (index, node): (Index<Node>, &Node),
        entity: Entity,
        own: &mut EntityBuilder,
    ) -> Result<Vec<Posed>> {
        let (document, moves) =
            (self.document, self.playing.morphs(index) || node.skin.is_some() && !self.playing.is_empty());
        let is_shared = node.skin.is_none() && node.weights.is_none() && !moves;
        if let Some(known) = self.shared.get(&mesh.value()).filter(|_| is_shared) {
            return Ok(known.clone());
        }
        let mut weights =
            node.weights.as_ref().or(document.meshes.get(mesh)?.weights.as_ref()).cloned().unwrap_or_default();
        finite(&weights)?;
        let joints =
            node.skin.map(|skin| document.skins.with(skin, |skin| self.joints(skin))).transpose()?.unwrap_or_default();
        // Joints put the vertices in their place, wherever the node that holds them is.
        let (back, primitives) = (self.globals[&entity].inverse().unwrap_or_default(), &self.meshes[&mesh.value()]);
        let pose = |(shape, material): &(Deformable, Option<Entity>)| {
            let shape = Deformable { joints: joints.clone(), ..shape.clone() };
            let passes = usize::from(!is_shared) + weights.iter().filter(|&&weight| weight != 0.0).count();
            self.buffers.spend(shape.rest.positions().values.len().saturating_mul(passes) + ENTITY_COST)?;
            let mesh = shape.posed(&weights, |joint| back * self.globals[&joint])?;
            Ok(Posed { mesh, moving: moves.then_some(shape), material: *material })
        };
        let posed: Vec<_> = document.meshes.with(mesh, |_| primitives.iter().map(pose).collect())?;
        if moves {
            weights.resize(primitives.iter().map(|own| own.0.targets.len()).max().unwrap_or(0), 0.0);
            own.add(MorphWeights(weights));
        } else if is_shared {
            self.shared.insert(mesh.value(), posed.clone());
        }
        Ok(posed)
    }

    fn joints(&self, skin: &json::Skin) -> Result<Arc<[Joint]>> {
        self.buffers.spend(skin.joints.len())?;
        let binds = skin.inverse_bind_matrices.map(|index| self.buffers.vectors::<Mat4, 16>(index)).transpose()?;
        let binds = binds.unwrap_or_else(|| vec![Mat4::identity(); skin.joints.len()]);
        if binds.len() < skin.joints.len() {
            return Err(Error::new(format!("it has {} joints, but {} matrices", skin.joints.len(), binds.len())));
        }
        let joint = |(joint, bind): (&Index<Node>, Mat4)| match self.entities.get(joint.value()) {
            Some(&Some(entity)) => Ok(Joint { entity, inverse_bind: affine(bind) }),
            _ => Err(Error::new(format!("its joint nodes[{joint}] is not in the scene"))),
        };
        skin.joints.iter().zip(binds).map(joint).collect()
    }
}

impl Posed {
    fn add_to(&self, entity: &mut EntityBuilder) {
        match self.material {
            Some(material) => entity.add(MaterialRef(material)),
            None => entity.add(parts::neutral(&self.mesh)),
        };
        self.moving.clone().map(|moving| entity.add_bundle((moving, Dynamic)));
        entity.add(self.mesh.clone());
    }
}
