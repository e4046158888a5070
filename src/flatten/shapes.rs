//! Analytic shapes into one tree per type.

use std::any::Any;
use std::f32::consts::PI;

use hecs::{Entity, World};

use super::draft::{Draft, visible};
use super::objects::{Emitter, ObjectWriter};
use crate::diagnostic::Result;
use crate::flat::Emission8;
use crate::geometry::{ShapeGroup, Shapes};
use crate::light::{ShapeEmitters, SheetEmitters, brightness};
use crate::math::{Transform, Vec3};
use crate::query::{Placed, ShapeBvh};
use crate::scene::{GlobalTransform, MaterialRef, label};
use crate::shape::Shape;
use crate::simd::{Mask8, large_vec};

pub(crate) fn flatten_shapes<S: Shape>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, Option<&GlobalTransform>, (&S, Option<&MaterialRef>))>();
    let found = visible(query.iter());
    if found.is_empty() {
        return Ok(());
    }
    let (first_object, first_emitter) =
        (draft.scene.geometry.objects.list.len() as u32, draft.scene.lights.emissions.len());
    let (mut writer, mut placed, mut baked) = (ObjectWriter::new(world), large_vec(found.len()), Vec::new());
    draft.scene.geometry.objects.list.reserve(found.len());
    for (entity, place, (shape, material)) in found {
        shape.check_rules().map_err(|error| error.context(label(world, entity)))?;
        let (mut shape, mut transform, motion) = (shape.clone(), place.transform, place.motion);
        if transform != Transform::IDENTITY {
            if !transform.is_invertible() {
                continue;
            }
            // Textures are laid out in the shape's own space, which baking the transform in would lose.
            if let Some(moved) = shape.transformed(&transform).filter(|_| !draft.scene.is_mapped) {
                baked.push((placed.len() as u32, std::mem::replace(&mut shape, moved), std::mem::take(&mut transform)));
            }
        }
        writer.add(draft, entity, (&transform, motion, place.visibility), material)?;
        let placement =
            (transform != Transform::IDENTITY || motion != Vec3::zero()).then(|| Box::new((transform, motion)));
        placed.push(Placed { shape, placement });
    }
    let emissions = &mut draft.scene.lights.emissions;
    for row in (first_emitter as u32..emissions.len() as u32).filter(|_| !S::IS_SHEET) {
        emissions.set(row, &Emission8 { two_sided: Mask8::ALL, ..emissions.splat(row) });
    }
    add_lights(&writer.emitters, &placed, first_object, draft);

    let unchanged = |old: &dyn ShapeGroup| {
        (old as &dyn Any).downcast_ref::<Shapes<S>>().is_some_and(|old| old.placed == placed && old.baked == baked)
    };
    let group = match draft.old_shapes.iter().position(|old| unchanged(&**old)) {
        Some(at) => draft.old_shapes.swap_remove(at),
        None => {
            draft.work.shape_trees_built += 1;
            Box::new(Shapes { tree: ShapeBvh::new(&placed), placed, baked })
        }
    };
    draft.scene.geometry.shapes.push((group, first_object));
    Ok(())
}

fn add_lights<S: Shape>(emitters: &[Emitter], placed: &[Placed<S>], first_object: u32, draft: &mut Draft) {
    let (lights, mut solids, mut sheets) =
        (&mut draft.scene.lights, ShapeEmitters::default(), SheetEmitters::default());
    let first = lights.powers.len() as u32;
    for emitter in emitters {
        let primitive = emitter.object - first_object;
        let Placed { shape, placement } = &placed[primitive as usize];
        let (transform, radiance) =
            (placement.as_ref().map_or(Transform::IDENTITY, |own| own.0), emitter.stored_radiance());
        // Sampling finds only a shape's near side, and the far one shows through holes.
        let added = match shape.bounding_ball().filter(|ball| ball.1 > 0.0 && emitter.is_solid) {
            Some(_) if S::IS_SHEET => sheets.push(shape, &transform, radiance, emitter.two_sided),
            Some(ball) => {
                let area = 4.0 * PI * ball.1 * ball.1 * transform.linear.determinant().abs().powf(2.0 / 3.0);
                Some((solids.push(shape, ball, &transform, radiance), area))
            }
            None => None,
        };
        let Some((row, area)) = added else {
            emitter.leave_to_rays(lights);
            continue;
        };
        lights.powers.push(PI * area * brightness(emitter.radiance));
        lights.add_emitter(emitter.entity.to_bits().get(), row, None);
        emitter.attach(first + row..first + row + 1, primitive, lights);
    }
    if lights.powers.len() as u32 > first {
        if S::IS_SHEET { lights.add_group(sheets) } else { lights.add_group(solids) }
    }
}
