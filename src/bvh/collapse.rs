//! Turns a binary tree into the 8-wide one of least surface area, by dynamic programming
//! (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs", 2017).

use std::ops::Range;

use rayon::prelude::*;

use super::{Bounds, Boxes8, Bvh, Child, Node, PADDING};
use crate::simd::{LANE_NUMBERS, Mask8, f32x8, large_vec, per_lane, permute, splat, u32x8};

/// A subtree of the binary tree. Plain arrays keep it cheap to allocate.
pub(super) struct Binary {
    bounds: [f32; 8],
    /// Entry `i` is the least total area of wide nodes needed to hang this subtree from `i + 1` child lanes.
    costs: [f32; 8],
    children: Option<Box<[Binary; 2]>>,
    /// The split axis of a branch.
    axis: u32,
    leaves: u32,
    primitives: u32,
}

impl Binary {
    #[inline]
    pub fn leaf(bounds: Bounds, count: usize) -> Self {
        Self {
            bounds: bounds.0.to_array(),
            costs: [0.0; 8],
            children: None,
            axis: 0,
            leaves: 1,
            primitives: count as u32,
        }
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
        let (leaves, primitives) = (left.leaves + right.leaves, left.primitives + right.primitives);
        Self {
            bounds: bounds.0.to_array(),
            costs,
            children: Some(Box::new(children)),
            axis: axis as u32,
            leaves,
            primitives,
        }
    }
}

/// Subtrees with fewer leaves than this are written out by one thread.
const PARALLEL_LEAVES: u32 = 2048;

/// A subtree that has been written out: its child word, its padded box and the stack that it needs.
type Emitted = (Child, Bounds, usize);

/// The children of a wide node while they are being gathered.
struct Gathered {
    count: usize,
    subtrees: [Option<Binary>; 8],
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
    let mut widener = Widener::new(&root, primitives);
    let (root, bounds, stack_depth) = widener.emit(root, rayon::current_num_threads());
    (Bvh { nodes: widener.nodes, root, bounds, stack_depth }, widener.leaves)
}

impl<'a> Widener<'a> {
    fn new(root: &Binary, primitives: &'a [Bounds]) -> Self {
        let leaves = root.leaves as usize;
        Self { primitives, nodes: large_vec(leaves / 4), leaves: large_vec(leaves) }
    }

    fn take_primitives(&mut self, subtree: &Binary) -> &'a [Bounds] {
        self.primitives.split_off(..subtree.primitives as usize).expect("the leaves share out the primitives")
    }

    /// Writes out a subtree, in a layout that does not depend on how many `threads` it may use.
    fn emit(&mut self, subtree: Binary, threads: usize) -> Emitted {
        let Some(children) = subtree.children else {
            let own = self.take_primitives(&subtree);
            self.leaves.push(per_lane(|lane| own.get(lane).map_or(PADDING, Bounds::id)));
            return (Child::of_leaf(self.leaves.len() - 1), Bounds(subtree.bounds.into()).padded(), 1);
        };
        let (index, zero) = (self.nodes.len(), u32x8::splat(0));
        self.nodes.push(bytemuck::Zeroable::zeroed());
        let mut lanes = Gathered { count: 0, subtrees: Default::default(), ranks: [zero; 8] };
        lanes.share(*children, subtree.axis, 8);

        let mut emitted = [(Child::NONE, Bounds::EMPTY, 0); 8];
        let subtrees = lanes.subtrees.iter_mut().map_while(Option::take);
        if threads > 1 && subtree.leaves >= PARALLEL_LEAVES {
            let jobs: Vec<_> = subtrees.map(|own| (Widener::new(&own, self.take_primitives(&own)), own)).collect();
            let done = jobs.into_par_iter().map(|(mut part, own)| {
                let share = (threads * own.leaves as usize).div_ceil(subtree.leaves as usize);
                (part.emit(own, share.min(threads - 1)), part)
            });
            emitted
                .iter_mut()
                .zip(done.collect::<Vec<_>>())
                .for_each(|(lane, (own, part))| *lane = self.append(own, part));
        } else {
            emitted.iter_mut().zip(subtrees).for_each(|(lane, own)| *lane = self.emit(own, 1));
        }

        // Unused lanes name themselves in every octant.
        let mut orders = Mask8::first(lanes.count).select(zero, LANE_NUMBERS * u32x8::splat(0o11111111));
        for (lane, ranks) in lanes.ranks[..lanes.count].iter().enumerate() {
            for (octant, &rank) in ranks.as_array_ref().iter().enumerate() {
                orders.as_array_mut()[rank as usize % 8] |= (lane as u32) << (3 * octant);
            }
        }
        let (bounds, children) = (per_lane(|lane| emitted[lane].1), per_lane(|lane| emitted[lane].0.0).into());
        self.nodes[index] = Node { boxes: Boxes8::new(bounds), children, orders };
        let deepest = emitted.iter().fold(0, |deepest, own| own.2.max(deepest));
        (Child(index as u32), bounds.into_iter().fold(Bounds::EMPTY, Bounds::union), lanes.count - 1 + deepest)
    }

    /// Takes over a subtree that another thread has written out.
    fn append(&mut self, (root, bounds, stack_depth): Emitted, mut part: Self) -> Emitted {
        let (nodes, leaves) = (self.nodes.len() as u32, self.leaves.len() as u32);
        let moved = |word: u32| match Child(word) {
            Child::NONE => word,
            child => word + if child.node().is_some() { nodes } else { leaves },
        };
        self.nodes.extend(
            part.nodes.iter().map(|node| Node { children: node.children.to_array().map(moved).into(), ..*node }),
        );
        self.leaves.append(&mut part.leaves);
        (Child(moved(root.0)), bounds, stack_depth)
    }
}

impl Gathered {
    /// Divides up to `budget` lanes between the two sides of a split.
    fn share(&mut self, [left, right]: [Binary; 2], axis: u32, budget: usize) {
        let cost = |given: usize| left.costs[given - 1] + right.costs[budget - given - 1];
        let given = (2..budget).fold(1, |best, given| if cost(given) < cost(best) { given } else { best });
        let start = self.count;
        self.hang(left, given);
        let middle = self.count;
        self.hang(right, budget - (middle - start));

        let backwards = Mask8::from_bits([0b1010_1010, 0b1100_1100, 0b1111_0000][axis as usize]);
        let end = self.count;
        let mut put_nearer = |side: Range<usize>, octants: Mask8, farther: usize| {
            self.ranks[side].iter_mut().for_each(|rank| *rank += octants.keep(u32x8::splat(farther as u32)));
        };
        put_nearer(start..middle, !backwards, end - middle);
        put_nearer(middle..end, backwards, middle - start);
    }

    fn hang(&mut self, subtree: Binary, budget: usize) {
        match subtree.children {
            Some(children) if subtree.costs[budget - 1] < subtree.costs[0] => {
                self.share(*children, subtree.axis, budget)
            }
            _ => {
                self.subtrees[self.count] = Some(subtree);
                self.count += 1;
            }
        }
    }
}
