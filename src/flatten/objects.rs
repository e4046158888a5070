//! What meshes and shapes have in common: a material, a placement and perhaps a glow.

use hecs::{Entity, ViewBorrow, World};

use super::Draft;
use crate::diagnostic::{Error, Result};
use crate::flat::{Emission8, Lights, NO_EMITTER, Object, Placement8};
use crate::light::{Emissive, brightness};
use crate::material::Cutout;
use crate::math::{Transform, Vec3, splat3};
use crate::scene::{MaterialRef, label};
use crate::simd::{Lanes, Mask8};

/// An object whose glow is to be sampled as a light.
pub(super) struct Glow {
    pub entity: Entity,
    pub object: u32,
    /// Its row among the emissions.
    pub emitter: u32,
    /// On average over its holes.
    pub radiance: Vec3,
    pub is_solid: bool,
    pub two_sided: bool,
    pub motion: Vec3,
}

impl Glow {
    /// Makes the lights with these numbers move along with the object.
    pub fn carry(&self, numbers: std::ops::Range<u32>, lights: &mut Lights) {
        if self.motion != Vec3::zero() {
            numbers.for_each(|number| lights.motions.set(number, splat3(self.motion)));
        }
    }
}

pub(super) struct ObjectWriter<'w> {
    world: &'w World,
    emissives: ViewBorrow<'w, &'static Emissive>,
    any_emissive: bool,
    pub glows: Vec<Glow>,
}

impl<'w> ObjectWriter<'w> {
    pub fn new(world: &'w World) -> Self {
        let any_emissive = world.query::<&Emissive>().iter().next().is_some();
        Self { world, emissives: world.view(), any_emissive, glows: Vec::new() }
    }

    /// Appends an entity to the scene's objects.
    #[inline]
    pub fn add(
        &mut self,
        draft: &mut Draft,
        entity: Entity,
        (transform, motion): (&Transform, Vec3),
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
        let mut emitter = NO_EMITTER;
        if let Some(&Emissive { ref radiance, two_sided }) =
            emissive.filter(|glow| brightness(glow.radiance.color) > 0.0)
        {
            let row = Emission8 {
                radiance: radiance.wide(&mut scene.textures),
                two_sided: Mask8::splat(two_sided),
                ..Lanes::ZERO
            };
            emitter = scene.lights.emissions.push(&row);
            let cutout = self.world.get::<&Cutout>(owner).ok();
            let solid = cutout.as_ref().map_or(Some(1.0), |cutout| cutout.even_share());
            if let Some(solid) = solid.filter(|&solid| solid > 0.0 && radiance.texture.is_none()) {
                self.glows.push(Glow {
                    entity,
                    object: objects.list.len() as u32,
                    emitter,
                    radiance: radiance.color * solid,
                    is_solid: solid == 1.0,
                    two_sided,
                    motion,
                });
            }
        }
        objects.list.push(Object {
            entity: entity.to_bits().get(),
            material: material.unwrap_or(0),
            emitter,
            placement,
        });
        Ok(())
    }
}
