//! What meshes and shapes have in common: a material, a placement and perhaps an emission.

use std::ops::Range;

use hecs::{Entity, ViewBorrow, World};

use super::draft::Draft;
use crate::diagnostic::{Error, Result};
use crate::flat::{Emission8, Lights, TexturedLight8};
use crate::geometry::{NO_EMITTER, Object, Placement8, RayBits};
use crate::light::{Emissive, brightness};
use crate::material::{Cutout, SingleSided};
use crate::math::{Transform, Vec3, splat3};
use crate::scene::{MaterialRef, Visibility, label};
use crate::simd::{Lanes, Mask8, u32x8};

/// An object whose emission is to be sampled as a light.
pub(super) struct Emitter {
    pub entity: Entity,
    pub object: u32,
    /// Its row among the emissions.
    pub row: u32,
    /// Without its texture, and on average over its holes if they are even.
    pub radiance: Vec3,
    pub is_solid: bool,
    /// Whether a texture colours it or cuts it.
    pub is_textured: bool,
    pub two_sided: bool,
    /// Whether bounce rays can hit it.
    pub is_seen: bool,
    pub motion: Vec3,
}

impl Emitter {
    /// What its lights are stored with.
    pub fn stored_radiance(&self) -> Vec3 {
        if self.is_textured { Vec3::one() } else { self.radiance }
    }

    /// Ties the lights with these numbers to the object, whose hits number them from `first_primitive`.
    pub fn attach(&self, numbers: Range<u32>, first_primitive: u32, lights: &mut Lights) {
        if self.motion != Vec3::zero() {
            numbers.clone().for_each(|number| lights.motions.set(number, splat3(self.motion)));
        }
        if !self.is_seen {
            numbers.clone().for_each(|number| lights.unseen.set(number, Mask8::ALL));
        }
        let light_offset = numbers.start.wrapping_sub(first_primitive);
        self.change(lights, |row| (row.light_offset, row.sampled) = (u32x8::splat(light_offset), Mask8::ALL));
        if self.is_textured {
            for number in numbers {
                let (object, primitive) = (u32x8::splat(self.object), u32x8::splat(number.wrapping_sub(light_offset)));
                lights.textured.set(number, TexturedLight8 { is_textured: Mask8::ALL, object, primitive });
            }
        }
    }

    /// For an emitter that cannot be sampled after all.
    pub fn leave_to_rays(&self, lights: &mut Lights) {
        lights.any_gathered = true;
        self.change(lights, |row| row.gathered = Mask8::ALL);
    }

    fn change(&self, lights: &mut Lights, change: impl Fn(&mut Emission8)) {
        let mut row = lights.emissions.splat(self.row);
        change(&mut row);
        lights.emissions.set(self.row, &row);
    }
}

pub(super) struct ObjectWriter<'w> {
    world: &'w World,
    emissives: ViewBorrow<'w, &'static Emissive>,
    any_emissive: bool,
    any_single_sided: bool,
    pub emitters: Vec<Emitter>,
}

impl<'w> ObjectWriter<'w> {
    pub fn new(world: &'w World) -> Self {
        let any_emissive = world.query::<&Emissive>().iter().next().is_some();
        let any_single_sided = world.query::<&SingleSided>().iter().next().is_some();
        Self { world, emissives: world.view(), any_emissive, any_single_sided, emitters: Vec::new() }
    }

    /// Appends an entity to the scene's objects.
    #[inline]
    pub fn add(
        &mut self,
        draft: &mut Draft,
        entity: Entity,
        (transform, motion, visibility): (&Transform, Vec3, Visibility),
        material: Option<&MaterialRef>,
    ) -> Result<()> {
        let owner = material.map_or(entity, |material| material.0);
        let emissive =
            self.any_emissive.then(|| self.emissives.get(entity).or_else(|| self.emissives.get(owner))).flatten();
        let material = draft.material_of(owner).filter(|_| owner == entity || self.world.contains(owner));
        if material.is_none() && owner != entity && emissive.is_none() {
            let [user, owner] = [entity, owner].map(|entity| label(self.world, entity));
            return Err(Error::new(format!(
                "{user} uses the material of {owner}, which has none of a registered type"
            )));
        }
        let scene = &mut draft.scene;
        let objects = &mut scene.geometry.objects;
        let placed = *transform != Transform::IDENTITY || motion != Vec3::zero();
        let placement = if placed { objects.placements.push(&Placement8::new(transform, motion)) } else { 0 };
        objects.moving |= motion != Vec3::zero();
        let kinds = [
            (visibility.camera, RayBits::CAMERA),
            (visibility.shadow, RayBits::SHADOW),
            (visibility.bounce, RayBits::BOUNCE),
            (!(self.any_single_sided && self.world.satisfies::<&SingleSided>(owner)), RayBits::CAMERA_BEHIND),
        ];
        let hidden_from = kinds.into_iter().map(|(sees, bit)| if sees { 0 } else { bit }).sum();
        objects.hidden_from |= hidden_from;
        let mut emitter = NO_EMITTER;
        if let Some(&Emissive { ref radiance, two_sided, lamp }) =
            emissive.filter(|emitter| brightness(emitter.radiance.color) > 0.0)
        {
            let row = Emission8 {
                radiance: radiance.wide(&mut scene.textures),
                two_sided: Mask8::splat(two_sided),
                ..Lanes::ZERO
            };
            emitter = scene.lights.emissions.push(&row);
            let cutout = self.world.get::<&Cutout>(owner).ok();
            let solid = cutout.as_ref().map_or(Some(1.0), |cutout| cutout.even_share());
            if lamp && solid != Some(0.0) {
                self.emitters.push(Emitter {
                    entity,
                    object: objects.list.len() as u32,
                    row: emitter,
                    radiance: radiance.color * solid.unwrap_or(1.0),
                    is_solid: solid == Some(1.0),
                    is_textured: solid.is_none() || radiance.texture.is_some(),
                    two_sided,
                    is_seen: visibility.bounce,
                    motion,
                });
            }
        }
        objects.list.push(Object {
            entity: entity.to_bits().get(),
            material: material.unwrap_or(0),
            emitter,
            placement,
            hidden_from,
        });
        Ok(())
    }
}
