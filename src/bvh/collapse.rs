//! Turns a binary tree into the 8-wide one of least surface area, by dynamic programming
//! (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).

use std::ops::Range;

use super::{Bounds, Boxes8, Bvh, Child, Node, PADDING};
use crate::simd::{LANE_NUMBERS, Mask8, f32x8, large_vec, per_lane, permute, splat, u32x8};

/// A subtree of the binary tree. Plain arrays keep it cheap to allocate.
pub(super) struct Binary {
    bounds: [f32; 8],
    /// Entry `i` is the least total area of wide nodes needed to hang this subtree from `i + 1` child lanes.
    costs: [f32; 8],
    children: Option<Box<[Binary; 2]>>,
    /// The split axis of a branch, or the number of primitives in a leaf.
    detail: u32,
    leaves: u32,
}

impl Binary {
    #[inline]
    pub fn leaf(bounds: Bounds, count: usize) -> Self {
        Self { bounds: bounds.0.to_array(), costs: [0.0; 8], children: None, detail: count as u32, leaves: 1 }
    }

    #[inline]
    pub fn branch(bounds: Bounds, axis: usize, children: [Self; 2]) -> Self {
        let [left, right] = &children;
        let mut shared = splat(f32::MAX);
        for given in 1..8 {
            let rest = permute(f32x8::new(right.costs), LANE_NUMBERS - u32x8::splat(given as u32));
            shared = Mask8::first(given).select(shared, shared.fast_min(rest + left.costs[given - 1]));
        }
        let costs = shared.fast_min(splat(bounds.half_area() + shared.to_array()[7])).to_array();
        let leaves = left.leaves + right.leaves;
        Self { bounds: bounds.0.to_array(), costs, children: Some(Box::new(children)), detail: axis as u32, leaves }
    }
}

/// The children of a wide node while they are being gathered.
struct Gathered {
    count: usize,
    bounds: [Bounds; 8],
    children: [u32; 8],
    stack_depth: usize,
    /// For each child, in each octant's lane, how many of the others are farther away.
    ranks: [u32x8; 8],
}

struct Widener<'a> {
    /// The primitives of the leaves not yet reached.
    primitives: &'a [Bounds],
    nodes: Vec<Node>,
    leaves: Vec<[u32; 8]>,
}

pub(super) fn widen(root: Binary, primitives: &[Bounds]) -> (Bvh, Vec<[u32; 8]>) {
    if primitives.is_empty() {
        return (Bvh { nodes: Vec::new(), root: Child::NONE, bounds: Bounds::EMPTY, stack_depth: 1 }, Vec::new());
    }
    let leaves = root.leaves as usize;
    let mut widener = Widener { primitives, nodes: large_vec(leaves / 4), leaves: large_vec(leaves) };
    let (root, bounds, stack_depth) = widener.emit(root);
    (Bvh { nodes: widener.nodes, root, bounds, stack_depth }, widener.leaves)
}

impl Widener<'_> {
    /// Writes out a subtree. Returns its child word, its padded box and the stack that it needs.
    fn emit(&mut self, subtree: Binary) -> (Child, Bounds, usize) {
        let Some(children) = subtree.children else {
            let (own, rest) = self.primitives.split_at(subtree.detail as usize);
            self.primitives = rest;
            self.leaves.push(per_lane(|lane| own.get(lane).map_or(PADDING, Bounds::id)));
            return (Child::of_leaf(self.leaves.len() - 1), Bounds(subtree.bounds.into()).padded(), 1);
        };
        let index = self.nodes.len();
        let zero = u32x8::splat(0);
        self.nodes.push(Node { boxes: Boxes8([[splat(0.0); 2]; 3]), children: zero, orders: zero });
        let (bounds, children_words) = ([Bounds::EMPTY; 8], [Child::NONE.0; 8]);
        let mut lanes = Gathered { count: 0, bounds, children: children_words, stack_depth: 0, ranks: [zero; 8] };
        self.share(*children, subtree.detail, 8, &mut lanes);

        // Unused lanes name themselves in every octant.
        let mut orders = Mask8::first(lanes.count).select(zero, LANE_NUMBERS * u32x8::splat(0o11111111));
        for (lane, ranks) in lanes.ranks[..lanes.count].iter().enumerate() {
            for (octant, &rank) in ranks.as_array_ref().iter().enumerate() {
                orders.as_array_mut()[rank as usize % 8] |= (lane as u32) << (3 * octant);
            }
        }
        self.nodes[index] = Node { boxes: Boxes8::new(lanes.bounds), children: lanes.children.into(), orders };
        let whole = lanes.bounds.into_iter().fold(Bounds::EMPTY, Bounds::union);
        (Child(index as u32), whole, lanes.count - 1 + lanes.stack_depth)
    }

    /// Divides up to `budget` lanes between the two sides of a split.
    fn share(&mut self, [left, right]: [Binary; 2], axis: u32, budget: usize, lanes: &mut Gathered) {
        let cost = |given: usize| left.costs[given - 1] + right.costs[budget - given - 1];
        let given = (2..budget).fold(1, |best, given| if cost(given) < cost(best) { given } else { best });
        let start = lanes.count;
        self.hang(left, given, lanes);
        let middle = lanes.count;
        self.hang(right, budget - (middle - start), lanes);

        let backwards = Mask8::from_bits([0b1010_1010, 0b1100_1100, 0b1111_0000][axis as usize]);
        let end = lanes.count;
        let mut put_nearer = |side: Range<usize>, octants: Mask8, farther: usize| {
            lanes.ranks[side].iter_mut().for_each(|rank| *rank += octants.keep(u32x8::splat(farther as u32)));
        };
        put_nearer(start..middle, !backwards, end - middle);
        put_nearer(middle..end, backwards, middle - start);
    }

    fn hang(&mut self, subtree: Binary, budget: usize, lanes: &mut Gathered) {
        match subtree.children {
            Some(children) if subtree.costs[budget - 1] < subtree.costs[0] => {
                self.share(*children, subtree.detail, budget, lanes);
            }
            _ => {
                let (child, bounds, stack_depth) = self.emit(subtree);
                (lanes.children[lanes.count], lanes.bounds[lanes.count]) = (child.0, bounds);
                lanes.stack_depth = lanes.stack_depth.max(stack_depth);
                lanes.count += 1;
            }
        }
    }
}
