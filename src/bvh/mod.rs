//! An 8-wide bounding volume hierarchy: building, refitting and three ways to walk it.
//!
//! The tree knows boxes and leaf numbers, and nothing of what the leaves hold.

mod beam;
mod bounds;
mod build;
mod bundle;
mod collapse;
mod node;
mod packet;
mod rounds;
mod split;

pub(crate) use beam::{Beam, TILE, major_axis};
pub(crate) use bounds::Bounds;
pub(crate) use bundle::{Bundle8, Outline8};
pub(crate) use node::{Boxes8, Child, Node};
pub(crate) use rounds::{IDLE, Place, SLOTS, Walker};

use crate::math::Aabb;

/// Fills the unused lanes of a leaf.
pub(crate) const PADDING: u32 = u32::MAX;

/// Nodes in one array, depth first.
#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    root: Child,
    bounds: Bounds,
    /// The most entries that any walk can have waiting at once.
    stack_depth: usize,
}

impl Bvh {
    pub fn bounds(&self) -> Aabb {
        self.bounds.into()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice())
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// What [`Walker::start`] takes as the root.
    pub fn root_word(&self) -> u32 {
        self.root.0
    }

    pub fn stack_depth(&self) -> usize {
        self.stack_depth
    }

    /// Keeps the shape of the tree and recomputes its boxes from those of the leaves.
    pub fn refit(&mut self, leaf_bounds: impl Fn(usize) -> Bounds) {
        let mut wholes = vec![Bounds::EMPTY; self.nodes.len()];
        let bounds_of = |child: Child, wholes: &[Bounds]| match (child.node(), child == Child::NONE) {
            (Some(node), _) => wholes[node],
            (None, false) => leaf_bounds(child.leaf()).padded(),
            (None, true) => Bounds::EMPTY,
        };
        // Children come after their parent, so going backwards meets them first.
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let children = node.children.to_array().map(|child| bounds_of(Child(child), &wholes));
            node.boxes = Boxes8::new(children);
            wholes[index] = children.into_iter().fold(Bounds::EMPTY, Bounds::union);
        }
        self.bounds = bounds_of(self.root, &wholes);
    }

    /// How many nodes and leaves a random ray through the root's box visits on average.
    pub fn cost(&self) -> f32 {
        let areas: f32 = self.nodes.iter().map(|node| node.boxes.half_areas().reduce_add()).sum();
        1.0 + areas / self.bounds.half_area().max(f32::MIN_POSITIVE)
    }
}

/// Told about each eight-wide test, to gather statistics. The methods of `()` compile to nothing.
pub trait Counter {
    /// One box test ran with `useful` of its eight lanes occupied.
    #[inline(always)]
    fn tested_boxes(&mut self, useful: u32) {
        let _ = useful;
    }

    /// One triangle or shape test ran with `useful` of its eight lanes occupied.
    #[inline(always)]
    fn tested_primitives(&mut self, useful: u32) {
        let _ = useful;
    }
}

impl Counter for () {}
