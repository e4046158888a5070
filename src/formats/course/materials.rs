//! Materials and BRDFs, and the material entity for each pairing of a material with textures.

use std::collections::HashMap;

use hecs::{Entity, EntityBuilder, World};

use super::dialect::Dialect;
use super::ids::Ids;
use super::textures::{DEGAMMA, Decal, TextureMap, Textures};
use super::tree::Node;
use crate::diagnostic::Result;
use crate::light::Emissive;
use crate::material::{BumpMap, Conductor, Dielectric, Highlight, NormalMap, Phong};
use crate::math::Vec3;
use crate::params::rule::{not_negative, positive};
use crate::scene::Vetted;
use crate::texture::Space;

/// What a material adds to its direct shading.
#[derive(Clone, Copy)]
enum Optics {
    Plain,
    Conductor { ior: f32, extinction: f32 },
    Dielectric { ior: f32, absorption: Vec3, schlick: bool },
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Mirror,
    Conductor,
    Dielectric,
}

const TYPES: [(&str, Type); 3] =
    [("mirror", Type::Mirror), ("conductor", Type::Conductor), ("dielectric", Type::Dielectric)];

/// A BRDF is the part of a [`Phong`] that shapes the highlight, and perhaps a refractive index of its own.
fn read_brdf(node: Node) -> Result<(Phong, Option<f32>)> {
    node.only("id normalized kdfresnel Exponent RefractiveIndex")?;
    let modified = node.name().starts_with("Modified");
    let highlight = match node.name() {
        "OriginalPhong" | "ModifiedPhong" => Highlight::Phong,
        "TorranceSparrow" => Highlight::TorranceSparrow,
        _ => Highlight::Blinn,
    };
    let lobe = Phong {
        exponent: node.need("Exponent")?.checked(not_negative)?,
        highlight,
        modified,
        normalized: node.flag("normalized")? && modified,
        fresnel_diffuse: node.flag("kdfresnel")?,
        ..Phong::default()
    };
    Ok((lobe, node.get("RefractiveIndex").map(|index| index.checked(not_negative)).transpose()?))
}

fn read_material(node: Node, dialect: Dialect, brdfs: &Ids<(Phong, Option<f32>)>) -> Result<(Phong, Optics)> {
    node.only(
        "id type BRDF degamma AmbientReflectance DiffuseReflectance SpecularReflectance PhongExponent \
         MirrorReflectance RefractionIndex AbsorptionIndex AbsorptionCoefficient Roughness Transparency",
    )?;
    let (kind, power) = (node.choice("type", &TYPES)?, if node.flag("degamma")? { DEGAMMA } else { 1.0 });
    let color = |name| node.checked_or(name, Vec3::zero(), not_negative);
    let paint = |name| color(name).map(|color| color.map(|channel| channel.powf(power)).into());
    let (ior, extinction) = (
        node.checked_or("RefractionIndex", 1.0, not_negative)?,
        node.checked_or("AbsorptionIndex", 0.0, not_negative)?,
    );
    let glass = |absorption, schlick| {
        node.need("RefractionIndex")?.checked(positive).map(|ior| Optics::Dielectric { ior, absorption, schlick })
    };
    let (tint, transparency) = (color("MirrorReflectance")?, color("Transparency")?);
    let (mirror, optics) = match kind {
        Some(Type::Mirror) => (tint, Optics::Plain),
        Some(Type::Conductor) => (tint, Optics::Conductor { ior, extinction }),
        Some(Type::Dielectric) => {
            (node.value_or("MirrorReflectance", Vec3::one())?, glass(color("AbsorptionCoefficient")?, false)?)
        }
        None if transparency != Vec3::zero() => {
            (Vec3::one(), glass(transparency.map(|share| -share.max(f32::MIN_POSITIVE).ln()), true)?)
        }
        None => (if dialect.untyped_mirrors { tint } else { Vec3::zero() }, Optics::Plain),
    };
    let (lobe, own_index) = match node.get("BRDF") {
        Some(id) => brdfs.named_by(id)?.clone(),
        None => (Phong { exponent: node.checked_or("PhongExponent", 1.0, not_negative)?, ..Phong::default() }, None),
    };
    let base = Phong {
        ambient: paint("AmbientReflectance")?,
        diffuse: paint("DiffuseReflectance")?,
        specular: paint("SpecularReflectance")?,
        mirror,
        roughness: node.checked_or("Roughness", 0.0, not_negative)?,
        index: [own_index.unwrap_or(ior), extinction],
        ..lobe
    };
    Ok((base, optics))
}

/// What an object's surface is made of.
#[derive(Clone, Copy)]
pub struct Look<'t> {
    /// The element that holds the material's id.
    pub material: Node<'t>,
    /// The element that lists the textures' ids.
    pub textures: Option<Node<'t>>,
}

impl<'t> Look<'t> {
    /// An object's own look. What it leaves out comes from `base`, except that a new material starts without textures.
    pub fn of(object: Node<'t>, base: Option<Self>) -> Result<Self> {
        let textures = object.get("Textures").or_else(|| object.get("Texture"));
        match (object.get("Material"), base) {
            (None, Some(base)) => Ok(Self { textures: textures.or(base.textures), ..base }),
            _ => Ok(Self { material: object.need("Material")?, textures }),
        }
    }
}

/// A look as the world holds it.
#[derive(Clone, Copy)]
pub struct Coat {
    pub material: Entity,
    pub needs_uvs: bool,
}

pub struct Materials<'t> {
    definitions: Ids<'t, (Phong, Optics)>,
    textures: &'t Textures<'t>,
    coats: HashMap<(&'t str, &'t str, Space), Coat>,
}

impl<'t> Materials<'t> {
    pub fn read(scene: Node<'t>, dialect: Dialect, textures: &'t Textures<'t>) -> Result<Self> {
        let formulas = "OriginalPhong OriginalBlinnPhong ModifiedPhong ModifiedBlinnPhong TorranceSparrow";
        scene.all("BRDFs").try_for_each(|section| section.only(formulas))?;
        scene.all("Materials").try_for_each(|section| section.only("Material"))?;
        let brdfs = Ids::read("BRDF", scene.section("BRDFs"), read_brdf)?;
        let definitions =
            Ids::read("Material", scene.section("Materials"), |node| read_material(node, dialect, &brdfs))?;
        Ok(Self { definitions, textures, coats: HashMap::new() })
    }

    /// The material entity for a look, which is spawned on first use. Solid textures and bumps lie in `space`.
    pub fn coat(&mut self, look: Look<'t>, space: Space, world: &mut World) -> Result<Coat> {
        let key = (look.material.text(), look.textures.map_or("", Node::text), space);
        if let Some(&coat) = self.coats.get(&key) {
            return Ok(coat);
        }
        look.textures.map_or(Ok(()), |list| list.only(""))?;
        let maps = look.textures.into_iter().flat_map(Node::names).map(|(id, span)| self.textures.maps.find(id, span));
        let maps: Vec<_> = maps.map(|map| map?.as_ref().map_err(Clone::clone)).collect::<Result<_>>()?;
        let (base, optics) = self.definitions.named_by(look.material)?.clone();
        let coat = Coat {
            material: world.spawn(textured(base, optics, &maps, space).add(Vetted).build()),
            needs_uvs: maps.iter().any(|map| map.is_image() && map.decal != Decal::Background),
        };
        self.coats.insert(key, coat);
        Ok(coat)
    }
}

fn textured(mut base: Phong, optics: Optics, maps: &[&TextureMap], space: Space) -> EntityBuilder {
    let (mut entity, diffuse) = (EntityBuilder::new(), base.diffuse.color);
    if let Some(map) = maps.iter().find(|map| map.decal == Decal::Unlit) {
        entity.add(Phong::default()).add(Emissive {
            radiance: map.over(Vec3::zero(), 1.0, space),
            two_sided: true,
            lamp: false,
        });
        return entity;
    }
    for map in maps {
        let plain = || Some(map.scaled(1.0, Vec3::zero(), space));
        match map.decal {
            Decal::Diffuse => base.diffuse = map.over(diffuse, 1.0, space),
            Decal::BlendDiffuse => base.diffuse = map.over(diffuse, 0.5, space),
            Decal::Specular => base.specular = map.over(Vec3::zero(), 1.0, space),
            Decal::Normal => _ = entity.add(NormalMap { texture: plain(), ..NormalMap::default() }),
            Decal::Unlit | Decal::Background | Decal::Bump => {}
        }
        if let Some(height) = map.bump {
            entity.add(BumpMap { texture: plain(), height, space });
        }
    }
    match optics {
        Optics::Plain => entity.add(base),
        Optics::Conductor { ior, extinction } => entity.add(Conductor { base, ior, extinction }),
        Optics::Dielectric { ior, absorption, schlick } => entity.add(Dielectric { base, ior, absorption, schlick }),
    };
    entity
}
