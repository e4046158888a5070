//! The `keyframes` list, which can change any number of any component.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use hecs::{Entity, World};

use super::keys::OWN_KEYS;
use super::placement::Placement;
use crate::diagnostic::{Error, Result};
use crate::math::Transform;
use crate::params::{Data, Element, Entry, Param, Resolver, Value};
use crate::registry::Registry;
use crate::scene::{Animation, Ease, Keyframes, Tween};

/// Numbers blend, in lists and tables too. Anything else changes on reaching the next key.
impl Tween for Value {
    fn tween(&self, next: &Self, share: f32) -> Self {
        let data = match (&self.data, &next.data) {
            (Data::Number(from), Data::Number(to)) => Data::Number(from + (to - from) * f64::from(share)),
            (Data::Number(_), Data::List(to)) => Data::List(to.iter().map(|to| self.tween(to, share)).collect()),
            (Data::List(from), Data::Number(_)) => {
                Data::List(from.iter().map(|from| from.tween(next, share)).collect())
            }
            (Data::List(from), Data::List(to)) if from.len() == to.len() => {
                Data::List(from.iter().zip(to).map(|(from, to)| from.tween(to, share)).collect())
            }
            (Data::Table(from), Data::Table(_)) => {
                let blend = |from: &Entry| Entry {
                    value: from.value.tween(next.get(&from.key).unwrap_or(&from.value), share),
                    ..from.clone()
                };
                Data::Table(from.iter().map(blend).collect())
            }
            _ => self.data.clone(),
        };
        Self { data, span: self.span.clone() }
    }
}

/// Resolves nothing, as keyframes name nothing.
struct BetweenKeys;

impl Resolver for BetweenKeys {
    fn resolve(&mut self, _: TypeId, _: &Value) -> Option<Result<Box<dyn Any>>> {
        None
    }

    fn is_between_keys(&self) -> bool {
        true
    }
}

/// Applies parameters to one component of an entity.
type Change = Box<dyn Fn(&World, Entity, &[Entry], &mut dyn Resolver) -> Result<()> + Send + Sync>;

fn change_for(component: &Entry, registry: &Registry, placement: &Placement) -> Result<Change> {
    if component.key == "transform" {
        let base = placement.clone();
        return Ok(Box::new(move |world, entity, entries, resolver| {
            let mut placement = base.clone();
            placement.set_all(entries, resolver)?;
            let transform = placement.transform()?;
            world
                .get::<&mut Transform>(entity)
                .map(|mut own| *own = transform)
                .map_err(|_| Error::new("the entity has no transform"))
        }));
    }
    let known = registry.component_type(&component.key).cloned().ok_or_else(|| {
        let names = registry.types().iter().map(|known| known.name).chain(["frame", "ease", "transform"]);
        Error::unknown(component.span.clone(), "component", &component.key, names)
    })?;
    Ok(Box::new(move |world, entity, entries, resolver| known.change(world, entity, entries, resolver)))
}

/// Reads an entity's keyframes. Each parameter has its own, so a key need only give what it changes.
pub(super) fn read(
    list: &Value,
    (world, entity): (&World, Entity),
    registry: &Registry,
    placement: &Placement,
) -> Result<Animation> {
    let (mut components, mut frames) =
        (BTreeMap::<&str, (&Entry, BTreeMap<&str, Keyframes<Value>>)>::new(), Vec::new());
    let mut keys = Vec::new();
    for key in list.list()? {
        let entries = key.table()?;
        let frame = f32::read(
            key.get("frame").ok_or_else(|| Error::at(key.span.clone(), "a keyframe needs a `frame`"))?,
            &mut (),
        )?;
        let ease = key.get("ease").map_or(Ok(Ease::Linear), |ease| Ease::read(ease, &mut ()))?;
        frames.push(frame);
        for component in entries.iter().filter(|entry| entry.key != "frame" && entry.key != "ease") {
            if component.key != "transform" && OWN_KEYS.contains(&&*component.key) {
                let error = Error::at(component.span.clone(), format!("`{}` cannot be animated", component.key));
                return Err(error.help("keyframes change `transform`, and the numbers of components"));
            }
            keys.push((&component.key, component.value.table()?));
            let parameters = &mut components.entry(&component.key).or_insert((component, BTreeMap::new())).1;
            for Entry { key, value, .. } in component.value.table()? {
                let keys = parameters.remove(key.as_str()).map(|keys| keys.key(frame, value.clone(), ease));
                parameters.insert(key, keys.unwrap_or_else(|| Keyframes::new(frame, value.clone())));
            }
        }
    }
    components.into_values().try_fold(
        frames.iter().fold(Animation::default(), |own, &frame| own.keyed_at(frame)),
        |animation, (component, parameters)| {
            let change = change_for(component, registry, placement)?;
            // What a key itself says is never rounded.
            for (_, entries) in keys.iter().filter(|key| *key.0 == component.key && component.key != "transform") {
                change(world, entity, entries, &mut ()).map_err(|error| error.or_at(component.span.clone()))?;
            }
            let parameters: Vec<_> = parameters.into_iter().map(|(name, keys)| (name.to_owned(), keys)).collect();
            let apply = move |world: &World, entity, frame| {
                let values = parameters.iter().map(|(name, keys)| (name.clone(), keys.at(frame)));
                change(
                    world,
                    entity,
                    &values.map(|(key, value)| Entry { key, span: value.span.clone(), value }).collect::<Vec<_>>(),
                    &mut BetweenKeys,
                )
            };
            // Trying every key now puts any error on its line.
            frames
                .iter()
                .try_for_each(|&frame| apply(world, entity, frame))
                .map_err(|error| error.or_at(component.span.clone()))?;
            Ok(animation.custom(move |world, entity, time| apply(world, entity, time.frame)))
        },
    )
}
