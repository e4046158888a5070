//! Loop's subdivision surfaces ("Smooth Subdivision Surfaces Based on Triangles", 1987), with Warren's weights.

use super::Mesh;
use crate::diagnostic::{Error, Result};
use crate::math::Vec3;

/// The most triangles that subdividing may make.
const MOST_TRIANGLES: u64 = 1 << 26;

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// The lower number first.
    ends: [u32; 2],
    /// Three times the triangle's number, and which side it is.
    slot: usize,
    opposite: u32,
}

/// The sides of all triangles, with those of each edge together.
fn sides(triangles: &[[u32; 3]]) -> Vec<Side> {
    let side = |slot: usize| {
        let [from, to, opposite] = [0, 1, 2].map(|step| triangles[slot / 3][(slot + step) % 3]);
        Side { ends: [from.min(to), from.max(to)], slot, opposite }
    };
    let mut all: Vec<_> = (0..3 * triangles.len()).map(side).collect();
    all.sort_unstable();
    all
}

fn edges(sides: &[Side]) -> impl Iterator<Item = &[Side]> {
    sides.chunk_by(|one, other| one.ends == other.ends)
}

/// Draws each vertex towards its neighbours: as one step does, or to where endless steps would take it.
fn relaxed(positions: &[Vec3], sides: &[Side], to_limit: bool) -> Vec<Vec3> {
    // For each vertex, the sum and the number of its neighbours: all of them, and those along the border.
    let mut rings = vec![[(Vec3::zero(), 0.0); 2]; positions.len()];
    for edge in edges(sides) {
        let [from, to] = edge[0].ends.map(|end| end as usize);
        for (own, other) in [(from, to), (to, from)] {
            for ring in &mut rings[own][..if edge.len() == 2 { 1 } else { 2 }] {
                *ring = (ring.0 + positions[other], ring.1 + 1.0);
            }
        }
    }
    let relax = |(&position, [all, border]): (&Vec3, [(Vec3, f32); 2])| {
        let step = if all.1 == 3.0 { 3.0 / 16.0 } else { 3.0 / (8.0 * all.1) };
        let ((sum, count), weight) = match border.1 {
            0.0 if all.1 > 0.0 => (all, if to_limit { 1.0 / (all.1 + 3.0 / (8.0 * step)) } else { step }),
            2.0 => (border, if to_limit { 0.2 } else { 0.125 }),
            _ => return position,
        };
        position * (1.0 - count * weight) + sum * weight
    };
    positions.iter().zip(rings).map(relax).collect()
}

impl Mesh {
    /// The smooth surface that this mesh is the cage of, with each triangle split in four `levels` times. It has normals,
    /// and no other attribute.
    ///
    /// # Errors
    /// Past the limit of 2²⁶ triangles.
    pub fn subdivided(&self, levels: u32) -> Result<Self> {
        if levels > 13 || (self.triangle_count() as u64) << (2 * levels) > MOST_TRIANGLES {
            return Err(Error::new(format!(
                "{levels} levels of subdivision are past the limit of {MOST_TRIANGLES} triangles"
            )));
        }
        let (mut positions, mut triangles) = (self.positions().values.to_vec(), self.positions().indices.to_vec());
        for _ in 0..levels {
            let (sides, mut middles) = (sides(&triangles), vec![[0; 3]; triangles.len()]);
            let mut finer = relaxed(&positions, &sides, false);
            for edge in edges(&sides) {
                edge.iter().for_each(|side| middles[side.slot / 3][side.slot % 3] = finer.len() as u32);
                let sum = |pair: [u32; 2]| positions[pair[0] as usize] + positions[pair[1] as usize];
                finer.push(match edge {
                    [one, other] => sum(one.ends) * 0.375 + sum([one.opposite, other.opposite]) * 0.125,
                    _ => sum(edge[0].ends) * 0.5,
                });
            }
            let quarters =
                |([a, b, c], [ab, bc, ca]): ([u32; 3], [u32; 3])| [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]];
            (positions, triangles) = (finer, triangles.into_iter().zip(middles).flat_map(quarters).collect());
        }
        Ok(Self::new(relaxed(&positions, &sides(&triangles), true), triangles)?.with_origin(self.origin()).smoothed())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_of_a_corner_is_the_same_from_every_level() {
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]].map(Vec3::from);
        let cage = Mesh::new(corners.to_vec(), vec![[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]).unwrap();
        for levels in 0..4 {
            // Each of three neighbours, which sum to minus the corner, counts a fifth.
            let mesh = cage.subdivided(levels).unwrap();
            assert!((mesh.positions().values[0] - Vec3::broadcast(0.2)).mag() < 1e-6);
            assert_eq!(mesh.triangle_count(), 4 << (2 * levels));
        }
        assert!(cage.subdivided(13).is_err() && cage.subdivided(u32::MAX).is_err());
    }
}
