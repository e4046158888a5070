//! The `[[entity]]` and `[materials]` tables.

use std::collections::HashMap;

use hecs::{Entity, EntityBuilder};

use super::assets::{Assets, section, unknown};
use super::keys::OWN_KEYS;
use super::meshes::MeshTable;
use super::placement::Placement;
use super::{coats, keyframes};
use crate::diagnostic::{Error, Result};
use crate::params::{Data, Element, Entry, Param, Value};
use crate::registry::Kind;
use crate::scene::{Dynamic, Hidden, MaterialRef, MeshRef, Name, Parent, Subject, Transform};
use crate::settings::RenderSettings;

struct Spawner<'a, 'l> {
    assets: Assets<'a, 'l>,
    /// The `[render]` section, which every camera starts from.
    settings: RenderSettings,
}

pub(super) fn spawn_all<'a>(root: &'a Value, assets: Assets<'a, '_>) -> Result<()> {
    let tables = root
        .get("entity")
        .map_or(Ok(&[][..]), |list| list.list().map_err(|error| error.help("write `[[entity]]`, with two brackets")))?;
    let mut spawner = Spawner { assets, settings: RenderSettings::default() };

    // All exist before any is filled in, so that names can point forwards.
    let world = &mut *spawner.assets.loading.world;
    let entities: Vec<_> = tables.iter().map(|table| (world.spawn(()), table)).collect();
    let mut all = entities.clone();
    for Entry { key, value, .. } in section(root, "materials")? {
        let entity = world.spawn((Name(key.clone()),));
        spawner.assets.materials.insert(key, entity);
        all.push((entity, value));
    }
    for (entity, table, name) in
        entities.iter().filter_map(|&(entity, table)| Some((entity, table, table.get("name")?)))
    {
        if spawner.assets.entities.insert(name.text()?, (entity, table)).is_some() {
            return Err(Error::at(name.span.clone(), "another entity has this name already"));
        }
    }
    spawner.assets.read_shared(root)?;
    if let Some(table) = root.get("render") {
        spawner.settings.set_all(table.table()?, &mut spawner.assets)?;
    }
    let mut mapped = HashMap::new();
    for (number, &(entity, table)) in all.iter().enumerate() {
        spawner.assets.mapped = None;
        spawner.fill(entity, table)?;
        mapped.extend(spawner.assets.mapped.take().map(|span| (entity, span)));
        coats::complete(entity, table, number >= entities.len(), spawner.assets.loading)?;
    }
    spawner.check_parents(&entities)?;
    super::models::load_all(&entities, &mut spawner.assets)?;
    coats::check_uvs(spawner.assets.loading.world, &mapped)
}

impl<'a> Spawner<'a, '_> {
    fn kind_of(&self, key: &str) -> Option<Kind> {
        self.assets.loading.registry.component_type(key).map(|known| known.kind)
    }

    fn is_for_cameras(&self, key: &str) -> bool {
        matches!(key, "render" | "lens") || matches!(self.kind_of(key), Some(Kind::Integrator | Kind::Aov))
    }

    fn material(&self, name: &Value) -> Result<Entity> {
        let has_material = |table: &Value| {
            table.table().is_ok_and(|all| all.iter().any(|own| self.kind_of(&own.key) == Some(Kind::Material)))
        };
        let owner = self.assets.entity_if_any(name).filter(|(_, table)| has_material(table)).map(|(entity, _)| entity);
        let name_text =
            name.text().map_err(|error| error.help("give a material's name, or put its type on the entity itself"))?;
        let shared = &self.assets.materials;
        shared.get(name_text).copied().or(owner).ok_or_else(|| unknown("material", name, shared.keys()))
    }

    fn add_mesh(&mut self, value: &Value, components: &mut EntityBuilder) -> Result<()> {
        let Data::Text(name) = &value.data else {
            return MeshTable::build(value, &mut self.assets).map(|mesh| _ = components.add(mesh));
        };
        let owner = self
            .assets
            .entity_if_any(value)
            .filter(|(_, table)| table.get("mesh").is_some_and(|mesh| mesh.table().is_ok()));
        match (self.assets.meshes.get(name.as_str()), owner) {
            (Some(mesh), _) => components.add(mesh.clone()),
            (None, Some((owner, _))) => components.add(MeshRef(owner)),
            (None, None) => return Err(unknown("mesh", value, self.assets.meshes.keys())),
        };
        Ok(())
    }

    /// Refuses two materials or two cameras on one entity.
    fn check_kinds(&self, entries: &[Entry]) -> Result<()> {
        for (kind, what) in [(Kind::Material, "material"), (Kind::Camera, "camera")] {
            if let Some(second) =
                entries.iter().filter(|own| own.key == what || self.kind_of(&own.key) == Some(kind)).nth(1)
            {
                return Err(Error::at(second.span.clone(), format!("the entity has a {what} already")));
            }
        }
        Ok(())
    }

    fn fill(&mut self, entity: Entity, table: &Value) -> Result<()> {
        let (entries, registry) = (table.table()?, self.assets.loading.registry);
        self.check_kinds(entries)?;
        let (mut components, mut placement) = (EntityBuilder::new(), Placement::default());
        let is_camera = entries.iter().any(|own| self.kind_of(&own.key) == Some(Kind::Camera));
        let mut settings = is_camera.then(|| self.settings.clone());
        for Entry { key, span, value } in entries {
            match (key.as_str(), &mut settings) {
                ("name", _) => _ = components.add(Name(value.text()?.to_owned())),
                ("parent", _) => _ = components.add(Parent(self.assets.entity(value)?.0)),
                ("material", _) => _ = components.add(MaterialRef(self.material(value)?)),
                ("mesh", _) => self.add_mesh(value, &mut components)?,
                ("transform", _) => placement = Placement::from_table(value, &mut ())?,
                ("hidden", _) => _ = bool::read(value, &mut ())?.then(|| components.add(Hidden)),
                ("dynamic", _) => _ = bool::read(value, &mut ())?.then(|| components.add(Dynamic)),
                ("light_scale", _) if table.get("model").is_none() => {
                    return Err(Error::at(span.clone(), "`light_scale` belongs on an entity with a `model`"));
                }
                ("model" | "light_scale" | "keyframes", _) => {}
                ("render", Some(settings)) => settings.set_all(value.table()?, &mut self.assets)?,
                (_, None) if self.is_for_cameras(key) => {
                    return Err(Error::at(span.clone(), format!("`{key}` belongs on an entity with a camera")));
                }
                _ => {
                    let names = registry
                        .types()
                        .iter()
                        .filter(|known| known.kind != Kind::Texture)
                        .map(|known| known.name)
                        .chain(OWN_KEYS);
                    let known = registry
                        .component_type(key)
                        .ok_or_else(|| Error::unknown(span.clone(), "component", key, names))?;
                    known.add(value, &mut self.assets, &mut components)?;
                }
            }
        }
        if let Some(value) = table.get("transform").or(table.get("keyframes")) {
            let transform: Transform = placement.transform().map_err(|error| error.or_at(value.span.clone()))?;
            if let Some((target, back)) =
                placement.look_at.filter(|_| is_camera).and_then(|at| Some((at, transform.inverse()?)))
            {
                components.add(Subject(back.point(target)));
            }
            components.add(transform);
        }
        settings.map(|settings| components.add(settings));
        let world = &mut *self.assets.loading.world;
        _ = world.insert(entity, components.build());
        if let Some(list) = table.get("keyframes") {
            let animation = keyframes::read(list, (world, entity), registry, &placement)?;
            _ = world.insert_one(entity, animation);
        }
        Ok(())
    }

    /// Finds a cycle while its line is still known.
    fn check_parents(&self, entities: &[(Entity, &'a Value)]) -> Result<()> {
        let mut reached_from = HashMap::new();
        for &(start, mut table) in entities {
            while let Some(name) = table.get("parent") {
                let (parent, its_table) = self.assets.entity(name)?;
                match reached_from.insert(parent, start) {
                    None => table = its_table,
                    Some(earlier) if earlier != start => break,
                    Some(_) => {
                        return Err(Error::at(
                            name.span.clone(),
                            format!("parents form a cycle through `{}`", name.text()?),
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}
