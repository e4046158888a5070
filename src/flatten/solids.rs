//! Objects whose material has a medium into solids.

use std::collections::HashMap;

use super::draft::Draft;
use crate::geometry::{Geometry, Part};
use crate::math::{Aabb, Vec3};
use crate::medium::{Solid, Solids};
use crate::shape::Mesh;

pub(super) fn flatten_solids(draft: &mut Draft) {
    if draft.media.is_empty() {
        return;
    }
    let (geometry, mut measured) = (&draft.scene.geometry, HashMap::new());
    let (mut solids, mut open) = (Vec::new(), Vec::new());
    for (object, own) in (0..).zip(&geometry.objects.list) {
        let Some(&Some((medium, is_physical))) = draft.media.get(own.material as usize) else { continue };
        let (volume, reach, is_open) = extent(geometry, object, &mut measured);
        open.extend(is_open.then_some(solids.len()));
        // The courses' rays start in the open.
        solids.push(Solid {
            object,
            medium,
            is_physical,
            volume,
            reach: if is_physical { reach } else { Aabb::EMPTY },
        });
    }

    // Open meshes of one medium may close around it together, as six quads do. One that absorbs may also be the top of
    // a pool, whose water reaches down for ever. A clear one is more likely a window.
    let mut together = HashMap::new();
    for solid in open.iter().map(|&at| &solids[at]) {
        together
            .entry(solid.medium.key())
            .and_modify(|all: &mut Aabb| *all = all.union(solid.reach))
            .or_insert(solid.reach);
    }
    for at in open {
        let Solid { medium, reach, is_physical: true, .. } = &mut solids[at] else { continue };
        *reach = together[&medium.key()];
        if medium.absorption != Vec3::zero() {
            reach.min.y = f32::MIN;
        }
    }
    draft.scene.solids = Solids::new(solids, geometry.objects.list.len());
}

/// An object's volume, its box over all of its motion, and whether it is an open mesh.
fn extent(geometry: &Geometry, object: u32, measured: &mut HashMap<u32, (f32, Aabb, bool)>) -> (f32, Aabb, bool) {
    let ((volume, bounds, is_open), (transform, motion)) = match geometry.meshes.parts.get(object as usize) {
        Some(&Part { mesh, transform, motion, .. }) => (
            *measured.entry(mesh).or_insert_with(|| measure(&geometry.meshes.meshes[mesh as usize])),
            (transform, motion),
        ),
        None => {
            let (shapes, first) = &geometry.shapes[geometry.shapes.partition_point(|own| own.1 <= object) - 1];
            let (volume, bounds, placement) = shapes.extent(object - first);
            let Some(bounds) = bounds else { return (f32::INFINITY, Aabb::EVERYTHING, false) };
            ((volume, bounds, false), placement)
        }
    };
    let start = bounds.transformed(&transform);
    let end = Aabb { min: start.min + motion, max: start.max + motion };
    (volume * transform.linear.determinant().abs(), start.union(end), is_open)
}

/// An opening counts as a cube with a face of its area, so that a sheet ranks with the solid that it might bound.
fn measure(mesh: &Mesh) -> (f32, Aabb, bool) {
    let (bounds, mut volume, mut area, mut opening) = (mesh.bounds(), 0.0, 0.0, [0.0; 3]);
    for triangle in 0..mesh.triangle_count() {
        let [a, b, c] = mesh.positions().corners(triangle);
        let half = (b - a).cross(c - a) / 2.0;
        if half.mag().is_finite() {
            volume += f64::from((a - bounds.center()).dot(half)) / 3.0;
            area += f64::from(half.mag());
            (0..3).for_each(|axis| opening[axis] += f64::from(half[axis]));
        }
    }
    let opening = opening.map(|part| part * part).iter().sum::<f64>().sqrt();
    ((volume.abs() + opening.powf(1.5)) as f32, bounds, opening > 1e-3 * area)
}
