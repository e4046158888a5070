//! The parallel top-down build of a binary tree, which [`collapse`](super::collapse) then widens.

use super::collapse::{self, Binary};
use super::split::best_split;
use super::{Bounds, Bvh};

/// Subtrees smaller than this stay on one thread.
const PARALLEL_PRIMITIVES: usize = 256;
/// From this depth on, sets are simply halved, which bounds the depth whatever the input.
const HEURISTIC_DEPTH: u32 = 64;
/// A set that fits one leaf is still split if that leaves no more than this share of its area.
const WORTHWHILE_SPLIT: f32 = 0.7;

/// A box with more than this share of the whole volume has too many rays starting in it to be one leaf.
const ROOM_SHARE: f32 = 0.2;
/// The fewest primitives that a split is chosen from, if not from all.
const SAMPLES: usize = 96;

/// What one pass over a set of primitives finds.
struct Extent {
    bounds: Bounds,
    centers: Bounds,
    /// The longest side of any one of them.
    largest: f32,
}

impl Extent {
    #[inline(always)]
    fn of(primitives: &[Bounds]) -> Self {
        let add = |[bounds, centers, shrunk]: [Bounds; 3], next: &Bounds| {
            [bounds.union(*next), centers.union(next.doubled_center()), shrunk.union(next.negated_size())]
        };
        // Two chains of unions hide each other's latency.
        let (pairs, rest) = primitives.as_chunks();
        let start = rest.iter().fold([Bounds::EMPTY; 3], add);
        let (a, b) = pairs.iter().fold((start, start), |(a, b), [first, second]| (add(a, first), add(b, second)));
        let [x, y, z, ..] = a[2].union(b[2]).0.to_array();
        Self { bounds: a[0].union(b[0]), centers: a[1].union(b[1]), largest: -x.min(y).min(z) }
    }
}

struct Builder {
    leaf_shift: u32,
    /// Leaves smaller than this are hit too rarely to repay the memory that splitting them costs.
    large_area: f32,
    /// Leaves with more volume than this are split whatever the heuristic says.
    room_volume: f32,
}

impl Bvh {
    /// Builds a tree with up to `leaf_size` (1 or 8) primitives a leaf, and lists each leaf's primitives.
    pub fn build(mut primitives: Vec<Bounds>, leaf_size: usize) -> (Self, Vec<[u32; 8]>) {
        // Primitives without extent stay in the tree, since a refit may give them one. They join a real one.
        if primitives.iter().any(Bounds::is_empty) {
            let host = primitives
                .iter()
                .find(|bounds| !bounds.is_empty())
                .map_or_else(Default::default, |&host| crate::math::Aabb::from(host).center());
            for empty in primitives.iter_mut().filter(|bounds| bounds.is_empty()) {
                *empty = Bounds::new(crate::math::Aabb { min: host, max: host }, empty.id());
            }
        }
        let add = |(whole, area): (Bounds, f32), next: &Bounds| (whole.union(*next), area + next.half_area());
        let (whole, total_area) = primitives.iter().fold((Bounds::EMPTY, 0.0), add);
        let room_volume = ROOM_SHARE * whole.size().into_iter().product::<f32>();
        let large_area = (16.0 * total_area / primitives.len() as f32).min(ROOM_SHARE * whole.half_area());
        let builder = Builder { leaf_shift: leaf_size.ilog2(), large_area, room_volume };
        let root = builder.subtree(&mut primitives, 0);
        collapse::widen(root, &primitives)
    }
}

impl Builder {
    fn subtree(&self, primitives: &mut [Bounds], depth: u32) -> Binary {
        let Extent { bounds, centers, largest } = Extent::of(primitives);
        let count = primitives.len();
        let fits = count <= 1 << self.leaf_shift;
        if fits && (count <= 1 || bounds.half_area() <= self.large_area) {
            return Binary::leaf(bounds, count);
        }
        // Where no primitive is large enough to matter by itself, a sample finds as good a split as all of them do.
        let even = count >= 3 * SAMPLES && largest < bounds.size().into_iter().fold(0.0, f32::max) / 6.0;
        let (stride, leaf_shift) = if even { ((count / SAMPLES).min(16) | 1, 0) } else { (1, self.leaf_shift) };
        let split = (depth < HEURISTIC_DEPTH).then(|| best_split(primitives, stride, centers, leaf_shift)).flatten();
        // The heuristic takes rays to come from outside. In a room they all start inside a box around several walls,
        // and miss the flat boxes of all but one.
        let [x, y, z] = bounds.size();
        let roomy = x * y * z > self.room_volume;
        if fits && !split.as_ref().is_some_and(|split| roomy || split.cost < WORTHWHILE_SPLIT * bounds.half_area()) {
            return Binary::leaf(bounds, count);
        }
        let (axis, middle) = match split.map(|split| (split.axis, split.partition(primitives))) {
            Some((axis, middle)) if 0 < middle && middle < count => (axis, middle),
            _ => self.halve(primitives, centers),
        };
        let (left, right) = primitives.split_at_mut(middle);
        let children = if left.len().min(right.len()) >= PARALLEL_PRIMITIVES {
            rayon::join(|| self.subtree(left, depth + 1), || self.subtree(right, depth + 1))
        } else {
            (self.subtree(left, depth + 1), self.subtree(right, depth + 1))
        };
        Binary::branch(bounds, axis, children.into())
    }

    /// Splits at the median of the longest axis, rounded to whole leaves.
    #[cold]
    fn halve(&self, primitives: &mut [Bounds], centers: Bounds) -> (usize, usize) {
        let size = centers.size();
        let axis = (0..3).max_by(|&a, &b| size[a].total_cmp(&size[b])).unwrap_or(0);
        let middle = (primitives.len() / 2).next_multiple_of(1 << self.leaf_shift).min(primitives.len() - 1);
        let center = |bounds: &Bounds| bounds.doubled_center().0.to_array()[axis];
        primitives.select_nth_unstable_by(middle, |a, b| center(a).total_cmp(&center(b)));
        (axis, middle)
    }
}
