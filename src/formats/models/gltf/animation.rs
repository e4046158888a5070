//! glTF animations as [`Animation`] components. Every channel is taken as a JSON pointer to what it changes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gltf::json::{Index, Node};
use hecs::{Entity, EntityBuilder, World};
use serde::Deserialize;
use serde_json::Value;

use super::buffers::Buffers;
use super::curve::{Curve, Sampler};
use super::document::typed;
use super::placement::composed;
use crate::diagnostic::{Error, Result, shortened};
use crate::registry::{Loading, Playback};
use crate::scene::{Animation, Hidden, MorphWeights, Time, Transform};

pub(super) const NODES: &str = "/nodes/";
pub(super) const MATERIALS: &str = "/materials/";
pub(super) const CAMERAS: &str = "/cameras/";
pub(super) const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights/";
const VISIBLE: &str = "extensions/KHR_node_visibility/visible";

/// The most levels of a pointer within its item. No member that glTF defines lies deeper.
const DEEPEST: usize = 8;

#[derive(Deserialize)]
struct Clip {
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Value,
}

impl Channel {
    /// The list, the number of the item in it, and the way on from there.
    fn pointer(&self) -> Option<(&'static str, usize, String)> {
        if let Some(node) = self.target["node"].as_u64() {
            return Some((NODES, node as usize, self.target["path"].as_str()?.to_owned()));
        }
        let pointer = self.target["extensions"]["KHR_animation_pointer"]["pointer"].as_str()?;
        let list = [NODES, MATERIALS, CAMERAS, LIGHTS].into_iter().find(|list| pointer.starts_with(list))?;
        let (number, rest) = pointer[list.len()..].split_once('/')?;
        (rest.split('/').count() <= DEEPEST).then_some((list, number.parse().ok()?, rest.to_owned()))
    }
}

/// Each member of one item that changes, and how.
type Tracks = Vec<(String, Arc<Curve>)>;

/// The animations that are playing.
#[derive(Default)]
pub(super) struct Playing {
    items: HashMap<(&'static str, usize), Tracks>,
    fps: f32,
}

impl Playing {
    /// Lists the file's animations in `loading`, and reads those that its options pick.
    pub fn read(buffers: &Buffers, is_root: bool, loading: &mut Loading) -> Result<Self> {
        let clips = &buffers.document.animations;
        let name = |index: Index<Value>| {
            clips.get(index).ok().and_then(|own| own["name"].as_str()).map_or(index.to_string(), str::to_owned)
        };
        let names: Vec<_> = clips.indices().map(name).collect();
        loading.loaded.animations.extend(names.iter().cloned());
        let Some(Playback { animation, fps, .. }) =
            loading.options.playback.as_ref().filter(|own| is_root || own.in_parts)
        else {
            return Ok(Self::default());
        };
        let picked =
            animation.as_ref().map(|wanted| names.iter().position(|name| name == wanted).or(wanted.parse().ok()));
        let (mut playing, mut taken) = (Self { fps: *fps, ..Self::default() }, HashSet::new());
        for index in clips.indices().filter(|index| picked.is_none_or(|picked| picked == Some(index.value()))) {
            let seconds = clips.with(index, |clip| playing.add(&typed(clip.clone())?, &mut taken, buffers))?;
            loading.loaded.frames = loading.loaded.frames.max(Some(((seconds * fps).round() as u32).max(1)));
        }
        Ok(playing)
    }

    /// Adds a clip unless it changes something that is `taken`, and returns how long it lasts.
    fn add(
        &mut self,
        clip: &Clip,
        taken: &mut HashSet<(&'static str, usize, String)>,
        buffers: &Buffers,
    ) -> Result<f32> {
        let channels: Vec<_> = clip.channels.iter().filter_map(|own| Some((own.pointer()?, own.sampler))).collect();
        if channels.iter().any(|(pointer, _)| taken.contains(pointer)) {
            return Ok(0.0);
        }
        let mut seconds = 0.0;
        for (pointer @ (list, number, member), sampler) in &channels {
            let sampler =
                clip.samplers.get(*sampler).ok_or_else(|| Error::new(format!("there is no samplers[{sampler}]")))?;
            let curve = Curve::read(sampler, *list == NODES && member == "rotation", buffers)?;
            let width = match member.as_str() {
                "translation" | "scale" if *list == NODES => 3,
                "rotation" if *list == NODES => 4,
                _ => curve.width,
            };
            if curve.width != width {
                return Err(Error::new(format!(
                    "expected {width} numbers for a {}, found {}",
                    shortened(member),
                    curve.width
                )));
            }
            seconds = curve.end().max(seconds);
            taken.insert(pointer.clone());
            self.items.entry((list, *number)).or_default().push((member.clone(), Arc::new(curve)));
        }
        Ok(seconds)
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether a node's morph targets change.
    pub fn morphs(&self, node: Index<Node>) -> bool {
        self.items
            .get(&(NODES, node.value()))
            .is_some_and(|tracks| tracks.iter().any(|own| own.0.starts_with("weights")))
    }

    /// Adds what changes a node's transform, weights and visibility.
    pub fn animate_node(&self, index: Index<Node>, node: &Node, entity: &mut EntityBuilder) {
        let Some(tracks) = self.items.get(&(NODES, index.value())).cloned() else { return };
        let (fps, mut animation) = (self.fps, Animation::default());
        if let Some((_, visible)) = tracks.iter().find(|track| track.0 == VISIBLE).cloned() {
            animation = animation.edit(move |world, entity, Time { frame }| {
                match visible.at(frame / fps)[0] == 0.0 {
                    true => _ = world.insert_one(entity, Hidden),
                    false => _ = world.remove_one::<Hidden>(entity),
                }
                Ok(())
            });
        }
        let rest =
            (node.translation.unwrap_or_default(), node.rotation.unwrap_or_default().0, node.scale.unwrap_or([1.0; 3]));
        entity.add(animation.custom(move |world, entity, Time { frame }| {
            let (mut pose, mut moves, mut weights) = (rest, false, world.get::<&mut MorphWeights>(entity).ok());
            for (member, curve) in &tracks {
                let weights = weights.as_mut().map_or(&mut [][..], |own| &mut own.0);
                let numbers = match member.split_once('/').unwrap_or((member, "0")) {
                    ("translation", _) => &mut pose.0[..],
                    ("rotation", _) => &mut pose.1,
                    ("scale", _) => &mut pose.2,
                    ("weights", first) => {
                        first.parse().ok().and_then(|first: usize| weights.get_mut(first..)).unwrap_or_default()
                    }
                    _ => continue,
                };
                numbers.iter_mut().zip(curve.at(frame / fps)).for_each(|(number, value)| *number = value);
                moves |= !member.starts_with("weights");
            }
            if let Some(mut transform) = world.get::<&mut Transform>(entity).ok().filter(|_| moves) {
                *transform = composed(pose.0, pose.1, pose.2)?;
            }
            Ok(())
        }));
    }

    /// If an item of `list` changes: adds what calls `read` with its JSON at each frame.
    pub fn animate_item(
        &self,
        (list, index): (&'static str, Index<Value>),
        json: &Value,
        entity: &mut EntityBuilder,
        read: impl Fn(&Value, &mut World, Entity) -> Result<EntityBuilder> + Send + Sync + 'static,
    ) {
        let Some(tracks) = self.items.get(&(list, index.value())).cloned() else { return };
        let (json, fps, others) = (json.clone(), self.fps, entity.get::<&Animation>().cloned().unwrap_or_default());
        entity.add(others.edit(move |world, entity, Time { frame }| {
            let mut json = json.clone();
            tracks.iter().for_each(|(member, curve)| set(&mut json, member, curve.at(frame / fps)));
            let mut components = read(&json, world, entity)?;
            _ = world.insert(entity, components.build());
            Ok(())
        }));
    }
}

/// Sets a member, which may have been left to its default.
fn set(json: &mut Value, pointer: &str, numbers: Vec<f32>) {
    let member =
        pointer.split('/').try_fold(json, |json, name| (json.is_object() || json.is_null()).then(|| &mut json[name]));
    member
        .into_iter()
        .for_each(|member| *member = if let [one] = numbers[..] { one.into() } else { numbers.clone().into() });
}
