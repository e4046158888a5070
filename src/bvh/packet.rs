//! The classic walk: eight rays go down the tree together, against one box at a time.

use super::node::Slabs8;
use super::{Bvh, Child, Counter};
use crate::math::{Hit8, Ray8, lane3};
use crate::simd::Mask8;

impl Bvh {
    /// Calls `visit` on each leaf that some ray reaches before its entry in `hits`.
    #[inline]
    pub fn walk_packet<C: Counter>(
        &self,
        rays: &Ray8,
        hits: &mut Hit8,
        counter: &mut C,
        visit: &mut impl FnMut(usize, Mask8, &mut Hit8, &mut C),
    ) {
        let Some(first) = hits.open().lanes().next() else { return };
        match self.root.node() {
            Some(root) => {
                let direction = lane3(&rays.direction, first);
                let octant: u32 = (0..3).map(|axis| u32::from(direction[axis] < 0.0) << axis).sum();
                self.descend(root, &Slabs8::new(rays.origin, rays.direction), 3 * octant, hits, counter, visit);
            }
            None if self.root != Child::NONE => visit(self.root.leaf(), hits.open(), hits, counter),
            None => {}
        }
    }

    fn descend<C: Counter>(
        &self,
        node: usize,
        slabs: &Slabs8,
        order_shift: u32,
        hits: &mut Hit8,
        counter: &mut C,
        visit: &mut impl FnMut(usize, Mask8, &mut Hit8, &mut C),
    ) {
        let node = &self.nodes[node];
        for order in node.orders.as_array_ref()[..node.child_count() as usize].iter().rev() {
            let lane = (order >> order_shift) as usize % 8;
            let planes = node.boxes.0.map(|[low, high]| [low.as_array_ref()[lane], high.as_array_ref()[lane]]);
            counter.tested_boxes(hits.open().count());
            let (child, reached) = (Child(node.children.as_array_ref()[lane]), slabs.reach(planes, hits.t));
            if reached.any() {
                match child.node() {
                    Some(child) => self.descend(child, slabs, order_shift, hits, counter, visit),
                    None => visit(child.leaf(), reached, hits, counter),
                }
            }
        }
    }
}
